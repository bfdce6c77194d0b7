"""A random sparse recovery problem, and the scalar recursion that predicts AMP's error on a large one.

Donoho, Maleki and Montanari, "Message-passing algorithms for compressed sensing", PNAS, 2009.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.errors import InputError
from ..common.validation import as_integer, as_real_array, as_real_number, require_shape
from .graphs.discrete import Table

MAX_MEAN_SQUARE = 1e100


class SparseProblem(NamedTuple):
    """One realization of y = Hx + w."""

    matrix: Table
    signal: Table
    y: Table

    def error(self, estimate: Table) -> float:
        """Return the mean squared error of `estimate` against `signal`."""
        estimate = as_real_array(estimate, "estimate")
        if estimate.ndim:
            require_shape(estimate, "estimate", self.signal.shape, "Give one value for each unknown.")
        return float(np.mean((estimate - self.signal) ** 2))


@dataclass(frozen=True)
class SparseModel:
    """The distribution of y = Hx + w, for an M by N matrix H with independent N(0, 1/M) entries.

    Attributes:
        ratio: M/N.
        density: The probability that an entry of x is N(0, 1). Otherwise it is 0.
        noise_variance: The variance of an entry of w.
    """

    ratio: float
    density: float
    noise_variance: float

    def __post_init__(self) -> None:
        for name in ("ratio", "density", "noise_variance"):
            as_real_number(getattr(self, name), name)
        if not 1e-6 <= self.ratio <= 1e6:
            raise InputError(
                f"`ratio` (M/N) must be from 1e-6 to 1e6, got {self.ratio}.", code="ratio-out-of-range"
            )
        if not 0 < self.density <= 1:
            raise InputError(
                f"`density` must be above 0 and at most 1, got {self.density}.", code="density-out-of-range"
            )
        if not 0 <= self.noise_variance <= MAX_MEAN_SQUARE:
            raise InputError(
                f"`noise_variance` must be from 0 to {MAX_MEAN_SQUARE:g}, got {self.noise_variance}.",
                code="variance-out-of-range",
            )

    def draw(self, size: int, seed: int) -> SparseProblem:
        """Sample a problem with `size` unknowns.

        A seed gives the same signal at every ratio, and a larger ratio only adds rows to the matrix.
        """
        size, seed = as_integer(size, "size"), as_integer(seed, "seed", minimum=0)
        row_count = round(self.ratio * size)
        if row_count < 1:
            raise InputError(
                f"`size` must leave at least one measurement at the ratio {self.ratio}, got {size}.",
                code="no-measurements",
            )
        signal_rng, matrix_rng, noise_rng = np.random.default_rng(seed).spawn(3)
        signal = signal_rng.standard_normal(size) * (signal_rng.random(size) < self.density)
        matrix = matrix_rng.standard_normal((row_count, size)) / math.sqrt(row_count)
        noise = math.sqrt(self.noise_variance) * noise_rng.standard_normal(row_count)
        return SparseProblem(matrix, signal, matrix @ signal + noise)


def _compute_normal_pdf(a: float) -> float:
    return math.exp(-a * a / 2) / math.sqrt(2 * math.pi)


def _compute_normal_tail(a: float) -> float:
    return math.erfc(a / math.sqrt(2)) / 2


def _compute_thresholded_noise_power(a: float) -> float:
    """Return E[η(Z; a)²], for a standard Gaussian Z and the soft threshold η at `a`."""
    return 2 * ((1 + a * a) * _compute_normal_tail(a) - a * _compute_normal_pdf(a))


def compute_threshold_mse(density: float, variance: float, alpha: float) -> float:
    """Return E[(η(X + τZ; ατ) − X)²], the error of soft thresholding, where τ² is `variance`.

    Where X is not 0, R = X + τZ has variance s² = 1 + τ², and the error is τZ − clip(R, ±θ). Stein's
    lemma gives E[τZ clip(R)] = τ² P(|R| < θ).
    """
    total_variance = 1 + variance
    a = alpha * math.sqrt(variance / total_variance)  # θ/s
    inside_probability = math.erf(a / math.sqrt(2))
    # E[Z²; |Z| < a], by the leading term of its series where the closed form would cancel.
    if a > 1e-4:
        inside_power = inside_probability - 2 * a * _compute_normal_pdf(a)
    else:
        inside_power = 2 * _compute_normal_pdf(0) * a**3 / 3
    clipped_power = total_variance * (inside_power + 2 * a * a * _compute_normal_tail(a))
    zero_term = (1 - density) * variance * _compute_thresholded_noise_power(alpha)
    nonzero_term = density * (variance * (1 - 2 * inside_probability) + clipped_power)
    return zero_term + nonzero_term


def state_evolution(model: SparseModel, alpha: float, iterations: int) -> Iterator[float]:
    """Yield AMP's mean squared error at the start and after each iteration, in the limit of large N.

    Each iteration observes x in Gaussian noise of variance τ² = σ² + MSE/(M/N), and thresholds at `alpha`
    times τ. A run that diverges ends by yielding infinity once.
    """
    if not 0 < as_real_number(alpha, "alpha") <= 30:
        raise InputError(f"`alpha` must be above 0 and at most 30, got {alpha}.", code="alpha-out-of-range")
    iterations = as_integer(iterations, "iterations", minimum=0)
    mse = model.density
    yield mse
    for _ in range(iterations):
        mse = compute_threshold_mse(model.density, model.noise_variance + mse / model.ratio, alpha)
        if mse > MAX_MEAN_SQUARE:
            yield math.inf
            return
        yield mse
