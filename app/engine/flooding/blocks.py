"""The memory layout of compiled flooding: blocks of `LANE_COUNT` factors or variables, one in each lane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..graphs.discrete import Table
from ..simd.vector import LANE_COUNT, allocate_aligned


class MessageRangeError(Exception):
    """A message of a compiled run could underflow, so the run must be repeated in the log domain."""


def count_lane_blocks(item_count: int) -> int:
    """Count the blocks that hold `item_count` items."""
    return (item_count + LANE_COUNT - 1) // LANE_COUNT


def pack_lane_blocks(values: NDArray[Any], padding: float, dtype: Any = np.float64) -> Any:
    """Rearrange shape (item, column) as (block, column, lane), with `padding` in the unused lanes."""
    item_count, column_count = values.shape
    full_count, remainder = divmod(item_count, LANE_COUNT)
    split = full_count * LANE_COUNT
    blocks = allocate_aligned((count_lane_blocks(item_count), column_count), dtype)
    blocks[:full_count] = values[:split].reshape(full_count, LANE_COUNT, column_count).swapaxes(1, 2)
    blocks[full_count:] = padding
    blocks[full_count:, :, :remainder] = values[split:].T
    return blocks


def unpack_lane_blocks(blocks: Table, item_count: int) -> Table:
    """Rearrange shape (block, …, lane) as (…, item), without the padding."""
    return np.moveaxis(blocks, 0, -2).reshape(*blocks.shape[1:-1], -1)[..., :item_count]
