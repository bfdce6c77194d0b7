"""The AMP figure, against the claims of its lesson."""

from itertools import product

import numpy as np
import pytest

from factortutor.exercises.context import EvaluationContext
from factortutor.topics.amp.figures.amp import AmpFigure, AmpState


def build_last_frame(figure=None, **state):
    scene = (figure or AmpFigure()).build_scene(EvaluationContext(), AmpState(**state))
    return scene.build_frame(scene.step_count)


def get_final_errors(**state):
    return {series.name: series.y[-1] for series in build_last_frame(**state).panels[1].series}


def test_plotted_error_matches_plotted_taps():
    taps, plot, _ = AmpFigure().build_scene(EvaluationContext(), AmpState()).build_frame(3).panels
    gains = np.zeros((2, 501))
    for row, series in zip(gains, taps.series, strict=True):
        row[series.x] = series.y
    assert plot.series[0].y[3] == pytest.approx(10 * np.log10(np.sum((gains[0] - gains[1]) ** 2) / 500 / 0.1))


def test_final_errors_match_lesson_claims():
    default_errors = get_final_errors()
    assert [default_errors["AMP"], default_errors["State evolution"]] == pytest.approx([-30, -30], abs=1)
    assert default_errors["ISTA"] > -5
    assert get_final_errors(measurements=150)["State evolution"] == pytest.approx(-12, abs=1)
    assert get_final_errors(alpha=2.5)["AMP"] > -10


def test_disabling_onsager_term_reports_divergence():
    figure = AmpFigure()
    onsager_button = figure.build_scene(EvaluationContext(), AmpState()).controls[2]
    state = figure.handle_action(EvaluationContext(), AmpState(), 0, onsager_button.action).state
    assert state.onsager is False
    assert "diverges" in build_last_frame(**state.model_dump()).panels[2].lines[0]


@pytest.mark.parametrize(("density", "noise"), [(0.02, 1e-6), (0.5, 1)])
@pytest.mark.slow
def test_extreme_settings_give_finite_curves(density, noise):
    figure = AmpFigure(density=density, noise_variance=noise)
    for alpha, measurement_count, onsager in product((0.2, 3), (100, 400), (True, False)):
        frame = build_last_frame(figure, alpha=alpha, measurements=measurement_count, onsager=onsager)
        assert all(np.isfinite(series.y).all() for plot in frame.panels[:2] for series in plot.series)
