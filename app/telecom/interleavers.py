"""Interleavers: fixed permutations of a frame."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError
from ..common.validation import as_integer, as_integer_array, require_shape

MAX_INTERLEAVER_SIZE = 2**18


class Interleaver:
    """The permutation `output[i] = input[order[i]]`, with indices from 0.

    >>> Interleaver([1, 2, 0]).interleave([10, 20, 30]).tolist()
    [20, 30, 10]
    """

    def __init__(self, order: ArrayLike) -> None:
        indices = as_integer_array(order, "order")
        if indices.ndim != 1 or not np.array_equal(
            np.sort(indices), _build_identity_permutation(len(indices))
        ):
            raise InputError(
                "`order` is not a permutation. "
                "An interleaver of size K lists each of 0, 1, …, K − 1 exactly once.",
                code="not-a-permutation",
            )
        self.order, self.inverse = indices.astype(np.intp), np.argsort(indices)

    def __len__(self) -> int:
        return len(self.order)

    def interleave(self, values: ArrayLike) -> NDArray[Any]:
        """Permute `values` along the last axis."""
        return self._permute_values(values, self.order)

    def deinterleave(self, values: ArrayLike) -> NDArray[Any]:
        """Restore the natural order along the last axis."""
        return self._permute_values(values, self.inverse)

    def _permute_values(self, values: ArrayLike, indices: NDArray[np.intp]) -> NDArray[Any]:
        array = np.asanyarray(values)  # a masked array keeps its mask
        require_shape(array, "values", (..., len(self)), "Give rows of the interleaver's size.")
        return array.take(indices, axis=-1)


def _build_identity_permutation(size: int) -> NDArray[np.int64]:
    """Validate `size`, and return the identity permutation."""
    if not 1 <= size <= MAX_INTERLEAVER_SIZE:
        raise InputError(
            f"An interleaver holds 1 to {MAX_INTERLEAVER_SIZE:,} bits, and this one would hold {size:,}.",
            code="interleaver-size-out-of-range",
        )
    return np.arange(size, dtype=np.int64)


def random_interleaver(size: int, seed: int = 0) -> Interleaver:
    """Build a uniformly random permutation, determined by `seed`."""
    size, seed = as_integer(size, "size"), as_integer(seed, "seed", minimum=0)
    return Interleaver(np.random.default_rng(seed).permutation(_build_identity_permutation(size)))


def qpp_interleaver(size: int, f1: int, f2: int) -> Interleaver:
    """Build the quadratic permutation polynomial π(i) = (f1·i + f2·i²) mod size of 3GPP TS 36.212 (LTE).

    >>> qpp_interleaver(8, 3, 2).order.tolist()
    [0, 5, 6, 3, 4, 1, 2, 7]
    """
    size, f1, f2 = as_integer(size, "size"), as_integer(f1, "f1"), as_integer(f2, "f2")
    i = _build_identity_permutation(size)
    order = (f1 % size * i + f2 % size * i * i) % size
    distinct_count = len(np.unique(order))
    if distinct_count < size:
        raise InputError(
            f"f1 = {f1} and f2 = {f2} reach only {distinct_count:,} of the {size:,} indices, so they are no "
            f"permutation. Choose an f1 that shares no factor with {size}, and an f2 that is a multiple "
            f"of every prime factor of {size}.",
            code="not-a-permutation",
        )
    return Interleaver(order)
