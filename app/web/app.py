"""The application of one web worker: its routes, middleware and background tasks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware

from ..lti.passback import GradePassbackWorker
from .compute.service import ComputeService
from .context import AppContext
from .course_watcher import preload_lessons, watch_course
from .middleware.admission import AdmissionMiddleware
from .middleware.compute import ComputeMiddleware
from .middleware.cross_site import CrossSiteMiddleware
from .middleware.headers import ResponseHeadersMiddleware
from .middleware.request_limits import RequestLimitsMiddleware
from .middleware.root_path import RootPathMiddleware
from .middleware.session import SessionMiddleware
from .routing import create_routed_app
from .settings import ServerSettings


def create_app(settings: ServerSettings | None = None, *, use_compute_processes: bool = True) -> FastAPI:
    """Create the application, and migrate its database.

    Args:
        settings: By default they are read from the environment.
        use_compute_processes: If False, every request runs in this process, with no limit on its time or
            memory. Tests use this to start faster and to see exceptions.
    """
    app_context = AppContext(settings or ServerSettings())
    app_context.database.apply_migrations()
    compute_service = ComputeService(app_context)

    @asynccontextmanager
    async def run_background_tasks(app: FastAPI) -> AsyncIterator[None]:
        stop_event = asyncio.Event()
        preloader = asyncio.create_task(preload_lessons(app_context.reloader))
        watcher = asyncio.create_task(watch_course(app_context.reloader, stop_event))
        passback_worker = GradePassbackWorker(app_context.database)
        passback_worker.start()
        if use_compute_processes:
            compute_service.start()
        yield
        stop_event.set()
        preloader.cancel()
        await asyncio.to_thread(compute_service.close)
        await asyncio.to_thread(passback_worker.stop)
        await watcher
        app_context.database.close()

    app = create_routed_app(app_context)
    app.router.lifespan_context = run_background_tasks
    # From the innermost to the outermost: a request passes through them from the last to the first.
    app.add_middleware(AdmissionMiddleware)
    if use_compute_processes:
        app.add_middleware(ComputeMiddleware, app_context=app_context, service=compute_service)
    app.add_middleware(GZipMiddleware, minimum_size=20_000, compresslevel=3)
    app.add_middleware(ResponseHeadersMiddleware)
    app.add_middleware(SessionMiddleware, root_path=app_context.settings.root_path)
    app.add_middleware(RequestLimitsMiddleware)
    app.add_middleware(CrossSiteMiddleware)
    app.add_middleware(RootPathMiddleware, root_path=app_context.settings.root_path)
    return app
