"""Loopy belief propagation, run to termination on a model of any size."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple, get_args

import numpy as np

from ...common.errors import require_known_name
from ..convergence import (
    DEFAULT_ITERATIONS,
    DEFAULT_TOLERANCE,
    ConvergenceCriteria,
    DriftProbe,
    IterationDriver,
    TerminationStatus,
)
from ..flooding.base import Flooding
from ..flooding.log_domain import LogFlooding
from ..graphs.arrays import FactorArrays
from ..graphs.discrete import FactorGraph, Table
from ..results import IterativeEstimate
from .iteration import IterativeSchedule, MessageIteration
from .propagation import BeliefPropagation
lazy from ..flooding.blocks import MessageRangeError
lazy from ..flooding.ratios import RatioFlooding
lazy from ..flooding.tables import TableFlooding

# Up to this many multiplications per iteration, starting the compiler takes longer than the run.
MAX_UNCOMPILED_MULTIPLICATIONS = 2000


class FloodingResult(NamedTuple):
    """The result of a run. `beliefs` concatenates the normalized beliefs of all variables."""

    outcome: TerminationStatus
    iterations: int
    log_z: float
    beliefs: Table


def flood(
    model: FactorArrays,
    damping: float = 0.0,
    iterations: int = DEFAULT_ITERATIONS,
    tolerance: float = DEFAULT_TOLERANCE,
) -> FloodingResult:
    """Run the flooding schedule on a model given as arrays.

    In a binary pairwise model, the unary factors send their tables before the first iteration.

    >>> pairs = ([[0, 1], [1, 2]], [[[2, 1], [1, 2]]] * 2)
    >>> model = FactorArrays([2, 2, 2], [pairs, ([[0]], [[0.1, 0.9]])])
    >>> flood(model).beliefs.reshape(3, 2)[1].round(4).tolist()
    [0.3667, 0.6333]
    """
    return _run_flooding_with_fallback(model, ConvergenceCriteria(damping, iterations, tolerance))


def propagate(
    graph: FactorGraph,
    schedule: IterativeSchedule = "flooding",
    damping: float = 0.0,
    iterations: int = DEFAULT_ITERATIONS,
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = 0,
    compiled: bool = True,
) -> IterativeEstimate:
    """Estimate the marginals by loopy belief propagation, and ln Z by the Bethe approximation.

    With `compiled=False`, flooding is slower but never waits for the compiler.

    >>> from factortutor import Factor, FactorGraph
    >>> factors = {pair: Factor(pair, [[3, 1], [1, 2]]) for pair in ("ab", "bc", "ca")}
    >>> result = propagate(FactorGraph(dict.fromkeys("abc", "01"), factors))
    >>> result.exact, result.outcome, round(result.marginals["a"]["0"], 4)
    (False, 'converged', 0.7236)
    """
    criteria = ConvergenceCriteria(damping, iterations, tolerance)
    require_known_name(str(schedule), get_args(IterativeSchedule), "schedule")
    multiplications = sum(factor.table.size * len(factor.scope) ** 2 for factor in graph.factors.values())
    if schedule == "flooding" and (multiplications > MAX_UNCOMPILED_MULTIPLICATIONS or not compiled):
        result = _run_flooding_with_fallback(FactorArrays.from_graph(graph), criteria, compiled)
    else:
        result = _propagate_in_decimal_arithmetic(graph, criteria, schedule, seed)
    beliefs = iter(result.beliefs.tolist())
    return IterativeEstimate(
        exact=False,
        converged=result.outcome == "converged",
        log_z=result.log_z,
        marginals={
            name: dict(zip(states, beliefs, strict=False)) for name, states in graph.variables.items()
        },
        outcome=result.outcome,
        iterations=result.iterations,
    )


def _run_flooding_with_fallback(
    model: FactorArrays, criteria: ConvergenceCriteria, compiled: bool = True
) -> FloodingResult:
    """Flood with a compiled kernel, and restart in the log domain if a message would underflow."""
    if compiled:
        with suppress(MessageRangeError):
            flooding = RatioFlooding(model) if RatioFlooding.supports_model(model) else TableFlooding(model)
            return _run_flooding(model, flooding, criteria)
    return _run_flooding(model, LogFlooding.from_model(model), criteria)


def _run_flooding(model: FactorArrays, flooding: Flooding, criteria: ConvergenceCriteria) -> FloodingResult:
    run_iteration = partial(flooding.run_iteration, float(criteria.damping))
    driver = IterationDriver(criteria, run_iteration, DriftProbe(flooding.snapshot_messages))
    status = driver.run_to_termination()
    unnormalized_beliefs, variable_messages = flooding.collect_results()
    beliefs = model.normalize_beliefs(unnormalized_beliefs)
    log_z = model.compute_bethe_log_z(beliefs, variable_messages)
    return FloodingResult(status, driver.iteration_count, log_z, beliefs)


def _propagate_in_decimal_arithmetic(
    graph: FactorGraph, criteria: ConvergenceCriteria, schedule: IterativeSchedule, seed: int = 0
) -> FloodingResult:
    """Run any schedule one message at a time, in decimal arithmetic."""
    algorithm = BeliefPropagation(graph, normalize=True, damping=criteria.damping)
    iteration = MessageIteration(algorithm, schedule, criteria, seed)
    status = iteration.driver.run_to_termination()
    log_z = algorithm.compute_log_z(iteration.messages)
    beliefs = [*algorithm.compute_belief(iteration.messages, name) for name in graph.variables]
    return FloodingResult(status, iteration.driver.iteration_count, log_z, np.array(beliefs, np.float64))
