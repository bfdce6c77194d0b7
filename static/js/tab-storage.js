// Values that belong to this tab. They survive navigation and reload, and signing out erases them.
const PREFIX = "tab:";
const SIGNED_IN_KEY = "signed-in";

/** Run `operation` on sessionStorage, which throws when it is full or when a browser denies it to an LMS's frame. */
function accessStorage(operation) {
  try {
    return operation(sessionStorage);
  } catch {
    return undefined;
  }
}

/** Return the value stored under `key`, or undefined. */
export function readTabValue(key) {
  return accessStorage((storage) => JSON.parse(storage.getItem(PREFIX + key))) ?? undefined;
}

export function writeTabValue(key, value) {
  accessStorage((storage) => storage.setItem(PREFIX + key, JSON.stringify(value)));
}

export function removeTabValue(key) {
  accessStorage((storage) => storage.removeItem(PREFIX + key));
}

function clearTabValues() {
  accessStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
  });
}

// The masthead shows every way that a session can end: signing out in any tab, expiry and erasure.
const accountLink = document.querySelector(".masthead .account");
if (accountLink) {
  const signedIn = !accountLink.pathname.endsWith("/signin");
  if (!signedIn && readTabValue(SIGNED_IN_KEY)) clearTabValues();
  writeTabValue(SIGNED_IN_KEY, signedIn);
}
