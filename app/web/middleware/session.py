"""Reads and renews the cookie that identifies a learner."""

import re
from http.cookies import SimpleCookie

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import cookie_parser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...services.privacy import generate_secret
from .cross_site import LMS_POST_PATHS

SESSION_COOKIE = "factortutor"
SIGN_IN_HEADER = "tutor-sign-in"  # replaces the cookie in an LMS's frame, which may not be sent cookies
COOKIE_MAX_AGE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; each page renews it
SESSIONLESS_PATH_PREFIXES = ("/static/", "/healthz", "/lti/keys")
SECRET_PATTERN = re.compile(r"[\w-]{32}", re.ASCII)


class SessionMiddleware:
    """Sets `state.secret`, and `state.has_session` if the browser sent that secret.

    A route that assigns a new `state.secret` starts a new session.
    """

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self.app = app
        self.cookie_path = root_path or "/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Identify the session, and serve the request."""
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, path, state = Headers(scope=scope), scope["path"], scope.setdefault("state", {})
        cookies = cookie_parser(headers.get("cookie", ""))
        sent_secret = headers.get(SIGN_IN_HEADER, cookies.get(SESSION_COOKIE, ""))
        state["has_session"] = bool(SECRET_PATTERN.fullmatch(sent_secret))
        state["secret"] = initial_secret = sent_secret if state["has_session"] else generate_secret()
        # On these requests the browser may have a cookie that it did not send, which a new one would replace.
        is_cookieless = (
            path.startswith(SESSIONLESS_PATH_PREFIXES) or path in LMS_POST_PATHS or SIGN_IN_HEADER in headers
        )
        is_page_load = "hx-request" not in headers and not path.startswith("/lti/")

        async def send_with_cookie(message: Message) -> None:
            may_set_cookie = message["type"] == "http.response.start" and not (
                is_cookieless or state.get("frame")
            )
            if may_set_cookie and (is_page_load or state["secret"] != initial_secret):
                cookie = self._format_cookie(state["secret"], is_secure=scope["scheme"] == "https")
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return await self.app(scope, receive, send_with_cookie)

    def _format_cookie(self, secret: str, is_secure: bool) -> str:
        cookie = SimpleCookie({SESSION_COOKIE: secret})[SESSION_COOKIE]
        cookie.update({"path": self.cookie_path, "max-age": str(COOKIE_MAX_AGE_SECONDS), "samesite": "lax"})
        cookie["httponly"], cookie["secure"] = True, is_secure
        return cookie.OutputString()
