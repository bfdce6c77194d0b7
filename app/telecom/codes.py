"""Binary linear codes, defined by their parity checks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError, TooLargeError
from ..common.validation import (
    as_bit_array,
    as_integer,
    as_integer_array,
    is_sparse,
    require_shape,
    require_type,
)

Bits = NDArray[np.uint8]

MAX_CODE_BITS = 70_000


class SystematicForm(NamedTuple):
    """The reduced parity checks of a code.

    Bit `parity_indices[r]` is the sum of the information bits marked in row r of `packed_parity_rows`, which
    holds eight to a byte, least significant first.
    """

    information_indices: NDArray[np.intp]
    parity_indices: NDArray[np.intp]
    packed_parity_rows: Bits


@dataclass(frozen=True, eq=False, init=False)
class ParityCode:
    """The set of `n`-bit words in which each check's bits sum to 0 modulo 2.

    Args:
        n: The codeword length, including punctured bits.
        checks: The bit indices of each check, from 0. Checks may repeat or be linearly dependent.
        punctured: The indices of the bits that are not transmitted.

    >>> code = ParityCode.of_matrix([[1, 1, 0], [0, 1, 1], [1, 0, 1]])
    >>> code.k, code.encode([[1]]).tolist()
    (1, [[1, 1, 1]])
    """

    n: int
    checks: tuple[tuple[int, ...], ...]
    punctured: tuple[int, ...]

    def __init__(self, n: int, checks: Iterable[Iterable[int]], punctured: Iterable[int] = ()) -> None:
        n = as_integer(n, "n")
        if not 1 <= n <= MAX_CODE_BITS:
            raise TooLargeError(
                f"A code has 1 to {MAX_CODE_BITS:,} bits, and this has {n:,}.",
                code="code-length-out-of-range",
            )
        if is_sparse(checks):
            raise InputError(
                "`checks` lists bit indices. For a matrix H, use ParityCode.of_matrix(H).", code="wrong-type"
            )
        sorted_checks = tuple(
            _sort_bit_indices(check, f"checks[{index}]", n) for index, check in enumerate(checks)
        )
        object.__setattr__(self, "n", n)
        object.__setattr__(self, "checks", sorted_checks)
        object.__setattr__(self, "punctured", _sort_bit_indices(punctured, "punctured", n))
        if len(self.punctured) == n:
            raise InputError(
                "Every bit is punctured, so nothing is sent. Remove an index from `punctured`.",
                code="all-bits-punctured",
            )

    @staticmethod
    def of_matrix(matrix: ArrayLike, punctured: Iterable[int] = ()) -> ParityCode:
        """Build the code of a dense or SciPy sparse parity-check matrix of shape (checks, bits)."""
        if is_sparse(matrix):
            return ParityCode(*_extract_sparse_checks(matrix), punctured)
        H = as_bit_array(matrix, "matrix")
        require_shape(H, "matrix", ("checks", "bits"))
        return ParityCode(H.shape[1], (np.flatnonzero(row).tolist() for row in H), punctured)

    @cached_property
    def check_offsets(self) -> NDArray[np.uint32]:
        """The CSR row pointers of H: check c has `bit_indices[check_offsets[c] : check_offsets[c + 1]]`."""
        return np.cumsum([0, *map(len, self.checks)], dtype=np.uint32)

    @cached_property
    def bit_indices(self) -> NDArray[np.uint32]:
        """The CSR column indices of H: the bit of each edge, in order of check."""
        return np.fromiter(chain.from_iterable(self.checks), np.uint32)

    @cached_property
    def max_check_degree(self) -> int:
        """The number of bits in the largest check."""
        return max(map(len, self.checks), default=0)

    @property
    def matrix(self) -> Bits:
        """The dense parity-check matrix H, of shape (checks, n)."""
        H = np.zeros((len(self.checks), self.n), np.uint8)
        H[np.arange(len(H)).repeat(np.diff(self.check_offsets)), self.bit_indices] = 1
        return H

    @cached_property
    def systematic_form(self) -> SystematicForm:
        """The reduced checks. Pivots are chosen from the last bit backwards."""
        rows_by_pivot = _row_reduce_checks(self.checks)
        parity_indices = sorted(rows_by_pivot)
        information_indices = np.setdiff1d(np.arange(self.n), parity_indices)
        packed_rows = np.zeros((len(parity_indices), math.ceil(len(information_indices) / 8)), np.uint8)
        for packed_row, pivot in zip(packed_rows, parity_indices, strict=True):
            row_bytes = rows_by_pivot[pivot].to_bytes(math.ceil(self.n / 8), "little")
            row_bits = np.unpackbits(np.frombuffer(row_bytes, np.uint8), bitorder="little")
            packed_row[:] = np.packbits(row_bits[information_indices], bitorder="little")
        return SystematicForm(information_indices, np.array(parity_indices, np.intp), packed_rows)

    @property
    def k(self) -> int:
        """The number of information bits: n minus the rank of H."""
        return len(self.systematic_form.information_indices)

    @property
    def transmitted_bit_count(self) -> int:
        """The number of bits that are not punctured."""
        return self.n - len(self.punctured)

    @property
    def rate(self) -> float:
        """Information bits per transmitted bit."""
        return self.k / self.transmitted_bit_count

    def encode(self, messages: ArrayLike) -> Bits:
        """Encode `messages` (frames, k) as codewords (frames, n).

        Each codeword holds its message at `systematic_form.information_indices`.
        """
        bits, form = as_bit_array(messages, "messages"), self.systematic_form
        require_shape(bits, "messages", ("frames", self.k), "Give k bits for each frame.")
        # Bit slicing: row i holds bit i of every frame, padded to whole 64-bit words.
        frame_count = len(bits)
        bytes_per_row = math.ceil(frame_count / 64) * 8
        sliced_messages = np.zeros((8 * form.packed_parity_rows.shape[1], bytes_per_row), np.uint8)
        sliced_messages[: self.k, : math.ceil(frame_count / 8)] = np.packbits(bits, axis=0).T
        sliced_words = np.empty((self.n, bytes_per_row), np.uint8)
        sliced_words[form.information_indices] = sliced_messages[: self.k]
        sliced_words[form.parity_indices] = _multiply_packed_gf2_matrices(
            form.packed_parity_rows, sliced_messages
        )
        shifts = np.arange(7, -1, -1, dtype=np.uint8)[:, None]
        codewords = np.asarray(np.ascontiguousarray(sliced_words.T)[:, None] >> shifts & 1, np.uint8)
        return codewords.reshape(-1, self.n)[:frame_count]

    def compute_syndrome(self, words: ArrayLike) -> Bits:
        """Return each check's sum modulo 2, with shape (..., checks), for `words` of shape (..., n)."""
        word_bits = as_bit_array(words, "words")
        require_shape(word_bits, "words", (..., self.n), "Give all n bits of each word.")
        edge_bits = word_bits[..., self.bit_indices]
        leading_zeros = np.zeros((*edge_bits.shape[:-1], 1), np.uint8)
        prefix_sums = np.concatenate([leading_zeros, edge_bits.cumsum(axis=-1, dtype=np.uint8)], axis=-1)
        return np.asarray(np.diff(prefix_sums[..., self.check_offsets]) & 1, np.uint8)


def require_code(code: object) -> None:
    """Raise an `InputError` unless the argument `code` is a `ParityCode`."""
    require_type(code, ParityCode, "code", "Build one from a matrix H with ParityCode.of_matrix(H).")


def _row_reduce_checks(checks: Iterable[Iterable[int]]) -> dict[int, int]:
    """Run Gauss–Jordan elimination over GF(2). Return each independent row, as a bit mask, by its pivot."""
    rows_by_pivot: dict[int, int] = {}
    for check in checks:
        row = sum(1 << bit for bit in check)
        while (pivot := row.bit_length() - 1) in rows_by_pivot:
            row ^= rows_by_pivot[pivot]
        if row:
            rows_by_pivot[pivot] = row
    reduced_mask = 0
    for pivot in sorted(rows_by_pivot):
        while lower_pivots := rows_by_pivot[pivot] & reduced_mask:
            rows_by_pivot[pivot] ^= rows_by_pivot[lower_pivots.bit_length() - 1]
        reduced_mask |= 1 << pivot
    return rows_by_pivot


def _multiply_packed_gf2_matrices(left: Bits, right: Bits) -> Bits:
    """Multiply two matrices over GF(2), with rows packed into bytes, by the method of Four Russians.

    For each group of eight rows of `right`, all 256 sums are tabulated, and a byte of `left` selects one.
    """
    group_count, word_count = left.shape[1], right.shape[1] // 8
    groups = right.view(np.uint64).reshape(group_count, 8, word_count)
    tables = np.zeros((group_count, 256, word_count), np.uint64)
    for bit in range(8):
        np.bitwise_xor(tables[:, : 1 << bit], groups[:, bit, None], out=tables[:, 1 << bit : 2 << bit])
    product = np.zeros((len(left), word_count), np.uint64)
    for table, selectors in zip(tables, left.T, strict=True):
        product ^= table.take(selectors, axis=0)
    return product.view(np.uint8)


def _sort_bit_indices(bits: Iterable[int], name: str, n: int) -> tuple[int, ...]:
    if not isinstance(bits, Iterable):
        raise InputError(f"`{name}` must be a list of bit indices, got {bits!r}.", code="wrong-type")
    indices = list(bits)
    if not set(map(type, indices)) <= {int}:
        array = as_integer_array(indices, name)
        require_shape(array, name, ("indices",))
        indices = array.tolist()
    indices.sort()
    if indices and (indices[0] < 0 or indices[-1] >= n):
        invalid_index = indices[0] if indices[0] < 0 else indices[-1]
        raise InputError(
            f"`{name}` must hold bit indices from 0 to {n - 1}, got {invalid_index}.",
            code="bit-index-out-of-range",
        )
    if len(set(indices)) < len(indices):
        raise InputError(
            f"`{name}` repeats a bit index. List different bits, or use ParityCode.of_matrix for rows "
            "of zeros and ones.",
            code="duplicate-bit-index",
        )
    return tuple(indices)


def _extract_sparse_checks(matrix: Any) -> tuple[int, list[list[int]]]:
    """Return the bit count and each row's bit indices, without building the dense matrix."""
    require_shape(matrix, "matrix", ("checks", "bits"))
    if max(matrix.shape) > MAX_CODE_BITS:
        raise TooLargeError(
            f"`matrix` has shape {matrix.shape}. The limit for each axis is {MAX_CODE_BITS:,}.",
            code="code-too-large",
        )
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    checks: list[list[int]] = [[] for _ in range(matrix.shape[0])]
    for row, column, value in zip(
        entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True
    ):
        if value == 1:
            checks[row].append(column)
        elif value != 0:
            raise InputError(
                f"`matrix[{row}, {column}]` must be 0 or 1, got {value}. Entries stored twice are added.",
                code="invalid-entry",
            )
    return matrix.shape[1], checks
