"""Times steps against a bare route, late steps against early ones, and the first start."""

import asyncio
import re
import statistics
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import httpx2 as httpx

from tests.servers import run_server

CONNECTIONS = 8
LONG_RUN = """
title: A long run
models:
  grid: {kind: grid, size: [3, 3], states: [-1, 1], unary: {table: [2, 1]}, pairwise: {formula: exp(-a * b)}}
  chain: {kind: chain, size: 300}
  ring: {kind: ring, size: 4, unary: {table: [1, 1.001]}, pairwise: {table: [[999, 1], [2, 999]]}}
blocks:
  - {type: stepper, id: grid, model: grid}
  - {type: stepper, id: chain, model: chain}
  - {type: stepper, id: ring, model: ring, rounds: 400}
"""


def build_post_request(path, body=""):
    head = f"POST {path} HTTP/1.1\r\nHost: bench\r\nHX-Request: true\r\nAccept-Encoding: gzip\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()


def build_step_requests(lesson, figure, numbers):
    return [
        build_post_request(f"/lessons/{lesson}/figures/{figure}", f"state=&step={step}") for step in numbers
    ]


def send_requests(server, requests, connections=CONNECTIONS):
    """Return requests per second, and each request's latency. A raw socket keeps the client's cost small."""
    pending_requests, times = iter(requests), []

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", int(server.url.rpartition(":")[2]))
        for request in pending_requests:
            started_at = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            times.append(time.perf_counter() - started_at)
            assert head.startswith(b"HTTP/1.1 200"), head
            assert b"tutor-refused" not in head
        writer.close()

    async def run_clients():
        await asyncio.gather(*(client() for _ in range(connections)))

    started_at = time.perf_counter()
    asyncio.run(run_clients())
    return len(times) / (time.perf_counter() - started_at), times


def read_peak_megabytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def main(directory):
    started_at = time.perf_counter()
    with (
        run_server("--data", directory / "data") as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        home = client.get("/").text
        page = time.perf_counter() - started_at
        send_requests(server, build_step_requests("sum-product", "first-run", [1]))
        print(
            "First start: "
            f"first page after {page:.2f} s, first step after {time.perf_counter() - started_at:.2f} s"
        )
        for path in set(re.findall(r'href="(/lessons/[\w-]+)"', home)):
            client.get(path).raise_for_status()
        lesson_steps = cycle(build_step_requests("sum-product", "any-root", range(17)))
        bare_command = (sys.executable, "-m", "uvicorn", "benchmarks.bare:app", "--log-level", "warning")
        with run_server(command=bare_command) as bare:
            pairs = [
                (
                    send_requests(bare, [build_post_request("/fragment")] * 8000)[0],
                    send_requests(server, [next(lesson_steps) for _ in range(8000)])[0],
                )
                for _ in range(3)
            ]
        bare_rate, rate = map(statistics.median, zip(*pairs, strict=True))
        print(f"Bare route: {bare_rate:.0f} requests/s")
        print(
            "Steps through a lesson's figure: "
            f"{rate:.0f} requests/s, {rate / bare_rate:.2f} of the bare route"
        )
        print(
            f"One worker after every lesson and these steps: {read_peak_megabytes(server):.0f} MB at its peak"
        )
    (directory / "long.yaml").write_text(LONG_RUN)
    with run_server("--data", directory / "data", "--lessons", directory) as server:
        for figure in ("ring", "grid", "chain"):
            send_requests(server, build_step_requests("long", figure, [0]))
            for first in (1, 1000):
                uncached_latency = statistics.median(
                    send_requests(server, build_step_requests("long", figure, range(first, first + 24)), 1)[1]
                )
                cached_latency = statistics.median(
                    send_requests(server, build_step_requests("long", figure, [first] * 200), 1)[1]
                )
                print(
                    f"{figure}, from step {first}: "
                    f"{1e3 * uncached_latency:.2f} ms when new, {1e3 * cached_latency:.2f} ms when seen "
                    "before"
                )
        rate = send_requests(server, build_step_requests("long", "ring", range(2000, 6000)))[0]
        print(
            "Steps that nobody has seen before: "
            f"{rate:.0f} requests/s, {rate / bare_rate:.2f} of the bare route"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
