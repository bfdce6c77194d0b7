"""The figure that shows a loopy graph beside its computation tree, one iteration deeper at each step."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import Literal, override

import networkx as nx
from pydantic import Field

from ....common.errors import TooLargeError, error_path, require_known_name
from ....engine.bp.computation_tree import UnrolledNode, build_computation_tree, unroll_graph
from ....engine.bp.history import run_flooding_iterations
from ....engine.bp.propagation import BeliefPropagation
from ....engine.graphs.discrete import FactorGraph
from ....exercises.context import EvaluationContext, compute_exact_inference
from ....exercises.derivation_latex import format_assignment
from ....figures.base import ExportedModel, Figure, Scene, SceneFrame, State, build_state_select
from ....figures.graph_panel import (
    PIXELS_PER_UNIT,
    GraphEdge,
    GraphNode,
    GraphPanel,
    MessageArrow,
    OverlayPanel,
    build_factor_graph_panel,
    build_graph_nodes,
)
from ....figures.layout import NodePositions, compute_subtree_layout
from ....figures.panels import NotePanel, TablePanel, TableRow
from ....markup.notation import format_symbol
from ....markup.settings import MAX_NAME_LENGTH, Name

MAX_ITERATIONS = 12
MAX_TREE_NODES = 80
HORIZONTAL_SPACING, VERTICAL_SPACING = 0.56, 0.66  # between tree nodes, in edge lengths


class ComputationTreeState(State):
    """The root, and the node whose copies are counted. None selects the author's setting."""

    root: str | None = Field(None, max_length=MAX_NAME_LENGTH)
    follow: str | None = Field(None, max_length=MAX_NAME_LENGTH)


class ComputationTreeFigure(Figure[ComputationTreeState]):
    """The tree whose exact marginal at the root is the belief after some rounds of flooding."""

    type: Literal["computation-tree"] = "computation-tree"
    model: Name
    """The model, from `models`."""
    root: Name | None = None
    """The variable whose belief is unrolled. By default, the first that is not observed."""
    follow: Name | None = None
    """The node whose copies are marked and counted.

    By default, the first observed variable, or else the first factor with the fewest variables.
    """
    rounds: int = Field(4, ge=1, le=MAX_ITERATIONS)
    """The most rounds to unroll, from 1 to 12. It stops sooner if the tree would pass 80 nodes."""

    @override
    def build_scene(self, context: EvaluationContext, state: ComputationTreeState) -> Scene:
        model = context.get_model(self.model, "model")
        graph = model.graph
        if len(graph.neighbors) > MAX_TREE_NODES:
            raise TooLargeError(
                f"This figure is limited to models of {MAX_TREE_NODES} nodes. Use a smaller one.",
                code="too-many-nodes",
                key_path=("model",),
            )
        root = state.root or self.root or min(graph.variables, key=graph.evidence.__contains__)
        counted_node = require_known_name(
            state.follow or self.follow or _choose_counted_node(graph), graph.neighbors, "node", "follow"
        )
        copies, depth = self._unroll_within_limit(graph, root)

        algorithm = BeliefPropagation(graph, normalize=True)
        first_state = graph.variables[root][0]
        with error_path("model"):
            exact_marginal = compute_exact_inference(graph).marginals[root][first_state]
            message_history = run_flooding_iterations(algorithm, depth)
        trees = [[copy for copy in copies if copy.iteration <= k] for k in range(depth + 1)]
        copy_counts = [sum(copy.original == counted_node for copy in tree) for tree in trees]
        beliefs = [float(algorithm.compute_belief(messages, root)[0]) for messages in message_history]
        rows = []
        for iteration, tree in enumerate(trees):
            tree_result = compute_exact_inference(build_computation_tree(graph, tree))
            tree_marginal = tree_result.marginals[copies[0].name][first_state]
            rows.append(
                [
                    str(iteration),
                    str(copy_counts[iteration]),
                    f"{tree_marginal:.4f}",
                    f"{beliefs[iteration]:.4f}",
                ]
            )
        overlay = OverlayPanel({root: "root", counted_node: "focus"})
        graph_panel = replace(build_factor_graph_panel(model), title="The graph", overlay=overlay)
        positions = _compute_tree_layout(graph_panel, copies)
        event_latex = f"${format_assignment({root: first_state})}$"

        def build_frame(step: int) -> SceneFrame:
            table = TablePanel(
                f"The probability of {event_latex}",
                ["Round", f"Copies of ${format_symbol(counted_node)}$", "Exact on the tree", "Belief"],
                [TableRow(row, highlighted=k == step) for k, row in enumerate(rows[: step + 1])],
            )
            notes = [f"On the graph itself, {event_latex} has the exact marginal {exact_marginal:.4f}."]
            if step == depth < self.rounds:
                notes.append(f"One more round would take the tree past {MAX_TREE_NODES} nodes.")
            return SceneFrame(
                f"Step {step} of {depth}: "
                f"{copy_counts[step]} {'copy' if copy_counts[step] == 1 else 'copies'} of "
                f"${format_symbol(counted_node)}$, belief {beliefs[step]:.4f}",
                [
                    graph_panel,
                    _build_tree_panel(graph, trees[step], positions, counted_node, step),
                    table,
                    NotePanel(notes),
                ],
            )

        return Scene(
            main_panels=[],
            controls=[
                build_state_select("Root", "root", {name: name for name in graph.variables}, root),
                build_state_select("Count", "follow", {name: name for name in graph.neighbors}, counted_node),
            ],
            step_count=depth,
            build_frame=build_frame,
            help="Each step is one round of flooding. The root has a double outline.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: ComputationTreeState) -> ExportedModel:
        exported_state = ComputationTreeState(
            root=state.root or self.root, follow=state.follow or self.follow
        )
        return super().export_model(context, state)._replace(state=exported_state)

    def _unroll_within_limit(self, graph: FactorGraph, root: str) -> tuple[list[UnrolledNode], int]:
        """Return the nodes of all complete iterations within `MAX_TREE_NODES`, and the iteration count."""
        candidates = takewhile(lambda copy: copy.iteration <= self.rounds, unroll_graph(graph, root))
        copies = list(islice(candidates, MAX_TREE_NODES + 1))
        depth = copies[-1].iteration - 1 if len(copies) > MAX_TREE_NODES else self.rounds
        return [copy for copy in copies if copy.iteration <= depth], depth


def _choose_counted_node(graph: FactorGraph) -> str:
    """Return the first observed variable, or else the first factor with the smallest nonempty scope."""
    factors_by_degree = sorted(graph.factors, key=lambda name: len(graph.neighbors[name]) or MAX_TREE_NODES)
    return next(iter([*graph.evidence, *factors_by_degree, *graph.variables]))


def _compute_tree_layout(graph_panel: GraphPanel, copies: Sequence[UnrolledNode]) -> NodePositions:
    """Lay out the tree with its root on top, widening the spacing for labels beside nodes."""
    tree: nx.Graph[str] = nx.Graph((copy.parent or "", copy.name) for copy in copies)
    label_widths = [label.width for label in graph_panel.labels if label.style == "beside"]
    horizontal_spacing = HORIZONTAL_SPACING + max(label_widths, default=0) / PIXELS_PER_UNIT
    return {
        name: complex(horizontal_spacing * position.real, VERTICAL_SPACING * position.imag)
        for name, position in compute_subtree_layout(tree, "", copies[0].name).items()
    }


def _build_tree_panel(
    graph: FactorGraph, tree: Sequence[UnrolledNode], positions: NodePositions, counted_node: str, depth: int
) -> GraphPanel:
    """Build the panel of `tree`. `positions` is the deepest tree's layout, so nodes never move."""
    original_nodes = {node.name: node for node in build_graph_nodes(graph)}
    nodes: list[GraphNode] = [original_nodes[copy.original]._replace(name=copy.name) for copy in tree]
    counted_copies = [copy for copy in tree if copy.original == counted_node]
    overlay = OverlayPanel(
        {tree[0].name: "root"} | {copy.name: "focus" for copy in counted_copies},
        [
            MessageArrow(copy.name, copy.parent, "tint-0", str(k))
            for k, copy in enumerate(counted_copies, 1)
            if copy.parent
        ],
    )
    layers = [
        ", ".join(copy.original for copy in tree[1:] if copy.iteration == k) for k in range(1, depth + 1)
    ]
    return GraphPanel(
        nodes,
        [GraphEdge(copy.parent, copy.name) for copy in tree if copy.parent],
        positions,
        f"A tree with {tree[0].original} at its root."
        + "".join(f" Round {k} adds {names or 'nothing'}." for k, names in enumerate(layers, 1)),
        title="Its computation tree",
        overlay=overlay,
        bounding_points=tuple(positions.values()),
    )
