"""Turbo codes and turbo equalization against hand arithmetic, enumeration and a published curve."""

import json
import math
import pickle
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from factortutor.cli import main
from factortutor.common.errors import InputError
from factortutor.telecom.interleavers import Interleaver, qpp_interleaver, random_interleaver
from factortutor.telecom.trellis import convolutional_code
from factortutor.telecom.turbo import TurboCode, TurboDecoder, TurboEqualizationLink, TurboLink

ORDER = [3, 0, 4, 1, 5, 2]
MESSAGES = np.array(list(product((0, 1), repeat=6)))


def encode_lte_reference(bits):
    """Return the inputs and parity bits, with the tail, for feedback 1 + D² + D³ and parity 1 + D + D³."""
    a = b = c = 0
    inputs, parity = [], []
    for bit in [*bits, None, None, None]:
        inputs.append(b ^ c if bit is None else bit)
        new = inputs[-1] ^ b ^ c
        parity.append(new ^ a ^ c)
        a, b, c = new, a, b
    return inputs, parity


def enumerate_llrs(log_weights, bits, rule):
    combine = np.max if rule == "max-log" else np.logaddexp.reduce
    return np.array([combine(log_weights[bit == 0]) - combine(log_weights[bit == 1]) for bit in bits.T])


def test_qpp_matches_polynomial_and_round_trips():
    interleaver = qpp_interleaver(6144, 263, 480)
    assert interleaver.order[:4].tolist() == [0, 743, 2446, 5109]
    assert interleaver.order[-1] == 480 - 263
    assert (interleaver.deinterleave(interleaver.interleave(np.arange(6144))) == np.arange(6144)).all()


def test_random_interleaver_is_determined_by_seed():
    same, again, other = (random_interleaver(50, seed).order.tolist() for seed in (1, 1, 2))
    assert same == again != other


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: qpp_interleaver(40, 2, 10), "no permutation"),
        (lambda: qpp_interleaver(40, 3, 4), "no permutation"),
        (lambda: Interleaver([0, 2, 2]), "exactly once"),
        (lambda: random_interleaver(0), "holds 1 to"),
        (lambda: TurboCode(Interleaver(ORDER), ["7", "5", "3"]), "two generators"),
        (lambda: TurboCode(Interleaver(ORDER)).encode([[0, 1]]), "rows of 6"),
        (lambda: TurboDecoder("viterbi"), "bcjr or max-log"),
        (lambda: TurboDecoder(scale=math.nan), "scale"),
        (lambda: TurboDecoder().decode(TurboCode(Interleaver(ORDER)), [[1.0] * 29]), "rows of 30"),
        (lambda: TurboDecoder().decode(TurboCode(Interleaver(ORDER)), [[math.nan] * 30]), "NaN"),
        (lambda: TurboEqualizationLink(convolutional_code(["7", "5"]), [0, 0], 8), "not all zero"),
    ],
)
def test_invalid_input_is_rejected(call, expected_message):
    with pytest.raises(InputError, match=expected_message):
        call()


def test_encoder_matches_hand_calculation():
    """Two accumulators. The first reads 0 1 0 and the tail 1; the second reads 1 0 0 and the tail 1."""
    code = TurboCode(Interleaver([1, 2, 0]), ["3", "2"])
    assert code.encode([[0, 1, 0]]).tolist() == [[0, 0, 1, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1]]
    assert (code.k, code.n) == (3, 13)


def test_default_encoder_matches_lte_with_twelve_tail_bits():
    for message, word in zip(MESSAGES, TurboCode(Interleaver(ORDER)).encode(MESSAGES), strict=True):
        first, (inputs, parity) = encode_lte_reference(message), encode_lte_reference(message[ORDER])
        assert word.tolist() == [*np.transpose(first).ravel(), *parity, *inputs[6:]]


@pytest.mark.parametrize(("rule", "scale"), [("bcjr", 1), ("max-log", 0.75)])
def test_each_half_iteration_matches_enumeration(rule, scale):
    llrs, prior = np.random.default_rng(1).normal(0.5, 2, 30), np.zeros(6)
    systematic = llrs[:12:2]
    first = np.array([np.transpose(encode_lte_reference(u)).ravel() for u in MESSAGES]) @ llrs[:18]
    second_encodings = [encode_lte_reference(u[ORDER]) for u in MESSAGES]
    second = (
        np.array([parity + inputs[6:] for inputs, parity in second_encodings]) @ llrs[18:]
        + MESSAGES @ systematic
    )
    stages = TurboCode(Interleaver(ORDER)).build_stages([llrs], rule)
    half_iterations = TurboDecoder(rule, 2, scale).iter_half_iterations(stages, (1, 6))
    for cost, output in zip([first, second] * 2, half_iterations, strict=True):
        posterior = enumerate_llrs(-cost - MESSAGES @ prior, MESSAGES, rule)
        extrinsic = posterior - systematic - prior
        assert output.posterior[0] == pytest.approx(posterior, abs=1e-3)
        assert output.extrinsic[0] == pytest.approx(extrinsic, abs=1e-3)
        prior = scale * extrinsic


@pytest.mark.parametrize("rule", ["bcjr", "max-log"])
def test_turbo_equalization_matches_enumeration(rule):
    link = TurboEqualizationLink(convolutional_code(["7", "5"]), [0.8, 0.6], 3, TurboDecoder(rule, 2))
    samples, prior = np.random.default_rng(2).normal(0, 1, (1, 10)).astype(np.float32), np.zeros(10)
    frames, messages = (np.array(list(product((0, 1), repeat=size))) for size in (10, 3))
    symbols = np.pad(1 - 2 * frames[:, link.interleaver.order], [(0, 0), (1, 0)], constant_values=1)
    distances = ((samples - 0.8 * symbols[:, 1:] - 0.6 * symbols[:, :-1]) ** 2).sum(axis=1) / (2 * 0.5)
    words = np.array(
        [np.transpose([np.convolve(u, g) % 2 for g in ([1, 1, 1], [1, 0, 1])]).ravel() for u in messages]
    )
    half_iterations = link.decoder.iter_half_iterations(link.build_stages(samples, 0.5), (1, 10))
    for _ in range(2):
        equalizer_llrs = enumerate_llrs(-distances - frames @ prior, frames, rule) - prior
        assert next(half_iterations).extrinsic[0] == pytest.approx(equalizer_llrs, abs=1e-3)
        prior, output = (
            enumerate_llrs(-words @ equalizer_llrs, words, rule) - equalizer_llrs,
            next(half_iterations),
        )
        assert output.extrinsic[0] == pytest.approx(prior, abs=1e-3)
        assert output.posterior[0] == pytest.approx(
            enumerate_llrs(-words @ equalizer_llrs, messages, rule), abs=1e-3
        )


def test_infinite_and_punctured_llrs_decode():
    code = TurboCode(Interleaver(ORDER))
    llrs = np.where(code.encode(MESSAGES), -np.inf, np.inf)
    llrs[:, :12:2] = 0
    posterior = TurboDecoder(iterations=30).decode(code, llrs)
    assert np.isfinite(posterior).all()
    assert ((posterior < 0) == MESSAGES).all()


@pytest.mark.parametrize("point", [20, 100])
def test_noiseless_channel_has_no_errors_even_with_forced_code_bit(point):
    forced_bit_link = TurboEqualizationLink(convolutional_code(["7", "3"]), [1e-30, 2e-30], 50)
    for link in (forced_bit_link, TurboLink(TurboCode(random_interleaver(50)))):
        assert not pickle.loads(pickle.dumps(link)).simulate_errors(point, 8, np.random.default_rng(0)).any()


def run_simulation(*arguments):
    return CliRunner().invoke(main, ["simulate", *arguments])


def test_lte_code_matches_published_curve():
    """AFF3CT has FER 0.561 and BER 0.00901 at 0.4 dB. At 0.3 and 0.5 dB its FER is 0.88 and 0.22."""
    options = "--bits 6144 --qpp 263,480 --decoder max-log --iterations 6 --scale 0.75 --ebn0 0.4 --json"
    report = json.loads(run_simulation("turbo", *options.split()).stdout)
    assert (report["n"], report["k"]) == (18444, 6144)
    assert report["points"][0]["fer"] == pytest.approx(0.561, abs=0.15)
    assert report["points"][0]["ber"] == pytest.approx(0.00901, rel=0.5)


def test_uncoded_single_tap_turbo_equalization_matches_bpsk():
    result = run_simulation(
        *["turbo-equalization", "--taps", "3", "--generators", "1", "--ebn0", "0", "--json"]
    )
    assert json.loads(result.stdout)["points"][0]["ber"] == pytest.approx(0.5 * math.erfc(1), rel=0.05)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("turbo --qpp 2,4", "no permutation"),
        ("turbo --qpp 31", "two whole numbers"),
        ("turbo --qpp 31,64 --interleaver-seed 1", "not random"),
        ("turbo --bits 0", "holds 1 to"),
        ("turbo-equalization --taps a,b", "numbers with commas"),
    ],
)
def test_invalid_options_are_reported(arguments, expected_message):
    result = run_simulation(*arguments.split(), "--ebn0", "1")
    assert result.exit_code
    assert expected_message in result.stderr
