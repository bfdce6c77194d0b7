import pytest
from pydantic import ValidationError

from factortutor.common.errors import InputError
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.formats.files import load
from factortutor.markup.diagnostics import FileError
from factortutor.topics.factor_graphs.figures.views import ViewsFigure
from factortutor.topics.loopy_bp.figures.denoise import DenoiseFigure

LESSON = load_course(BUNDLED_COURSE_DIRECTORY).sources["networks-and-evidence"].lesson


def build_scene_after_actions(figure, *actions):
    state = figure.parse_state("")
    for action in actions:
        state = figure.handle_action(LESSON.context, state, 0, action).state
    return figure.build_scene(LESSON.context, figure.parse_state(state.to_token()))


@pytest.mark.parametrize(
    ("clamps", "expected_posterior"),
    [
        ([], 0.2),
        ([("u", "1")], 0.2),
        ([("y", "1")], 0.166 / 0.39),
        ([("y", "1"), ("u", "1")], 0.18 / 0.74),
        ([("y", "1"), ("u", "1"), ("y", "")], 0.2),
    ],
)
def test_clamping_shows_explaining_away_without_changing_layout(clamps, expected_posterior):
    scene = build_scene_after_actions(ViewsFigure(model="radio"), *(("clamp", *clamp) for clamp in clamps))
    assert scene.detail_panels[-1].rows["x"][1] == ("1", f"{expected_posterior:.4f}", "0.2000")
    assert {panel.bounding_box for panel in scene.main_panels} == {
        build_scene_after_actions(ViewsFigure(model="radio")).main_panels[0].bounding_box
    }


def test_selected_factor_is_highlighted_in_all_three_views():
    network, field, factors = build_scene_after_actions(
        ViewsFigure(model="radio"), ("set", "node", "p_y")
    ).main_panels
    assert network.overlay.nodes == {"x": "near", "u": "near", "y": "focus"}
    assert sorted(map(sorted, field.overlay.edges)) == [["u", "x"], ["u", "y"], ["x", "y"]]
    assert [edge[:2] for edge in field.edges if edge.style == "added"] == [("x", "u")]
    assert factors.overlay.nodes == dict.fromkeys("xuy", "near") | {"p_y": "focus"}


def test_impossible_evidence_warns_and_markov_field_omits_network_view():
    scene = build_scene_after_actions(
        ViewsFigure(model="check"), *(("clamp", name, "1") for name in ("x1", "x2", "x3"))
    )
    assert "probability zero" in scene.detail_panels[-1].warning
    assert [panel.title for panel in scene.main_panels] == ["Markov random field", "Factor graph"]


@pytest.mark.parametrize("action", [("clamp", "w", "1"), ("clamp", "x", "7"), ("set", "node", "w")])
def test_views_rejects_unknown_name(action):
    with pytest.raises(InputError):
        build_scene_after_actions(ViewsFigure(model="radio"), action)


def test_denoising_errors_are_lowest_at_moderate_coupling():
    def count_errors(coupling):
        scene = build_scene_after_actions(LESSON.figures["cleaning"], ("set", "coupling", coupling))
        return sum(cell.style == "wrong" for row in scene.main_panels[-1].rows for cell in row)

    assert count_errors("0.7") < count_errors("0") < count_errors("2")


@pytest.mark.parametrize("image", ["", "X.\nX", "01", "X\n" * 9, "X" * 17])
def test_denoise_rejects_invalid_image(image):
    with pytest.raises(ValidationError, match="image"):
        DenoiseFigure(image=image)


@pytest.mark.parametrize(
    ("kind", "factor", "expected_message"),
    [
        ("bayesian-network", "{of: b, given: [a], kind: equality}", "round in a circle"),
        ("bayesian-network", "{of: a, table: [0.5, 0.5]}", "both distributions of 'a'"),
        ("bayesian-network", "{over: [b], table: [1, 2]}", "In place of `over`"),
        ("markov-field\nedges: []", "{over: [b], table: [1, 2]}", "not on a clique"),
    ],
)
def test_invalid_model_file_reports_cause(write_course_file, kind, factor, expected_message):
    factors = f"factors:\n  f: {{of: a, given: [b], kind: equality}}\n  g: {factor}\n"
    with pytest.raises(FileError, match=expected_message):
        load(write_course_file(f"kind: {kind}\nvariables: {{a: [0, 1], b: [0, 1]}}\n{factors}"))
