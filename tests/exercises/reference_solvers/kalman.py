"""Reference solvers for the Kalman filter."""

import re


def kalman_step(problem):
    parameters = {
        name: float(value)
        for name, value in re.findall(r"(mu|[PaQyR])(?:\^-)? = (-?[\d.]+)\$", problem.prompt)
    }
    mean, P, a, Q, y, R = map(parameters.get, ("mu", "P", "a", "Q", "y", "R"))

    def apply_update(mean, variance):
        if y is None:
            return mean, variance
        precision = 1 / variance + 1 / R
        return round((mean / variance + y / R) / precision, 9), 1 / precision

    predicted_mean, predicted_variance = (a * mean, a * a * P + Q) if a else (mean, P)
    correct = apply_update(predicted_mean, predicted_variance)
    yield None, correct
    if a:
        yield "forgot-the-process-noise", apply_update(predicted_mean, a * a * P)
        yield "did-not-square-the-transition", apply_update(predicted_mean, a * P + Q)
        yield "did-not-scale-the-variance", apply_update(predicted_mean, P + Q)
        yield "did-not-scale-the-mean", apply_update(mean, predicted_variance)
        if y is None:
            yield "added-precisions", (predicted_mean, a * a * P * Q / predicted_variance)
        else:
            yield "skipped-the-prediction", apply_update(mean, P)
            yield "skipped-the-update", (predicted_mean, predicted_variance)
    if y is not None:
        midpoint = round((predicted_mean + y) / 2, 9)
        yield "added-variances", (correct[0], predicted_variance + R)
        yield "added-variances", (midpoint, predicted_variance + R)
        yield "averaged-without-weights", (midpoint, correct[1])
        yield (
            "swapped-the-weights",
            (round((predicted_mean * predicted_variance + y * R) / (predicted_variance + R), 9), correct[1]),
        )
        yield "gave-the-precision", (correct[0], 1 / predicted_variance + 1 / R)
        yield "gave-the-standard-deviation", (correct[0], correct[1] ** 0.5)
