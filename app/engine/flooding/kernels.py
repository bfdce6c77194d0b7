"""The Numba kernels of flooding. The last axis of a blocked array has one lane per factor or variable."""

from typing import Any

import numpy as np

from ..bp.rules import apply_factor_rule, apply_variable_rule
from ..simd.scalars import cast_like, where
from ..simd.vector import LANE_COUNT, compile_kernel, register_inline, view_as_lanes

register_inline(apply_factor_rule)
register_inline(apply_variable_rule)

MIN_DIVISOR = 1e-300


@compile_kernel
def update_factor_messages(
    tables: Any, sizes: Any, incoming: Any, outgoing: Any, buffer: Any, max_change: Any, damping: float
) -> None:
    """Apply the factor rule to factors of one shape, then normalize and damp their messages.

    Args:
        tables: Shape (block, entry, lane).
        sizes: The number of states along each axis.
        incoming: The variable-to-factor messages, of shape (block, axis, state, lane).
        outgoing: The factor-to-variable messages, of the same shape. They are updated in place.
        buffer: Scratch space of shape (state, lane).
        max_change: Shape (1, lane). Accumulates the largest change in a message entry.
        damping: The weight of a message's previous value.
    """
    tables, incoming, outgoing = view_as_lanes(tables), view_as_lanes(incoming), view_as_lanes(outgoing)
    message, max_change = view_as_lanes(buffer), view_as_lanes(max_change)
    change = max_change[0]
    zero = cast_like(0.0, change)
    for block in range(len(tables)):
        for axis in range(len(sizes)):
            for state in range(sizes[axis]):
                message[state] = zero
            apply_factor_rule(message, tables[block], incoming[block], sizes, axis, False)
            total = zero
            for state in range(sizes[axis]):
                total += message[state]
            scale = (1 - damping) / max(total, MIN_DIVISOR)
            for state in range(sizes[axis]):
                old, undamped = outgoing[block, axis, state], message[state]
                new = where(undamped > 0, undamped * scale + damping * old, zero)
                outgoing[block, axis, state] = new
                change = max(change, abs(new - old))
    max_change[0] = change


@register_inline
def _multiply_and_rescale(product: Any, messages: Any, smallest: Any) -> Any:
    """Multiply `messages` into `product`, scale its maximum to 1, and update the smallest positive entry."""
    apply_variable_rule(product, messages)
    largest = cast_like(MIN_DIVISOR, smallest)
    for state in range(len(product)):
        largest = max(largest, product[state])
    scale = 1 / largest
    for state in range(len(product)):
        smallest = min(smallest, where(product[state] > 0, product[state], 1.0))
        product[state] *= scale
    return smallest


@compile_kernel
def update_variable_messages(
    offsets: Any,
    evidence_mask: Any,
    factor_to_variable: Any,
    variable_to_factor: Any,
    beliefs: Any,
    buffer: Any,
    min_entry: Any,
) -> None:
    """Apply the variable rule to variables of one size and degree, by prefix and suffix products.

    Args:
        offsets: Shape (block, neighbor, lane). The index of each message's first entry in the flat arrays.
            Its further entries follow at a stride of `LANE_COUNT`.
        evidence_mask: Shape (block, state, lane).
        factor_to_variable: The flat array of input messages.
        variable_to_factor: The flat array of output messages.
        beliefs: Shape (block, state, lane). Receives the unnormalized beliefs.
        buffer: Scratch space of shape (2, neighbor, state, lane).
        min_entry: Shape (1, lane). Accumulates the smallest positive entry of any product.
    """
    evidence_mask, beliefs = view_as_lanes(evidence_mask), view_as_lanes(beliefs)
    buffer_lanes, min_entry = view_as_lanes(buffer), view_as_lanes(min_entry)
    incoming, outgoing = buffer_lanes[0], buffer_lanes[1]
    degree, size = offsets.shape[1], evidence_mask.shape[1]
    smallest = min_entry[0]
    for block in range(len(offsets)):
        product = beliefs[block]
        for k in range(degree):
            for state in range(size):
                for lane in range(LANE_COUNT):
                    index = offsets[block, k, lane] + np.uintp(LANE_COUNT * state)
                    buffer[0, k, state, lane] = factor_to_variable[index]
        for state in range(size):
            product[state] = evidence_mask[block, state]
        for k in range(degree):
            for state in range(size):
                outgoing[k, state] = product[state]
            smallest = _multiply_and_rescale(product, incoming[k : k + 1], smallest)
        for state in range(size):
            product[state] = evidence_mask[block, state]
        for k in range(degree - 1, -1, -1):
            smallest = _multiply_and_rescale(outgoing[k], beliefs[block : block + 1], smallest)
            smallest = _multiply_and_rescale(product, incoming[k : k + 1], smallest)
            for state in range(size):
                for lane in range(LANE_COUNT):
                    index = offsets[block, k, lane] + np.uintp(LANE_COUNT * state)
                    variable_to_factor[index] = buffer[1, k, state, lane]
    min_entry[0] = smallest


@compile_kernel
def update_ratio_messages(
    scopes: Any,
    tables: Any,
    ratios: Any,
    beliefs: Any,
    next_beliefs: Any,
    buffer: Any,
    max_change: Any,
    damping: float,
) -> None:
    """Run one iteration on binary pairwise factors f(a, b), with each message as the ratio m(1) / m(0).

    A variable sends its belief divided by the message from the recipient, so each update is one fraction.

    Args:
        scopes: The indices of a and b, of shape (block, 2, lane).
        tables: f(0, 1), f(1, 0) and f(1, 1), divided by f(0, 0), of shape (block, 3, lane).
        ratios: The messages to a and to b, of shape (block, 2, lane). They are updated in place.
        beliefs: Each variable's belief ratio.
        next_beliefs: Each variable's unary ratio, into which the new messages are multiplied.
        buffer: Scratch space of shape (2, lane).
        max_change: Shape (1, lane). Accumulates the largest change in a probability.
        damping: The weight of a message's previous value.
    """
    entries, messages = view_as_lanes(tables), view_as_lanes(ratios)
    gathered, max_change = view_as_lanes(buffer), view_as_lanes(max_change)
    # The largest change is kept as a fraction, which saves a division for each message.
    max_numerator, max_denominator = max_change[0], cast_like(1.0, max_change[0])
    for block in range(len(entries)):
        for lane in range(LANE_COUNT):
            buffer[0, lane] = beliefs[scopes[block, 0, lane]]
            buffer[1, lane] = beliefs[scopes[block, 1, lane]]
        f01, f10, f11 = entries[block, 0], entries[block, 1], entries[block, 2]
        to_a, to_b = messages[block, 0], messages[block, 1]
        for axis, old, m1, m0 in (
            (0, to_a, f10 * to_b + f11 * gathered[1], to_b + f01 * gathered[1]),
            (1, to_b, f01 * to_a + f11 * gathered[0], to_a + f10 * gathered[0]),
        ):
            if damping:  # damping mixes probabilities, not ratios
                old_weight, new_weight = damping * (m1 + m0), (1 - damping) * (1 + old)
                m1, m0 = new_weight * m1 + old_weight * old, new_weight * m0 + old_weight
            messages[block, axis] = new = m1 / m0
            numerator, denominator = abs(new - old), (1 + new) * (1 + old)
            is_larger = numerator * max_denominator > max_numerator * denominator
            max_numerator = where(is_larger, numerator, max_numerator)
            max_denominator = where(is_larger, denominator, max_denominator)
        for lane in range(LANE_COUNT):
            next_beliefs[scopes[block, 0, lane]] *= ratios[block, 0, lane]
            next_beliefs[scopes[block, 1, lane]] *= ratios[block, 1, lane]
    max_change[0] = max_numerator / max_denominator
