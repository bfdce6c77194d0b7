"""LDPC decoding beside the `ldpc` package: one thread, flooding, 20 full iterations."""

import json
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.timing import REFERENCE_DIRECTORY, time_interleaved
from factortutor.formats.code_files import load_code
from factortutor.telecom.channels import generate_random_bits, simulate_channel_llrs
from factortutor.telecom.ldpc import Decoder, LdpcLink
from factortutor.telecom.link.monte_carlo import StoppingCriteria, measure_error_counts

CODES = [
    "96.33.964.txt",
    "WIMAX_288_576.alist",
    "WIFI_540_648.alist",
    "MACKAY_504_1008.alist",
    "MACKAY_4000_8000.alist",
]
RULES = {"min-sum": "minimum_sum", "sum-product": "product_sum"}


def query_peer(peer, **job):
    print(json.dumps(job), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def compare_decoders(code, rule, peer):
    """Time both decoders on frames too noisy to decode, so that the peer never stops early."""
    rng, link, decoder = np.random.default_rng(0), LdpcLink(code), Decoder(rule, iterations=20, stop=False)
    flips = (rng.random((link.batch_size, code.n)) < 0.2).astype(np.uint8)
    llrs = (np.log(4) * (1.0 - 2 * flips)).astype(np.float32)
    options = {"error_rate": 0.2, "max_iter": 20, "bp_method": RULES[rule], "schedule": "parallel"}
    _, iterations = query_peer(
        peer,
        checks=[np.flatnonzero(row).tolist() for row in code.matrix],
        n=code.n,
        options=options | {"input_vector_type": "received_vector"},
        words=flips[:40].tolist(),
    )
    frame_indices, times = [k for k, count in enumerate(iterations) if count == 20], []
    del frame_indices[max(2, 8000 // code.n) :]

    def run_link_without_decoder():
        output = code.encode(generate_random_bits((link.batch_size, code.k), rng))
        return (np.signbit(simulate_channel_llrs("awgn", output, 2.0, code.rate, rng)) ^ output).any(axis=1)

    batch, single, _, overhead_seconds = time_interleaved(
        lambda: decoder.decode(code, llrs),
        lambda: [decoder.decode(code, llrs[k : k + 1]) for k in frame_indices],
        lambda: times.append(query_peer(peer, words=flips[frame_indices].tolist())[0]),
        run_link_without_decoder,
    )
    peer_result = min(times)  # by its own clock, which leaves out the pipe
    frame = peer_result / len(frame_indices)
    output = (
        f"{rule} {llrs.size / batch / 1e6:.0f} Mbit/s, {frame * link.batch_size / batch:.0f}× (one frame "
        f"{peer_result / single:.1f}×)"
    )
    return output + f", noise, encoding and counting {overhead_seconds / batch:.1f}× that" * (
        rule == "min-sum"
    )


def measure_peak_memory(link, frames):
    tracemalloc.start()
    with ThreadPoolExecutor(1) as pool:
        for _ in measure_error_counts(link, 3.0, StoppingCriteria(10**9, frames), 0, pool, 2):
            peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    command = [Path(sys.prefix, "ldpc/bin/python"), "-m", "benchmarks.ldpc_peer"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        for name in CODES:
            code = load_code(REFERENCE_DIRECTORY / "codes" / name)
            print(f"{name}: {'; '.join(compare_decoders(code, rule, peer) for rule in RULES)}", flush=True)
    link = LdpcLink(load_code(REFERENCE_DIRECTORY / "codes/MACKAY_504_1008.alist"))
    print(
        f"Peak memory: {measure_peak_memory(link, 5000):.0f} MB for 5,000 frames, "
        f"{measure_peak_memory(link, 100_000):.0f} "
        "MB for 100,000"
    )
