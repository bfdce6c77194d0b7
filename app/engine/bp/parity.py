"""The factor rule of a parity check of degree d, on LLRs L = ln p(0)/p(1), for all edges in O(d).

`limit` bounds the magnitude of every message. A check of degree 1 sends it in place of infinity.
"""

from typing import Any

from ..simd.scalars import cast_like, exp, log, multiply_by_sign, where


def apply_tanh_rule(outgoing: Any, incoming: Any, limit: Any, work: Any) -> None:
    """Compute tanh(L_out / 2) = ∏ tanh(L_in / 2) over the other edges, without tanh's rounding near 1.

    Each bit differs from its hard decision with odds e = exp(−|L|). For a set of bits, `odd` and `even` are
    the weights of an odd and an even number of such errors, and |L_out| = ln(even / odd). `work` is scratch
    space of shape (3, d).
    """
    sign = even = cast_like(1, limit)
    odd = exp(-limit)
    for k in range(len(incoming)):
        work[0][k] = e = exp(-min(abs(incoming[k]), limit))
        work[1][k], work[2][k] = odd, even
        odd, even, sign = odd + even * e, even + odd * e, multiply_by_sign(sign, incoming[k])
        if k % 32 == 31:  # rescale, because both weights can double with each bit
            odd, even = odd / even, even / even
    odd, even = cast_like(0, limit), cast_like(1, limit)
    for k in range(len(incoming) - 1, -1, -1):
        e, odd_before, even_before = work[0][k], work[1][k], work[2][k]
        magnitude = log((even_before * even + odd_before * odd) / (odd_before * even + even_before * odd))
        outgoing[k] = multiply_by_sign(multiply_by_sign(magnitude, sign), incoming[k])
        odd, even = odd + even * e, even + odd * e
        if k % 32 == 31:
            odd, even = odd / even, even / even


def apply_min_sum_rule(outgoing: Any, incoming: Any, limit: Any, scale: Any, offset: Any) -> None:
    """Compute L_out = ∏ sign(L_in) · max(scale · min |L_in| − offset, 0) over the other edges."""
    sign, smallest, second_smallest = cast_like(1, limit), limit, limit
    for k in range(len(incoming)):
        magnitude = abs(incoming[k])
        smallest, second_smallest = min(smallest, magnitude), min(second_smallest, max(smallest, magnitude))
        sign = multiply_by_sign(sign, incoming[k])
    to_others = multiply_by_sign(max(scale * smallest - offset, cast_like(0, limit)), sign)
    to_smallest = multiply_by_sign(max(scale * second_smallest - offset, cast_like(0, limit)), sign)
    for k in range(len(incoming)):
        outgoing[k] = multiply_by_sign(
            where(abs(incoming[k]) == smallest, to_smallest, to_others), incoming[k]
        )
