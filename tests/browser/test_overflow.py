"""Graphs and tables that are larger than their container, on a phone and in print."""

import pytest
from playwright.sync_api import expect

from tests.browser.input_devices import enter_answer, submit_form


def test_trellis_state_labels_stay_visible_while_scrolling(open_page, course_url):
    scroll_box = open_page(f"{course_url}/lessons/trellises", "touch").locator("#decode .graph-scroll")
    label = scroll_box.locator('[data-of^="row "]').first
    initial_x = label.bounding_box()["x"]
    assert scroll_box.evaluate("box => { box.scrollLeft = box.scrollWidth; return box.scrollLeft; }") > 200
    assert label.bounding_box()["x"] == pytest.approx(initial_x, abs=1)


def test_table_has_shadow_only_while_clipped(open_page, sample_url):
    page = open_page(sample_url, "touch")
    scroll_box = page.locator("#across .givens .scrolls").first
    table = scroll_box.locator("table")
    table.evaluate("table => { table.style.width = '600px'; dispatchEvent(new Event('resize')); }")
    expect(scroll_box).not_to_have_css("box-shadow", "none")
    table.evaluate("table => { table.style.width = ''; }")
    expect(scroll_box).to_have_css("box-shadow", "none")
    table.evaluate("table => { table.style.width = '600px'; }")
    expect(scroll_box).not_to_have_css("box-shadow", "none")
    scroll_box.evaluate("box => { box.scrollLeft = box.scrollWidth; }")
    expect(scroll_box).to_have_css("box-shadow", "none")


def test_review_page_prints_mistake_graph_in_light_colors(open_page, sample_url, audit_page):
    page = open_page(sample_url, "touch")
    page.emulate_media(color_scheme="dark")
    enter_answer(page.locator("#across"), ["5", "7"])
    submit_form(page.locator("#across"), "Check")
    page.goto(sample_url.replace("lessons/", "sheet?lesson="))
    expect(page.locator(".own .graph canvas").first).to_be_attached()
    audit_page(page)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    printed_canvas = page.locator(".own .canvas > canvas")
    expect(printed_canvas).to_be_visible()
    center_pixel = printed_canvas.evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data]"
    )
    assert min(center_pixel) > 200, "the fill of f, the middle node of the chain, is opaque and light"
