"""Queries that count and list a class's attempts. They exclude the playground's quiz."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, func, select

from .attempts import LATEST_RESULT_CONDITION
from .tables import accounts, assigned, attempts, hints, learners, problems, sittings, verdicts

_ACCOUNT_ATTEMPTS = (
    accounts.join(learners, learners.c.owner_id == accounts.c.id).join(sittings).join(attempts)
)
_GRADED_ATTEMPTS = _ACCOUNT_ATTEMPTS.join(verdicts, LATEST_RESULT_CONDITION)
_IS_IN_LESSON = func.substr(sittings.c.exercise, 1, 1) != "~"  # the playground's keys begin with "~"


class AttemptRecord(NamedTuple):
    """One attempt, with its student, its problem instance and its latest grading result."""

    id: int
    student_id: str
    name: str
    login: str
    exercise: str
    instance_id: str
    item_id: str | None
    raw: Sequence[str]
    hints: int  # help requests before it, including "Show the answer"
    hint_count: int  # the same, excluding "Show the answer"
    revealed: bool
    time: datetime
    score: float
    mistake: str | None


class StudentActivity(NamedTuple):
    """The number of a student's attempts, and the time of the latest."""

    attempt_count: int
    last_attempt_time: datetime


# 1 if an attempt's help requests include "Show the answer". `attempts.revealed` does not say this,
# because it is also set when the answer was shown in another instance.
_REVEAL_COUNT = (
    select(func.count())
    .where(hints.c.sitting_id == attempts.c.sitting_id, hints.c.level <= attempts.c.hints, hints.c.revealed)
    .correlate(attempts)
    .scalar_subquery()
)
_RECORD_QUERY = (
    select(
        attempts.c.id,
        accounts.c.id,
        accounts.c.name,
        accounts.c.login,
        sittings.c.exercise,
        sittings.c.id,
        assigned.c.item_id,
        attempts.c.raw,
        attempts.c.hints,
        attempts.c.hints - _REVEAL_COUNT,
        attempts.c.revealed,
        attempts.c.created,
        verdicts.c.score,
        verdicts.c.mistake,
    )
    .select_from(_GRADED_ATTEMPTS.outerjoin(assigned, assigned.c.sitting_id == sittings.c.id))
    .order_by(attempts.c.id)
)


def count_attempts_by_mistake(
    connection: Connection, class_id: str, since: datetime | None, record_keys: Collection[str] | None
) -> Iterable[Sequence[Any]]:
    """Count the attempts of a class's enrolled students, optionally from `since` and under `record_keys`.

    Returns:
        Rows of (student id, record key, mistake id, wrong count, solved count, id of the last wrong
        attempt or 0).
    """
    is_wrong = verdicts.c.score < 1
    wrong_count = func.count(case((is_wrong, 1)))
    solved_count = func.count(case(((verdicts.c.score == 1) & ~attempts.c.revealed, 1)))
    last_wrong_id = func.coalesce(func.max(case((is_wrong, attempts.c.id))), 0)
    group = (accounts.c.id, sittings.c.exercise, verdicts.c.mistake)
    query = (
        select(*group, wrong_count, solved_count, last_wrong_id)
        .select_from(_GRADED_ATTEMPTS)
        .where(accounts.c.class_id == class_id, accounts.c.removed.is_(None), _IS_IN_LESSON)
        .group_by(*group)
    )
    if since:
        query = query.where(attempts.c.created >= since)
    if record_keys is not None:
        query = query.where(sittings.c.exercise.in_(record_keys))
    return connection.execute(query)


def _find_attempt_records(connection: Connection, *conditions: ColumnElement[bool]) -> list[AttemptRecord]:
    return list(map(AttemptRecord._make, connection.execute(_RECORD_QUERY.where(*conditions)).all()))


def get_attempt_records(connection: Connection, attempt_ids: Collection[int]) -> dict[int, AttemptRecord]:
    """Return the records of `attempt_ids` by id, omitting those that have been erased."""
    return {record.id: record for record in _find_attempt_records(connection, attempts.c.id.in_(attempt_ids))}


def iter_class_attempts(connection: Connection, class_id: str) -> Iterator[AttemptRecord]:
    """Yield every attempt of a class, including removed students'. One query per student bounds memory."""
    student_ids = connection.scalars(select(accounts.c.id).where(accounts.c.class_id == class_id)).all()
    for student_id in student_ids:
        yield from _find_attempt_records(connection, accounts.c.id == student_id, _IS_IN_LESSON)


def list_item_attempts(connection: Connection, class_id: str, item_id: str) -> list[AttemptRecord]:
    """Return the students' attempts at an assignment item, oldest first. Staff previews are excluded."""
    return _find_attempt_records(connection, accounts.c.class_id == class_id, assigned.c.item_id == item_id)


def get_problem_bodies(connection: Connection, instance_ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """Return the stored problem of each instance, by instance id."""
    query = select(sittings.c.id, problems.c.body).join_from(sittings, problems)
    return dict(connection.execute(query.where(sittings.c.id.in_(instance_ids))).all())


def get_student_activity(connection: Connection, class_id: str) -> dict[str, StudentActivity]:
    """Return the activity of each student who has an attempt, by account id."""
    query = (
        select(accounts.c.id, func.count(), func.max(attempts.c.created))
        .select_from(_ACCOUNT_ATTEMPTS)
        .where(accounts.c.class_id == class_id, _IS_IN_LESSON)
        .group_by(accounts.c.id)
    )
    rows = connection.execute(query)
    return {student_id: StudentActivity(count, last_time) for student_id, count, last_time in rows}
