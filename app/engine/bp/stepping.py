"""The interface between an algorithm and the stepper, and the trace of a run."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Final, Protocol, override

from ...common.errors import TooLargeError
from ..graphs.discrete import BipartiteGraph, DirectedEdge, FactorGraph
from .derivation import DecimalVector, Derivation

MAX_MESSAGES = 10_000
MAX_OPERATIONS = 2**21

# The state of an algorithm: the latest message on each directed edge. It is initially empty.
MessageMap = Mapping[DirectedEdge, DecimalVector]


class MessagePassingAlgorithm[M = DecimalVector, G: BipartiteGraph = FactorGraph, D = Derivation](Protocol):
    """An algorithm that advances one message at a time.

    M, G and D are the types of its messages, graph and derivations. The defaults are for discrete models.
    """

    @property
    def graph(self) -> G:
        """The model whose beliefs it computes."""

    @property
    def directed_edges(self) -> Sequence[DirectedEdge]:
        """The edges that carry its messages."""

    def get_input_edges(self, edge: DirectedEdge) -> Sequence[DirectedEdge]:
        """Return the edges whose messages the update of `edge` reads."""

    def count_operations(self, edge: DirectedEdge) -> int:
        """Count the multiplications in the update of `edge`."""

    def compute_message(self, messages: Mapping[DirectedEdge, M], edge: DirectedEdge) -> M:
        """Compute the next message on `edge`. An unsent input counts as the unit message."""

    def explain_message(self, messages: Mapping[DirectedEdge, M], edge: DirectedEdge) -> D:
        """Build the derivation of `compute_message`."""

    def compute_belief(self, messages: Mapping[DirectedEdge, M], variable: str) -> M:
        """Compute the normalized belief of `variable`. It is all zeros if the messages are contradictory."""

    def explain_belief(self, messages: Mapping[DirectedEdge, M], variable: str) -> D:
        """Build the derivation of `compute_belief`."""

    def has_all_messages(self, messages: Mapping[DirectedEdge, M], variable: str) -> bool:
        """Return whether every message that the belief of `variable` reads has been sent."""


AnyAlgorithm = MessagePassingAlgorithm[Any, BipartiteGraph, object]


def find_missing_inputs[M](
    algorithm: MessagePassingAlgorithm[M, BipartiteGraph, object],
    messages: Mapping[DirectedEdge, M],
    edge: DirectedEdge,
) -> list[DirectedEdge]:
    """List the input edges of `edge` that have no message yet."""
    return [input_edge for input_edge in algorithm.get_input_edges(edge) if input_edge not in messages]


def find_ready_edges[M](
    algorithm: MessagePassingAlgorithm[M, BipartiteGraph, object], messages: Mapping[DirectedEdge, M]
) -> list[DirectedEdge]:
    """List the edges that have no message yet, but whose input edges all have one."""
    return [
        edge
        for edge in algorithm.directed_edges
        if edge not in messages
        and all(input_edge in messages for input_edge in algorithm.get_input_edges(edge))
    ]


class Trace[M = DecimalVector, G: BipartiteGraph = FactorGraph, D = Derivation]:
    """The record of a run, which gives the state at any step without recomputation.

    Attributes:
        moves: The edge of each step.
        messages: The message of each step.
        latest: The latest message on each edge.
        steps_by_edge: The zero-based steps at which each edge was updated.
        operation_count: The number of multiplications so far.
    """

    def __init__(self, algorithm: MessagePassingAlgorithm[M, G, D]) -> None:
        self.algorithm: Final = algorithm
        self.moves: list[DirectedEdge] = []
        self.messages: list[M] = []
        self.latest: dict[DirectedEdge, M] = {}
        self.steps_by_edge: dict[DirectedEdge, list[int]] = {}
        self.operation_count = 0
        self._count_operations = cache(algorithm.count_operations)

    def fits_limits(self, edges: Sequence[DirectedEdge]) -> bool:
        """Return whether sending on `edges` would stay within `MAX_MESSAGES` and `MAX_OPERATIONS`."""
        operations = self.operation_count + sum(map(self._count_operations, edges))
        return len(self.moves) + len(edges) <= MAX_MESSAGES and operations <= MAX_OPERATIONS

    def require_within_limits(self, edges: Sequence[DirectedEdge]) -> None:
        """Raise a `TooLargeError` unless `edges` fit the limits."""
        if not self.fits_limits(edges):
            raise TooLargeError(
                f"A stepped run is limited to {MAX_MESSAGES:,} messages and {MAX_OPERATIONS:,} "
                "multiplications. Use a smaller model, or `factortutor infer`.",
                code="trace-too-large",
            )

    def send_message(self, edge: DirectedEdge) -> None:
        """Compute and record the next message on `edge`."""
        self.require_within_limits([edge])
        self.operation_count += self._count_operations(edge)
        self.latest[edge] = message = self.algorithm.compute_message(self.latest, edge)
        self.steps_by_edge.setdefault(edge, []).append(len(self.moves))
        self.moves.append(edge)
        self.messages.append(message)

    def get_messages_after(self, step: int) -> Mapping[DirectedEdge, M]:
        """Return a view of the state after the first `step` messages."""
        return _MessageSnapshot(self, step)

    def explain_step(self, step: int) -> D:
        """Build the derivation of the message at the one-based `step`."""
        return self.algorithm.explain_message(self.get_messages_after(step - 1), self.moves[step - 1])


class _MessageSnapshot[M](Mapping[DirectedEdge, M]):
    def __init__(self, trace: Trace[M, Any, Any], step: int) -> None:
        self._steps_by_edge, self._messages, self._step = trace.steps_by_edge, trace.messages, step

    @override
    def __getitem__(self, edge: DirectedEdge) -> M:
        steps = self._steps_by_edge[edge]
        if send_count := bisect_left(steps, self._step):
            return self._messages[steps[send_count - 1]]
        raise KeyError(edge)

    @override
    def __contains__(self, edge: object) -> bool:
        return (
            isinstance(edge, DirectedEdge)
            and edge in self._steps_by_edge
            and self._steps_by_edge[edge][0] < self._step
        )

    @override
    def __iter__(self) -> Iterator[DirectedEdge]:
        return (edge for edge, steps in self._steps_by_edge.items() if steps[0] < self._step)

    @override
    def __len__(self) -> int:
        return sum(1 for _ in self)
