// The playground's zoom, and the scroll position of a graph that is larger than its box.

const [MIN_ZOOM, MAX_ZOOM] = [0.02, 2.5];
const ACCEPTABLE_FRACTION = 0.75; // of the most nodes that any viewport holds

const figure = document.querySelector(".playground");
let zoom = 1;

/** Return the centres of the nodes in `box`, in pixels from the corner of its scrollable area. */
function getNodePositions(box) {
  const { size, nodes } = JSON.parse(box.closest(".graph").dataset.picture);
  const frame = box.querySelector(".graph-frame").getBoundingClientRect();
  const corner = box.getBoundingClientRect();
  const scale = frame.width / size[0];
  const [left, top] = [frame.left - corner.left + box.scrollLeft, frame.top - corner.top + box.scrollTop];
  return nodes.map(([, , x, y]) => ({ x: left + x * scale, y: top + y * scale }));
}

function countNodes(positions, { left, top, width, height }) {
  return positions.filter(({ x, y }) => x > left && x < left + width && y > top && y < top + height).length;
}

function getViewport(box) {
  return { left: box.scrollLeft, top: box.scrollTop, width: box.clientWidth, height: box.clientHeight };
}

/** Centre the first node that has a well-filled viewport around it, so that a chain opens at its start. */
function scrollToNodes(box, positions) {
  const { width, height } = getViewport(box);
  const clamp = (value, maximum) => Math.max(0, Math.min(value, maximum));
  const [maxLeft, maxTop] = [box.scrollWidth - width, box.scrollHeight - height];
  const viewports = positions.map(({ x, y }) => {
    return { left: clamp(x - width / 2, maxLeft), top: clamp(y - height / 2, maxTop), width, height };
  });
  const counts = viewports.map((viewport) => countNodes(positions, viewport));
  const threshold = ACCEPTABLE_FRACTION * Math.max(...counts);
  const { left, top } = viewports[counts.findIndex((count) => count >= threshold)];
  box.scrollTo(left, top);
}

/** Scroll the page to `box` if most of its visible nodes are below the window, as on a phone. */
function scrollPageToNodes(box, positions) {
  const viewport = getViewport(box);
  const height = Math.min(viewport.height, innerHeight - box.getBoundingClientRect().top);
  if (2 * countNodes(positions, { ...viewport, height }) < countNodes(positions, viewport))
    box.scrollIntoView({ block: "nearest" });
}

/**
 * Scroll each large graph that shows no node to a part that has many.
 *
 * With `isNewView` every large graph is scrolled, unless it is already following a selected node.
 */
export function revealNodes({ isNewView = false } = {}) {
  const overlay = figure.querySelector("[data-overlay]");
  const isFollowing = Boolean(overlay && JSON.parse(overlay.dataset.overlay).follow);
  for (const [index, box] of figure.querySelectorAll(":is(.board, .stage) .graph-scroll").entries()) {
    const isLarge = box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1;
    const positions = isLarge && !box.closest(".quiz") ? getNodePositions(box) : [];
    if (!positions.length) continue;
    if ((isNewView && !isFollowing) || countNodes(positions, getViewport(box)) === 0) scrollToNodes(box, positions);
    if (isNewView && index === 0) scrollPageToNodes(box, positions);
  }
}

/** Multiply the zoom by `factor`, or toggle showing the whole graph if it is "fit". The centre stays put. */
export function changeZoom(factor) {
  const box = figure.querySelector(".graph-scroll");
  if (!box) return;
  const fitScale = Math.min(box.clientWidth / box.scrollWidth, box.clientHeight / box.scrollHeight);
  const fitZoom = fitScale < 0.99 ? 0.99 * zoom * fitScale : 1;
  const newZoom = factor === "fit" ? fitZoom : Math.max(MIN_ZOOM, Math.min(zoom * factor, MAX_ZOOM));
  const [x, y] = [box.scrollLeft + box.clientWidth / 2, box.scrollTop + box.clientHeight / 2];
  figure.style.setProperty("--zoom", newZoom);
  box.scrollTo((x * newZoom) / zoom - box.clientWidth / 2, (y * newZoom) / zoom - box.clientHeight / 2);
  zoom = newZoom;
  revealNodes();
}

export function resetZoom() {
  zoom = 1;
  figure.style.removeProperty("--zoom");
}
