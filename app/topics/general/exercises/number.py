"""A numeric exercise whose formula the author writes."""

from typing import Literal, override

from pydantic import Field

from ....common.errors import error_path
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....markup.formula import Formula
from ....markup.notation import format_number, format_plain_number
from ....markup.settings import Id, Prose, Settings


class MistakeSettings(Settings):
    """A wrong answer that the author expects."""

    answer: Formula
    """The formula that the mistaken student works out."""
    feedback: Prose
    """What that student is told."""
    id: Id | None = None
    """A name for the mistake in reports, such as flipped-sign."""


class NumberExercise(Exercise):
    """A question whose answer is one number."""

    type: Literal["number"] = "number"
    prompt: Prose
    """What the student is asked."""
    answer: Formula
    """The right answer: a number, or a formula in the parameters and the engine's quantities."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off an answer may be: absolute, or relative with %."""
    mistakes: list[MistakeSettings] = Field(default_factory=list)
    """Wrong answers to recognise."""

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        with error_path("answer"):
            answer = context.evaluate_scalar(self.answer)
        answer_key = NumbersKey(
            right=(answer,), tolerance=self.tolerance, mistakes=self._build_mistakes(context)
        )
        # The solution has the fewest digits, from 4, that are graded as correct.
        digit_count = next(
            count
            for count in range(4, 18)
            if answer_key.grade_answer([format_plain_number(answer, count)]).correct
        )
        solution = f"The answer is ${format_number(answer, digit_count)}$."
        return Problem(prompt="", answer_key=answer_key, solution=solution)

    def _build_mistakes(self, context: EvaluationContext) -> tuple[NumericMistake, ...]:
        mistakes = []
        for index, settings in enumerate(self.mistakes):
            with error_path("mistakes", index, "answer"):
                value = context.evaluate_scalar(settings.answer)
            mistake_id = settings.id or f"mistake-{index + 1}"
            mistakes.append(NumericMistake(id=mistake_id, feedback=settings.feedback, values=(value,)))
        return tuple(mistakes)
