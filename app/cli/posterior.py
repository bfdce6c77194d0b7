"""Compute and format the output of `factortutor infer` for a Gaussian model."""

import json
import math
from collections.abc import Mapping

import numpy as np

from ..common.errors import InputError
from ..engine.gaussian.density import Moments
from ..engine.kalman import kalman_smoother
from ..models.gaussian import GaussianModel
from ..topics.kalman.models import StateSpaceModel
from .formatting import format_table


def infer_gaussian_marginals(model: GaussianModel, observations: Mapping[str, str]) -> Mapping[str, Moments]:
    """Compute each variable's posterior moments. An observation is a comma-separated list of numbers."""
    graph = model.gaussian_graph
    if isinstance(model, StateSpaceModel) and not observations:
        means, covariances = kalman_smoother(model.state_space).smoothed
        return dict(zip(graph.variables, map(Moments, means, covariances, strict=True), strict=True))
    try:
        evidence = {name: list(map(float, text.split(","))) for name, text in observations.items()}
    except ValueError:
        raise InputError(
            "Observe a real variable as x=1.5, or a vector as x=1.5,-2.", code="invalid-observation"
        ) from None
    return graph.with_evidence({**graph.evidence, **evidence}).marginals


def format_moments_json(marginals: Mapping[str, Moments]) -> str:
    """Format the moments as JSON. An entry of infinite variance has null for its mean and its variance."""
    null = np.array(None)
    serialized = {
        name: {
            "mean": np.where(np.isfinite(moments.variance), moments.mean, null).tolist(),
            "covariance": np.where(np.isfinite(moments.covariance), moments.covariance, null).tolist(),
        }
        for name, moments in marginals.items()
    }
    return json.dumps({"exact": True, "converged": True, "marginals": serialized})


def format_moments_table(marginals: Mapping[str, Moments]) -> str:
    """Format the mean and the variance of each entry of each variable as a table."""
    rows = [("Variable", "Mean", "Variance")]
    for name, moments in marginals.items():
        for number, (mean, variance) in enumerate(zip(moments.mean, moments.variance, strict=True), 1):
            label = f"{name}[{number}]" if len(moments.mean) > 1 else name
            mean_text = f"{mean:z.6g}" if math.isfinite(variance) else "unknown"
            rows.append((label, mean_text, f"{variance:.6g}"))
    return format_table(rows)
