"""Every import from the package that these tests need. A rename in the package changes only this file."""

from pathlib import Path

from fastapi import FastAPI

from factortutor.cli import main
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.exercises.base import compute_json_digest
from factortutor.web.app import create_app

COMMAND_LINE = main


def create_app_from_environment() -> FastAPI:
    """Create the application that the FACTORTUTOR_* variables describe."""
    return create_app()


def compute_digest(value: object) -> str:
    """Compute the digest that identifies learners, problems, revisions and stored models."""
    return compute_json_digest(value)


def compute_revisions(course_directory: Path = BUNDLED_COURSE_DIRECTORY) -> dict[str, str]:
    """Map each `lesson/exercise` under which work is stored, former ids included, to its revision."""
    return {
        record_key: lesson.revisions[exercise_id]
        for lesson in load_course(course_directory).iter_lessons()
        for record_key, exercise_id in lesson.record_keys.items()
        if exercise_id in lesson.revisions
    }
