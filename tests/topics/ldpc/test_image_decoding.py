import math
import re

import numpy as np
import pytest

from factortutor.course.course import load_course
from factortutor.figures.raster import HIGHLIGHTED_PIXEL
from factortutor.telecom.codes import ParityCode
from factortutor.telecom.link.monte_carlo import ErrorCounts
from factortutor.telecom.link.transfer import transmit_message
from factortutor.topics.simulation.figures.error_rates import (
    ErrorRateCurve,
    build_error_rate_plot,
    build_x_axis,
    compute_capacity_limit,
)

LESSON = """
    title: A picture
    models:
      code: {kind: code, CODE}
    blocks:
      - {type: picture, id: boat, model: code}
"""
LONG_CODE = "regular: {n: 1536, dv: 3, dc: 6}, seed: 1"


@pytest.fixture
def build_scene(write_course_file, course_directory):
    def build(code, **state):
        write_course_file(LESSON.replace("CODE", code))
        lesson = load_course(course_directory).sources["lesson"].lesson
        figure = lesson.figures["boat"]
        return figure.build_scene(lesson.context, figure.state_class(**state))

    return build


def count_highlighted_pixels(raster):
    return raster.pixels.count(HIGHLIGHTED_PIXEL)


def test_channel_error_rate_matches_q_function(build_scene):
    _, received, decisions, _ = build_scene(LONG_CODE, ebn0=2).build_frame(0).panels
    assert count_highlighted_pixels(received) / 6144 == pytest.approx(
        0.5 * math.erfc(math.sqrt(0.5 * 10**0.2)), abs=0.012
    )
    assert decisions.pixels == received.pixels
    assert received.note == f"{count_highlighted_pixels(received)} wrong pixels"


def test_decoding_starts_only_on_request(build_scene):
    assert (build_scene(LONG_CODE).step_count, build_scene(LONG_CODE).polling_action) == (None, ())
    assert build_scene(LONG_CODE, phase="waiting").polling_action


@pytest.mark.parametrize("schedule", ["flooding", "layered"])
@pytest.mark.parametrize("rule", ["sum-product", "min-sum", "scaled", "offset"])
def test_last_step_is_first_error_free_iteration(build_scene, rule, schedule):
    scene = build_scene(LONG_CODE, phase="decoding", ebn0=3, rule=rule, schedule=schedule)
    status, (original, _, decisions, note) = scene.build_frame(scene.step_count)
    assert status.endswith(": 0 wrong bits, 0 unsatisfied checks")
    assert (decisions.pixels, note.tone) == (original.pixels, "good")
    assert " 0 unsatisfied" not in scene.build_frame(scene.step_count - 1).status


def test_decoding_fails_below_shannon_limit(build_scene):
    scene = build_scene(LONG_CODE, phase="decoding", ebn0=-1)
    *_, decisions, note = scene.build_frame(scene.step_count).panels
    assert (scene.step_count, "out of iterations" in note.lines[0]) == (40, True)
    assert count_highlighted_pixels(decisions) > 500


def test_repetition_code_undetected_errors_match_uncoded_rate(build_scene):
    scene = build_scene("matrix: [11]", phase="decoding", ebn0=0)
    *_, decisions, note = scene.build_frame(1).panels
    assert count_highlighted_pixels(decisions) / 6144 == pytest.approx(0.0786, abs=0.012)  # Q(√2)
    assert re.search(rf"wrong codeword in {count_highlighted_pixels(decisions)} frames", note.lines[0])


def test_decoding_summary_matches_manual_count():
    transmission = transmit_message(
        ParityCode.of_matrix([[1, 1, 0], [0, 1, 1]]), np.array([1, 0, 0], np.uint8), 2, 0
    )
    summary = transmission.summarize_decisions(np.array([[1, 1, 1], [0, 1, 0], [1, 1, 1]], np.uint8))
    assert (summary.message.tolist(), *summary[1:]) == ([1, 0, 1], 4, 2, 1, 1)


@pytest.mark.parametrize(
    ("code", "expected_message"),
    [
        ("matrix: [10, 01]", "no information"),
        ("regular: {n: 9000, dv: 3, dc: 6}", "25,000 ones"),
        ("regular: {n: 400, dv: 9, dc: 10}", "200,000 edges"),
    ],
)
def test_unsupported_code_is_rejected(write_course_file, course_directory, code, expected_message):
    write_course_file(LESSON.replace("CODE", code))
    assert expected_message in str(load_course(course_directory).sources["lesson"].diagnostics)


def test_lab_axis_contains_capacity_limits():
    limits = [compute_capacity_limit(measure, 0.5) for measure in ("ebn0", "crossover", "erasure", "snr")]
    assert limits == [0.19, 0.11, 0.5, None]
    axis = build_x_axis("erasure", [0.3, 0.4], {0.5: 0.5})
    assert axis.low <= 0.3 < axis.marks[0].position < axis.high


def test_lab_legend_groups_upper_bounds():
    curves = [ErrorRateCurve(name, k, 10, [(1.0, ErrorCounts(1, 100))]) for k, name in enumerate("AB")]
    plot = build_error_rate_plot("fer", build_x_axis("ebn0", [1.0], {}), curves, uncoded=False)
    assert [name for _, name in plot.legend] == ["A", "B", "Upper bound"]
