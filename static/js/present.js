// Presentation mode: one figure fills the screen, controlled by the keyboard or a presentation remote.
import { drawPlots } from "./plot.js";
import { updateScrollBoxes } from "./scroll-boxes.js";

const KEYS_BY_COMMAND = {
  step: ["PageDown", "ArrowRight", "ArrowDown", " "],
  back: ["PageUp", "ArrowLeft", "ArrowUp"],
  start: ["Home"],
  run: ["End"],
  blank: ["b", "B", "."],
};
const TEXT_INPUT_SELECTOR = "textarea, input:not([type=range], [type=checkbox], [type=radio])";
const [BASE_WIDTH_PX, BASE_HEIGHT_PX] = [1024, 640]; // the viewport at scale 1, which is 64 by 40 rem
const MIN_SCALE_PERCENT = 60;
const PANEL_SELECTOR = ".drawer, .stage, .live, .live > .beliefs";

const root = document.documentElement;
const exitButton = Object.assign(document.createElement("button"), { type: "button", className: "leave" });
exitButton.textContent = "Leave";

let figure = null;
let previousPageState; // restored by endPresentation

const getOutsideElements = (element) =>
  element === document.body
    ? []
    : [...element.parentElement.children]
        .filter((other) => other !== element)
        .concat(getOutsideElements(element.parentElement));

/** Place a tall graph beside the derivation panel, and a wide graph above it. */
function arrangeGraphs() {
  const getDimension = (graph, property) =>
    Number(graph.querySelector(".graph-frame").style.getPropertyValue(property));
  for (const graph of figure.querySelectorAll(".graph")) graph.style.flexGrow = getDimension(graph, "--width");
  const graphs = [...figure.querySelectorAll(".stage > .graph")];
  const height = Math.max(0, ...graphs.map((graph) => getDimension(graph, "--height")));
  const isSingleGraph = graphs.length === 1 && figure.querySelector(".stage").children.length === 1;
  const aspectRatio = isSingleGraph ? getDimension(graphs[0], "--width") / height : Infinity;
  const isTall = figure.querySelector(".beliefs")
    ? aspectRatio < 1.4
    : aspectRatio < 2 || (isSingleGraph && height > 250 && innerWidth > 1.5 * innerHeight);
  figure.classList.toggle("beside", isTall);
  figure.classList.toggle("broad", aspectRatio >= 2 || figure.querySelectorAll(".stage .label").length > 18);
  figure.style.setProperty("--tallest", height);
}

/** Reduce the CSS `property` of `panel` until `overflows()` is false or MIN_SCALE_PERCENT is reached. */
function shrinkToFit(panel, property, initialPercent, overflows) {
  for (let percent = initialPercent; percent >= MIN_SCALE_PERCENT; percent -= percent > 100 ? 10 : 5) {
    panel.style.setProperty(property, percent / 100);
    if (!overflows()) return;
  }
}

/** Scale each panel's content to its fixed size, so that a long step does not move other panels. */
function fitPanels() {
  if (!figure) return;
  arrangeGraphs();
  const overflowsHorizontally = (element) => element.scrollWidth > element.clientWidth + 2;
  for (const panel of figure.querySelectorAll(PANEL_SELECTOR)) {
    const elements = [panel, ...panel.querySelectorAll(".formula, .scrolls")].filter(
      (element) => element.closest(PANEL_SELECTOR) === panel,
    );
    const overflows = () => panel.scrollHeight > panel.clientHeight + 1 || elements.some(overflowsHorizontally);
    const grids = [...panel.querySelectorAll(":scope > .grid")];
    const isMisplaced = (grid) =>
      grid.offsetTop !== panel.querySelector(".grid, .graph").offsetTop ||
      grid.offsetTop + grid.offsetHeight > panel.offsetTop + panel.offsetHeight ||
      overflowsHorizontally(grid.firstElementChild);
    if (grids.length) shrinkToFit(panel, "--cells", 240, () => grids.some(isMisplaced));
    shrinkToFit(panel, "--fit", 100, overflows);
    if (overflows()) panel.tabIndex = 0;
    else panel.removeAttribute("tabindex");
  }
  updateScrollBoxes(figure);
}

function updateScale() {
  if (!figure) return;
  root.style.setProperty("--scale", Math.max(0.85, Math.min(innerWidth / BASE_WIDTH_PX, innerHeight / BASE_HEIGHT_PX)));
  fitPanels();
  drawPlots(figure);
}

function startPresentation(selectedFigure) {
  figure = selectedFigure;
  previousPageState = { top: scrollY, inertElements: getOutsideElements(figure).filter((other) => !other.inert) };
  for (const other of previousPageState.inertElements) other.inert = true;
  figure.classList.add("presenting");
  figure.append(exitButton);
  figure.focus({ preventScroll: true });
  updateScale();
  figure.requestFullscreen?.().catch(() => {}); // on rejection, the figure still fills the window
}

async function endPresentation() {
  const [presentedFigure, { top, inertElements }] = [figure, previousPageState];
  figure = null;
  if (document.fullscreenElement) await document.exitFullscreen();
  exitButton.remove();
  presentedFigure.classList.remove("presenting", "beside", "broad", "blank");
  root.style.removeProperty("--scale");
  for (const other of inertElements) other.inert = false;
  for (const graph of presentedFigure.querySelectorAll(".graph")) graph.style.flexGrow = "";
  for (const panel of presentedFigure.querySelectorAll(PANEL_SELECTOR)) panel.removeAttribute("tabindex");
  drawPlots(presentedFigure);
  updateScrollBoxes();
  presentedFigure.querySelector("[data-present]").focus({ preventScroll: true });
  scrollTo({ top, behavior: "instant" });
}

function runCommand(command) {
  const button = figure.querySelector(command === "step" ? "[data-go=step], .task .primary" : `[data-go=${command}]`);
  const sliders = [
    ...figure.querySelectorAll(figure.querySelector(".transport") ? ".transport input" : "[type=range]"),
  ];
  const slider = sliders.find(({ min, max }) => min !== max);
  const primary = command === "step" && figure.querySelector("button.primary:not([hidden])");
  if (button || primary) (button ?? primary).click();
  else if (slider) {
    if (command === "step" || command === "back") slider.stepUp(command === "step" ? 1 : -1);
    else slider.value = command === "start" ? slider.min : slider.max;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// Runs in the capture phase, so that the focused control and the figure do not also handle the key.
function handleKey(event) {
  if (!figure || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "F5") return event.preventDefault(); // a remote's "start slideshow" button
  if (event.key === "Escape") return event.type === "keydown" && endPresentation();
  const command = Object.keys(KEYS_BY_COMMAND).find((name) => KEYS_BY_COMMAND[name].includes(event.key));
  if (!command || event.target.matches(TEXT_INPUT_SELECTOR)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "keyup") return; // Space activates a button on keyup
  if (command === "blank" || figure.matches(".blank")) figure.classList.toggle("blank");
  else runCommand(command);
}

addEventListener("keydown", handleKey, true);
addEventListener("keyup", handleKey, true);
document.addEventListener("click", ({ target }) => {
  if (!figure) return target.closest("[data-present]") && startPresentation(target.closest(".figure"));
  // A link in the caption opens content outside the figure.
  if (target === exitButton || target.closest("a[href]")) endPresentation();
  else figure.classList.remove("blank");
});
document.addEventListener("fullscreenchange", () => figure && !document.fullscreenElement && endPresentation());
document.addEventListener("htmx:after:swap", fitPanels);
document.addEventListener("toggle", fitPanels, true);
document.fonts.addEventListener("loadingdone", fitPanels);
addEventListener("resize", updateScale);
