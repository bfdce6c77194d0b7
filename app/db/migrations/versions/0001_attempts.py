"""Create the tables of learners, problem instances and attempts."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _table(name: str, *columns: Any, key: tuple[str, ...] = ("id",), indexed: tuple[str, ...] = ()) -> None:
    op.create_table(name, *columns, sa.PrimaryKeyConstraint(*key, name=f"pk_{name}"))
    for column in indexed:
        op.create_index(f"ix_{name}_{column}", name, [column])


def _column(name: str, kind: Any, *more: Any, nullable: bool = False) -> sa.Column[Any]:
    return sa.Column(name, kind, *more, nullable=nullable)


def _link(
    table: str, parent: str, kind: Any, ondelete: str | None = "CASCADE", nullable: bool = False
) -> sa.Column[Any]:
    key = sa.ForeignKey(f"{parent}s.id", name=f"fk_{table}_{parent}_id", ondelete=ondelete)
    return _column(f"{parent}_id", kind, key, nullable=nullable)


def upgrade() -> None:
    """Apply schema revision 0001."""
    digest = sa.String(32)

    def created() -> sa.Column[Any]:
        return _column("created", sa.DateTime)

    _table(
        "owners",
        _column("id", digest),
        _column("link", digest, nullable=True),
        created(),
        sa.UniqueConstraint("link", name="uq_owners_link"),
    )
    _table(
        "learners",
        _column("id", digest),
        _link("learners", "owner", digest),
        created(),
        indexed=("owner_id",),
    )
    _table("problems", _column("id", digest), _column("body", sa.JSON))
    _table(
        "tests", _column("id", digest), _link("tests", "learner", digest), created(), indexed=("learner_id",)
    )
    _table(
        "sittings",
        _column("id", digest),
        _link("sittings", "learner", digest),
        _column("exercise", sa.Text),
        _column("revision", digest),
        _link("sittings", "problem", digest, ondelete=None),
        _link("sittings", "test", digest, nullable=True),
        _column("position", sa.Integer),
        created(),
        indexed=("learner_id", "exercise", "problem_id", "test_id"),
    )
    _table(
        "hints",
        _link("hints", "sitting", digest),
        _column("level", sa.Integer),
        _column("revealed", sa.Boolean),
        created(),
        key=("sitting_id", "level"),
    )
    _table(
        "attempts",
        _column("id", sa.Integer),
        _link("attempts", "sitting", digest),
        _column("token", digest),
        _column("raw", sa.JSON),
        _column("hints", sa.Integer),
        _column("revealed", sa.Boolean),
        created(),
        sa.UniqueConstraint("sitting_id", "token", name="uq_attempts_sitting_id"),
    )
    _table(
        "verdicts",
        _column("id", sa.Integer),
        _link("verdicts", "attempt", sa.Integer),
        _column("score", sa.Float),
        _column("mistake", sa.Text, nullable=True),
        created(),
        indexed=("attempt_id",),
    )
