"""What a launch does with the work that the browser already has."""

import pytest

from tests.lti.lms import LEARNER, parse_first_form
from tests.pages import ExerciseClient, get_exported_attempts

pytestmark = pytest.mark.slow

LESSON = {"custom": {"lesson": "sample"}}


def open_tab_with_work(lti):
    tab = lti.open_browser("document")
    ExerciseClient(tab, "across").check(5, 7)
    return tab


@pytest.mark.parametrize(("keep", "expected_count"), [("true", 1), ("false", 0)])
def test_launch_asks_before_moving_anonymous_work(lti, keep, expected_count):
    tab = open_tab_with_work(lti)
    page = tab.launch(lti.lms.link("ada", LEARNER, item=LESSON))
    assert (tab.account, len(get_exported_attempts(tab))) == (None, 1)
    action, fields = parse_first_form(tab.get(page.url).text)  # after a reload
    assert open_tab_with_work(lti).post(action, data=fields | {"keep": "true"}).status_code == 400
    assert tab.post(action, data=fields | {"keep": keep}).url.path == "/lessons/sample"
    assert tab.account["name"] == "Ada"
    assert len(get_exported_attempts(lti.launch("ada", LEARNER))) == expected_count


def test_tab_opened_from_a_frame_offers_the_anonymous_work(lti):
    tab, frame = open_tab_with_work(lti), lti.launch("ada", LEARNER)
    action, fields = parse_first_form(frame.page.text)
    page = tab.post(action, data=fields)
    assert len(get_exported_attempts(tab)) == 1
    action, fields = parse_first_form(page.text)
    tab.post(action, data=fields | {"keep": "true"})
    assert (tab.account["name"], len(get_exported_attempts(frame))) == ("Ada", 1)
    assert "Bring that work" in frame.page.text
    assert "Bring that work" not in lti.launch("ada", LEARNER).page.text


def test_work_of_a_signed_in_person_never_moves(lti):
    tab = open_tab_with_work(lti)
    ada_form, bob_form = (
        parse_first_form(tab.launch(lti.lms.link(user, LEARNER)).text) for user in ("ada", "bob")
    )
    for action, fields in (ada_form, bob_form):
        tab.post(action, data=fields | {"keep": "true"})
    assert (tab.account["name"], get_exported_attempts(tab)) == ("Bob", [])
    ExerciseClient(tab, "across").check(1, 2)
    tab.launch(lti.lms.link("ada", LEARNER))
    assert [attempt["raw"] for attempt in get_exported_attempts(tab)] == [["5", "7"]]
