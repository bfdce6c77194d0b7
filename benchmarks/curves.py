"""LDPC error rates against AFF3CT's reference curves, in combined standard errors, and a check for a floor.

python -m benchmarks.curves [NAME]    only those with NAME in their names, such as N648 or floor
"""

import argparse
import csv
import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks.timing import REFERENCE_DIRECTORY
from factortutor.formats.code_files import load_code
from factortutor.telecom.ldpc import Decoder, LdpcLink
from factortutor.telecom.link.monte_carlo import StoppingCriteria, measure_error_counts

MIN_FER, MAX_DEVIATION, MAX_FLOOR_FER = 1e-4, 4, 8e-5
WIMAX, WIFI, MACKAY = "WIMAX_288_576.alist", "WIFI_540_648.alist", "MACKAY_4000_8000.alist"
CURVES = {
    "LDPC_N576_K288_flooding_SPA_i100_WiMAX": (WIMAX, Decoder("sum-product", "flooding", 100)),
    "LDPC_N576_K288_hlayered_NMS_i100_WiMAX": (WIMAX, Decoder("min-sum", "layered", 100, scale=0.825)),
    "LDPC_N648_K540_hlayered_NMS_i10_Wi-Fi": (WIFI, Decoder("min-sum", "layered", 10)),
    "LDPC_N648_K540_hlayered_SPA_i10_Wi-Fi": (WIFI, Decoder("sum-product", "layered", 10)),
    "LDPC_N8000_K4000_flooding_SPA_i20_MacKay": (MACKAY, Decoder("sum-product", "flooding", 20)),
}
FLOORS = {
    f"WiMAX floor, early stopping {label}": (WIMAX, Decoder(iterations=100, stop=stop))
    for label, stop in (("on", True), ("off", False))
}
WORKERS = os.cpu_count() or 1


def count_errors(link, point, criteria):
    with ThreadPoolExecutor(WORKERS) as pool:
        *_, counts = measure_error_counts(link, point, criteria, 0, pool, WORKERS + 1)
    return counts


def compute_deviations(own_result, frames, frame_errors, bit_errors):
    """Ours less theirs, for FER and BER. Their bit errors are taken to come in bursts like ours."""
    both = 1 / own_result.frames + 1 / frames
    fer = (own_result.frame_errors + frame_errors) / (own_result.frames + frames)
    mean = (own_result.bit_errors + bit_errors) / (own_result.frames + frames)
    burst = (
        own_result.squared_errors / own_result.bit_errors
        if own_result.bit_errors
        else bit_errors / frame_errors
    )
    differences = (
        own_result.fer - frame_errors / frames,
        own_result.bit_errors / own_result.frames - bit_errors / frames,
    )
    variances = fer * (1 - fer), mean * (burst - own_result.bit_errors / own_result.frames)
    return [
        difference and difference / math.sqrt(variance * both)
        for difference, variance in zip(differences, variances, strict=True)
    ]


def compare_curve(name, link):
    deviations = []
    for row in csv.DictReader((REFERENCE_DIRECTORY / "curves" / f"{name}.csv").read_text().splitlines()):
        if (fer := float(row["fer"])) >= MIN_FER:
            point, peer_result = (
                float(row["ebn0_db"]),
                [int(row[k]) for k in ("frames", "frame_errors", "bit_errors")],
            )
            own_result = count_errors(link, point, StoppingCriteria(1000, max(1000, peer_result[0])))
            deviations.append(deviation := compute_deviations(own_result, *peer_result))
            print(
                f"  {point:.2f} dB: FER {own_result.fer:.2e} against {fer:.2e} ({deviation[0]:+.1f}; BER "
                f"{deviation[1]:+.1f})"
            )
    worst = [max(column, key=abs) for column in zip(*deviations, strict=True)]
    return max(
        map(abs, worst)
    ) <= MAX_DEVIATION, f"worst deviation {worst[0]:+.1f} (FER), {worst[1]:+.1f} (BER)"


def check_error_floor(name, link):
    own_result = count_errors(link, 3.0, StoppingCriteria(100, 400_000))
    return (
        own_result.fer < MAX_FLOOR_FER,
        f"FER {own_result.fer:.1e} at 3 dB ({own_result.frame_errors} in {own_result.frames:,} frames)",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="")
    name_filter, failed = parser.parse_args().name.lower(), False
    selected = {name: settings for name, settings in (CURVES | FLOORS).items() if name_filter in name.lower()}
    if not selected:
        parser.error(f"No name has '{name_filter}'. They are: {'; '.join(CURVES | FLOORS)}.")
    for name, (file, decoder) in selected.items():
        link = LdpcLink(load_code(REFERENCE_DIRECTORY / "codes" / file), decoder)
        is_target_met, line = (compare_curve if name in CURVES else check_error_floor)(name, link)
        print(f"{name}: {line}{'' if is_target_met else ' MISSED'}", flush=True)
        failed |= not is_target_met
    return failed


if __name__ == "__main__":
    sys.exit(main())
