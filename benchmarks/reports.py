"""The instructor's pages for 500 students, with 200,000 attempts and with ten times as many."""

import sys
import tempfile
import time

import httpx2 as httpx

from benchmarks.class_fixture import create_class_fixture, get_database_factories
from tests.servers import run_server


def measure_reports(url, attempts):
    fixture = create_class_fixture(url, 500, attempts)
    class_path = f"/teach/{fixture.course_class.id}"
    pages = {
        "the class page": class_path,
        "its last 2 hours": f"{class_path}?period=lecture",
        "students": f"{class_path}/students",
        "results": f"{class_path}/assignments/{fixture.assignment.id}",
        "grades.csv": f"{class_path}/grades.csv",
    } | ({"attempts.csv": f"{class_path}/attempts.csv"} if attempts <= 200_000 else {})
    cookies = {"factortutor": fixture.instructor}
    with (
        run_server("--database", url) as server,
        httpx.Client(base_url=server.url, cookies=cookies, trust_env=False, timeout=600) as client,
    ):
        client.get("/glossary")  # the course loads
        time.sleep(5)
        for name, path in pages.items():
            times = [
                client.get(path).raise_for_status().elapsed.total_seconds()
                for _ in range(1 if "attempts" in name else 3)
            ]
            print(f"  {name}: {', '.join(f'{seconds:.2f}' for seconds in times)} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        for kind, create_database in get_database_factories(temporary_directory).items():
            for attempts in list(map(int, sys.argv[1:])) or (200_000, 2_000_000):
                print(f"{kind}, {attempts:,} attempts")
                with create_database() as url:
                    measure_reports(url, attempts)
