"""The EM figure's final estimates, and its classification of each outcome."""

import pytest
from pydantic import ValidationError

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.topics.em.figures.em import EmFigure, EmState

TAPS = [0.5, 0.8, -0.3]


def build_last_frame(start, taps=TAPS, **state):
    scene = EmFigure(taps=taps, starts={"Guess": start}).build_scene(EvaluationContext(), EmState(**state))
    return scene.build_frame(scene.step_count)


@pytest.mark.parametrize(
    ("start", "pilots", "taps", "message"),
    [
        ([0, 1, 0], 0, TAPS, "errors: 0 of 200"),
        ([0, -1, 0], 0, [-0.5, -0.8, 0.3], "sign is wrong"),
        ([0, 0, 1], 0, [0, 0.5, 0.8], "not the highest peak"),
        ([0, 0, 0], 0, [0, 0, 0], "cannot start"),
        ([0, 0, 0], 20, TAPS, "errors: 0 of 180"),
        ([0, -1, 0], 20, TAPS, "as if it knew"),
        ([0, 0, 1], 20, [0, 0.5, 0.8], "not the highest peak"),
    ],
)
def test_initial_taps_and_pilots_determine_outcome(start, pilots, taps, message):
    frame = build_last_frame(start, pilots=pilots)
    assert frame.panels[1].series[0].y == pytest.approx(taps, abs=0.1)
    assert message in frame.status + frame.panels[-1].lines[0]


def test_unconverged_run_is_reported():
    assert "still rising" in build_last_frame([0, -1, 0], pilots=10).panels[-1].lines[0]


def test_delayed_channel_estimate_is_not_reported_as_success():
    assert "bits are worse" in build_last_frame([0, 1], taps=[1, 0]).panels[-1].lines[0]


@pytest.mark.parametrize(
    ("start", "taps", "message"),
    [([1], TAPS, "3 taps"), ([1], [0], "needs a tap"), ([50], [0.01], "100 times")],
)
def test_invalid_settings_report_cause(start, taps, message):
    with pytest.raises((InputError, ValidationError), match=message):
        build_last_frame(start, taps)


def test_unknown_start_index_is_rejected():
    with pytest.raises(InputError) as raised:
        EmFigure(taps=TAPS, starts={"Guess": TAPS}).build_scene(EvaluationContext(), EmState(start=1))
    assert raised.value.code == "stale-state"
