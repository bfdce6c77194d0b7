"""Identify the variants of an exercise, and select one at a bounded cost."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

from ..common.errors import InputError
from ..course.exercise_set import ExerciseSet
from ..db.attempts import ProblemInstance
from ..exercises.answer_keys.base import AnswerKey, UnreadableAnswerError
from ..exercises.answer_keys.numbers import NumbersKey
from ..exercises.base import Exercise, Problem, ProblemParameters, compute_json_digest
from ..exercises.variants import ParameterRange
from ..markup.formula import Formula
from ..markup.notation import format_plain_number
from ..topics.general.exercises.choice import ChoiceExercise

MAX_CACHED_PROBLEMS = 1000  # each takes up to about 100 kB with its HTML
SEED_COUNT = 12
MAX_SAMPLE_COUNT = 4096
MAX_DISTINCT_PARAMETER_SETS = 512
# Sampling stops after this many consecutive duplicates for each equally likely outcome,
# so that an outcome is missed with probability about exp(-16).
DUPLICATES_PER_OUTCOME = 16
MIN_OUTCOME_COUNT = 8

# The "draw" of a stored problem, in hashable form.
type FrozenParameters = frozendict[str, Any]


def freeze_parameters(parameters: Mapping[str, Any]) -> FrozenParameters:
    """Return a hashable copy of serialized `ProblemParameters`, for use as a cache key."""
    return frozendict({name: _freeze_value(value) for name, value in parameters.items()})


def _freeze_value(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(_freeze_value, value))
    if isinstance(value, dict):
        return freeze_parameters(value)
    return value


@lru_cache(maxsize=4096)
def generate_parameters(lesson: ExerciseSet, exercise_id: str, seed: str) -> FrozenParameters:
    """Return the parameters of the problem that `seed` generates."""
    problem = lesson.exercises[exercise_id].generate_problem(lesson.context, seed)
    return freeze_parameters(problem.stored_data["draw"])


@lru_cache(maxsize=MAX_CACHED_PROBLEMS)
def instantiate_problem(lesson: ExerciseSet, exercise_id: str, parameters: FrozenParameters) -> Problem:
    """Build the problem for `parameters` from the current version of the exercise."""
    exercise = lesson.exercises[exercise_id]
    return exercise.instantiate_problem(lesson.context, ProblemParameters.model_validate(parameters))


def count_parameter_combinations(exercise: Exercise) -> int:
    """Return the number of equally likely ways to draw the `parameters` setting of `exercise`."""
    return math.prod(
        parameter.value_count if isinstance(parameter, ParameterRange) else len(parameter)
        for parameter in exercise.parameters.values()
        if not isinstance(parameter, Formula)
    )


def get_variant_id(body: Mapping[str, Any]) -> str:
    """Identify the numbers of a stored problem, ignoring option order and the choice of distractors."""
    parameters, answer_key = body["draw"], body["key"]
    if answer_key["kind"] == "choice":
        correct_options = sorted(option["key"] for option in answer_key["items"] if option["correct"])
        parameters = parameters | {"focus": correct_options}
    return compute_json_digest(parameters)


def load_answer_key(body: Mapping[str, Any]) -> AnswerKey:
    """Deserialize the answer key of a stored problem."""
    stored_key = body["key"]
    return AnswerKey.subclasses_by_kind[stored_key["kind"]].model_validate(stored_key)


class RevealedVariants:
    """The variants of one exercise whose answer was shown in `instances`. `revision` is the current one.

    A variant with a numeric answer also counts if it accepts the answer that was shown for another.
    Choices and other selections have so few answers that this would exclude most variants.
    """

    def __init__(self, instances: Iterable[ProblemInstance], revision: str) -> None:
        self._revision = revision
        self._instances_by_variant: dict[str, list[ProblemInstance]] = defaultdict(list)
        self._numeric_answers: set[tuple[str, ...]] = set()
        for instance in instances:
            if instance.is_revealed:
                self.add_instance(instance)

    def add_instance(self, instance: ProblemInstance) -> None:
        """Count the answer of `instance` as shown."""
        self._instances_by_variant[get_variant_id(instance.body)].append(instance)
        if instance.body["key"]["kind"] == "numbers":
            exact_answer = tuple(load_answer_key(instance.body).get_correct_answer())
            displayed_answer = tuple(format_plain_number(float(text)) for text in exact_answer)
            self._numeric_answers |= {exact_answer, displayed_answer}

    def __contains__(self, problem: Problem) -> bool:
        if isinstance(problem.answer_key, NumbersKey) and any(
            _accepts_answer(problem, answer) for answer in self._numeric_answers
        ):
            return True
        # An answer that was shown under another revision counts only if `problem` accepts it.
        return any(
            instance.revision == self._revision
            or _accepts_answer(problem, load_answer_key(instance.body).get_correct_answer())
            for instance in self._instances_by_variant.get(get_variant_id(problem.stored_data), ())
        )


def _accepts_answer(problem: Problem, raw_answer: Iterable[str]) -> bool:
    try:
        return problem.answer_key.grade_answer(list(raw_answer)).correct
    except UnreadableAnswerError:
        return False


def select_problem(
    lesson: ExerciseSet,
    exercise_id: str,
    seed: str,
    penalties: Mapping[str, int],
    is_excluded: Callable[[Problem], bool],
) -> Problem:
    """Select a variant, from at most `SEED_COUNT` seeded problems and `MAX_DISTINCT_PARAMETER_SETS` others.

    Args:
        lesson: The lesson that contains the exercise.
        exercise_id: The id of the exercise in `lesson`.
        seed: Determines the seeded problems and their order.
        penalties: By variant id. A variant without an entry is preferred, then the lowest penalty.
        is_excluded: Marks the variants to return only if no other exists. Whether the result is
            excluded does not depend on `penalties`.
    """
    exercise = lesson.exercises[exercise_id]
    candidates = []
    for index in range(SEED_COUNT if exercise.is_randomized else 1):
        candidate_seed = f"{seed} {index}" if exercise.depends_on_seed else ""
        parameters = generate_parameters(lesson, exercise_id, candidate_seed)
        problem = instantiate_problem(lesson, exercise_id, parameters)
        if get_variant_id(problem.stored_data) not in penalties and not is_excluded(problem):
            return problem
        candidates.append(problem)

    allowed = [problem for problem in candidates if not is_excluded(problem)]
    if not allowed and exercise.is_randomized:
        max_quality_penalty = max(problem.quality_penalty for problem in candidates)
        allowed = [
            problem
            for problem in _iter_sampled_problems(lesson, exercise_id)
            if not is_excluded(problem) and problem.quality_penalty <= max_quality_penalty
        ]
    return min(
        allowed or candidates, key=lambda problem: penalties.get(get_variant_id(problem.stored_data), -1)
    )


def _iter_sampled_problems(lesson: ExerciseSet, exercise_id: str) -> Iterator[Problem]:
    for parameters in _sample_distinct_parameters(lesson, exercise_id):
        with suppress(InputError):  # invalid parameters, such as impossible evidence
            yield instantiate_problem(lesson, exercise_id, parameters)


@lru_cache(maxsize=64)
def _sample_distinct_parameters(lesson: ExerciseSet, exercise_id: str) -> tuple[FrozenParameters, ...]:
    """Sample until no draw is new. Arbitrary code draws the parameters, so they cannot be enumerated."""
    exercise = lesson.exercises[exercise_id]
    rng = Random("variants")
    distinct: dict[FrozenParameters, FrozenParameters] = {}
    duplicate_count = 0
    outcome_count = max(MIN_OUTCOME_COUNT, count_parameter_combinations(exercise))
    for _ in range(MAX_SAMPLE_COUNT):
        try:
            drawn = exercise.draw_parameters(lesson.context, rng)
        except InputError:
            continue
        parameters = freeze_parameters(drawn.model_dump(mode="json"))
        # The remaining parameters of a choice only order its options.
        key = parameters["values"] if isinstance(exercise, ChoiceExercise) else parameters
        duplicate_count = duplicate_count + 1 if key in distinct else 0
        distinct.setdefault(key, parameters)
        outcome_count = max(outcome_count, len(distinct) + 1)
        is_exhausted = duplicate_count > DUPLICATES_PER_OUTCOME * outcome_count
        if is_exhausted or len(distinct) == MAX_DISTINCT_PARAMETER_SETS:
            break
    return tuple(distinct.values())
