// The playground's two text boxes. A response never overwrites what is being typed, and typed YAML counts as
// unsent until the server has accepted it: it is sent again after a failure, and ahead of any other action.
import { getController } from "./figure.js";

const DEBOUNCE_DELAY_MS = 500;
const MIN_RETRY_DELAY_MS = 1000;
const MAX_RETRY_DELAY_MS = 15_000;
const MAX_MODEL_BYTES = 1_000_000;

const figure = document.querySelector(".playground");
const controller = getController(figure);
const pushAction = controller.push.bind(controller);
const findElement = (selector) => figure.querySelector(selector);
let unsentYaml;
let queuedAction; // the latest "yaml" action, until it succeeds or fails
let sendTimer;
let failureCount = 0;
let wasRejected = false; // the latest response refused the request itself, so a retry would not help

/** Return the YAML that the server has not accepted yet, or undefined. */
export const getUnsentYaml = () => unsentYaml;

/** Create an action with `text` truncated to MAX_MODEL_BYTES + 1, enough for the server to reject it as too large. */
function createTextAction(verb, text) {
  return Object.assign([verb], { text, more: { content: new Blob([text]).slice(0, MAX_MODEL_BYTES + 1) } });
}

/** Queue the unsent YAML, unless it is queued already. */
export function sendYaml() {
  clearTimeout(sendTimer);
  if (unsentYaml === undefined || queuedAction?.text === unsentYaml) return;
  queuedAction = createTextAction("yaml", unsentYaml);
  pushAction(queuedAction);
}

function scheduleYaml(delayMs) {
  clearTimeout(sendTimer);
  sendTimer = setTimeout(sendYaml, delayMs);
}

/** Treat `text`, which was typed before a reload or in another tab, as just typed. */
export function resumeUnsentYaml(text) {
  unsentYaml = text;
  if (findElement("#yaml") && findElement("#yaml").value !== text) findElement("#yaml").value = text;
  sendYaml();
}

// A failed request drops the actions behind it, so no action runs on a model older than the text in the box.
controller.push = (action, ...options) => {
  if (action[0] === "revert") {
    unsentYaml = undefined;
    failureCount = 0;
    figure.dispatchEvent(new Event("yaml-typed"));
    showSources();
  } else sendYaml();
  return pushAction(action, ...options);
};

figure.addEventListener("acted", ({ detail: action }) => {
  if (action[0] !== "yaml") return;
  if (action === queuedAction) {
    queuedAction = undefined;
    if (action.text === unsentYaml) unsentYaml = undefined;
  }
  failureCount = 0;
});

figure.addEventListener("htmx:before:request", () => {
  wasRejected = false;
});

figure.addEventListener("htmx:after:request", ({ detail }) => {
  const { response } = detail.ctx;
  wasRejected = response.status < 500 && response.headers.has("Tutor-Refused");
});

figure.addEventListener("failed", ({ detail: droppedActions }) => {
  if (!droppedActions.includes(queuedAction)) return;
  queuedAction = undefined;
  if (!wasRejected) scheduleYaml(Math.min(MIN_RETRY_DELAY_MS * 2 ** failureCount, MAX_RETRY_DELAY_MS));
  failureCount += 1;
  showUnsentNotice();
});

addEventListener("online", sendYaml);

/** Return whether the server rejected the latest request, as opposed to being busy or unreachable. */
export const isLatestRequestRejected = () => wasRejected;

function showUnsentNotice() {
  findElement(".unsent p")?.toggleAttribute("hidden", unsentYaml === undefined || failureCount === 0);
}

/** Render the numbers of the visible lines, and highlight those with a diagnostic. */
function renderLineNumbers() {
  const [textarea, gutter] = [findElement("#yaml"), findElement(".gutter")];
  const lineHeight = Number.parseFloat(getComputedStyle(textarea).lineHeight);
  const errorLines = new Set([...figure.querySelectorAll("[data-line]")].map(({ dataset }) => Number(dataset.line)));
  const firstLineIndex = Math.floor(textarea.scrollTop / lineHeight);
  const lineCount = Math.min(
    textarea.value.split("\n").length - firstLineIndex,
    Math.ceil(textarea.clientHeight / lineHeight) + 1,
  );
  gutter.replaceChildren(
    ...Array.from({ length: lineCount }, (_, index) => {
      const line = firstLineIndex + index + 1;
      return Object.assign(document.createElement("div"), {
        textContent: line,
        className: errorLines.has(line) ? "faulty" : "",
      });
    }),
  );
  gutter.style.translate = `0 ${firstLineIndex * lineHeight - textarea.scrollTop}px`;
  textarea.ariaInvalid = String(errorLines.size > 0);
}

export function showSources(verb) {
  const editorPane = findElement(".typing-side");
  if (!editorPane) return;
  const [product, yaml] = [findElement("#product"), findElement("#yaml")];
  if (verb === "product" || product.defaultValue !== editorPane.dataset.product)
    product.value = product.defaultValue = editorPane.dataset.product;
  const text = unsentYaml ?? editorPane.dataset.yaml;
  if (verb !== "yaml" && yaml.value !== text) yaml.value = text;
  showUnsentNotice();
  renderLineNumbers();
}

figure.addEventListener("input", ({ target }) => {
  if (target.id !== "yaml") return;
  unsentYaml = target.value;
  scheduleYaml(DEBOUNCE_DELAY_MS);
  figure.dispatchEvent(new Event("yaml-typed"));
  renderLineNumbers();
});
figure.addEventListener("focusout", ({ target }) => target.id === "yaml" && failureCount === 0 && sendYaml());
figure.addEventListener("scroll", ({ target }) => target.id === "yaml" && renderLineNumbers(), true);
figure.addEventListener("submit", (event) => {
  if (!event.target.matches(".product")) return;
  event.preventDefault();
  controller.push(createTextAction("product", findElement("#product").value));
});
figure.addEventListener("click", ({ target }) => {
  if (!target.dataset.line) return;
  const textarea = findElement("#yaml");
  const precedingLines = textarea.value.split("\n").slice(0, target.dataset.line - 1);
  const lineOffset = precedingLines.reduce((offset, line) => offset + line.length + 1, 0);
  const caretOffset = lineOffset + (target.dataset.column - 1);
  textarea.setSelectionRange(caretOffset, caretOffset);
  textarea.focus();
  textarea.scrollTop = (precedingLines.length - 3) * Number.parseFloat(getComputedStyle(textarea).lineHeight);
});
