"""An exercise on one step of a scalar Kalman filter."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Literal, NamedTuple, override

from ....engine.kalman import kalman_filter
from ....engine.state_space import StateSpace
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number, format_operand

# (predicted variance, observation noise variance), such that the gain is a short decimal other than 0.5.
VARIANCE_PAIRS = [(1, 4), (4, 1), (1, 3), (3, 1), (2, 3), (3, 2), (2, 0.5), (0.5, 2), (1.5, 0.5), (0.8, 0.2)]
TRANSITIONS = (0.5, 0.6, 0.8, 0.9)


class ScalarKalmanStep(NamedTuple):
    """A prior N(mean, P), a transition x' = a x + w with var(w) = Q, and a sample y = x' + v with var(v) = R.

    `y` is None if there is no sample.
    """

    mean: float
    P: float
    a: float
    Q: float
    y: float | None
    R: float

    # These keys are stored with each problem, so they never change. The space in each prevents a collision
    # with an author's parameters.
    @staticmethod
    def from_stored_values(values: Mapping[str, float]) -> ScalarKalmanStep:
        """Read a step from a problem's stored values."""
        return ScalarKalmanStep(
            mean=values["step mean"],
            P=values["step P"],
            a=values["step a"],
            Q=values["step Q"],
            y=values["step y"],
            R=values["step R"],
        )

    def to_stored_values(self) -> dict[str, float]:
        """Return the values that a problem stores. The step must have a sample."""
        assert self.y is not None
        return {
            "step mean": self.mean,
            "step P": self.P,
            "step a": self.a,
            "step Q": self.Q,
            "step y": self.y,
            "step R": self.R,
        }

    @property
    def filtered_moments(self) -> tuple[float, float]:
        """The mean and variance after the update, rounded to remove floating-point error."""
        model = StateSpace(
            [None, self.y],
            mean=self.mean,
            covariance=self.P,
            transition=self.a,
            process_noise=self.Q,
            observation_noise=self.R,
        )
        filtered = kalman_filter(model).filtered
        mean = round(filtered.mean.item(1), 12) + 0.0  # adding 0.0 turns −0.0 into 0.0
        return mean, round(filtered.covariance.item(1), 12)

    @property
    def predicted_moments(self) -> tuple[float, float]:
        """The mean and variance before the update."""
        return self._replace(y=None).filtered_moments


class KalmanStepExercise(Exercise):
    """The student finds a scalar state's mean and variance after a prediction, an update, or both."""

    type: Literal["kalman-step"] = "kalman-step"
    step: Literal["predict", "update", "both"] = "both"
    """Which half of the filter's step to ask for."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off each answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        predicted_variance, R = rng.choice(VARIANCE_PAIRS)
        a = rng.choice(TRANSITIONS)
        P = rng.choice([P for P in (0.5, 1, 2, 3, 4, 5) if a * a * P < 0.9 * predicted_variance])
        mean = rng.choice((-3, -2, -1, 1, 2, 3, 4, 5))
        if self.step == "update":
            a, P = 1, predicted_variance
        innovation = rng.choice((-4, -3, -2, 2, 3, 4))
        step = ScalarKalmanStep(
            mean=mean,
            P=P,
            a=a,
            Q=round(predicted_variance - a * a * P, 9),
            y=round(a * mean + innovation, 9),
            R=R,
        )
        return ProblemParameters(
            values=super().draw_parameters(context, rng).values | step.to_stored_values()
        )

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        step = ScalarKalmanStep.from_stored_values(parameters.values)
        if self.step == "predict":
            step = step._replace(y=None)
        mistakes: list[NumericMistake] = []
        ideas, rules, solution_parts = [], [], []
        if self.step != "update":
            mistakes += _iter_prediction_mistakes(step)
            ideas.append("The transition scales the state, and then noise is added to it. Variances add.")
            rules.append(r"$\mu^- = a\mu$ and $P^- = a^2 P + Q$.")
            solution_parts.append(_format_prediction(step))
        if step.y is not None:
            mistakes += _iter_update_mistakes(step, step.y)
            ideas.append("The prediction and the sample are two readings of one number. Precisions add.")
            rules.append(
                r"With $K = P^- / (P^- + R)$, the mean is $\mu^- + K(y - \mu^-)$ and the variance $(1 - K) "
                r"P^-$."
            )
            solution_parts.append(_format_update(step, step.y))
        return Problem(
            prompt=self._format_prompt(step),
            answer_key=NumbersKey(
                right=step.filtered_moments,
                tolerance=self.tolerance,
                mistakes=tuple(mistakes),
                labels=(r"\text{Mean}", r"\text{Variance}"),
                spoken=("Mean", "Variance"),
            ),
            hints=(Hint("The idea", " ".join(ideas)), Hint("The rule", " ".join(rules))),
            solution="\n\n".join(solution_parts),
        )

    def _format_prompt(self, step: ScalarKalmanStep) -> str:
        if self.step == "update":
            prior = (
                rf"The prediction of a state has mean $\mu^- = {step.mean:g}$ and variance $P^- = "
                rf"{step.P:g}$."
            )
        else:
            prior = (
                rf"A filtered state has mean $\mu = {step.mean:g}$ and variance $P = {step.P:g}$. The next "
                f"state is $a = {step.a:g}$ times this one, plus noise of variance $Q = {step.Q:g}$."
            )
        if step.y is None:
            return f"{prior} Predict its mean and variance."
        return (
            f"{prior} Its sample is $y = {step.y:g}$: the state plus noise of variance $R = {step.R:g}$. "
            "Find its mean and variance once that sample is taken in."
        )


def _iter_prediction_mistakes(step: ScalarKalmanStep) -> Iterator[NumericMistake]:
    yield build_numeric_mistake(
        "forgot-the-process-noise",
        step._replace(Q=0).filtered_moments,
        "You left out the process noise. The state moves in a way that nobody can foresee, so add $Q$ to the "
        "predicted variance.",
    )
    yield build_numeric_mistake(
        "did-not-square-the-transition",
        step._replace(P=step.P / step.a).filtered_moments,
        "You multiplied the variance by $a$. That is what happens to the standard deviation, so the variance "
        "is multiplied by $a^2$.",
    )
    yield build_numeric_mistake(
        "did-not-scale-the-variance",
        step._replace(P=step.P / step.a**2).filtered_moments,
        "You scaled the mean but not the variance. The transition scales the error too, so use $a^2 P$.",
    )
    yield build_numeric_mistake(
        "did-not-scale-the-mean",
        step._replace(mean=step.mean / step.a).filtered_moments,
        r"Your variance is right. The predicted mean is $a\mu$, and you kept $\mu$.",
    )
    if step.y is None:
        yield build_numeric_mistake(
            "added-precisions",
            (step.filtered_moments[0], 1 / (1 / (step.a**2 * step.P) + 1 / step.Q)),
            "You added precisions, as for two readings of one number. Process noise is no reading: it is "
            "added to the state, so the variances add.",
        )
    else:
        yield build_numeric_mistake(
            "skipped-the-prediction",
            step._replace(a=1, Q=0).filtered_moments,
            "You updated the old state. The sample is of the next one, so predict first.",
        )
        yield build_numeric_mistake(
            "skipped-the-update",
            step.predicted_moments,
            "That is the prediction, and it is right. Now take in the sample.",
        )


def _iter_update_mistakes(step: ScalarKalmanStep, y: float) -> Iterator[NumericMistake]:
    predicted_mean, predicted_variance = step.predicted_moments
    mean, variance = step.filtered_moments
    added_feedback = (
        "You added the variances, but a sample can only make you surer. It is the *precisions* that add."
    )
    unweighted_feedback = (
        "You took the plain average of the prediction and the sample. Weight each by its precision."
    )
    yield build_numeric_mistake("added-variances", (mean, predicted_variance + step.R), added_feedback)
    yield build_numeric_mistake(
        "added-variances",
        ((predicted_mean + y) / 2, predicted_variance + step.R),
        f"{added_feedback} {unweighted_feedback}",
    )
    yield build_numeric_mistake(
        "averaged-without-weights", ((predicted_mean + y) / 2, variance), unweighted_feedback
    )
    yield build_numeric_mistake(
        "swapped-the-weights",
        (predicted_mean + y - mean, variance),
        "Your mean leans towards the one with the *larger* variance. $K$ has $P^-$ on top: the more you "
        "doubt the prediction, the further you move.",
    )
    yield build_numeric_mistake(
        "gave-the-standard-deviation",
        (mean, variance**0.5),
        "Your mean is right, and your second number is the standard deviation. The variance is its square.",
    )
    yield build_numeric_mistake(
        "gave-the-precision",
        (mean, 1 / variance),
        "Your mean is right, and your second number is the precision. The variance is its reciprocal.",
    )


def _format_prediction(step: ScalarKalmanStep) -> str:
    mean, variance = map(format_number, step.predicted_moments)
    return (
        "Predict:\n\n"
        rf"$$\begin{{aligned}} \mu^- &= {step.a:g} \cdot {format_operand(step.mean)} = {mean}, \\ "
        rf"P^- &= {step.a:g}^2 \cdot {step.P:g} + {step.Q:g} = {variance}. \end{{aligned}}$$"
    )


def _format_update(step: ScalarKalmanStep, y: float) -> str:
    predicted_mean, predicted_variance = step.predicted_moments
    mean, variance = step.filtered_moments
    gain, innovation = format_number(variance / step.R), y - predicted_mean
    return (
        f"The Kalman gain is $K = {predicted_variance:g} / ({predicted_variance:g} + {step.R:g}) = {gain}$, "
        f"and the innovation is ${y:g} - {format_operand(predicted_mean)} = {format_number(innovation)}$. "
        "Update:\n\n"
        rf"$$\begin{{aligned}} \mu &= {predicted_mean:g} + {gain} \cdot {format_operand(innovation)} "
        rf"= {format_number(mean)}, \\ "
        rf"P &= (1 - {gain}) \cdot {predicted_variance:g} = {format_number(variance)}. \end{{aligned}}$$"
    )
