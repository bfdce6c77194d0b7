"""Queries for classes and their staff."""

import secrets
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, delete, select, update

from . import accounts, learners, memberships, tables
from .database import insert_if_absent
from .memberships import Membership, Role
from .tables import classes, teachers

# Excludes 0, O, 1, I and L, which are easily confused. A code has about 49 bits of entropy.
JOIN_CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
JOIN_CODE_LENGTH = 10


class CourseClass(NamedTuple):
    """A class of students. `zone` is an IANA time zone name, and `code` is the join code."""

    id: str
    title: str
    zone: str
    code: str
    joinable: bool

    @property
    def tz(self) -> ZoneInfo:
        """The time zone in which its dates are entered and shown."""
        return ZoneInfo(self.zone)

    @property
    def formatted_code(self) -> str:
        """The join code, with a hyphen in the middle."""
        return f"{self.code[:5]}-{self.code[5:]}"


def generate_join_code() -> str:
    """Return a random join code."""
    return "".join(secrets.choice(JOIN_CODE_ALPHABET) for _ in range(JOIN_CODE_LENGTH))


def _find_classes(connection: Connection, *conditions: ColumnElement[bool]) -> list[CourseClass]:
    query = (
        select(*classes.c["id", "title", "zone", "code", "joinable"])
        .where(*conditions)
        .order_by(classes.c.created.desc())
    )
    return list(map(CourseClass._make, connection.execute(query)))


def get_class(connection: Connection, class_id: str) -> CourseClass | None:
    """Return the class with `class_id`, or None."""
    return next(iter(_find_classes(connection, classes.c.id == class_id)), None)


def find_class_by_code(connection: Connection, text: str) -> CourseClass | None:
    """Return the class whose join code is `text`, ignoring case, spaces and punctuation."""
    join_code = "".join(filter(str.isalnum, text.upper()))
    return next(iter(_find_classes(connection, classes.c.code == join_code)), None)


def list_staff_classes(connection: Connection, account_id: str) -> list[CourseClass]:
    """Return the classes in which an account has a role, newest first."""
    class_ids = select(teachers.c.class_id).where(teachers.c.account_id == account_id)
    return _find_classes(connection, classes.c.id.in_(class_ids))


def list_staff_accounts(connection: Connection, class_id: str) -> list[accounts.Account]:
    """Return the instructors and graders of a class."""
    staff_ids = select(teachers.c.account_id).where(teachers.c.class_id == class_id)
    return accounts.find_accounts(connection, tables.accounts.c.id.in_(staff_ids))


def insert_class_if_absent(connection: Connection, course_class: CourseClass, now: datetime) -> bool:
    """Insert a class without staff, unless its id or join code exists. Return whether it was inserted."""
    inserted_id = insert_if_absent(
        connection,
        classes,
        id=course_class.id,
        title=course_class.title,
        zone=course_class.zone,
        code=course_class.code,
        joinable=course_class.joinable,
        created=now,
    )
    return inserted_id is not None


def insert_class(
    connection: Connection,
    title: str,
    zone: str,
    instructor_id: str,
    now: datetime,
    class_id: str | None = None,
) -> CourseClass:
    """Create a class with one instructor. If `class_id` exists, return that class unchanged."""
    course_class = CourseClass(
        class_id or secrets.token_hex(16), title, zone, generate_join_code(), joinable=True
    )
    if insert_class_if_absent(connection, course_class, now):
        memberships.save_membership(connection, course_class.id, instructor_id, Membership(Role.INSTRUCTOR))
    return get_class(connection, course_class.id) or course_class


def update_class(connection: Connection, class_id: str, **values: object) -> None:
    """Set columns of a class. The keywords are column names."""
    connection.execute(update(classes).where(classes.c.id == class_id).values(values))


def lock_class(connection: Connection, class_id: str) -> None:
    """Block other changes to the class and its members until the transaction ends."""
    connection.execute(select(classes.c.id).where(classes.c.id == class_id).with_for_update())


def delete_class(connection: Connection, class_id: str) -> None:
    """Delete a class, with its students' accounts and all their work."""
    lock_class(connection, class_id)
    for account_id in memberships.list_memberships(connection, class_id):
        memberships.delete_membership(connection, class_id, account_id)
    students = accounts.find_accounts(connection, tables.accounts.c.class_id == class_id)
    learners.delete_owners_and_their_work(connection, [student.id for student in students])
    connection.execute(delete(classes).where(classes.c.id == class_id))
