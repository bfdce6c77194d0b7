"""The interface that all implementations of flooding share."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ..graphs.discrete import Table


class FloodingOutput(NamedTuple):
    """The state of a flooding run, at an arbitrary scale.

    Attributes:
        beliefs: The concatenated beliefs of all variables.
        variable_messages: The messages into each factor group, of shape (axis, state, factor).
    """

    beliefs: Table
    variable_messages: Sequence[Table]


class Flooding(Protocol):
    """The messages of one run of the flooding schedule."""

    def run_iteration(self, damping: float) -> float:
        """Update every message, and return the largest change in a normalized factor-to-variable message."""

    def snapshot_messages(self) -> Table:
        """Copy the factor-to-variable messages, as probabilities in an implementation-defined layout."""

    def collect_results(self) -> FloodingOutput:
        """Collect the beliefs and the variable-to-factor messages."""
