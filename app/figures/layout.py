"""Deterministic graph layouts, in units of one edge length."""

import cmath
import math
from collections.abc import Collection, Iterable
from itertools import pairwise

import networkx as nx

from ..common.errors import InputError
from ..engine.graphs.discrete import FactorGraph
from ..engine.graphs.structure import to_networkx
from ..models.model import Model
from .stress_layout import MIN_NODE_DISTANCE, compute_stress_layout

NodePositions = dict[str, complex]  # x + iy, with y increasing downward

# In order of preference: up, down, left, right, and the diagonals.
COMPASS_DIRECTIONS = [-1j, 1j, -1, 1, *(cmath.rect(1, math.pi * k / 4) for k in (-3, -1, 3, 1))]
MAX_ROW_WIDTH = 8  # a component that would start beyond this starts a new row


def compute_model_layout(model: Model) -> NodePositions:
    """Position every node of `model`, using its `positions` or its `layout` setting.

    Raises:
        InputError: The layout is `tree`, and the graph has a cycle.
    """
    graph, layout = model.graph, model.settings.layout
    if model.node_positions:
        explicit_positions = {name: complex(*point) for name, point in model.node_positions.items()}
        return _place_remaining_factors(graph, explicit_positions)
    network = to_networkx(graph)
    variables = list(graph.variables)
    cycles = [] if nx.is_forest(network) else nx.cycle_basis(network, variables[0])
    if layout == "tree" and cycles:
        raise InputError(
            "The `tree` layout cannot draw a graph with loops. Use `layout: auto`.",
            code="tree-layout-with-cycles",
        )
    if layout == "tanner":
        return compute_layered_layout(variables, list(graph.factors))
    cycle_variables = [name for name in cycles[0] if name in graph.variables] if len(cycles) == 1 else []
    if len(cycle_variables) == len(variables) > 2:
        return _place_remaining_factors(
            graph, _compute_ring_layout(_orient_cycle(cycle_variables, variables))
        )
    if layout == "ring":
        return _place_remaining_factors(graph, _compute_ring_layout(variables))
    return compute_network_layout(network)


def compute_network_layout(network: nx.Graph[str]) -> NodePositions:
    """Lay out any undirected graph, with its connected components in rows."""
    node_indices = {name: index for index, name in enumerate(network)}
    positions: NodePositions = {}
    left, top, bottom = 0.0, 0.0, 0.0
    for nodes in nx.connected_components(network):
        component: nx.Graph[str] = nx.Graph()
        component.add_nodes_from(sorted(nodes, key=node_indices.__getitem__))
        component.add_edges_from(network.edges(list(component)))
        layout = (
            _compute_tree_layout(component) if nx.is_tree(component) else compute_stress_layout(component)
        )
        xs, ys = [z.real for z in layout.values()], [z.imag for z in layout.values()]
        if left > MAX_ROW_WIDTH:
            left, top = 0.0, bottom + 1.2
        offset = complex(left - min(xs), top - min(ys))
        positions |= {name: z + offset for name, z in layout.items()}
        left = left + max(xs) - min(xs) + 1.4
        bottom = max(bottom, top + max(ys) - min(ys))
    return positions


def compute_layered_layout(*layers: Collection[str], gap: float = 1.9) -> NodePositions:
    """Lay out each layer as a centered row, as in a Tanner graph, with the rows `gap` apart."""
    width = max(map(len, layers))
    return {
        name: complex((column + 0.5) * width / len(layer), row * gap)
        for row, layer in enumerate(layers)
        for column, name in enumerate(layer)
    }


def compute_subtree_layout(tree: nx.Graph[str], parent: str, root: str) -> NodePositions:
    """Lay out the subtree at `root` that excludes its neighbor `parent`.

    The leaves are one unit apart, each node is centered over its children, and `root` is at y = 1.
    """
    depths = {parent: 0, root: 1}
    x_positions: dict[str, float] = {}
    preorder = []
    stack = [root]
    while stack:
        node = stack.pop()
        preorder.append(node)
        children = [child for child in tree[node] if child not in depths]
        depths |= dict.fromkeys(children, depths[node] + 1)
        stack += reversed(children)
        if not children:
            x_positions[node] = len(x_positions)
    for node in reversed(preorder):
        if child_xs := [x_positions[child] for child in tree[node] if depths[child] > depths[node]]:
            x_positions[node] = (min(child_xs) + max(child_xs)) / 2
    return {node: complex(x_positions[node], depths[node]) for node in preorder}


def find_free_direction(occupied_directions: Iterable[complex]) -> complex:
    """Return the first of `COMPASS_DIRECTIONS` that is farthest from `occupied_directions`."""
    unit_vectors = [z / abs(z) for z in occupied_directions if z]

    def compute_clearance(direction: complex) -> float:
        # Any angle of about 90 degrees or more is equally good.
        return round(min([1.4, *(abs(direction - vector) for vector in unit_vectors)]), 2)

    return max(COMPASS_DIRECTIONS, key=compute_clearance)


def _orient_cycle(cycle: list[str], order: list[str]) -> list[str]:
    """Rotate `cycle` to start at `order[0]`, and direct it to whichever neighbor is earlier in `order`."""
    start = cycle.index(order[0])
    cycle = cycle[start:] + cycle[:start]
    return cycle if order.index(cycle[1]) < order.index(cycle[-1]) else [cycle[0], *cycle[:0:-1]]


def _compute_ring_layout(names: list[str]) -> NodePositions:
    """Place `names` clockwise on an ellipse, with a node or an edge centered at the top."""
    count = max(2, len(names))
    radius = 1.15 / math.sin(math.pi / count)
    start_angle = -math.pi / 2
    if count % 2 == 0:
        start_angle -= math.pi / count
    points = [cmath.rect(radius, start_angle + 2 * math.pi * k / count) for k in range(count)]
    return {name: complex(1.3 * z.real, 0.85 * z.imag) for name, z in zip(names, points, strict=False)}


def _place_remaining_factors(graph: FactorGraph, positions: NodePositions) -> NodePositions:
    """Add each missing factor to `positions`: at its variables' centroid, or beside its only variable."""
    unplaced = [name for name in graph.factors if name not in positions]
    for factor in sorted(unplaced, key=lambda name: -len(graph.neighbors[name])):
        variables = graph.neighbors[factor]
        anchors = [positions[variable] for variable in variables] or [0j]
        center = sum(anchors) / len(anchors)
        if len(anchors) == 1:
            nearby_offsets = [z - center for z in positions.values() if abs(z - center) < 1.8]
            edge_offsets = [
                positions[neighbor] - center
                for variable in variables
                for neighbor in graph.neighbors[variable]
                if neighbor in positions
            ]
            direction = find_free_direction(nearby_offsets + edge_offsets)
            center += 0.85 * direction
            normal = direction * 1j
        else:
            normal = 1j * cmath.rect(1, cmath.phase(anchors[1] - anchors[0]))
        # Search along the normal, at offsets 0, −1, +1, −2, +2, …
        candidates = (
            center + 0.8 * normal * ((k + 1) // 2) * (-1) ** k for k in range(4 * len(positions) + 1)
        )
        positions[factor] = next(
            z for z in candidates if all(abs(z - other) > MIN_NODE_DISTANCE for other in positions.values())
        )
    return positions


def _find_longest_path(tree: nx.Graph[str]) -> list[str]:
    """Return a longest path of `tree`, starting at the end whose nodes were declared first."""
    node_indices = {name: index for index, name in enumerate(tree)}

    def find_farthest_node(source: str) -> str:
        nodes_by_distance: list[str] = list(nx.single_source_shortest_path_length(tree, source))
        return nodes_by_distance[-1]

    start = find_farthest_node(next(iter(tree)))
    path: list[str] = nx.shortest_path(tree, start, find_farthest_node(start))
    return min(path, path[::-1], key=lambda nodes: sorted(node_indices[name] for name in nodes[:2]))


def _compute_tree_layout(tree: nx.Graph[str]) -> NodePositions:
    """Lay out the longest path horizontally, with the subtrees alternately below and above it.

    The edges of that path are removed from `tree`.
    """
    path = _find_longest_path(tree)
    tree.remove_edges_from(pairwise(path))
    positions: NodePositions = {}
    x = -1.0
    right_edge_by_side = {-1: -math.inf, 1: -math.inf}  # a side is the sign of y
    for node in path:
        subtrees = [compute_subtree_layout(tree, node, child) for child in tree[node]]
        subtrees.sort(key=len, reverse=True)
        first_side = 1 if subtrees and len(subtrees[0]) > 1 else -1
        layout_by_side = {
            side: _concatenate_layouts(layouts)
            for side, layouts in ((first_side, subtrees[::2]), (-first_side, subtrees[1::2]))
            if layouts
        }
        x += 1
        for side, layout in layout_by_side.items():
            x = max(x, right_edge_by_side[side] + 0.9 - min(z.real for z in layout.values()))
        positions[node] = complex(x, 0)
        for side, layout in layout_by_side.items():
            positions |= {name: complex(x + z.real, 0.9 * side * z.imag) for name, z in layout.items()}
            right_edge_by_side[side] = x + max(z.real for z in layout.values())
    return positions


def _concatenate_layouts(subtrees: list[NodePositions]) -> NodePositions:
    """Arrange `subtrees` from left to right, with their roots centered on x = 0."""
    positions: NodePositions = {}
    left = 0.0
    root_xs = []
    for subtree in subtrees:
        positions |= {name: z + left for name, z in subtree.items()}
        root_xs.append(next(iter(subtree.values())).real + left)
        left += 1 + max(z.real for z in subtree.values())
    return {name: z - (root_xs[0] + root_xs[-1]) / 2 for name, z in positions.items()}
