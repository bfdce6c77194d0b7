"""A multiple-choice exercise whose options the author writes."""

from random import Random
from typing import Any, ClassVar, Literal, Self, override

from pydantic import Field, model_validator

from ....common.errors import InputError
from ....exercises.answer_keys.selections import ChoiceKey, ChoiceOption
from ....exercises.base import Exercise, Problem, ProblemParameters, compute_json_digest
from ....exercises.context import EvaluationContext
from ....markup.settings import Id, Prose, Settings


class OptionSettings(Settings):
    """One option."""

    text: Prose
    """What the student reads."""
    correct: bool = False
    """Whether this option is right."""
    feedback: Prose | None = None
    """What a student who chooses it is told."""
    id: Id | None = None
    """A name for the option. With one, a right option can be reworded and students keep their credit."""

    @property
    def key(self) -> str:
        """The stored identifier: a digest of `id`, or else of `text` with its whitespace normalized."""
        return compute_json_digest(self.id or " ".join(self.text.split()))[:10]


class ChoiceExercise(Exercise):
    """A question with one right option, or several."""

    ungraded_keys: ClassVar[frozenset[str]] = Exercise.ungraded_keys | {"shuffle"}

    type: Literal["choice"] = "choice"
    prompt: Prose
    """What the student is asked."""
    options: list[OptionSettings] = Field(min_length=2)
    """The options. If more than one is correct, the student must tick all of those."""
    several: bool = False
    """Show tick boxes even if just one option is correct."""
    shuffle: bool = False
    """Give each learner the options in another order."""

    @model_validator(mode="after")
    def _validate_options(self) -> Self:
        if not any(option.correct for option in self.options):
            raise InputError(
                "No option is right. Add `correct: true` to one.",
                code="no-correct-option",
                key_path=("options",),
            )
        keys = [option.key for option in self.options]
        for index, key in enumerate(keys):
            if key in keys[:index]:
                raise InputError(
                    "This option repeats an earlier one. Reword or remove it.",
                    code="duplicate-option",
                    key_path=("options", index),
                )
        return self

    @property
    @override
    def depends_on_seed(self) -> bool:
        return self.is_randomized or self.shuffle

    @override
    def dump_graded_fields(self) -> dict[str, Any]:
        correct_keys = sorted(option.key for option in self.options if option.correct)
        return super().dump_graded_fields() | {"options": correct_keys}

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        keys = [option.key for option in self.options]
        order = rng.sample(keys, len(keys)) if self.shuffle else []
        return super().draw_parameters(context, rng).model_copy(update={"focus": tuple(order)})

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        # An option that is not in the stored order, because it was added or reworded, goes last.
        positions = {key: index for index, key in enumerate(parameters.focus)}
        options = sorted(self.options, key=lambda option: positions.get(option.key, len(positions)))
        correct_options = [option for option in options if option.correct]
        allows_multiple = self.several or len(correct_options) > 1
        items = tuple(
            ChoiceOption(
                key=option.key,
                text=option.text,
                correct=option.correct,
                mistake=f"option-{option.id or option.key}",
                feedback=option.feedback or "",
            )
            for option in options
        )
        return Problem(
            prompt="",
            answer_key=ChoiceKey(items=items, several=allows_multiple),
            solution="\n\n".join(f"✓ {option.text}\n\n{option.feedback or ''}" for option in correct_options),
            note="Tick all that apply." if allows_multiple else "",
        )
