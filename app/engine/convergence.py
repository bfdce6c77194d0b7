"""The iteration driver, the convergence test and the termination status of the iterative algorithms.

An algorithm supplies a function that runs one iteration and returns its residual: the largest change that
the iteration made. `IterationDriver` calls that function and decides when and why the run terminates.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError
from ..common.validation import as_integer

TerminationStatus = Literal[
    "running",
    "converged",
    "oscillating",
    "diverging",  # the residuals grow from one window to the next
    "diverged",  # the iterates have exceeded a bound
    "out of iterations",
    # The remaining values describe a single pass, which sends each message at most once.
    "complete",
    "stalled",  # every unsent message depends on another unsent message
    "open",  # an unsent message is ready
]

DEFAULT_ITERATIONS = 1000

# An absolute change in a normalized message. It applies wherever no tolerance below does.
DEFAULT_TOLERANCE = 1e-9
# Looser, because a figure stores every message and displays only a few digits.
STEPPED_TOLERANCE = 1e-7
# For figures that compare approximations, whose own errors are far larger.
COMPARISON_TOLERANCE = 1e-6
# Undamped messages on a forest reach their fixed point exactly, and only then are the beliefs exact.
FOREST_TOLERANCE = 0.0
# For AMP and ISTA, whose iterates are not normalized: a fraction of the largest measurement.
RECOVERY_RELATIVE_TOLERANCE = 1e-10

# A stepped run with growing residuals stops once a mean changes by this many standard deviations.
STEPPED_DIVERGENCE_THRESHOLD = 1e4
# AMP and ISTA have diverged once y − Hx exceeds this multiple of the largest measurement.
RECOVERY_DIVERGENCE_RATIO = 1e6

MIN_TREND_WINDOW = 3  # a shorter window is no evidence of oscillation or divergence


@dataclass(frozen=True)
class ConvergenceCriteria:
    """The conditions under which a run terminates.

    Attributes:
        damping: The weight of a message's previous value in its update.
        iterations: The maximum number of iterations.
        tolerance: The largest undamped residual that counts as convergence.
        check_interval: The number of iterations between stall checks. A stalled run terminates if a whole
            interval remains for a fallback algorithm. `None` disables the checks.
    """

    damping: float = 0.0
    iterations: int = DEFAULT_ITERATIONS
    tolerance: float = DEFAULT_TOLERANCE
    check_interval: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.damping < 1:
            raise InputError(f"`damping` must be in [0, 1), got {self.damping}.", code="invalid-damping")
        object.__setattr__(self, "iterations", as_integer(self.iterations, "iterations", minimum=1))
        if not self.tolerance >= 0:
            raise InputError(
                f"`tolerance` must be 0 or more, got {self.tolerance}.", code="invalid-tolerance"
            )

    def is_converged(self, residual: float) -> bool:
        """Return whether `residual` is within the tolerance. Damping scales a residual by 1 − damping."""
        return residual <= self.tolerance * (1 - self.damping)


def compute_distance(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """Compute the largest absolute difference between corresponding entries."""
    return float(np.abs(first - second).max(initial=0))


class DriftProbe(NamedTuple):
    """Measures the net change of an algorithm's state, which separates oscillation from slow progress."""

    take_snapshot: Callable[[], Any]
    compute_distance: Callable[[Any, Any], float] = compute_distance


class IterationDriver:
    """Runs an iterative algorithm and classifies its termination.

    Args:
        criteria: The iteration limit and the convergence test.
        run_iteration: Runs one iteration and returns its residual.
        drift_probe: Enables the status "oscillating".
        has_diverged: Receives the residuals so far, and terminates the run as "diverged" if it returns true.
        has_budget: Returns whether another iteration fits a resource limit. Any iteration can then be the
            last, so a snapshot precedes each one and must be cheap.

    >>> residuals = iter([1.0, 0.1, 0.01, 0.001])
    >>> driver = IterationDriver(ConvergenceCriteria(tolerance=0.05), lambda: next(residuals))
    >>> driver.run_to_termination(), driver.iteration_count
    ('converged', 3)
    """

    def __init__(
        self,
        criteria: ConvergenceCriteria,
        run_iteration: Callable[[], float],
        drift_probe: DriftProbe | None = None,
        *,
        has_diverged: Callable[[Sequence[float]], bool] | None = None,
        has_budget: Callable[[], bool] | None = None,
    ) -> None:
        self.criteria = criteria
        self.residuals: list[float] = []
        self.status: TerminationStatus = "out of iterations" if has_budget and not has_budget() else "running"
        self._run_iteration = run_iteration
        self._drift_probe = drift_probe
        self._has_diverged = has_diverged
        self._has_budget = has_budget
        self._interval_length = criteria.check_interval or criteria.iterations
        self._snapshots: dict[int, Any] = {}  # keyed by the number of iterations completed
        self._begin_interval()

    @property
    def iteration_count(self) -> int:
        """The number of iterations completed."""
        return len(self.residuals)

    def run_to_termination(self) -> TerminationStatus:
        """Iterate until the run terminates, and return its status."""
        while self.status == "running":
            self.run_next_iteration()
        return self.status

    def run_next_iteration(self) -> TerminationStatus:
        """Run one iteration, and return the status after it."""
        if self._drift_probe and (self._has_budget or self.iteration_count == self._window_start):
            self._snapshots[self.iteration_count] = self._drift_probe.take_snapshot()
        self.residuals.append(self._run_iteration())

        if self._has_diverged and self._has_diverged(self.residuals):
            self.status = "diverged"
        elif self.criteria.is_converged(self.residuals[-1]):
            self.status = "converged"
        elif self._must_stop():
            self.status = "oscillating" if self._is_oscillating() else "out of iterations"
        elif self.iteration_count == self._interval_end:
            self._begin_interval()
        return self.status

    def _begin_interval(self) -> None:
        self._interval_start = self.iteration_count
        self._interval_end = min(self._interval_start + self._interval_length, self.criteria.iterations)
        self._window_start = self._interval_end - compute_window_length(
            self._interval_end - self._interval_start
        )
        self._snapshots.clear()

    def _must_stop(self) -> bool:
        """Return whether the run has exhausted its iterations or its budget, or has stalled."""
        remaining = self.criteria.iterations - self.iteration_count
        if remaining == 0 or (self._has_budget and not self._has_budget()):
            return True
        if self.iteration_count < self._interval_end or remaining < self._interval_length:
            return False
        # Rounding errors can keep residuals above a tolerance near 0, which is not a stall.
        tolerance = max(self.criteria.tolerance, DEFAULT_TOLERANCE)
        return is_stalled(self.residuals[self._interval_start :], remaining, tolerance)

    def _is_oscillating(self) -> bool:
        if self._drift_probe is None:
            return False
        residuals = self.residuals[self._interval_start :]
        earlier = self._snapshots[self.iteration_count - compute_window_length(len(residuals))]
        drift = self._drift_probe.compute_distance(earlier, self._drift_probe.take_snapshot())
        return is_oscillating(residuals, drift)


def compute_window_length(iteration_count: int) -> int:
    """Compute the number of final iterations over which a trend is measured."""
    return max(1, iteration_count // 4)


def is_oscillating(residuals: Sequence[float], drift: float) -> bool:
    """Return whether the residuals have stopped shrinking while the state makes almost no net progress.

    Args:
        residuals: The residual of each iteration.
        drift: The distance between the states at the start and at the end of the last window.
    """
    window = compute_window_length(len(residuals))
    if window < MIN_TREND_WINDOW:
        return False
    last, previous = residuals[-window:], residuals[-2 * window : -window]
    return max(last) > 0.9 * max(previous) and drift <= max(1.05 * max(last), 0.1 * sum(last))


def is_diverging(residuals: Sequence[float]) -> bool:
    """Return whether the residuals grow over three windows and exceed 1, as no normalized table's can."""
    window = compute_window_length(len(residuals))
    if window < MIN_TREND_WINDOW:
        return False
    first = max(residuals[-3 * window : -2 * window])
    second = max(residuals[-2 * window : -window])
    third = max(residuals[-window:])
    return third > 1 and third > 1.2 * second and second > 1.2 * first


def is_stalled(residuals: Sequence[float], remaining_iterations: int, tolerance: float) -> bool:
    """Return whether the residuals, shrinking at their latest rate, would end above `tolerance`."""
    window = compute_window_length(len(residuals))
    last, previous = max(residuals[-window:]), max(residuals[-2 * window : -window])
    projected: float = last * min(1.0, last / previous) ** (remaining_iterations / window)
    return projected > tolerance
