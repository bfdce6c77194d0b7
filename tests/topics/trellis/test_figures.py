"""Trellis models and their figure, against hand arithmetic and enumeration of every path."""

import math
from itertools import pairwise, product

import pytest
from pydantic import ValidationError

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext, compute_exact_inference
from factortutor.models.base import ModelSettings
from factortutor.topics.trellis.figures.trellis import TrellisFigure, TrellisState

CODE = {"kind": "convolutional", "generators": ["7", "5"]}
HARD_DECISION_CODE = CODE | {"received": "00 10 00 10 11"}
LLRS = [1, 0.5, 0.5, 2, 2.5, 3, -2, 1.5, -3, -1]
HIDDEN_MARKOV_MODEL = {
    "kind": "hidden-markov",
    "states": ["good", "faded"],
    "symbols": ["ok", "lost"],
    "initial": [0.6, 0.4],
    "transitions": [[0.8, 0.2], [0.4, 0.6]],
    "emissions": [[0.9, 0.1], [0.3, 0.7]],
    "seen": ["ok", "lost", "ok", "lost"],
}
FIGURE = TrellisFigure(model="m")


def build_context(data):
    settings = ModelSettings.subclasses_by_kind[data["kind"]].model_validate(data)
    return EvaluationContext({"m": settings.build_model({})})


def get_node_texts(context, state, step=None):
    scene = FIGURE.build_scene(context, state)
    return scene.build_frame(scene.step_count if step is None else step).panels[0].texts


def compute_path_metric(message):
    u = [0, 0, *message, 0, 0]
    codeword = [bit for t in range(2, 7) for bit in (u[t] ^ u[t - 1] ^ u[t - 2], u[t] ^ u[t - 2])]
    return sum(llr * (0.5 - bit) for llr, bit in zip(LLRS, codeword, strict=True))


def test_hidden_markov_partition_function_equals_evidence_probability():
    total = sum(
        HIDDEN_MARKOV_MODEL["initial"][path[0]]
        * math.prod(HIDDEN_MARKOV_MODEL["transitions"][a][b] for a, b in pairwise(path))
        * math.prod(HIDDEN_MARKOV_MODEL["emissions"][s][y] for s, y in zip(path, (0, 1, 0, 1), strict=True))
        for path in product((0, 1), repeat=4)
    )
    assert compute_exact_inference(
        build_context(HIDDEN_MARKOV_MODEL).get_model("m").graph
    ).log_z == pytest.approx(math.log(total))


def test_path_metrics_appear_one_step_at_a_time():
    node_texts = get_node_texts(build_context(HARD_DECISION_CODE), TrellisState(), 2)
    assert [node_texts[f"{state} at time 2"] for state in ("00", "01", "10", "11")] == ["2", "0", "2", "−4"]
    assert node_texts["10 at time 3"] == "10"


def test_viterbi_corrects_two_errors_but_not_three():
    context = build_context(HARD_DECISION_CODE)
    flipped_state = FIGURE.handle_action(context, TrellisState(), 0, ("change", "2")).state
    for state, message in ((TrellisState(), "101"), (flipped_state, "001")):
        assert "".join(get_node_texts(context, state)[f"step {t}"][-1] for t in (1, 2, 3)) == message
    assert FIGURE.handle_action(context, flipped_state, 0, ("change", "2")).state == TrellisState()


@pytest.mark.parametrize(("algorithm", "reduce"), [("bcjr", sum), ("max-log", max)])
def test_llrs_match_enumeration(algorithm, reduce):
    node_texts = get_node_texts(build_context(CODE | {"llrs": LLRS}), TrellisState(algorithm=algorithm))
    for t in range(3):
        zero, one = (
            reduce(math.exp(compute_path_metric(u)) for u in product((0, 1), repeat=3) if u[t] == b)
            for b in (0, 1)
        )
        assert float(node_texts[f"step {t + 1}"][4:].replace("−", "-")) == pytest.approx(
            math.log(zero / one), rel=0.005
        )


@pytest.mark.parametrize("algorithm", ["viterbi", "bcjr", "max-log"])
@pytest.mark.parametrize(
    "data",
    [
        HARD_DECISION_CODE | {"recursive": True},
        HARD_DECISION_CODE | {"terminated": False, "generators": ["15", "13"]},
        HIDDEN_MARKOV_MODEL | {"transitions": [[0.5, 0.5], [0, 1]], "emissions": [[1, 0], [0.3, 0.7]]},
    ],
)
def test_frames_contain_only_finite_values(data, algorithm):
    scene = FIGURE.build_scene(build_context(data), TrellisState(algorithm=algorithm))
    for step in range(scene.step_count + 1):
        assert not any(token in repr(scene.build_frame(step)).lower() for token in ("nan", "inf"))


def test_change_to_impossible_value_is_rejected():
    context = build_context(HIDDEN_MARKOV_MODEL | {"emissions": [[1, 0], [1, 0]], "seen": ["ok"]})
    with pytest.raises(InputError) as raised:
        FIGURE.handle_action(context, TrellisState(), 0, ("change", "0"))
    assert raised.value.code == "no-possible-alternative"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CODE, "exactly one"),
        (CODE | {"received": "00 10 0"}, "There are 5"),
        (CODE | {"received": "00 10 02"}, "0, 1 and spaces"),
        (HARD_DECISION_CODE | {"generators": ["9", "5"]}, "octal"),
        (HIDDEN_MARKOV_MODEL | {"initial": [0.5, 0.4]}, "sum to 1"),
        (HIDDEN_MARKOV_MODEL | {"seen": ["late"]}, "symbol"),
    ],
)
def test_invalid_model_reports_cause(data, message):
    with pytest.raises(ValidationError, match=message):
        build_context(data)
