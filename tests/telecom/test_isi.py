"""Equalizers against enumeration, a dense solve, the plain rules and known error rates."""

import json
import math
from itertools import islice, product

import numpy as np
import pytest
from click.testing import CliRunner

from factortutor import InputError, infer
from factortutor.cli import main
from factortutor.engine.bp.iteration import generate_iterations
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.flooding import binary
from factortutor.engine.graphs.structure import count_loops
from factortutor.models.isi import IsiModelSettings
from factortutor.models.links.isi import IsiLinkSettings
from factortutor.telecom.isi import Equalizer, IsiLink
from factortutor.telecom.isi_frames import IsiFrames

NOTCH_TAPS = (0.407, 0.815, 0.407)
CHANNELS = [(1, 0.8, 0.5), (0.3, -0.9), (0.6, 0, -0.7, 0.2), (0, 1, 0.5, 0)]
METHODS = ["viterbi", "bcjr", "lmmse", "bp", "pairwise-bp"]
parametrize_frames = pytest.mark.parametrize(
    ("taps", "terminated", "k"), list(product(CHANNELS, [False, True], [2, 6]))
)


def convolve_symbols(taps, symbols, terminated):
    known = [1] * (len(taps) - 1)
    tail = known if terminated else []
    return np.convolve([*known, *symbols, *tail], taps, "valid")


def generate_frames(taps, terminated, k, variance=0.4, frames=3):
    rng = np.random.default_rng(k)
    rows = np.array([convolve_symbols(taps, rng.choice([1, -1], k), terminated) for _ in range(frames)])
    return IsiFrames(taps, variance, rows + rng.normal(0, variance**0.5, rows.shape), terminated)


def enumerate_posterior(frames, y):
    """Return every word's log weight, and each bit's LLR."""
    words = np.array(list(product([1, -1], repeat=frames.k)))
    rows = np.array([convolve_symbols(frames.taps, word, frames.trellis.terminated) for word in words])
    log_weights = -((y - rows) ** 2).sum(axis=1) / (2 * frames.variance)
    return log_weights, [
        np.logaddexp.reduce(log_weights[a > 0]) - np.logaddexp.reduce(log_weights[a < 0]) for a in words.T
    ]


def build_frame_graph(frames, y, form):
    arguments = {"variance": frames.variance, "terminated": frames.trellis.terminated, "form": form}
    model = IsiModelSettings(taps=frames.taps.tolist(), samples=y.tolist(), **arguments)
    graph, positions = model.build_graph({}), model.compute_positions()
    assert model.count_nodes() == len(graph.neighbors) == len(set(positions.values()))
    return graph


def measure_ber(method, ebn0, frames, taps=NOTCH_TAPS):
    link = IsiLink(taps, Equalizer(method))
    return link.simulate_errors(ebn0, frames, np.random.default_rng(0)).mean() / link.k


@parametrize_frames
def test_bcjr_and_viterbi_match_enumeration(taps, terminated, k):
    frames = generate_frames(taps, terminated, k)
    soft, hard = Equalizer("bcjr").soft(frames), Equalizer("viterbi").bits(frames)
    for y, llrs, bits in zip(frames.samples, soft, hard, strict=True):
        log_weights, expected = enumerate_posterior(frames, y)
        assert llrs == pytest.approx(expected, abs=1e-3)
        assert log_weights[int("".join(map(str, bits)), 2)] == pytest.approx(log_weights.max())


@parametrize_frames
def test_lmmse_matches_dense_solve(taps, terminated, k):
    frames, known = generate_frames(taps, terminated, k), convolve_symbols(taps, [0] * k, terminated)
    H = np.array([convolve_symbols(taps, row, terminated) - known for row in np.eye(k)]).T
    expected = H.T @ np.linalg.solve(H @ H.T + 0.4 * np.eye(len(H)), (frames.samples - known).T)
    assert Equalizer("lmmse").soft(frames) == pytest.approx(expected.T)


@parametrize_frames
@pytest.mark.parametrize("form", ["samples", "pairwise", "states"])
def test_each_graph_form_matches_enumerated_marginals(taps, terminated, k, form):
    frames = generate_frames(taps, terminated, k, frames=1)
    marginals = infer(build_frame_graph(frames, frames.samples[0], form)).marginals
    llrs = [math.log(marginals[f"u{t}"]["0"] / marginals[f"u{t}"]["1"]) for t in range(1, k + 1)]
    assert llrs == pytest.approx(enumerate_posterior(frames, frames.samples[0])[1])


@pytest.mark.parametrize(("taps", "loops"), [((1, 0.5), [0, 0, 0]), ((1, 0.8, 0.5), [4, 4, 0])])
def test_third_tap_creates_loops_except_in_state_form(taps, loops):
    frames = generate_frames(taps, False, 6)
    forms = ["samples", "pairwise", "states"]
    assert [count_loops(build_frame_graph(frames, frames.samples[0], form)) for form in forms] == loops


@pytest.mark.parametrize(("method", "form"), [("bp", "samples"), ("pairwise-bp", "pairwise")])
@pytest.mark.parametrize(("variance", "compiled"), [(0.4, True), (0.1, True), (0.019, False)])
@pytest.mark.parametrize("damping", [0, 0.3])
def test_bulk_flooding_matches_plain_rules(method, form, variance, compiled, damping, monkeypatch):
    if compiled:
        monkeypatch.delattr(binary, "flood_bits_in_log_domain")
    frames = generate_frames((1, 0.8, 0.5), True, 7, variance)
    for y, llrs in zip(frames.samples, Equalizer(method, 5, damping).soft(frames), strict=True):
        algorithm = BeliefPropagation(build_frame_graph(frames, y, form), normalize=True, damping=damping)
        *_, (messages, _) = islice(generate_iterations(algorithm), 5)
        beliefs = [algorithm.compute_belief(messages, name) for name in algorithm.graph.variables]
        assert llrs == pytest.approx([float((zero / one).ln()) for zero, one in beliefs], abs=1e-6)


@pytest.mark.parametrize("method", ["bp", "pairwise-bp"])
@pytest.mark.parametrize("variance", [0.5, 0.02, 1e-3, 1e-8])
def test_flooding_is_exact_on_two_taps_at_any_noise_level(method, variance):
    frames = generate_frames((0.8, -0.6), True, 6, variance)
    expected = np.array([enumerate_posterior(frames, y)[1] for y in frames.samples])
    assert Equalizer(method).soft(frames) == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_single_tap_of_any_gain_matches_bpsk_error_rate(method):
    assert measure_ber(method, 2, 64, taps=(-3e-9,)) == pytest.approx(math.erfc(10**0.1) / 2, rel=0.08)


@pytest.mark.parametrize("method", METHODS)
def test_extreme_snrs_give_random_and_error_free_decisions(method):
    assert measure_ber(method, -100, 4, taps=(1, 0.3, -0.2)) == pytest.approx(0.5, abs=0.04)
    assert measure_ber(method, 100, 4, taps=(1, 0.3, -0.2)) == 0


@pytest.mark.slow
def test_notch_channel_error_rates_match_reference():
    assert measure_ber("bcjr", 9.35, 1024) == pytest.approx(1e-3, rel=0.25)
    assert measure_ber("bp", 10.0, 384) == pytest.approx(1e-3, rel=0.4)
    assert measure_ber("bp", 9.35, 128) > 1.4e-3
    assert measure_ber("pairwise-bp", 12, 8) > 0.1
    assert 0.04 < measure_ber("lmmse", 10, 32) < 0.07


def run_simulation(*options):
    return CliRunner().invoke(main, ["simulate", "isi", "--ebn0", "4", "--frame-errors", "20", *options])


def test_counts_are_independent_of_worker_count():
    options = ["--taps", "-1,0.5", "--equalizer", "bp", "--length", "50", "--json", "--workers"]
    one, two = (json.loads(run_simulation(*options, workers).stdout) for workers in "12")
    assert (one["n"], one["k"], one["points"][0]["frame_errors"]) == (50, 50, 20)
    assert one["points"][0]["bit_errors"] == two["points"][0]["bit_errors"]


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--taps", "1;2"], "list of numbers"),
        (["--taps", "0,0"], "not all zero"),
        (["--taps", "1,nan"], "taps"),
        (["--taps", ""], "1 to 11 taps"),
        (["--taps", "1", "--length", "100001"], "100,000"),
        (["--taps", "1 " * 11, "--length", "3000"], "2,048"),
        (["--taps", "1", "--damping", "0.5"], "bp only"),
        (["--taps", "1", "--equalizer", "bp", "--damping", "nan"], "damping lies"),
    ],
)
def test_invalid_options_are_reported(options, expected_message):
    result = run_simulation(*options)
    assert result.exit_code
    assert expected_message in result.stderr


def test_link_settings_reject_expensive_frame():
    with pytest.raises(InputError, match="smaller `length`"):
        IsiLinkSettings(name="Long", taps=[1] * 9, equalizer="bp").build_link(None)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"variance": 0.001}, "Raise `variance`"),
        ({"terminated": True}, "3 or more"),
        ({"taps": [0, 0]}, "zero"),
    ],
)
def test_invalid_model_settings_are_rejected(arguments, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        IsiModelSettings(**{"taps": [1, 0.8, 0.5], "variance": 0.5, "samples": [1, 2]} | arguments)
