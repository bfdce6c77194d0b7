// Synchronizes each graph's canvas with its HTML, and forwards canvas clicks to the matching HTML controls.
import { getAnswerInput } from "./answers.js";
import { Canvas } from "./canvas.js";

const graphs = new Map(); // keyed by the canvas container

class Graph {
  constructor(container) {
    this.container = container;
    this.canvas = new Canvas(container);
  }

  get component() {
    return this.container.closest("[data-speaks]");
  }

  /** The scope of this graph's buttons and hover state, since different models may share node names. */
  get modelId() {
    return this.container.closest(".graph").dataset.own;
  }

  async draw() {
    this.startPromise ??= this.canvas.start();
    await this.startPromise;
    if (!this.container.isConnected) return;
    const element = this.container.closest(".graph");
    const overlay = element.querySelector("[data-overlay]") ?? this.component.querySelector(".live > [data-overlay]");
    const picture = JSON.parse(element.dataset.picture);
    const marks = JSON.parse(overlay?.dataset.overlay ?? '{"nodes": {}, "arrows": [], "edges": []}');
    this.origin = picture.origin;
    getAnswerInput(this.component)?.decorate(picture, marks);
    if (JSON.stringify(picture) !== this.pictureJson) this.canvas.setPicture(picture);
    this.pictureJson = JSON.stringify(picture);
    this.arrows = new Map(marks.arrows.map((arrow) => [`${arrow[0]}\n${arrow[1]}`, arrow]));
    this.readyEdges = new Set(marks.ready?.map((directedEdge) => directedEdge.join("\n")));
    this.canvas.setMarks(marks);
    for (const label of element.querySelectorAll("[data-of]"))
      label.classList.toggle("faded", marks.nodes[label.dataset.of] === "faded");
    for (const button of this.component.querySelectorAll("[data-from]")) {
      const [, , style, , value] = this.arrows.get(`${button.dataset.from}\n${button.dataset.to}`) ?? [];
      const cell = button.closest("tr").querySelector("[data-value]");
      const text = value || (style === "ready" ? "ready" : "not sent");
      if (cell.textContent !== text) cell.textContent = text;
    }
  }

  /** Return the node or directed edge under the pointer, its click handler and its message value. */
  resolveTarget(event) {
    let { node, directedEdge } = this.canvas.hitTest(event);
    const answerInput = getAnswerInput(this.component);
    if (answerInput) return { node, directedEdge, handleClick: answerInput.getClickHandler({ node, directedEdge }) };
    const isSent = ([sender, recipient]) => Boolean(this.arrows.get(`${sender}\n${recipient}`)?.[4]);
    const isReady = ([sender, recipient]) => this.readyEdges.has(`${sender}\n${recipient}`);
    const reverseEdge = directedEdge?.toReversed(); // prefer the direction whose message can be sent
    if (
      directedEdge &&
      !isReady(directedEdge) &&
      (isReady(reverseEdge) || (isSent(directedEdge) && !isSent(reverseEdge)))
    )
      directedEdge = reverseEdge;
    const matchesTarget = ({ dataset }) =>
      directedEdge ? dataset.from === directedEdge[0] && dataset.to === directedEdge[1] : dataset.node === node;
    const matches = (button) => matchesTarget(button) && button.closest("[data-own]")?.dataset.own === this.modelId;
    const button =
      (node || directedEdge) &&
      [...this.component.querySelectorAll(directedEdge ? "[data-from]" : "[data-node]")].find(matches);
    return {
      node,
      directedEdge,
      handleClick: button && (() => button.click()),
      value: directedEdge && this.arrows.get(directedEdge.join("\n"))?.[4],
    };
  }
}

export function drawGraphs(root = document) {
  for (const [container, graph] of graphs) {
    if (container.isConnected) continue;
    graph.canvas.stop();
    graphs.delete(container);
  }
  for (const container of root.querySelectorAll(".canvas")) {
    if (!graphs.has(container)) graphs.set(container, new Graph(container));
    graphs.get(container).draw();
  }
}

export function restyleGraphs() {
  for (const graph of graphs.values()) graph.canvas.restyle();
}

export function printGraphs() {
  for (const graph of graphs.values()) graph.canvas.print();
}

export function findGraphAt(event) {
  if (event.target.closest?.(".row-headers")) return undefined; // it covers the nodes that scroll under it
  return graphs.get(event.target.closest?.(".graph-frame")?.querySelector(".canvas"));
}

document.addEventListener(
  "click",
  (event) => event.defaultPrevented || findGraphAt(event)?.resolveTarget(event).handleClick?.(),
);

let hoveredGraphs = [];

function updateHover(event) {
  const graph = findGraphAt(event);
  const reference = event.target.closest?.("[data-ref]");
  const component = (graph?.container ?? reference)?.closest("[data-speaks]");
  const { node, directedEdge, handleClick, value } = graph
    ? graph.resolveTarget(event)
    : { node: reference?.dataset.ref };
  const modelId = event.target.closest?.("[data-own]")?.dataset.own;
  const linkedGraphs = component
    ? [...graphs.values()].filter((other) => other.component === component && other.modelId === modelId)
    : [];
  for (const other of hoveredGraphs.filter((previous) => !linkedGraphs.includes(previous))) other.canvas.hover();
  for (const other of linkedGraphs)
    other.canvas.hover({ node, directedEdge: other === graph && handleClick ? directedEdge : undefined });
  hoveredGraphs = linkedGraphs;
  if (graph) {
    const frame = graph.container.parentElement;
    frame.style.cursor = handleClick ? "pointer" : "";
    frame.title = value ? `${directedEdge.join(" → ")}: ${value}` : "";
  }
}

document.addEventListener("pointermove", (event) => event.pointerType === "mouse" && updateHover(event));
document.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && updateHover(event));
