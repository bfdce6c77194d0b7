"""The actions of the region builder, and the validation of its exercises."""

import pytest
from pydantic import ValidationError

from factortutor.common.errors import InputError
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.exercises.context import EvaluationContext
from factortutor.figures.panels import DerivationPanel, NotePanel
from factortutor.models.base import ModelSettings
from factortutor.models.model import DiscreteModel
from factortutor.topics.generalized_bp.exercises.regions import CountingNumbersExercise
from factortutor.topics.generalized_bp.figures.regions import RegionBuilderFigure, RegionBuilderState
from tests.oracle import create_random_model

MAKE_SQUARE_ACTIONS = [
    ("select", "f14"),
    ("select", "f25"),
    ("make",),
    ("select", "f25"),
    ("select", "f36"),
    ("make",),
]


@pytest.fixture(scope="module")
def lesson():
    return load_course(BUNDLED_COURSE_DIRECTORY).sources["generalized-bp"].lesson


def apply_actions(lesson, name, *actions):
    figure, state, step = lesson.figures[name], RegionBuilderState(), 0
    for action in actions:
        state, step, _ = figure.handle_action(
            lesson.context, figure.parse_state(state.to_token()), step, action
        )
    return figure.build_scene(lesson.context, state)


def get_closing_note(scene):
    return [panel for panel in scene.build_frame(scene.step_count).panels if isinstance(panel, NotePanel)][-1]


def test_square_regions_are_exact_on_ladder(lesson):
    assert "0.0000" not in get_closing_note(apply_actions(lesson, "build")).lines[0]
    scene = apply_actions(lesson, "build", *MAKE_SQUARE_ACTIONS)
    assert list(scene.main_panels[1].counting_number_labels.values()) == ["+1", "+1", "-1"]
    assert "0.0000" in get_closing_note(scene).lines[0]


def test_removing_overlap_reports_miscounted_nodes(lesson):
    removal = [*MAKE_SQUARE_ACTIONS, ("open", "R3"), ("remove",)]
    scene = apply_actions(lesson, "build", *removal)
    assert scene.detail_panels[1].lines == [
        f"${node}$ is counted $1 + 1 = 2$ times." for node in ("x_{2}", "x_{5}", "f_{25}")
    ]
    assert scene.build_frame(0).panels[0].nodes == dict.fromkeys(["x2", "x5", "f25"], "wrong")
    assert apply_actions(lesson, "build", *removal, ("restore",)).detail_panels[1].title == "Valid."


def test_removing_large_region_keeps_its_factors(lesson):
    scene = apply_actions(lesson, "build", *MAKE_SQUARE_ACTIONS, ("open", "R1"), ("remove",))
    assert list(scene.main_panels[1].counting_number_labels.values()).count("+1") == 4


def test_opened_region_highlights_belief_inputs(lesson):
    arrows = apply_actions(lesson, "page-regions", ("open", "R5")).build_frame(0).panels[0].arrows
    assert {arrow.sender + arrow.recipient for arrow in arrows if arrow.tag} == {
        "R1R5",
        "R3R5",
        "R6R9",
        "R7R9",
        "R8R9",
    }


def test_out_of_order_message_shows_division(lesson):
    overlay, derivation, *_ = (
        apply_actions(lesson, "page-regions", ("send", "R1", "R5")).build_frame(1).panels
    )
    assert isinstance(derivation, DerivationPanel)
    assert r"\frac" in derivation.rule
    assert all(r"\div" in entry.pieces[-1] for entry in derivation.entries)
    assert {(arrow.sender, arrow.tag) for arrow in overlay.arrows if arrow.tag} == {("R2", "1"), ("R7", "2")}


def test_menu_omits_methods_that_exceed_limits(lesson):
    assert list(apply_actions(lesson, "build").controls[0].options) == ["bethe", "loops", "junction", "own"]
    assert list(apply_actions(lesson, "hamming").controls[0].options) == [
        "clusters",
        "bethe",
        "junction",
        "own",
    ]


def test_undamped_run_reports_no_convergence(lesson):
    assert (
        get_closing_note(apply_actions(lesson, "page-regions", ("set", "damping", "0"))).title
        == "Not settled."
    )


@pytest.mark.parametrize(
    "actions",
    [
        [("select", "f12"), ("make",)],
        [("select", "nothing")],
        [("make",)],
        [("remove",)],
        [("open", "R99")],
        [("send", "R8", "R1")],
        [("set", "damping", "1")],
        [("set", "regions", "other")],
    ],
)
def test_invalid_action_is_rejected(lesson, actions):
    with pytest.raises(InputError):
        apply_actions(lesson, "build", *actions)


@pytest.mark.parametrize("fields", [{"left_out": (0,)}, {"opened": 39}, {"own": [["z"]], "regions": "own"}])
def test_stale_state_is_rejected(lesson, fields):
    with pytest.raises(InputError):
        lesson.figures["build"].build_scene(lesson.context, RegionBuilderState(**fields))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("regions", ["clusters", "bethe", "loops", "junction"])
def test_random_models_render_and_run(seed, regions):
    context = EvaluationContext(
        {"m": DiscreteModel(ModelSettings(), create_random_model(seed, loops=2, size=5))}
    )
    scene = RegionBuilderFigure(model="m", regions=regions).build_scene(context, RegionBuilderState(opened=0))
    assert scene.main_panels[1].json
    assert get_closing_note(scene).title or "probability zero" in get_closing_note(scene).lines[0]


def test_large_regions_require_fixed_model():
    with pytest.raises(ValidationError, match="needs a fixed model"):
        CountingNumbersExercise(id="x", vary=["graph"], large=[["x1", "x2"]])
