"""`Lanes`, a SIMD vector that compiled code treats as one number.

A rule written for scalars and compiled for `Lanes` processes 32 factors, or 32 frames, at once. LLVM splits
each vector to fit the processor's registers. The `_emit` functions generate LLVM IR through `builder`.
"""

import math
import operator
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model
from numpy.polynomial import Chebyshev, Polynomial

from .compilation import compile_function
from .scalars import cast_like, exp, log, multiply_by_sign, where

LANE_COUNT = 32

_CACHE_LINE_BYTES = 64
_MANTISSA_BITS = 23  # of a float32
_FMA_FLAGS = ("contract",)  # allows fused multiply-add

# Kernels never allocate, so they need no reference counting, and they release the GIL. They use this module's
# overloads without naming them, so it is an explicit dependency of their cache.
compile_kernel: Any = partial(
    compile_function, extra_sources=(__file__,), nogil=True, error_model="numpy", _nrt=False
)
register_inline: Any = register_jitable(error_model="numpy", _nrt=False, forceinline=True)

_thread_workspace = threading.local()


class Lanes(types.Type):  # type: ignore[misc]
    """The Numba type of a vector of `LANE_COUNT` elements."""

    def __init__(self, element_type: Any) -> None:
        self.element_type = element_type
        super().__init__(f"Lanes({element_type})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes_type: Lanes) -> None:
        element = manager.lookup(lanes_type.element_type).get_value_type()
        super().__init__(manager, lanes_type, ir.VectorType(element, LANE_COUNT))


def allocate_aligned(shape: tuple[int, ...], dtype: Any = np.float32) -> Any:
    """Return zeros of shape (*`shape`, `LANE_COUNT`), aligned to a cache line."""
    byte_count = int(np.prod(shape)) * LANE_COUNT * np.dtype(dtype).itemsize
    buffer = np.zeros(byte_count + _CACHE_LINE_BYTES, np.uint8)
    offset = -buffer.ctypes.data % _CACHE_LINE_BYTES
    return buffer[offset : offset + byte_count].view(dtype).reshape(*shape, LANE_COUNT)


def get_workspace(*shapes: tuple[int, ...]) -> tuple[Any, ...]:
    """Return this thread's aligned float32 arrays of `shapes`. They are reused, and are not cleared.

    The page faults of a new allocation cost as much as decoding.
    """
    if getattr(_thread_workspace, "shapes", None) != shapes:
        _thread_workspace.arrays = tuple(map(allocate_aligned, shapes))
        _thread_workspace.shapes = shapes
    return tuple(_thread_workspace.arrays)


@intrinsic
def view_as_lanes(typing_context: Any, array: Any) -> Any:
    """View a C-contiguous array whose last axis has length `LANE_COUNT` as an array of `Lanes`."""
    view_type = types.Array(Lanes(array.dtype), array.ndim - 1, "C", aligned=False)

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(array)(context, builder, arguments[0])
        view = context.make_array(view_type)(context, builder)
        context.populate_array(
            view,
            data=builder.bitcast(source.data, view.data.type),
            shape=cgutils.unpack_tuple(builder, source.shape)[:-1],
            strides=cgutils.unpack_tuple(builder, source.strides)[:-1],
            itemsize=context.get_constant(types.intp, LANE_COUNT * array.dtype.bitwidth // 8),
            meminfo=None,
        )
        return view._getvalue()

    return (view_type(array), generate_code) if array.layout == "C" else None


@intrinsic(prefer_literal=True)
def allocate_on_stack(typing_context: Any, like: Any, row_count: Any, column_count: Any) -> Any:
    """Allocate a small table with the `Lanes` type of `like`. Its dimensions must be literals.

    If the loops over the table unroll, LLVM keeps it in registers.
    """
    if not isinstance(row_count, types.IntegerLiteral) or not isinstance(column_count, types.IntegerLiteral):
        return None
    table_type, shape = types.Array(like, 2, "C"), (row_count.literal_value, column_count.literal_value)

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = context.make_array(table_type)(context, builder)
        item_bytes = LANE_COUNT * like.element_type.bitwidth // 8
        storage = cgutils.alloca_once(builder, ir.ArrayType(context.get_data_type(like), math.prod(shape)))
        strides = (column_count.literal_value * item_bytes, item_bytes)
        context.populate_array(
            table,
            data=builder.bitcast(storage, table.data.type),
            shape=[context.get_constant(types.intp, length) for length in shape],
            strides=[context.get_constant(types.intp, stride) for stride in strides],
            itemsize=context.get_constant(types.intp, item_bytes),
            meminfo=None,
        )
        return table._getvalue()

    return table_type(like, row_count, column_count), generate_code


@intrinsic
def pack_lane_mask(typing_context: Any, condition: Any) -> Any:
    """Pack a vector of booleans into an integer, with lane 0 as its least significant bit."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(LANE_COUNT)), ir.IntType(64))

    return types.int64(condition), generate_code


@intrinsic
def _select_lanes(typing_context: Any, condition: Any, a: Any, b: Any) -> Any:
    lanes_type = a if isinstance(a, Lanes) else b

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask, if_true, if_false = arguments
        return builder.select(
            mask,
            _emit_broadcast(context, builder, if_true, a, lanes_type),
            _emit_broadcast(context, builder, if_false, b, lanes_type),
        )

    return lanes_type(condition, a, b), generate_code


def _emit_broadcast(context: Any, builder: Any, value: Any, value_type: Any, lanes_type: Lanes) -> Any:
    """Copy a scalar to every lane. A vector is returned unchanged."""
    if isinstance(value_type, Lanes):
        return value
    undefined = ir.Constant(context.get_value_type(lanes_type), ir.Undefined)
    element = context.cast(builder, value, value_type, lanes_type.element_type)
    in_first_lane = builder.insert_element(undefined, element, ir.IntType(32)(0))
    zero_indices = ir.Constant(ir.VectorType(ir.IntType(32), LANE_COUNT), None)
    return builder.shuffle_vector(in_first_lane, undefined, zero_indices)


def _build_llvm_constant(like: Any, value: float) -> Any:
    return ir.Constant(like.type, [value] * LANE_COUNT)


def _emit_integer_view(builder: Any, x: Any) -> Any:
    bit_width = 32 if x.type.element == ir.FloatType() else 64
    return builder.bitcast(x, ir.VectorType(ir.IntType(bit_width), LANE_COUNT))


def _emit_multiply_by_sign(builder: Any, a: Any, b: Any) -> Any:
    a_bits, b_bits = _emit_integer_view(builder, a), _emit_integer_view(builder, b)
    sign_mask = _build_llvm_constant(b_bits, -(1 << (b_bits.type.element.width - 1)))
    return builder.bitcast(builder.xor(a_bits, builder.and_(b_bits, sign_mask)), a.type)


def _emit_polynomial(builder: Any, x: Any, coefficients: Sequence[float]) -> Any:
    """Evaluate by Horner's rule. `coefficients` starts with the constant term."""
    total = _build_llvm_constant(x, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        product = builder.fmul(total, x, flags=_FMA_FLAGS)
        total = builder.fadd(product, _build_llvm_constant(x, coefficient), flags=_FMA_FLAGS)
    return total


def _fit_polynomial(function: Callable[[Any], Any], low: float, high: float, degree: int) -> list[float]:
    """Return the power-series coefficients of the Chebyshev interpolant of `function` on [low, high]."""
    interpolant = Chebyshev.interpolate(function, degree, (low, high))
    return [float(coefficient) for coefficient in interpolant.convert(kind=Polynomial).coef]


def _emit_exp(builder: Any, x: Any) -> Any:
    """Compute e^x = 2^k · 2^r in float32, for |x| < 87, with a relative error of a few parts in a million.

    Adding 1.5 · 2^23 rounds to the integer k and leaves it in the low bits, to be shifted into the exponent.
    """
    exponent = builder.fmul(x, _build_llvm_constant(x, 1 / math.log(2)), flags=_FMA_FLAGS)
    rounding_bias = _build_llvm_constant(x, 1.5 * 2**_MANTISSA_BITS)
    biased_k = builder.fadd(exponent, rounding_bias)
    r = builder.fsub(exponent, builder.fsub(biased_k, rounding_bias), flags=_FMA_FLAGS)
    coefficients = [1.0, *_fit_polynomial(lambda r: (2**r - 1) / r, -0.5, 0.5, 3)]
    bits = _emit_integer_view(builder, _emit_polynomial(builder, r, coefficients))
    exponent_bits = builder.shl(
        _emit_integer_view(builder, biased_k), _build_llvm_constant(bits, _MANTISSA_BITS)
    )
    return builder.bitcast(builder.add(bits, exponent_bits), x.type)


def _emit_log(builder: Any, x: Any) -> Any:
    """Compute ln x = k ln 2 + ln m in float32, with m in [√½, √2), for a positive normal x."""
    bits = _emit_integer_view(builder, x)
    shift = _build_llvm_constant(bits, _MANTISSA_BITS)
    sqrt_half_bits = _build_llvm_constant(bits, int(np.float32(0.5**0.5).view(np.int32)))
    k = builder.ashr(builder.sub(bits, sqrt_half_bits), shift)
    m = builder.bitcast(builder.sub(bits, builder.shl(k, shift)), x.type)
    coefficients = [0.0, *_fit_polynomial(lambda r: np.log1p(r) / r, 0.5**0.5 - 1, 2**0.5 - 1, 5)]
    log_m = _emit_polynomial(builder, builder.fsub(m, _build_llvm_constant(x, 1.0)), coefficients)
    k_log_2 = builder.fmul(builder.sitofp(k, x.type), _build_llvm_constant(x, math.log(2)), flags=_FMA_FLAGS)
    return builder.fadd(k_log_2, log_m, flags=_FMA_FLAGS)


def _register_binary_overload(emit: Callable[..., Any], *functions: Any, is_comparison: bool = False) -> None:
    """Overload `functions` with `emit(builder, a, b)` if an operand is `Lanes`, broadcasting the other."""

    @intrinsic
    def apply_operation(typing_context: Any, a: Any, b: Any) -> Any:
        lanes_type = a if isinstance(a, Lanes) else b

        def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            left = _emit_broadcast(context, builder, arguments[0], a, lanes_type)
            right = _emit_broadcast(context, builder, arguments[1], b, lanes_type)
            return emit(builder, left, right)

        result_type = Lanes(types.boolean) if is_comparison else lanes_type
        return result_type(a, b), generate_code

    def select_implementation(a: Any, b: Any) -> Any:
        if isinstance(a, Lanes) or isinstance(b, Lanes):
            return lambda a, b: apply_operation(a, b)
        return None

    for function in functions:
        _register_overload(function, select_implementation)


def _register_unary_overload(emit: Callable[[Any, Any], Any], function: Any) -> None:
    """Overload `function` with `emit(builder, x)` for float32 `Lanes`."""

    @intrinsic
    def apply_operation(typing_context: Any, x: Any) -> Any:
        return x(x), lambda context, builder, signature, arguments: emit(builder, arguments[0])

    _register_overload(
        function, lambda x: (lambda x: apply_operation(x)) if x == Lanes(types.float32) else None
    )


def _register_overload(function: Any, select_implementation: Callable[..., Any]) -> None:
    """Register `select_implementation`, which maps argument types to an implementation or to `None`."""
    # Numba requires the two signatures to be equal, and a lambda has no annotations.
    select_implementation.__annotations__ = {}
    overload(function, jit_options={"_nrt": False, "forceinline": True})(select_implementation)


_register_binary_overload(
    lambda builder, a, b: builder.fadd(a, b, flags=_FMA_FLAGS), operator.add, operator.iadd
)
_register_binary_overload(
    lambda builder, a, b: builder.fsub(a, b, flags=_FMA_FLAGS), operator.sub, operator.isub
)
_register_binary_overload(
    lambda builder, a, b: builder.fmul(a, b, flags=_FMA_FLAGS), operator.mul, operator.imul
)
_register_binary_overload(lambda builder, a, b: builder.fdiv(a, b), operator.truediv, operator.itruediv)
_register_binary_overload(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b), max)
_register_binary_overload(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b), min)
_register_binary_overload(
    lambda builder, a, b: builder.fcmp_ordered("<", a, b), operator.lt, is_comparison=True
)
_register_binary_overload(
    lambda builder, a, b: builder.fcmp_ordered(">", a, b), operator.gt, is_comparison=True
)
_register_binary_overload(
    lambda builder, a, b: builder.fcmp_ordered("==", a, b), operator.eq, is_comparison=True
)
_register_binary_overload(lambda builder, a, b: a, cast_like)
_register_binary_overload(_emit_multiply_by_sign, multiply_by_sign)
_register_unary_overload(_emit_exp, exp)
_register_unary_overload(_emit_log, log)
_register_overload(abs, lambda x: (lambda x: multiply_by_sign(x, x)) if isinstance(x, Lanes) else None)
_register_overload(
    operator.neg, lambda x: (lambda x: multiply_by_sign(x, -1.0)) if isinstance(x, Lanes) else None
)


def _overload_where_for_lanes(condition: Any, a: Any, b: Any) -> Any:
    if isinstance(condition, Lanes):
        return lambda condition, a, b: _select_lanes(condition, a, b)
    if isinstance(condition, types.Boolean):
        return lambda condition, a, b: a if condition else b
    return None


_register_overload(where, _overload_where_for_lanes)

# The same rules also compile for scalar floats.
_register_overload(exp, lambda x: (lambda x: math.exp(x)) if isinstance(x, types.Float) else None)
_register_overload(log, lambda x: (lambda x: math.log(x)) if isinstance(x, types.Float) else None)
_register_overload(cast_like, lambda a, b: (lambda a, b: float(a)) if isinstance(b, types.Float) else None)
