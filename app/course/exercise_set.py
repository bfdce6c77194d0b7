"""Blocks with the models that they use: all that posing and grading a problem needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from ..exercises.base import Exercise
from ..exercises.context import EvaluationContext
from ..figures.base import Figure
from ..markup.blocks import Block
from ..markup.notation import MathMLConverter
from .outline import BlockAnchor
from .settings import Skill


@dataclass(frozen=True, eq=False)
class ExerciseSet:
    """The blocks of a lesson or of a playground quiz. Attempts are stored under `id`."""

    has_page: ClassVar[bool] = False

    id: str
    context: EvaluationContext
    math_converter: MathMLConverter
    blocks: Mapping[BlockAnchor, Block]

    @property
    def former_ids(self) -> Sequence[str]:
        """Earlier values of `id`, under which attempts may be stored."""
        return ()

    @property
    def prerequisite_ids(self) -> Sequence[str]:
        """The ids of the lessons to study first."""
        return ()

    @property
    def declared_skills(self) -> Mapping[str, Skill]:
        """The skills that exercises may name in `skill`, by id."""
        return {}

    @cached_property
    def anchors(self) -> dict[str, BlockAnchor]:
        """The anchor of each block, by id."""
        return {anchor.id: anchor for anchor in self.blocks}

    @cached_property
    def figures(self) -> dict[str, Figure[Any]]:
        """The figures, by id."""
        return {anchor.id: block for anchor, block in self.blocks.items() if isinstance(block, Figure)}

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """The exercises, by id."""
        return {anchor.id: block for anchor, block in self.blocks.items() if isinstance(block, Exercise)}

    @cached_property
    def revisions(self) -> dict[str, str]:
        """The revision of each exercise, by id."""
        return {
            exercise_id: exercise.compute_revision(self.context)
            for exercise_id, exercise in self.exercises.items()
        }

    @cached_property
    def record_keys(self) -> dict[str, str]:
        """The current block id for each `lesson/block` key under which attempts may be stored."""
        current_ids = {
            former_id: exercise_id
            for exercise_id, exercise in self.exercises.items()
            for former_id in exercise.formerly
        }
        current_ids |= {block_id: block_id for block_id in (*self.exercises, *self.figures)}
        return {
            stored_id if "/" in stored_id else f"{lesson_id}/{stored_id}": current_id
            for stored_id, current_id in current_ids.items()
            for lesson_id in (*self.former_ids, self.id)
        }

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """The skills that have an exercise: the declared ones, then one for each exercise without `skill`."""
        skills = {
            skill_id: skill
            for skill_id, skill in self.declared_skills.items()
            if self.get_exercises_for_skill(skill_id)
        }
        for exercise in self.exercises.values():
            if not exercise.skill:
                skills[exercise.skill_id] = Skill(title=exercise.title or self.anchors[exercise.id].label)
        return skills

    def get_exercises_for_skill(self, skill_id: str) -> list[Exercise]:
        """Return the exercises of one skill, in block order."""
        return [exercise for exercise in self.exercises.values() if exercise.skill_id == skill_id]
