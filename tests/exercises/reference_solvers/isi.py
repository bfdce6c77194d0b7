"""Reference solvers for equalization of intersymbol interference."""

import re

NUMBER = r"-?[\d.]+"


def isi_metric(problem):
    taps = list(map(float, re.findall(NUMBER, re.search(r"h = \((.*?)\)", problem.prompt)[1])))
    variance, y = (float(re.search(f"{name} = ({NUMBER})", problem.prompt)[1]) for name in (r"\^2", "y_t"))
    bits = list(map(int, re.findall(r"u_\{.*?\} = (\d)", problem.prompt)))

    def compute_metric(gains=taps, levels=(1, -1), divisor=2 * variance):
        return [-((y - sum(h * levels[u] for h, u in zip(gains, bits, strict=False))) ** 2) / divisor]

    yield None, compute_metric()
    yield "reversed-the-taps", compute_metric(gains=taps[::-1])
    yield "ignored-the-echoes", compute_metric(gains=taps[:1])
    yield "flipped-the-symbols", compute_metric(levels=(-1, 1))
    yield "used-bits-for-symbols", compute_metric(levels=(0, 1))
    yield "dropped-the-two", compute_metric(divisor=variance)
    yield "squared-the-variance", compute_metric(divisor=2 * variance * variance)
    yield "left-out-the-variance", compute_metric(divisor=1)
    yield "dropped-the-minus", compute_metric(divisor=-2 * variance)
