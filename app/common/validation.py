"""Convert and validate the arguments of public functions. Every error names the argument.

An `ndarray` that already has the required dtype is returned without a copy.
"""

import math
from decimal import Decimal
from numbers import Number
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import InputError, TooLargeError

MAX_DENSIFIED_ENTRIES = 2**27

# An axis is a required length, or a label for any length. A leading `...` allows more axes.
type ShapePattern = tuple[int | str | EllipsisType, ...]


def is_sparse(value: object) -> bool:
    """Return whether `value` is a SciPy sparse array or matrix, without importing SciPy."""
    return hasattr(value, "tocoo")


def as_numeric_array(value: Any, name: str, *, allow_missing: bool = False) -> NDArray[Any]:
    """Convert `value` to a dense array of a boolean, integer, float or complex dtype.

    Args:
        value: An array, a SciPy sparse array, a number or nested lists of numbers.
        name: The argument's name, for error messages.
        allow_missing: Convert masked entries and `None` to NaN. By default they are errors.

    Raises:
        InputError: `value` is ragged, or has an entry that is masked or is not a number.
    """
    if type(value) is np.ndarray and value.dtype.kind in "biufc":
        return value
    if is_sparse(value):
        if math.prod(value.shape) > MAX_DENSIFIED_ENTRIES:
            raise TooLargeError(
                f"`{name}` is sparse with shape {value.shape}, and its dense form exceeds the limit of "
                f"{MAX_DENSIFIED_ENTRIES:,} entries. Use a smaller matrix.",
                code="sparse-matrix-too-large",
            )
        value = value.toarray()
    try:
        array = np.asarray(_replace_masked_with_none(value))
    except ValueError, TypeError, RecursionError:
        raise InputError(
            f"`{name}` is not rectangular. Give numbers, in rows of equal length.", code="ragged-array"
        ) from None
    if array.dtype.kind in "biufc":
        return array
    if array.dtype.kind != "O":
        description = "text" if array.dtype.kind in "SUT" else f"values of dtype {array.dtype}"
        raise InputError(
            f"`{name}` contains {description}. Convert its entries to numbers.", code="not-numeric"
        )
    return _convert_object_array(array, name, allow_missing)


def _replace_masked_with_none(value: Any) -> Any:
    """Replace masked entries with `None`, because `np.asarray` discards masks, including those of rows."""
    if isinstance(value, np.ma.MaskedArray):
        return value.tolist() if np.ma.is_masked(value) else value.data
    if isinstance(value, list | tuple) and not set(map(type, value)) <= {int, float}:
        return [_replace_masked_with_none(item) for item in value]
    return value


def _convert_object_array(array: NDArray[Any], name: str, allow_missing: bool) -> NDArray[Any]:
    converted = np.empty(array.shape, np.complex128)
    for index, entry in np.ndenumerate(array):
        if entry is None and not allow_missing:
            raise InputError(
                f"{_format_array_entry_name(name, index)} is masked or None, "
                f"but `{name}` cannot have missing values. "
                "Give a finite number there; for a masked array, call `.filled(value)`.",
                code="missing-value",
            )
        if entry is not None and not isinstance(entry, Number | Decimal | np.bool_):
            raise InputError(
                f"{_format_array_entry_name(name, index)} has type {type(entry).__name__}. "
                "Give numbers, as an array or as lists of equal length.",
                code="not-numeric",
            )
        try:
            converted[index] = math.nan if entry is None else array[index]
        except OverflowError:
            raise InputError(
                f"{_format_array_entry_name(name, index)} exceeds the float range. Rescale it.",
                code="float-overflow",
            ) from None
    return converted if converted.imag.any() else converted.real.copy()


def as_real_array(
    value: Any, name: str, dtype: DTypeLike | None = np.float64, *, allow_missing: bool = False
) -> NDArray[Any]:
    """Convert `value` to a float array. NaN and infinity are left to `require_finite`.

    Args:
        value: As for `as_numeric_array`.
        name: The argument's name, for error messages.
        dtype: The result's dtype. `None` keeps float32, and converts all else to float64.
        allow_missing: As for `as_numeric_array`.

    Raises:
        InputError: As for `as_numeric_array`, or an entry has a non-zero imaginary part.
    """
    array = as_numeric_array(value, name, allow_missing=allow_missing)
    if dtype is None:
        dtype = np.float32 if array.dtype == np.float32 else np.float64
    if array.dtype == dtype:
        return array
    if array.dtype.kind == "c":
        fix = "Model the real and imaginary parts as separate real numbers."
        require_entries(array, array.imag == 0, name, "real", fix)
        array = array.real
    return array.astype(dtype)


def as_finite_array(value: Any, name: str) -> NDArray[np.float64]:
    """Convert `value` to a float64 array with no NaN or infinite entry."""
    array = as_real_array(value, name)
    require_finite(array, name)
    return array


def as_bit_array(value: Any, name: str) -> NDArray[np.uint8]:
    """Convert `value` to a uint8 array, requiring each entry to be exactly 0 or 1."""
    array = as_numeric_array(value, name)
    if array.dtype == np.uint8 and array.max(initial=0) <= 1:
        return array
    is_one = array == 1
    is_bit = is_one | (array == 0)
    if not is_bit.all():
        if (is_one | (array == -1)).all():
            fix = "Convert BPSK symbols x to bits with `x < 0`."
        elif array.dtype.kind in "iu":
            fix = "Reduce sums modulo 2."
        else:
            fix = "Convert soft values to hard decisions."
        require_entries(array, is_bit, name, "0 or 1", fix)
    return np.asarray(is_one).view(np.uint8)


def as_integer_array(value: Any, name: str) -> NDArray[np.intp]:
    """Convert `value` to an array of indices or counts, without rounding any entry."""
    array = as_numeric_array(value, name)
    if array.dtype.kind == "b":
        raise InputError(
            f"`{name}` is boolean, but must hold integers. Convert a mask with np.flatnonzero.",
            code="mask-for-indices",
        )
    if array.dtype.kind not in "iu":
        array = as_real_array(array, name)
        require_entries(array, (array == array.round()) & (abs(array) < 2**63), name, "an integer")
    return array.astype(np.intp, copy=False)


def as_real_number(value: Any, name: str) -> float:
    """Convert `value` to one float. It may be NaN or infinite, so the caller checks its range."""
    if type(value) is float:
        return value
    array = as_real_array(value, name)
    if array.size != 1:
        raise InputError(
            f"`{name}` must be one number, got an array of shape {array.shape}.", code="not-scalar"
        )
    return float(array.item())


def as_integer(value: Any, name: str, minimum: int | None = None) -> int:
    """Convert `value` to an int of at least `minimum`, without rounding it."""
    if not isinstance(value, int | np.integer):
        value = as_real_number(value, name)
        if not value.is_integer():
            raise InputError(f"`{name}` must be an integer, got {value}.", code="not-integer")
    if minimum is not None and value < minimum:
        raise InputError(f"`{name}` must be {minimum} or more, got {int(value)}.", code="below-minimum")
    return int(value)


def require_type(value: object, expected_type: type, name: str, fix: str) -> None:
    """Raise an `InputError` that ends with `fix`, unless `value` is an instance of `expected_type`."""
    if not isinstance(value, expected_type):
        raise InputError(
            f"`{name}` must be a {expected_type.__name__}, got {type(value).__name__}. {fix}",
            code="wrong-type",
        )


def require_shape(array: NDArray[Any], name: str, pattern: ShapePattern, fix: str = "") -> None:
    """Raise an `InputError` unless the shape of `array` matches `pattern`, such as `("frames", 7)`."""
    if _matches_shape(array.shape, pattern):
        return
    if _matches_shape((1, *array.shape), pattern):
        fix = f"Add the first axis: pass [{name}]."
    elif _matches_shape(array.shape[::-1], pattern):
        fix = "Transpose it."
    axes = ", ".join("..." if axis is ... else str(axis) for axis in pattern)
    expected = f"({axes},)" if len(pattern) == 1 else f"({axes})"
    raise InputError(
        f"`{name}` must have shape {expected}, got {array.shape}. {fix}".rstrip(), code="wrong-shape"
    )


def _matches_shape(shape: tuple[int, ...], pattern: ShapePattern) -> bool:
    if pattern[0] is ...:
        pattern = pattern[1:]
        shape = shape[-len(pattern) :]
    if len(shape) != len(pattern):
        return False
    for length, axis in zip(shape, pattern, strict=True):
        if length != axis and not isinstance(axis, str):
            return False
    return True


def require_entries(array: NDArray[Any], is_valid: Any, name: str, requirement: str, fix: str = "") -> None:
    """Raise an `InputError` for the first entry of `array` at which the mask `is_valid` is false.

    `requirement` completes the phrase "must be".
    """
    if not is_valid.all():
        index = np.unravel_index(np.argmin(is_valid), array.shape)
        value = str(array[index]).replace("nan", "NaN")
        raise InputError(
            f"{_format_array_entry_name(name, index)} must be {requirement}, got {value}. {fix}".rstrip(),
            code="invalid-entry",
        )


def require_finite(array: NDArray[Any], name: str) -> None:
    """Raise an `InputError` if `array` has a NaN or infinite entry."""
    require_entries(array, np.isfinite(array), name, "a finite number")


def require_llrs(array: NDArray[Any], name: str) -> None:
    """Raise an `InputError` if an LLR is NaN. An infinite LLR is valid: it marks a known bit."""
    require_entries(array, ~np.isnan(array), name, "a number", "Use an LLR of 0 for an unknown bit.")


def _format_array_entry_name(name: str, index: tuple[Any, ...]) -> str:
    return f"`{name}[{', '.join(map(str, index))}]`" if index else f"`{name}`"
