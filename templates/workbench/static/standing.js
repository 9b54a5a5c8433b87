// The bar at the foot of the page. It waits for the network, so the page itself need not.

import { ask, cancelWork } from "./requests.js";

let latest = null;

function working(turn) {
  const line = Object.assign(document.createElement("div"), { className: "working row" });
  const cancel = Object.assign(document.createElement("button"), { textContent: "Cancel", className: "quiet" });
  cancel.addEventListener("click", () => (turn.isCancelled = true));
  line.append(document.createElement("span"), cancel);
  return line;
}

export async function showStanding() {
  const bar = document.getElementById("standing");
  const turn = (latest = { isCancelled: false });
  if (!bar?.dataset.load) return;
  bar.ariaBusy = "true";
  const line = working(turn);
  const { page, status } = await ask(bar.dataset.load, {}, ({ label, seconds }) => {
    if (turn !== latest || turn.isCancelled) return false;
    line.firstChild.textContent = `${label}… ${seconds} s`;
    if (!line.isConnected) bar.replaceChildren(line);
    return true;
  });
  if (turn !== latest) return;
  if (status === 202) await cancelWork();
  bar.replaceChildren(...(status === 200 ? page.getElementById("standing").childNodes : []));
  bar.ariaBusy = null;
}

export function forgetStanding() {
  latest = null;
}
