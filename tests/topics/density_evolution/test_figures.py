import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.markup.formula import Formula
from factortutor.models.ensemble import EnsembleModelSettings
from factortutor.models.generated import ChainModelSettings
from factortutor.topics.density_evolution.figures.density_evolution import (
    DensityEvolutionFigure,
    DensityEvolutionState,
)
from factortutor.topics.density_evolution.figures.finite_length import FiniteLengthFigure, FiniteLengthState

SETTINGS = {
    "even": EnsembleModelSettings(dv=3, dc=6),
    "uneven": EnsembleModelSettings.model_validate(
        {"lambda": {2: "a", 4: "1 - a"}, "dc": 6, "constants": {"a": "1/3"}}
    ),
    "chain": ChainModelSettings(size=2),
}
CONTEXT = EvaluationContext({name: settings.build_model({}) for name, settings in SETTINGS.items()})


def build_scene(**state):
    return DensityEvolutionFigure(model="even").build_scene(CONTEXT, DensityEvolutionState(**state))


def test_staircase_applies_check_update_then_bit_update():
    """1 − 0.6^5 = 0.92224, and 0.4 times its square is 0.34021."""
    staircase = build_scene(bec=0.4).build_frame(1).panels[0].series[-1]
    assert staircase.x == pytest.approx([0.4, 0.4, 0.34021], abs=1e-5)
    assert staircase.y == pytest.approx([1, 0.92224, 0.92224])


@pytest.mark.parametrize(
    ("channel", "below", "above"), [("bec", 0.425, 0.435), ("bsc", 0.083, 0.085), ("awgn", 0.88, 0.89)]
)
def test_outcome_reports_side_of_threshold(channel, below, above):
    for noise, expected_prefix in ((below, "Through"), (above, "Stuck")):
        scene = build_scene(channel=channel, **{channel: noise})
        assert scene.build_frame(scene.step_count).panels[-1].lines[0].startswith(expected_prefix)


def test_initial_awgn_density_is_gaussian():
    """At σ = 1 the LLR has mean 2 and variance 4, so its peak is 1/√(8π)."""
    density = build_scene(channel="awgn", awgn=1).build_frame(0).panels[0].series[-1]
    assert max(zip(density.y, density.x, strict=True)) == pytest.approx((0.19947, 2), abs=1e-5)


def test_longer_codes_are_better_below_threshold_and_worse_above():
    plot = FiniteLengthFigure(model="even").build_scene(CONTEXT, FiniteLengthState()).main_panels[0]
    below, above = (
        [series.y[series.x.index(erasure)] for series in plot.series[:3]] for erasure in (0.4, 0.46)
    )
    assert below[0] > below[1] > below[2] < 0.01
    assert above[0] < above[1] <= above[2] > 0.99


@pytest.mark.parametrize(
    ("figure", "state", "expected_message"),
    [
        (DensityEvolutionFigure(model="chain"), DensityEvolutionState(), "kind: ensemble"),
        (DensityEvolutionFigure(model="even", noise=0.9), DensityEvolutionState(), "slider runs"),
        (DensityEvolutionFigure(model="even"), DensityEvolutionState(channel="bsc", bsc=0.7), "slider runs"),
        (FiniteLengthFigure(model="uneven"), FiniteLengthState(), "regular"),
        (FiniteLengthFigure(model="even", lengths=[101]), FiniteLengthState(), "multiple of 2"),
        (FiniteLengthFigure(model="even", lengths=[20000]), FiniteLengthState(), "limit"),
        (FiniteLengthFigure(model="even"), FiniteLengthState(erasure=0.4001), "reload"),
    ],
)
def test_invalid_settings_or_state_report_cause(figure, state, expected_message):
    with pytest.raises(InputError, match=expected_message):
        figure.build_scene(CONTEXT, state)


def test_ensemble_quantities_follow_parameters():
    """1 − (1/6) / (a/2 + (1 − a)/4) is 1/2 at a = 1/3, and 5/9 at a = 1/2."""
    rate = Formula.parse("design_rate(uneven)")
    assert CONTEXT.evaluate_scalar(rate) == pytest.approx(1 / 2)
    assert EvaluationContext(CONTEXT.models, {"a": 0.5}).evaluate_scalar(rate) == pytest.approx(5 / 9)
    assert CONTEXT.evaluate_scalar(Formula.parse("evolved(even, bec, 0.4, 1)")) == pytest.approx(
        0.34021, abs=1e-5
    )


@pytest.mark.parametrize(
    "source",
    [
        "threshold(even, fog)",
        "threshold(chain, bec)",
        "evolved(even, bsc, 0.6, 1)",
        "evolved(even, bec, 0.4, 1.5)",
    ],
)
def test_invalid_quantity_arguments_are_rejected(source):
    with pytest.raises(InputError):
        CONTEXT.evaluate_scalar(Formula.parse(source))
