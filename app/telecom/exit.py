"""EXIT charts: the mutual information of a stage's extrinsic LLRs, as a function of that of its priors.

Mutual information is in bits per code bit. See ten Brink, "Convergence behavior of iteratively decoded
parallel concatenated codes", 2001.

>>> round(j_function(2.0), 4), round(j_inverse(0.5), 3)
(0.4859, 2.044)
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError
from .bisection import bracket_root
from .channels import compute_bpsk_capacity, modulate_bpsk
from .codes import Bits
from .turbo import ReceivedFrames, SisoStage, TurboDecoder

SATURATION_SIGMA = 20.0  # J is 1 from this σ on, to the precision of a float


def j_function(sigma: float) -> float:
    """Return the mutual information of a bit and its Gaussian LLR, with mean ±σ²/2 and variance σ².

    BPSK gives such an LLR in noise of variance 4/σ², so J is that channel's capacity.
    """
    if not sigma >= 0:
        raise InputError(f"`sigma` must be 0 or more, got {sigma}.", code="negative-sigma")
    if sigma <= 1e-8:
        return 0.0
    return max(0.0, compute_bpsk_capacity(4 / min(sigma, SATURATION_SIGMA) ** 2))


@lru_cache(maxsize=256)
def j_inverse(information: float) -> float:
    """Return the σ at which J equals `information`. For 1, it is the smallest σ at which J rounds to 1."""
    if not 0 <= information <= 1:
        raise InputError(
            f"`information` must be between 0 and 1, got {information}.", code="information-out-of-range"
        )
    return bracket_root(lambda sigma: j_function(sigma) < information, 0.0, SATURATION_SIGMA, 40).low


def estimate_mutual_information(llrs: ArrayLike, bits: Bits) -> float:
    """Return 1 minus the mean of log2(1 + e^(−xL)), where x is the BPSK symbol of each bit.

    This estimates the mutual information of true LLRs, whatever their distribution. For scaled or
    overconfident LLRs it estimates a lower bound.
    """
    values = np.asarray(llrs, np.float64)
    if values.shape != bits.shape or not values.size:
        raise InputError(
            f"`llrs` has shape {values.shape}, and `bits` has shape {bits.shape}. "
            "Give one or more bits, and one LLR for each bit.",
            code="wrong-shape",
        )
    if np.isnan(values).any():
        raise InputError("`llrs` contains NaN. Use an LLR of 0 for an unknown bit.", code="invalid-entry")
    symbols = modulate_bpsk(np.asarray(bits, np.uint8))
    return max(0.0, float(1 - np.logaddexp(0, -symbols * values).mean() / math.log(2)))


def measure_transfer_curve(
    stage: SisoStage, shared_bits: Bits, prior_levels: Sequence[float], rng: np.random.Generator
) -> list[float]:
    """Measure the extrinsic information of `stage` for Gaussian priors of each mutual information.

    `shared_bits` is one frame, of shape (1, shared). Every level scales the same noise, which keeps the
    curve smooth.
    """
    sigmas = np.array([[j_inverse(level)] for level in prior_levels])
    priors = sigmas**2 / 2 * modulate_bpsk(shared_bits) + sigmas * rng.standard_normal(shared_bits.shape)
    extrinsic = stage(priors.astype(np.float32)).extrinsic
    return [estimate_mutual_information(llrs, shared_bits[0]) for llrs in extrinsic]


class TrajectoryPoint(NamedTuple):
    """The state of a decoder after a half-iteration."""

    information: float  # of the extrinsic LLRs that go to the other stage
    error_count: int | None  # among the information bits; None after an equalizer, which decides none


def measure_trajectory(decoder: TurboDecoder, frames: ReceivedFrames) -> Iterator[TrajectoryPoint]:
    """Decode `frames`, and measure each half-iteration against the transmitted bits."""
    for output in decoder.iter_half_iterations(frames.stages, frames.shared_bits.shape):
        information = estimate_mutual_information(decoder.scale * output.extrinsic, frames.shared_bits)
        error_count = (
            None if output.posterior is None else int(frames.count_bit_errors(output.posterior).sum())
        )
        yield TrajectoryPoint(information, error_count)


def find_curve_crossing(
    prior_levels: Sequence[float], first_curve: Sequence[float], second_curve: Sequence[float]
) -> float:
    """Return the smallest I with second(first(I)) ≤ I, where a trajectory from 0 must stop.

    Both transfer curves are sampled at `prior_levels`. I is the second stage's extrinsic information.
    """
    grid = np.linspace(0, 1, 1001)
    after_iteration = np.interp(np.interp(grid, prior_levels, first_curve), prior_levels, second_curve)
    return float(grid[np.argmax(after_iteration <= grid)])
