"""The EXIT chart: decoding stalls in a closed tunnel, and converges through an open one."""

import numpy as np
import pytest
from pydantic import ValidationError

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.topics.turbo.figures.exit_chart import MEASURE_ACTION, ExitChartFigure, ExitChartState

TURBO = {"kind": "turbo", "name": "Turbo", "bits": 10_000, "iterations": 10}


def create_figure(**settings):
    return ExitChartFigure.model_validate(
        {"link": TURBO, "points": {"from": -1, "to": 5, "step": 0.1}} | settings
    )


def measure_last_frame(figure, ebn0):
    state = figure.handle_action(EvaluationContext(), ExitChartState(), 0, ("set", "ebn0", str(ebn0))).state
    assert figure.build_scene(EvaluationContext(), state).polling_action == MEASURE_ACTION
    token = figure.handle_action(EvaluationContext(), state, 0, MEASURE_ACTION).state.to_token()
    scene = figure.build_scene(EvaluationContext(), figure.parse_state(token))
    assert not scene.polling_action
    return scene.build_frame(scene.step_count)


def test_initial_scene_requests_no_measurement():
    scene = create_figure().build_scene(EvaluationContext(), ExitChartState())
    assert (scene.polling_action, scene.step_count) == ((), None)


def test_tunnel_is_closed_below_shannon_limit():
    """At rate 1/3 that limit is −0.495 dB."""
    _, _, note, _ = measure_last_frame(create_figure(), -0.6).panels
    assert "closed" in note.lines[0]
    assert note.tone == "warning"


def test_trajectory_follows_curves_through_open_tunnel():
    frame = measure_last_frame(create_figure(), 0.8)
    first_curve, second_curve, staircase = frame.panels[0].series
    assert "open" in frame.panels[2].lines[0]
    assert "left: 0 of" in frame.status
    (errors,) = frame.panels[1].series
    assert errors.y[0] > errors.y[-1] == 0
    assert staircase.y[1::2] == pytest.approx(
        np.interp(staircase.x[1::2], first_curve.x, first_curve.y), abs=0.05
    )
    assert staircase.x[2::2] == pytest.approx(
        np.interp(staircase.y[2::2], second_curve.y, second_curve.x), abs=0.05
    )


def test_trajectory_csv_has_unformatted_numbers():
    plot, _, _, table = measure_last_frame(create_figure(), -0.6).panels
    _, _, information, bit_errors = table.csv.splitlines()[1].split(",")
    assert int(bit_errors) > 1000
    assert float(information) == plot.series[2].y[1] != round(float(information), 4)


def test_equalizer_steps_have_no_bit_error_count():
    link = {"kind": "turbo-equalization", "name": "Echo", "taps": [0.8, 0.6]}
    _, errors, _, table = measure_last_frame(create_figure(link=link), 2).panels
    rows = table.rows
    assert errors.series[0].x == list(range(2, len(rows) + 1, 2))
    assert [(row.cells[1], bool(row.cells[3])) for row in rows[:2]] == [
        ("Equalizer", False),
        ("Decoder", True),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"link": TURBO | {"decoder": "max-log"}}, "true LLRs"),
        ({"link": {"kind": "ldpc", "name": "LDPC", "model": "code"}}, "turbo or turbo-equalization"),
        ({"link": TURBO | {"qpp": [2, 4]}}, "no permutation"),
        ({"link": TURBO | {"generators": ["561", "753"]}}, "fewer bits"),
        ({"start": 9}, "among the points"),
    ],
)
def test_invalid_settings_report_cause(settings, message):
    with pytest.raises((InputError, ValidationError), match=message):
        create_figure(**settings).build_scene(EvaluationContext(), ExitChartState())
