"""The constellation figure."""

import subprocess
import sys
from textwrap import dedent

import pytest

from factortutor.common.errors import InputError
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.exercises.context import EvaluationContext
from factortutor.topics.mimo.figures.constellation import ConstellationFigure, ConstellationState


def get_grid_cells(scene, step):
    return [[cell for row in grid.rows for cell in row] for grid in scene.build_frame(step).panels]


def test_initial_beliefs_are_uniform_and_arranged_as_complex_plane():
    for grid in get_grid_cells(
        ConstellationFigure().build_scene(EvaluationContext(), ConstellationState()), 0
    ):
        assert {cell.text for cell in grid} == {"6"}
        assert grid[0].aria_label.startswith("-3+3j, bits 1000")
        assert grid[-1].aria_label.startswith("3-3j, bits 0010")


def test_first_ep_iteration_equals_lmmse():
    ep, lmmse = (
        ConstellationFigure().build_scene(EvaluationContext(), ConstellationState(detector=name))
        for name in ("ep", "lmmse")
    )
    assert (ep.step_count, lmmse.step_count) == (10, 1)
    assert get_grid_cells(ep, 1) == get_grid_cells(lmmse, 1)


@pytest.mark.slow
def test_ep_corrects_lmmse_decisions_and_matches_map_in_lesson():
    lesson = load_course(BUNDLED_COURSE_DIRECTORY).sources["mimo-detection"].lesson
    ep, exact = (
        lesson.figures["sharpening"].build_scene(EvaluationContext(), ConstellationState(detector=detector))
        for detector in ("ep", "map")
    )
    assert "4 of 4" not in ep.build_frame(1).status
    assert "4 of 4" in ep.build_frame(10).status
    assert "4 of 4" in exact.build_frame(1).status


def test_oversized_detector_shows_warning_and_keeps_controls():
    scene = ConstellationFigure().build_scene(
        EvaluationContext(), ConstellationState(detector="map", modulation="64qam")
    )
    assert "2^24 vectors" in scene.main_panels[0].lines[0]
    assert scene.controls


@pytest.mark.parametrize("change", ["snr 41", "snr nan", "seed -1", "detector sphere", "modulation 8psk"])
def test_out_of_range_setting_is_rejected(change):
    with pytest.raises(InputError):
        ConstellationFigure().handle_action(
            EvaluationContext(), ConstellationState(), 0, ("set", *change.split())
        )


@pytest.mark.slow
def test_figure_and_exercise_do_not_import_numba():
    script = dedent("""
        import sys

        from factortutor.exercises.context import EvaluationContext
        from factortutor.topics.mimo.exercises.linear_estimate import LinearEstimateExercise
        from factortutor.topics.mimo.figures.constellation import ConstellationFigure, ConstellationState

        ConstellationFigure().build_scene(EvaluationContext(), ConstellationState())
        LinearEstimateExercise(id="a").generate_problem(EvaluationContext(), "")
        sys.exit("numba" in sys.modules)
    """)
    subprocess.run([sys.executable, "-c", script], check=True)
