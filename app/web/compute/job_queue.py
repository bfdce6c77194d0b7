"""A bounded queue of jobs that serves the clients who have used the least first."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from ..fair_share import Client, UsageTracker
from .process import JobError

MAX_QUEUED_JOBS = 400
MAX_QUEUED_BYTES = 32_000_000


class QueueFullError(JobError):
    """The job was dropped from the queue, or waited too long in it."""


@dataclass(eq=False)
class Job:
    """One call of `function(context, *arguments)`. `byte_count` is what it holds while it is queued."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    client: Client
    byte_count: int = 0
    result: Future[Any] = field(default_factory=Future)
    cancel_event: threading.Event = field(default_factory=threading.Event)

    def set_error(self, error: JobError) -> None:
        """Fail a job that has not started, unless it was cancelled."""
        if self.result.set_running_or_notify_cancel():
            self.result.set_exception(error)


class JobQueue:
    """Not thread-safe: the pool holds its lock around every call."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []  # oldest first
        self.usage = UsageTracker()

    def __len__(self) -> int:
        return len(self._jobs)

    def add_job(self, job: Job) -> None:
        """Add a job. If that overfills the queue, fail the jobs of lowest priority."""
        self._jobs = [*(queued for queued in self._jobs if not queued.result.cancelled()), job]
        while (
            len(self._jobs) > MAX_QUEUED_JOBS
            or sum(queued.byte_count for queued in self._jobs) > MAX_QUEUED_BYTES
        ):
            dropped = max(self._jobs, key=self._get_rank)
            self._jobs.remove(dropped)
            dropped.set_error(QueueFullError())

    def pop_job(self) -> Job:
        """Remove and return the job of highest priority."""
        job = min(reversed(self._jobs), key=self._get_rank)
        self._jobs.remove(job)
        return job

    def _get_rank(self, job: Job) -> tuple[float, float]:
        return self.usage.get_rank(job.client)
