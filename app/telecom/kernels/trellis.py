"""Viterbi and BCJR kernels for a shift register's trellis, with one frame in each SIMD lane.

A frame too long for memory is cut into spans. The forward pass saves a checkpoint of α at the start of each
span, and the backward pass recomputes the span from it. So the result is exact, with no decision depth.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...engine.simd.scalars import cast_like, multiply_by_sign, where
from ...engine.simd.vector import (
    LANE_COUNT,
    compile_kernel,
    get_workspace,
    pack_lane_mask,
    register_inline,
    view_as_lanes,
)
from ..trellis_rules import (
    combine_metrics,
    compute_branch_metric,
    compute_exp_difference,
    compute_state_metric,
    select_survivor,
)

for _rule in (
    compute_branch_metric,
    compute_exp_difference,
    compute_state_metric,
    select_survivor,
    combine_metrics,
):
    register_inline(_rule)

MAX_SPAN_BYTES = 2**24


class TrellisTables(NamedTuple):
    """A trellis in the layout of the kernels. Branches with equal coefficients share one metric."""

    coefficients: Any  # (distinct metrics, columns)
    incoming: Any  # (states, 6): two neighboring states, two metric indices and two branches
    outgoing: Any  # likewise
    branches_by_bit: Any  # (bits, 2, states): the branches on which each decoded bit is 0, and is 1


class _ViterbiWorkspace(NamedTuple):
    """The buffers of the forward pass. Each has a last axis of lanes."""

    observations: Any  # (span steps, columns)
    metrics: Any  # γ (distinct metrics)
    checkpoints: Any  # α at the spans' boundaries (spans + 1, states)
    alpha: Any  # (2, states), used alternately


class _BcjrWorkspace(NamedTuple):
    """The buffers of both passes. Each has a last axis of lanes."""

    observations: Any
    metrics: Any
    checkpoints: Any
    alpha: Any  # (span steps + 1, states)
    beta: Any  # (2, states), used alternately
    branch_weights: Any  # α + γ + β (branches)
    llrs: Any  # (bits, span steps)


@register_inline
def _load_span_into_lanes(rows: Any, frames: Any, start: int, length: int) -> None:
    """Transpose a span of `frames` (frames, steps, columns) into lanes, in blocks that fit the L1 cache."""
    for block_start in range(0, length, 32):
        for lane in range(len(frames)):
            source = frames[lane, start:]
            for column in range(frames.shape[2]):
                for t in range(np.uint32(block_start), np.uint32(min(length, block_start + 32))):
                    rows[t, column, lane] = source[t, column]


@register_inline
def _store_span_from_lanes(frames: Any, rows: Any, start: int, length: int) -> None:
    """Transpose a span of LLRs from lanes into `frames` (bits, frames, steps)."""
    for bit in range(len(rows)):
        for block_start in range(0, length, 64):
            for lane in range(frames.shape[1]):
                target, source = frames[bit, lane, start:], rows[bit]
                for t in range(np.uint32(block_start), np.uint32(min(length, block_start + 64))):
                    target[t] = source[t, lane]


@register_inline
def _fill_branch_metrics(metrics: Any, coefficients: Any, row: Any, maximum: Any) -> None:
    """Compute each distinct γ, minus the `maximum` state metric, which keeps the state metrics near zero."""
    for index in range(len(coefficients)):
        metrics[index] = compute_branch_metric(0.0, coefficients[index], row) - maximum


@register_inline
def _get_state_connections(table: Any, state: int) -> Any:
    """Return a state's two neighbors and their branches' metric indices, as tuples, so that loops unroll."""
    return (table[state, 0], table[state, 1]), (table[state, 2], table[state, 3])


@register_inline
def _run_forward_span(
    tables: TrellisTables, workspace: Any, span: int, length: int, survivors: Any, maximize: bool
) -> None:
    """Compute α from one checkpoint to the next. Given `survivors`, store those, and only two rows of α."""
    coefficients, incoming = tables.coefficients, tables.incoming
    rows, metrics = view_as_lanes(workspace.observations), view_as_lanes(workspace.metrics)
    checkpoints, alpha = view_as_lanes(workspace.checkpoints), view_as_lanes(workspace.alpha)
    maximum, row_mask = cast_like(0, metrics[0]), -1 if survivors is None else 1
    for state in range(len(incoming)):
        alpha[0, state] = checkpoints[span, state]
    for t in range(length):
        _fill_branch_metrics(metrics, coefficients, rows[t], maximum)
        old, new, maximum = alpha[t & row_mask], alpha[t + 1 & row_mask], cast_like(-math.inf, maximum)
        for state in range(len(incoming)):
            states, indices = _get_state_connections(incoming, state)
            metric = compute_state_metric(old, metrics, states, indices, maximize)
            if survivors is not None:
                survivors[t, state] = pack_lane_mask(select_survivor(old, metrics, states, indices) > 0)
            new[state], maximum = metric, max(maximum, metric)
    for state in range(len(incoming)):
        checkpoints[span + 1, state] = alpha[length & row_mask, state] - maximum


@register_inline
def _run_backward_span(
    tables: TrellisTables, workspace: Any, start: int, length: int, saturated_llr: float, maximize: bool
) -> None:
    """Compute β over a span, and the LLR of each bit in `tables.branches_by_bit`."""
    coefficients, _, outgoing, branches_by_bit = tables
    rows, metrics = view_as_lanes(workspace.observations), view_as_lanes(workspace.metrics)
    alpha, beta = view_as_lanes(workspace.alpha), view_as_lanes(workspace.beta)
    branch_weights, llrs = view_as_lanes(workspace.branch_weights), view_as_lanes(workspace.llrs)
    maximum = cast_like(0, metrics[0])
    for t in range(length - 1, -1, -1):
        _fill_branch_metrics(metrics, coefficients, rows[t], maximum)
        old, new, maximum = beta[start + t + 1 & 1], beta[start + t & 1], cast_like(-math.inf, maximum)
        for state in range(len(outgoing)):
            states, indices = _get_state_connections(outgoing, state)
            zero, one = old[states[0]] + metrics[indices[0]], old[states[1]] + metrics[indices[1]]
            metric, forward = compute_state_metric(old, metrics, states, indices, maximize), alpha[t, state]
            branch_weights[2 * state], branch_weights[2 * state + 1] = forward + zero, forward + one
            new[state], maximum = metric, max(maximum, metric)
        for bit in range(len(branches_by_bit)):
            log_zero = combine_metrics(branch_weights, branches_by_bit[bit, 0], maximize)
            log_one = combine_metrics(branch_weights, branches_by_bit[bit, 1], maximize)
            llr = log_zero - log_one
            llrs[bit, t] = where(abs(llr) == math.inf, multiply_by_sign(saturated_llr, llr), llr)
    for state in range(len(outgoing)):
        beta[start & 1, state] -= maximum


@register_inline
def _locate_trellis_span(
    phase: int, span_count: int, span_length: int, step_count: int
) -> tuple[int, int, int]:
    """Return the index, first step and length of a phase's span. Spans run 0, 1, …, the last, …, 1, 0."""
    span = min(phase, 2 * span_count - 2 - phase)
    return span, span * span_length, min(span_length, step_count - span * span_length)


@register_inline
def _decode_bcjr(
    tables: TrellisTables,
    final_metrics: Any,
    observations: Any,
    workspace: _BcjrWorkspace,
    saturated_llr: float,
    llrs: Any,
    maximize: bool,
) -> None:
    step_count, span_length = observations.shape[1], len(workspace.observations)
    span_count = len(workspace.checkpoints) - 1
    for first_frame in range(0, len(observations), LANE_COUNT):
        beta = view_as_lanes(workspace.beta)[step_count & 1]
        for state in range(len(final_metrics)):
            beta[state] = cast_like(final_metrics[state], beta[state])
        for phase in range(2 * span_count - 1):
            span, start, length = _locate_trellis_span(phase, span_count, span_length, step_count)
            _load_span_into_lanes(
                workspace.observations, observations[first_frame : first_frame + LANE_COUNT], start, length
            )
            _run_forward_span(tables, workspace, span, length, None, maximize)
            if phase >= span_count - 1:
                _run_backward_span(tables, workspace, start, length, saturated_llr, maximize)
                _store_span_from_lanes(
                    llrs[:, first_frame : first_frame + LANE_COUNT], workspace.llrs, start, length
                )


@compile_kernel
def _decode_log_map(
    tables: Any, final_metrics: Any, observations: Any, workspace: Any, saturated_llr: float, llrs: Any
) -> None:
    _decode_bcjr(tables, final_metrics, observations, workspace, saturated_llr, llrs, False)


@compile_kernel
def _decode_max_log(
    tables: Any, final_metrics: Any, observations: Any, workspace: Any, saturated_llr: float, llrs: Any
) -> None:
    _decode_bcjr(tables, final_metrics, observations, workspace, saturated_llr, llrs, True)


@compile_kernel
def _decode_viterbi(
    tables: TrellisTables,
    final_metrics: Any,
    observations: Any,
    workspace: _ViterbiWorkspace,
    survivors: Any,
    lane_states: Any,
    decisions: Any,
) -> None:
    """Fill `decisions` (frames, steps). `survivors` (span steps, states) has one bit for each lane."""
    step_count, span_length = observations.shape[1], len(workspace.observations)
    span_count, incoming = len(workspace.checkpoints) - 1, tables.incoming
    for first_frame in range(0, len(observations), LANE_COUNT):
        frames = observations[first_frame : first_frame + LANE_COUNT]
        bits = decisions[first_frame : first_frame + LANE_COUNT]
        last_alpha = workspace.checkpoints[span_count]
        for phase in range(2 * span_count - 1):
            span, start, length = _locate_trellis_span(phase, span_count, span_length, step_count)
            _load_span_into_lanes(workspace.observations, frames, start, length)
            _run_forward_span(tables, workspace, span, length, survivors, True)
            # At the end of the frame, select each lane's best final state.
            for lane in range(len(frames) if phase == span_count - 1 else 0):
                lane_states[lane] = 0
                for state in range(len(final_metrics)):
                    metric = last_alpha[state, lane] + final_metrics[state]
                    if metric > last_alpha[lane_states[lane], lane] + final_metrics[lane_states[lane]]:
                        lane_states[lane] = state
            # From then on, trace back through each span. Branch 2s + u leaves state s on the bit u.
            for t in range(length - 1 if phase >= span_count - 1 else -1, -1, -1):
                for lane in range(len(frames)):
                    state = lane_states[lane]
                    branch = incoming[state, np.uint32(4 + (survivors[t, state] >> lane & 1))]
                    bits[lane, np.uintp(start + t)], lane_states[lane] = branch & 1, branch >> 1


@compile_kernel
def encode_frames(targets: Any, outputs: Any, bits: Any, encoded: Any) -> None:
    """Encode `bits` (frames, k) into `encoded` (frames, steps, outputs), as `Trellis.encode` does."""
    for frame in range(len(bits)):
        state = 0
        for t in range(encoded.shape[1]):
            bit = bits[frame, t] if t < bits.shape[1] else np.uint8(targets[2 * state] != state // 2)
            branch = np.uintp(2 * state + bit)
            for j in range(outputs.shape[1]):
                encoded[frame, t, j] = outputs[branch, j]
            state = targets[branch]


def _plan_checkpoint_spans(step_count: int, bytes_per_step: int) -> tuple[int, int]:
    """Return the length of a span, and the number of checkpoints."""
    span_length = min(step_count, max(math.isqrt(step_count), MAX_SPAN_BYTES // bytes_per_step))
    return span_length, math.ceil(step_count / span_length) + 1


def run_viterbi(tables: TrellisTables, boundary_metrics: Any, observations: Any) -> Any:
    """Return the inputs (frames, steps) of the best paths, for `observations` (frames, steps, columns)."""
    frame_count, step_count, column_count = observations.shape
    state_count = len(tables.incoming)
    span_length, checkpoint_count = _plan_checkpoint_spans(
        step_count, 4 * (state_count + LANE_COUNT * column_count)
    )
    *buffers, survivor_buffer = get_workspace(
        (span_length, column_count),
        (len(tables.coefficients),),
        (checkpoint_count, state_count),
        (2, state_count),
        (span_length, math.ceil(state_count / LANE_COUNT)),
    )
    workspace = _ViterbiWorkspace(*buffers)
    workspace.checkpoints[0] = boundary_metrics.initial[:, None]
    survivors = survivor_buffer.view(np.uint32).reshape(span_length, -1)
    lane_states, decisions = np.zeros(LANE_COUNT, np.uint32), np.empty((frame_count, step_count), np.uint8)
    _decode_viterbi(
        tables, boundary_metrics.final, observations, workspace, survivors, lane_states, decisions
    )
    return decisions


def run_bcjr(
    tables: TrellisTables, boundary_metrics: Any, observations: Any, saturated_llr: float, maximize: bool
) -> Any:
    """Return the posterior LLRs (bits, frames, steps), for `observations` (frames, steps, columns)."""
    frame_count, step_count, column_count = observations.shape
    state_count, bit_count = len(tables.incoming), len(tables.branches_by_bit)
    bytes_per_step = 4 * LANE_COUNT * (state_count + column_count + bit_count)
    span_length, checkpoint_count = _plan_checkpoint_spans(step_count, bytes_per_step)
    buffers = get_workspace(
        (span_length, column_count),
        (len(tables.coefficients),),
        (checkpoint_count, state_count),
        (span_length + 1, state_count),
        (2, state_count),
        (2 * state_count,),
        (bit_count, span_length),
    )
    workspace = _BcjrWorkspace(*buffers)
    workspace.checkpoints[0] = boundary_metrics.initial[:, None]
    llrs = np.empty((bit_count, frame_count, step_count), np.float32)
    kernel = _decode_max_log if maximize else _decode_log_map
    kernel(tables, boundary_metrics.final, observations, workspace, saturated_llr, llrs)
    return llrs
