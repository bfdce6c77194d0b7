"""The author's preview lists the errors of every lesson, opened or not."""

import pytest

from tests.servers import wait_until

VALID_LESSON = "title: Other\nblocks:\n  - {type: text, id: intro, text: Hello.}\n"
INVALID_BLOCKS = {
    "unknown key": "{type: text, txet: Hello.}",
    "dead link": "{type: text, text: '[See this](lesson:absent)'}",
    "invalid variant": "{type: number, id: q, prompt: P, parameters: {n: [0, 1, 2]}, answer: 1 / n}",
}


def open_preview(start_app):
    client = start_app(preview_token="secret")
    client.get("/preview?token=secret", follow_redirects=False)
    return client


def get_diagnostics_html(client, lesson_id):
    """Request the list until every lesson is checked, as the page does."""
    while "data-unchecked-count" in (html := client.get(f"/preview/faults?lesson={lesson_id}").text):
        pass
    return html


def save_lesson(client, write_course_file, text, filename):
    version = client.get("/preview/version").text
    write_course_file(text, filename)
    wait_until(lambda: client.get("/preview/version").text != version)


@pytest.mark.parametrize("open_lesson", ["", "sample"], ids=["home page", "another lesson"])
@pytest.mark.parametrize("block", INVALID_BLOCKS.values(), ids=INVALID_BLOCKS)
@pytest.mark.slow
def test_errors_in_unopened_lesson_are_listed(start_app, write_course_file, block, open_lesson):
    client = open_preview(start_app)
    save_lesson(client, write_course_file, f"{VALID_LESSON}  - {block}\n", "other.yaml")
    assert "other.yaml:4:" in get_diagnostics_html(client, open_lesson)
    save_lesson(client, write_course_file, VALID_LESSON, "other.yaml")
    assert "other.yaml" not in get_diagnostics_html(client, open_lesson)


def test_link_is_rechecked_when_its_target_changes(start_app, write_course_file):
    write_course_file(VALID_LESSON, "other.yaml")
    write_course_file(
        "title: Linking\nblocks:\n  - {type: text, text: '[See](lesson:other#intro)'}\n", "linking.yaml"
    )
    client = open_preview(start_app)
    assert "linking.yaml" not in get_diagnostics_html(client, "other")
    save_lesson(client, write_course_file, VALID_LESSON.replace("intro", "renamed"), "other.yaml")
    assert "linking.yaml:3:" in get_diagnostics_html(client, "other")
    save_lesson(client, write_course_file, VALID_LESSON, "other.yaml")
    assert "linking.yaml" not in get_diagnostics_html(client, "other")
