"""Reference solvers for MIMO detection."""

import math
import re

NUMBER = r"-?[\d.]*\d"
LEVELS = {(1, 0): -3, (1, 1): -1, (0, 1): 1, (0, 0): 3}


def soft_demap(problem):
    parameters = dict(re.findall(rf"\$(\w+) = ({NUMBER})\$", problem.prompt))
    z, v, *priors = (float(parameters.get(name, 0)) for name in ("z", "v", "L_1", "L_2"))
    target_bit = int(re.search(r"LLR of \$c_(\d)", problem.prompt)[1]) - 1

    def compute_llr(bit=target_bit, own_prior_weight=0, other_prior_weight=1, divisor=2 * v, fold=sum):
        def compute_weight(label):
            prior = own_prior_weight * priors[bit] * (label[bit] == 0) + other_prior_weight * priors[
                1 - bit
            ] * (label[1 - bit] == 0)
            return math.exp(prior - (z - LEVELS[label]) ** 2 / divisor)

        zero, one = (
            fold(compute_weight(label) for label in LEVELS if label[bit] == value) for value in (0, 1)
        )
        return [math.log(zero / one)]

    yield None, compute_llr()
    yield "flipped-the-sign", [-compute_llr()[0]]
    yield "dropped-the-two", compute_llr(divisor=v)
    yield "took-max-for-sum", compute_llr(fold=max)
    if any(priors):
        yield "included-own-message", compute_llr(own_prior_weight=1)
        yield "ignored-an-input", compute_llr(other_prior_weight=0)
        yield "flipped-the-prior", compute_llr(other_prior_weight=-1)
    else:
        yield "demapped-the-other-bit", compute_llr(bit=1 - target_bit)


def linear_estimate(problem):
    y1, y2, variance, a, b, c, d = (
        float(text) for text in re.findall(NUMBER, problem.prompt.split("arrive as")[1].replace("^2", ""))[:7]
    )

    def solve_zero_forcing(b=b, c=c):
        return [(d * y1 - b * y2) / (a * d - b * c), (a * y2 - c * y1) / (a * d - b * c)]

    def solve_mmse(b=b, c=c, regularization=variance, unbiased=True):
        p, q, r = a * a + c * c + regularization, a * b + c * d, b * b + d * d + regularization
        u, w, determinant = a * y1 + c * y2, b * y1 + d * y2, p * r - q * q
        return [
            (r * u - q * w) / (determinant - unbiased * regularization * r),
            (p * w - q * u) / (determinant - unbiased * regularization * p),
        ]

    if "zero-forcing" in problem.prompt:
        yield None, solve_zero_forcing()
        yield "transposed-the-channel", solve_zero_forcing(b=c, c=b)
        yield "ignored-the-interference", [y1 / a, y2 / d]
        yield "stopped-at-the-matched-filter", [a * y1 + c * y2, b * y1 + d * y2]
        yield "dropped-the-determinant", [d * y1 - b * y2, a * y2 - c * y1]
    else:
        yield None, solve_mmse()
        yield "transposed-the-channel", solve_mmse(b=c, c=b)
        yield "left-the-bias", solve_mmse(unbiased=False)
        yield "forced-zeros", solve_zero_forcing()
        yield "squared-the-variance", solve_mmse(regularization=variance**2)
