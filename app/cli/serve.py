"""The `serve` and `compile` commands."""

import gc
import ipaddress
import logging
import os
import secrets
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
lazy from logging.config import dictConfig

import click
lazy import uvicorn
lazy from fastapi import FastAPI

from ..common.errors import InputError
from .database import add_database_options
from .formatting import format_count
from .options import make_environment_option
lazy from ..course.course import BUNDLED_COURSE_DIRECTORY, load_course
lazy from ..services.accounts import create_first_instructor_link
lazy from ..web.app import create_app
lazy from ..web.logs import LOGGING_CONFIG
lazy from ..web.settings import ServerSettings
lazy from .temporary_storage import ensure_temporary_directory, provide_kernel_cache

SHUTDOWN_TIMEOUT_SECONDS = 20  # for requests in flight at shutdown; the compose files wait 30
# Longer than the idle timeout of proxies, so that no connection is closed just as a request arrives.
KEEP_ALIVE_TIMEOUT_SECONDS = 75
PREVIEW_TOKEN_FILENAME = "preview-token"

logger = logging.getLogger("factortutor")


@click.command()
@make_environment_option(
    "lessons",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    show_default="the bundled course",
    help="A folder of lessons.",
)
@make_environment_option("host", default="127.0.0.1", help="The address to listen on.")
@make_environment_option("port", type=click.IntRange(1, 65535), default=8000, help="The port to listen on.")
@add_database_options
@make_environment_option(
    "root-path", metavar="PATH", help="The sub-path under which a proxy serves the site."
)
@make_environment_option(
    "workers", type=click.IntRange(1), default=1, help="How many processes answer requests."
)
@make_environment_option(
    "preview",
    is_flag=True,
    help="For authors: refresh pages on saving, and show errors, answers and variants.",
)
def serve(
    lessons: Path | None,
    host: str,
    port: int,
    data_directory: Path | None,
    database_url: str | None,
    root_path: str | None,
    workers: int,
    preview: bool,
) -> None:
    """Serve a course."""
    _check_listen_address(host, port, preview)
    # Workers are new processes, which read their settings from the environment.
    environment = {
        "FACTORTUTOR_LESSONS": lessons,
        "FACTORTUTOR_DATA": data_directory,
        "FACTORTUTOR_DATABASE": database_url,
        "FACTORTUTOR_ROOT_PATH": root_path,
        "FACTORTUTOR_WORKERS": workers,
    }
    os.environ |= {name: str(value) for name, value in environment.items() if value is not None}
    data_directory = ServerSettings().data
    preview_token = _load_preview_token(data_directory) if preview else ""
    os.environ["FACTORTUTOR_PREVIEW_TOKEN"] = preview_token
    ensure_temporary_directory(data_directory)
    click.get_current_context().with_resource(provide_kernel_cache())

    # Uvicorn shuts down gracefully and then raises the signal again, which must not count as a failure.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    dictConfig(LOGGING_CONFIG)
    app = create_tuned_app()
    _print_startup_links(app, _format_browser_origin(host, port), preview_token)
    _run_server(app, host, port, workers)


def _format_browser_origin(host: str, port: int) -> str:
    """Return the origin at which a browser on this computer reaches the server."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _print_startup_links(app: FastAPI, origin: str, preview_token: str) -> None:
    app_context = app.state.context
    path = app_context.build_url("preview", token=preview_token) if preview_token else app_context.build_url()
    lesson_count = len(app_context.course.ordered_sources)
    click.echo(f"Serving {format_count(lesson_count, 'lesson')} at {origin}{path}  (Ctrl-C stops)")
    if secret := create_first_instructor_link(app_context.database):
        link = origin + app_context.build_url("welcome", secret)
        click.echo(f"To teach a class, become the first instructor within a day: {link}")


def _run_server(app: FastAPI, host: str, port: int, workers: int) -> None:
    target = app if workers == 1 else f"{__name__}:create_tuned_app"
    try:
        uvicorn.run(
            target,
            factory=workers > 1,
            host=host,
            port=port,
            workers=workers,
            log_config=LOGGING_CONFIG,
            access_log=False,  # paths and queries hold secrets
            ws="none",
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_TIMEOUT_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        )
    finally:
        app.state.context.database.close()
        logger.info("Stopped")


def create_tuned_app() -> FastAPI:
    """Create the application, and tune the thread switching and garbage collection of this process."""
    # A thread that returns from a database call waits this long for one that holds the GIL.
    sys.setswitchinterval(0.0005)
    # The course is millions of long-lived objects, all of which every full collection traverses.
    gc.set_threshold(20_000, 20, 100)
    return create_app()


def _load_preview_token(data_directory: Path) -> str:
    """Return the token saved in `data_directory`, or a new one, so that open previews survive a restart."""
    path = data_directory / PREVIEW_TOKEN_FILENAME
    with suppress(OSError):
        if token := path.read_text(encoding="ascii").strip():
            return token
    token = secrets.token_urlsafe(16)
    with suppress(OSError):  # after a restart, open pages then ask for the new link
        data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(token, encoding="ascii")
    return token


def _check_listen_address(host: str, port: int, preview: bool) -> None:
    """Raise `InputError` unless `port` can be bound on `host`, which must be loopback for a preview."""
    try:
        address_infos = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        if preview and not all(ipaddress.ip_address(info[4][0]).is_loopback for info in address_infos):
            raise InputError(
                "--preview shows the answers, so it listens only on this computer. Remove --host.",
                code="preview-requires-loopback",
            )
        family, *_ = address_infos[0]
        socket.create_server((host, port), family=family).close()
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Choose another with --port or --host.",
            code="cannot-listen",
        ) from None


@click.command("compile")
@click.argument(
    "directory",
    metavar="[FOLDER]",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=False,
)
def compile_kernels(directory: Path | None) -> None:
    """Compile the decoders that a course's labs use, naming each lesson when it is ready."""
    if hasattr(os, "nice"):
        os.nice(5)
    for source in load_course(directory or BUNDLED_COURSE_DIRECTORY).sources_with_kernels:
        lesson = source.lesson
        if lesson is None:
            continue
        for figure in lesson.figures.values():
            figure.compile_kernels(lesson.context)
        click.echo(lesson.id.encode())
