"""A bystander's latency, and the server's memory, while 100 students repeat the most expensive requests.

Each of the 100 sends a new request as soon as the last one returns. Every model is distinct, so that no cache
helps. Four times a second, a bystander opens a lesson, answers an exercise and changes a figure. Half of
them are new visitors, and the rest are ten students who each return every 5 s.
"""

import argparse
import asyncio
import json
import random
import re
import secrets
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from html import unescape
from itertools import count

import numpy as np
import psutil
import uvloop

from benchmarks.load import LAB_PATH, HttpClient, run_lab_simulation
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from tests.servers import run_server

STUDENT_COUNT = 100
BYSTANDER_INTERVAL_SECONDS = 0.25
RETRY_DELAY_SECONDS = 1  # after a refusal
LESSON_IDS = list(load_course(BUNDLED_COURSE_DIRECTORY).lesson_numbers)
serial_numbers = count(2)


def create_table_model(variable_count):
    names = [f"x{index}" for index in range(variable_count)]
    variables = ", ".join(f"{name}: [0, 1]" for name in names)
    factor = f"{{over: [{', '.join(names)}], formula: '{next(serial_numbers)}+x0*x1'}}"
    return f"variables: {{{variables}}}\nfactors:\n  f: {factor}"


def create_generated_model(**settings):
    return f"# {next(serial_numbers)}\n{json.dumps(settings)}"


def get_state(html):
    return re.search(r'data-state="(.*?)"', html)[1]


async def use_playground(client, model, *actions):
    html = await client.send_request("/playground", action='["yaml"]', upload=model)
    for action in actions:
        html = await client.send_request("/playground", state=get_state(html), action=json.dumps(action))


async def open_quiz(client):
    model = random.choice(
        [
            create_generated_model(kind="ring", size=4, states=list(range(16))),
            create_generated_model(kind="chain", size=2, states=list(range(700))),
            create_table_model(12),
        ]
    )
    await use_playground(client, model, ["tab", "quiz"])


async def run_largest_table(client):
    await use_playground(client, create_table_model(19), ["tab", "run"], ["method", "comparison"])


async def run_largest_grid(client):
    model = create_generated_model(kind="grid", size=[25, 25])
    await use_playground(client, model, ["tab", "run"], ["method", "comparison"])


async def run_lab(client):
    await run_lab_simulation(client, next(serial_numbers) % 50)


async def send_padded_state(client):
    state = get_state(await client.send_request(LAB_PATH, action='["start"]'))
    await client.send_request(
        LAB_PATH, state=state + "A" * (1_000_000 + 4 * random.randrange(20_000)), step=0
    )


async def draw_problems(client):
    html = await client.send_request("/lessons/gaussian-messages")
    for _ in range(20):
        url, sitting = re.search(
            r'action="([^"]*/two-interferers)".*?"sitting" value="(\w+)"', html, re.S
        ).groups()
        html = await client.send_request(url, sitting=sitting, token="t", do="another")


async def create_practice_test(client):
    await client.send_request("/revise", make="test", lesson=LESSON_IDS)


async def search_course(client):
    await client.send_request("/search?q=" + "+".join(f"mesage{next(serial_numbers)}" for _ in range(30)))


async def guess_password(client):
    await client.send_request("/signin", login=f"student{next(serial_numbers)}", password="not the password")


WORKLOADS = [
    open_quiz,
    run_largest_table,
    run_largest_grid,
    run_lab,
    send_padded_state,
    draw_problems,
    create_practice_test,
    search_course,
    guess_password,
]


async def repeat_workload(client, workload, outcomes):
    while True:
        try:
            await workload(client)
            outcomes["done"] += 1
        except ValueError as error:
            outcomes[str(error)[:3]] += 1  # the status code
            await asyncio.sleep(RETRY_DELAY_SECONDS)


async def measure_bystander(client, latencies):
    async def ask_timed(kind, path, **form):
        started_at = time.perf_counter()
        html = await client.send_request(path, **form)
        latencies[kind].append(time.perf_counter() - started_at)
        return html

    html = await ask_timed("page", "/lessons/sum-product")
    form = next(form for form in html.split("<form ")[1:] if '<input name="answer"' in form)
    url, sitting = re.search(r'action="(.*?)".*?"sitting" value="(\w+)"', form, re.S).groups()
    answer = [next(serial_numbers)] * form.partition("</form>")[0].count('<input name="answer"')
    await ask_timed("answer", unescape(url), sitting=sitting, token="t", do="check", answer=answer)
    figure_url = re.search(r'data-url="([^"]*/figures/[^"]*)"', html)[1]
    await ask_timed("figure", figure_url, action='["reset"]')
    client.close()


def record_memory(worker, peaks):
    processes, total = [worker, *worker.children(recursive=True)], 0
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            name = "worker" if process is worker else "largest child"
            peaks[name] = max(peaks[name], memory.rss)
            total += memory.pss
    peaks["all, proportional"] = max(peaks["all, proportional"], total)


def run_students(port, workloads, seconds):
    """Run in a process of its own, so that sending their requests does not delay the bystanders' clock."""
    global serial_numbers
    serial_numbers, outcomes = count(time.time_ns() // 10**6 % 10**8), Counter()

    async def repeat_all():
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), asyncio.TaskGroup() as group:
                for index in range(STUDENT_COUNT):
                    student = HttpClient(port, secrets.token_hex(16))
                    group.create_task(repeat_workload(student, workloads[index % len(workloads)], outcomes))

    uvloop.run(repeat_all())
    return outcomes


async def measure_workloads(server, workloads, seconds):
    port, worker = int(server.url.rpartition(":")[2]), psutil.Process(server.pid)
    latencies, peaks, probes = defaultdict(list), Counter(), []
    with ProcessPoolExecutor(1) as executor:
        executor.submit(int).result()  # waits for its imports
        students = executor.submit(run_students, port, workloads, seconds)
        for index in range(int(seconds / BYSTANDER_INTERVAL_SECONDS)):
            cookie = f"bystander{index % 20:023}" if index % 2 else ""
            probes.append(asyncio.create_task(measure_bystander(HttpClient(port, cookie), latencies)))
            sleep = asyncio.sleep(BYSTANDER_INTERVAL_SECONDS)
            await asyncio.gather(sleep, asyncio.to_thread(record_memory, worker, peaks))
        failures = [result for result in await asyncio.gather(*probes, return_exceptions=True) if result]
        outcomes = students.result()
    print(workloads[0].__name__ if len(workloads) == 1 else "all together", dict(outcomes))
    for kind, values in latencies.items():
        median, p95, worst = 1e3 * np.percentile(values, [50, 95, 100])
        print(f"  {kind}: median {median:.0f} ms, 95th percentile {p95:.0f} ms, worst {worst:.0f} ms")
    print(
        f"  {len(failures)} bystanders failed. Peak MB:",
        {name: size // 10**6 for name, size in peaks.items()},
    )


async def main(server, options):
    port = int(server.url.rpartition(":")[2])
    await run_lab_simulation(client := HttpClient(port))  # waits for the kernels
    for lesson_id in LESSON_IDS:
        await client.send_request(f"/lessons/{lesson_id}")
    await client.send_request("/search?q=belief")
    for _ in range(40):
        await measure_bystander(HttpClient(port), defaultdict(list))
    selected = [[workload] for workload in WORKLOADS if re.search(options.only, workload.__name__)]
    for workloads in [*selected, WORKLOADS] if re.search(options.only, "all") else selected:
        await asyncio.sleep(options.pause)
        await measure_workloads(server, workloads, options.seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--pause", type=int, default=15, help="Seconds for the queues to empty.")
    parser.add_argument("--only", default="", help="A regular expression for the workloads' names, or all.")
    with tempfile.TemporaryDirectory() as data_directory, run_server("--data", data_directory) as process:
        uvloop.run(main(process, parser.parse_args()))
