"""Create the tables of accounts, classes and assignments."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

DIGEST = sa.String(32)
PARENTS = {"class": "classes"}


def _table(name: str, columns: dict[str, Any], *more: Any, key: str = "id", indexed: str = "") -> None:
    """Create a table. A "?" suffix makes a column nullable. One without a type is a foreign key."""
    made = []
    for spelled, kind in columns.items():
        column = spelled.removesuffix("?")
        parent = "owner" if column == "id" else column.removesuffix("_id")
        target = f"{PARENTS.get(parent, parent + 's')}.id"
        link = [] if kind else [sa.ForeignKey(target, name=f"fk_{name}_{column}", ondelete="CASCADE")]
        made.append(sa.Column(column, kind or DIGEST, *link, nullable=spelled != column))
    op.create_table(name, *made, *more, sa.PrimaryKeyConstraint(*key.split(), name=f"pk_{name}"))
    for column in indexed.split():
        op.create_index(f"ix_{name}_{column}", name, [column])


def upgrade() -> None:
    """Apply schema revision 0003."""
    text, time, whole, flag = sa.Text, sa.DateTime, sa.Integer, sa.Boolean
    op.add_column("learners", sa.Column("expires", time))
    _table(
        "classes",
        {"id": DIGEST, "title": text, "zone": text, "code": sa.String(16), "joinable": flag, "created": time},
        sa.UniqueConstraint("code", name="uq_classes_code"),
    )
    _table(
        "accounts",
        {"id": None, "class_id?": None, "login": text, "handle": text, "name": text}
        | {"removed?": time, "password?": text, "created": time},
        sa.UniqueConstraint("class_id", "handle", name="uq_accounts_class_id"),
        indexed="handle",
    )
    only = sa.text("class_id IS NULL")
    op.create_index(
        "ix_accounts_instructors",
        "accounts",
        ["handle"],
        unique=True,
        sqlite_where=only,
        postgresql_where=only,
    )
    _table(
        "teachers", {"class_id": None, "account_id": None}, key="class_id account_id", indexed="account_id"
    )
    _table(
        "tickets",
        {"id": DIGEST, "purpose": text, "class_id?": None, "account_id?": None, "expires": time},
        indexed="class_id account_id expires",
    )
    _table("failures", {"id": DIGEST, "tries": whole, "latest": time}, indexed="latest")
    _table(
        "assignments",
        {"id": DIGEST, "class_id": None, "title": text, "opens": time, "due?": time}
        | {"late_days": whole, "late_percent": whole, "withdrawn": flag, "created": time},
        indexed="class_id",
    )
    _table(
        "items",
        {"id": DIGEST, "assignment_id": None, "exercise": text, "points": sa.Float}
        | {"tries?": whole, "position?": whole},
        indexed="assignment_id",
    )
    _table(
        "assigned",
        {"sitting_id": None, "item_id": None, "account_id": None},
        key="sitting_id",
        indexed="item_id account_id",
    )
    _table(
        "extensions",
        {"assignment_id": None, "account_id": None, "due": time},
        key="assignment_id account_id",
        indexed="account_id",
    )
    _table(
        "overrides",
        {"id": whole, "item_id": None, "account_id": None, "points?": sa.Float}
        | {"reason": text, "author": text, "created": time},
        indexed="item_id account_id",
    )
    op.create_index("ix_sittings_report", "sittings", ["learner_id", "exercise", "id"])
    op.create_index("ix_attempts_report", "attempts", ["sitting_id", "id", "created", "revealed"])
    op.create_index("ix_verdicts_report", "verdicts", ["attempt_id", "id", "score", "mistake"])
