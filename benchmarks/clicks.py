"""Every lesson in a real browser: the weight of its first load, and the time from each click to its paint."""

import shutil
import statistics
import tempfile
import time

from playwright.sync_api import sync_playwright

from benchmarks.timing import measure_paint_time
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from tests.servers import run_server

TRANSFER_SIZE_SCRIPT = """() =>
  [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
    .reduce((bytes, entry) => bytes + entry.transferSize, 0)"""
CONTROLS = (
    "[data-go=step]",
    "[data-go=run]",
    "[data-go=back]",
    "select[data-action]",
    "[type=range][data-action]",
    "button[data-node]",
)
SIMULATIONS = ("lab", "exit-chart")


def time_controls(page, lesson):
    """No view has been asked for before, so none comes from the server's cache."""
    for name, figure in lesson.figures.items():
        for selector in CONTROLS if figure.type not in SIMULATIONS else ():
            for control in page.locator(f'figure[id="{name}"]').locator(selector).all()[:1]:
                yield measure_paint_time(control), f"{lesson.id}#{name} {selector}"
    for name in lesson.exercises:
        form = page.locator(f'form[id="{name}"]')
        for box in form.get_by_role("textbox").all():
            box.fill("1")
        for verb in ("check", "hint", "another"):
            for control in form.locator(f'button[id$=".{verb}"]').all():
                yield measure_paint_time(control), f"{lesson.id}#{name} {verb}"


def main(data):
    times, transfer_sizes, loads = [], {}, []
    with run_server("--data", data) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        time.sleep(15)  # the course loads in the background
        for lesson in load_course(BUNDLED_COURSE_DIRECTORY).iter_lessons():
            page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
            page.goto(f"{server.url}/lessons/{lesson.id}", wait_until="networkidle")
            transfer_sizes[lesson.id] = page.evaluate(TRANSFER_SIZE_SCRIPT)
            loads.append(
                page.evaluate("() => performance.getEntriesByName('first-contentful-paint')[0].startTime")
            )
            times += time_controls(page, lesson)
            page.close()
    heaviest = max(transfer_sizes, key=transfer_sizes.get)
    print(f"The heaviest first load is {heaviest}: {transfer_sizes[heaviest] / 1e3:.0f} KB")
    print(f"First paint: median {statistics.median(loads):.0f} ms, worst {max(loads):.0f}")
    slow = sorted((item for item in times if item[0] > 100), reverse=True)
    median_milliseconds = statistics.median(ms for ms, _ in times)
    print(f"{len(times)} clicks: median {median_milliseconds:.0f} ms, and {len(slow)} over 100 ms")
    for ms, description in slow[:25]:
        print(f"  {ms:.0f} ms  {description}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(temporary_directory)
