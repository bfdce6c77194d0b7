"""Quantities of a code ensemble for authors' formulas."""

from itertools import islice
from typing import cast

from ...common.errors import InputError, require_known_name
from ...exercises.context import Quantity
from ...markup.formula import Formula
from ...models.ensemble import EnsembleModel
from ...models.model import Model
from ...telecom import density
from ...telecom.channels import Channel

MAX_ITERATIONS = 1000


def _parse_channel(name: str) -> Channel:
    return cast(Channel, require_known_name(name, density.MAX_NOISE, "channel"))


def get_design_rate(model: Model) -> float:
    """Return the design rate of the ensemble."""
    return EnsembleModel.require(model).ensemble.design_rate


def compute_decoding_threshold(model: Model, channel: str) -> float:
    """Compute the noise threshold of belief propagation on `channel`."""
    return density.compute_threshold(EnsembleModel.require(model).ensemble, _parse_channel(channel))


def compute_shannon_noise_limit(model: Model, channel: str) -> float:
    """Compute the noise at which the capacity of `channel` equals the design rate."""
    return density.compute_noise_limit(
        EnsembleModel.require(model).ensemble.design_rate, _parse_channel(channel)
    )


def compute_evolved_error_probability(model: Model, channel: str, noise: str, iterations: str) -> float:
    """Compute the error probability of the bits' messages after `iterations` of density evolution."""
    iteration_count = Formula.parse(iterations).evaluate_scalar()
    if iteration_count not in range(MAX_ITERATIONS + 1):
        raise InputError(
            f"The number of iterations is a whole number from 0 to {MAX_ITERATIONS:,}, got {iterations}.",
            code="invalid-iteration-count",
        )
    ensemble = EnsembleModel.require(model).ensemble
    iterates = density.evolve_density(
        ensemble, _parse_channel(channel), Formula.parse(noise).evaluate_scalar()
    )
    return next(islice(iterates, int(iteration_count), None)).error_probability


# Lesson files use these keys, and error messages show the functions' parameter names.
QUANTITIES: dict[str, Quantity] = {
    "design_rate": get_design_rate,
    "threshold": compute_decoding_threshold,
    "noise_limit": compute_shannon_noise_limit,
    "evolved": compute_evolved_error_probability,
}
