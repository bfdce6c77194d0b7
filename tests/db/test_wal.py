"""SQLite's WAL-reset bug needs a checkpoint that overlaps a write, so no checkpoint may allow one."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event

from factortutor.db.database import Database

MEGABYTE = 1 << 20


@pytest.fixture
def database_path(tmp_path):
    return tmp_path / "records.sqlite"


@pytest.fixture
def database(database_path):
    with closing(Database(f"sqlite:///{database_path}")) as database:
        with database.begin_transaction() as connection:
            connection.exec_driver_sql("CREATE TABLE notes (content)")
        yield database


def insert_row(database, content):
    with database.begin_transaction() as connection:
        connection.exec_driver_sql("INSERT INTO notes VALUES (?)", (content,))


def is_write_locked(database_path):
    with closing(sqlite3.connect(database_path, timeout=0, autocommit=True)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def test_every_checkpoint_runs_while_other_connections_cannot_write(database, database_path):
    lock_states = []

    @event.listens_for(database.engine, "before_cursor_execute")
    def record_lock_state(connection, cursor, statement, *rest):
        if "wal_checkpoint" in statement:
            lock_states.append(is_write_locked(database_path))

    database_sizes = []
    for _ in range(12):
        checkpoint_count, size = len(lock_states), database_path.stat().st_size
        insert_row(database, bytes(MEGABYTE))
        if len(lock_states) == checkpoint_count:
            assert database_path.stat().st_size == size, "SQLite ran an automatic checkpoint"
        database_sizes.append(database_path.stat().st_size)
    database.truncate_wal()
    assert database_sizes[-1] > 8 * MEGABYTE
    assert set(lock_states) == {True}


def test_wal_stays_bounded_behind_a_symbolic_link(database, database_path):
    link = database_path.with_name("link.sqlite")
    link.symlink_to(database_path)
    with closing(Database(f"sqlite:///{link}")) as linked:
        for _ in range(16):
            insert_row(linked, bytes(MEGABYTE))
            assert database_path.with_suffix(".sqlite-wal").stat().st_size < 6 * MEGABYTE


def test_truncation_waits_for_a_reader_without_blocking_writers(database, database_path):
    insert_row(database, "private answer")
    retried, checkpoints = threading.Event(), []

    @event.listens_for(database.engine, "after_cursor_execute")
    def count_checkpoints(connection, cursor, statement, *rest):
        if "wal_checkpoint" in statement:
            checkpoints.append(statement)
            if len(checkpoints) > 1:
                retried.set()

    with (
        ThreadPoolExecutor() as executor,
        closing(sqlite3.connect(database_path, autocommit=True)) as backup_reader,
    ):
        backup_reader.executescript("BEGIN; SELECT * FROM notes")
        with database.begin_transaction() as connection:
            connection.exec_driver_sql("DELETE FROM notes")
        truncation = executor.submit(database.truncate_wal)
        assert retried.wait(10)
        for _ in range(6):  # more than the WAL's limit, so these writers attempt checkpoints too
            insert_row(database, bytes(MEGABYTE))
        assert not truncation.done()
        backup_reader.execute("COMMIT")
        truncation.result()
        assert database_path.with_suffix(".sqlite-wal").stat().st_size < 10_000
        assert backup_reader.execute("SELECT count(*) FROM notes").fetchall() == [(6,)]
    assert b"private answer" not in database_path.read_bytes()
