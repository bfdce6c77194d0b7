"""The revision sheet shows a mistake in the terms that the student saw, with its graph."""

import json
import re
from html import unescape

import pytest

from factortutor.markup.markdown import strip_markup
from tests.pages import ExerciseClient

LESSON = """
    title: Mistakes
    models:
      star:
        variables: {a: [0, 1], b: [0, 1], c: [0, 1]}
        factors:
          f: {over: [a, b], table: [[1, 2], [3, 4]]}
          g: {over: [a, c], table: [[1, 2], [3, 4]]}
      tie:
        variables: {a: [0, 1], b: [0, 1]}
        factors:
          f: {over: [a, b], table: [[0, 3], [2, 2]]}
      collider:
        variables: {a: [0, 1], b: [0, 1], c: [0, 1]}
        factors:
          p_a: {over: [a], table: [0.5, 0.5]}
          p_b: {over: [b], table: [0.5, 0.5]}
          p_c: {over: [a, b, c], table: [[[0.1, 0.9], [0.2, 0.8]], [[0.3, 0.7], [0.4, 0.6]]]}
    blocks:
      - {type: moralize, id: moral, model: collider}
      - {type: order, id: elimination, model: star}
      - {type: best, id: best, model: tie}
      - {type: stepper, id: star-figure, model: star}
      - type: choice
        id: linked
        prompt: Is [](#star-figure) a tree?
        options: [{text: It is not, feedback: Look again.}, {text: It is, correct: true}]
"""


def read_mistake(client, lesson_id="sample"):
    """Return the answer that the sheet shows for its only mistake, and that mistake's HTML."""
    html = client.get(f"/sheet?lesson={lesson_id}").text.partition("Your mistake")[2]
    answer = re.search(r"You answered:(.*?)</p>", html, re.S)
    return strip_markup(answer[1]) if answer else None, html


def read_json_attribute(html, name):
    return json.loads(unescape(re.search(rf'{name}="(.*?)"', html)[1]))


def test_numeric_answer_shows_labels_and_graph_highlights(start_app):
    client = start_app()
    ExerciseClient(client, "across").check("10/2", "7*1*1")
    answer, html = read_mistake(client)
    assert answer == "mf→b(0)= 10/2; mf→b(1)= 7*1*1"
    assert {node[0] for node in read_json_attribute(html, "data-picture")["nodes"]} == set("abfgh")
    assert ["a", "f", "waiting", "!", ""] in read_json_attribute(html, "data-overlay")["arrows"]


def test_choice_shows_selected_option_and_linked_graph(start_app, write_course_file):
    write_course_file(LESSON)
    client = start_app()
    exercise = ExerciseClient(client, "linked", "/lessons/lesson")
    exercise.check(exercise.get_option_key("It is not"))
    answer, html = read_mistake(client, "lesson")
    assert answer == "It is not"
    assert {node[0] for node in read_json_attribute(html, "data-picture")["nodes"]} == set("abcfg")


def test_drawn_graph_is_described_and_rendered(start_app):
    client = start_app()
    ExerciseClient(client, "drawing").check("0:x1", "0:x2", "3:x2", "3:x3")
    answer, html = read_mistake(client)
    assert answer == "a factor of x1 and x2; a factor of x2 and x3"
    assert [edge[1] for edge in read_json_attribute(html, "data-picture")["edges"]] == [
        "x1",
        "x2",
        "x2",
        "x3",
    ]


def test_schedule_lists_messages_in_order(start_app):
    client = start_app()
    ExerciseClient(client, "order").check("f → b", "g → a", "a → f", "h → b")
    assert read_mistake(client)[0] == "mf→b, then mg→a, then ma→f, then mh→b"


@pytest.mark.parametrize(
    ("exercise_id", "values", "expected"),
    [
        ("elimination", ["a", "b", "c"], "a, then b, then c"),
        ("best", ["1", "1"], "a=1, b=1"),
        ("moral", ["0-2", "1-2"], "a–c and b–c"),
    ],
)
def test_answer_uses_variable_names(start_app, write_course_file, exercise_id, values, expected):
    write_course_file(LESSON)
    client = start_app()
    ExerciseClient(client, exercise_id, "/lessons/lesson").check(*values)
    assert read_mistake(client, "lesson")[0] == expected
