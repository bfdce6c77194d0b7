"""Checks of a valid exercise that generate, render and grade many of its variants."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple, override

from ..common.errors import ImpossibleEvidenceError, InputError, format_suggestion
from ..exercises.base import Exercise, Problem, compute_json_digest
from ..exercises.graph_exercise import ModelExercise
from ..markup.formula import Formula
from ..markup.markdown import MarkdownRenderer, ResolvedLink
from ..markup.notation import count_significant_digits, format_plain_number
from ..markup.settings import Prose, iter_leaf_values
from ..topics.general.exercises.choice import ChoiceExercise
from ..topics.general.exercises.number import NumberExercise
from .exercise_set import ExerciseSet

RENDERED_VARIANT_COUNT = 2


class ExerciseIssue(NamedTuple):
    """A problem with an exercise. It is an error if `warning` is False."""

    code: str
    message: str
    warning: bool = True


class _BoundaryRandom(Random):
    """A generator that always draws the first (`index` 0) or last (-1) value of a list or range."""

    def __init__(self, index: int) -> None:
        super().__init__(0)
        self.index = index

    @override
    def choice(self, options: Any) -> Any:
        return options[self.index]

    @override
    def randint(self, low: int, high: int) -> int:
        return (low, high)[self.index]


def check_exercise(
    exercise_set: ExerciseSet, exercise: Exercise, variant_count: int, problem_digests: set[str]
) -> Iterator[ExerciseIssue]:
    """Yield the issues of `exercise`, and add the digest of each generated problem to `problem_digests`.

    Raises:
        InputError: Some parameter values give a problem that cannot be built or rendered.
    """
    if not exercise.is_randomized:
        variant_count = 1
    yield from _check_parameter_draws(exercise_set, exercise, variant_count)
    yield from _check_unused_parameters(exercise_set, exercise)

    conditions_by_mistake: dict[str, str] = {}
    for index in range(variant_count):
        problem = exercise.generate_problem(exercise_set.context, f"check {index}")
        problem_digests.add(compute_json_digest(problem.stored_data))
        if index < RENDERED_VARIANT_COUNT:
            renderer = _create_markdown_renderer(exercise_set, problem)
            for text in (problem.prompt, *(hint.text for hint in problem.all_hints)):
                renderer.render_markdown(text)
        answer_key, condition = problem.answer_key, _format_parameter_condition(problem.parameters.values)
        if not answer_key.grade_answer(answer_key.get_correct_answer()).correct:
            message = f"This exercise refuses its own answer{condition}. Widen its tolerance."
            yield ExerciseIssue("own-answer-rejected", message, warning=False)
            return
        conditions_by_mistake |= dict.fromkeys(answer_key.list_undetectable_mistakes(), condition)

    if isinstance(exercise, ModelExercise) and exercise.overlook:
        yield from _check_overlooked_mistakes(exercise_set, exercise, variant_count)
    fix = (
        "Widen what varies, so that some draw tells them apart."
        if exercise.is_randomized
        else "Change the numbers."
    )
    for mistake_id, condition in conditions_by_mistake.items():
        message = f"A student who makes the mistake '{mistake_id}' gets the right answer{condition}. {fix}"
        yield ExerciseIssue("undetectable-mistake", message, warning=not exercise.is_randomized)


def _check_parameter_draws(
    exercise_set: ExerciseSet, exercise: Exercise, variant_count: int
) -> list[ExerciseIssue]:
    """Check boundary and random parameter values, and return one issue for each code."""
    if not exercise.parameters:
        rngs = [Random(0)]
    else:
        rngs = [Random(seed) for seed in range(variant_count)]
        if not (isinstance(exercise, ModelExercise) and exercise.vary):
            rngs = [_BoundaryRandom(0), _BoundaryRandom(-1), *rngs]
    issues_by_code = {
        issue.code: issue for rng in rngs for issue in _check_drawn_variant(exercise_set, exercise, rng)
    }
    return list(issues_by_code.values())


def _check_drawn_variant(exercise_set: ExerciseSet, exercise: Exercise, rng: Random) -> list[ExerciseIssue]:
    """Check one draw without the retries of `generate_problem`, which hide failures from the author."""
    parameters = exercise.draw_parameters(exercise_set.context, rng)
    try:
        problem = exercise.instantiate_problem(exercise_set.context, parameters)
        renderer = _create_markdown_renderer(exercise_set, problem)
        for _, value in iter_leaf_values(exercise):
            if isinstance(value, Prose) and "{{" in value:
                renderer.render_markdown(value)
        if isinstance(exercise, ChoiceExercise):
            _require_distinct_options(renderer, exercise)
        return list(_check_tolerance(exercise, problem)) if isinstance(exercise, NumberExercise) else []
    except ImpossibleEvidenceError:
        return []
    except InputError as error:
        raise InputError(
            f"This fails{_format_parameter_condition(parameters.values)}. {error}",
            code=error.code,
            key_path=error.key_path,
            source_fragment=error.source_fragment,
        ) from None


def _require_distinct_options(renderer: MarkdownRenderer, exercise: ChoiceExercise) -> None:
    if len({renderer.render_markdown(option.text) for option in exercise.options}) < len(exercise.options):
        raise InputError(
            "Two options read the same. Change the parameters.",
            code="duplicate-option",
            key_path=("options",),
        )


def _check_tolerance(exercise: NumberExercise, problem: Problem) -> Iterator[ExerciseIssue]:
    def is_accepted(value: float) -> bool:
        return problem.answer_key.grade_answer([repr(value)]).correct

    values = problem.parameters.values
    condition = _format_parameter_condition(values)
    answer = problem.context.evaluate_scalar(exercise.answer)
    if answer and is_accepted(0):
        message = f"The tolerance is so wide that 0 counts as right{condition}. For a relative one, add %."
        yield ExerciseIssue("tolerance-accepts-zero", message)
    if "tolerance" not in exercise.model_fields_set and answer == int(answer) and is_accepted(answer - 1):
        message = (
            f"{answer - 1:.0f} counts as right{condition}. "
            "For a count, add `tolerance: 0`; otherwise, `tolerance: 1%`."
        )
        yield ExerciseIssue("tolerance-accepts-adjacent-integer", message)
    displayed_values = {
        name: float(format_plain_number(values[name], count_significant_digits(values[name])))
        for name, setting in exercise.parameters.items()
        if not isinstance(setting, Formula)
    }
    if not is_accepted(
        exercise.answer.evaluate_scalar(values | displayed_values, problem.context.evaluate_quantity)
    ):
        message = (
            f"An answer worked from the four digits shown is refused{condition}. "
            "Use shorter decimals, or widen the tolerance."
        )
        yield ExerciseIssue("tolerance-rejects-rounded-inputs", message)


def _check_unused_parameters(exercise_set: ExerciseSet, exercise: Exercise) -> Iterator[ExerciseIssue]:
    """Yield a warning for each unused parameter that is probably a misspelled constant of a model."""
    if isinstance(exercise, ChoiceExercise):
        return
    used_names = {
        *value.variable_names
        for key_path, value in iter_leaf_values(exercise)
        if isinstance(value, Formula) and key_path[0] != "mistakes"
    }
    constants = {
        *exercise_set.context.get_model(name).settings.constants for name in exercise.iter_model_names()
    }
    if isinstance(exercise, ModelExercise) or constants - exercise.parameters.keys():
        for name in sorted(exercise.parameters.keys() - used_names - constants):
            suggestion = format_suggestion(name, constants)
            message = (
                f"The parameter '{name}' sets no constant, so it does not change the answer. {suggestion}"
            )
            yield ExerciseIssue("unused-parameter", message)


def _check_overlooked_mistakes(
    exercise_set: ExerciseSet, exercise: ModelExercise, variant_count: int
) -> Iterator[ExerciseIssue]:
    unfiltered = exercise.model_copy(update={"overlook": []})
    known_ids = {
        *unfiltered.generate_problem(exercise_set.context, str(seed)).answer_key.list_mistake_ids()
        for seed in range(variant_count)
    }
    for mistake_id in set(exercise.overlook) - known_ids:
        suggestion = format_suggestion(mistake_id, sorted(known_ids))
        message = f"This exercise has no mistake '{mistake_id}' to overlook. {suggestion}"
        yield ExerciseIssue("unknown-mistake", message)


def _create_markdown_renderer(exercise_set: ExerciseSet, problem: Problem) -> MarkdownRenderer:
    return MarkdownRenderer(
        exercise_set.math_converter, problem.context, lambda target: ResolvedLink(target, target), str
    )


def _format_parameter_condition(values: Mapping[str, float]) -> str:
    """Format `values` as " when a = 1 and b = 2", or "" if there are none."""
    if not values:
        return ""
    return " when " + " and ".join(f"{name} = {value:g}" for name, value in values.items())
