"""Adds the security and caching headers to every response."""

from collections.abc import Sequence
from typing import NamedTuple

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BASE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "img-src 'self'; font-src 'self'; connect-src 'self'"
)
FIXED_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"same-origin")]


class LmsFrame(NamedTuple):
    """Stored in `state.frame` when an LMS may show the response in a frame."""

    ancestor_origins: Sequence[str]
    form_action_origins: Sequence[str] = ()
    secret: str = ""  # signs in the page's own requests
    path: str = ""  # of the page that the response shows
    top_level_url: str = ""  # where the page goes if it turns out not to be in a frame


def build_content_security_policy(frame: LmsFrame | None) -> str:
    """Return the policy that allows only this site's own files, and the origins that `frame` names."""
    form_targets = " ".join(["'self'", *(frame.form_action_origins if frame else ())])
    ancestors = " ".join(["'self'", *(frame.ancestor_origins if frame else ())])
    return f"{BASE_POLICY}; form-action {form_targets}; base-uri 'none'; frame-ancestors {ancestors}"


class ResponseHeadersMiddleware:
    """A route's own `Content-Security-Policy` or `Cache-Control` takes precedence."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve the request, adding to the headers of its response."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_response_headers(scope, message)
            await send(message)

        await self.app(scope, receive, send_with_headers)


def _add_response_headers(scope: Scope, response_start: Message) -> None:
    headers, frame = MutableHeaders(scope=response_start), scope["state"].get("frame")
    headers.raw.extend(FIXED_HEADERS)
    headers.setdefault("content-security-policy", build_content_security_policy(frame))
    if frame:
        headers["cache-control"] = "no-store"
    elif scope["path"].startswith("/static/") and response_start["status"] < 400:
        headers.setdefault("cache-control", "public, max-age=31536000, immutable")
    else:
        headers.setdefault("cache-control", "private, no-cache")
