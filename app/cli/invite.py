"""The `invite` command."""

from pathlib import Path

import click

from ..common.errors import InputError
from .database import add_database_options, open_migrated_database
lazy from ..db.accounts import find_accounts_by_login
lazy from ..db.classes import get_class
lazy from ..db.tokens import OneTimeToken
lazy from ..services.accounts import PURPOSE_INSTRUCTOR, create_one_time_link, create_password_reset_link


@click.command()
@click.option(
    "--reset",
    "reset_login",
    metavar="NAME",
    help="An instructor's user name: end their password, and let them set another.",
)
@click.option(
    "--class",
    "class_id",
    metavar="ID",
    help="Make them an instructor of this class. ID follows /teach/ in its URL.",
)
@click.option(
    "--site",
    "base_url",
    metavar="URL",
    default="http://127.0.0.1:8000",
    show_default=True,
    help="Where the server is.",
)
@add_database_options
def invite(
    reset_login: str | None,
    class_id: str | None,
    base_url: str,
    data_directory: Path | None,
    database_url: str | None,
) -> None:
    """Print a one-time link that makes an instructor."""
    if not base_url.startswith(("http://", "https://")):
        raise InputError(f"--site is a whole address, such as https://{base_url}.", code="invalid-url")
    if reset_login is not None and class_id is not None:
        raise InputError("Give --reset or --class, not both.", code="conflicting-options")
    with (
        open_migrated_database(data_directory, database_url) as database,
        database.begin_transaction() as connection,
    ):
        if class_id is not None and not get_class(connection, class_id):
            raise InputError(
                f"No class has the id '{class_id}'. Check --class, and --data or --database.",
                code="unknown-class",
            )
        if reset_login is None:
            secret = create_one_time_link(connection, OneTimeToken(PURPOSE_INSTRUCTOR, class_id))
        else:
            accounts = find_accounts_by_login(connection, reset_login)
            instructor = next((account for account in accounts if account.is_instructor), None)
            if instructor is None:
                raise InputError(
                    f"No instructor has the user name '{reset_login}'. Check it, and --data or --database.",
                    code="unknown-instructor",
                )
            secret = create_password_reset_link(connection, instructor)
    click.echo(f"This link works once, on the server whose records are in {database}:", err=True)
    click.echo(f"{base_url.rstrip('/')}/welcome/{secret}")
