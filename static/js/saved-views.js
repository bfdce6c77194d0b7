// Each figure's latest view, `{ state, step }`, saved for the tab under the figure's URL.
// A figure opened by "Link to this view" is saved apart, so a link never replaces the student's own work.
import { readTabValue, removeTabValue, writeTabValue } from "./tab-storage.js";

const query = new URLSearchParams(location.search);
const linkedView = { state: query.get("state") ?? "", step: Number(query.get("step")) };

// A copy in the history entry serves a frame that is denied storage.
const historyViews = { ...history.state };
const copyToHistory = () => history.replaceState({ ...history.state, ...historyViews }, "");
addEventListener("hashchange", copyToHistory); // an in-page link makes an entry with no state

const isLinked = (figure) => figure.id === query.get("figure");
const getOwnKey = (figure) => `figure ${location.pathname} ${figure.dataset.url}`;
const getKey = (figure) => getOwnKey(figure) + (isLinked(figure) ? location.search : "");

export function isSameView(first, second) {
  return first.state === second.state && first.step === second.step;
}

/** Return the view that `figure` should show on page load, or undefined to keep the one that the server sent. */
export function loadView(figure) {
  const followedLink = isLinked(figure) && performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (followedLink) removeTabValue(getKey(figure));
  return readTabValue(getKey(figure)) ?? historyViews[figure.dataset.url];
}

export function saveView(figure, view) {
  if (isLinked(figure)) {
    // Work on a link is also the student's own work, unless it would replace a different view.
    const ownView = readTabValue(getOwnKey(figure));
    if (!ownView || isSameView(ownView, readTabValue(getKey(figure)) ?? linkedView))
      writeTabValue(getOwnKey(figure), view);
  }
  writeTabValue(getKey(figure), view);
  historyViews[figure.dataset.url] = view;
  copyToHistory();
}
