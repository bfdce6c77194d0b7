"""Random parameters, tables and graphs with numbers that suit hand arithmetic."""

from collections.abc import Collection
from decimal import Decimal
from itertools import pairwise
from random import Random
from string import ascii_uppercase
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from ..common.errors import InputError
from ..engine.graphs.discrete import Factor, FactorGraph, Table
from ..markup.formula import Formula
from ..markup.settings import Settings

VariationKind = Literal["tables", "evidence", "tree", "graph"]

MAX_RANGE_STEPS = 1e15
MAX_TABLE_DRAWS = 10
TERNARY_FACTOR_PROBABILITY = 0.25


class ParameterRange(Settings):
    """Evenly spaced values, of which one is drawn."""

    start: Formula = Field(alias="from")
    """The smallest value."""
    to: Formula
    """The largest value."""
    step: Formula = Formula("1", (1.0,))
    """The gap between values."""

    @model_validator(mode="after")
    def _validate_bounds(self) -> Self:
        step = self.step.evaluate_scalar()
        if step <= 0:
            raise InputError(f"A range needs a `step` above zero, got {step:g}.", code="invalid-range-step")
        end, start = self.to.evaluate_scalar(), self.start.evaluate_scalar()
        if end < start:
            raise InputError(
                f"A range needs `from` no larger than `to`, got {start:g} and {end:g}.",
                code="descending-range",
            )
        if not (end - start) / step < MAX_RANGE_STEPS:
            raise InputError(
                f"This range has too many values. Use a larger `step` than {step:g}.", code="range-too-large"
            )
        return self

    @property
    def value_count(self) -> int:
        """The number of values in the range."""
        step_count = (self.to.evaluate_scalar() - self.start.evaluate_scalar()) / self.step.evaluate_scalar()
        return int(step_count + 1e-9) + 1

    def get_value(self, index: int) -> float:
        """Return `start + index * step`, in decimal arithmetic so that 3 × 0.1 is 0.3."""
        start = Decimal(repr(self.start.evaluate_scalar()))
        step = Decimal(repr(self.step.evaluate_scalar()))
        return float(start + index * step)

    def draw_value(self, rng: Random) -> float:
        """Draw one of the values uniformly."""
        return self.get_value(rng.randint(0, self.value_count - 1))


def _get_parameter_tag(value: object) -> str:
    if isinstance(value, list):
        return "(list)"
    return "(range)" if isinstance(value, dict | ParameterRange) else "(formula)"


ParameterSetting = Annotated[
    Annotated[list[Formula], Field(min_length=1), Tag("(list)")]
    | Annotated[ParameterRange, Tag("(range)")]
    | Annotated[Formula, Tag("(formula)")],
    Discriminator(_get_parameter_tag),
]


def draw_simple_table(table: Table, max_entry: int, rng: Random) -> Table:
    """Draw a table with the shape and the zeros of `table`.

    A hard constraint is returned unchanged. A conditional distribution gets multiples of 0.1, and any other
    table gets integers up to `max_entry`. Symmetric tables and uniform rows are avoided where possible.
    """
    is_hard_constraint = not table.all() and set(table.flat) <= {0, 1}
    if is_hard_constraint:
        return table
    row_length = table.shape[-1] if table.ndim else 1
    original_rows = table.reshape(-1, row_length).tolist()
    is_conditional = (
        table.ndim > 0 and row_length <= 10 and all(abs(sum(row) - 1) <= 1e-5 for row in original_rows)
    )
    for _ in range(MAX_TABLE_DRAWS):
        if is_conditional:
            rows = [_draw_probability_row(row, rng) for row in original_rows]
        else:
            rows = [_draw_integer_row(row, max_entry, rng) for row in original_rows]
        new_table = np.array(rows).reshape(table.shape)
        is_symmetric = new_table.ndim == 2 and rows == new_table.T.tolist()
        if not is_symmetric and all(len(set(row)) > 1 for row in rows):
            break
    return new_table


def _draw_integer_row(row: list[float], max_entry: int, rng: Random) -> list[float]:
    # Zeros consume a draw too. Skipping it would change the problem of every seed.
    values = [rng.randint(1, max_entry) for _ in row]
    return [float(value) if entry > 0 else 0.0 for entry, value in zip(row, values, strict=True)]


def _draw_probability_row(row: list[float], rng: Random) -> list[float]:
    """Partition ten tenths among the positive entries of `row`."""
    positive_count = sum(entry > 0 for entry in row)
    boundaries = sorted(rng.sample(range(1, 10), positive_count - 1))
    tenths = (high - low for low, high in pairwise([0, *boundaries, 10]))
    return [next(tenths) / 10 if entry > 0 else 0.0 for entry in row]


def generate_random_graph(
    variable_count: int, states: Collection[str], loop_count: int, rng: Random
) -> FactorGraph:
    """Generate a tree with `loop_count` extra pairwise factors and some unary ones. Tables are all ones."""
    variables = [f"x{number}" for number in rng.sample(range(1, variable_count + 1), variable_count)]
    scopes, connected_count = [], 1
    while connected_count < variable_count:
        can_add_two = variable_count - connected_count > 1 and variable_count > 3
        added_count = 2 if can_add_two and rng.random() < TERNARY_FACTOR_PROBABILITY else 1
        parent = rng.choice(variables[:connected_count])
        scopes.append(sorted([parent, *variables[connected_count : connected_count + added_count]]))
        connected_count += added_count
    scopes += [sorted(rng.sample(variables, 2)) for _ in range(loop_count)]
    unary_count = rng.randint(1, (variable_count + 1) // 2)
    scopes += [[variable] for variable in rng.sample(variables, unary_count)]
    factors = {
        f"f{letter}": Factor(scope, np.ones([len(states)] * len(scope)))
        for letter, scope in zip(ascii_uppercase, sorted(scopes), strict=False)
    }
    return FactorGraph(dict.fromkeys(sorted(variables), states), factors)


def randomize_tables(graph: FactorGraph, rng: Random) -> FactorGraph:
    """Replace each table of `graph` with one from `draw_simple_table`."""
    max_entry = 6 if len(graph.factors) < 4 else 4  # more factors make larger products
    return graph.with_tables(
        {name: draw_simple_table(factor.table, max_entry, rng) for name, factor in graph.factors.items()}
    )


def randomize_evidence(graph: FactorGraph, rng: Random) -> FactorGraph:
    """Draw new states for the observed variables or, if there are none, observe one at random."""
    observed = list(graph.evidence) or [rng.choice(list(graph.variables))]
    return graph.with_evidence({variable: rng.choice(graph.variables[variable]) for variable in observed})
