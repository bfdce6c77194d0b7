"""The class overview and the CSV exports."""

import re

import pytest

from factortutor.services.grade_export import iter_csv_chunks
from tests.pages import HTMX_HEADERS, ExerciseClient, get_exported_attempts
from tests.playground.visitor import PlaygroundClient
from tests.services.test_assignments import solve_problem


@pytest.mark.slow
def test_overview_shows_stuck_students_and_top_mistakes(class_fixture, ada, sam, set_time):
    set_time("2027-03-01T10:00:00")
    kim, lee = class_fixture.student(ada, "Kim", "2"), class_fixture.student(ada, "Lee", "3")
    for student in (sam, kim):
        exercise = ExerciseClient(student.client, "double")
        exercise.check(square := exercise.n**2)
    ExerciseClient(sam.client, "double").check(1).check("<b>2</b>").check(777)
    exercise.check(1).check(2).check(2 * exercise.n)
    set_time("2027-03-01T11:00:00")
    choice = ExerciseClient(lee.client, "shape")
    choice.check(choice.get_option_key("It is not"))
    page = ada.read_page(ada.home)
    assert "Students 3 Have answered 3 Are stuck 1" in re.sub(r"([a-z])(\d)", r"\1 \2", page)
    assert re.search(
        rf"reteach 2\s*students Squared: {square} .* 1\s*student Chose a wrong option: It is not", page
    )
    assert re.search(r"stuck 3\s*wrong Sam last tried 777", page)
    assert "Exercise 3 1 of 2 1" in page
    assert "Sam" not in ada.read_page(f"{ada.home}?nameless=true")
    ada.client.cookies.delete("factortutor_hide_names")  # the choice lasts until it is unticked
    assert "Squared" not in (recent := ada.client.get(f"{ada.home}?period=now", headers=HTMX_HEADERS).text)
    assert "It is not" in recent
    assert re.search(rf"Kim {square} {2 * exercise.n} ", ada.read_page(f"{ada.home}/exercises/sample/double"))
    problem = re.search(r'hx-get="(.*?)"', ada.client.get(ada.get_student_path("Kim")).text)[1]
    assert f"twice {exercise.n}" in ada.read_page(problem)


@pytest.mark.slow
def test_playground_quiz_is_not_reported(ada, sam):
    state = PlaygroundClient(sam.client).send("f(x) g(x,y)", "product").send_action("tab", "quiz").state
    ExerciseClient(sam.client, "quiz-1", f"/playground?state={state}").check("f")
    assert len(sam.client.get("/me/data").json()["problems"]) == 1
    assert ada.download_csv("attempts.csv")[1:] == []
    assert "None yet" in ada.read_page(ada.get_student_path("Sam"))


@pytest.mark.slow
def test_grade_export_formats_for_moodle_and_canvas(class_fixture, ada, sam, set_time):
    set_time("2027-03-01T10:00:00")
    first = ada.assign("double", title="Week (1)", due="2027-03-02T10:00", **{"points sample/double": "1.5"})
    ada.assign("varied", title="Week (1)", opens="2027-03-01T10:01")
    ada.assign("across", opens="2027-04-01T10:00")
    class_fixture.student(ada, 'Zoë, "Z"', "007")
    solve_problem(sam, first)
    set_time("2027-03-03T10:00:00")
    assert ada.download_csv() == [
        ["ID number", "Full name", "A sample lesson (out of 2.5)"],
        ["1001", "Sam", "1.5"],
        ["007", 'Zoë, "Z"', "0"],
    ]
    assert ada.download_csv(by="assignment", layout="canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week [1]", "Week [1] #2"],
        ["Points Possible", "", "", "", "", "1.5", "1"],
        ["Sam", "", "1001", "1001", "", "1.5", ""],
        ['Zoë, "Z"', "", "007", "007", "", "0", ""],
    ]
    row = [
        "1001",
        "Sam",
        "sample",
        "double",
        "Week (1)",
        "2027-03-01 10:00:00+00:00",
        "0",
        str(2 * sam.problem(first).n),
        "1",
        "",
        "0",
        "0",
    ]
    assert ada.download_csv("attempts.csv")[1:] == [row]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("=1+1", "'=1+1"),
        (" @x", "' @x"),
        ("-0.5", "'-0.5"),
        ("\t=1", "'\t'=1"),
        ("a;=1", "a;'=1"),
        ("a-b", "a-b"),
    ],
)
def test_csv_escapes_formulas(text, expected):
    assert "".join(iter_csv_chunks([[text, -0.5]])) == f"\ufeff{expected},-0.5\r\n"


@pytest.mark.slow
def test_names_are_escaped_on_every_page(class_fixture, ada):
    name = "<script>x</script>$\\bad$"
    student = class_fixture.student(ada, name, "=<i>")
    assignment_id = ada.assign("double", title=name)
    student.problem(assignment_id).check(1).check(2).check(3)
    ada.submit(f"{ada.home}/settings", title=name, zone="UTC")
    student_url = re.search(r"/teach/\w+/students/\w+", ada.client.get(f"{ada.home}/students").text)[0]
    parts = (
        "",
        "/students",
        "/grades",
        "/assignments",
        f"/assignments/{assignment_id}",
        "/exercises/sample/double",
    )
    pages = [ada.client.get(path) for path in (*(ada.home + part for part in parts), student_url, "/teach")]
    for page in (*pages, student.client.get("/class"), student.client.get(f"/assignments/{assignment_id}")):
        assert "&lt;script&gt;x" in page.text
        assert not re.search("<script>x|<i>", page.text)


@pytest.mark.slow
def test_attempts_csv_does_not_count_a_reveal_as_a_hint(ada, sam, edit_lesson):
    edit_lesson("{from: 1001, to: 4999, step: 2}", "[3]")
    first_id, second_id = ada.assign("double"), ada.assign("double")
    sam.problem(first_id).check(1).request_hint().check(2).request_hint().check(4)
    sam.problem(second_id).check(1).request_hint().check(2)  # its answer was shown in the first assignment
    header, *rows = ada.download_csv("attempts.csv")
    assert header[-2:] == ["Hints used", "Answer shown"]
    assert [row[-2:] for row in rows] == [["0", "0"], ["1", "0"], ["1", "1"], ["0", "1"], ["1", "1"]]
    assert [attempt["hints"] for attempt in get_exported_attempts(sam.client)] == [0, 1, 2, 0, 1]
