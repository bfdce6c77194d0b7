"""Tests of the Sudoku and traceback figures, and of their exercises."""

import re

import pytest
from pydantic import ValidationError

from factortutor.common.errors import InputError
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from factortutor.exercises.context import EvaluationContext
from factortutor.figures.grid import GridPanel
from factortutor.figures.panels import NotePanel, TablePanel
from factortutor.markup.blocks import Block
from factortutor.models.base import ModelSettings
from factortutor.models.model import DiscreteModel
from factortutor.topics.max_product.exercises.prune import PruneExercise
from factortutor.topics.max_product.exercises.traceback import TracebackExercise
from factortutor.topics.max_product.figures.sudoku import SudokuFigure, SudokuState
from factortutor.topics.max_product.figures.traceback import TracebackState
from tests.exercises.reference_solvers import solver


@pytest.fixture(scope="module")
def lesson():
    return load_course(BUNDLED_COURSE_DIRECTORY).sources["max-product"].lesson


def build_frames(figure, state, context=None):
    scene = figure.build_scene(context or EvaluationContext(), state)
    return [scene.build_frame(step) for step in range(scene.step_count + 1)]


def filter_panels(frame, panel_class):
    return [panel for panel in frame.panels if isinstance(panel, panel_class)]


@pytest.mark.parametrize(
    ("puzzle", "title", "expected_text"),
    [
        ("2... ...3 .... 4..1", "Solved.", "only solution"),
        ("1234 3412 2143 4321", "Solved.", "only solution"),
        ("11.. .... .... ....", "Contradiction.", "no grid"),
        ("12.. .... .... ....", "Stuck.", "24 solutions"),
        ("12.. ..3. .... ....", "Contradiction.", "no grid"),
        (".... .... .... ....", "Stuck.", "288 solutions, and every candidate"),
        (".... ...2 3..1 ....", "Stuck.", "None of them uses"),
    ],
)
def test_sudoku_grids_agree_at_every_step_and_outcome_is_reported(puzzle, title, expected_text):
    frames = build_frames(SudokuFigure(puzzle=puzzle), SudokuState())
    for step, frame in enumerate(frames):
        left, right = filter_panels(frame, GridPanel)
        assert left.rows == right.rows
        assert sum(cell.intensity is not None for row in left.rows for cell in row) == (4 if step else 0)
        assert filter_panels(frame, NotePanel)[0].lines
    assert frames[-1].panels[-1].title == title
    assert expected_text in " ".join(frames[-1].panels[-1].lines)


def test_first_sudoku_step_explains_removals():
    frame = build_frames(SudokuFigure(puzzle="2... ...3 .... 4..1"), SudokuState())[1]
    assert "row 1 strikes out 3" in frame.status
    assert filter_panels(frame, NotePanel)[0].lines == [
        "$x_{1,1}$ must be 2, so $x_{1,2}$, $x_{1,3}$ and $x_{1,4}$ lose 2."
    ]


def test_clicking_cell_cycles_through_all_clues():
    figure, state, history = SudokuFigure(puzzle="." * 16), SudokuState(), []
    for _ in range(5):
        state, step, _ = figure.handle_action(EvaluationContext(), state, 3, ("clue", "x_1_2"))
        history.append((state.puzzle and state.puzzle[1], step))
    assert history == [("1", 0), ("2", 0), ("3", 0), ("4", 0), (None, 0)]


def test_invalid_puzzle_or_action_is_rejected():
    with pytest.raises(ValidationError, match="four rows of four"):
        SudokuFigure(puzzle="5... .... .... ....")
    for action in (("clue", "x_9_9"), ("set", "puzzle", "12")):
        with pytest.raises(InputError):
            SudokuFigure(puzzle="." * 16).handle_action(EvaluationContext(), SudokuState(), 0, action)


@pytest.mark.slow
def test_traceback_highlights_followed_pointers(lesson):
    last = build_frames(lesson.figures["trace"], TracebackState(), lesson.context)[-1]
    assert [row.highlighted for row in filter_panels(last, TablePanel)[0].rows] == [False, True, False, True]
    assert re.findall(r"is \$(\d+)\$|weight \$(\d+)\$", " ".join(last.panels[-1].lines)) == [
        ("72", ""),
        ("", "27"),
    ]


@pytest.mark.parametrize(
    ("settings", "expected_text"),
    [
        ({"model": "word", "factor": "f12"}, "not a constraint"),
        (
            {"model": "cells", "factor": "fA", "candidates": {"x1": ["1"], "x2": ["1"]}},
            "No candidate survives",
        ),
        ({"model": "cells", "factor": "fA", "candidates": {"x1": []}}, "No candidate survives"),
        ({"model": "cells", "factor": "fA", "candidates": {"x1": ["7"]}}, "no state"),
        ({"model": "cells", "factor": "fA", "candidates": {"y": ["1"]}}, "no variable"),
    ],
)
def test_invalid_prune_settings_report_cause(lesson, settings, expected_text):
    with pytest.raises(InputError, match=expected_text):
        PruneExercise(id="x", **settings).generate_problem(lesson.context, "")


def test_tied_setting_applies_to_fixed_tables(lesson):
    with pytest.raises(InputError, match="No tie"):
        TracebackExercise(id="x", model="word", tied=True).generate_problem(lesson.context, "")
    answer_key = (
        TracebackExercise(id="x", model="flip", tied=True).generate_problem(lesson.context, "").answer_key
    )
    assert [answer_key.grade_answer(list(word)).correct for word in ("00", "01", "10", "11")] == [
        False,
        True,
        True,
        False,
    ]
    assert answer_key.grade_answer(["1", "1"]).mistake_id == "broke-ties-separately"


@pytest.mark.parametrize(
    "settings",
    [
        {"type": "traceback", "vary": ["tree", "evidence"], "root": "x2", "given": "tables"},
        {"type": "traceback", "vary": ["tree"], "tied": True, "given": "pointers"},
        {"type": "prune", "model": "sum", "factor": "f"},
    ],
)
def test_reference_solver_matches_generated_problems(settings):
    table = [[[a + b == c for c in range(4)] for b in range(4)] for a in range(4)]
    adder = FactorGraph(dict.fromkeys("abc", range(4)), {"f": Factor("abc", table)})
    context = EvaluationContext({"sum": DiscreteModel(ModelSettings(), adder)})
    exercise = Block.subclasses_by_type[settings["type"]].model_validate(settings | {"id": "x"})
    for seed in range(15):
        problem = exercise.generate_problem(context, str(seed))
        correct_answers = [list(answer) for name, answer in solver(settings["type"])(problem) if name is None]
        assert sorted(correct_answers) == sorted(map(list, problem.answer_key.accepted))
