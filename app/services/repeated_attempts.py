"""Detect an answer that the learner has already submitted, which uses no further attempt."""

import math
from collections.abc import Sequence

from ..db.attempts import Attempt
from ..exercises.answer_keys.base import AnswerKey, GradingResult, UnreadableAnswerError
from ..exercises.answer_keys.numbers import NumbersKey

UNORDERED_TEMPLATES = {"choice", "set", "graph"}  # the order of their form values has no meaning
RATIO_TOLERANCE = 1e-9  # relative; it absorbs floating-point error only


def is_repeated_attempt(
    answer_key: AnswerKey, raw_answer: Sequence[str], result: GradingResult, previous: Attempt
) -> bool:
    """Return whether `raw_answer`, graded as `result`, has the value and the score of `previous`."""
    if previous.score != result.correct:
        return False
    normalize = sorted if answer_key.template_name in UNORDERED_TEMPLATES else list
    if normalize(previous.raw) == normalize(raw_answer):
        return True
    if not result.parsed_values:
        return False
    try:
        previous_values = answer_key.grade_answer(previous.raw).parsed_values
    except UnreadableAnswerError:
        return False
    if previous_values == result.parsed_values:
        return True
    has_free_scale = isinstance(answer_key, NumbersKey) and answer_key.scale == "free"
    return has_free_scale and _are_proportional(previous_values, result.parsed_values)


def _are_proportional(first: Sequence[float], second: Sequence[float]) -> bool:
    """Return whether `first` is a positive multiple of `second`, and neither is all zeros."""
    if not (any(first) and any(second)):
        return False
    first_scale = max(map(abs, first))
    second_scale = max(map(abs, second))
    return all(
        math.isclose(first_value / first_scale, second_value / second_scale, rel_tol=RATIO_TOLERANCE)
        for first_value, second_value in zip(first, second, strict=True)
    )
