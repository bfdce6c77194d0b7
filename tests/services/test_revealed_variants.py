"""Numbers whose answer was shown in an assignment earn no points, and practice costs none."""

import re
from dataclasses import replace

import pytest

from factortutor.db import assignments, attempts
from factortutor.exercises.answer_keys.numbers import NumbersKey
from factortutor.services.exercise_lookup import find_exercise_block
from factortutor.services.practice import generate_problem, get_current_time
from factortutor.services.variants import RevealedVariants, get_variant_id, select_problem
from factortutor.topics.general.exercises.number import NumberExercise
from tests.pages import ExerciseClient
from tests.services.conftest import SQLITE_ONLY
from tests.services.test_assignments import DATES, reveal_answer, solve_problem
from tests.services.users import PASSWORD

VALUES = "{from: 1001, to: 4999, step: 2}"
LAST_VARIANT_CONFIRMATION = re.compile('data-confirm="[^"]*last variant')


def reveal_every_variant(problem, max_count):
    """Return each revealed number, and whether the page warned that it was the last."""
    revealed = []
    for _ in range(max_count):
        revealed.append((problem.n, bool(LAST_VARIANT_CONFIRMATION.search(problem.request_hint().html))))
        if 'value="another"' not in problem.request_hint().html:
            break
        problem.press("another")
    return revealed


@SQLITE_ONLY
def test_each_variant_is_offered_once_and_the_last_is_confirmed(ada, sam, edit_lesson):
    edit_lesson(VALUES, f"[{'3, ' * 30}5, 7, 9]")  # twelve draws usually miss a rare value
    assignment_id = ada.assign("double", **{"tries sample/double": "1"})
    problem = sam.problem(assignment_id)
    revealed = reveal_every_variant(problem, 6)
    assert sorted(n for n, _ in revealed) == [3, 5, 7, 9]
    assert [warned for _, warned in revealed] == [False, False, False, True]
    assert "no other variant left" in problem.press("another").check(2 * problem.n).text
    assert sam.get_score(assignment_id) == 0
    header, row = ada.download_csv("attempts.csv")
    assert (row[header.index("Right")], row[header.index("Answer shown")]) == ("1", "1")


@pytest.mark.slow
def test_reveal_in_another_assignment_reaches_an_open_page(class_fixture, ada, sam, edit_lesson):
    edit_lesson(VALUES, "[3, 5]")
    first, second = ada.assign("double"), ada.assign("double")
    phone = class_fixture.browser().submit("/signin", login="1001", password=PASSWORD)
    open_page = phone.problem(second)
    assert len(reveal_every_variant(sam.problem(first), 2)) == 2
    assert "had seen the answer" in open_page.check(2 * open_page.n).status
    assert (sam.get_score(first), sam.get_score(second)) == (0, 0)


@SQLITE_ONLY
@pytest.mark.slow
def test_stale_page_cannot_reveal_the_last_variant_without_a_warning(ada, sam, edit_lesson):
    edit_lesson(VALUES, "[3, 5]")
    first, second = ada.assign("double"), ada.assign("double")
    problem, other = sam.problem(first).request_hint(), sam.problem(second)
    assert problem.n != other.n
    reveal_answer(other)
    assert "Worked answer" not in problem.request_hint().text
    assert LAST_VARIANT_CONFIRMATION.search(problem.html)
    problem.check(2 * problem.n)
    assert sam.get_score(first) == 1


@pytest.mark.slow
def test_reveal_that_commits_during_grading_is_seen(ada, sam, monkeypatch):
    assignment_id = ada.assign("double")
    problem = sam.problem(assignment_id).request_hint()
    grade = NumbersKey.grade_answer

    def reveal_then_grade(answer_key, raw):
        if list(raw) == [f"2*{problem.n}"]:
            monkeypatch.setattr(NumbersKey, "grade_answer", grade)
            problem.send("hint 2")
        return grade(answer_key, raw)

    monkeypatch.setattr(NumbersKey, "grade_answer", reveal_then_grade)
    problem.send("check", f"2*{problem.n}")
    assert sam.get_score(assignment_id) == 0


@SQLITE_ONLY
def test_option_order_is_not_a_new_variant(ada, sam, edit_lesson):
    edit_lesson("id: shape", "id: shape\n    shuffle: true\n    parameters: {n: [3, 5]}")
    edit_lesson("Is the first graph a tree?", "Is twice {{ n }} even?")
    problem = sam.problem(ada.assign("shape")).request_hint()
    first_n = problem.n
    assert problem.press("another").n != first_n
    assert 'value="another"' not in problem.request_hint().html


@SQLITE_ONLY
@pytest.mark.parametrize(
    ("old", "new", "factor", "points"),
    [("tolerance: 0.5", "tolerance: 0.4", 2, 0), ("answer: 2 * n", "answer: 4 * n", 4, 1)],
)
@pytest.mark.slow
def test_reveal_survives_an_edit_that_keeps_the_answer(ada, sam, edit_lesson, old, new, factor, points):
    edit_lesson(VALUES, "[3]")
    assignment_id = ada.assign("double")
    reveal_answer(sam.problem(assignment_id))
    edit_lesson(old, new)
    sam.problem(assignment_id).check(factor * 3)
    assert sam.get_score(assignment_id) == points


@SQLITE_ONLY
def test_revealing_every_variant_in_practice_costs_no_points(ada, sam, edit_lesson):
    edit_lesson(VALUES, "[3, 5]")
    practice = ExerciseClient(sam.client, "double")
    assert {n for n, _ in reveal_every_variant(practice, 2)} == {3, 5}
    assignment_id = ada.assign("double")
    solve_problem(sam, assignment_id)
    assert sam.get_score(assignment_id) == 1


@SQLITE_ONLY
def test_practice_avoids_the_assigned_numbers_even_if_they_are_likeliest(ada, sam, edit_lesson):
    edit_lesson(VALUES, f"[{'3, ' * 60}5]")
    practice = ExerciseClient(sam.client, "double")
    assigned_n = sam.problem(ada.assign("double")).n
    # The open page is graded against the numbers that it shows, or not at all.
    assert not practice.check(2 * practice.n).status.startswith("Not yet")
    assert assigned_n not in {practice.press("another").n for _ in range(4)}


@SQLITE_ONLY
def test_stored_points_on_revealed_numbers_stay_earned(class_fixture, ada, sam):
    assignment_id = ada.assign("double")
    n = reveal_answer(sam.problem(assignment_id)).n
    account_id = ada.get_student_path("Sam").rpartition("/")[2]
    with class_fixture.site.database.begin_transaction() as connection:
        (revealed,) = attempts.list_owner_instances(connection, account_id)
        repeat = replace(revealed, id="repeat", created=get_current_time(), hints=[])
        learner_id = connection.exec_driver_sql("SELECT learner_id FROM sittings").scalar()
        attempts.insert_problem_instance(connection, learner_id, repeat)
        assignments.link_instance_to_item(connection, repeat.id, repeat.item_id, account_id)
        attempts.insert_attempt(
            connection, repeat, "token", attempts.Attempt([str(2 * n)], 0, False, get_current_time(), 1, None)
        )
    assert sam.get_score(assignment_id) == 1
    assert "Solved" in sam.problem(assignment_id).text


@SQLITE_ONLY
def test_exhausted_variants_are_searched_once(ada, sam, edit_lesson, monkeypatch):
    edit_lesson(VALUES, "[3, 5]")
    assignment_id, draws, draw = ada.assign("double"), [], NumberExercise.draw_parameters
    sam.problem(assignment_id)
    monkeypatch.setattr(
        NumberExercise, "draw_parameters", lambda *arguments: draws.append(1) or draw(*arguments)
    )
    reveal_every_variant(sam.problem(assignment_id), 2)
    assert 0 < len(draws) < 300
    draws.clear()
    sam.problem(assignment_id)
    assert draws == []


@SQLITE_ONLY
def test_reveal_after_closing_warns_student_and_instructor(class_fixture, set_time):
    set_time("2030-07-12T12:00:00")
    sam = class_fixture.student(ada := class_fixture.instructor())
    assignment_id = ada.assign("shape", "double", **DATES)
    fixed, varied = sam.problem(assignment_id, 1), sam.problem(assignment_id, 2).request_hint()
    assert re.search('data-confirm="[^"]*even with an extension', fixed.html)
    assert "data-confirm" in varied.html
    assert "cannot reopen" not in ada.read_page(ada.get_student_path("Sam"))
    fixed.request_hint()
    varied.request_hint()
    assert re.findall(r"of (Exercise \d)\. An extension", ada.read_page(ada.get_student_path("Sam"))) == [
        "Exercise 4"
    ]
    ada.submit(f"{ada.get_student_path('Sam')}/assignments/{assignment_id}/extension", due="2030-07-13T12:00")
    sam.problem(assignment_id, 2).press("another")
    solve_problem(sam, assignment_id, 2)
    assert sam.get_score(assignment_id) == 1


@SQLITE_ONLY
def test_variants_with_a_revealed_answer_are_skipped(ada, sam, edit_lesson):
    edit_lesson(VALUES, "[3, 5, 7, 9]")
    edit_lesson("answer: 2 * n", "answer: (n - 6)^2")  # 9 for n in (3, 9), and 1 for n in (5, 7)
    assignment_id = ada.assign("double")
    problem = sam.problem(assignment_id)
    revealed = reveal_every_variant(problem, 4)
    assert sorted((n - 6) ** 2 for n, _ in revealed) == [1, 9]
    assert [warned for _, warned in revealed] == [False, True]
    assert "cannot reopen" in ada.read_page(ada.get_student_path("Sam"))


@SQLITE_ONLY
def test_other_variant_with_a_revealed_answer_earns_nothing(ada, sam, edit_lesson):
    edit_lesson("answer: 2 * n", "answer: 100 + n / 100000")  # all answers are within the tolerance
    first_id, second_id = ada.assign("double"), ada.assign("double")
    first, second = sam.problem(first_id), sam.problem(second_id)
    assert first.n != second.n
    assert reveal_every_variant(first, 2) == [(first.n, True)]
    assert "had seen the answer" in second.check(100).status
    assert sam.get_score(second_id) == 0


def build_revealed_instance(problem):
    now = get_current_time()
    reveal = attempts.HintUsage(level=1, revealed=True, time=now)
    return attempts.ProblemInstance(
        "id", "lesson/exercise", "revision", "problem", problem.stored_data, now, hints=[reveal]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "key",
    [
        "free-energy/entropy",
        "trees-and-loops/merged-size",
        "mimo-detection/count",
        "isi-equalization/count-states",
    ],
)
def test_next_bundled_variant_never_accepts_a_revealed_answer(bundled_course, key):
    lesson, exercise_id = find_exercise_block(bundled_course, key)
    for seed in map(str, range(10)):
        revealed, shown_answers = RevealedVariants([], "revision"), []
        for _ in range(4):
            problem = select_problem(lesson, exercise_id, seed, {}, revealed.__contains__)
            assert not any(problem.answer_key.grade_answer(answer).correct for answer in shown_answers)
            revealed.add_instance(build_revealed_instance(problem))
            shown_answers.append(problem.answer_key.get_correct_answer())


@pytest.mark.slow
def test_non_numeric_variant_with_a_revealed_answer_is_not_revealed(bundled_course):
    lesson, exercise_id = find_exercise_block(bundled_course, "factor-graphs/find-the-best")
    first, *others = (generate_problem(lesson, exercise_id, str(seed)) for seed in range(20))
    revealed = RevealedVariants([build_revealed_instance(first)], "revision")
    same_answer = [
        problem
        for problem in others
        if problem.answer_key.get_correct_answer() == first.answer_key.get_correct_answer()
        and get_variant_id(problem.stored_data) != get_variant_id(first.stored_data)
    ]
    assert first in revealed
    assert same_answer
    assert not any(problem in revealed for problem in same_answer)
