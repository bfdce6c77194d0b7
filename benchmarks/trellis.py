"""Viterbi and BCJR against komm, smoothing against hmmlearn, and an RSC code against AFF3CT's curve."""

import csv
import math
from concurrent.futures import ThreadPoolExecutor

import komm
import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.timing import REFERENCE_DIRECTORY, time_interleaved
from factortutor.telecom.channels import generate_random_bits, simulate_channel_llrs
from factortutor.telecom.link.convolutional import ConvolutionalLink
from factortutor.telecom.link.monte_carlo import StoppingCriteria, measure_error_counts
from factortutor.telecom.markov import smooth
from factortutor.telecom.trellis import convolutional_code
from factortutor.telecom.trellis_bulk import decode, encode

FRAMES, BITS, STEPS = 256, 1024, 100_000
rng = np.random.default_rng(0)


def compare_with_komm(generators, algorithm):
    code = convolutional_code(generators)
    reversed_taps = [int(f"{int(g, 8):0{code.memory + 1}b}"[::-1], 2) for g in generators]
    peer_result = komm.TerminatedConvolutionalCode(komm.ConvolutionalCode([reversed_taps]), BITS)
    peer = (
        komm.ViterbiDecoder(peer_result, "soft") if algorithm == "viterbi" else komm.BCJRDecoder(peer_result)
    )
    llrs = simulate_channel_llrs(
        "awgn", encode(code, generate_random_bits((FRAMES, BITS), rng)), 2.0, 0.5, rng
    )
    rows = llrs.reshape(FRAMES, -1).astype(float)
    expected, actual = peer.decode(rows), decode(code, llrs, algorithm)
    difference = np.abs((actual.bits if algorithm == "viterbi" else actual.llrs)[:, :BITS] - expected).max()
    assert difference < 1e-3, difference
    peer_seconds, own_seconds = time_interleaved(
        lambda: peer.decode(rows), lambda: decode(code, llrs, algorithm), repeat_count=3
    )
    print(
        f"{algorithm}, K = {code.memory + 1}: {FRAMES * BITS / own_seconds / 1e6:.1f} Mbit/s, "
        f"komm {FRAMES * BITS / peer_seconds / 1e6:.2f}, {peer_seconds / own_seconds:.0f}x; largest "
        f"difference {difference:.1g}"
    )


def compare_with_hmmlearn(states):
    peer = CategoricalHMM(states, n_features=8, implementation="scaling")
    peer.startprob_, peer.transmat_ = (
        rng.dirichlet(np.ones(states)),
        rng.dirichlet(np.ones(states), states),
    )
    peer.emissionprob_, symbols = rng.dirichlet(np.ones(8), states), rng.integers(8, size=STEPS)

    def run_own_smoother():
        return smooth(peer.startprob_, peer.transmat_, np.log(peer.emissionprob_.T).take(symbols, axis=0))

    (log_z, expected), actual = peer.score_samples(symbols[:, None]), run_own_smoother()
    assert np.allclose(actual.probabilities, expected)
    assert math.isclose(actual.log_z, log_z)
    peer_seconds, own_seconds = time_interleaved(
        lambda: peer.score_samples(symbols[:, None]), run_own_smoother, repeat_count=3 if states > 8 else 15
    )
    print(
        f"smoothing, {states} states: {own_seconds * 1e3:.1f} ms, hmmlearn {peer_seconds * 1e3:.1f} ms, "
        f"{peer_seconds / own_seconds:.1f}x"
    )


def compare_curve(path):
    link = ConvolutionalLink(convolutional_code(["23", "33"], recursive=True), 1024, "max-log")
    with ThreadPoolExecutor(1) as pool:
        for row in csv.DictReader(path.read_text().splitlines()):
            point, frames, errors = float(row["ebn0_db"]), int(row["frames"]), int(row["frame_errors"])
            *_, counts = measure_error_counts(link, point, StoppingCriteria(500), 0, pool, 1)
            pooled = (errors + counts.frame_errors) / (frames + counts.frames)
            error = math.sqrt(pooled * (1 - pooled) * (1 / frames + 1 / counts.frames))
            distance = (counts.fer - errors / frames) / error if error else 0.0
            print(
                f"{point:.2f} dB: "
                f"FER {counts.fer:.2e}, AFF3CT {row['fer']}, {distance:+.1f} standard errors; "
                f"BER {counts.compute_ber(link.k):.2e}, AFF3CT {row['ber']}"
            )
            assert abs(distance) < 4


compare_with_komm(["171", "133"], "viterbi")
compare_with_komm(["171", "133"], "bcjr")
compare_with_komm(["13", "15"], "bcjr")
compare_with_hmmlearn(4)
compare_with_hmmlearn(64)
for actual in REFERENCE_DIRECTORY.glob("curves/RSC_*.csv"):
    compare_curve(actual)
