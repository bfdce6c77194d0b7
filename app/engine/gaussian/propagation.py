"""Belief propagation on linear-Gaussian factors, one message at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...common.errors import InputError
from ..bp.schedules import DEFAULT_STEPPED_ITERATIONS, choose_default_schedule, run_schedule
from ..graphs.discrete import DirectedEdge
from .density import (
    ContradictionError,
    Gaussian,
    LinearObservation,
    Moments,
    apply_gaussian_factor_rule,
    apply_gaussian_variable_rule,
    damp_gaussian,
)
from .graph import GaussianGraph, LinearFactor

GaussianMessageMap = Mapping[DirectedEdge, Gaussian]


class GaussianDerivation(NamedTuple):
    """The operands and result of a message or belief: an integral if `factor` is set, or else a product."""

    names: tuple[str, ...]  # the sender and the recipient of a message, or the variable of a belief
    variable: str
    inputs: GaussianMessageMap
    factor: LinearFactor | None
    evidence_message: Gaussian | None
    undamped: Gaussian
    result: Gaussian

    @property
    def is_scalar(self) -> bool:
        """Whether every variable and equation involved is scalar."""
        return self.factor.is_scalar if self.factor else self.result.size == 1

    @property
    def residual_moments(self) -> Moments | None:
        """The moments of the recipient's term in the factor's equation: y − Σ A μ, and R + Σ A V Aᵀ.

        It is `None` unless there is a factor, and every input has a mean and a finite covariance.
        """
        if not self.factor:
            return None
        if not all(message.is_consistent and message.moments.is_proper for message in self.inputs.values()):
            return None
        mean, covariance = self.factor.value, self.factor.noise
        for edge, message in self.inputs.items():
            gain = self.factor.gains[edge.sender]
            mean = mean - gain @ message.moments.mean
            covariance = covariance + gain @ message.moments.covariance @ gain.T
        return Moments(mean, covariance)


@dataclass(frozen=True, eq=False)
class GaussianPropagation:
    """Sum-product with integrals for sums, as a `MessagePassingAlgorithm`. An unsent message is flat.

    Attributes:
        graph: The model.
        damping: The fraction of its previous mean that a factor's message keeps.
    """

    graph: GaussianGraph
    damping: float = 0.0

    @property
    def directed_edges(self) -> tuple[DirectedEdge, ...]:
        """Both directions of every edge."""
        return self.graph.directed_edges

    def get_input_edges(self, edge: DirectedEdge) -> list[DirectedEdge]:
        """Return the edges whose messages the message on `edge` depends on."""
        return self.graph.get_input_edges(edge)

    def count_operations(self, edge: DirectedEdge) -> int:
        """Estimate the multiplications for the message on `edge`."""
        if factor := self.graph.factors.get(edge.sender):
            return len(factor.observations) * len(factor.observations[0].gains) ** 2
        return len(self.graph.neighbors[edge.sender]) * self.graph.variables[edge.sender] ** 3

    def get_message(self, messages: GaussianMessageMap, edge: DirectedEdge) -> Gaussian:
        """Return the current message on `edge`, which is flat if none has been sent."""
        if edge in messages:
            return messages[edge]
        return Gaussian(self.graph.variables[self.graph.get_edge_variable(edge)])

    def compute_message(self, messages: GaussianMessageMap, edge: DirectedEdge) -> Gaussian:
        """Compute the next message on `edge`, with damping."""
        message = self._compute_undamped_message(messages, edge)
        if self.damping and edge.sender in self.graph.factors:
            return damp_gaussian(self.get_message(messages, edge), message, self.damping)
        return message

    def compute_belief(self, messages: GaussianMessageMap, variable: str) -> Gaussian:
        """Multiply the evidence on `variable` by all its incoming messages."""
        return self._multiply_inputs(messages, variable, self.graph.incoming_edges[variable])

    def has_all_messages(self, messages: GaussianMessageMap, variable: str) -> bool:
        """Return whether every factor of `variable` has sent it a message."""
        return all(edge in messages for edge in self.graph.incoming_edges[variable])

    def explain_message(self, messages: GaussianMessageMap, edge: DirectedEdge) -> GaussianDerivation:
        """Return the derivation of the next message on `edge`."""
        undamped = self._compute_undamped_message(messages, edge)
        derivation = self._build_derivation(messages, edge, self.get_input_edges(edge), undamped)
        return derivation._replace(result=self.compute_message(messages, edge))

    def explain_belief(self, messages: GaussianMessageMap, variable: str) -> GaussianDerivation:
        """Return the derivation of the belief of `variable`."""
        belief = self.compute_belief(messages, variable)
        return self._build_derivation(messages, (variable,), self.graph.incoming_edges[variable], belief)

    @cached_property
    def _relation_cache(self) -> dict[DirectedEdge, list[LinearObservation]]:
        """For each edge out of a factor, the factor's observations with the recipient's gains last."""
        return {}

    def _compute_undamped_message(self, messages: GaussianMessageMap, edge: DirectedEdge) -> Gaussian:
        input_edges = self.get_input_edges(edge)
        if edge.sender in self.graph.variables:
            return self._multiply_inputs(messages, edge.sender, input_edges)
        if edge not in self._relation_cache:
            order = [*(input_edge.sender for input_edge in input_edges), edge.recipient]
            self._relation_cache[edge] = self.graph.factors[edge.sender].reorder_observations(order)
        incoming = [self.get_message(messages, input_edge) for input_edge in input_edges]
        size = self.graph.variables[edge.recipient]
        return apply_gaussian_factor_rule(self._relation_cache[edge], incoming, size)

    def _multiply_inputs(
        self, messages: GaussianMessageMap, variable: str, input_edges: Sequence[DirectedEdge]
    ) -> Gaussian:
        incoming = [
            self.graph.get_evidence_message(variable),
            *(messages[edge] for edge in input_edges if edge in messages),
        ]
        return apply_gaussian_variable_rule(self.graph.variables[variable], incoming)

    def _build_derivation(
        self,
        messages: GaussianMessageMap,
        names: tuple[str, ...],
        input_edges: Sequence[DirectedEdge],
        result: Gaussian,
    ) -> GaussianDerivation:
        node = names[0]
        factor = self.graph.factors.get(node)
        return GaussianDerivation(
            names,
            variable=names[-1] if factor else node,
            inputs={edge: self.get_message(messages, edge) for edge in input_edges},
            factor=factor,
            evidence_message=self.graph.get_evidence_message(node) if node in self.graph.evidence else None,
            undamped=result,
            result=result,
        )


@lru_cache(maxsize=64)
def compute_converged_messages(
    graph: GaussianGraph, max_iterations: int = DEFAULT_STEPPED_ITERATIONS
) -> GaussianMessageMap:
    """Compute the final messages: by two passes on a forest, or by flooding on a graph with cycles.

    Raises:
        ContradictionError: The hard constraints have no solution.
        InputError: Flooding diverges, or does not converge within `max_iterations`.
    """
    algorithm = GaussianPropagation(graph)
    result = run_schedule(algorithm, choose_default_schedule(graph), max_iterations=max_iterations)
    messages = result.trace.latest
    if not all(algorithm.compute_belief(messages, name).is_consistent for name in graph.variables):
        raise ContradictionError
    if result.status == "diverging":
        raise InputError(
            "Belief propagation diverges on this model, so it has no final messages.", code="diverged"
        )
    if result.status not in ("complete", "converged"):
        raise InputError(
            f"Belief propagation does not converge in {max_iterations} iterations on this model, "
            "so it has no final messages.",
            code="not-converged",
        )
    return messages
