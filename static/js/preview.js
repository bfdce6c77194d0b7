// For the author: when a file is saved, update the open page in place and list the course's errors.
import { htmx } from "./requests.js";

const POLL_INTERVAL_MS = 300;
const UNREACHABLE_MESSAGE =
  "The preview is paused, because the server is stopped or failing. It resumes when the server answers again.";
const UNAUTHORIZED_MESSAGE =
  "The preview has stopped. Start the server with --preview and open the link that it prints. This page then resumes.";

const panel = document.querySelector(".faults");
let pageVersion = panel.dataset.version;
let diagnosticsAreCurrent = false;

class UnauthorizedError extends Error {}

/** Return the text of a preview route. Those routes answer 404 to anyone but the author. */
async function fetchPreviewText(url) {
  const response = await fetch(url);
  if (response.status === 404) throw new UnauthorizedError();
  if (!response.ok) throw new Error(`${url} returned ${response.status}`);
  return response.text();
}

async function updateDiagnostics() {
  const lesson = decodeURIComponent(location.pathname.match(/\/lessons\/([^/]+)$/)?.[1] ?? "");
  const text = await fetchPreviewText(`${panel.dataset.faultsUrl}?${new URLSearchParams({ lesson })}`);
  panel.innerHTML = text.trim();
  diagnosticsAreCurrent = !panel.querySelector("[data-unchecked-count]");
}

async function updatePage() {
  const response = await fetch(location.href);
  const latest = new DOMParser().parseFromString(await response.text(), "text/html");
  const page = document.querySelector(".page");
  const text = latest.querySelector(".page").outerHTML;
  document.title = latest.title;
  await htmx.swap({ text, target: page, sourceElement: page, swap: "outerMorph" });
  for (const variant of document.querySelectorAll(".variant[open]")) variant.dispatchEvent(new Event("saved"));
}

function showInterruption(message) {
  if (panel.textContent === message) return; // a screen reader would announce it again
  const paragraph = Object.assign(document.createElement("p"), { role: "alert", textContent: message });
  paragraph.className = "fault"; // keeps the panel in view when the page is scrolled
  panel.replaceChildren(paragraph);
}

async function pollServer() {
  let version = null; // stays null while the server is down, since a restart may change the page without a save
  try {
    version = await fetchPreviewText(panel.dataset.versionUrl);
    if (version !== pageVersion) {
      diagnosticsAreCurrent = false;
      await updatePage();
      pageVersion = version;
    }
    if (!diagnosticsAreCurrent) await updateDiagnostics();
  } catch (error) {
    if (version === null) pageVersion = null;
    showInterruption(error instanceof UnauthorizedError ? UNAUTHORIZED_MESSAGE : UNREACHABLE_MESSAGE);
  }
  setTimeout(pollServer, POLL_INTERVAL_MS);
}

pollServer();
