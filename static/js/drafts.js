// Answers that were entered but not checked, in exercises and in figures' tasks, saved for the tab.
import { readTabValue, removeTabValue, writeTabValue } from "./tab-storage.js";

const ANSWER_FORMS = "form.exercise:not([inert]), form.task";

const isCheckable = (input) => input.type === "checkbox" || input.type === "radio";
const getInputs = (form) => [...form.querySelectorAll("[name=answer]")];
const getKey = (form) => `draft ${location.pathname} ${form.id}`;

/** Identify the problem in `form`. An exercise's sitting belongs to one learner and one set of numbers. */
function getProblemId(form) {
  return form.elements.sitting?.value ?? form.closest(".figure").querySelector("[data-state]").dataset.state;
}

function saveDraft(form) {
  const values = getInputs(form)
    .filter((input) => !isCheckable(input) || input.checked)
    .map((input) => input.value);
  writeTabValue(getKey(form), { problemId: getProblemId(form), values });
}

/** Fill each form under `root` with its draft, if that is for the same problem and the problem is unsolved. */
export function restoreDrafts(root) {
  for (const form of root.querySelectorAll(ANSWER_FORMS)) {
    const draft = readTabValue(getKey(form));
    if (draft?.problemId !== getProblemId(form) || form.querySelector(".verdict.right")) continue;
    for (const [index, input] of getInputs(form).entries()) {
      if (isCheckable(input)) input.checked = draft.values.includes(input.value);
      else input.value = draft.values[index] ?? "";
    }
  }
}

function handleEdit({ target }) {
  const form = target.closest(ANSWER_FORMS);
  if (form) saveDraft(form);
}

document.addEventListener("input", handleEdit);
document.addEventListener("change", handleEdit);
// The server stores an exercise's answer only when it grades it, so a hint or an unreadable answer keeps the draft.
document.addEventListener("htmx:after:swap", ({ target }) => {
  const form = target.closest?.("form.exercise");
  if (form?.querySelector(".verdict:is(.right, .wrong)")) removeTabValue(getKey(form));
});

restoreDrafts(document);
