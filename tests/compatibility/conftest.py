import sqlite3
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from tests.compatibility import adapter
from tests.compatibility.golden import GOLDEN_DIRECTORY, SESSION


@pytest.fixture(scope="package")
def database_path(tmp_path_factory):
    """The released database, under its released name in a data directory."""
    path = tmp_path_factory.mktemp("data") / "factortutor.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((GOLDEN_DIRECTORY / "database.sql").read_text(encoding="utf-8"))
    return path


@pytest.fixture(scope="package")
def shared_client(database_path):
    """One server for all tests, so that the lessons are loaded once."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("FACTORTUTOR_LESSONS", str(GOLDEN_DIRECTORY / "course"))
        monkeypatch.setenv("FACTORTUTOR_DATA", str(database_path.parent))
        app = adapter.create_app_from_environment()
    with TestClient(app) as client:
        yield client


@pytest.fixture
def client(shared_client):
    """The browser that made the released records."""
    shared_client.cookies = {"factortutor": SESSION["cookie"]}
    return shared_client


@pytest.fixture
def database(shared_client, database_path):
    """A connection to the migrated database, whose rows are restored after the test."""
    with (
        closing(sqlite3.connect(database_path, autocommit=True)) as connection,
        closing(sqlite3.connect(":memory:")) as snapshot,
    ):
        connection.execute("PRAGMA foreign_keys=ON")
        connection.backup(snapshot)
        yield connection
        snapshot.backup(connection)
