"""Tests of the free energy figures, quantities and exercises."""

import math
from itertools import product

import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.markup.blocks import Block
from factortutor.models.base import ModelSettings
from factortutor.models.model import DiscreteModel
from factortutor.topics.free_energy.figures.bethe_curve import BetheCurveFigure, BetheCurveState
from factortutor.topics.free_energy.figures.free_energy import FreeEnergyFigure, FreeEnergyState
from tests.exercises.reference_solvers import solver
from tests.oracle import create_binary_model

CHAIN_FACTORS = {"ab": [[5, 1], [2, 2]], "bc": [[4, 1], [2, 3]]}  # Z = 50, and p(b) = (0.7, 0.3)


def build_context(factors, **evidence):
    return EvaluationContext({"m": DiscreteModel(ModelSettings(), create_binary_model(factors, **evidence))})


def test_gibbs_curve_minimum_is_minus_log_z_at_marginal():
    scene = FreeEnergyFigure(model="m", variable="b").build_scene(
        build_context(CHAIN_FACTORS), FreeEnergyState(belief=0.7)
    )
    curve = scene.main_panels[0].series[-1]
    assert min(zip(curve.y, curve.x, strict=True)) == pytest.approx((-math.log(50), 0.7))
    assert "closed" in scene.detail_panels[0].lines[0]


def test_observed_variable_is_rejected():
    with pytest.raises(InputError, match="Choose another variable"):
        FreeEnergyFigure(model="m").build_scene(build_context(CHAIN_FACTORS, a=1), FreeEnergyState())


def build_final_panels(bits=4, **state):
    scene = BetheCurveFigure(bits=bits).build_scene(EvaluationContext(), BetheCurveState(**state))
    return scene.build_frame(scene.step_count).panels


def test_initial_belief_selects_minimum_at_strong_coupling():
    for start in (0.2, 0.8):
        plot, table, outcome_note = build_final_panels(coupling=0.7, start=start)
        assert [row.cells[0] for row in table.rows] == ["Stable min", "Unstable max", "Stable min"]
        assert plot.series[-1].x[-1] == pytest.approx(round(start), abs=0.1)
        assert outcome_note.tone == "good"


@pytest.mark.parametrize(
    ("state", "expected_text"),
    [
        ({"coupling": -0.7}, "repels"),
        ({"coupling": 0.55, "field": 0}, "too weak"),
        ({"coupling": 0.7, "field": 0, "start": 0.5}, "exactly on an unstable"),
    ],
)
def test_run_without_stable_fixed_point_reports_reason(state, expected_text):
    assert expected_text in build_final_panels(**state)[-1].lines[0]


def test_curves_are_finite_at_slider_limits():
    for bits, coupling, field, start in product((2, 6), (-1, 1), (-0.2, 0.2), (0.01, 0.99)):
        plot, *_ = build_final_panels(bits, coupling=coupling, field=field, start=start)
        assert all(math.isfinite(y) for series in plot.series for y in series.y)


def test_quantities_match_hand_calculation():
    evaluate_quantity = build_context(CHAIN_FACTORS).evaluate_quantity
    weights = [20, 5, 2, 3, 8, 2, 4, 6]
    energy = -sum(weight / 50 * math.log(weight) for weight in weights)
    assert evaluate_quantity("entropy", ("m", "b")) == pytest.approx(
        -0.7 * math.log(0.7) - 0.3 * math.log(0.3)
    )
    assert evaluate_quantity("average_energy", ("m",)) == pytest.approx(energy)
    assert [
        evaluate_quantity(name, ("m",)) for name in ("entropy", "bethe_entropy", "bethe_free_energy")
    ] == pytest.approx([energy + math.log(50), energy + math.log(50), -math.log(50)])


@pytest.mark.parametrize(
    "exercise_type", ["entropy", "gibbs-free-energy", "bethe-entropy", "bethe-free-energy"]
)
def test_exercises_handle_zeros_evidence_and_loops(exercise_type):
    context = build_context({"ba": [[5, 0], [2, 3]], "bc": [[4, 1], [2, 3]], "ac": [[1, 2], [6, 3]]}, c=1)
    for seed in "abcde":
        problem = Block.subclasses_by_type[exercise_type](id="x", model="m").generate_problem(context, seed)
        assert problem.answer_key.right == pytest.approx(dict(solver(exercise_type)(problem))[None])
