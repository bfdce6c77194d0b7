"""Message schedules, and traced runs that follow them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import networkx as nx

from ...common.errors import InputError, require_known_name
from ..convergence import (
    FOREST_TOLERANCE,
    STEPPED_DIVERGENCE_THRESHOLD,
    STEPPED_TOLERANCE,
    ConvergenceCriteria,
    DriftProbe,
    IterationDriver,
    TerminationStatus,
    is_diverging,
)
from ..graphs.discrete import BipartiteGraph, DirectedEdge, FactorGraph
from ..graphs.structure import count_loops, to_networkx
from .derivation import DecimalVector, Derivation
from .iteration import EdgeOrder, build_edge_order, compute_message_residual
from .stepping import MessagePassingAlgorithm, Trace, find_missing_inputs, find_ready_edges

Schedule = Literal["two-pass", "flooding", "sequential", "random", "residual", "by-hand"]

SINGLE_PASS_SCHEDULES = ("two-pass", "by-hand")  # these send each message once

DEFAULT_STEPPED_ITERATIONS = 100
MIN_POSITIVE_RESIDUAL = 1e-300  # stands for a change in a decimal message that a float cannot resolve


@dataclass(frozen=True, eq=False)
class ScheduleResult[M = DecimalVector, G: BipartiteGraph = FactorGraph, D = Derivation]:
    """A trace, its termination status, and the step at which each iteration ended."""

    trace: Trace[M, G, D]
    status: TerminationStatus
    iteration_end_steps: tuple[int, ...] = ()


def build_two_pass_order(graph: BipartiteGraph, root: str | None = None) -> list[DirectedEdge]:
    """Order the edges inward from the leaves to `root`, then outward.

    Every other component is rooted at its first node. In a component with cycles, only the trees attached
    to the cycles can send, and only inward.
    """
    roots = [require_known_name(root, graph.neighbors, "node", "root")] if root else []
    return build_tree_order(to_networkx(graph), roots)


def build_tree_order(network: nx.Graph[str], roots: Sequence[str] = ()) -> list[DirectedEdge]:
    """Order the edges of any undirected graph as `build_two_pass_order` does."""
    core = nx.k_core(network, 2)
    forest = network.copy()
    forest.remove_edges_from(core.edges)
    core_nodes = [node for node in forest if node in core]
    inward, outward, visited = [], [], set()
    for root in [*core_nodes, *roots, *forest]:
        if root in visited:
            continue
        for parent, child, direction in nx.dfs_labeled_edges(forest, root):
            visited.add(child)
            if parent == child:
                continue
            if direction == "reverse":
                inward.append(DirectedEdge(child, parent))
            elif direction == "forward" and root not in core:
                outward.append(DirectedEdge(parent, child))
    return inward + outward


def run_single_pass[M, G: BipartiteGraph, D](
    algorithm: MessagePassingAlgorithm[M, G, D],
    order: Sequence[DirectedEdge],
    overrides: Mapping[int, DirectedEdge] | None = None,
) -> ScheduleResult[M, G, D]:
    """Send each message of `order` once. `overrides` maps a zero-based step to the edge to send there."""
    overrides = overrides or {}
    trace = Trace(algorithm)
    trace.require_within_limits(order)
    known_edges = set(algorithm.directed_edges)
    unsent_edges = (edge for edge in order if edge not in trace.latest)
    while edge := overrides.get(len(trace.moves)) or next(unsent_edges, None):
        if edge not in known_edges or find_missing_inputs(algorithm, trace.latest, edge):
            raise InputError(
                f"The message from {edge.sender} to {edge.recipient} is not ready.", code="message-not-ready"
            )
        trace.send_message(edge)
    if len(trace.latest) == len(algorithm.directed_edges):
        return ScheduleResult(trace, "complete")
    return ScheduleResult(trace, "open" if find_ready_edges(algorithm, trace.latest) else "stalled")


def run_iterations[M, G: BipartiteGraph, D](
    algorithm: MessagePassingAlgorithm[M, G, D],
    order: EdgeOrder,
    tolerance: float,
    max_iterations: int,
    overrides: Mapping[int, DirectedEdge] | None = None,
) -> ScheduleResult[M, G, D]:
    """Trace iterations until convergence, divergence, `max_iterations` or the limits of a `Trace`.

    `tolerance` bounds the change that the trace shows, so it is not scaled for damping. `overrides` maps a
    zero-based step to an extra edge to send there.
    """
    overrides = overrides or {}
    trace = Trace(algorithm)
    trace.require_within_limits(algorithm.directed_edges)
    end_steps: list[int] = []

    def send_overrides() -> None:
        while edge := overrides.get(len(trace.moves)):
            trace.send_message(edge)

    def run_iteration() -> float:
        previous = dict(trace.latest)
        for edge in order(trace.latest):
            send_overrides()
            trace.send_message(edge)
        end_steps.append(len(trace.moves))
        residual = compute_message_residual(previous, trace.latest)
        if residual == 0 and tolerance == 0 and previous != trace.latest:
            return MIN_POSITIVE_RESIDUAL
        return residual

    def is_growing(residuals: Sequence[float]) -> bool:
        return is_diverging(residuals) and count_loops(algorithm.graph) > 0

    def has_budget() -> bool:
        return max_iterations > 0 and trace.fits_limits([*algorithm.directed_edges, *overrides.values()])

    driver = IterationDriver(
        ConvergenceCriteria(iterations=max(1, max_iterations), tolerance=tolerance),
        run_iteration,
        DriftProbe(lambda: trace.get_messages_after(len(trace.moves)), compute_message_residual),
        has_diverged=lambda residuals: residuals[-1] > STEPPED_DIVERGENCE_THRESHOLD and is_growing(residuals),
        has_budget=has_budget,
    )
    status = driver.run_to_termination()
    send_overrides()
    # A stepped run reports the trend, whether or not it has reached the divergence threshold.
    if is_growing(driver.residuals) and driver.residuals[-1] > tolerance:
        status = "diverging"
    return ScheduleResult(trace, status, tuple(end_steps))


def choose_default_schedule(graph: BipartiteGraph) -> Schedule:
    """Choose two passes for a forest, and flooding for a graph with cycles."""
    return "flooding" if count_loops(graph) else "two-pass"


def run_schedule[M, G: BipartiteGraph, D](
    algorithm: MessagePassingAlgorithm[M, G, D],
    schedule: Schedule,
    *,
    root: str | None = None,
    max_iterations: int = DEFAULT_STEPPED_ITERATIONS,
    overrides: Mapping[int, DirectedEdge] | None = None,
) -> ScheduleResult[M, G, D]:
    """Trace belief propagation on a factor graph under the named schedule."""
    graph = algorithm.graph
    if schedule == "two-pass":
        return run_single_pass(algorithm, build_two_pass_order(graph, root), overrides)
    if schedule == "by-hand":
        return run_single_pass(algorithm, [], overrides)
    converges_exactly = not count_loops(graph) and not getattr(algorithm, "damping", 0)
    tolerance = FOREST_TOLERANCE if converges_exactly else STEPPED_TOLERANCE
    order = build_edge_order(algorithm, schedule)
    return run_iterations(algorithm, order, tolerance, max_iterations, overrides)
