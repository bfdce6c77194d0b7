"""Choose the target of the home page's main button for a learner."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from ..course.course import Course
from ..course.source import LessonSource
from ..exercises.base import Exercise
from ..markup.blocks import Block
from .progress import LessonProgress


class NextStep(NamedTuple):
    """An exercise to continue with or, if `exercise_id` is empty, a lesson to start."""

    source: LessonSource
    exercise_id: str = ""


class _Activity(NamedTuple):
    time: datetime
    block_id: str
    lesson_id: str


def find_next_step(course: Course, progress_by_lesson: Mapping[str, LessonProgress]) -> NextStep | None:
    """Return the next unsolved exercise of the lessons that the learner has started, most recent first.

    If those are all finished, return the next lesson to start, or None at the end of the course.
    """
    activities = sorted(filter(None, map(_get_latest_activity, progress_by_lesson.values())), reverse=True)
    for activity in activities:
        if exercise_id := _find_unsolved_exercise(progress_by_lesson[activity.lesson_id], activity.block_id):
            return NextStep(course.sources[activity.lesson_id], exercise_id)

    started_ids = [activity.lesson_id for activity in activities]
    sources = course.ordered_sources
    # Lesson numbers start at 1, so the latest lesson's number is the index of its successor.
    start_index = course.lesson_numbers.get(started_ids[0], 0) if started_ids else 0
    for offset, source in enumerate(sources[start_index:] + sources[:start_index]):
        # Reading leaves no record, so a lesson without exercises is offered only as the direct successor.
        is_successor = offset == 0 and start_index < len(sources)
        if source.id not in started_ids and (is_successor or _has_exercises(source)):
            return NextStep(source)
    return None


def _has_exercises(source: LessonSource) -> bool:
    """Decide from the outline, so that the home page loads no lesson."""
    block_types = (Block.subclasses_by_type.get(anchor.type, Block) for anchor in source.outline.anchors)
    return any(issubclass(block_type, Exercise) for block_type in block_types)


def _get_latest_activity(progress: LessonProgress) -> _Activity | None:
    """Return when and at which block the learner last worked on the lesson's own page.

    Assignments and practice tests do not count: they use lessons that the learner may never have opened.
    """
    activities = []
    for block_id, instances in progress.instances.items():
        for instance in instances.values():
            if not instance.item_id and not instance.test_id:
                activities += [
                    _Activity(time, block_id, progress.lesson.id) for time in instance.activity_times
                ]
    return max(activities, default=None)


def _find_unsolved_exercise(progress: LessonProgress, first_block_id: str) -> str | None:
    """Search from a block to the end of the lesson, and then from its beginning."""
    block_ids = list(progress.lesson.anchors)
    index = block_ids.index(first_block_id)
    for block_id in block_ids[index:] + block_ids[:index]:
        if block_id in progress.lesson.exercises and not progress.is_solved(block_id):
            return block_id
    return None
