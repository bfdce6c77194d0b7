import math
from itertools import count, cycle, repeat

import pytest

from factortutor.common.errors import InputError
from factortutor.engine.convergence import ConvergenceCriteria, DriftProbe, IterationDriver


def run_sequence(values, criteria, **options):
    """Drive an algorithm whose scalar state takes `values`, and return its status and iteration count."""
    states = [next(values)]

    def run_iteration():
        states.append(next(values))
        return abs(states[-1] - states[-2])

    probe = DriftProbe(lambda: states[-1], lambda a, b: abs(a - b))
    driver = IterationDriver(criteria, run_iteration, probe, **options)
    return driver.run_to_termination(), driver.iteration_count


@pytest.mark.parametrize(("damping", "expected_count"), [(0, 4), (0.75, 6)])
def test_tolerance_is_scaled_by_damping(damping, expected_count):
    halving = (2.0**-k for k in count())
    criteria = ConvergenceCriteria(damping, tolerance=2**-4)
    assert run_sequence(halving, criteria) == ("converged", expected_count)


def test_drift_distinguishes_oscillation_from_progress():
    criteria = ConvergenceCriteria(iterations=40)
    assert run_sequence(cycle([0, 1]), criteria) == ("oscillating", 40)
    assert run_sequence(count(), criteria) == ("out of iterations", 40)


@pytest.mark.parametrize(("iterations", "expected_count"), [(40, 20), (39, 39)])
def test_stalled_run_stops_only_if_an_interval_remains(iterations, expected_count):
    criteria = ConvergenceCriteria(iterations=iterations, check_interval=20)
    assert run_sequence(cycle([0, 1]), criteria) == ("oscillating", expected_count)


def test_divergence_test_stops_run():
    doubling = (2**k for k in count())
    result = run_sequence(doubling, ConvergenceCriteria(), has_diverged=lambda residuals: residuals[-1] > 10)
    assert result == ("diverged", 5)


@pytest.mark.parametrize(("budget", "expected_status"), [(0, "out of iterations"), (30, "oscillating")])
def test_exhausted_budget_stops_run(budget, expected_status):
    allowances = repeat(True, budget)
    result = run_sequence(cycle([0, 1]), ConvergenceCriteria(), has_budget=lambda: next(allowances, False))
    assert result == (expected_status, budget)


@pytest.mark.parametrize(
    ("name", "value"), [("damping", 1), ("iterations", 0), ("iterations", 2.5), ("tolerance", math.nan)]
)
def test_invalid_criteria_error_names_parameter(name, value):
    with pytest.raises(InputError, match=f"`{name}` must be"):
        ConvergenceCriteria(**{name: value})
