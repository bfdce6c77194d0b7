"""Revisions, the registry of answer keys, and parameters as cache keys."""

from typing import Literal

import pytest
from pydantic import Field, create_model

from factortutor.exercises.answer_keys.base import AnswerKey, register_answer_keys
from factortutor.exercises.answer_keys.numbers import NumbersKey
from factortutor.exercises.base import Exercise, ProblemParameters
from factortutor.exercises.context import EvaluationContext
from factortutor.exercises.message import MessageExercise
from factortutor.exercises.revisions import dump_model_settings
from factortutor.models.ensemble import EnsembleModelSettings
from factortutor.topics import register_topics

MESSAGE_SETTINGS = {"id": "q", "title": "A title", "model": "m", "from": "x", "to": "f", "vary": ["tables"]}


class OriginalExercise(Exercise):
    type: Literal["example"] = "example"
    vary: list[str] = Field(default_factory=list)
    sender: str = Field("", alias="from")
    mistakes: list[str] = Field(default_factory=list)


class RenamedExercise(Exercise):
    """The same YAML keys under other Python names: one plain, one pinned, and one ungraded."""

    type: Literal["example"] = "example"
    variations: list[str] = Field(default_factory=list, alias="vary")
    source_node: str = Field("", alias="from")
    known_mistakes: list[str] = Field(default_factory=list, alias="mistakes")


def compute_revision(exercise_class, settings):
    return exercise_class.model_validate(settings).compute_revision(EvaluationContext())


def iter_subclasses(base):
    for subclass in base.__subclasses__():
        yield subclass
        yield from iter_subclasses(subclass)


def test_renaming_python_fields_preserves_revision():
    settings = {"id": "q", "vary": ["tables"], "from": "x", "mistakes": ["a"]}
    expected = compute_revision(OriginalExercise, settings)
    assert compute_revision(RenamedExercise, settings) == expected
    assert compute_revision(RenamedExercise, settings | {"vary": ["tree"]}) != expected
    assert compute_revision(RenamedExercise, settings | {"from": "y"}) != expected


def test_pinned_exercise_keys_use_released_names():
    exercise = MessageExercise.model_validate(
        MESSAGE_SETTINGS | {"parameters": {"from": {"from": 1, "to": 2}}}
    )
    assert exercise.dump_graded_fields() == {
        "model": "m",
        "sender": "x",
        "to": "f",
        "vary": ["tables"],
        "parameters": {"from": {"start": "1", "to": "2"}},
    }


def test_pinned_model_keys_use_released_names():
    settings = EnsembleModelSettings.model_validate(
        {"lambda": {"3": "1"}, "rho": {"6": "1"}, "layout": "ring"}
    )
    assert dump_model_settings(settings).keys() == {"bits", "checks"}


def test_every_answer_key_kind_is_registered():
    register_topics()
    kinds = {
        subclass.model_fields["kind"].default
        for subclass in iter_subclasses(AnswerKey)
        if subclass.__module__.startswith("factortutor.")
    }
    assert kinds == AnswerKey.subclasses_by_kind.keys()


def test_duplicate_answer_key_kind_is_rejected():
    duplicate = create_model("DuplicateKey", __base__=NumbersKey)
    with pytest.raises(ValueError, match="'numbers' is registered"):
        register_answer_keys(duplicate)
    assert AnswerKey.subclasses_by_kind["numbers"] is NumbersKey


def test_equal_parameters_are_one_cache_key():
    exercise = MessageExercise.model_validate(
        {"id": "q", "vary": ["tree", "evidence"], "parameters": {"a": [1]}}
    )
    problem = exercise.generate_problem(EvaluationContext(), "seed")
    restored = ProblemParameters.model_validate(problem.stored_data["draw"])
    other = exercise.generate_problem(EvaluationContext(), "another seed").parameters
    assert len({problem.parameters, restored, other}) == 2
