"""Frame error rates of a finite code on the erasure channel, by peeling 64 frames in each machine word."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from .codes import ParityCode

# Shape (n + 1, words): a row for each code bit, then a row of zeros. Each binary digit is one frame.
PackedFrames = NDArray[np.uint64]


def _transpose_ragged_rows(rows: Iterable[Sequence[int]], padding: int) -> NDArray[np.intp]:
    """Return an array whose row k holds item k of each of `rows`, or `padding` where there is none."""
    return np.array(list(zip_longest(*rows, fillvalue=padding)), np.intp)


class BitParallelPeelingDecoder:
    """The peeling decoder, for many frames at once. A dummy bit and a dummy check pad the adjacency lists."""

    def __init__(self, code: ParityCode) -> None:
        checks_by_bit: list[list[int]] = [[] for _ in range(code.n + 1)]
        for check, bits in enumerate(code.checks):
            for bit in bits:
                checks_by_bit[bit].append(check)
        self.bits_by_check = _transpose_ragged_rows([*code.checks, ()], code.n)
        self.checks_by_bit = _transpose_ragged_rows(checks_by_bit, len(code.checks))

    def peel_erasures(self, erased: PackedFrames) -> PackedFrames:
        """Return the erasures left when no check has exactly one: each frame's largest stopping set."""
        while True:
            has_any, has_multiple = np.zeros((2, self.bits_by_check.shape[-1], erased.shape[1]), np.uint64)
            for bits in self.bits_by_check:
                is_erased = erased.take(bits, axis=0)
                has_multiple |= has_any & is_erased
                has_any |= is_erased
            is_solvable = has_any ^ has_multiple
            if not is_solvable.any():
                return erased
            erased = erased & ~np.bitwise_or.reduce(is_solvable.take(self.checks_by_bit, axis=0))


def count_frame_errors(
    code: ParityCode, erasure_probabilities: Sequence[float], uniform_draws: NDArray[np.floating]
) -> list[int]:
    """Count the frames that peeling fails to decode, at each erasure probability.

    A bit is erased if its entry in `uniform_draws` (n, frames) is below the probability. So the erasure
    patterns are nested, and peeling at each probability resumes from the result at the next higher one.
    """
    decoder, frame_count = BitParallelPeelingDecoder(code), uniform_draws.shape[1]
    is_erased = np.zeros((code.n + 1, math.ceil(frame_count / 64) * 64), bool)
    remaining = ~np.packbits(is_erased, axis=1).view(np.uint64)
    error_counts = {}
    for probability in sorted(erasure_probabilities, reverse=True):
        if remaining.any():
            is_erased[:-1, :frame_count] = uniform_draws < probability
            remaining = decoder.peel_erasures(remaining & np.packbits(is_erased, axis=1).view(np.uint64))
        error_counts[probability] = int(np.bitwise_count(np.bitwise_or.reduce(remaining)).sum())
    return [error_counts[probability] for probability in erasure_probabilities]
