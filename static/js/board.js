// Pointer editing: a click on the background adds a variable, and a drag connects or moves a node.
import { getController } from "./figure.js";
import { findGraphAt } from "./graph.js";

const DRAG_THRESHOLD_PX = 6; // a shorter pointer movement is a click

const figure = document.querySelector(".playground");
const controller = getController(figure);
const findBoardGraph = (event) => event.target.closest?.(".board") && findGraphAt(event);
let drag;
let hasDragged = false;

/** Convert a pointer event's coordinates to the units of a model's `positions`. */
function getModelPosition(graph, { clientX, clientY }) {
  const bounds = graph.container.getBoundingClientRect();
  const [left, top, unit] = graph.origin;
  const scale = graph.canvas.size[0] / bounds.width / unit;
  return [left + (clientX - bounds.left) * scale, top + (clientY - bounds.top) * scale].map((value) =>
    value.toFixed(2),
  );
}

figure.addEventListener("pointerdown", (event) => {
  const graph = findBoardGraph(event);
  const node = event.button === 0 && graph?.canvas.hitTest(event).node;
  hasDragged = false;
  if (!node) return;
  drag = { graph, node, x: event.clientX, y: event.clientY };
  event.target.setPointerCapture(event.pointerId);
});

// A touch that starts on a node drags it. Any other touch scrolls the page.
figure.addEventListener("touchmove", (event) => drag && event.preventDefault(), { passive: false });

figure.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  hasDragged ||= Math.hypot(dx, dy) > DRAG_THRESHOLD_PX;
  if (!hasDragged) return;
  drag.previewLine ??= figure.appendChild(Object.assign(document.createElement("i"), { className: "tether" }));
  const bounds = figure.getBoundingClientRect();
  const targetNode = drag.graph.canvas.hitTest(event).node;
  drag.previewLine.classList.toggle("joins", Boolean(targetNode) && targetNode !== drag.node);
  Object.assign(drag.previewLine.style, {
    left: `${drag.x - bounds.left}px`,
    top: `${drag.y - bounds.top}px`,
    width: `${Math.hypot(dx, dy)}px`,
    rotate: `${Math.atan2(dy, dx)}rad`,
  });
});

function endDrag(event) {
  if (drag && hasDragged && event.type === "pointerup") {
    const targetNode = drag.graph.canvas.hitTest(event).node;
    if (targetNode && targetNode !== drag.node) controller.push(["join", drag.node, targetNode]);
    else controller.push(["move", drag.node, ...getModelPosition(drag.graph, event)]);
  }
  drag?.previewLine?.remove();
  drag = undefined;
}
figure.addEventListener("pointerup", endDrag);
figure.addEventListener("pointercancel", endDrag);

figure.addEventListener("click", (event) => {
  const graph = findBoardGraph(event);
  if (!graph?.canvas.size) return;
  if (hasDragged) event.preventDefault();
  else if (!graph.canvas.hitTest(event).node && event.detail < 2)
    controller.push(["add", "variable", ...getModelPosition(graph, event)]);
});
