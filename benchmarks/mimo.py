"""MIMO detectors: the SNR at which 1 symbol in 100 is wrong, and EP's speed beside Sionna's.

python -m benchmarks.mimo [curve|speed]

Sionna brings PyTorch, so it is not among the usual peers. Without it, only our speed is given.
"""

import argparse
import sys
from importlib.util import find_spec

import numpy as np

from benchmarks.timing import time_interleaved
from factortutor.telecom.channels import generate_random_bits
from factortutor.telecom.mimo import Detector, MimoLink
from factortutor.telecom.mimo_channel import Received
from factortutor.telecom.qam import Qam

# Antennas at each end, modulation, detector, and the SNR in dB that an independent prototype needed.
CASES = [
    (4, "qpsk", "map", 11.9),
    (4, "qpsk", "ep", 12.6),
    (4, "qpsk", "lmmse", 21.2),
    (16, "16qam", "ep", 20.5),
    (16, "16qam", "lmmse", 35.2),
]
SER, MAX_GAP_DB, SYMBOLS, MIN_SPEED_RATIO = 1e-2, 0.5, 400_000, 2


def check_curve():
    """A line through ln SER at 0.5 dB either side. Both points use one seed, so its slope is steady."""
    differences = []
    for size, modulation, method, expected in CASES:
        link = MimoLink(size, size, Qam(modulation), Detector(method), count_symbol_errors=True)
        points, batches = (expected + MAX_GAP_DB, expected - MAX_GAP_DB), SYMBOLS // (size * link.batch_size)
        rates = [
            np.mean(
                [
                    link.simulate_errors(point, link.batch_size, np.random.default_rng(b))
                    for b in range(batches)
                ]
            )
            / size
            for point in points
        ]
        required_snr = np.polyval(np.polyfit(np.log(rates), points, 1), np.log(SER))
        differences.append(abs(required_snr - expected))
        print(
            f"{size}×{size} {modulation} {method}: {required_snr:.2f} dB against {expected}"
            f"{' MISSED' if differences[-1] > MAX_GAP_DB else ''}",
            flush=True,
        )
    return max(differences) <= MAX_GAP_DB


def create_sionna_job(qam, received, sent, batch):
    """Ten iterations with the same damping, in its default single precision, to hard symbols."""
    import torch
    from sionna.phy.mapping import Constellation
    from sionna.phy.mimo import EPDetector

    torch.set_num_threads(1)
    detector = EPDetector("symbol", qam.bits_per_symbol, hard_out=True, l=10, beta=0.9)
    points = Constellation("qam", qam.bits_per_symbol).points.numpy()
    h, y = (torch.tensor(a, dtype=torch.complex64).split(batch) for a in (received.channel, received.samples))
    noise = received.noise * torch.eye(y[0].shape[1], dtype=torch.complex64).repeat(batch, 1, 1)

    def detect_symbols():
        with torch.no_grad():
            decided = torch.cat([detector(*pair, noise) for pair in zip(y, h, strict=True)]).numpy()
        return (abs(points[decided] - sent) > 1e-3).mean()

    return detect_symbols


def create_own_job(link, received, sent):
    def detect_symbols():
        spans = (slice(start, start + link.batch_size) for start in range(0, len(sent), link.batch_size))
        parts = (Received(received.channel[span], received.samples[span], received.noise) for span in spans)
        decided = np.concatenate([link.detector.detect(link.qam, part).argmax(-1) for part in parts])
        return (link.qam.points[decided] != sent).mean()

    return detect_symbols


def measure_speed():
    """Sionna is given the best of three batch sizes."""
    is_target_met = True
    for size, modulation, snr, uses in (4, "qpsk", 12.6, 8192), (16, "16qam", 20.5, 1024):
        link, rng = MimoLink(size, size, Qam(modulation)), np.random.default_rng(0)
        bits = generate_random_bits((uses, size, link.qam.bits_per_symbol), rng)
        received, sent = link.transmit_bits(bits, snr, rng), link.qam.modulate(bits)
        jobs = [create_own_job(link, received, sent)]
        if find_spec("sionna"):
            jobs += [create_sionna_job(link.qam, received, sent, uses // parts) for parts in (1, 4, 8)]
        own_result, *peer_result = time_interleaved(*jobs, repeat_count=5)
        line = f"EP, {size}×{size} {modulation}: {uses / own_result:,.0f} uses/s, SER {jobs[0]():.4f}."
        if peer_result:
            ratio = min(peer_result) / own_result
            is_target_met &= ratio >= MIN_SPEED_RATIO
            line += (
                f" Sionna: {uses / min(peer_result):,.0f}, SER {jobs[1]():.4f}. "
                f"Ours is {ratio:.1f}× that{' MISSED' if ratio < MIN_SPEED_RATIO else ''}"
            )
        print(line + " docs/performance.md says how to add Sionna." if not peer_result else line, flush=True)
    return is_target_met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["curve", "speed"])
    selected_part = parser.parse_args().part
    parts = {"curve": check_curve, "speed": measure_speed}
    is_target_met = [run_part() for name, run_part in parts.items() if selected_part in (None, name)]
    return not all(is_target_met)


if __name__ == "__main__":
    sys.exit(main())
