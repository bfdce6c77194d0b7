"""Every documented function validates its array arguments, and names the one that is wrong."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import factortutor as ft
from factortutor.telecom import trellis_bulk
from factortutor.telecom.constructions import lifted, peg
from factortutor.telecom.decoding import Decoding, decimals
from factortutor.telecom.isi_frames import IsiFrames
from factortutor.telecom.mimo import Detector
from factortutor.telecom.mimo_channel import Received
from factortutor.telecom.peeling import peel
from factortutor.telecom.qam import Qam, demap, label_priors

H = [[1, 1, 0], [0, 1, 1]]
CODE = ft.ParityCode.of_matrix(H)
TRELLIS = ft.convolutional_code(["3", "1"], terminated=False)
TURBO = ft.TurboCode(ft.random_interleaver(2), ["3", "1"])
RECEIVED = Received([[[1]]], [[1]], 1)
UNIT_MODEL = {"mean": 0, "covariance": 1, "transition": 1, "process_noise": 1, "observation_noise": 1}


def build_state_space(samples=(1, 2), **changes):
    return ft.StateSpace(samples, **UNIT_MODEL | changes)


# The argument's name, a valid value, and a call that passes it.
ARGUMENTS = [
    ("table", [1, 2], lambda x: ft.Factor(["x"], x)),
    ("conditionals", [1, 0], lambda x: ft.from_bayesian_network({"x": "01"}, {"x": ([], x)})),
    ("potentials", [1, 2], lambda x: ft.from_markov_field({"x": "01"}, {("x",): x})),
    ("sizes", [2, 2], lambda x: ft.FactorArrays(x, [])),
    ("scopes", [[0]], lambda x: ft.FactorArrays([2], [(x, [[1, 2]])])),
    ("tables", [[1, 2]], lambda x: ft.FactorArrays([2], [([[0]], x)])),
    ("matrix", H, ft.ParityCode.of_matrix),
    ("checks", [0, 1], lambda x: ft.ParityCode(3, [x])),
    ("punctured", [0], lambda x: ft.ParityCode.of_matrix(H, x)),
    ("messages", [[1]], CODE.encode),
    ("words", [1, 0, 1], CODE.compute_syndrome),
    ("llrs", [[1, 2, 3]], lambda x: ft.Decoder().decode(CODE, x)),
    ("values", [1, 2], decimals),
    ("channel", [1, 2, 3], lambda x: Decoding(CODE, x, ft.Decoder()).run()),
    ("erased", [0, 2], lambda x: peel(CODE, x)),
    ("base", [[0, 1]], lambda x: lifted(x, 3)),
    ("degrees", [1, 2], lambda x: peg(x, 2)),
    ("taps", [1, 2], ft.isi_channel),
    ("samples", [1, 2], lambda x: ft.isi_observations(x, 1)),
    ("variance", 1, lambda x: ft.isi_observations([1], x)),
    ("prior", [1], lambda x: ft.isi_observations([1], 1, x)),
    ("llrs", [1, 2], lambda x: ft.code_observations(TRELLIS, x)),
    ("observations", [[1, 2]], lambda x: ft.viterbi(TRELLIS, x)),
    ("observations", [[1, 2]], lambda x: ft.bcjr(TRELLIS, x)),
    ("observations", [[[1, 2]]], lambda x: trellis_bulk.decode(TRELLIS, x, "viterbi")),
    ("bits", [1, 0], TRELLIS.encode),
    ("bits", [[1, 0]], TURBO.encode),
    ("llrs", [[1] * 10], lambda x: ft.TurboDecoder().decode(TURBO, x)),
    ("initial", [1, 0], lambda x: ft.hidden_markov(x, np.eye(2))),
    ("transitions", np.eye(2), lambda x: ft.hidden_markov([1, 0], x)),
    ("log_likelihoods", [[0, -1]], lambda x: ft.smooth([1, 0], np.eye(2), x)),
    ("samples", [[1, 2]], lambda x: IsiFrames([1], 1, x)),
    ("samples", [1, 2], lambda x: next(ft.expectation_maximization(x, [1], 1))),
    ("taps", [1], lambda x: next(ft.expectation_maximization([1, 2], x, 1))),
    ("pilots", [1], lambda x: next(ft.expectation_maximization([1, 2], [1], 1, x))),
    ("noise", 1, lambda x: Received([[[1]]], [[1]], x)),
    ("priors", [[[0, 0, 0, 0]]], lambda x: Detector("map").detect(Qam(), RECEIVED, x)),
    ("bits", [0, 1], Qam().modulate),
    ("llrs", [1, 2], label_priors),
    ("logs", [1, 2], demap),
    ("priors", [1], lambda x: demap([1, 2], x)),
    ("matrix", H, lambda x: ft.linear_model(x, [1, 2], 1)),
    ("y", [1, 2], lambda x: ft.linear_model(H, x, 1)),
    ("noise", [1, 2], lambda x: ft.linear_model(H, [1, 2], x)),
    ("prior", [1, 2, 3], lambda x: ft.linear_model(H, [1, 2], 1, (x, 1))),
    ("gains", [1, 2], lambda x: ft.LinearFactor({"x": x}, 0, 1)),
    ("value", [1], lambda x: ft.LinearFactor({"x": 1}, x, 1)),
    ("noise", [1], lambda x: ft.LinearFactor({"x": 1}, 0, x)),
    ("mean", [1], lambda x: build_state_space(mean=x)),
    ("transition", [[1]], lambda x: build_state_space(transition=x)),
    ("matrix", H, lambda x: ft.amp(x, [1, 2], 1)),
    ("y", [1, 2], lambda x: ft.ista(H, x, 1)),
]


def replace_first_entry(values, entry, dtype):
    array = np.array(values, dtype)
    array.flat[0] = entry
    return array


@pytest.mark.parametrize(("name", "valid", "call"), ARGUMENTS, ids=[name for name, _, _ in ARGUMENTS])
def test_invalid_array_error_names_argument(name, valid, call):
    call(np.ma.array(valid, float, mask=False))
    for invalid in (
        np.ma.array(valid, mask=replace_first_entry(np.zeros_like(valid), True, bool)),
        np.add(valid, 0.5j),
        replace_first_entry(valid, np.nan, float),
        replace_first_entry(valid, None, object),
        np.array(valid).astype(str),
        [[1, 0], [1]] if name != "base" else [[1, [0]]],
    ):
        with pytest.raises(ft.InputError, match=f"`{name}"):
            call(invalid)


@pytest.mark.parametrize(
    ("call", "message_pattern"),
    [
        (lambda: CODE.encode([[0.9]]), r"`messages\[0, 0\]` must be 0 or 1, got 0.9"),
        (lambda: CODE.encode([[-1]]), "`messages.*BPSK"),
        (lambda: CODE.encode(np.array([[256]])), "`messages.*got 256"),
        (lambda: CODE.encode([1]), r"`messages` must have shape \(frames, 1\), got \(1,\).*first axis"),
        (lambda: CODE.compute_syndrome(np.array([1, -1, 1])), r"`words\[1\]`.*BPSK"),
        (lambda: CODE.compute_syndrome([1, 1]), r"`words` must have shape \(..., 3\), got \(2,\)"),
        (lambda: CODE.compute_syndrome([1, 1, 1, 0]), r"`words`.*got \(4,\)"),
        (lambda: ft.Decoder().decode(CODE, np.ones((3, 2))), "`llrs`.*Transpose"),
        (lambda: ft.Decoder().decode(np.array(H), [[1, 2, 3]]), "`code`.*of_matrix"),
        (lambda: ft.Decoder(iterations=2.5), "`iterations` must be an integer, got 2.5"),
        (lambda: ft.ParityCode(3, [[0, 1.5]]), r"`checks\[0\]\[1\]` must be an integer"),
        (lambda: ft.ParityCode.of_matrix(2 * sparse.csr_array(H)), r"`matrix\[0, 0\]` must be 0 or 1"),
        (lambda: ft.load_code(sparse.csr_array(H)), "`path`.*of_matrix"),
        (lambda: peel(CODE, np.array([False, False, True])), "`erased` is boolean"),
        (lambda: peel(CODE, [0, 0, 1]), "`erased` is a 0/1 mask"),
        (lambda: peel(CODE, {3}), "`erased.*from 0 to 2, got 3"),
        (lambda: ft.isi_observations([np.inf], 1), "`samples.*finite"),
        (lambda: build_state_space([1, 2j]), r"`samples\[1\]` must be real, got 2j"),
        (lambda: Received(np.ma.masked_equal([[[1]]], 1), [[1]], 1), "`channel.*masked"),
        (lambda: ft.linear_model(H, [1, 2], 1).with_evidence({"x1": np.array(1j)}), "`evidence.*real"),
        (lambda: ft.amp(sparse.coo_array((10**5, 10**5)), [1], 1), "`matrix` is sparse.*limit"),
    ],
)
def test_error_gives_value_and_fix(call, message_pattern):
    with pytest.raises(ft.InputError, match=message_pattern):
        call()


@pytest.mark.parametrize(
    "samples",
    [
        np.ma.masked_equal([1, -999, 3], -999),
        list(np.ma.masked_equal([[1], [-999], [3]], -999)),
        [1, np.ma.masked, 3],
    ],
)
def test_masked_kalman_sample_is_missing(samples):
    # The posterior precision is [[3, -1, 0], [-1, 2, -1], [0, -1, 2]], and the weighted mean (1, 0, 3).
    means = ft.kalman_smoother(build_state_space(samples)).smoothed.mean
    assert means.ravel() == pytest.approx([6 / 7, 11 / 7, 16 / 7])


@pytest.mark.parametrize("convert", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_array])
def test_sparse_matrix_is_accepted(convert):
    assert ft.ParityCode.of_matrix(convert(H)).checks == ((0, 1), (1, 2))
    line = ft.linear_model(convert([[1, 0], [1, 1]]), [2, 5], 1)
    assert line.marginals["x2"].mean == pytest.approx([3])
    *_, last = ft.ista(convert(np.eye(2)), [3, 0.5], penalty=1)
    assert last.estimate == pytest.approx([2, 0])


def test_stored_zero_of_sparse_matrix_is_no_edge():
    assert ft.ParityCode.of_matrix(sparse.coo_array(([1, 0], ([0, 0], [0, 1])))).checks == ((0,),)


def test_exact_numbers_and_zero_imaginary_parts_are_accepted():
    assert ft.Factor(["x"], [Fraction(1, 4), Decimal("0.5"), 2 + 0j]).table.tolist() == [0.25, 0.5, 2]
    assert CODE.encode(np.array([[True], [False]])).tolist() == [[1, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("messages", "expected_code"),
    [
        ([[1], [1, 0]], "ragged-array"),
        ([["1"]], "not-numeric"),
        ([[None]], "missing-value"),
        ([[2]], "invalid-entry"),
        ([1], "wrong-shape"),
    ],
)
def test_error_code_identifies_cause(messages, expected_code):
    with pytest.raises(ft.InputError) as error:
        CODE.encode(messages)
    assert error.value.code == expected_code
