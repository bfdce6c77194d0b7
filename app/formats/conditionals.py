"""Validate the declarations of a Bayesian network, from BIF or XMLBIF, and build its factor graph."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from ..common.errors import format_suggestion
from ..engine.graphs.discrete import Factor, FactorGraph, Table
from .reader import SourceReader

ROW_SUM_TOLERANCE = 0.02  # allows for rounded probabilities, such as 0.33 0.33 0.33

_OBSERVED_PROPERTY = re.compile(r"observed(?:\s*=\s*|\s+)(.+)", re.IGNORECASE)


class VariableProperty(NamedTuple):
    """The free text of one property, and its position in the file."""

    text: str
    position: int


class VariableDeclaration(NamedTuple):
    """A variable, and the position of its declaration in the file."""

    name: str
    states: list[str]
    position: int
    observed_state: str | None = None


class ProbabilityRow(NamedTuple):
    """The child's probabilities given `parent_states`, or the whole table if `parent_states` is empty."""

    parent_states: list[str]
    values: list[float]
    position: int


@dataclass
class ConditionalTable:
    """p(child | parents). `default_row` applies to the parent configurations that `rows` omits."""

    child: str
    parents: list[str]
    position: int
    rows: list[ProbabilityRow] = field(default_factory=list)
    default_row: ProbabilityRow | None = None


def find_observed_state(
    reader: SourceReader, name: str, states: Sequence[str], properties: Iterable[VariableProperty]
) -> str | None:
    """Return the evidence that JavaBayes saves with a variable, as the property `observed STATE`."""
    observed_state = None
    for text, position in properties:
        tokens = unicodedata.normalize("NFC", text).replace('"', " ").strip().rstrip(";").split()
        match = _OBSERVED_PROPERTY.fullmatch(" ".join(tokens))
        if not match:
            continue
        state = match[1]
        if state not in states:
            if " " in state:  # a remark, such as "observed once a day"
                continue
            suggestion = format_suggestion(state, states)
            message = f"'{name}' is observed as '{state}', which is not its state. {suggestion}"
            raise reader.build_error(position, message, code="unknown-name")
        if observed_state not in (None, state):
            message = f"'{name}' is observed as both '{observed_state}' and '{state}'. Keep one."
            raise reader.build_error(position, message, code="conflicting-evidence")
        observed_state = state
    return observed_state


def require_acyclic(
    reader: SourceReader, parents: Mapping[str, Sequence[str]], positions: Mapping[str, int]
) -> None:
    """Raise `FileError` if there is a directed cycle. Both mappings are keyed by the child's name."""
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = error.args[1]
        path = " → ".join(cycle if len(cycle) <= 12 else [*cycle[:10], "…", cycle[-1]])
        message = f"A Bayesian network has no cycles, but this has {path}. Remove one of its arrows."
        raise reader.build_error(positions[cycle[0]], message, code="cyclic-network") from None


class BayesianNetworkBuilder:
    """A validated network. The constructor checks every name and size before any table is allocated."""

    def __init__(
        self, reader: SourceReader, variables: list[VariableDeclaration], conditionals: list[ConditionalTable]
    ) -> None:
        self._reader = reader
        self._state_indices: dict[str, dict[str, int]] = {}
        self._conditionals: dict[str, ConditionalTable] = {}
        self._evidence: dict[str, str] = {}
        if not variables:
            message = "This file declares no variables. Check that it is the right file, and complete."
            raise reader.build_error(0, message, code="no-variables")
        for variable in variables:
            self._add_variable(variable)
        for conditional in conditionals:
            self._add_conditional(conditional)
        for variable in variables:
            if variable.name not in self._conditionals:
                message = f"'{variable.name}' has no probabilities. Add them; the file may be cut short."
                raise reader.build_error(variable.position, message, code="missing-table")
        parents = {conditional.child: conditional.parents for conditional in conditionals}
        positions = {conditional.child: conditional.position for conditional in conditionals}
        require_acyclic(reader, parents, positions)

    def build_graph(self, *, child_slowest: bool) -> FactorGraph:
        """Build the graph, with a factor `p_CHILD` for each conditional distribution.

        Args:
            child_slowest: Whether the child's index varies slowest in an unlabeled table, or else fastest.
                Among the parents, the last one's index always varies fastest.
        """
        factors: dict[str, Factor] = {}
        for index, (child, conditional) in enumerate(self._conditionals.items()):
            name = f"p_{child[:48]}"
            while name in self._state_indices or name in factors:
                name += f"_{index}"
            table = self._build_table(conditional, child_slowest)
            factors[name] = Factor([*conditional.parents, child], table)
        return FactorGraph(self._state_indices, factors, self._evidence)

    def _add_variable(self, variable: VariableDeclaration) -> None:
        name, states, position, observed_state = variable
        if name in self._state_indices:
            message = f"The variable '{name}' is declared twice. Rename or remove one."
            raise self._reader.build_error(position, message, code="duplicate-variable")
        if not name or not all(states) or len(set(states)) < len(states):
            message = "A variable needs a name, and a different name for each state."
            raise self._reader.build_error(position, message, code="invalid-variable")
        self._reader.reserve_states(len(states), position)
        self._state_indices[name] = {state: index for index, state in enumerate(states)}
        if observed_state is not None:
            self._evidence[name] = observed_state

    def _add_conditional(self, conditional: ConditionalTable) -> None:
        scope = [*conditional.parents, conditional.child]
        position = conditional.position
        for name in scope:
            if name not in self._state_indices:
                message = f"There is no variable '{name}'. {format_suggestion(name, self._state_indices)}"
                raise self._reader.build_error(position, message, code="unknown-name")
        if len(set(scope)) < len(scope):
            message = "A variable appears twice in this table. List each one once."
            raise self._reader.build_error(position, message, code="duplicate-variable")
        if conditional.child in self._conditionals:
            message = f"'{conditional.child}' already has its probabilities. Remove one set."
            raise self._reader.build_error(position, message, code="duplicate-table")
        self._conditionals[conditional.child] = conditional
        self._reader.reserve_table([len(self._state_indices[name]) for name in scope], position)

    def _build_table(self, conditional: ConditionalTable, child_slowest: bool) -> Table:
        parent_shape = [len(self._state_indices[name]) for name in conditional.parents]
        state_count = len(self._state_indices[conditional.child])
        table = np.empty([*parent_shape, state_count])
        row_positions = np.full(parent_shape, -1)  # each row's position in the file, or -1 if it has none
        for row in conditional.rows:
            index = self._get_row_index(conditional, row)
            if (row_positions[index] >= 0).any():
                message = "An earlier row already gives these probabilities. Remove one."
                raise self._reader.build_error(row.position, message, code="duplicate-row")
            if index:
                values = self._get_row_values(conditional, row, state_count)
            else:
                values = self._get_row_values(conditional, row, table.size)
                if child_slowest:
                    values = values.reshape(state_count, -1).T
                values = values.reshape(table.shape)
            table[index] = values
            row_positions[index] = row.position
        is_missing = row_positions < 0
        if default_row := conditional.default_row:
            table[is_missing] = self._get_row_values(conditional, default_row, state_count)
            row_positions[is_missing] = default_row.position
        elif is_missing.any():
            description = self._describe_row(conditional, int(is_missing.argmax()))
            message = f"The probabilities of {description} are missing. Add them."
            raise self._reader.build_error(conditional.position, message, code="missing-row")
        self._validate_row_sums(conditional, table, row_positions)
        return table

    def _validate_row_sums(
        self, conditional: ConditionalTable, table: Table, row_positions: np.ndarray
    ) -> None:
        with np.errstate(over="ignore"):
            totals = table.sum(axis=-1).ravel()
        is_invalid = abs(totals - 1) > ROW_SUM_TOLERANCE
        if is_invalid.any():
            flat_index = int(is_invalid.argmax())
            raise self._reader.build_error(
                row_positions.flat[flat_index],
                f"The probabilities of {self._describe_row(conditional, flat_index)} sum to "
                f"{totals[flat_index]:.6g}, not 1. Check the numbers and their order.",
                code="not-normalized",
            )

    def _get_row_index(self, conditional: ConditionalTable, row: ProbabilityRow) -> tuple[int, ...]:
        if row.parent_states and len(row.parent_states) != len(conditional.parents):
            raise self._reader.build_error(
                row.position,
                f"This label has {len(row.parent_states)} state(s), "
                f"for {len(conditional.parents)} parent(s). Give one state for each.",
                code="wrong-label-length",
            )
        index = []
        for state, parent in zip(row.parent_states, conditional.parents, strict=False):
            state_indices = self._state_indices[parent]
            if state not in state_indices:
                suggestion = format_suggestion(state, state_indices)
                message = f"There is no state of '{parent}' called '{state}'. {suggestion}"
                raise self._reader.build_error(row.position, message, code="unknown-name")
            index.append(state_indices[state])
        return tuple(index)

    def _get_row_values(
        self, conditional: ConditionalTable, row: ProbabilityRow, expected_count: int
    ) -> Table:
        if len(row.values) != expected_count:
            raise self._reader.build_error(
                row.position,
                f"'{conditional.child}' needs {expected_count} probabilities here, not {len(row.values)}. "
                "Check its states and its parents, and that decimals take a point.",
                code="wrong-entry-count",
            )
        return np.array(row.values)

    def _describe_row(self, conditional: ConditionalTable, flat_index: int) -> str:
        """Return a phrase such as `'c' given a = 0, b = 1`."""
        if not conditional.parents:
            return f"'{conditional.child}'"
        conditions = []
        for parent in reversed(conditional.parents):
            states = list(self._state_indices[parent])
            flat_index, state_index = divmod(flat_index, len(states))
            conditions.append(f"{parent} = {states[state_index]}")
        return f"'{conditional.child}' given {', '.join(reversed(conditions))}"
