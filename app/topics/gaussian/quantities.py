"""The quantities of a Gaussian model that a lesson's formulas can use.

In each, `entry` selects a component of a vector, counted from 1. Without it, the result is a number for a
scalar variable and an array for a vector.
"""

import numpy as np

from ...common.errors import InputError, require_known_name
from ...engine.gaussian.density import FloatArray, Gaussian, Moments
from ...engine.gaussian.propagation import GaussianPropagation, compute_converged_messages
from ...exercises.context import Quantity
from ...models.gaussian import GaussianModel
from ...models.model import Model

QuantityValue = float | FloatArray


def _select_entry(values: FloatArray, entry: str | None) -> QuantityValue:
    if entry is None:
        return values if len(values) > 1 else float(values.item())
    require_known_name(entry, [str(number) for number in range(1, len(values) + 1)], "entry")
    return float(values[int(entry) - 1])


def _select_variance(moments: Moments, entry: str | None) -> QuantityValue:
    variance = _select_entry(moments.variance, entry)
    if np.isinf(variance).any():
        raise InputError(
            "This is flat in some direction, so it has no mean or variance. Add a prior.",
            code="improper-density",
        )
    return variance


def _select_mean(moments: Moments, entry: str | None) -> QuantityValue:
    _select_variance(moments, entry)  # the mean is undefined where the variance is infinite
    return _select_entry(moments.mean, entry)


def _compute_posterior_moments(model: Model, variable: str) -> Moments:
    graph = GaussianModel.require(model).gaussian_graph
    return graph.marginals[require_known_name(variable, graph.variables, "variable")]


def _compute_belief_moments(model: Model, variable: str) -> Moments:
    graph = GaussianModel.require(model).gaussian_graph
    require_known_name(variable, graph.variables, "variable")
    return GaussianPropagation(graph).compute_belief(compute_converged_messages(graph), variable).moments


def _compute_message(model: Model, sender: str, recipient: str) -> Gaussian:
    graph = GaussianModel.require(model).gaussian_graph
    return compute_converged_messages(graph)[graph.get_directed_edge(sender, recipient)]


def _compute_finite_precision_message(model: Model, sender: str, recipient: str) -> Gaussian:
    message = _compute_message(model, sender, recipient)
    if message.constraints:
        raise InputError(
            f"The message from {sender} to {recipient} is noiseless, so it has no finite precision. "
            "Quote its mean.",
            code="noiseless-message",
        )
    return message


def compute_posterior_mean(model: Model, variable: str, entry: str | None = None) -> QuantityValue:
    """Compute the exact posterior mean of `variable`."""
    return _select_mean(_compute_posterior_moments(model, variable), entry)


def compute_posterior_variance(model: Model, variable: str, entry: str | None = None) -> QuantityValue:
    """Compute the exact posterior variance of `variable`."""
    return _select_variance(_compute_posterior_moments(model, variable), entry)


def compute_belief_mean(model: Model, variable: str, entry: str | None = None) -> QuantityValue:
    """Compute the mean of the belief of `variable` once belief propagation has converged."""
    return _select_mean(_compute_belief_moments(model, variable), entry)


def compute_belief_variance(model: Model, variable: str, entry: str | None = None) -> QuantityValue:
    """Compute the variance of the converged belief of `variable`. It is approximate on a loopy graph."""
    return _select_variance(_compute_belief_moments(model, variable), entry)


def compute_message_mean(
    model: Model, sender: str, recipient: str, entry: str | None = None
) -> QuantityValue:
    """Compute the mean of the converged message from `sender` to `recipient`."""
    return _select_mean(_compute_message(model, sender, recipient).moments, entry)


def compute_message_variance(
    model: Model, sender: str, recipient: str, entry: str | None = None
) -> QuantityValue:
    """Compute the variance of the converged message from `sender` to `recipient`."""
    return _select_variance(_compute_message(model, sender, recipient).moments, entry)


def compute_message_precision(
    model: Model, sender: str, recipient: str, entry: str | None = None
) -> QuantityValue:
    """Compute the diagonal of the precision matrix of the converged message."""
    message = _compute_finite_precision_message(model, sender, recipient)
    return _select_entry(message.precision.diagonal(), entry)


def compute_message_weighted_mean(
    model: Model, sender: str, recipient: str, entry: str | None = None
) -> QuantityValue:
    """Compute the precision times the mean of the converged message."""
    message = _compute_finite_precision_message(model, sender, recipient)
    return _select_entry(message.weighted_mean, entry)


# Lesson files use these names, so they never change.
QUANTITIES: dict[str, Quantity] = {
    "posterior_mean": compute_posterior_mean,
    "posterior_variance": compute_posterior_variance,
    "belief_mean": compute_belief_mean,
    "belief_variance": compute_belief_variance,
    "message_mean": compute_message_mean,
    "message_variance": compute_message_variance,
    "message_precision": compute_message_precision,
    "message_weighted_mean": compute_message_weighted_mean,
}
