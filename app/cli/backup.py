"""The `backup` and `restore` commands."""

import sys
from pathlib import Path

import click

from ..common.errors import InputError
from .database import add_database_options, open_configured_database
lazy from ..db.backup import create_backup, restore_backup


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@add_database_options
def backup(file: Path, data_directory: Path | None, database_url: str | None) -> None:
    """Copy the records to a new FILE (- for standard output), even while they are being served."""
    to_stdout = file == Path("-")
    if to_stdout and sys.stdout.isatty():
        raise InputError(
            "A backup is not text. Send it to a file with >, or name one.", code="binary-output-to-terminal"
        )
    with open_configured_database(data_directory, database_url, create=False) as database:
        create_backup(database, sys.stdout.buffer if to_stdout else file)
    if not to_stdout:
        click.echo(f"Backed up {database} to {file} ({file.stat().st_size / 1e6:.1f} MB).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@add_database_options
def restore(file: Path, data_directory: Path | None, database_url: str | None) -> None:
    """Fill an empty database from a backup in FILE (- for standard input)."""
    with open_configured_database(data_directory, database_url, create=True) as database:
        row_count = restore_backup(database, sys.stdin.buffer if file == Path("-") else file)
    click.echo(f"Restored {row_count:,} rows to {database}.")
