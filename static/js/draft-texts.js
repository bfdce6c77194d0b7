// The browser's copies of models that are too long to travel in a state. The server may evict its own
// copy of a draft, so the browser keeps each text in IndexedDB and uploads it again when it is needed.

const MAX_UNLISTED_CHARACTERS = 50_000_000; // of texts that only Undo can reach
const MAX_MODEL_BYTES = 1_000_000;

const draftsUrl = `${document.querySelector(".playground").dataset.url}/drafts`;

function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

let database;

async function openStore(mode) {
  if (!database) {
    const request = indexedDB.open("playground", 1);
    request.onupgradeneeded = () =>
      request.result.createObjectStore("texts", { keyPath: "reference" }).createIndex("usage", ["savedAt", "length"]);
    database = awaitRequest(request);
  }
  return (await database).transaction("texts", mode).objectStore("texts");
}

/** Keep a copy of each text in `textsByReference`. */
export async function saveTexts(textsByReference) {
  for (const [reference, text] of Object.entries(textsByReference)) {
    const store = await openStore("readwrite");
    await awaitRequest(store.put({ reference, text, savedAt: Date.now(), length: text.length }));
  }
}

/** Delete the oldest texts beyond MAX_UNLISTED_CHARACTERS, except those in the set `listedReferences`. */
export async function pruneTexts(listedReferences) {
  const store = await openStore("readwrite");
  const request = store.index("usage").openKeyCursor(null, "prev");
  let totalLength = 0;
  for (let cursor = await awaitRequest(request); cursor; cursor = await awaitRequest(request)) {
    if (!listedReferences.has(cursor.primaryKey)) {
      totalLength += cursor.key[1];
      if (totalLength > MAX_UNLISTED_CHARACTERS) store.delete(cursor.primaryKey);
    }
    cursor.continue();
  }
}

async function postForm(url, name, value) {
  const body = new FormData();
  body.set(name, value);
  const response = await fetch(url, { method: "POST", body });
  if (!response.ok) throw new Error(`POST ${url} failed with status ${response.status}`);
  return response;
}

const uploadText = (content) => postForm(draftsUrl, "content", new Blob([content]));

/**
 * Upload the texts that `state` needs and the server lacks.
 *
 * Resolves to "restored" if it did, to "lost" if the browser lacks one too, and otherwise to "unchanged".
 */
export async function restoreTexts(state) {
  try {
    const references = await (await postForm(`${draftsUrl}/missing`, "state", state)).json();
    for (const reference of references) {
      const copy = await awaitRequest((await openStore("readonly")).get(reference));
      if (!copy) return "lost";
      await uploadText(copy.text);
    }
    return references.length ? "restored" : "unchanged";
  } catch {
    return "unchanged"; // the failure that prompted this call is already on the page
  }
}

/** Upload the model in a link's fragment, which is zlib data in base64url. Rejects if it is damaged. */
export async function uploadLinkedText(encoded) {
  const compressed = new Blob([Uint8Array.fromBase64(encoded, { alphabet: "base64url" })]);
  let byteCount = 0;
  const sizeLimit = new TransformStream({
    transform(chunk, output) {
      byteCount += chunk.length;
      if (byteCount > MAX_MODEL_BYTES) throw new RangeError(`The linked model exceeds ${MAX_MODEL_BYTES} bytes`);
      output.enqueue(chunk);
    },
  });
  const stream = compressed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(sizeLimit);
  await uploadText(await new Response(stream).arrayBuffer());
}
