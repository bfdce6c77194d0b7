"""The Kalman filter and smoother: the forward and the backward pass on a chain of Gaussian states.

A state has n entries, and a sample has m. `gaussian.kalman_steps` explains the square-root form.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..common.validation import require_type
from .gaussian.density import MAX_FLOAT_MAGNITUDE, ContradictionError, FloatArray, MomentRangeError
from .gaussian.kalman_steps import (
    apply_affine_map,
    compute_covariance,
    copy_matrix_block,
    fill_observation_rows,
    is_steady_state,
    predict_state,
    triangularize_rows,
    update_means,
)
from .state_space import StateSpace
lazy from .gaussian.kalman_kernels import compile_kalman_passes

FloatArrays = tuple[FloatArray, ...]

MAX_UNCOMPILED_OPERATIONS = 10**6  # in steps × (2n + m)³: about a second of Python

# Indices along the first axis of `means` and `covariances`.
_PREDICTED, _FILTERED, _SMOOTHED = range(3)


class StateEstimates(NamedTuple):
    """A Gaussian for the state at each step."""

    mean: FloatArray  # (steps, n)
    covariance: FloatArray  # (steps, n, n)

    @property
    def variance(self) -> FloatArray:
        """The diagonals of the covariances, of shape (steps, n)."""
        return self.covariance.diagonal(axis1=1, axis2=2)


class KalmanFilterResult(NamedTuple):
    """The forward pass. A noiseless sample that earlier ones determine adds nothing to the log-likelihood."""

    predicted: StateEstimates  # p(x_t | y_1 … y_{t−1})
    filtered: StateEstimates  # p(x_t | y_1 … y_t)
    log_likelihood: float  # ln p(y_1 … y_T)


class KalmanSmootherResult(NamedTuple):
    """The fields of `KalmanFilterResult`, and the backward pass."""

    predicted: StateEstimates
    filtered: StateEstimates
    smoothed: StateEstimates  # p(x_t | y_1 … y_T)
    log_likelihood: float


def kalman_filter(model: StateSpace, compiled: bool | None = None) -> KalmanFilterResult:
    """Estimate each state from the samples up to its step (Kalman, 1960).

    Args:
        model: The model and its samples.
        compiled: Whether to compile the passes with Numba. By default, only a long sequence is compiled.

    Raises:
        InputError: Noiseless samples contradict one another, or a moment overflows.

    >>> walk = StateSpace([5, 1], mean=0, covariance=4, transition=1, process_noise=0.2, observation_noise=1)
    >>> kalman_filter(walk).filtered.mean.round(9).tolist()
    [[4.0], [2.5]]
    """
    (predicted, filtered), log_likelihood = _estimate_states(model, compiled, smooth=False)
    return KalmanFilterResult(predicted, filtered, log_likelihood)


def kalman_smoother(model: StateSpace, compiled: bool | None = None) -> KalmanSmootherResult:
    """Run `kalman_filter`, and also estimate each state from all the samples.

    >>> walk = StateSpace([5, 1], mean=0, covariance=4, transition=1, process_noise=0.2, observation_noise=1)
    >>> kalman_smoother(walk).smoothed.mean.round(9).tolist()
    [[2.8], [2.5]]
    """
    (predicted, filtered, smoothed), log_likelihood = _estimate_states(model, compiled, smooth=True)
    return KalmanSmootherResult(predicted, filtered, smoothed, log_likelihood)


def _estimate_states(
    model: StateSpace, compiled: bool | None, smooth: bool
) -> tuple[list[StateEstimates], float]:
    require_type(model, StateSpace, "model", "Build one with StateSpace(samples, ...).")
    (step_count, m), n = model.samples.shape, len(model.mean)
    if compiled is None:
        compiled = step_count * (2 * n + m) ** 3 > MAX_UNCOMPILED_OPERATIONS
    run_passes: Callable[..., float] = (
        compile_kalman_passes(n, m) if compiled else partial(run_kalman_passes, n, m)
    )
    estimate_count = 3 if smooth else 2
    means, covariances = (
        np.empty((estimate_count, step_count, n)),
        np.empty((estimate_count, step_count, n, n)),
    )
    smoother_blocks = np.empty((step_count if smooth else 0, 2, n, n))
    prior_roots, G, N = model.covariance_roots
    model_arrays = model.samples, model.mean, prior_roots[0], model.transition, G, model.observation, N
    with np.errstate(all="ignore"):
        log_likelihood = float(run_passes(model_arrays, means, covariances, smoother_blocks))
    if math.isnan(log_likelihood):
        raise ContradictionError
    if math.isinf(log_likelihood):
        raise MomentRangeError
    return list(map(StateEstimates, means, covariances, strict=True)), log_likelihood


def run_kalman_passes(
    n: int,
    m: int,
    model_arrays: FloatArrays,
    means: FloatArray,
    covariances: FloatArray,
    smoother_blocks: FloatArray,
) -> float:
    """Fill in the predicted and filtered estimates, and the smoothed ones unless `smoother_blocks` is empty.

    Returns:
        The log-likelihood. It is NaN for a contradiction, and −∞ if a number overflows.
    """
    width = 2 * n + m
    rows, T, magnitudes = np.zeros((width, width)), np.zeros((width, width)), np.zeros(width)
    S, z, source_shift, identity = np.zeros((n, n)), np.zeros(m), np.zeros(n), np.eye(n)
    workspace = rows, T, magnitudes, S, z, source_shift, identity
    log_likelihood = run_forward_pass(n, m, model_arrays, means, covariances, smoother_blocks, workspace)
    if math.isfinite(log_likelihood):
        backward_workspace = np.zeros(n), identity, source_shift, S, rows, np.zeros(n)
        run_backward_pass(n, means, covariances, smoother_blocks, backward_workspace)
    return log_likelihood


def run_forward_pass(
    n: int,
    m: int,
    model_arrays: FloatArrays,
    means: FloatArray,
    covariances: FloatArray,
    smoother_blocks: FloatArray,
    workspace: FloatArrays,
) -> float:
    """Run the filter, and return the log-likelihood as `run_kalman_passes` does.

    For the smoother, it stores each step's source shift and S in place of the smoothed estimates, and the two
    n by n blocks that relate the previous sources to the new ones in `smoother_blocks`.
    """
    y, prior_mean, prior_root, A, G, C, N = model_arrays
    rows, T, magnitudes, S, z, source_shift, identity = workspace
    is_time_invariant = len(A) == len(G) == len(C) == len(N) == 1
    has_converged, log_likelihood = False, 0.0
    for t in range(len(y)):
        predicted_mean, mean, C_t = means[_PREDICTED, t], means[_FILTERED, t], C[min(t, len(C) - 1)]
        if t:
            A_t, G_t, previous_mean = A[min(t, len(A)) - 1], G[min(t, len(G)) - 1], means[_FILTERED, t - 1]
        else:
            A_t, G_t, previous_mean = identity, prior_root, prior_mean
        predict_state(n, m, A_t, G_t, previous_mean, S, predicted_mean, rows, magnitudes)
        compute_covariance(n, 2 * n, rows, m, covariances[_PREDICTED, t])
        is_regular_step = is_time_invariant and t > 0
        for i in range(m):
            is_regular_step &= not math.isnan(y[t, i])
        if not (is_regular_step and has_converged):  # otherwise the same rows would give the same T
            fill_observation_rows(n, m, C_t, N[min(t, len(N) - 1)], y[t], rows, magnitudes)
            triangularize_rows(2 * n + m, 2 * n + m, rows, magnitudes, T)
            has_converged = is_regular_step and is_steady_state(n, m, S, T)
        log_likelihood += update_means(n, m, C_t, y[t], T, predicted_mean, z, mean, source_shift)
        copy_matrix_block(n, T, m, m, S, 0)
        compute_covariance(n, n, S, 0, covariances[_FILTERED, t])
        for i in range(n):
            if not abs(mean[i]) + covariances[_PREDICTED, t, i, i] < MAX_FLOAT_MAGNITUDE:
                return -math.inf
        if len(smoother_blocks):
            for i in range(n):
                means[_SMOOTHED, t, i] = source_shift[i]
            copy_matrix_block(n, S, 0, 0, covariances[_SMOOTHED, t], 0)
            copy_matrix_block(n, T, m + n, m, smoother_blocks[t, 0], 0)
            copy_matrix_block(n, T, m + n, m + n, smoother_blocks[t, 1], 0)
    return log_likelihood


def run_backward_pass(
    n: int, means: FloatArray, covariances: FloatArray, smoother_blocks: FloatArray, workspace: FloatArrays
) -> None:
    """Run the smoother, on what `run_forward_pass` stored.

    Given all the samples, a state's sources have the mean `source_mean` and the weights `source_root`.
    """
    source_mean, source_root, previous_source_mean, S, rows, magnitudes = workspace
    for t in range(len(smoother_blocks) - 1, -1, -1):
        apply_affine_map(
            n,
            means[_SMOOTHED, t],
            smoother_blocks[t, 0],
            source_mean,
            source_root,
            previous_source_mean,
            rows,
        )
        apply_affine_map(
            n,
            means[_FILTERED, t],
            covariances[_SMOOTHED, t],
            source_mean,
            source_root,
            means[_SMOOTHED, t],
            S,
        )
        compute_covariance(n, n, S, 0, covariances[_SMOOTHED, t])
        copy_matrix_block(n, smoother_blocks[t, 1], 0, 0, rows, n)
        triangularize_rows(n, 2 * n, rows, magnitudes, source_root)
        for i in range(n):
            source_mean[i] = previous_source_mean[i]
