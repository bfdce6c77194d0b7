"""Operation counts for computing all marginals of a chain, by three methods.

The chain is f_1(x_1) f_12(x_1, x_2) … with N variables of C states, and so N factors. The counts are
those of `rules.py` on the schedule `two-pass`, with every multiplication by 1 and addition to 0 included:

    a factor on a pair sends    C² multiplications and C² additions
    f_1 sends                   C additions
    a variable sends            C multiplications for each message that it reads
    a belief                    the same

Normalizing is left out, since it is the same for every method.
"""

from typing import NamedTuple


class OperationCounts(NamedTuple):
    """The numbers of multiplications and additions."""

    multiplications: int
    additions: int

    @property
    def total(self) -> int:
        """The number of operations of both types."""
        return self.multiplications + self.additions


def count_enumeration_operations(length: int, state_count: int) -> OperationCounts:
    """Count the operations of enumeration.

    Each of the C^N weights is a product of N entries, and is added to one sum for each variable.
    """
    configuration_count = state_count**length
    return OperationCounts((length - 1) * configuration_count, length * configuration_count)


def count_repeated_pass_operations(length: int, state_count: int) -> OperationCounts:
    """Count the operations of a separate inward pass and belief for each variable.

    For any root, each factor sends one message, and each of those N messages is read once.
    """
    pair_operations = (length - 1) * state_count**2
    return OperationCounts(
        length * (pair_operations + length * state_count), length * (pair_operations + state_count)
    )


def count_two_pass_operations(length: int, state_count: int) -> OperationCounts:
    """Count the operations of one message in each direction of every edge, and of every belief.

    The beliefs read all 2N − 1 factor messages. Every variable but the last also forwards two messages.
    """
    pair_operations = 2 * (length - 1) * state_count**2
    messages_read = (2 * length - 1) + 2 * (length - 1)
    return OperationCounts(pair_operations + messages_read * state_count, pair_operations + state_count)
