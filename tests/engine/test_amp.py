import math
from itertools import pairwise

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.engine.amp import amp, ista
from factortutor.engine.state_evolution import SparseModel, compute_threshold_mse, state_evolution

MODEL = SparseModel(0.5, 0.1, 1e-4)
PILOTS = (
    np.array([[1, 1, 1, 1, 1, 1], [1, -1, 1, 1, -1, -1], [1, 1, -1, 1, -1, -1], [1, -1, -1, -1, -1, 1]]) / 2
)


def assert_lasso_optimal(problem, x, penalty):
    """Each column's correlation with the residual is λ sign(x) on the support, and at most λ off it."""
    correlations, support = problem.matrix.T @ (problem.y - problem.matrix @ x), x != 0
    assert 0 < support.sum() < len(problem.y)
    assert correlations[support] == pytest.approx(penalty * np.sign(x[support]), rel=1e-5)
    assert abs(correlations[~support]).max() <= penalty * (1 + 1e-5)


def test_two_iterations_match_hand_arithmetic():
    _, first, second = amp(PILOTS, [2, -2, 2, -2], 1.25, iterations=2)
    assert first.observation.tolist() == [0, 4, 0, 2, 2, 0]
    assert first.estimate.tolist() == [0, 1.5, 0, 0, 0, 0]
    assert first.residual.tolist() == [1.75, -1.75, 1.75, -1.75]
    assert second.observation.tolist() == [0, 5, 0, 1.75, 1.75, 0]
    assert second.estimate.tolist() == [0, 2.8125, 0, 0, 0, 0]
    assert (first.status, second.status) == ("running", "out of iterations")


@pytest.mark.parametrize(("seed", "alpha"), [(0, 1.4), (1, 1.1), (2, 2.0)])
def test_amp_fixed_point_satisfies_lasso_optimality(seed, alpha):
    problem = MODEL.draw(400, seed)
    *_, last = amp(problem.matrix, problem.y, alpha)
    assert_lasso_optimal(problem, last.estimate, last.penalty)


def test_ista_cost_decreases_to_lasso_minimum():
    problem = MODEL.draw(100, 0)
    run = list(ista(problem.matrix, problem.y, 0.05, iterations=5000))
    costs = [np.sum((problem.y - problem.matrix @ x) ** 2) / 2 + 0.05 * abs(x).sum() for x, *_ in run]
    assert all(after <= before + 1e-14 for before, after in pairwise(costs))
    assert run[-1].penalty == 0.05
    assert_lasso_optimal(problem, run[-1].estimate, 0.05)


@pytest.mark.parametrize(
    ("density", "variance", "alpha"), [(0.1, 0.2, 1.4), (0.3, 2, 0.5), (0.05, 1e-4, 2.5), (1, 1e-30, 1)]
)
def test_threshold_mse_matches_monte_carlo(density, variance, alpha):
    rng, count, tau = np.random.default_rng(1), 10**6, math.sqrt(variance)
    x, noise = rng.normal(size=count) * (rng.random(count) < density), rng.normal(0, tau, count)
    errors = np.where(abs(x + noise) > alpha * tau, noise - alpha * tau * np.sign(x + noise), -x) ** 2
    assert abs(
        compute_threshold_mse(density, variance, alpha) - errors.mean()
    ) < 4 * errors.std() / math.sqrt(count)


@pytest.mark.slow
def test_median_error_tracks_state_evolution_only_with_onsager_term():
    model = SparseModel(0.5, 0.1, 0.01)
    predicted = list(state_evolution(model, 1.4, 10))

    def compute_max_gap_db(onsager, trials):
        errors = []
        for seed in range(trials):
            matrix, signal, y = model.draw(600, seed)
            run = amp(matrix, y, 1.4, onsager=onsager, iterations=10)
            errors.append([np.mean((x - signal) ** 2) for x, *_ in run])
        return abs(10 * np.log10(np.median(errors, axis=0) / predicted)).max()

    assert compute_max_gap_db(True, 200) < 0.6
    assert compute_max_gap_db(False, 10) > 10


@pytest.mark.parametrize(("ratio", "recovers"), [(0.31, False), (0.35, True)])
def test_noiseless_recovery_starts_at_donoho_tanner_boundary(ratio, recovers):
    """For a density of 0.1, the boundary of ℓ1 recovery is at M/N = 0.33."""
    final_errors = [list(state_evolution(SparseModel(ratio, 0.1, 0), a / 10, 1000))[-1] for a in range(8, 20)]
    assert (min(final_errors) < 1e-12) == recovers


@pytest.mark.parametrize(("shift", "onsager"), [(0, False), (0.05, True), (1e49, True)])
def test_diverged_run_is_finite_and_has_no_penalty(shift, onsager):
    problem = MODEL.draw(300, 0)
    *_, last = amp(problem.matrix + shift, problem.y, 1.4, onsager=onsager)
    assert last.status == "diverged"
    assert np.isfinite([*last.estimate, *last.residual]).all()
    with pytest.raises(InputError, match="Only a converged run"):
        _ = last.penalty


def test_diverging_state_evolution_ends_with_one_infinity():
    *before, last = state_evolution(SparseModel(0.2, 0.1, 0), 0.2, 10_000)
    assert np.isfinite(before).all()
    assert last == math.inf


@pytest.mark.parametrize("method", [amp, ista])
@pytest.mark.parametrize(("matrix", "y"), [(PILOTS, [0] * 4), (0 * PILOTS, [1] * 4)])
def test_zero_input_converges_to_zero_estimate(method, matrix, y):
    *_, last = method(matrix, y, 1)
    assert (last.status, last.estimate.any()) == ("converged", False)


@pytest.mark.parametrize("method", [amp, ista])
@pytest.mark.parametrize(
    ("matrix", "y", "parameter", "message"),
    [
        (PILOTS, [1, 2], 1, "a row for each"),
        (PILOTS, [1, 2, 3, math.nan], 1, "finite"),
        (PILOTS * 1j, [1, 2, 3, 4], 1, "real numbers"),
        ([[1, 2], [3]], [1, 2], 1, "equal length"),
        (PILOTS, [1, 2, 3, 4], 0, "above 0"),
    ],
)
def test_invalid_input_is_rejected_before_iteration(method, matrix, y, parameter, message):
    with pytest.raises(InputError, match=message):
        method(matrix, y, parameter)
