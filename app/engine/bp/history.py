"""Short runs of loopy belief propagation that record every iteration, for figures and exercises."""

from itertools import islice
from typing import NamedTuple

from ...common.errors import ImpossibleEvidenceError, TooLargeError
from ..convergence import ConvergenceCriteria, TerminationStatus
from .iteration import IterativeSchedule, MessageIteration, generate_iterations
from .propagation import BeliefPropagation
from .stepping import MAX_MESSAGES, MAX_OPERATIONS, MessageMap, Trace


class IterationHistory(NamedTuple):
    """A recorded run.

    Attributes:
        message_maps: Entry k holds the messages after k iterations.
        residuals: Entry k is the residual of iteration k + 1.
        outcome: The reason for termination.
    """

    message_maps: list[MessageMap]
    residuals: list[float]
    outcome: TerminationStatus


def run_flooding_iterations(algorithm: BeliefPropagation, iteration_count: int) -> list[MessageMap]:
    """Return the messages after 0, 1, … `iteration_count` flooding iterations, with no convergence test."""
    _require_within_limits(algorithm, iteration_count)
    results = islice(generate_iterations(algorithm), iteration_count)
    message_maps: list[MessageMap] = [{}, *(result.messages for result in results)]
    _require_nonzero_beliefs(algorithm, message_maps[-1])
    return message_maps


def run_until_converged(
    algorithm: BeliefPropagation, schedule: IterativeSchedule, max_iterations: int, tolerance: float
) -> IterationHistory:
    """Record iterations until the messages converge or `max_iterations` is reached."""
    _require_within_limits(algorithm, max_iterations)
    criteria = ConvergenceCriteria(algorithm.damping, max_iterations, tolerance)
    iteration = MessageIteration(algorithm, schedule, criteria)
    driver, message_maps = iteration.driver, [iteration.messages]
    while driver.status == "running":
        driver.run_next_iteration()
        message_maps.append(iteration.messages)
    _require_nonzero_beliefs(algorithm, iteration.messages)
    return IterationHistory(message_maps, driver.residuals, driver.status)


def _require_within_limits(algorithm: BeliefPropagation, iteration_count: int) -> None:
    if not Trace(algorithm).fits_limits(algorithm.directed_edges * iteration_count):
        raise TooLargeError(
            f"{iteration_count} rounds on this model are past the limit of {MAX_MESSAGES:,} messages and "
            f"{MAX_OPERATIONS:,} multiplications. Use fewer rounds, or a smaller model.",
            code="too-many-iterations",
        )


def _require_nonzero_beliefs(algorithm: BeliefPropagation, messages: MessageMap) -> None:
    for variable in algorithm.graph.variables:
        if not any(algorithm.compute_unnormalized_belief(messages, variable)):
            raise ImpossibleEvidenceError
