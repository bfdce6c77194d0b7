"""The operations beyond arithmetic that update rules may use.

They accept floats and decimals. `vector` overloads them for `Lanes` in compiled code.
"""

import math
from decimal import Decimal
from typing import Any


def exp(x: Any) -> Any:
    """Return e^x."""
    return x.exp() if isinstance(x, Decimal) else math.exp(x)


def log(x: Any) -> Any:
    """Return the natural logarithm of `x`."""
    return x.ln() if isinstance(x, Decimal) else math.log(x)


def multiply_by_sign(a: Any, b: Any) -> Any:
    """Return `a`, negated if the sign bit of `b` is set."""
    return -a if math.copysign(1, b) < 0 else a


def where(condition: Any, a: Any, b: Any) -> Any:
    """Return `a` if `condition` is true, and otherwise `b`. On `Lanes`, each lane selects independently."""
    return a if condition else b


def cast_like(value: float, like: Any) -> Any:
    """Convert `value` to the type of `like`."""
    return type(like)(value)
