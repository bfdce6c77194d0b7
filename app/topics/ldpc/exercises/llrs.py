"""Exercises on the three LLR computations of a decoder: at the channel, a bit and a check."""

import math
from collections.abc import Iterator
from decimal import Decimal
from random import Random
from typing import Annotated, Literal, override

import numpy as np
from pydantic import Field

from ....common.errors import InputError
from ....engine.graphs.discrete import Factor, FactorGraph
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.numbers import NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemInputs, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.llr_latex import format_llr, format_llr_message_symbol, format_llr_term
from ....exercises.llr_problems import (
    LLR_CONVENTION_NOTE,
    LlrProblem,
    build_llr_key,
    build_llr_problem,
    generate_bit_node_mistakes,
    generate_check_node_mistakes,
)
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number
from ....models.base import ModelSettings
from ....models.model import DiscreteModel, Model
from ....telecom.channels import compute_noise_variance
from ....telecom.codes import ParityCode
from ....telecom.decoding import Decoding, decimals
from ....telecom.ldpc import Decoder

Llr = Annotated[float, Field(ge=-100, le=100)]

NODE_SPACING, ROW_SPACING = 0.8, 1.3
CODE_RATE_LABELS = {1 / 4: "1/4", 1 / 3: "1/3", 4 / 7: "4/7", 2 / 3: "2/3", 3 / 4: "3/4"}


class NodeLlrExercise(Exercise):
    """LLRs arrive at one node. The author gives them, or they are drawn."""

    degree: int = Field(3, ge=2, le=6)
    """The number of the node's edges, when its LLRs are drawn."""
    llrs: list[Llr] | None = Field(None, min_length=2, max_length=8)
    """Fixed LLRs, in place of drawn ones. The last comes from the recipient."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off an answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return super().is_randomized or not self.llrs

    def draw_incoming_llrs(self, context: EvaluationContext, rng: Random, count: int) -> ProblemParameters:
        """Draw `count` LLRs. The focus stores them, followed by the index of the target edge."""
        llrs = self.llrs or [rng.choice((-1, 1)) * size / 10 for size in rng.sample(range(4, 36), count)]
        edge_index = -1 if self.llrs else rng.randrange(self.degree)
        return ProblemParameters(
            values=Exercise.draw_parameters(self, context, rng).values,
            focus=(*map(repr, llrs), str(edge_index)),
        )


def _parse_llrs_and_edge_index(focus: tuple[str, ...]) -> tuple[tuple[Decimal, ...], int]:
    """Return the LLRs and the edge index that `draw_incoming_llrs` stored."""
    *llrs, edge_index = focus
    return decimals(map(float, llrs)), int(edge_index)


def _build_display_model(variables: list[str], factors: dict[str, list[str]]) -> Model:
    """Build a model for display only, with the variables in one row and the factors in another."""
    tables = {name: Factor(bits, np.ones((2,) * len(bits))) for name, bits in factors.items()}
    positions = {}
    for names, y in ((variables, 0.0), (list(factors), ROW_SPACING)):
        for index, name in enumerate(names):
            positions[name] = (NODE_SPACING * (index - (len(names) - 1) / 2), y)
    return DiscreteModel(
        ModelSettings(positions=positions), FactorGraph(dict.fromkeys(variables, "01"), tables)
    )


class CheckMessageExercise(NodeLlrExercise):
    """The student computes what a parity check sends to one of its bits."""

    type: Literal["check-message"] = "check-message"
    degree: int = Field(3, ge=3, le=6)
    """The number of bits in the check, when their LLRs are drawn."""
    decoder: Literal["sum-product", "min-sum"] = "sum-product"
    """The rule to use."""
    scale: float = Field(1.0, gt=0, le=1)
    """Min-sum sends a message of size max(scale · least − offset, 0)."""
    offset: float = Field(0.0, ge=0, le=10)
    """What min-sum takes off each size."""

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        return self.draw_incoming_llrs(context, rng, self.degree)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        if self.decoder != "min-sum" and (self.scale, self.offset) != (1, 0):
            raise InputError(
                "A scale and an offset need `decoder: min-sum`.",
                code="min-sum-required",
                key_path=("decoder",),
            )
        llrs, edge_index = _parse_llrs_and_edge_index(parameters.focus)
        decoder = Decoder(self.decoder, scale=self.scale, offset=self.offset)
        algorithm = Decoding(ParityCode(len(llrs), [range(len(llrs))]), llrs, decoder)
        incoming_edges = algorithm.incoming_edges["c1"]
        messages = {edge: (llr,) for edge, llr in zip(incoming_edges, llrs, strict=True)}
        operands = [algorithm.explain_message({}, edge).result for edge in incoming_edges]
        edge = incoming_edges[edge_index].reverse
        derivation = algorithm.explain_message(messages, edge)
        corrections = []
        if self.scale != 1:
            corrections.append(f"a scale of ${format_number(self.scale)}$")
        if self.offset:
            corrections.append(f"an offset of ${format_number(self.offset)}$")
        rule = f"{self.decoder} with {' and then '.join(corrections)}" if corrections else self.decoder
        return build_llr_problem(
            derivation,
            "These LLRs have arrived at the check $c_1$. "
            f"Compute ${format_llr_message_symbol(edge)}$ by {rule}.",
            operands,
            generate_check_node_mistakes(derivation, operands[edge_index]),
            self.tolerance,
            ProblemInputs(
                _build_display_model([*algorithm.llr_by_bit], algorithm.bits_by_check),
                (),
                GraphHighlights(directed_edges=(edge,)),
                GraphHighlights(directed_edges=tuple(incoming_edges)),
            ),
        )


class BitLlrExercise(NodeLlrExercise):
    """The student adds LLRs at a bit, for a message to a check or for the posterior."""

    type: Literal["bit-llr"] = "bit-llr"
    llrs: list[Llr] | None = Field(None, min_length=2, max_length=8)
    """Fixed LLRs, in place of drawn ones: the channel's, and then each check's. The last is the recipient."""
    asks: Literal["message", "posterior"] = "message"
    """The message to one check, or the bit's posterior LLR."""

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        return self.draw_incoming_llrs(context, rng, self.degree + 1)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        (channel, *llrs), edge_index = _parse_llrs_and_edge_index(parameters.focus)
        algorithm = Decoding(ParityCode(1, [[0]] * len(llrs)), (channel,), Decoder())
        incoming_edges = algorithm.incoming_edges["x1"]
        messages = {edge: (llr,) for edge, llr in zip(incoming_edges, llrs, strict=True)}
        derivation = algorithm.explain_belief(messages, "x1")
        operands = derivation.operands  # the channel LLR, and then each check's message
        if self.asks == "message":
            edge = incoming_edges[edge_index].reverse
            derivation = algorithm.explain_message(messages, edge)
            reverse_operand = operands[1:][edge_index]
            target_highlights = GraphHighlights(directed_edges=(edge,))
            target = f"${format_llr_message_symbol(edge)}$"
        else:
            reverse_operand = None
            target_highlights = GraphHighlights(("x1",))
            target = "its posterior LLR"
        return build_llr_problem(
            derivation,
            rf"The bit $x_1$ has the channel LLR $\ell_{{x_1}}$, and has heard from its checks. "
            rf"Compute {target}.",
            operands,
            generate_bit_node_mistakes(derivation, reverse_operand),
            self.tolerance,
            ProblemInputs(
                _build_display_model(["x1"], algorithm.bits_by_check),
                (),
                target_highlights,
                GraphHighlights(directed_edges=tuple(incoming_edges)),
            ),
        )


class ChannelLlrExercise(Exercise):
    """The student turns one channel output into an LLR."""

    type: Literal["channel-llr"] = "channel-llr"
    given: Literal["variance", "ebn0", "crossover"] = "variance"
    """How the channel is described: Gaussian noise by σ², or by Eb/N0 and a code rate; or a BSC."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off an answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        sample = rng.choice((-1, 1)) * rng.randint(2, 18) / 10
        if self.given == "crossover":
            numbers = [rng.randint(0, 1), rng.randint(1, 30) / 100]
        elif self.given == "ebn0":
            numbers = [sample, rng.randint(2, 12) / 2, rng.choice(list(CODE_RATE_LABELS))]
        else:
            numbers = [sample, rng.choice((0.2, 0.4, 0.5, 0.8, 1.25, 1.6, 2.5))]
        return ProblemParameters(
            values=super().draw_parameters(context, rng).values, focus=tuple(map(repr, numbers))
        )

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        numbers = [float(text) for text in parameters.focus]
        if self.given == "crossover":
            return self._build_bsc_problem(*numbers)
        return self._build_awgn_problem(*numbers)

    def _build_bsc_problem(self, y: float, p: float) -> Problem:
        likelihood_0, likelihood_1 = (p, 1 - p) if y else (1 - p, p)
        odds = likelihood_0 / likelihood_1
        fraction = rf"\frac{{{format_number(likelihood_0)}}}{{{format_number(likelihood_1)}}}"
        mistakes = [
            build_numeric_mistake(
                "left-out-the-logarithm", [odds], "That is the likelihood ratio. An LLR is its logarithm."
            ),
            *(
                build_numeric_mistake(
                    "used-another-base",
                    [math.log(odds, base)],
                    f"You used base {base}. Use the natural logarithm.",
                )
                for base in (2, 10)
            ),
        ]
        sign_feedback = (
            f"The size is right. But a received {y:g} favours $x = {y:g}$, and $p(y \\mid 0)$ goes on top."
        )
        return LlrProblem(
            prompt=(
                f"A channel flips each bit with probability $p = {format_number(p)}$. "
                f"You receive $y = {y:g}$. What is the LLR?"
            ),
            answer_key=build_llr_key(math.log(odds), r"\ell", self.tolerance, mistakes, sign_feedback),
            hints=(
                Hint("The idea", f"How likely is $y = {y:g}$ if 0 was sent? And if 1 was sent?"),
                Hint("The rule", r"$$\ell = \ln \frac{p(y \mid 0)}{p(y \mid 1)}$$"),
            ),
            solution=rf"$\ell = \ln {fraction} = {format_llr(math.log(odds))}$.",
            note=LLR_CONVENTION_NOTE,
        )

    def _build_awgn_problem(self, y: float, level: float, rate: float = 0.0) -> Problem:
        """Build the problem. `level` is Eb/N0 in dB if `rate` is given, and otherwise the variance."""
        variance = compute_noise_variance(level, rate) if rate else level
        llr = 2 * y / variance
        noise = rf"of variance $\sigma^2 = {format_number(variance)}$"
        variance_derivation = ""
        hints = [Hint("The rule", r"$$\ell = \frac{2y}{\sigma^2}$$")]
        if rate:
            noise = (
                f"at $E_b/N_0 = {format_number(level)}$ dB, "
                f"with a code of rate $R = {CODE_RATE_LABELS[rate]}$"
            )
            ratio = 10 ** (level / 10)
            variance_derivation = (
                f"As a ratio, $E_b/N_0 = {format_number(ratio)}$. "
                rf"So $\sigma^2 = 1/(2 \cdot {CODE_RATE_LABELS[rate]} \cdot "
                rf"{format_number(ratio)}) = {format_number(variance)}$, and "
            )
            text = (
                r"A symbol carries $R$ information bits, so $\sigma^2 = 1/(2R\,E_b/N_0)$, with the ratio "
                r"not in dB."
            )
            hints.append(Hint("The variance", text))
        sign_feedback = (
            "The size is right. But 0 is sent as $+1$, so the LLR has the same sign as the sample."
        )
        return LlrProblem(
            prompt=(
                f"A bit is sent by BPSK through Gaussian noise {noise}. "
                f"You receive $y = {format_number(y)}$. What is the LLR?"
            ),
            answer_key=build_llr_key(
                llr,
                r"\ell",
                self.tolerance,
                _generate_scaling_mistakes(y, variance, level, rate),
                sign_feedback,
            ),
            hints=(
                Hint("The idea", "Take the log of the ratio of two Gaussians, centred on $+1$ and $-1$."),
                *hints,
            ),
            solution=(
                rf"{variance_derivation}$\ell = 2 \cdot {format_llr_term(y)} / {format_number(variance)} = "
                rf"{format_llr(llr)}$."
            ),
            note=f"{LLR_CONVENTION_NOTE} BPSK sends 0 as +1 and 1 as −1, and σ² = N₀/2.",
        )


def _generate_scaling_mistakes(
    y: float, variance: float, level: float, rate: float
) -> Iterator[NumericMistake]:
    feedback = (
        "That is the sample itself. "
        "The same sample says more when the noise is weak, so $\\sigma^2$ must enter."
    )
    yield build_numeric_mistake("used-the-sample", [y], feedback)
    feedback = (
        r"That is $y/\sigma^2$. "
        r"The two squares differ by $(y+1)^2 - (y-1)^2 = 4y$, which is then over $2\sigma^2$."
    )
    yield build_numeric_mistake("dropped-the-two", [y / variance], feedback)
    feedback = r"That is $4y/\sigma^2$. The 4 belongs with $N_0$, which is $2\sigma^2$."
    yield build_numeric_mistake("took-the-variance-for-n0", [4 * y / variance], feedback)
    feedback = r"You divided by $\sigma$. The exponent of a Gaussian has the variance, $\sigma^2$."
    yield build_numeric_mistake("divided-by-sigma", [2 * y / math.sqrt(variance)], feedback)
    if rate:
        feedback = (
            "You left out the rate. "
            "Each symbol has only $R\\,E_b$ of energy, so it is noisier than you assumed."
        )
        yield build_numeric_mistake("left-out-the-rate", [2 * y / compute_noise_variance(level, 1)], feedback)
        feedback = (
            f"You used ${format_number(level)}$ as the ratio. "
            f"It is in decibels, so the ratio is $10^{{{format_number(level / 10)}}}$."
        )
        yield build_numeric_mistake("kept-the-decibels", [4 * rate * level * y], feedback)
