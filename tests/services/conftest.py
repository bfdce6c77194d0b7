from datetime import datetime
from pathlib import Path

import pytest

from factortutor.course.course import load_course
from factortutor.services import practice
from tests.services.users import ClassFixture

BUNDLED_LESSONS = Path(__file__).parents[2] / "lessons"
SQLITE_ONLY = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture(scope="session")
def bundled_course():
    return load_course(BUNDLED_LESSONS)


@pytest.fixture
def class_fixture(start_app, database_url):
    return ClassFixture(start_app(database=database_url))


@pytest.fixture
def ada(class_fixture):
    return class_fixture.instructor()


@pytest.fixture
def sam(class_fixture, ada):
    return class_fixture.student(ada)


@pytest.fixture
def edit_lesson(class_fixture, course_directory):
    """Return a function that replaces text in the sample lesson, and reloads the course."""

    def replace_text(old, new):
        path = course_directory / "sample.yaml"
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        class_fixture.site.reloader.reload_if_changed()

    return replace_text


@pytest.fixture
def set_time(monkeypatch):
    """Return a function that freezes the server's clock at an ISO 8601 time in UTC."""

    def freeze_time(text):
        class FrozenDatetime(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.fromisoformat(f"{text}+00:00")

        monkeypatch.setattr(practice, "datetime", FrozenDatetime)

    return freeze_time
