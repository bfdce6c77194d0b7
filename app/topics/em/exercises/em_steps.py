"""Exercises on the two steps of expectation-maximization, for BPSK through one tap: y = h·a + w."""

import math
from random import Random
from typing import Literal, NamedTuple, override

import numpy as np

from ....engine.graphs.discrete import Table
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number, format_vector
from ....telecom.learning import run_e_step, run_m_step

CHANNEL_DESCRIPTION = (
    r"A channel gives $y_t = h a_t + w_t$, where $a_t$ is $+1$ or $-1$ with equal probability."
)
SAMPLE_COUNT = 4


# For each mistake id: the answer that the mistake gives, and its feedback.
WrongAnswers = dict[str, tuple[float, str]]


def _build_mistakes(wrong_answers: WrongAnswers) -> tuple[NumericMistake, ...]:
    return tuple(
        build_numeric_mistake(mistake_id, [value], feedback)
        for mistake_id, (value, feedback) in wrong_answers.items()
    )


def _compute_soft_symbols(samples: list[float], gain: float, variance: float) -> list[float]:
    iterate = run_e_step(np.array(samples), np.array([gain]), variance, np.empty(0))
    return list(iterate.soft_symbols.tolist())


class OneTapExercise(Exercise):
    """An exercise on a one-tap channel, whose numbers are always drawn."""

    tolerance: ToleranceSetting = Tolerance()
    """How far off the answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True


class EStepExercise(OneTapExercise):
    """The student finds a soft symbol, from a sample and a guess at the channel. All are drawn."""

    type: Literal["e-step"] = "e-step"

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        sample = rng.choice((-1, 1)) * rng.randint(2, 9) / 10
        gain = rng.choice((0.3, 0.4, 0.6, 0.7))
        variance = rng.choice((0.4, 0.6, 0.8))
        focus = tuple(map(repr, (sample, gain, variance)))
        return ProblemParameters(values=super().draw_parameters(context, rng).values, focus=focus)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        y, gain, variance = map(float, parameters.focus)
        (soft_symbol,) = _compute_soft_symbols([y], gain, variance)
        half_llr = gain * y / variance
        llr_sentence = rf"The LLR is $2hy_t / \sigma^2 = {format_number(2 * half_llr)}$."
        wrong_answers = {
            "decided-hard": (
                math.copysign(1, y),
                "That is the likelier symbol. The E-step keeps the doubt: average $+1$ and $-1$, weighted by "
                "their probabilities.",
            ),
            "gave-the-probability": (
                (1 + soft_symbol) / 2,
                "That is $p(a_t = +1)$. The mean also counts $-1$, with the rest of the probability.",
            ),
            "gave-the-llr": (2 * half_llr, "That is the LLR. The mean is the tanh of half of it."),
            "dropped-the-half": (
                math.tanh(2 * half_llr),
                "You took the tanh of the whole LLR. The mean is the tanh of *half* of it.",
            ),
            "left-out-the-gain": (
                math.tanh(y / variance),
                rf"You took the gain to be 1. The E-step believes the present guess, "
                rf"$h = {format_number(gain)}$.",
            ),
            "left-out-the-variance": (
                math.tanh(gain * y),
                r"You did not divide by $\sigma^2$. The less the noise, the more a sample says.",
            ),
            "flipped-the-sign": (
                -soft_symbol,
                "The size is right. With a positive gain, the mean has the sample's sign.",
            ),
        }
        return Problem(
            prompt=(
                rf"{CHANNEL_DESCRIPTION} The present guess is $h = {format_number(gain)}$ "
                rf"and $\sigma^2 = {format_number(variance)}$. "
                rf"You receive $y_t = {format_number(y)}$. "
                r"Find the soft symbol $\bar a_t$, the posterior mean of $a_t$."
            ),
            answer_key=NumbersKey(
                right=(soft_symbol,),
                tolerance=self.tolerance,
                mistakes=_build_mistakes(wrong_answers),
                labels=(r"\bar a_t",),
                spoken=("soft symbol",),
            ),
            hints=(
                Hint(
                    "The idea",
                    r"Weigh $a_t = +1$ and $a_t = -1$ by $e^{-(y_t - h a_t)^2 / 2\sigma^2}$, and normalize. "
                    r"Then $\bar a_t = p(+1) - p(-1)$.",
                ),
                Hint("The LLR", f"{llr_sentence} The mean is the tanh of half of it."),
            ),
            solution=(
                rf"{llr_sentence} So $p(+1) = {format_number((1 + soft_symbol) / 2)}$ "
                rf"and $p(-1) = {format_number((1 - soft_symbol) / 2)}$. Their "
                rf"difference is $\bar a_t = \tanh({format_number(half_llr)}) "
                rf"= {format_number(soft_symbol)}$."
            ),
        )


class MStepExercise(OneTapExercise):
    """The student updates the gain or the noise variance, from four drawn samples and their soft symbols."""

    type: Literal["m-step"] = "m-step"
    what: Literal["gain", "variance"] = "gain"
    """What to find. For the variance, the new gain is given."""

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        signs = rng.sample([1, -1, *rng.choices((1, -1), k=SAMPLE_COUNT - 2)], SAMPLE_COUNT)
        magnitudes = rng.sample(range(1, 11), SAMPLE_COUNT)
        samples = [sign * magnitude / 5 for sign, magnitude in zip(signs, magnitudes, strict=True)]
        previous_gain = rng.choice((0.5, 0.6, 0.7))
        soft_symbols = [round(symbol, 1) for symbol in _compute_soft_symbols(samples, previous_gain, 1)]
        focus = tuple(map(repr, samples + soft_symbols))
        return ProblemParameters(values=super().draw_parameters(context, rng).values, focus=focus)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        y, soft_symbols = np.reshape(list(map(float, parameters.focus)), (2, -1))
        taps, variance = run_m_step(y, np.column_stack([1 + soft_symbols, 1 - soft_symbols]) / 2)
        gain, n = float(taps[0]), len(y)
        if self.what == "gain":
            target = _build_gain_target(y, soft_symbols, gain)
        else:
            target = _build_variance_target(y, soft_symbols, gain, variance)
        wrong_answers = target.wrong_answers | {
            "did-not-divide": (target.value * n, f"That is the sum. Divide it by the number of samples, {n}.")
        }
        return Problem(
            prompt=(
                f"{CHANNEL_DESCRIPTION} These are the samples, and the soft symbols from an E-step:\n\n"
                rf"$$\begin{{aligned}} y &= {format_vector(y)}, \\ "
                rf"\bar a &= {format_vector(soft_symbols)}. \end{{aligned}}$$"
                f"\n\n{target.task}"
            ),
            answer_key=NumbersKey(
                right=(target.value,),
                tolerance=self.tolerance,
                mistakes=_build_mistakes(wrong_answers),
                labels=(target.symbol,),
                spoken=(f"new {self.what}",),
            ),
            hints=(Hint("The idea", target.idea), Hint("The terms", target.terms)),
            solution=(
                f"{target.terms} "
                f"So ${target.symbol} = {target.numerator} / {n} = {format_number(target.value)}$."
            ),
        )


class _MStepTarget(NamedTuple):
    """The parameter that an M-step problem asks for, which is a sum divided by the number of samples."""

    value: float
    symbol: str  # LaTeX
    task: str
    idea: str
    terms: str  # a sentence that gives the terms of the sum
    numerator: str  # LaTeX
    wrong_answers: WrongAnswers


def _build_gain_target(y: Table, soft_symbols: Table, gain: float) -> _MStepTarget:
    correlation = float(y @ soft_symbols)
    return _MStepTarget(
        value=gain,
        symbol="h",
        task="Find the M-step's new gain.",
        idea=r"Least squares gives $h = \sum_t y_t \bar a_t / \sum_t \mathrm{E}[a_t^2]$. What is $a_t^2$?",
        terms=rf"The products $y_t \bar a_t$ are ${format_vector(y * soft_symbols)}$, and each $a_t^2$ is 1.",
        numerator=format_number(correlation),
        wrong_answers={
            "decided-hard": (
                float(y @ np.sign(soft_symbols)) / len(y),
                r"You used hard decisions, $\pm 1$. Use the soft symbols as they are.",
            ),
            "squared-the-mean": (
                float(correlation / (soft_symbols @ soft_symbols)),
                r"You divided by $\sum_t \bar a_t^2$. The M-step needs the mean of the square, and not the "
                r"square of the mean. Whichever symbol was sent, $a_t^2 = 1$.",
            ),
        },
    )


def _build_variance_target(y: Table, soft_symbols: Table, gain: float, variance: float) -> _MStepTarget:
    n = len(y)
    squared_error = float(np.sum((y - gain * soft_symbols) ** 2))
    posterior_variance = float(gain**2 * np.sum(1 - soft_symbols**2))
    return _MStepTarget(
        value=variance,
        symbol=r"\sigma^2",
        task=f"The M-step's new gain is $h = {format_number(gain)}$. Find its new noise variance.",
        idea=(
            r"Average $\mathrm{E}[(y_t - h a_t)^2]$ over the samples. "
            r"It is the misfit $(y_t - h \bar a_t)^2$ plus the doubt $h^2 (1 - \bar a_t^2)$."
        ),
        terms=(
            f"The misfits add up to ${format_number(squared_error)}$, "
            f"and the doubts to ${format_number(posterior_variance)}$."
        ),
        numerator=f"({format_number(squared_error)} + {format_number(posterior_variance)})",
        wrong_answers={
            "decided-hard": (
                float(np.mean((y - gain * np.sign(soft_symbols)) ** 2)),
                r"You measured the noise from hard decisions, $\pm 1$. "
                "The other symbol may have been sent, and then the noise was larger.",
            ),
            "left-out-the-uncertainty": (
                squared_error / n,
                r"You put $\bar a_t$ in place of $a_t$, as if that had been sent. "
                r"Add the doubt about each symbol, $h^2 (1 - \bar a_t^2)$.",
            ),
            "divided-by-one-fewer": (
                variance * n / (n - 1),
                f"You divided by {n - 1}. Maximum likelihood divides by the number of samples.",
            ),
            "took-the-root": (math.sqrt(variance), r"That is $\sigma$. The variance is its square."),
        },
    )
