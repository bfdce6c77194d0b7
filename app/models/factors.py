"""The settings of one discrete factor: a nested table, labeled rows, a formula or a named kind."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, WithJsonSchema, model_validator

from ..common.errors import InputError, TooLargeError, error_path, require_known_name
from ..engine.graphs.discrete import Factor, Table
from ..markup.formula import NUMBER_PATTERN, Formula, NamedValues
from ..markup.settings import Name, Settings

MAX_TABLE_ENTRIES = 2**22
MAX_TABLE_AXES = 32
MAX_FORMULA_OPERATIONS = 2**27
PROBABILITY_SUM_TOLERANCE = 1e-6

# For each variable, a mapping from each state to its numeric value, if it has one.
ValuedDomains = Mapping[str, Mapping[str, float | None]]
TableEntries = Annotated[Any, WithJsonSchema({"type": ["array", "number", "string"]})]


class TableSettings(Settings):
    """The values of a factor, given in exactly one way."""

    table: TableEntries = None
    """Nested lists: table[i][j] is the value at state i of the first variable and state j of the second."""
    rows: dict[Name, TableEntries] | None = None
    """Values labelled by their states, in any order: `0 1: 0.3`. A label may stop short and give a list."""
    otherwise: Formula | None = None
    """The value of every entry that `rows` omits."""
    formula: Formula | None = None
    """A formula in the factor's variables, such as exp(J * x1 * x2)."""
    kind: Literal["equality", "parity", "all-different", "bsc"] | None = None
    """A named factor."""
    crossover: Formula | None = None
    """The probability that a `bsc` flips its bit."""

    @model_validator(mode="after")
    def _validate_value_source(self) -> Self:
        if sum(source is not None for source in (self.table, self.rows, self.formula, self.kind)) != 1:
            raise InputError(
                "Give this factor exactly one of `table`, `rows`, `formula` and `kind`.",
                code="factor-source-count",
            )
        if (self.kind == "bsc") != (self.crossover is not None):
            raise InputError(
                "`kind: bsc` and `crossover` go together. Give both, or neither.", code="crossover-mismatch"
            )
        if self.otherwise and self.rows is None:
            raise InputError(
                "`otherwise` completes `rows`. Remove it, or use `rows`.",
                code="otherwise-without-rows",
                key_path=("otherwise",),
            )
        return self

    def build_table(self, domains: ValuedDomains, constants: NamedValues) -> Table:
        """Build the table, with one axis for each variable of `domains`, in order."""
        shape = _get_table_shape(domains)
        if math.prod(shape) > MAX_TABLE_ENTRIES or len(shape) > MAX_TABLE_AXES:
            raise TooLargeError(
                f"This table is past the limit of {MAX_TABLE_ENTRIES:,} entries or {MAX_TABLE_AXES} "
                "variables.",
                code="table-too-large",
            )
        if self.formula:
            with error_path("formula"):
                return _build_formula_table(self.formula, domains, constants)
        if self.kind == "parity":
            return _build_parity_table(domains)
        if self.crossover is not None:
            return _build_bsc_table(self.crossover, domains, constants)
        if self.kind:
            return _build_comparison_table(domains, all_different=self.kind == "all-different")
        if self.rows is not None:
            return self._build_table_from_rows(self.rows, domains, constants)
        with error_path("table"):
            return np.array(_evaluate_nested_entries(self.table, list(domains.items()), constants))

    def _build_table_from_rows(
        self, rows: Mapping[str, Any], domains: ValuedDomains, constants: NamedValues
    ) -> Table:
        table = np.full(_get_table_shape(domains), np.nan)
        axes = list(domains.items())
        state_indices = {name: {state: index for index, state in enumerate(states)} for name, states in axes}
        for label, entries in rows.items():
            with error_path("rows", label):
                index = _parse_row_label(label, state_indices)
                if not np.isnan(table[index]).all():
                    raise InputError(
                        "An earlier row already gives this entry. Remove one of them.", code="duplicate-row"
                    )
                table[index] = _evaluate_nested_entries(entries, axes[len(index) :], constants)
        is_missing = np.isnan(table)
        if not is_missing.any():
            return table
        if not self.otherwise:
            first_missing = np.unravel_index(is_missing.argmax(), table.shape)
            label = " ".join(
                list(states)[index] for states, index in zip(domains.values(), first_missing, strict=True)
            )
            raise InputError(
                f"The row '{label}' is missing. Add it, or add `otherwise: 0`.",
                code="missing-row",
                key_path=("rows",),
            )
        with error_path("otherwise"):
            table[is_missing] = _evaluate_table_entry(self.otherwise.source, constants)
        return table


class FactorSettings(TableSettings):
    """One factor: its variables and its values."""

    over: list[Name] | None = None
    """The factor's variables, in the order of its table's axes."""
    of: Name | None = None
    """Instead of `over`: the variable of a conditional distribution. It is the table's last axis."""
    given: list[Name] = Field(default_factory=list)
    """The variables that `of` is conditioned on."""

    @model_validator(mode="after")
    def _validate_scope_keys(self) -> Self:
        if (self.over is None) == (self.of is None) or (self.given and self.of is None):
            raise InputError(
                "Name this factor's variables with `over: [x, y]`, or with `of: y` and `given: [x]`.",
                code="invalid-scope",
            )
        return self

    def build_factor(self, domains: ValuedDomains, constants: NamedValues) -> Factor:
        """Build the factor. `domains` has all of the model's variables."""
        scope = [*self.given, self.of] if self.of else self.over or []
        list_key = "given" if self.of else "over"
        for index, name in enumerate(scope):
            key_path = ("of",) if name == self.of else (list_key, index)
            require_known_name(name, domains, "variable", *key_path)
            if name in scope[:index]:
                raise InputError(
                    f"'{name}' is listed twice. List each variable once.",
                    code="duplicate-variable",
                    key_path=key_path,
                )
        table = self.build_table({name: domains[name] for name in scope}, constants)
        if self.of:
            self._validate_normalization(table, domains)
        return Factor(scope, table)

    def _validate_normalization(self, table: Table, domains: ValuedDomains) -> None:
        with np.errstate(over="ignore"):  # an infinite sum fails the comparison too
            totals = table.sum(axis=-1)
        if not (abs(totals - 1) > PROBABILITY_SUM_TOLERANCE).any():
            return
        configurations = product(*(domains[name] for name in self.given))
        for states, total in zip(configurations, totals.ravel(), strict=True):
            if abs(total - 1) > PROBABILITY_SUM_TOLERANCE:
                condition = "".join(
                    f" given {name} = {state}" for name, state in zip(self.given, states, strict=True)
                )
                raise InputError(
                    f"The probabilities of '{self.of}'{condition} sum to {total:.7g}, not 1. "
                    "Correct them (fractions such as 1/3 are exact), or use `over` for a general factor.",
                    code="not-normalized",
                )


def _get_table_shape(domains: ValuedDomains) -> list[int]:
    return [len(states) for states in domains.values()]


def _parse_row_label(label: str, state_indices: Mapping[str, Mapping[str, int]]) -> tuple[int, ...]:
    """Convert a label such as `0 1` or `low, high` to indices on the leading axes of a table."""
    first_variable_states = next(iter(state_indices.values()), {})
    if label in first_variable_states:  # a state's name may contain a separator
        states = [label]
    else:
        states = [state.strip() for state in label.split("," if "," in label else None)]
    if len(states) > len(state_indices):
        raise InputError(
            f"This label has {len(states)} states, for {len(state_indices)} variable(s).",
            code="wrong-label-length",
        )
    return tuple(
        indices[require_known_name(state, indices, f"state of '{name}' called")]
        for state, (name, indices) in zip(states, state_indices.items(), strict=False)
    )


def _build_parity_table(domains: ValuedDomains) -> Table:
    if any(set(states) != {"0", "1"} for states in domains.values()):
        raise InputError(
            "A parity check needs variables whose states are 0 and 1.",
            code="non-binary-parity",
            key_path=("kind",),
        )
    bit_values = [[int(state) for state in states] for states in domains.values()]
    hamming_weights = sum(np.ix_(*bit_values))
    return np.where(hamming_weights % 2, 0.0, 1.0)


def _list_distinct_states(domains: ValuedDomains) -> list[str]:
    return list(dict.fromkeys(state for states in domains.values() for state in states))


def _build_comparison_table(domains: ValuedDomains, *, all_different: bool) -> Table:
    """Build the indicator that states are all equal, or all different. States are compared by name."""
    distinct_states = _list_distinct_states(domains)
    state_ids = [[distinct_states.index(state) for state in states] for states in domains.values()]
    table = np.ones(_get_table_shape(domains))
    for first, second in combinations(np.ix_(*state_ids), 2):
        table *= (first != second) if all_different else (first == second)
    return table


def _build_bsc_table(crossover: Formula, domains: ValuedDomains, constants: NamedValues) -> Table:
    if _get_table_shape(domains) != [2, 2] or len(_list_distinct_states(domains)) != 2:
        raise InputError(
            "A `bsc` joins two variables that have the same two states.",
            code="invalid-bsc-scope",
            key_path=("kind",),
        )
    with error_path("crossover"):
        probability = crossover.evaluate_scalar(constants)
        if not 0 <= probability <= 1:
            raise InputError(
                f"A crossover probability lies between 0 and 1, and {probability:g} does not.",
                code="crossover-out-of-range",
            )
    is_equal = _build_comparison_table(domains, all_different=False)
    return np.where(is_equal, _remove_rounding_error(1 - probability), probability)


def _build_formula_table(formula: Formula, domains: ValuedDomains, constants: NamedValues) -> Table:
    shape = _get_table_shape(domains)
    if math.prod(shape) * len(formula.instructions) > MAX_FORMULA_OPERATIONS:
        raise TooLargeError(
            f"This formula and its table are past the limit of {MAX_FORMULA_OPERATIONS:,} operations.",
            code="formula-too-expensive",
        )
    for name in formula.variable_names & domains.keys():
        if None in domains[name].values():
            raise InputError(
                f"The states of '{name}' have no values. Write them as `{name}: {{low: -1, high: 1}}`.",
                code="states-without-values",
            )
    state_values = [[value or 0.0 for value in states.values()] for states in domains.values()]
    variables = dict(zip(domains, np.ix_(*state_values), strict=True))
    table = np.broadcast_to(formula.evaluate({**constants, **variables}), shape)
    if table.min() < 0:
        raise InputError(
            f"This formula reaches {table.min():g}. A factor's values are zero or more.",
            code="negative-entry",
        )
    return table


def _remove_rounding_error(value: float) -> float:
    """Round to 15 significant digits, so that 1 − 0.7 is 0.3."""
    return float(f"{value:.15g}")


def _evaluate_table_entry(text: object, constants: NamedValues) -> float:
    """Evaluate one table entry, which is a numeric literal or a formula."""
    if not isinstance(text, str):
        raise InputError(
            "A number belongs here. Lists nest one level for each of the factor's variables.",
            code="wrong-table-shape",
        )
    if NUMBER_PATTERN.fullmatch(text):
        value = float(text)
        underflows = value == 0 and bool(text.lower().partition("e")[0].strip("+-0."))
    else:
        value = _remove_rounding_error(Formula.parse(text).evaluate_scalar(constants))
        underflows = False
    if value < 0:
        raise InputError(
            f"The entry {text} is negative. A factor's values are zero or more; for a log, write exp(…).",
            code="negative-entry",
        )
    if value == math.inf or underflows:
        raise InputError(
            f"The entry {text} is outside 1e-308 to 1e308. Rescale the table.", code="entry-out-of-range"
        )
    return value


def _evaluate_nested_entries(
    entries: object, axes: Sequence[tuple[str, Mapping[str, object]]], constants: NamedValues
) -> Any:
    """Evaluate lists that nest one level for each of `axes`, which are variable names and their states."""
    if not axes:
        return _evaluate_table_entry(entries, constants)
    (name, states), inner_axes = axes[0], axes[1:]
    if not isinstance(entries, list) or len(entries) != len(states):
        expected = f"a list of {len(states)} {'rows' if inner_axes else 'numbers'}"
        actual = f"a list of {len(entries)}" if isinstance(entries, list) else "a single value"
        raise InputError(
            f"'{name}' has {len(states)} states, so {expected} belongs here, not {actual}. "
            "Lists nest in the order of the variables, and decimals take a point.",
            code="wrong-table-shape",
        )
    rows = []
    for index, row in enumerate(entries):
        try:  # faster than entering `error_path` for every entry
            rows.append(_evaluate_nested_entries(row, inner_axes, constants))
        except InputError as error:
            error.key_path = (index, *error.key_path)
            raise
    return rows
