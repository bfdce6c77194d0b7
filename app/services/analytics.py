"""Class analytics: which students are stuck on which exercises, and the most frequent mistakes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import batched
from typing import Any, NamedTuple

from sqlalchemy import Connection

from ..course.course import Course
from ..db import assignments, reports
from ..db.attempt_limits import find_exhausted_items
from ..db.reports import AttemptRecord
from ..exercises.answer_keys.numbers import NumbersKey
from ..exercises.mastery import STUCK_FAILURE_COUNT
from ..markup import notation
from .exercise_lookup import GradableBlock, find_exercise_block, find_gradable_block
from .variants import load_answer_key

MAX_STUCK_ROWS = 24
MAX_TOP_MISTAKES = 5
QUERY_BATCH_SIZE = 10_000  # ids in one query, which is within both databases' parameter limits


@dataclass
class MistakeSummary:
    """One mistake in one exercise. `latest_attempt_ids` has each student's last attempt that made it."""

    topic: GradableBlock
    mistake: str | None
    latest_attempt_ids: dict[str, int] = field(default_factory=dict)

    @property
    def student_count(self) -> int:
        """The number of students who made the mistake."""
        return len(self.latest_attempt_ids)


@dataclass
class ExerciseStatistics:
    """A class's results on one exercise."""

    topic: GradableBlock
    # By student id, with an entry for every student who attempted the exercise.
    wrong_attempt_counts: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    solved_student_ids: set[str] = field(default_factory=set)
    mistakes: dict[str | None, MistakeSummary] = field(default_factory=dict)
    # Students who used all attempts in an assignment without solving the exercise there.
    exhausted_student_ids: set[str] = field(default_factory=set)

    @property
    def stuck_student_ids(self) -> list[str]:
        """The students who have no attempts left, or who failed repeatedly and have not solved it."""
        return [
            student_id
            for student_id, wrong_count in self.wrong_attempt_counts.items()
            if student_id in self.exhausted_student_ids
            or (wrong_count >= STUCK_FAILURE_COUNT and student_id not in self.solved_student_ids)
        ]

    @property
    def ranked_mistakes(self) -> list[MistakeSummary]:
        """The named mistakes by decreasing student count, followed by the unrecognized ones."""
        return sorted(
            self.mistakes.values(),
            key=lambda summary: (not summary.mistake, -summary.student_count, summary.mistake),
        )

    def get_last_wrong_attempt_id(self, student_id: str) -> int:
        """Return the id of the student's latest wrong attempt."""
        return max(summary.latest_attempt_ids.get(student_id, 0) for summary in self.mistakes.values())


class StuckRow(NamedTuple):
    """A stuck student's latest wrong attempt, with the class's results on that exercise."""

    attempt: AttemptRecord
    statistics: ExerciseStatistics


class _StuckStudent(NamedTuple):
    last_attempt_id: int
    student_id: str
    statistics: ExerciseStatistics


class ClassAnalytics:
    """The statistics of a class's attempts.

    Args:
        connection: Used only during construction.
        course: Resolves the stored exercise keys.
        class_id: The class whose enrolled students are counted.
        since: If given, earlier attempts are omitted.
        record_keys: If given, only attempts under these `lesson/block` keys are counted.
        example_count: The number of attempts to fetch for each mistake.
        stuck_limit: The maximum length of `stuck_rows`, which are the latest first. None lists all.
    """

    def __init__(
        self,
        connection: Connection,
        course: Course,
        class_id: str,
        since: datetime | None = None,
        record_keys: Sequence[str] | None = None,
        example_count: int = 1,
        stuck_limit: int | None = MAX_STUCK_ROWS,
    ) -> None:
        statistics_by_block = _collect_exercise_statistics(connection, course, class_id, since, record_keys)
        _add_exhausted_students(connection, course, class_id, since, statistics_by_block)
        blocks = sorted(statistics_by_block, key=lambda block: _get_course_position(course, block))
        self.exercise_statistics = [statistics_by_block[block] for block in blocks]
        self.active_student_count = len(
            {*statistics.wrong_attempt_counts for statistics in self.exercise_statistics}
        )

        summaries = [*statistics.mistakes.values() for statistics in self.exercise_statistics]
        named = [summary for summary in summaries if summary.mistake]
        self.top_mistakes = sorted(named, key=lambda summary: -summary.student_count)[:MAX_TOP_MISTAKES]

        stuck_students = [
            _StuckStudent(statistics.get_last_wrong_attempt_id(student_id), student_id, statistics)
            for statistics in self.exercise_statistics
            for student_id in statistics.stuck_student_ids
        ]
        self.stuck_student_count = len({stuck.student_id for stuck in stuck_students})
        self.stuck_row_count = len(stuck_students)
        listed_students = sorted(stuck_students, key=lambda stuck: -stuck.last_attempt_id)[:stuck_limit]

        self._example_count = example_count
        attempt_ids = {stuck.last_attempt_id for stuck in listed_students}
        attempt_ids |= {*self._list_example_ids(summary) for summary in summaries}
        self._attempts = _load_attempt_records(connection, attempt_ids)
        self.stuck_rows = [
            StuckRow(self._attempts[stuck.last_attempt_id], stuck.statistics)
            for stuck in listed_students
            if stuck.last_attempt_id in self._attempts
        ]

    def get_example_attempts(self, summary: MistakeSummary) -> list[AttemptRecord]:
        """Return the latest attempts that made a mistake, at most one for each student."""
        attempt_ids = self._list_example_ids(summary)
        return [self._attempts[attempt_id] for attempt_id in attempt_ids if attempt_id in self._attempts]

    def _list_example_ids(self, summary: MistakeSummary) -> list[int]:
        return sorted(summary.latest_attempt_ids.values(), reverse=True)[: self._example_count]


def _collect_exercise_statistics(
    connection: Connection,
    course: Course,
    class_id: str,
    since: datetime | None,
    record_keys: Sequence[str] | None,
) -> dict[GradableBlock, ExerciseStatistics]:
    statistics_by_block: dict[GradableBlock, ExerciseStatistics] = {}
    statistics_by_key: dict[str, ExerciseStatistics | None] = {}  # a renamed block has several keys
    rows = reports.count_attempts_by_mistake(connection, class_id, since, record_keys)
    for student_id, key, mistake_id, wrong_count, solved_count, last_wrong_id in rows:
        if key not in statistics_by_key:
            block = find_gradable_block(course, key)
            statistics_by_key[key] = block and statistics_by_block.setdefault(
                block, ExerciseStatistics(block)
            )
        statistics = statistics_by_key[key]
        if not statistics:
            continue
        statistics.wrong_attempt_counts[student_id] += wrong_count
        if solved_count:
            statistics.solved_student_ids.add(student_id)
        if wrong_count:
            if mistake_id not in statistics.mistakes:
                statistics.mistakes[mistake_id] = MistakeSummary(statistics.topic, mistake_id)
            latest_ids = statistics.mistakes[mistake_id].latest_attempt_ids
            latest_ids[student_id] = max(last_wrong_id, latest_ids.get(student_id, 0))
    return statistics_by_block


def _add_exhausted_students(
    connection: Connection,
    course: Course,
    class_id: str,
    since: datetime | None,
    statistics_by_block: dict[GradableBlock, ExerciseStatistics],
) -> None:
    """Fill `exhausted_student_ids` of each exercise from the class's assignments."""
    blocks_by_item = {}
    for assignment in assignments.list_assignments(connection, class_id):
        for item in assignment.items:
            block = find_exercise_block(course, item.exercise) if item.tries else None
            if block and block in statistics_by_block:
                blocks_by_item[item.id] = block
    revisions = {item_id: block.lesson.revisions[block.block_id] for item_id, block in blocks_by_item.items()}
    for item_id, student_id in find_exhausted_items(connection, revisions, since):
        statistics = statistics_by_block[blocks_by_item[item_id]]
        if statistics.wrong_attempt_counts.get(student_id):  # the row displays the last wrong answer
            statistics.exhausted_student_ids.add(student_id)


def _load_attempt_records(connection: Connection, attempt_ids: Collection[int]) -> dict[int, AttemptRecord]:
    records: dict[int, AttemptRecord] = {}
    for batch in batched(attempt_ids, QUERY_BATCH_SIZE, strict=False):
        records |= reports.get_attempt_records(connection, batch)
    return records


def _get_course_position(course: Course, block: GradableBlock) -> tuple[float, str, int]:
    """Return a sort key that follows the course's order, with unlisted lessons last."""
    lesson = block.lesson
    lesson_number = course.lesson_numbers.get(lesson.id, float("inf"))
    return lesson_number, lesson.id, list(lesson.anchors).index(block.block_id)


def format_correct_answer(body: dict[str, Any]) -> list[str]:
    """Return the form values of a stored problem's own answer key, even if the exercise has changed."""
    answer_key = load_answer_key(body)
    answer = answer_key.get_correct_answer()
    if isinstance(answer_key, NumbersKey):
        return [notation.format_plain_number(float(text)) for text in answer]
    return answer
