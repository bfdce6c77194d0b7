// Undo, redo, and what the playground opens on arrival. Session storage has this tab's history, and local
// storage has a copy of the history of whichever tab made the latest edit. See saved-models.js for snapshots.
import { pruneTexts, saveTexts } from "./draft-texts.js";
import { getController } from "./figure.js";
import { createId, hasSameContent, isBlank, isChangedElsewhere, listModels, saveModel } from "./saved-models.js";
import { getUnsentYaml, isLatestRequestRejected, resumeUnsentYaml, showSources } from "./sources.js";

const MAX_HISTORY_LENGTH = 100;
const ARRIVAL_RETRY_DELAY_MS = 2000;
const STORAGE_KEY = "playground";
const STORAGE_FAILED_MESSAGE =
  "This browser could not save your work. Download the model, or delete some of My models.";

const figure = document.querySelector(".playground");
const controller = getController(figure);
const readStored = (storage) => JSON.parse(storage.getItem(STORAGE_KEY));
const getPageData = () => figure.querySelector("[data-version]").dataset;

let stacks = { undo: [], redo: [] };
let current = takeSnapshot(createId());
let isTyping = false;

function takeSnapshot(id) {
  const { version, title, references } = getPageData();
  const { state } = controller.state;
  return { id, version, state, step: controller.step, title, references: JSON.parse(references) };
}

function reportStorageFailure() {
  figure.querySelector("[role=alert]").textContent = STORAGE_FAILED_MESSAGE;
}

/** Write the history to storage. An edit also updates My models, and becomes the latest work. */
function saveHistory({ isEdit = false } = {}) {
  stacks.undo = stacks.undo.slice(-MAX_HISTORY_LENGTH);
  for (const button of figure.querySelectorAll("[data-history]"))
    button.ariaDisabled = String(!stacks[button.dataset.history].length);
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ ...stacks, current, query: location.search }));
    if (isEdit) saveModel(current);
    const latest = readStored(localStorage);
    if (isEdit || (latest && hasSameContent(latest, current)))
      localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...current, ...stacks }));
  } catch {
    reportStorageFailure();
  }
}

/** Make `snapshot` the current one. It gets a new id unless it may replace the saved model that it came from. */
function commitSnapshot(snapshot) {
  const isEdit = !hasSameContent(snapshot, current);
  const needsNewId = isEdit && snapshot.id === current.id && (isBlank(snapshot) || isChangedElsewhere(current));
  current = needsNewId ? { ...snapshot, id: createId() } : snapshot;
  saveHistory({ isEdit });
}

/** Return whether `action` brings in another model, rather than changing the one on screen. */
export function replacesModel(action) {
  if (action.snapshot) return action.isArrival || !action.direction;
  const [verb, name] = action;
  return verb === "new" || verb === "exhibit" || (verb === "open" && !/\.evid(\.gz)?$/i.test(name));
}

/** Load a snapshot from My models, as a step that can be undone. */
export function openSnapshot(snapshot) {
  controller.push(Object.assign([], { snapshot, more: { state: snapshot.state, step: snapshot.step } }));
}

/** Undo or redo. The target is read when the request is sent, and leaves its stack only if that succeeds. */
export function moveInHistory(direction, { isArrival = false } = {}) {
  if (!stacks[direction].length && getUnsentYaml() === undefined) return;
  const action = Object.assign([], { direction, isArrival });
  Object.defineProperty(action, "more", {
    get() {
      action.snapshot = stacks[direction].at(-1);
      return action.snapshot && { state: action.snapshot.state, step: action.snapshot.step };
    },
  });
  controller.push(action);
}

/** Drop the target of a failed undo or redo that can never succeed, so that older ones stay reachable. */
export function discardSnapshot({ direction, snapshot }) {
  if (!direction) return;
  stacks[direction] = stacks[direction].filter((other) => other !== snapshot);
  saveHistory();
}

function recordLoad({ direction, snapshot, isArrival }, previous) {
  if (direction) stacks[direction].pop();
  else stacks.redo = [];
  if (!isArrival) stacks[direction === "undo" ? "redo" : "undo"].push(previous);
  const unsent = getUnsentYaml() ?? snapshot.unsent;
  const loaded = { ...takeSnapshot(snapshot.id ?? createId()), unsent };
  if (loaded.id === current.id) commitSnapshot(loaded);
  else {
    // Undoing past a model's start must not cost it its edits, so My models keeps its newest version.
    const newest = direction === "undo" && stacks.redo.find(({ id }) => id === previous.id);
    if (newest && newest !== previous && !isChangedElsewhere(current)) saveModel(newest);
    current = isChangedElsewhere(loaded) ? { ...loaded, id: createId() } : loaded;
    saveHistory({ isEdit: !isArrival });
  }
  if (unsent !== undefined) resumeUnsentYaml(unsent);
}

function recordAction(action, previous) {
  const snapshot = { ...takeSnapshot(current.id), unsent: getUnsentYaml() };
  if (snapshot.version !== previous.version) {
    if (!(isTyping && action[0] === "yaml")) stacks.undo.push(previous); // a run of typing is undone as one
    stacks.redo = [];
    if (Array.isArray(action) && replacesModel(action)) snapshot.id = createId();
  }
  commitSnapshot(snapshot);
}

figure.addEventListener("acted", ({ detail: action }) => {
  const previous = { ...current, unsent: undefined };
  if (Array.isArray(action)) saveTexts(JSON.parse(getPageData().texts)).catch(reportStorageFailure);
  if (action.snapshot) recordLoad(action, previous);
  else recordAction(action, previous);
  isTyping = action[0] === "yaml";
  showSources(action[0]);
});

figure.addEventListener("yaml-typed", () => commitSnapshot({ ...current, unsent: getUnsentYaml() }));

/** Return the latest work in any tab, split into its snapshot and its stacks. */
function readLatest() {
  const stored = readStored(localStorage);
  if (!stored) return {};
  const { undo = [], redo = [], ...snapshot } = stored;
  if (!snapshot.id) {
    // Stored without an id, so My models does not have it.
    snapshot.id = snapshot.version;
    saveModel(snapshot);
  }
  return { undo, redo, current: snapshot };
}

/** Put the work that `target` displaces on the undo stack. */
function pushDisplaced(snapshots, target) {
  for (const snapshot of snapshots) {
    if (!snapshot || isBlank(snapshot) || hasSameContent(snapshot, target)) continue;
    if (!stacks.undo.length || !hasSameContent(stacks.undo.at(-1), snapshot)) stacks.undo.push(snapshot);
    stacks.redo = [];
  }
}

/** Show `target` on arrival. It waits on the undo stack, so a failed request cannot lose it. */
function resumeSnapshot(target) {
  if (target.state === current.state && target.step === current.step) {
    current = { ...current, id: target.id ?? current.id, unsent: target.unsent };
    if (target.unsent !== undefined) resumeUnsentYaml(target.unsent);
  } else {
    const newest = stacks.undo.at(-1);
    if (newest?.state === target.state && newest.unsent === target.unsent) stacks.undo.pop();
    stacks.undo.push(target);
    moveInHistory("undo", { isArrival: true });
  }
}

// While the server is busy or unreachable, keep asking for the arrival's model, unless the student has moved on.
figure.addEventListener("failed", ({ detail: [action] }) => {
  if (!action.isArrival || isLatestRequestRejected()) return;
  const snapshotAtFailure = current;
  setTimeout(() => {
    if (current === snapshotAtFailure && !controller.busy) moveInHistory("undo", { isArrival: true });
  }, ARRIVAL_RETRY_DELAY_MS);
});

/**
 * Resume this tab's work after a reload, open the latest work at a bare URL, or show the linked model.
 *
 * `recovered` has the `state` and `step` of a linked model that the page was rendered without.
 */
export function startHistory(recovered) {
  const session = readStored(sessionStorage) ?? {};
  const latest = readLatest();
  const { undo = [], redo = [] } = session.undo ? session : latest;
  stacks = { undo, redo };

  const isReturning = performance.getEntriesByType("navigation")[0].type !== "navigate";
  const linkedState = new URLSearchParams(location.search).get("state") ?? "";
  const isOwnLink = location.search && session.current?.state === linkedState;
  // The address bar is updated only after the last queued request.
  const isLaggingLink = session.query === location.search && session.current && !isBlank(session.current);
  if (isReturning && (isOwnLink || isLaggingLink)) {
    resumeSnapshot(session.current);
  } else {
    const linked = recovered ?? current;
    const known = [session.current, latest.current].find((snapshot) => snapshot?.state === linked.state);
    const target = location.search ? { ...known, ...linked, id: known?.id } : (latest.current ?? current);
    const isLatestInHistory = [...undo, ...redo].some((snapshot) => hasSameContent(snapshot, latest.current ?? {}));
    pushDisplaced([isLatestInHistory ? undefined : latest.current, session.current], target);
    resumeSnapshot(target);
  }
  // A page of the first release leaves its unsent YAML under this key when it is reloaded.
  const unsent = sessionStorage.getItem("unsent");
  sessionStorage.removeItem("unsent");
  if (unsent !== null && isReturning) resumeUnsentYaml(unsent);
  saveHistory();
  showSources();
  saveTexts(JSON.parse(getPageData().texts))
    .then(() => pruneTexts(new Set(listModels().flatMap(({ references = [] }) => references))))
    .catch(reportStorageFailure);
}

// A page that returns from the back-forward cache has missed whatever this tab did in the meantime.
addEventListener("pageshow", ({ persisted }) => {
  const session = persisted && readStored(sessionStorage);
  if (!session) return;
  stacks = { undo: session.undo, redo: session.redo };
  pushDisplaced([session.current], current);
  saveHistory();
});
