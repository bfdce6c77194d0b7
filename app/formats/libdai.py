"""Read libDAI's .fg format. Its tables are sparse, and the first variable's index varies fastest."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..engine.graphs.discrete import Factor, FactorGraph
from .reader import TokenReader


class _SparseFactor(NamedTuple):
    labels: list[int]
    size: int
    values_by_index: dict[int, float]


def read_libdai(path: Path, text: str, max_entries: int) -> FactorGraph:
    """Read a model. Variables are named by label, states by index, and factors f0, f1, …."""
    reader = TokenReader(path, text, max_entries)
    state_counts: dict[int, int] = {}
    factor_count = reader.read_integer("the number of factors")
    sparse_factors = [_read_factor(reader, state_counts) for _ in range(factor_count)]
    reader.expect_end_of_file()
    if not state_counts:
        raise reader.build_error(0, "This model has no variables. It needs one or more.", code="no-variables")
    factors = {}
    for index, (labels, size, values_by_index) in enumerate(sparse_factors):
        table = np.zeros(size)
        table[list(values_by_index)] = list(values_by_index.values())
        shape = [state_counts[label] for label in labels]
        factors[f"f{index}"] = Factor(map(str, labels), table.reshape(shape, order="F"))
    return FactorGraph({str(label): range(state_counts[label]) for label in sorted(state_counts)}, factors)


def _read_factor(reader: TokenReader, state_counts: dict[int, int]) -> _SparseFactor:
    """Read one factor, and add its new variables to `state_counts`, which is keyed by label."""
    variable_count = reader.read_integer("a factor's number of variables")
    labels = [reader.read_integer("a variable's label") for _ in range(variable_count)]
    if len(set(labels)) < len(labels):
        message = "A variable appears twice in this factor. List each one once."
        raise reader.build_token_error(message, code="duplicate-variable")
    for label in labels:
        state_count = reader.read_integer("a variable's number of states")
        if label not in state_counts:
            reader.reserve_states(state_count, reader.position)
            state_counts[label] = state_count
        elif state_count != state_counts[label]:
            raise reader.build_token_error(
                f"Variable {label} has {state_count} states here and {state_counts[label]} above. "
                "Make them agree.",
                code="wrong-state-count",
            )
    size = reader.reserve_table([state_counts[label] for label in labels], reader.position)
    return _SparseFactor(labels, size, _read_sparse_entries(reader, size))


def _read_sparse_entries(reader: TokenReader, table_size: int) -> dict[int, float]:
    entry_count = reader.read_integer("the number of entries listed")
    if entry_count > table_size:
        raise reader.build_token_error(
            f"This table has only {table_size} entries, so it cannot list {entry_count}. Correct the count.",
            code="wrong-entry-count",
        )
    values_by_index: dict[int, float] = {}
    for _ in range(entry_count):
        index = reader.read_integer("the index of an entry")
        if index >= table_size:
            message = f"This table's indices run from 0 to {table_size - 1}, so {index} is not one of them."
            raise reader.build_token_error(message, code="index-out-of-range")
        if index in values_by_index:
            message = f"Entry {index} is listed twice. Remove one, or correct the count above."
            raise reader.build_token_error(message, code="duplicate-entry")
        values_by_index[index] = reader.read_table_entry("the value of an entry")
    return values_by_index
