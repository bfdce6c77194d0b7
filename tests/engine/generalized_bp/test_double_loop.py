import math

import numpy as np
import pytest

from factortutor.common.errors import ImpossibleEvidenceError, TooLargeError
from factortutor.engine.convergence import ConvergenceCriteria
from factortutor.engine.generalized_bp.double_loop import DoubleLoopSolver
from factortutor.engine.generalized_bp.parent_to_child import ParentToChildSolver
from factortutor.engine.regions import junction_regions, short_loops
from factortutor.engine.spin_glass import compute_magnetizations, spin_glass
from tests.oracle import create_random_model, solve_by_enumeration


def test_junction_tree_regions_match_enumeration_with_zeros_and_evidence():
    for graph in (create_random_model(seed, loops=3, size=7) for seed in range(40)):
        total, marginals = solve_by_enumeration(graph)
        solver, criteria = (
            DoubleLoopSolver(graph, junction_regions(graph)),
            ConvergenceCriteria(tolerance=1e-11),
        )
        if not total:
            with pytest.raises(ImpossibleEvidenceError):
                solver.infer(graph, criteria)
            continue
        result = solver.infer(graph, criteria)
        actual = np.array([p for marginal in result.marginals.values() for p in marginal.values()])
        expected = np.concatenate(list(marginals.values()))
        assert result.converged
        assert actual == pytest.approx(expected, abs=1e-8)
        assert list(actual == 0) == list(expected == 0)
        assert result.log_z == pytest.approx(math.log(total), abs=1e-8)


def test_fixed_point_matches_parent_to_child_on_three_levels():
    graph = spin_glass(4, 0)
    regions = short_loops(graph)
    actual = DoubleLoopSolver(graph, regions).infer(graph, ConvergenceCriteria(iterations=3000))
    expected = ParentToChildSolver(graph, regions).infer(graph, ConvergenceCriteria(0.5))
    assert actual.converged
    assert compute_magnetizations(actual) == pytest.approx(compute_magnetizations(expected), abs=1e-6)
    assert actual.log_z == pytest.approx(expected.log_z, abs=1e-6)


def test_regions_beyond_memory_limit_are_rejected():
    graph = spin_glass(4, 0)
    with pytest.raises(TooLargeError):
        DoubleLoopSolver(graph, short_loops(graph), limit=1000)
