"""Migrations, connection handling and the stored form of attempts."""

import socket
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from queue import Queue

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import Column, Text, event, make_url, select, text

from factortutor.common.errors import InputError
from factortutor.db import tables
from factortutor.db.database import Database
from factortutor.exercises.answer_keys.base import AnswerKey
from tests.integration.records import dump_tables
from tests.pages import ExerciseClient, get_exported_attempts


def test_migrations_match_table_metadata(start_app, database_url):
    with start_app(database=database_url).app.state.context.database.open_connection() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


@pytest.mark.slow
def test_newer_schema_is_rejected_unchanged(start_app, database_url):
    ExerciseClient(client := start_app(database=database_url), "double").check(1)
    with client.app.state.context.database.begin_transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = dump_tables(database_url)
    with pytest.raises(InputError, match="newer"):
        start_app(database=database_url)
    assert dump_tables(database_url) == before


def test_failed_migration_rolls_back(start_app, database_url):
    with closing(Database(database_url)) as database, database.begin_transaction() as connection:
        connection.execute(text("CREATE TABLE models (mine INTEGER)"))  # the second migration makes this
    with pytest.raises(InputError, match="already exists"):
        start_app(database=database_url)
    assert dump_tables(database_url) == {"models": []}


def test_sqlite_table_rebuild_preserves_referencing_rows(start_app):
    ExerciseClient(client := start_app(), "double").check(1)
    database = client.app.state.context.database
    with database.begin_schema_change() as connection:
        operations = Operations(MigrationContext.configure(connection))
        with operations.batch_alter_table("owners", recreate="always") as owners:
            owners.add_column(Column("extra", Text))
    assert len(get_exported_attempts(client)) == 1
    with database.open_connection() as connection:
        assert connection.scalar(text("PRAGMA foreign_keys")) == 1


@pytest.mark.parametrize(("default", "expected"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_postgresql_commits_are_synchronous_for_any_default(create_database, default, expected):
    url = create_database("postgresql").replace("postgresql:", "postgres:")
    with closing(Database(url)) as database, database.begin_transaction() as connection:
        name = database.engine.url.database
        connection.execute(text(f"ALTER DATABASE {name} SET synchronous_commit = {default}"))
    with closing(Database(url)) as database, database.begin_transaction() as connection:
        assert connection.scalar(text("SHOW synchronous_commit")) == expected


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:PORT/tutor",
        "postgresql://me@127.0.0.1:PORT/tutor?password=hunter2",
        "postgresql://me:x@hunter2@127.0.0.1:PORT/tutor",
        "postgresql://me:x@127.0.0.1:PORT/hunter2@127.0.0.1:PORT/tutor",
        "postgresql://me:hunter2/tutor",
        "postgresql:me:hunter2@127.0.0.1:PORT",
        "mysql://me:hunter2@127.0.0.1:PORT/tutor",
    ],
)
def test_database_errors_omit_the_password(url, start_app, monkeypatch, caplog):
    monkeypatch.setattr("factortutor.db.database.STARTUP_TIMEOUT_SECONDS", 0.1)
    with socket.socket() as unlistened_socket:
        unlistened_socket.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot be") as raised:
            start_app(database=url.replace("PORT", str(unlistened_socket.getsockname()[1])))
    assert "hunter2" not in f"{raised.value}{caplog.text}"


@pytest.mark.slow
def test_close_during_heartbeat_leaves_no_open_connection(create_database):
    heartbeat_connections = Queue()
    with closing(Database(create_database("postgresql"))) as database:
        database.apply_migrations()

        @event.listens_for(database.engine, "after_cursor_execute")
        def delay_heartbeat(connection, cursor, *rest):
            heartbeat_connections.put(cursor.connection)
            time.sleep(0.2)

        connection = heartbeat_connections.get(timeout=30)
    assert connection.closed


def test_missing_database_is_reported_without_waiting(start_app, create_database, caplog):
    url = make_url(create_database("postgresql"))
    with pytest.raises(InputError, match="does not exist"):
        start_app(database=url.set(database=f"{url.database}_not").render_as_string(hide_password=False))
    assert "Waiting" not in caplog.text


@pytest.mark.slow
def test_stored_problem_and_raw_answer_reproduce_the_stored_result(start_app, database_url):
    client = start_app(database=database_url)
    ExerciseClient(client, "across").check(5, 7).check("7/2", "5,5")
    ExerciseClient(client, "cycle").check("x1", "x2").check("x1", "x2", "f2", "f3")
    ExerciseClient(client, "drawing").check("0:x1")
    ExerciseClient(client, "order").check("a → f", "g → a", "f → b", "h → b")
    joined = tables.problems.join(tables.sittings).join(tables.attempts).join(tables.verdicts)
    columns = (
        tables.problems.c.body,
        tables.attempts.c.raw,
        tables.verdicts.c.score,
        tables.verdicts.c.mistake,
    )
    with client.app.state.context.database.open_connection() as connection:
        rows = connection.execute(select(*columns).select_from(joined).order_by(tables.attempts.c.id)).all()
    assert [row.score for row in rows] == [0, 1, 0, 1, 0, 0]
    for body, raw, score, mistake in rows:
        result = (
            AnswerKey.subclasses_by_kind[body["key"]["kind"]].model_validate(body["key"]).grade_answer(raw)
        )
        assert (result.correct, result.mistake_id) == (score, mistake)


def test_first_release_database_preserves_progress(start_app, tmp_path):
    """This also pins the exercises' revisions: the stored attempts count only while those are unchanged."""
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data/factortutor.sqlite")) as connection:
        connection.executescript(Path(__file__).with_name("first-release.sql").read_text(encoding="utf-8"))
    client = start_app()
    client.cookies.set("factortutor", "the-learner-of-the-first-release", domain="testserver.local")
    assert len(get_exported_attempts(client)) == 9
    assert "5 of 7 exercises solved" in client.get("/progress").text
    assert ExerciseClient(client, "double").n == 4075
    assert "The idea" in ExerciseClient(client, "varied").text
    assert ExerciseClient(client, "drawing").status.startswith("Not yet")
