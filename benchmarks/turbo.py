"""The LTE turbo code: its error rates against AFF3CT's reference curve, and its speed beside Sionna's.

python -m benchmarks.turbo [curve|speed] [--seconds N]

Sionna brings PyTorch, so it is not among the usual peers. Without it, only our speed is given.
"""

import argparse
import csv
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.util import find_spec

import numpy as np

from benchmarks.timing import REFERENCE_DIRECTORY, time_interleaved
from factortutor.telecom.channels import generate_random_bits, simulate_channel_llrs
from factortutor.telecom.interleavers import qpp_interleaver
from factortutor.telecom.link.monte_carlo import StoppingCriteria, measure_error_counts
from factortutor.telecom.turbo import TurboCode, TurboDecoder, TurboLink

LTE = TurboCode(qpp_interleaver(6144, 263, 480))
MIN_FER, MAX_GAP_DB, MIN_ERROR_COUNT = 1e-4, 0.1, 10
WORKERS = os.cpu_count() or 1
FRAMES, EBN0 = 256, 1.0  # Sionna steps through the trellis in Python, so it needs a large batch


def check_curve(seconds):
    """Point by point until the time is up. A gap is how much more Eb/N0 we need for the same rate."""
    (file,) = (REFERENCE_DIRECTORY / "curves").glob("Turbo_*.csv")
    rows = list(csv.DictReader(file.read_text().splitlines()))
    points, fer, ber = (np.array([float(row[key]) for row in rows]) for key in ("ebn0_db", "fer", "ber"))
    link, differences = TurboLink(LTE, TurboDecoder("max-log", 6, 0.75)), []
    link.simulate_errors(0.0, 1, np.random.default_rng(0))
    deadline = time.monotonic() + seconds
    # Where nearly every frame fails, FER says nothing about Eb/N0.
    for index in range(np.argmax(fer < 0.9), np.argmax(fer < MIN_FER) + 1):
        with (
            ThreadPoolExecutor(WORKERS) as pool,
            closing(
                measure_error_counts(link, points[index], StoppingCriteria(50, 10**7), 0, pool, WORKERS + 1)
            ) as batches,
        ):
            own_result = next(batches)
            while time.monotonic() < deadline and (next_counts := next(batches, None)):
                own_result = next_counts
        line = f"  {points[index]:.1f} dB: {own_result.frame_errors} errors in {own_result.frames:,} frames"
        if own_result.frame_errors >= MIN_ERROR_COUNT:
            point_gaps = [
                points[index] - np.interp(-np.log(rate), -np.log(peer_result), points)
                for rate, peer_result in ((own_result.fer, fer), (own_result.compute_ber(LTE.k), ber))
            ]
            differences += point_gaps
            line += f", FER {own_result.fer:.2e} against {fer[index]:.2e} "
            line += f"({point_gaps[0]:+.3f} dB; BER {point_gaps[1]:+.3f} dB)"
        print(line, flush=True)
        if time.monotonic() > deadline:
            print("  The time ran out here.")
            break
    is_target_met = bool(differences) and max(map(abs, differences)) <= MAX_GAP_DB
    print(
        f"LTE curve: worst gap {max(differences, key=abs, default=np.nan):+.3f} "
        f"dB{'' if is_target_met else ' MISSED'}"
    )
    return is_target_met


def create_sionna_job(message, rng):
    """Six iterations of max-log on the same code. Its LLRs are ln p(1)/p(0)."""
    import torch
    from sionna.phy.fec.turbo import TurboDecoder, TurboEncoder

    torch.set_num_threads(1)
    encoder = TurboEncoder(gen_poly=("1011", "1101"), terminate=True, interleaver_type="3GPP")
    codewords = encoder(torch.tensor(message, dtype=torch.float32)).numpy().astype(np.uint8)
    llrs = torch.tensor(-simulate_channel_llrs("awgn", codewords, EBN0, LTE.k / LTE.n, rng))
    decoder = TurboDecoder(encoder, num_iter=6, algorithm="maxlog")

    def create_job():
        with torch.no_grad():
            assert (decoder(llrs).numpy() != message).mean() < 1e-3

    return create_job


def measure_speed():
    rng = np.random.default_rng(0)
    message = generate_random_bits((FRAMES, LTE.k), rng)
    llrs = simulate_channel_llrs("awgn", LTE.encode(message), EBN0, LTE.k / LTE.n, rng)

    def create_job(rule):
        decoder = TurboDecoder(rule, 6)
        return lambda: [decoder.decode(LTE, batch) for batch in np.split(llrs, FRAMES // 32)]

    own_result = time_interleaved(create_job("max-log"), create_job("bcjr"), repeat_count=3)
    for rule, seconds in zip(("max-log", "BCJR"), own_result, strict=True):
        print(
            f"{rule}, 6 iterations, one thread: {message.size / seconds / 1e6:.2f} information Mbit/s",
            flush=True,
        )
    if find_spec("sionna"):
        own_seconds, peer_result = time_interleaved(
            create_job("max-log"), create_sionna_job(message, rng), repeat_count=2
        )
        print(
            f"Sionna, max-log: {message.size / peer_result / 1e6:.3f} Mbit/s. Ours is "
            f"{peer_result / own_seconds:.0f}× that"
        )
    else:
        print("docs/performance.md says how to add Sionna.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["curve", "speed"])
    parser.add_argument("--seconds", type=float, default=120, help="for the curve")
    options = parser.parse_args()
    if options.part != "curve":
        measure_speed()
    return options.part != "speed" and not check_curve(options.seconds)


if __name__ == "__main__":
    sys.exit(main())
