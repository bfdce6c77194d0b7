"""Queries for assignments, their items, extensions and score overrides."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, case, delete, func, select, update

from .attempts import LATEST_RESULT_CONDITION
from .database import insert_if_absent
from .passback import enqueue_grade_update
from .tables import assigned, assignments, attempts, extensions, items, overrides, sittings, verdicts


class AssignmentItem(NamedTuple):
    """An exercise, as `lesson/id`, in an assignment. `tries` is the attempt limit, or None."""

    id: str
    exercise: str
    points: float
    tries: int | None


@dataclass(frozen=True)
class Assignment:
    """An assignment. For `late_days` after `due`, a correct answer earns `late_percent` of its points."""

    id: str
    class_id: str
    title: str
    opens: datetime
    due: datetime | None
    late_days: int
    late_percent: int
    withdrawn: bool = False
    items: list[AssignmentItem] = field(default_factory=list)

    @property
    def points(self) -> float:
        """The maximum score."""
        return sum(item.points for item in self.items)


class ScoreOverride(NamedTuple):
    """A staff member's change to an item's score. If `points` is None, it restores the earned points."""

    points: float | None
    reason: str
    author: str
    time: datetime


class AttemptSummary(NamedTuple):
    """An account's attempts at an item, excluding those at revealed variants."""

    attempt_count: int
    solved_at: datetime | None  # the time of the first correct attempt


_ASSIGNMENT_QUERY = select(
    *assignments.c["id", "class_id", "title", "opens", "due", "late_days", "late_percent", "withdrawn"]
).order_by(assignments.c.opens, assignments.c.created)
_ITEM_QUERY = (
    select(*items.c["assignment_id", "id", "exercise", "points", "tries"])
    .where(items.c.position.is_not(None))
    .order_by(items.c.position)
)


def _serialize_assignment(assignment: Assignment) -> dict[str, object]:
    return {
        "id": assignment.id,
        "class_id": assignment.class_id,
        "title": assignment.title,
        "opens": assignment.opens,
        "due": assignment.due,
        "late_days": assignment.late_days,
        "late_percent": assignment.late_percent,
        "withdrawn": assignment.withdrawn,
    }


def _find_assignments(connection: Connection, *conditions: ColumnElement[bool]) -> list[Assignment]:
    rows = connection.execute(_ASSIGNMENT_QUERY.where(*conditions))
    assignments_by_id = {row.id: Assignment(*row) for row in rows}
    item_rows = connection.execute(_ITEM_QUERY.where(items.c.assignment_id.in_(assignments_by_id)))
    for assignment_id, *item_values in item_rows:
        assignments_by_id[assignment_id].items.append(AssignmentItem(*item_values))
    return list(assignments_by_id.values())


def list_assignments(connection: Connection, class_id: str, withdrawn: bool = False) -> list[Assignment]:
    """Return a class's active assignments or, with `withdrawn`, its withdrawn ones, in order of release."""
    return _find_assignments(
        connection, assignments.c.class_id == class_id, assignments.c.withdrawn == withdrawn
    )


def get_assignment(connection: Connection, assignment_id: str) -> Assignment | None:
    """Return the assignment with `assignment_id`, or None."""
    return next(iter(_find_assignments(connection, assignments.c.id == assignment_id)), None)


def get_item_exercise_keys(connection: Connection, assignment_id: str) -> dict[str, str]:
    """Return the exercise key by item id, including the items that were removed from the assignment."""
    query = select(items.c.id, items.c.exercise).where(items.c.assignment_id == assignment_id)
    return dict(connection.execute(query).all())


def lock_assignment(connection: Connection, assignment_id: str) -> None:
    """Block other edits and regrades of the assignment until the transaction ends."""
    query = select(assignments.c.id).where(assignments.c.id == assignment_id)
    connection.execute(query.with_for_update(key_share=True))


def insert_assignment(connection: Connection, assignment: Assignment, now: datetime) -> bool:
    """Insert `assignment` unless its id exists, and return whether it was inserted."""
    if not insert_if_absent(connection, assignments, created=now, **_serialize_assignment(assignment)):
        return False
    _save_assignment_items(connection, assignment)
    return True


def save_assignment(connection: Connection, assignment: Assignment, now: datetime) -> None:
    """Insert `assignment`, or overwrite the one with its id."""
    if not insert_assignment(connection, assignment, now):
        values = _serialize_assignment(assignment)
        connection.execute(update(assignments).where(assignments.c.id == assignment.id).values(values))
        _save_assignment_items(connection, assignment)
        enqueue_grade_update(connection, assignment.id)


def _save_assignment_items(connection: Connection, assignment: Assignment) -> None:
    """Save the items in order. A removed item keeps its row, with a null position."""
    connection.execute(update(items).where(items.c.assignment_id == assignment.id).values(position=None))
    for position, item in enumerate(assignment.items):
        values = {"exercise": item.exercise, "points": item.points, "tries": item.tries, "position": position}
        if not insert_if_absent(connection, items, id=item.id, assignment_id=assignment.id, **values):
            connection.execute(update(items).where(items.c.id == item.id).values(values))


def set_withdrawn(connection: Connection, assignment_id: str, withdrawn: bool) -> None:
    """Withdraw or restore the assignment, and change no other column."""
    connection.execute(
        update(assignments).where(assignments.c.id == assignment_id).values(withdrawn=withdrawn)
    )
    enqueue_grade_update(connection, assignment_id)


def set_extension(connection: Connection, assignment_id: str, account_id: str, due: datetime | None) -> None:
    """Set an account's own due date or, if `due` is None, remove it."""
    connection.execute(delete(extensions).filter_by(assignment_id=assignment_id, account_id=account_id))
    if due:
        insert_if_absent(connection, extensions, assignment_id=assignment_id, account_id=account_id, due=due)
    enqueue_grade_update(connection, assignment_id, account_id)


def get_extensions(
    connection: Connection, assignment_ids: Collection[str], account_id: str | None
) -> dict[tuple[str, str], datetime]:
    """Return the extended due dates by (assignment id, account id), of all accounts if none is given."""
    query = select(extensions).where(extensions.c.assignment_id.in_(assignment_ids))
    if account_id:
        query = query.where(extensions.c.account_id == account_id)
    return {(row.assignment_id, row.account_id): row.due for row in connection.execute(query)}


def insert_override(connection: Connection, item_id: str, account_id: str, override: ScoreOverride) -> None:
    """Append a score override. The earlier ones stay on record."""
    values = {
        "item_id": item_id,
        "account_id": account_id,
        "points": override.points,
        "reason": override.reason,
        "author": override.author,
        "created": override.time,
    }
    connection.execute(overrides.insert(), values)
    assignment_id = connection.execute(
        select(items.c.assignment_id).where(items.c.id == item_id)
    ).scalar_one()
    enqueue_grade_update(connection, assignment_id, account_id)


def get_overrides(
    connection: Connection, item_ids: Collection[str], account_id: str | None
) -> dict[tuple[str, str], list[ScoreOverride]]:
    """Return the overrides, oldest first, by (item id, account id), of all accounts if none is given."""
    query = select(overrides).where(overrides.c.item_id.in_(item_ids)).order_by(overrides.c.id)
    if account_id:
        query = query.where(overrides.c.account_id == account_id)
    history: dict[tuple[str, str], list[ScoreOverride]] = {}
    for row in connection.execute(query):
        override = ScoreOverride(row.points, row.reason, row.author, row.created)
        history.setdefault((row.item_id, row.account_id), []).append(override)
    return history


def summarize_item_attempts(
    connection: Connection, item_ids: Collection[str], account_id: str | None
) -> dict[tuple[str, str], AttemptSummary]:
    """Return the attempt summaries by (item id, account id), of all accounts if none is given."""
    earns_points = (verdicts.c.score == 1) & ~attempts.c.revealed
    query = (
        select(
            assigned.c.item_id,
            assigned.c.account_id,
            func.count(case((~attempts.c.revealed, 1))),
            func.min(case((earns_points, attempts.c.created))),
        )
        .join_from(assigned, attempts, attempts.c.sitting_id == assigned.c.sitting_id)
        .join(verdicts, LATEST_RESULT_CONDITION)
        .where(assigned.c.item_id.in_(item_ids))
        .group_by(assigned.c.item_id, assigned.c.account_id)
    )
    if account_id:
        query = query.where(assigned.c.account_id == account_id)
    return {
        (item_id, student_id): AttemptSummary(attempt_count, solved_at)
        for item_id, student_id, attempt_count, solved_at in connection.execute(query)
    }


def link_instance_to_item(connection: Connection, instance_id: str, item_id: str, account_id: str) -> None:
    """Record that a problem instance belongs to an account's assignment item."""
    insert_if_absent(connection, assigned, sitting_id=instance_id, item_id=item_id, account_id=account_id)


def delete_item_instances(connection: Connection, item_ids: Collection[str], account_id: str) -> None:
    """Delete an account's problem instances of the items, with their hints and attempts."""
    instance_ids = select(assigned.c.sitting_id).where(
        assigned.c.item_id.in_(item_ids), assigned.c.account_id == account_id
    )
    connection.execute(delete(sittings).where(sittings.c.id.in_(instance_ids)))
