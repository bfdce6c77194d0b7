"""The tables of LTI. A platform is one registration with a learning management system (LMS)."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from .tables import UTCDateTime, make_id_column, metadata


def _make_parent_column(name: str, table: str, primary_key: bool = False, index: bool = False) -> Column[Any]:
    parent = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, parent, nullable=False, primary_key=primary_key, index=index)


def _make_text_columns(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


keys = Table("lti_keys", metadata, make_id_column(), *_make_text_columns("private", "public"))
platforms = Table(
    "lti_platforms",
    metadata,
    make_id_column(),
    *_make_text_columns("name", "issuer", "client_id", "auth_url", "token_url", "keys_url", "zone"),
    Column("deployments", JSON, nullable=False),
    Column("origins", JSON, nullable=False),  # those that may embed its launches in a frame
    UniqueConstraint("name"),
    UniqueConstraint("issuer", "client_id"),
)
logins = Table(
    "lti_logins",
    metadata,
    make_id_column(),
    _make_parent_column("platform_id", "lti_platforms"),
    Column("nonce", String(32), nullable=False),
    Column("expires", UTCDateTime, nullable=False, index=True),
)
courses = Table(
    "lti_courses",
    metadata,
    _make_parent_column("class_id", "classes", primary_key=True),
    _make_parent_column("platform_id", "lti_platforms"),
    *_make_text_columns("deployment", "context"),
    UniqueConstraint("platform_id", "deployment", "context"),
)
users = Table(
    "lti_users",
    metadata,
    _make_parent_column("account_id", "accounts", primary_key=True),
    _make_parent_column("platform_id", "lti_platforms"),
    *_make_text_columns("realm", "sub"),  # `realm` is a student's class id, and empty for staff
    UniqueConstraint("platform_id", "realm", "sub"),
)
picks = Table(
    "lti_picks",  # deep linking requests
    metadata,
    make_id_column(),
    _make_parent_column("class_id", "classes"),
    _make_parent_column("account_id", "accounts"),
    Column("settings", JSON, nullable=False),
    Column("expires", UTCDateTime, nullable=False),
    Column("choice", String(32)),  # its digest; null until the instructor has chosen
)
copies = Table(
    "lti_copies",  # assignments copied for links from another LMS course
    metadata,
    _make_parent_column("class_id", "classes", primary_key=True),
    Column("original", String(32), primary_key=True),  # not a foreign key: its class may be erased
    _make_parent_column("assignment_id", "assignments", index=True),
)
columns = Table(
    "lti_columns",  # line items: the columns of the LMS's gradebook
    metadata,
    make_id_column(),
    _make_parent_column("assignment_id", "assignments", index=True),
    *_make_text_columns("url"),
)
grades = Table(
    "lti_grades",  # the outbox
    metadata,
    _make_parent_column("column_id", "lti_columns", primary_key=True),
    _make_parent_column("account_id", "accounts", primary_key=True, index=True),
    Column("version", Integer, nullable=False),  # incremented whenever the score may have changed
    Column("changed", UTCDateTime, nullable=False),
    Column("due", UTCDateTime, index=True),  # the next delivery; null if there is nothing to send
    Column("held", UTCDateTime),  # the end of the lease of the process that is sending it
    Column("tries", Integer, nullable=False),  # consecutive failures
    Column("score", Float),  # `score`, `maximum` and `stamp` are those of the latest request
    Column("maximum", Float),
    Column("stamp", UTCDateTime),
    Column("tried", UTCDateTime),
    Column("delivered", UTCDateTime),  # when the platform last accepted a score
    Column("error", Text),
    Column("submitted", Boolean, nullable=False, server_default=false()),  # the platform has a submission
)
