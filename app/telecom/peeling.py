"""The peeling decoder for the erasure channel, and stopping sets. Bits and checks are indexed from 0."""

from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from itertools import combinations
from typing import NamedTuple

from ..common.errors import InputError
from ..common.validation import as_integer_array, require_entries, require_shape
from .codes import ParityCode, require_code


class PeelingResult(NamedTuple):
    """The outcome of `peel`."""

    steps: tuple[tuple[int, int], ...]  # each is a check and the bit that it recovers
    stopping_set: frozenset[int]  # the bits still erased: the largest stopping set among the erasures


def peel(code: ParityCode, erased: Collection[int]) -> PeelingResult:
    """Recover the bits at the indices `erased`, always by the first check that has exactly one erased bit.

    >>> peel(ParityCode.of_matrix([[1, 1, 0], [0, 1, 1]]), {0, 1})
    PeelingResult(steps=((1, 1), (0, 0)), stopping_set=frozenset())
    """
    require_code(code)
    remaining = _as_erasure_set(erased, code.n)
    erased_by_check = [remaining.intersection(check) for check in code.checks]
    checks_by_bit: dict[int, list[int]] = {bit: [] for bit in remaining}
    for check, bits in enumerate(erased_by_check):
        for bit in bits:
            checks_by_bit[bit].append(check)
    solvable_heap = [check for check, bits in enumerate(erased_by_check) if len(bits) == 1]
    steps = []
    while solvable_heap:
        check = heappop(solvable_heap)
        if not erased_by_check[check]:  # another check has recovered its bit
            continue
        (bit,) = erased_by_check[check]
        steps.append((check, bit))
        remaining.remove(bit)
        for neighbor in checks_by_bit[bit]:
            erased_by_check[neighbor].remove(bit)
            if len(erased_by_check[neighbor]) == 1:
                heappush(solvable_heap, neighbor)
    return PeelingResult(tuple(steps), frozenset(remaining))


def _as_erasure_set(erased: Collection[int], n: int) -> set[int]:
    indices = as_integer_array(list(erased), "erased")
    require_shape(indices, "erased", ("indices",))
    require_entries(indices, (indices >= 0) & (indices < n), "erased", f"from 0 to {n - 1}")
    if len(indices) == n > 2 and indices.max() <= 1:
        raise InputError(
            "`erased` is a 0/1 mask, but must hold indices. Convert it with np.flatnonzero.",
            code="mask-for-indices",
        )
    return set(indices.tolist())


def find_solvable_checks(code: ParityCode, erased: Collection[int]) -> dict[int, int]:
    """Map each check that has exactly one bit in `erased` to that bit."""
    erased_set = set(erased)
    erased_by_check = (erased_set.intersection(check) for check in code.checks)
    return {check: min(bits) for check, bits in enumerate(erased_by_check) if len(bits) == 1}


def iter_stopping_sets(code: ParityCode, size: int) -> Iterator[tuple[int, ...]]:
    """Yield every set of `size` bits that no check meets exactly once, by exhaustive search."""
    return (bits for bits in combinations(range(code.n), size) if not find_solvable_checks(code, bits))
