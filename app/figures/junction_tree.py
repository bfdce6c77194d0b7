"""The junction tree of an elimination order, beside the triangulated graph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from math import isqrt
from typing import override

from ..engine.bp.schedules import ScheduleResult
from ..engine.exact.clique_propagation import CliquePropagation
from ..engine.exact.elimination import EliminationStep, build_elimination_graph
from ..exercises import derivation_latex
from ..markup.notation import format_symbol
from ..models.model import Model
from .base import Scene, SceneFrame
from .graph_panel import (
    NODE_RADIUS_PIXELS,
    PIXELS_PER_UNIT,
    GraphEdge,
    GraphLabel,
    GraphNode,
    GraphPanel,
    build_interaction_graph_panel,
    estimate_label_width,
)
from .layout import NodePositions, compute_network_layout, find_free_direction
from .panels import NotePanel, TablePanel, TableRow
from .stepper.discrete_formatter import DiscreteFormatter
from .stepper.replay import Replay
from .stepper.selection import MessageSelectionState

MAX_CLIQUE_ROWS = 12
LABEL_PADDING_PIXELS = 8  # on each side of a clique's variables and of a separator
ARROW_WIDTH_PIXELS = 36  # of an arrow and its tag, beside an edge


def format_symbol_list(names: Sequence[str]) -> str:
    """Format `names` as comma-separated LaTeX symbols."""
    return ",".join(map(format_symbol, names))


def build_fill_in_graph_panel(model: Model, steps: Sequence[EliminationStep]) -> GraphPanel:
    """Build the interaction graph of `model`, with the fill-in edges of `steps`."""
    return _build_graph_with_fill_edges(model, (pair for step in steps for pair in step.fill_edges))


def _build_graph_with_fill_edges(model: Model, pairs: Iterable[tuple[str, str]]) -> GraphPanel:
    panel = build_interaction_graph_panel(model)
    return replace(panel, edges=[*panel.edges, *(GraphEdge(*pair, "added") for pair in pairs)])


def format_member_label(names: Sequence[str]) -> str:
    """Format the variables of a clique as LaTeX: juxtaposed, or comma-separated if any name is a word."""
    symbols = [format_symbol(name) for name in names]
    return (r",\," if any(r"\text" in symbol for symbol in symbols) else r"\,").join(symbols)


def estimate_member_label_width(latex: str) -> float:
    """Estimate the padded width in pixels of a label from `format_member_label`."""
    # Italic letters and thin spaces are wider than `estimate_label_width` assumes.
    return 1.45 * estimate_label_width(latex) + 2 * LABEL_PADDING_PIXELS


@dataclass(frozen=True, eq=False)
class CliqueGraphPanel(GraphPanel):
    """Each clique has its variables inside and its name outside, which keeps the tree narrow."""

    member_labels: dict[str, str] = field(default_factory=dict)  # LaTeX

    @override
    def compute_half_width(self, node: GraphNode) -> float:
        return estimate_member_label_width(self.member_labels[node.name]) / 2

    @cached_property
    @override
    def labels(self) -> list[GraphLabel]:
        labels = []
        for node in self.nodes:
            center, width = PIXELS_PER_UNIT * self.positions[node.name], estimate_label_width(node.label)
            direction = find_free_direction(
                PIXELS_PER_UNIT * self.positions[other] - center for other in self.neighbors[node.name]
            )
            offset = complex(
                direction.real * (self.compute_half_width(node) + 8 + width / 2),
                direction.imag * (NODE_RADIUS_PIXELS + 16),
            )
            labels += [
                GraphLabel(self.member_labels[node.name], center, 0, "inside"),
                GraphLabel(node.label, center + offset, width, "beside"),
            ]
        return labels + [self._place_separator_label(edge) for edge in self.edges]

    def _place_separator_label(self, edge: GraphEdge) -> GraphLabel:
        start = PIXELS_PER_UNIT * self.positions[edge.source]
        end = PIXELS_PER_UNIT * self.positions[edge.target]
        width = estimate_member_label_width(edge.label) - 2 * LABEL_PADDING_PIXELS
        center = (start + end) / 2
        if start.imag != end.imag:  # a label fits between the two arrows only on a horizontal edge
            side = 1 if (end - start).real * (end - start).imag >= 0 else -1
            center += side * (ARROW_WIDTH_PIXELS + width / 2)
        return GraphLabel(edge.label, center, width, "on-edge")


def _compute_grid_layout(algorithm: CliquePropagation) -> NodePositions:
    """Lay out the tree. A path is folded into rows of alternating direction, to fit a narrow screen."""
    positions = compute_network_layout(algorithm.tree)
    if len(algorithm.directed_edges) != 2 * len(positions) - 2 or any(z.imag for z in positions.values()):
        return positions
    path = sorted(positions, key=lambda name: positions[name].real)
    path = min(path, path[::-1], key=lambda names: list(algorithm.scopes).index(names[0]))
    columns = 2 if len(path) == 4 else max(3, isqrt(len(path)))
    cells = (divmod(index, columns) for index in range(len(path)))
    return {
        name: complex(columns - 1 - column if row % 2 else column, row)
        for name, (row, column) in zip(path, cells, strict=True)
    }


def _compute_clique_positions(
    algorithm: CliquePropagation, member_labels: dict[str, str], edges: Sequence[GraphEdge]
) -> NodePositions:
    """Scale the grid layout, so that a column fits the widest clique and the widest separator."""
    column_width = max(map(estimate_member_label_width, member_labels.values())) + max(
        [2 * LABEL_PADDING_PIXELS, *(estimate_member_label_width(edge.label) for edge in edges)]
    )
    return {
        name: complex(column_width / PIXELS_PER_UNIT * z.real, 1.25 * z.imag)
        for name, z in _compute_grid_layout(algorithm).items()
    }


def _build_tree_panel(algorithm: CliquePropagation) -> GraphPanel:
    member_labels = {name: format_member_label(scope) for name, scope in algorithm.scopes.items()}
    edges = [
        GraphEdge(*edge, label=format_member_label(algorithm.get_separator(edge)))
        for edge in algorithm.directed_edges[::2]
    ]
    return CliqueGraphPanel(
        [GraphNode(name, "region", format_symbol(name)) for name in member_labels],
        edges,
        _compute_clique_positions(algorithm, member_labels, edges),
        f"Junction tree with {len(member_labels)} {'cliques' if len(member_labels) > 1 else 'clique'}",
        message_actions={edge: ("send", *edge) for edge in algorithm.directed_edges},
        title="The junction tree",
        member_labels=member_labels,
    )


def _build_triangulated_graph_panel(model: Model, algorithm: CliquePropagation) -> GraphPanel:
    elimination_graph = build_elimination_graph(model.graph)
    pairs = dict.fromkeys(pair for scope in algorithm.scopes.values() for pair in combinations(scope, 2))
    panel = _build_graph_with_fill_edges(
        model, (pair for pair in pairs if not elimination_graph.has_edge(*pair))
    )
    return replace(panel, title="The triangulated graph")


def _build_clique_table(algorithm: CliquePropagation) -> TablePanel:
    entry_counts = {name: algorithm.graph.count_entries(scope) for name, scope in algorithm.scopes.items()}
    rows = [
        TableRow(
            [
                f"${format_symbol(name)}$",
                ", ".join(f"${derivation_latex.format_name(table)}$" for table in algorithm.tables[name])
                or "none",
                f"{entry_counts[name]:,}",
            ]
        )
        for name in list(entry_counts)[:MAX_CLIQUE_ROWS]
    ]
    if len(entry_counts) > MAX_CLIQUE_ROWS:
        rows.append(TableRow(["…", "", ""]))
    return TablePanel(
        "What each clique holds",
        ["Clique", "Factors", "Entries"],
        rows,
        [TableRow(["Total", "", f"{sum(entry_counts.values()):,}"])],
    )


def build_junction_tree_scene(
    model: Model,
    steps: list[EliminationStep],
    algorithm: CliquePropagation,
    run: ScheduleResult,
    state: MessageSelectionState,
) -> Scene:
    """Build the scene that replays `run` on the junction tree of the elimination `steps`."""
    order = [f"${format_symbol(step.variable)}$" for step in steps]
    if len(steps) < len(algorithm.clique_by_variable):
        order.append("the query last" if steps else "the query")
    opening_note = NotePanel(
        [
            f"These cliques come from eliminating {', '.join(order)}.",
            "Each edge of the tree is labelled with its separator, the variables that its two cliques share."
            if algorithm.directed_edges
            else "No two cliques are joined, so there is no message to send.",
        ]
    )
    max_entry_count = max(map(model.graph.count_entries, algorithm.scopes.values()))
    closing_note = NotePanel(
        [f"Every belief is exact. The price is in the cliques: the largest has {max_entry_count:,} entries."],
        "good",
        "Done.",
    )
    replay = Replay(
        run, DiscreteFormatter(algorithm), opening_note, closing_note, linked_nodes=algorithm.scopes
    )
    clique_table = _build_clique_table(algorithm)

    def build_frame(step: int) -> SceneFrame:
        status, panels = replay.build_clicked_frame(step, state.clicked)
        return SceneFrame(status, [*panels, clique_table])

    return Scene(
        main_panels=[_build_triangulated_graph_panel(model, algorithm), _build_tree_panel(algorithm)],
        step_count=replay.step_count,
        build_frame=build_frame,
        help="Click an edge of the junction tree to send its message. A dashed edge is fill-in.",
    )
