"""Decides which requests run in a compute process, and forwards them."""

import asyncio
import re
import traceback
from hashlib import sha256
from typing import Any

from cachetools import LRUCache
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from ...common.errors import InputError
from ...course.course import Course
from ...figures.base import parse_action
from ...playground.session import QUIZ_ID_PREFIX
from ..compute.job_queue import Job, QueueFullError
from ..compute.jobs import BufferedResponse, handle_request
from ..compute.pool import ComputePool
from ..compute.process import JobError, JobMemoryError, JobTimeoutError
from ..compute.service import ComputeService
from ..context import AppContext
from ..errors import send_error_response
from ..fair_share import BUSY_MESSAGE, identify_client
from ..routes.figures import parse_figure_form

PLAYGROUND_PATH = re.compile(rf"/playground(/|$)|/lessons/{QUIZ_ID_PREFIX}")
FIGURE_PATH = re.compile(r"/lessons/([^/]+)/figures/([^/]+)")
LESSON_PATH = re.compile(r"/lessons/([^/]+)")
FORWARDED_SCOPE_KEYS = (
    "type",
    "http_version",
    "method",
    "scheme",
    "path",
    "root_path",
    "query_string",
    "headers",
    "client",
    "server",
    "state",
)

MAX_INSPECTED_BODY_BYTES = 50_000  # parsing a larger form would hold the event loop
FRAME_CACHE_BYTES = 24_000_000
CACHE_ENTRY_OVERHEAD_BYTES = 1_000

COMPILING_MESSAGE = (
    "The decoders are being compiled, which takes up to a minute the first time that the server starts."
)
SIMULATIONS_BUSY_MESSAGE = "The server is busy with other simulations. Yours will go on shortly."


class ComputeMiddleware:
    """Forwards every request whose cost depends on a user's model or figure state."""

    def __init__(self, app: ASGIApp, app_context: AppContext, service: ComputeService) -> None:
        self.app, self.app_context, self.service = app, app_context, service
        # A whole class steps through the same frames. Only the event loop uses this cache.
        self._frames = LRUCache[bytes, BufferedResponse](
            FRAME_CACHE_BYTES, lambda response: len(response.body) + CACHE_ENTRY_OVERHEAD_BYTES
        )
        self._frames_course: Course | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Forward the request if it is expensive, and otherwise pass it on."""
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        try:
            response = await self._dispatch_request(request)
        except ClientDisconnect:
            return None
        except HTTPException as error:
            return await send_error_response(request, error, send)
        except JobError as error:
            # The frames and the error form a cycle, which would keep the request's body until a collection.
            traceback.clear_frames(error.__traceback__)
            return await send_error_response(request, _describe_job_error(error), send)
        if response is None:
            return await self.app(scope, receive, send)
        scope["state"].update(response.state)
        await send(
            {"type": "http.response.start", "status": response.status, "headers": list(response.headers)}
        )
        return await send({"type": "http.response.body", "body": response.body})

    async def _dispatch_request(self, request: Request) -> BufferedResponse | None:
        """Return the response from a compute process, or None if the web worker serves this request."""
        path = request.scope["path"]
        if PLAYGROUND_PATH.match(path):
            return await self._forward_request(request, self.service.playground_pool)
        if match := FIGURE_PATH.fullmatch(path):
            return await self._forward_figure_request(request, *match.groups())
        if match := LESSON_PATH.fullmatch(path):
            if "figure" in request.query_params:
                return await self._forward_request(request, self.service.figure_pool)
            self.service.prepare_lesson(match[1])
        return None

    async def _forward_figure_request(
        self, request: Request, lesson_id: str, figure_id: str
    ) -> BufferedResponse:
        body = await request.body()
        if len(body) > MAX_INSPECTED_BODY_BYTES:  # a state this large is a user's own model
            return await self._forward_request(request, self.service.playground_pool)
        action = parse_figure_form(body).get("action")
        if not action:
            return await self._get_frame(request)
        if not await self._is_simulation(lesson_id, figure_id, action):
            return await self._forward_request(request, self.service.figure_pool)
        if self.service.is_compiling(lesson_id):
            request.state.delay_message = COMPILING_MESSAGE
        else:
            try:
                return await self._forward_request(request, self.service.simulation_pool)
            except QueueFullError:
                request.state.delay_message = SIMULATIONS_BUSY_MESSAGE
        return await self._forward_request(request, self.service.figure_pool)

    async def _is_simulation(self, lesson_id: str, figure_id: str, action: str) -> bool:
        if not (source := self.app_context.course.find_source(lesson_id)):
            return False
        lesson = source.lesson if source.is_loaded else await asyncio.to_thread(lambda: source.lesson)
        figure = lesson.figures.get(figure_id) if lesson else None
        try:
            return figure is not None and figure.is_simulation_action(parse_action(action))
        except InputError:  # the route reports it
            return False

    async def _get_frame(self, request: Request) -> BufferedResponse:
        """Serve a move of the cursor, whose response is the same for every user."""
        course = self.app_context.course
        if course is not self._frames_course:
            self._frames.clear()
            self._frames_course = course
        key = sha256(f"{request.method} {request.scope['path']}\0".encode() + await request.body()).digest()
        if response := self._frames.get(key):
            return response
        response = await self._forward_request(request, self.service.figure_pool)
        cacheable = response.state.get("cacheable") and len(response.body) < FRAME_CACHE_BYTES / 20
        if cacheable and course is self._frames_course:
            self._frames[key] = response._replace(state={})
        return response

    async def _forward_request(self, request: Request, pool: ComputePool) -> BufferedResponse:
        """Run a request in `pool`, and stop it if the client disconnects."""
        self.service.sync_course()
        body = await request.body()
        scope: dict[str, Any] = {key: request.scope.get(key) for key in FORWARDED_SCOPE_KEYS}
        job = Job(handle_request, (scope, body), identify_client(request), len(body))
        response = asyncio.create_task(pool.run_job(job))
        disconnect = asyncio.ensure_future(request.receive())  # the only message that follows the body
        try:
            await asyncio.wait([response, disconnect], return_when=asyncio.FIRST_COMPLETED)
            if not response.done():
                raise ClientDisconnect
            result: BufferedResponse = response.result()
            return result
        finally:
            response.cancel()
            disconnect.cancel()


def _describe_job_error(error: JobError) -> HTTPException:
    match error:
        case QueueFullError():
            return HTTPException(503, BUSY_MESSAGE)
        case JobTimeoutError() | JobMemoryError():
            resource = "time" if isinstance(error, JobTimeoutError) else "memory"
            return HTTPException(
                422,
                f"That was stopped, because it needs more {resource} than one request may use. "
                "Use a smaller model, or download it and run `factortutor infer`.",
            )
    return HTTPException(503, "The computation was interrupted, so that was not done. Try again.")
