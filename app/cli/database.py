"""The options that select a database, and the functions that open it for commands other than `serve`."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from ..common.errors import InputError
from .options import make_environment_option
lazy from ..db.database import Database
lazy from ..web.settings import ServerSettings


def add_database_options(command: Callable[..., None]) -> Any:
    """Add `--data` and `--database`, which `command` receives as `data_directory` and `database_url`."""
    add_data_option = make_environment_option(
        "data",
        "data_directory",
        type=click.Path(file_okay=False, path_type=Path),
        show_default="your user data folder",
        help="Where students' work is kept.",
    )
    add_database_option = make_environment_option(
        "database",
        "database_url",
        metavar="URL",
        show_default="SQLite in the data folder",
        help="postgresql://USER:PASSWORD@HOST/NAME, or sqlite:///FILE.",
    )
    return add_data_option(add_database_option(command))


def open_configured_database(
    data_directory: Path | None, database_url: str | None, *, create: bool
) -> closing[Database]:
    """Open the database that a server would use with these options, creating it only if `create` is true."""
    options: dict[str, Any] = {"data": data_directory, "database": database_url}
    settings = ServerSettings(**{name: value for name, value in options.items() if value})
    return closing(Database(settings.resolve_database_url(create)))


@contextmanager
def open_migrated_database(data_directory: Path | None, database_url: str | None) -> Iterator[Database]:
    """Open or create the database, and apply its migrations.

    Raises:
        InputError: `data_directory` does not exist. A typo would otherwise create an unused database.
    """
    if data_directory and not database_url and not data_directory.is_dir():
        raise InputError(
            f"There is no folder {data_directory}. Give the server's --data, or make the folder first.",
            code="missing-data-directory",
        )
    with open_configured_database(data_directory, database_url, create=True) as database:
        database.apply_migrations()
        yield database
