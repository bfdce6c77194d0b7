"""Gaussian messages against a dense solve, which is written here and shares no code with the engine."""

from typing import NamedTuple

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.engine.bp.schedules import run_schedule
from factortutor.engine.gaussian.density import ContradictionError, Gaussian
from factortutor.engine.gaussian.graph import GaussianGraph, LinearFactor, linear_model
from factortutor.engine.gaussian.propagation import GaussianPropagation, compute_converged_messages
from factortutor.engine.graphs.discrete import DirectedEdge

DIVERGENT_GRAPH = linear_model([[1, 0.9, 0.8], [0.7, 1, 0.9], [0.9, 0.8, 1]], [2, 1, 3], 0.1, (0, 1))


def compute_null_space(matrix):
    _, values, right = np.linalg.svd(matrix)
    return right[np.sum(values > 1e-9) :].T


def solve_dense(graph):
    """Return each entry's mean and variance, by least squares subject to the noiseless equations."""
    offsets = dict(zip(graph.variables, np.cumsum([0, *graph.variables.values()]), strict=False))
    n = sum(graph.variables.values())
    noisy_rows, constraint_rows = [np.zeros((1, n + 1))], [np.zeros((1, n + 1))]
    for factor in graph.factors.values():
        rows = np.zeros((len(factor.value), n + 1))
        rows[:, n] = factor.value
        for name, gain in factor.gains.items():
            rows[:, offsets[name] : offsets[name] + gain.shape[1]] = gain
        variances, axes = np.linalg.eigh(factor.noise)
        is_noisy, rows = variances > 1e-9, axes.T @ rows
        noisy_rows.append(rows[is_noisy] / np.sqrt(variances[is_noisy])[:, None])
        constraint_rows.append(rows[~is_noisy])
    noisy_rows, constraint_rows = np.vstack(noisy_rows), np.vstack(constraint_rows)

    def compute_pseudoinverse(matrix):
        return np.linalg.pinv(matrix, 1e-9 / max(np.linalg.norm(matrix), 1e-9))

    particular_solution, basis = (
        compute_pseudoinverse(constraint_rows[:, :n]) @ constraint_rows[:, n],
        compute_null_space(constraint_rows[:, :n]),
    )
    projected = noisy_rows[:, :n] @ basis
    solver = basis @ compute_pseudoinverse(projected)
    is_unbounded = abs(basis @ compute_null_space(projected)).sum(axis=1) > 1e-7
    mean = particular_solution + solver @ (noisy_rows[:, n] - noisy_rows[:, :n] @ particular_solution)
    return np.where(is_unbounded, 0, mean), np.where(is_unbounded, np.inf, (solver**2).sum(axis=1))


def generate_random_tree(seed, degenerate):
    """If `degenerate`, small integer gains, singular noise and missing priors cause rank deficiency."""
    rng = np.random.default_rng(seed)
    sizes = {f"x{k}": int(rng.integers(1, 4)) for k in range(rng.integers(2, 8))}
    names, true_values = list(sizes), {name: rng.integers(-3, 4, size) for name, size in sizes.items()}
    scopes, connected_count = [[name] for name in names if not degenerate or rng.random() < 0.6], 1
    while connected_count < len(names):
        new_names = names[connected_count : connected_count + rng.integers(1, 3)]
        scopes.append([names[rng.integers(connected_count)], *new_names])
        connected_count += len(new_names)
    factors = {}
    for k, scope in enumerate(scopes):
        rows = int(rng.integers(1, 4)) if degenerate else sizes[scope[0]]
        if degenerate:
            gains = {name: rng.integers(-2, 3, (rows, sizes[name])) for name in scope}
            root = rng.integers(-2, 3, (rows, rng.integers(rows + 1)))
        else:
            gains = {name: rng.normal(size=(rows, sizes[name])) for name in scope}
            root = rng.normal(size=(rows, rows + 2))
        value = sum(gains[name] @ true_values[name] for name in scope) + root @ rng.normal(size=root.shape[1])
        factors[f"f{k}"] = LinearFactor(gains, value, root @ root.T)
    return GaussianGraph(sizes, factors)


def concatenate_moments(moments):
    return np.concatenate([m.mean for m in moments]), np.concatenate([m.variance for m in moments])


class PropagationResult(NamedTuple):
    status: str
    means: np.ndarray
    variances: np.ndarray


def run_propagation(graph, schedule="two-pass", damping=0.0, max_iterations=400):
    algorithm = GaussianPropagation(graph, damping)
    result = run_schedule(algorithm, schedule, max_iterations=max_iterations)
    moments = [algorithm.compute_belief(result.trace.latest, name).moments for name in graph.variables]
    return PropagationResult(result.status, *concatenate_moments(moments))


@pytest.mark.slow
@pytest.mark.parametrize("degenerate", [False, True])
def test_tree_moments_match_dense_solve(degenerate):
    unbounded_count = constrained_count = 0
    for seed in range(300):
        graph = generate_random_tree(seed, degenerate)
        expected = solve_dense(graph)
        for actual in (run_propagation(graph)[1:], concatenate_moments(graph.marginals.values())):
            np.testing.assert_allclose(actual, expected, rtol=1e-7, atol=1e-8, err_msg=str(seed))
        _, expected_variances = expected
        unbounded_count += np.isinf(expected_variances).any()
        constrained_count += (expected_variances < 1e-20).any()
    assert min(unbounded_count, constrained_count) > 50 or not degenerate


@pytest.mark.parametrize("schedule", ["flooding", "sequential", "random", "residual"])
def test_every_schedule_is_exact_on_tree(schedule):
    for seed in range(10):
        graph = generate_random_tree(seed, degenerate=seed % 2)
        status, *actual = run_propagation(graph, schedule)
        assert status == "converged"
        np.testing.assert_allclose(actual, solve_dense(graph), rtol=1e-7, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["flooding", "sequential", "random", "residual"])
def test_loopy_bp_has_exact_means_and_inexact_variances(schedule):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        graph = linear_model(rng.normal(size=(4, 3)), rng.normal(size=4), 1, (0.5, 1))
        (status, means, variances), expected = run_propagation(graph, schedule), solve_dense(graph)
        assert status == "converged"
        np.testing.assert_allclose(means, expected[0], atol=1e-5)
        assert not np.allclose(variances, expected[1], rtol=1e-3)


def test_divergence_is_reported_and_avoided_by_damping_or_schedule():
    assert run_propagation(DIVERGENT_GRAPH, "flooding").status == "diverging"
    with pytest.raises(InputError, match="diverges"):
        compute_converged_messages(DIVERGENT_GRAPH)
    for status, means, _ in (
        run_propagation(DIVERGENT_GRAPH, "flooding", 0.5),
        run_propagation(DIVERGENT_GRAPH, "sequential"),
    ):
        assert status == "converged"
        np.testing.assert_allclose(means, solve_dense(DIVERGENT_GRAPH)[0], atol=1e-5)


def test_derivation_terms_reproduce_message():
    for seed in range(20):
        graph = generate_random_tree(seed, degenerate=False)
        algorithm = GaussianPropagation(graph)
        for edge in graph.edges:
            derivation = algorithm.explain_message(compute_converged_messages(graph), edge)
            (residual_mean, residual_covariance), gain = (
                derivation.residual_moments,
                derivation.factor.gains[edge.recipient],
            )
            weights = gain.T @ np.linalg.inv(residual_covariance)
            np.testing.assert_allclose(derivation.result.precision, weights @ gain, rtol=1e-6, atol=1e-9)
            np.testing.assert_allclose(
                derivation.result.weighted_mean, weights @ residual_mean, rtol=1e-6, atol=1e-9
            )


def test_flat_input_gives_flat_message_and_zero_noise_gives_constraint():
    graph = linear_model([[1, 0, 0], [2, 1, 0], [0, 1, 1]], [1, 5, 0], [0, 0, 1])
    messages = compute_converged_messages(graph)
    assert messages[DirectedEdge("f3", "x2")] == Gaussian(1)
    assert messages[DirectedEdge("f2", "x2")].constraints == (((1,), 3, 0),)


def test_conflicting_constraints_raise_but_rounding_does_not():
    with pytest.raises(ContradictionError):
        compute_converged_messages(linear_model([[1], [2]], [1, 2.001], 0))
    with pytest.raises(ContradictionError):
        _ = linear_model([[1], [1]], [1, 1], 0).with_evidence({"x1": 2}).marginals
    assert linear_model([[1], [3]], [0.1, 0.3], 0).marginals["x1"].mean == pytest.approx(0.1)


def test_extreme_scales_keep_precision():
    graph = linear_model([[1, 1]], [2], 1e-20, (0, [1e20, 1e-20]))
    np.testing.assert_allclose(run_propagation(graph).variances, [2e-20, 1e-20], rtol=1e-12)


@pytest.mark.parametrize("noise", [-1, [[1, 2], [2, 1]], [[0, 1], [1, 1]], [[1, 0], [0.5, 1]], [1, 2, 3]])
def test_invalid_covariance_is_rejected(noise):
    with pytest.raises(InputError):
        LinearFactor({"x": 1}, [0, 0], noise)
