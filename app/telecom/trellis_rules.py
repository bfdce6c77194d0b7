"""The update rules of one trellis step, in the log domain: × is +, and ⊕ is ln(e^a + e^b) or else max.

An impossible state or branch has the metric −∞. These functions run on floats and, compiled, on `Lanes`.
"""

from typing import Any

from ..engine.simd.scalars import cast_like, exp, log, where


def compute_branch_metric(constant: Any, coefficients: Any, observations: Any) -> Any:
    """Return γ = constant + Σ_j coefficients[j] · observations[j]."""
    metric = cast_like(constant, observations[0])
    for j in range(len(observations)):
        if coefficients[j]:  # 0 · −∞ counts as 0
            metric = metric + coefficients[j] * observations[j]
    return metric


def compute_exp_difference(value: Any, maximum: Any) -> Any:
    """Return e^(value − maximum), for adding to 1. It is clamped at e^−80, which cannot change that sum."""
    difference = value - maximum
    return exp(where(difference > -80.0, difference, -80.0))


def compute_state_metric(
    state_metrics: Any, branch_metrics: Any, states: Any, branches: Any, maximize: bool
) -> Any:
    """Return α_{t+1}(s) = ⊕_k α_t(states[k]) + γ(branches[k]), over the branches that enter s.

    Given β_{t+1} and the branches that leave s, return β_t(s).
    """
    metric = state_metrics[states[0]] + branch_metrics[branches[0]]
    for k in range(1, len(states)):
        candidate = state_metrics[states[k]] + branch_metrics[branches[k]]
        high, low = max(metric, candidate), min(metric, candidate)
        metric = high if maximize else high + log(1.0 + compute_exp_difference(low, high))
    return metric


def select_survivor(state_metrics: Any, branch_metrics: Any, states: Any, branches: Any) -> Any:
    """Return the first k that attains the maximum in `compute_state_metric`, in the metrics' type."""
    best = state_metrics[states[0]] + branch_metrics[branches[0]]
    survivor = cast_like(0, best)
    for k in range(1, len(states)):
        candidate = state_metrics[states[k]] + branch_metrics[branches[k]]
        best, survivor = max(best, candidate), where(candidate > best, cast_like(k, best), survivor)
    return survivor


def combine_metrics(metrics: Any, indices: Any, maximize: bool) -> Any:
    """Return ⊕_k metrics[indices[k]]."""
    maximum = metrics[indices[0]]
    for k in range(1, len(indices)):
        maximum = max(maximum, metrics[indices[k]])
    if maximize:
        return maximum
    total = cast_like(0, maximum)
    for k in range(len(indices)):
        total = total + compute_exp_difference(metrics[indices[k]], maximum)
    return maximum + log(total)
