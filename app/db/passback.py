"""The outbox of grades for an LMS, with one row for each student and line item.

A change only marks a row as due. The score is read when the row is sent, so a delayed delivery is current.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, delete, func, literal, or_, select, tuple_, update
from sqlalchemy.dialects import postgresql, sqlite

from .database import insert_if_absent
from .lti_tables import columns, grades, users
from .tables import UTCDateTime, accounts, assigned, assignments, attempts, items, overrides


class UndeliveredSummary(NamedTuple):
    """A class's undelivered grades. `latest_error` is a sentence, or empty if they are only queued."""

    grade_count: int
    latest_error: str


class OutboxRow(NamedTuple):
    """The delivery state of one student's grade in one line item."""

    line_item_id: str
    account_id: str
    version: int
    changed_at: datetime
    failure_count: int
    score: float | None  # `score`, `max_score` and `timestamp` are those of the latest request
    max_score: float | None
    timestamp: datetime | None
    delivered_at: datetime | None
    error: str | None
    has_submission: bool


class LinkedLineItem(NamedTuple):
    """A column of the LMS's gradebook, and the assignment whose scores it receives."""

    assignment_id: str
    url: str


_OUTBOX_QUERY = select(
    *grades.c["column_id", "account_id", "version", "changed", "tries", "score", "maximum", "stamp"],
    *grades.c["delivered", "error", "submitted"],
)


def enqueue_grade_update(connection: Connection, assignment_id: str, account_id: str | None = None) -> None:
    """Mark a student's grade as due or, if `account_id` is None, that of each student who has started."""
    # The lock keeps `link_line_item` waiting until this change is committed.
    class_query = select(assignments.c.class_id).where(assignments.c.id == assignment_id)
    class_id = connection.scalar(class_query.with_for_update(read=True, key_share=True))
    if not connection.scalar(select(columns.c.id).where(columns.c.assignment_id == assignment_id).limit(1)):
        return
    now = literal(datetime.now(UTC), UTCDateTime)
    changed_rows = (
        select(columns.c.id, users.c.account_id, literal(1), now, now, literal(0))
        .join_from(columns, users, users.c.realm == class_id)
        .where(columns.c.assignment_id == assignment_id)
        .where(users.c.account_id == account_id if account_id else _build_has_started_filter(assignment_id))
        .order_by(columns.c.id, users.c.account_id)  # a fixed lock order prevents deadlocks
    )
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    connection.execute(
        insert(grades)
        .from_select(["column_id", "account_id", "version", "changed", "due", "tries"], changed_rows)
        .on_conflict_do_update(
            index_elements=["column_id", "account_id"],
            set_={"version": grades.c.version + 1, "changed": now, "due": now},
        )
    )


def _build_has_started_filter(assignment_id: str) -> ColumnElement[bool]:
    item_ids = select(items.c.id).where(items.c.assignment_id == assignment_id)
    attempted = select(assigned.c.account_id).join(attempts, attempts.c.sitting_id == assigned.c.sitting_id)
    return or_(
        users.c.account_id.in_(attempted.where(assigned.c.item_id.in_(item_ids))),
        users.c.account_id.in_(select(overrides.c.account_id).where(overrides.c.item_id.in_(item_ids))),
    )


def get_last_attempt_time(connection: Connection, item_ids: list[str], account_id: str) -> datetime | None:
    """Return the time of an account's latest attempt at any of the items, or None if it has none."""
    query = (
        select(func.max(attempts.c.created))
        .join_from(assigned, attempts, attempts.c.sitting_id == assigned.c.sitting_id)
        .where(assigned.c.item_id.in_(item_ids), assigned.c.account_id == account_id)
    )
    return connection.execute(query).scalar()


def summarize_undelivered_grades(connection: Connection, class_id: str) -> UndeliveredSummary:
    """Count the grades that are due, and those that the LMS declined because it has newer ones."""
    student_ids = select(accounts.c.id).where(accounts.c.class_id == class_id, accounts.c.removed.is_(None))
    is_undelivered = grades.c.account_id.in_(student_ids) & or_(
        grades.c.due.is_not(None), grades.c.error.is_not(None)
    )
    latest_error = (
        select(grades.c.error)
        .where(is_undelivered, grades.c.error.is_not(None))
        .order_by(grades.c.tried.desc())
        .limit(1)
    )
    count = connection.scalar(select(func.count()).where(is_undelivered))
    return UndeliveredSummary(count or 0, connection.scalar(latest_error) or "")


def link_line_item(connection: Connection, line_item_id: str, assignment_id: str, url: str) -> None:
    """Send an assignment's scores to a line item from now on, beginning with the existing ones."""
    if (
        connection.scalar(select(columns.c.assignment_id).where(columns.c.id == line_item_id))
        == assignment_id
    ):
        return
    connection.execute(select(assignments.c.id).where(assignments.c.id == assignment_id).with_for_update())
    if not insert_if_absent(connection, columns, id=line_item_id, assignment_id=assignment_id, url=url):
        connection.execute(
            update(columns).where(columns.c.id == line_item_id).values(assignment_id=assignment_id)
        )
    enqueue_grade_update(connection, assignment_id)


def _build_ready_to_send_filter(now: datetime) -> ColumnElement[bool]:
    return and_(grades.c.due <= now, or_(grades.c.held.is_(None), grades.c.held <= now))


def has_ready_rows(connection: Connection, now: datetime) -> bool:
    """Return whether any row is due and not leased. This takes no lock."""
    return (
        connection.scalar(select(grades.c.version).where(_build_ready_to_send_filter(now)).limit(1))
        is not None
    )


def lease_next_row(connection: Connection, now: datetime, lease_end: datetime) -> OutboxRow | None:
    """Lease the row that has been due longest, so that no other process takes it before `lease_end`."""
    query = _OUTBOX_QUERY.where(_build_ready_to_send_filter(now)).order_by(grades.c.due).limit(1)
    values = connection.execute(query.with_for_update(skip_locked=True)).first()
    if not values:
        return None
    row = OutboxRow(*values)
    update_outbox_row(connection, row, held=lease_end)
    return row


def update_outbox_row(
    connection: Connection, row: OutboxRow, *conditions: ColumnElement[bool], **values: object
) -> None:
    """Set columns of `row` if it matches `conditions`. The keywords are column names."""
    primary_key = (grades.c.column_id == row.line_item_id, grades.c.account_id == row.account_id)
    connection.execute(update(grades).where(*primary_key, *conditions).values(values))


def release_lease(
    connection: Connection, row: OutboxRow, lease_end: datetime, due: datetime | None, **values: object
) -> None:
    """Release `row` and set `due` and `values`, unless another process has leased it since.

    A row that changed during the lease keeps its own due time.
    """
    update_outbox_row(connection, row, grades.c.held == lease_end, grades.c.version == row.version, due=due)
    update_outbox_row(connection, row, grades.c.held == lease_end, held=None, **values)


def postpone_platform_rows(
    connection: Connection, platform_id: str, now: datetime, due: datetime, error: str
) -> None:
    """Postpone a platform's ready rows until `due`, so that its outage delays no other platform."""
    is_of_platform = grades.c.account_id.in_(
        select(users.c.account_id).where(users.c.platform_id == platform_id)
    )
    unlocked_keys = (
        select(grades.c.column_id, grades.c.account_id)
        .where(is_of_platform, _build_ready_to_send_filter(now))
        .with_for_update(skip_locked=True)
    )
    connection.execute(
        update(grades)
        .where(tuple_(grades.c.column_id, grades.c.account_id).in_(unlocked_keys.correlate(None)))
        .values(due=due, tries=grades.c.tries + 1, tried=now, error=error)
    )


def get_line_item(connection: Connection, line_item_id: str) -> LinkedLineItem:
    """Return the line item with `line_item_id`, which must exist."""
    row = connection.execute(
        select(columns.c.assignment_id, columns.c.url).where(columns.c.id == line_item_id)
    ).one()
    return LinkedLineItem(row.assignment_id, row.url)


def delete_line_item(connection: Connection, line_item_id: str) -> None:
    """Delete a line item and its outbox rows."""
    connection.execute(delete(columns).where(columns.c.id == line_item_id))
