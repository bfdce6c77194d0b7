"""Approximate message passing (AMP) and iterative soft thresholding (ISTA) for y = Hx + w with a sparse x.

H has shape (M, N), for M measurements and N unknowns. AMP (Donoho, Maleki and Montanari, 2009) assumes that
its entries are independent, with mean 0 and variance 1/M.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError
from ..common.validation import as_finite_array, as_integer, as_real_array, as_real_number
from .convergence import (
    DEFAULT_ITERATIONS,
    RECOVERY_DIVERGENCE_RATIO,
    RECOVERY_RELATIVE_TOLERANCE,
    ConvergenceCriteria,
    IterationDriver,
    TerminationStatus,
)
from .graphs.discrete import Table

# Between these magnitudes, no square overflows or underflows.
MIN_MAGNITUDE = 1e-50
MAX_MAGNITUDE = 1e50


class RecoveryIterate(NamedTuple):
    """The state after an iteration. The initial iterate has x = 0 and z = y.

    Attributes:
        estimate: The estimate x, of shape (N,).
        residual: The residual z, of shape (M,).
        observation: The input of the soft threshold that gave `estimate`.
        threshold: The threshold θ.
        onsager: The Onsager coefficient b, which weights the previous residual in `residual`.
        status: "running", or the reason for termination in the last iterate.
    """

    estimate: Table
    residual: Table
    observation: Table
    threshold: float
    onsager: float
    status: TerminationStatus = "running"

    @property
    def penalty(self) -> float:
        """The λ for which a converged estimate minimizes ‖y − Hx‖²/2 + λ‖x‖₁."""
        if self.status != "converged" or self.onsager >= 1:
            raise InputError(
                "Only a converged run with fewer non-zero entries than measurements matches a penalty, but "
                f"`status` is '{self.status}' and `onsager` is {self.onsager:.3g}. "
                "Allow more iterations, or raise the threshold.",
                code="no-matching-penalty",
            )
        return compute_lasso_penalty(self.threshold, self.onsager)


def apply_soft_threshold(values: ArrayLike, threshold: float) -> Table:
    """Compute sign(v) · max(|v| − threshold, 0) for each value v.

    >>> apply_soft_threshold([2.5, -0.4, -3], 1).tolist()
    [1.5, 0.0, -2.0]
    """
    array: Table = as_real_array(values, "values")
    thresholded: Table = array - np.clip(array, -threshold, threshold)
    return thresholded


def compute_onsager_coefficient(estimate: Table, measurement_count: int) -> float:
    """Compute b = ‖x‖₀ / M: the sum of the soft threshold's derivatives, divided by M."""
    return int(np.count_nonzero(estimate)) / measurement_count


def compute_amp_residual(y: Table, prediction: Table, previous_residual: Table, onsager: float) -> Table:
    """Compute z = y − Hx + b · z_previous, where `prediction` is Hx and `onsager` is b."""
    return y - prediction + onsager * previous_residual


def compute_lasso_penalty(threshold: float, onsager: float) -> float:
    """Compute λ = θ(1 − b). At a fixed point y − Hx = (1 − b)z, and Hᵀz = θ sign(x) wherever x ≠ 0."""
    return threshold * (1 - onsager)


def amp(
    matrix: ArrayLike,
    y: ArrayLike,
    alpha: float,
    *,
    onsager: bool = True,
    iterations: int = DEFAULT_ITERATIONS,
) -> Iterator[RecoveryIterate]:
    """Generate the iterates of AMP. The last iterate's `status` is the reason for termination.

    Args:
        matrix: H, of shape (M, N).
        y: The measurements, of shape (M,).
        alpha: The ratio of each threshold to the root mean square of the residual.
        onsager: Whether the residual includes the Onsager term.
        iterations: The maximum number of iterations.
    """
    H, y = _validate_linear_system(matrix, y)
    _require_positive(alpha, "alpha")
    iterations = as_integer(iterations, "iterations", minimum=1)

    def compute_next_iterate(previous: RecoveryIterate) -> RecoveryIterate:
        observation = previous.estimate + H.T @ previous.residual
        threshold = alpha * math.sqrt(np.mean(previous.residual**2))
        x = apply_soft_threshold(observation, threshold)
        b = compute_onsager_coefficient(x, len(y)) if onsager else 0.0
        z = compute_amp_residual(y, H @ x, previous.residual, b)
        return RecoveryIterate(x, z, observation, threshold, b)

    return _generate_recovery_iterates(compute_next_iterate, H, y, iterations)


def ista(
    matrix: ArrayLike, y: ArrayLike, penalty: float, *, iterations: int = DEFAULT_ITERATIONS
) -> Iterator[RecoveryIterate]:
    """Generate the iterates of ISTA for the LASSO. With the step size 1/‖H‖₂², the cost never increases.

    An iterate's `threshold` is `penalty`, before scaling by the step size.
    """
    H, y = _validate_linear_system(matrix, y)
    _require_positive(penalty, "penalty")
    iterations = as_integer(iterations, "iterations", minimum=1)
    gram = H @ H.T if H.shape[0] < H.shape[1] else H.T @ H
    step_size = 1 / (np.linalg.eigvalsh(gram)[-1] or 1)

    def compute_next_iterate(previous: RecoveryIterate) -> RecoveryIterate:
        observation = previous.estimate + step_size * (H.T @ previous.residual)
        x = apply_soft_threshold(observation, step_size * penalty)
        return RecoveryIterate(x, y - H @ x, observation, penalty, 0.0)

    return _generate_recovery_iterates(compute_next_iterate, H, y, iterations)


def _generate_recovery_iterates(
    compute_next_iterate: Callable[[RecoveryIterate], RecoveryIterate], H: Table, y: Table, iterations: int
) -> Iterator[RecoveryIterate]:
    max_measurement, max_gain = float(np.abs(y).max()), float(np.abs(H).max())
    divergence_bound = RECOVERY_DIVERGENCE_RATIO * max_measurement
    zeros = np.zeros(H.shape[1])
    current = RecoveryIterate(zeros, y, zeros, 0.0, 0.0)

    def run_iteration() -> float:
        nonlocal current
        previous, current = current, compute_next_iterate(current)
        estimate_change = np.abs(current.estimate - previous.estimate).max()
        residual_change = np.abs(current.residual - previous.residual).max()
        return float(max(max_gain * estimate_change, residual_change))

    driver = IterationDriver(
        ConvergenceCriteria(iterations=iterations, tolerance=RECOVERY_RELATIVE_TOLERANCE * max_measurement),
        run_iteration,
        has_diverged=lambda _: np.abs(current.residual).max() > divergence_bound,
    )
    yield current
    while driver.status == "running":
        status = driver.run_next_iteration()
        yield current if status == "running" else current._replace(status=status)


def _validate_linear_system(matrix: ArrayLike, y: ArrayLike) -> tuple[Table, Table]:
    matrix, y = as_finite_array(matrix, "matrix"), as_finite_array(y, "y")
    if matrix.ndim != 2 or not matrix.size or y.shape != matrix.shape[:1]:
        raise InputError(
            f"`matrix` has the shape {matrix.shape} and `y` has {y.shape}. "
            "Give a matrix with a row for each entry of y.",
            code="shape-mismatch",
        )
    for name, values in (("matrix", matrix), ("y", y)):
        magnitude = np.abs(values).max()
        if magnitude and not MIN_MAGNITUDE <= magnitude <= MAX_MAGNITUDE:
            raise InputError(
                f"The largest entry of `{name}` must be from {MIN_MAGNITUDE:g} to {MAX_MAGNITUDE:g} in size, "
                f"got {magnitude:g}. Change its units.",
                code="magnitude-out-of-range",
            )
    return matrix, y


def _require_positive(value: float, name: str) -> None:
    if not 0 < as_real_number(value, name) <= MAX_MAGNITUDE:
        raise InputError(
            f"`{name}` must be above 0 and at most {MAX_MAGNITUDE:g}, got {value}.", code="out-of-range"
        )
