// Navigation in a page launched by an LMS. No other page may load in its frame, so links open in a new tab.
import { htmx } from "./requests.js";

const launchMeta = document.querySelector("meta[name=launch]");
const newTabForm = document.querySelector("form[data-new-tab]");

// Outside a frame, only the browser that began the login may use it.
if (launchMeta && top === self) location.replace(launchMeta.dataset.inATab);

document.querySelector("form[data-at-once]")?.submit();
for (const form of document.querySelectorAll("form[role=search]")) form.target = "_blank";

function openInTab(url) {
  if (!newTabForm || url.origin !== location.origin) return open(url, "_blank", "noopener");
  newTabForm.elements.to.value = url.pathname + url.search + url.hash;
  newTabForm.submit();
}

function handleLinkClick(event) {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || link.hasAttribute("download")) return;
  if (link.getAttribute("href").startsWith("#")) return;
  event.preventDefault();
  const url = new URL(link.href);
  const isCurrentPage = url.origin === location.origin && url.pathname === launchMeta?.dataset.path && !url.search;
  if (isCurrentPage && url.hash) location.hash = url.hash;
  else openInTab(url);
}

addEventListener("click", handleLinkClick);
addEventListener("auxclick", (event) => event.button === 1 && handleLinkClick(event));

// Frames usually lack clipboard permission, so a copy link opens in a new tab instead.
addEventListener(
  "click",
  (event) => {
    if (!event.target.closest("[data-copy]")) return;
    event.stopPropagation();
    handleLinkClick(event);
  },
  true,
);

document.addEventListener("htmx:after:request", (event) => {
  const path = event.detail.ctx.response.headers.get("HX-Redirect");
  if (!path) return;
  event.preventDefault();
  if (path !== launchMeta?.dataset.path) return openInTab(new URL(path, location.href));
  const main = document.querySelector("main");
  htmx.ajax("GET", path, { source: main, target: main, select: "main > *", swap: "innerHTML" });
});
