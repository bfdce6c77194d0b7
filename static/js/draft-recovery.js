// When the server refuses a request because it lacks a draft's text, upload the text and repeat the request.
import { restoreTexts, uploadLinkedText } from "./draft-texts.js";
import { getController } from "./figure.js";
import { discardSnapshot } from "./playground-history.js";
import { isLatestRequestRejected, sendYaml } from "./sources.js";

const MAX_CONSECUTIVE_RESTORES = 3;
const BROKEN_LINK_MESSAGE = "The model in this link could not be loaded. Reload the page, or ask for the link again.";

const figure = document.querySelector(".playground");
const controller = getController(figure);
let restoreCount = 0;
let quizButton;

async function restoreWithinLimit(state) {
  restoreCount += 1;
  const outcome = restoreCount <= MAX_CONSECUTIVE_RESTORES ? await restoreTexts(state) : "unchanged";
  if (outcome !== "restored") restoreCount = 0;
  return outcome;
}

figure.addEventListener("submit", ({ submitter }) => {
  quizButton = submitter;
});

figure.addEventListener("htmx:after:request", async ({ target }) => {
  const quizForm = target.closest(".quiz form");
  if (!isLatestRequestRejected()) restoreCount = 0;
  else if (quizForm && (await restoreWithinLimit(controller.state.state)) === "restored")
    quizForm.requestSubmit(quizButton?.form === quizForm ? quizButton : undefined);
});

figure.addEventListener("failed", async ({ detail: droppedActions }) => {
  if (!isLatestRequestRejected()) return;
  const [failedAction] = droppedActions;
  const outcome = await restoreWithinLimit(failedAction.snapshot?.state ?? controller.state.state);
  if (outcome === "lost") discardSnapshot(failedAction);
  if (outcome !== "restored") return;
  sendYaml(); // the box may hold newer text than a dropped action does
  for (const action of droppedActions) if (action[0] !== "yaml") controller.push(action);
});

/**
 * If the server could not show the model in the URL, upload it from the fragment or the browser's copy.
 *
 * Resolves to the `state` and `step` to load, or to undefined if nothing was uploaded.
 */
export async function recoverLinkedModel() {
  const query = new URLSearchParams(location.search);
  const state = query.get("state");
  if (!state || controller.state.state) return;
  const encoded = new URLSearchParams(location.hash.slice(1)).get("yaml");
  try {
    if (encoded) await uploadLinkedText(encoded);
    else if ((await restoreTexts(state)) !== "restored") return;
  } catch {
    figure.querySelector("[role=alert]").textContent = BROKEN_LINK_MESSAGE;
    return;
  }
  return { state, step: Number(query.get("step")) };
}
