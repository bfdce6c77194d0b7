"""Viterbi and BCJR, plain and compiled, against enumeration."""

import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest

from factortutor import ImpossibleEvidenceError, InputError, best, infer
from factortutor.telecom import trellis_bulk
from factortutor.telecom.kernels import trellis as kernels
from factortutor.telecom.trellis import (
    SATURATED_LLR,
    as_factor_graph,
    bcjr,
    code_observations,
    convolutional_code,
    hidden_markov,
    isi_channel,
    isi_observations,
    viterbi,
)

CODES = [
    (["7", "5"], False),
    (["13", "15"], True),
    (["15", "6", "3"], False),
    (["1", "1"], False),
    (["3", "2"], True),
]
MESSAGE_LENGTH = 6


def encode_reference(generators, recursive, terminated, message):
    """Return the inputs, tail included, and the code bits."""
    width = max(len(f"{int(g, 8):b}") for g in generators)
    taps = np.array([list(f"{int(g, 8):0{width}b}") for g in generators], int)
    state, inputs, word = [0] * (width - 1), [], []
    tail = [None] * (width - 1) if terminated else []
    for bit in [*message, *tail]:
        feedback = int(taps[0, 1:] @ state) % 2 if recursive else 0
        inputs.append(feedback if bit is None else bit)
        register = [inputs[-1] ^ feedback, *state]
        word.extend(taps @ register % 2)
        state = register[:-1]
    return inputs, word


def enumerate_llrs(scores, bits, maximize):
    add = np.maximum if maximize else np.logaddexp
    zero, one = (add.reduce(np.where(bits == b, scores[:, None], -np.inf), axis=0) for b in (0, 1))
    return zero - one


def saturate_llrs(llrs):
    return np.nan_to_num(llrs, posinf=SATURATED_LLR, neginf=-SATURATED_LLR)


def assert_matches_enumeration(trellis, observations, scores, inputs, words=None):
    best_inputs = inputs[scores.argmax()].tolist()
    assert viterbi(trellis, observations).inputs.tolist() == best_inputs
    assert trellis_bulk.decode(trellis, [observations], "viterbi").bits.tolist() == [best_inputs]
    for algorithm, maximize in (("bcjr", False), ("max-log", True)):
        plain = bcjr(trellis, observations, maximize)
        compiled = trellis_bulk.decode(trellis, [observations], algorithm, outputs=words is not None)
        expected = enumerate_llrs(scores, inputs, maximize)
        assert plain.llrs == pytest.approx(expected)
        assert compiled.llrs[0] == pytest.approx(saturate_llrs(expected), abs=1e-3, rel=1e-5)
        if words is not None:
            expected = enumerate_llrs(scores, words, maximize)
            assert plain.output_llrs.ravel() == pytest.approx(expected)
            assert compiled.output_llrs.ravel() == pytest.approx(saturate_llrs(expected), abs=1e-3, rel=1e-5)


def test_impulse_response_equals_generators():
    assert convolutional_code(["171", "133"]).encode([1]).T.tolist() == [
        [1, 1, 1, 1, 0, 0, 1],
        [1, 0, 1, 1, 0, 1, 1],
    ]


@pytest.mark.parametrize("llr_deviation", [2, 2000])
@pytest.mark.parametrize("terminated", [True, False])
@pytest.mark.parametrize(("generators", "recursive"), CODES)
def test_code_decoding_matches_enumeration(generators, recursive, terminated, llr_deviation):
    code, rng = convolutional_code(generators, recursive, terminated), np.random.default_rng(1)
    messages = list(itertools.product((0, 1), repeat=MESSAGE_LENGTH))
    encoded = [encode_reference(generators, recursive, terminated, message) for message in messages]
    inputs, words = map(np.array, zip(*encoded, strict=True))
    assert (code.encode(messages).reshape(words.shape) == words).all()
    assert (trellis_bulk.encode(code, messages).reshape(words.shape) == words).all()
    llrs, prior = rng.normal(0, llr_deviation, words.shape[1]), rng.normal(0, llr_deviation, MESSAGE_LENGTH)
    scores = -(words @ llrs) - inputs[:, :MESSAGE_LENGTH] @ prior
    assert_matches_enumeration(code, code_observations(code, llrs, prior), scores, inputs, words)


@pytest.mark.parametrize("terminated", [True, False])
@pytest.mark.parametrize("taps", [[0.407, 0.815, 0.407], [1, -0.5, 0.2, 0.1], [0.8]])
def test_equalization_matches_enumeration(taps, terminated):
    channel, rng, memory = isi_channel(taps, terminated), np.random.default_rng(2), len(taps) - 1
    tail = (0,) * memory if terminated else ()
    inputs = np.array([bits + tail for bits in itertools.product((0, 1), repeat=MESSAGE_LENGTH)])
    noiseless = np.array([np.convolve([*[1] * memory, *(1 - 2 * bits)], taps, "valid") for bits in inputs])
    assert trellis_bulk.encode(channel, inputs[:, :MESSAGE_LENGTH])[..., 0] == pytest.approx(noiseless)
    samples, prior = noiseless[37] + rng.normal(0, 0.7, noiseless.shape[1]), rng.normal(0, 1, MESSAGE_LENGTH)
    scores = -((samples - noiseless) ** 2).sum(axis=1) / (2 * 0.4) - inputs[:, :MESSAGE_LENGTH] @ prior
    assert_matches_enumeration(channel, isi_observations(samples, 0.4, prior), scores, inputs)


@pytest.mark.parametrize(
    "trellis",
    [
        convolutional_code(["7", "5"], True),
        isi_channel([1, 0.5]),
        hidden_markov([0.3, 0.7], [[1, 0], [0.4, 0.6]]),
    ],
)
def test_results_match_general_engine(trellis):
    observations = np.random.default_rng(3).normal(0, 1, (7, 2))
    graph, posterior, path = (
        as_factor_graph(trellis, observations),
        bcjr(trellis, observations),
        viterbi(trellis, observations),
    )
    exact, map_result = infer(graph), best(graph)
    assert posterior.log_z == pytest.approx(exact.log_z)
    assert posterior.probabilities == pytest.approx(
        np.array([list(exact.marginals[f"s{t}"].values()) for t in range(8)])
    )
    assert 1 / (1 + np.exp(posterior.llrs)) == pytest.approx(
        [exact.marginals[f"u{t}"]["1"] for t in range(1, 8)]
    )
    assert path.metric == pytest.approx(map_result.log_weight)
    assert [trellis.states[s] for s in path.states] == [map_result.states[f"s{t}"] for t in range(8)]


def test_survivors_and_forward_metrics_match_hand_calculation():
    code = convolutional_code(["7", "5"], terminated=False)
    path = viterbi(code, code_observations(code, [2, 4, -2, 6]))
    assert path.forward.tolist() == [[0, -np.inf, -np.inf, -np.inf], [3, -np.inf, -3, -np.inf], [5, 1, 1, -7]]
    assert path.survivors.tolist() == [[0, -1, 1, -1], [0, 4, 1, 5]]


@pytest.mark.slow
@pytest.mark.parametrize("span_bytes", [1, kernels.MAX_SPAN_BYTES])
@pytest.mark.parametrize("terminated", [True, False])
def test_kernels_match_plain_algorithms_for_any_span_length(span_bytes, terminated, monkeypatch):
    monkeypatch.setattr(kernels, "MAX_SPAN_BYTES", span_bytes)
    code = pickle.loads(pickle.dumps(convolutional_code(["171", "133"], terminated=terminated)))
    observations = np.random.default_rng(4).normal(0.5, 2, (70, 131, 2))
    hard, soft, max_log = (
        trellis_bulk.decode(code, observations, name) for name in ("viterbi", "bcjr", "max-log")
    )
    assert (hard.bits == max_log.bits).all()
    for frame in (0, 31, 32, 69):
        assert (hard.bits[frame] == viterbi(code, observations[frame]).inputs).all()
        for compiled, maximize in ((soft, False), (max_log, True)):
            assert compiled.llrs[frame] == pytest.approx(
                saturate_llrs(bcjr(code, observations[frame], maximize).llrs), abs=1e-3
            )


def test_soft_output_does_not_drift_along_stream():
    code, segment = convolutional_code(["7", "5"]), np.random.default_rng(5).normal(2, 2, (500, 2))
    llrs = trellis_bulk.decode(code, [np.tile(segment, (1000, 1))]).llrs[0].reshape(1000, 500)
    assert np.abs(llrs[1:-1] - bcjr(code, np.tile(segment, (3, 1))).llrs[500:1000]).max() < 1e-3


def test_infinite_llrs_and_erasures_decode():
    code = convolutional_code(["7", "5"])
    llrs = np.where(code.encode([1, 0, 1, 1]).ravel(), -np.inf, np.inf)
    llrs[2:5] = 0
    for name in ("viterbi", "bcjr", "max-log"):
        assert trellis_bulk.decode(code, code_observations(code, [llrs]), name).bits.tolist() == [
            [1, 0, 1, 1, 0, 0]
        ]


@pytest.mark.slow
def test_plain_algorithms_do_not_import_numba():
    script = "import sys, factortutor.formats, factortutor.telecom.trellis as t\n"
    script += "t.bcjr(t.isi_channel([1, 2]), [[1, 1]]).llrs\nassert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_impossible_observations_are_reported():
    with pytest.raises(ImpossibleEvidenceError):
        viterbi(hidden_markov([1, 0], np.eye(2)), [[0, 0], [-np.inf, 0]])


CODE = convolutional_code(["7", "5"])


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: convolutional_code(["7", "8"]), "octal"),
        (lambda: convolutional_code([7, 5]), "as text"),
        (lambda: convolutional_code(["7", "0"]), "not a generator"),
        (lambda: convolutional_code([]), "1 to 8"),
        (lambda: convolutional_code(["7777"]), "3777"),
        (lambda: convolutional_code(["3", "7"], recursive=True), "feedback"),
        (lambda: isi_channel([1, np.nan]), "taps"),
        (lambda: isi_observations([1.0], 0), "variance"),
        (lambda: hidden_markov([0.5, 0.6], np.eye(2)), "sum to 1"),
        (lambda: CODE.encode([0, 2]), "0 or 1"),
        (lambda: code_observations(CODE, [1, 2, 3]), "2 LLRs"),
        (lambda: code_observations(CODE, [1, 2], [1, 2]), "prior"),
        (lambda: bcjr(CODE, np.ones((2, 2))), "3 or more"),
        (lambda: trellis_bulk.decode(CODE, np.full((1, 5, 2), np.nan)), "NaN"),
        (lambda: trellis_bulk.decode(CODE, np.ones((5, 2))), "3 axes"),
        (lambda: trellis_bulk.decode(CODE, np.ones((1, 5, 2)), "viterbi", outputs=True), "bcjr or max-log"),
        (lambda: as_factor_graph(CODE, np.full((5, 2), 1e3)), "700"),
    ],
)
def test_invalid_input_is_rejected(call, expected_message):
    with pytest.raises(InputError, match=expected_message):
        call()
