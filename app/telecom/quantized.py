"""Quantized LLR densities, and their convolutions at bit and check nodes.

The all-zero codeword is sent, so a negative LLR is an error. A true LLR has the symmetry p(−L) = e^−L p(L),
so a density is stored as the probability of each magnitude in `LLR_MAGNITUDES`.

Each magnitude has the Bhattacharyya weight sech(L/2), from 1 for an erasure to 0 for certainty. The mean
weight is the density's Bhattacharyya parameter. A magnitude between two grid points is split between them so
as to preserve that mean, which leaves an error of order `LLR_STEP`².
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .ensembles import DegreeDistribution

Density = NDArray[np.float64]
DensityRule = Callable[[Density, Density], Density]

LLR_STEP = 0.125
MAX_MAGNITUDE_INDEX = 200  # of the largest finite magnitude

LLR_MAGNITUDES = np.append(LLR_STEP * np.arange(MAX_MAGNITUDE_INDEX + 1), np.inf)
BHATTACHARYYA_WEIGHTS = 1 / np.cosh(LLR_MAGNITUDES / 2)
LLR_GRID = LLR_STEP * np.arange(-MAX_MAGNITUDE_INDEX, MAX_MAGNITUDE_INDEX + 1)

_ERROR_PROBABILITIES = 1 / (1 + np.exp(LLR_MAGNITUDES))
# For each point of LLR_GRID: the index of its magnitude, and the probability of its sign given that.
_MAGNITUDE_INDICES = np.abs(np.arange(-MAX_MAGNITUDE_INDEX, MAX_MAGNITUDE_INDEX + 1))
_SIGN_PROBABILITIES = np.where(LLR_GRID == 0, 1, 1 / (1 + np.exp(-LLR_GRID)))
_EXPONENTIAL_TILT = np.exp(-LLR_GRID / 2)


class _GridPositions(NamedTuple):
    """The linear interpolation of some magnitudes between adjacent grid points."""

    lower_indices: NDArray[np.intp]
    upper_fractions: NDArray[np.float64]


def compute_bhattacharyya(density: Density) -> float:
    """Return the Bhattacharyya parameter E[e^(−L/2)]."""
    return float(density @ BHATTACHARYYA_WEIGHTS)


def compute_error_probability(density: Density) -> float:
    """Return the probability of the wrong sign. An LLR of zero counts as half an error."""
    return float(density @ _ERROR_PROBABILITIES)


def to_signed_density(density: Density) -> NDArray[np.float64]:
    """Return the probability of each point of `LLR_GRID`. The remaining probability is at +∞."""
    return density[_MAGNITUDE_INDICES] * _SIGN_PROBABILITIES


def _locate_on_grid(bhattacharyya_weights: NDArray[np.float64]) -> _GridPositions:
    positions = np.interp(-bhattacharyya_weights, -BHATTACHARYYA_WEIGHTS, np.arange(len(LLR_MAGNITUDES)))
    lower_indices = np.minimum(positions.astype(np.intp), MAX_MAGNITUDE_INDEX)
    return _GridPositions(lower_indices, positions - lower_indices)


def _accumulate_probability_masses(positions: _GridPositions, masses: NDArray[np.float64]) -> Density:
    lower_indices, upper_fractions = positions
    density = np.asarray(np.bincount(lower_indices, masses, len(LLR_MAGNITUDES)), np.float64)
    upper_masses = np.bincount(lower_indices, masses * upper_fractions, MAX_MAGNITUDE_INDEX + 1)
    density[:-1] -= upper_masses
    density[1:] += upper_masses
    return density


def _remove_exponential_tilt(tilted: NDArray[np.float64]) -> Density:
    """Recover a density from p(L) e^(−L/2) at L = 0, `LLR_STEP`, 2 `LLR_STEP`, ….

    That function is even in L, and its sum over all L is the Bhattacharyya parameter.
    """
    folded = 2 * tilted[: MAX_MAGNITUDE_INDEX + 1]
    folded[0] = tilted[0]
    folded[MAX_MAGNITUDE_INDEX] += 2 * tilted[MAX_MAGNITUDE_INDEX + 1 :].sum()
    finite_masses = folded / BHATTACHARYYA_WEIGHTS[:-1]
    total = finite_masses.sum()
    return np.append(finite_masses, 1 - total) if total < 1 else np.append(finite_masses / total, 0)


def build_bsc_density(bhattacharyya: float) -> Density:
    """Build the density of the BSC with the Bhattacharyya parameter 2√(p(1 − p)): a single magnitude."""
    return _accumulate_probability_masses(_locate_on_grid(np.array([bhattacharyya])), np.ones(1))


def build_awgn_density(bhattacharyya: float) -> Density:
    """Build the density N(2/σ², 4/σ²) of the AWGN channel with the Bhattacharyya parameter exp(−1/(2σ²))."""
    if not 0 < bhattacharyya < 1:
        return build_bsc_density(bhattacharyya)
    variance = -8 * math.log(bhattacharyya)
    if variance < LLR_STEP**2:  # too narrow for the grid to sample
        return build_bsc_density(bhattacharyya)
    gaussian = np.exp(-((LLR_STEP * np.arange(4 * MAX_MAGNITUDE_INDEX)) ** 2) / (2 * variance))
    return _remove_exponential_tilt(gaussian * bhattacharyya / (2 * gaussian.sum() - 1))


def convolve_at_variable_node(a: Density, b: Density) -> Density:
    """Return the density of the sum of two independent LLRs."""
    tilted = np.convolve(to_signed_density(a) * _EXPONENTIAL_TILT, to_signed_density(b) * _EXPONENTIAL_TILT)
    return _remove_exponential_tilt(tilted[2 * MAX_MAGNITUDE_INDEX :])


@cache
def _build_tanh_rule_table() -> _GridPositions:
    """Locate the tanh rule's result for each pair of magnitudes. It multiplies tanh²(L/2) = 1 − weight²."""
    a, b = BHATTACHARYYA_WEIGHTS[:, None] ** 2, BHATTACHARYYA_WEIGHTS**2
    return _locate_on_grid(np.sqrt(a + b - a * b).ravel())


def convolve_at_check_node(a: Density, b: Density) -> Density:
    """Return the density of the tanh rule's result on two independent LLRs."""
    return _accumulate_probability_masses(_build_tanh_rule_table(), np.outer(a, b).ravel())


def compute_node_density(rule: DensityRule, density: Density, degrees: DegreeDistribution) -> Density:
    """Combine a node's degree − 1 other inputs by `rule`, and average the result over the edges."""

    @cache
    def compute_power(exponent: int) -> Density:
        if exponent == 1:
            return density
        return rule(compute_power(exponent // 2), compute_power(exponent - exponent // 2))

    return np.asarray(sum(fraction * compute_power(degree - 1) for degree, fraction in degrees.terms))
