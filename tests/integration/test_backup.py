import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import JSON, Boolean, Float, Integer, String, text

from factortutor.cli import main
from factortutor.db import backup, tables
from factortutor.db.database import Database, list_schema_revisions, upgrade_schema
from factortutor.services.practice import get_current_time
from tests.integration.records import dump_tables
from tests.pages import ExerciseClient, get_exported_attempts
from tests.servers import run_server

FIRST_RELEASE_DUMP = Path(__file__).parents[1] / "db/first-release.sql"


def invoke_cli(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def assert_cli_succeeds(*arguments, **options):
    result = invoke_cli(*arguments, **options)
    assert result.exit_code == 0, result.stderr
    return result


def get_cli_error(*arguments, **options):
    result = invoke_cli(*arguments, **options)
    assert result.exit_code == 1
    return result.stderr


def execute_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def old_backup(tmp_path):
    """Return the path of a backup with the first release's schema."""
    execute_script(path := tmp_path / "old.sqlite", FIRST_RELEASE_DUMP.read_text(encoding="utf-8"))
    return path


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql"])
def test_restore_preserves_records_and_accepts_new_attempts(
    dialect, database_url, create_database, start_app, tmp_path
):
    target, backup_path = create_database(dialect), tmp_path / "backup"
    client = start_app(database=database_url)
    ExerciseClient(client, "across").check(5, 7).check("7/2", "5,5")
    ExerciseClient(client, "order").check("a → f", "g → a", "f → b", "h → b")
    ExerciseClient(client, "double").request_hint().check(1)
    assert_cli_succeeds("backup", backup_path, "--database", database_url)
    assert backup_path.stat().st_mode & 0o777 == 0o600
    assert_cli_succeeds("restore", backup_path, env={"FACTORTUTOR_DATABASE": target})
    assert dump_tables(target) == dump_tables(database_url)
    assert [path.name for path in tmp_path.iterdir() if path.name.startswith((".", "backup"))] == ["backup"]

    restored_client = start_app(database=target)
    restored_client.cookies = client.cookies
    ExerciseClient(restored_client, "double").check(2)  # requires an id that no restored attempt has
    assert len(get_exported_attempts(restored_client)) == 5


def test_every_table_round_trips_through_postgresql(create_database, tmp_path):
    sample_values = {
        Boolean: True,
        Integer: 7,
        Float: 0.1 + 0.2,
        String: "é\t\\N\n",
        JSON: {"b": [None, 1e-300, "\0"], "a": "→"},
        tables.UTCDateTime: get_current_time(),
    }
    first, second, third = map(create_database, ("sqlite", "postgresql", "sqlite"))
    with closing(Database(first)) as database:
        database.apply_migrations()
        with database.begin_transaction() as connection:
            for table in tables.metadata.sorted_tables:
                row = {
                    column.name: value
                    for column in table.c
                    for column_type, value in sample_values.items()
                    if isinstance(column.type, column_type)
                }
                connection.execute(table.insert(), row)
    for name, source, target in (("to-postgresql", first, second), ("to-sqlite", second, third)):
        assert_cli_succeeds("backup", tmp_path / name, "--database", source)
        assert_cli_succeeds("restore", tmp_path / name, "--database", target)
        assert dump_tables(target) == dump_tables(first)


def test_postgresql_backup_excludes_concurrent_writes(start_app, create_database, tmp_path, monkeypatch):
    url = create_database("postgresql")
    ExerciseClient(client := start_app(database=url), "double").check(1)
    original, reflect_tables = dump_tables(url), backup._reflect_tables

    def submit_then_reflect(connection):
        ExerciseClient(client, "across").check(5, 7)
        return reflect_tables(connection)

    monkeypatch.setattr(backup, "_reflect_tables", submit_then_reflect)
    assert_cli_succeeds("backup", tmp_path / "backup", "--database", url)
    assert dump_tables(f"sqlite:///{tmp_path}/backup") == original != dump_tables(url)


def test_backup_and_restore_support_standard_streams(start_app, tmp_path):
    ExerciseClient(start_app(), "double").check(1)
    backup_bytes = assert_cli_succeeds("backup", "-", "--data", tmp_path / "data").stdout_bytes
    assert_cli_succeeds("restore", "-", "--data", tmp_path / "new", input=backup_bytes)
    original, restored = (
        dump_tables(f"sqlite:///{tmp_path}/{name}/factortutor.sqlite") for name in ("data", "new")
    )
    assert original == restored
    assert (tmp_path / "new/factortutor.sqlite").stat().st_mode & 0o777 == 0o600


def test_backup_does_not_overwrite_concurrently_created_file(start_app, tmp_path, monkeypatch):
    start_app()
    backup_path = tmp_path / "backup"
    monkeypatch.setattr(
        Database, "wait_until_available", lambda self: backup_path.write_text("existing content")
    )
    assert "already exists" in get_cli_error("backup", backup_path, "--data", tmp_path / "data")
    assert backup_path.read_text() == "existing content"


def test_backup_of_missing_data_directory_creates_no_file(tmp_path):
    assert "no database" in get_cli_error("backup", tmp_path / "backup", "--data", tmp_path / "typo")
    assert list(tmp_path.iterdir()) == []


def test_backup_does_not_migrate_older_database(database_url, tmp_path):
    with closing(Database(database_url)) as database, database.begin_schema_change() as connection:
        upgrade_schema(connection, list_schema_revisions()[-1])
        connection.execute(text("INSERT INTO problems VALUES ('p', '{\"a\": null}'), ('q', 'null')"))
    original = dump_tables(database_url)
    assert_cli_succeeds("backup", tmp_path / "backup", "--database", database_url)
    assert dump_tables(f"sqlite:///{tmp_path}/backup") == dump_tables(database_url) == original


def test_restore_migrates_older_backup_without_modifying_it(old_backup, database_url, start_app):
    original = old_backup.read_bytes()
    assert_cli_succeeds("restore", old_backup, "--database", database_url)
    assert old_backup.read_bytes() == original
    client = start_app(database=database_url)
    client.cookies.set("factortutor", "the-learner-of-the-first-release", domain="testserver.local")
    assert len(get_exported_attempts(client)) == 9
    assert "5 of 7 exercises solved" in client.get("/progress").text


def test_restore_rejects_database_in_use_or_not_empty(old_backup, database_url, course_directory):
    with run_server("--lessons", course_directory, "--database", database_url) as server:
        assert "in use" in get_cli_error("restore", old_backup, "--database", database_url)
        server.kill()
    assert_cli_succeeds("restore", old_backup, "--database", database_url)
    original = dump_tables(database_url)
    assert "not empty" in get_cli_error("restore", old_backup, "--database", database_url)
    assert dump_tables(database_url) == original


def test_restore_discards_setup_token_of_unused_server(old_backup, database_url):
    with closing(Database(database_url)) as database:
        database.apply_migrations()
        with database.begin_transaction() as connection:
            connection.execute(
                tables.tickets.insert(), {"id": "t", "purpose": "first", "expires": get_current_time()}
            )
    assert_cli_succeeds("restore", old_backup, "--database", database_url)
    assert dump_tables(database_url)["tickets"] == []


def test_restore_to_postgresql_replaces_nul_characters(old_backup, create_database):
    execute_script(old_backup, "UPDATE verdicts SET mistake = 'a' || char(0) || 'b'")
    assert_cli_succeeds("restore", old_backup, "--database", url := create_database("postgresql"))
    assert "a\ufffdb" in dump_tables(url)["verdicts"][0]


@pytest.mark.parametrize(
    ("script", "expected_message"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer"),
        ("DROP TABLE alembic_version", "not a backup"),
        ("DELETE FROM owners", "missing row"),
        ("UPDATE verdicts SET created = 'never'", "Nothing was restored"),
    ],
)
def test_invalid_backup_restores_nothing(script, expected_message, old_backup, database_url):
    execute_script(old_backup, script)
    assert expected_message in get_cli_error("restore", old_backup, "--database", database_url)
    assert dump_tables(database_url) == {}


@pytest.mark.parametrize("slice_end", [0, 10, 20_000, -100])
def test_restore_rejects_truncated_backup(slice_end, old_backup, tmp_path):
    assert "backup" in get_cli_error(
        "restore", "-", "--data", tmp_path / "new", input=old_backup.read_bytes()[:slice_end]
    )
    assert list((tmp_path / "new").iterdir()) == []
