// Every link and form goes through `visit`. A field or form with data-auto is sent as soon as it changes.

import "./keys.js";
import { typedIn } from "./morph.js";
import { root } from "./requests.js";
import { showStanding } from "./standing.js";
import { cancel, refuse, visit, watchFolder } from "./visit.js";

const mostBytes = Number(document.body.dataset.mostBytes);
const justSent = new WeakSet();
const savesItself = (field) => field.hasAttribute("data-auto") || field.form?.hasAttribute("data-auto");

addEventListener("click", (event) => {
  // The second half of a double click would remove the next patient, or answer the next question.
  if (event.detail > 1 && event.target.closest("form button:not(#undo)")) event.preventDefault();
  const link = event.target.closest("a[href]");
  if (!link || link.hasAttribute("target") || link.hasAttribute("download")) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey || link.getAttribute("href").startsWith("#")) return;
  const address = new URL(link.getAttribute("href"), location);
  if (!address.href.startsWith(`${location.origin}${root}/`)) return;
  event.preventDefault();
  visit(address.href);
});

addEventListener("submit", async (event) => {
  const form = event.target;
  const method = form.getAttribute("method") ?? "get";
  if (method === "dialog") return;
  event.preventDefault();
  // Enter in a field that saves itself both changes it and submits its form.
  if (justSent.has(form)) return;
  justSent.add(form);
  setTimeout(() => justSent.delete(form));
  const address = new URL(event.submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location);
  const fields = new FormData(form, event.submitter);
  const bytes = [...fields.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  const typed = [...form.elements].filter((field) => typedIn.delete(field) && field.type !== "file");
  const entries = typed.map(({ value, checked }) => ({ value, checked }));
  form.querySelectorAll("[type=file]").forEach((field) => (field.value = ""));
  if (bytes > mostBytes) {
    refuse(`This is ${Math.ceil(bytes / 1e6)} MB, and the workbench takes ${mostBytes / 1e6} MB at once.`);
  } else if (method === "get") {
    address.search = new URLSearchParams(fields);
    visit(address.href);
  } else if (!(await visit(address.href, fields))) {
    // What was refused stays, to be mended. In a field that saves itself, it would pass for saved.
    typed.forEach((field, i) => savesItself(field) || typedIn.add(Object.assign(field, entries[i])));
  }
});

addEventListener("input", (event) => typedIn.add(event.target));
addEventListener("change", ({ target }) => {
  if (savesItself(target)) target.form.requestSubmit();
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") cancel();
  const isTyping = event.target.matches("textarea, input") && typedIn.has(event.target);
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping) {
    event.preventDefault();
    document.getElementById("undo").click();
  }
});
document.querySelector("#progress button").addEventListener("click", cancel);

// A file that misses its drop zone must not make the browser leave the workbench.
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    const zone = event.target.closest?.(".drop");
    zone?.classList.toggle("over", name === "dragover");
    if (!zone && event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}

addEventListener("popstate", () => visit(location.href));
if (document.getElementById("busy")) visit(location.href);
else showStanding();
watchFolder();
