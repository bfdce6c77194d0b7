"""The encoder and the bulk decoder together: hard cases, and published error rates."""

import csv
import json
import math
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from factortutor.cli import main
from factortutor.formats.code_files import load_code, parse_code
from factortutor.telecom.channels import modulate_bpsk, simulate_channel_llrs
from factortutor.telecom.codes import ParityCode
from factortutor.telecom.ldpc import Decoder, LdpcLink


@pytest.fixture(
    params=list(product(("sum-product", "min-sum"), ("flooding", "layered"), (True, False))), ids=str
)
def decoder(request):
    rule, schedule, stop = request.param
    return Decoder(rule, schedule, stop=stop)


def test_encoder_generates_each_codeword_of_rank_deficient_matrix_once():
    rng = np.random.default_rng(0)
    for _ in range(100):
        n, rank = rng.integers(1, 12), rng.integers(1, 7)
        H = rng.integers(0, 2, (rank + 2, rank)) @ rng.integers(0, 2, (rank, n)) % 2
        all_words = np.array(list(product((0, 1), repeat=n)))
        code = ParityCode.of_matrix(H)
        messages = np.array(list(product((0, 1), repeat=code.k)))
        words = code.encode(messages)
        assert sorted(words.tolist()) == all_words[~(all_words @ H.T % 2).any(axis=1)].tolist()
        assert (words[:, code.systematic_form.information_indices] == messages).all()


@pytest.mark.parametrize(("channel", "noiseless_point"), [("awgn", 30), ("bsc", 0), ("bec", 0)])
def test_codeword_is_recovered_with_odd_check_degrees(decoder, channel, noiseless_point):
    code, rng = parse_code("1110000\n0011111", "h"), np.random.default_rng(0)
    words = code.encode(list(product((0, 1), repeat=5)))
    llrs = simulate_channel_llrs(channel, words, noiseless_point, code.rate, rng)
    assert (decoder.decode(code, llrs).bits == words).all()
    llrs[:, 0] = 0  # only the sign of a check's message can restore it
    assert (decoder.decode(code, llrs).bits == words).all()


def test_message_is_at_information_indices(decoder, shared_directory):
    code, rng = (
        load_code(shared_directory / "reference/codes/MACKAY_504_1008.alist"),
        np.random.default_rng(0),
    )
    messages = rng.integers(0, 2, (40, 504))
    decoded = decoder.decode(code, simulate_channel_llrs("awgn", code.encode(messages), 4, 0.5, rng))
    assert (decoded.bits[:, code.systematic_form.information_indices] == messages).all()


def test_noise_variance_uses_rank_not_check_count(shared_directory):
    class RecordingDecoder(Decoder):
        def decode(self, code, llrs):
            recorded_llrs.append(llrs)
            return super().decode(code, llrs)

    recorded_llrs = []
    link = LdpcLink(
        load_code(shared_directory / "reference/codes/96.3.963.txt"), RecordingDecoder(iterations=1)
    )
    link.simulate_errors(0, 4000, np.random.default_rng(0))
    mean = 4 * 50 / 96  # of an LLR at 0 dB. Its variance is twice that.
    assert link.k == 50
    assert np.mean(recorded_llrs[0] ** 2) == pytest.approx(mean**2 + 2 * mean, rel=0.01)


@pytest.mark.slow
def test_degree_one_and_duplicate_checks_decode(decoder):
    code = parse_code("1000\n1110\n1110\n0111\n0001", "h")
    words = code.encode([[0], [1]])
    assert words.tolist() == [[0, 0, 0, 0], [0, 1, 1, 0]]
    decoded = decoder.decode(code, modulate_bpsk(words) * [-0.5, 2, 2, -0.5])
    assert np.isfinite(decoded.llrs).all()
    assert (decoded.bits == words).all()


def test_large_llrs_do_not_saturate():
    decoded = Decoder(iterations=1).decode(ParityCode.of_matrix([[1, 1, 1]]), [[50, 50, -1]])
    assert decoded.llrs[0, 2] + 1 == pytest.approx(50 - math.log(2), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "code", "options", "point"),
    [
        ("N576_K288_flooding_SPA", "WIMAX_288_576", "--iterations 100", "1.75"),
        (
            "N576_K288_hlayered_NMS",
            "WIMAX_288_576",
            "--decoder min-sum --scale 0.825 --schedule layered --iterations 100",
            "1.75",
        ),
        (
            "N648_K540_hlayered_NMS",
            "WIFI_540_648",
            "--decoder min-sum --schedule layered --iterations 10",
            "4.00",
        ),
        ("N648_K540_hlayered_SPA", "WIFI_540_648", "--schedule layered --iterations 10", "3.75"),
        ("N8000_K4000_flooding_SPA", "MACKAY_4000_8000", "--iterations 20", "1.50"),
    ],
)
def test_simulated_fer_matches_published_curve(curve, code, options, point, shared_directory):
    (path,) = (shared_directory / "reference/curves").glob(f"LDPC_{curve}_*")
    (reference,) = (row for row in csv.DictReader(path.read_text().splitlines()) if row["ebn0_db"] == point)
    command = f"simulate ldpc {options} --ebn0 {point} --frame-errors 200 --json --code".split()
    result = CliRunner().invoke(main, [*command, str(shared_directory / f"reference/codes/{code}.alist")])
    (measured,) = json.loads(result.stdout)["points"]
    rates = [
        (int(run["frame_errors"]) / int(run["frames"]), int(run["frames"])) for run in (measured, reference)
    ]
    assert abs(rates[0][0] - rates[1][0]) < 4 * math.sqrt(sum(p * (1 - p) / frames for p, frames in rates))
