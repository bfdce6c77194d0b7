from playwright.sync_api import expect

from tests.browser.input_devices import find_button, press_control

# Returns the count of pixels whose red exceeds their blue by over 100, and the first pixel's red value.
READ_PIXEL_STATISTICS = """canvas => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    return [data.filter((red, k) => k % 4 === 0 && red > data[k + 2] + 100).length, data[0]];
}"""


def test_image_is_decoded_and_redrawn_on_theme_change(open_page, course_url):
    page = open_page(f"{course_url}/lessons/ldpc-decoding")
    figure = page.locator("#boat")
    decisions = figure.get_by_role("img", name="Decisions")
    marked_pixel_count, _ = decisions.evaluate(READ_PIXEL_STATISTICS)
    expect(decisions).to_have_accessible_name(f"Decisions: the boat, with {marked_pixel_count} wrong pixels")
    press_control(find_button(figure, "Decode"))
    expect(find_button(figure, "Run")).to_be_visible(timeout=90_000)
    press_control(find_button(figure, "Run"))
    expect(figure).to_contain_text("every bit is right")
    assert decisions.evaluate(READ_PIXEL_STATISTICS) == [0, 255]
    press_control(page.locator("[data-theme-switch]"))
    assert decisions.evaluate(READ_PIXEL_STATISTICS)[1] < 50
