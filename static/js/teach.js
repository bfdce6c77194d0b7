// The instructor's pages: live updates, "Hide names", and the assignment's list of exercises.
import { sendRequest } from "./requests.js";

const liveRegion = document.querySelector("[data-live]");
let pollTimer;
let latestRequestId = 0;

/** Schedule a poll after the response's `data-every` seconds. A hidden tab skips it; a failed one is retried. */
function schedulePoll() {
  clearTimeout(pollTimer);
  const seconds = Number(liveRegion.querySelector("[data-every]").dataset.every);
  if (seconds) pollTimer = setTimeout(() => (document.hidden ? schedulePoll() : refreshLiveRegion()), 1000 * seconds);
}

async function refreshLiveRegion() {
  const requestId = ++latestRequestId;
  await sendRequest("GET", location.href, liveRegion, liveRegion);
  if (requestId === latestRequestId) schedulePoll();
}

// A session cookie carries "Hide names" to the other pages. The attribute's value is the cookie's path.
const hideNamesCheckbox = document.querySelector("[data-hide-names]");
hideNamesCheckbox?.addEventListener("change", () => {
  const expiry = hideNamesCheckbox.checked ? "" : "; max-age=0";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is unavailable over plain HTTP
  document.cookie = `factortutor_hide_names=true; path=${hideNamesCheckbox.dataset.hideNames}; samesite=lax${expiry}`;
  if (liveRegion) return;
  const url = new URL(location.href);
  url.searchParams.delete("nameless");
  history.replaceState(null, "", url);
  location.reload();
});

if (liveRegion) {
  const filters = document.querySelector(".filters");
  const storeFiltersInUrl = () => history.replaceState(null, "", `?${new URLSearchParams(new FormData(filters))}`);
  filters.addEventListener("change", () => {
    storeFiltersInUrl();
    refreshLiveRegion();
  });
  // A projected window keeps names hidden even if another window clears the cookie.
  if (hideNamesCheckbox.checked) storeFiltersInUrl();
  schedulePoll();
}

// Disable the inputs of unselected exercises, so that the request size does not grow with the course.
function updateSelectionSummary() {
  let [exerciseCount, points] = [0, 0];
  for (const row of document.querySelectorAll(".pick")) {
    const [checkbox, ...numberInputs] = row.querySelectorAll("input");
    for (const input of numberInputs) input.disabled = !checkbox.checked;
    if (!checkbox.checked) continue;
    exerciseCount += 1;
    points += Number(numberInputs[0].value.replace(",", ".")) || 0;
  }
  document.querySelector("[data-picked]").textContent =
    `Exercises: ${exerciseCount}. Points: ${Number(points.toFixed(2))}.`;
}

if (document.querySelector(".picks")) {
  document.querySelector(".picks").addEventListener("input", updateSelectionSummary);
  updateSelectionSummary();
}
