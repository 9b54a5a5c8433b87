// Goes to a page, or sends a change, one at a time and without reloading.

import { morph } from "./morph.js";
import { ask, cancelWork, root } from "./requests.js";
import { forgetStanding, showStanding } from "./standing.js";

const byId = (id) => document.getElementById(id);
const progress = byId("progress");
const refusal = byId("refusal");
let queue = Promise.resolve();
let waiting = 0;
let isCancelled = false;
let shownPath = location.pathname;

export function cancel() {
  isCancelled = !progress.hidden;
}

export function refuse(...content) {
  refusal.querySelector("div").replaceChildren(...content);
  refusal.showModal();
}

function showProgress({ label, seconds, done, total }) {
  const [words, bar, time] = progress.children;
  if (words.textContent !== `${label}…`) words.textContent = `${label}…`;
  time.textContent = `${seconds} s`;
  if (Number(total)) bar.value = done / total;
  else bar.removeAttribute("value");
  progress.hidden = false;
  return !isCancelled;
}

function show(page, address) {
  const isAnotherPage = address.pathname !== shownPath;
  if (address.href !== location.href) history[isAnotherPage ? "pushState" : "replaceState"](null, "", address);
  shownPath = address.pathname;
  document.title = page.title;
  if (isAnotherPage) byId("main").replaceChildren();
  morph(byId("page"), page.getElementById("page"));
  if (isAnotherPage) {
    scrollTo(0, 0);
    byId("main").focus({ preventScroll: true });
  }
  if (address.hash) byId(decodeURIComponent(address.hash.slice(1)))?.scrollIntoView();
  showStanding().catch(showStopped);
}

async function load(url, body) {
  const options = body ? { method: "POST", body, headers: { "X-Revision": byId("page").dataset.revision } } : {};
  isCancelled = false;
  refusal.close();
  forgetStanding();
  const answer = await ask(url, options, showProgress);
  if (answer.status === 403) throw new Error("another workbench is at this address");
  if (answer.status === 202) {
    await cancelWork();
    answer.page.getElementById("busy").hidden = false;
  }
  if (!answer.isPost || answer.status === 200) {
    const address = new URL(answer.url);
    address.hash = new URL(url, location).hash;
    show(answer.page, address);
  } else if (answer.status !== 202) {
    await load(location.pathname + location.search);
    refuse(...answer.page.getElementById("refused").childNodes);
  }
  return answer.status < 400;
}

function showStopped(error) {
  console.debug(error);
  byId("stopped").hidden = false;
}

// Resolves to whether the request was met. Tests and screen readers know from aria-busy that the page is not settled.
export function visit(url, body) {
  waiting += 1;
  document.body.ariaBusy = "true";
  // What was asked for before a refusal came took the refused change for granted.
  const hasSeenRefusal = refusal.open;
  queue = queue
    .then(() => (refusal.open && !hasSeenRefusal ? false : load(url, body)))
    .catch(showStopped)
    .finally(() => {
      progress.hidden = true;
      waiting -= 1;
      if (!waiting) document.body.ariaBusy = null;
    });
  return queue;
}

// So that a save in Excel, or a change in another tab, appears by itself.
export async function watchFolder() {
  try {
    const response = await fetch(`${root}/revision`);
    const revision = await response.text();
    byId("stopped").hidden = response.ok;
    const isIdle = !waiting && !refusal.open;
    if (response.ok && isIdle && revision !== byId("page").dataset.revision) await visit(location.pathname + location.search);
  } catch (error) {
    showStopped(error);
  }
  setTimeout(watchFolder, 1000);
}
