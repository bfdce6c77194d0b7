"""Times `check`, the start of a large course, a save, and the refusal of input past each limit."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import httpx2 as httpx

from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, list_lesson_files
from tests.servers import run_server, wait_until

TEXT = "title: T\nblocks:\n  - type: text\n    text: "
MODEL = "title: T\nblocks: [{{type: stepper, model: m}}]\nmodels:\n  m: {}\n"
BITS = [f"x{k}" for k in range(40)]
WIDE_TABLE_MODEL = (
    f"{{variables: {{{', '.join(f'{x}: [0, 1]' for x in BITS)}}}, factors: {{f: {{over: {BITS}, kind: "
    f"parity}}}}}}"
)
OVERSIZED_LESSONS = {
    "a 5 MB file": lambda: TEXT + "x" * 5_000_000,
    "nesting 100,000 deep": lambda: TEXT + "[" * 100_000,
    "aliases that expand to 9^20": lambda: (
        "a0: &a0 [x]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k}, ' * 9}]\n" for k in range(20))
    ),
    "a 100,000-character LaTeX formula": lambda: TEXT + "'$" + "{" * 100_000 + "$'",
    "a 100,000-character quoted formula": lambda: TEXT + "'{{ " + "1+" * 50_000 + "1 }}'",
    "a grid of 10^10 variables": lambda: MODEL.format("{kind: grid, size: [100000, 100000]}"),
    "a table of 2^40 entries": lambda: MODEL.format(WIDE_TABLE_MODEL),
    "a run of 2 million multiplications": lambda: MODEL.format(
        f"{{kind: chain, size: 2, unary: {{formula: 1}}, states: {list(range(724))}}}"
    ),
}


def run_timed_command(*arguments):
    """Return a command's exit status, seconds and peak megabytes."""
    started_at = time.perf_counter()
    redirects = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-m", "factortutor", *map(str, arguments)], **redirects
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), time.perf_counter() - started_at, usage.ru_maxrss / 1024


def create_course(count, directory):
    """Write the bundled lessons, and copies of them up to `count`."""
    directory.mkdir()
    originals = list_lesson_files(BUNDLED_COURSE_DIRECTORY)
    for k, path in enumerate(islice(cycle(originals), max(count, len(originals)))):
        (directory / (path.name if k < len(originals) else f"z{k}.yaml")).write_bytes(path.read_bytes())
    return directory


def main(temporary_directory):
    print(f"--help: {run_timed_command('--help')[1]:.2f} s")
    status, seconds, _ = run_timed_command("check", create_course(25, temporary_directory / "25"))
    print(f"check, 25 lessons: {seconds:.1f} s (exit status {status})")
    for name, text in OVERSIZED_LESSONS.items():
        (directory := temporary_directory / name).mkdir()
        (directory / "lesson.yaml").write_text(text())
        status, seconds, megabytes = run_timed_command("check", directory)
        print(
            f"{name}: {'refused' if status == 1 else 'NOT REFUSED'} in {seconds:.2f} s and {megabytes:.0f} MB"
        )
    directory, started_at = create_course(250, temporary_directory / "250"), time.perf_counter()
    with (
        run_server("--lessons", directory, "--data", temporary_directory / "data") as server,
        httpx.Client(trust_env=False) as client,
    ):
        client.get(server.url).raise_for_status()
        print(f"250 lessons: first page after {time.perf_counter() - started_at:.2f} s")
        path, started_at = directory / "z249.yaml", time.perf_counter()
        path.write_text(path.read_text().replace("\ntitle: ", "\ntitle: Edited "))
        wait_until(lambda: "Edited" in client.get(f"{server.url}/lessons/z249").text)
        print(f"250 lessons: a save is served after {time.perf_counter() - started_at:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
