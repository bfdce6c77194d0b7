import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from factortutor.course.course import BUNDLED_COURSE_DIRECTORY
from factortutor.markup.markdown import strip_markup
from tests.pages import HTMX_HEADERS, ExerciseClient, FigureClient, get_exported_attempts


@pytest.fixture
def client(start_app):
    return start_app()


def copy_cookies(client, other_client):
    """Copy the session cookie of `client` to `other_client`, and return `other_client`."""
    other_client.cookies = client.cookies
    return other_client


def submit_correct_answer(exercise):
    return exercise.check(2 * exercise.n)


def test_feedback_names_mistake_and_highlights_edge(client):
    exercise = ExerciseClient(client, "across").check(5, 7)
    assert exercise.status.startswith("Not yet. You used the table without ma→f=(3, 1)")
    assert "[&#34;a&#34;,&#34;f&#34;,&#34;waiting&#34;" in exercise.html
    assert exercise.check("7/18", "11/18").status.startswith("Correct")
    assert "read as 0.388889" in exercise.text


def test_last_hint_reveals_answer_and_offers_new_problem(client):
    exercise = ExerciseClient(client, "varied")
    for title in ("The idea", "The rule", "With the numbers in", "Worked answer"):
        assert title not in exercise.text
        assert title in exercise.request_hint().text
    assert "Now try one unaided" in exercise.text
    assert [hint["revealed"] for hint in client.get("/me/data").json()["problems"][0]["hints"]] == [
        False
    ] * 3 + [True]


def test_hints_cannot_be_skipped(client):
    assert "Worked answer" not in ExerciseClient(client, "varied").press("hint 4").text


def test_revealed_answer_does_not_count_as_solved(client):
    assert (
        "does not count as solved"
        in submit_correct_answer(ExerciseClient(client, "double").request_hint().request_hint()).status
    )
    assert "0 of 7 exercises solved" in client.get("/progress").text


def test_revealed_quick_check_can_be_solved_on_retry(client):
    exercise = ExerciseClient(client, "shape")
    assert 'value="another"' not in exercise.html
    assert (
        "does not count as solved" in exercise.request_hint().check(exercise.get_option_key("It is")).status
    )
    assert 'value="another"' in exercise.html
    assert "No path returns" not in exercise.press("another").text
    assert "0 of 7 exercises solved" in client.get("/progress").text
    ExerciseClient(client, "shape").check(exercise.get_option_key("It is"))
    assert "1 of 7 exercises solved" in client.get("/progress").text


def test_responses_do_not_leak_answers_hints_or_feedback(client):
    exercise = ExerciseClient(client, "double")
    secrets = [
        rf"\b{2 * exercise.n}\b",
        "Add it to itself",
        "repeated addition",
        "its square",
        "No path returns",
        "way round",
        r"2 \* n",
    ]
    responses = [exercise.check("?").html, exercise.check(1).html]
    paths = [
        "/",
        "/lessons/sample",
        "/glossary",
        "/search?q=it",
        "/progress",
        "/sheet?lesson=sample",
        "/me/data",
    ]
    paths += [
        "/lessons/sample.yaml",
        "/lessons/sample/files/sample.yaml",
        "/preview/lessons/sample/exercises/double",
    ]
    responses += [
        re.sub(r'data-picture=".*?"|style=".*?"|"20.*?"', "", client.get(path).text) for path in paths
    ]
    assert [secret for secret in secrets for response in responses if re.search(secret, response)] == []
    revealed_html = exercise.check(exercise.n**2).html + exercise.request_hint().request_hint().html
    assert all(re.search(secret, revealed_html) for secret in secrets[:4])


@pytest.mark.slow
def test_bundled_pages_do_not_leak_hints_feedback_or_solutions(start_app):
    client = start_app(lessons=BUNDLED_COURSE_DIRECTORY)
    app_context, checked_count = client.app.state.context, 0
    for lesson in app_context.course.iter_lessons():
        html = client.get(f"/lessons/{lesson.id}").text
        for name, exercise in lesson.exercises.items():
            form = ExerciseClient(client, name, f"/lessons/{lesson.id}").text
            problem = exercise.generate_problem(lesson.context, "any")
            feedback = [option.feedback for option in getattr(exercise, "options", ()) if option.feedback]
            for secret in (*(hint.text for hint in problem.all_hints), *feedback):
                checked_count += 1
                assert (
                    strip_markup(
                        app_context.get_prose_renderer(lesson, problem.context).render_markdown(secret)
                    )
                    not in form
                ), (
                    lesson.id,
                    name,
                )
        assert not re.search(r"<[^>]*\bcorrect\b|Worked answer", html)
    assert checked_count > 50


@pytest.mark.slow
def test_unparsable_input_is_preserved_and_records_no_attempt(client):
    exercise = ExerciseClient(client, "double").check("1,000")
    assert "Does 1,000 mean" in exercise.status
    assert 'value="1,000"' in exercise.html
    assert get_exported_attempts(client) == []


@pytest.mark.slow
def test_parameters_differ_between_learners_and_persist(client, start_app):
    assert len({ExerciseClient(start_app(), "double").n for _ in range(4)}) > 1
    assert ExerciseClient(client, "double").n == ExerciseClient(client, "double").n


def test_new_problems_are_created_after_variants_are_exhausted(start_app, write_course_file):
    write_course_file(
        "{title: T, blocks: [{type: number, id: q, parameters: {n: [1, 2]}, prompt: "
        "'twice {{ n }}', answer: 2 * n}]}"
    )
    exercise = ExerciseClient(start_app(), "q", "/lessons/lesson")
    assert len({exercise.press("another").hidden["sitting"] for _ in range(8)}) == 8


def test_restart_preserves_exercise_state(client, start_app):
    exercise = ExerciseClient(client, "double").press("another").request_hint().check(7)
    reopened = ExerciseClient(copy_cookies(client, start_app()), "double")
    assert (reopened.n, reopened.status) == (exercise.n, exercise.status)
    assert 'value="7"' in reopened.html
    assert "Add it to itself" in reopened.text


def test_duplicate_submission_records_one_attempt(client):
    exercise = ExerciseClient(client, "double")
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: exercise.send("check", 5).status_code, range(6))) == {200}
    exercise.check(5).check(5)
    assert len(get_exported_attempts(client)) == 1


def test_duplicate_request_creates_one_new_problem(client):
    exercise = ExerciseClient(client, "double")
    assert strip_markup(exercise.send("another").text) == strip_markup(exercise.send("another").text)


@pytest.mark.slow
def test_failed_write_returns_503_and_records_no_attempt(client, tmp_path):
    exercise = ExerciseClient(client, "double")
    database = sqlite3.connect(tmp_path / "data/factortutor.sqlite")
    database.execute(
        "CREATE TRIGGER full BEFORE INSERT ON verdicts BEGIN SELECT RAISE(FAIL, 'disk full'); END"
    )
    database.close()
    response = exercise.send("check", 2 * exercise.n)
    assert (response.status_code, "not saved" in response.text, get_exported_attempts(client)) == (
        503,
        True,
        [],
    )


def test_submission_to_another_learners_problem_is_rejected(client, start_app):
    exercise, other_client = ExerciseClient(client, "double").check(1), start_app()
    other_client.get("/")
    exercise.client = other_client
    assert "not counted" in submit_correct_answer(exercise).status
    assert (len(get_exported_attempts(client)), get_exported_attempts(other_client)) == (1, [])


def test_three_unaided_answers_master_skill(client):
    exercise = submit_correct_answer(ExerciseClient(client, "double").request_hint())
    for expected in ("1 of 3", "2 of 3", "Mastered"):
        assert expected in submit_correct_answer(exercise.press("another")).text
    assert "The basics ✓ Mastered, review on" in strip_markup(client.get("/progress").text)


def test_repeated_failure_links_to_prerequisite_example(client):
    exercise = ExerciseClient(client, "varied")
    assert [
        "/lessons/sample#worked" in exercise.check(1, wrong_value).html for wrong_value in (1e3, 2e3, 3e3)
    ] == [
        False,
        False,
        True,
    ]


def test_choice_shows_feedback_of_selected_option(client):
    exercise = ExerciseClient(client, "shape")
    assert exercise.check(exercise.get_option_key("It is not")).status == "Not yet. Look for a way round."
    assert exercise.check(exercise.get_option_key("It is")).status == "Correct. No path returns."


def restart_with_edits(start_app, client, course_directory, *changes, name="sample.yaml"):
    text = (course_directory / "sample.yaml").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (course_directory / "sample.yaml").unlink()
    (course_directory / name).write_text(text)
    return copy_cookies(client, start_app())


def test_rewording_reordering_and_renaming_preserve_progress(client, start_app, course_directory):
    n = submit_correct_answer(ExerciseClient(client, "double")).n
    ExerciseClient(client, "across").check(7, 11)
    across = "  - {type: message, id: across, model: pair, from: f, to: b}\n"
    client = restart_with_edits(
        start_app,
        client,
        course_directory,
        ("What is twice", "Find twice"),
        ("answer: 2 * n", "answer: 2*n"),
        ("id: double", "id: twice\n    formerly: [double]"),
        (across, ""),
        ("blocks:\n", "formerly: [sample]\nblocks:\n" + across),
        name="renamed.yaml",
    )
    reopened = ExerciseClient(client, "twice", "/lessons/renamed")
    assert (reopened.n, reopened.status[:7]) == (n, "Correct")
    assert "2 of 7 exercises solved" in client.get("/progress").text


def test_pages_opened_before_rename_keep_working(client, start_app, course_directory):
    untouched, attempted = ExerciseClient(client, "double"), ExerciseClient(client, "across").check(1, 1)
    client = untouched.client = attempted.client = restart_with_edits(
        start_app,
        client,
        course_directory,
        ("id: double", "id: twice\n    formerly: [double]"),
        ("blocks:\n", "formerly: [sample]\nblocks:\n"),
        name="renamed.yaml",
    )
    assert untouched.check(2 * untouched.n).status.startswith("Correct")
    assert attempted.check(7, 11).status.startswith("Correct")
    assert ExerciseClient(client, "twice", "/lessons/renamed").status.startswith("Correct")
    assert FigureClient(client, "steps", "sample").go_to_step(1).status.startswith("Step 1")
    assert client.get("/glossary/sample/definition-1").status_code == 200
    assert client.get("/playground/from/sample/steps").status_code == 200


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("double", ("answer: 2 * n", "answer: 3 * n")),
        ("across", ("table: [3, 1]}\n      f:", "table: [3, 2]}\n      f:")),
        ("shape", ("text: It is,", "text: It is a ring,")),
    ],
)
@pytest.mark.slow
def test_change_to_graded_fields_invalidates_earlier_result(
    client, start_app, course_directory, name, change
):
    exercise = ExerciseClient(client, name)
    answer = {
        "double": lambda: [2 * exercise.n],
        "across": lambda: [7, 11],
        "shape": lambda: [exercise.get_option_key("It is")],
    }[name]()
    assert exercise.check(*answer).status.startswith("Correct")
    exercise.client = client = restart_with_edits(start_app, client, course_directory, change)
    assert ExerciseClient(client, name).status == "This exercise has changed since you last worked on it."
    assert "0 of 7 exercises solved" in client.get("/progress").text
    assert "not counted" in exercise.check(*answer).status
    assert len(get_exported_attempts(client)) == 1


def test_practice_test_mixes_exercises_and_scores_first_attempts(client):
    page = client.post("/revise", data={"make": "test", "lesson": "sample"})
    problems = [ExerciseClient(client, f"problem.{k}", page.url.path) for k in range(7)]
    assert len({problem.url for problem in problems}) == 7
    submit_correct_answer(next(problem for problem in problems if problem.url.endswith("double")))
    next(problem for problem in problems if problem.url.endswith("across")).check(1, 1).check(7, 11)
    assert strip_markup(client.get(page.url.path, headers=HTMX_HEADERS).text) == "Score: 1 of 7 2 answered"


def test_revision_sheet_lists_definitions_and_own_mistakes(client):
    # Consecutive proportional answers count as one attempt, so another answer separates them.
    ExerciseClient(client, "across").check(5, 7).check(1, 9).check(10, 14)
    sheet_text = strip_markup(client.get("/sheet?lesson=sample").text)
    assert "The normalized product" in sheet_text
    assert "Your mistake: Ignored an input (2 times)" in sheet_text


def create_private_link(client):
    return re.search(r'href="http://testserver(/me/link/.*?)"', client.post("/me/link").text)[1]


@pytest.mark.parametrize(("work", "attempt_count"), [("keep", 3), ("leave", 2)])
@pytest.mark.slow
def test_private_link_transfers_progress_to_another_device(client, start_app, work, attempt_count):
    laptop, phone = ExerciseClient(client, "double").check(1), start_app()
    ExerciseClient(phone, "across").check(1, 1)
    link = create_private_link(client)
    assert "has work of its own" in phone.get(link).text
    assert len(get_exported_attempts(client)) == 1
    phone.post(link, data={"work": work})
    assert submit_correct_answer(ExerciseClient(phone, "double")).n == laptop.n
    assert len(get_exported_attempts(client)) == len(get_exported_attempts(phone)) == attempt_count


def test_new_private_link_revokes_previous_link(client, start_app):
    client.get("/")
    old, _ = create_private_link(client), create_private_link(client)
    assert start_app().post(old).status_code == 404


def test_erase_removes_only_the_learners_own_data(client, start_app, tmp_path):
    other_client = start_app()
    ExerciseClient(other_client, "across").check(1, 1)
    ExerciseClient(client, "across").check("31415926", 1)
    old_session = copy_cookies(client, start_app())
    old_session.cookies = dict(client.cookies)
    client.post("/me/erase")
    assert (
        get_exported_attempts(client),
        get_exported_attempts(old_session),
        len(get_exported_attempts(other_client)),
    ) == ([], [], 1)
    assert not any(b"31415926" in path.read_bytes() for path in (tmp_path / "data").iterdir())
