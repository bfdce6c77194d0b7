"""Derivations: the arithmetic of a message or a belief, as data that a page can display."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import reduce
from itertools import product
from typing import Literal, NamedTuple

from ..graphs.discrete import FactorGraph

DecimalVector = tuple[Decimal, ...]

# Exponents reach ±10^18, so no product that fits in memory underflows or overflows.
DECIMAL_CONTEXT = Context(prec=28, Emin=MIN_EMIN, Emax=MAX_EMAX)
ZERO, ONE = Decimal(0), Decimal(1)


class Operand(NamedTuple):
    """A named function of the variables in `scope`, with `values` in row-major order."""

    kind: Literal["table", "message", "evidence", "belief", "marginal"]
    names: tuple[str, ...]  # the factor; the sender and the recipient; or the variable
    scope: tuple[str, ...]
    values: DecimalVector


class ProductTerm(NamedTuple):
    """One term of a sum: the states of the summed variables, each operand's value, and their product."""

    states: tuple[str, ...]
    values: DecimalVector
    product: Decimal


@dataclass(frozen=True, eq=False)
class Derivation:
    """The equation result = (1 / normalizer) Σ_summed ∏ operands, where max may replace Σ."""

    result: Operand
    operands: tuple[Operand, ...]
    summed_variables: tuple[str, ...]
    states: Mapping[str, tuple[str, ...]]
    maximize: bool
    unnormalized_values: DecimalVector  # the result before normalization
    normalizer: Decimal | None
    fixed_states: Mapping[str, str] = field(default_factory=dict)  # observed variables that are not summed
    damping_term: tuple[Decimal, DecimalVector] | None = None  # the damping and the previous message
    divisors: tuple[Operand, ...] = ()  # messages over the result's variables, by which each sum is divided
    geometric_damping: bool = False  # whether damping mixes logarithms

    @property
    def inputs(self) -> tuple[Operand, ...]:
        """The operands, followed by the divisors."""
        return self.operands + self.divisors

    def get_divisor_values(self, entry: tuple[str, ...]) -> DecimalVector:
        """Return each divisor's value at one entry of the result."""
        assignment = dict(zip(self.result.scope, entry, strict=True))
        return tuple(self._get_operand_value(divisor, assignment) for divisor in self.divisors)

    def iter_entries(self) -> Iterator[tuple[str, ...]]:
        """Iterate over the joint states of the result's scope, in row-major order."""
        return product(*(self.states[name] for name in self.result.scope))

    def iter_terms(self, entry: tuple[str, ...]) -> Iterator[ProductTerm]:
        """Yield the terms whose sum or maximum is one entry of the result."""
        for states in product(*(self.states[name] for name in self.summed_variables)):
            assignment = dict(
                zip(self.result.scope + self.summed_variables, entry + states, strict=True),
                **self.fixed_states,
            )
            values = tuple(self._get_operand_value(operand, assignment) for operand in self.operands)
            yield ProductTerm(states, values, reduce(DECIMAL_CONTEXT.multiply, values, ONE))

    def _get_operand_value(self, operand: Operand, assignment: Mapping[str, str]) -> Decimal:
        row = 0
        for name in operand.scope:
            row = row * len(self.states[name]) + self.states[name].index(assignment[name])
        return operand.values[row]


class Summation:
    """Precomputed indices for Σ_summed ∏ operands, reusable while the operands' scopes stay the same.

    An observed variable that is neither kept nor summed is fixed at its observed state.
    """

    def __init__(
        self,
        kept_variables: tuple[str, ...],
        summed_variables: tuple[str, ...],
        scopes: Iterable[tuple[str, ...]],
        graph: FactorGraph,
    ) -> None:
        self.terms_per_entry = graph.count_entries(summed_variables)
        self.term_count = graph.count_entries(kept_variables + summed_variables)
        self.row_indices = [
            compute_row_indices(scope, kept_variables + summed_variables, graph) for scope in scopes
        ]

    def compute_sums(self, operands: Iterable[DecimalVector], maximize: bool = False) -> DecimalVector:
        """Compute the sum, or the maximum, for each joint state of the kept variables."""
        terms = [ONE] * self.term_count
        for values, rows in zip(operands, self.row_indices, strict=True):
            terms = list(map(DECIMAL_CONTEXT.multiply, terms, map(values.__getitem__, rows), strict=True))
        combine = max if maximize else sum_decimals
        starts = range(0, self.term_count, self.terms_per_entry)
        return tuple([combine(terms[start : start + self.terms_per_entry]) for start in starts])


def compute_row_indices(scope: tuple[str, ...], variables: tuple[str, ...], graph: FactorGraph) -> list[int]:
    """Map each joint state of `variables` to a row of a table over `scope`.

    The variables of `scope` that are not in `variables` must be observed.
    """
    strides = {name: graph.count_entries(scope[axis + 1 :]) for axis, name in enumerate(scope)}
    observed_variables = (name for name in scope if name not in variables)
    rows = [
        sum(strides[name] * graph.variables[name].index(graph.evidence[name]) for name in observed_variables)
    ]
    for name in variables:
        offsets = [strides.get(name, 0) * state for state in range(len(graph.variables[name]))]
        rows = [row + offset for row in rows for offset in offsets]
    return rows


def derive_sum_of_products(
    result: Operand,
    operands: tuple[Operand, ...],
    summed_variables: tuple[str, ...],
    graph: FactorGraph,
    maximize: bool = False,
) -> Derivation:
    """Derive the values of `result`. Observed variables outside its scope are fixed at their states."""
    summation = Summation(result.scope, summed_variables, (operand.scope for operand in operands), graph)
    totals = summation.compute_sums((operand.values for operand in operands), maximize)
    fixed_states = {name: state for name, state in graph.evidence.items() if name not in result.scope}
    result = result._replace(values=totals)
    return Derivation(
        result, operands, summed_variables, graph.variables, maximize, totals, None, fixed_states
    )


def sum_decimals(values: Iterable[Decimal]) -> Decimal:
    """Sum `values` in `DECIMAL_CONTEXT`."""
    return reduce(DECIMAL_CONTEXT.add, values, ZERO)


def normalize_vector(values: DecimalVector) -> DecimalVector:
    """Scale `values` to sum to 1. An all-zero vector, which marks a contradiction, is returned unchanged."""
    total = sum_decimals(values)
    return tuple([DECIMAL_CONTEXT.divide(value, total) for value in values]) if total else values
