"""Tests of the loop lab, the computation tree and the loopy message exercise."""

from decimal import Decimal
from itertools import combinations

import pytest

from factortutor.common.errors import InputError
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.engine.bp.iteration import build_flooding_order
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.exercises.context import EvaluationContext
from factortutor.figures.panels import TablePanel
from factortutor.markup.blocks import Block
from factortutor.markup.formula import Formula
from tests.exercises.reference_solvers import solver
from tests.exercises.reference_solvers.graphs import flooding
from tests.oracle import solve_by_enumeration

LOOP_LAB_SETTINGS = {
    "type": "loop-lab",
    "model": "users",
    "coupling": "J",
    "range": {"from": -1, "to": 1, "step": 0.1},
}


@pytest.fixture(scope="module")
def lesson():
    return load_course(BUNDLED_COURSE_DIRECTORY).sources["loopy-bp"].lesson


def parse_block(settings):
    return Block.subclasses_by_type[settings["type"]].model_validate(settings)


def build_scene(lesson, name, **state):
    figure = lesson.figures[name]
    return figure.build_scene(lesson.context, figure.state_class(**state))


def run_loop_lab(lesson, name, **state):
    """Return the status, the belief at each iteration and the exact marginal."""
    scene = build_scene(lesson, name, **state)
    beliefs, exact = scene.main_panels[0].series
    return scene.build_frame(0).status, beliefs.y, exact.y[0]


def test_strong_coupling_converges_to_inexact_belief(lesson):
    status, beliefs, exact = run_loop_lab(lesson, "coupling-lab", coupling=1)
    graph = lesson.context.get_model("tight").graph
    assert status.startswith("Converged")
    assert exact == pytest.approx(solve_by_enumeration(graph)[1]["x2"][0])
    assert beliefs[-1] - exact > 0.45


def test_strong_coupling_has_second_stable_fixed_point(lesson):
    algorithm = BeliefPropagation(lesson.context.get_model("tight").graph, normalize=True)
    messages = dict.fromkeys(algorithm.directed_edges, (Decimal("0.1"), Decimal("0.9")))
    for edge in build_flooding_order(algorithm.graph) * 60:
        messages[edge] = algorithm.compute_message(messages, edge)
    assert algorithm.compute_belief(messages, "x2")[0] < 0.02


def test_weak_coupling_matches_reference_flooding(lesson):
    reference_belief = flooding(lesson.context.get_model("users").graph, "x3")
    assert run_loop_lab(lesson, "oscillation-lab", variable="x3")[1][-1] == pytest.approx(
        reference_belief[0] / reference_belief.sum(), abs=1e-4
    )


def test_zero_coupling_gives_exact_beliefs(lesson):
    assert build_scene(lesson, "coupling-lab", coupling=0).build_frame(0).panels[0].tone == "good"


def test_negative_coupling_oscillates_with_period_two(lesson):
    status, beliefs, _ = run_loop_lab(lesson, "oscillation-lab", coupling=-0.8)
    assert status == "Oscillating after 80 rounds"
    assert max(beliefs[-1], beliefs[-3]) < 0.1 < 0.9 < min(beliefs[-2], beliefs[-4])


def test_convergent_damping_and_schedules_reach_same_fixed_point(lesson):
    convergent_states = [
        {"damping": 0.3},
        {"damping": 0.5},
        {"damping": 0.7},
        {"schedule": "random"},
        {"schedule": "residual"},
    ]
    runs = [run_loop_lab(lesson, "schedule-lab", **state) for state in convergent_states]
    assert all(status.startswith("Converged") for status, _, _ in runs)
    assert [beliefs[-1] for _, beliefs, _ in runs] == pytest.approx([runs[0][1][-1]] * 5, abs=1e-4)


@pytest.mark.parametrize(
    ("state", "outcome"),
    [
        ({"damping": 0.1}, "Oscillating"),
        ({"schedule": "sequential"}, "Oscillating"),
        ({"damping": 0.95}, "Out of"),
    ],
)
def test_other_damping_and_schedules_do_not_converge(lesson, state, outcome):
    assert run_loop_lab(lesson, "schedule-lab", **state)[0].startswith(outcome)


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        (LOOP_LAB_SETTINGS | {"coupling": "K"}, "no constant 'K'"),
        (LOOP_LAB_SETTINGS | {"range": {"from": 0, "to": 1}}, "model's own J = -0.3"),
        (LOOP_LAB_SETTINGS | {"range": {"from": -1, "to": 1, "step": 0.25}}, "model's own J = -0.3"),
        (
            LOOP_LAB_SETTINGS | {"model": "echo", "coupling": "a", "range": {"from": -1, "to": 5}},
            "fails at a = -1",
        ),
        (LOOP_LAB_SETTINGS | {"variable": "g1"}, "no variable 'g1'"),
        (LOOP_LAB_SETTINGS | {"state": "0"}, "no state"),
        (LOOP_LAB_SETTINGS | {"rounds": 500}, "fewer rounds"),
        ({"type": "computation-tree", "model": "users", "root": "g1"}, "no variable 'g1'"),
        ({"type": "computation-tree", "model": "users", "follow": "g9"}, "no node 'g9'"),
    ],
)
def test_invalid_figure_settings_report_cause(lesson, settings, expected_message):
    figure = parse_block(settings)
    with pytest.raises(InputError, match=expected_message):
        figure.build_scene(lesson.context, figure.state_class())


def test_coupling_outside_slider_range_is_rejected(lesson):
    with pytest.raises(InputError, match="does not fit"):
        build_scene(lesson, "coupling-lab", coupling=1e300)


@pytest.mark.parametrize("root", ["x1", "x2", "x3", "x4"])
def test_tree_marginal_equals_belief_and_layout_is_stable(lesson, root):
    scene = build_scene(lesson, "unrolling", root=root)
    first, last = scene.build_frame(1).panels[1], scene.build_frame(scene.step_count).panels[1]
    (table,) = (
        panel for panel in scene.build_frame(scene.step_count).panels if isinstance(panel, TablePanel)
    )
    assert all(row.cells[2] == row.cells[3] for row in table.rows)
    assert first.positions == last.positions
    assert min(abs(a - b) for a, b in combinations(last.positions.values(), 2)) > 0.5


def test_copy_count_equals_number_of_paths_to_evidence(lesson):
    """From x1: by x2; by x3 and x2; and by x3, x4 and x2."""
    scene = build_scene(lesson, "unrolling")
    highlighted_counts = [
        list(scene.build_frame(k).panels[1].overlay.nodes.values()).count("focus") for k in range(5)
    ]
    assert highlighted_counts == [0, 0, 1, 2, 3]


def test_tree_stops_at_node_limit_with_note(lesson):
    """With four coupled symbols the iterations add 7, 15, 30 and 60 nodes to the root."""
    figure = parse_block({"type": "computation-tree", "model": "users", "rounds": 12})
    scene = figure.build_scene(lesson.context, figure.state_class())
    assert (scene.step_count, len(scene.build_frame(3).panels[1].nodes)) == (3, 53)
    assert "past 80 nodes" in scene.build_frame(3).panels[-1].lines[-1]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("message_after(triangle, 1, f12, x2, 0)", 6 / 10),
        ("message_after(triangle, 2, f12, x2, 0)", 47 / 62),
        ("belief_after(triangle, 1, x1, 0)", 3 * 6 * 6 / (3 * 6 * 6 + 4 * 4)),
        ("copies(triangle, 30, x2, g1)", 20),
    ],
)
def test_quantities_match_hand_calculation(lesson, formula, value):
    assert lesson.context.evaluate_scalar(Formula.parse(formula)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("formula", "expected_message"),
    [("belief_after(triangle, 0, x1, 0)", "from 1 to 100"), ("copies(users, 100, x1, g1)", "20,000 nodes")],
)
def test_quantities_reject_out_of_range_arguments(lesson, formula, expected_message):
    with pytest.raises(InputError, match=expected_message):
        lesson.context.evaluate_scalar(Formula.parse(formula))


@pytest.mark.parametrize(
    ("settings", "answer", "mistake"),
    [
        ({"round": 1}, [6, 4], None),
        ({"round": 1}, [3 * 5 + 1, 3 + 3], "started-from-the-prior"),
        ({"round": 1}, [0, 0], "started-from-zeros"),
        ({"round": 1, "damping": 0.25}, [0.575, 0.425], None),
        ({"round": 1, "damping": 0.25}, [0.525, 0.475], "swapped-the-damping-weights"),
        ({"round": 2}, [47, 15], None),
        ({"round": 2}, [27 * 5 + 4, 27 + 4 * 3], "included-own-message"),
    ],
)
def test_loopy_message_grading_matches_hand_calculation(lesson, settings, answer, mistake):
    exercise = parse_block(
        {"type": "loopy-message", "id": "m", "model": "triangle", "from": "f12", "to": "x2"} | settings
    )
    result = exercise.generate_problem(lesson.context, "").answer_key.grade_answer(
        [str(value) for value in answer]
    )
    assert (result.correct, result.mistake_id) == (mistake is None, mistake)


@pytest.mark.parametrize(
    "settings",
    [
        {"round": 1, "sent_by": "variable"},
        {"round": 3, "sent_by": "variable"},
        {"round": 3, "rule": "max"},
        {"round": 1, "damping": 0.3},
        {"round": 4, "damping": 0.5},
    ],
)
@pytest.mark.slow
def test_reference_solver_solves_generated_loopy_messages(settings):
    exercise = parse_block({"type": "loopy-message", "id": "m", "vary": ["graph", "evidence"]} | settings)
    for seed in range(4):
        problem = exercise.generate_problem(EvaluationContext(), str(seed))
        _, answer = next(solver("loopy-message")(problem))
        assert problem.answer_key.grade_answer([f"{value:.4g}" for value in answer]).correct


def test_damping_variable_message_is_rejected(lesson):
    settings = {
        "type": "loopy-message",
        "id": "m",
        "model": "triangle",
        "from": "x1",
        "to": "f12",
        "damping": 0.2,
    }
    with pytest.raises(InputError, match="Only a factor's"):
        parse_block(settings).generate_problem(lesson.context, "")
