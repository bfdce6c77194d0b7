"""Loads a course's lessons in the background, and reloads them when their files change."""

import asyncio
import logging

from watchfiles import awatch

from ..course.reloader import CourseReloader
from ..course.source import LessonSource

DEBOUNCE_MILLISECONDS = 250
# Mounted volumes and network file systems deliver no events, so the files are also checked on a timer.
POLL_INTERVAL_MILLISECONDS = 1000
PRELOAD_PAUSE_SECONDS = 0.25  # between lessons, so that the first requests are served promptly

log = logging.getLogger("factortutor")


async def preload_lessons(reloader: CourseReloader) -> None:
    """Load each lesson, and log its errors, while the server is already answering."""
    for diagnostic in reloader.course.diagnostics:
        log.warning(diagnostic)
    for source in reloader.course.ordered_sources:
        await asyncio.sleep(PRELOAD_PAUSE_SECONDS)
        try:
            await asyncio.to_thread(_log_diagnostics, source)
        except Exception:
            log.exception("A lesson could not be loaded")


async def watch_course(reloader: CourseReloader, stop_event: asyncio.Event) -> None:
    """Reload the course after each change to its directory, until `stop_event` is set."""
    while not stop_event.is_set():
        try:
            async for _ in awatch(
                reloader.directory,
                watch_filter=None,
                debounce=DEBOUNCE_MILLISECONDS,
                stop_event=stop_event,
                rust_timeout=POLL_INTERVAL_MILLISECONDS,
                yield_on_timeout=True,
                recursive=False,
            ):
                await _reload_course(reloader)
        except OSError:  # the directory is being replaced, or the system has no watches left
            await asyncio.sleep(POLL_INTERVAL_MILLISECONDS / 1000)
            await _reload_course(reloader)


def _log_diagnostics(source: LessonSource) -> None:
    for diagnostic in source.diagnostics:
        log.warning(diagnostic)


async def _reload_course(reloader: CourseReloader) -> None:
    try:
        await asyncio.to_thread(reloader.reload_if_changed)
    except Exception:
        log.exception("The lessons could not be reloaded")
