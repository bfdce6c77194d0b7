"""In `pair`, g = (3, 1), f = [[1, 2], [4, 5]] and h = (2, 7), so the weights are 6, 42, 8 and 35."""

import base64
import zlib

import pytest

from tests.pages import FigureClient, get_exported_attempts


@pytest.fixture
def stepper(start_app):
    client = start_app()
    client.get("/")
    return FigureClient(client, "steps")


def test_step_shows_rule_arithmetic_and_result(stepper):
    stepper.send_action("set", "root", "b").go_to_step(3)
    assert stepper.status.startswith("Step 3 of 8")
    assert "=∑af(a,b)ma→f(a)" in stepper.text.replace("\u2061", "")
    assert "1⋅3+4⋅1=7" in stepper.text.replace("·", "⋅")
    assert "(7, 11)" in stepper.status


def test_full_run_shows_exact_marginals_and_partition_function(stepper):
    stepper.go_to_step(999)
    assert stepper.beliefs("a") == ["0.5275", "0.4725"] * 2  # 48/91 and 43/91
    assert "Z=91" in stepper.text


def test_max_product_shows_map_configuration(stepper):
    stepper.go_to_step(8).send_action("set", "rule", "max")
    assert stepper.beliefs("a") == ["0.5455", "0.4545"] * 2  # 42/77 and 35/77
    assert "The best weight is 42, at a=0, b=1" in stepper.text


def test_observe_cycles_through_states(stepper):
    stepper.go_to_step(8)
    assert [stepper.send_action("observe", "b").beliefs("a")[0] for _ in range(3)] == [
        "0.4286",
        "0.5455",
        "0.5275",
    ]


@pytest.mark.slow
def test_table_edit_can_be_undone(stepper):
    assert stepper.go_to_step(8).send_action("table", "g", "1/2", "0,5").beliefs("a")[0] == "0.2712"  # 16/59
    assert stepper.send_action("restore").go_to_step(8).beliefs("a")[0] == "0.5275"


def test_impossible_evidence_hides_beliefs(stepper):
    stepper.send_action("table", "g", "0", "1").send_action("observe", "a").go_to_step(8)
    assert "probability zero" in stepper.text
    assert stepper.beliefs("b") == []


def test_unready_message_lists_missing_inputs(stepper):
    assert "mf→b still waits for ma→f" in stepper.send_action("send", "f", "b").status
    assert stepper.step == 0


def test_schedule_continues_after_manual_messages(stepper):
    assert (
        stepper.send_action("send", "g", "a")
        .send_action("send", "a", "f")
        .status.startswith("Step 2 of 8: ma→f")
    )
    assert stepper.go_to_step(8).beliefs("b") == ["0.1538", "0.8462"] * 2


def test_belief_click_shows_derivation(stepper):
    assert "Divide by the total, 91" in stepper.go_to_step(8).send_action("belief", "a").text


def test_merging_parallel_factors_makes_beliefs_exact(stepper):
    loopy = FigureClient(stepper.client, "loopy").go_to_step(10_000)
    before = loopy.beliefs("x1")
    assert before[:2] != before[2:]
    assert (
        loopy.send_action("merge", "f2", "f3").go_to_step(10_000).beliefs("x1") == ["0.6735", "0.3265"] * 2
    )  # 231 and 112 of 343
    assert before[2:] == ["0.6735", "0.3265"]


def test_link_reproduces_view_on_another_server(stepper, start_app):
    stepper.send_action("observe", "b").send_action("set", "root", "b").go_to_step(3)
    page = start_app().get("/lessons/sample", params={"figure": "steps", "state": stepper.state, "step": 3})
    assert stepper.html.strip() in page.text


def test_compute_mode_reduces_hints(stepper):
    stepper.send_action("set", "mode", "compute").send_action("send", "g", "a")
    assert "Send it" in stepper.text
    stepper.send_action("check").send_action("send", "h", "b")
    assert 'name="answer" value="2"' in stepper.html
    stepper.send_action("check", "2", "7").send_action("send", "a", "f").send_action("check").send_action(
        "send", "f", "b"
    ).send_action("check")
    stepper.send_action("send", "b", "f").send_action("check", "2", "7").send_action("send", "b", "h")
    assert stepper.html.count('name="answer" value=""') == 2
    assert 'class="hint"' not in stepper.html
    assert "You included mh→b=(2, 7)" in stepper.send_action("check", "14", "77").text
    assert stepper.send_action("check", "7", "11").status.startswith("Step 6")
    assert [attempt["mistake"] for attempt in get_exported_attempts(stepper.client)] == [
        None,
        None,
        "included-own-message",
        None,
    ]


def encode_state_token(text):
    return "1" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()


@pytest.mark.parametrize(
    "state",
    [
        "junk",
        "1é",
        encode_state_token("[" * 5_000_000),
        encode_state_token('{"observed": {"q": "0"}}'),
        encode_state_token('{"picks": {"0": ["f", "b"]}}'),
        encode_state_token('{"edits": [["table", "g", [1]]]}'),
        encode_state_token('{"edits": [["table", "g", [1, -1]]]}'),
        encode_state_token('{"clicked": [0, ["q"]]}'),
        encode_state_token('{"mode": "compute", "asked": {"move": ["q", "r"]}}'),
    ],
    ids=range(9),
)
@pytest.mark.slow
def test_invalid_state_is_rejected_and_lesson_still_opens(stepper, state):
    stepper.state = state
    assert "tutor-refused" in stepper.go_to_step(0).reply.headers
    page = stepper.client.get("/lessons/sample", params={"figure": "steps", "state": state})
    assert "shown from its start" in page.text


@pytest.mark.parametrize(
    "action",
    [
        ("fly",),
        ("send", "g", "b"),
        ("table", "g", "x", "1"),
        ("table", "g", "-1", "1"),
        ("set", "rule", "min"),
        ("merge", "g", "g"),
        ("check",),
    ],
)
@pytest.mark.slow
def test_invalid_action_is_rejected(stepper, action):
    assert "tutor-refused" in stepper.send_action(*action).reply.headers
    assert stepper.reply.status_code == 200
