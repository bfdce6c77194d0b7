import re

import pytest
from playwright.sync_api import expect

from tests.browser.input_devices import click_graph, find_button, press_control, wait_until_idle


def press_and_wait(control):
    press_control(control)
    wait_until_idle(control.page.locator(".playground"))


def get_node_center(page, name):
    """Return the viewport coordinates of the center of a node's label."""
    label = page.locator(f'.board [data-of="{name}"]').bounding_box()
    return label["x"] + label["width"] / 2, label["y"] + label["height"] / 2


def drag_mouse(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    wait_until_idle(page.locator(".playground"))


def draw_by_mouse(page):
    frame = page.locator(".board .graph-frame")
    for count, (x, y) in enumerate([(100, 90), (450, 90), (270, 300)], 1):
        expect(frame.locator("canvas").first).to_be_attached()
        frame.click(position={"x": x, "y": y})
        expect(page.locator(".facts")).to_contain_text(f"{count} variable")
        wait_until_idle(page.locator(".playground"))
    for a, b in [("x1", "x2"), ("x2", "x3"), ("x3", "x1")]:
        drag_mouse(page, get_node_center(page, a), get_node_center(page, b))


def draw_by_controls(page):
    for _ in range(3):
        press_and_wait(find_button(page, "Add a variable"))
    for a, b in [("x1", "x2"), ("x2", "x3"), ("x3", "x1")]:
        if page.device == "keyboard":
            page.get_by_role("combobox", name="Edit").focus()
            page.keyboard.type(a)
            expect(page.get_by_role("region", name=f"Variable {a}")).to_be_visible()
            wait_until_idle(page.locator(".playground"))
            page.get_by_label("Join to").focus()
            page.keyboard.type(b)
            page.wait_for_timeout(1100)  # a select resets its type-ahead buffer after one second
        else:
            click_graph(page.locator(".board"), a)
            expect(page.get_by_role("region", name=f"Variable {a}")).to_be_visible()
            page.get_by_label("Join to").select_option(b)
        press_and_wait(find_button(page, "Join"))


def read_beliefs(page):
    return re.findall(r"\d\.\d{4}", page.get_by_role("table", name="Beliefs").inner_text())


@pytest.mark.parametrize("device", ["mouse", "keyboard", "touch"])
def test_loopy_graph_can_be_built_run_and_shared(open_page, course_url, audit_page, device):
    page = open_page(f"{course_url}/playground", device)
    (draw_by_mouse if device == "mouse" else draw_by_controls)(page)
    expect(page.get_by_label("Product")).to_have_value("f1(x1,x2) f2(x2,x3) f3(x3,x1)")
    expect(page.locator(".facts")).to_contain_text("Not a tree: 1 loop")
    expect(page.get_by_label("YAML")).to_have_value(re.compile(r"f3: \{over: \[x3, x1\]"))
    audit_page(page)
    press_and_wait(find_button(page, "Run it"))
    press_and_wait(find_button(page, "Run"))
    expect(page.get_by_text("Converged.")).to_be_visible()
    press_and_wait(find_button(page, "Back"))
    press_and_wait(find_button(page, "Share"))
    audit_page(page)
    shared_page = open_page(page.get_by_label("Link to share").input_value())
    assert shared_page.locator(".status").text_content() == page.locator(".status").text_content()
    assert read_beliefs(shared_page) == read_beliefs(page) != []
    press_and_wait(find_button(page, "Quiz me"))
    audit_page(page)


def test_undo_redo_and_reload_preserve_model(open_page, course_url):
    page = open_page(f"{course_url}/playground")
    product, source = page.get_by_label("Product"), page.get_by_label("YAML")
    product.fill("f(x1) g(x1,x2)")
    press_and_wait(find_button(page, "Draw it"))
    initial_center = get_node_center(page, "x2")
    drag_mouse(page, initial_center, (initial_center[0], initial_center[1] + 100))
    assert get_node_center(page, "x2")[1] - get_node_center(page, "x1")[1] == pytest.approx(100, abs=20)
    source.fill(invalid_yaml := source.input_value().replace("[x1, x2]", "[x1, x9]"))
    page.reload()
    expect(page.locator(".gutter .faulty")).to_have_text("6")
    wait_until_idle(page.locator(".playground"))
    expect(source).to_have_value(invalid_yaml)
    press_and_wait(find_button(page, "New"))
    expect(product).to_have_value("")
    press_and_wait(find_button(page, "Undo"))
    expect(source).to_have_value(invalid_yaml)
    press_and_wait(find_button(page, "Undo"))
    expect(source).to_have_value(re.compile(r"\[x1, x2\].*positions", re.S))
    page.keyboard.press("Control+z")
    expect(source).not_to_have_value(re.compile("positions"))
    press_and_wait(find_button(page, "Redo"))
    page.goto(f"{course_url}/playground")
    expect(source).to_have_value(re.compile(r"\[x1, x2\].*positions", re.S))


def test_table_edit_takes_effect_without_apply(open_page, course_url):
    page = open_page(f"{course_url}/playground")
    press_and_wait(find_button(page, "Add a variable"))
    press_and_wait(find_button(page, "Add a factor"))
    for state, value in enumerate("31"):
        page.get_by_label(f"f1 at x1 = {state}").fill(value)
    press_and_wait(find_button(page, "Run it"))
    assert read_beliefs(page)[2:] == ["0.7500", "0.2500"]


def test_invalid_upload_keeps_model_and_gallery_replaces_it(open_page, course_url, audit_page):
    page = open_page(f"{course_url}/playground")
    press_and_wait(find_button(page, "Add a variable"))
    for content, expected_message in [(b"MARKOV\nx", "bad.uai:2:1"), (b" " * 3_000_000, "1,000,000 bytes")]:
        page.get_by_label("Open a file").set_input_files(
            {"name": "bad.uai", "mimeType": "", "buffer": content}
        )
        expect(page.get_by_role("alert").first).to_contain_text(expected_message)
    expect(page.get_by_label("YAML")).to_have_value(re.compile("x1"))
    press_control(find_button(page, "Gallery"))
    gallery_item = page.get_by_role("button", name="Trees and loops: ring")
    expect(gallery_item).to_be_visible(timeout=60_000)
    audit_page(page)
    press_and_wait(gallery_item)
    expect(page.locator(".facts")).to_contain_text("Girth 8")
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="PNG").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_figure_opens_in_playground_with_current_state(open_page, sample_url):
    page = open_page(sample_url)
    figure = page.locator(".figure", has=find_button(page, "Step")).first
    click_graph(figure, figure.locator('[data-node][aria-label^="Observe"]').first.get_attribute("data-node"))
    for _ in range(2):
        press_control(find_button(figure, "Step"))
    wait_until_idle(figure)
    status, table = figure.locator(".status").text_content(), figure.locator(".beliefs").text_content()
    figure.get_by_role("link", name="Open in playground").click()
    expect(page.locator(".playground .status")).to_have_text(status)
    assert page.locator(".beliefs").text_content() == table
