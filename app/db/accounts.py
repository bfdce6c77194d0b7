"""Queries for accounts and their sessions. A session is a learner row whose owner is an account."""

import secrets
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, or_, select, update

from .database import insert_if_absent
from .learners import delete_owners_and_their_work, get_owner_id, merge_into_owner
from .tables import accounts, learners, owners


class Account(NamedTuple):
    """A student of one class or, if `class_id` is None, a staff member. `id` is also its owner id."""

    id: str
    class_id: str | None
    login: str
    name: str
    removed: datetime | None = None
    has_password: bool = False

    @property
    def is_instructor(self) -> bool:
        """Whether this is a staff account. Its role in each class is a `Membership`."""
        return self.class_id is None


class SessionStatus(NamedTuple):
    """Whether a learner's cookie is still valid, and the account that it is signed in to, if any."""

    is_valid: bool
    account: Account | None


_ACCOUNT_COLUMNS = (
    accounts.c.id,
    accounts.c.class_id,
    accounts.c.login,
    accounts.c.name,
    accounts.c.removed,
    accounts.c.password.is_not(None),
)
_SESSION_QUERY = (
    select(learners.c.expires, *_ACCOUNT_COLUMNS)
    .outerjoin_from(learners, accounts, accounts.c.id == learners.c.owner_id)
    .where(learners.c.id == bindparam("learner"))
)


def get_session_account(connection: Connection, learner_id: str, now: datetime) -> SessionStatus:
    """Return the status of a learner's cookie. An unknown learner is valid and anonymous."""
    row = connection.execute(_SESSION_QUERY, {"learner": learner_id}).first()
    if not row:
        return SessionStatus(is_valid=True, account=None)
    if row.removed or (row.expires and row.expires <= now):
        return SessionStatus(is_valid=False, account=None)
    return SessionStatus(is_valid=True, account=Account(*row[1:]) if row.id else None)


def normalize_login(login: str) -> str:
    """Return `login` case-folded and without whitespace, as the `handle` column stores it."""
    return "".join(login.casefold().split())


def find_accounts(connection: Connection, *conditions: ColumnElement[bool]) -> list[Account]:
    """Return the accounts that match `conditions`, sorted by name and login."""
    rows = connection.execute(select(*_ACCOUNT_COLUMNS).where(*conditions))
    return sorted(map(Account._make, rows), key=lambda account: (account.name.casefold(), account.login))


def get_account(connection: Connection, account_id: str) -> Account | None:
    """Return the account with `account_id`, or None."""
    return next(iter(find_accounts(connection, accounts.c.id == account_id)), None)


def find_accounts_by_login(connection: Connection, login: str) -> list[Account]:
    """Return the accounts with `login`. A student has one in each of their classes."""
    return find_accounts(connection, accounts.c.handle == normalize_login(login))


def list_students(connection: Connection, class_id: str, removed: bool = False) -> list[Account]:
    """Return a class's enrolled students or, with `removed`, its removed ones."""
    has_status = accounts.c.removed.is_not(None) if removed else accounts.c.removed.is_(None)
    return find_accounts(connection, accounts.c.class_id == class_id, has_status)


def has_instructor_with_password(connection: Connection) -> bool:
    """Return whether any staff account can sign in with a password."""
    query = select(accounts.c.id).where(accounts.c.class_id.is_(None), accounts.c.password.is_not(None))
    return connection.scalar(query.limit(1)) is not None


def create_account(
    connection: Connection,
    class_id: str | None,
    login: str,
    name: str,
    password_hash: str | None,
    now: datetime,
) -> Account | None:
    """Create an account and its owner. Return None if `login` is taken in the class, or among staff."""
    account_id = secrets.token_hex(16)
    insert_if_absent(connection, owners, id=account_id, created=now)
    is_inserted = insert_if_absent(
        connection,
        accounts,
        id=account_id,
        class_id=class_id,
        login=login,
        handle=normalize_login(login),
        name=name,
        password=password_hash,
        created=now,
    )
    if not is_inserted:
        delete_owners_and_their_work(connection, [account_id])
        return None
    return Account(account_id, class_id, login, name, has_password=password_hash is not None)


def update_account(connection: Connection, account_id: str, **values: object) -> None:
    """Set columns of an account. The keywords are column names."""
    connection.execute(update(accounts).where(accounts.c.id == account_id).values(values))


def get_password_hash(connection: Connection, account_id: str) -> str | None:
    """Return the account's password hash, or None if it has no password."""
    return connection.execute(select(accounts.c.password).where(accounts.c.id == account_id)).scalar()


def lock_account(connection: Connection, account_id: str) -> None:
    """Block other transactions that lock this account, until this one ends."""
    query = select(accounts.c.id).where(accounts.c.id == account_id)
    connection.execute(query.with_for_update(key_share=True))


def create_session(
    connection: Connection, account_id: str, learner_id: str, now: datetime, expires: datetime
) -> None:
    """Sign the cookie whose digest is `learner_id` in to an account, until `expires`."""
    insert_if_absent(connection, learners, id=learner_id, owner_id=account_id, created=now, expires=expires)


def transfer_anonymous_work(connection: Connection, account_id: str, learner_id: str, now: datetime) -> None:
    """Move an anonymous learner's work to an account. Their cookies and private link become invalid."""
    owner_id = get_owner_id(connection, learner_id)
    if owner_id and not get_account(connection, owner_id):
        expire_sessions(connection, now, learners.c.owner_id == owner_id)
        merge_into_owner(connection, learner_id, account_id, now)


def _build_unexpired_filter(now: datetime) -> ColumnElement[bool]:
    return or_(learners.c.expires.is_(None), learners.c.expires > now)


def expire_sessions(connection: Connection, now: datetime, *conditions: ColumnElement[bool]) -> None:
    """End the sessions that match `conditions`. Their rows stay, because attempts refer to them."""
    connection.execute(update(learners).where(_build_unexpired_filter(now), *conditions).values(expires=now))


def expire_session(connection: Connection, learner_id: str, now: datetime) -> None:
    """End one session."""
    expire_sessions(connection, now, learners.c.id == learner_id)


def expire_account_sessions(
    connection: Connection, account_id: str, now: datetime, except_learner_id: str = ""
) -> None:
    """End every session of an account, except that of `except_learner_id`."""
    expire_sessions(connection, now, learners.c.owner_id == account_id, learners.c.id != except_learner_id)


def count_sessions(connection: Connection, account_id: str, now: datetime) -> int:
    """Return the number of the account's unexpired sessions."""
    query = select(func.count()).where(learners.c.owner_id == account_id, _build_unexpired_filter(now))
    return connection.scalar(query) or 0
