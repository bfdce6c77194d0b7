"""Reload, Back, Forward and links keep a student's work, and never show an outdated page."""

import re

from playwright.sync_api import expect

from tests.browser.input_devices import enter_answer, find_button, press_control, submit_form, wait_until_idle
from tests.conftest import SAMPLE_DIRECTORY
from tests.servers import run_server

BUSY_RESPONSE = {"status": 503, "headers": {"Tutor-Refused": "true"}, "body": "The server is busy."}


def expect_step(figure, step):
    expect(figure.get_by_role("status")).to_have_text(re.compile(rf"^Step {step}\b"))
    wait_until_idle(figure)


def move_to_step(figure, step):
    figure.get_by_role("slider").fill(str(step))
    expect_step(figure, step)


def follow_link(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).last.click()


def test_figure_state_persists_across_navigation(open_page, sample_url):
    page = open_page(sample_url)
    figure = page.locator("#steps")
    move_to_step(figure, 2)
    follow_link(page, "Two bits")
    page.reload()
    expect_step(figure, 2)
    move_to_step(figure, 3)
    page.go_back()
    page.reload()
    expect_step(figure, 3)
    follow_link(page, "Glossary")
    page.goto(sample_url)
    expect_step(figure, 3)


def test_view_link_state_is_separate_from_saved_state(open_page, sample_url):
    page = open_page(sample_url)
    figure = page.locator("#steps")
    move_to_step(figure, 2)
    view_url = f"{sample_url}?figure=steps&state=&step=5#steps"
    page.goto(view_url)
    expect_step(figure, 5)
    move_to_step(figure, 6)
    follow_link(page, "Two bits")
    page.reload()
    expect_step(figure, 6)
    page.goto(sample_url)
    expect_step(figure, 2)
    page.goto(view_url)
    expect_step(figure, 5)


def test_failed_restore_keeps_saved_state(open_page, sample_url):
    page = open_page(sample_url)
    figure = page.locator("#steps")
    move_to_step(figure, 4)
    for fail_request in (lambda route: route.abort(), lambda route: route.fulfill(**BUSY_RESPONSE)):
        page.route("**/figures/*", fail_request)
        page.reload()
        expect(figure.get_by_role("alert")).to_contain_text("earlier work here is kept")
        page.unroute_all()
    page.captured_errors.clear()
    press_control(find_button(figure, "Step"))
    expect_step(figure, 5)
    expect(figure.get_by_role("alert")).to_be_empty()


def test_back_shows_checked_answers_and_keeps_unchecked_ones(open_page, sample_url):
    page = open_page(sample_url)
    checked, hinted, drawing = page.locator("#across"), page.locator("#double"), page.locator("#drawing")
    enter_answer(checked, ["7", "11"])
    submit_form(checked, "Check")
    enter_answer(hinted, ["2 * 3"])
    submit_form(hinted, "Hint")
    enter_answer(drawing, ["0:x1", "0:x2"])
    follow_link(page, "Glossary")
    page.go_back()
    expect(checked.get_by_role("status")).to_contain_text("Correct")
    expect(hinted.get_by_role("textbox")).to_have_value("2 * 3")
    expect(drawing.get_by_label("Join factor 1 to x2")).to_be_checked()

    submit_form(hinted, "Another one")
    # Playwright disables the back/forward cache, so send the event that a restored page receives.
    with page.expect_navigation():
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    expect(drawing.get_by_label("Join factor 1 to x2")).to_be_checked()
    expect(hinted.get_by_role("textbox")).to_have_value("")


def test_signing_out_erases_unchecked_answers(open_page, tmp_path):
    with run_server("--data", tmp_path, "--lessons", SAMPLE_DIRECTORY) as server:
        server.stdout.readline()
        page = open_page(server.stdout.readline().split()[-1])
        for name, value in {"name": "Ada", "login": "ada", "password": "correct horse battery"}.items():
            page.locator(f"[name={name}]").fill(value)
        with page.expect_navigation():
            press_control(find_button(page, "Make my account"))
        page.goto(f"{server.url}/lessons/sample")
        answer = page.locator("#double").get_by_role("textbox")
        answer.fill("private draft")
        page.reload()
        expect(answer).to_have_value("private draft")
        page.goto(f"{server.url}/account")
        with page.expect_navigation():
            press_control(find_button(page, "Sign out"))
        page.go_back()
        page.go_back()
        expect(answer).to_have_value("")
        assert "private draft" not in page.evaluate("JSON.stringify(sessionStorage)")
