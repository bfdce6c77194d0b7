"""Released records load unchanged, and the same submissions still produce the same records."""

import json

import pytest

from tests.compatibility.golden import HTMX_HEADERS, SESSION, assert_preserved, load_golden
from tests.compatibility.responses import extract_exercise_form, extract_instance_id, is_marked_correct

EXPORT = load_golden("export")


def get_released_attempts(exercise):
    """Return the attempts at the learner's first problem of `exercise`, without their times."""
    problem = next(problem for problem in EXPORT["problems"] if problem["exercise"] == exercise)
    return [{key: attempt[key] for key in attempt.keys() - {"time"}} for attempt in problem["attempts"]]


def export_first_attempts(client):
    """Map each exercise in the learner's export to the attempts at its first problem."""
    problems = client.get("/me/data").json()["problems"]
    return {problem["exercise"]: problem["attempts"] for problem in reversed(problems)}


def read_problems(database):
    """Map each problem instance's id to its revision, and its problem's parameters and answer key."""
    query = "SELECT sittings.id, revision, body FROM sittings JOIN problems ON problems.id = problem_id"
    return {
        instance_id: {"revision": revision, "body": json.loads(body)}
        for instance_id, revision, body in database.execute(query)
    }


def submit_form(client, url, instance_id, action, answer=()):
    form = {"sitting": instance_id, "token": "replay", "do": action, "answer": list(answer)}
    response = client.post(url, data=form, headers=HTMX_HEADERS)
    assert response.status_code == 200, url
    return response.text


def test_export_preserves_keys_and_values(client):
    assert_preserved(client.get("/me/data").json(), EXPORT)


def test_private_link_opens_the_same_records(client, database):
    client.cookies.clear()
    client.get(SESSION["private_link"])
    client.post(SESSION["private_link"])
    assert_preserved(client.get("/me/data").json(), EXPORT)


def test_lesson_page_resumes_stored_problems_as_solved(client):
    page = client.get("/lessons/sum-product").text
    entries = [entry for entry in SESSION["exercises"] if entry["exercise"].startswith("sum-product/")]
    assert entries
    for entry in entries:
        form = extract_exercise_form(page, entry["exercise"].removeprefix("sum-product/"))
        assert (extract_instance_id(form), is_marked_correct(form)) == (entry["sitting"], True)


def test_stored_problems_give_the_same_results_and_mistake_ids(client, database):
    database.execute("DELETE FROM attempts")
    expected = {}
    for entry in SESSION["exercises"]:
        expected[entry["exercise"]] = get_released_attempts(entry["exercise"])
        for attempt in expected[entry["exercise"]]:
            form = submit_form(client, entry["url"], entry["sitting"], "check", attempt["raw"])
            assert is_marked_correct(form) == (attempt["score"] == 1), entry["exercise"]
    assert_preserved(export_first_attempts(client), expected)


def test_seeds_generate_the_same_problems_and_answer_keys(client, database):
    """A first problem is stored only once it is used, so until then its seed alone determines it."""
    released = read_problems(database)
    database.executescript("DELETE FROM sittings; DELETE FROM problems")
    for entry in SESSION["exercises"]:
        answer = get_released_attempts(entry["exercise"])[-1]["raw"]
        submit_form(client, entry["url"], entry["sitting"], "check", answer)
    second = SESSION["second_problem"]
    submit_form(client, second["url"], second["previous"], "another")
    expected = {entry["sitting"]: released[entry["sitting"]] for entry in (*SESSION["exercises"], second)}
    assert_preserved(read_problems(database), expected)


@pytest.mark.parametrize("entry", SESSION["figure_answers"], ids=lambda entry: entry["exercise"])
def test_answers_inside_figures_give_the_same_records(client, database, entry):
    released = read_problems(database)
    database.execute("DELETE FROM sittings WHERE exercise = ?", [entry["exercise"]])
    lesson_id, figure_id = entry["exercise"].split("/")
    expected = get_released_attempts(entry["exercise"])
    for attempt in expected:
        action = json.dumps(["check", *attempt["raw"]])
        form = {"state": entry["token"], "step": entry["step"], "action": action}
        client.post(f"/lessons/{lesson_id}/figures/{figure_id}", data=form, headers=HTMX_HEADERS)
    assert_preserved(export_first_attempts(client)[entry["exercise"]], expected)
    assert_preserved(read_problems(database), released)
