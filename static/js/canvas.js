// Renders one graph with Cytoscape, at the node positions that the server computed.
const ARROW_OFFSET_PX = 8; // distance between a message's arrow and its edge
const ARROW_GAP_PX = 7;
// Above both thresholds, edges are drawn in a pale color so that highlighted edges stay visible.
const DENSE_EDGE_COUNT = 200;
const DENSE_AREA_FRACTION = 0.025;
const ARROW_ANIMATION_MS = 380;
const COLOR_NAMES = "ink paper card line soft accent wash bad shade tint-0 tint-1 tint-2 tint-3".split(" ");

let cytoscapeImport;

/** Return the theme's colors at `element` as `rgb()` strings, keyed by custom property name. */
export function getPalette(element) {
  const probe = element.appendChild(document.createElement("i"));
  const resolveColor = (name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  };
  const colors = Object.fromEntries(COLOR_NAMES.map(resolveColor));
  probe.remove();
  return colors;
}

function buildStylesheet(colors) {
  const buildLineStyle = (color, width) => ({
    "line-color": color,
    "target-arrow-color": color,
    color,
    "text-border-color": color,
    width,
  });
  const buildHaloStyle = (color, padding) => ({
    "underlay-color": color,
    "underlay-opacity": 0.25,
    "underlay-padding": padding,
  });
  const font = { "font-family": '"Source Sans 3", sans-serif', "font-weight": 700 };
  const rules = {
    node: {
      width: "data(width)",
      height: 38,
      "background-color": colors.card,
      "border-width": 1.6,
      "border-color": colors.ink,
    },
    "node.variable": { "underlay-shape": "ellipse" },
    "node.factor": { shape: "rectangle", width: 36, height: 36, "background-color": colors.wash },
    "node.region": { shape: "round-rectangle", height: 34, "background-color": colors.wash },
    "node[text]": { label: "data(text)", "text-valign": "center", color: colors.ink, ...font },
    "node.state": { shape: "round-rectangle", height: 36, "border-width": 1.2, "border-color": colors.soft },
    "node.caption": { "background-opacity": 0, "border-width": 0 },
    "node.state, node.caption": { "font-size": 15, "text-wrap": "wrap" },
    "node.blank": { color: colors.soft, "font-weight": 400 },
    "node.observed": { "background-color": colors.shade },
    "node.root": { "border-style": "double", "border-width": 5.5 },
    "node.near": { "border-color": colors.accent, "border-width": 3.2 },
    "node.focus, node.picked": {
      "border-color": colors.accent,
      "border-width": 3.2,
      ...buildHaloStyle(colors.accent, 6),
    },
    "node.wrong": {
      "border-color": colors.bad,
      "border-width": 3.2,
      "border-style": "dashed",
      ...buildHaloStyle(colors.bad, 6),
    },
    "node.hover": buildHaloStyle(colors.accent, 8),
    ".faded": { opacity: 0.25 },
    edge: { "curve-style": "straight", ...buildLineStyle(colors.ink, 1.5) },
    "edge.directed": { "target-arrow-shape": "triangle", "arrow-scale": 1.2 },
    "edge.added": {
      "curve-style": "unbundled-bezier",
      "control-point-distances": "data(bend)",
      "control-point-weights": 0.5,
      "line-style": "dashed",
      ...buildLineStyle(colors["tint-0"], 2.5),
    },
    "edge.dashed": { "line-style": "dashed", "line-dash-pattern": [6, 4] },
    "edge.blank": { "line-color": colors.soft, width: 1 },
    "edge[text]": {
      "source-endpoint": "50% 0%",
      "target-endpoint": "-50% 0%",
      "source-label": "data(text)",
      "source-text-offset": 25,
      "font-family": font["font-family"],
      "font-size": 15,
      "text-background-padding": 3,
      "text-background-color": colors.card,
      "text-background-opacity": 1,
    },
    "edge.dense": buildLineStyle(colors.shade, 1),
    "edge.absent": { visibility: "hidden" },
    "edge.near": buildLineStyle(colors.accent, 3.5),
    "edge.arrow": {
      "source-endpoint": "data(tail)",
      "target-endpoint": "data(head)",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.8,
      label: "data(tag)",
      "font-size": 13,
      "text-margin-x": "data(tagX)",
      "text-margin-y": "data(tagY)",
      ...font,
      ...buildLineStyle(colors.soft, 1.6),
    },
    "edge.arrow[tag != '']": {
      "text-background-shape": "circle",
      "text-background-color": colors.card,
      "text-background-opacity": 1,
      "text-background-padding": 1,
      "text-border-width": 1.2,
      "text-border-opacity": 1,
    },
    "edge.ready": { "line-style": "dashed", "line-dash-pattern": [3, 3], ...buildLineStyle(colors.accent, 1.6) },
    "edge.ghost": { opacity: 0.5, ...buildLineStyle(colors.accent, 2.6) },
    "edge.current, edge.picked": buildLineStyle(colors.accent, 3.4),
    "edge.waiting": { "line-style": "dashed", "line-dash-pattern": [4, 2], ...buildLineStyle(colors.bad, 2.4) },
    ...Object.fromEntries(
      [0, 1, 2, 3].map((index) => [`edge.tint-${index}`, buildLineStyle(colors[`tint-${index}`], 2.6)]),
    ),
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

/** Return the distance from a node's center to its boundary along the unit vector (`dx`, `dy`). */
function getBoundaryDistance({ shape, width }, dx, dy) {
  return shape === "variable" ? 19 : Math.min(width / 2 / Math.abs(dx), 18 / Math.abs(dy));
}

export class Canvas {
  nodes = new Map();
  edges = [];

  constructor(container) {
    this.container = container;
    this.scrollBox = container.closest(".graph-scroll");
    // Only the viewport is rendered, because a large graph can exceed the maximum canvas size.
    this.viewportElement = container.appendChild(document.createElement("div"));
    this.observer = new ResizeObserver(() => this.fit());
    this.scrollBox.addEventListener("scroll", () => this.pan());
  }

  async start() {
    cytoscapeImport ??= import("../vendor/cytoscape-3.35.1/cytoscape.esm.min.js");
    const { default: cytoscape } = await cytoscapeImport;
    this.cy = cytoscape({
      container: this.viewportElement,
      pixelRatio:
        Math.min(this.container.clientWidth, this.scrollBox.clientWidth) < 1000 ? Math.max(2, devicePixelRatio) : 1,
      userZoomingEnabled: false,
      userPanningEnabled: false,
    });
    this.restyle();
    this.observer.observe(this.container);
    this.observer.observe(this.scrollBox);
  }

  stop() {
    this.observer.disconnect();
    this.cy?.destroy();
  }

  restyle() {
    this.cy?.style(buildStylesheet(getPalette(this.container)));
  }

  fit() {
    if (!this.size || !this.container.clientWidth) return;
    this.viewportElement.style.width = `${Math.min(this.container.clientWidth, this.scrollBox.clientWidth)}px`;
    this.viewportElement.style.height = `${Math.min(this.container.clientHeight, this.scrollBox.clientHeight)}px`;
    this.cy.resize();
    this.pan();
  }

  /** Render the whole graph to a separate canvas for printing. */
  print() {
    if (!this.size) return;
    const [width, height] = this.size;
    const zoom = Math.min(2, 4000 / Math.max(width, height));
    const printCanvas = Object.assign(document.createElement("canvas"), { width: width * zoom, height: height * zoom });
    this.cy.renderer().flushRenderedStyleQueue(); // or textures cached in the dark theme would be drawn
    this.cy.renderTo(printCanvas.getContext("2d"), zoom, { x: 0, y: 0 }, 1);
    this.container.querySelector(":scope > canvas")?.remove();
    this.container.append(printCanvas);
  }

  pan() {
    if (!this.size || this.cy.destroyed()) return;
    const { scrollLeft: x, scrollTop: y } = this.scrollBox;
    this.viewportElement.style.translate = `${x}px ${y}px`;
    this.cy.viewport({ zoom: this.container.clientWidth / this.size[0], pan: { x: -x, y: -y } });
  }

  setPicture({ size, nodes, edges }) {
    const nodeEntries = nodes.map(([name, shape, x, y, width, observed, text], index) => {
      return [name, { id: `n${index}`, name, shape, x, y, width, observed, text }];
    });
    Object.assign(this, { size, edges, nodes: new Map(nodeEntries), current: null });
    const getDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    const totalEdgeLength = edges.reduce((sum, [a, b]) => sum + getDistance(this.nodes.get(a), this.nodes.get(b)), 0);
    this.isDense = edges.length > DENSE_EDGE_COUNT && totalEdgeLength > DENSE_AREA_FRACTION * size[0] * size[1];
    this.cy.elements().remove();
    this.cy.add([
      ...nodeEntries.map(([, node]) => ({ data: { ...node }, position: { x: node.x, y: node.y } })),
      ...edges.map(([a, b], index) => ({
        data: {
          id: `e${index}`,
          bend: this.isEdgeObstructed(a, b) ? 64 : 0,
          source: this.nodes.get(a).id,
          target: this.nodes.get(b).id,
        },
      })),
    ]);
    this.fit();
  }

  /** Return whether the segment between the nodes named `first` and `second` crosses a third node. */
  isEdgeObstructed(first, second) {
    const [a, b] = [this.nodes.get(first), this.nodes.get(second)];
    const isBetween = (c) =>
      c !== a &&
      c !== b &&
      Math.hypot(c.x - a.x, c.y - a.y) + Math.hypot(c.x - b.x, c.y - b.y) < Math.hypot(a.x - b.x, a.y - b.y) + 4;
    return this.nodes.size < 100 && [...this.nodes.values()].some(isBetween);
  }

  /** Create the element for a message's arrow, offset to the left of the direction from `sender` to `recipient`. */
  createArrow([sender, recipient, style, tag = ""], lengthFraction = 1) {
    const [a, b] = [this.nodes.get(sender), this.nodes.get(recipient)];
    const length = Math.hypot(b.x - a.x, b.y - a.y);
    const [dx, dy] = [(b.x - a.x) / length, (b.y - a.y) / length];
    const offset = a.shape === "region" ? 1.6 * ARROW_OFFSET_PX : ARROW_OFFSET_PX; // avoids the edge label
    const formatEndpoint = (along) => `${along * dx + offset * dy}px ${along * dy - offset * dx}px`;
    const [start, end] = [
      getBoundaryDistance(a, dx, dy) + ARROW_GAP_PX / 2,
      getBoundaryDistance(b, dx, dy) + ARROW_GAP_PX / 2,
    ];
    const shortening = (1 - lengthFraction) * Math.max(0, length - start - end - 10);
    const data = {
      source: a.id,
      target: b.id,
      tail: formatEndpoint(start),
      head: formatEndpoint(-end - shortening),
      tag,
    };
    return { data: { ...data, tagX: 14 * dy, tagY: -14 * dx }, classes: `arrow ${style}` };
  }

  setMarks({ nodes, arrows, edges, hidden = [], texts = {}, lines = [], follow }) {
    const edgeStyles = new Map(lines.map(([a, b, ...rest]) => [`${a}\n${b}`, rest]));
    const hiddenEdges = new Set(hidden.map((pair) => pair.join("\n")));
    const highlightedEdges = new Set(edges.flatMap(([a, b]) => [`${a}\n${b}`, `${b}\n${a}`]));
    const visibleArrows = arrows.filter(([a, b]) => this.nodes.has(a) && this.nodes.has(b));
    const isFaded = (name) => nodes[name] === "faded";
    const setClasses = (id, ...names) => this.cy.$id(id).classes(names.filter(Boolean));
    this.cy.batch(() => {
      for (const { id, name, shape, observed } of this.nodes.values()) {
        setClasses(id, shape, observed && "observed", Object.hasOwn(nodes, name) && nodes[name]);
        if (shape === "state" || shape === "caption") this.cy.$id(id).data("text", texts[name] ?? "");
      }
      this.edges.forEach(([a, b, style], index) => {
        const [mark, text] = edgeStyles.get(`${a}\n${b}`) ?? [];
        if (edgeStyles.size) this.cy.$id(`e${index}`).data("text", text ?? "");
        setClasses(
          `e${index}`,
          style,
          this.isDense && !edgeStyles.size && "dense",
          mark,
          hiddenEdges.has(`${a}\n${b}`) && "absent",
          highlightedEdges.has(`${a}\n${b}`) && "near",
          (isFaded(a) || isFaded(b)) && "faded",
        );
      });
      const pendingArrows = new Map(visibleArrows.map((arrow) => [JSON.stringify(arrow.slice(0, 4)), arrow]));
      this.cy.remove(this.cy.edges(".arrow").filter((edge) => !pendingArrows.delete(edge.id())));
      this.cy.add(
        [...pendingArrows].map(([id, arrow]) => {
          const { data, classes } = this.createArrow(arrow);
          return { data: { ...data, id }, classes };
        }),
      );
      for (const [id, arrow] of pendingArrows)
        if (arrow[2] === "current" && !arrow[3]) this.animateArrow(this.cy.$id(id), arrow);
    });
    if (this.nodes.has(follow) && follow !== this.followedNode) this.scrollToNode(this.nodes.get(follow));
    this.followedNode = follow;
  }

  /** Center the node at (`x`, `y`) if it is outside the viewport or near its boundary. */
  scrollToNode({ x, y }) {
    const { scrollBox } = this;
    const zoom = this.container.clientWidth / this.size[0];
    const getScrollOffset = (position, currentOffset, extent) =>
      Math.abs(position - currentOffset - extent / 2) > 0.35 * extent ? position - extent / 2 : currentOffset;
    const headerWidth = scrollBox.querySelector(".row-headers")?.offsetWidth ?? 0;
    scrollBox.scrollTo(
      getScrollOffset(x * zoom - headerWidth, scrollBox.scrollLeft, scrollBox.clientWidth - headerWidth),
      getScrollOffset(y * zoom, scrollBox.scrollTop, scrollBox.clientHeight),
    );
  }

  animateArrow(edge, arrow) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const startTime = performance.now();
    const renderFrame = () => {
      const progress = Math.min(1, (performance.now() - startTime) / ARROW_ANIMATION_MS);
      if (edge.removed() || this.cy.destroyed()) return;
      edge.data("head", this.createArrow(arrow, 1 - (1 - progress) ** 2).data.head);
      if (progress < 1) requestAnimationFrame(renderFrame);
    };
    renderFrame();
  }

  /** Highlight `node`, or preview the message on `directedEdge`. With no argument, clear the highlight. */
  hover({ node, directedEdge } = {}) {
    const key = String([node, directedEdge]);
    if (!this.size || key === this.hoverKey) return;
    this.hoverKey = key;
    this.cy.nodes(".hover").removeClass("hover");
    this.cy.edges(".ghost").remove();
    if (this.nodes.has(node)) this.cy.$id(this.nodes.get(node).id).addClass("hover");
    if (directedEdge) this.cy.add(this.createArrow([...directedEdge, "ghost"]));
  }

  /** Return the `node` under the pointer, or else the nearest edge as a `directedEdge` toward its nearer endpoint. */
  hitTest({ clientX, clientY }) {
    if (!this.size) return {};
    const bounds = this.container.getBoundingClientRect();
    const zoom = bounds.width / this.size[0];
    const [x, y] = [(clientX - bounds.left) / zoom, (clientY - bounds.top) / zoom];
    for (const node of this.nodes.values()) {
      if (Math.abs(x - node.x) <= node.width / 2 + 2 && Math.abs(y - node.y) <= 21) return { node: node.name };
    }
    let [minDistance, directedEdge] = [22 / Math.min(1, zoom), undefined];
    for (const [a, b] of this.edges.map((edge) => edge.slice(0, 2).map((name) => this.nodes.get(name)))) {
      const [dx, dy] = [b.x - a.x, b.y - a.y];
      const along = ((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy);
      const distance = Math.hypot(x - a.x - along * dx, y - a.y - along * dy);
      if (along > 0 && along < 1 && distance < minDistance) {
        [minDistance, directedEdge] = [distance, along > 0.5 ? [a.name, b.name] : [b.name, a.name]];
      }
    }
    return { directedEdge };
  }
}
