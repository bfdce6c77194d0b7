"""The filter and smoother against a dense solve, exact fractions, and the Gaussian family's two passes."""

from fractions import Fraction

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.engine.gaussian.density import ContradictionError, MomentRangeError
from factortutor.engine.gaussian.propagation import GaussianPropagation, compute_converged_messages
from factortutor.engine.kalman import kalman_filter, kalman_smoother
from factortutor.engine.state_space import StateSpace

RANDOM_WALK = {"mean": 0, "covariance": 4, "transition": 1, "process_noise": 1, "observation_noise": 1}


def generate_model_arguments(seed, n, m, steps=6, singular=False):
    rng = np.random.default_rng(seed)

    def generate_covariances(count, size):
        roots = rng.normal(size=(count, size, size - 1 if singular else size))
        return roots @ roots.swapaxes(1, 2)

    samples = rng.normal(size=(steps, m))
    samples[rng.random(samples.shape) < 0.3] = np.nan
    return {
        "samples": samples,
        "mean": rng.normal(size=n),
        "covariance": generate_covariances(1, n)[0],
        "transition": 0.7 * rng.normal(size=(steps - 1, n, n)),
        "process_noise": generate_covariances(steps - 1, n),
        "observation": rng.normal(size=(steps, m, n)),
        "observation_noise": generate_covariances(steps, m),
    }


def build_block_diagonal(blocks):
    count, rows, columns = np.shape(blocks)
    return np.einsum("st,sij->sitj", np.eye(count), blocks).reshape(count * rows, count * columns)


def solve_dense(arguments, sample_count):
    """Return every state's moments given the first `sample_count` samples, and their log-likelihood."""
    y, n = arguments["samples"], len(arguments["mean"])
    dynamics = np.eye(len(y) * n)
    for t, A in enumerate(arguments["transition"]):
        dynamics[(t + 1) * n : (t + 2) * n, t * n : (t + 1) * n] = -A
    mixing = np.linalg.inv(dynamics)
    mean, P = (
        mixing[:, :n] @ arguments["mean"],
        mixing @ build_block_diagonal([arguments["covariance"], *arguments["process_noise"]]) @ mixing.T,
    )
    is_observed = (~np.isnan(y) & (np.arange(len(y)) < sample_count)[:, None]).ravel()
    C, R = (
        build_block_diagonal(arguments["observation"])[is_observed],
        build_block_diagonal(arguments["observation_noise"])[np.ix_(is_observed, is_observed)],
    )
    innovation_covariance, innovation = C @ P @ C.T + R, y.ravel()[is_observed] - C @ mean
    gain = np.linalg.solve(innovation_covariance, C @ P).T
    blocks = (P - gain @ C @ P).reshape(len(y), n, len(y), n)
    log_likelihood = (
        -(
            np.linalg.slogdet(2 * np.pi * innovation_covariance)[1]
            + innovation @ np.linalg.solve(innovation_covariance, innovation)
        )
        / 2
    )
    return (mean + gain @ innovation).reshape(-1, n), np.einsum("titj->tij", blocks), log_likelihood


def assert_close(a, b):
    np.testing.assert_allclose(a, b, rtol=1e-8, atol=1e-8)


def assert_matches_dense_solve(model, arguments, compiled=False):
    result, steps = kalman_smoother(model, compiled), len(model.samples)
    solutions = {
        sample_count: solve_dense(arguments, sample_count) for sample_count in range(steps - 6, steps + 1)
    }
    for t in range(steps - 6, steps):
        for estimates, (mean, covariance, _) in (
            (result.predicted, solutions[t]),
            (result.filtered, solutions[t + 1]),
        ):
            assert_close(estimates.mean[t], mean[t])
            assert_close(estimates.covariance[t], covariance[t])
    mean, covariance, log_likelihood = solutions[steps]
    assert_close(result.smoothed.mean, mean)
    assert_close(result.smoothed.covariance, covariance)
    assert_close(result.log_likelihood, log_likelihood)
    filter_result = kalman_filter(model, compiled)
    assert_close(filter_result.filtered.mean, result.filtered.mean)
    assert_close(filter_result.log_likelihood, log_likelihood)


@pytest.mark.slow
@pytest.mark.parametrize("singular", [False, True])
@pytest.mark.parametrize(("n", "m", "compiled"), [(2, 1, False), (2, 2, False), (3, 2, False), (3, 2, True)])
def test_time_varying_model_with_missing_samples_matches_dense_solve(n, m, compiled, singular):
    for seed in range(5):
        arguments = generate_model_arguments(seed, n, m, singular=singular)
        assert_matches_dense_solve(StateSpace(**arguments), arguments, compiled)


@pytest.mark.parametrize("compiled", [False, True])
def test_steady_state_handles_missing_samples_and_singular_covariance(compiled):
    """The predicted covariance tends to a singular one, which would break a smoother that inverts it."""
    samples = np.random.default_rng(0).normal(size=(40, 1))
    samples[36:38] = np.nan
    for noise, process_noise in ((0.0, np.outer([1, 0.3], [1, 0.3])), (0.5, np.eye(2))):
        arguments = {"samples": samples, "mean": np.zeros(2), "covariance": np.eye(2)}
        matrices = {
            "transition": [[0, 1], [0, 0]],
            "process_noise": process_noise,
            "observation": [[1, 0]],
            "observation_noise": [[noise]],
        }
        counts = zip(matrices.items(), (39, 39, 40, 40), strict=True)
        per_step_matrices = {key: np.array([matrix] * count, float) for (key, matrix), count in counts}
        assert_matches_dense_solve(
            StateSpace(**arguments, **matrices), arguments | per_step_matrices, compiled
        )


@pytest.mark.parametrize("singular", [False, True])
@pytest.mark.parametrize(("n", "m"), [(1, 1), (2, 1), (3, 2)])
def test_passes_match_gaussian_belief_propagation(n, m, singular):
    model = StateSpace(**generate_model_arguments(1, n, m, singular=singular and n > 1))
    result, graph = kalman_smoother(model), model.graph()
    messages = compute_converged_messages(graph)
    for t in range(6):
        name = f"x{t + 1}"
        pairs = [
            (result.predicted, messages[f"g{t}{t + 1}" if t else "g1", name]),
            (result.smoothed, GaussianPropagation(graph).compute_belief(messages, name)),
        ]
        if t < 5:
            pairs.append((result.filtered, messages[name, f"g{t + 1}{t + 2}"]))
        for estimates, message in pairs:
            assert_close(estimates.mean[t], message.moments.mean)
            assert_close(estimates.covariance[t], message.moments.covariance)


def build_ill_conditioned_model(samples):
    """Build a constant-velocity model with a diffuse prior, a precise sensor and tiny process noise."""
    return StateSpace(
        samples,
        mean=[0, 0],
        covariance=1e8,
        transition=[[1, 1], [0, 1]],
        process_noise=[0, 1e-24],
        observation=[1, 0],
        observation_noise=1e-10,
    )


def test_covariances_stay_positive_definite_for_million_steps():
    samples = 1e-5 * np.random.default_rng(0).normal(size=10**6)
    samples[1000::997] = np.nan
    result = kalman_smoother(build_ill_conditioned_model(samples))
    # The second prediction has a condition number of 10^18, which a float matrix cannot represent.
    for P in (result.predicted.covariance[2:], result.filtered.covariance, result.smoothed.covariance):
        assert (P[:, 0, 1] == P[:, 1, 0]).all()
        np.linalg.cholesky(P)


def test_ill_conditioned_prior_matches_exact_fractions():
    A, P = np.array([[1, 1], [0, 1]], object), np.eye(2, dtype=object) * Fraction(10**8)
    for covariance in kalman_filter(build_ill_conditioned_model(np.zeros(8))).filtered.covariance:
        P = P - np.outer(P[0], P[0]) / (P[0, 0] + Fraction(1, 10**10))
        np.testing.assert_allclose(covariance, P.astype(float), rtol=1e-6)
        P = A @ P @ A.T + np.diag([0, Fraction(1, 10**24)])


@pytest.mark.parametrize("compiled", [False, True])
def test_noiseless_samples_may_repeat_but_not_conflict(compiled):
    arguments = RANDOM_WALK | {
        "mean": [0, 0],
        "observation": [0.3, 0.7],
        "process_noise": 0,
        "observation_noise": 0,
    }
    single, repeated = (kalman_smoother(StateSpace([0.1] * k, **arguments), compiled) for k in (1, 3))
    assert_close(repeated.smoothed.mean, [np.array([0.3, 0.7]) * 0.1 / 0.58] * 3)
    assert_close(repeated.smoothed.covariance[0], single.smoothed.covariance[0])
    assert_close(repeated.log_likelihood, single.log_likelihood)
    with pytest.raises(ContradictionError):
        kalman_filter(StateSpace([0.1, 0.2], **arguments), compiled)


@pytest.mark.parametrize("compiled", [False, True])
def test_overflow_is_reported(compiled):
    arguments = RANDOM_WALK | {"mean": [0, 0], "observation": [1, 0]}
    for model in (
        StateSpace([None] * 400, **arguments | {"transition": 10}),
        StateSpace([1e200], **arguments),
    ):
        with pytest.raises(MomentRangeError):
            kalman_smoother(model, compiled)


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"samples": []}, "one or more samples"),
        ({"samples": [[1, 2], [3]]}, "equal length"),
        ({"samples": [1, np.inf]}, "finite"),
        ({"transition": [1, 1, 1]}, "list of 2"),
        ({"transition": np.nan}, "finite"),
        ({"process_noise": -1}, "negative variance"),
        ({"mean": [0, 0]}, "1 by 2 matrix"),
        ({"mean": [0, 0], "observation": [1, 0], "covariance": [[1, 2], [2, 1]]}, "negative variance"),
        ({"mean": [0, 0], "observation": [1, 0], "covariance": [[1, 0], [0.5, 1]]}, "symmetric"),
    ],
)
def test_invalid_model_is_rejected(changes, expected_message):
    with pytest.raises(InputError, match=expected_message):
        StateSpace(**{"samples": [1, 2, 3]} | RANDOM_WALK | changes)
