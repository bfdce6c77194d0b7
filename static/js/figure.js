// The controller of a figure. It owns the current step and keeps one request in flight at a time,
// so responses arrive in order. Other input is queued, and consecutive step changes share one request.
import { restoreDrafts } from "./drafts.js";
import { sendRequest } from "./requests.js";
import { isSameView, loadView, saveView } from "./saved-views.js";

const PLAY_INTERVAL_MS = 1100;
const RETRY_DELAY_MS = 500;
const INTERRUPTED_MESSAGE = "The run was interrupted, and its counts are kept. Press Continue.";
const STEP_COMMANDS = { back: (step) => step - 1, step: (step) => step + 1, run: () => Infinity, start: () => 0 };
const COMMANDS_BY_KEY = { ArrowLeft: "back", ArrowRight: "step" };

function createButton(label, handleClick) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  button.addEventListener("click", handleClick);
  return button;
}

class Controller {
  queue = []; // actions, with optional extra form values in `more`, and functions from step to step
  busy = false;
  playTimer = null;
  pendingView = null; // a saved view that the server has not rendered yet
  wasRejected = false; // the server refused the last request as invalid, so repeating it would not help

  constructor(figure) {
    this.figure = figure;
    figure.addEventListener("htmx:after:request", ({ target, detail }) => {
      const { response } = detail.ctx;
      if (target === figure) this.wasRejected = response.status < 400 && response.headers.has("Tutor-Refused");
    });
  }

  get state() {
    return this.figure.querySelector("[data-state]").dataset;
  }

  get step() {
    return Number(this.figure.querySelector("[data-step]")?.dataset.step ?? 0);
  }

  get view() {
    return { state: this.state.state, step: this.step };
  }

  /**
   * Return to `savedView`, `{ state, step }`, unless the lesson does not allow it.
   * If the server is unreachable or busy, the view stays pending and is requested again before the next action.
   */
  async restore(savedView) {
    this.pendingView = savedView;
    await this.push(this.createRestoreAction());
  }

  createRestoreAction() {
    return Object.assign([], { more: this.pendingView });
  }

  /** Queue `item`. With `replacesQueued`, it replaces the last queued action if only their final value differs. */
  async push(item, replacesQueued = false) {
    if (replacesQueued && String(this.queue.at(-1)?.slice?.(0, -1)) === String(item.slice(0, -1))) this.queue.pop();
    this.queue.push(item);
    if (this.busy) return;
    this.busy = true;
    this.figure.ariaBusy = "true";
    if (this.pendingView && this.queue[0].more !== this.pendingView) this.queue.unshift(this.createRestoreAction());
    let succeeded = true;
    while (this.queue.length) {
      const [item] = this.queue;
      succeeded = await this.sendNextRequest();
      const wasRestore = this.pendingView && item.more === this.pendingView;
      if (wasRestore && (succeeded || this.wasRejected)) this.finishRestore();
      if (succeeded) this.figure.dispatchEvent(new CustomEvent("acted", { detail: item }));
      if (!succeeded) {
        this.figure.dispatchEvent(new CustomEvent("failed", { detail: [item, ...this.queue] }));
        this.queue = [];
        this.pause();
      }
    }
    this.busy = false;
    this.figure.ariaBusy = null;
    this.syncControls();
    this.persistView();
    const { again, delayed } = this.state;
    clearTimeout(this.repeatTimer);
    if (this.pendingView) this.showRestoreFailure();
    else if (again && !succeeded) this.showInterruption();
    else if (again)
      this.repeatTimer = setTimeout(() => this.push(JSON.parse(again)), delayed === undefined ? 0 : RETRY_DELAY_MS);
  }

  finishRestore() {
    this.pendingView = null;
    this.figure.querySelector("[role=alert]").textContent = "";
    restoreDrafts(this.figure);
  }

  sendNextRequest() {
    this.wasRejected = false;
    const values = this.view;
    let target = ".live";
    if (Array.isArray(this.queue[0])) {
      const action = this.queue.shift();
      Object.assign(values, { action: JSON.stringify(action) }, action.more);
      target = ".figure-body";
    } else {
      while (typeof this.queue[0] === "function") {
        values.step = Math.max(0, Math.min(this.queue.shift()(values.step), Number(this.state.steps)));
      }
      if (values.step === this.step) return true;
    }
    return sendRequest("POST", this.figure.dataset.url, this.figure, this.figure.querySelector(target), { values });
  }

  /** Record the view for the next page load, unless that would overwrite a saved view that is still to be restored. */
  persistView() {
    const { figure } = this;
    if (this.pendingView) return;
    if ("addressed" in figure.dataset) history.replaceState(null, "", figure.querySelector("[data-address]").href);
    else saveView(figure, this.view);
  }

  /** Offer to retry or to discard a saved view that could not be restored. */
  showRestoreFailure() {
    const alert = this.figure.querySelector("[role=alert]");
    alert.querySelector(".restore-failure")?.remove();
    const notice = Object.assign(document.createElement("span"), { className: "restore-failure" });
    notice.append(
      "Your earlier work here is kept, but could not be loaded.",
      createButton("Load it again", () => this.push((step) => step)),
      createButton("Discard it", () => this.discardPendingView()),
    );
    alert.append(notice);
  }

  discardPendingView() {
    if (this.busy) return;
    this.pendingView = null;
    this.figure.querySelector("[role=alert]").textContent = "";
    this.figure.focus({ preventScroll: true });
    this.push((step) => step);
  }

  /** Show that a repeating action has stopped. The next response redraws the whole figure, which undoes this. */
  showInterruption() {
    const { figure } = this;
    const resumeButton = figure.querySelector("[data-resume]");
    const stopButton = figure.querySelector(`[data-action='["stop"]']`);
    if (!resumeButton) return;
    const stopHadFocus = stopButton === document.activeElement;
    resumeButton.hidden = false;
    stopButton?.remove();
    if (stopHadFocus) resumeButton.focus({ preventScroll: true });
    figure.querySelector("[data-delay-notice]")?.remove();
    for (const activity of figure.querySelectorAll("[data-activity]")) activity.textContent = INTERRUPTED_MESSAGE;
  }

  /** Update the controls, the view links and the focus to match the rendered state. */
  syncControls() {
    const { figure, step } = this;
    for (const range of figure.querySelectorAll("[type=range]")) {
      range.value = range.dataset.action ? range.defaultValue : step;
    }
    for (const select of figure.querySelectorAll("select[data-action]"))
      select.value = select.querySelector("[selected]")?.value;
    for (const link of figure.querySelectorAll("[data-view-link]")) {
      const url = new URL(link.href);
      url.searchParams.set("step", step);
      link.href = url;
    }
    if (step >= Number(this.state.steps)) this.pause();
    figure.querySelector("[data-go=step]")?.classList.toggle("primary", step < Number(this.state.steps));
    const task = figure.querySelector(".task");
    if (task && task !== this.task) task.querySelector("[data-take-focus]")?.focus();
    if (!task && this.task && document.activeElement === document.body) figure.focus({ preventScroll: true });
    this.task = task;
  }

  runCommand(command) {
    const wasPlaying = this.playTimer !== null;
    this.pause();
    const stops = JSON.parse(this.figure.querySelector("[data-stops]")?.dataset.stops ?? "[]");
    if (command === "round") this.push((step) => stops.find((stop) => stop > step) ?? Infinity);
    else if (command !== "play") this.push(STEP_COMMANDS[command]);
    else if (!wasPlaying) this.play();
  }

  play() {
    this.playTimer = setInterval(() => this.busy || this.push(STEP_COMMANDS.step), PLAY_INTERVAL_MS);
    this.figure.querySelector("[data-go=play]").textContent = "Pause";
    this.push(this.step >= Number(this.state.steps) ? STEP_COMMANDS.start : STEP_COMMANDS.step);
  }

  pause() {
    if (this.playTimer === null) return; // rewriting the button would force a layout of the whole figure
    clearInterval(this.playTimer);
    this.playTimer = null;
    const button = this.figure.querySelector("[data-go=play]");
    if (button) button.textContent = "Play";
  }

  pushElementAction(element, values = []) {
    this.pause();
    this.push([...JSON.parse(element.dataset.action), ...values], element.type === "range");
  }
}

const controllers = new WeakMap();

export function getController(figure) {
  if (!controllers.has(figure)) controllers.set(figure, new Controller(figure));
  return controllers.get(figure);
}

for (const figure of document.querySelectorAll(".figure")) {
  const controller = getController(figure);
  const savedView = "addressed" in figure.dataset ? undefined : loadView(figure);
  if (savedView && !isSameView(savedView, controller.view)) controller.restore(savedView);
  else if (controller.state.again) controller.push((step) => step);
}

function addFigureListener(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    const figure = element?.closest(".figure");
    if (figure) handler(getController(figure), element, event);
  });
}

addFigureListener("click", "[data-go]", (controller, button) => controller.runCommand(button.dataset.go));
addFigureListener("click", "button[data-action]", (controller, button) => controller.pushElementAction(button));
addFigureListener("change", "select[data-action]", (controller, select) =>
  controller.pushElementAction(select, [select.value]),
);
addFigureListener("input", "[type=range]", (controller, range) => {
  const value = range.value;
  controller.pause();
  if (range.dataset.action) controller.pushElementAction(range, [value]);
  else controller.push(() => Number(value));
});
addFigureListener("submit", "form[data-action]", (controller, form, event) => {
  event.preventDefault();
  controller.pushElementAction(form, new FormData(form).values());
});
// Submit an edited table when the focus leaves it or moves to an action button.
addFigureListener("focusout", "form.editor", (_, form, { relatedTarget }) => {
  const isFocusInForm = form.contains(relatedTarget) && !relatedTarget.dataset.action;
  if (!isFocusInForm && [...form.querySelectorAll("input")].some((input) => input.value !== input.defaultValue))
    form.requestSubmit();
});
addFigureListener("keydown", ".figure", (controller, figure, event) => {
  const isUnmodified = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (!isUnmodified || !COMMANDS_BY_KEY[event.key] || event.target.matches("input, select, textarea, [tabindex='0']"))
    return;
  if (!figure.querySelector(".transport")) return;
  event.preventDefault();
  controller.runCommand(COMMANDS_BY_KEY[event.key]);
});
