import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.conftest import SAMPLE_DIRECTORY
from tests.servers import run_server

expect.set_options(timeout=15_000)

# The address bar's popups cost every new window half a second. This list replaces Playwright's own, so it
# also names the features that would reach the network or discard the first click.
DISABLED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,HttpsUpgrades,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)
CHROMIUM_FLAGS = ["--disable-background-networking", f"--disable-features={DISABLED_FEATURES}"]

DEVICES = {
    "mouse": {"viewport": {"width": 1366, "height": 768}},
    "keyboard": {"viewport": {"width": 1366, "height": 768}, "color_scheme": "dark"},
    "touch": {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="package")
def course_url(tmp_path_factory):
    with run_server("--data", tmp_path_factory.mktemp("data")) as server:
        yield server.url


@pytest.fixture(scope="package")
def sample_url(tmp_path_factory):
    with run_server("--data", tmp_path_factory.mktemp("data"), "--lessons", SAMPLE_DIRECTORY) as server:
        yield f"{server.url}/lessons/sample"


@pytest.fixture
def open_page(browser):
    """Yield a page factory. The test fails on any console error, warning or cross-origin request."""
    pages = []

    def create_page(url, device="mouse"):
        page = browser.new_context(**DEVICES[device], reduced_motion="reduce").new_page()
        page.device = device
        page.captured_errors = []
        origin = "/".join(url.split("/")[:3]) + "/"
        page.on(
            "console",
            lambda message: (
                message.type in ("error", "warning") and page.captured_errors.append(message.text)
            ),
        )
        page.on("pageerror", lambda error: page.captured_errors.append(str(error)))
        page.on(
            "request",
            lambda request: (
                request.url.startswith((origin, "blob:")) or page.captured_errors.append(request.url)
            ),
        )
        pages.append(page)
        page.goto(url)
        return page

    yield create_page
    for page in pages:
        page.context.close()
    assert [error for page in pages for error in page.captured_errors] == []


def format_violation(violation):
    node = violation["nodes"][0]
    return f"{violation['id']}: {node['html'][:150]} {node['failureSummary']}"


@pytest.fixture
def audit_page():
    """Return a function that asserts that a page has no axe violations and no horizontal overflow."""

    def assert_accessible(page):
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
        options = {"runOnly": tags, "resultTypes": ["violations"], "preload": False}
        violations = Axe().run(page, options=options).response["violations"]
        assert not violations, "\n".join(map(format_violation, violations))
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    return assert_accessible
