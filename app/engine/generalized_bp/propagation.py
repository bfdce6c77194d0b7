"""Parent-to-child messages on a region graph, one at a time, for the stepper."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from ..bp.derivation import (
    DECIMAL_CONTEXT,
    ONE,
    ZERO,
    DecimalVector,
    Derivation,
    Operand,
    Summation,
    compute_row_indices,
    derive_sum_of_products,
    normalize_vector,
    sum_decimals,
)
from ..bp.propagation import BeliefPropagation
from ..bp.stepping import MessageMap
from ..graphs.discrete import DirectedEdge
from ..regions import RegionGraph, RegionLink


class DampedMessage(tuple[Decimal, ...]):
    """A damped message that also stores its undamped value."""

    undamped: DecimalVector


class _MessagePlan(NamedTuple):
    """The parts of a message update that are the same in every iteration."""

    summation: Summation
    tables: list[DecimalVector]
    numerator_edges: list[DirectedEdge]
    denominator_rows: dict[DirectedEdge, list[int]]  # each divisor's row for each entry of the message


def generate_region_names(regions: RegionGraph) -> list[str]:
    """Generate the names R1, R2, …, adding primes to the prefix until no node has one of them."""
    prefix = "R"
    while True:
        names = [f"{prefix}{number}" for number in range(1, len(regions.regions) + 1)]
        if regions.regions_by_node.keys().isdisjoint(names):
            return names
        prefix += "'"


class RegionPropagation:
    """Generalized belief propagation, as a `MessagePassingAlgorithm`.

    `damping` is the weight of a message's previous logarithm. Denominators use undamped messages, which come
    from smaller regions and so earlier in `directed_edges`. With damped ones, a 4×4 spin glass does not
    converge.
    """

    def __init__(self, regions: RegionGraph, damping: float = 0.5) -> None:
        self.regions, self.graph, self.damping = regions, regions.graph, Decimal(repr(damping))
        self.names = generate_region_names(regions)
        self.links = {
            DirectedEdge(self.names[parent], self.names[child]): (parent, child)
            for parent, child in reversed(regions.links)
        }
        self.directed_edges = list(self.links)
        self._scopes = [
            tuple(name for name in region.variables if name not in self.graph.evidence)
            for region in regions.regions
        ]
        self._belief_propagation = BeliefPropagation(self.graph)
        self._get_plan = cache(self._build_plan)

    def _get_edges(self, links: Iterable[RegionLink]) -> list[DirectedEdge]:
        return [DirectedEdge(self.names[parent], self.names[child]) for parent, child in links]

    def get_input_edges(self, edge: DirectedEdge) -> list[DirectedEdge]:
        """Return the edges in the numerator and the denominator of the update of `edge`."""
        link = self.links[edge]
        return self._get_edges(
            [*self.regions.get_numerator_links(link), *self.regions.get_denominator_links(link)]
        )

    def count_operations(self, edge: DirectedEdge) -> int:
        """Count the multiplications in the update of `edge`."""
        parent, _ = self.links[edge]
        operand_count = len(self.regions.regions[parent].factors) + len(self.get_input_edges(edge))
        return self.graph.count_entries(self._scopes[parent]) * operand_count

    def _get_message_scope(self, edge: DirectedEdge) -> tuple[str, ...]:
        _, child = self.links[edge]
        return self._scopes[child]

    def _get_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        return messages.get(edge) or (ONE,) * self.graph.count_entries(self._get_message_scope(edge))

    def build_message_operand(self, messages: MessageMap, edge: DirectedEdge) -> Operand:
        """Wrap the message on `edge` as an operand."""
        return Operand("message", edge, self._get_message_scope(edge), self._get_message(messages, edge))

    def _build_divisor_operand(self, messages: MessageMap, edge: DirectedEdge) -> Operand:
        operand = self.build_message_operand(messages, edge)
        return operand._replace(values=_get_undamped_values(operand.values))

    def _derive_marginal(
        self,
        result: Operand,
        region: int,
        factors: Iterable[str],
        messages: MessageMap,
        links: Iterable[RegionLink],
    ) -> Derivation:
        operands = (
            *map(self._belief_propagation.build_table_operand, factors),
            *(self.build_message_operand(messages, edge) for edge in self._get_edges(links)),
        )
        summed_variables = tuple(name for name in self._scopes[region] if name not in result.scope)
        return derive_sum_of_products(result, operands, summed_variables, self.graph)

    def _derive_numerator(self, messages: MessageMap, edge: DirectedEdge) -> Derivation:
        link = self.links[edge]
        parent, child = (self.regions.regions[index] for index in link)
        factors = [name for name in parent.factors if name not in child.factors]
        return self._derive_marginal(
            self.build_message_operand(messages, edge),
            link[0],
            factors,
            messages,
            self.regions.get_numerator_links(link),
        )

    def _build_plan(self, edge: DirectedEdge) -> _MessagePlan:
        link = self.links[edge]
        numerator = self._derive_numerator({}, edge)
        scope = numerator.result.scope
        operand_scopes = (operand.scope for operand in numerator.operands)
        return _MessagePlan(
            summation=Summation(scope, numerator.summed_variables, operand_scopes, self.graph),
            tables=[operand.values for operand in numerator.operands if operand.kind == "table"],
            numerator_edges=self._get_edges(self.regions.get_numerator_links(link)),
            denominator_rows={
                other: compute_row_indices(self._get_message_scope(other), scope, self.graph)
                for other in self._get_edges(self.regions.get_denominator_links(link))
            },
        )

    def _compute_unnormalized_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        """Compute the numerator's sum of products, divided by the denominator's messages."""
        summation, tables, numerator_edges, denominator_rows = self._get_plan(edge)
        totals = summation.compute_sums(
            [*tables, *(self._get_message(messages, other) for other in numerator_edges)]
        )
        for other, rows in denominator_rows.items():
            divisor = _get_undamped_values(self._get_message(messages, other))
            totals = tuple(
                [_divide_or_zero(value, divisor[row]) for value, row in zip(totals, rows, strict=True)]
            )
        return totals

    def compute_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        """Compute the next normalized and damped message on `edge`."""
        return self._apply_damping(
            normalize_vector(self._compute_unnormalized_message(messages, edge)),
            self._get_message(messages, edge),
        )

    def explain_message(self, messages: MessageMap, edge: DirectedEdge) -> Derivation:
        """Build the derivation of `compute_message`."""
        old, totals = (
            self.build_message_operand(messages, edge),
            self._compute_unnormalized_message(messages, edge),
        )
        return replace(
            self._derive_numerator(messages, edge),
            result=old._replace(values=self.compute_message(messages, edge)),
            divisors=tuple(
                self._build_divisor_operand(messages, other)
                for other in self._get_plan(edge).denominator_rows
            ),
            unnormalized_values=totals,
            normalizer=sum_decimals(totals) or None,
            damping_term=(self.damping, old.values) if self.damping else None,
            geometric_damping=True,
        )

    def _apply_damping(self, new: DecimalVector, old: DecimalVector) -> DecimalVector:
        if not self.damping:
            return new
        message = DampedMessage(
            normalize_vector(
                tuple(_interpolate_geometrically(a, b, self.damping) for a, b in zip(new, old, strict=True))
            )
        )
        message.undamped = new
        return message

    def _derive_belief(
        self, messages: MessageMap, name: str, scope: tuple[str, ...], region: int
    ) -> Derivation:
        result, factors = Operand("belief", (name,), scope, ()), self.regions.regions[region].factors
        derivation = self._derive_marginal(
            result, region, factors, messages, self.regions.get_belief_links(region)
        )
        return replace(
            derivation,
            result=result._replace(values=normalize_vector(derivation.unnormalized_values)),
            normalizer=sum_decimals(derivation.unnormalized_values) or None,
        )

    def explain_region_belief(self, messages: MessageMap, region: int) -> Derivation:
        """Build the derivation of a region's belief."""
        return self._derive_belief(messages, self.names[region], self._scopes[region], region)

    def explain_belief(self, messages: MessageMap, variable: str) -> Derivation:
        """Derive the belief of `variable` by marginalizing the smallest region that contains it."""
        if variable in self.graph.evidence:
            return self._derive_observed_belief(variable)
        return self._derive_belief(
            messages, variable, (variable,), self.regions.regions_by_node[variable][-1]
        )

    def _derive_observed_belief(self, variable: str) -> Derivation:
        evidence = Operand(
            "evidence", (variable,), (variable,), self._belief_propagation.get_evidence_mask(variable)
        )
        return derive_sum_of_products(evidence._replace(kind="belief"), (evidence,), (), self.graph)

    def compute_belief(self, messages: MessageMap, variable: str) -> DecimalVector:
        """Compute the normalized belief of `variable`."""
        return self.explain_belief(messages, variable).result.values

    def has_all_messages(self, messages: MessageMap, variable: str) -> bool:
        """Return whether every message that the belief of `variable` reads has been sent."""
        inputs = self.regions.get_belief_links(self.regions.regions_by_node[variable][-1])
        return all(edge in messages for edge in self._get_edges(inputs))


def _get_undamped_values(message: DecimalVector) -> DecimalVector:
    return getattr(message, "undamped", message)


def _divide_or_zero(value: Decimal, divisor: Decimal) -> Decimal:
    """Divide, except that a zero `divisor` excludes its state and so gives zero."""
    return DECIMAL_CONTEXT.divide(value, divisor) if divisor else ZERO


def _interpolate_geometrically(new: Decimal, old: Decimal, damping: Decimal) -> Decimal:
    """Compute new^(1 − damping) · old^damping."""
    if not new or not old:
        return ZERO
    ratio = DECIMAL_CONTEXT.divide(old, new)
    # A decimal power is a hundred times slower than a float power, so only extreme ratios use it.
    if abs(ratio.adjusted()) < 300:
        power = Decimal(float(ratio) ** float(damping))
    else:
        power = DECIMAL_CONTEXT.power(ratio, damping)
    return DECIMAL_CONTEXT.multiply(new, power)
