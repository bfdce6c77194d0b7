"""Square QAM with Gray labels: mapping bits to symbols, and demapping symbol messages to bit LLRs.

A symbol message holds a log-weight for each constellation point, up to an additive constant. An LLR is
ln p(0)/p(1).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError, require_known_name
from ..common.validation import as_bit_array, as_finite_array, as_real_array, require_llrs, require_shape
from ..engine.graphs.discrete import Table
from .codes import Bits

Modulation = Literal["qpsk", "16qam", "64qam"]
BITS_PER_SYMBOL: dict[Modulation, int] = {"qpsk": 2, "16qam": 4, "64qam": 6}
MAX_LABEL_BITS = 24


def log_sum_exp(log_weights: Table, axis: int) -> Table:
    """Return ln Σ exp along `axis`, without overflow. A sum of exact zeros gives −∞."""
    maximum = np.nan_to_num(log_weights.max(axis, keepdims=True), neginf=0)
    terms = log_weights - maximum
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(terms, out=terms).sum(axis)) + maximum.squeeze(axis))


def logs_to_probabilities(log_weights: Table, axis: int = -1) -> Table:
    """Return the softmax along `axis`."""
    weights: Table = log_weights - log_weights.max(axis, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis, keepdims=True)
    return weights


def build_bit_labels(bit_count: int) -> Bits:
    """Return the table whose row j is j in binary, with its most significant bit first."""
    return np.asarray(np.arange(2**bit_count)[:, None] >> np.arange(bit_count)[::-1] & 1, np.uint8)


def compute_gray_levels(bit_count: int) -> Table:
    """Return each label's odd PAM level. Adjacent levels differ in one bit, and a first bit of 0 is positive.

    >>> compute_gray_levels(2).tolist()
    [3.0, 1.0, -3.0, -1.0]
    """
    indices = np.arange(2**bit_count)
    gray_codes = indices ^ (indices >> 1)
    return np.asarray(2**bit_count - 1 - 2.0 * np.argsort(gray_codes))


def label_priors(llrs: ArrayLike) -> Table:
    """Return ln p(label), of shape (..., 2^bits), for independent bits with `llrs` (..., bits).

    An LLR may be infinite.
    """
    values = as_real_array(llrs, "llrs")
    require_shape(values, "llrs", (..., "bits"))
    if values.shape[-1] > MAX_LABEL_BITS:
        raise InputError(
            f"`llrs` has shape {values.shape}, but its last axis holds one symbol's bits, at most "
            f"{MAX_LABEL_BITS}. Reshape it to (..., bits).",
            code="wrong-shape",
        )
    require_llrs(values, "llrs")
    log_priors = np.zeros((*values.shape[:-1], 1))
    for llr in np.moveaxis(values, -1, 0):
        log_normalizer = np.log1p(np.exp(-abs(llr)))[..., None]
        bit_log_priors = np.stack([np.minimum(llr, 0), np.minimum(-llr, 0)], -1) - log_normalizer
        joint = log_priors[..., None] + bit_log_priors[..., None, :]
        log_priors = joint.reshape(*llr.shape, 2 * log_priors.shape[-1])
    return log_priors


def compute_log_factor_messages(log_table: Table, incoming: Table) -> Table:
    """Apply the log-domain sum-product rule at a factor whose variables have equally many states.

    Summing out half the variables at a time makes all the messages together cost as much as two.

    Args:
        log_table: The factor, of shape (states^variables, batch), with the first variable varying slowest.
        incoming: The log-messages into the factor, of shape (variables, states, batch).

    Returns:
        The outgoing log-messages, in the shape of `incoming`.
    """
    if len(incoming) == 1:
        return log_table[None]
    first_half, second_half = np.split(incoming, [len(incoming) // 2])
    first_joint, second_joint = _compute_outer_sum(first_half), _compute_outer_sum(second_half)
    table = log_table.reshape(len(first_joint), len(second_joint), log_table.shape[-1])
    first_messages = compute_log_factor_messages(log_sum_exp(table + second_joint, 1), first_half)
    second_messages = compute_log_factor_messages(log_sum_exp(table + first_joint[:, None], 0), second_half)
    return np.concatenate([first_messages, second_messages])


def _compute_outer_sum(log_messages: Table) -> Table:
    """Combine (variables, states, batch) into the joint log-weights (states^variables, batch)."""
    joint = log_messages[0]
    for message in log_messages[1:]:
        joint = (joint[:, None] + message).reshape(len(joint) * len(message), -1)
    return np.asarray(joint)


def demap(logs: ArrayLike, priors: ArrayLike | None = None) -> Table:
    """Compute extrinsic LLRs (..., bits): each uses the priors of the symbol's other bits, never its own.

    Args:
        logs: The symbol messages, of shape (..., 2^bits).
        priors: The bits' prior LLRs, of shape (..., bits). `None` is uniform.

    >>> demap(np.log([4, 2, 1, 1]), [5.0, np.inf]).round(4).tolist()[0]  # ln (4 / 1)
    1.3863
    """
    table = np.atleast_1d(as_finite_array(logs, "logs"))
    bit_count = table.shape[-1].bit_length() - 1
    if bit_count < 1 or table.shape[-1] != 2**bit_count:
        raise InputError(
            f"`logs` has shape {table.shape}. Give a logarithm for each of a symbol's 2^m labels, "
            "along the last axis.",
            code="wrong-shape",
        )
    shape = (*table.shape[:-1], bit_count)
    prior_llrs = np.zeros(shape)
    if priors is not None:
        prior_llrs = as_real_array(priors, "priors")
        require_shape(prior_llrs, "priors", shape, "Give one prior LLR for each bit.")
        require_llrs(prior_llrs, "priors")
    incoming = label_priors(prior_llrs.reshape(-1, bit_count).T[..., None]).swapaxes(1, 2)
    outgoing = compute_log_factor_messages(
        np.ascontiguousarray(table.reshape(-1, 2**bit_count).T), np.ascontiguousarray(incoming)
    )
    return np.asarray((outgoing[:, 0] - outgoing[:, 1]).T.reshape(shape))


@dataclass(frozen=True)
class Qam:
    """A square constellation of mean energy 1.

    The first half of a label selects the real part, and the second half the imaginary part.

    >>> (Qam("16qam").modulate([0, 0, 1, 1]) * 10**0.5).round(9).item()
    (3-1j)
    """

    name: Modulation = "qpsk"

    def __post_init__(self) -> None:
        require_known_name(self.name, BITS_PER_SYMBOL, "modulation")

    @property
    def bits_per_symbol(self) -> int:
        """The length of a label."""
        return BITS_PER_SYMBOL[self.name]

    @property
    def point_count(self) -> int:
        """The size of the constellation."""
        return 1 << self.bits_per_symbol

    @cached_property
    def levels(self) -> Table:
        """The amplitudes on one axis, indexed by half-label."""
        odd_levels = compute_gray_levels(self.bits_per_symbol // 2)
        return np.asarray(odd_levels / np.sqrt(2 * np.mean(odd_levels**2)))

    @cached_property
    def points(self) -> NDArray[np.complex128]:
        """The symbols, indexed by label."""
        return np.asarray(np.add.outer(self.levels, 1j * self.levels).ravel())

    def modulate(self, bits: ArrayLike) -> NDArray[np.complex128]:
        """Map `bits` (..., bits_per_symbol) to symbols (...)."""
        rows = as_bit_array(bits, "bits")
        require_shape(
            rows, "bits", (..., self.bits_per_symbol), f"Give a row of bits for each {self.name} symbol."
        )
        labels = rows.astype(np.intp) @ (1 << np.arange(self.bits_per_symbol)[::-1])
        return np.asarray(self.points[labels])
