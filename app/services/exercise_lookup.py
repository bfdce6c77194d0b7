"""Resolve a stored `lesson/block` key to a block of the current course."""

from functools import lru_cache
from typing import Any, NamedTuple

from ..course.course import Course
from ..course.lesson import Lesson
from ..exercises.base import Exercise
from ..topics.general.exercises.choice import ChoiceExercise
from .variant_counts import VariantCount, count_variants
from .variants import freeze_parameters, instantiate_problem

UNKNOWN_MISTAKE_LABEL = "Wrong in no known way"


class GradableBlock(NamedTuple):
    """An exercise, or a figure that accepts answers."""

    lesson: Lesson
    block_id: str

    @property
    def key(self) -> str:
        """The `lesson/block` key under which new attempts are stored."""
        return f"{self.lesson.id}/{self.block_id}"

    @property
    def exercise(self) -> Exercise:
        """The exercise. For a figure, this raises `KeyError`."""
        return self.lesson.exercises[self.block_id]

    @property
    def title(self) -> str:
        """The numbered label, followed by the author's title if there is one."""
        anchor = self.lesson.anchors[self.block_id]
        return f"{anchor.label}: {anchor.title}" if anchor.title else anchor.label

    @property
    def has_fixed_numbers(self) -> bool:
        """Whether the exercise has only one variant."""
        return count_variants(self.lesson, self.block_id) == VariantCount(1, is_exact=True)

    @property
    def variant_warning(self) -> str:
        """The label that warns that students could share answers, or "" if there are enough variants."""
        if self.has_fixed_numbers:
            return "fixed numbers"
        count = count_variants(self.lesson, self.block_id)
        if count is None:
            return ""
        return f"only {count.value} variants" if count.is_exact else f"only about {count.value} variants"

    @property
    def record_keys(self) -> list[str]:
        """The current key and all former keys of the block."""
        return [key for key, block_id in self.lesson.record_keys.items() if block_id == self.block_id]

    @property
    def option_texts(self) -> dict[str, str]:
        """The Markdown of a choice's options, by option key and by mistake id. Empty for other blocks."""
        exercise = self.lesson.exercises.get(self.block_id)
        if not isinstance(exercise, ChoiceExercise):
            return {}
        texts: dict[str, str] = {}
        for option in exercise.options:
            texts[option.key] = option.text
            texts[f"option-{option.id or option.key}"] = option.text
        return texts

    def get_current_body(self, body: dict[str, Any]) -> dict[str, Any]:
        """Return a stored problem with its current answer key, or unchanged if it cannot be rebuilt."""
        try:
            parameters = freeze_parameters(body["draw"])
            return instantiate_problem(self.lesson, self.block_id, parameters).stored_data
        except ValueError, LookupError:  # a figure, or an exercise whose parameters were never drawn
            return body

    def format_mistake(self, mistake_id: str | None) -> str:
        """Return the label of a mistake in reports. `mistake_id` is None for an unrecognized one."""
        if not mistake_id:
            return UNKNOWN_MISTAKE_LABEL
        return "Chose a wrong option" if self.option_texts else mistake_id.replace("-", " ").capitalize()


@lru_cache(maxsize=4096)
def find_gradable_block(course: Course, key: str) -> GradableBlock | None:
    """Return the block whose attempts are stored under `key`, following renames and moves."""
    lesson_id = key.partition("/")[0]
    # A lesson's current id takes precedence over another lesson's former id.
    for source in sorted(course.sources.values(), key=lambda source: source.id != lesson_id):
        if lesson_id not in (source.id, *source.outline.former_lesson_ids):
            continue
        if source.lesson and key in source.lesson.record_keys:
            return GradableBlock(source.lesson, source.lesson.record_keys[key])
    return None


def find_exercise_block(course: Course, key: str) -> GradableBlock | None:
    """Return the block that `key` resolves to, if it is an exercise."""
    block = find_gradable_block(course, key)
    return block if block and block.block_id in block.lesson.exercises else None
