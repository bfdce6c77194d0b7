import re
from contextlib import closing

from playwright.sync_api import expect

from tests.servers import find_free_port, run_server


def test_preview_resumes_after_restart_or_shows_instructions(browser, course_directory, tmp_path):
    lesson_path, port = course_directory / "sample.yaml", find_free_port()
    arguments = ("--lessons", course_directory, "--data", tmp_path / "data")
    with closing(browser.new_context()) as context:
        page = context.new_page()
        panel = page.get_by_label("Preview")
        with run_server(*arguments, "--preview", port=port) as server:
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.goto(f"{server.url}/lessons/sample")
            page.get_by_role("button", name="Check").last.scroll_into_view_if_needed()
        expect(panel).to_contain_text("The preview is paused")
        expect(panel).to_be_in_viewport()
        with run_server(*arguments, port=port):
            expect(panel).to_contain_text("Start the server with --preview")
        with run_server(*arguments, "--preview", port=port):
            lesson_path.write_text(lesson_path.read_text().replace("Two bits", "Two coins"))
            expect(page.get_by_role("heading", name="Two coins")).to_be_visible()
            expect(panel).not_to_contain_text("The preview")
    assert (tmp_path / "data/preview-token").stat().st_mode & 0o777 == 0o600
