"""Exam preparation: a practice test across lessons, and a summary of the learner's own mistakes."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from random import Random
from typing import NamedTuple

from ..common.errors import InputError
from ..course.course import Course
from ..course.lesson import Lesson
from ..db import attempts
from ..db.attempts import ProblemInstance
from ..db.database import Database
from ..exercises.answer_keys.base import GradingResult, UnreadableAnswerError
from ..exercises.base import Problem, compute_json_digest
from .practice import ExerciseView, PracticeService, get_current_time, restore_problem
from .progress import LessonProgress, build_course_progress

PRACTICE_TEST_LENGTH = 10
_AUTHORED_EXERCISE_TYPES = ("choice", "number")  # their mistake ids are unique only within one exercise


def create_practice_test(database: Database, learner_id: str, lessons: Sequence[Lesson]) -> str:
    """Store a new test and return its id. Lessons and skills alternate, and weak or due skills come first."""
    test_id = secrets.token_hex(16)
    rng = Random(test_id)
    services = [PracticeService(database, learner_id, lesson) for lesson in lessons]
    rng.shuffle(services)
    queues = []
    for service in services:
        queues.append([(service, exercise_id) for exercise_id in _rank_exercises(service.progress, rng)])
    selected = _interleave_queues(queues)[:PRACTICE_TEST_LENGTH]
    if not selected:
        raise InputError("Choose at least one lesson that has exercises.", code="no-exercises-selected")
    rng.shuffle(selected)

    instances = []
    for position, (service, exercise_id) in enumerate(selected):
        instance = service.create_instance(exercise_id, compute_json_digest([test_id, position]))
        instances.append(replace(instance, test_id=test_id, position=position))
    with database.begin_transaction() as connection:
        for instance in instances:
            attempts.insert_problem_instance(connection, learner_id, instance)
    return test_id


def _interleave_queues[T](queues: Sequence[Sequence[T]]) -> list[T]:
    return [item for items in zip_longest(*queues) for item in items if item is not None]


def _rank_exercises(progress: LessonProgress, rng: Random) -> list[str]:
    """Return exercise ids, round-robin by skill. Within a skill, randomized exercises come first."""

    def get_skill_rank(skill_id: str) -> tuple[bool, float]:
        status = progress.get_skill_progress(skill_id).mastery_status
        return status.is_mastered and not status.is_review_due(get_current_time()), rng.random()

    queues = []
    for skill_id in sorted(progress.lesson.skills, key=get_skill_rank):
        exercises = progress.lesson.get_exercises_for_skill(skill_id)
        ranked = sorted(exercises, key=lambda exercise: (not exercise.is_randomized, rng.random()))
        queues.append([exercise.id for exercise in ranked])
    return _interleave_queues(queues)


class PracticeTestProblem(NamedTuple):
    """One problem of a practice test, with the service that handles its submissions."""

    service: PracticeService
    view: ExerciseView


def build_practice_test_views(
    database: Database, learner_id: str, course: Course, history: list[ProblemInstance], test_id: str
) -> list[PracticeTestProblem]:
    """Return a test's problems in order, omitting those whose exercise has changed since."""
    test_instances = [instance for instance in history if instance.test_id == test_id]
    problems = []
    for progress in build_course_progress(course, test_instances).values():
        service = PracticeService(database, learner_id, progress.lesson)
        for exercise_id in progress.lesson.exercises:
            for instance in service.progress.get_current_instances(exercise_id):
                if instance.test_id == test_id:
                    problems.append(PracticeTestProblem(service, service.build_view(exercise_id, instance)))
    return sorted(problems, key=lambda problem: problem.view.instance.position)


class LearnerMistake(NamedTuple):
    """A named mistake, how often it was made, and its latest occurrence. A figure's has no `problem`."""

    title: str
    occurrence_count: int
    problem: Problem | None
    result: GradingResult | None
    raw_answer: Sequence[str]


class _MistakeKey(NamedTuple):
    exercise_id: str  # empty for a built-in mistake, which is counted across the lesson
    mistake_id: str


class _Occurrence(NamedTuple):
    block_id: str
    instance: ProblemInstance
    raw_answer: Sequence[str]


def iter_learner_mistakes(progress: LessonProgress) -> Iterator[LearnerMistake]:
    """Yield the named mistakes that the learner made in one lesson, the most frequent first."""
    lesson = progress.lesson
    groups = _group_mistakes(progress)
    for key in sorted(groups, key=lambda key: -len(groups[key])):
        occurrences = groups[key]
        if key.exercise_id:
            title = lesson.anchors[key.exercise_id].label
        else:
            title = key.mistake_id.replace("-", " ").capitalize()
        in_exercises = [occurrence for occurrence in occurrences if occurrence.block_id in lesson.exercises]
        if not in_exercises:
            yield LearnerMistake(title, len(occurrences), None, None, occurrences[-1].raw_answer)
            continue
        latest = in_exercises[-1]
        problem = restore_problem(lesson, latest.block_id, latest.instance)
        try:
            result = problem.answer_key.grade_answer(latest.raw_answer)
        except UnreadableAnswerError:  # the selected option has since been reworded
            continue
        yield LearnerMistake(title, len(occurrences), problem, result, latest.raw_answer)


def _group_mistakes(progress: LessonProgress) -> dict[_MistakeKey, list[_Occurrence]]:
    groups = defaultdict(list)
    for block_id, instances_by_id in list(progress.instances.items()):
        exercise = progress.lesson.exercises.get(block_id)
        instances = progress.get_current_instances(block_id) if exercise else instances_by_id.values()
        exercise_id = block_id if exercise and exercise.type in _AUTHORED_EXERCISE_TYPES else ""
        for instance in instances:
            for attempt in instance.attempts:
                if attempt.mistake:
                    key = _MistakeKey(exercise_id, attempt.mistake)
                    groups[key].append(_Occurrence(block_id, instance, attempt.raw))
    return groups
