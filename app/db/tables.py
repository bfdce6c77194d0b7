"""The core tables. Attempts and their grading results are append-only, until their owner erases them.

A learner is one browser. An owner is the person behind one or more learners, so merging two browsers
changes one column and no attempt. An account gives an owner a name and a password, and each of its
learners is then one session.

Each variable has the name of its table. These tables have another name in the rest of the code:

    sittings    `ProblemInstance`
    verdicts    the grading results of an `Attempt`
    tests       practice tests
    teachers    `Membership`
    tickets     `OneTimeToken`
    failures    `LoginFailures`
    assigned    the link from a `ProblemInstance` to its `AssignmentItem`
"""

from datetime import UTC, datetime
from typing import Any, override

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
)


class UTCDateTime(TypeDecorator[datetime]):
    """A timezone-aware datetime, stored as naive UTC regardless of the database's time zone."""

    impl = DateTime
    cache_ok = True

    @override
    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    @override
    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def make_id_column() -> Column[str]:
    """Return a primary key column for 32 hexadecimal digits."""
    return Column("id", String(32), primary_key=True)


def make_foreign_key_column(
    table: str, nullable: bool = False, index: bool = True, primary_key: bool = False
) -> Column[Any]:
    """Return a cascading foreign key to `table`, named after its singular: `owner_id` for `owners`."""
    name = "class_id" if table == "classes" else f"{table.removesuffix('s')}_id"
    return Column(
        name,
        ForeignKey(f"{table}.id", ondelete="CASCADE"),
        nullable=nullable,
        index=index,
        primary_key=primary_key,
    )


def make_created_column() -> Column[datetime]:
    """Return the column for a row's creation time."""
    return Column("created", UTCDateTime, nullable=False)


owners = Table(
    "owners", metadata, make_id_column(), Column("link", String(32), unique=True), make_created_column()
)
learners = Table(
    "learners",
    metadata,
    make_id_column(),
    make_foreign_key_column("owners"),
    make_created_column(),
    Column("expires", UTCDateTime),  # when its cookie becomes invalid; null for never
)
problems = Table("problems", metadata, make_id_column(), Column("body", JSON, nullable=False))
tests = Table("tests", metadata, make_id_column(), make_foreign_key_column("learners"), make_created_column())
sittings = Table(
    "sittings",
    metadata,
    make_id_column(),
    make_foreign_key_column("learners"),
    Column("exercise", Text, nullable=False, index=True),
    Column("revision", String(32), nullable=False),
    Column("problem_id", ForeignKey("problems.id"), nullable=False, index=True),
    make_foreign_key_column("tests", nullable=True),
    Column("position", Integer, nullable=False),
    make_created_column(),
)
hints = Table(
    "hints",
    metadata,
    make_foreign_key_column("sittings", primary_key=True, index=False),
    Column("level", Integer, primary_key=True, autoincrement=False),
    Column("revealed", Boolean, nullable=False),
    make_created_column(),
)
attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    make_foreign_key_column("sittings", index=False),
    Column("token", String(32), nullable=False),
    Column("raw", JSON, nullable=False),
    Column("hints", Integer, nullable=False),
    Column("revealed", Boolean, nullable=False),
    make_created_column(),
    UniqueConstraint("sitting_id", "token"),
)
verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Integer, primary_key=True),
    make_foreign_key_column("attempts"),
    Column("score", Float, nullable=False),
    Column("mistake", Text),
    make_created_column(),
)

classes = Table(
    "classes",
    metadata,
    make_id_column(),
    Column("title", Text, nullable=False),
    Column("zone", Text, nullable=False),
    Column("code", String(16), nullable=False, unique=True),
    Column("joinable", Boolean, nullable=False),
    make_created_column(),
)
accounts = Table(
    "accounts",
    metadata,
    Column("id", ForeignKey("owners.id", ondelete="CASCADE"), primary_key=True),
    make_foreign_key_column("classes", nullable=True, index=False),  # null for staff
    Column("login", Text, nullable=False),
    Column("handle", Text, nullable=False, index=True),  # the login without case or spaces
    Column("name", Text, nullable=False),
    Column("removed", UTCDateTime),
    Column("password", Text),
    # The right to create classes without being an instructor of any.
    Column("creates_classes", Boolean, nullable=False, server_default=false()),
    make_created_column(),
    UniqueConstraint("class_id", "handle"),
    Index(
        "ix_accounts_instructors",
        "handle",
        unique=True,
        sqlite_where=text("class_id IS NULL"),
        postgresql_where=text("class_id IS NULL"),
    ),
)
teachers = Table(
    "teachers",
    metadata,
    make_foreign_key_column("classes", primary_key=True, index=False),
    make_foreign_key_column("accounts", primary_key=True),
    Column("role", Text, nullable=False, server_default="instructor"),
    Column("role_source", Text, nullable=False, server_default="manual"),
)
tickets = Table(
    "tickets",
    metadata,
    make_id_column(),
    Column("purpose", Text, nullable=False),
    make_foreign_key_column("classes", nullable=True),
    make_foreign_key_column("accounts", nullable=True),
    Column("expires", UTCDateTime, nullable=False, index=True),
    Column("issuer_id", String(32)),  # the instructor's account, if an instructor issued it
    Column("request_key", String(32)),  # equal for repeats of the request that issued it
    Column("nonce", String(32)),  # with the issuer's cookie, it derives the link's secret
)
failures = Table(
    "failures",
    metadata,
    make_id_column(),
    Column("tries", Integer, nullable=False),
    Column("latest", UTCDateTime, nullable=False, index=True),
)
assignments = Table(
    "assignments",
    metadata,
    make_id_column(),
    make_foreign_key_column("classes"),
    Column("title", Text, nullable=False),
    Column("opens", UTCDateTime, nullable=False),
    Column("due", UTCDateTime),
    Column("late_days", Integer, nullable=False),
    Column("late_percent", Integer, nullable=False),
    Column("withdrawn", Boolean, nullable=False),
    make_created_column(),
)
items = Table(
    "items",
    metadata,
    make_id_column(),
    make_foreign_key_column("assignments"),
    Column("exercise", Text, nullable=False),
    Column("points", Float, nullable=False),
    Column("tries", Integer),  # the attempt limit; null for none
    Column("position", Integer),  # null once it is removed; the row keeps its attempts
)
assigned = Table(
    "assigned",
    metadata,
    make_foreign_key_column("sittings", primary_key=True, index=False),
    make_foreign_key_column("items"),
    make_foreign_key_column("accounts"),
)
extensions = Table(
    "extensions",
    metadata,
    make_foreign_key_column("assignments", primary_key=True, index=False),
    make_foreign_key_column("accounts", primary_key=True),
    Column("due", UTCDateTime, nullable=False),
)
overrides = Table(
    "overrides",
    metadata,
    Column("id", Integer, primary_key=True),
    make_foreign_key_column("items"),
    make_foreign_key_column("accounts"),
    Column("points", Float),  # null restores the earned points
    Column("reason", Text, nullable=False),
    Column("author", Text, nullable=False),
    make_created_column(),
)

# Covering indexes, with which a class's report reads no raw answers.
Index("ix_sittings_report", sittings.c.learner_id, sittings.c.exercise, sittings.c.id)
Index("ix_attempts_report", attempts.c.sitting_id, attempts.c.id, attempts.c.created, attempts.c.revealed)
Index("ix_verdicts_report", verdicts.c.attempt_id, verdicts.c.id, verdicts.c.score, verdicts.c.mistake)
