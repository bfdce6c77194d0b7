"""Gaussian models in lessons: the stepper, the sparsity figure, and the blocks that reject them."""

import pytest
import yaml

from factortutor.common.errors import InputError
from factortutor.course.checking import check_path
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.figures.panels import BeliefsPanel, NotePanel, TablePanel
from factortutor.figures.plot import PlotPanel
from factortutor.markup.blocks import Block

LESSON = load_course(BUNDLED_COURSE_DIRECTORY).sources["gaussian-messages"].lesson
LINEAR = {"kind": "linear", "H": [[1, 0], [3, 2]], "y": [2, 7], "noise": 1, "prior": {"variance": 1}}
GAUSSIAN_BLOCK_TYPES = {"graph", "stepper", "gaussian-message", "gaussian-belief"}


def build_final_panels(name, *actions):
    figure = LESSON.figures[name]
    state = figure.parse_state("")
    for action in actions:
        state = figure.handle_action(LESSON.context, state, 0, action).state
    scene = figure.build_scene(LESSON.context, state)
    return [*scene.detail_panels, *scene.build_frame(scene.step_count or 0).panels]


def get_last_panel(panel_type, panels):
    return [panel for panel in panels if isinstance(panel, panel_type)][-1]


def collect_diagnostics(tmp_path, model, block):
    (tmp_path / "a.yaml").write_text(
        yaml.safe_dump({"title": "T", "models": {"m": model}, "blocks": [block]})
    )
    return " ".join(map(str, check_path(tmp_path, variant_count=2)[0]))


def test_factor_edit_updates_belief_and_exact_marginal():
    (row,) = get_last_panel(BeliefsPanel, build_final_panels("bells", ("table", "f1", "1", "-3", "2"))).rows
    assert row.values == row.exact == ["0.5000", "0.2000"]  # (0 − 3/2 + 4) / 5, and 1/5


def test_density_plot_axis_names_variable_with_subscript():
    assert get_last_panel(PlotPanel, build_final_panels("tree-run")).x.label in {"Value of x₁", "Value of x₂"}


def test_divergence_contradiction_and_improper_posterior_are_reported():
    assert get_last_panel(NotePanel, build_final_panels("runaway")).title == "Diverging."
    assert (
        get_last_panel(NotePanel, build_final_panels("runaway", ("set", "schedule", "sequential"))).title
        == "Converged."
    )
    contradictory = build_final_panels(
        "bells", ("table", "f1", "1", "3", "0"), ("table", "f2", "2", "2", "0")
    )
    assert "contradict" in get_last_panel(BeliefsPanel, contradictory).warning
    improper = build_final_panels(
        "tree-run", ("table", "g2", "0", "0", "1"), ("table", "f2", "3", "0", "7", "1")
    )
    assert "nothing pins down x2" in get_last_panel(BeliefsPanel, improper).warning


@pytest.mark.parametrize(
    "action", [("table", "f1", "1", "3", "-1"), ("table", "f1", "1"), ("merge", "f1", "f2")]
)
def test_invalid_edit_is_rejected(action):
    with pytest.raises(InputError):
        build_final_panels("bells", action)


def test_dense_matrix_has_nine_loops_and_exponential_cost():
    panels = build_final_panels("pattern", ("pattern", "Dense"))
    assert get_last_panel(TablePanel, panels).footer[0].cells == ["Total", f"{4 * 16**4:,}", "16"]
    assert "16 edges and 9 loops" in get_last_panel(NotePanel, panels).lines[0]
    assert (
        "No sample depends on $x_4$."
        in get_last_panel(NotePanel, build_final_panels("pattern", ("switch", "3", "3"))).lines
    )


@pytest.mark.parametrize(
    "block_type", [name for name, block in Block.subclasses_by_type.items() if "model" in block.model_fields]
)
def test_block_accepts_gaussian_model_or_reports_diagnostic(block_type, tmp_path):
    diagnostics = collect_diagnostics(tmp_path, LINEAR, {"type": block_type, "id": "b", "model": "m"})
    assert bool(diagnostics) != (block_type in GAUSSIAN_BLOCK_TYPES), diagnostics


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"H": [[1, 0], [3]]}, "same length"),
        ({"H": [[0, 0], [3, 2]]}, "all zeros"),
        ({"y": [1, 2, 3]}, "one number for each"),
        ({"noise": -1}, "negative variance"),
        ({"noise": 1e200}, "Rescale"),
        ({"observed": {"x1": [1, 2]}}, "1 finite number"),
    ],
)
def test_invalid_model_reports_cause(change, message, tmp_path):
    assert message in collect_diagnostics(tmp_path, LINEAR | change, {"type": "graph", "model": "m"})


def test_compute_mode_grades_messages_and_identifies_mistake():
    figure, context = LESSON.figures["tree-run"], LESSON.context
    state, step = figure.handle_action(context, figure.parse_state(""), 0, ("set", "mode", "compute"))[:2]

    def apply_action(*action):
        nonlocal state, step
        state, step, graded_attempt = figure.handle_action(context, state, step, action)
        figure.build_scene(context, state).build_frame(step)
        return graded_attempt

    for sender, recipient, *answer in [("g1", "x1"), ("f1", "x1", "2", "1"), ("x1", "f2"), ("f2", "x2")]:
        apply_action("send", sender, recipient)
        apply_action("check", *answer)
    apply_action("send", "g2", "x2")
    apply_action("check", "0", "1")
    apply_action("send", "x2", "f2")
    apply_action("check", "0", "1")
    apply_action("send", "f2", "x1")  # 3 x1 = 7 − 2 x2 − w, whose variance is 4 + 1
    assert apply_action("check", "7/3", "3/3").grading_result.mistake_id == "did-not-square-the-gain"
    assert apply_action("check", "7/3", "5/9").grading_result.correct
    assert step == 7


def test_number_exercise_revision_depends_on_gaussian_model(tmp_path):
    def compute_revision(noise):
        block = {"type": "number", "id": "q", "prompt": "The mean?", "answer": "posterior_mean(m, x1)"}
        assert not collect_diagnostics(tmp_path, LINEAR | {"noise": noise}, block)
        return load_course(tmp_path).sources["a"].lesson.revisions["q"]

    assert compute_revision(1) == compute_revision(1) != compute_revision(2)
