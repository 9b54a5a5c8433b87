// One key presses the control that has it as its data-key. What has data-follow is kept in view as it moves.

const pressed = [];
let followed = "";

function pressNext() {
  while (pressed.length && !document.body.ariaBusy) {
    const control = document.querySelector(`[data-key="${CSS.escape(pressed.shift())}"]`);
    if (document.querySelector("dialog[open]")) {
      pressed.length = 0;
    } else if (control) {
      if (control.matches("input, summary")) control.focus();
      if (control.matches("input")) control.select();
      else control.click();
    }
  }
}

function follow(before = followed) {
  const targets = [...document.querySelectorAll("[data-follow]")];
  const place = location.pathname + targets.map((target) => target.dataset.follow);
  if (place !== before) targets.forEach((target) => target.scrollIntoView({ block: "nearest" }));
  followed = place;
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !document.querySelector("[data-key]")) return;
  if (target.matches("input, select, textarea")) {
    if (key === "Escape") target.blur();
  } else if (/^([a-z]|[1-9]|ArrowUp|ArrowDown)$/.test(key) && !document.querySelector("dialog[open]")) {
    event.preventDefault();
    // A key waits for the page that the one before it asked for. One that is held down only moves.
    if (!event.repeat || (key.startsWith("Arrow") && !pressed.length)) pressed.push(key);
    pressNext();
  }
});

new MutationObserver(() => {
  follow();
  pressNext();
}).observe(document.body, { attributeFilter: ["aria-busy"] });
// A picture has its height only once it is loaded.
document.addEventListener("load", () => follow(""), true);
addEventListener("resize", () => follow(""));
follow();
