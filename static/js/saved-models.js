// "My models": a snapshot of each model that this browser has worked on, one local storage key for each.
// A snapshot is { id, version, state, step, title, references }, with `unsent` if some YAML awaits the server.

const KEY_PREFIX = "playground.model.";
const MAX_SAVED_MODELS = 200;

export const createId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

const pageId = createId();

export const hasSameContent = (first, second) => first.version === second.version && first.unsent === second.unsent;

export const isBlank = (snapshot) => (snapshot.unsent ?? snapshot.title ?? snapshot.state).trim() === "";

/** Return the saved snapshots, the most recent first. */
export function listModels() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
  return keys.map((key) => JSON.parse(localStorage.getItem(key))).sort((a, b) => b.savedAt - a.savedAt);
}

/** Return whether another tab has changed the saved model since this tab had it as `snapshot`. */
export function isChangedElsewhere(snapshot) {
  const saved = JSON.parse(localStorage.getItem(KEY_PREFIX + snapshot.id));
  return saved !== null && saved.pageId !== pageId && !hasSameContent(saved, snapshot);
}

/** Save `snapshot` in place of the one with the same `id`. A blank one replaces nothing. */
export function saveModel(snapshot) {
  if (isBlank(snapshot)) return;
  const key = KEY_PREFIX + snapshot.id;
  const isNew = localStorage.getItem(key) === null;
  localStorage.setItem(key, JSON.stringify({ ...snapshot, pageId, savedAt: Date.now() }));
  if (isNew) for (const { id } of listModels().slice(MAX_SAVED_MODELS)) localStorage.removeItem(KEY_PREFIX + id);
}

function deleteModel(snapshot) {
  for (const saved of listModels()) if (hasSameContent(saved, snapshot)) localStorage.removeItem(KEY_PREFIX + saved.id);
}

/** Show the dialog. `openModel` receives the snapshot that the student picks. */
export function showModels(openModel) {
  const dialog = document.querySelector("dialog.saved-models");
  const distinct = listModels().filter(
    (snapshot, index, all) => all.findIndex((other) => hasSameContent(other, snapshot)) === index,
  );
  const rows = distinct.map((snapshot) => {
    const row = dialog.querySelector("template").content.firstElementChild.cloneNode(true);
    const title = snapshot.title || snapshot.unsent?.slice(0, 120) || "Untitled model";
    const time = new Date(snapshot.savedAt).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "medium" });
    row.querySelector("strong").textContent = title;
    row.querySelector("small").textContent = snapshot.unsent === undefined ? time : `${time}, with unsent YAML`;
    row.querySelector("[data-open]").addEventListener("click", () => {
      dialog.close();
      openModel(snapshot);
    });
    row.querySelector("[data-delete]").ariaLabel = `Delete ${title}`;
    row.querySelector("[data-delete]").addEventListener("click", () => {
      if (!confirm(`Delete “${title}” from this list?`)) return;
      deleteModel(snapshot);
      row.remove();
      dialog.querySelector("form button").focus();
    });
    return row;
  });
  dialog.querySelector("ul").replaceChildren(...rows);
  dialog.showModal();
}
