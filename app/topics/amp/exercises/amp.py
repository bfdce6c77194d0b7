"""Exercises on the two halves of an AMP iteration: the soft threshold, and the residual."""

from collections.abc import Iterator
from random import Random
from typing import Literal, override

import numpy as np
from pydantic import Field

from ....engine.amp import apply_soft_threshold, compute_amp_residual, compute_onsager_coefficient
from ....engine.graphs.discrete import Table
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number, format_vector

HALF_STEP_VALUES = [k / 2 for k in range(-6, 7) if k]
MATRIX_SHAPES = [(4, 6), (4, 8), (5, 8), (5, 10)]  # (M, N), such that every k/M is a short decimal


def _flatten_vectors(vectors: dict[str, list[float]]) -> dict[str, float]:
    """Return each entry under the stored key "NAME INDEX", which no author's parameter can have."""
    return {f"{name} {i}": value for name, values in vectors.items() for i, value in enumerate(values)}


def _read_vector(parameters: ProblemParameters, name: str) -> Table:
    """Return a vector that `_flatten_vectors` stored."""
    count = sum(key.startswith(f"{name} ") for key in parameters.values)
    return np.array([parameters.values[f"{name} {i}"] for i in range(count)])


def _format_value_list(values: Table) -> str:
    """Format each value as its own formula, so that the line can wrap between them."""
    return ", ".join(f"${format_number(value)}$" for value in values)


class SoftThresholdExercise(Exercise):
    """The student soft-thresholds some values: large and small, of both signs."""

    type: Literal["soft-threshold"] = "soft-threshold"
    size: int = Field(4, ge=3, le=6)
    """The number of values, from 3 to 6."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off an answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        # In tenths: one value above the threshold, one below its negative, and one between them.
        threshold = rng.choice([5, 8, 10, 12, 15])
        above, below = rng.sample(range(threshold + 2, threshold + 21), 2)
        tenths = [above, -below, rng.choice([-1, 1]) * rng.randint(1, threshold - 1)]
        tenths += rng.sample([k for k in range(-30, 31) if k and k not in tenths], self.size - 3)
        rng.shuffle(tenths)
        values = _flatten_vectors({"r": [k / 10 for k in tenths], "threshold": [threshold / 10]})
        return ProblemParameters(values=super().draw_parameters(context, rng).values | values)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        r, (threshold,) = _read_vector(parameters, "r"), _read_vector(parameters, "threshold")
        thresholded, theta = apply_soft_threshold(r, threshold), format_number(threshold)
        lines = []
        for value, result in zip(r, thresholded, strict=True):
            if result:
                sign = "-" if value > 0 else "+"
                lines.append(f"- ${format_number(value)} {sign} {theta} = {format_number(result)}$.")
            else:
                lines.append(f"- ${format_number(value)}$ is within ${theta}$ of zero, so it gives $0$.")
        return Problem(
            prompt=(
                rf"Apply the soft threshold with $\theta = {theta}$ "
                f"to these values of $r$: {_format_value_list(r)}."
            ),
            answer_key=NumbersKey(
                right=tuple(thresholded),
                tolerance=self.tolerance,
                mistakes=tuple(_iter_threshold_mistakes(r, threshold, thresholded)),
                labels=tuple(rf"\eta({format_number(value)})" for value in r),
                spoken=tuple(f"Soft threshold of {value:g}" for value in r),
            ),
            hints=(
                Hint("The idea", "Every value moves towards zero by the same amount, and none passes zero."),
                Hint("The rule", r"$\eta(r) = \operatorname{sign}(r) \max(|r| - \theta, 0)$."),
            ),
            solution="Move each value towards zero:\n\n" + "\n".join(lines),
        )


def _iter_threshold_mistakes(r: Table, threshold: float, thresholded: Table) -> Iterator[NumericMistake]:
    is_nonzero, shrinkage = thresholded != 0, threshold * np.sign(r)
    yield build_numeric_mistake(
        "used-a-hard-threshold",
        (is_nonzero * r).tolist(),
        r"That is a *hard* threshold. A soft one also moves each survivor towards zero by $\theta$.",
    )
    yield build_numeric_mistake(
        "lost-the-sign",
        abs(thresholded).tolist(),
        r"The sizes are right, but a sign is lost. Take $\theta$ from $|r|$, then put the sign of $r$ back.",
    )
    yield build_numeric_mistake(
        "shrank-the-wrong-way",
        (is_nonzero * (r + shrinkage)).tolist(),
        "You moved the survivors away from zero. Each must end smaller in size than it began.",
    )
    yield build_numeric_mistake(
        "shrank-the-wrong-way",
        (is_nonzero * (r - threshold)).tolist(),
        r"You subtracted $\theta$ from a negative value, which moves it away from zero. Add $\theta$ there.",
    )
    yield build_numeric_mistake(
        "shrank-past-zero",
        (r - shrinkage).tolist(),
        r"You carried a small value past zero. Anything within $\theta$ of zero stops at exactly 0.",
    )


class AmpResidualExercise(Exercise):
    """From a new estimate and the last residual, the student computes AMP's next residual."""

    type: Literal["amp-residual"] = "amp-residual"
    tolerance: ToleranceSetting = Tolerance()
    """How far off an answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        M, N = rng.choice(MATRIX_SHAPES)
        x = rng.sample(HALF_STEP_VALUES, rng.randint(1, 3))
        x += [0.0] * (N - len(x))
        rng.shuffle(x)
        y, predicted = rng.sample(HALF_STEP_VALUES, M), rng.sample(HALF_STEP_VALUES, M)
        z: list[float] = rng.sample([-3, -2, -1, 1, 2, 3], M)
        values = _flatten_vectors({"x": x, "y": y, "fit": predicted, "z": z})
        return ProblemParameters(values=super().draw_parameters(context, rng).values | values)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        x, y, predicted, z = (_read_vector(parameters, name) for name in ("x", "y", "fit", "z"))
        M, k = len(y), np.count_nonzero(x)
        onsager = compute_onsager_coefficient(x, M)
        residual = compute_amp_residual(y, predicted, z, onsager).round(12)  # so that a zero is exact
        coefficient_hint = (
            f"The estimate is non-zero in {k} of its entries and $M = {M}$, "
            f"so $k/M = {format_number(onsager)}$."
        )
        rows, equations = [], []
        for a in range(M):
            cells = [f"${format_number(vector[a])}$" for vector in (y, predicted, z)]
            rows.append(f"| {a + 1} | {' | '.join(cells)} |")
            sign = "+" if z[a] > 0 else "-"
            equations.append(
                f"- $z_{a + 1} = {format_number(y[a] - predicted[a])} {sign} {format_number(onsager)} "
                rf"\cdot {format_number(abs(z[a]))} = {format_number(residual[a])}$."
            )
        return Problem(
            prompt=(
                rf"AMP has {M} measurements of {len(x)} taps. "
                rf"Its new estimate $\hat x$ is {_format_value_list(x)}."
                "\n\n| $a$ | $y_a$ | $(H \\hat x)_a$ | Last $z_a$ |\n|---|---|---|---|\n"
                f"{'\n'.join(rows)}\n\nGive the new residual."
            ),
            answer_key=NumbersKey(
                right=tuple(residual),
                tolerance=self.tolerance,
                mistakes=tuple(_iter_residual_mistakes(x, y, predicted, z)),
                labels=tuple(f"z_{a + 1}" for a in range(M)),
                spoken=tuple(f"Residual {a + 1}" for a in range(M)),
            ),
            hints=(
                Hint(
                    "The idea",
                    "The estimate has been fitted to the last residual, so give some of that back.",
                ),
                Hint("The rule", r"$z = y - H \hat x + (k/M)\, z^\text{old}$, where $k$ taps are not zero."),
                Hint("The share", coefficient_hint),
            ),
            solution=(
                f"{coefficient_hint} First, $y - H \\hat x = {format_vector(y - predicted)}$. "
                f"Then:\n\n{'\n'.join(equations)}"
            ),
        )


def _iter_residual_mistakes(x: Table, y: Table, predicted: Table, z: Table) -> Iterator[NumericMistake]:
    M, N = len(y), len(x)
    onsager = compute_onsager_coefficient(x, M)
    mistakes = (
        (
            "dropped-the-onsager-term",
            0,
            r"That is $y - H \hat x$ alone. AMP also adds the Onsager term, a share of the last residual.",
        ),
        (
            "subtracted-the-onsager-term",
            -onsager,
            r"You subtracted the Onsager term. What it cancels is inside $-H \hat x$, so add it.",
        ),
        (
            "divided-by-n",
            compute_onsager_coefficient(x, N),
            f"You divided the count by $N = {N}$. "
            f"Each surviving tap returns a share $H_{{ai}}^2 \\approx 1/M$, "
            f"so divide by $M = {M}$.",
        ),
        (
            "counted-the-zeros",
            N / M - onsager,
            "You counted the zeros. "
            "Only a tap that survives the threshold returns any of the residual, so count those.",
        ),
    )
    for mistake_id, coefficient, feedback in mistakes:
        residual = compute_amp_residual(y, predicted, z, coefficient).round(12)
        yield build_numeric_mistake(mistake_id, residual.tolist(), feedback)
