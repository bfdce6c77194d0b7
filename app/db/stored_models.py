"""Playground models that are too long for a link, stored under the digest of their text.

Cookies are free to create, so the site's quotas are divided between quota groups: each account is one,
and so is each network of anonymous visitors. Rows without a group predate this division. Their total cannot
grow, so they count towards their owner's quota only, and no other visitor can evict them.
"""

import hmac
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, exists, func, select, tuple_, update

from .database import insert_if_absent
from .learners import SAME_OWNER_LEARNER_IDS, get_or_create_owner
from .model_tables import models, quota_keys
from .tables import learners, metadata, owners

ROW_OVERHEAD_BYTES = 4096  # charged for index entries and the learner's rows; also bounds the row count
GROUP_FRACTION_OF_FREE_SPACE = 0.25
EVICTION_TARGET_FRACTION = 0.99  # evicting below the site's quota keeps the ranking query off most writes

_CHARGED_BYTES = models.c.size + ROW_OVERHEAD_BYTES
_IS_DRAFT, _IS_SHARED = models.c.shared == False, models.c.shared == True  # noqa: E712  uses the indexes
_HAS_GROUP = models.c.quota_group.is_not(None)


class StorageQuotas(NamedTuple):
    """Limits in bytes. Each applies to drafts and to shared models separately."""

    owner_bytes: int = 10_000_000
    site_bytes: int = 200_000_000


class Uploader(NamedTuple):
    """Whose model it is, and which account or network is charged for it."""

    learner_id: str
    quota_origin: str  # stored only as a keyed digest


class StoredModel(NamedTuple):
    """A model's text, and whether it is shared or a draft."""

    text: str
    shared: bool
    created: datetime


def get_text(connection: Connection, key: str) -> str | None:
    """Return the text whose digest is `key`, or None if no learner has it stored."""
    return connection.execute(select(models.c.text).where(models.c.id == key).limit(1)).scalar()


def list_own_models(connection: Connection, learner_id: str) -> list[StoredModel]:
    """Return the models stored for a learner's owner, oldest first."""
    query = select(models.c.text, models.c.shared, models.c.created).order_by(models.c.created)
    return list(map(StoredModel._make, connection.execute(query.where(_belongs_to_owner(learner_id)))))


def has_text(connection: Connection, key: str) -> bool:
    """Return whether the text whose digest is `key` is stored."""
    return bool(connection.scalar(select(exists().where(models.c.id == key))))


def save_draft(
    connection: Connection, uploader: Uploader, key: str, text: str, now: datetime, quotas: StorageQuotas
) -> None:
    """Store a draft, and evict other drafts if a quota is exceeded. This never fails for lack of quota."""
    group = _lock_and_get_group(connection, uploader)
    _upsert_model(connection, uploader.learner_id, key, text, now, group, shared=False)

    own_drafts = (_IS_DRAFT, _belongs_to_owner(uploader.learner_id))
    if (excess := _sum_stored_bytes(connection, *own_drafts) - quotas.owner_bytes) > 0:
        oldest_first = select(models.c.id, models.c.learner_id, models.c.size).where(*own_drafts)
        _evict_drafts(connection, oldest_first.order_by(models.c.created), excess, (key, uploader.learner_id))

    if (usage := _sum_stored_bytes(connection, _IS_DRAFT, _HAS_GROUP)) > quotas.site_bytes:
        excess = usage - int(EVICTION_TARGET_FRACTION * quotas.site_bytes)
        _evict_drafts(connection, _rank_drafts_for_eviction(), excess, (key, uploader.learner_id))


def save_shared_model(
    connection: Connection, uploader: Uploader, key: str, text: str, now: datetime, quotas: StorageQuotas
) -> bool:
    """Store a model until its owner erases it. Return False, and store nothing, if a quota forbids it.

    Shared models are never evicted, so a group may hold only a fraction of the space that is still free.
    A heavy user thus reaches the limit while there is room for lighter ones.
    """
    group = _lock_and_get_group(connection, uploader)
    own_shared = (_IS_SHARED, _belongs_to_owner(uploader.learner_id))
    if _sum_stored_bytes(connection, *own_shared, models.c.id == key):
        return True
    charge = len(text.encode()) + ROW_OVERHEAD_BYTES
    owner_usage = _sum_stored_bytes(connection, *own_shared) + charge
    group_usage = _sum_stored_bytes(connection, _IS_SHARED, models.c.quota_group == group) + charge
    free_bytes = quotas.site_bytes - _sum_stored_bytes(connection, _IS_SHARED, _HAS_GROUP) - charge
    if owner_usage > quotas.owner_bytes or group_usage > GROUP_FRACTION_OF_FREE_SPACE * free_bytes:
        return False
    _upsert_model(connection, uploader.learner_id, key, text, now, group, shared=True)
    return True


def _lock_and_get_group(connection: Connection, uploader: Uploader) -> str:
    """Return the uploader's quota group. The lock on the key's row serializes quota checks in PostgreSQL."""
    insert_if_absent(connection, quota_keys, id="models", secret=secrets.token_hex(32))
    secret = connection.execute(select(quota_keys.c.secret).with_for_update()).scalar_one()
    return hmac.new(secret.encode(), uploader.quota_origin.encode(), "sha256").hexdigest()[:32]


def _upsert_model(
    connection: Connection, learner_id: str, key: str, text: str, now: datetime, group: str, shared: bool
) -> None:
    """Insert a row, or refresh a draft's. A row that is already shared is left unchanged."""
    get_or_create_owner(connection, learner_id, now)
    values = {"shared": shared, "created": now, "quota_group": group}
    if not insert_if_absent(
        connection, models, id=key, learner_id=learner_id, size=len(text.encode()), text=text, **values
    ):
        is_same_draft = (models.c.id == key, models.c.learner_id == learner_id, _IS_DRAFT)
        connection.execute(update(models).where(*is_same_draft).values(values))


def _belongs_to_owner(learner_id: str) -> ColumnElement[bool]:
    return models.c.learner_id.in_(SAME_OWNER_LEARNER_IDS.params(learner=learner_id))


def _sum_stored_bytes(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.sum(_CHARGED_BYTES)).where(*conditions)) or 0


def _rank_drafts_for_eviction() -> Select[Any]:
    """Order drafts for max-min fairness: the heaviest group first, then its heaviest learner, oldest first.

    Each running total is the usage that remains when that draft is the next one to be evicted.
    """
    learner_usage = func.sum(_CHARGED_BYTES).over(
        partition_by=(models.c.quota_group, models.c.learner_id),
        order_by=models.c.created.desc(),
        rows=(None, 0),
    )
    columns = (models.c.id, models.c.learner_id, models.c.size, models.c.quota_group, models.c.created)
    drafts = select(*columns, learner_usage.label("learner_usage")).where(_IS_DRAFT, _HAS_GROUP).subquery()
    group_usage = func.sum(drafts.c.size + ROW_OVERHEAD_BYTES).over(
        partition_by=drafts.c.quota_group,
        order_by=(drafts.c.learner_usage, drafts.c.created.desc()),
        rows=(None, 0),
    )
    return select(drafts.c.id, drafts.c.learner_id, drafts.c.size).order_by(
        group_usage.desc(), drafts.c.created
    )


def _evict_drafts(
    connection: Connection, candidates: Select[Any], excess_bytes: int, protected_key: tuple[str, str]
) -> None:
    """Delete `candidates` in order until `excess_bytes` are freed, except the row with `protected_key`."""
    evicted: list[Row[Any]] = []
    # Every row frees at least ROW_OVERHEAD_BYTES, and one row may be skipped.
    for draft in connection.execute(candidates.limit(excess_bytes // ROW_OVERHEAD_BYTES + 2)).all():
        if excess_bytes > 0 and (draft.id, draft.learner_id) != protected_key:
            evicted.append(draft)
            excess_bytes -= draft.size + ROW_OVERHEAD_BYTES
    primary_keys = [(draft.id, draft.learner_id) for draft in evicted]
    digests = [draft.id for draft in evicted]  # SQLite uses no index for a list of tuples alone
    connection.execute(
        delete(models).where(
            models.c.id.in_(digests), tuple_(models.c.id, models.c.learner_id).in_(primary_keys)
        )
    )
    _delete_empty_owners(connection, [draft.learner_id for draft in evicted])


def _delete_empty_owners(connection: Connection, learner_ids: Sequence[str]) -> None:
    """Delete the owners that existed only for an evicted draft, so that throwaway cookies leave no rows."""
    # The row locks keep a concurrent transaction from adding work between the check and the deletion.
    candidates = select(owners.c.id).join(learners).where(learners.c.id.in_(learner_ids))
    locked_ids = connection.scalars(candidates.with_for_update(skip_locked=True)).all()
    siblings = learners.alias()
    conditions: list[ColumnElement[bool]] = [
        owners.c.link.is_(None),
        learners.c.expires.is_(None),
        ~exists().where(siblings.c.owner_id == owners.c.id, siblings.c.id != learners.c.id),
    ]
    for table in metadata.tables.values():
        for foreign_key in table.foreign_keys:
            if table is not learners and foreign_key.column.table in (owners, learners):
                conditions.append(~exists().where(foreign_key.parent == foreign_key.column))
    empty = select(owners.c.id).join(learners).where(owners.c.id.in_(locked_ids), *conditions)
    connection.execute(delete(owners).where(owners.c.id.in_(connection.scalars(empty).all())))
