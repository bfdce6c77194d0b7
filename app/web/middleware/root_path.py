"""Removes the sub-path under which a proxy serves the site."""

from starlette.types import ASGIApp, Receive, Scope, Send


class RootPathMiddleware:
    """Gives routes the same path whether the proxy strips `root_path` or keeps it."""

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self.app = app
        self.root_path = root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Rewrite the path, and serve the request."""
        if scope["type"] == "http" and f"{scope['path']}/".startswith(f"{self.root_path}/"):
            scope["path"] = scope["path"].removeprefix(self.root_path) or "/"
        await self.app(scope, receive, send)
