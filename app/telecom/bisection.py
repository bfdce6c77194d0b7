"""Bisection for the limits that lesson pages show.

`scipy.optimize` takes about a hundred times as long to import as one of these searches takes to run.
"""

from collections.abc import Callable
from typing import NamedTuple


class Bracket(NamedTuple):
    """An interval that contains a root."""

    low: float
    high: float


def bracket_root(is_below_root: Callable[[float], bool], low: float, high: float, step_count: int) -> Bracket:
    """Halve [`low`, `high`] `step_count` times, around the point where `is_below_root` becomes false.

    If it is true or false throughout, the bracket converges to `high` or `low` respectively.

    >>> bracket_root(lambda x: x * x < 2, 0, 2, step_count=4)
    Bracket(low=1.375, high=1.5)
    """
    for _ in range(step_count):
        middle = (low + high) / 2
        if is_below_root(middle):
            low = middle
        else:
            high = middle
    return Bracket(low, high)
