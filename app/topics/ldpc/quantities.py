"""Quantities of a parity-check code for authors' formulas."""

import math

from ...common.errors import InputError
from ...exercises.context import Quantity
from ...models.code import CodeModel
from ...models.model import Model
from ...telecom.constructions import compute_girth


def get_code_length(model: Model) -> float:
    """Return the block length n."""
    return CodeModel.require(model).code.n


def get_code_dimension(model: Model) -> float:
    """Return the number k of information bits."""
    return CodeModel.require(model).code.k


def get_code_rate(model: Model) -> float:
    """Return the rate k / n."""
    return CodeModel.require(model).code.rate


def compute_code_girth(model: Model) -> float:
    """Compute the length of the shortest cycle in the Tanner graph."""
    girth = compute_girth(CodeModel.require(model).code)
    if math.isinf(girth):
        raise InputError(
            "This code's Tanner graph has no cycle, so it has no girth to quote.", code="infinite-girth"
        )
    return girth


# Lesson files use these keys, and error messages show the functions' parameter names.
QUANTITIES: dict[str, Quantity] = {
    "length": get_code_length,
    "dimension": get_code_dimension,
    "rate": get_code_rate,
    "girth": compute_code_girth,
}
