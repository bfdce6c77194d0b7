"""The request context, which routes receive as a FastAPI dependency."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from sqlalchemy.exc import SQLAlchemyError

from ..course.course import Course
from ..db import accounts, attempts
from ..db.accounts import Account
from ..db.database import Database
from ..exercises.base import compute_json_digest
from ..services.practice import get_current_time
from ..services.privacy import generate_secret
from .context import PREVIEW_COOKIE, AppContext
from .middleware.headers import LmsFrame

SIGNED_OUT_MESSAGE = "You have been signed out, so that was not done. Reload the page, and sign in again."

FormString = Annotated[str, Form()]


class SignInRequiredError(Exception):
    """The route needs an account, and the request has none."""


@dataclass(frozen=True)
class RequestContext:
    """One request: who made it, and the means to respond to it."""

    request: Request

    @property
    def app_context(self) -> AppContext:
        """What every request shares."""
        app_context: AppContext = self.request.app.state.context
        return app_context

    @property
    def course(self) -> Course:
        """The last valid version of the course."""
        return self.app_context.course

    @property
    def database(self) -> Database:
        """The process's database."""
        return self.app_context.database

    @property
    def is_htmx(self) -> bool:
        """Whether htmx made the request, and so expects a fragment."""
        return "hx-request" in self.request.headers

    @property
    def is_author(self) -> bool:
        """Whether the browser holds the preview's token."""
        return self.app_context.is_valid_preview_token(self.request.cookies.get(PREVIEW_COOKIE))

    @property
    def lms_frame(self) -> LmsFrame | None:
        """The frame, if the response is for an LMS to embed."""
        return getattr(self.request.state, "frame", None)

    @property
    def client_address(self) -> str:
        """The client's IP address, as a trusted proxy reports it."""
        return self.request.client.host if self.request.client else ""

    @cached_property
    def account(self) -> Account | None:
        """The signed-in account. An expired session gets 401 for an action, and a new cookie for a page."""
        state = self.request.state
        if not state.has_session:
            return None
        with self.database.open_connection() as connection:
            is_valid, account = accounts.get_session_account(
                connection, compute_json_digest(state.secret), get_current_time()
            )
        if not is_valid:
            if self.request.method == "POST" or self.is_htmx:
                raise HTTPException(401, SIGNED_OUT_MESSAGE)
            state.secret = generate_secret()
        return account

    @property
    def display_account(self) -> Account | None:
        """The account to name in the header, or None if looking it up fails, so that error pages render."""
        with suppress(SQLAlchemyError, HTTPException):
            return self.account
        return None

    @property
    def cookie_secret(self) -> str:
        """The session's secret, after the check that the session has not expired."""
        _ = self.account
        return str(self.request.state.secret)

    @property
    def learner_id(self) -> str:
        """The digest of the secret, under which this browser's work is stored."""
        return compute_json_digest(self.cookie_secret)

    def require_account(self) -> Account:
        """Return the signed-in account, or raise `SignInRequiredError`."""
        if not self.account:
            raise SignInRequiredError
        return self.account

    def load_history(self) -> list[attempts.ProblemInstance]:
        """Return every problem set to this learner, oldest first."""
        learner_id = self.learner_id  # may open a connection, so it is read before this one is opened
        with self.database.open_connection() as connection:
            return attempts.list_learner_instances(connection, learner_id)

    def build_url(self, *segments: str, anchor: str = "", **query: Any) -> str:
        """Return a path on this site."""
        return self.app_context.build_url(*segments, anchor=anchor, **query)

    def build_absolute_url(self, *segments: str) -> str:
        """Return a URL with its scheme and host, for a link that is sent to someone."""
        base_url = self.request.base_url
        return f"{base_url.scheme}://{base_url.netloc}{self.build_url(*segments)}"

    def render_template(self, template: str, status_code: int = 200, **variables: Any) -> HTMLResponse:
        """Render `templates/<template>.html`."""
        reloader = self.app_context.reloader
        shared_variables = {
            "course": reloader.course,
            "is_author": self.is_author,
            "reloader": reloader,
            "request_context": self,
        }
        html = self.app_context.templates.get_template(f"{template}.html").render(
            shared_variables | variables
        )
        # Back reuses a stored page without revalidating it, which would show outdated answers and
        # scores, or the pages of an account that has signed out.
        return HTMLResponse(html, status_code, {"cache-control": "no-store"})

    def redirect_to(self, url: str) -> Response:
        """Send the browser to another page, after a plain form or one that htmx sent."""
        return Response(headers={"HX-Redirect": url}) if self.is_htmx else RedirectResponse(url, 303)


async def _create_request_context(request: Request) -> RequestContext:
    return RequestContext(request)


RequestContextDep = Annotated[RequestContext, Depends(_create_request_context)]
