"""Reference solvers make every known mistake on 200 variants of every exercise that the engine grades."""

from collections import Counter

import numpy as np
import pytest

from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.exercises.context import EvaluationContext
from factortutor.markup.blocks import Block
from tests.exercises.reference_solvers import solver

VARIANT_COUNT = 200
EXTRA_EXERCISE_SETTINGS = [
    {"type": "message", "vary": ["tree", "evidence"], "sent_by": "factor", "rule": "max"},
    {"type": "message", "vary": ["tree", "evidence"], "sent_by": "leaf"},
    {"type": "message", "vary": ["tree"], "sent_by": "variable", "size": 5},
    {"type": "belief", "vary": ["graph"], "size": 3},
    {"type": "marginal", "vary": ["graph", "evidence"], "size": 3},
    {"type": "partition", "vary": ["tree", "evidence"], "size": 3},
    {"type": "cliques", "vary": ["graph"], "size": 5, "what": "maximum"},
    {"type": "fill-in", "vary": ["graph"], "size": 6},
    {"type": "order", "vary": ["graph"], "size": 5},
    {"type": "new-factor", "vary": ["graph", "evidence"]},
    {"type": "clique-message", "vary": ["graph"], "size": 5},
    {"type": "best", "vary": ["tree"], "size": 3},
]
EXERCISES = [
    pytest.param(exercise, lesson.context, id=f"{lesson.id}/{name}")
    for lesson in load_course(BUNDLED_COURSE_DIRECTORY).iter_lessons()
    for name, exercise in lesson.exercises.items()
    if exercise.type not in ("choice", "number")
] + [
    pytest.param(
        Block.subclasses_by_type[settings["type"]].model_validate(settings | {"id": "x"}),
        EvaluationContext(),
        id=f"{settings['type']}-{index}",
    )
    for index, settings in enumerate(EXTRA_EXERCISE_SETTINGS)
]


def are_indistinguishable(first, second, is_scale_free):
    """Return whether two answers agree within 3%, after normalization if `is_scale_free`."""
    if isinstance(first[0], str):
        return first == second or (is_scale_free and sorted(first) == sorted(second))
    if is_scale_free:
        first, second = normalize_answer(first), normalize_answer(second)
    absolute_tolerance = 1e-4 if is_scale_free else 0
    return all(
        a == b or abs(a - b) <= 0.03 * abs(b) + absolute_tolerance for a, b in zip(first, second, strict=True)
    )


def normalize_answer(answer):
    return [value / sum(answer) for value in answer] if any(answer) else answer


def format_answer(answer):
    return [value if isinstance(value, str) else f"{value:.3g}" for value in answer]


def assert_perturbed_answers_are_incorrect(answer_key, answer):
    # Scaling the only nonzero entry of a message leaves it correct.
    min_nonzero_count = 2 if getattr(answer_key, "scale", None) == "free" else 1
    if isinstance(answer[0], str) or sum(map(bool, answer)) < min_nonzero_count:
        return
    for factor in (0.95, 1.05):
        for index in np.flatnonzero(answer):
            perturbed = [float(value) for value in answer]
            perturbed[index] *= factor
            assert not answer_key.grade_answer([repr(value) for value in perturbed]).correct


def is_identifiable(mistake_id, answer, all_answers, answer_key):
    """Return whether a mistake's answer differs from the correct answer and from every other mistake's."""
    if mistake_id == "did-not-normalize":
        return abs(sum(answer) - 1) > 0.03
    is_scale_free = getattr(answer_key, "scale", None) in ("free", "one") or answer_key.template_name == "set"
    # These mistakes can be made at several inputs, whose answers must also differ from each other.
    is_per_input = mistake_id.startswith(("left", "ign", "summed-out"))
    return not any(
        are_indistinguishable(answer, other_answer, is_scale_free)
        for other_id, other_answer in all_answers
        if other_id != mistake_id or (is_per_input and other_answer != answer)
    )


def assert_mistakes_are_diagnosed(exercise, context, record_property):
    made, identified, misidentified = Counter(), Counter(), Counter()
    for variant in range(VARIANT_COUNT if exercise.is_randomized else 1):
        problem = exercise.generate_problem(context, f"student {variant}")
        answer_key = problem.answer_key
        answers = [(mistake_id, list(answer)) for mistake_id, answer in solver(exercise.type)(problem)]
        correct_answers = [answer for mistake_id, answer in answers if mistake_id is None]
        assert all(answer_key.grade_answer(format_answer(answer)).correct for answer in correct_answers)
        assert_perturbed_answers_are_incorrect(answer_key, correct_answers[0])
        for mistake_id, answer in answers:
            if mistake_id is None or mistake_id in getattr(exercise, "overlook", ()):
                continue
            if not is_identifiable(mistake_id, answer, answers, answer_key):
                continue
            result = answer_key.grade_answer(format_answer(answer))
            assert not result.correct
            made[mistake_id] += 1
            # At a leaf, these two mistakes give the same numbers.
            is_equivalent = (mistake_id, result.mistake_id) == (
                "included-own-message",
                "started-from-the-prior",
            )
            if result.mistake_id == mistake_id or is_equivalent:
                identified[mistake_id] += 1
            elif result.mistake_id is not None:
                misidentified[mistake_id] += 1
    record_property("diagnoses", [made.total(), identified.total(), misidentified.total()])
    assert made or not exercise.is_randomized
    for mistake_id, count in made.items():
        assert identified[mistake_id] >= 0.95 * count, (mistake_id, identified[mistake_id], count)
        assert misidentified[mistake_id] <= 0.01 * count, (mistake_id, misidentified[mistake_id], count)


@pytest.mark.slow
@pytest.mark.parametrize(("exercise", "context"), EXERCISES)
def test_mistakes_are_identified_and_correct_answers_pass(exercise, context, record_property):
    assert_mistakes_are_diagnosed(exercise, context, record_property)
