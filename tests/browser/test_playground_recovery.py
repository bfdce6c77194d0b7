"""The playground keeps a student's work through other models, other tabs, outages and evictions."""

import re
import sqlite3
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.input_devices import find_button, wait_until_idle
from tests.browser.test_playground import press_and_wait
from tests.conftest import SAMPLE_DIRECTORY
from tests.playground.test_playground import PAIR, create_long_chain
from tests.servers import run_server

COUNT_VISIBLE_NODES = """box => {
  const { left, right, top, bottom } = box.getBoundingClientRect();
  const labels = [...box.querySelectorAll("[data-of]")].map((label) => label.getBoundingClientRect());
  const lowest = Math.min(bottom, innerHeight);
  return labels.filter(({ x, y }) => x > left && x < right && y > top && y < lowest).length;
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    data_directory = tmp_path_factory.mktemp("data")
    with run_server("--data", data_directory, "--lessons", SAMPLE_DIRECTORY) as process:
        process.database_path = data_directory / "factortutor.sqlite"
        yield process


def execute_sql(server, statement):
    with closing(sqlite3.connect(server.database_path)) as connection, connection:
        connection.execute(statement)


def open_tab(page, url):
    tab = page.context.new_page()
    tab.device = page.device
    tab.on("pageerror", lambda error: page.captured_errors.append(str(error)))
    tab.goto(url)
    return tab


def draw_product(page, text):
    page.get_by_label("Product").fill(text)
    press_and_wait(find_button(page, "Draw it"))


def type_yaml(page, text, expected_facts):
    page.get_by_label("YAML").fill(text)
    expect(page.locator(".facts")).to_contain_text(expected_facts)
    wait_until_idle(page.locator(".playground"))


@contextmanager
def fail_requests(page):
    """Make every playground action fail as on a broken network. Pages still load."""
    pattern = re.compile(r"/playground$")
    page.context.route(
        pattern, lambda route: route.abort() if route.request.method == "POST" else route.fallback()
    )
    yield
    page.context.unroute(pattern)
    page.captured_errors[:] = [
        message for message in page.captured_errors if not re.search("ERR_FAILED|fetch", message)
    ]


def test_own_model_stays_reachable_after_editing_other_models(open_page, server, audit_page):
    url = f"{server.url}/playground"
    other_user_page = open_page(url)
    draw_product(other_user_page, "theirs(t)")
    page = open_page(url)
    draw_product(page, "first(a)")
    draw_product(page, "mine(a)")

    page.goto(other_user_page.url)
    draw_product(page, "theirs(t) more(t)")
    second_tab = open_tab(page, url)
    expect(second_tab.get_by_label("Product")).to_have_value("theirs(t) more(t)")
    for tab in (page, second_tab):
        for expected in ("theirs(t)", "mine(a)"):
            press_and_wait(find_button(tab, "Undo"))
            expect(tab.get_by_label("Product")).to_have_value(expected)

    draw_product(page, "mine(a) left(a)")
    draw_product(second_tab, "mine(a) right(a)")
    find_button(page, "My models").click()
    titles = page.get_by_role("dialog").locator("strong")
    expect(titles).to_have_text(["mine(a) right(a)", "mine(a) left(a)", "theirs(t) more(t)"])
    audit_page(page)
    press_and_wait(titles.last)
    expect(page.get_by_label("Product")).to_have_value("theirs(t) more(t)")


def test_yaml_typed_offline_survives_and_is_sent_later(open_page, server):
    page = open_page(f"{server.url}/playground")
    type_yaml(page, PAIR, "3 variables")
    edited_yaml = PAIR.replace("c: [0, 1]", "c: [0, 1], d: [0, 1]")
    with fail_requests(page):
        page.get_by_label("YAML").fill(edited_yaml)
        press_and_wait(find_button(page, "Add a variable"))
        expect(page.get_by_role("alert").first).to_contain_text("could not be reached")
    press_and_wait(find_button(page, "Add a variable"))
    expect(page.get_by_label("YAML")).to_have_value(re.compile(r"\bd: \[.*x1: \[", re.S))

    with fail_requests(page):
        page.get_by_label("YAML").fill(edited_yaml)
        page.reload()
        expect(page.get_by_text("has not read this YAML yet")).to_be_visible()
        expect(page.get_by_label("YAML")).to_have_value(edited_yaml)
        second_tab = open_tab(page, f"{server.url}/playground")
        page.close()
    expect(second_tab.locator(".facts")).to_contain_text("4 variables")
    expect(second_tab.get_by_label("YAML")).to_have_value(edited_yaml)


def test_failed_undo_keeps_its_history_entry(open_page, server):
    page = open_page(f"{server.url}/playground")
    for text in ("f(a)", "f(a) g(a)"):
        draw_product(page, text)
    with fail_requests(page):
        press_and_wait(find_button(page, "Undo"))
        expect(page.get_by_role("alert").first).to_contain_text("could not be reached")
    press_and_wait(find_button(page, "Undo"))
    expect(page.get_by_label("Product")).to_have_value("f(a)")


def test_download_uses_yaml_that_was_just_typed(open_page, server):
    page = open_page(f"{server.url}/playground")
    type_yaml(page, PAIR, "3 variables")
    page.get_by_text("Download").click()
    page.get_by_label("YAML").fill(edited_yaml := PAIR.replace("[1, 3]", "[7, 3]"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Model YAML").dispatch_event("click")
    assert download.value.path().read_text() == edited_yaml


def test_browser_restores_drafts_that_the_server_evicted(open_page, server):
    page = open_page(f"{server.url}/playground")
    padding = "".join(
        f"# {hash((index, 1))}\n" for index in range(150)
    )  # too long to embed in the state token
    type_yaml(page, padding + PAIR, "3 variables")
    for name, expected in [("Add a variable", "4 variables"), ("Undo", "3 variables")]:
        execute_sql(server, "DELETE FROM models")
        find_button(page, name).click()
        expect(page.locator(".facts")).to_contain_text(expected)

    press_and_wait(find_button(page, "Quiz me"))
    execute_sql(server, "DELETE FROM models")
    exercise = page.locator("form", has_text="The partition function")
    exercise.get_by_role("textbox").fill("38")
    find_button(exercise, "Check").click()
    expect(exercise.get_by_role("status")).to_contain_text("Correct")

    execute_sql(server, "DELETE FROM models")
    page.reload()
    expect(page.locator(".facts")).to_contain_text("3 variables")


def test_link_holds_the_model_when_the_quota_is_full(open_page, server):
    page = open_page(f"{server.url}/playground")
    type_yaml(page, create_long_chain(120), "120 variables")
    press_and_wait(find_button(page, "Share"))
    execute_sql(server, "UPDATE models SET size = 10000000 WHERE shared")
    type_yaml(page, create_long_chain(121), "121 variables")
    press_and_wait(find_button(page, "Share"))
    link = page.get_by_label("Link to share").input_value()
    execute_sql(server, "DELETE FROM models")
    expect(open_page(link).locator(".facts")).to_contain_text("121 variables")


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_large_model_opens_with_nodes_in_view(open_page, server, device):
    page = open_page(f"{server.url}/playground", device)
    factors = "factors: {f: {over: [x, y], table: [[1, 2], [3, 4]]}, g: {over: [y], table: [1, 2]}}"
    # Both models leave the top left corner empty, and each is empty where the other has `x`.
    for positions in (
        "x: [0, 30], f: [1, 30], y: [30, 0], g: [29, 0]",
        "x: [30, 30], f: [29, 30], y: [0, 15], g: [15, 0]",
    ):
        model = f"variables: {{x: [0, 1], y: [0, 1]}}\n{factors}\npositions: {{{positions}}}"
        page.get_by_label("Open a file").set_input_files(
            {"name": "m.yaml", "mimeType": "", "buffer": model.encode()}
        )
        wait_until_idle(page.locator(".playground"))
        expect(page.locator(".board canvas").first).to_be_attached()
        assert page.locator(".graph-scroll").evaluate(COUNT_VISIBLE_NODES) > 0
    press_and_wait(find_button(page, "Run it"))
    assert page.locator(".graph-scroll").evaluate(COUNT_VISIBLE_NODES) > 0
    page.goto(page.url)
    assert page.locator(".graph-scroll").evaluate(COUNT_VISIBLE_NODES) > 0


def test_erasing_data_also_erases_models_in_the_browser(open_page, server):
    page = open_page(f"{server.url}/playground")
    type_yaml(page, create_long_chain(200), "200 variables")
    page.goto(f"{server.url}/progress")
    page.get_by_text("Erase my data").click()
    with page.expect_navigation():
        find_button(page, "Erase everything").click()
    assert page.evaluate("async () => [localStorage.length, (await indexedDB.databases()).length]") == [0, 0]
