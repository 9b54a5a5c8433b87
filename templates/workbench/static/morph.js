// Brings a page up to date in place, so that focus, scrolling and half-typed text stay, and bars can glide.

// The fields that were typed in since their form was last sent.
export const typedIn = new WeakSet();

function isSameThing(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return false;
  if (old.nodeType !== Node.ELEMENT_NODE) return true;
  return ["id", "name", "type", "action"].every((key) => old.getAttribute(key) === fresh.getAttribute(key));
}

function copyAttributes(old, fresh) {
  const isUsers = (name) => name === "open" && old.nodeName === "DETAILS";
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isUsers(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !isUsers(name)) old.setAttribute(name, value);
  }
}

function morphChildren(old, fresh) {
  const byId = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  const freshIds = new Set([...fresh.children].map((child) => child.id));
  for (const [id, child] of byId) {
    if (!freshIds.has(id)) child.remove();
  }
  let next = old.firstChild;
  const dropNext = () => {
    const dropped = next;
    next = next.nextSibling;
    dropped.remove();
  };
  for (const wanted of [...fresh.childNodes]) {
    const namesake = byId.get(wanted.id);
    while (namesake && next && !next.id) dropNext();
    const match = namesake ?? next;
    if (match && isSameThing(match, wanted)) {
      if (match === next) next = next.nextSibling;
      else old.insertBefore(match, next);
      morph(match, wanted);
    } else {
      old.insertBefore(wanted, next);
    }
  }
  while (next) dropNext();
}

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const isField = old.matches("input, select, textarea");
  if (isField && typedIn.has(old)) return;
  const { value, checked } = fresh;
  copyAttributes(old, fresh);
  if (!fresh.dataset.load) morphChildren(old, fresh);
  if (isField) Object.assign(old, { value, checked });
}
