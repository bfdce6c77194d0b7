"""The steps of the Kalman filter and smoother, in square-root form. They run as Python, or compiled.

Each quantity is its mean plus a row of weights times independent N(0, 1) sources. So a covariance is a matrix
times its own transpose, and no rounding can make it negative. One step has m + 2n quantities and sources:

                          e   w   v
    observation  y   [  CAS  CG   N  ]      The previous state is its mean plus S e, where S Sᵀ = P.
    state        x   [   AS   G   0  ]      G Gᵀ = Q and N Nᵀ = R.
    previous     e   [    I   0   0  ]

`triangularize_rows` rotates the sources until this matrix is a lower triangular T. Then y determines the
first m sources, the next n are the new state's e, and the last rows express the previous e in terms of both.
Those rows are all that the smoother needs, so it inverts no covariance. No function allocates: results are
written into the arguments.
"""

import math

from .density import FloatArray

DEVIATION_TOLERANCE = 1e-13  # a standard deviation that cancels to this fraction of its terms is zero
CONSISTENCY_TOLERANCE = 1e-9  # the relative difference allowed between noiseless observations of one value
STEADY_STATE_TOLERANCE = 1e-15
MIN_VARIANCE = 1e-300  # its reciprocal is still finite


def predict_state(
    n: int,
    m: int,
    A: FloatArray,
    G: FloatArray,
    mean: FloatArray,
    S: FloatArray,
    predicted_mean: FloatArray,
    rows: FloatArray,
    magnitudes: FloatArray,
) -> None:
    """Fill in the mean and the rows of x = A x' + w. `magnitudes` gets each row's uncanceled norm."""
    for i in range(n):
        total = magnitude = 0.0
        for j in range(n):
            weight = 0.0
            for k in range(n):
                weight += A[i, k] * S[k, j]
                magnitude += abs(A[i, k] * S[k, j])
            total, magnitude = total + A[i, j] * mean[j], magnitude + abs(G[i, j])
            rows[m + i, j], rows[m + i, n + j] = weight, G[i, j]
        for j in range(m):
            rows[m + i, 2 * n + j] = 0.0
        for j in range(2 * n + m):
            rows[m + n + i, j] = 1.0 if i == j else 0.0
        predicted_mean[i], magnitudes[m + i], magnitudes[m + n + i] = total, magnitude, 0.0


def fill_observation_rows(
    n: int, m: int, C: FloatArray, N: FloatArray, y: FloatArray, rows: FloatArray, magnitudes: FloatArray
) -> None:
    """Fill in the rows of y = C x + v. A missing entry gets a row of zeros, which carries no information."""
    for i in range(m):
        mask, magnitude = 0.0 if math.isnan(y[i]) else 1.0, 0.0
        for j in range(2 * n):
            weight = 0.0
            for k in range(n):
                weight += C[i, k] * rows[m + k, j]
            rows[i, j] = mask * weight
        for j in range(m):
            rows[i, 2 * n + j] = mask * N[i, j]
            magnitude += abs(N[i, j])
        for k in range(n):
            magnitude += abs(C[i, k]) * magnitudes[m + k]
        magnitudes[i] = magnitude


def triangularize_rows(
    row_count: int, width: int, rows: FloatArray, magnitudes: FloatArray, T: FloatArray
) -> None:
    """Compute a lower triangular T with the covariance of `rows`, by Gram–Schmidt. `rows` is overwritten."""
    for k in range(row_count):
        variance = 0.0
        for j in range(width):
            variance += rows[k, j] * rows[k, j]
        deviation = math.sqrt(variance)
        if deviation < DEVIATION_TOLERANCE * magnitudes[k] or variance < MIN_VARIANCE:
            # The earlier quantities determine this one.
            for i in range(k, row_count):
                T[i, k] = 0.0
            continue
        T[k, k], precision = deviation, 1 / variance
        for i in range(k + 1, row_count):
            coefficient = 0.0
            for j in range(width):
                coefficient += rows[i, j] * rows[k, j]
            coefficient *= precision
            for j in range(width):
                rows[i, j] -= coefficient * rows[k, j]
            is_negligible = abs(coefficient) * deviation < DEVIATION_TOLERANCE * magnitudes[i]
            T[i, k] = 0.0 if is_negligible else coefficient * deviation


def update_means(
    n: int,
    m: int,
    C: FloatArray,
    y: FloatArray,
    T: FloatArray,
    predicted_mean: FloatArray,
    z: FloatArray,
    mean: FloatArray,
    source_shift: FloatArray,
) -> float:
    """Update the means of x and of the previous e. `z` gets the whitened innovation.

    Returns:
        ln p(y | the earlier observations), or NaN if a noiseless entry contradicts its prediction.
    """
    log_density = 0.0
    for i in range(m):
        innovation, magnitude = y[i], abs(y[i])
        for k in range(n):
            innovation -= C[i, k] * predicted_mean[k]
            magnitude += abs(C[i, k] * predicted_mean[k])
        for k in range(i):
            innovation, magnitude = innovation - T[i, k] * z[k], magnitude + abs(T[i, k])
        z[i] = innovation / T[i, i] if T[i, i] else 0.0
        if T[i, i]:
            log_density -= z[i] * z[i] / 2 + math.log(math.sqrt(math.tau) * T[i, i])
        elif abs(innovation) > CONSISTENCY_TOLERANCE * magnitude:  # false for a missing entry, whose y is NaN
            log_density = math.nan
    for i in range(n):
        state_mean, source_mean = predicted_mean[i], 0.0
        for k in range(m):
            state_mean, source_mean = state_mean + T[m + i, k] * z[k], source_mean + T[m + n + i, k] * z[k]
        mean[i], source_shift[i] = state_mean, source_mean
    return log_density


def is_steady_state(n: int, m: int, S: FloatArray, T: FloatArray) -> bool:
    """Return whether the new state's weights in T equal the previous weights S, to rounding error."""
    is_unchanged = True
    for i in range(n):
        for j in range(i + 1):
            is_unchanged &= abs(T[m + i, m + j] - S[i, j]) <= STEADY_STATE_TOLERANCE * (
                abs(S[i, j]) + S[i, i]
            )
    return is_unchanged


def apply_affine_map(
    n: int,
    offset: FloatArray,
    M: FloatArray,
    mean: FloatArray,
    S: FloatArray,
    mapped_mean: FloatArray,
    rows: FloatArray,
) -> None:
    """Write the mean and the weights of `offset` + M e to `mapped_mean` and `rows`. e has `mean` and S."""
    for i in range(n):
        total = offset[i]
        for j in range(n):
            weight = 0.0
            for k in range(n):
                weight += M[i, k] * S[k, j]
            total, rows[i, j] = total + M[i, j] * mean[j], weight
        mapped_mean[i] = total


def compute_covariance(n: int, width: int, rows: FloatArray, first_row: int, covariance: FloatArray) -> None:
    """Fill in the `covariance` of the n quantities whose weights start at `rows[first_row]`."""
    for i in range(n):
        for k in range(i + 1):
            total = 0.0
            for j in range(width):
                total += rows[first_row + i, j] * rows[first_row + k, j]
            covariance[i, k] = covariance[k, i] = total


def copy_matrix_block(
    n: int, source: FloatArray, top: int, left: int, target: FloatArray, target_column: int
) -> None:
    """Copy the n by n block at (`top`, `left`) of `source` to (0, `target_column`) of `target`."""
    for i in range(n):
        for j in range(n):
            target[i, target_column + j] = source[top + i, left + j]
