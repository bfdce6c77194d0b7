"""Real server processes on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2 as httpx


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"The condition did not hold within {seconds} s."
        time.sleep(0.01)
    return result


SERVE_COMMAND = (sys.executable, "-m", "factortutor", "serve")


@contextmanager
def start_server(*arguments, command=SERVE_COMMAND, host=None, port=None, **options):
    """Yield the server's process without waiting for it. Its `url` has no trailing slash."""
    port = port or find_free_port()
    command_line = [
        *map(str, (*command, *arguments)),
        "--port",
        str(port),
        *(("--host", host) if host else ()),
    ]
    with subprocess.Popen(command_line, stdout=subprocess.PIPE, text=True, **options) as process:
        process.url = f"http://{host or '127.0.0.1'}:{port}"
        try:
            yield process
        finally:
            process.terminate()


def wait_until_healthy(process):
    def is_healthy():
        assert process.poll() is None, "the server stopped"
        try:
            return client.get(f"{process.url}/healthz").text == "ok"
        except httpx.TransportError:
            return False

    with httpx.Client(trust_env=False) as client:
        wait_until(is_healthy)


@contextmanager
def run_server(*arguments, **options):
    """Yield the server's process once it passes its health check."""
    with start_server(*arguments, **options) as process:
        wait_until_healthy(process)
        yield process
