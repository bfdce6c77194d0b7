"""The plot panel, in the figure of a chain's cost and with every style of series."""

import csv
import math

import pytest
from playwright.sync_api import expect

from factortutor.figures.plot import Axis, PlotPanel, ReferenceLine, Series
from factortutor.web.context import AppContext
from factortutor.web.settings import ServerSettings
from tests.browser.input_devices import find_button, press_control, wait_until_idle
from tests.servers import wait_until

X = [0, 1, 2, 3, 4]
ERROR_RATE_PLOT = PlotPanel(
    "Error rates, in dB",
    Axis("Eb/N0 (dB)", marks=[ReferenceLine(0.2, "limit")]),
    Axis("Bit error rate", log=True),
    [
        Series("Uncoded", X, [0.08, 0.056, 0.037, 0.023, 0.012], "soft", "dashed"),
        Series("Coded", X[:4], [0.1, 0.01, 2e-4, 0], 0, "joined", [0.07, 5e-3, 0, 0], [0.3, 0.02, 8e-4, 0]),
        Series("=No errors", [3, 4], [2e-5, 2e-6], 0, "bound"),
    ],
)
TRACKING_PLOT = PlotPanel(
    "Tracking",
    Axis("Slot", whole=True),
    Axis("Gain"),
    [
        Series(
            "Estimate",
            X,
            [0, 1, 1, math.nan, 0],
            "accent",
            "line",
            [-2, 0, 0, math.nan, -1],
            [2, 3, 2, math.nan, 1],
        ),
        Series("Samples", X, [0.4, 1.5, 0.2, -0.6, 0.1], 1, "points"),
    ],
)
DEGENERATE_PLOTS = [
    PlotPanel("Nothing yet", Axis("x"), Axis("y", log=True), []),
    PlotPanel("Only zeros", Axis("x", log=True), Axis("y", log=True), [Series("Zero", [1, 100], [0, 0])]),
    PlotPanel("Narrow", Axis("x"), Axis("y", log=True, low=2, high=8), [Series("One", [1], [3])]),
]


def evaluate_chart(panel, expression):
    canvas = panel.locator(".plot-frame canvas")
    expect(canvas).to_have_count(1)
    return canvas.evaluate(f"(canvas) => {{ const chart = Chart.getChart(canvas); return {expression}; }}")


def get_pixel_alpha(panel, x, y):
    """Return the canvas's alpha value, from 0 to 255, at the data coordinates (x, y)."""
    coordinates = f"chart.scales.x.getPixelForValue({x}), chart.scales.y.getPixelForValue({y})"
    pixel = f"...[{coordinates}].map((v) => v * chart.currentDevicePixelRatio)"
    canvas_context = "new OffscreenCanvas(1, 1).getContext('2d')"
    return evaluate_chart(
        panel,
        f"((c) => (c.drawImage(canvas, {pixel}, 1, 1, 0, 0, 1, 1), c.getImageData(0, 0, 1, "
        f"1).data[3]))({canvas_context})",
    )


def download_csv_rows(panel):
    with panel.page.expect_download() as download:
        press_control(find_button(panel, "Download as CSV"))
    return list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))


@pytest.fixture
def show_plots(open_page, course_url, tmp_path):
    """Return a function that renders plots into the `.stage` element of a lesson's figure."""
    render = AppContext(ServerSettings(data=tmp_path)).get_macro("panels/plot")

    def insert_plots(plots, device="mouse"):
        stage = open_page(f"{course_url}/lessons/chains", device).locator("#costs .stage")
        stage.evaluate(
            """(stage, html) => {
                stage.innerHTML = html;
                stage.dispatchEvent(new Event("htmx:after:swap", { bubbles: true }));
            }""",
            "".join(render(plot, None) for plot in plots),
        )
        return stage.locator(".plot").all()

    return insert_plots


def test_dragging_slider_updates_plot(open_page, course_url):
    page = open_page(f"{course_url}/lessons/chains")
    figure = page.locator("#costs")
    press_control(figure.get_by_text("The data", exact=True))
    slider = figure.get_by_role("slider").first
    slider.hover()
    frame = figure.locator(".plot-frame")
    box, width = slider.bounding_box(), frame.bounding_box()["width"]
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 20, box["y"] + box["height"] / 2, steps=25)
    page.mouse.up()
    wait_until_idle(figure)
    expect(slider).to_have_value("100")
    assert (slider.bounding_box(), frame.bounding_box()["width"]) == (box, width)
    expect(figure.get_by_text("Cached messages take 2,380 operations")).to_be_visible()
    assert evaluate_chart(figure, "chart.options.plugins.marks.x[0][1]") == "N = 100"
    rows = download_csv_rows(figure)
    assert rows[0] == ["Variables N", "Enumeration", "One at a time", "Cached"]
    assert (rows[2], len(rows)) == (["3", "40", "72", "52"], 100)
    assert float(rows[-1][1]) == pytest.approx(199 * 2**100, rel=1e-14)


def test_tooltip_shows_nearest_point(show_plots):
    (rate_panel,) = show_plots([ERROR_RATE_PLOT])
    x, y = evaluate_chart(
        rate_panel, "[chart.scales.x.getPixelForValue(3), chart.scales.y.getPixelForValue(3e-5)]"
    )
    rate_panel.locator(".plot-frame").hover(position={"x": x, "y": y})
    tooltip_lines = "[...(chart.tooltip.title ?? []), ...(chart.tooltip.body?.[0].lines ?? [])]"
    assert wait_until(lambda: evaluate_chart(rate_panel, tooltip_lines), 5) == [
        "Eb/N0 (dB): 3",
        "=No errors: below 2e−5",
    ]


def test_plot_colors_follow_theme(open_page, course_url):
    page = open_page(f"{course_url}/lessons/chains")
    figure, color_expression = page.locator("#costs"), "chart.data.datasets[0].borderColor"
    light_color = evaluate_chart(figure, color_expression)
    press_control(page.locator("[data-theme-switch]"))
    assert evaluate_chart(figure, color_expression) != light_color


@pytest.mark.parametrize("device", ["keyboard", "touch"])
def test_every_series_style_is_drawn_and_accessible(device, show_plots, audit_page):
    rate_panel, tracking_panel = show_plots([ERROR_RATE_PLOT, TRACKING_PLOT], device)
    assert evaluate_chart(rate_panel, "chart.scales.y.ticks.map((tick) => tick.power)") == list(range(-6, 1))
    assert evaluate_chart(rate_panel, "chart.getDatasetMeta(1).data.map((point) => point.skip)") == [
        False
    ] * 3 + [True]
    assert get_pixel_alpha(rate_panel, 2, 3e-6) > 100, (
        "an error bar from zero reaches the bottom of a log axis"
    )
    assert evaluate_chart(tracking_panel, "chart.scales.y.min <= -2 && chart.scales.y.max >= 3")
    assert get_pixel_alpha(tracking_panel, 1.4, 1.7), "the band"
    assert not get_pixel_alpha(tracking_panel, 3.4, 0.7), "the gap in it"
    expect(rate_panel.get_by_role("listitem")).to_have_text(["Uncoded", "Coded", "=No errors"])
    press_control(rate_panel.get_by_text("The data", exact=True))
    rows = download_csv_rows(rate_panel)
    assert ["Coded", "2", "0.0002", "0", "0.0008"] in rows
    assert rows[-1] == ["'=No errors", "4", "2e-6", "", ""]
    audit_page(rate_panel.page)


def test_degenerate_plots_have_axes(show_plots):
    for panel in show_plots(DEGENERATE_PLOTS):
        assert evaluate_chart(
            panel, "Object.values(chart.scales).every((s) => s.ticks.length > 1 && s.min < s.max)"
        )
