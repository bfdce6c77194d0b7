"""The panels of a region graph: its drawing, its table, and the validity of its counting numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, override

from ....engine.generalized_bp.propagation import RegionPropagation
from ....engine.regions import RegionGraph
from ....figures.graph_panel import (
    NODE_RADIUS_PIXELS,
    PIXELS_PER_UNIT,
    GraphEdge,
    GraphLabel,
    GraphNode,
    GraphPanel,
    estimate_label_width,
)
from ....figures.junction_tree import CliqueGraphPanel, estimate_member_label_width, format_member_label
from ....figures.layout import NodePositions
from ....figures.panels import Control, NotePanel, Panel, TablePanel, TableRow
from ....markup.notation import format_symbol
from ..regions import format_node_count, format_signed_count, format_symbol_names

REGION_GAP_PIXELS = 12  # between adjacent regions in a row
ROW_SPACING = 1.35  # in layout units
SIDE_LABEL_PIXELS = 28  # for the labels beside a region in an inner row
MAX_LISTED_NODES = 6


@dataclass(frozen=True)
class ToolbarPanel(Panel):
    """A description of the selection, and the buttons that act on it."""

    template: ClassVar[str] = "toolbar"

    description: str
    controls: Sequence[Control]


@dataclass(frozen=True, eq=False)
class RegionGraphPanel(CliqueGraphPanel):
    """A region has its variables inside. Its name and counting number are outside, clear of the edges."""

    counting_number_labels: dict[str, str] = field(default_factory=dict)

    @cached_property
    @override
    def labels(self) -> list[GraphLabel]:
        labels, bottom = [], max(position.imag for position in self.positions.values())
        for node in self.nodes:
            center, counting_number = (
                PIXELS_PER_UNIT * self.positions[node.name],
                self.counting_number_labels[node.name],
            )
            width = max(estimate_label_width(node.label), estimate_label_width(counting_number))
            if not center.imag:
                name_center = center - (NODE_RADIUS_PIXELS + 30) * 1j
            elif self.positions[node.name].imag == bottom:
                name_center = center + (NODE_RADIUS_PIXELS + 10) * 1j
            else:
                name_center = (
                    center - self.compute_half_width(node) - 6 - width / 2 - 9j
                )  # arrows run on the right
            labels += [
                GraphLabel(self.member_labels[node.name], center, 0, "inside"),
                GraphLabel(node.label, name_center, width, "beside"),
                GraphLabel(counting_number, name_center + 19j, width, "beside"),
            ]
        return labels


def _compute_region_positions(
    regions: RegionGraph, names: Sequence[str], widths: Sequence[float]
) -> NodePositions:
    """Put each region one row below its deepest parent, and sort each row by the parents' mean x."""
    depths: list[int] = []
    for parents in regions.parents:
        depths.append(1 + max((depths[parent] for parent in parents), default=-1))
    rows = [[r for r, depth in enumerate(depths) if depth == level] for level in range(max(depths) + 1)]
    slot_widths = [
        width + REGION_GAP_PIXELS + (SIDE_LABEL_PIXELS if 0 < depth < len(rows) - 1 else 0)
        for width, depth in zip(widths, depths, strict=True)
    ]
    total_width, x_positions = max(sum(slot_widths[r] for r in row) for row in rows), dict[int, float]()
    for row in rows:
        row.sort(
            key=lambda r: round(sum(x_positions[p] / len(regions.parents[r]) for p in regions.parents[r]))
        )
        left, padding = 0.0, (total_width - sum(slot_widths[r] for r in row)) / len(row)
        for region in row:
            x_positions[region] = left + (slot_widths[region] + padding) / 2
            left += slot_widths[region] + padding
    return {
        name: complex(x_positions[r] / PIXELS_PER_UNIT, ROW_SPACING * depths[r])
        for r, name in enumerate(names)
    }


def build_region_graph_panel(algorithm: RegionPropagation) -> GraphPanel:
    """Build the region graph, with an action on every region and message."""
    regions, names = algorithm.regions, algorithm.names
    member_labels = [format_member_label(region.variables) for region in regions.regions]
    return RegionGraphPanel(
        [
            GraphNode(name, "region", format_symbol(name), action=("open", name), action_label="Open")
            for name in names
        ],
        [GraphEdge(*edge) for edge in algorithm.directed_edges],
        _compute_region_positions(regions, names, list(map(estimate_member_label_width, member_labels))),
        f"Region graph with {len(names)} {'regions' if len(names) > 1 else 'region'}",
        message_actions={edge: ("send", *edge) for edge in algorithm.directed_edges},
        title="The region graph",
        member_labels=dict(zip(names, member_labels, strict=True)),
        counting_number_labels=dict(
            zip(names, map(format_signed_count, regions.counting_numbers), strict=True)
        ),
    )


def build_region_table(algorithm: RegionPropagation, highlighted_index: int | None) -> TablePanel:
    """Tabulate the variables, the factors and the counting number of each region."""
    regions = algorithm.regions
    rows = [
        TableRow(
            [
                f"${format_symbol(name)}$",
                *map(format_symbol_names, region),
                f"${format_signed_count(counting_number)}$",
            ],
            index == highlighted_index,
        )
        for index, (name, region, counting_number) in enumerate(
            zip(algorithm.names, regions.regions, regions.counting_numbers, strict=True)
        )
    ]
    return TablePanel("What each region holds", ["Region", "Variables", "Factors", "$c_R$"], rows)


def build_validity_note(regions: RegionGraph) -> NotePanel:
    """Report the nodes whose counting numbers do not sum to 1, if there are any."""
    if not (nodes := list(regions.find_miscounted_nodes())):
        return NotePanel(["Every variable and every factor is counted once."], "good", "Valid.")
    lines = [
        f"${format_symbol(node)}$ is counted ${format_node_count(regions, node)}$ times."
        for node in nodes[:MAX_LISTED_NODES]
    ]
    if len(nodes) > MAX_LISTED_NODES:
        lines.append(f"Also miscounted: {format_symbol_names(nodes[MAX_LISTED_NODES:])}.")
    return NotePanel(lines, "warning", "Not valid.")
