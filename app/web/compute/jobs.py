"""What runs inside a compute process: the same routes as in the web worker, one request at a time."""

import asyncio
import gc
import logging
import pickle
from contextlib import suppress
from logging.config import dictConfig
from typing import Any, NamedTuple

from starlette.types import Message, Scope

from ...common.errors import InputError
from ..context import AppContext
from ..logs import LOGGING_CONFIG
from ..routing import create_routed_app
from ..settings import ServerSettings

log = logging.getLogger("factortutor")


class BufferedResponse(NamedTuple):
    """A whole HTTP response, as it is sent back to the web worker."""

    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes
    state: dict[str, Any]  # the request's state as the route left it


class ComputeContext:
    """The state of one compute process.

    The course comes from the web worker, because the disk may hold a lesson that was saved with errors.
    """

    def __init__(self, settings: ServerSettings, pickled_reloader: bytes) -> None:
        gc.freeze()  # a collection would otherwise copy the pages that all compute processes share
        dictConfig(LOGGING_CONFIG)
        self.app_context = AppContext(settings, pickle.loads(pickled_reloader))
        self.app = create_routed_app(self.app_context)
        self.runner = asyncio.Runner()


def handle_request(context: ComputeContext, scope: Scope, body: bytes) -> BufferedResponse:
    """Run one HTTP request through the application."""
    messages: list[Message] = []

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    async def send(message: Message) -> None:
        messages.append(message)

    try:
        context.runner.run(context.app(scope, receive, send))
    except Exception:  # Starlette sends the error page, and then raises for the server to log
        log.exception("Exception in a compute process")
    if not context.app_context.database.is_sqlite:
        # An idle connection would count towards PostgreSQL's limit, and go stale if it restarts.
        context.app_context.database.engine.dispose()
    start, *chunks = messages
    content = b"".join(chunk.get("body", b"") for chunk in chunks)
    return BufferedResponse(start["status"], start["headers"], content, scope["state"])


def prefill_figure_caches(context: ComputeContext, lesson_id: str) -> None:
    """Load a lesson, and compute the scenes that its slow menus offer."""
    if lesson := context.app_context.course.sources[lesson_id].lesson:
        for figure in lesson.figures.values():
            figure.prefill_cache(lesson.context)


def load_kernels(context: ComputeContext, lesson_id: str) -> None:
    """Load the compiled kernels of a lesson's simulations."""
    if lesson := context.app_context.course.sources[lesson_id].lesson:
        for figure in lesson.figures.values():
            with suppress(InputError):  # the student sees it on starting the simulation
                figure.compile_kernels(lesson.context)
