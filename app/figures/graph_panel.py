"""The graph panel, and the overlay that highlights its nodes, edges and messages."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import ClassVar, Literal, NamedTuple

from ..engine.graphs.discrete import DirectedEdge, FactorGraph
from ..engine.graphs.structure import build_interaction_graph
from ..engine.networks import find_parents, list_parent_edges
from ..markup import notation
from ..models.model import Model
from .label_placement import LabelPlacer
from .layout import NodePositions, compute_model_layout, compute_network_layout
from .panels import Action, Panel

# All sizes in pixels are at full scale.
PIXELS_PER_UNIT = 86
NODE_RADIUS_PIXELS = 19
GLYPH_WIDTH_PIXELS = 7.6
MAX_INSIDE_LABEL_PIXELS = 1.8 * NODE_RADIUS_PIXELS  # a wider label goes beside its node
MAX_FULL_SIZE_LABEL_PIXELS = 1.2 * NODE_RADIUS_PIXELS  # a wider label inside a node has a smaller font

NodeShape = Literal["variable", "factor", "region", "state", "caption"]


class GraphNode(NamedTuple):
    """A node of a graph panel. One with an `action` is clickable, and has a button `action_label`."""

    name: str
    shape: NodeShape
    label: str  # LaTeX
    observed: str | None = None
    action: Action | None = None
    action_label: str = ""


class GraphEdge(NamedTuple):
    """An edge of a graph panel. The browser reads its fields by position."""

    source: str
    target: str
    style: Literal["plain", "directed", "dashed", "added"] = "plain"
    label: str = ""  # LaTeX


class GraphLabel(NamedTuple):
    """A positioned label, in pixels. `node` is set if the label is inside that node."""

    latex: str
    center: complex
    width: float
    style: str
    node: str = ""


class _Box(NamedTuple):
    center: complex
    half_width: float
    half_height: float


def estimate_label_width(latex: str) -> float:
    """Estimate the rendered width of `latex` in pixels. Subscripts are narrower, and capitals wider."""
    without_commands = re.sub(r"\\(?!text\b)[a-zA-Z]+", "x", latex)
    glyphs = re.sub(r"\\text|\\,|[{}_]", "", without_commands)
    subscript_count = sum(map(len, re.findall(r"_\{([^{}]*)\}", latex)))
    capital_count = sum(map(len, re.findall("[A-Z]{2,}", glyphs)))
    return GLYPH_WIDTH_PIXELS * (len(glyphs) - 0.25 * subscript_count + 0.45 * capital_count)


@dataclass(frozen=True, eq=False)
class GraphPanel(Panel):
    """A graph, drawn on a canvas and listed in an accessible table.

    Attributes:
        nodes: The nodes, in table order.
        edges: The edges.
        positions: Each node's position, in layout units.
        description: The text alternative of the canvas.
        message_actions: The action of each clickable message, which also has a button in the table.
        title: The heading.
        overlay: An overlay that applies to this graph only.
        bounding_points: Positions that the bounding box must contain, so that its size stays constant.
        min_scale: The scale below which the graph scrolls instead of shrinking.
        has_own_namespace: Whether its node names are unrelated to those of the figure's other graphs.
        row_headers: The nodes at the left edge whose labels do not scroll horizontally.
    """

    template: ClassVar[str] = "graph"

    nodes: Sequence[GraphNode]
    edges: Sequence[GraphEdge]
    positions: NodePositions
    description: str
    message_actions: Mapping[DirectedEdge, Action] = field(default_factory=dict)
    title: str = ""
    overlay: OverlayPanel | None = None
    bounding_points: tuple[complex, ...] = ()
    min_scale: float = 0.5
    has_own_namespace: bool = False
    row_headers: frozenset[str] = frozenset()

    @cached_property
    def neighbors(self) -> dict[str, list[str]]:
        """The names of each node's neighbors."""
        neighbors: dict[str, list[str]] = {node.name: [] for node in self.nodes}
        for edge in self.edges:
            neighbors[edge.source].append(edge.target)
            neighbors[edge.target].append(edge.source)
        return neighbors

    @cached_property
    def nodes_by_name(self) -> dict[str, GraphNode]:
        """The nodes, indexed by name."""
        return {node.name: node for node in self.nodes}

    def compute_half_width(self, node: GraphNode) -> float:
        """Return half of the width of `node`, in pixels."""
        if node.shape in ("state", "caption"):
            return max(NODE_RADIUS_PIXELS + 9, estimate_label_width(node.label) / 2)
        if node.shape == "region":
            return max(NODE_RADIUS_PIXELS, estimate_label_width(node.label) / 2 + 9)
        return NODE_RADIUS_PIXELS

    @cached_property
    def labels(self) -> list[GraphLabel]:
        """The labels of all nodes and edges."""
        centers = {node.name: PIXELS_PER_UNIT * self.positions[node.name] for node in self.nodes}
        segments = [(centers[edge.source], centers[edge.target]) for edge in self.edges]
        placer = LabelPlacer(centers.values(), NODE_RADIUS_PIXELS, segments)
        labels = []
        for node in self.nodes:
            labels += self._place_node_labels(node, centers, placer)
        for edge in self.edges:
            if edge.label:
                midpoint = PIXELS_PER_UNIT * (self.positions[edge.source] + self.positions[edge.target]) / 2
                labels.append(GraphLabel(edge.label, midpoint, estimate_label_width(edge.label), "on-edge"))
        return labels

    def _place_node_labels(
        self, node: GraphNode, centers: Mapping[str, complex], placer: LabelPlacer
    ) -> list[GraphLabel]:
        """Put a short name inside `node`, and a long name or an observation beside it."""
        center, neighbors = centers[node.name], self.neighbors[node.name]
        latex, width = node.label, estimate_label_width(node.label)
        if width >= MAX_INSIDE_LABEL_PIXELS and any(node.name == f"p_{name}" for name in neighbors):
            latex, width = "p", estimate_label_width("p")  # the adjacent variable shows the subscript
        labels = []
        outside_latex = "" if node.observed is None else f"= {notation.format_state(node.observed)}"
        if node.shape in ("region", "caption") or width < MAX_INSIDE_LABEL_PIXELS:
            is_tight = node.shape != "region" and width > MAX_FULL_SIZE_LABEL_PIXELS
            labels.append(GraphLabel(latex, center, 0, "tight" if is_tight else "inside", node.name))
        else:
            outside_latex = f"{latex} {outside_latex}"
        if outside_latex := outside_latex.strip():
            width = estimate_label_width(outside_latex)
            position = placer.place_label(center, width, (centers[name] - center for name in neighbors))
            labels.append(GraphLabel(outside_latex, position, width, "beside"))
        return labels

    @cached_property
    def bounding_box(self) -> tuple[complex, complex]:
        """The top left corner and the size, in pixels. The margin can hold a short observation."""
        half_height = NODE_RADIUS_PIXELS + 24
        boxes = [
            _Box(PIXELS_PER_UNIT * self.positions[node.name], self.compute_half_width(node) + 14, half_height)
            for node in self.nodes
        ]
        boxes += [
            _Box(PIXELS_PER_UNIT * point, NODE_RADIUS_PIXELS + 14, half_height)
            for point in self.bounding_points
        ]
        boxes += [_Box(label.center, label.width / 2 + 4, 11) for label in self.labels]
        top_left = complex(
            min(box.center.real - box.half_width for box in boxes),
            min(box.center.imag - box.half_height for box in boxes),
        )
        bottom_right = complex(
            max(box.center.real + box.half_width for box in boxes),
            max(box.center.imag + box.half_height for box in boxes),
        )
        return top_left, bottom_right - top_left

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height, in pixels."""
        _, size = self.bounding_box
        return round(size.real), round(size.imag)

    def compute_percent_position(self, label: GraphLabel) -> tuple[float, float]:
        """Return the center of `label` as percentages of the panel's width and height."""
        top_left, size = self.bounding_box
        offset = label.center - top_left
        return round(100 * offset.real / size.real, 3), round(100 * offset.imag / size.imag, 3)

    @property
    def row_header_width(self) -> float:
        """The width of the column that holds the labels of `row_headers`, as a percentage."""
        top_left, size = self.bounding_box
        right = max(
            PIXELS_PER_UNIT * self.positions[name].real
            + estimate_label_width(self.nodes_by_name[name].label) / 2
            for name in self.row_headers
        )
        return round(100 * (right + 6 - top_left.real) / size.real, 3)

    @cached_property
    def json(self) -> str:
        """The geometry, for the browser's renderer."""
        top_left, _ = self.bounding_box
        nodes = []
        for node in self.nodes:
            center = PIXELS_PER_UNIT * self.positions[node.name] - top_left
            width = round(2 * self.compute_half_width(node))
            is_observed = node.observed is not None
            nodes.append([node.name, node.shape, round(center.real), round(center.imag), width, is_observed])
        origin = top_left / PIXELS_PER_UNIT
        data = {
            "size": self.size,
            "origin": [origin.real, origin.imag, PIXELS_PER_UNIT],
            "nodes": nodes,
            "edges": self.edges,
        }
        return json.dumps(data, separators=(",", ":"))


class MessageArrow(NamedTuple):
    """A message, drawn as an arrow beside its edge. The browser reads its fields by position."""

    sender: str
    recipient: str
    style: str  # sent, given, ready, current, waiting or tint-N
    tag: str = ""  # short text on the arrow
    value: str = ""  # the message as plain text


@dataclass(frozen=True)
class OverlayPanel(Panel):
    """The current highlights on a figure's graphs.

    Attributes:
        nodes: The style of each highlighted node: focus, near, wrong, faded or root.
        arrows: The messages to draw.
        edges: The highlighted edges.
        hidden: The edges not to draw.
        ready: The messages that are ready. A click on an edge prefers its direction that is ready.
        texts: Plain text inside nodes.
        lines: Styled edges, each as its two endpoints, its styles and its plain text label.
        follow: A node to scroll into view.
    """

    template: ClassVar[str] = "overlay"

    nodes: Mapping[str, str] = field(default_factory=dict)
    arrows: Sequence[MessageArrow] = ()
    edges: Sequence[tuple[str, str]] = ()
    hidden: Sequence[tuple[str, str]] = ()
    ready: Sequence[DirectedEdge] = ()
    texts: Mapping[str, str] = field(default_factory=dict)
    lines: Sequence[tuple[str, str, str, str]] = ()
    follow: str = ""

    @property
    def json(self) -> str:
        """The highlights, for the browser's renderer."""
        data = {
            "nodes": self.nodes,
            "arrows": self.arrows,
            "edges": self.edges,
            "hidden": self.hidden,
            "ready": self.ready,
            "texts": self.texts,
            "lines": self.lines,
            "follow": self.follow,
        }
        return json.dumps(data, separators=(",", ":"))


@lru_cache(maxsize=256)
def compute_node_positions(model: Model) -> NodePositions:
    """Lay out `model`. An automatic layout is stretched if many labels must go beside their nodes."""
    variables = model.graph.variables
    long_label_count = sum(
        estimate_label_width(notation.format_symbol(name)) > 3 * NODE_RADIUS_PIXELS for name in variables
    )
    positions = compute_model_layout(model)
    if model.node_positions or long_label_count <= max(4, len(variables) / 3):
        return positions
    return {name: complex(1.35 * z.real, 1.1 * z.imag) for name, z in positions.items()}


def build_graph_nodes(graph: FactorGraph) -> list[GraphNode]:
    """Build a node without an action for each variable of `graph`, and then for each factor."""
    return [
        GraphNode(
            name,
            "variable" if name in graph.variables else "factor",
            notation.format_symbol(name),
            graph.evidence.get(name),
        )
        for name in graph.neighbors
    ]


def describe_factor_graph(graph: FactorGraph) -> str:
    """Return the text alternative of a drawing of `graph`."""
    return (
        f"Factor graph with {len(graph.variables)} variables, {len(graph.factors)} factors and "
        f"{len(graph.edges)} edges"
    )


def build_factor_graph_panel(model: Model) -> GraphPanel:
    """Build the factor graph of `model`, without actions."""
    graph = model.graph
    edges = [GraphEdge(*edge) for edge in graph.edges]
    return GraphPanel(
        build_graph_nodes(graph), edges, compute_node_positions(model), describe_factor_graph(graph)
    )


@lru_cache(maxsize=256)
def build_interaction_graph_panel(model: Model) -> GraphPanel:
    """Build the graph of the variables of `model`, joining unobserved ones that share a factor."""
    graph = model.graph
    network = build_interaction_graph(graph)
    if model.node_positions:
        positions = {name: 0.65 * complex(*model.node_positions[name]) for name in graph.variables}
    else:
        positions = {name: 1.15 * z for name, z in compute_network_layout(network).items()}
    edges = [GraphEdge(*edge) for edge in network.edges if graph.evidence.keys().isdisjoint(edge)]
    description = f"Graph of {len(graph.variables)} variables, with {len(edges)} edges"
    return GraphPanel(build_graph_nodes(graph)[: len(graph.variables)], edges, positions, description)


def build_bayesian_network_panel(model: Model) -> GraphPanel:
    """Build the Bayesian network of `model`, with an arrow from each parent to its child."""
    edges = [GraphEdge(*edge, "directed") for edge in list_parent_edges(find_parents(model.graph))]
    description = f"Bayesian network with {len(model.graph.variables)} variables and {len(edges)} arrows"
    return replace(build_interaction_graph_panel(model), edges=edges, description=description)
