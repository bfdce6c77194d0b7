"""One child process that runs jobs in turn, and is killed when a job exceeds a limit."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import psutil

POLL_INTERVAL_SECONDS = 0.025
# A cancelled job may finish within this time, which is cheaper than restarting its process.
CANCEL_GRACE_SECONDS = 0.5
# The wall-clock limit is a multiple of the CPU limit, because the process has a low priority.
WALL_TO_CPU_RATIO = 4

# Forking from a server process that has done the imports makes a restart take milliseconds.
MULTIPROCESSING_CONTEXT: Any = multiprocessing.get_context(
    "spawn" if sys.platform == "win32" else "forkserver"
)


class JobError(Exception):
    """A job returned no result."""


class JobTimeoutError(JobError):
    """The job exceeded its time limit."""


class JobMemoryError(JobError):
    """The job exceeded its memory limit."""


class JobInterruptedError(JobError):
    """The job was cancelled, or its process died."""


@dataclass(frozen=True)
class ProcessLimits:
    """Resource limits of one process. Memory is measured as the resident set size."""

    cpu_seconds: float  # for one job
    peak_bytes: int  # during a job
    retained_bytes: int  # between jobs; above it the process is replaced, which empties every cache
    niceness: int


class ComputeProcess:
    """Calls `function(context, *arguments)` in a child process, where `context = create_context()`.

    The process starts with the first job. Only one thread may call `run_job` at a time.
    """

    def __init__(self, create_context: Callable[[], object], limits: ProcessLimits) -> None:
        self.create_context, self._limits = create_context, limits
        self._process: Any = None

    def run_job(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], cancelled: threading.Event
    ) -> Any:
        """Return the result of one job.

        Raises:
            JobError: The job exceeded a limit or was cancelled, or the process died. It has been stopped.
        """
        try:
            if not (self._process and self._process.is_alive()):
                self._start_process()
            self._connection.send((function, arguments))
            self._wait_for_result(cancelled)
            result = self._connection.recv()
        except JobError:
            self.stop()
            raise
        except (EOFError, OSError, psutil.Error) as error:
            self.stop()
            raise JobInterruptedError from error
        with suppress(psutil.Error):
            if self._monitor.memory_info().rss > self._limits.retained_bytes:
                self.stop()
        return result

    def stop(self) -> None:
        """Kill the process, if there is one. The next job starts another."""
        if self._process:
            self._process.kill()
            self._process.join()
            self._process.close()
            self._connection.close()
            self._process = None

    def _start_process(self) -> None:
        self.stop()
        self._connection, child_connection = MULTIPROCESSING_CONTEXT.Pipe()
        with child_connection:
            arguments = (child_connection, self.create_context, self._limits.niceness)
            process = MULTIPROCESSING_CONTEXT.Process(target=_run_job_loop, args=arguments, daemon=True)
            process.start()
        self._process = process
        self._monitor = psutil.Process(process.pid)

    def _get_cpu_seconds(self) -> float:
        times = self._monitor.cpu_times()
        return times.user + times.system

    def _wait_for_result(self, cancelled: threading.Event) -> None:
        if self._connection.poll(POLL_INTERVAL_SECONDS):
            return
        cpu_deadline = self._get_cpu_seconds() + self._limits.cpu_seconds
        wall_deadline = time.monotonic() + WALL_TO_CPU_RATIO * self._limits.cpu_seconds
        grace_deadline = time.monotonic() + CANCEL_GRACE_SECONDS
        while not self._connection.poll(POLL_INTERVAL_SECONDS):
            now = time.monotonic()
            if cancelled.is_set() and now > grace_deadline:
                raise JobInterruptedError
            if now > wall_deadline or self._get_cpu_seconds() > cpu_deadline:
                raise JobTimeoutError
            if self._monitor.memory_info().rss > self._limits.peak_bytes:
                raise JobMemoryError


def _run_job_loop(connection: Connection, create_context: Callable[[], object], niceness: int) -> None:
    """Run in the child process until the parent closes the connection."""
    if hasattr(os, "nice"):
        os.nice(niceness)
    # Ctrl-C signals the whole process group. The parent decides when jobs end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    context = create_context()
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = connection.recv()
            connection.send(function(context, *arguments))


def _exit_with_parent() -> None:
    """End the process even in the middle of a job, and even if the parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
