"""Count the variants of an exercise that students can be given, from a small sample."""

from collections import Counter
from collections.abc import Hashable
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ..common.errors import InputError
from ..course.lesson import Lesson
from ..exercises.answer_keys.numbers import NumbersKey
from ..exercises.base import Exercise, ProblemParameters
from .variants import FrozenParameters, count_parameter_combinations, freeze_parameters, get_variant_id

MIN_RECOMMENDED_VARIANTS = 100
PROBE_DRAW_COUNT = 10  # if these draws all give different variants, sampling stops
MAX_DRAW_COUNT = 40  # each takes up to a few milliseconds
MAX_ENUMERATION_DRAW_COUNT = 1000  # draws from `parameters` take microseconds, and few give a new problem
# By the Good-Turing estimate, the fraction of draws whose variant occurs only once is the probability
# of an unseen variant. Above this value, the sample is too small to give a count.
MAX_UNSEEN_PROBABILITY = 0.25
_AUTHORED_EXERCISE_TYPES = ("number", "choice")  # only the `parameters` setting varies these


class VariantCount(NamedTuple):
    """A number of variants. Unless `is_exact`, it includes an estimate of those that the sample missed."""

    value: int
    is_exact: bool


class _Variant(NamedTuple):
    identity: Hashable
    quality_penalty: int


@lru_cache(maxsize=512)
def count_variants(lesson: Lesson, exercise_id: str) -> VariantCount | None:
    """Return the number of variants, or None if there are too many for the sample to count.

    Variants with the same numeric answer count as one. Problem generation discards draws with an avoidable
    quality penalty, so those do not count.
    """
    exercise = lesson.exercises[exercise_id]
    if not exercise.is_randomized:
        return VariantCount(1, is_exact=True)
    combination_count = count_parameter_combinations(exercise)
    is_enumerable = exercise.type in _AUTHORED_EXERCISE_TYPES and combination_count < MIN_RECOMMENDED_VARIANTS

    rng = Random("variant count")
    variants: dict[FrozenParameters, _Variant | None] = {}
    frequencies: Counter[_Variant] = Counter()
    max_draw_count = MAX_ENUMERATION_DRAW_COUNT if is_enumerable else MAX_DRAW_COUNT
    for draw_count in range(1, max_draw_count + 1):
        try:
            parameters = exercise.draw_parameters(lesson.context, rng)
        except InputError:
            continue
        serialized = freeze_parameters(parameters.model_dump(mode="json"))
        key = serialized["values"] if is_enumerable else serialized
        if key not in variants:
            variants[key] = _identify_variant(lesson, exercise, parameters)
        if variant := variants[key]:
            frequencies[variant] += 1
        if is_enumerable:
            if len(variants) == combination_count:
                break
        elif draw_count == PROBE_DRAW_COUNT == len(frequencies):
            return None
    return _estimate_count_from_sample(frequencies, is_complete=is_enumerable)


def _identify_variant(lesson: Lesson, exercise: Exercise, parameters: ProblemParameters) -> _Variant | None:
    """Return None if `parameters` give no valid problem. This bypasses the cache of students' problems."""
    try:
        problem = exercise.instantiate_problem(lesson.context, parameters)
    except InputError:
        return None
    if isinstance(problem.answer_key, NumbersKey):
        # Rounding merges answers that differ by floating-point error.
        answer = tuple(float(f"{value:.10g}") for value in problem.answer_key.right)
        return _Variant(answer, problem.quality_penalty)
    return _Variant(get_variant_id(problem.stored_data), problem.quality_penalty)


def _estimate_count_from_sample(frequencies: Counter[_Variant], is_complete: bool) -> VariantCount | None:
    if not frequencies:
        return None
    lowest_penalty = min(variant.quality_penalty for variant in frequencies)
    counts = [count for variant, count in frequencies.items() if variant.quality_penalty == lowest_penalty]
    singleton_count = 0 if is_complete else counts.count(1)
    if singleton_count > MAX_UNSEEN_PROBABILITY * sum(counts):
        return None
    # The bias-corrected Chao1 estimator of the number of unseen variants.
    unseen_count = singleton_count * (singleton_count - 1) / (2 * (counts.count(2) + 1))
    return VariantCount(len(counts) + round(unseen_count), is_exact=singleton_count == 0)
