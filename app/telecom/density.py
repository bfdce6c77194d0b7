"""Density evolution: sum-product decoding of an ensemble in the limit of infinite length, and its threshold.

`noise` is the erasure probability on the BEC, the crossover probability on the BSC, and σ for AWGN. B is the
Bhattacharyya parameter of a density (see `quantized`), which on the BEC is the erasure probability.

Richardson and Urbanke, "Modern Coding Theory", 2008, chapters 3 and 4.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..common.errors import InputError
from . import quantized
from .bisection import bracket_root
from .channels import Channel, compute_noise_variance, compute_shannon_limit
from .ensembles import Ensemble
from .quantized import Density, compute_node_density, convolve_at_check_node, convolve_at_variable_node

MAX_NOISE: dict[Channel, float] = {"bec": 1, "bsc": 0.5, "awgn": 100}

_DENSITY_BUILDERS = {"bsc": quantized.build_bsc_density, "awgn": quantized.build_awgn_density}
_FIXED_POINT_TOLERANCE = 1e-5
_COARSE_TOLERANCE = 0.02  # for a fixed point that cannot determine the threshold
_MAX_FIXED_POINT_ITERATIONS = 60


class DensityIterate(NamedTuple):
    """The distribution of the messages from bits to checks."""

    error_probability: float  # of an erasure on the BEC, and otherwise of the wrong sign
    density: Density | None = None  # None on the BEC


def compute_check_erasure(ensemble: Ensemble, x: Any) -> Any:
    """Return y = 1 − ρ(1 − x): a check's message is erased if any of its other inputs is."""
    return 1 - ensemble.check_degrees(1 - x)


def compute_bit_erasure(ensemble: Ensemble, erasure: float, y: Any) -> Any:
    """Return x = ε λ(y): a bit's message is erased if the channel's and all its other inputs are."""
    return erasure * ensemble.bit_degrees(y)


def evolve_density(ensemble: Ensemble, channel: Channel, noise: float) -> Iterator[DensityIterate]:
    """Yield the messages' distribution at the start and after each flooding iteration, indefinitely.

    >>> iterates = evolve_density(Ensemble.from_regular_degrees(3, 6), "bec", 0.4)
    >>> [round(next(iterates).error_probability, 4) for _ in range(3)]
    [0.4, 0.3402, 0.3062]
    """
    if not 0 <= noise <= MAX_NOISE[channel]:
        raise InputError(
            f"The noise on the {channel} channel lies between 0 and {MAX_NOISE[channel]:g}, got {noise:g}.",
            code="noise-out-of-range",
        )
    if channel == "bec":
        x = noise
        while True:
            yield DensityIterate(x)
            x = compute_bit_erasure(ensemble, noise, compute_check_erasure(ensemble, x))
    density = channel_density = _DENSITY_BUILDERS[channel](_noise_to_bhattacharyya(channel, noise))
    while True:
        yield DensityIterate(quantized.compute_error_probability(density), density)
        density = convolve_at_variable_node(channel_density, _compute_extrinsic_density(ensemble, density))


def _compute_extrinsic_density(ensemble: Ensemble, density: Density) -> Density:
    """Return the density of the sum of the messages that a bit receives from all its checks but one."""
    check_density = compute_node_density(convolve_at_check_node, density, ensemble.check_degrees)
    return compute_node_density(convolve_at_variable_node, check_density, ensemble.bit_degrees)


@lru_cache(maxsize=256)
def compute_threshold(ensemble: Ensemble, channel: Channel) -> float:
    """Return the noise below which the error probability converges to zero.

    Decoding fails exactly when density evolution has a non-zero fixed point, so this is the minimum noise
    over all fixed points. Minimizing avoids the slow convergence of the recursion near the threshold.

    >>> round(compute_threshold(Ensemble.from_regular_degrees(3, 6), "bec"), 4)
    0.4294
    """
    # A check of degree d is almost linear for B far below 1/d, where the stability condition decides.
    max_check_degree, _ = ensemble.check_degrees.terms[-1]
    grid_ratio, precision = (0.99, 1e-7) if channel == "bec" else (0.8, 0.004)
    log_grid = np.arange(0, math.log(0.01 / max_check_degree), math.log(grid_ratio))

    def compute_channel_parameter(log_x: float, upper_bound: float) -> float:
        return _solve_fixed_point_channel(ensemble, channel, math.exp(log_x), upper_bound)

    minimum = _minimize_on_grid(compute_channel_parameter, log_grid.tolist(), precision)
    stability_limit = 1 / max(1, ensemble.stability_factor)
    return _bhattacharyya_to_noise(channel, min(minimum, stability_limit))


def _solve_fixed_point_channel(ensemble: Ensemble, channel: Channel, x: float, upper_bound: float) -> float:
    """Return the channel's B at the fixed point whose messages have B = `x`, or 1 if there is none.

    B multiplies at a bit, so each iteration can choose the channel that restores B = `x`, until the density's
    shape converges. On the BEC the result is x / λ(1 − ρ(1 − x)). A result that cannot be below
    `upper_bound` is approximate.
    """
    channel_B = float(x / max(x, ensemble.bit_degrees(compute_check_erasure(ensemble, x))))
    if channel == "bec":
        return channel_B
    if channel_B >= upper_bound:  # for inputs of equal B, a check's output has the largest B on the BEC
        return 1
    density = quantized.build_awgn_density(x)
    previous_residual, step_size = np.zeros_like(density), 1.0
    for _ in range(_MAX_FIXED_POINT_ITERATIONS):
        extrinsic = _compute_extrinsic_density(ensemble, density)
        extrinsic_B = quantized.compute_bhattacharyya(extrinsic)
        if extrinsic_B < x:  # no channel can raise B, so mix in erasures
            erasures = quantized.build_bsc_density(1)
            extrinsic = (extrinsic * (1 - x) + erasures * (x - extrinsic_B)) / (1 - extrinsic_B)
            extrinsic_B = x
        channel_B = x / extrinsic_B
        change = convolve_at_variable_node(_DENSITY_BUILDERS[channel](channel_B), extrinsic) - density
        # The change in the cumulative distribution of B over the LLR magnitudes.
        residual = np.cumsum(change * quantized.BHATTACHARYYA_WEIGHTS) / x
        tolerance = max(_FIXED_POINT_TOLERANCE, _COARSE_TOLERANCE * (1 - upper_bound / channel_B))
        if np.abs(residual).max() < tolerance:
            break
        # At high degrees the iteration can oscillate. Aitken's relaxation adapts the step size.
        if previous_residual.any():
            difference = previous_residual - residual
            step_size = float(
                np.clip(step_size * previous_residual @ difference / np.sum(difference**2), 0.05, 1)
            )
        density, previous_residual = density + step_size * change, residual
    return channel_B


class _Sample(NamedTuple):
    """One evaluation of a function. Samples are ordered by value."""

    value: float
    position: float


def _minimize_on_grid(
    function: Callable[[float, float], float], grid: list[float], precision: float
) -> float:
    """Return the global minimum, capped at 1, refining each local minimum on a uniform `grid` by halving.

    `function` takes a position and the minimum so far, above which its result may be approximate.
    """
    minimum = 1.0

    def evaluate_at(position: float) -> _Sample:
        nonlocal minimum
        value = function(position, minimum)
        minimum = min(minimum, value)
        return _Sample(value, position)

    samples = [evaluate_at(position) for position in grid]
    for left, best, right in zip(samples, samples[1:], samples[2:], strict=False):
        depth = max(left.value, right.value) - best.value
        if left.value > best.value <= right.value and best.value - depth < minimum:
            step = abs(left.position - best.position) / 2
            while step > precision:
                best = min(best, evaluate_at(best.position - step), evaluate_at(best.position + step))
                step /= 2
    return minimum


def _noise_to_bhattacharyya(channel: Channel, noise: float) -> float:
    if channel == "awgn":
        return math.exp(-0.5 / noise**2) if noise**2 else 0
    return 2 * math.sqrt(noise * (1 - noise)) if channel == "bsc" else noise


def _bhattacharyya_to_noise(channel: Channel, B: float) -> float:
    if channel == "awgn":
        return math.sqrt(-0.5 / math.log(B))
    return (1 - math.sqrt(1 - B**2)) / 2 if channel == "bsc" else B


def compute_noise_limit(rate: float, channel: Channel) -> float:
    """Return the Shannon limit: the noise at which the channel's capacity equals `rate`.

    >>> [round(compute_noise_limit(0.5, channel), 4) for channel in ("bec", "bsc", "awgn")]
    [0.5, 0.11, 0.9787]
    """
    if channel == "bec":
        return 1 - rate
    if channel == "awgn":
        return math.sqrt(compute_noise_variance(compute_shannon_limit(rate), rate))
    return bracket_root(lambda p: _compute_bsc_capacity(p) > rate, 0.0, 0.5, step_count=50).high


def _compute_bsc_capacity(p: float) -> float:
    return 1 + p * math.log2(p) + (1 - p) * math.log2(1 - p)


def sigma_to_ebn0_db(sigma: float, rate: float) -> float:
    """Convert the noise deviation of unit-energy BPSK to Eb/N0 in dB."""
    return -10 * math.log10(2 * rate * sigma**2)
