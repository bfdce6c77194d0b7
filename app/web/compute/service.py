"""The compute pools of one web worker, and the process that compiles kernels."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import IO
lazy from multiprocessing import forkserver

from ...common.errors import InputError
from ...course.course import Course
from ..context import AppContext
from ..fair_share import Client
from . import jobs
from .job_queue import Job
from .pool import ComputePool
from .process import MULTIPROCESSING_CONTEXT, ProcessLimits

MEGABYTE = 1_000_000
FIGURE_LIMITS = ProcessLimits(
    cpu_seconds=10, peak_bytes=550 * MEGABYTE, retained_bytes=300 * MEGABYTE, niceness=0
)
PLAYGROUND_LIMITS = replace(FIGURE_LIMITS, niceness=5)
# Without a writable cache, a simulation's first job also compiles its kernels.
SIMULATION_LIMITS = ProcessLimits(
    cpu_seconds=120, peak_bytes=580 * MEGABYTE, retained_bytes=500 * MEGABYTE, niceness=19
)
MAX_POOL_SIZE = 4
SHUTDOWN_GRACE_SECONDS = 2
BACKGROUND_CLIENT = Client("background", "")


class ComputeService:
    """Lesson figures, the playground and simulations have a pool each, so that none can starve another."""

    def __init__(self, app_context: AppContext) -> None:
        self._app_context = app_context
        create_context = self._snapshot_course()
        cores_per_worker = (os.process_cpu_count() or 1) // app_context.settings.workers
        size = max(1, min(MAX_POOL_SIZE, cores_per_worker // 2))
        self.figure_pool = ComputePool(create_context, size, FIGURE_LIMITS)
        # At least two, so that one slow model does not make every other user of the playground wait.
        self.playground_pool = ComputePool(create_context, max(2, size), PLAYGROUND_LIMITS)
        self.simulation_pool = ComputePool(create_context, size, SIMULATION_LIMITS)
        self._pools = (self.figure_pool, self.playground_pool, self.simulation_pool)
        self._compiler: subprocess.Popen[bytes] | None = None
        self._compiled_lessons: set[str] = set()

    def start(self) -> None:
        """Begin importing the compute processes' code and compiling kernels, both in the background."""
        if MULTIPROCESSING_CONTEXT.get_start_method() == "forkserver":
            MULTIPROCESSING_CONTEXT.set_forkserver_preload([jobs.__name__])
            try:
                forkserver.ensure_running()
            except OSError as error:
                raise InputError(
                    f"Cannot create a socket in {tempfile.gettempdir()} ({error}). "
                    "Set TMPDIR to a writable directory with a short path.",
                    code="cannot-create-socket",
                ) from None
        if threading.current_thread() is threading.main_thread():
            for signal_number in (signal.SIGINT, signal.SIGTERM):
                self._close_on_signal(signal_number)
        if self._app_context.course.sources_with_kernels:
            command = [
                sys.executable,
                "-m",
                "factortutor",
                "compile",
                str(self._app_context.settings.lessons),
            ]
            self._compiler = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            threading.Thread(
                target=self._read_compiler_output, args=[self._compiler.stdout], daemon=True
            ).start()

    def close(self) -> None:
        """Stop every job and process."""
        for pool in self._pools:
            pool.close()
        if self._compiler:
            self._compiler.terminate()
            self._compiler.wait()

    def sync_course(self) -> None:
        """Make later jobs use the current course."""
        if self._course is not self._app_context.course:
            create_context = self._snapshot_course()
            for pool in self._pools:
                pool.create_context = create_context

    def is_compiling(self, lesson_id: str) -> bool:
        """Return whether a lesson's kernels are still being compiled."""
        running = self._compiler is not None and self._compiler.poll() is None
        return running and lesson_id not in self._compiled_lessons

    def prepare_lesson(self, lesson_id: str) -> None:
        """Prepare a lesson's figures and simulations while its first reader is still reading."""
        if not (source := self._course.sources.get(lesson_id)):
            return
        self._submit_once(self.figure_pool, jobs.prefill_figure_caches, lesson_id)
        if source in self._compiling_sources and not self.is_compiling(lesson_id):
            self._submit_once(self.simulation_pool, jobs.load_kernels, lesson_id)

    def _close_on_signal(self, signal_number: int) -> None:
        """Extend the server's handler, which would wait for every queued job before it calls `close`."""
        server_handler = signal.getsignal(signal_number)

        def handle_signal(number: int, frame: FrameType | None) -> None:
            timer = threading.Timer(SHUTDOWN_GRACE_SECONDS, self.close)
            timer.daemon = True
            timer.start()
            if callable(server_handler):
                server_handler(number, frame)

        signal.signal(signal_number, handle_signal)

    def _submit_once(self, pool: ComputePool, function: Callable[..., None], lesson_id: str) -> None:
        if (function, lesson_id) not in self._submitted:
            self._submitted.add((function, lesson_id))
            pool.submit_job(Job(function, (lesson_id,), BACKGROUND_CLIENT))

    def _snapshot_course(self) -> Callable[[], jobs.ComputeContext]:
        self._course: Course = self._app_context.course
        self._compiling_sources = set(self._course.sources_with_kernels)
        self._submitted: set[tuple[Callable[..., None], str]] = set()
        return partial(
            jobs.ComputeContext, self._app_context.settings, pickle.dumps(self._app_context.reloader)
        )

    def _read_compiler_output(self, lines: IO[bytes]) -> None:
        with lines:
            for line in lines:
                self._compiled_lessons.add(line.decode().strip())
