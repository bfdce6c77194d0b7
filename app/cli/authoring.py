"""The commands for course authors: `new`, `check` and `schema`."""

from pathlib import Path
lazy from shlex import quote

import click

from .formatting import format_count
lazy from ..course.checking import check_path
lazy from ..course.course import BUNDLED_COURSE_DIRECTORY, find_course_file
lazy from ..course.scaffolding import create_course, write_schemas


@click.command()
@click.argument("directory", metavar="FOLDER", type=click.Path(file_okay=False, path_type=Path))
@click.option("--copy", is_flag=True, help="Begin with a copy of the bundled course.")
def new(directory: Path, copy: bool) -> None:
    """Start a course in a new or empty folder."""
    create_course(directory, copy)
    click.echo(f"Started a course in {directory}. See it, and watch it change as you save:\n")
    click.echo(f"  factortutor serve --lessons {quote(str(directory))} --preview")


@click.command()
@click.argument("path", type=click.Path(path_type=Path), required=False, envvar="FACTORTUTOR_LESSONS")
@click.option(
    "--variants",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    help="How many variants of each exercise to try.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
def check(path: Path | None, variants: int, strict: bool) -> None:
    """Check a lesson or a folder of lessons.

    By default, the course in this folder if it has a course.yaml, and otherwise the bundled course.
    """
    path = path or (Path() if find_course_file(Path()) else BUNDLED_COURSE_DIRECTORY)
    diagnostics, lesson_count = check_path(path, variants)
    for diagnostic in diagnostics:
        click.echo(diagnostic, err=True)
    warning_count = sum(diagnostic.warning for diagnostic in diagnostics)
    error_count = len(diagnostics) - warning_count
    name = "the bundled course" if path == BUNDLED_COURSE_DIRECTORY else path
    click.echo(
        f"Checked {name}: {format_count(lesson_count, 'lesson')}, {format_count(error_count, 'error')}, "
        f"{format_count(warning_count, 'warning')}."
    )
    raise SystemExit(1 if error_count or (strict and warning_count) else 0)


@click.command()
@click.argument(
    "directory",
    metavar="[FOLDER]",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
)
def schema(directory: Path) -> None:
    """Write the JSON Schemas for editors into a course's folder."""
    for path in write_schemas(directory):
        click.echo(f"Wrote {path}")
