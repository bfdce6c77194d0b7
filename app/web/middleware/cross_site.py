"""Refuses forms that another site has submitted (cross-site request forgery)."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# An LMS posts to these from its own site. The launch's signature authenticates them.
LMS_POST_PATHS = ("/lti/login", "/lti/launch")


class CrossSiteMiddleware:
    """Responds with 403 to a POST from another origin."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse the request, or pass it on."""
        is_checked = (
            scope["type"] == "http" and scope["method"] == "POST" and scope["path"] not in LMS_POST_PATHS
        )
        if is_checked and _is_cross_site(Headers(scope=scope)):
            await PlainTextResponse("Requests from other sites are refused.", 403)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def _is_cross_site(headers: Headers) -> bool:
    """Use `Sec-Fetch-Site`, or else `Origin`, which is all that browsers send over plain HTTP."""
    if fetch_site := headers.get("sec-fetch-site"):
        return fetch_site not in ("same-origin", "none")
    own_hosts = (headers.get("host"), headers.get("x-forwarded-host"))
    return "origin" in headers and headers["origin"].partition("://")[2] not in own_hosts
