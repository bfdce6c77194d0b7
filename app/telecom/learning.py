"""Joint channel estimation and symbol detection, by expectation-maximization (EM).

The samples are y_t = hᵀa_t + w_t, where the window a_t holds the last L BPSK symbols, newest first. The
symbols before the frame are unknown too: known ones would be pilots.

The log-likelihood never decreases, but it may converge to a local maximum or a saddle point. Without pilots,
h and −h are equally likely, and so are time shifts of h that drop only zero taps.

>>> samples = [1.1, -0.9, 1.3, -1.2, 0.8]
>>> *_, last = expectation_maximization(samples, taps=[0.5], variance=1, iterations=10)
>>> last.taps.round(2).tolist(), round(last.variance, 4)
([1.06], 0.0344)
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError
from ..common.validation import (
    as_bit_array,
    as_integer,
    as_real_array,
    as_real_number,
    require_entries,
    require_shape,
)
from ..engine.graphs.discrete import Table
from .trellis import MAX_MEMORY, Trellis, bcjr, isi_channel

MAX_AMPLITUDE = 1e6  # of a sample or a tap
# σ² relative to the peak power. Below it, rounding in the branch metrics exceeds the likelihood's increase.
MIN_RELATIVE_VARIANCE = 1e-9


class EmIterate(NamedTuple):
    """One estimate of the channel, and the posterior that BCJR computes from it."""

    taps: Table
    variance: float
    log_likelihood: float  # ln p(samples), given the estimate and the pilots, with every constant
    branch_probabilities: Table  # (samples, 2^L): the posterior of each row of `build_symbol_windows`

    @property
    def soft_symbols(self) -> Table:
        """E[a_t], for each sample. A negative value decides for the bit 1."""
        return self.branch_probabilities @ build_symbol_windows(len(self.taps))[:, 0]


@cache
def build_symbol_windows(tap_count: int) -> Table:
    """Return the symbols on each trellis branch, newest first, with shape (2^L, L) for L taps."""
    # Symbol j of a branch is its noiseless sample when only tap j is 1.
    windows = np.column_stack([isi_channel(unit_taps).outputs for unit_taps in np.eye(tap_count)])
    windows.flags.writeable = False
    return windows


def _build_likelihood_trellis(taps: Table) -> Trellis:
    """Build the channel's trellis, with the observations y/σ², 1/σ² and a log-weight for each input bit.

    It is marked as a hidden Markov model, whose observations may be −∞, so that a pilot is a hard constraint.
    """
    template = isi_channel(np.ones(len(taps)))
    noiseless = build_symbol_windows(len(taps)) @ taps
    coefficients = np.column_stack([noiseless, -(noiseless**2) / 2, np.eye(2)[template.inputs]])
    return replace(template, outputs=noiseless[:, None], coefficients=coefficients, memory=None)


def run_e_step(samples: Table, taps: Table, variance: float, pilots: Table) -> EmIterate:
    """Run BCJR with γ = ln p(a_t) + ln p(y_t | window), so that its normalizer Z is the likelihood."""
    memory = len(taps) - 1
    # The first `memory` steps have no sample, and only fill the shift register.
    observations = np.zeros((memory + len(samples), 4))
    observations[:, 2:] = math.log(0.5)
    sample_rows = observations[memory:]
    sample_rows[: len(pilots), 2:] = np.where(pilots[:, None] == [0, 1], 0, -np.inf)
    sample_rows[:, 0], sample_rows[:, 1] = samples / variance, 1 / variance
    sample_rows[:, 2:] -= (samples[:, None] ** 2 / variance + math.log(2 * math.pi * variance)) / 2
    posterior = bcjr(_build_likelihood_trellis(taps), observations)
    weights = np.exp(posterior.branch_log_weights[memory:] - posterior.log_z)
    return EmIterate(taps, variance, posterior.log_z, weights / weights.sum(axis=1, keepdims=True))


def run_m_step(samples: Table, branch_probabilities: Table) -> tuple[Table, float]:
    """Return the taps and the noise variance, by least squares weighted by `branch_probabilities`.

    The taps solve Σ E[a aᵀ] h = Σ y E[a], and σ² is the mean of E[(y − hᵀa)²] at the new h.
    """
    windows = build_symbol_windows(branch_probabilities.shape[1].bit_length() - 1)
    autocorrelation = windows.T * branch_probabilities.sum(axis=0) @ windows
    cross_correlation = samples @ branch_probabilities @ windows
    taps, *_ = np.linalg.lstsq(autocorrelation, cross_correlation, rcond=None)
    residuals = np.subtract.outer(samples, windows @ taps)
    return taps, float((branch_probabilities * residuals**2).sum() / len(samples))


def expectation_maximization(
    samples: ArrayLike, taps: ArrayLike, variance: float, pilots: ArrayLike = (), iterations: int = 20
) -> Iterator[EmIterate]:
    """Yield the initial estimate, and then the estimate after each iteration.

    Args:
        samples: One frame of received samples.
        taps: The initial taps.
        variance: The initial noise variance σ².
        pilots: The frame's first bits, each 0 or 1, if they are known.
        iterations: The number of EM iterations.

    Raises:
        InputError: An argument is invalid, or the estimated variance collapses to zero.
    """
    y, h = as_real_array(samples, "samples").copy(), as_real_array(taps, "taps").copy()
    pilot_bits = as_bit_array(pilots, "pilots").astype(np.float64)
    variance = as_real_number(variance, "variance")
    iterations = as_integer(iterations, "iterations", minimum=0)
    _validate_arguments(y, h, variance, pilot_bits)
    estimate = run_e_step(y, h, variance, pilot_bits)
    yield estimate
    for _ in range(iterations):
        h, variance = run_m_step(y, estimate.branch_probabilities)
        if variance <= _compute_min_variance(y, h):
            raise InputError(
                "The taps fit these samples all but exactly, so there is no noise to measure. "
                "Give more samples or noisier ones, or learn fewer taps.",
                code="variance-collapsed",
            )
        estimate = run_e_step(y, h, variance, pilot_bits)
        yield estimate


def _compute_min_variance(samples: Table, taps: Table) -> float:
    peak_amplitude = float(max(np.abs(samples).max(), np.abs(taps).sum()))
    return max(MIN_RELATIVE_VARIANCE * peak_amplitude**2, MAX_AMPLITUDE**-3)


def _validate_arguments(samples: Table, taps: Table, variance: float, pilots: Table) -> None:
    for name, values in (("samples", samples), ("taps", taps), ("pilots", pilots)):
        require_shape(values, name, ("count",), "Give one row.")
        require_entries(values, np.abs(values) <= MAX_AMPLITUDE, name, "at most a million in magnitude")
    if not len(samples):
        raise InputError("`samples` is empty. Give one row of samples.", code="empty-array")
    if not 1 <= len(taps) <= MAX_MEMORY + 1:
        raise InputError(
            f"`taps` has {len(taps)} entries. Start from 1 to {MAX_MEMORY + 1} taps.",
            code="tap-count-out-of-range",
        )
    min_variance = _compute_min_variance(samples, taps)
    if not min_variance < variance <= MAX_AMPLITUDE**3:
        raise InputError(
            f"`variance` is {variance:g}. Start from a noise variance above {min_variance:.2g}, "
            "such as the samples' mean square.",
            code="variance-out-of-range",
        )
    if len(pilots) > len(samples):
        raise InputError(
            f"`pilots` has {len(pilots)} bits for {len(samples)} samples. Give at most one for each sample.",
            code="too-many-pilots",
        )
