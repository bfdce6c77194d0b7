"""Flooding in the log domain, in NumPy. It needs no compiler, and its messages do not underflow."""

import sys
from collections.abc import Sequence
from typing import NamedTuple, override

import numpy as np
from numpy.typing import NDArray

from ...common.errors import ImpossibleEvidenceError
from ..convergence import compute_distance
from ..graphs.arrays import FactorArrays, FactorGroup
from ..graphs.discrete import Table
from .base import Flooding, FloodingOutput

# On a cycle of hard constraints, log messages decrease without bound. This floor keeps them above ln 0.
MIN_LOG_MESSAGE = -1e200
# A term this far below the largest does not affect a sum, and `exp` is slow when it underflows.
MIN_LOG_TERM = -100.0
# The messages into a factor are clipped so that their product is at least this when ln Z is computed.
MIN_LOG_PRODUCT = -600.0


class _FactorBatch(NamedTuple):
    """Factors of one shape."""

    log_tables: Table  # (state of axis 0, state of axis 1, …, factor)
    edges: slice  # in factor order, which is by (axis, factor) within a batch

    def view_messages(self, messages: Table) -> Table:
        """View this batch's columns of `messages` with shape (axis, state, factor)."""
        return messages[:, self.edges].reshape(len(messages), -1, self.log_tables.shape[-1]).swapaxes(0, 1)


class _VariableBatch(NamedTuple):
    """Variables of one degree."""

    variables: NDArray[np.intp]
    log_evidence: Table  # (state, variable)
    edges: slice  # in variable order, which is by (neighbor, variable) within a batch

    def view_messages(self, messages: Table) -> Table:
        """View this batch's columns of `messages` with shape (neighbor, state, variable)."""
        return messages[:, self.edges].reshape(len(messages), -1, len(self.variables)).swapaxes(0, 1)


class LogFlooding(Flooding):
    """Flooding on log messages of shape (state, edge), padded with ln 0 to the largest number of states.

    Edges are the last axis so that NumPy's inner loops are long.

    Args:
        sizes: The number of states of each variable.
        log_groups: The factors, with the logarithms of their tables.
        log_evidence: For the concatenated states of all variables, −∞ where excluded and 0 elsewhere.
        log_floor: The lower bound on the finite entries of a rescaled log message.
    """

    def __init__(
        self,
        sizes: NDArray[np.intp],
        log_groups: Sequence[FactorGroup],
        log_evidence: Table | float = 0.0,
        log_floor: float = -np.inf,
    ) -> None:
        self._log_floor = log_floor
        self._state_mask = np.arange(sizes.max()) < sizes[:, None]
        padded_evidence = np.full(self._state_mask.shape, -np.inf)
        padded_evidence[self._state_mask] = log_evidence
        self._log_evidence = padded_evidence.T.copy()

        self._factor_batches = []
        start = 0
        for scopes, log_tables in log_groups:
            edges = slice(start, start + scopes.size)
            self._factor_batches.append(_FactorBatch(np.moveaxis(log_tables, 0, -1).copy(), edges))
            start = edges.stop
        edge_variables = np.concatenate([np.empty(0, np.intp), *(g.scopes.T.ravel() for g in log_groups)])
        self._batch_variables(edge_variables)

        uniform = np.where(self._state_mask.T, -np.log(sizes), -np.inf)
        self._factor_to_variable: Table = uniform.take(edge_variables, axis=1)
        self._variable_to_factor = np.empty_like(self._factor_to_variable)
        # Both buffers are in variable order.
        self._incoming_buffer = np.empty_like(self._factor_to_variable)
        self._outgoing_buffer = np.empty_like(self._factor_to_variable)
        self._update_variable_messages()

    @classmethod
    def from_model(cls, model: FactorArrays) -> LogFlooding:
        """Initialize flooding on a model whose tables are not logarithms."""
        with np.errstate(divide="ignore"):
            log_groups = [FactorGroup(scopes, np.log(tables)) for scopes, tables in model.groups]
            log_evidence = np.log(model.evidence_mask)
        return cls(model.sizes, log_groups, log_evidence, MIN_LOG_MESSAGE)

    def _batch_variables(self, edge_variables: NDArray[np.intp]) -> None:
        """Group the variables by degree, and build the permutations between factor and variable order."""
        sorted_edges = edge_variables.argsort(kind="stable")
        degrees = np.bincount(edge_variables, minlength=len(self._state_mask))
        first_edges = degrees.cumsum() - degrees
        self._variable_batches = []
        self._to_variable_order = np.empty_like(sorted_edges)
        start = 0
        for degree in np.flatnonzero(np.bincount(degrees)).tolist():
            if degree == 0:
                continue
            variables = np.flatnonzero(degrees == degree)
            edges = slice(start, start + degree * len(variables))
            positions = first_edges[variables] + np.arange(degree)[:, None]
            self._to_variable_order[edges] = sorted_edges[positions.ravel()]
            log_evidence = self._log_evidence.take(variables, axis=1)
            self._variable_batches.append(_VariableBatch(variables, log_evidence, edges))
            start = edges.stop
        self._to_factor_order = np.empty_like(sorted_edges)
        self._to_factor_order[self._to_variable_order] = np.arange(len(sorted_edges))

    def update_messages(self, damping: float, normalize: bool = False) -> None:
        """Run one iteration. The factors' messages are normalized only for damping or on request."""
        previous = self._factor_to_variable.copy() if damping else None
        messages = self._factor_to_variable
        for batch in self._factor_batches:
            incoming = batch.view_messages(self._variable_to_factor)
            _apply_factor_rule(batch.view_messages(messages), batch.log_tables, incoming)
        if normalize or damping:
            _rescale_log_messages(messages, _log_sum_exp(messages.copy(), 0), self._log_floor)
        if previous is not None:
            # Damping mixes probabilities, but an exact zero stays zero.
            terms = np.stack([messages + np.log1p(-damping), previous + np.log(damping)])
            np.copyto(messages, _log_sum_exp(terms, 0), where=messages > -np.inf)
        self._update_variable_messages()

    def _update_variable_messages(self) -> None:
        incoming, outgoing = self._incoming_buffer, self._outgoing_buffer
        # The indices are valid, and the default mode would copy through a temporary array to check them.
        self._factor_to_variable.take(self._to_variable_order, axis=1, out=incoming, mode="clip")
        for batch in self._variable_batches:
            _apply_variable_rule(
                batch.view_messages(outgoing), batch.log_evidence, batch.view_messages(incoming)
            )
        _rescale_log_messages(outgoing, outgoing.max(axis=0), self._log_floor)
        outgoing.take(self._to_factor_order, axis=1, out=self._variable_to_factor, mode="clip")

    def compute_log_beliefs(self) -> Table:
        """Compute the unnormalized log beliefs, of shape (state, variable)."""
        log_beliefs = self._log_evidence.copy()
        for batch in self._variable_batches:
            log_beliefs[:, batch.variables] += batch.view_messages(self._incoming_buffer).sum(axis=0)
        return log_beliefs

    @override
    def run_iteration(self, damping: float) -> float:
        previous = self.snapshot_messages()
        self.update_messages(damping, normalize=True)
        return compute_distance(self.snapshot_messages(), previous)

    @override
    def snapshot_messages(self) -> Table:
        return np.exp(self._factor_to_variable)

    @override
    def collect_results(self) -> FloodingOutput:
        variable_messages = []
        for batch in self._factor_batches:
            logs = batch.view_messages(self._variable_to_factor)
            clipped = np.where(logs > -np.inf, np.maximum(logs, MIN_LOG_PRODUCT / len(logs)), logs)
            variable_messages.append(np.exp(clipped))
        log_beliefs = self.compute_log_beliefs()
        _rescale_log_messages(log_beliefs, log_beliefs.max(axis=0), self._log_floor)
        return FloodingOutput(np.exp(log_beliefs).T[self._state_mask], variable_messages)


def _apply_factor_rule(outgoing: Table, log_tables: Table, incoming: Table) -> None:
    """Write the factors' log messages to `outgoing`. Messages have shape (axis, state, factor)."""
    *sizes, factor_count = log_tables.shape
    axes = range(len(sizes))
    operands = []
    for axis, size in enumerate(sizes):
        shape = [size if other == axis else 1 for other in axes]
        operands.append(incoming[axis, :size].reshape(*shape, factor_count))
    for axis, size in enumerate(sizes):
        summed_axes = tuple(other for other in axes if other != axis)
        if not summed_axes:
            outgoing[axis, :size] = log_tables
            continue
        terms = log_tables + operands[summed_axes[0]]
        for other in summed_axes[1:]:
            terms += operands[other]
        outgoing[axis, :size] = _log_sum_exp(terms, summed_axes)


def _apply_variable_rule(outgoing: Table, log_evidence: Table, incoming: Table) -> None:
    """Write the variables' log messages to `outgoing`. Messages have shape (neighbor, state, variable).

    Each is a prefix sum plus a suffix sum, because subtracting one message from the total fails at ln 0.
    """
    degree = len(incoming)
    outgoing[0] = log_evidence
    if degree > log_evidence.size:  # `cumsum` is faster than a loop only along the longest axis
        outgoing[1:] = log_evidence + incoming[:-1].cumsum(axis=0)
        outgoing[:-1] += incoming[:0:-1].cumsum(axis=0)[::-1]
        return
    for index in range(1, degree):
        np.add(outgoing[index - 1], incoming[index - 1], out=outgoing[index])
    suffix = incoming[-1].copy()
    for index in reversed(range(degree - 1)):
        outgoing[index] += suffix
        if index:
            suffix += incoming[index]


def _log_sum_exp(terms: Table, axes: int | tuple[int, ...]) -> Table:
    """Compute ln Σ exp over `axes`, overwriting `terms`. SciPy's `logsumexp` is several times slower."""
    peak = terms.max(axis=axes, keepdims=True)
    terms -= np.maximum(peak, -sys.float_info.max)
    np.maximum(terms, MIN_LOG_TERM, out=terms)
    result: Table = np.exp(terms, out=terms).sum(axis=axes)
    np.log(result, out=result)
    result += peak.reshape(result.shape)
    return result


def _rescale_log_messages(logs: Table, log_scales: Table, log_floor: float) -> None:
    """Divide each column by its scale in place, and raise finite entries to at least `log_floor`."""
    if log_scales.min(initial=0) == -np.inf:
        raise ImpossibleEvidenceError
    logs -= log_scales
    if logs.min(initial=0) < log_floor:
        np.copyto(logs, log_floor, where=(logs < log_floor) & (logs > -np.inf))
