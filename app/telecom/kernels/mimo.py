"""The linear solve of the MIMO detectors, with one channel use in each SIMD lane, in float64."""

import math
from typing import Any

import numpy as np

from ...engine.simd.vector import LANE_COUNT, allocate_aligned, compile_kernel, register_inline, view_as_lanes
from ..mimo_rules import solve_linear_posterior

register_inline(solve_linear_posterior)


@compile_kernel
def _solve_linear_system_blocks(
    gram: Any, prior_precision: Any, weighted_mean: Any, W: Any, mean: Any, variance: Any
) -> None:
    for block in range(prior_precision.shape[1]):
        solve_linear_posterior(
            view_as_lanes(gram)[:, :, block],
            view_as_lanes(prior_precision)[:, block],
            view_as_lanes(weighted_mean)[:, block],
            view_as_lanes(W),
            view_as_lanes(mean)[:, block],
            view_as_lanes(variance)[:, block],
        )


def _split_into_blocks(values: Any) -> Any:
    """Reshape the last axis to (blocks, lanes). Padding lanes are computed, and their results discarded."""
    if padding := -values.shape[-1] % LANE_COUNT:
        values = np.concatenate([values, np.ones((*values.shape[:-1], padding))], -1)
    return np.ascontiguousarray(values).reshape(*values.shape[:-1], -1, LANE_COUNT)


def compute_posterior_moments(gram: Any, prior_precision: Any, weighted_mean: Any) -> Any:
    """Return the means and variances of `solve_linear_posterior`, with shape (2, components, uses).

    Every argument has the uses on its last axis.
    """
    component_count, use_count = prior_precision.shape
    moments = allocate_aligned((2, component_count, math.ceil(use_count / LANE_COUNT)), np.float64)
    W = allocate_aligned((component_count, component_count), np.float64)
    _solve_linear_system_blocks(*map(_split_into_blocks, (gram, prior_precision, weighted_mean)), W, *moments)
    return moments.reshape(2, component_count, -1)[..., :use_count]
