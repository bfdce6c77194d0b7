"""An exercise on one bit's extrinsic LLR, from one axis of 16-QAM."""

from collections.abc import Iterator
from random import Random
from typing import Literal, override

import numpy as np

from ....engine.graphs.discrete import Table
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number, format_vector
from ....telecom.qam import build_bit_labels, compute_gray_levels, demap

AMPLITUDE_LEVELS = compute_gray_levels(2)
BIT_LABELS = build_bit_labels(2)
ESTIMATES = [k / 2 for k in range(-6, 7) if k % 4]  # none lies on a boundary between levels
VARIANCES = (1.0, 2.0, 4.0)
PRIORS = (-2.0, -1.5, -1.0, 1.0, 1.5, 2.0)
MIN_LLR_MAGNITUDE = 0.4  # below this, rounding by hand would spoil a relative tolerance


class SoftDemapExercise(Exercise):
    """From an estimate of a four-level signal and its variance, the student computes a bit's LLR."""

    type: Literal["soft-demap"] = "soft-demap"
    priors: bool = True
    """Whether both bits have prior LLRs from a decoder."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off the answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        while True:
            bit, z, variance = rng.randrange(2), rng.choice(ESTIMATES), rng.choice(VARIANCES)
            priors = rng.sample(PRIORS, 2) if self.priors else [0.0, 0.0]
            if abs(demap(_compute_log_likelihoods(z, variance), priors)[bit]) > MIN_LLR_MAGNITUDE:
                focus = tuple(map(repr, (bit, z, variance, *priors)))
                return ProblemParameters(values=super().draw_parameters(context, rng).values, focus=focus)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        bit = int(parameters.focus[0])
        z, variance, *priors = map(float, parameters.focus[1:])
        other_bit = 1 - bit
        log_likelihoods = _compute_log_likelihoods(z, variance)
        llr = float(demap(log_likelihoods, priors)[bit])
        log_weights = log_likelihoods - BIT_LABELS[:, other_bit] * priors[other_bit]
        zero_terms, one_terms = (log_weights[BIT_LABELS[:, bit] == value] for value in (0, 1))
        max_log_llr = float(zero_terms.max() - one_terms.max())
        exponents = ", ".join(f"${format_number(value)}$" for value in log_likelihoods)
        derivation = f"For the labels 00, 01, 10 and 11, the exponents $-(z - a)^2 / 2v$ are {exponents}."
        weighting = "Weight each level by its likelihood"
        if self.priors:
            derivation += (
                f" Take $L_{other_bit + 1} = {format_number(priors[other_bit])}$ from the two with "
                f"$c_{other_bit + 1} = 1$, which gives ${format_vector(log_weights)}$."
            )
            weighting += f", and by the prior of $c_{other_bit + 1}$ alone"
        numerator, denominator = _format_exponential_sum(zero_terms), _format_exponential_sum(one_terms)
        return Problem(
            prompt=self._format_prompt(bit, z, variance, priors),
            note="L = ln p(0)/p(1). Use the exact sums.",
            answer_key=NumbersKey(
                right=(llr,),
                tolerance=self.tolerance,
                mistakes=tuple(self._iter_mistakes(log_likelihoods, priors, bit, max_log_llr)),
                labels=("L",),
                spoken=(f"LLR of bit {bit + 1}",),
            ),
            hints=(
                Hint(
                    "The idea",
                    f"{weighting}. Add the weights with $c_{bit + 1} = 0$, and those with $c_{bit + 1} = 1$. "
                    "The LLR is the logarithm of their ratio.",
                ),
                Hint("With the numbers in", derivation),
            ),
            solution=(
                f"{derivation} Put the labels with $c_{bit + 1} = 0$ on top:\n\n"
                rf"$$L = \ln \frac{{ {numerator} }}{{ {denominator} }} = {format_number(llr)}.$$"
            ),
        )

    def _format_prompt(self, bit: int, z: float, variance: float, priors: list[float]) -> str:
        if self.priors:
            task = (
                f"The decoder's priors are $L_1 = {format_number(priors[0])}$ and "
                f"$L_2 = {format_number(priors[1])}$. Compute the extrinsic LLR of $c_{bit + 1}$."
            )
        else:
            task = f"All four levels are equally likely. Compute the LLR of $c_{bit + 1}$."
        return (
            "One axis of 16-QAM carries the bits $c_1 c_2$ as a level $a$.\n\n"
            "| $c_1 c_2$ | 10 | 11 | 01 | 00 |\n|---|---|---|---|---|\n"
            "| $a$ | $-3$ | $-1$ | $+1$ | $+3$ |\n\n"
            f"The detector's unbiased estimate is $z = {format_number(z)}$, with variance "
            f"$v = {format_number(variance)}$. {task}"
        )

    def _iter_mistakes(
        self, log_likelihoods: Table, priors: list[float], bit: int, max_log_llr: float
    ) -> Iterator[NumericMistake]:
        llr = demap(log_likelihoods, priors)[bit]
        own, other = bit + 1, 2 - bit  # the subscripts of the two bits
        yield build_numeric_mistake(
            "flipped-the-sign", [-llr], f"The size is right, but the levels with $c_{own} = 0$ go on top."
        )
        yield build_numeric_mistake(
            "dropped-the-two",
            [demap(2 * log_likelihoods, priors)[bit]],
            "You divided the squared distances by $v$. On one real axis, the Gaussian's exponent has $2v$.",
        )
        yield build_numeric_mistake(
            "took-max-for-sum",
            [max_log_llr],
            "You kept only the best level on each side. That is the max-log shortcut. "
            "Add both levels' weights.",
        )
        if not self.priors:
            yield build_numeric_mistake(
                "demapped-the-other-bit",
                [demap(log_likelihoods)[1 - bit]],
                f"That is the LLR of $c_{other}$. Group the levels by $c_{own}$.",
            )
            return
        yield build_numeric_mistake(
            "included-own-message",
            [llr + priors[bit]],
            f"That is the posterior: it includes $L_{own}$. "
            f"The decoder sent $L_{own}$, so it must not get it back.",
        )
        yield build_numeric_mistake(
            "ignored-an-input",
            [demap(log_likelihoods)[bit]],
            f"You left out both priors. Leave out only $L_{own}$: "
            f"$L_{other}$ says which levels are likelier.",
        )
        yield build_numeric_mistake(
            "flipped-the-prior",
            [demap(log_likelihoods, np.negative(priors))[bit]],
            f"You used $L_{other}$ the wrong way round. "
            f"A positive LLR favours the levels with $c_{other} = 0$.",
        )


def _compute_log_likelihoods(z: float, variance: float) -> Table:
    return (z - AMPLITUDE_LEVELS) ** 2 / (-2 * variance)


def _format_exponential_sum(exponents: Table) -> str:
    return " + ".join(f"e^{{{format_number(exponent)}}}" for exponent in exponents)
