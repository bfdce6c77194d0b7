"""The exercise on one iteration of density evolution for a regular ensemble on the erasure channel."""

import math
from collections.abc import Iterator
from random import Random
from typing import Annotated, Literal, override

from pydantic import Field

from ....common.errors import error_path
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....markup.notation import format_number
from ....telecom.density import compute_bit_erasure, compute_check_erasure, compute_threshold
from ....telecom.ensembles import Ensemble

NodeDegree = Annotated[int, Field(ge=2, le=12)]


class EvolutionStepExercise(Exercise):
    """The student turns the erasure probability of the bits' messages into the checks', and back."""

    type: Literal["evolution-step"] = "evolution-step"
    degrees: list[tuple[NodeDegree, NodeDegree]] = Field(
        default=[(3, 4), (3, 5), (3, 6), (4, 6), (4, 8)], min_length=1, max_length=20
    )
    """The ensembles to draw from, each as [dv, dc], with degrees from 2 to 12."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off each answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        with error_path("degrees"):
            dv, dc = rng.choice(self.degrees)
            thresholds = {
                pair: compute_threshold(Ensemble.from_regular_degrees(*pair), "bec") for pair in self.degrees
            }
        # Both probabilities are drawn in percent. The channel is below the threshold, so x decreases.
        max_erasure = math.ceil(100 * thresholds[dv, dc]) - 1
        erasure = rng.randint(max_erasure * 3 // 4, max_erasure)
        x = rng.randint(erasure * 2 // 5, erasure * 3 // 4)
        values = {"dv": dv, "dc": dc, "erasure": erasure / 100, "x": x / 100}
        return ProblemParameters(values=super().draw_parameters(context, rng).values | values)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        dv, dc = int(parameters.values["dv"]), int(parameters.values["dc"])
        erasure, x = parameters.values["erasure"], parameters.values["x"]
        ensemble = Ensemble.from_regular_degrees(dv, dc)
        y = compute_check_erasure(ensemble, x)
        next_x = compute_bit_erasure(ensemble, erasure, y)
        check_text = rf"$$y = 1 - {format_number(1 - x)}^{{{dc - 1}}} = {format_number(y)}.$$"
        bit_text = rf"$$x' = {erasure:g} \cdot {format_number(y)}^{{{dv - 1}}} = {format_number(next_x)}.$$"
        return Problem(
            prompt=(
                rf"A long code has bits of degree ${dv}$ and checks of degree ${dc}$. "
                rf"The channel erases with probability $\varepsilon = {erasure:g}$. "
                r"After some iterations, a message from a bit is erased with "
                f"probability $x = {x:g}$. Do one more: "
                "find the erasure probability $y$ of a message from a check, "
                "and then the bits' new value $x'$."
            ),
            answer_key=NumbersKey(
                right=(y, next_x),
                tolerance=self.tolerance,
                mistakes=tuple(_generate_mistakes(dv, dc, erasure, x, y)),
                labels=("y", "x'"),
                spoken=("y, from a check", "new x, from a bit"),
            ),
            hints=(
                Hint(
                    "The idea",
                    "A check knows a bit only if all its *other* inputs are known. "
                    "A bit stays unknown only if the channel and all its *other* checks fail it.",
                ),
                Hint("The rule", r"$y = 1 - (1 - x)^{d_c - 1}$, and then $x' = \varepsilon\, y^{d_v - 1}$."),
                Hint("The check", check_text),
            ),
            solution=(
                f"A check needs all of its {dc - 1} other inputs:\n\n{check_text}\n\n"
                f"A bit fails if the channel does, and so does each of its other checks:\n\n{bit_text}"
            ),
        )


def _generate_mistakes(dv: int, dc: int, erasure: float, x: float, y: float) -> Iterator[NumericMistake]:
    def build_mistake(
        mistake_id: str, feedback: str, y: float, input_count: int = dv - 1, channel: float = erasure
    ) -> NumericMistake:
        return NumericMistake(id=mistake_id, feedback=feedback, values=(y, channel * y**input_count))

    extrinsic_rule = "A message never uses what came in along its own edge, so "
    check_text, bit_text = f"a check has {dc} − 1 inputs", f"a bit hears from {dv} − 1 of its checks"
    yield build_mistake(
        "used-d-for-d-minus-1",
        f"{extrinsic_rule}{check_text}, and {bit_text}.",
        1 - (1 - x) ** dc,
        input_count=dv,
    )
    yield build_mistake("used-d-for-d-minus-1", f"{extrinsic_rule}{check_text}.", 1 - (1 - x) ** dc)
    yield build_mistake(
        "used-d-for-d-minus-1", f"Your $y$ is right. {extrinsic_rule}{bit_text}.", y, input_count=dv
    )
    yield build_mistake(
        "swapped-the-degrees",
        f"You exchanged the degrees. The checks' degree, {dc}, belongs in $y$, and the bits', {dv}, in $x'$.",
        1 - (1 - x) ** (dv - 1),
        input_count=dc - 1,
    )
    yield build_mistake(
        "left-out-the-channel",
        r"Your $y$ is right. "
        r"But a bit that the channel delivered needs no check, so multiply by $\varepsilon$.",
        y,
        channel=1,
    )
    yield build_mistake(
        "used-x-for-the-channel",
        r"Your $y$ is right. The channel's factor is $\varepsilon$ in every iteration, and not the last $x$.",
        y,
        channel=x,
    )
    yield build_mistake(
        "forgot-the-complement",
        "Your $y$ is the probability that the check's message is *known*. Take it from 1.",
        1 - y,
    )
    yield build_mistake(
        "used-the-variable-rule",
        "Your $y$ is the probability that *all* the check's other inputs are erased. "
        "One is enough to silence it.",
        x ** (dc - 1),
    )
