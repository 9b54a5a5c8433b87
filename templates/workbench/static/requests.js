// Asks the server for a page. While its work goes on the answer is 202, and the same request is made again.

export const root = document.body.dataset.root;

export async function ask(url, options, onBusy) {
  for (;;) {
    const response = await fetch(url, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // A change that was made redirects to the page that shows it, and must not be made twice.
    if (response.redirected) options = {};
    url = response.url;
    const answer = { url, page, status: response.status, isPost: options.method === "POST" };
    if (response.status !== 202 || !onBusy(page.getElementById("busy").dataset)) return answer;
  }
}

export const cancelWork = () => fetch(`${root}/cancel`, { method: "POST" });
