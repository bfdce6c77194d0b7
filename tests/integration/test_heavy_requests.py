"""A real server under requests that need much time or memory."""

import json
import socket
import sys
from urllib.parse import urlencode

import httpx2 as httpx
import psutil
import pytest

from tests.conftest import SAMPLE_DIRECTORY
from tests.pages import HTMX_HEADERS, ExerciseClient, FigureClient
from tests.playground.test_quiz import create_wide_table
from tests.playground.visitor import PlaygroundClient
from tests.servers import run_server, wait_until

MEGABYTE = 1_000_000

# Simulates a figure action that never terminates. The compute processes import this script too.
SERVER_SCRIPT = """
import os, pathlib, sys
from factortutor.cli import main
from factortutor.figures.stepper.figure import StepperFigure

handle_action = StepperFigure.handle_action

def loop_forever(self, context, state, step, action):
    if action[0] == "loop":
        pathlib.Path(action[1] + ".tmp").write_text(str(os.getpid()))
        os.rename(action[1] + ".tmp", action[1])
        while True:
            pass
    return handle_action(self, context, state, step, action)

StepperFigure.handle_action = loop_forever
if __name__ == "__main__":
    main()
"""


@pytest.fixture
def server(tmp_path):
    (script := tmp_path / "server.py").write_text(SERVER_SCRIPT)
    command = (sys.executable, script, "serve")
    with run_server("--data", tmp_path / "data", "--lessons", SAMPLE_DIRECTORY, command=command) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as http_client:
        yield http_client


def start_endless_request(server, pid_file):
    """Return the open connection, and the compute process that handles its request."""
    body = urlencode({"action": json.dumps(["loop", str(pid_file)])})
    connection = socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])))
    headers = f"POST /lessons/sample/figures/steps HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall((headers + body).encode())
    wait_until(pid_file.exists)
    return connection, psutil.Process(int(pid_file.read_text()))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def get_largest_rss(server):
    worker = psutil.Process(server.pid)
    return max(process.memory_info().rss for process in (worker, *worker.children(recursive=True)))


def test_client_disconnect_stops_computation_without_blocking_other_requests(server, client, tmp_path):
    connection, process = start_endless_request(server, tmp_path / "pid")
    with connection:
        assert ExerciseClient(client, "across").check(7, 11).status.startswith("Correct")
        assert client.get("/playground").status_code == 200
        assert process.pid != server.pid
        assert not has_ended(process)
    wait_until(lambda: has_ended(process))
    assert FigureClient(client, "steps").go_to_step(1).status.startswith("Step 1")


@pytest.mark.parametrize("stop_method", ["terminate", "kill"])
def test_compute_process_exits_with_server(server, tmp_path, stop_method):
    connection, process = start_endless_request(server, tmp_path / "pid")
    with connection:
        getattr(server, stop_method)()
        assert server.wait(15) == (0 if stop_method == "terminate" else -9)
        wait_until(lambda: has_ended(process))


def test_distinct_large_models_do_not_accumulate_in_memory(server, client):
    for index in range(80):  # 4 MB each, so a cache bounded only by count passes the limit
        playground = PlaygroundClient(client).send(
            create_wide_table(19).replace("2+", f"{index + 3}+"), "yaml"
        )
        assert not playground.send_action("tab", "run").refused
        assert get_largest_rss(server) < 400 * MEGABYTE


def test_padded_state_tokens_do_not_accumulate_in_memory(server, client):
    figure = FigureClient(client, "steps").send_action("set", "rule", "max")
    assert figure.state
    figure.go_to_step(1)
    worker = psutil.Process(server.pid)
    initial_rss = worker.memory_info().rss
    for index in range(150):
        form = {"state": figure.state + "A" * (900_000 + 4 * index), "step": 1}
        client.post(figure.url, data=form, headers=HTMX_HEADERS)
    assert worker.memory_info().rss < initial_rss + 60 * MEGABYTE


def test_figures_keep_the_last_valid_lesson_after_a_broken_save(start_app, course_directory):
    client, path = start_app(use_compute_processes=True), course_directory / "sample.yaml"
    reloader, text = client.app.state.context.reloader, path.read_text()
    assert reloader.course.sources["sample"].lesson
    path.write_text("title: [")
    wait_until(lambda: reloader.rejected_diagnostics)
    # g = (3, 1), f = [[1, 2], [4, 5]] and h = (2, 7) give a the weights 3·16 and 1·43.
    assert FigureClient(client, "steps").go_to_step(99).beliefs("a")[0] == f"{48 / 91:.4f}"
    path.write_text(text.replace("table: [3, 1]}\n      f:", "table: [1, 1]}\n      f:"))
    wait_until(lambda: not reloader.rejected_diagnostics)
    wait_until(lambda: FigureClient(client, "steps").go_to_step(99).beliefs("a")[0] == f"{16 / 59:.4f}")
