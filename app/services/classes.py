"""Class administration: settings, staff and students."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from ..common.characters import remove_invisible_characters
from ..common.errors import InputError
from ..db import accounts, classes, learners, memberships, tables, tokens
from ..db.accounts import Account
from ..db.classes import CourseClass
from ..db.database import Database
from ..db.memberships import Membership, Role
from ..db.tokens import OneTimeToken
from ..exercises.base import compute_json_digest
from . import form_parsing
from .accounts import LinkRequest, create_one_time_link, create_password_reset_link
from .practice import get_current_time

INSTRUCTORS_ONLY_MESSAGE = "You are a grader in this class. Only its instructors can do that."
UNCONFIRMED_ROLE_MESSAGE = (
    "First confirm that you can edit this course: in your LMS, begin to add a Factor Tutor activity, "
    "select its content, and choose “Add nothing”."
)


class ClassSettings(NamedTuple):
    """The fields of the Settings form."""

    title: str
    zone: str
    joinable: bool


def _get_column_values(settings: ClassSettings | CourseClass) -> dict[str, object]:
    return {"title": settings.title, "zone": settings.zone, "joinable": settings.joinable}


def create_class(database: Database, account: Account, title: str, zone: str, form_token: str) -> CourseClass:
    """Create a class. A repeat of the request, with the same `form_token`, returns the same class."""
    title = form_parsing.parse_line(title, "the class a title")
    zone = form_parsing.parse_time_zone(zone)
    class_id = compute_json_digest([account.id, form_token, title, zone])
    with database.begin_transaction() as connection:
        return classes.insert_class(connection, title, zone, account.id, get_current_time(), class_id)


@dataclass(frozen=True)
class ClassAdminService:
    """The actions of one staff member in one of their classes, during one request."""

    database: Database
    account: Account
    course_class: CourseClass
    membership: Membership
    link_request: LinkRequest = field(repr=False)

    def _lock_as_instructor(self, connection: Connection) -> None:
        """Lock the class, and require a confirmed instructor, before erasing data or granting access."""
        classes.lock_class(connection, self.course_class.id)
        membership = memberships.get_membership(connection, self.course_class.id, self.account.id)
        if not (membership and membership.can_manage):
            raise InputError(INSTRUCTORS_ONLY_MESSAGE, code="instructors-only")
        if not membership.is_confirmed_instructor:
            raise InputError(UNCONFIRMED_ROLE_MESSAGE, code="unconfirmed-role")

    def update_student(self, student: Account, name: str, student_number: str) -> None:
        """Change a student's name and student number, which must be unique in the class."""
        name = form_parsing.parse_line(name, "a name")
        login = form_parsing.parse_login(student_number, "a student number")
        with self.database.begin_transaction() as connection:
            classes.lock_class(connection, self.course_class.id)
            for other in accounts.find_accounts_by_login(connection, login):
                if other.class_id == self.course_class.id and other.id != student.id:
                    raise InputError(
                        f"{other.name} has that number. Change or erase that account first.",
                        code="student-number-taken",
                    )
            handle = accounts.normalize_login(login)
            accounts.update_account(connection, student.id, name=name, login=login, handle=handle)

    def reset_password(self, student: Account) -> str:
        """Revoke a student's password and sessions, and return the secret of a reset link."""
        if student.removed:
            raise InputError("Put this student back in the class first.", code="student-removed")
        with self.database.begin_transaction() as connection:
            self._lock_as_instructor(connection)
            return create_password_reset_link(connection, student, self.link_request)

    def remove_student(self, student: Account) -> None:
        """Mark a student as removed, and revoke their sessions and links. Their work is kept."""
        with self.database.begin_transaction() as connection:
            accounts.update_account(connection, student.id, removed=get_current_time())
            accounts.expire_account_sessions(connection, student.id, get_current_time())
            tokens.revoke_tokens(connection, tables.tickets.c.account_id == student.id)

    def readmit_student(self, student: Account) -> None:
        """Undo `remove_student`."""
        with self.database.begin_transaction() as connection:
            accounts.update_account(connection, student.id, removed=None)

    def erase_student(self, student: Account) -> None:
        """Delete a removed student's account and all their work."""
        if not student.removed:
            raise InputError("Remove this student from the class first.", code="student-not-removed")
        with self.database.begin_transaction() as connection:
            self._lock_as_instructor(connection)
            learners.delete_owners_and_their_work(connection, [student.id])
        self.database.truncate_wal()

    def update_settings(self, submitted: ClassSettings, original: ClassSettings) -> None:
        """Save the fields in which `submitted` differs from `original`, the values that the form loaded.

        Raises:
            InputError: Someone else has since given one of those fields a different value.
        """
        title = form_parsing.parse_line(submitted.title, "the class a title")
        zone = form_parsing.parse_time_zone(submitted.zone)
        submitted_values = _get_column_values(submitted._replace(title=title, zone=zone))
        original_values = _get_column_values(original)
        changes = {name: value for name, value in submitted_values.items() if value != original_values[name]}
        if not changes:
            return
        with self.database.begin_transaction() as connection:
            classes.lock_class(connection, self.course_class.id)
            current = classes.get_class(connection, self.course_class.id) or self.course_class
            for name, current_value in _get_column_values(current).items():
                if name in changes and current_value not in (changes[name], original_values[name]):
                    raise InputError(
                        f"The {name} was changed to “{current_value}” after you opened this page, "
                        "so nothing was saved. Reload the page to change it again.",
                        code="settings-conflict",
                    )
            classes.update_class(connection, self.course_class.id, **changes)

    def regenerate_join_code(self, old_code: str) -> None:
        """Replace the join code if it is still `old_code`, so that a repeated request changes nothing."""
        with self.database.begin_transaction() as connection:
            classes.lock_class(connection, self.course_class.id)
            current = classes.get_class(connection, self.course_class.id)
            if current and current.code == old_code:
                classes.update_class(connection, self.course_class.id, code=classes.generate_join_code())

    def create_invitation(self, role: Role) -> str:
        """Return the secret of a one-time link that adds a colleague with `role`."""
        with self.database.begin_transaction() as connection:
            self._lock_as_instructor(connection)
            return create_one_time_link(
                connection, OneTimeToken(role.value, self.course_class.id), request=self.link_request
            )

    def _revoke_instructor_rights(self, connection: Connection, colleague_id: str) -> None:
        """Revoke the links that an instructor may hold, or raise `InputError` for the last instructor."""
        if not memberships.list_other_instructors(connection, self.course_class.id, colleague_id):
            raise InputError(
                "A class needs an instructor. Invite another first, or erase the class.",
                code="last-instructor",
            )
        tokens.revoke_staff_links(connection, self.course_class.id, colleague_id)

    def set_role(self, colleague_id: str, role: Role) -> None:
        """Give a colleague a role that no LTI launch changes. A demotion revokes the links they may hold."""
        with self.database.begin_transaction() as connection:
            self._lock_as_instructor(connection)
            if not (membership := memberships.get_membership(connection, self.course_class.id, colleague_id)):
                raise InputError(
                    "That person is not on this class's staff. Reload the page.", code="unknown-staff-member"
                )
            if membership.can_manage and role is Role.GRADER:
                self._revoke_instructor_rights(connection, colleague_id)
            memberships.save_membership(connection, self.course_class.id, colleague_id, Membership(role))

    def remove_staff_member(self, colleague_id: str) -> None:
        """Remove a colleague from the staff. Removing an instructor revokes the links they may hold."""
        with self.database.begin_transaction() as connection:
            self._lock_as_instructor(connection)
            membership = memberships.get_membership(connection, self.course_class.id, colleague_id)
            if membership and membership.can_manage:
                self._revoke_instructor_rights(connection, colleague_id)
            memberships.delete_membership(connection, self.course_class.id, colleague_id)

    def erase_class(self, title: str) -> None:
        """Erase the class, if `title` matches the visible characters of its title."""
        submitted, expected = (
            form_parsing.normalize_line(remove_invisible_characters(text))
            for text in (title, self.course_class.title)
        )
        if submitted != expected:
            raise InputError("Type the class's title exactly, to confirm.", code="class-title-mismatch")
        with self.database.begin_transaction() as connection:
            self._lock_as_instructor(connection)
            classes.delete_class(connection, self.course_class.id)
        self.database.truncate_wal()
