import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.exercises.context import EvaluationContext
from factortutor.topics.sum_product.figures.side_by_side import SideBySideFigure, SideBySideState
from tests import oracle
from tests.figures.test_exported_models import PAIR, load_model


@pytest.fixture(scope="module")
def lesson():
    return next(
        lesson for lesson in load_course(BUNDLED_COURSE_DIRECTORY).iter_lessons() if lesson.id == "one-engine"
    )


@pytest.fixture(scope="module")
def scene(lesson):
    return lesson.figures["four-graphs"].build_scene(lesson.context, SideBySideState())


def get_final_arrows(scene, model_index):
    """Return the arrows of the last step, whose values have four significant digits."""
    return scene.build_frame(scene.step_count).panels[model_index].overlay.arrows


def get_final_row(scene, model_index):
    return scene.build_frame(scene.step_count).panels[-1].rows[model_index]


def get_displayed_errors(scene, model_index):
    return [float(error.split()[1]) for error in get_final_row(scene, model_index).errors]


def compute_gaussian_beliefs(scene, model_index):
    precision, weighted = np.zeros(3), np.zeros(3)
    for arrow in get_final_arrows(scene, model_index):
        if arrow.recipient[0] == "x":
            mean, variance = (
                float(part.split()[1]) for part in arrow.value.replace("\u2212", "-").split(";")
            )
            precision[int(arrow.recipient[1]) - 1] += 1 / variance
            weighted[int(arrow.recipient[1]) - 1] += mean / variance
    return weighted / precision, 1 / precision


@pytest.mark.slow
def test_code_error_matches_enumeration(lesson, scene):
    llrs = dict.fromkeys((f"x{k}" for k in range(1, 7)), 0.0)
    for arrow in get_final_arrows(scene, 0):
        if arrow.recipient in llrs:
            llrs[arrow.recipient] += float(arrow.value.split()[-1].replace("\u2212", "-"))
    _, marginals = oracle.solve_by_enumeration(lesson.context.get_model("code").graph)
    max_error = max(abs(1 / (1 + np.exp(-llr)) - marginals[name][0]) for name, llr in llrs.items())
    assert max_error > 0.05
    assert get_displayed_errors(scene, 0) == pytest.approx([max_error], abs=1e-3)
    assert get_final_row(scene, 0)[1:3] == ("1 loop", "converged")


def test_isi_beliefs_match_enumeration(lesson, scene):
    _, marginals = oracle.solve_by_enumeration(lesson.context.get_model("echo").graph)
    messages = {arrow.recipient: arrow.value for arrow in get_final_arrows(scene, 1)}
    for bit in ("u1", "u2", "u3"):
        message = np.array(messages[bit].strip("()").split(", "), float)
        assert message / message.sum() == pytest.approx(marginals[bit], abs=1e-3)
    assert (get_displayed_errors(scene, 1), get_final_row(scene, 1)[1:3]) == ([0], ("tree", "done"))


def test_mimo_means_are_exact_and_variances_are_not(scene):
    h = np.array([[1, 0.5, -0.3], [0.4, 1, 0.5], [-0.2, 0.6, 1], [0.5, 0.3, 0.4]])
    covariance = np.linalg.inv(np.eye(3) + h.T @ h / 0.5)
    means, variances = compute_gaussian_beliefs(scene, 2)
    assert means == pytest.approx(covariance @ h.T @ [0.4, -0.3, 0.5, 0.8] / 0.5, abs=1e-3)
    max_error = np.abs(variances - covariance.diagonal()).max()
    assert max_error > 0.05
    assert get_displayed_errors(scene, 2) == pytest.approx([0, max_error], abs=1e-3)


def test_tracker_moments_match_dense_solution(scene):
    prior = 0.8 ** np.abs(np.subtract.outer(range(3), range(3)))
    covariance = np.linalg.inv(np.linalg.inv(prior) + np.eye(3) / 0.25)
    means, variances = compute_gaussian_beliefs(scene, 3)
    assert means == pytest.approx(covariance @ [1, 1.5, 0.6] / 0.25, abs=1e-3)
    assert variances == pytest.approx(covariance.diagonal(), abs=1e-3)
    assert get_displayed_errors(scene, 3) == [0, 0]


def test_step_advances_each_unfinished_run(scene):
    def count_current_arrows(step):
        panels = scene.build_frame(step).panels[:4]
        return [sum(arrow.style == "current" for arrow in panel.overlay.arrows) for panel in panels]

    # The tracker has 8 edges, the ISI channel 9, and the others 15.
    assert [count_current_arrows(step) for step in (0, 16, 17, 19)] == [
        [0] * 4,
        [1] * 4,
        [1, 1, 1, 0],
        [1, 0, 1, 0],
    ]
    assert scene.iteration_end_steps[:2] == [30, 60]


def test_improper_model_is_rejected_with_key_path():
    improper = {"kind": "linear", "H": [[1, 1]], "y": [1], "noise": 1}
    figure = SideBySideFigure(models={"Pair": "pair", "Loose": "loose"})
    with pytest.raises(InputError, match="Add a prior") as raised:
        figure.build_scene(
            EvaluationContext({"pair": load_model(PAIR), "loose": load_model(improper)}), SideBySideState()
        )
    assert raised.value.key_path == ("models", "Loose")


def test_variable_click_opens_belief_of_its_model(lesson, scene):
    figure = lesson.figures["four-graphs"]
    state, step, _ = figure.handle_action(
        lesson.context, SideBySideState(), scene.step_count, ("open", "2", "x2")
    )
    *_, detail, _ = figure.build_scene(lesson.context, state).build_frame(step).panels
    derivation, beliefs = detail.panels
    assert (detail.title, derivation.title) == ("MIMO link", "The belief at $x_{2}$")
    displayed = [[float(value) for value in row.values] for row in beliefs.rows]
    assert np.transpose(displayed) == pytest.approx(np.array(compute_gaussian_beliefs(scene, 2)), abs=1e-3)
    assert "MIMO link" in figure.export_model(lesson.context, state).remark
