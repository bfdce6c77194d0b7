import re

import pytest

from factortutor.markup.markdown import strip_markup
from tests.pages import HTMX_HEADERS, ExerciseClient, FigureClient

PAGE_PATHS = [
    "/",
    "/lessons/sample",
    "/glossary",
    "/search?q=bits",
    "/progress",
    "/revise",
    "/sheet?lesson=sample",
]


def test_health_check_returns_ok(start_app):
    assert start_app().get("/healthz").text == "ok"


def test_prose_renders_computed_values_and_numbered_links(start_app):
    assert "Here Z=91, and a belief is a guess. See Figure 1." in strip_markup(
        start_app().get("/lessons/sample").text
    )


def test_example_lesson_gives_documented_answers(start_app, shared_directory):
    client, page = start_app(lessons=shared_directory / "examples"), "/lessons/repeat-bit"
    first, second = ExerciseClient(client, "first-look", page), ExerciseClient(client, "towards-second", page)
    assert "wrong way round" in first.check(0.2, 0.8).status
    assert first.check("1/9", "8/9").status.startswith("Correct")
    assert "came from the recipient" in second.check(0.028, 0.18).status
    assert second.check(0.07, 0.24).status.startswith("Correct")
    assert ExerciseClient(client, "evidence", page).check("0,208").status.startswith("Correct")
    assert FigureClient(client, "figure-2", "repeat-bit").go_to_step(99).beliefs("x")[:2] == [
        "0.1346",
        "0.8654",
    ]


def test_invalid_lesson_does_not_affect_other_pages(start_app, write_course_file):
    write_course_file("title: Broken\nblocks:\n  - type: txet\n", "broken.yaml")
    client = start_app()
    page = client.get("/lessons/broken")
    assert (page.status_code, "from line 3" in page.text) == (503, True)
    assert {client.get(path).status_code for path in PAGE_PATHS} == {200}


def test_unknown_lesson_suggests_closest_id(start_app):
    page = start_app().get("/lessons/sampel")
    assert (page.status_code, "Did you mean 'sample'?" in strip_markup(page.text)) == (404, True)


def test_search_ignores_case_and_accents_and_links_to_block(start_app):
    assert (
        'href="/lessons/sample#definition-1"'
        in start_app().get("/search", params={"q": "NORMALÍZED prod"}).text
    )


def test_search_tolerates_misspelling(start_app):
    assert (
        'href="/lessons/sample#definition-1"' in start_app().get("/search", params={"q": "nromalized"}).text
    )


def test_search_excludes_exercises(start_app):
    assert "Nothing matches" in start_app().get("/search", params={"q": "repeated addition"}).text


def test_glossary_fragment_serves_only_definitions(start_app):
    client = start_app()
    assert "normalized product" in client.get("/glossary/sample/definition-1").text
    assert client.get("/glossary/sample/double").status_code == 404


@pytest.mark.parametrize("proxy_strips", [False, True])
def test_urls_are_prefixed_with_root_path(start_app, proxy_strips):
    client = start_app(root_path="tutor/")
    for page in PAGE_PATHS:
        html = client.get(page if proxy_strips else "/tutor" + page).text
        urls = set(re.findall(r'(?:href|src|action|hx-post|hx-get|data-url|data-term)="([^#"]+)', html))
        assert len(urls) > 8
        assert all(url.startswith("/tutor/") for url in urls), page
    assets = [url.removeprefix("/tutor") if proxy_strips else url for url in urls if "/static/" in url]
    assert {client.get(url).status_code for url in assets} == {200}


def test_content_security_policy_allows_only_same_origin_scripts(start_app):
    client = start_app()
    for path in [*PAGE_PATHS, "/missing"]:
        assert "script-src 'self';" in client.get(path).headers["content-security-policy"]


def test_names_and_user_input_are_escaped(start_app, write_course_file):
    markup = '<img src=x onerror=1>"$'
    write_course_file(f"""
        title: '{markup}'
        summary: '{markup}'
        models:
          m:
            variables: {{'{markup}': ['{markup}', b], y: [0, 1]}}
            factors: {{'f{markup}': {{over: ['{markup}', y], table: [[1, 2], [4, 3]]}}}}
        blocks:
          - {{type: definition, title: '{markup}', text: word}}
          - {{type: stepper, model: m}}
          - {{type: joint, model: m}}
          - {{type: best, id: best, model: m}}
          - {{type: draw, id: draw, model: m}}
          - {{type: schedule, id: order, model: m}}
          - {{type: message, id: send, model: m, from: 'f{markup}', to: y}}
    """)
    client = start_app()
    exercise = ExerciseClient(client, "send", "/lessons/lesson")
    pages = [
        client.get(path).text
        for path in ("/", "/lessons/lesson", "/glossary", f"/search?q={markup}", "/search?q=word")
    ]
    pages += [
        FigureClient(client, "figure-1", "lesson")
        .send_action("set", "opened", f"f{markup}")
        .go_to_step(2)
        .html
    ]
    pages += [exercise.check(markup, 1).html, exercise.request_hint().request_hint().request_hint().html]
    for html in pages:
        assert "&lt;img" in html
        assert "<img" not in html


def test_cross_site_post_is_rejected(start_app):
    client = start_app()
    for headers in ({"Origin": "https://elsewhere.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert client.post("/me/erase", headers=headers).status_code == 403


def test_oversized_request_is_rejected(start_app):
    response = start_app().post(
        "/lessons/sample/figures/steps", content=b"x" * 1_100_001, headers=HTMX_HEADERS
    )
    assert (response.status_code, response.text) == (413, "A request is limited to 1,100,000 bytes.")
