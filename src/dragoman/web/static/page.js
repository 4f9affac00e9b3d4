// Pages work without this script. It keeps them up to date and adds the copy buttons.

const FOCUSABLE = "a[href], button";

// Only regions that changed are replaced, so that reading and typing go on.
async function refresh() {
  const response = await fetch(location.href);
  if (response.status >= 500) throw new Error(response.statusText);
  if (!response.ok) return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of document.querySelectorAll("[data-region]")) {
    const update = fresh.getElementById(region.id);
    if (update && !update.isEqualNode(region)) replace(region, update);
  }
  document.title = fresh.title;
  document.body.dataset.refresh = fresh.body.dataset.refresh;
}

function replace(region, update) {
  const focused = region.contains(document.activeElement) && document.activeElement.outerHTML;
  region.hidden = update.hidden;
  region.replaceChildren(...update.childNodes);
  [...region.querySelectorAll(FOCUSABLE)].find((element) => element.outerHTML === focused)?.focus({ preventScroll: true });
}

// The body names the seconds until the next look, or none.
async function stayLive() {
  while (document.body.dataset.refresh) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * document.body.dataset.refresh));
    if (document.hidden) continue;
    document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
  }
}

for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = "Copied";
  });
}

// Reloading a page that shows a new secret must not send its form again, which would replace that secret.
if (document.querySelector("[data-copy]")) history.replaceState(null, "");

stayLive();
