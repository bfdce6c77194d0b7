"""Queries for LTI platforms, pending logins, and the mapping of their ids to classes and accounts."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from .database import insert_if_absent
from .lti_tables import columns, copies, courses, keys, logins, picks, platforms, users
from .tables import assignments

_TOOL_KEY_ID = "tool"


class Platform(NamedTuple):
    """One registration with a learning management system (LMS)."""

    id: str
    name: str
    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    keys_url: str
    zone: str
    deployments: list[str]
    origins: list[str]  # those that may embed its launches in a frame


class ToolKeyPair(NamedTuple):
    """The tool's RSA key pair, in PEM format."""

    private: str
    public: str


class DeepLinkRequest(NamedTuple):
    """An instructor's pending content selection. `settings` says where to send the response."""

    class_id: str
    account_id: str
    settings: dict[str, Any]


class PendingLogin(NamedTuple):
    """An OpenID Connect login that awaits its launch message."""

    platform: Platform
    nonce_digest: str


_PLATFORM_QUERY = select(
    *platforms.c["id", "name", "issuer", "client_id", "auth_url", "token_url", "keys_url"],
    *platforms.c["zone", "deployments", "origins"],
)


def get_tool_key(connection: Connection) -> ToolKeyPair | None:
    """Return the tool's key pair, or None if it has not been generated."""
    row = connection.execute(select(keys.c.private, keys.c.public).where(keys.c.id == _TOOL_KEY_ID)).first()
    return ToolKeyPair(*row) if row else None


def insert_tool_key_if_absent(connection: Connection, key_pair: ToolKeyPair) -> ToolKeyPair:
    """Insert `key_pair` unless one exists, and return the stored pair."""
    insert_if_absent(connection, keys, id=_TOOL_KEY_ID, private=key_pair.private, public=key_pair.public)
    return get_tool_key(connection) or key_pair


def find_platforms(connection: Connection, *conditions: ColumnElement[bool]) -> list[Platform]:
    """Return the platforms that match `conditions`, sorted by name."""
    query = _PLATFORM_QUERY.where(*conditions).order_by(platforms.c.name)
    return list(map(Platform._make, connection.execute(query)))


def get_class_platform(connection: Connection, class_id: str) -> Platform | None:
    """Return the platform that a class is linked to, or None."""
    platform_ids = select(courses.c.platform_id).where(courses.c.class_id == class_id)
    return next(iter(find_platforms(connection, platforms.c.id.in_(platform_ids))), None)


def save_platform(connection: Connection, platform: Platform) -> None:
    """Insert `platform`, or overwrite the one with its id."""
    values = {
        "id": platform.id,
        "name": platform.name,
        "issuer": platform.issuer,
        "client_id": platform.client_id,
        "auth_url": platform.auth_url,
        "token_url": platform.token_url,
        "keys_url": platform.keys_url,
        "zone": platform.zone,
        "deployments": platform.deployments,
        "origins": platform.origins,
    }
    if not insert_if_absent(connection, platforms, **values):
        connection.execute(update(platforms).where(platforms.c.id == platform.id).values(values))


def delete_platform(connection: Connection, platform_id: str) -> None:
    """Delete a platform and its line items. Its classes stay, with their students and their work."""
    assignment_ids = (
        select(assignments.c.id)
        .join(courses, courses.c.class_id == assignments.c.class_id)
        .where(courses.c.platform_id == platform_id)
    )
    connection.execute(delete(columns).where(columns.c.assignment_id.in_(assignment_ids)))
    connection.execute(delete(platforms).where(platforms.c.id == platform_id))


def lock_platform(connection: Connection, platform_id: str) -> None:
    """Serialize the platform's launches, which could otherwise create duplicate classes or accounts."""
    connection.execute(
        select(platforms.c.id).where(platforms.c.id == platform_id).with_for_update(key_share=True)
    )


def count_classes(connection: Connection, platform_id: str) -> int:
    """Return the number of classes that are linked to a platform."""
    return connection.scalar(select(func.count()).where(courses.c.platform_id == platform_id)) or 0


def create_pending_login(
    connection: Connection,
    state_digest: str,
    platform_id: str,
    nonce_digest: str,
    now: datetime,
    expires: datetime,
) -> None:
    """Store a login under the digest of its `state` parameter, and delete the expired ones."""
    connection.execute(delete(logins).where(logins.c.expires <= now))
    insert_if_absent(
        connection, logins, id=state_digest, platform_id=platform_id, nonce=nonce_digest, expires=expires
    )


def consume_pending_login(connection: Connection, state_digest: str, now: datetime) -> PendingLogin | None:
    """Delete and return an unexpired login. Of concurrent requests, only one gets it."""
    query = delete(logins).where(logins.c.id == state_digest, logins.c.expires > now)
    row = connection.execute(query.returning(logins.c.platform_id, logins.c.nonce)).first()
    if not row:
        return None
    (platform,) = find_platforms(connection, platforms.c.id == row.platform_id)
    return PendingLogin(platform, row.nonce)


def get_linked_class_id(
    connection: Connection, platform_id: str, deployment_id: str, context_id: str
) -> str | None:
    """Return the id of the class for an LMS course, or None."""
    query = select(courses.c.class_id).filter_by(
        platform_id=platform_id, deployment=deployment_id, context=context_id
    )
    return connection.execute(query).scalar()


def get_linked_account_id(
    connection: Connection, platform_id: str, realm: str, lms_user_id: str
) -> str | None:
    """Return the account id of an LMS user. `realm` is a student's class id, and empty for staff."""
    query = select(users.c.account_id).filter_by(platform_id=platform_id, realm=realm, sub=lms_user_id)
    return connection.execute(query).scalar()


def get_lms_user_id(connection: Connection, account_id: str) -> str | None:
    """Return the `sub` claim of an account that a launch created, or None."""
    return connection.execute(select(users.c.sub).filter_by(account_id=account_id)).scalar()


def get_assignment_copy_id(connection: Connection, class_id: str, original_digest: str) -> str | None:
    """Return the id of a class's copy of the assignment whose id has `original_digest`, or None."""
    query = select(copies.c.assignment_id).filter_by(class_id=class_id, original=original_digest)
    return connection.execute(query).scalar()


def create_deep_link_request(
    connection: Connection, secret_digest: str, request: DeepLinkRequest, now: datetime, expires: datetime
) -> None:
    """Store `request` under `secret_digest`, and delete the expired ones."""
    connection.execute(delete(picks).where(picks.c.expires <= now))
    insert_if_absent(
        connection,
        picks,
        id=secret_digest,
        expires=expires,
        class_id=request.class_id,
        account_id=request.account_id,
        settings=request.settings,
    )


def claim_deep_link_request(
    connection: Connection, secret_digest: str, choice_digest: str, now: datetime
) -> DeepLinkRequest | None:
    """Record a request's choice. Return None if it has expired, or has a different choice recorded."""
    is_open = picks.c.choice.is_(None) | (picks.c.choice == choice_digest)
    query = (
        update(picks)
        .where(picks.c.id == secret_digest, picks.c.expires > now, is_open)
        .values(choice=choice_digest)
    )
    row = connection.execute(query.returning(picks.c.class_id, picks.c.account_id, picks.c.settings)).first()
    return DeepLinkRequest(*row) if row else None
