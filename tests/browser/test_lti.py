import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.conftest import SAMPLE_DIRECTORY
from tests.lti.lms import INSTRUCTOR, LEARNER, running_lms
from tests.servers import run_server, wait_until


@pytest.fixture(scope="module")
def lms(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    with (
        running_lms() as lms,
        run_server("--data", data, "--lessons", SAMPLE_DIRECTORY, "--root-path", "/tutor") as tool,
    ):
        lms.register(f"{tool.url}/tutor", "--data", data)
        yield lms


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1050, "height": 760}) as context:
        errors = []
        context.on("console", lambda message: message.type == "error" and errors.append(message.text))
        context.on("weberror", lambda error: errors.append(str(error.error)))
        yield context.new_page()
        assert errors == []


def launch_in_frame(page, lms, *arguments, **options):
    page.goto(f"{lms.url}/course?{urlencode({'link': lms.link(*arguments, **options)})}")
    return page.frame_locator("iframe")


def test_deep_linked_assignment_is_graded_in_frame_without_cookies(page, lms):
    frame = launch_in_frame(page, lms, "grace", INSTRUCTOR, picking=True)
    frame.get_by_role("button", name="Graded work: A sample lesson").click()
    expect(frame.get_by_text("Added to the course.")).to_be_visible()

    def solve_problem():
        problem = frame.get_by_role("form", name="Problem 2")
        problem.get_by_role("textbox").fill(
            str(2 * int(re.search(r"twice\s(\d+)", problem.text_content())[1]))
        )
        problem.get_by_role("button", name="Check").click()
        expect(problem).to_contain_text("1 of 1 point")
        return problem

    frame = launch_in_frame(page, lms, "grace", INSTRUCTOR, item=lms.items[-1])
    problem = solve_problem()
    frame.get_by_role("button", name="Start again").click()
    expect(problem).to_contain_text("0 of 1 point")

    frame = launch_in_frame(page, lms, "ada", LEARNER, item=lms.items[-1])
    solve_problem()
    wait_until(lambda: lms.score("ada") == 1)
    assert page.context.cookies() == []

    with page.context.expect_page() as new_tab:
        frame.get_by_role("link", name="A sample lesson").first.click()
    expect(new_tab.value).to_have_url(f"{lms.tool}/lessons/sample")
    expect(new_tab.value.get_by_role("link", name="My class")).to_be_visible()


def test_framed_lesson_keeps_internal_links_in_frame(page, lms):
    frame = launch_in_frame(page, lms, "ada", LEARNER, item={"custom": {"lesson": "sample"}})
    frame.locator("main a[href$='#steps']").first.click()
    expect(frame.locator("#steps:target")).to_be_in_viewport()
    frame.locator("#steps [data-go=step]").click()
    expect(frame.locator("#steps [data-step='1']")).to_be_attached()
    frame.get_by_role("link", name="belief", exact=True).click()
    expect(frame.get_by_role("dialog")).to_contain_text("normalized product")
    assert (len(page.context.pages), page.context.cookies()) == (1, [])


def test_top_level_launch_sets_cookie(page, lms):
    page.goto(lms.link("ada", LEARNER, item={"custom": {"lesson": "sample"}}))
    expect(page).to_have_url(f"{lms.tool}/lessons/sample")
    expect(page.get_by_role("link", name="My class")).to_be_visible()


def test_anonymous_attempts_can_be_claimed_after_opening_frame_in_tab(page, lms):
    page.goto(f"{lms.tool}/lessons/sample")
    exercise = page.locator("form#double")
    exercise.get_by_role("textbox").fill("31415")
    exercise.get_by_role("button", name="Check").click()
    expect(exercise).to_contain_text("Not yet")
    frame = launch_in_frame(page, lms, "kim", LEARNER, item={"custom": {"lesson": "sample"}})
    with page.context.expect_page() as new_tab:
        frame.get_by_role("link", name="Open in a new tab").click()
    new_tab.value.get_by_role("button", name="It is mine: keep it").click()
    expect(new_tab.value.get_by_role("link", name="My class")).to_be_visible()
    expect(new_tab.value.locator("form#double").get_by_role("textbox")).to_have_value("31415")


def test_hide_names_persists_across_class_tabs(page, lms):
    page.goto(lms.link("lee", LEARNER, course="c2"))
    page.goto(lms.link("tom", INSTRUCTOR, course="c2"))
    page.get_by_role("link", name="Teach", exact=True).click()
    page.get_by_role("link", name="Coding theory c2").click()
    page.wait_for_load_state()
    page.get_by_label("Hide names").check()
    page.get_by_role("link", name="Students", exact=True).click()
    expect(page.get_by_role("rowheader")).to_have_text("A student")
    page.wait_for_load_state()
    page.get_by_label("Hide names").click()
    expect(page.get_by_role("rowheader")).to_have_text("Lee")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_label("Hide names")).not_to_be_checked()
