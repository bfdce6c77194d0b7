"""Constructions of parity-check codes. The same arguments and seed always give the same code."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError, TooLargeError, error_path
from ..common.validation import as_integer, as_integer_array, is_sparse, require_shape
from ..engine.graphs.structure import find_shortest_cycle_length
from .codes import MAX_CODE_BITS, Bits, ParityCode

MAX_CODE_EDGES = 500_000
MAX_PEG_EDGES = 16_384  # PEG runs a breadth-first search for each edge
MAX_PEG_CHECKS = 2048
MAX_REPAIR_SWAPS = 40_000  # attempts to remove 4-cycles, for bits of degree 3 or less


def validate_code_size(n: int, check_count: int, edge_count: int) -> None:
    """Raise a `TooLargeError` if a code of these dimensions exceeds the limits. Call it before building."""
    if max(n, check_count) > MAX_CODE_BITS or edge_count > MAX_CODE_EDGES:
        raise TooLargeError(
            f"This code is past the limit of {MAX_CODE_BITS:,} bits, as many checks, and "
            f"{MAX_CODE_EDGES:,} ones in its matrix. Make it smaller.",
            code="code-too-large",
        )


def hamming(checks: int) -> ParityCode:
    """Build the Hamming code with `checks` parity checks.

    Column j of H, counting from 1, is j in binary with its least significant digit first. So the syndrome
    of a single error is that error's position.

    >>> hamming(2).matrix.tolist()
    [[1, 0, 1], [0, 1, 1]]
    """
    checks = as_integer(checks, "checks")
    if not 2 <= checks <= 15:
        raise InputError(f"A Hamming code has 2 to 15 checks, got {checks}.", code="check-count-out-of-range")
    n = 2**checks - 1
    return ParityCode(n, ([j for j in range(n) if (j + 1) >> digit & 1] for digit in range(checks)))


def lifted(base: Sequence[Sequence[int]] | NDArray[np.integer], size: int) -> ParityCode:
    """Build a quasi-cyclic code by lifting the matrix `base`.

    Each entry becomes a `size` by `size` block: the identity shifted cyclically to the right by that entry,
    or zeros for −1. Shifts are reduced modulo `size`, as the tables of 3GPP TS 38.212 require.

    >>> lifted([[1, -1]], 3).checks
    ((1,), (2,), (0,))
    """
    size = as_integer(size, "size", minimum=1)
    rows = _as_shift_rows(base)
    n = len(rows[0]) * size
    block_rows = [[(column * size, shift) for column, shift in enumerate(row) if shift >= 0] for row in rows]
    validate_code_size(n, len(rows) * size, sum(map(len, block_rows)) * size)
    checks = (
        [first_bit + (k + shift) % size for first_bit, shift in blocks]
        for blocks in block_rows
        for k in range(size)
    )
    return ParityCode(n, checks)


def _as_shift_rows(base: Sequence[Sequence[int]] | NDArray[np.integer]) -> list[list[int]]:
    if is_sparse(base):
        raise InputError(
            "`base` is sparse, but 0 is a shift. Give a dense matrix with -1 for zero blocks.",
            code="wrong-type",
        )
    if not isinstance(base, Iterable) or not len(base):
        raise InputError(f"`base` must have one or more rows of shifts, got {base!r}.", code="empty-base")
    rows: list[list[int]] = []
    for index, row in enumerate(base):
        name = f"base[{index}]"
        with error_path("base", index):
            shifts = as_integer_array(row, name)
            require_shape(shifts, name, ("columns",))
            if rows and len(shifts) != len(rows[0]):
                raise InputError(
                    f"This row has {len(shifts)} shifts, and the first has {len(rows[0])}. Make them equal.",
                    code="ragged-array",
                )
            if (shifts < -1).any():
                raise InputError(
                    f"A shift is 0 or more, or -1 for a block of zeros. Change {shifts.min()}.",
                    code="negative-shift",
                )
        rows.append(shifts.tolist())
    return rows


class _RegularTannerGraph:
    """A mutable regular Tanner graph without parallel edges. Edge e joins bit e // dv to `edge_checks[e]`."""

    def __init__(self, n: int, dv: int, check_count: int) -> None:
        self.dv = dv
        self.edge_checks = [edge % check_count for edge in range(n * dv)]
        self.bits_by_check: list[set[int]] = [set() for _ in range(check_count)]
        for edge, check in enumerate(self.edge_checks):
            self.bits_by_check[check].add(edge // dv)

    def swap_edges(self, a: int, b: int) -> bool:
        """Exchange the checks of edges `a` and `b`. Return false instead if that makes parallel edges."""
        bit_a, bit_b = a // self.dv, b // self.dv
        check_a, check_b = self.edge_checks[a], self.edge_checks[b]
        if bit_a in self.bits_by_check[check_b] or bit_b in self.bits_by_check[check_a]:
            return False
        swapped_bits = {bit_a, bit_b}
        self.bits_by_check[check_a] ^= swapped_bits
        self.bits_by_check[check_b] ^= swapped_bits
        self.edge_checks[a], self.edge_checks[b] = check_b, check_a
        return True

    def count_four_cycles(self, edge: int) -> int:
        """Return the number of 4-cycles through `edge`."""
        check, first_edge = self.edge_checks[edge], edge - edge % self.dv
        return sum(
            len(self.bits_by_check[check] & self.bits_by_check[other_check]) - 1
            for other_check in self.edge_checks[first_edge : first_edge + self.dv]
            if other_check != check
        )

    def shuffle_edges(self, rng: Random) -> None:
        """Swap each edge with a random one, in three passes."""
        edge_count = len(self.edge_checks)
        for _ in range(3):
            for edge in range(edge_count):
                self.swap_edges(edge, int(edge_count * rng.random()))

    def remove_four_cycles(self, rng: Random) -> None:
        """Try a bounded number of random swaps, and keep each that does not add 4-cycles."""
        edge_count = len(self.edge_checks)
        queue, remaining_attempts = list(range(edge_count)), MAX_REPAIR_SWAPS * 3 // max(3, self.dv)
        for edge in queue:
            if not remaining_attempts:
                return
            cycle_count = self.count_four_cycles(edge)
            if not cycle_count:
                continue
            remaining_attempts -= 1
            other_edge = int(edge_count * rng.random())
            cycle_count += self.count_four_cycles(other_edge)
            if self.swap_edges(edge, other_edge):
                if self.count_four_cycles(edge) + self.count_four_cycles(other_edge) > cycle_count:
                    self.swap_edges(edge, other_edge)
                else:
                    queue.append(other_edge)  # the swap may have moved a 4-cycle to it
            queue.append(edge)


@lru_cache(maxsize=16)
def regular(n: int, dv: int, dc: int, seed: int = 0) -> ParityCode:
    """Build a random code with every bit in `dv` checks, `dc` bits in every check, and few or no 4-cycles."""
    n, dv, dc = as_integer(n, "n"), as_integer(dv, "dv"), as_integer(dc, "dc")
    if not 1 <= dv <= 16:
        raise InputError(f"dv is 1 to 16, got {dv}.", code="bit-degree-out-of-range")
    if not 2 <= dc <= min(n, 64):
        raise InputError(
            f"dc is 2 to 64 and at most n, got dc = {dc} and n = {n}.", code="check-degree-out-of-range"
        )
    edge_count = n * dv
    if edge_count % dc:
        raise InputError(
            f"The {edge_count:,} edges do not fill checks of {dc}. "
            f"Make n a multiple of {dc // math.gcd(dv, dc)}.",
            code="indivisible-edge-count",
        )
    validate_code_size(n, edge_count // dc, edge_count)
    graph, rng = _RegularTannerGraph(n, dv, edge_count // dc), Random(seed)
    graph.shuffle_edges(rng)
    graph.remove_four_cycles(rng)
    return ParityCode(n, graph.bits_by_check)


def peg(degrees: Sequence[int], checks: int, seed: int = 0) -> ParityCode:
    """Build a code by progressive edge growth (Hu, Eleftheriou and Arnold, 2005).

    Each new edge goes to a check at maximum distance from its bit, and among those to one of lowest degree.

    Args:
        degrees: The degree of each bit.
        checks: The number of checks.
        seed: Breaks the remaining ties.
    """
    degree_array, checks = as_integer_array(degrees, "degrees"), as_integer(checks, "checks")
    require_shape(degree_array, "degrees", ("bits",))
    degrees = degree_array.tolist()
    for degree in degrees:
        if not 1 <= degree <= checks:
            raise InputError(
                f"Each degree is 1 to the number of checks, {checks}, got {degree}.",
                code="bit-degree-out-of-range",
            )
    if not degrees or sum(degrees) < checks:
        raise InputError(
            f"`degrees` must add up to at least the number of checks, {checks}, got {sum(degrees)}.",
            code="too-few-edges",
        )
    if sum(degrees) > MAX_PEG_EDGES or checks > MAX_PEG_CHECKS:
        raise TooLargeError(
            f"PEG is limited to {MAX_PEG_EDGES:,} edges and {MAX_PEG_CHECKS:,} checks, got "
            f"{sum(degrees):,} and {checks:,}. Make the code smaller, or use `regular` or `lifted`.",
            code="code-too-large",
        )
    return _run_progressive_edge_growth(tuple(degrees), checks, seed)


@lru_cache(maxsize=16)
def _run_progressive_edge_growth(degrees: tuple[int, ...], check_count: int, seed: int) -> ParityCode:
    rng, check_degrees = Random(seed), np.zeros(check_count, int)
    bits_by_check: list[list[int]] = [[] for _ in range(check_count)]
    adjacency = np.zeros((check_count, math.ceil(check_count / 8)), np.uint8)
    for bit in sorted(range(len(degrees)), key=degrees.__getitem__):
        is_connected = np.zeros(check_count, bool)
        for _ in range(degrees[bit]):
            is_farthest = _find_farthest_checks(adjacency, is_connected)
            candidates = np.flatnonzero(is_farthest & (check_degrees == check_degrees[is_farthest].min()))
            check = candidates[int(len(candidates) * rng.random())]
            is_connected[check] = True
            adjacency[is_connected] |= np.packbits(is_connected)
            check_degrees[check] += 1
            bits_by_check[check].append(bit)
    return ParityCode(len(degrees), bits_by_check)


def _find_farthest_checks(adjacency: Bits, is_source: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return a mask of the checks that a breadth-first search from `is_source` reaches last, or never.

    Row c of `adjacency` marks the checks that share a bit with check c, eight to a byte.
    """
    frontier, unvisited = is_source, ~is_source
    while True:
        reached = np.unpackbits(np.bitwise_or.reduce(adjacency[frontier]), count=len(adjacency)).view(bool)
        frontier, remaining = unvisited & reached, unvisited & ~reached
        if not (frontier.any() and remaining.any()):
            return unvisited
        unvisited = remaining


@lru_cache(maxsize=16)
def compute_girth(code: ParityCode) -> float:
    """Return the number of edges in the Tanner graph's shortest cycle, or infinity if it has none.

    >>> compute_girth(hamming(3))
    4
    """
    return find_shortest_cycle_length(code.n, code.checks)
