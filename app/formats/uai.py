"""Read the format of the UAI inference competitions. In a table, the last variable's index varies fastest."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..engine.graphs.discrete import Factor, FactorGraph, Table
from .conditionals import ROW_SUM_TOLERANCE, require_acyclic
from .reader import TokenReader

_C_COMMENT = re.compile(r"^[ \t]*c(?:[ \t].*)?$", re.MULTILINE)
_FIRST_STATE_COUNT_POSITION = 2  # after the network type and the number of variables


class _Scope(NamedTuple):
    variables: list[int]
    position: int


def remove_c_comments(text: str) -> str:
    """Blank each line that begins with the word `c`, a comment in the DIMACS style."""
    return _C_COMMENT.sub("", text)


def read_uai(path: Path, text: str, max_entries: int) -> FactorGraph:
    """Read a `MARKOV` or `BAYES` model. Variables and states are named by index, and factors f0, f1, …."""
    reader = TokenReader(path, remove_c_comments(text), max_entries)
    network_type = reader.read_token("the word MARKOV or BAYES")
    if network_type.upper() not in ("MARKOV", "BAYES"):
        message = f"A UAI model begins with MARKOV or BAYES, not {network_type[:40]!r}."
        raise reader.build_token_error(message, code="invalid-header")
    is_bayesian = network_type.upper() == "BAYES"
    state_counts = _read_state_counts(reader)
    factor_count = reader.read_integer("the number of factors")
    scopes = [_read_factor_scope(reader, state_counts) for _ in range(factor_count)]
    if is_bayesian:
        _reject_agrum_table_order(reader, scopes)
        _validate_network_structure(reader, scopes, len(state_counts))

    names = [str(index) for index in range(len(state_counts))]
    factors = {}
    for index, scope in enumerate(scopes):
        shape = [state_counts[variable] for variable in scope.variables]
        table = _read_factor_table(reader, index, shape, is_bayesian)
        factors[f"f{index}"] = Factor([names[variable] for variable in scope.variables], table)
    reader.expect_end_of_file()
    states_by_count = {count: [str(state) for state in range(count)] for count in set(state_counts)}
    variables = {name: states_by_count[count] for name, count in zip(names, state_counts, strict=True)}
    return FactorGraph(variables, factors)


def _read_state_counts(reader: TokenReader) -> list[int]:
    state_counts = []
    for _ in range(reader.read_integer("the number of variables")):
        state_count = reader.read_integer("a variable's number of states")
        reader.reserve_states(state_count, reader.position)
        state_counts.append(state_count)
    if not state_counts:
        message = "This model has no variables. It needs one or more."
        raise reader.build_token_error(message, code="no-variables")
    return state_counts


def _read_factor_scope(reader: TokenReader, state_counts: list[int]) -> _Scope:
    position = reader.position + 1
    variables = []
    for _ in range(reader.read_integer("a factor's number of variables")):
        variable = reader.read_integer("the number of a variable")
        if variable >= len(state_counts):
            message = f"There is no variable {variable}. They run from 0 to {len(state_counts) - 1}."
            raise reader.build_token_error(message, code="index-out-of-range")
        variables.append(variable)
    if len(set(variables)) < len(variables):
        message = "A variable appears twice in this factor. List each one once, and check its count."
        raise reader.build_token_error(message, code="duplicate-variable")
    reader.reserve_table([state_counts[variable] for variable in variables], reader.position)
    return _Scope(variables, position)


def _read_factor_table(
    reader: TokenReader, factor_index: int, shape: list[int], is_conditional: bool
) -> Table:
    entry_count = reader.read_integer("the size of a table")
    if entry_count != math.prod(shape):
        raise reader.build_token_error(
            f"The variables of factor {factor_index} need a table of {math.prod(shape)} entries, "
            f"not {entry_count}. Check them, and the length of the table above.",
            code="wrong-entry-count",
        )
    values = [reader.read_table_entry("the end of a table") for _ in range(entry_count)]
    if is_conditional:
        _validate_row_sums(reader, values, shape[-1])
    return np.array(values).reshape(shape)


def _reject_agrum_table_order(reader: TokenReader, scopes: list[_Scope]) -> None:
    """Reject a file from aGrUM, in whose tables the first parent's index varies faster than the last's.

    Such a file has a comment after every scope. The order matters only for two or more parents.
    """
    if "#" not in reader.text or all(len(scope.variables) < 3 for scope in scopes):
        return
    start = reader.get_text_offset(scopes[0].position)
    end = reader.get_text_offset(reader.position + 1)
    if all(line.endswith("#") for line in re.findall(r"\S.*", reader.text[start:end])):
        raise reader.build_error(
            scopes[0].position,
            "A comment after every factor is how pyAgrum writes UAI, and it orders tables in another way. "
            "Save the model as BIF. If the last variable does run fastest, remove these comments.",
            code="nonstandard-table-order",
        )


def _validate_network_structure(reader: TokenReader, scopes: list[_Scope], variable_count: int) -> None:
    """Require each variable to be last in exactly one scope, and the resulting graph to be acyclic."""
    parents: dict[str, list[str]] = {}
    positions: dict[str, int] = {}
    for variables, position in scopes:
        names = [str(variable) for variable in variables]
        if not names or names[-1] in parents:
            raise reader.build_error(
                position,
                "In a BAYES file each factor ends with its own child, and this one does not. "
                "Correct it, or change BAYES to MARKOV.",
                code="invalid-scope",
            )
        child = names.pop()
        parents[child] = names
        positions[child] = position
    for variable in range(variable_count):
        if str(variable) not in parents:
            message = f"Variable {variable} has no table. Add one, or change BAYES to MARKOV."
            raise reader.build_error(_FIRST_STATE_COUNT_POSITION + variable, message, code="missing-table")
    require_acyclic(reader, parents, positions)


def _validate_row_sums(reader: TokenReader, values: list[float], row_length: int) -> None:
    """Reject a row that sums to more than 1. It may sum to less, if evidence is absorbed into the table."""
    table_position = reader.position + 1 - len(values)
    row_count = len(values) // row_length
    for start in range(0, len(values), row_length):
        total = sum(values[start : start + row_length])
        if total <= 1 + ROW_SUM_TOLERANCE:
            continue
        transposed_totals = (sum(values[row::row_count]) for row in range(row_count))
        if all(abs(transposed_total - 1) <= ROW_SUM_TOLERANCE for transposed_total in transposed_totals):
            raise reader.build_error(
                table_position,
                "In this table the child runs slowest, as pgmpy writes it, but UAI's table order has "
                "the child fastest. Save the network as BIF, or transpose each table.",
                code="nonstandard-table-order",
            )
        raise reader.build_error(
            table_position + start,
            f"These {row_length} probabilities sum to {total:.6g}, not 1. The child must run fastest. "
            "Check the numbers and the table order, or save the network as BIF.",
            code="not-normalized",
        )
