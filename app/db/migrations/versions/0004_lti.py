"""Create the tables of LTI launches and grade passback."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

DIGEST = sa.String(32)
PARENTS = {
    "account_id": "accounts",
    "assignment_id": "assignments",
    "class_id": "classes",
    "column_id": "lti_columns",
    "platform_id": "lti_platforms",
}


def _table(
    name: str, columns: dict[str, Any], key: str = "id", indexed: str = "", unique: tuple[str, ...] = ()
) -> None:
    """Create a table. A "?" suffix makes a column nullable. One without a type is a key into `PARENTS`."""
    made: list[Any] = []
    for spelled, kind in columns.items():
        column = spelled.removesuffix("?")
        made.append(sa.Column(column, kind or DIGEST, nullable=spelled != column))
        if not kind:
            target = f"{PARENTS[column]}.id"
            made.append(
                sa.ForeignKeyConstraint([column], [target], f"fk_{name}_{column}", ondelete="CASCADE")
            )
    made += [sa.UniqueConstraint(*each.split(), name=f"uq_{name}_{each.split()[0]}") for each in unique]
    op.create_table(name, *made, sa.PrimaryKeyConstraint(*key.split(), name=f"pk_{name}"))
    for column in indexed.split():
        op.create_index(f"ix_{name}_{column}", name, [column])


def upgrade() -> None:
    """Apply schema revision 0004."""
    text, time, whole = sa.Text, sa.DateTime, sa.Integer
    _table("lti_keys", {"id": DIGEST, "private": text, "public": text})
    _table(
        "lti_platforms",
        {"id": DIGEST, "name": text, "issuer": text, "client_id": text, "auth_url": text, "token_url": text}
        | {"keys_url": text, "zone": text, "deployments": sa.JSON, "origins": sa.JSON},
        unique=("name", "issuer client_id"),
    )
    _table(
        "lti_logins", {"id": DIGEST, "platform_id": None, "nonce": DIGEST, "expires": time}, indexed="expires"
    )
    _table(
        "lti_courses",
        {"class_id": None, "platform_id": None, "deployment": text, "context": text},
        key="class_id",
        unique=("platform_id deployment context",),
    )
    _table(
        "lti_users",
        {"account_id": None, "platform_id": None, "realm": text, "sub": text},
        key="account_id",
        unique=("platform_id realm sub",),
    )
    _table(
        "lti_picks",
        {"id": DIGEST, "class_id": None, "account_id": None, "settings": sa.JSON, "expires": time},
    )
    _table(
        "lti_copies",
        {"class_id": None, "original": DIGEST, "assignment_id": None},
        key="class_id original",
        indexed="assignment_id",
    )
    _table("lti_columns", {"id": DIGEST, "assignment_id": None, "url": text}, indexed="assignment_id")
    _table(
        "lti_grades",
        {"column_id": None, "account_id": None, "version": whole, "changed": time, "due?": time}
        | {"held?": time, "tries": whole, "score?": sa.Float, "maximum?": sa.Float, "stamp?": time}
        | {"tried?": time, "delivered?": time, "error?": text},
        key="column_id account_id",
        indexed="account_id due",
    )
