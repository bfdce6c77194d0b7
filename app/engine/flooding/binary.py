"""A fixed number of flooding iterations on binary variables, from log tables to LLRs."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..graphs.arrays import FactorArrays, FactorGroup
from ..graphs.discrete import Table
from .log_domain import LogFlooding
lazy from .blocks import MessageRangeError
lazy from .tables import TableFlooding

MAX_LOG_RANGE = 340  # within one group's tables; `TableFlooding` keeps its products above e^−345


def flood_bits(bit_count: int, groups: Sequence[FactorGroup], iterations: int, damping: float = 0.0) -> Table:
    """Compute each bit's LLR, ln p(0)/p(1), with the compiled kernel or else in the log domain.

    Args:
        bit_count: The number of variables.
        groups: The factors. Their `tables` hold finite logarithms.
        iterations: The exact number of iterations. There is no convergence test.
        damping: The weight of a message's previous value in its update.

    >>> pair = FactorGroup(np.array([[0, 1]]), np.array([[[0.0, -2000], [-2000, 0]]]))
    >>> prior = FactorGroup(np.array([[0]]), np.array([[0.0, 900]]))
    >>> flood_bits(2, [pair, prior], iterations=2).tolist()
    [-900.0, -900.0]
    """
    if all(np.ptp(group.tables) < MAX_LOG_RANGE for group in groups):
        scaled_groups = [(scopes, np.exp(logs - logs.max())) for scopes, logs in groups]
        model = FactorArrays(np.full(bit_count, 2), scaled_groups)
        with suppress(MessageRangeError):
            # Unlike `RatioFlooding`, this matches the stepper after every iteration.
            flooding = TableFlooding(model)
            for _ in range(iterations):
                flooding.run_iteration(float(damping))
            log_beliefs = np.log(flooding.collect_results().beliefs)
            return log_beliefs[::2] - log_beliefs[1::2]
    return flood_bits_in_log_domain(bit_count, groups, iterations, damping)


def flood_bits_in_log_domain(
    bit_count: int, groups: Sequence[FactorGroup], iterations: int, damping: float = 0.0
) -> Table:
    """Compute the LLRs of `flood_bits` without the compiler."""
    flooding = LogFlooding(np.full(bit_count, 2), groups)
    for _ in range(iterations):
        flooding.update_messages(damping)
    log_beliefs = flooding.compute_log_beliefs()
    return np.asarray(log_beliefs[0] - log_beliefs[1])
