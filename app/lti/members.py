"""Map a launch to a class and an account, which only the platform's own ids ever identify."""

import secrets
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from ..common.characters import is_control_character
from ..common.errors import InputError
from ..db import accounts, classes, lms, lti_tables, memberships, tokens
from ..db.database import Database, insert_if_absent
from ..db.lms import Platform
from ..db.memberships import Membership, Role, RoleSource
from ..db.tokens import OneTimeToken
from ..exercises.base import compute_json_digest
from ..services import form_parsing
from ..services.accounts import start_session
from ..services.practice import get_current_time
from .messages import LOGIN_LIFETIME, RELAUNCH_MESSAGE, ContextClaim, LaunchMessage

# Short, because the LMS never says when someone has left a course, and launching again is one click.
LTI_SESSION_LIFETIME = timedelta(hours=12)
PURPOSE_LAUNCH = "launch"  # a stored value of `OneTimeToken.purpose`
STUDENT_REMOVED_MESSAGE = (
    "Your instructor has removed you from this class in Factor Tutor. Ask them if that is a mistake."
)
INVALID_LAUNCH_MESSAGE = (
    f"This launch has been used, or began in another browser, or cookies are blocked. {RELAUNCH_MESSAGE}"
)


class ClassMember(NamedTuple):
    """An account, and the class that it launched into."""

    class_id: str
    account_id: str


def provision_member(database: Database, platform: Platform, message: LaunchMessage) -> ClassMember | None:
    """Return the launch's class and account, creating them on first use.

    Return None, and store nothing, if the user is neither staff nor a student of a course.
    """
    if not (message.context and (message.is_staff or message.is_learner)):
        return None
    with database.begin_transaction() as connection:
        lms.lock_platform(connection, platform.id)
        class_id = _get_or_create_class(connection, platform, message.deployment_id, message.context)
        account = _get_or_create_account(
            connection, platform, message, None if message.is_staff else class_id
        )
        if account.removed:
            raise InputError(STUDENT_REMOVED_MESSAGE, code="student-removed")
        if account.is_instructor:
            _update_staff_role(connection, ClassMember(class_id, account.id), message.verified_role)
        name = _sanitize_name(message.full_name)
        if name and name != account.name:
            accounts.update_account(connection, account.id, name=name)
    return ClassMember(class_id, account.id)


def _update_staff_role(connection: Connection, member: ClassMember, verified_role: Role | None) -> None:
    """Apply a launch's evidence to a staff member's role. The last confirmed instructor is not demoted."""
    classes.lock_class(connection, member.class_id)
    current = memberships.get_membership(connection, *member)
    if current and current.source is RoleSource.MANUAL:
        return
    if current and current.can_manage and verified_role is not Role.INSTRUCTOR:
        if verified_role is None and current.is_confirmed_instructor:
            return
        other_instructors = memberships.list_other_instructors(connection, *member)
        if not any(other.is_confirmed_instructor for other in other_instructors):
            return
        tokens.revoke_staff_links(connection, *member)
    memberships.save_membership(connection, *member, Membership(verified_role or Role.GRADER, RoleSource.LMS))


def _sanitize_name(text: str | None) -> str:
    """Return a name or title from the LMS without control characters, or "" if nothing visible remains."""
    line = form_parsing.normalize_line(text or "")
    characters = (character for character in line if not is_control_character(character))
    with suppress(InputError):
        return form_parsing.parse_line("".join(characters)[:100], "a name")
    return ""


def _get_or_create_class(
    connection: Connection, platform: Platform, deployment_id: str, context: ContextClaim
) -> str:
    if class_id := lms.get_linked_class_id(connection, platform.id, deployment_id, context.id):
        return class_id
    title = _sanitize_name(context.title) or _sanitize_name(context.label) or f"A course in {platform.name}"
    course_class = classes.CourseClass(
        secrets.token_hex(16), title, platform.zone, classes.generate_join_code(), joinable=False
    )
    classes.insert_class_if_absent(connection, course_class, get_current_time())
    insert_if_absent(
        connection,
        lti_tables.courses,
        class_id=course_class.id,
        platform_id=platform.id,
        deployment=deployment_id,
        context=context.id,
    )
    return course_class.id


def _get_or_create_account(
    connection: Connection, platform: Platform, message: LaunchMessage, class_id: str | None
) -> accounts.Account:
    realm = class_id or ""
    account_id = lms.get_linked_account_id(connection, platform.id, realm, message.sub)
    account = accounts.get_account(connection, account_id) if account_id else None
    if account:
        return account
    name = _sanitize_name(message.full_name)
    now = get_current_time()
    if class_id:
        with suppress(InputError):
            login = form_parsing.parse_login(message.student_number)
            account = accounts.create_account(connection, class_id, login, name or login, None, now)
    while not account:  # there is no valid student number, or another student in the class has it
        login = f"lms-{secrets.token_hex(4)}"
        account = accounts.create_account(connection, class_id, login, name or login, None, now)
    insert_if_absent(
        connection,
        lti_tables.users,
        account_id=account.id,
        platform_id=platform.id,
        realm=realm,
        sub=message.sub,
    )
    return account


def start_member_session(database: Database, member: ClassMember) -> str:
    """Create a session of `LTI_SESSION_LIFETIME`, and return its cookie secret."""
    with database.begin_transaction() as connection:
        return start_session(connection, member.account_id, LTI_SESSION_LIFETIME)


def _compute_token_key(state: str) -> str:
    return compute_json_digest([PURPOSE_LAUNCH, state])


def issue_launch_token(database: Database, member: ClassMember, state: str) -> None:
    """Store a sign-in token for the browser that began the login. `state` is the digest of its cookie."""
    token = OneTimeToken(PURPOSE_LAUNCH, member.class_id, member.account_id)
    with database.begin_transaction() as connection:
        tokens.issue_token(connection, _compute_token_key(state), token, get_current_time(), LOGIN_LIFETIME)


def get_launch_account(database: Database, browser_secret: str) -> accounts.Account:
    """Return the account that `complete_launch` would sign in to, without consuming the token."""
    digest = compute_json_digest(browser_secret)
    with database.open_connection() as connection:
        token = tokens.get_token(connection, _compute_token_key(digest), get_current_time())
        if token and token.account_id:
            account = accounts.get_account(connection, token.account_id)
        else:
            account = accounts.get_session_account(connection, digest, get_current_time()).account
    if not account:
        raise InputError(INVALID_LAUNCH_MESSAGE, code="invalid-launch")
    return account


def complete_launch(database: Database, browser_secret: str, anonymous_learner_id: str | None = None) -> str:
    """Return the cookie secret for a launched tab.

    Args:
        database: The database that holds the launch token.
        browser_secret: The secret of a login that began in this browser, or that of a frame's session.
        anonymous_learner_id: A learner whose work moves to the account, unless it belongs to an account.
    """
    digest = compute_json_digest(browser_secret)
    with database.begin_transaction() as connection:
        now = get_current_time()
        token = tokens.consume_token(connection, _compute_token_key(digest), now)
        if token and token.account_id:
            account_id = token.account_id
            cookie_secret = start_session(connection, account_id, LTI_SESSION_LIFETIME)
        elif account := accounts.get_session_account(connection, digest, now).account:
            account_id = account.id
            cookie_secret = browser_secret
        else:
            raise InputError(INVALID_LAUNCH_MESSAGE, code="invalid-launch")
        if anonymous_learner_id:
            accounts.transfer_anonymous_work(connection, account_id, anonymous_learner_id, now)
    return cookie_secret
