"""Equalizers on the channel (0.407, 0.815, 0.407): where each reaches a BER of 1e-3, and its speed."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks.timing import time_interleaved
from factortutor.telecom.isi import Equalizer, IsiLink
from factortutor.telecom.link.monte_carlo import StoppingCriteria, measure_error_counts, run_batch

TAPS = (0.407, 0.815, 0.407)
# Two points in dB, on either side of 1e-3 if the equalizer gets there, and the frames of 1,000 bits at each.
RUNS = {
    "bcjr": ((9.1, 9.6), 16_000),
    "viterbi": ((9.1, 9.6), 16_000),
    "bp": ((9.75, 10.25), 4000),
    "lmmse": ((26, 27.5), 4000),
    "pairwise-bp": ((10, 20), 64),
}


def main():
    for method, (points, frames) in RUNS.items():
        link, rates = IsiLink(TAPS, Equalizer(method)), []
        for point in points:
            with ThreadPoolExecutor(2) as pool:
                *_, counts = measure_error_counts(link, point, StoppingCriteria(frames, frames), 0, pool, 3)
            rates.append(counts.compute_ber(link.k))
            low, high = counts.compute_ber_interval(link.k)
            print(f"{method:12}{point:6g} dB  BER {rates[-1]:.2e}  ({low:.2e} to {high:.2e})")
        crossing = np.interp(3, [-math.log10(rate) for rate in rates], points)
        reached = f"1e-3 at {crossing:.2f} dB" if rates[0] > 1e-3 > rates[1] else "does not cross 1e-3"
        (seconds,) = time_interleaved(partial(run_batch, link, 0, points[0], 0))
        print(f"{method:12}{reached}; {link.batch_size * link.k / seconds / 1e6:.2f} Mbit/s on one thread\n")


if __name__ == "__main__":
    main()
