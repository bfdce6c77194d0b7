"""The operators and functions of the formula language, on NumPy arrays of floats.

A discontinuous operation turns a rounding error into a wrong result: 0.29 * 100 is 28.999999999999996
in floats, and its floor is 28. So it also receives a bound on each operand's error, and treats an
operand within that bound of a discontinuity as lying on it.
"""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

MAX_FACTORIAL = 170  # 171! overflows a float
MAX_BINOMIAL_TERMS = 514  # choose(1030, 515) overflows a float
MAX_SNAP_DISTANCE = 1e-3  # as a fraction of the distance between two discontinuities
EQUALITY_TOLERANCE = 1e-12

# Approximate nanoseconds for each array element.
SIMPLE_COST, COMPOUND_COST, PYTHON_COST, FACTORIAL_COST, BINOMIAL_COST = 4, 40, 400, 4000, 400_000


class Operation(NamedTuple):
    """An operator or function. If `discontinuous`, `function` takes the operands' errors as `errors`."""

    function: Callable[..., Any]
    operand_count: int = 1
    cost: int = COMPOUND_COST
    discontinuous: bool = False


def estimate_representation_error(value: Any) -> Any:
    """Bound the error of storing `value` as a float: 0 for an integer that fits, otherwise one ulp."""
    is_exact = (value == np.rint(value)) & (np.abs(value) <= 2**53)
    return np.where(is_exact | ~np.isfinite(value), 0.0, np.spacing(np.abs(value)))


def apply_with_error(operation: Operation, operands: Sequence[Any], errors: Sequence[Any]) -> tuple[Any, Any]:
    """Return the result of `operation`, and a first-order bound on its error given the operands' `errors`."""
    if operation.discontinuous:
        result = np.asarray(operation.function(*operands, errors=errors), dtype=float)
        error = estimate_representation_error(result)
        if operation.function is _compute_modulo:  # continuous between its jumps
            error = error + _estimate_modulo_error(*operands, errors=errors)
        return result, error
    result = np.asarray(operation.function(*operands), dtype=float)
    error = estimate_representation_error(result)
    for index, operand_error in enumerate(errors):
        if np.any(operand_error):
            perturbed = [*operands[:index], operands[index] + operand_error, *operands[index + 1 :]]
            change = np.abs(operation.function(*perturbed) - result)
            error = error + np.where(np.isfinite(change), change, 0.0)
    return result, error


def _snap_to_integer(value: Any, error: Any) -> Any:
    nearest = np.rint(value)
    return np.where(np.abs(value - nearest) <= np.minimum(2 * error, MAX_SNAP_DISTANCE), nearest, value)


def _add_values(a: Any, b: Any) -> Any:
    """Add, and discard the residue of a cancellation to the last digits, so 0.3 − 0.1 − 0.2 is 0."""
    return np.where(np.abs(a + b) < 1e-15 * np.abs(a), 0.0, a + b)


def _round_half_away(value: Any, decimals: Any, *, errors: Sequence[Any]) -> Any:
    """Round to `decimals` decimal digits, with ties away from zero."""
    decimals = _snap_to_integer(decimals, errors[1])
    multiplier, divisor = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)
    scaled = np.abs(value) * multiplier / divisor
    error = errors[0] * multiplier / divisor + np.spacing(scaled)
    integer_part = np.floor(scaled)
    rounds_up = scaled - integer_part >= 0.5 - np.minimum(2 * error, MAX_SNAP_DISTANCE)
    rounded = np.copysign(integer_part + rounds_up, value) * divisor / multiplier
    return np.where(scaled < 2**53, rounded, value)


def _estimate_modulo_error(a: Any, b: Any, *, errors: Sequence[Any]) -> Any:
    return errors[0] + np.abs(a / b) * errors[1]


def _compute_modulo(a: Any, b: Any, *, errors: Sequence[Any]) -> Any:
    """Return the remainder of a / b, with the sign of `b`."""
    remainder = np.mod(a, b)
    tolerance = np.minimum(2 * _estimate_modulo_error(a, b, errors=errors), MAX_SNAP_DISTANCE * np.abs(b))
    return np.where(np.minimum(np.abs(remainder), np.abs(b - remainder)) <= tolerance, 0.0, remainder)


def _compare_values(a: Any, b: Any, errors: Sequence[Any]) -> Any:
    """Return the sign of a − b, or 0 if their errors can explain the difference."""
    return np.where((a == b) | (np.abs(a - b) <= errors[0] + errors[1]), 0.0, np.sign(a - b))


def _are_equal(a: Any, b: Any, *, errors: Sequence[Any]) -> Any:
    are_close = np.isclose(a, b, rtol=EQUALITY_TOLERANCE, atol=0) & (errors[0] + errors[1] > 0)
    return are_close | (_compare_values(a, b, errors) == 0)


def _compute_factorial(n: float) -> float:
    if not (n.is_integer() and 0 <= n <= MAX_FACTORIAL):
        return math.nan
    return float(math.factorial(int(n)))


def _compute_binomial(n: float, k: float) -> float:
    if not (n.is_integer() and k.is_integer() and 0 <= n <= 2**53):
        return math.nan
    if not 0 <= k <= n:
        return 0.0
    if min(k, n - k) > MAX_BINOMIAL_TERMS:
        return math.inf
    count = math.comb(int(n), int(k))
    return float(count) if count.bit_length() < 1024 else math.inf


def _invert_gaussian_tail(probability: float) -> float:
    return -NormalDist().inv_cdf(probability) if 0 < probability < 1 else math.nan


def _define_elementwise_operation(function: Callable[[float], float]) -> Operation:
    return Operation(np.vectorize(function, otypes=[float]), cost=PYTHON_COST)


def _define_on_integers(function: Callable[..., Any], operand_count: int, cost: int) -> Operation:
    """Define an operation whose operands are first snapped to the integers within their errors."""
    return Operation(
        lambda *operands, errors: function(*map(_snap_to_integer, operands, errors, strict=True)),
        operand_count,
        cost,
        discontinuous=True,
    )


def _define_comparison_operation(compare: Callable[..., Any]) -> Operation:
    return Operation(lambda a, b, errors: compare(_compare_values(a, b, errors), 0), 2, discontinuous=True)


FUNCTIONS: dict[str, Operation] = {
    "abs": Operation(np.abs, cost=SIMPLE_COST),
    "acos": Operation(np.arccos),
    "acosh": Operation(np.arccosh),
    "asin": Operation(np.arcsin),
    "asinh": Operation(np.arcsinh),
    "atan": Operation(np.arctan),
    "atanh": Operation(np.arctanh),
    "cbrt": Operation(np.cbrt),
    "ceil": _define_on_integers(np.ceil, 1, COMPOUND_COST),
    "choose": _define_on_integers(np.vectorize(_compute_binomial, otypes=[float]), 2, BINOMIAL_COST),
    "cos": Operation(np.cos),
    "cosh": Operation(np.cosh),
    "erf": _define_elementwise_operation(math.erf),
    "erfc": _define_elementwise_operation(math.erfc),
    "exp": Operation(np.exp),
    "factorial": _define_on_integers(np.vectorize(_compute_factorial, otypes=[float]), 1, FACTORIAL_COST),
    "floor": _define_on_integers(np.floor, 1, COMPOUND_COST),
    "if": Operation(np.where, 3, SIMPLE_COST),
    "ln": Operation(np.log),
    "log10": Operation(np.log10),
    "log2": Operation(np.log2),
    "max": Operation(np.maximum, 2, SIMPLE_COST),
    "min": Operation(np.minimum, 2, SIMPLE_COST),
    "mod": Operation(_compute_modulo, 2, discontinuous=True),
    "pow": Operation(np.power, 2),
    "Q": _define_elementwise_operation(lambda x: math.erfc(x / math.sqrt(2)) / 2),
    "Qinv": _define_elementwise_operation(_invert_gaussian_tail),
    "round": Operation(_round_half_away, 2, discontinuous=True),
    "sign": Operation(lambda x, errors: _compare_values(x, 0.0, [errors[0], 0.0]), discontinuous=True),
    "sin": Operation(np.sin),
    "sinh": Operation(np.sinh),
    "sqrt": Operation(np.sqrt, cost=SIMPLE_COST),
    "tan": Operation(np.tan),
    "tanh": Operation(np.tanh),
}
VARIADIC_FUNCTIONS = ("max", "min")

BINARY_OPERATORS: dict[str, Operation] = {
    "+": Operation(_add_values, 2, 3 * SIMPLE_COST),
    "-": Operation(lambda a, b: _add_values(a, -b), 2, 3 * SIMPLE_COST),
    "*": Operation(np.multiply, 2, SIMPLE_COST),
    "/": Operation(np.divide, 2, SIMPLE_COST),
    "^": FUNCTIONS["pow"],
    "**": FUNCTIONS["pow"],
    "==": Operation(_are_equal, 2, discontinuous=True),
    "!=": Operation(lambda a, b, errors: ~_are_equal(a, b, errors=errors), 2, discontinuous=True),
    "<": _define_comparison_operation(np.less),
    "<=": _define_comparison_operation(np.less_equal),
    ">": _define_comparison_operation(np.greater),
    ">=": _define_comparison_operation(np.greater_equal),
    "and": Operation(np.logical_and, 2, SIMPLE_COST),
    "or": Operation(np.logical_or, 2, SIMPLE_COST),
}
UNARY_OPERATORS: dict[str, Operation] = {
    "negative": Operation(np.negative, cost=SIMPLE_COST),
    "negation": Operation(np.logical_not, cost=SIMPLE_COST),
    "root": FUNCTIONS["sqrt"],
    "factorial": FUNCTIONS["factorial"],
    "percent": Operation(lambda x: x / 100, cost=SIMPLE_COST),
}


def get_argument_count_range(name: str) -> tuple[int, float]:
    """Return the minimum and maximum argument count of the function `name`."""
    operand_count = FUNCTIONS[name].operand_count
    minimum = 1 if name == "round" else operand_count
    maximum = math.inf if name in VARIADIC_FUNCTIONS else operand_count
    return minimum, maximum
