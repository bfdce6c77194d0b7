"""The labels that warn an instructor of an exercise with few variants."""

import re

import pytest

from factortutor.lti.links import list_gradable_exercises
from factortutor.services import variant_counts
from factortutor.services.exercise_lookup import find_exercise_block
from factortutor.services.practice import generate_problem

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("key", "pattern"),
    [
        ("free-energy/entropy", r"only about [12]\d variants"),
        ("free-energy/bethe-entropy", ""),
        ("junction-trees/chords", r"only (about )?1\d variants"),
        ("sum-product/from-a-factor", ""),
    ],
)
def test_randomized_exercise_is_not_labeled_fixed(bundled_course, key, pattern):
    block = find_exercise_block(bundled_course, key)
    assert re.fullmatch(pattern, block.variant_warning)
    assert not block.has_fixed_numbers
    assert block.block_id in list_gradable_exercises(block.lesson)


def test_fixed_exercise_is_labeled_fixed(bundled_course):
    assert find_exercise_block(bundled_course, "sum-product/from-a-leaf").variant_warning == "fixed numbers"


@pytest.mark.parametrize(
    "key", ["isi-equalization/count-states", "mimo-detection/count", "trees-and-loops/merged-size"]
)
def test_label_counts_the_distinct_answers_that_students_get(bundled_course, key):
    block = find_exercise_block(bundled_course, key)
    problems = [generate_problem(block.lesson, block.block_id, str(seed)) for seed in range(100)]
    answers = {problem.answer_key.right for problem in problems}
    assert block.variant_warning == f"only {len(answers)} variants"


def test_sample_is_bounded_and_cached(bundled_course, monkeypatch):
    block = find_exercise_block(bundled_course, "free-energy/entropy")
    exercise_class, draws = type(block.exercise), []
    draw_parameters = exercise_class.draw_parameters

    def record_draw(*arguments):
        draws.append(arguments)
        return draw_parameters(*arguments)

    monkeypatch.setattr(exercise_class, "draw_parameters", record_draw)
    variant_counts.count_variants.cache_clear()
    assert block.variant_warning == block.variant_warning
    assert 0 < len(draws) <= variant_counts.MAX_DRAW_COUNT
