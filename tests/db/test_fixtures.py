"""Migration of a populated database of each released schema. The dumps are never edited."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from factortutor.db import backup
from factortutor.db.database import Database
from tests.pages import get_exported_attempts
from tests.services.users import PASSWORD, ClassFixture, Instructor

FIXTURES = sorted(Path(__file__).parent.glob("*.sql"))
SHARED_MODEL = "1eJyrVsrNT0nNUbJSUk5OSTRJM0o2SzU2MDcxNbGwSDQzsEg2TDa2TDSyMEtJVqoFAC06DLI"


def load_sql_dump(fixture, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(fixture.read_text(encoding="utf-8"))
    return path


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_migrations_preserve_every_value(fixture, tmp_path):
    old, new = (load_sql_dump(fixture, tmp_path / name) for name in ("old.sqlite", "new.sqlite"))
    with closing(Database(f"sqlite:///{new}")) as database:
        database.apply_migrations()
    with closing(sqlite3.connect(old)) as before, closing(sqlite3.connect(new)) as after:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'"
        for (table,) in before.execute(query).fetchall():
            rows = before.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{column[0]}"' for column in rows.description)
            assert set(rows) <= set(after.execute(f"SELECT {columns} FROM {table}")), table


@pytest.mark.slow
def test_restore_preserves_class_records(start_app, database_url, tmp_path):
    with closing(Database(database_url)) as database:
        backup.restore_backup(
            database, load_sql_dump(Path(__file__).with_name("classes-0004.sql"), tmp_path / "old.sqlite")
        )
    class_fixture = ClassFixture(start_app(database=database_url))
    ada = class_fixture.browser(Instructor).submit("/signin", login="ada", password=PASSWORD)
    ada.home = "/teach/d544638d417c805f63cafbf7b3b8cb72"
    # Sam solved a problem of 4 points late, at half, and was given 0.5 for another. Kim had an extension.
    assert ada.download_csv(by="assignment")[1:] == [["1002", "Kim", "4"], ["1001", "Sam", "2.5"]]
    assert "Make the class" in ada.read_page("/teach")
    assert "/welcome/" in ada.submit(f"{ada.home}/instructors").link
    assert "Squared" in ada.read_page(ada.home)
    assert "Removed on" in ada.read_page(ada.get_student_path("Lee"))
    sam = class_fixture.browser().submit("/signin", login="1001", password=PASSWORD)
    assert [attempt["score"] for attempt in get_exported_attempts(sam.client)] == [0, 1, 0, 1]
    assert "110 variables" in sam.read_page(f"/playground?state={SHARED_MODEL}")


def test_migration_leaves_lms_co_teachers_unconfirmed(tmp_path):
    path = load_sql_dump(Path(__file__).with_name("classes-0004.sql"), tmp_path / "old.sqlite")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(
            "INSERT INTO teachers SELECT class_id, accounts_id FROM"
            " (SELECT class_id FROM lti_courses WHERE context = 'c2'),"
            " (SELECT id AS accounts_id FROM accounts WHERE name = 'Ada' AND class_id IS NULL)"
        )
    with closing(Database(f"sqlite:///{path}")) as database:
        database.apply_migrations()
    with closing(sqlite3.connect(path)) as connection:
        roles = connection.execute(
            "SELECT context, name, role, role_source FROM teachers"
            " JOIN lti_courses USING (class_id) JOIN accounts ON accounts.id = account_id"
        )
        assert set(roles) == {
            ("c1", "Grace", "instructor", "lms"),
            ("c2", "Grace", "instructor", "unconfirmed"),
            ("c2", "Ada", "instructor", "manual"),
        }
        assert set(connection.execute("SELECT submitted FROM lti_grades")) == {(1,)}
