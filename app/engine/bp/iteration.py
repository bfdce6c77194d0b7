"""Iterations of loopy belief propagation: the order of their messages, and their residuals."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import heapify, heappop, heappush
from random import Random
from typing import Any, Literal, NamedTuple

from ..convergence import ConvergenceCriteria, DriftProbe, IterationDriver
from ..gaussian import density
from ..graphs.discrete import BipartiteGraph, DirectedEdge
from .derivation import DecimalVector, normalize_vector
from .stepping import AnyAlgorithm, MessageMap, MessagePassingAlgorithm

IterativeSchedule = Literal["flooding", "sequential", "random", "residual"]

# Gives the edges of one iteration. Its argument is a live view, which changes as messages are sent.
EdgeOrder = Callable[[Mapping[DirectedEdge, Any]], Iterable[DirectedEdge]]


def compute_message_change(old: Any, new: DecimalVector | density.Gaussian) -> float:
    """Compute the largest change in an entry of a normalized message. `old=None` stands for uniform."""
    if isinstance(new, density.Gaussian):
        return density.compute_gaussian_change(old, new)
    previous = [float(value) for value in normalize_vector(old)] if old else [1 / len(new)] * len(new)
    return max(abs(a - float(b)) for a, b in zip(previous, normalize_vector(new), strict=True))


def compute_message_residual(before: Mapping[DirectedEdge, Any], after: Mapping[DirectedEdge, Any]) -> float:
    """Compute the largest change in any message of `after`."""
    changes = (compute_message_change(before.get(edge), message) for edge, message in after.items())
    return max(changes, default=0.0)


def build_flooding_order(graph: BipartiteGraph) -> list[DirectedEdge]:
    """List all variable-to-factor edges, then all factor-to-variable edges."""
    from_variables = [
        DirectedEdge(variable, factor) for variable in graph.variables for factor in graph.neighbors[variable]
    ]
    return [*from_variables, *graph.edges]


def _build_sequential_order(graph: BipartiteGraph, factors: Iterable[str]) -> list[DirectedEdge]:
    """List each factor's incoming and then outgoing edges, so that later factors read updated messages."""
    edges = []
    for factor in factors:
        edges += [DirectedEdge(variable, factor) for variable in graph.neighbors[factor]]
        edges += [DirectedEdge(factor, variable) for variable in graph.neighbors[factor]]
    return edges


class _QueueEntry(NamedTuple):
    """A min-heap entry. The largest change comes first, and an unsent message wins a tie."""

    negated_change: float
    is_sent: bool
    edge: DirectedEdge


def _iter_residual_order(
    algorithm: AnyAlgorithm, messages: Mapping[DirectedEdge, Any]
) -> Iterator[DirectedEdge]:
    """Repeatedly yield the edge whose message would change most (Elidan, McGraw and Koller, 2006)."""
    edges = algorithm.directed_edges
    dependents: dict[DirectedEdge, list[DirectedEdge]] = {edge: [] for edge in edges}
    for edge in edges:
        for input_edge in algorithm.get_input_edges(edge):
            dependents[input_edge].append(edge)

    def build_entry(edge: DirectedEdge) -> _QueueEntry:
        change = compute_message_change(messages.get(edge), algorithm.compute_message(messages, edge))
        return _QueueEntry(-change, edge in messages, edge)

    current_entries = {edge: build_entry(edge) for edge in edges}
    queue = list(current_entries.values())
    heapify(queue)
    for _ in edges:
        while current_entries[queue[0].edge] is not queue[0]:
            heappop(queue)
        edge = queue[0].edge
        yield edge
        for affected in (edge, *dependents[edge]):
            current_entries[affected] = build_entry(affected)
            heappush(queue, current_entries[affected])


def build_edge_order(algorithm: AnyAlgorithm, schedule: IterativeSchedule, seed: int = 0) -> EdgeOrder:
    """Build the edge order of a schedule. Every iteration sends as many messages as there are edges."""
    graph = algorithm.graph
    if schedule == "residual":
        return lambda messages: _iter_residual_order(algorithm, messages)
    if schedule == "random":
        rng, factors = Random(seed), list(graph.factors)
        return lambda messages: _build_sequential_order(graph, rng.sample(factors, len(factors)))
    if schedule == "flooding":
        edges = build_flooding_order(graph)
    else:
        edges = _build_sequential_order(graph, graph.factors)
    return lambda messages: edges


class IterationResult(NamedTuple):
    """The messages after an iteration, and the largest change that it made."""

    messages: MessageMap
    residual: float


def generate_iterations(
    algorithm: MessagePassingAlgorithm, schedule: IterativeSchedule = "flooding", seed: int = 0
) -> Iterator[IterationResult]:
    """Yield the result of each iteration indefinitely, starting from unit messages."""
    order = build_edge_order(algorithm, schedule, seed)
    messages: dict[DirectedEdge, DecimalVector] = {}
    while True:
        previous = dict(messages)
        for edge in order(messages):
            messages[edge] = algorithm.compute_message(messages, edge)
        yield IterationResult(dict(messages), compute_message_residual(previous, messages))


class MessageIteration:
    """The latest `messages` of a schedule, and the `driver` that advances them."""

    def __init__(
        self,
        algorithm: MessagePassingAlgorithm,
        schedule: IterativeSchedule,
        criteria: ConvergenceCriteria,
        seed: int = 0,
    ) -> None:
        self.messages: MessageMap = {}
        self._results = generate_iterations(algorithm, schedule, seed)
        drift_probe = DriftProbe(lambda: self.messages, compute_message_residual)
        self.driver = IterationDriver(criteria, self._run_iteration, drift_probe)

    def _run_iteration(self) -> float:
        self.messages, residual = next(self._results)
        return residual
