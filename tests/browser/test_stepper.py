import re

import pytest
from playwright.sync_api import expect

from tests.browser.input_devices import (
    click_graph,
    enter_answer,
    find_button,
    press_control,
    select_nodes,
    submit_form,
    wait_until_idle,
)
from tests.servers import run_server

parametrize_devices = pytest.mark.parametrize("device", ["mouse", "touch", "keyboard"])


def expect_step(figure, step):
    expect(figure.get_by_role("status")).to_have_text(re.compile(rf"^Step {step}\b"))


def read_beliefs(figure, row_index=1):
    wait_until_idle(figure)
    return re.findall(
        r"\d\.\d{4}",
        figure.get_by_role("table", name="Beliefs").get_by_role("row").nth(row_index).inner_text(),
    )


def test_rapid_clicks_each_advance_only_their_own_stepper(open_page, sample_url):
    page = open_page(sample_url)
    find_button(page.locator("#loopy"), "Step").evaluate(
        "step => { for (let k = 0; k < 20; k++) step.click(); }"
    )
    expect_step(page.locator("#loopy"), 20)
    expect_step(page.locator("#steps"), 0)


def test_keys_slider_and_transport_buttons_change_step(open_page, sample_url):
    figure = open_page(sample_url).locator("#loopy")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        find_button(figure, "Step").press(key)
    expect_step(figure, 1)
    press_control(find_button(figure, "Round"))
    expect_step(figure, 14)
    figure.get_by_role("slider").fill("40")
    expect_step(figure, 40)
    press_control(find_button(figure, "Play"))
    expect_step(figure, 42)
    press_control(find_button(figure, "Pause"))
    press_control(find_button(figure, "Reset"))
    expect_step(figure, 0)
    expect(figure.get_by_role("slider")).to_have_value("0")


@parametrize_devices
def test_edges_variables_and_factors_are_selectable(open_page, sample_url, device, audit_page):
    figure = open_page(sample_url, device).locator("#steps")
    select_nodes(figure, "f", "b")
    expect(figure.get_by_role("status")).to_contain_text("still waits for")
    select_nodes(figure, "g", "a")
    expect_step(figure, 1)
    press_control(find_button(figure, "Run"))
    select_nodes(figure, "b")
    assert read_beliefs(figure) == ["0.4286", "0.5714"] * 2  # weights 6 and 8
    select_nodes(figure, "g")
    figure.get_by_label("g at a = 1").fill("one")
    press_control(find_button(figure, "Apply"))
    expect(figure.get_by_role("alert")).to_contain_text("'one' has no value")
    figure.get_by_label("g at a = 1").fill("9/4")
    press_control(find_button(figure, "Apply"))
    assert read_beliefs(figure) == ["0.2500", "0.7500"] * 2  # weights 6 and 18
    press_control(figure.locator(".entry summary").first)
    audit_page(figure.page)


@parametrize_devices
def test_merging_factors_makes_beliefs_exact(open_page, course_url, device):
    figure = open_page(f"{course_url}/lessons/trees-and-loops", device).locator("#merge")
    press_control(find_button(figure, "Run"))
    before = read_beliefs(figure)
    select_nodes(figure, "f2")
    press_control(find_button(figure, "Merge with f3"))
    assert before[:2] != before[2:]
    assert read_beliefs(figure) == before[2:] * 2
    expect(figure).to_contain_text("With no loops")


@parametrize_devices
def test_compute_mode_grades_entered_messages(open_page, sample_url, device, audit_page):
    figure = open_page(sample_url, device).locator("#steps")
    figure.get_by_label("Mode").select_option("compute")
    wait_until_idle(figure)
    select_nodes(figure, "g", "a")
    press_control(find_button(figure, "Send it"))
    expect_step(figure, 1)
    select_nodes(figure, "h", "b")
    for answer, expected_text in (("1", "Not yet"), ("7", "Step 2")):
        figure.get_by_label("b = 1").fill(answer)
        press_control(find_button(figure, "Check"))
        expect(figure).to_contain_text(expected_text)
        audit_page(figure.page)


def test_view_link_reproduces_state_in_another_browser(open_page, sample_url):
    figure = open_page(sample_url).locator("#steps")
    select_nodes(figure, "b")
    figure.get_by_label("Rule").select_option("max")
    figure.get_by_role("slider").fill("5")
    expect_step(figure, 5)
    wait_until_idle(figure)
    other_page = open_page(figure.get_by_role("link", name="Link to this view").evaluate("link => link.href"))
    assert other_page.locator("#steps").inner_text() == figure.inner_text()


def test_reload_and_back_preserve_figure_state(open_page, sample_url):
    page = open_page(sample_url)
    select_nodes(figure := page.locator("#steps"), "b")
    press_control(find_button(figure, "Run"))
    before = read_beliefs(figure)
    page.reload()
    expect_step(figure, 8)
    page.get_by_role("link", name="Glossary").click()
    page.go_back()
    expect_step(figure, 8)
    assert read_beliefs(figure) == before


def test_failed_request_shows_error_and_keeps_input(open_page, sample_url):
    page = open_page(sample_url)
    figure, form = page.locator("#steps"), page.locator("#across")
    page.route("**/figures/*", lambda route: route.abort())
    page.route("**/exercises/*", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    press_control(find_button(figure, "Step"))
    expect(figure.get_by_role("alert")).to_contain_text("could not be reached")
    enter_answer(form, ["7", "11"])
    press_control(find_button(form, "Check"))
    expect(form.get_by_role("alert")).to_contain_text("failed (502)")
    page.unroute_all()
    page.captured_errors.clear()
    press_control(find_button(figure, "Step"))
    expect_step(figure, 1)
    expect(figure.get_by_role("alert")).to_be_empty()
    expect(submit_form(form, "Check")).to_contain_text("Correct")


def test_graph_and_status_fit_phone_viewport(open_page, course_url):
    for figure in (
        open_page(f"{course_url}/lessons/sum-product", "touch").locator("figure:has([data-go=step])").all()
    ):
        press_control(find_button(figure, "Step"))
        expect_step(figure, 1)
        top, bottom = figure.locator(".graph").bounding_box(), figure.get_by_role("status").bounding_box()
        assert bottom["y"] + bottom["height"] - top["y"] < 640


def test_mouse_wheel_over_canvas_scrolls_page(open_page, sample_url):
    page = open_page(sample_url)
    page.locator("#steps .graph-frame").hover()
    before = page.evaluate("scrollY")
    page.mouse.wheel(0, 200)
    page.wait_for_function(f"() => scrollY > {before}")


def test_new_problem_clears_answer_fields(open_page, sample_url):
    form = open_page(sample_url).locator("#double")
    enter_answer(form, ["5"])
    submit_form(form, "Another one")
    expect(form.get_by_role("textbox")).to_have_value("")


@parametrize_devices
def test_glossary_term_opens_in_dialog(open_page, sample_url, device, audit_page):
    page = open_page(sample_url, device)
    press_control(link := page.get_by_role("link", name="belief", exact=True))
    expect(page.get_by_role("dialog")).to_contain_text("normalized product")
    audit_page(page)
    page.keyboard.press("Escape")
    expect(link).to_be_focused()


def test_preview_updates_without_reload_and_shows_error_line(open_page, course_directory, tmp_path):
    path = course_directory / "sample.yaml"
    text = path.read_text()
    with run_server("--lessons", course_directory, "--data", tmp_path / "data", "--preview") as server:
        page = open_page(re.search(r"http\S+", server.stdout.readline())[0])
        page.get_by_role("link", name="Start with lesson 1").click()
        page.get_by_text("Answers and variants of Exercise 3").click()
        press_control(find_button(page, "Next variant"))
        expect(page.get_by_text("Variant 2")).to_be_visible()
        page.evaluate("window.kept = true")
        path.write_text(text.replace("Two bits", "Two coins").replace("table: [2, 7]", "table: [2, 8]"))
        expect(page.get_by_role("heading", name="Two coins")).to_be_visible()
        press_control(find_button(page.locator("#steps"), "Run"))
        expect(page.locator("#steps")).to_contain_text("102")  # 6 + 48 + 8 + 40
        path.write_text(text.replace("title: Belief", "titel: Belief"))
        expect(page.locator(".offending")).to_have_text(re.compile(r"29 +titel: Belief"))
        path.write_text(text)
        expect(page.locator(".offending")).to_have_count(0)
        assert page.evaluate("window.kept")
        page.goto("about:blank")


def test_click_selects_graph_when_node_names_repeat_across_graphs(open_page, course_url):
    figure = open_page(f"{course_url}/lessons/one-engine").locator("#four-graphs")
    if figure.page.device == "keyboard":
        table = figure.locator('.as-table[data-own="Tracker"]')
        press_control(table.locator("summary"))
        press_control(table.locator('[data-node="x2"]').first)
    else:
        click_graph(figure, "x2", graph_index=3)
    expect(figure.get_by_label("Show the numbers of")).to_have_value("3")
    expect(figure.get_by_role("table", name="Beliefs")).to_contain_text("variance")
