"""The 4×4 Sudoku as a factor graph, and the Hall sets that explain its all-different constraints."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ..graphs.discrete import Factor, FactorGraph
from .consistency import Domains

DIGITS = ("1", "2", "3", "4")
ROWS = tuple(tuple(f"x_{row}_{column}" for column in DIGITS) for row in DIGITS)
CELLS = tuple(cell for row in ROWS for cell in row)
UNITS = {
    **{f"row {k + 1}": ROWS[k] for k in range(4)},
    **{f"column {k + 1}": CELLS[k::4] for k in range(4)},
    **{
        f"the {height} {side} box": ROWS[row][column : column + 2] + ROWS[row + 1][column : column + 2]
        for height, row in (("top", 0), ("bottom", 2))
        for side, column in (("left", 0), ("right", 2))
    },
}


def build_sudoku_graph(clues: Mapping[str, str]) -> FactorGraph:
    """Build one all-different factor for each row, column and box, with `clues` as the evidence."""
    table = np.zeros((4, 4, 4, 4))
    for permutation in permutations(range(4)):
        table[permutation] = 1
    factors = {name: Factor(cells, table) for name, cells in UNITS.items()}
    return FactorGraph(dict.fromkeys(CELLS, DIGITS), factors, clues)


@cache
def _enumerate_sudoku_grids() -> list[dict[str, str]]:
    grids: list[dict[str, str]] = [{}]
    for cell in CELLS:
        peers = {*unit for unit in UNITS.values() if cell in unit}
        grids = [
            grid | {cell: digit} for grid in grids for digit in sorted({*DIGITS} - {*map(grid.get, peers)})
        ]
    return grids


def find_solutions(clues: Mapping[str, str]) -> list[dict[str, str]]:
    """List those of the 288 valid grids that agree with `clues`."""
    return [grid for grid in _enumerate_sudoku_grids() if clues.items() <= grid.items()]


class HallSet(NamedTuple):
    """Variables that must all differ, and whose domains together have at most one state per variable.

    `removed_states` holds the states that the other variables therefore lose.
    """

    variables: tuple[str, ...]
    states: tuple[str, ...]
    removed_states: Domains

    @property
    def is_contradiction(self) -> bool:
        """Whether there are fewer states than variables."""
        return len(self.states) < len(self.variables)


def _iter_hall_sets(domains: Domains) -> Iterator[HallSet]:
    for size in range(1, len(domains) + 1):
        for group in combinations(domains, size):
            states = sorted({*domains[name] for name in group})
            if len(states) <= size:
                yield HallSet(group, tuple(states), {})


def find_hall_sets(domains: Domains) -> list[HallSet]:
    """Find the Hall sets that explain an all-different constraint's removals, smallest first.

    By Hall's marriage theorem, every removal has such a set. If the constraint is unsatisfiable, the result
    is one contradictory set.
    """
    hall_sets = list(_iter_hall_sets(domains))
    for hall_set in hall_sets:
        if hall_set.is_contradiction:
            return [hall_set]
    remaining = dict(domains)
    effective_sets = []
    for hall_set in hall_sets:
        removed_states = {}
        for name, states in remaining.items():
            removed = tuple(state for state in states if state in hall_set.states)
            if removed and name not in hall_set.variables:
                removed_states[name] = removed
                remaining[name] = tuple(state for state in states if state not in removed)
        if removed_states:
            effective_sets.append(hall_set._replace(removed_states=removed_states))
    return effective_sets
