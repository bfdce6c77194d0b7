"""Table arithmetic in a semiring: multiplication by a smaller table, and marginalization."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..graphs.discrete import Table

LARGE_TABLE_ENTRIES = 2048
MAX_TAIL_ENTRIES = 64


class Semiring(NamedTuple):
    """The operations on table entries. Dividing by `min_positive` in place of `zero` makes 0/0 equal 0."""

    plus: np.ufunc
    times: np.ufunc
    divide: np.ufunc
    zero: float
    one: float
    min_positive: float
    logarithmic: bool


SUM_PRODUCT = Semiring(np.add, np.multiply, np.divide, 0.0, 1.0, 5e-324, logarithmic=False)
LOG_SUM_PRODUCT = Semiring(
    np.logaddexp, np.add, np.subtract, -np.inf, 0.0, -sys.float_info.max, logarithmic=True
)
LOG_MAX_PRODUCT = LOG_SUM_PRODUCT._replace(plus=np.maximum)


class Projection:
    """The alignment of a large table of `shape` with a table over a subset of its variables.

    `small_shape` has 1 on the axes that the small table lacks. NumPy is slow when its innermost loop has only
    two or three elements, so a large table's last axes are merged into one tail axis. `tail_indices` maps
    each index of that axis to an index of the small table's tail.
    """

    __slots__ = ("shape", "small_shape", "summed_axes", "tail_indices")

    def __init__(self, shape: Sequence[int], small_shape: Sequence[int], entry_count: int) -> None:
        self.tail_indices = None
        if entry_count > LARGE_TABLE_ENTRIES and len(shape) > 3 and shape[-1] < MAX_TAIL_ENTRIES // 4:
            tail_start = next(k for k in range(len(shape)) if math.prod(shape[k:]) <= MAX_TAIL_ENTRIES)
            small_tail_size = math.prod(small_shape[tail_start:])
            indices = np.arange(small_tail_size)
            self.tail_indices = np.broadcast_to(
                indices.reshape(small_shape[tail_start:]), shape[tail_start:]
            ).ravel()
            shape, small_shape = (
                [*shape[:tail_start], len(self.tail_indices)],
                [*small_shape[:tail_start], small_tail_size],
            )
        self.shape, self.small_shape = shape, small_shape
        self.summed_axes = tuple([axis for axis, size in enumerate(small_shape) if size == 1])

    def multiply_into(self, table: Table, small: Table, semiring: Semiring) -> None:
        """Multiply `small` into `table` in place."""
        table, small = table.reshape(self.shape), small.reshape(self.small_shape)
        if self.tail_indices is not None:
            small = small.take(self.tail_indices, axis=-1)
        semiring.times(table, small, table)

    def marginalize_table(self, table: Table, semiring: Semiring) -> Table:
        """Marginalize `table` onto the small table's variables, and flatten the result."""
        if self.tail_indices is None:
            marginal: Table = semiring.plus.reduce(table.reshape(self.shape), self.summed_axes)
            return marginal.ravel()
        head_axes = tuple(axis for axis in self.summed_axes if axis < len(self.shape) - 1)
        if head_axes:
            table = semiring.plus.reduce(table.reshape(self.shape), head_axes)
        rows = table.reshape(-1, len(self.tail_indices))
        if semiring is SUM_PRODUCT:
            return (rows @ np.eye(self.small_shape[-1])[self.tail_indices]).ravel()
        grouped = rows[:, self.tail_indices.argsort()].reshape(len(rows), self.small_shape[-1], -1)
        return np.asarray(semiring.plus.reduce(grouped, -1)).ravel()
