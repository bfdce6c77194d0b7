// Erasing one's data also erases the playground's copies in this browser, which it would otherwise upload again.
// Clear-Site-Data would also erase the storage of other applications on the same origin.
const PLAYGROUND_PREFIX = "playground";

document.addEventListener("submit", ({ target }) => {
  if (!target.matches("[data-erase]")) return;
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of Object.keys(storage)) if (key.startsWith(PLAYGROUND_PREFIX)) storage.removeItem(key);
  }
  indexedDB.deleteDatabase(PLAYGROUND_PREFIX);
});
