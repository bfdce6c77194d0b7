"""The answer key for the output of a shift-register encoder."""

from collections.abc import Sequence
from typing import Literal, override

from .base import GradingResult, identify_mistake
from .selections import ConfigurationKey


class CodewordKey(ConfigurationKey):
    """The output bits of each step. Feedback names the first incorrect step."""

    kind: Literal["codeword"] = "codeword"  # type: ignore[assignment]

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        result = super().grade_answer(raw_answer)
        if result.correct:
            return result
        matching = [mistake for mistake in self.mistakes if mistake.keys == tuple(raw_answer)]
        if mistake := identify_mistake(matching):
            return mistake.build_grading_result()
        step = next(index for index, expected in enumerate(self.accepted[0]) if raw_answer[index] != expected)
        feedback = f"The first slip is at step {step + 1}. Check what the register holds there."
        return GradingResult(False, None, feedback, (step,))
