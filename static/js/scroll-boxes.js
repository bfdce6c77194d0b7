// A box that scrolls is reachable by keyboard, and has a shadow on the side where more content is hidden.
const SCROLL_BOX_SELECTOR = ".formula, .scrolls, .graph-scroll, pre, main table:not([class])";
const [MIN_HIDDEN_WIDTH, MIN_HIDDEN_HEIGHT] = [10, 8]; // in pixels; less is padding or a glyph's overhang

const observedElements = new Set();
// Fonts, zooming and neighbouring panels all resize a box or its content with no event of their own.
const resizeObserver = new ResizeObserver((entries) =>
  updateBoxes([...new Set(entries.map(({ target }) => target.closest(SCROLL_BOX_SELECTOR)).filter(Boolean))]),
);

function measureBox(box) {
  const scrollable = getComputedStyle(box).overflowX !== "visible";
  const excessWidth = scrollable ? box.scrollWidth - box.clientWidth : 0;
  const excessHeight = scrollable ? box.scrollHeight - box.clientHeight : 0;
  return {
    box,
    overflows: excessWidth > 1 || excessHeight > MIN_HIDDEN_HEIGHT,
    hasMoreRight: excessWidth - box.scrollLeft > MIN_HIDDEN_WIDTH,
    hasMoreBelow: excessHeight - box.scrollTop > MIN_HIDDEN_HEIGHT,
  };
}

function updateBoxes(boxes) {
  // All are measured before any is changed, so that the page is laid out once.
  for (const { box, overflows, hasMoreRight, hasMoreBelow } of boxes.map(measureBox)) {
    box.classList.toggle("wider", hasMoreRight);
    box.classList.toggle("taller", hasMoreBelow && box.matches(".beliefs > *"));
    if (overflows) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}

/** Update the boxes under `root`, and keep them up to date as they or their contents resize. */
export function updateScrollBoxes(root = document) {
  for (const element of observedElements) {
    if (element.isConnected) continue;
    resizeObserver.unobserve(element);
    observedElements.delete(element);
  }
  const boxes = [...root.querySelectorAll(SCROLL_BOX_SELECTOR)];
  for (const element of boxes.flatMap((box) => [box, ...box.children])) {
    if (!observedElements.has(element)) resizeObserver.observe(element);
    observedElements.add(element);
  }
  updateBoxes(boxes);
}

document.addEventListener(
  "scroll",
  ({ target }) => target.matches?.(SCROLL_BOX_SELECTOR) && updateBoxes([target]),
  true,
);
document.addEventListener("toggle", ({ target }) => updateScrollBoxes(target), true);
document.fonts.addEventListener("loadingdone", () => updateScrollBoxes());
