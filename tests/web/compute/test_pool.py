import asyncio
from dataclasses import replace

import psutil
import pytest

from factortutor.web.compute import job_queue, pool
from factortutor.web.compute.job_queue import Job, JobQueue, QueueFullError
from factortutor.web.compute.pool import ComputePool
from factortutor.web.compute.process import (
    JobInterruptedError,
    JobMemoryError,
    JobTimeoutError,
    ProcessLimits,
)
from factortutor.web.fair_share import Client
from tests import compute_jobs
from tests.compute_jobs import MEGABYTE
from tests.servers import wait_until

LIMITS = ProcessLimits(cpu_seconds=60, peak_bytes=2000 * MEGABYTE, retained_bytes=2000 * MEGABYTE, niceness=0)
CLIENT = Client("192.0.2.1", "ada")


@pytest.fixture
def create_pool():
    pools = []

    def create(**limits):
        pools.append(ComputePool(list, 1, replace(LIMITS, **limits)))
        return pools[-1]

    yield create
    for each in pools:
        each.close()


def run_job(compute_pool, function, *arguments):
    return asyncio.run(compute_pool.run_job(Job(function, arguments, CLIENT)))


def start_endless_job(compute_pool, pid_file):
    compute_pool.submit_job(job := Job(compute_jobs.loop_forever, (pid_file,), CLIENT))
    wait_until(pid_file.exists)
    return job, int(pid_file.read_text())


def test_job_past_cpu_limit_is_killed_and_next_job_runs(create_pool, tmp_path):
    compute_pool = create_pool(cpu_seconds=1)
    pid = run_job(compute_pool, compute_jobs.get_pid)
    with pytest.raises(JobTimeoutError):
        run_job(compute_pool, compute_jobs.loop_forever, tmp_path / "pid")
    assert not psutil.pid_exists(pid)
    assert run_job(compute_pool, compute_jobs.get_pid) != pid


def test_job_past_memory_limit_is_killed(create_pool):
    with pytest.raises(JobMemoryError):
        run_job(create_pool(peak_bytes=300 * MEGABYTE), compute_jobs.allocate_and_wait, 400)


def test_process_is_replaced_when_its_caches_pass_the_limit(create_pool):
    compute_pool = create_pool(retained_bytes=300 * MEGABYTE)
    cache_sizes = [run_job(compute_pool, compute_jobs.fill_cache, size) for size in (1, 1, 400, 1)]
    assert cache_sizes == [1, 2, 3, 1]


def test_crashed_process_fails_only_its_own_job(create_pool):
    compute_pool = create_pool()
    with pytest.raises(JobInterruptedError):
        run_job(compute_pool, compute_jobs.crash)
    assert run_job(compute_pool, compute_jobs.fill_cache, 1) == 1


def test_close_kills_running_job_and_fails_queued_ones(create_pool, tmp_path):
    compute_pool = create_pool()
    running, pid = start_endless_job(compute_pool, tmp_path / "pid")
    compute_pool.submit_job(queued := Job(compute_jobs.get_pid, (), CLIENT))
    compute_pool.close()
    assert not psutil.pid_exists(pid)
    assert [type(job.result.exception()) for job in (running, queued)] == [JobInterruptedError] * 2


def test_job_that_waits_too_long_is_refused_and_never_runs(create_pool, tmp_path, monkeypatch):
    compute_pool = create_pool()
    running, _ = start_endless_job(compute_pool, tmp_path / "pid")
    with monkeypatch.context() as patch, pytest.raises(QueueFullError):  # noqa: PT012
        patch.setattr(pool, "QUEUE_TIMEOUT_SECONDS", 0.05)
        run_job(compute_pool, compute_jobs.loop_forever, tmp_path / "second")
    running.cancel_event.set()
    assert run_job(compute_pool, compute_jobs.fill_cache, 1) == 1
    assert not (tmp_path / "second").exists()


def test_queue_serves_light_users_first_even_if_a_heavy_one_invents_cookies():
    queue, hall, home = JobQueue(), "192.0.2.1", "192.0.2.2"
    queue.usage.record_usage(Client(home, "first cookie"), 9)
    queue.usage.record_usage(Client(hall, "heavy"), 3)
    clients = [Client(hall, "light"), Client(hall, "heavy"), Client(home, "new cookie")]
    for client in clients:
        queue.add_job(Job(print, (), client))
    assert [queue.pop_job().client for _ in clients] == clients


def test_full_queue_drops_the_heaviest_user_and_not_the_newcomer():
    queue, heavy = JobQueue(), Client("192.0.2.2", "heavy")
    queue.usage.record_usage(heavy, 5)
    jobs = [Job(print, (), client, job_queue.MAX_QUEUED_BYTES // 2) for client in (CLIENT, heavy, CLIENT)]
    for job in jobs:
        queue.add_job(job)
    assert [job.result.done() for job in jobs] == [False, True, False]
    assert isinstance(jobs[1].result.exception(), QueueFullError)
