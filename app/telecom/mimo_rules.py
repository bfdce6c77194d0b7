"""The linear solve inside zero forcing, LMMSE and EP, for one channel use. A kernel compiles it unchanged."""

from typing import Any


def solve_linear_posterior(
    gram: Any, prior_precision: Any, weighted_mean: Any, W: Any, mean: Any, variance: Any
) -> None:
    """Write A⁻¹ · `weighted_mean` to `mean`, and the diagonal of A⁻¹ to `variance`.

    A is `gram` + diag(`prior_precision`). Its inverse is factored as WᵀDW, where W is unit lower triangular.
    The scratch matrix `W` receives W below its diagonal, and D on it.
    """
    for k in range(len(prior_precision)):
        residual_energy = gram[k, k]  # of column k, after projecting out the earlier columns
        for i in range(k):
            projection = gram[k, i]
            for j in range(i):
                projection = projection + W[i, j] * gram[k, j]
            multiplier = projection * W[i, i]
            residual_energy = residual_energy - multiplier * projection
            for j in range(i):
                W[k, j] = W[k, j] - multiplier * W[i, j]
            W[k, i] = -multiplier
        W[k, k] = 1.0 / (prior_precision[k] + max(residual_energy, 0.0))
        total = weighted_mean[k]
        for j in range(k):
            total = total + W[k, j] * weighted_mean[j]
        mean[k], variance[k] = W[k, k] * total, W[k, k]
        for j in range(k):
            mean[j] = mean[j] + W[k, j] * mean[k]
            variance[j] = variance[j] + W[k, j] * W[k, j] * W[k, k]
