"""MIMO detectors. Each computes extrinsic messages: from the channel to each symbol, without its own prior.

`priors` are log-probabilities of shape (uses, tx, points), and `None` is uniform. All but the exact detector
work on the real model, whose 2·tx unknowns are called components. Their arrays keep the uses on the last
axis, so that NumPy's inner loops are long. If `compiled` is false, the linear solve runs as plain Python, so
that a page need not import Numba.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..common.errors import InputError, TooLargeError
from ..common.validation import as_real_array, require_entries, require_shape
from ..engine.graphs.discrete import Table
from .mimo_channel import ComplexArray, Received
from .mimo_rules import solve_linear_posterior
from .qam import Qam, compute_log_factor_messages, log_sum_exp, logs_to_probabilities
lazy from .kernels.mimo import compute_posterior_moments

MAX_ENUMERATED_VECTORS = 2**20  # in exact detection
CHUNK_ENTRIES = 2**17  # the table entries that exact detection holds in memory at once
MIN_VARIANCE = 5e-7  # of a component that is known with certainty, in LMMSE and EP
MAX_NOISE_AMPLIFICATION = 1e14  # in zero forcing; above it, H counts as singular


class GaussianMessages(NamedTuple):
    """exp(weighted_mean · x − precision · x² / 2) for each component: (2·tx, uses), real parts first."""

    precision: Table
    weighted_mean: Table

    @property
    def estimates(self) -> ComplexArray:
        """The means, as complex symbols (uses, tx). A flat message has no mean, and gives 0."""
        means = np.divide(
            self.weighted_mean, self.precision, np.zeros_like(self.weighted_mean), where=self.precision > 0
        )
        real, imaginary = np.split(means, 2)
        return np.asarray((real + 1j * imaginary).T)

    def evaluate_at_levels(self, qam: Qam) -> Table:
        """Return the log-messages at each of `qam.levels`, along a new first axis."""
        return np.tensordot(np.stack([-(qam.levels**2) / 2, qam.levels], 1), np.stack(self), 1)

    def evaluate_at_points(self, qam: Qam) -> Table:
        """Return the log-messages at each of `qam.points`, with shape (uses, tx, points)."""
        real, imaginary = np.split(self.evaluate_at_levels(qam), 2, axis=1)
        return np.asarray((real[:, None] + imaginary).reshape(qam.point_count, *real.shape[1:]).T)


def require_enumerable(qam: Qam, tx: int) -> None:
    """Raise a `TooLargeError` if `tx` symbols of `qam` form too many vectors for exact detection."""
    if qam.point_count**tx > MAX_ENUMERATED_VECTORS:
        raise TooLargeError(
            f"Exact detection would weigh 2^{qam.bits_per_symbol * tx} vectors, and its limit is "
            f"2^{MAX_ENUMERATED_VECTORS.bit_length() - 1}. Use fewer transmit antennas, a smaller "
            "constellation or another detector.",
            code="too-many-vectors",
        )


def exact_map(qam: Qam, received: Received, priors: Table | None = None) -> Table:
    """Compute the sum-product log-messages (uses, tx, points) of the single factor exp(−‖y − Hx‖² / N0)."""
    tx, use_count = received.tx, len(received.samples)
    require_enumerable(qam, tx)
    if priors is None:
        incoming = np.zeros((tx, qam.point_count, use_count))
    else:
        incoming = _as_log_priors(qam, received, priors).swapaxes(0, 1)
    split = tx // 2
    first_halves, second_halves = (
        _enumerate_symbol_vectors(qam, split),
        _enumerate_symbol_vectors(qam, tx - split),
    )
    chunk_size, messages = max(1, CHUNK_ENTRIES // qam.point_count**tx), []
    for start in range(0, use_count, chunk_size):
        chunk = slice(start, start + chunk_size)
        H, y = received.channel[chunk], received.samples[chunk]
        # With a = y − H₁x₁ and b = H₂x₂ for the two halves of x, ‖a − b‖² needs one matrix product.
        a = _stack_real_and_imaginary(y[..., None] - H[..., :split] @ first_halves)
        b = _stack_real_and_imaginary(H[..., split:] @ second_halves)
        metrics = 2 * a.swapaxes(1, 2) @ b - (a * a).sum(1)[..., None] - (b * b).sum(1)[:, None]
        log_table = np.ascontiguousarray(metrics.reshape(len(H), -1).T) / received.noise
        messages.append(compute_log_factor_messages(log_table, incoming[..., chunk]))
    return np.concatenate(messages, 2).transpose(2, 0, 1)


def zero_forcing(
    qam: Qam, received: Received, priors: Table | None = None, compiled: bool = True
) -> GaussianMessages:
    """Estimate x = (HᴴH)⁻¹Hᴴy. The other symbols are nulled, so `priors` are validated but have no effect."""
    if priors is not None:
        _as_log_priors(qam, received, priors)
    return compute_cavities(received, _build_flat_messages(2 * received.tx, len(received.samples)), compiled)


def lmmse(
    qam: Qam, received: Received, priors: Table | None = None, compiled: bool = True
) -> GaussianMessages:
    """Compute the unbiased linear MMSE estimates, after subtracting the other symbols' prior means."""
    return next(expectation_propagation(qam, received, priors, compiled=compiled))


def expectation_propagation(
    qam: Qam, received: Received, priors: Table | None = None, damping: float = 0.9, compiled: bool = True
) -> Iterator[GaussianMessages]:
    """Yield EP's cavity distributions after each iteration, indefinitely. The first iterate is LMMSE.

    A Gaussian site approximates each component's discrete prior (Céspedes et al., 2014).
    """
    log_priors = None if priors is None else _as_log_priors(qam, received, priors)
    sites = _match_moments(qam, _build_flat_messages(2 * received.tx, len(received.samples)), log_priors)
    while True:
        cavities = compute_cavities(received, sites, compiled)
        yield cavities
        target_sites = _divide_messages(_match_moments(qam, cavities, log_priors), cavities)
        # A belief wider than its cavity implies a negative precision. That component keeps its old site.
        step_size = np.where(target_sites.precision > 0, 1 - damping, 0)
        sites = _interpolate_messages(sites, target_sites, step_size)


def gaussian_bp(
    qam: Qam, received: Received, priors: Table | None = None, damping: float = 0.5
) -> Iterator[GaussianMessages]:
    """Yield the product of the factors' messages after each flooding iteration, indefinitely.

    Each real sample is a factor, which approximates the interference from the other components as Gaussian.
    """
    log_priors = None if priors is None else _as_log_priors(qam, received, priors)
    H, y = (np.ascontiguousarray(np.moveaxis(array, 0, -1)) for array in received.real_model)
    H_squared = H * H
    edge_messages, totals = _build_flat_messages(*H.shape), _build_flat_messages(*H.shape[1:])
    current_damping = 0.0  # the first iteration has no previous messages to keep
    while True:
        log_messages = _divide_messages(totals, edge_messages).evaluate_at_levels(qam)
        if log_priors is not None:
            log_messages += _compute_prior_messages(totals.evaluate_at_levels(qam), log_priors)[:, None]
        mean, variance = _compute_moments(qam, log_messages)
        residual = y[:, None] - _sum_other_edges(H * mean)
        residual_variance = 1 + _sum_other_edges(H_squared * variance)
        undamped = GaussianMessages(H_squared / residual_variance, H * residual / residual_variance)
        edge_messages = _interpolate_messages(undamped, edge_messages, current_damping)
        totals = GaussianMessages(edge_messages.precision.sum(0), edge_messages.weighted_mean.sum(0))
        yield totals
        current_damping = damping


def compute_cavities(received: Received, sites: GaussianMessages, compiled: bool) -> GaussianMessages:
    """Compute each component's posterior under the Gaussian priors `sites`, divided by its own site.

    Raises:
        InputError: The posterior precision matrix is singular.
    """
    gram, matched = received.information_form
    solve_posteriors = compute_posterior_moments if compiled else _compute_moments_uncompiled
    mean, variance = solve_posteriors(gram, sites.precision, matched + sites.weighted_mean)
    is_zero_forcing = not sites.precision.any()
    if not np.isfinite(variance).all() or (
        is_zero_forcing and (variance * gram.diagonal().T > MAX_NOISE_AMPLIFICATION).any()
    ):
        raise InputError(
            "The columns of H are not independent, so the symbols cannot be separated. "
            "Use LMMSE, or damp EP more.",
            code="singular-channel",
        )
    return GaussianMessages(
        np.maximum(1 / variance - sites.precision, 0), mean / variance - sites.weighted_mean
    )


def _compute_moments_uncompiled(gram: Table, prior_precision: Table, weighted_mean: Table) -> Table:
    """Compute the same means and variances as `compute_posterior_moments`, in Python."""
    moments, W = np.empty((2, *weighted_mean.shape)), np.empty(gram.shape[:2])
    with np.errstate(all="ignore"):  # the caller reports a singular matrix
        for use in range(weighted_mean.shape[1]):
            mean, variance = moments[..., use]
            solve_linear_posterior(
                gram[..., use], prior_precision[:, use], weighted_mean[:, use], W, mean, variance
            )
    return moments


def _as_log_priors(qam: Qam, received: Received, priors: Table) -> Table:
    """Validate `priors`, and transpose them to (points, tx, uses)."""
    log_priors = as_real_array(priors, "priors")
    shape = (len(received.samples), received.tx, qam.point_count)
    require_shape(log_priors, "priors", shape, "Give logarithms (uses, tx, points), as label_priors returns.")
    if not np.isfinite(log_priors.max(-1)).all():
        require_entries(log_priors, log_priors < np.inf, "priors", "finite or -inf")
        raise InputError(
            "`priors` is -inf at every point of a symbol. Each symbol needs a possible point.",
            code="impossible-prior",
        )
    return np.ascontiguousarray(log_priors.T)


def _enumerate_symbol_vectors(qam: Qam, length: int) -> ComplexArray:
    """Return every vector of `length` symbols as a column, with the first symbol varying slowest."""
    return qam.points[np.indices([qam.point_count] * length).reshape(length, qam.point_count**length)]


def _stack_real_and_imaginary(values: ComplexArray) -> Table:
    return np.concatenate([values.real, values.imag], 1)


def _build_flat_messages(*shape: int) -> GaussianMessages:
    return GaussianMessages(*np.zeros((2, *shape)))


def _divide_messages(dividend: GaussianMessages, divisor: GaussianMessages) -> GaussianMessages:
    return GaussianMessages(
        dividend.precision - divisor.precision, dividend.weighted_mean - divisor.weighted_mean
    )


def _interpolate_messages(
    start: GaussianMessages, end: GaussianMessages, fraction: Table | float
) -> GaussianMessages:
    return GaussianMessages(*(a + fraction * (b - a) for a, b in zip(start, end, strict=True)))


def _compute_prior_messages(log_messages: Table, log_priors: Table) -> Table:
    """Apply the factor rule at each symbol's prior, which is a factor on its real and imaginary parts."""
    real, imaginary = np.split(log_messages, 2, axis=1)
    table = log_priors.reshape(len(log_messages), *real.shape)
    return np.concatenate([log_sum_exp(table + imaginary, 1), log_sum_exp(table + real[:, None], 0)], 1)


def _compute_moments(qam: Qam, log_weights: Table) -> tuple[Table, Table]:
    """Return the means and variances of distributions over `qam.levels`, which lie along the first axis."""
    mean, mean_square = np.tensordot([qam.levels, qam.levels**2], logs_to_probabilities(log_weights, 0), 1)
    return mean, np.maximum(mean_square - mean * mean, 0)


def _match_moments(qam: Qam, cavities: GaussianMessages, log_priors: Table | None) -> GaussianMessages:
    """Return the Gaussians with the mean and variance of cavity × discrete prior."""
    log_weights = cavities.evaluate_at_levels(qam)
    if log_priors is not None:
        log_weights = log_weights + _compute_prior_messages(log_weights, log_priors)
    mean, variance = _compute_moments(qam, log_weights)
    precision = 1 / np.maximum(variance, MIN_VARIANCE)
    return GaussianMessages(precision, precision * mean)


def _sum_other_edges(terms: Table) -> Table:
    """For each edge of a sample's factor, sum `terms` (samples, components, uses) over the other edges."""
    return np.asarray(terms.sum(1, keepdims=True) - terms)
