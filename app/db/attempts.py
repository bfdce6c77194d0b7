"""Queries for a learner's problem instances, hint requests and attempts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, bindparam, exists, select

from . import tables
from .database import insert_if_absent
from .learners import SAME_OWNER_LEARNER_IDS, get_or_create_owner
from .tables import assigned, attempts, hints, learners, problems, sittings, verdicts

_later_verdicts = verdicts.alias()
# Joins an attempt to its latest grading result, since a regrade appends another.
LATEST_RESULT_CONDITION = (verdicts.c.attempt_id == attempts.c.id) & ~exists().where(
    _later_verdicts.c.attempt_id == verdicts.c.attempt_id, _later_verdicts.c.id > verdicts.c.id
)


class Attempt(NamedTuple):
    """A raw answer, the help used before it, and its latest grading result."""

    raw: Sequence[str]
    hints: int  # help requests before it, including "Show the answer"
    revealed: bool
    time: datetime
    score: float
    mistake: str | None


class HintUsage(NamedTuple):
    """A request for hint `level`, counted from 1. With `revealed`, it showed the worked answer."""

    level: int
    revealed: bool
    time: datetime


@dataclass
class ProblemInstance:
    """One problem given to one learner. `exercise` is `lesson/id`, and `problem_id` the digest of `body`."""

    id: str
    exercise: str
    revision: str
    problem_id: str
    body: dict[str, Any]
    created: datetime
    test_id: str | None = None
    position: int = 0
    item_id: str | None = None  # the assignment item, if it is assigned
    hints: list[HintUsage] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def is_revealed(self) -> bool:
        """Whether its worked answer was shown."""
        return any(hint.revealed for hint in self.hints)

    @property
    def is_solved(self) -> bool:
        """Whether it was answered correctly before its answer was revealed."""
        return any(attempt.score == 1 and not attempt.revealed for attempt in self.attempts)

    @property
    def is_solved_first_try(self) -> bool:
        """Whether the first attempt was correct, without hints."""
        if not self.attempts:
            return False
        first = self.attempts[0]
        return first.score == 1 and not (first.hints or first.revealed)

    @property
    def activity_times(self) -> list[datetime]:
        """The times of its attempts and hint requests, unsorted."""
        return [attempt.time for attempt in self.attempts] + [hint.time for hint in self.hints]


class _HistoryQueries(NamedTuple):
    instances: Executable
    hints: Executable
    attempts: Executable


def _build_history_queries(*conditions: ColumnElement[bool]) -> _HistoryQueries:
    instance_query = select(
        *sittings.c["id", "exercise", "revision", "problem_id"],
        problems.c.body,
        *sittings.c["created", "test_id", "position"],
        assigned.c.item_id,
    ).select_from(sittings.join(problems).outerjoin(assigned))
    hint_query = select(*hints.c["sitting_id", "level", "revealed", "created"]).join_from(sittings, hints)
    attempt_query = select(
        *attempts.c["id", "sitting_id", "raw", "hints", "revealed", "created"],
        *verdicts.c["score", "mistake"],
    ).select_from(sittings.join(attempts).join(verdicts))
    return _HistoryQueries(
        instances=instance_query.where(*conditions).order_by(sittings.c.created, sittings.c.position),
        hints=hint_query.where(*conditions).order_by(hints.c.level),
        attempts=attempt_query.where(*conditions).order_by(attempts.c.id, verdicts.c.id),
    )


_HAS_SAME_OWNER = sittings.c.learner_id.in_(SAME_OWNER_LEARNER_IDS)
_LEARNER_QUERIES = _build_history_queries(_HAS_SAME_OWNER)
# Concatenating "" disables the index on `exercise`, which matches far more rows than the learner's index.
_LEARNER_EXERCISE_QUERIES = _build_history_queries(
    _HAS_SAME_OWNER, (sittings.c.exercise + "").in_(bindparam("exercises", expanding=True))
)
_OWNER_QUERIES = _build_history_queries(
    sittings.c.learner_id.in_(select(learners.c.id).where(learners.c.owner_id == bindparam("owner")))
)


def list_learner_instances(
    connection: Connection, learner_id: str, record_keys: Collection[str] | None = None
) -> list[ProblemInstance]:
    """Return the instances of a learner's owner, oldest first, optionally only those under `record_keys`."""
    queries = _LEARNER_QUERIES if record_keys is None else _LEARNER_EXERCISE_QUERIES
    return _load_problem_instances(
        connection, queries, {"learner": learner_id, "exercises": list(record_keys or ())}
    )


def list_owner_instances(connection: Connection, owner_id: str) -> list[ProblemInstance]:
    """Return the instances of an owner or an account, oldest first."""
    return _load_problem_instances(connection, _OWNER_QUERIES, {"owner": owner_id})


def _load_problem_instances(
    connection: Connection, queries: _HistoryQueries, parameters: Mapping[str, Any]
) -> list[ProblemInstance]:
    instances = {row.id: ProblemInstance(*row) for row in connection.execute(queries.instances, parameters)}
    if not instances:
        return []
    # The later queries may return rows of instances that were inserted after the first one.
    for instance_id, *hint_values in connection.execute(queries.hints, parameters):
        if instance_id in instances:
            instances[instance_id].hints.append(HintUsage(*hint_values))
    # A regraded attempt has several rows, and the last has its current result.
    latest_rows = {row.id: row for row in connection.execute(queries.attempts, parameters)}
    for _, instance_id, *attempt_values in latest_rows.values():
        if instance_id in instances:
            instances[instance_id].attempts.append(Attempt(*attempt_values))
    return list(instances.values())


def insert_problem_instance(connection: Connection, learner_id: str, instance: ProblemInstance) -> None:
    """Insert `instance` unless it exists, with any missing learner, problem and practice test."""
    get_or_create_owner(connection, learner_id, instance.created)
    insert_if_absent(connection, problems, id=instance.problem_id, body=instance.body)
    if instance.test_id:
        insert_if_absent(
            connection, tables.tests, id=instance.test_id, learner_id=learner_id, created=instance.created
        )
    insert_if_absent(
        connection,
        sittings,
        id=instance.id,
        learner_id=learner_id,
        exercise=instance.exercise,
        revision=instance.revision,
        problem_id=instance.problem_id,
        test_id=instance.test_id,
        position=instance.position,
        created=instance.created,
    )


def insert_hint_usage(connection: Connection, instance: ProblemInstance, hint: HintUsage) -> None:
    """Insert `hint` and append it to `instance.hints`, unless its level is already stored."""
    if insert_if_absent(
        connection, hints, sitting_id=instance.id, level=hint.level, revealed=hint.revealed, created=hint.time
    ):
        instance.hints.append(hint)


def insert_grading_result(
    connection: Connection, attempt_id: int, score: float, mistake: str | None, time: datetime
) -> None:
    """Append a grading result, which supersedes the attempt's earlier ones."""
    connection.execute(
        verdicts.insert(), {"attempt_id": attempt_id, "score": score, "mistake": mistake, "created": time}
    )


def insert_attempt(connection: Connection, instance: ProblemInstance, token: str, attempt: Attempt) -> None:
    """Insert `attempt` and append it to `instance.attempts`, unless `token` has been used there."""
    attempt_id = insert_if_absent(
        connection,
        attempts,
        sitting_id=instance.id,
        token=token,
        raw=list(attempt.raw),
        hints=attempt.hints,
        revealed=attempt.revealed,
        created=attempt.time,
    )
    if attempt_id:
        insert_grading_result(connection, attempt_id, attempt.score, attempt.mistake, attempt.time)
        instance.attempts.append(attempt)
