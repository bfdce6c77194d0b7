"""The error-rate lab in a real browser, with nothing cached but the compiled kernels; and pages meanwhile."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2 as httpx
from playwright.sync_api import sync_playwright

from benchmarks.timing import REFERENCE_DIRECTORY
from tests.servers import run_server

LESSON = """
title: A lab
models:
  mackay: {kind: code, file: MACKAY_504_1008.alist}
blocks:
  - type: lab
    links: [{kind: ldpc, name: Sum-product, model: mackay}]
    points: {from: 1, to: 2.5, step: 0.5}
    frame_errors: 30
    max_frames: 1000000
"""


def main(directory):
    shutil.copy(REFERENCE_DIRECTORY / "codes/MACKAY_504_1008.alist", directory)
    (directory / "lab.yaml").write_text(LESSON)
    subprocess.run([sys.executable, "-m", "factortutor", "compile", directory], check=True)
    with (
        run_server("--lessons", directory, "--data", directory / "data") as server,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        page.goto(f"{server.url}/lessons/lab")
        page.wait_for_timeout(3000)  # a student reads the lesson first
        started_at = time.perf_counter()
        page.get_by_role("button", name="Start").click()
        for name, pattern in (("first point", "[1-4] of 4"), ("all four points", "4 of 4")):
            page.wait_for_function(f"() => /{pattern} points/.test(document.body.innerText)")
            print(f"{name}: {time.perf_counter() - started_at:.2f} s")
        page.get_by_label("Errors at each point").select_option("100")
        page.get_by_role("button", name="Continue").click()
        with httpx.Client(trust_env=False) as client:
            latencies = [client.get(f"{server.url}/lessons/lab").elapsed.total_seconds() for _ in range(200)]
        print(
            "The page while a lab runs: "
            f"median {1e3 * statistics.median(latencies):.0f} ms, worst {1e3 * max(latencies):.0f} ms"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
