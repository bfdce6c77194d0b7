"""The `lms` commands, which manage LTI platform registrations."""

from pathlib import Path
from typing import Any

import click

from ..common.errors import InputError
from .database import add_database_options, open_migrated_database
from .formatting import format_count
lazy from ..db.lms import count_classes, delete_platform, find_platforms
lazy from ..lti.platforms import register_platform

_add_url_option = click.option(
    "--url", default="https://YOUR-SITE", help="This site's public address, for printing what the LMS needs."
)


def _print_tool_urls(url: str) -> None:
    click.echo("Enter these in the LMS:")
    for label, endpoint in (
        ("Login URL", "login"),
        ("Tool, redirection and deep linking URL", "launch"),
        ("Public keyset (JWK) URL", "keys"),
    ):
        click.echo(f"  {label:<40}{url.rstrip('/')}/lti/{endpoint}")


@click.group()
def lms() -> None:
    """Connect a learning management system, such as Moodle or Canvas, through LTI 1.3."""


@lms.command("add")
@click.argument("name")
@click.option("--issuer", required=True, help="The LMS's issuer, or platform ID.")
@click.option("--client-id", required=True, help="The id that the LMS gave this tool.")
@click.option(
    "--deployment", "deployments", required=True, multiple=True, help="A deployment id. Repeatable."
)
@click.option("--auth-url", required=True, help="The LMS's authentication request URL.")
@click.option("--token-url", required=True, help="The LMS's access token URL.")
@click.option("--keys-url", required=True, help="The LMS's public keyset URL.")
@click.option(
    "--site",
    "sites",
    multiple=True,
    show_default="the site of --auth-url",
    help="An address at which people use the LMS, which may show this tool in a frame. Repeatable.",
)
@click.option("--zone", default="UTC", show_default=True, help="The time zone that its new classes get.")
@_add_url_option
@add_database_options
def add_platform(
    name: str, url: str, data_directory: Path | None, database_url: str | None, **platform_settings: Any
) -> None:
    """Register an LMS under a NAME of your choice, or replace the settings of that NAME."""
    with open_migrated_database(data_directory, database_url) as database:
        platform = register_platform(database, name, **platform_settings)
        click.echo(f"Registered {platform.name} in {database}.")
    _print_tool_urls(url)


@lms.command("list")
@_add_url_option
@add_database_options
def list_platforms(url: str, data_directory: Path | None, database_url: str | None) -> None:
    """Show each registered LMS, and the addresses to enter in one."""
    with (
        open_migrated_database(data_directory, database_url) as database,
        database.open_connection() as connection,
    ):
        platforms = find_platforms(connection)
        for platform in platforms:
            class_count = count_classes(connection, platform.id)
            click.echo(f"{platform.name}: {format_count(class_count, 'class', 'classes')}")
            values_by_option = {
                "--issuer": [platform.issuer],
                "--client-id": [platform.client_id],
                "--auth-url": [platform.auth_url],
                "--token-url": [platform.token_url],
                "--keys-url": [platform.keys_url],
                "--zone": [platform.zone],
                "--deployment": platform.deployments,
                "--site": platform.origins,
            }
            for option, values in values_by_option.items():
                click.echo("  " + " ".join(f"{option} {value}" for value in values))
    if not platforms:
        click.echo("No LMS is registered.")
    _print_tool_urls(url)


@lms.command("remove")
@click.argument("name")
@click.option("--yes", "confirmed", is_flag=True, help="Do not ask first.")
@add_database_options
def remove_platform(
    name: str, confirmed: bool, data_directory: Path | None, database_url: str | None
) -> None:
    """Disconnect an LMS for good. Its classes and their work are kept."""
    with open_migrated_database(data_directory, database_url) as database:
        with database.open_connection() as connection:
            platform_ids = {platform.name: platform.id for platform in find_platforms(connection)}
            if name not in platform_ids:
                raise InputError(
                    f"No LMS is called '{name}'. See 'factortutor lms list'.", code="unknown-platform"
                )
            class_count = count_classes(connection, platform_ids[name])
        if class_count and not confirmed:
            prompt = "No launch will reach its classes again, even if you register it anew. Remove it?"
            click.confirm(prompt, abort=True)
        with database.begin_transaction() as connection:
            delete_platform(connection, platform_ids[name])
    click.echo(f"Removed {name}.")
