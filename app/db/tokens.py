"""Queries for one-time tokens and failed sign-ins. Each `key` is a digest, and both kinds of row expire."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, select, update

from .database import insert_if_absent
from .tables import accounts, failures, tickets

LOGIN_FAILURE_LIFETIME = timedelta(hours=1)


class OneTimeToken(NamedTuple):
    """What a one-time secret authorizes, and for which class or account."""

    purpose: str
    class_id: str | None = None
    account_id: str | None = None


class LoginFailures(NamedTuple):
    """The number of recent failed sign-ins under one key, and the time of the latest."""

    failure_count: int
    latest_time: datetime


def issue_token(
    connection: Connection, key: str, token: OneTimeToken, now: datetime, lifetime: timedelta, **columns: str
) -> None:
    """Store `token` under `key`, with any further `columns`, and delete the expired tokens."""
    revoke_tokens(connection, tickets.c.expires <= now)
    insert_if_absent(
        connection,
        tickets,
        id=key,
        expires=now + lifetime,
        purpose=token.purpose,
        class_id=token.class_id,
        account_id=token.account_id,
        **columns,
    )


def get_nonce(connection: Connection, request_key: str, now: datetime) -> str | None:
    """Return the nonce of the unused, unexpired token that was issued for `request_key`."""
    query = select(tickets.c.nonce).where(tickets.c.request_key == request_key, tickets.c.expires > now)
    return connection.execute(query).scalar()


def get_token(connection: Connection, key: str, now: datetime) -> OneTimeToken | None:
    """Return an unexpired token, without consuming it."""
    query = select(tickets.c.purpose, tickets.c.class_id, tickets.c.account_id).where(
        tickets.c.id == key, tickets.c.expires > now
    )
    row = connection.execute(query).first()
    return OneTimeToken(*row) if row else None


def consume_token(connection: Connection, key: str, now: datetime) -> OneTimeToken | None:
    """Delete and return an unexpired token. Of concurrent requests, only one gets it."""
    query = (
        delete(tickets)
        .where(tickets.c.id == key, tickets.c.expires > now)
        .returning(tickets.c.purpose, tickets.c.class_id, tickets.c.account_id)
    )
    row = connection.execute(query).first()
    return OneTimeToken(*row) if row else None


def revoke_tokens(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    """Delete the tokens that match `conditions`."""
    connection.execute(delete(tickets).where(*conditions))


def revoke_staff_links(connection: Connection, class_id: str, issuer_id: str) -> None:
    """Revoke the links that `issuer_id` may hold: a class's invitations, and their own reset links."""
    student_ids = select(accounts.c.id).where(accounts.c.class_id == class_id)
    revoke_tokens(connection, tickets.c.class_id == class_id, tickets.c.account_id.is_(None))
    revoke_tokens(connection, tickets.c.issuer_id == issuer_id, tickets.c.account_id.in_(student_ids))


def get_login_failures(connection: Connection, key: str, now: datetime) -> LoginFailures:
    """Return the failures under `key`, or a count of 0 if they have expired."""
    query = select(failures.c.tries, failures.c.latest).where(failures.c.id == key)
    row = connection.execute(query.where(failures.c.latest > now - LOGIN_FAILURE_LIFETIME)).first()
    return LoginFailures(row.tries, row.latest) if row else LoginFailures(0, now)


def record_login_failure(connection: Connection, key: str, now: datetime) -> None:
    """Count one failure under `key`, and delete the expired counts."""
    connection.execute(delete(failures).where(failures.c.latest <= now - LOGIN_FAILURE_LIFETIME))
    if not insert_if_absent(connection, failures, id=key, tries=1, latest=now):
        connection.execute(
            update(failures).where(failures.c.id == key).values(tries=failures.c.tries + 1, latest=now)
        )


def clear_login_failures(connection: Connection, key: str) -> None:
    """Delete the failure count under `key`."""
    connection.execute(delete(failures).where(failures.c.id == key))
