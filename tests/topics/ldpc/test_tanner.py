"""The Tanner figure, and the stepper in LLRs, tested over HTTP."""

import math
import re

import pytest

from factortutor.course.checking import check_path
from tests.pages import FigureClient

LESSON = """
title: Codes
models:
  hamming: {kind: code, matrix: ["1101100", "1011010", "0111001"]}
  sure: {kind: code, matrix: ["111"], llrs: [50, 50, -1]}
  odd: {kind: code, matrix: ["1000", "1110", "1110", "0111", "0001"]}
  long: {kind: code, regular: {n: 96, dv: 3, dc: 6}, seed: 1}
  huge: {kind: code, regular: {n: 500, dv: 3, dc: 6}}
  zeros:
    variables: {x0: [0, 1], x1: [0, 1], t: [a, b, c]}
    factors:
      g: {over: [x0], table: [0, 1]}
      f: {over: [x0, x1], table: [[1, 2], [2, 1]]}
      h: {over: [x1, t], table: [[1, 1, 1], [1, 0, 2]]}
blocks:
"""
BLOCKS = """
  - {type: tanner, id: hamming, model: hamming, word: "1010101"}
  - {type: tanner, id: sure, model: sure}
  - {type: tanner, id: odd, model: odd, flipped: [1]}
  - {type: tanner, id: long, model: long, ebn0: 3, seed: 2}
  - {type: stepper, id: tables, model: sure, messages: llr, root: x3}
  - {type: stepper, id: zeros, model: zeros, messages: llr}
  - {type: stepper, id: damped, model: sure, messages: llr, schedule: flooding, damping: 0.5, rounds: 2}
"""


@pytest.fixture
def open_figure(write_course_file, start_app):
    write_course_file(LESSON + BLOCKS, "codes.yaml")
    client = start_app()
    return lambda name: FigureClient(client, name, "codes")


def get_syndrome(view):
    return [int(bit) for bit in re.findall(r'<span data-ref="c\d+".*?<mtext>(\d)', view.html)]


def get_llr(view, bit):
    return re.search(rf'<tr data-ref="{bit}".*?<data value="(.*?)"', view.html, re.S)[1]


@pytest.mark.parametrize("name", ["sure", "tables"])
def test_saturated_check_message_is_accurate(open_figure, name):
    view = open_figure(name).go_to_step(6)
    assert "49.307" in view.status
    assert "tanh" in view.text
    assert get_llr(view, "x3") == f"{49 - math.log(2):.4f}"


def test_single_flip_shows_syndrome_and_is_corrected(open_figure):
    view = open_figure("hamming").send_action("bit", "x3")
    assert get_syndrome(view) == [0, 1, 1]
    assert "It is the one that was sent" in view.go_to_step(9999).text
    assert get_syndrome(view.send_action("restore")) == [0, 0, 0]


def test_undetected_error_is_reported(open_figure):
    view = open_figure("hamming").send_action("bit", "x1").send_action("bit", "x2").send_action("bit", "x3")
    assert "The wrong codeword" in view.go_to_step(9999).text


def test_min_sum_applies_scale_before_offset(open_figure):
    view = (
        open_figure("sure")
        .send_action("set", "decoder", "min-sum")
        .send_action("set", "scale", "0.5")
        .send_action("set", "offset", "1")
    )
    assert view.send_action("send", "c1", "x3").status.endswith("24")


def test_peeling_recovers_bits_or_reports_stopping_set(open_figure):
    view = (
        open_figure("hamming")
        .send_action("set", "decoder", "peeling")
        .send_action("bit", "x1")
        .send_action("bit", "x4")
        .send_action("bit", "x5")
    )
    assert get_llr(view, "x1") == "0"
    assert (get_llr(view.go_to_step(3), "x1"), get_llr(view, "x4")) == ("−∞", "+∞")
    assert "would still fix" in view.send_action("bit", "x5").send_action("bit", "x2").text
    assert "No decoder could do more" in view.send_action("bit", "x4").send_action("bit", "x3").text


@pytest.mark.parametrize("name", ["odd", "long", "zeros", "damped"])
@pytest.mark.slow
def test_no_step_shows_nan(open_figure, name):
    view = open_figure(name)
    for step in (*range(14), 300, 9999):
        assert view.go_to_step(step).reply.status_code == 200
        assert not re.search(r"\b(nan|inf|Infinity|NaN)\b", view.html)
    assert view.send_action("belief", "x1").reply.status_code == 200


def test_infinite_and_undefined_llrs_are_spelled_out(open_figure):
    view = open_figure("zeros").go_to_step(99)
    assert (get_llr(view, "x0"), get_llr(view, "x1")) == ("minus infinity", f"{math.log(2):.4f}")
    view.send_action("observe", "x0")
    assert get_llr(view, "x0") == "undefined"
    assert all(view.go_to_step(step).reply.status_code == 200 for step in range(11))


def test_compute_mode_shows_solution_for_infinite_llrs(open_figure):
    view = open_figure("zeros").send_action("set", "mode", "compute")
    for edge in (("t", "h"), ("h", "x1"), ("g", "x0"), ("x0", "f")):
        assert "Send it" in view.send_action("send", *edge).text
        view.send_action("check")
    assert "sign is wrong" in view.send_action("send", "f", "x1").send_action("check", "-0.693").text
    assert view.send_action("check", "0.693").step == 5


@pytest.mark.parametrize(
    "action", [("bit", "x8"), ("belief", "c1"), ("send", "x1", "c3"), ("set", "scale", "nan"), ("check", "?")]
)
def test_stale_action_is_rejected(open_figure, action):
    assert "reload the page" in open_figure("hamming").send_action(*action).text


@pytest.mark.parametrize(
    ("keys", "expected_message"),
    [
        ("model: huge", "up to 120 bits"),
        ("model: zeros", "kind: code"),
        ("model: hamming, word: '1000000'", "fails a check"),
        ("model: hamming, word: '10'", "7 digits"),
        ("model: hamming, erased: [8]", "no bit 8"),
        ("model: sure, ebn0: 2", "Remove `ebn0`"),
    ],
)
def test_invalid_settings_are_reported(write_course_file, keys, expected_message):
    diagnostics, _ = check_path(
        write_course_file(f"{LESSON}  - {{type: tanner, {keys}}}\n", "codes.yaml"), variant_count=1
    )
    assert any(expected_message in str(diagnostic) for diagnostic in diagnostics)
