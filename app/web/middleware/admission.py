"""Limits how many requests a web worker computes at once, and admits the lightest users first.

Threads share one interpreter, so each request in progress slows all the others.
"""

import asyncio
import time

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import send_error_response
from ..fair_share import BUSY_MESSAGE, QUEUE_TIMEOUT_SECONDS, Client, UsageTracker, identify_client

SLOT_COUNT = 3
# A request that lasts longer is waiting for the database or an LMS, or is a long report. It keeps running.
MAX_SLOT_SECONDS = 1
EXEMPT_PATH_PREFIXES = ("/static/", "/healthz")


class AdmissionMiddleware:
    """A request holds a slot from when its whole body has arrived until its response begins."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._usage = UsageTracker()
        self._active: dict[asyncio.Future[None], Client] = {}
        self._waiting: dict[asyncio.Future[None], Client] = {}  # oldest first

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Wait for a slot, and then serve the request."""
        if scope["type"] != "http" or scope["path"].startswith(EXEMPT_PATH_PREFIXES):
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        client = identify_client(request)
        try:
            unread_messages = [{"type": "http.request", "body": await request.body()}]
            slot = await self._acquire_slot(client)
        except ClientDisconnect:
            return None
        except HTTPException as error:
            return await send_error_response(request, error, send)
        started_at = time.monotonic()

        def release_slot() -> None:
            if slot in self._active:
                slot_timer.cancel()
                self._usage.record_usage(client, (time.monotonic() - started_at) / len(self._active))
                del self._active[slot]
                self._fill_slots()

        async def replay_body() -> Message:
            return unread_messages.pop() if unread_messages else await receive()

        async def release_and_send(message: Message) -> None:
            release_slot()
            await send(message)

        slot_timer = asyncio.get_running_loop().call_later(MAX_SLOT_SECONDS, release_slot)
        try:
            return await self.app(scope, replay_body, release_and_send)
        finally:
            release_slot()

    async def _acquire_slot(self, client: Client) -> asyncio.Future[None]:
        """Wait for a slot, and return its key in `_active`."""
        slot = asyncio.get_running_loop().create_future()
        self._waiting[slot] = client
        self._fill_slots()
        try:
            if not slot.done():
                await asyncio.wait([slot], timeout=QUEUE_TIMEOUT_SECONDS)
        finally:
            self._waiting.pop(slot, None)
        if not slot.done():
            raise HTTPException(503, BUSY_MESSAGE)
        return slot

    def _fill_slots(self) -> None:
        """Admit waiting requests by rank. Heavy ones share one slot, so that light ones run at speed."""
        while self._waiting and len(self._active) < SLOT_COUNT:
            heavy_slot_taken = any(map(self._usage.is_heavy, self._active.values()))
            ranks = {
                slot: self._usage.get_rank(client)
                for slot, client in reversed(self._waiting.items())
                if not (heavy_slot_taken and self._usage.is_heavy(client))
            }
            if not ranks:
                return
            slot = min(ranks, key=ranks.__getitem__)
            self._active[slot] = self._waiting.pop(slot)
            slot.set_result(None)
