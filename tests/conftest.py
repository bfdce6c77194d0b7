import os
import secrets
import shutil
import textwrap
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import make_url

from factortutor.web.app import create_app
from factortutor.web.settings import ServerSettings

SHARED_DIRECTORY = Path(__file__).parents[2] / "shared"
SAMPLE_DIRECTORY = Path(__file__).with_name("samples")


@pytest.fixture
def shared_directory():
    if not SHARED_DIRECTORY.is_dir():
        pytest.skip("the directory of example lessons and reference data is not beside this checkout")
    return SHARED_DIRECTORY


@pytest.fixture
def course_directory(tmp_path):
    """A course that holds the sample lesson."""
    return Path(shutil.copytree(SAMPLE_DIRECTORY, tmp_path / "course"))


@pytest.fixture
def write_course_file(course_directory):
    def write_file(text, name="lesson.yaml"):
        (path := course_directory / name).parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def create_database(tmp_path):
    """A function that creates an empty "sqlite" or "postgresql" database, and returns its URL."""
    with ExitStack() as stack:

        def create(kind):
            name = f"factortutor_test_{secrets.token_hex(6)}"
            if kind == "sqlite":
                return f"sqlite:///{tmp_path / name}.sqlite"
            if not (server := os.environ.get("FACTORTUTOR_TEST_POSTGRES")):
                pytest.skip("FACTORTUTOR_TEST_POSTGRES does not give the URL of a PostgreSQL server")
            admin = stack.enter_context(psycopg.connect(server, autocommit=True))
            admin.execute(f"CREATE DATABASE {name}")
            stack.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
            return make_url(server).set(database=name).render_as_string(hide_password=False)

        yield create


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, create_database):
    """A fresh database of each kind in turn, for `start_app(database=database_url)`."""
    return create_database(request.param)


@pytest.fixture
def start_app(course_directory, tmp_path, create_database):
    """A function that starts the application on the test's course and data. Call it again to restart.

    It asks for `create_database` so that servers stop before their databases are dropped.
    """
    with ExitStack() as stack:

        def start(use_compute_processes=False, **options):
            settings = ServerSettings(**{"lessons": course_directory, "data": tmp_path / "data"} | options)
            app = create_app(settings, use_compute_processes=use_compute_processes)
            return stack.enter_context(TestClient(app))

        yield start


def pytest_addoption(parser):
    parser.addoption(
        "--every-device", action="store_true", help="Take each lesson by mouse, touch and keyboard."
    )


def pytest_collection_modifyitems(items):
    """Mark every test that starts a browser or a real server as slow."""
    for item in items:
        if item.path.parent.name in ("browser", "integration"):
            item.add_marker(pytest.mark.slow)
