"""The quantities of a code that a lesson's formulas can use."""

from ...common.errors import InputError
from ...exercises.context import Quantity
from ...models.code import CodeModel
from ...models.model import Model
from ...telecom.channels import compute_shannon_limit


def compute_minimum_ebn0(model: Model) -> float:
    """Compute the Shannon limit on Eb/N0, in dB, at the rate of the model's code."""
    rate = CodeModel.require(model).code.rate
    if not 0 < rate < 1:
        raise InputError(
            f"The Shannon limit needs a rate between 0 and 1, and this code's is {rate:g}.",
            code="rate-out-of-range",
        )
    return compute_shannon_limit(rate)


# Lesson files use these names, so they never change.
QUANTITIES: dict[str, Quantity] = {
    "least_ebn0": compute_minimum_ebn0,
}
