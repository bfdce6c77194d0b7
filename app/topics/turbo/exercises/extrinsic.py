"""An exercise on the extrinsic LLRs that one decoder of a turbo code passes to the other."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal, override

import numpy as np
from pydantic import Field

from ....engine.graphs.discrete import Table
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number, format_operand, format_vector

LLR_COMPONENTS = ("channel", "prior", "extrinsic")
HALF_STEP_VALUES = [k / 2 for k in range(-6, 7) if k]


class ExtrinsicExercise(Exercise):
    """From one turbo decoder's inputs and posteriors, the student computes the other's priors."""

    type: Literal["extrinsic"] = "extrinsic"
    decoder: int = Field(2, ge=1, le=2)
    """The decoder that has just run. The first one's values are interleaved, the second's deinterleaved."""
    size: int = Field(4, ge=3, le=6)
    """The number of information bits, from 3 to 6."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off an answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        # These keys are stored. The space prevents a collision with an author's parameters.
        llrs = {
            f"{component} {i}": rng.choice(HALF_STEP_VALUES)
            for component in LLR_COMPONENTS
            for i in range(self.size)
        }
        interleaver = rng.sample(range(self.size), self.size)
        return ProblemParameters(
            values=super().draw_parameters(context, rng).values | llrs, focus=tuple(map(str, interleaver))
        )

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        channel, prior, extrinsic = (
            np.array([parameters.values[f"{component} {i}"] for i in range(self.size)])
            for component in LLR_COMPONENTS
        )
        posterior = channel + prior + extrinsic
        interleaver = np.array(parameters.focus, np.intp)
        permutation = interleaver if self.decoder == 1 else np.argsort(interleaver)
        recipient = 3 - self.decoder
        rows, subtractions = [], []
        for i in range(self.size):
            cells = [f"${format_number(llrs[i])}$" for llrs in (channel, prior, posterior)]
            rows.append(f"| {i + 1} | {' | '.join(cells)} |")
            subtractions.append(
                f"- Step {i + 1}: ${format_number(posterior[i])} - {format_operand(channel[i])} - "
                f"{format_operand(prior[i])} = {format_number(extrinsic[i])}$."
            )
        permutation_hint = (
            f"Decoder {recipient} needs the values of decoder {self.decoder}'s steps "
            f"{', '.join(map(str, permutation + 1))}, in that order."
        )
        return Problem(
            prompt=(
                f"Decoder 1 takes the bits in their natural order, and decoder 2 in the order "
                f"${', '.join(f'u_{i + 1}' for i in interleaver)}$. Decoder {self.decoder} has just run. "
                "Here are its LLRs, at its own steps.\n\n"
                "| Step | Systematic | Prior | Posterior |\n|---|---|---|---|\n" + "\n".join(rows) + "\n\n"
                f"Give the prior LLR that decoder {recipient} receives for each of **its** steps."
            ),
            answer_key=NumbersKey(
                right=tuple(extrinsic[permutation]),
                tolerance=self.tolerance,
                mistakes=tuple(self._iter_mistakes(channel, prior, extrinsic, permutation.tolist())),
                labels=tuple(rf"\text{{Step {i + 1}}}" for i in range(self.size)),
                spoken=tuple(f"Prior LLR at step {i + 1}" for i in range(self.size)),
            ),
            hints=(
                Hint(
                    "The idea",
                    f"Pass on only what is new to decoder {recipient}. "
                    "It has the systematic LLRs already, "
                    "and the priors came from it.",
                ),
                Hint("The rule", "In each row, take the systematic LLR and the prior from the posterior."),
                Hint("The order", permutation_hint),
            ),
            solution=(
                f"The extrinsic values at decoder {self.decoder}'s steps are:\n\n"
                f"{'\n'.join(subtractions)}\n\n"
                f"{permutation_hint} It receives ${format_vector(extrinsic[permutation])}$."
            ),
            note="Each decoder adds the systematic LLR for itself. The values are not scaled.",
        )

    def _iter_mistakes(
        self, channel: Table, prior: Table, extrinsic: Table, permutation: Sequence[int]
    ) -> Iterator[NumericMistake]:
        recipient = f"Decoder {3 - self.decoder}"
        verb = "interleave" if self.decoder == 1 else "deinterleave"
        yield build_numeric_mistake(
            "passed-the-posterior",
            (channel + prior + extrinsic)[permutation].tolist(),
            f"You passed the posteriors. {recipient} would hear its own last message again, and the channel "
            "twice. Take off the prior and the systematic LLR.",
        )
        yield build_numeric_mistake(
            "counted-the-systematic-twice",
            (channel + extrinsic)[permutation].tolist(),
            f"You took off the prior but left in the systematic LLR. {recipient} adds that for itself, so "
            "one sample would count twice.",
        )
        yield build_numeric_mistake(
            "included-own-message",
            (prior + extrinsic)[permutation].tolist(),
            f"You took off the systematic LLR but left in the prior. {recipient} sent that, and would take "
            "its own opinion for new evidence.",
        )
        yield build_numeric_mistake(
            f"did-not-{verb}",
            extrinsic.tolist(),
            f"These are the right values, but you did not {verb} them. {recipient} takes the bits in "
            "another order, so ask which bit each of its steps is about.",
        )
        yield build_numeric_mistake(
            "permuted-the-wrong-way",
            extrinsic[np.argsort(permutation)].tolist(),
            "These are the right values, moved the wrong way through the interleaver. Label each row "
            f"with its bit, then list the bits in the order that {recipient.lower()} takes them.",
        )
