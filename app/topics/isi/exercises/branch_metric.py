"""An exercise on the branch metric of an ISI channel, which is the logarithm of one sample's factor."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal, override

import numpy as np

from ....common.errors import InputError
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....markup.notation import format_number, format_vector
from ....markup.settings import Name
from ....models.isi import IsiModelSettings


class IsiMetricExercise(Exercise):
    """The student scores some bits against one sample. Both are drawn for each learner."""

    type: Literal["isi-metric"] = "isi-metric"
    model: Name
    """A model of `kind: isi`, which gives the taps and the variance."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off the answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def iter_model_names(self) -> Iterator[str]:
        yield from super().iter_model_names()
        yield self.model

    def _get_channel_settings(self, context: EvaluationContext) -> IsiModelSettings:
        settings = context.get_model(self.model, "model").settings
        if not isinstance(settings, IsiModelSettings):
            raise InputError(
                f"'{self.model}' is not a channel. Name a model of `kind: isi`.",
                code="wrong-model-kind",
                key_path=("model",),
            )
        return settings

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        channel = self._get_channel_settings(context)
        values = super().draw_parameters(context, rng).values
        sample = rng.choice(channel.draw_received_values(rng))
        bits = [rng.choice("01") for _ in channel.taps]  # newest first
        return ProblemParameters(values=values, focus=(repr(sample), *bits))

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        channel = self._get_channel_settings(context)
        taps, variance = channel.taps, channel.variance
        y, bits = float(parameters.focus[0]), [int(bit) for bit in parameters.focus[1:]]
        symbols = [1 - 2 * bit for bit in bits]
        x = _compute_noiseless_sample(taps, symbols)
        metric = _compute_branch_metric(y, x, 2 * variance)
        noise = round(y - x, 12)
        times = ["t", *(f"t-{j}" for j in range(1, len(taps)))]
        bit_assignments = ", ".join(f"$u_{{{t}}} = {bit}$" for t, bit in zip(times, bits, strict=True))
        terms = " ".join(
            f"{'-' if tap * symbol < 0 else '+'} {format_number(abs(tap))}"
            for tap, symbol in zip(taps, symbols, strict=True)
        )
        sample_derivation = (
            rf"The symbols, newest first, are ${format_vector(symbols)}$. "
            rf"So $x_t = {terms} = {format_number(x)}$."
        )
        return Problem(
            prompt=(
                rf"The taps are $h = {format_vector(taps)}$, and $\sigma^2 = {format_number(variance)}$. "
                rf"You receive $y_t = {format_number(y)}$. "
                rf"Compute the branch metric $\gamma = \ln f_t$ for {bit_assignments}."
            ),
            note="BPSK sends 0 as +1. The first tap multiplies the newest symbol. "
            "Leave out the constant in front of the Gaussian.",
            answer_key=NumbersKey(
                right=(metric,),
                tolerance=self.tolerance,
                mistakes=tuple(_iter_mistakes(taps, bits, y, variance)),
                labels=(r"\gamma",),
                spoken=("branch metric",),
            ),
            hints=(
                Hint(
                    "The idea",
                    r"Find the clean sample $x_t$ that these bits would give. Noise must explain the rest, "
                    r"so $\gamma = -(y_t - x_t)^2 / 2\sigma^2$.",
                ),
                Hint("The clean sample", sample_derivation),
            ),
            solution=(
                rf"{sample_derivation} That leaves $y_t - x_t = {format_number(noise)}$, and "
                rf"$\gamma = -{format_number(noise**2)} / {format_number(2 * variance)} "
                rf"= {format_number(metric)}$."
            ),
        )


def _compute_noiseless_sample(taps: Sequence[float], symbols: Sequence[int]) -> float:
    return round(float(np.dot(taps, symbols)), 12)


def _compute_branch_metric(y: float, x: float, divisor: float) -> float:
    return -(round(y - x, 12) ** 2) / divisor


def _iter_mistakes(
    taps: Sequence[float], bits: Sequence[int], y: float, variance: float
) -> Iterator[NumericMistake]:
    """Yield the mistakes, except those that no draw could detect, such as reversing symmetric taps."""
    symbols = [1 - 2 * bit for bit in bits]
    correct_divisor = 2 * variance
    x = _compute_noiseless_sample(taps, symbols)
    wrong_samples = {
        "flipped-the-symbols": (
            -x,
            "BPSK sends 0 as $+1$, and 1 as $-1$. You have them the other way round.",
        ),
        "used-bits-for-symbols": (
            _compute_noiseless_sample(taps, bits),
            r"The taps multiply the symbols $\pm 1$, and not the bits 0 and 1.",
        ),
        "ignored-the-echoes": (
            taps[0] * symbols[0],
            "That is the newest symbol alone. Add the echoes of the earlier ones.",
        ),
    }
    if list(taps) != list(taps[::-1]):
        wrong_samples["reversed-the-taps"] = (
            _compute_noiseless_sample(taps[::-1], symbols),
            "You ran the taps backwards. The first tap multiplies the newest symbol, that of $u_t$.",
        )
    for mistake_id, (wrong_sample, explanation) in wrong_samples.items():
        feedback = f"It looks as if your clean sample is ${format_number(wrong_sample)}$. {explanation}"
        yield NumericMistake(
            id=mistake_id,
            values=(_compute_branch_metric(y, wrong_sample, correct_divisor),),
            feedback=feedback,
        )
    wrong_divisors = {
        "dropped-the-two": (variance, r"You divided by $\sigma^2$. The Gaussian's exponent has $2\sigma^2$."),
        "squared-the-variance": (
            2 * variance**2,
            rf"You squared ${format_number(variance)}$. It is the variance, so it is already $\sigma^2$.",
        ),
        "left-out-the-variance": (1.0, r"That is minus the squared distance. Now divide by $2\sigma^2$."),
        "dropped-the-minus": (
            -correct_divisor,
            "The size is right. But a branch that lies further from the sample must score *less*.",
        ),
    }
    for mistake_id, (divisor, feedback) in wrong_divisors.items():
        if divisor != correct_divisor:
            yield NumericMistake(
                id=mistake_id, values=(_compute_branch_metric(y, x, divisor),), feedback=feedback
            )
