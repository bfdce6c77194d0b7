"""Turns an exception into an error page, or into one sentence for a figure or an exercise to show."""

import asyncio
import logging
from typing import NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from markupsafe import escape
from sqlalchemy.exc import DataError, SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.types import Send

from ..common.errors import InputError
from ..db.database import format_database_error
from .context import LessonUnavailableError
from .dependencies import RequestContext

# Marks a response whose body is only the message. Its value is the error's code.
REFUSED_HEADER = "Tutor-Refused"
REFUSED_TITLE = "That cannot be done"
HANDLED_ERRORS = (
    HTTPException,
    InputError,
    RequestValidationError,
    LessonUnavailableError,
    SQLAlchemyError,
    Exception,
)

log = logging.getLogger("factortutor")


class ErrorDescription(NamedTuple):
    """What a user is told about an exception."""

    status_code: int
    code: str
    title: str
    message: str


def register_error_handlers(app: FastAPI) -> None:
    """Make `app` respond to every exception through `build_error_response`."""
    for error_type in HANDLED_ERRORS:
        app.add_exception_handler(error_type, build_error_response)


def build_error_response(request: Request, error: Exception) -> Response:
    """Return an error page, or only its message if htmx made the request."""
    status_code, code, title, message = _describe_error(error)
    if isinstance(error, SQLAlchemyError):
        log.error("The database failed during %s: %s", _format_route(request), format_database_error(error))
    elif status_code == 500:
        log.error("%s failed", _format_route(request))
    context = RequestContext(request)
    if context.is_htmx:
        # Invalid input is an ordinary outcome, which the browser should not log as a failed request.
        return HTMLResponse(
            escape(message), 200 if isinstance(error, InputError) else status_code, {REFUSED_HEADER: code}
        )
    is_lesson_error = isinstance(error, LessonUnavailableError)
    diagnostics = context.course.sources[str(error)].diagnostics if is_lesson_error else []
    return context.render_template(
        "pages/error", status_code, title=title, message=message, diagnostics=diagnostics
    )


async def send_error_response(request: Request, error: Exception, send: Send) -> None:
    """Respond to an error in a middleware, which the application's exception handlers do not cover."""
    response = await asyncio.to_thread(build_error_response, request, error)
    await response(request.scope, request.receive, send)


def _describe_error(error: Exception) -> ErrorDescription:
    match error:
        case HTTPException(status_code=404):
            message = "There is nothing at this address." if error.detail == "Not Found" else error.detail
            return ErrorDescription(404, "http-404", "Page not found", message)
        case HTTPException():
            return ErrorDescription(
                error.status_code, f"http-{error.status_code}", REFUSED_TITLE, error.detail
            )
        case InputError():
            return ErrorDescription(400, error.code, REFUSED_TITLE, str(error))
        case RequestValidationError():
            message = "Part of the request was missing or malformed. Reload the page and try again."
            return ErrorDescription(400, "malformed-request", REFUSED_TITLE, message)
        case LessonUnavailableError():
            message = "Its file has an error. The other lessons work, and your progress is safe."
            return ErrorDescription(503, "lesson-unavailable", "This lesson is being mended", message)
        case DataError():  # a retry would not help
            message = "That was not saved, because it holds a character or number that the records cannot."
            return ErrorDescription(400, "unstorable-value", REFUSED_TITLE, message)
        case SQLAlchemyError():
            message = "That was not saved, because the server cannot reach its records. Try again shortly."
            return ErrorDescription(503, "database-unavailable", "The records are out of reach", message)
    message = "The server hit a fault of its own. Try again, and tell your instructor if it persists."
    return ErrorDescription(500, "internal-error", "Something went wrong", message)


def _format_route(request: Request) -> str:
    """Return text such as `GET /me/link/{secret}`. The real path and its query must never reach a log."""
    return f"{request.method} {getattr(request.scope.get('route'), 'path', '(no route)')}"
