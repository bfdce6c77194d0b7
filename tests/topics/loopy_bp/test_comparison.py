from itertools import combinations

import pytest

from factortutor.exercises.context import EvaluationContext
from factortutor.formats.files import load
from factortutor.models.base import ModelSettings
from factortutor.models.model import DiscreteModel
from factortutor.topics.loopy_bp.figures.comparison import ComparisonFigure, ComparisonState
from tests.oracle import create_binary_model, solve_by_enumeration


def build_scene(graph, **state):
    return ComparisonFigure(model="m").build_scene(
        EvaluationContext({"m": DiscreteModel(ModelSettings(), graph)}), ComparisonState(**state)
    )


def get_summary(scene):
    return {row.cells[0]: row.cells[1:] for row in scene.main_panels[0].rows}


@pytest.mark.parametrize("network", ["alarm", "insurance", "win95pts", "hepar2"])
@pytest.mark.slow
def test_generalized_bp_converges_and_is_no_worse_than_bp_on_reference_networks(shared_directory, network):
    summary = get_summary(build_scene(load(shared_directory / f"reference/bif/{network}.bif")))
    outcome, _, error = summary["Generalized BP"]
    assert outcome.startswith("converged")
    assert float(error) <= float(summary["Belief propagation"][-1])


def test_unconverged_method_shows_no_numbers():
    graph = create_binary_model(
        {"a": [2, 1]} | {a + b: [[1, 9], [9, 1]] for a, b in combinations("abcdef", 2)}
    )
    scene = build_scene(graph)
    assert get_summary(scene)["Belief propagation"][1:] == ["no answer", "no answer"]
    warning, marginals = scene.detail_panels
    assert warning.lines == ["Belief propagation did not converge, so it gives no answer."]
    assert marginals.header == ["State", "Exact", "Generalized BP"]
    expected = [f"{p:.4f}" for marginal in solve_by_enumeration(graph)[1].values() for p in marginal]
    assert [row.cells[-1] for row in marginals.rows] == expected
    assert "join graph" in scene.help


def test_both_methods_converge_on_ring_at_max_damping():
    scene = build_scene(create_binary_model(dict.fromkeys(["ab", "bc", "ca"], ((3, 1), (1, 2)))), damping=0.9)
    assert scene.detail_panels[0].rows[0].cells[1:] == ["0.7000", "0.7236", "0.7000"]
