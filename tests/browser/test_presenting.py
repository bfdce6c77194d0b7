import pytest
from playwright.sync_api import expect

from tests.browser.input_devices import find_button, press_control, wait_until_idle

MEASURE_BOXES = (
    "boxes => boxes.map(box => [box.getBoundingClientRect().toJSON(), box.scrollHeight - box.clientHeight])"
)


def start_presentation(page, name):
    figure = page.locator(f"figure#{name}")
    press_control(find_button(figure, "Present"))
    expect(find_button(figure, "Leave")).to_be_in_viewport()
    return figure


def press_key_and_get_step(figure, key):
    figure.page.keyboard.press(key)
    wait_until_idle(figure)
    return int(figure.locator("[data-step]").get_attribute("data-step"))


def test_navigation_keys_step_once_regardless_of_focus(open_page, sample_url):
    figure = start_presentation(open_page(sample_url), "loopy")
    keys = ["PageDown", "ArrowRight", "ArrowDown", "Space", "PageUp", "ArrowLeft", "ArrowUp", "Home"]
    for control in (figure, find_button(figure, "Reset"), figure.get_by_role("slider", name="Position")):
        control.focus()
        assert [press_key_and_get_step(figure, key) for key in keys] == [1, 2, 3, 4, 3, 2, 1, 0]
    assert press_key_and_get_step(figure, "End") == int(
        figure.locator("[data-steps]").get_attribute("data-steps")
    )


def test_key_that_ends_blank_screen_does_not_step(open_page, sample_url):
    figure = start_presentation(open_page(sample_url), "steps")
    figure.page.keyboard.press("b")
    expect(figure).to_contain_class("blank")
    assert [press_key_and_get_step(figure, key) for key in ("PageDown", "F5", "PageDown")] == [0, 0, 1]
    expect(figure).not_to_contain_class("blank")


@pytest.mark.parametrize("device", ["mouse", "keyboard", "touch"])
def test_presentation_is_accessible_and_exit_restores_page(open_page, sample_url, audit_page, device):
    page = open_page(sample_url, device)
    if device == "touch":
        page.evaluate("delete Element.prototype.requestFullscreen")
    find_button(page.locator("#loopy"), "Present").evaluate("link => link.scrollIntoView({block: 'center'})")
    initial_scroll_y = page.evaluate("scrollY")
    figure = start_presentation(page, "loopy")
    page.wait_for_function(
        "expected => Boolean(document.fullscreenElement) === expected", arg=device != "touch"
    )
    expect(page.locator(".masthead")).to_have_attribute("inert", "")
    audit_page(page)
    page.keyboard.press("Escape") if device == "keyboard" else press_control(find_button(figure, "Leave"))
    expect(find_button(figure, "Present")).to_be_focused()
    expect(page.locator("[inert]")).to_have_count(0)
    assert page.evaluate("scrollY") == initial_scroll_y


def test_presentation_fits_viewport_without_layout_shift(open_page, sample_url):
    page = open_page(sample_url)
    page.set_viewport_size({"width": 1920, "height": 1080})
    figure = start_presentation(page, "steps")
    expect(figure.locator(".figure-body")).to_have_css("font-size", "27px")
    elements = figure.locator(".stage, .live, .beliefs, .transport, figcaption")
    initial_boxes = elements.evaluate_all(MEASURE_BOXES)
    assert all(box["bottom"] <= 1080 and overflow <= 1 for box, overflow in initial_boxes)
    for _ in range(4):
        press_key_and_get_step(figure, "PageDown")
        assert elements.evaluate_all(MEASURE_BOXES) == initial_boxes


def test_page_down_moves_first_slider_in_figure_without_steps(open_page, course_url):
    figure = start_presentation(open_page(f"{course_url}/lessons/chains"), "costs")
    slider_output = figure.locator(".reading").first
    initial_value = int(slider_output.inner_text())
    figure.page.keyboard.press("PageDown")
    expect(slider_output).to_have_text(str(initial_value + 1))
