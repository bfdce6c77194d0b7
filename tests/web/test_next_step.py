import re

import pytest

from factortutor.markup.markdown import strip_markup
from tests.pages import ExerciseClient

LESSON = """
title: Lesson {name}
blocks:
  - {{type: number, id: first, prompt: One., answer: 1}}
  - {{type: number, id: second, prompt: Two., answer: 2}}
  - {{type: number, id: third, prompt: Three., answer: 3}}
"""
ANSWERS = {"first": 1, "second": 2, "third": 3}


@pytest.fixture
def client(start_app, write_course_file):
    for name in "abc":
        write_course_file(LESSON.format(name=name), f"{name}.yaml")
    write_course_file("title: Course\nlessons: [a, b, c]", "course.yaml")
    return start_app()


def solve_exercises(client, lesson_id, *exercise_ids):
    for exercise_id in exercise_ids or ANSWERS:
        exercise = ExerciseClient(client, exercise_id, f"/lessons/{lesson_id}")
        assert exercise.check(ANSWERS[exercise_id]).status.startswith("Correct")


def get_main_button(client):
    match = re.search(r'<a class="button primary" href="(.*?)">(.*?)</a>', client.get("/").text)
    return match[1], strip_markup(match[2])


def test_continue_leads_to_next_unsolved_exercise(client):
    solve_exercises(client, "b", "second")
    assert get_main_button(client) == ("/lessons/b#third", "Continue: Lesson b, Exercise 3")
    solve_exercises(client, "b", "third")
    assert get_main_button(client)[0] == "/lessons/b#first"


def test_finished_lesson_leads_to_unfinished_one_then_to_the_next(client):
    ExerciseClient(client, "second", "/lessons/a").check(99)
    solve_exercises(client, "b")
    assert get_main_button(client)[0] == "/lessons/a#second"
    solve_exercises(client, "a")
    assert get_main_button(client) == ("/lessons/c", "Start lesson 3: Lesson c")
    solve_exercises(client, "c")
    assert get_main_button(client) == ("/revise", "Revise")


def test_practice_test_does_not_count_as_opening_a_lesson(client):
    solve_exercises(client, "a", "first")
    assert "/tests/" in str(client.post("/revise", data={"make": "test", "lesson": "c"}).url)
    assert get_main_button(client)[0] == "/lessons/a#second"
