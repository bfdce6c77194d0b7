"""Reference solvers for expectation-maximization."""

import math
import re

NUMBER = r"-?\d+(?:\.\d+)?"


def parse_parameter(problem, name):
    return float(re.search(rf"\${name} = ({NUMBER})\$", problem.prompt)[1])


def e_step(problem):
    h, variance, y = (parse_parameter(problem, name) for name in ("h", r"\\sigma\^2", "y_t"))

    def compute_odds(h=h, variance=variance):
        return math.exp(((y + h) ** 2 - (y - h) ** 2) / (2 * variance))

    def compute_mean(ratio):
        return [(ratio - 1) / (ratio + 1)]

    yield None, compute_mean(compute_odds())
    yield "decided-hard", [1 if y > 0 else -1]
    yield "gave-the-probability", [compute_odds() / (1 + compute_odds())]
    yield "gave-the-llr", [math.log(compute_odds())]
    yield "dropped-the-half", compute_mean(compute_odds() ** 2)
    yield "left-out-the-gain", compute_mean(compute_odds(h=1))
    yield "left-out-the-variance", compute_mean(compute_odds(variance=1))
    yield "flipped-the-sign", compute_mean(1 / compute_odds())


def m_step(problem):
    rows = [map(float, re.findall(NUMBER, row)) for row in re.findall(r"&= \((.*?)\)", problem.prompt)]
    pairs = list(zip(*rows, strict=True))
    n = len(pairs)
    if "noise variance" not in problem.prompt:
        total = sum(y * m for y, m in pairs)
        yield "decided-hard", [sum(y if m > 0 else -y for y, m in pairs) / n]
        yield "squared-the-mean", [total / sum(m * m for _, m in pairs)]
    else:
        h = parse_parameter(problem, "h")
        total = sum((1 + a * m) / 2 * (y - h * a) ** 2 for y, m in pairs for a in (1, -1))
        yield "decided-hard", [sum((y - (h if m > 0 else -h)) ** 2 for y, m in pairs) / n]
        yield "left-out-the-uncertainty", [sum((y - h * m) ** 2 for y, m in pairs) / n]
        yield "divided-by-one-fewer", [total / (n - 1)]
        yield "took-the-root", [(total / n) ** 0.5]
    yield None, [total / n]
    yield "did-not-divide", [total]
