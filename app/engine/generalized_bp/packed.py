"""Many small tables concatenated in one array, so that one NumPy call processes them all."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...common.errors import ImpossibleEvidenceError
from ..graphs.discrete import Table

VariableScope = tuple[str, ...]
Indices = NDArray[np.intp]


class Segments:
    """A partition of an array into consecutive segments of the given lengths."""

    def __init__(self, lengths: ArrayLike) -> None:
        self.lengths = np.asarray(lengths, dtype=np.intp)
        self.starts = self.lengths.cumsum() - self.lengths

    def compute_sums(self, values: Table) -> Table:
        """Sum each segment."""
        return np.add.reduceat(values, self.starts)

    def compute_log_sums(self, logs: Table) -> Table:
        """Compute ln Σ exp over each segment. A segment whose entries are all −∞ gives −∞."""
        peaks = np.maximum(np.maximum.reduceat(logs, self.starts), np.finfo(np.float64).min)
        with np.errstate(divide="ignore", under="ignore"):
            return peaks + np.log(self.compute_sums(np.exp(logs - peaks.repeat(self.lengths))))

    def normalize_logs(self, logs: Table) -> Table:
        """Normalize each segment in the log domain."""
        peaks = np.maximum.reduceat(logs, self.starts)
        if peaks.min(initial=0) == -np.inf:
            raise ImpossibleEvidenceError
        shifted = logs - peaks.repeat(self.lengths)
        return shifted - np.log(self.compute_sums(np.exp(shifted))).repeat(self.lengths)


class PackedLayout(Segments):
    """The layout of one table for each scope. `sizes` gives each variable's number of states."""

    def __init__(self, scopes: Iterable[VariableScope], sizes: Mapping[str, int]) -> None:
        self.scopes, self.sizes = list(scopes), sizes
        self.entry_counts = [math.prod(map(sizes.__getitem__, scope)) for scope in self.scopes]
        self.offsets = [0, *accumulate(self.entry_counts)]
        self.size = self.offsets[-1]
        super().__init__(self.entry_counts)

    def get_table(self, values: Table, index: int) -> Table:
        """Return a view of table `index` in the packed `values`."""
        shape = [self.sizes[name] for name in self.scopes[index]]
        return values[self.offsets[index] : self.offsets[index + 1]].reshape(shape)


class ProductIndex(NamedTuple):
    """A log-domain product of packed tables: source entry `columns[k]` is added to target entry `rows[k]`."""

    rows: Indices
    columns: Indices
    size: int

    @staticmethod
    def from_layouts(
        targets: PackedLayout, source: PackedLayout, operands: Iterable[Sequence[int]]
    ) -> ProductIndex:
        """Build the index. `operands` lists, for each target, the source tables whose product it is."""
        patterns: dict[tuple[tuple[int, ...], tuple[int, ...]], Indices] = {}
        pieces, target_starts, source_starts = [np.zeros(0, np.intp)], [0], [0]
        for scope, start, tables in zip(targets.scopes, targets.offsets, operands, strict=False):
            shape = tuple(map(targets.sizes.__getitem__, scope))
            for table in tables:
                key = shape, tuple(map(scope.index, source.scopes[table]))
                if key not in patterns:
                    patterns[key] = _compute_broadcast_indices(*key)
                pieces.append(patterns[key])
                target_starts.append(start)
                source_starts.append(source.offsets[table])
        segments = Segments(list(map(len, pieces)))
        columns = np.concatenate(pieces) + np.repeat(source_starts, segments.lengths)
        rows = np.arange(len(columns)) + (target_starts - segments.starts).repeat(segments.lengths)
        return ProductIndex(rows, columns, targets.size)

    def __call__(self, logs: Table) -> Table:
        """Compute the packed products of the source tables `logs`."""
        return np.bincount(self.rows, logs.take(self.columns), self.size).astype(np.float64, copy=False)


def _compute_broadcast_indices(shape: tuple[int, ...], axes: tuple[int, ...]) -> Indices:
    """Map each entry of a table of `shape` to its entry in a table over `axes`, in that order."""
    coordinates, indices = np.indices(shape, sparse=True), np.zeros(shape, np.intp)
    for axis in axes:
        indices = indices * shape[axis] + coordinates[axis]
    return indices.ravel()
