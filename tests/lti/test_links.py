"""Deep linking, and the assignments that links open."""

from dataclasses import replace

import pytest

from factortutor.db import assignments, classes, tables
from factortutor.services.practice import get_current_time
from tests.lti.lms import CLAIM, INSTRUCTOR, LEARNER, parse_first_form

pytestmark = pytest.mark.slow


def get_item_assignment(lti, item):
    with lti.database.open_connection() as connection:
        return assignments.get_assignment(connection, item["custom"]["assignment"])


def test_reading_link_has_no_line_item(lti):
    item = lti.select_content("read:sample")
    assert (item["title"], item["url"]) == ("A sample lesson", f"{lti.url}/lti/launch")
    assert ("lineItem" in item, lti.list_rows(tables.assignments)) == (False, [])
    assert 'data-lesson="sample"' in lti.launch("ada", LEARNER, item=item).page.text
    (response,) = lti.lms.deep_link_responses
    assert (response["iss"], response["aud"], response[f"{CLAIM}deployment_id"]) == (
        "tutor",
        [lti.lms.url],
        "1",
    )
    assert response["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
    lti.select_content("")
    assert (len(lti.lms.deep_link_responses), lti.lms.items) == (2, [item])


def test_graded_link_assigns_the_randomized_exercises(lti):
    assignment = get_item_assignment(lti, item := lti.select_content("grade:sample"))
    assert [(row.exercise, row.points, row.tries) for row in assignment.items] == [
        ("sample/varied", 1, 3),
        ("sample/double", 1, 3),
    ]
    assert item["lineItem"] == {"scoreMaximum": 2, "label": "A sample lesson"}
    assert "3 attempts left" in lti.launch("ada", LEARNER, item=item).page.text
    assert "This is a preview" in lti.launch("grace", INSTRUCTOR, item=item).page.text
    assert lti.select_content(f"assignment:{assignment.id}")["custom"]["assignment"] == assignment.id


def test_selection_is_single_use_and_limited_to_the_class(lti):
    foreign_id = lti.select_content("grade:sample", course="c2")["custom"]["assignment"]
    teacher = lti.launch("grace", INSTRUCTOR, picking=True)
    action, fields = parse_first_form(teacher.page.text)
    choices = (f"assignment:{foreign_id}", "read:missing", "grade:sample", "read:sample")
    statuses = [teacher.post(action, data=fields | {"choice": choice}).status_code for choice in choices]
    assert (statuses, foreign_id in teacher.page.text) == ([400, 400, 200, 400], False)


def test_repeated_selection_returns_the_same_assignment(lti_each_database):
    teacher = lti_each_database.launch("grace", INSTRUCTOR, picking=True)
    action, fields = parse_first_form(teacher.page.text)
    for _ in range(2):
        response = teacher.post(action, data=fields | {"choice": "grade:sample"}).raise_for_status()
        return_url, response_fields = parse_first_form(response.text)
        teacher.post(return_url, data=response_fields)
    first_item, second_item = lti_each_database.lms.items
    assert (first_item, len(lti_each_database.list_rows(tables.assignments))) == (second_item, 1)


def test_copied_link_gets_its_own_assignment(lti_each_database):
    lti = lti_each_database
    first = get_item_assignment(lti, item := lti.select_content("grade:sample"))
    with lti.database.begin_transaction() as connection:
        assignments.save_assignment(
            connection,
            replace(first, title="Week 1", due=get_current_time(), items=first.items[1:]),
            get_current_time(),
        )
    for student in ("ada", "bob"):
        page = lti.launch(student, LEARNER, course="c2", item=item).page
        assert ("Week 1" in page.text, first.id in page.text) == (True, False)
    (copy,) = (row for row in lti.list_rows(tables.assignments) if row.id != first.id)
    assert (copy.due, copy.class_id == first.class_id) == (None, False)

    existing = lti.select_content(f"assignment:{first.id}")
    with lti.database.begin_transaction() as connection:
        classes.delete_class(connection, first.class_id)
    assert "Week 1" in lti.launch("ada", LEARNER, course="c2", item=item).page.text
    assert "Problem 2" in lti.launch("ada", LEARNER, course="c3", item=item).page.text
    assert "no longer exists" in lti.launch("ada", LEARNER, course="c4", item=existing).page.text
