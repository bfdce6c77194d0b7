"""The division of the server's space for drafts and shared models between visitors."""

import secrets
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import func, select, update

from factortutor.db import learners, tables
from factortutor.db.database import Database
from factortutor.db.model_tables import models
from factortutor.db.stored_models import ROW_OVERHEAD_BYTES, StorageQuotas
from factortutor.playground.store import ModelStore, get_quota_origin

ROW_BYTES = 20_000  # what one text of the default size is charged
QUOTAS = StorageQuotas(owner_bytes=3 * ROW_BYTES, site_bytes=20 * ROW_BYTES)


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        database.apply_migrations()
        yield database


def create_store(database, address, account_id=None):
    """Return the store of a visitor with a new cookie."""
    return ModelStore(database, secrets.token_hex(16), get_quota_origin(account_id, address), QUOTAS)


def generate_text(byte_count=ROW_BYTES - ROW_OVERHEAD_BYTES):
    return secrets.token_hex(byte_count // 2)


def count_rows(database, table):
    with database.open_connection() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_owner_quota_evicts_oldest_drafts_and_keeps_shared_models(database):
    store, texts = create_store(database, "192.0.2.1"), [generate_text() for _ in range(6)]
    references = [store.save_draft(text) for text in texts[:2]]
    assert store.save_shared_model(texts[1])
    references += [store.save_draft(text) for text in texts[1:]][1:]
    assert [store.is_missing(reference) for reference in references] == [
        True,
        False,
        True,
        False,
        False,
        False,
    ]
    assert [store.save_shared_model(text) for text in (*texts[3:], texts[1])] == [True, True, False, True]


@pytest.mark.slow
def test_fresh_cookies_evict_only_their_own_network_and_leave_no_rows(database):
    student = create_store(database, "192.0.2.1")
    references = [student.save_draft(generate_text()) for _ in range(3)]
    for index in range(40):
        create_store(database, f"2001:db8:0:{index:x}::1").save_draft(generate_text(8000))
    assert not any(map(student.is_missing, references))
    # 17 rows' worth of space is left, which holds 28 of the smaller texts.
    assert count_rows(database, models) <= 3 + 28
    assert count_rows(database, tables.owners) == count_rows(database, models) - 2


@pytest.mark.slow
def test_largest_owner_on_one_network_is_evicted_first(database):
    stores = [create_store(database, "192.0.2.1") for _ in range(16)]
    references = [store.save_draft(generate_text()) for store in stores]
    for _ in range(5):
        create_store(database, "192.0.2.1").save_draft(generate_text(30_000))
    assert not any(map(stores[0].is_missing, references))
    assert count_rows(database, models) == 16 + 2


def test_eviction_keeps_owner_who_has_other_records(database):
    store = create_store(database, "192.0.2.1")
    reference = store.save_draft(generate_text())
    with database.begin_transaction() as connection:
        connection.execute(
            tables.tests.insert().values(id="test", learner_id=store.learner_id, created=datetime.now(UTC))
        )
    for _ in range(21):
        create_store(database, "192.0.2.1").save_draft(generate_text())
    assert store.is_missing(reference)
    with database.open_connection() as connection:
        assert learners.get_owner_id(connection, store.learner_id)


@pytest.mark.slow
def test_one_network_cannot_fill_the_shared_space(database):
    # Four rows are a quarter of the 16 that then remain free.
    accepted = [create_store(database, "192.0.2.1").save_shared_model(generate_text()) for _ in range(8)]
    assert accepted == [True] * 4 + [False] * 4
    assert not create_store(database, "::ffff:192.0.2.1").save_shared_model(generate_text())
    assert create_store(database, "192.0.2.2").save_shared_model(generate_text())
    assert create_store(database, "192.0.2.1", "account").save_shared_model(generate_text())
    for index in range(20):
        create_store(database, f"198.51.100.{index}").save_shared_model(generate_text())
    assert count_rows(database, models) == 16  # the 17th would be more than a quarter of the three left


def test_rows_without_quota_group_are_neither_evicted_nor_charged_to_others(database):
    stores = [create_store(database, "192.0.2.1") for _ in range(20)]
    references = [store.save_draft(generate_text()) for store in stores]
    with database.begin_transaction() as connection:
        connection.execute(update(models).values(quota_group=None))
        connection.execute(update(models).where(models.c.id != references[0][1:]).values(shared=True))
    for _ in range(25):
        create_store(database, "192.0.2.9").save_draft(generate_text())
    assert not any(map(stores[0].is_missing, references))
    assert create_store(database, "192.0.2.1").save_shared_model(generate_text())
