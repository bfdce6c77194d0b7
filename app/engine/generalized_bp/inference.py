"""Generalized belief propagation: the choice of regions, and of an algorithm that converges on them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...common.errors import TooLargeError
from ..convergence import DEFAULT_TOLERANCE, ConvergenceCriteria
from ..exact.junction_tree import DEFAULT_MAX_ENTRIES
from ..graphs.discrete import FactorGraph
from ..regions import RegionGraph, short_loops
from ..results import RegionChoice, RegionEstimate
from .double_loop import DoubleLoopSolver
from .join_graph import build_join_graph
from .parent_to_child import DEFAULT_DAMPING, ParentToChildSolver

MAX_ITERATIONS = 5000  # above `DEFAULT_ITERATIONS`, because all fallback runs share it
DEFAULT_DAMPINGS = (DEFAULT_DAMPING, 0.8)  # tried in turn
# A run that has a fallback is checked for a stall after each of this many equal parts of `iterations`.
CHECK_COUNT = 5
MIN_CHECK_INTERVAL = 80
# A join graph gets the largest of these bounds on a cluster's entries at which it fits `JOIN_GRAPH_WORDS`.
CLUSTER_BOUNDS = (2**16, 2**14, 2**12, 2**10, 2**8, 2**6, 2**4)
JOIN_GRAPH_WORDS = 2**23  # the time of an iteration is proportional to this memory


class _Candidate(NamedTuple):
    choice: RegionChoice
    regions: RegionGraph
    solver: ParentToChildSolver


def generalized(
    graph: FactorGraph,
    regions: RegionGraph | None = None,
    damping: float | None = None,
    iterations: int = MAX_ITERATIONS,
    tolerance: float = DEFAULT_TOLERANCE,
    limit: int = DEFAULT_MAX_ENTRIES,
) -> RegionEstimate:
    """Estimate the marginals by generalized belief propagation, and ln Z as minus the region free energy.

    Args:
        graph: The model, with its evidence.
        regions: A valid region graph. The default is the loops of up to four variables, or a join graph if
            those overlap heavily or their messages stall.
        damping: The weight of a message's previous logarithm, for a single run of the parent-to-child rule.
            By default a run that stalls at 0.5 is repeated at 0.8, and the last fallback is the double loop.
        iterations: The maximum number of iterations, summed over all runs.
        tolerance: The largest change in a probability that counts as convergence.
        limit: The maximum memory of one run, in table entries of eight bytes.

    Returns:
        The first run that converges, or else the one with the smallest residual.

    On two squares that share a side the loops form a junction tree, so Z is the true 4925:

    >>> from math import exp
    >>> from factortutor import Factor, FactorGraph
    >>> factors = {pair: Factor(pair, [[3, 1], [1, 2]]) for pair in "ab bc de ef ad be cf".split()}
    >>> result = generalized(FactorGraph(dict.fromkeys("abcdef", "01"), factors))
    >>> result.outcome, result.regions, round(exp(result.log_z), 2)
    ('converged', 'short loops', 4925.0)
    """
    if damping is None:
        check_interval = max(MIN_CHECK_INTERVAL, iterations // CHECK_COUNT)
        runs = [
            ConvergenceCriteria(value, iterations, tolerance, check_interval) for value in DEFAULT_DAMPINGS
        ]
    else:
        runs = [ConvergenceCriteria(damping, iterations, tolerance)]

    results: list[RegionEstimate] = []
    iteration_count = 0
    for choice, solver, criteria in _generate_solver_attempts(graph, regions, runs, limit):
        result = solver.infer(graph, replace(criteria, iterations=iterations - iteration_count))
        results.append(replace(result, regions=choice))
        iteration_count += result.iterations
        if result.converged or iteration_count == iterations:
            break
    best = min(results, key=lambda result: (not result.converged, result.residual))
    return replace(best, iterations=iteration_count)


def _generate_solver_attempts(
    graph: FactorGraph, regions: RegionGraph | None, runs: Sequence[ConvergenceCriteria], limit: int
) -> Iterator[tuple[RegionChoice, ParentToChildSolver | DoubleLoopSolver, ConvergenceCriteria]]:
    """Yield each of `runs` on each candidate's regions, and then the double loop on the last candidate's."""
    for candidate in _generate_candidate_region_graphs(graph, regions, limit):
        for criteria in runs:
            yield candidate.choice, candidate.solver, criteria
    with suppress(TooLargeError):
        undamped = ConvergenceCriteria(tolerance=runs[0].tolerance)
        yield candidate.choice, DoubleLoopSolver(graph, candidate.regions, limit), undamped


def _generate_candidate_region_graphs(
    graph: FactorGraph, regions: RegionGraph | None, limit: int
) -> Iterator[_Candidate]:
    """Lay out the region graphs to try, in order, each only when it is needed."""
    if regions:
        yield _Candidate("given", regions, ParentToChildSolver(graph, regions, limit))
        return
    with suppress(TooLargeError):
        loop_regions = short_loops(graph)
        # A counting number above 1 comes from loops that overlap more than a planar grid's. Their free energy
        # is then a poor approximation, whose minimum can be much further from the marginals than Bethe's.
        if max(loop_regions.counting_numbers, default=0) <= 1:
            yield _Candidate("short loops", loop_regions, ParentToChildSolver(graph, loop_regions, limit))
    yield _build_join_graph_candidate(graph, limit)


def _build_join_graph_candidate(graph: FactorGraph, limit: int) -> _Candidate:
    """Lay out the join graph with the largest clusters that fit. Only the smallest may use all of `limit`."""
    for max_entries in CLUSTER_BOUNDS[:-1]:
        regions = build_join_graph(graph, max_entries)
        with suppress(TooLargeError):
            return _Candidate(
                "join graph", regions, ParentToChildSolver(graph, regions, min(limit, JOIN_GRAPH_WORDS))
            )
    regions = build_join_graph(graph, CLUSTER_BOUNDS[-1])
    return _Candidate("join graph", regions, ParentToChildSolver(graph, regions, limit))
