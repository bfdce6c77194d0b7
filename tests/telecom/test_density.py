"""Density evolution against published thresholds, closed forms and sampled messages."""

import math
from itertools import islice

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.telecom import quantized
from factortutor.telecom.codes import ParityCode
from factortutor.telecom.constructions import regular
from factortutor.telecom.density import compute_noise_limit, compute_threshold, evolve_density
from factortutor.telecom.ensembles import DegreeDistribution, Ensemble
from factortutor.telecom.finite_length import count_frame_errors

IRREGULAR_ENSEMBLE = Ensemble(DegreeDistribution({2: 0.2, 3: 0.3, 10: 0.5}), DegreeDistribution({8: 1}))
TWO_MINIMA_ENSEMBLE = Ensemble(
    DegreeDistribution({2: 0.25, 3: 0.225, 12: 0.525}), DegreeDistribution({7: 0.3, 9: 0.7})
)


def compute_error_probabilities(ensemble, channel, noise, count):
    return [iterate.error_probability for iterate in islice(evolve_density(ensemble, channel, noise), count)]


@pytest.mark.parametrize(
    ("dv", "dc", "channel", "published", "resolution"),
    [
        (3, 6, "bec", 0.4294, 1e-4),
        (3, 6, "bsc", 0.084, 1e-3),
        (3, 6, "awgn", 0.88, 1e-2),
        (4, 8, "bsc", 0.076, 1e-3),
        (4, 8, "awgn", 0.83, 1e-2),
    ],
)
def test_thresholds_match_richardson_and_urbanke_rounded_down(dv, dc, channel, published, resolution):
    assert (
        published
        <= compute_threshold(Ensemble.from_regular_degrees(dv, dc), channel)
        < published + resolution
    )


@pytest.mark.slow
def test_cycle_code_threshold_is_stability_limit():
    """With dv = 2 and dc = 4, the Bhattacharyya parameter must be below 1/3."""
    thresholds = [
        compute_threshold(Ensemble.from_regular_degrees(2, 4), channel) for channel in ("bec", "bsc", "awgn")
    ]
    assert thresholds == pytest.approx(
        [1 / 3, (1 - math.sqrt(8 / 9)) / 2, 1 / math.sqrt(2 * math.log(3))], rel=1e-4
    )


@pytest.mark.slow
@pytest.mark.parametrize("channel", ["bec", "bsc", "awgn"])
@pytest.mark.parametrize(
    "ensemble",
    [
        Ensemble.from_regular_degrees(3, 4),
        Ensemble.from_regular_degrees(6, 64),
        Ensemble.from_regular_degrees(30, 100),
        IRREGULAR_ENSEMBLE,
    ],
    ids=str,
)
def test_evolution_converges_below_threshold_and_stalls_above(ensemble, channel):
    threshold = compute_threshold(ensemble, channel)
    assert any(
        i.error_probability < 1e-6 for i in islice(evolve_density(ensemble, channel, 0.997 * threshold), 600)
    )
    *_, before, last = compute_error_probabilities(ensemble, channel, 1.003 * threshold, 150)
    assert last > 1e-4
    assert before - last < 0.01 * last
    assert threshold < compute_noise_limit(ensemble.design_rate, channel)


def test_threshold_is_lower_of_two_local_minima():
    x = np.linspace(1e-6, 1, 10**6)
    y = 1 - 0.3 * (1 - x) ** 6 - 0.7 * (1 - x) ** 8
    minimum = np.min(x / (0.25 * y + 0.225 * y**2 + 0.525 * y**11))
    assert compute_threshold(TWO_MINIMA_ENSEMBLE, "bec") == pytest.approx(minimum, abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize(("channel", "noise"), [("bsc", 0.09), ("awgn", 0.9)])
def test_densities_match_population_dynamics(channel, noise):
    rng, count = np.random.default_rng(1), 200_000

    def sample_channel_llrs():
        if channel == "awgn":
            return 2 * (1 + noise * rng.standard_normal(count)) / noise**2
        return math.log((1 - noise) / noise) * np.where(rng.random(count) < noise, -1, 1)

    messages = sample_channel_llrs()
    for iterate in islice(evolve_density(IRREGULAR_ENSEMBLE, channel, noise), 5):
        assert iterate.error_probability == pytest.approx(np.mean(messages < 0), abs=0.003)
        assert quantized.to_signed_density(iterate.density) @ quantized.LLR_GRID == pytest.approx(
            messages.mean(), rel=0.02
        )
        checks = 2 * np.arctanh(np.tanh(rng.choice(messages, (7, count)) / 2).prod(axis=0))
        is_used = np.arange(9)[:, None] < rng.choice([1, 2, 9], count, p=[0.2, 0.3, 0.5])
        messages = sample_channel_llrs() + (is_used * rng.choice(checks, (9, count))).sum(axis=0)


def test_quantized_rules_are_exact_on_erasures():
    a, b = (e * quantized.build_bsc_density(1) + (1 - e) * quantized.build_bsc_density(0) for e in (0.3, 0.4))
    assert quantized.convolve_at_variable_node(a, b)[[0, -1]] == pytest.approx([0.12, 0.88])
    assert quantized.convolve_at_check_node(a, b)[[0, -1]] == pytest.approx([0.58, 0.42])


@pytest.mark.parametrize(
    ("channel", "noise", "error"),
    [("bec", 0, 0), ("bec", 1, 1), ("bsc", 0, 0), ("bsc", 0.5, 0.5), ("awgn", 1e-200, 0), ("awgn", 100, 0.5)],
)
def test_perfect_and_useless_channels_are_fixed_points(channel, noise, error):
    assert compute_error_probabilities(IRREGULAR_ENSEMBLE, channel, noise, 30) == pytest.approx(
        [error] * 30, abs=0.005
    )


def test_design_rate_uses_edge_perspective():
    """1000 edges make 100 + 100 + 50 bits, and 125 checks."""
    assert IRREGULAR_ENSEMBLE.design_rate == pytest.approx(0.5)


@pytest.mark.parametrize(
    "fractions",
    [{}, {1: 1}, {101: 1}, {3: 0.9}, {2: -0.5, 3: 1.5}, {3: math.nan}, dict.fromkeys(range(2, 27), 0.04)],
)
def test_invalid_degree_distribution_is_rejected(fractions):
    with pytest.raises(InputError):
        DegreeDistribution(fractions)


@pytest.mark.parametrize(
    "code", [regular(48, 3, 6, 1), ParityCode(6, [[0], [0, 1, 2], [0, 1, 2], [1, 2, 3], [], [4]])]
)
def test_bit_parallel_peeling_matches_single_frame_peeling(code):
    def has_frame_error(erased):
        while recovered := {
            min(unknown) for check in code.checks if len(unknown := erased & set(check)) == 1
        }:
            erased -= recovered
        return bool(erased)

    draws, erasures = np.random.default_rng(2).random((code.n, 100)), [0.4, 0, 0.2, 1, 0.5, 0.3]
    expected = [sum(has_frame_error(set(np.flatnonzero(frame < e))) for frame in draws.T) for e in erasures]
    assert count_frame_errors(code, erasures, draws) == expected
