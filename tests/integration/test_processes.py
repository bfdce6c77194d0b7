"""Concurrent startup, logging and graceful shutdown."""

import logging
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

import httpx2 as httpx
import pytest

from factortutor.db import tables
from factortutor.web.logs import RedactingFormatter
from tests.integration.records import dump_tables
from tests.pages import ExerciseClient
from tests.servers import run_server, wait_until

# Imports take far longer than migrations, so each process waits for EOF on stdin before it migrates.
MIGRATION_SCRIPT = """
import sys
from factortutor.db.database import Database, list_schema_revisions
database = Database(sys.argv[1])
print(list_schema_revisions()[0], flush=True)
sys.stdin.read()
database.apply_migrations()
"""

LAB_LESSON = """
title: A lab
models:
  triple: {kind: code, matrix: [110, 011]}
blocks:
  - type: lab
    id: lab
    links: [{kind: ldpc, name: Repeated, model: triple}]
    points: {from: 0, to: 2, step: 1}
"""


def test_concurrent_migrations_all_succeed(database_url):
    command, pipes = (
        [sys.executable, "-c", MIGRATION_SCRIPT, database_url],
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    with ExitStack() as stack:
        replicas = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(4)]
        for replica in replicas:
            replica.stdout.readline()
        for replica in replicas:
            replica.stdin.close()
        assert [replica.wait() for replica in replicas] == [0] * 4
    rows_by_table = dump_tables(database_url)
    assert (len(rows_by_table.pop("alembic_version")), rows_by_table.keys()) == (
        1,
        tables.metadata.tables.keys(),
    )


def list_descendant_pids(pid):
    children = [
        int(child)
        for path in Path(f"/proc/{pid}/task").glob("*/children")
        for child in path.read_text().split()
    ]
    return children + [descendant for child in children for descendant in list_descendant_pids(child)]


def list_compiler_pids(pid):
    return [
        descendant
        for descendant in list_descendant_pids(pid)
        if b"\0compile\0" in Path(f"/proc/{descendant}/cmdline").read_bytes()
    ]


def is_connection_refused(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) != 0


@pytest.mark.skipif(sys.platform != "linux", reason="requires /proc")
@pytest.mark.parametrize("worker_count", [1, 2])
def test_sigterm_completes_pending_request_and_stops_child_processes(
    worker_count, course_directory, write_course_file, tmp_path
):
    write_course_file(LAB_LESSON)
    options = ("--lessons", course_directory, "--data", tmp_path / "data", "--workers", worker_count)
    empty_cache_environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    with (
        run_server(*options, env=empty_cache_environment, stderr=subprocess.PIPE) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
        socket.create_connection(
            address := (client.base_url.host, client.base_url.port), 30
        ) as slow_connection,
    ):
        exercise = ExerciseClient(client, "double")
        body = urlencode(exercise.hidden | {"answer": 1}).encode()
        cookies = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
        slow_connection.sendall(
            f"POST {exercise.url} HTTP/1.1\r\nHost: tutor\r\nCookie: {cookies}\r\nHX-Request: true\r\n"
            f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n"
            "Expect: 100-continue\r\n\r\n".encode()
        )
        assert b"100 Continue" in slow_connection.recv(100)
        children = wait_until(lambda: list_compiler_pids(server.pid))
        server.terminate()
        if worker_count == 1:  # otherwise the supervisor keeps the port open until it exits
            wait_until(lambda: is_connection_refused(address))
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(1)
        slow_connection.sendall(body)
        with slow_connection.makefile("rb") as response:
            assert b"Not yet" in response.read()
        assert server.wait() == 0
        assert [pid for pid in children if Path(f"/proc/{pid}").exists()] == []
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ INFO Stopped\n", server.stderr.read())


def test_logged_exception_includes_traceback_and_omits_user_input():
    user_input = "hunter2"
    with pytest.raises(ValueError, match=user_input) as exception_info:
        int(user_input)
    record = logging.LogRecord(
        "",
        logging.ERROR,
        "",
        0,
        "It failed",
        (),
        (exception_info.type, exception_info.value, exception_info.tb),
    )
    line = RedactingFormatter().format(record)
    assert "ERROR It failed\nValueError" in line
    assert "int(user_input)" in line
    assert user_input not in line
