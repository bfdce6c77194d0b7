"""Refuses requests that no route could process: oversized bodies, and paths with a NUL character."""

from fastapi import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1_100_000  # a model file of the largest size, with its form


class RequestLimitsMiddleware:
    """Raises 413 when a body passes `MAX_BODY_BYTES` while it is being read."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve the request, counting the bytes of its body."""
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if "\x00" in scope["path"]:  # PostgreSQL rejects NUL even in a query's parameter
            return await PlainTextResponse("There is nothing at this address.", 404)(scope, receive, send)
        byte_count = 0

        async def receive_within_limit() -> Message:
            nonlocal byte_count
            message = await receive()
            byte_count += len(message.get("body", b""))
            if byte_count > MAX_BODY_BYTES:
                raise HTTPException(413, f"A request is limited to {MAX_BODY_BYTES:,} bytes.")
            return message

        return await self.app(scope, receive_within_limit, send)
