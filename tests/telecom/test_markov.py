"""Hidden Markov smoothing."""

import itertools

import numpy as np
import pytest

from factortutor import ImpossibleEvidenceError, InputError
from factortutor.telecom.markov import smooth
from factortutor.telecom.trellis import bcjr, hidden_markov, viterbi


@pytest.mark.slow
@pytest.mark.parametrize("deviation", [1, 500])
@pytest.mark.parametrize("has_zeros", [False, True])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 9])
def test_smoothing_matches_enumeration(size, has_zeros, deviation):
    rng, steps = np.random.default_rng(size), 5
    initial, transitions = rng.dirichlet(np.ones(size)), rng.dirichlet(np.ones(size), size)
    log_likelihoods = rng.normal(0, deviation, (steps, size))
    if has_zeros:
        transitions = np.triu(transitions) / np.triu(transitions).sum(axis=1, keepdims=True)
        log_likelihoods[2, 1:2] = -np.inf
    paths = np.array(list(itertools.product(range(size), repeat=steps)))
    with np.errstate(divide="ignore"):
        scores = np.log(initial[paths[:, 0]] * transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1))
    scores += log_likelihoods[range(steps), paths].sum(axis=1)
    log_z = np.logaddexp.reduce(scores)
    expected = np.array([np.bincount(states, np.exp(scores - log_z)) for states in paths.T])
    model, compiled = hidden_markov(initial, transitions), smooth(initial, transitions, log_likelihoods)
    plain = bcjr(model, log_likelihoods)
    assert compiled.probabilities == pytest.approx(expected)
    assert plain.probabilities[1:, :-1] == pytest.approx(expected)
    assert [compiled.log_z, plain.log_z] == pytest.approx([log_z, log_z])
    assert viterbi(model, log_likelihoods).inputs.tolist() == paths[scores.argmax()].tolist()


def test_state_that_underflows_in_both_passes_can_dominate():
    log_likelihoods = np.repeat([[0, -1], [-1, 0], [0, -1]], [1000, 2001, 1000], axis=0)
    result = smooth([0.5, 0.5], np.eye(2), log_likelihoods)
    assert result.probabilities[:, 1] == pytest.approx(np.e / (1 + np.e))
    assert result.log_z == pytest.approx(-2000 + np.log((1 + 1 / np.e) / 2))


def test_long_sequence_has_finite_likelihood():
    result = smooth([0.5, 0.5], np.full((2, 2), 0.5), np.log(np.tile([0.1, 0.3], (100_000, 1))))
    assert result.log_z == pytest.approx(100_000 * np.log(0.2))
    assert np.allclose(result.probabilities, [0.25, 0.75])


@pytest.mark.parametrize("row", [[-np.inf, 0], [-np.inf, -np.inf]])
def test_impossible_observations_are_reported(row):
    with pytest.raises(ImpossibleEvidenceError):
        smooth([1, 0], np.eye(2), [[0, 0], row, [0, 0]])


@pytest.mark.parametrize("log_likelihoods", [[[0, np.nan]], [[0, np.inf]], [[0, 0, 0]], []])
def test_invalid_log_likelihoods_are_rejected(log_likelihoods):
    with pytest.raises(InputError, match="log-likelihood"):
        smooth([1, 0], np.eye(2), log_likelihoods)
