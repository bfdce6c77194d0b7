"""The tracker figure, against hand arithmetic and its own reported variances."""

import json
from itertools import product

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.telecom.fading import compute_fading_correlation
from factortutor.topics.kalman.figures.tracker import TrackerFigure, TrackerState


def build_panels(step, **state):
    return TrackerFigure().build_scene(EvaluationContext(), TrackerState(**state)).build_frame(step).panels


def test_fading_correlation_is_bessel_j0():
    """J0(1) = 0.7651976866, and its first zero is at 2.4048255577."""
    assert compute_fading_correlation(1 / (2 * np.pi)) == pytest.approx(0.7651976866)
    assert compute_fading_correlation(2.4048255577 / (2 * np.pi)) == pytest.approx(0, abs=1e-9)


def test_first_pilot_at_0_db_has_kalman_gain_one_half():
    plot, note, _ = build_panels(1, snr=0)
    _, samples, filtered, _ = plot.series
    assert filtered.y[0] == pytest.approx(samples.y[0] / 2)
    assert filtered.high[0] - filtered.y[0] == pytest.approx(2 * 0.5**0.5)
    assert "K = 0.5$" in note.lines[1]


def test_variance_peaks_at_gap_end_for_filter_and_gap_middle_for_smoother():
    _, samples, *estimates = build_panels(60, gap=21)[0].series
    assert sorted(set(range(1, 61)) - set(samples.x)) == list(range(20, 41))
    assert [series.x[np.argmax(np.subtract(series.high, series.low))] for series in estimates] == [40, 30]


def test_measured_errors_match_reported_variances():
    tables = [build_panels(60, seed=seed, doppler=0.05)[2] for seed in range(80)]
    errors = np.mean([[list(map(float, row.cells[1:])) for row in table.rows] for table in tables], axis=0)
    assert errors[:, 0] == pytest.approx(errors[:, 1], rel=0.08)
    assert errors[0, 0] > errors[1, 0] > errors[2, 0]


def test_extreme_settings_give_finite_curves():
    for doppler, snr, assume, step in product((0.005, 0.1), (0, 30), ("still", "faster"), (0, 30, 60)):
        plot = build_panels(step, doppler=doppler, snr=snr, assume=assume, gap=30)[0]
        assert all(None not in series["y"] + series["low"] for series in json.loads(plot.json)["series"])
        assert plot.table[1]


def test_out_of_range_setting_is_rejected():
    with pytest.raises(InputError) as raised:
        TrackerFigure().handle_action(EvaluationContext(), TrackerState(), 0, ("set", "gap", "31"))
    assert raised.value.code == "stale-state"
