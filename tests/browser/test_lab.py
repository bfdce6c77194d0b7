import csv

import pytest
from playwright.sync_api import expect

from tests.browser.input_devices import find_button, press_control, wait_until_idle
from tests.servers import run_server

LAB_LESSON = """
    title: A lab
    models:
      triple: {kind: code, matrix: [110, 011]}
    blocks:
      - type: lab
        id: lab
        links:
          - {kind: ldpc, name: Repeated, model: triple, stop: false, iterations: 3}
          - {kind: ldpc, name: Erased, model: triple, channel: bec}
        points: {from: 0, to: 20, step: 20}
        probabilities: {from: 0, to: 0.5, step: 0.5}
        max_frames: MAX_FRAMES
"""


@pytest.fixture
def lab(request, open_page, write_course_file, course_directory, tmp_path):
    write_course_file(LAB_LESSON.replace("MAX_FRAMES", request.param))
    with run_server("--lessons", course_directory, "--data", tmp_path / "data") as server:
        page = open_page(f"{server.url}/lessons/lesson")
        yield page.locator("#lab")
        page.goto("about:blank")


@pytest.mark.parametrize("lab", ["20000"], indirect=True)
def test_lab_reports_points_and_upper_bound_for_error_free_point(lab, audit_page):
    lab.get_by_label("Errors at each point").select_option("100")
    wait_until_idle(lab)
    press_control(find_button(lab, "Start"))
    expect(lab).to_contain_text("2 of 2 points finished", timeout=90_000)
    press_control(lab.get_by_text("The data").first)
    with lab.page.expect_download() as download:
        press_control(find_button(lab, "Download as CSV").first)
    _, measured, bound = csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert float(measured[3]) < 0.0786 < float(measured[4])  # Q(√2): repeating a bit gains nothing
    assert ("no errors" in bound[0], float(bound[2])) == (True, pytest.approx(3 / 20000, rel=0.01))
    press_control(lab.get_by_text("The counts").first)
    with lab.page.expect_download() as download:
        press_control(find_button(lab, "Download as CSV").last)
    _, noisy_counts, error_free_counts = csv.reader(
        download.value.path().read_text(encoding="utf-8-sig").splitlines()
    )
    assert error_free_counts == ["Repeated", "20", "20000", "0", "0"]
    assert float(measured[2]) == 100 / int(noisy_counts[2])
    audit_page(lab.page)


@pytest.mark.parametrize("lab", ["1000000000"], indirect=True)
def test_interrupted_or_stopped_run_keeps_counts(lab):
    press_control(find_button(lab, "Start"))
    expect(lab).to_contain_text("1 of 2 points finished", timeout=90_000)
    lab.page.context.set_offline(True)
    expect(lab).to_contain_text("The run was interrupted")
    expect(lab).not_to_contain_text("Now at")
    expect(find_button(lab, "Stop")).to_have_count(0)
    lab.page.context.set_offline(False)
    lab.page.captured_errors.clear()
    press_control(find_button(lab, "Continue"))
    expect(lab).to_contain_text("Now at 20 dB")
    expect(lab).not_to_contain_text("interrupted")
    press_control(find_button(lab, "Stop"))
    expect(find_button(lab, "Continue")).to_be_visible()
    wait_until_idle(lab)
    expect(lab.locator("[data-again]")).to_have_count(0)
    expect(lab).to_contain_text("1 of 2 points finished")
