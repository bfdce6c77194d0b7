"""The role that each launch gives. The claims are those in Moodle's and Canvas's source."""

import pytest
from sqlalchemy import update

from factortutor.db import tables
from tests.lti.lms import CLAIM, INSTRUCTOR, LEARNER, ROLES, parse_first_form

pytestmark = pytest.mark.slow

ASSISTANT = f"{ROLES}membership/Instructor#TeachingAssistant"
ADMINISTRATOR = f"{ROLES}system/person#Administrator"
MOODLE, CANVAS = ({f"{CLAIM}tool_platform": {"product_family_code": code}} for code in ("moodle", "canvas"))


def get_class_url(lti, course="c1"):
    (row,) = (row for row in lti.list_rows(tables.classes) if row.title.endswith(course))
    return f"/teach/{row.id}"


def get_role(lti, browser, course="c1"):
    url = get_class_url(lti, course)
    statuses = tuple(browser.get(f"{url}/{page}").status_code for page in ("grades", "settings"))
    return {(200, 200): "instructor", (200, 403): "grader", (404, 404): "student"}[statuses]


def set_role(lti, instructor, name, role):
    (account,) = (row for row in lti.list_rows(tables.accounts) if row.name == name)
    return instructor.post(f"{get_class_url(lti)}/instructors/{account.id}/role", data={"role": role})


def test_launch_gives_full_rights_only_on_evidence(lti):
    cases = [
        ([INSTRUCTOR], MOODLE, "grader"),
        ([INSTRUCTOR], {}, "grader"),
        ([INSTRUCTOR, ADMINISTRATOR], MOODLE, "instructor"),
        ([INSTRUCTOR], CANVAS, "instructor"),
        ([INSTRUCTOR, ASSISTANT], CANVAS, "grader"),
        ([ASSISTANT], {}, "grader"),
        ([INSTRUCTOR, ASSISTANT, LEARNER], CANVAS, "student"),
    ]
    for index, (roles, claims, expected_role) in enumerate(cases):
        assert get_role(lti, lti.launch(f"user{index}", *roles, claims=claims)) == expected_role, index


def test_non_editing_teacher_cannot_erase_or_create_a_class(lti):
    item = lti.select_content("grade:sample")
    tom = lti.launch("tom", INSTRUCTOR, item=item, claims=MOODLE)
    assert tom.post(f"{get_class_url(lti)}/erase", data={"title": "Coding theory c1"}).status_code == 403
    assert tom.post("/teach", data={"title": "Mine", "zone": "UTC"}).status_code == 403
    assert get_role(lti, lti.launch("grace", INSTRUCTOR, item=item, claims=MOODLE)) == "instructor"


def test_copied_link_gives_no_rights_until_content_is_selected_in_its_course(lti):
    grace = lti.launch(
        "grace", INSTRUCTOR, course="c2", item=lti.select_content("grade:sample"), claims=MOODLE
    )
    assert get_role(lti, grace, "c2") == "grader"
    assert "has no instructor yet" in grace.get(get_class_url(lti, "c2")).text
    lti.select_content("", course="c2")
    assert get_role(lti, grace, "c2") == "instructor"


def test_assistant_selects_content_only_after_a_promotion(lti):
    grace = lti.launch("grace", INSTRUCTOR, claims=CANVAS)
    assert lti.launch("tom", INSTRUCTOR, ASSISTANT, picking=True).page.status_code == 403
    set_role(lti, grace, "Tom", "instructor").raise_for_status()
    assert lti.launch("tom", INSTRUCTOR, ASSISTANT, picking=True).page.status_code == 200


def test_demotion_by_an_instructor_outlasts_launches_and_open_pickers(lti):
    grace = lti.launch("grace", INSTRUCTOR, claims=CANVAS)
    action, fields = parse_first_form(lti.launch("tom", INSTRUCTOR, picking=True).page.text)
    set_role(lti, grace, "Tom", "grader").raise_for_status()
    assert lti.open_browser().post(action, data=fields | {"choice": "grade:sample"}).status_code == 400
    assert lti.launch("tom", INSTRUCTOR, picking=True).page.status_code == 403
    tom = lti.launch("tom", INSTRUCTOR, claims=CANVAS)
    assert get_role(lti, tom) == "grader"
    assert "An instructor set your role" in tom.post("/me/erase").text


def test_lms_demotes_a_teacher_to_assistant_unless_they_are_the_last(lti):
    lti.launch("tom", INSTRUCTOR, claims=CANVAS)
    assert get_role(lti, lti.launch("tom", INSTRUCTOR, ASSISTANT, claims=CANVAS)) == "instructor"
    lti.launch("grace", INSTRUCTOR, claims=CANVAS)
    assert get_role(lti, lti.launch("tom", INSTRUCTOR, ASSISTANT, claims=CANVAS)) == "grader"


def test_unconfirmed_teachers_keep_working_but_cannot_erase_or_grant_access(lti):
    for login in ("grace", "tom"):
        lti.launch(login, INSTRUCTOR, claims=MOODLE)
    with lti.database.begin_transaction() as connection:
        connection.execute(update(tables.teachers).values(role="instructor", role_source="unconfirmed"))
    tom, url = lti.launch("tom", INSTRUCTOR, claims=MOODLE), get_class_url(lti)
    assert get_role(lti, tom) == "instructor"
    for response in (
        tom.post(f"{url}/erase", data={"title": "Coding theory c1"}),
        tom.post(f"{url}/instructors"),
        set_role(lti, tom, "Tom", "instructor"),
    ):
        assert "First confirm" in response.text
    lti.select_content("")
    assert get_role(lti, lti.launch("tom", INSTRUCTOR, claims=MOODLE)) == "grader"
    assert lti.launch("grace", INSTRUCTOR, claims=MOODLE).post(f"{url}/instructors").status_code == 200
