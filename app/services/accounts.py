"""Authentication: joining a class, signing in, and redeeming one-time links.

Each of these issues a new cookie secret, which prevents session fixation.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from ..common.errors import InputError
from ..db import accounts, classes, memberships, tables, tokens
from ..db.accounts import Account
from ..db.classes import CourseClass
from ..db.database import Database
from ..db.memberships import Membership, Role
from ..db.tokens import OneTimeToken
from ..exercises.base import compute_json_digest
from . import form_parsing, passwords
from .practice import get_current_time
from .privacy import derive_secret, generate_secret

SESSION_LIFETIME = timedelta(days=180)
LINK_LIFETIME = timedelta(days=7)
FIRST_INSTRUCTOR_LINK_LIFETIME = timedelta(days=1)

# The stored values of `OneTimeToken.purpose` for links. An invitation's purpose is the value of its `Role`.
PURPOSE_FIRST_INSTRUCTOR = "first"
PURPOSE_INSTRUCTOR = "instructor"
PURPOSE_GRADER = "grader"
PURPOSE_PASSWORD_RESET = "reset"
_LINK_PURPOSES = (PURPOSE_FIRST_INSTRUCTOR, PURPOSE_INSTRUCTOR, PURPOSE_GRADER, PURPOSE_PASSWORD_RESET)

EXPIRED_LINK_MESSAGE = "This link has been used, or has expired. Ask for a new one."
INVALID_CREDENTIALS_MESSAGE = (
    "That number or user name and that password do not match. Your instructor can reset a password."
)


class LinkRequest(NamedTuple):
    """An instructor's request for a one-time link. Repeats of it have the same non-empty `form_token`."""

    issuer_id: str
    cookie_secret: str
    form_token: str

    def compute_key(self, token: OneTimeToken) -> str:
        """Return the idempotency key of this request for `token`."""
        return derive_secret(
            self.cookie_secret, "request", self.form_token, token.purpose, token.class_id, token.account_id
        )

    def compute_secret(self, nonce: str) -> str:
        """Return the link's secret, which cannot be computed from the database alone."""
        return derive_secret(self.cookie_secret, "ticket", nonce)


def _find_issued_link(connection: Connection, token: OneTimeToken, request: LinkRequest | None) -> str | None:
    """Return the secret of the unused link that an earlier copy of `request` created."""
    if not (request and request.form_token):
        return None
    nonce = tokens.get_nonce(connection, request.compute_key(token), get_current_time())
    return request.compute_secret(nonce) if nonce else None


def create_one_time_link(
    connection: Connection,
    token: OneTimeToken,
    lifetime: timedelta = LINK_LIFETIME,
    request: LinkRequest | None = None,
) -> str:
    """Return the secret of a one-time link. A repeated `request` gets the same one while it is unused."""
    if secret := _find_issued_link(connection, token, request):
        return secret
    if request:
        nonce = secrets.token_hex(16)
        secret = request.compute_secret(nonce)
        columns = {"issuer_id": request.issuer_id, "request_key": request.compute_key(token), "nonce": nonce}
    else:
        secret = generate_secret()
        columns = {}
    tokens.issue_token(
        connection, compute_json_digest(secret), token, get_current_time(), lifetime, **columns
    )
    return secret


def create_first_instructor_link(database: Database) -> str | None:
    """Return the secret of a link that creates an instructor, or None if one with a password exists."""
    with database.begin_transaction() as connection:
        if accounts.has_instructor_with_password(connection):
            return None
        token = OneTimeToken(PURPOSE_FIRST_INSTRUCTOR)
        return create_one_time_link(connection, token, FIRST_INSTRUCTOR_LINK_LIFETIME)


def create_password_reset_link(
    connection: Connection, account: Account, request: LinkRequest | None = None
) -> str:
    """Revoke the account's password, sessions and earlier links, and return the secret of a reset link."""
    token = OneTimeToken(PURPOSE_PASSWORD_RESET, account_id=account.id)
    if secret := _find_issued_link(connection, token, request):
        return secret
    accounts.update_account(connection, account.id, password=None)
    accounts.expire_account_sessions(connection, account.id, get_current_time())
    tokens.revoke_tokens(connection, tables.tickets.c.account_id == account.id)
    return create_one_time_link(connection, token, request=request)


def get_link_token(connection: Connection, secret: str) -> OneTimeToken | None:
    """Return the token of a valid one-time link, without consuming it."""
    token = tokens.get_token(connection, compute_json_digest(secret), get_current_time())
    return token if token and token.purpose in _LINK_PURPOSES else None


def start_session(connection: Connection, account_id: str, lifetime: timedelta = SESSION_LIFETIME) -> str:
    """Create a session, and return its cookie secret."""
    secret = generate_secret()
    now = get_current_time()
    accounts.create_session(connection, account_id, compute_json_digest(secret), now, now + lifetime)
    return secret


def require_joinable_class(connection: Connection, join_code: str) -> CourseClass:
    """Return the class with `join_code`, or raise `InputError` if none accepts students with it."""
    course_class = classes.find_class_by_code(connection, join_code)
    if not course_class:
        raise InputError(
            "No class has that code. Check it against the one that your instructor gave you.",
            code="unknown-join-code",
        )
    if not course_class.joinable:
        raise InputError(
            "This class is not taking new students. If you have joined already, sign in.",
            code="class-not-joinable",
        )
    return course_class


def _grant_invited_role(connection: Connection, class_id: str, account_id: str, role: Role) -> None:
    """Add an account to a class's staff. A grader's invitation does not change an existing role."""
    if role is Role.INSTRUCTOR or not memberships.get_membership(connection, class_id, account_id):
        memberships.save_membership(connection, class_id, account_id, Membership(role))


def _select_account(matching: list[Account], preferred_class: CourseClass | None) -> Account:
    """Select among the accounts with one login and password: by class first, and then a staff account."""
    candidates = [account for account in matching if not account.removed]
    if not candidates:
        raise InputError(
            "Your instructor has removed you from the class. You can study without signing in.",
            code="student-removed",
        )
    if preferred_class:
        candidates = [
            account for account in candidates if account.class_id == preferred_class.id
        ] or candidates
    candidates = [account for account in candidates if account.is_instructor] or candidates
    if len(candidates) > 1:
        raise InputError(
            "You are in more than one class. Give the code of the one that you want, below.",
            code="ambiguous-login",
        )
    return candidates[0]


@dataclass(frozen=True)
class AuthenticationService:
    """Authenticates one browser. Each public method returns the cookie secret of a new session.

    With `keep_anonymous_work`, the browser's anonymous work is transferred to the account.
    """

    database: Database
    learner_id: str
    client_address: str
    keep_anonymous_work: bool

    def join_class(self, join_code: str, name: str, student_number: str, password: str) -> str:
        """Create a student's account and sign in to it. A repeated request only signs in."""
        name = form_parsing.parse_line(name, "your name")
        login = form_parsing.parse_login(student_number, "your student number")
        with self.database.open_connection() as connection:
            require_joinable_class(connection, join_code)  # before the expensive hash
        password_hash = passwords.hash_new_password(password, name, login)
        with self.database.begin_transaction() as connection:
            class_id = require_joinable_class(connection, join_code).id
            now = get_current_time()
            if account := accounts.create_account(connection, class_id, login, name, password_hash, now):
                return self._switch_session(connection, account.id)
            candidates = [
                account
                for account in accounts.find_accounts_by_login(connection, login)
                if account.name == name and account.class_id == class_id
            ]
        if secret := self._resume_sign_in(candidates, password):
            return secret
        raise InputError(
            "That student number has already joined this class. "
            "Sign in, or tell your instructor if it was not you.",
            code="student-number-taken",
        )

    def sign_in(self, login: str, password: str, join_code: str = "") -> str:
        """Sign in. `join_code` selects the class of a student who has these credentials in several."""
        login = form_parsing.parse_login(login)
        limiter = passwords.LoginRateLimiter(self.database, login, self.client_address)
        limiter.begin_attempt()
        with self.database.open_connection() as connection:
            hashes = {
                account: accounts.get_password_hash(connection, account.id)
                for account in accounts.find_accounts_by_login(connection, login)
            }
            preferred_class = classes.find_class_by_code(connection, join_code)
        if not hashes:
            passwords.verify_password(None, password)  # an unknown login takes as long as a known one
        matching = [account for account in hashes if passwords.verify_password(hashes[account], password)]
        if matching:
            limiter.record_success()
            account = _select_account(matching, preferred_class)
            if secret := self._sign_in_if_unchanged(account.id, hashes[account]):
                return secret
        raise InputError(INVALID_CREDENTIALS_MESSAGE, code="invalid-credentials")

    def redeem_one_time_link(self, link_secret: str, name: str, login: str, password: str) -> str:
        """Set the password of a link's new or existing account, and sign in. A repeat only signs in."""
        if cookie_secret := self._consume_link(link_secret, name, login, password):
            return cookie_secret
        candidates = []
        if login.strip():
            with self.database.open_connection() as connection:
                candidates = accounts.find_accounts_by_login(connection, form_parsing.parse_login(login))
        if cookie_secret := self._resume_sign_in(candidates, password):
            return cookie_secret
        raise InputError(EXPIRED_LINK_MESSAGE, code="expired-link")

    def _switch_session(self, connection: Connection, account_id: str) -> str:
        """End the browser's session or transfer its anonymous work, and start a session of `account_id`."""
        now = get_current_time()
        if accounts.get_session_account(connection, self.learner_id, now).account:
            accounts.expire_session(connection, self.learner_id, now)
        elif self.keep_anonymous_work:
            accounts.transfer_anonymous_work(connection, account_id, self.learner_id, now)
        return start_session(connection, account_id)

    def _resume_sign_in(self, candidates: list[Account], password: str) -> str | None:
        """Sign in to the account, among `candidates` of one login, whose password an earlier request set."""
        if not candidates:
            return None
        limiter = passwords.LoginRateLimiter(self.database, candidates[0].login, self.client_address)
        limiter.begin_attempt()
        with self.database.open_connection() as connection:
            hashes = {
                account.id: accounts.get_password_hash(connection, account.id) for account in candidates
            }
        for account_id, password_hash in hashes.items():
            if passwords.verify_password(password_hash, password):
                limiter.record_success()
                return self._sign_in_if_unchanged(account_id, password_hash)
        return None

    def _sign_in_if_unchanged(self, account_id: str, password_hash: str | None) -> str | None:
        """Sign in, unless the account was reset or removed while its password was being verified."""
        with self.database.begin_transaction() as connection:
            accounts.lock_account(connection, account_id)
            account = accounts.get_account(connection, account_id)
            if not account or account.removed:
                return None
            if accounts.get_password_hash(connection, account_id) != password_hash:
                return None
            return self._switch_session(connection, account_id)

    def _consume_link(self, link_secret: str, name: str, login: str, password: str) -> str | None:
        """Return the cookie secret of a new session, or None if the link is used or expired."""
        with self.database.open_connection() as connection:
            token = get_link_token(connection, link_secret)
            if not token:
                return None
            account = accounts.get_account(connection, token.account_id) if token.account_id else None
        name = account.name if account else form_parsing.parse_line(name, "your name")
        login = account.login if account else form_parsing.parse_login(login, "a user name")
        password_hash = passwords.hash_new_password(password, name, login)
        with self.database.begin_transaction() as connection:
            now = get_current_time()
            if not tokens.consume_token(connection, compute_json_digest(link_secret), now):
                return None
            if account:
                accounts.update_account(connection, account.id, password=password_hash)
            else:
                account = accounts.create_account(connection, None, login, name, password_hash, now)
            if not account:
                raise InputError(
                    "Another instructor has that user name. "
                    "If it is yours, sign in and open this link again.",
                    code="user-name-taken",
                )
            if account.is_instructor:
                tokens.revoke_tokens(connection, tables.tickets.c.purpose == PURPOSE_FIRST_INSTRUCTOR)
            if token.class_id:
                _grant_invited_role(connection, token.class_id, account.id, Role(token.purpose))
            elif token.purpose in (PURPOSE_FIRST_INSTRUCTOR, PURPOSE_INSTRUCTOR):
                memberships.allow_class_creation(connection, account.id)
            return self._switch_session(connection, account.id)


def accept_invitation(database: Database, account: Account, link_secret: str, class_id: str = "") -> str:
    """Accept an invitation with an existing staff account, and return the class's id.

    `class_id` is the class that the form named. If the link is used and the account is on that class's
    staff, the request is a repeat, and succeeds without a change.
    """
    with database.begin_transaction() as connection:
        token = tokens.consume_token(connection, compute_json_digest(link_secret), get_current_time())
        if not token and memberships.get_membership(connection, class_id, account.id):
            return class_id
        if not (
            account.is_instructor
            and token
            and token.purpose in (PURPOSE_INSTRUCTOR, PURPOSE_GRADER)
            and token.class_id
        ):
            raise InputError(EXPIRED_LINK_MESSAGE, code="expired-link")
        _grant_invited_role(connection, token.class_id, account.id, Role(token.purpose))
    return token.class_id


def change_password(
    database: Database,
    account: Account,
    learner_id: str,
    client_address: str,
    old_password: str,
    new_password: str,
) -> None:
    """Change the account's password, and end all its sessions except that of `learner_id`."""
    limiter = passwords.LoginRateLimiter(database, account.login, client_address)
    limiter.begin_attempt()
    with database.open_connection() as connection:
        old_hash = accounts.get_password_hash(connection, account.id)
    if not passwords.verify_password(old_hash, old_password):
        raise InputError("That is not your present password.", code="wrong-password")
    limiter.record_success()
    new_hash = passwords.hash_new_password(new_password, account.name, account.login)
    with database.begin_transaction() as connection:
        accounts.update_account(connection, account.id, password=new_hash)
        accounts.expire_account_sessions(
            connection, account.id, get_current_time(), except_learner_id=learner_id
        )
