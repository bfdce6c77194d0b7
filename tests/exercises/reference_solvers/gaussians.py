"""Reference solvers for Gaussian messages and beliefs."""

import re

import numpy as np

NUMBER = r"-?[\d.]+"


def parse_messages(problem):
    matches = re.findall(
        rf"m_\{{(\S+) \\to \S+ = \\mathcal\{{N\}}\(({NUMBER}),\\ ({NUMBER})\)", problem.prompt
    )
    return {re.sub(r"[_{}]", "", name): (float(m), float(v)) for name, m, v in matches}


def multiply_gaussians(pairs):
    """Multiply (mean, variance) `pairs` two at a time, without converting to precisions."""
    (mean, variance), *rest = pairs
    for m, v in rest:
        mean, variance = (mean * v + m * variance) / (v + variance), v * variance / (v + variance)
    return mean, variance


def solve_variable_node(pairs):
    (mean, variance), (means, variances) = multiply_gaussians(pairs), np.transpose(pairs)
    yield None, (mean, variance)
    for guess in (mean, means.sum(), means.mean()):
        yield "added-variances", (guess, variances.sum())
    yield "averaged-means-without-weights", (means.mean(), variance)
    yield "weighted-means-by-variance", (np.average(means, weights=variances), variance)
    yield "gave-the-precision-for-the-variance", (mean, 1 / variance)
    yield "gave-the-weighted-mean-for-the-mean", (mean / variance, variance)
    for k in range(len(pairs)):
        yield "left-out-an-input", multiply_gaussians(pairs[:k] + pairs[k + 1 :])


def solve_factor_node(problem, recipient):
    left_side, y, noise = re.search(
        rf"says \$(.*) = ({NUMBER})\$.*variance \$({NUMBER})", problem.prompt
    ).groups()
    terms = re.findall(r"(-?) ?(?:([\d.]+)\\,)?(x_\{\d\})", left_side)
    gains = {re.sub(r"[_{}]", "", name): float(sign + (magnitude or "1")) for sign, magnitude, name in terms}
    recipient_gain, y, noise = gains.pop(recipient), float(y), float(noise)
    h, (m, v) = np.array([*gains.values()]), np.transpose([parse_messages(problem)[name] for name in gains])
    mean = (y - h @ m) / recipient_gain
    yield None, (mean, (noise + h**2 @ v) / recipient_gain**2)
    yield "did-not-square-the-gain", (mean, (noise + abs(h) @ v) / abs(recipient_gain))
    yield "did-not-square-the-gain", (mean, (noise + abs(h) @ v) / recipient_gain**2)
    yield "did-not-square-the-gain", (mean, (noise + h**2 @ v) / abs(recipient_gain))
    yield "subtracted-variances", (mean, (noise - h**2 @ v) / recipient_gain**2)
    yield "did-not-divide-by-the-gain", (y - h @ m, noise + h**2 @ v)
    yield "left-out-the-noise", (mean, h**2 @ v / recipient_gain**2)
    yield "ignored-the-inputs-variances", (mean, noise / recipient_gain**2)
    yield "added-the-other-means", ((y + h @ m) / recipient_gain, (noise + h**2 @ v) / recipient_gain**2)
    yield "added-precisions", (mean, 1 / (1 / noise + np.sum(1 / (h**2 * v))) / recipient_gain**2)


def round_answers(answers):
    return [(name, [round(float(value), 10) for value in pair]) for name, pair in answers]


def gaussian_belief(problem):
    return round_answers(solve_variable_node([*parse_messages(problem).values()]))


def gaussian_message(problem):
    ((_, recipient),) = problem.inputs.target_highlights.directed_edges
    if " says " in problem.prompt:
        return round_answers(solve_factor_node(problem, recipient))
    messages = parse_messages(problem)
    others = [pair for name, pair in messages.items() if name != recipient]
    return round_answers(
        [*solve_variable_node(others), ("included-own-message", multiply_gaussians([*messages.values()]))]
    )
