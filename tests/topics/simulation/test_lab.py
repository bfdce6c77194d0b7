"""The error-rate lab's controls keep its counts."""

import json
import zlib
from base64 import urlsafe_b64encode
from textwrap import dedent

import pytest

from factortutor.course.course import load_course
from factortutor.figures.panels import Button, TablePanel

LESSON = """
    title: A lab
    models:
      triple: {kind: code, matrix: [110, 011]}
    blocks:
      - type: lab
        id: lab
        links:
          - {kind: ldpc, name: Noisy, model: triple}
          - {kind: ldpc, name: Min-sum, model: triple, decoder: min-sum}
          - {kind: ldpc, name: Erased, model: triple, channel: bec}
        points: {from: 0, to: 1, step: 1}
        probabilities: {from: 0.4, to: 0.5, step: 0.1}
"""


class LabSession:
    """One student's lab. Its state passes through a token after every action, as it does in a browser."""

    def __init__(self, lesson, token=""):
        self.figure, self.context, self.token = lesson.figures["lab"], lesson.context, token

    @property
    def scene(self):
        return self.figure.build_scene(self.context, self.figure.parse_state(self.token))

    def apply_action(self, *action):
        """Apply `action`, and run any simulation that it starts to the end."""
        while action:
            self.token = self.figure.handle_action(
                self.context, self.figure.parse_state(self.token), 0, action
            ).state.to_token()
            action = self.scene.polling_action
        return self

    def press_button(self, label):
        controls = [*self.scene.controls, *self.scene.extra_controls]
        (button,) = [
            control for control in controls if isinstance(control, Button) and control.label == label
        ]
        return self.apply_action(*button.action)

    def get_counts(self):
        return [
            row.cells
            for panel in self.scene.detail_panels
            if isinstance(panel, TablePanel)
            for row in panel.rows
        ]


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    (directory / "lesson.yaml").write_text(dedent(LESSON))
    lesson = load_course(directory).sources["lesson"].lesson
    # Compile first, because compilation would count towards a run's time limit.
    lesson.figures["lab"].compile_kernels(lesson.context)
    return lesson


def test_each_channel_keeps_counts_and_curve_selection(lesson):
    lab = LabSession(lesson).press_button("Min-sum").press_button("Start")
    gaussian_counts = lab.get_counts()
    erasure_counts = lab.apply_action("set", "measure", "erasure").press_button("Start").get_counts()
    assert [row[0] for row in gaussian_counts + erasure_counts] == ["Noisy"] * 2 + ["Erased"] * 2
    assert lab.apply_action("set", "measure", "ebn0").get_counts() == gaussian_counts
    assert lab.apply_action("set", "measure", "erasure").get_counts() == erasure_counts


def test_changing_error_target_keeps_counts(lesson):
    lab = LabSession(lesson).press_button("Start")
    counts = lab.get_counts()
    assert [row[3] for row in counts] == ["30"] * 4
    for target in ("10", "100", "30"):
        assert lab.apply_action("set", "frame_errors", target).get_counts() == counts


def test_raised_error_target_matches_single_run(lesson):
    single_run = LabSession(lesson).apply_action("set", "frame_errors", "5000").press_button("Start")
    lab = LabSession(lesson).press_button("Start")
    for target in ("100", "5000"):  # 5,000 errors span several batches
        lab.apply_action("set", "frame_errors", target).press_button("Continue")
    assert lab.get_counts() == single_run.get_counts()
    assert [row[3] for row in lab.get_counts()] == ["5,000"] * 4


def test_new_noise_replaces_only_visible_curves_and_can_be_undone(lesson):
    lab = LabSession(lesson).apply_action("set", "measure", "erasure").press_button("Start")
    erasure_counts = lab.get_counts()
    first_run = lab.apply_action("set", "measure", "ebn0").press_button("Start").get_counts()
    second_run = lab.press_button("Min-sum").press_button("New noise").press_button("Min-sum").get_counts()
    assert second_run[:2] != first_run[:2]
    assert second_run[2:] == first_run[2:]
    assert lab.press_button("Swap with the previous run").get_counts() == first_run
    assert lab.press_button("Swap with the previous run").get_counts() == second_run
    assert lab.apply_action("set", "measure", "erasure").get_counts() == erasure_counts


def test_token_without_per_channel_fields_is_compatible(lesson):
    state = {
        "hidden": [0],
        "frame_errors": 10,
        "counts": {"0:0": [1, 90, 10, 10, 10], "1:1": [1, 200, 10, 10, 10]},
    }
    lab = LabSession(lesson, "1" + urlsafe_b64encode(zlib.compress(json.dumps(state).encode())).decode())
    assert lab.get_counts() == [["Min-sum", "1", "200", "10", "10"]]
