"""A large class at work, on loopback: 2,000 students who each act every 5 s, and a lecture's burst.

Arrivals are open-loop: each action has its moment, drawn beforehand, and its wait is counted from then.
The load comes from this process, which shares the machine's cores with the server and its database.
"""

import argparse
import asyncio
import json
import os
import random
import re
import resource
import signal
import tempfile
import time
import zlib
from collections import Counter, defaultdict
from contextlib import closing, suppress
from html import unescape
from itertools import count
from urllib.parse import urlencode

import numpy as np
import uvloop
from sqlalchemy import select
from urllib3 import encode_multipart_formdata

from benchmarks.class_fixture import PASSWORD, create_class_fixture, get_database_factories
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.db import tables
from factortutor.db.database import Database
from tests.servers import run_server

MEAN_ACTION_INTERVAL_SECONDS = 5  # seconds between one student's actions, on average
ACTION_WEIGHTS = {"step": 70, "answer": 25, "page": 5}
ASSIGNMENT_PAGE_FRACTION = 0.2
LAB_PATH = "/lessons/ldpc-decoding/figures/decoders"
CONNECTION_ERRORS = (
    OSError,
    RuntimeError,
    asyncio.IncompleteReadError,
)  # uvloop raises the second on a closed socket

_FORM = re.compile(r'class="exercise".*? action="(.*?)".*?name="sitting" value="(\w+)"(.*?)</form>', re.S)
_STEPPER = re.compile(
    r'data-url="([^"]*/figures/[^"]*)"[^>]*>\s*<div class="figure-body">\s*<div [^>]*data-steps="([1-9]\d*)"'
)
_answer_numbers = count(1001)  # every answer is different, so that each must be stored, and can be found


def encode_form(form, upload):
    """Return a request's body and its type. `upload` is the text of the playground's `content` file."""
    if upload is None:
        return urlencode(form, doseq=True).encode(), "application/x-www-form-urlencoded"
    return encode_multipart_formdata(form | {"content": ("model.yaml", upload)})


class HttpClient:
    """Just enough HTTP/1.1, on one connection, to leave the cores to the server."""

    def __init__(self, port, cookie=""):
        self.port, self.cookie, self.stream, self.lock = port, cookie, None, asyncio.Lock()

    async def send_request(self, path, upload=None, **form):
        body, content_type = encode_form(form, upload)
        head = f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Encoding: gzip\r\n"
        head += f"Cookie: factortutor={self.cookie}\r\nContent-Length: {len(body)}\r\n"
        head += f"HX-Request: true\r\nContent-Type: {content_type}\r\n" if form else ""
        if not self.stream or self.stream[0].at_eof():  # the server closes a connection that lies idle
            self.close()
            self.stream = await asyncio.open_connection("127.0.0.1", self.port)
        self.stream[1].write(f"{head}\r\n".encode() + body)
        head = (await self.stream[0].readuntil(b"\r\n\r\n")).decode()
        body = await self.stream[0].readexactly(int(re.search(r"content-length: (\d+)", head)[1]))
        if cookie := re.search(r"set-cookie: factortutor=([\w-]+)", head):
            self.cookie = cookie[1]
        if not head.startswith(("HTTP/1.1 200", "HTTP/1.1 303")) or "tutor-refused" in head:
            raise ValueError(f"{head.split()[1]} {body[:80]}")
        self.response_time = time.perf_counter()
        return (zlib.decompress(body, 31) if "content-encoding: gzip" in head else body).decode()

    def close(self):
        if self.stream:
            self.stream[1].close()


class SimulatedStudent(HttpClient):
    def __init__(self, port, cookie, lessons, assignment_path, rng):
        super().__init__(port, cookie)
        self.lessons, self.assignment_path, self.rng = lessons, assignment_path, rng
        self.forms, self.steppers, self.step, self.acknowledged = [], [], 0, []

    async def open_page(self):
        is_assignment = self.rng.random() < ASSIGNMENT_PAGE_FRACTION
        html = await self.send_request(
            self.assignment_path if is_assignment else f"/lessons/{self.rng.choice(self.lessons)}"
        )
        forms = [
            (url, instance_id, rest.count('<input name="answer"'))
            for url, instance_id, rest in _FORM.findall(html)
        ]
        self.forms = [form for form in forms if form[2]] or self.forms
        self.steppers = _STEPPER.findall(html) or self.steppers

    async def submit_answer(self):
        url, instance_id, boxes = self.rng.choice(self.forms)
        raw_answer = [str(next(_answer_numbers)) for _ in range(boxes)]
        if "Not yet." in await self.send_request(
            unescape(url), sitting=instance_id, token="t", do="check", answer=raw_answer
        ):
            self.acknowledged.append(raw_answer[0])

    async def step_figure(self):
        self.step += 1
        url, steps = self.steppers[self.step // 30 % len(self.steppers)]
        await self.send_request(url, state="", step=self.step % 30 % (int(steps) + 1))

    async def perform_action(self, kind):
        async with self.lock:
            await {"page": self.open_page, "answer": self.submit_answer, "step": self.step_figure}[kind]()


class LatencyRecorder:
    def __init__(self):
        self.latencies, self.errors = defaultdict(list), Counter()

    async def record_latency(self, kind, due_time, client, action):
        await asyncio.sleep(due_time - time.perf_counter())
        try:
            await action()
        except (ValueError, *CONNECTION_ERRORS) as error:
            self.errors[str(error) if isinstance(error, ValueError) else type(error).__name__] += 1
        else:
            self.latencies[kind].append(client.response_time - due_time)

    def __str__(self):
        def format_percentiles(latencies):
            return "{:.0f}, {:.0f} and {:.0f} ms".format(*1e3 * np.percentile(latencies, [50, 95, 99]))

        all_latencies = [wait for latencies in self.latencies.values() for wait in latencies]
        lines = [f"{len(all_latencies):,} actions, {self.errors.total()} errors {dict(self.errors) or ''}"]
        lines += [f"median, 95th and 99th percentile of all: {format_percentiles(all_latencies)}"]
        return "\n    ".join(
            lines + [f"{kind}: {format_percentiles(latencies)}" for kind, latencies in self.latencies.items()]
        )


async def run_lab_simulation(client, seed=0):
    """One run of a lab, as the page's controller asks for it. Gives its final table."""
    html = await client.send_request(LAB_PATH, state="", step=0, action=json.dumps(["start"]))
    for _ in range(seed):
        html = await client.send_request(
            LAB_PATH, state=re.search(r'data-state="(.*?)"', html)[1], action='["again"]'
        )
    while again := re.search(r"data-again='(.*?)'", html):
        await asyncio.sleep(0.5 * ("data-delayed" in html))
        html = await client.send_request(
            LAB_PATH, state=re.search(r'data-state="(.*?)"', html)[1], action=again[1]
        )
    return re.search(r"<tbody>.*</tbody>", html, re.S)[0]


async def repeat_simulations(client, seeds):
    with suppress(*CONNECTION_ERRORS):
        for seed in seeds:  # new noise each time, so that nothing comes from a cache
            await run_lab_simulation(client, seed)


async def generate_load(students, seconds, rng):
    """Poisson arrivals, which is how many independent people add up."""
    recorder, tasks, due_time = LatencyRecorder(), [], time.perf_counter()
    for _ in range(int(seconds * len(students) / MEAN_ACTION_INTERVAL_SECONDS)):
        due_time += rng.expovariate(len(students) / MEAN_ACTION_INTERVAL_SECONDS)
        student, (kind,) = (
            rng.choice(students),
            rng.choices(list(ACTION_WEIGHTS), list(ACTION_WEIGHTS.values())),
        )
        await asyncio.sleep(due_time - time.perf_counter() - 0.05)
        tasks.append(
            asyncio.create_task(
                recorder.record_latency(
                    kind, due_time, student, lambda s=student, k=kind: s.perform_action(k)
                )
            )
        )
    await asyncio.gather(*tasks)
    return recorder


async def measure_steady_load(server, port, fixture, options):
    rng, lessons = random.Random(0), list(load_course(BUNDLED_COURSE_DIRECTORY).lesson_numbers)
    assignment_path = f"/assignments/{fixture.assignment.id}"
    students = [
        SimulatedStudent(port, cookie, lessons, assignment_path, random.Random(cookie))
        for cookie in fixture.students
    ]
    started_at, arriving = time.perf_counter(), iter(students)

    async def open_first_pages():
        for student in arriving:
            while not (student.forms and student.steppers):
                await student.open_page()

    await asyncio.gather(*(open_first_pages() for _ in range(8)))
    print(
        f"  {len(students):,} students opened their first pages in {time.perf_counter() - started_at:.0f} s"
    )
    labs = [HttpClient(port) for _ in range(2)]
    await run_lab_simulation(labs[0])
    running_labs = [
        asyncio.create_task(repeat_simulations(lab, count(1 + k, 2))) for k, lab in enumerate(labs)
    ]
    await generate_load(students, 5, rng)
    print(
        f"  {options.seconds} s of work, with two simulations running:",
        await generate_load(students, options.seconds, rng),
    )
    assert not any(task.done() for task in running_labs)
    last = asyncio.create_task(generate_load(students, 3, rng))
    await asyncio.sleep(2)
    os.killpg(server.pid, signal.SIGKILL)
    await asyncio.gather(last, *running_labs)
    for client in (*students, *labs):
        client.close()
    return {raw_answer for student in students for raw_answer in student.acknowledged}


async def measure_burst(port):
    """300 students sign in within 30 s, open one lesson, and run its lab."""
    recorder, rng, started_at, tables_seen = LatencyRecorder(), random.Random(1), time.perf_counter(), set()
    await run_lab_simulation(reader := HttpClient(port), 99)  # only so that the kernels are loaded

    async def attend_lecture(number, due_time):
        with closing(HttpClient(port)) as client:
            await recorder.record_latency(
                "sign in",
                due_time,
                client,
                lambda: client.send_request("/signin", login=number, password=PASSWORD),
            )
            await recorder.record_latency(
                "page", time.perf_counter(), client, lambda: client.send_request("/lessons/ldpc-decoding")
            )

            async def run_lab():
                tables_seen.add(await run_lab_simulation(client))

            await recorder.record_latency("the whole lab", time.perf_counter() + 2, client, run_lab)

    started_at = time.perf_counter()
    await asyncio.gather(*(attend_lecture(number, started_at + rng.uniform(0, 30)) for number in range(300)))
    reader.close()
    print(f"  The burst, with {len(tables_seen)} distinct result(s):", recorder)


def main(url, options):
    fixture = create_class_fixture(url, options.students, options.attempts)
    arguments = ("--database", url, "--workers", options.workers)
    with run_server(*arguments, start_new_session=True) as server:
        time.sleep(15)  # the course loads
        acknowledged = uvloop.run(
            measure_steady_load(server, int(server.url.rpartition(":")[2]), fixture, options)
        )
    with run_server(*arguments) as server:
        with closing(Database(url)) as database, database.open_connection() as connection:
            stored = {raw[0] for raw in connection.scalars(select(tables.attempts.c.raw)) if raw}
        print(
            f"  After kill -9 under load, {len(acknowledged - stored)} of {len(acknowledged):,} acknowledged "
            "answers are lost"
        )
        if options.burst:
            time.sleep(15)
            uvloop.run(measure_burst(int(server.url.rpartition(":")[2])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for name, default in {
        "students": 2000,
        "seconds": 60,
        "workers": 2,
        "attempts": 200_000,
        "burst": 1,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--only", default="", help="SQLite or PostgreSQL")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with tempfile.TemporaryDirectory() as temporary_directory:
        for kind, create_database in get_database_factories(temporary_directory).items():
            if options.only in kind:
                print(kind)
                with create_database() as url:
                    main(url, options)
