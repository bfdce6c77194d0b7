"""Belief propagation on tables, one message at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from functools import cached_property

from ...common.errors import ImpossibleEvidenceError
from ..graphs.discrete import DirectedEdge, FactorGraph
from .derivation import (
    DECIMAL_CONTEXT,
    ONE,
    ZERO,
    DecimalVector,
    Derivation,
    Operand,
    normalize_vector,
    sum_decimals,
)
from .rules import apply_factor_rule, apply_variable_rule
from .stepping import MessageMap


def multiply_messages(initial: DecimalVector, incoming: Sequence[DecimalVector]) -> DecimalVector:
    """Apply the variable rule in decimal arithmetic."""
    message = list(initial)
    with localcontext(DECIMAL_CONTEXT):
        apply_variable_rule(message, incoming)
    return tuple(message)


def compute_factor_message(
    table: DecimalVector, incoming: Sequence[DecimalVector], recipient: int, maximize: bool
) -> DecimalVector:
    """Apply the factor rule in decimal arithmetic. `recipient` is an index into `incoming`."""
    message = [ZERO] * len(incoming[recipient])
    with localcontext(DECIMAL_CONTEXT):
        apply_factor_rule(message, table, incoming, [len(other) for other in incoming], recipient, maximize)
    return tuple(message)


@dataclass(frozen=True, eq=False)
class BeliefPropagation:
    """Sum-product or max-product, as a `MessagePassingAlgorithm`.

    Attributes:
        graph: The model.
        maximize: Whether max replaces Σ.
        normalize: Whether messages sum to 1. Unnormalized messages carry Z, but grow without bound on cycles.
        damping: The weight of the previous value in a normalized factor message. A zero is not damped.
    """

    graph: FactorGraph
    maximize: bool = False
    normalize: bool = False
    damping: float = 0.0

    @property
    def directed_edges(self) -> tuple[DirectedEdge, ...]:
        """Each edge in both directions."""
        return self.graph.directed_edges

    @cached_property
    def tables(self) -> dict[str, DecimalVector]:
        """Each flattened table, as the shortest decimals that round to its floats."""
        return {
            name: tuple(Decimal(repr(value)) for value in factor.table.ravel().tolist())
            for name, factor in self.graph.factors.items()
        }

    @property
    def incoming_edges(self) -> Mapping[str, tuple[DirectedEdge, ...]]:
        """The edges directed into each node."""
        return self.graph.incoming_edges

    def get_input_edges(self, edge: DirectedEdge) -> list[DirectedEdge]:
        """Return the edges whose messages the update of `edge` reads."""
        return self.graph.get_input_edges(edge)

    def count_operations(self, edge: DirectedEdge) -> int:
        """Count the multiplications in the update of `edge`."""
        factor = self.graph.factors.get(edge.sender)
        entry_count = factor.table.size if factor else len(self.graph.variables[edge.sender])
        return entry_count * len(self.incoming_edges[edge.sender])

    def build_unit_message(self, variable: str) -> DecimalVector:
        """Build the all-ones message over `variable`."""
        return (ONE,) * len(self.graph.variables[variable])

    def get_evidence_mask(self, variable: str) -> DecimalVector:
        """Return 1 for each state that the evidence allows, and 0 for the others."""
        observed_state = self.graph.evidence.get(variable)
        if observed_state is None:
            return self.build_unit_message(variable)
        return tuple(ONE if state == observed_state else ZERO for state in self.graph.variables[variable])

    def get_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        """Return the message on `edge`, or the unit message if none has been sent."""
        return (
            messages[edge]
            if edge in messages
            else self.build_unit_message(self.graph.get_edge_variable(edge))
        )

    def compute_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        """Compute the next message on `edge`."""
        message = self._compute_unnormalized_message(messages, edge)
        if not self.normalize:
            return message
        damping_term = self._get_damping_term(messages, edge)
        if damping_term is None:
            return normalize_vector(message)
        damping, previous = damping_term
        with localcontext(DECIMAL_CONTEXT):
            return tuple(
                (1 - damping) * new + damping * old if new else new
                for new, old in zip(normalize_vector(message), previous, strict=True)
            )

    def _get_damping_term(
        self, messages: MessageMap, edge: DirectedEdge
    ) -> tuple[Decimal, DecimalVector] | None:
        if not (self.normalize and self.damping and edge.sender in self.graph.factors):
            return None
        previous = messages.get(edge) or normalize_vector(self.build_unit_message(edge.recipient))
        return Decimal(repr(self.damping)), previous

    def _compute_unnormalized_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        sender, recipient = edge
        if sender in self.graph.variables:
            return multiply_messages(
                self.get_evidence_mask(sender),
                [self.get_message(messages, other) for other in self.get_input_edges(edge)],
            )
        incoming = [self.get_message(messages, other) for other in self.incoming_edges[sender]]
        axis = self.graph.neighbors[sender].index(recipient)
        return compute_factor_message(self.tables[sender], incoming, axis, self.maximize)

    def compute_unnormalized_belief(self, messages: MessageMap, variable: str) -> DecimalVector:
        """Multiply the evidence mask of `variable` by the messages that it has received."""
        incoming = [messages[edge] for edge in self.incoming_edges[variable] if edge in messages]
        return multiply_messages(self.get_evidence_mask(variable), incoming)

    def compute_belief(self, messages: MessageMap, variable: str) -> DecimalVector:
        """Compute the normalized belief of `variable`."""
        return normalize_vector(self.compute_unnormalized_belief(messages, variable))

    def has_all_messages(self, messages: MessageMap, variable: str) -> bool:
        """Return whether `variable` has received a message from every neighbor."""
        return all(edge in messages for edge in self.incoming_edges[variable])

    def explain_message(self, messages: MessageMap, edge: DirectedEdge) -> Derivation:
        """Build the derivation of `compute_message`."""
        variable = self.graph.get_edge_variable(edge)
        factor = self.graph.factors.get(edge.sender)
        totals = self._compute_unnormalized_message(messages, edge)
        values = self.compute_message(messages, edge) if self.normalize else totals
        return Derivation(
            result=Operand("message", edge, (variable,), values),
            operands=self._build_operands(messages, edge.sender, self.get_input_edges(edge)),
            summed_variables=tuple(name for name in factor.scope if name != variable) if factor else (),
            states=self.graph.variables,
            maximize=self.maximize,
            unnormalized_values=totals,
            normalizer=(sum_decimals(totals) or None) if self.normalize else None,
            damping_term=self._get_damping_term(messages, edge),
        )

    def explain_belief(self, messages: MessageMap, variable: str) -> Derivation:
        """Build the derivation of `compute_belief`."""
        totals = self.compute_unnormalized_belief(messages, variable)
        return Derivation(
            result=Operand("belief", (variable,), (variable,), normalize_vector(totals)),
            operands=self._build_operands(messages, variable, self.incoming_edges[variable]),
            summed_variables=(),
            states=self.graph.variables,
            maximize=self.maximize,
            unnormalized_values=totals,
            normalizer=sum_decimals(totals) or None,
        )

    def build_message_operand(self, messages: MessageMap, edge: DirectedEdge) -> Operand:
        """Wrap the message on `edge` as an operand."""
        return Operand(
            "message", edge, (self.graph.get_edge_variable(edge),), self.get_message(messages, edge)
        )

    def build_table_operand(self, factor: str) -> Operand:
        """Wrap the table of `factor` as an operand."""
        return Operand("table", (factor,), self.graph.neighbors[factor], self.tables[factor])

    def _build_operands(
        self, messages: MessageMap, node: str, input_edges: Sequence[DirectedEdge]
    ) -> tuple[Operand, ...]:
        operands = tuple(self.build_message_operand(messages, edge) for edge in input_edges)
        if node in self.graph.factors:
            return (self.build_table_operand(node), *operands)
        if node in self.graph.evidence:
            return (Operand("evidence", (node,), (node,), self.get_evidence_mask(node)), *operands)
        return operands

    def compute_log_z(self, messages: MessageMap) -> float:
        """Compute ln Z = Σ_a ln Z_a + Σ_i ln Z_i − Σ_(i,a) ln Z_ia from converged messages at any scale.

        Each term sums the product of the functions that meet at a node or on an edge. The result is exact
        on a forest, and is the Bethe estimate otherwise. Max-product gives the maximum log weight instead.
        """
        combine = max if self.maximize else sum_decimals

        def combine_over_edge(edge: DirectedEdge, outgoing: DecimalVector) -> Decimal:
            return combine(multiply_messages(outgoing, [self.get_message(messages, edge.reverse)]))

        node_terms = [
            combine(self.compute_unnormalized_belief(messages, variable)) for variable in self.graph.variables
        ]
        for name, factor in self.graph.factors.items():
            if factor.scope:
                edge = DirectedEdge(name, factor.scope[0])
                node_terms.append(combine_over_edge(edge, self._compute_unnormalized_message(messages, edge)))
            else:
                node_terms.append(self.tables[name][0])
        edge_terms = [combine_over_edge(edge, self.get_message(messages, edge)) for edge in self.graph.edges]
        if not all(node_terms) or not all(edge_terms):
            raise ImpossibleEvidenceError
        node_sum = sum_decimals(map(DECIMAL_CONTEXT.ln, node_terms))
        edge_sum = sum_decimals(map(DECIMAL_CONTEXT.ln, edge_terms))
        return float(DECIMAL_CONTEXT.subtract(node_sum, edge_sum))
