"""Reference solvers for approximate message passing."""

import re
from fractions import Fraction


def parse_numbers(text):
    return [Fraction(value) for value in re.findall(r"\$(-?[\d.]+)\$", text)]


def soft_threshold(problem):
    theta = Fraction(re.search(r"theta = ([\d.]+)", problem.prompt)[1])
    values = parse_numbers(problem.prompt.split("values of")[-1])

    def apply_piecewise(above, below, between=lambda r: 0):
        return [float((above if r > theta else below if r < -theta else between)(r)) for r in values]

    yield None, apply_piecewise(lambda r: r - theta, lambda r: r + theta)
    yield "used-a-hard-threshold", apply_piecewise(lambda r: r, lambda r: r)
    yield "lost-the-sign", apply_piecewise(lambda r: r - theta, lambda r: -r - theta)
    yield "shrank-the-wrong-way", apply_piecewise(lambda r: r + theta, lambda r: r - theta)
    yield "shrank-the-wrong-way", apply_piecewise(lambda r: r - theta, lambda r: r - theta)
    yield (
        "shrank-past-zero",
        apply_piecewise(
            lambda r: r - theta, lambda r: r + theta, lambda r: r - theta if r > 0 else r + theta
        ),
    )


def amp_residual(problem):
    lines = problem.prompt.splitlines()
    estimate = parse_numbers(next(line for line in lines if "new estimate" in line))
    rows = [parse_numbers(line) for line in lines if re.match(r"\| \d", line)]
    m, n, zero_count = len(rows), len(estimate), estimate.count(0)
    for mistake_id, onsager_coefficient in (
        (None, Fraction(n - zero_count, m)),
        ("dropped-the-onsager-term", 0),
        ("subtracted-the-onsager-term", Fraction(zero_count - n, m)),
        ("divided-by-n", Fraction(n - zero_count, n)),
        ("counted-the-zeros", Fraction(zero_count, m)),
    ):
        yield mistake_id, [float(y - fit + onsager_coefficient * z) for y, fit, z in rows]
