"""The instructor's forms, when they are sent twice or from a stale page."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pages import HTMX_HEADERS
from tests.services.conftest import SQLITE_ONLY
from tests.services.test_assignments import DATES, solve_problem
from tests.services.users import parse_form


def post_concurrently(user, path, form):
    """Send `form` three times at once and once afterwards, and return the set of redirect targets."""

    def post_form(_):
        return user.client.post(path, data=form, headers=HTMX_HEADERS).headers.get("HX-Redirect")

    with ThreadPoolExecutor(3) as pool:
        return {*pool.map(post_form, range(3)), post_form(3)}


def count_rows(class_fixture, table):
    with class_fixture.site.database.open_connection() as connection:
        return connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()


@pytest.fixture
def edit_path(ada):
    return f"{ada.home}/assignments/{ada.assign('double', 'varied', **DATES)}/edit"


@pytest.mark.slow
def test_repeated_new_form_creates_one_assignment(class_fixture, ada):
    path, values = f"{ada.home}/assignments/new", {"title": "Week 1", "exercise": ["sample/double"]}
    (target,) = post_concurrently(ada, path, ada.read_form(path) | values)
    assert target
    assert count_rows(class_fixture, "assignments") == 1
    ada.submit(path, **ada.read_form(path) | values)
    assert count_rows(class_fixture, "assignments") == 2


@SQLITE_ONLY
def test_stale_edit_keeps_other_changes(ada, edit_path):
    stale = ada.read_form(edit_path)
    theirs = {"due": "2030-07-20T12:00", "exercise": ["sample/double", "sample/shape"]}
    ada.submit(edit_path, **stale | theirs)
    ada.submit(edit_path.replace("/edit", "/withdraw"))
    for _ in range(2):  # the second is a retry
        ada.submit(edit_path, **stale | {"title": "Mine", "points sample/double": "2,5"})
    results, saved = ada.read_page(ada.response.headers["HX-Redirect"]), ada.read_form(edit_path)
    assert {name: saved[name] for name in theirs} == theirs
    assert (saved["title"], saved["points sample/double"]) == ("Mine", "2.5")
    assert re.search(r"kept\. Due: 2030-07-20 12:00\..* Exercise 2.*: removed.*It is withdrawn", results)


@SQLITE_ONLY
def test_conflicting_edit_is_refused_until_that_conflict_is_accepted(ada, edit_path):
    stale = ada.read_form(edit_path) | {"due": "2030-07-15T12:00"}
    ada.submit(edit_path, **ada.read_form(edit_path) | {"due": "2030-07-20T12:00"})
    assert "Due: 2030-07-20 12:00." in ada.post(edit_path, **stale)
    token = ada.response.headers["Tutor-Conflict"]
    ada.submit(edit_path, **ada.read_form(edit_path) | {"due": "2030-07-21T12:00"})
    assert "Due: 2030-07-21 12:00." in ada.post(edit_path, **stale, overwrite=token)
    ada.submit(edit_path, **stale, overwrite=ada.response.headers["Tutor-Conflict"])
    assert ada.read_form(edit_path)["due"] == "2030-07-15T12:00"


@SQLITE_ONLY
def test_edits_that_are_invalid_together_are_refused(ada, edit_path):
    stale = ada.read_form(edit_path)
    ada.submit(edit_path, **stale | {"opens": "2030-07-08T09:00", "exercise": ["sample/double"]})
    assert "Released: 2030-07-08" in ada.post(edit_path, **stale | {"due": "2030-07-05T09:00"})
    assert "0 exercises" in ada.post(edit_path, **stale | {"exercise": ["sample/varied"]})


def test_concurrent_edits_of_different_fields_are_all_saved(ada, edit_path):
    stale, changes = ada.read_form(edit_path), {"title": "New", "late_days": "2", "tries sample/varied": "7"}
    with ThreadPoolExecutor(3) as pool:
        forms = [stale | {name: value} for name, value in changes.items()]
        list(pool.map(lambda form: ada.client.post(edit_path, data=form, headers=HTMX_HEADERS), forms))
    assert changes.items() <= ada.read_form(edit_path).items()


@SQLITE_ONLY
def test_withdraw_keeps_an_edit_saved_during_the_request(class_fixture, ada, edit_path, monkeypatch):
    form, database = ada.read_form(edit_path) | {"title": "Theirs"}, class_fixture.site.database
    begin_transaction = database.begin_transaction

    def edit_then_begin_transaction():
        monkeypatch.undo()
        ada.submit(edit_path, **form)
        return begin_transaction()

    monkeypatch.setattr(database, "begin_transaction", edit_then_begin_transaction)
    ada.submit(edit_path.replace("/edit", "/withdraw"))
    assert ada.read_form(edit_path)["title"] == "Theirs"


@SQLITE_ONLY
def test_edit_opened_before_a_rename_keeps_the_scores(ada, sam, edit_lesson):
    assignment_id = ada.assign("double")
    solve_problem(sam, assignment_id)
    form = ada.read_form(path := f"{ada.home}/assignments/{assignment_id}/edit")
    edit_lesson("id: double", "id: twice\n    formerly: [double]")
    ada.submit(path, **form)
    assert sam.get_score(assignment_id) == 1


@pytest.mark.slow
def test_repeated_override_is_stored_once(class_fixture, ada, sam):
    assignment_id, page = ada.assign("double"), ada.get_student_path("Sam")
    path = f"{page}/assignments/{assignment_id}/items/{ada.items(assignment_id)[0]}/override"
    form = parse_form(ada.client.get(page).text, path) | {"points": "1", "reason": "Good working"}
    post_concurrently(ada, path, form)
    assert count_rows(class_fixture, "overrides") == 1
    ada.submit(path, points="0.5", reason="Second opinion").submit(path, **form)
    assert sam.get_score(assignment_id) == 0.5


@SQLITE_ONLY
@pytest.mark.slow
def test_override_is_capped_when_points_are_lowered(ada, sam):
    assignment_id = ada.assign("double", **{"points sample/double": "5"})
    item_id = ada.items(assignment_id)[0]
    path = f"{ada.get_student_path('Sam')}/assignments/{assignment_id}/items/{item_id}/override"
    assert "from 0 to 5" in ada.post(path, points="6", reason="Bonus")
    ada.submit(path, points="4", reason="Good working")
    ada.assign("double", assignment_id=assignment_id, **{"points sample/double": "2"})
    assert (sam.get_score(assignment_id), ada.download_csv()[1][2]) == (2, "2")
    assert "set this to 2:" in sam.read_page(f"/assignments/{assignment_id}")


@pytest.fixture
def regrade_path(class_fixture, ada, sam, edit_lesson):
    """With n = 7, the key is corrected from 21 to 14. Sam answered 14, Kim 21 and Lee 5."""
    edit_lesson("{from: 1001, to: 4999, step: 2}", "[7]")
    edit_lesson("answer: 2 * n", "answer: 3 * n")
    assignment_id = ada.assign("double")
    sam.problem(assignment_id).check(14)
    for name, answer in (("Kim", 21), ("Lee", 5)):
        class_fixture.student(ada, name, name).problem(assignment_id).check(answer)
    edit_lesson("answer: 3 * n", "answer: 2 * n")
    return f"{ada.home}/assignments/{assignment_id}/items/{ada.items(assignment_id)[0]}/regrade"


@pytest.mark.slow
def test_repeated_regrade_succeeds_and_adds_one_result(class_fixture, ada, regrade_path):
    (target,) = post_concurrently(ada, regrade_path, ada.read_form(regrade_path))
    assert target
    assert count_rows(class_fixture, "verdicts") == 3 + 1


@SQLITE_ONLY
def test_regrade_preview_separates_the_changes_that_need_the_checkbox(ada, regrade_path):
    default, _, on_request = ada.read_page(regrade_path).partition("Only if you tick the box")
    assert ("Sam" in default, "Kim" in default, "no longer would" in default) == (True, False, False)
    assert "Kim" in on_request
    ada.submit(regrade_path, **ada.read_form(regrade_path))
    assert re.search('name="lower"[^>]* required', ada.client.get(regrade_path).text)


@SQLITE_ONLY
def test_student_page_shows_the_corrected_key_after_a_regrade(ada, regrade_path):
    def get_shown_answers(name):
        return re.findall(r"<code>(\d+)</code>", ada.client.get(ada.get_student_path(name)).text)

    ada.submit(regrade_path, **ada.read_form(regrade_path))
    assert get_shown_answers("Sam") == ["14", "14"]
    assert get_shown_answers("Lee") == ["5", "14"]
    assert get_shown_answers("Kim") == ["21", "14", "21"]  # the earlier key explains the unchanged result


@SQLITE_ONLY
def test_exercise_page_shows_the_corrected_key_after_a_regrade(ada, regrade_path):
    ada.submit(regrade_path, **ada.read_form(regrade_path))
    assert "Lee 5 14 " in ada.read_page(f"{ada.home}/exercises/sample/double")
