"""Hidden Markov smoothing kernels. One sequence has no frames to put in lanes, so the loops run over states.

`table` holds the transition probabilities (from, to), and the initial distribution as its last row.
`log_likelihoods` has shape (steps, states).
"""

import math
from typing import Any

import numpy as np

from ...engine.simd.vector import compile_kernel, register_inline
from ..trellis_rules import combine_metrics, compute_exp_difference, compute_state_metric

for _rule in (compute_exp_difference, compute_state_metric, combine_metrics):
    register_inline(_rule)

MIN_PROBABILITY = 1e-100  # a product of three numbers above this is still a normal float


@register_inline
def _multiply_vector_matrix(product: Any, vector: Any, matrix: Any, size: int) -> None:
    """Write `vector` · `matrix` to `product`. Short sums stay in a register, and long rows vectorize."""
    if size <= 8:
        for j in range(size):
            entry = vector[0] * matrix[0, j]
            for i in range(1, size):
                entry += vector[i] * matrix[i, j]
            product[j] = entry
        return
    for j in range(size):
        product[j] = vector[0] * matrix[0, j]
    for i in range(1, size):
        weight = vector[i]
        for j in range(size):
            product[j] += weight * matrix[i, j]


@register_inline
def _run_forward_backward(
    table: Any, transposed: Any, log_likelihoods: Any, probabilities: Any, scratch: Any, size: int
) -> float:
    """Turn likelihoods into filtered and then smoothed `probabilities`, in place. Return ln Z, or NaN.

    A state whose weight underflows is harmless while every state has a large enough prediction, since a path
    from the likeliest state then outweighs it. Otherwise it might dominate later, and the result is NaN.
    """
    predicted, correction = scratch[0], scratch[1]
    log_z, has_underflow, has_tiny_prediction = 0.0, False, False
    for j in range(size):
        predicted[j] = table[size, j]
    for t in range(len(probabilities)):
        row, total = probabilities[t], 0.0
        for j in range(size):
            row[j] *= predicted[j]
            total += row[j]
            if row[j] < MIN_PROBABILITY * MIN_PROBABILITY:
                has_underflow |= predicted[j] > 0 and log_likelihoods[t, j] > -math.inf
            has_tiny_prediction |= predicted[j] < MIN_PROBABILITY and t > 0
        if not total > MIN_PROBABILITY or (has_underflow and has_tiny_prediction):
            return math.nan
        # Normalize rarely, because the division's latency delays the next step.
        if total < 1e-20 or t == len(probabilities) - 1:
            log_z += math.log(total)
            for j in range(size):
                row[j] /= total
        _multiply_vector_matrix(predicted, row, table, size)
    for t in range(len(probabilities) - 2, -1, -1):
        # p(s_t | all) = p(s_t | past) Σ p(s_{t+1} | s_t) p(s_{t+1} | all) / p(s_{t+1} | past); scales cancel
        _multiply_vector_matrix(predicted, probabilities[t], table, size)
        for j in range(size):
            predicted[j] = probabilities[t + 1, j] * (1 / predicted[j] if predicted[j] else 0.0)
        _multiply_vector_matrix(correction, predicted, transposed, size)
        for j in range(size):
            probabilities[t, j] *= correction[j]
    return log_z


@compile_kernel
def _smooth_in_place(
    table: Any, transposed: Any, log_likelihoods: Any, probabilities: Any, scratch: Any
) -> float:
    """Call `_run_forward_backward`. Small sizes are passed as constants, so that LLVM unrolls their loops."""
    arguments, size = (table, transposed, log_likelihoods, probabilities, scratch), len(transposed)
    if size == 2:
        return float(_run_forward_backward(*arguments, 2))
    if size == 3:
        return float(_run_forward_backward(*arguments, 3))
    if size == 4:
        return float(_run_forward_backward(*arguments, 4))
    return float(_run_forward_backward(*arguments, size))


@compile_kernel
def _subtract_row_maxima(values: Any, shifted: Any) -> float:
    """Write each row of `values` minus its maximum to `shifted`, and return the sum of the maxima."""
    total = 0.0
    for t in range(len(values)):
        maximum = values[t, 0]
        for j in range(1, values.shape[1]):
            maximum = max(maximum, values[t, j])
        for j in range(values.shape[1]):
            shifted[t, j] = values[t, j] - maximum
        total += maximum
    return total


def smooth_scaled(table: Any, log_likelihoods: Any) -> tuple[Any, float] | None:
    """Return the smoothed probabilities and ln Z by scaled products, or `None` if underflow could matter."""
    if table[table > 0].min() < MIN_PROBABILITY:
        return None
    probabilities = np.empty_like(log_likelihoods)
    log_z = _subtract_row_maxima(log_likelihoods, probabilities)
    np.exp(probabilities, out=probabilities)
    scratch = np.empty((2, log_likelihoods.shape[1]))
    log_z += _smooth_in_place(table, table[:-1].T.copy(), log_likelihoods, probabilities, scratch)
    return None if math.isnan(log_z) else (probabilities, log_z)


@compile_kernel
def _run_log_recursion(
    log_transitions: Any, log_likelihoods: Any, states: Any, updated: Any, predicted: Any
) -> float:
    """Fill `predicted`, from its first row on, with the log-weights before each step's observation.

    `log_transitions` is indexed (to, from), and `updated` is scratch space. The result is ln Z.
    """
    log_z = 0.0
    for t in range(len(log_likelihoods)):
        for j in states:
            updated[j] = predicted[t, j] + log_likelihoods[t, j]
        log_total = combine_metrics(updated, states, False)
        if log_total == -math.inf:
            return -math.inf
        log_z += log_total
        for j in range(len(states) if t + 1 < len(log_likelihoods) else 0):
            predicted[t + 1, j] = (
                compute_state_metric(updated, log_transitions[j], states, states, False) - log_total
            )
    return log_z


def smooth_in_log_domain(table: Any, log_likelihoods: Any) -> tuple[Any, float]:
    """Return the smoothed probabilities and ln Z without underflow. ln Z is −∞ for impossible evidence."""
    with np.errstate(divide="ignore"):
        log_table = np.log(table)
    log_transitions, size = log_table[:-1], log_likelihoods.shape[1]
    states, scratch = np.arange(size), np.empty(size)
    forward, backward = np.empty_like(log_likelihoods), np.zeros_like(log_likelihoods)
    forward[0] = log_table[-1]
    log_z = _run_log_recursion(log_transitions.T.copy(), log_likelihoods, states, scratch, forward)
    if log_z == -math.inf:
        return forward, log_z
    _run_log_recursion(log_transitions, log_likelihoods[::-1].copy(), states, scratch, backward)
    forward += log_likelihoods + backward[::-1]
    weights = np.exp(forward - forward.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True), log_z
