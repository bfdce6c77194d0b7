"""Times the playground in a browser from click to paint, and its refusal of oversized input."""

import shutil
import statistics
import tempfile
import time

import httpx2 as httpx
from playwright.sync_api import sync_playwright

from benchmarks.timing import REFERENCE_DIRECTORY, measure_paint_time
from tests.playground.visitor import PlaygroundClient
from tests.servers import run_server

FILES = ["bif/asia.bif", "bif/alarm.bif", "codes/96.33.964.txt", "bif/hepar2.bif", "bif/pigs.bif"]


def build_oversized_files():
    nodes = ", ".join(f"x{k}: [0, 1]" for k in range(50_000))
    tables = "".join(f"  f{k}: {{over: [x], table: [{'1, ' * 40}1]}}\n" for k in range(6000))
    wide = "MARKOV 30 " + "2 " * 30 + "1 30 " + " ".join(map(str, range(30)))
    return {
        "a file of over 1 MB": ("m.yaml", "#" * 1_000_001),
        "50,000 variables": ("m.yaml", f"variables: {{{nodes}}}\nfactors: {{}}"),
        "6,000 factors in 0.9 MB": ("m.yaml", f"variables: {{x: {list(range(41))}}}\nfactors:\n{tables}"),
        "a grid of a million": ("m.yaml", "{kind: grid, size: [1000, 1000]}"),
        "a table of 2^30 entries": ("m.uai", wide),
        "60,000 factors in UAI": ("m.uai", "MARKOV 1 2 60000 " + "1 0 " * 60_000 + "2 1 1 " * 60_000),
        "a code of 8,000 bits": (
            "h.alist",
            (REFERENCE_DIRECTORY / "codes/MACKAY_4000_8000.alist").read_text(),
        ),
    }


def main(data):
    with run_server("--data", data) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        time.sleep(10)  # the course loads in the background
        for name in FILES:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"{server.url}/playground")
            started_at = time.perf_counter()
            page.set_input_files("[type=file]", REFERENCE_DIRECTORY / name)
            page.wait_for_selector(".facts strong")
            opened = time.perf_counter() - started_at
            run = measure_paint_time(page.get_by_role("button", name="Run it"))
            step = page.get_by_role("button", name="Step", exact=True)
            report = f"{name}: opens in {opened:.2f} s, runs in {run / 1e3:.2f} s"
            if step.count():
                measure_paint_time(page.get_by_role("button", name="Run", exact=True))
                steps = [measure_paint_time(page.get_by_role("button", name="Back")) for _ in range(15)]
                steps += [measure_paint_time(step) for _ in range(15)]
                report += (
                    f", a late step paints in {statistics.median(steps):.0f} ms (worst {max(steps):.0f})"
                )
            print(report)
            page.close()
        with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
            for description, (name, text) in build_oversized_files().items():
                playground = PlaygroundClient(client).send(text, "open", name)
                assert "limit" in playground.refused, playground.text
                print(f"{description}: refused in {playground.reply.elapsed.total_seconds():.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(temporary_directory)
