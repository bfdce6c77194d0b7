"""An array representation of a factor graph, for models too large to name every node."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...common.errors import ImpossibleEvidenceError, InputError
from ...common.validation import as_integer_array, as_real_array, require_entries, require_shape
from .discrete import FactorGraph, Table, require_table_entries


class FactorGroup(NamedTuple):
    """Factors of one shape. `scopes[a]` holds the variable indices of factor a, and `tables[a]` its table."""

    scopes: NDArray[np.intp]
    tables: Table


class FactorArrays:
    """A discrete model whose variables are the indices 0, 1, ….

    Args:
        sizes: The number of states of each variable.
        groups: Pairs of `scopes`, of shape (factor, axis), and `tables`, of shape (factor, state, …).
    """

    def __init__(self, sizes: ArrayLike, groups: Iterable[tuple[ArrayLike, ArrayLike]]) -> None:
        self.sizes = as_integer_array(sizes, "sizes")
        require_shape(self.sizes, "sizes", ("variables",), "Give each variable's number of states.")
        require_entries(self.sizes, self.sizes >= 1, "sizes", "at least 1")
        # The index of each variable's first state, when the states of all variables are concatenated.
        self.state_offsets = np.concatenate([[0], self.sizes.cumsum()])
        self.evidence_mask = np.ones(self.state_offsets[-1])
        self.log_scale = 0.0  # the logarithm of the product of the constant factors
        groups_by_shape = defaultdict(list)
        for scopes, tables in groups:
            group = FactorGroup(as_integer_array(scopes, "scopes"), as_real_array(tables, "tables"))
            require_shape(group.tables, "tables", (..., "states"), "Give one table for each factor.")
            if len(group.tables):
                self._validate_group(group)
                groups_by_shape[group.tables.shape[1:]].append(group)
        self.groups = [_concatenate_factor_groups(same_shape) for same_shape in groups_by_shape.values()]

    def _validate_group(self, group: FactorGroup) -> None:
        scopes, tables = group
        if scopes.shape != (len(tables), tables.ndim - 1) or tables.ndim < 2:
            raise InputError(
                f"`scopes` has shape {scopes.shape} and `tables` has shape {tables.shape}. "
                "Scopes need a row for each table, and a column for each of its axes.",
                code="shape-mismatch",
            )
        if scopes.min() < 0 or scopes.max() >= len(self.sizes):
            raise InputError(
                f"Each entry of `scopes` must index an existing variable, from 0 to {len(self.sizes) - 1}, "
                f"got entries from {scopes.min()} to {scopes.max()}.",
                code="variable-index-out-of-range",
            )
        if (self.sizes[scopes] != tables.shape[1:]).any():
            raise InputError(
                f"`tables` has shape {tables.shape}, which disagrees with `sizes`. "
                "Each axis of a table needs one entry for each state of its variable.",
                code="table-shape-mismatch",
            )
        for a, b in combinations(range(scopes.shape[1]), 2):
            if (scopes[:, a] == scopes[:, b]).any():
                raise InputError(
                    f"A variable appears twice in one factor, in columns {a} and {b} of `scopes`. "
                    "List each variable once.",
                    code="duplicate-variable",
                )
        if not (tables.min() >= 0 and tables.max() < np.inf):
            require_table_entries(tables, "tables")

    @staticmethod
    def from_graph(graph: FactorGraph) -> FactorArrays:
        """Convert a graph and its evidence. Variables are indexed in the graph's order."""
        variable_indices = {name: index for index, name in enumerate(graph.variables)}
        factors_by_shape = defaultdict(list)
        for factor in graph.factors.values():
            factors_by_shape[factor.table.shape].append(factor)
        constants = [float(factor.table) for factor in factors_by_shape.pop((), [])]
        if not all(constants):
            raise ImpossibleEvidenceError
        groups = []
        for factors in factors_by_shape.values():
            indices = (variable_indices[name] for factor in factors for name in factor.scope)
            scopes = np.fromiter(indices, np.intp).reshape(len(factors), -1)
            groups.append((scopes, np.array([factor.table for factor in factors])))
        model = FactorArrays([len(states) for states in graph.variables.values()], groups)
        model.log_scale = float(np.log(constants).sum())
        for name, state in graph.evidence.items():
            index = variable_indices[name]
            start, end = model.state_offsets[index : index + 2]
            model.evidence_mask[start:end] = np.arange(end - start) == graph.get_state_index(name, state)
        return model

    def normalize_beliefs(self, beliefs: Table) -> Table:
        """Scale each variable's part of the concatenated `beliefs` to sum to 1."""
        totals = np.add.reduceat(beliefs, self.state_offsets[:-1])
        if not totals.all():
            raise ImpossibleEvidenceError
        return np.asarray(beliefs / totals.repeat(self.sizes))

    def compute_bethe_log_z(self, beliefs: Table, variable_messages: Sequence[Table]) -> float:
        """Compute Σ_a ln Z_a − Σ_(i,a) E[ln m_{i→a}] + Σ_i (d_i − 1) E[ln b_i], with each E under b_i.

        Z_a is the sum of the product of f_a and its incoming messages.

        Args:
            beliefs: The concatenated normalized beliefs.
            variable_messages: The messages into each group, of shape (axis, state, factor).
        """
        log_z, degrees = self.log_scale, np.zeros(len(self.sizes))
        for (scopes, tables), messages in zip(self.groups, variable_messages, strict=True):
            degrees += np.bincount(scopes.ravel(), minlength=len(degrees))
            totals = tables.reshape(len(scopes), -1).T
            for size, variables, message in zip(tables.shape[1:], scopes.T, messages, strict=True):
                message = message[:size] / np.maximum(message[:size].max(axis=0), 1e-300)
                totals = np.einsum("srf,sf->rf", totals.reshape(size, -1, len(scopes)), message, order="C")
                edge_beliefs = beliefs[self.state_offsets[variables] + np.arange(size)[:, None]]
                log_z -= (edge_beliefs * _compute_finite_log(message)).sum()
            if not totals.all():
                raise ImpossibleEvidenceError
            log_z += np.log(totals).sum()
        return float(
            log_z + ((degrees - 1).repeat(self.sizes) * beliefs * _compute_finite_log(beliefs)).sum()
        )


def _concatenate_factor_groups(groups: Sequence[FactorGroup]) -> FactorGroup:
    if len(groups) == 1:
        return groups[0]
    scopes, tables = zip(*groups, strict=True)
    return FactorGroup(np.concatenate(scopes), np.concatenate(tables))


def _compute_finite_log(values: Table) -> Table:
    """Compute a logarithm that is finite at 0, so that 0 ln 0 = 0. It is faster than SciPy's `xlogy`."""
    return np.log(np.maximum(values, 5e-324))
