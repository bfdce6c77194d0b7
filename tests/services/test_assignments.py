"""Assignment scoring: variants, attempt limits, deadlines, overrides and regrades."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pages import ExerciseClient, get_exported_attempts
from tests.services.conftest import SQLITE_ONLY

DATES = {"opens": "2030-07-01T09:00", "due": "2030-07-10T23:59"}  # Lisbon is an hour ahead of UTC in July


def solve_problem(student, assignment, number=1):
    problem = student.problem(assignment, number)
    return problem.check(2 * problem.n)


def reveal_answer(exercise):
    while 'value="hint' in exercise.html:
        exercise.request_hint()
    return exercise


@pytest.fixture(autouse=True)
def freeze_time_in_july(set_time):
    set_time("2030-07-02T12:00:00")


@pytest.mark.slow
def test_only_the_assigned_variant_earns_points(class_fixture, ada, sam):
    practice = ExerciseClient(sam.client, "double")
    practice.check(2 * practice.n)
    assignment_id = ada.assign("double", "varied", **{"points sample/double": "2,5"})
    problem = sam.problem(assignment_id)
    assert sam.get_score(assignment_id) == 0
    others = [class_fixture.student(ada, name, name).problem(assignment_id).n for name in ("Kim", "Lee")]
    assert len({problem.n, *others}) > 1
    assert problem.n != practice.n
    assert problem.check(2 * practice.n).status.startswith("Not yet")
    assert problem.request_hint().check(2 * problem.n).status.startswith("Correct")
    assert (sam.get_score(assignment_id), sam.problem(assignment_id).n) == (2.5, problem.n)
    assert "2.5 of 3.5 points" in sam.read_page("/class")


@pytest.mark.slow
def test_attempt_limit_holds_on_every_route(ada, sam):
    assignment_id = ada.assign("double", **{"tries sample/double": "2"})
    problem = sam.problem(assignment_id).check("unreadable").check(1).check("1.0")
    assert "1 attempt left" in problem.text
    via_lesson_route = sam.problem(assignment_id)
    via_lesson_route.url = "/lessons/sample/exercises/double"
    assert "not counted" in via_lesson_route.check(2 * problem.n).status
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda answer: problem.send("check", answer), range(2, 6)))
    assert len(get_exported_attempts(sam.client)) == 2
    assert "used all your attempts" in solve_problem(sam, assignment_id).text
    assert "not known" in problem.send("another").text
    assert (sam.get_score(assignment_id), len(get_exported_attempts(sam.client))) == (0, 2)


@pytest.mark.slow
def test_any_earlier_answer_uses_no_second_attempt(ada, sam):
    problem = sam.problem(ada.assign("double", **{"tries sample/double": "4"})).check(1).check(2)
    assert "2 attempts left" in problem.check(1).check("4/2").check("1.0").text
    assert re.match("Not yet.*gave this answer before", problem.status)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda answer: problem.send("check", answer), ("3", "3.0", "6/2")))
    assert len(get_exported_attempts(sam.client)) == 3


@SQLITE_ONLY
def test_closed_assignment_does_not_promise_attempts(ada, sam, set_time, edit_lesson):
    assignment_id = ada.assign("double", **DATES)
    sam.problem(assignment_id).check(1)
    edit_lesson("answer: 2 * n", "answer: 3 * n")
    assert "attempts again" in sam.problem(assignment_id).status
    set_time("2030-07-12T12:00:00")
    assert (
        sam.problem(assignment_id).status
        == "Your instructor has corrected this exercise since you opened it."
    )


@pytest.mark.slow
def test_revealed_variant_earns_no_points_but_the_next_does(ada, sam):
    assignment_id = ada.assign("double")
    problem = reveal_answer(sam.problem(assignment_id))
    assert "earn nothing" in problem.check(2 * problem.n).text
    assert sam.get_score(assignment_id) == 0
    revealed_n = problem.n
    assert problem.press("another").n != revealed_n
    assert solve_problem(sam, assignment_id).status.startswith("Correct")
    assert sam.get_score(assignment_id) == 1


@pytest.mark.slow
def test_fixed_exercise_is_labeled_and_earns_nothing_once_revealed(class_fixture, ada, sam):
    assignment_id = ada.assign("across", "double")
    assert "1 exercise with fixed numbers" in ada.read_page(f"{ada.home}/assignments/{assignment_id}")
    assert "Another one" not in reveal_answer(sam.problem(assignment_id)).text
    kim = class_fixture.student(ada, "Kim", "2")
    for student in (sam, kim):
        student.problem(assignment_id).check(7, 11)  # 3·(1, 2) + 1·(4, 5)
    assert (sam.get_score(assignment_id), kim.get_score(assignment_id)) == (0, 1)


@pytest.mark.slow
def test_few_variants_are_labeled_and_practice_avoids_the_assigned_one(
    class_fixture, ada, sam, course_directory
):
    lesson = course_directory / "sample.yaml"
    lesson.write_text(lesson.read_text().replace("{from: 1001, to: 4999, step: 2}", "[3, 5, 7, 9, 11]"))
    class_fixture.site.reloader.reload_if_changed()
    assignment_id = ada.assign("double")
    assert "only 5 variants" in ada.read_page(f"{ada.home}/assignments/{assignment_id}")
    assigned, practice = sam.problem(assignment_id).n, ExerciseClient(sam.client, "double")
    assert {practice.press("another").n for _ in range(20)} == {3, 5, 7, 9, 11} - {assigned}


@pytest.mark.parametrize(
    ("utc", "points"),
    [("07-10T22:59:59", 4), ("07-10T23:00:00", 1), ("07-12T22:59:59", 1), ("07-12T23:00:00", 0)],
)
@pytest.mark.slow
def test_deadline_uses_server_time_and_class_time_zone(ada, sam, set_time, utc, points):
    late_policy = {"late_days": "2", "late_percent": "25", "points sample/double": "4"}
    assignment_id = ada.assign("double", **DATES | late_policy)
    problem = sam.problem(assignment_id)
    assert re.search("Due Wed 10 Jul 2030, 23:59 WEST.* 25% .* Fri 12 Jul 2030", sam.read_page("/class"))
    set_time(f"2030-{utc}")
    assert ("has closed" in problem.check(2 * problem.n).text) == (points == 0)
    assert sam.get_score(assignment_id) == points


@pytest.mark.slow
def test_assignment_is_hidden_until_released_and_while_withdrawn(ada, sam, set_time):
    assignment_id = ada.assign("double", opens="2030-07-03T09:00")
    assert sam.client.get(f"/assignments/{assignment_id}").status_code == 404
    assert "Homework" not in sam.read_page("/class")
    assert solve_problem(ada, assignment_id).status.startswith("Correct")
    assert "No answers yet" in ada.read_page(ada.home)
    assert ada.submit(f"/assignments/{assignment_id}/restart").get_score(assignment_id) == 0
    set_time("2030-07-03T08:00:00")
    solve_problem(sam, assignment_id)
    ada.submit(f"{ada.home}/assignments/{assignment_id}/withdraw")
    assert sam.client.get(f"/assignments/{assignment_id}").status_code == 404
    ada.submit(f"{ada.home}/assignments/{assignment_id}/withdraw", withdrawn="false")
    ada.assign("varied", assignment_id=assignment_id)
    ada.assign("varied", "double", assignment_id=assignment_id)
    assert sam.get_score(assignment_id) == 1


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"due": "2031-03-30T01:30"}, "clocks skip 01:30"),
        ({"due": "2030-07-01T00:00"}, "after the release"),
        ({"due": "tomorrow"}, "a date and a time"),
        ({"points sample/double": "-1"}, "points for “Exercise 3”"),
        ({"tries sample/double": "0"}, "from 1 to 100"),
        ({"exercise": []}, "Tick 1 to"),
        ({"exercise": "sample/steps"}, "no longer in the course"),
    ],
)
@pytest.mark.slow
def test_invalid_assignment_is_rejected_with_a_message(ada, form, message):
    assert message in ada.post(
        f"{ada.home}/assignments/new", **{"title": "T", "exercise": "sample/double"} | form
    )


@pytest.mark.slow
def test_extensions_and_overrides_change_one_students_score(class_fixture, ada, sam, set_time):
    assignment_id = ada.assign("double", **DATES, late_days="1", late_percent="50")
    kim = class_fixture.student(ada, "Kim", "2")
    set_time("2030-07-11T12:00:00")
    for student in (sam, kim):
        solve_problem(student, assignment_id)
    student_url = f"{ada.get_student_path('Sam')}/assignments/{assignment_id}"
    assert "later than" in ada.post(f"{student_url}/extension", due="2030-07-09T12:00")
    ada.submit(f"{student_url}/extension", due="2030-07-11T13:00")
    assert (sam.get_score(assignment_id), kim.get_score(assignment_id)) == (1, 0.5)
    override = f"{student_url}/items/{ada.items(assignment_id)[0]}/override"
    assert "a reason" in ada.post(override, points="0")
    ada.submit(override, points="0", reason="Copied")
    assert (
        sam.get_score(assignment_id),
        "Ada set this to 0: Copied" in sam.read_page(f"/assignments/{assignment_id}"),
    ) == (
        0,
        True,
    )
    ada.submit(override, points="", reason="My mistake")
    assert sam.get_score(assignment_id) == 1
    assert "Copied" in ada.read_page(ada.get_student_path("Sam"))


@pytest.mark.slow
def test_regrade_is_previewed_and_lowers_scores_only_on_request(class_fixture, ada, sam, course_directory):
    lesson = course_directory / "sample.yaml"
    original_text = lesson.read_text()
    lesson.write_text(original_text.replace("answer: 2 * n", "answer: 3 * n"))
    class_fixture.site.reloader.reload_if_changed()
    assignment_id, kim = (
        ada.assign("double", **{"tries sample/double": "1"}),
        class_fixture.student(ada, "Kim", "2"),
    )
    solve_problem(sam, assignment_id)
    kim.problem(assignment_id).check(3 * kim.problem(assignment_id).n)
    lesson.write_text(original_text.replace("id: double", "id: twice\n    formerly: [double]"))
    class_fixture.site.reloader.reload_if_changed()
    assert re.search("1 attempt left.* has corrected this exercise", sam.problem(assignment_id).text)

    path = f"{ada.home}/assignments/{assignment_id}/items/{ada.items(assignment_id)[0]}/regrade"

    def get_token():
        return re.search(r'name="token" value="(\w+)"', ada.client.get(path).text)[1]

    assert "1 student would newly have solved it, and 1 no longer would" in ada.read_page(path)
    assert (sam.get_score(assignment_id), kim.get_score(assignment_id)) == (0, 1)
    ada.submit(path, token=(first := get_token()))
    assert (sam.get_score(assignment_id), kim.get_score(assignment_id)) == (1, 1)
    assert "changed since this preview" in ada.post(path, token=first, lower="true")
    ada.submit(path, token=get_token(), lower="true")
    assert (sam.get_score(assignment_id), kim.get_score(assignment_id)) == (1, 0)
    assert "1 of 2" in ada.read_page(ada.home)
