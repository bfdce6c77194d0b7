"""Expectation-maximization, against sums over every sequence of symbols."""

from itertools import product

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.telecom.learning import expectation_maximization

SAMPLE_DIRECTORY = np.array([1.4, -0.3, 0.8, -1.7, 0.2, 0.9, -0.6])
INITIAL_TAPS = [[0.7], [0.9, -0.4], [0.5, 0.8, -0.3], [0.0, 0.0, 0.0]]
PILOTS = [[], [1, 0, 1], [0, 1, 1, 0, 1, 0, 0]]


def enumerate_sequences(taps, variance, pilots):
    """Return each sequence's windows (sequences, samples, taps), and its joint density with the samples."""
    memory, n = len(taps) - 1, len(SAMPLE_DIRECTORY)
    sequences = [
        u for u in product((0, 1), repeat=memory + n) if list(u[memory : memory + len(pilots)]) == pilots
    ]
    windows = np.array(
        [[[1 - 2 * u[memory + t - j] for j in range(len(taps))] for t in range(n)] for u in sequences]
    )
    densities = np.exp(-((SAMPLE_DIRECTORY - windows @ taps) ** 2) / (2 * variance)) / np.sqrt(
        2 * np.pi * variance
    )
    return windows, densities.prod(axis=1) / len(sequences)


def generate_samples(taps, variance, length, rng):
    bits = rng.integers(0, 2, length + len(taps) - 1)
    return np.convolve(1 - 2 * bits, taps, "valid") + rng.normal(0, variance**0.5, length), bits[-length:]


@pytest.mark.parametrize(("taps", "pilots"), list(product(INITIAL_TAPS, PILOTS)))
def test_likelihood_and_soft_symbols_match_enumeration(taps, pilots):
    for estimate in expectation_maximization(SAMPLE_DIRECTORY, taps, 0.6, pilots, iterations=2):
        windows, weights = enumerate_sequences(estimate.taps, estimate.variance, pilots)
        assert estimate.log_likelihood == pytest.approx(np.log(weights.sum()), abs=1e-10)
        assert estimate.soft_symbols == pytest.approx(weights @ windows[:, :, 0] / weights.sum(), abs=1e-10)


@pytest.mark.parametrize(("taps", "pilots"), list(product(INITIAL_TAPS, PILOTS)))
def test_m_step_is_weighted_least_squares_over_all_sequences(taps, pilots):
    windows, weights = enumerate_sequences(taps, 0.6, pilots)
    roots = np.sqrt(weights / weights.sum())[:, None]
    rows, targets = (roots[..., None] * windows).reshape(-1, len(taps)), (roots * SAMPLE_DIRECTORY).ravel()
    expected_taps, (squared_error,), *_ = np.linalg.lstsq(rows, targets, rcond=None)
    _, estimate = expectation_maximization(SAMPLE_DIRECTORY, taps, 0.6, pilots, iterations=1)
    assert estimate.taps == pytest.approx(expected_taps, abs=1e-10)
    assert estimate.variance == pytest.approx(squared_error / len(SAMPLE_DIRECTORY))


@pytest.mark.parametrize("seed", range(60))
def test_likelihood_never_decreases(seed):
    rng = np.random.default_rng(seed)
    samples, bits = generate_samples(rng.normal(size=rng.integers(1, 4)), 10 ** rng.uniform(-3, 1), 40, rng)
    initial_taps, variance = rng.normal(size=rng.integers(1, 5)), 10 ** rng.uniform(-3, 2)
    log_likelihoods = [
        estimate.log_likelihood
        for estimate in expectation_maximization(samples, initial_taps, variance, bits[: seed % 3 * 4], 12)
    ]
    assert np.diff(log_likelihoods).min() > -1e-8
    assert log_likelihoods[-1] > log_likelihoods[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("initial_taps", "pilots", "sign"), [([0, 0, 0], 30, 1), ([0, 1, 0], 0, 1), ([0, -1, 0], 0, -1)]
)
def test_long_frame_recovers_taps_up_to_initial_sign(initial_taps, pilots, sign):
    taps = np.array([0.5, 0.8, -0.3])
    samples, bits = generate_samples(taps, 0.1, 2000, np.random.default_rng(1))
    *_, last = expectation_maximization(samples, initial_taps, 1, bits[:pilots], iterations=25)
    assert last.taps == pytest.approx(sign * taps, abs=0.025)  # 3.5 standard errors of √(0.1 / 2000)
    assert last.variance == pytest.approx(0.1, rel=0.1)
    assert np.mean((sign * last.soft_symbols < 0) != bits) < 0.01


def test_likelihood_is_invariant_to_sign_and_delay_without_pilots():
    log_likelihoods = [
        next(expectation_maximization(SAMPLE_DIRECTORY, taps, 0.6)).log_likelihood
        for taps in ([1, 0.4, 0], [-1, -0.4, 0], [0, 1, 0.4])
    ]
    assert log_likelihoods == pytest.approx([log_likelihoods[0]] * 3)


def test_pilot_overrides_any_sample():
    assert next(expectation_maximization([1, 1], [1], 1e-7, [1])).soft_symbols == pytest.approx([-1, 1])


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"samples": []}, "row of samples"),
        ({"samples": [1, np.nan]}, "NaN"),
        ({"taps": [1] * 12}, "1 to 11 taps"),
        ({"variance": 0}, "variance above"),
        ({"variance": np.nan}, "variance above"),
        ({"pilots": [-1]}, "0 or 1"),
        ({"pilots": [0] * 8}, "at most one"),
        ({"iterations": -1}, "0 or more"),
        ({"samples": [1, -1, 1]}, "no noise"),
        ({"samples": [0, 0]}, "no noise"),
    ],
)
def test_invalid_input_is_rejected(overrides, expected_message):
    with pytest.raises(InputError, match=expected_message):
        list(
            expectation_maximization(**{"samples": SAMPLE_DIRECTORY, "taps": [1], "variance": 1} | overrides)
        )
