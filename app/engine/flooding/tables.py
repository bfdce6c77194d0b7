"""Compiled flooding on arbitrary tables, including tables with zeros."""

import math
from collections.abc import Iterator
from typing import NamedTuple, override

import numpy as np
from numpy.typing import NDArray

from ..graphs.arrays import FactorArrays, FactorGroup
from ..graphs.discrete import Table
from ..simd.vector import LANE_COUNT, allocate_aligned
from .base import Flooding, FloodingOutput
from .blocks import MessageRangeError, count_lane_blocks, pack_lane_blocks, unpack_lane_blocks
from .kernels import MIN_DIVISOR, update_factor_messages, update_variable_messages

MIN_LOG_ENTRY = math.log(1e-150)  # the product of two larger entries cannot underflow


class _FactorBatch(NamedTuple):
    """Factors of one shape, as `update_factor_messages` takes them."""

    factor_count: int
    tables: Table
    sizes: NDArray[np.intp]
    incoming: Table
    outgoing: Table
    min_log_entry: float  # over the positive entries of `tables`


class _VariableBatch(NamedTuple):
    """Variables of one size and degree, as `update_variable_messages` takes them."""

    belief_indices: NDArray[np.intp]  # (variable, state), into the concatenated beliefs
    offsets: NDArray[np.uintp]
    evidence_mask: Table
    beliefs: Table
    buffer: Table


class TableFlooding(Flooding):
    """Flooding on vectors of probabilities. It raises `MessageRangeError` before a product can underflow."""

    def __init__(self, model: FactorArrays) -> None:
        self._model = model
        max_size = int(model.sizes.max())
        row_count = sum(math.prod(_get_message_shape(group)) for group in model.groups)
        # Padding lanes read and write `max_size` extra rows at the end.
        self._variable_to_factor = allocate_aligned((row_count + max_size,), np.float64)
        self._factor_to_variable = allocate_aligned((row_count + max_size,), np.float64)
        self._variable_to_factor.fill(1)
        self._factor_to_variable.fill(1)
        self._message_buffer = allocate_aligned((max_size,), np.float64)
        self._max_change = allocate_aligned((1,), np.float64)
        self._min_entry = allocate_aligned((1,), np.float64)

        self._factor_batches = []
        offsets, first_row = [np.empty(0, np.intp)], 0
        for group in model.groups:
            self._factor_batches.append(self._build_factor_batch(group, first_row))
            offsets.append(_compute_message_offsets(group, first_row))
            first_row += math.prod(_get_message_shape(group))
        self._variable_batches = list(
            _build_variable_batches(model, np.concatenate(offsets), row_count * LANE_COUNT)
        )
        self._update_variable_messages()

    def _build_factor_batch(self, group: FactorGroup, first_row: int) -> _FactorBatch:
        shape, sizes = _get_message_shape(group), group.tables.shape[1:]
        rows = slice(first_row, first_row + math.prod(shape))
        incoming = self._variable_to_factor[rows].reshape(*shape, LANE_COUNT)
        outgoing = self._factor_to_variable[rows].reshape(*shape, LANE_COUNT)
        for axis, size in enumerate(sizes):
            outgoing[:, axis] = 1 / size
        tables = pack_lane_blocks(group.tables.reshape(len(group.scopes), -1), 1)
        tables /= np.maximum(tables.max(axis=1, keepdims=True), MIN_DIVISOR)
        min_entry = tables.min() or tables.min(where=tables > 0, initial=1)
        return _FactorBatch(len(group.scopes), tables, np.array(sizes), incoming, outgoing, np.log(min_entry))

    def _update_variable_messages(self) -> None:
        self._min_entry.fill(1)
        for batch in self._variable_batches:
            update_variable_messages(
                batch.offsets,
                batch.evidence_mask,
                self._factor_to_variable.ravel(),
                self._variable_to_factor.ravel(),
                batch.beliefs,
                batch.buffer,
                self._min_entry,
            )
        self._require_no_underflow()

    def _require_no_underflow(self) -> None:
        """Raise `MessageRangeError` if a product in the next iteration could underflow."""
        min_log_message = np.log(self._min_entry.min())
        if min_log_message < MIN_LOG_ENTRY:
            raise MessageRangeError
        for batch in self._factor_batches:
            if batch.min_log_entry + (len(batch.sizes) - 1) * min_log_message < MIN_LOG_ENTRY:
                # That bound is cheap but loose, so compute one for each factor.
                logs = np.log(batch.incoming.min(axis=2, where=batch.incoming > 0, initial=1))
                if batch.min_log_entry + (logs.sum(axis=1) - logs.max(axis=1)).min() < MIN_LOG_ENTRY:
                    raise MessageRangeError

    @override
    def run_iteration(self, damping: float) -> float:
        self._max_change.fill(0)
        for batch in self._factor_batches:
            update_factor_messages(
                batch.tables,
                batch.sizes,
                batch.incoming,
                batch.outgoing,
                self._message_buffer,
                self._max_change,
                damping,
            )
        self._update_variable_messages()
        return float(self._max_change.max())

    @override
    def snapshot_messages(self) -> Table:
        return np.array(self._factor_to_variable)

    @override
    def collect_results(self) -> FloodingOutput:
        beliefs = np.empty(self._model.state_offsets[-1])
        for batch in self._variable_batches:
            beliefs[batch.belief_indices.T] = unpack_lane_blocks(batch.beliefs, len(batch.belief_indices))
        messages = [unpack_lane_blocks(batch.incoming, batch.factor_count) for batch in self._factor_batches]
        return FloodingOutput(beliefs, messages)


def _get_message_shape(group: FactorGroup) -> tuple[int, int, int]:
    """Return the shape (block, axis, state) of a group's messages, without the lane axis."""
    factor_count, arity = group.scopes.shape
    return count_lane_blocks(factor_count), arity, max(group.tables.shape[1:])


def _compute_message_offsets(group: FactorGroup, first_row: int) -> NDArray[np.intp]:
    """Compute the flat index of each message's first entry, in the order of `group.scopes.ravel()`."""
    _, arity, max_size = _get_message_shape(group)
    block, lane = np.divmod(np.arange(len(group.scopes))[:, None], LANE_COUNT)
    rows = first_row + (block * arity + np.arange(arity)) * max_size
    return np.asarray(rows * LANE_COUNT + lane).ravel()


def _build_variable_batches(
    model: FactorArrays, offsets: NDArray[np.intp], padding_offset: int
) -> Iterator[_VariableBatch]:
    edge_variables = np.concatenate([np.empty(0, np.intp), *(group.scopes.ravel() for group in model.groups)])
    sorted_offsets = offsets[edge_variables.argsort(kind="stable")]
    degrees = np.bincount(edge_variables, minlength=len(model.sizes))
    first_edges = degrees.cumsum() - degrees
    batch_keys = degrees * (model.sizes.max() + 1) + model.sizes
    for key in np.unique(batch_keys):
        variables = np.flatnonzero(batch_keys == key)
        size, degree = model.sizes[variables[0]], degrees[variables[0]]
        belief_indices = model.state_offsets[variables, None] + np.arange(size)
        batch_offsets = sorted_offsets[first_edges[variables, None] + np.arange(degree)]
        evidence_mask = pack_lane_blocks(model.evidence_mask[belief_indices], 1)
        yield _VariableBatch(
            belief_indices=belief_indices,
            offsets=pack_lane_blocks(batch_offsets, padding_offset, np.uintp),
            evidence_mask=evidence_mask,
            beliefs=evidence_mask.copy(),
            buffer=allocate_aligned((2, degree, size), np.float64),
        )
