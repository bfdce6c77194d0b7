"""LDPC decoding kernels, with one frame or one check in each SIMD lane.

`check_offsets` and `bit_indices` are the CSR form of H, as in `ParityCode`. Indices are unsigned in inner
loops, so that Numba omits its test for negative ones.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...engine.bp.parity import apply_min_sum_rule, apply_tanh_rule
from ...engine.simd.scalars import cast_like, multiply_by_sign, where
from ...engine.simd.vector import (
    LANE_COUNT,
    allocate_on_stack,
    compile_kernel,
    get_workspace,
    pack_lane_mask,
    register_inline,
    view_as_lanes,
)
from ..codes import ParityCode

MAX_SEQUENTIAL_FRAMES = 3  # with so few frames, one frame per lane would leave most lanes idle

_ALL_LANES = 2**LANE_COUNT - 1
_TRANSPOSE_BLOCK_BITS = 64  # a block stays in the L1 cache
# The tanh rule uses the first three rows of a check's scratch table.
_INCOMING_ROW, _OUTGOING_ROW, _SCRATCH_ROW_COUNT = 3, 4, 5

register_inline(apply_min_sum_rule)
register_inline(apply_tanh_rule)


class DecoderConfig(NamedTuple):
    """The check rule and the schedule, in types that a kernel accepts."""

    min_sum: bool
    layered: bool
    max_llr: float
    scale: float
    offset: float


@register_inline
def _update_check_node(
    first_edge: Any, degree: int, scratch: Any, arrays: Any, parameters: Any, min_sum: bool, layered: bool
) -> None:
    """Read one check's inputs from `totals`, and add its new messages to `next_totals`.

    If `layered`, those are the same array. `carry` is 0 in a lane that starts a new frame, and otherwise 1.
    """
    bit_indices, totals, next_totals, messages = arrays
    carry, max_llr, scale, offset = parameters
    incoming, outgoing = scratch[_INCOMING_ROW, :degree], scratch[_OUTGOING_ROW, :degree]
    for k in range(degree):
        edge = first_edge + np.uintp(k)
        incoming[k] = totals[bit_indices[edge]] - carry * messages[edge]  # the variable rule
    if min_sum:
        apply_min_sum_rule(outgoing, incoming, max_llr, scale, offset)
    else:
        apply_tanh_rule(outgoing, incoming, max_llr, scratch)
    for k in range(degree):
        edge = first_edge + np.uintp(k)
        bit, messages[edge] = bit_indices[edge], outgoing[k]
        next_totals[bit] = (incoming[k] if layered else next_totals[bit]) + outgoing[k]


@register_inline
def _update_all_checks(
    check_offsets: Any, arrays: Any, scratch: Any, carry: Any, config: Any, min_sum: bool, layered: bool
) -> None:
    """Run one iteration. Common degrees are passed as constants, so that LLVM unrolls their loops."""
    _, _, max_llr, scale, offset = config
    parameters = carry, cast_like(max_llr, carry), cast_like(scale, carry), cast_like(offset, carry)
    for check in range(len(check_offsets) - 1):
        first_edge = np.uintp(check_offsets[check])
        degree = np.intp(check_offsets[check + 1] - first_edge)
        if degree == 6:
            _update_check_node(
                first_edge, 6, allocate_on_stack(carry, 5, 8), arrays, parameters, min_sum, layered
            )
        elif degree == 7:
            _update_check_node(
                first_edge, 7, allocate_on_stack(carry, 5, 8), arrays, parameters, min_sum, layered
            )
        elif degree == 8:
            _update_check_node(
                first_edge, 8, allocate_on_stack(carry, 5, 8), arrays, parameters, min_sum, layered
            )
        else:
            _update_check_node(first_edge, degree, scratch, arrays, parameters, min_sum, layered)


@register_inline
def _find_invalid_lanes(check_offsets: Any, bit_indices: Any, totals: Any, idle_mask: int) -> int:
    """Return a bit mask of the lanes that are idle, or whose hard decisions violate a check."""
    invalid_mask, one = idle_mask, cast_like(1.0, totals[0])
    for check in range(len(check_offsets) - 1):
        sign = one
        for edge in range(check_offsets[check], check_offsets[check + 1]):
            sign = multiply_by_sign(sign, totals[bit_indices[edge]])
        invalid_mask |= pack_lane_mask(sign < 0)
        if invalid_mask == _ALL_LANES:
            break
    return invalid_mask


@compile_kernel
def _decode_frame_parallel(
    check_offsets: Any,
    bit_indices: Any,
    llrs: Any,
    config: DecoderConfig,
    max_iterations: int,
    stop_early: bool,
    workspace: Any,
    results: Any,
) -> None:
    """Decode with one frame in each lane. A lane takes the next frame as soon as its own has finished."""
    channel, totals, next_totals, messages, scratch, carry, lane_frames = workspace
    posteriors, iteration_counts, is_valid = results
    layered, next_frame, idle_mask, n = config.layered, 0, _ALL_LANES, llrs.shape[1]
    while next_frame < len(llrs) or idle_mask != _ALL_LANES:
        # Load new frames into the idle lanes. A carry of 0 discards the previous frame's messages.
        for lane in range(LANE_COUNT):
            carry[0, lane] = not idle_mask >> lane & 1
            if idle_mask >> lane & 1 and next_frame < len(llrs):
                lane_frames[lane], next_frame, idle_mask = next_frame, next_frame + 1, idle_mask ^ 1 << lane
        for start in range(0, n, _TRANSPOSE_BLOCK_BITS):
            for lane in range(LANE_COUNT):
                if not carry[0, lane] and not idle_mask >> lane & 1:
                    for bit in range(np.uint32(start), np.uint32(min(n, start + _TRANSPOSE_BLOCK_BITS))):
                        channel[bit, lane] = llrs[lane_frames[lane], bit]
        for bit in range(n):
            view_as_lanes(totals)[bit] = where(
                view_as_lanes(carry)[0] > 0, view_as_lanes(totals)[bit], view_as_lanes(channel)[bit]
            )

        # Iterate until some lane finishes.
        finished_mask = 0
        while not finished_mask:
            if not layered:
                for bit in range(n):
                    view_as_lanes(next_totals)[bit] = view_as_lanes(channel)[bit]
            arrays = (
                bit_indices,
                view_as_lanes(totals),
                view_as_lanes(totals if layered else next_totals),
                view_as_lanes(messages),
            )
            arguments = check_offsets, arrays, view_as_lanes(scratch), view_as_lanes(carry)[0], config
            if not config.min_sum:  # constant flags make LLVM specialize a loop for each case
                _update_all_checks(*arguments, False, layered)
            elif layered:
                _update_all_checks(*arguments, True, True)
            else:
                _update_all_checks(*arguments, True, False)
            if not layered:
                totals, next_totals = next_totals, totals
            for lane in range(LANE_COUNT):
                carry[0, lane] = 1
                if not idle_mask >> lane & 1:
                    iteration_counts[lane_frames[lane]] += 1
                    finished_mask |= (iteration_counts[lane_frames[lane]] == max_iterations) << lane
            invalid_mask = (
                _find_invalid_lanes(check_offsets, bit_indices, view_as_lanes(totals), idle_mask)
                if stop_early or finished_mask
                else -1
            )
            finished_mask |= ~invalid_mask & _ALL_LANES if stop_early else 0

        # Store the finished frames.
        for start in range(0, n, _TRANSPOSE_BLOCK_BITS):
            for lane in range(LANE_COUNT):
                if finished_mask >> lane & 1:
                    is_valid[lane_frames[lane]] = not invalid_mask >> lane & 1
                    for bit in range(np.uint32(start), np.uint32(min(n, start + _TRANSPOSE_BLOCK_BITS))):
                        posteriors[lane_frames[lane], bit] = totals[bit, lane]
        idle_mask |= finished_mask


@register_inline
def _satisfies_all_checks(check_offsets: Any, bit_indices: Any, totals: Any) -> bool:
    for check in range(len(check_offsets) - 1):
        is_odd = False
        for edge in range(check_offsets[check], check_offsets[check + 1]):
            is_odd ^= math.copysign(1, totals[bit_indices[edge]]) < 0
        if is_odd:
            return False
    return True


@compile_kernel
def _decode_check_parallel(
    check_offsets: Any,
    bit_indices: Any,
    llrs: Any,
    config: DecoderConfig,
    max_iterations: int,
    stop_early: bool,
    workspace: Any,
    results: Any,
) -> None:
    """Decode one frame at a time by flooding, with one check in each lane.

    Edge e has the flat index `edge_slots[e]` in `edge_totals` and `messages`. A check of less than the
    maximum degree is padded with bits that are certainly 0.
    """
    edge_slots, edge_totals, messages, scratch_floats = workspace
    posteriors, iteration_counts, is_valid = results
    scratch, degree = view_as_lanes(scratch_floats), edge_totals.shape[1]
    max_llr = cast_like(config.max_llr, scratch[0, 0])
    scale = cast_like(config.scale, scratch[0, 0])
    offset = cast_like(config.offset, scratch[0, 0])
    flat_totals, flat_messages, incoming = edge_totals.flat, messages.flat, scratch[_INCOMING_ROW]
    for frame in range(len(llrs)):
        channel, totals = llrs[frame], posteriors[frame]
        for bit in range(len(channel)):
            totals[bit] = channel[bit]
        for slot in range(edge_totals.size):
            flat_totals[slot], flat_messages[slot] = 1e30, 0
        while iteration_counts[frame] < max_iterations and not (stop_early and is_valid[frame]):
            for edge in range(len(bit_indices)):
                flat_totals[edge_slots[edge]] = totals[bit_indices[edge]]
            for block in range(len(edge_totals)):
                outgoing = view_as_lanes(messages)[block]
                for k in range(degree):
                    incoming[k] = view_as_lanes(edge_totals)[block, k] - outgoing[k]
                if config.min_sum:
                    apply_min_sum_rule(outgoing, incoming, max_llr, scale, offset)
                else:
                    apply_tanh_rule(outgoing, incoming, max_llr, scratch)
            for bit in range(len(channel)):
                totals[bit] = channel[bit]
            for edge in range(len(bit_indices)):
                totals[bit_indices[edge]] += flat_messages[edge_slots[edge]]
            iteration_counts[frame] += 1
            needs_syndrome = stop_early or iteration_counts[frame] == max_iterations
            is_valid[frame] = needs_syndrome and _satisfies_all_checks(check_offsets, bit_indices, totals)


@lru_cache(maxsize=16)
def _compute_edge_slots(code: ParityCode) -> Any:
    """Return each edge's flat index in an array of shape (blocks of checks, maximum degree, lanes)."""
    checks = np.arange(len(code.checks)).repeat(np.diff(code.check_offsets))
    positions = np.arange(len(checks)) - code.check_offsets[checks]
    blocks, lanes = np.divmod(checks, LANE_COUNT)
    return ((blocks * code.max_check_degree + positions) * LANE_COUNT + lanes).astype(np.uint32)


@compile_kernel
def is_within_bound(llrs: Any, bound: float) -> bool:
    """Return whether every LLR has a magnitude of at most `bound`. NaN does not."""
    all_within = True
    for llr in llrs.flat:
        all_within &= abs(llr) <= bound
    return all_within


def decode_frames(
    code: ParityCode, llrs: Any, config: DecoderConfig, max_iterations: int, stop_early: bool
) -> Any:
    """Decode contiguous float32 `llrs` (frames, n), and return the fields of an `LdpcDecodingResult`."""
    frame_count, n = llrs.shape
    degree, check_count, edge_count = code.max_check_degree, len(code.checks), len(code.bit_indices)
    results = (
        np.empty((frame_count, n), np.float32),
        np.zeros(frame_count, np.int64),
        np.zeros(frame_count, np.bool_),
    )
    arguments = code.check_offsets, code.bit_indices, llrs, config, max_iterations, stop_early
    scratch_shape = (_SCRATCH_ROW_COUNT, degree)
    has_little_padding = degree * check_count < 4 * edge_count
    if frame_count <= MAX_SEQUENTIAL_FRAMES and not config.layered and has_little_padding:
        edge_shape = (math.ceil(check_count / LANE_COUNT), degree)
        buffers = get_workspace(edge_shape, edge_shape, scratch_shape)
        _decode_check_parallel(*arguments, (_compute_edge_slots(code), *buffers), results)
    else:
        buffers = get_workspace((n,), (n,), (n,), (edge_count,), scratch_shape, (1,))
        _decode_frame_parallel(*arguments, (*buffers, np.zeros(LANE_COUNT, np.uintp)), results)
    return results
