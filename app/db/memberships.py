"""The role of each staff member in a class, and the right to create classes."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, select, update

from .database import insert_if_absent
from .tables import accounts, teachers


class Role(StrEnum):
    """An instructor has every right in a class. A grader reads its work, overrides and extends."""

    INSTRUCTOR = "instructor"
    GRADER = "grader"


class RoleSource(StrEnum):
    """What granted a role."""

    MANUAL = "manual"  # an instructor or the host; no LTI launch changes it
    LMS = "lms"
    UNCONFIRMED = "unconfirmed"  # migrated from a schema without roles; may be a non-editing teacher


class Membership(NamedTuple):
    """A staff member's role in one class."""

    role: Role
    source: RoleSource = RoleSource.MANUAL

    @property
    def can_manage(self) -> bool:
        """Whether the role permits changing the class and its assignments."""
        return self.role is Role.INSTRUCTOR

    @property
    def is_confirmed_instructor(self) -> bool:
        """Whether the role also permits erasing data and granting access."""
        return self.can_manage and self.source is not RoleSource.UNCONFIRMED


def _build_membership_filter(class_id: str, account_id: str) -> ColumnElement[bool]:
    return (teachers.c.class_id == class_id) & (teachers.c.account_id == account_id)


def list_memberships(connection: Connection, class_id: str) -> dict[str, Membership]:
    """Return the memberships of a class's staff, by account id."""
    query = select(teachers).where(teachers.c.class_id == class_id)
    return {
        row.account_id: Membership(Role(row.role), RoleSource(row.role_source))
        for row in connection.execute(query)
    }


def get_membership(connection: Connection, class_id: str, account_id: str) -> Membership | None:
    """Return the account's membership, or None if it is not on the class's staff."""
    return list_memberships(connection, class_id).get(account_id)


def list_other_instructors(connection: Connection, class_id: str, account_id: str) -> list[Membership]:
    """Return the memberships of the class's instructors, excluding `account_id`."""
    staff = list_memberships(connection, class_id)
    return [member for member_id, member in staff.items() if member.can_manage and member_id != account_id]


def save_membership(connection: Connection, class_id: str, account_id: str, membership: Membership) -> None:
    """Insert a membership, or replace the existing one."""
    values = {"role": membership.role.value, "role_source": membership.source.value}
    if not insert_if_absent(connection, teachers, class_id=class_id, account_id=account_id, **values):
        connection.execute(
            update(teachers).where(_build_membership_filter(class_id, account_id)).values(values)
        )


def delete_membership(connection: Connection, class_id: str, account_id: str) -> None:
    """Remove a staff member. An instructor keeps the right to create classes."""
    membership = get_membership(connection, class_id, account_id)
    if membership and membership.is_confirmed_instructor:
        allow_class_creation(connection, account_id)
    connection.execute(delete(teachers).where(_build_membership_filter(class_id, account_id)))


def allow_class_creation(connection: Connection, account_id: str) -> None:
    """Let an account create classes, whatever its roles."""
    connection.execute(update(accounts).where(accounts.c.id == account_id).values(creates_classes=True))


def can_create_classes(connection: Connection, account_id: str) -> bool:
    """Return whether the account is an instructor of some class, or has been allowed to create classes."""
    is_instructor = select(teachers).filter_by(account_id=account_id, role=Role.INSTRUCTOR.value).exists()
    query = select(accounts.c.creates_classes | is_instructor).where(accounts.c.id == account_id)
    return bool(connection.scalar(query))
