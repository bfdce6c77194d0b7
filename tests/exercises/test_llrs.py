"""Exercises whose answers are LLRs, and the mistakes that belong to that representation."""

import math

import pytest

from factortutor.common.errors import InputError
from factortutor.course.course import load_course
from factortutor.exercises.context import EvaluationContext
from factortutor.markup.blocks import Block
from tests.exercises.test_diagnosis import assert_mistakes_are_diagnosed

LESSON = """
title: LLRs
models:
  star:
    variables: {x: [0, 1], y: [0, 1], z: [0, 1], t: [a, b, c]}
    factors:
      g1: {over: [x], table: [3, 1]}
      g2: {over: [x], table: [1, 5]}
      f1: {over: [x, y], table: [[4, 1], [2, 3]]}
      g3: {over: [y], table: [7, 2]}
      f2: {over: [y, z], table: [[1, 1], [1, 1]]}
  sure:
    variables: {x: [0, 1], y: [0, 1]}
    factors:
      f1: {over: [x, y], table: [[4, 1], [2, 3]]}
    observed: {x: 1}
  check: {kind: code, matrix: ["111"], llrs: [1.6, -2.4, 0.5]}
blocks:
  - {type: text, text: Models.}
"""


@pytest.fixture
def generate_problem(write_course_file, course_directory):
    write_course_file(LESSON, "llrs.yaml")
    context = next(
        lesson.context for lesson in load_course(course_directory).iter_lessons() if lesson.id == "llrs"
    )

    def generate(exercise_type, **settings):
        exercise = Block.subclasses_by_type[exercise_type].model_validate(
            {"id": "q", "messages": "llr"} | settings
        )
        return exercise.generate_problem(context, "seed")

    return generate


def grade_llr(problem, answer):
    result = problem.answer_key.grade_answer([f"{answer:.4f}"])
    return "correct" if result.correct else result.mistake_id


def test_variable_node_mistakes_are_identified(generate_problem):
    problem = generate_problem("message", model="star", to="f1", **{"from": "x"})
    a, b = math.log(3), -math.log(5)
    reverse_llr = math.log((4 * 7 + 2) / (2 * 7 + 3 * 2))
    assert [grade_llr(problem, answer) for answer in (a + b, a * b, -a - b, a + b + reverse_llr, a)] == [
        "correct",
        "multiplied-the-inputs",
        "flipped-sign",
        "included-own-message",
        "left-out-an-input",
    ]
    assert grade_llr(generate_problem("belief", model="star", variable="x"), a + b + reverse_llr) == "correct"


def test_leaf_message_is_zero_not_one(generate_problem):
    problem = generate_problem("message", model="star", to="f2", **{"from": "z"})
    assert (grade_llr(problem, 0), grade_llr(problem, 1)) == ("correct", "started-from-one")


def test_table_mistakes_are_converted_to_llrs(generate_problem):
    problem = generate_problem("message", model="star", to="y", **{"from": "f1"})
    ratios = [(3 * 4 + 5 * 2) / (3 + 5 * 3), (3 * 4 + 5) / (3 * 2 + 5 * 3), 6 / 4]
    assert [grade_llr(problem, math.log(ratio)) for ratio in ratios] == [
        "correct",
        "read-the-table-transposed",
        "ignored-an-input",
    ]
    assert grade_llr(problem, ratios[0]) == "left-out-the-logarithm"


def test_parity_factor_uses_tanh_rule_or_min_sum(generate_problem):
    settings = {"model": "check", "from": "c1", "to": "x3"}
    tanh_rule_llr = 2 * math.atanh(math.tanh(0.8) * math.tanh(-1.2))
    assert [grade_llr(generate_problem("message", **settings), x) for x in (tanh_rule_llr, -1.6, -0.8)] == [
        "correct",
        "used-min-sum-for-sum-product",
        "used-the-variable-rule",
    ]
    assert grade_llr(generate_problem("message", rule="max", **settings), -1.6) == "correct"


def test_infinite_input_is_accepted_and_infinite_answer_rejected(generate_problem):
    problem = generate_problem("message", model="sure", to="y", **{"from": "f1"})
    assert r"-\infty" in problem.prompt
    assert grade_llr(problem, math.log(2 / 3)) == "correct"
    with pytest.raises(InputError, match="infinite"):
        generate_problem("message", model="sure", to="f1", **{"from": "x"})


def test_llr_requires_binary_variable(generate_problem):
    with pytest.raises(InputError, match="two states"):
        generate_problem("belief", model="star", variable="t")


def test_vector_only_exercise_rejects_llr_setting(generate_problem):
    with pytest.raises(ValueError, match="vectors only"):
        generate_problem("loopy-message", model="star")


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"type": "check-message"},
        {"type": "check-message", "decoder": "min-sum", "degree": 5},
        {"type": "check-message", "decoder": "min-sum", "scale": 0.75},
        {"type": "check-message", "decoder": "min-sum", "offset": 0.3},
        {"type": "bit-llr", "asks": "posterior"},
        {"type": "channel-llr", "given": "crossover"},
    ],
    ids=str,
)
def test_mistakes_are_diagnosed_for_unbundled_settings(settings, record_property):
    exercise = Block.subclasses_by_type[settings["type"]].model_validate(settings | {"id": "q"})
    assert_mistakes_are_diagnosed(exercise, EvaluationContext(), record_property)
