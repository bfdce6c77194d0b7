"""The two update rules of message passing (Kschischang, Frey and Loeliger, 2001).

They use only ×, + and max, so they accept any numeric type. The stepper and the grader pass decimals, which
agree with hand arithmetic and do not underflow.
"""

from collections.abc import MutableSequence, Sequence
from decimal import Decimal


def apply_variable_rule[Number: (float, Decimal)](
    message: MutableSequence[Number], incoming: Sequence[Sequence[Number]]
) -> None:
    """Compute m_{i→a}(x_i) = ∏_{b ∈ ∂i∖a} m_{b→i}(x_i) in place.

    Args:
        message: On entry, 1 for each state that the evidence allows and 0 for the others.
        incoming: The messages from the other factors.
    """
    for other in incoming:
        for state in range(len(message)):
            message[state] *= other[state]


def apply_factor_rule[Number: (float, Decimal)](
    message: MutableSequence[Number],
    table: Sequence[Number],
    incoming: Sequence[Sequence[Number]],
    sizes: Sequence[int],
    recipient: int,
    maximize: bool,
) -> None:
    """Compute m_{a→i}(x_i) = Σ_{x_a∖x_i} f_a(x_a) ∏_{j ∈ ∂a∖i} m_{j→a}(x_j) in place.

    Args:
        message: On entry, zeros.
        table: The factor's entries in row-major order.
        incoming: The message from each variable of the scope. The recipient's is not read.
        sizes: The number of states of each variable.
        recipient: The recipient's index in the scope.
        maximize: Whether max replaces Σ.
    """
    for row in range(len(table)):
        term, quotient, recipient_state = table[row], row, 0
        for j in range(len(sizes) - 1, -1, -1):
            quotient, state = divmod(quotient, sizes[j])
            if j == recipient:
                recipient_state = state
            else:
                term *= incoming[j][state]
        message[recipient_state] = (
            max(message[recipient_state], term) if maximize else message[recipient_state] + term
        )
