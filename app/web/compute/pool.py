"""A pool of compute processes behind one queue.

`concurrent.futures.ProcessPoolExecutor` cannot stop one running job, and threads cannot be stopped at all.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import Any

from ..fair_share import QUEUE_TIMEOUT_SECONDS
from .job_queue import Job, JobQueue, QueueFullError
from .process import ComputeProcess, JobInterruptedError, ProcessLimits


class ComputePool:
    """Runs jobs in up to `size` processes, which start when they are first needed.

    After `create_context` is replaced, each process is restarted before its next job.
    """

    def __init__(self, create_context: Callable[[], object], size: int, limits: ProcessLimits) -> None:
        self.create_context = create_context
        self._lock = threading.Lock()
        self._queue = JobQueue()
        self._processes = [ComputeProcess(create_context, limits) for _ in range(size)]
        # A stack, so that under light load one process, with warm caches, takes every job.
        self._idle_processes = list(self._processes)
        self._running_jobs: set[Job] = set()
        self._became_idle = threading.Condition(self._lock)
        self._closed = False

    def submit_job(self, job: Job) -> None:
        """Queue a job without waiting for it. Safe to call from any thread."""
        with self._lock:
            if self._closed:
                job.set_error(JobInterruptedError())
                return
            self._queue.add_job(job)
            if self._idle_processes:
                process = self._idle_processes.pop()
                threading.Thread(target=self._drain_queue, args=[process], daemon=True).start()

    async def run_job(self, job: Job) -> Any:
        """Return the result of a job. Cancelling the caller stops the job.

        Raises:
            JobError: The job did not start within `QUEUE_TIMEOUT_SECONDS`, or did not finish.
        """
        self.submit_job(job)
        result = asyncio.wrap_future(job.result)
        try:
            await asyncio.wait([result], timeout=QUEUE_TIMEOUT_SECONDS)
            if job.result.cancel():
                raise QueueFullError
            return await result
        finally:
            job.cancel_event.set()
            job.result.cancel()
            result.cancel()

    def close(self) -> None:
        """Fail every unfinished job, and end the processes."""
        with self._lock:
            self._closed = True
            while self._queue:
                self._queue.pop_job().set_error(JobInterruptedError())
            for job in self._running_jobs:
                job.cancel_event.set()
            self._became_idle.wait_for(lambda: len(self._idle_processes) == len(self._processes))
            for process in self._processes:
                process.stop()

    def _drain_queue(self, process: ComputeProcess) -> None:
        while job := self._take_job(process):
            if process.create_context is not self.create_context:
                process.stop()
                process.create_context = self.create_context
            started_at = time.monotonic()
            try:
                job.result.set_result(process.run_job(job.function, job.arguments, job.cancel_event))
            except Exception as error:
                job.result.set_exception(error)
            with self._lock:
                self._running_jobs.remove(job)
                self._queue.usage.record_usage(job.client, time.monotonic() - started_at)

    def _take_job(self, process: ComputeProcess) -> Job | None:
        """Return the next job, or mark `process` as idle if there is none."""
        with self._lock:
            while self._queue:
                job = self._queue.pop_job()
                if job.result.set_running_or_notify_cancel():
                    self._running_jobs.add(job)
                    return job
            self._idle_processes.append(process)
            self._became_idle.notify_all()
            return None
