"""Codes as a lesson's models."""

import math
import re
from itertools import product

import pytest

from factortutor.common.errors import InputError
from factortutor.course.checking import check_path
from factortutor.course.source import LessonSource
from factortutor.exercises.context import compute_exact_inference
from factortutor.formats.files import parse
from factortutor.models.code import CodeModel
from factortutor.models.links.ldpc import LdpcLinkSettings
from factortutor.telecom.ldpc import Decoder

LARGE_CODE = "regular: {n: 8000, dv: 3, dc: 6}"


@pytest.fixture
def write_lesson(write_course_file):
    def write_code_lesson(keys, *blocks):
        block_list = ", ".join(blocks or ["{type: text, text: T}"])
        models = f"  m: {{kind: code, {keys}}}\n  chain: {{kind: chain, size: 2}}"
        return write_course_file(f"title: T\nmodels:\n{models}\nblocks: [{block_list}]\n")

    return write_code_lesson


@pytest.mark.parametrize(
    "keys",
    [
        "matrix: [0110, 1011]",
        "matrix: [[0, 1, 1, 0], 1 0 1 1]",
        "file: h.txt",
        "lifted: {base: [[-1, 0, 0, -1], [0, -1, 0, 0]], size: 1}",
    ],
)
def test_matrix_sources_give_same_matrix(keys, write_lesson, write_course_file):
    write_course_file("0110\n1011", "h.txt")
    assert CodeModel.require(
        LessonSource(write_lesson(keys), {}).lesson.context.get_model("m")
    ).code.checks == (
        (1, 2),
        (0, 2, 3),
    )


def test_graph_gives_posterior_over_codewords():
    llrs = [1.5, -0.5, 0, 2]
    graph = parse(f"{{kind: code, matrix: [1110, 0111, 0000], llrs: {llrs}, punctured: [3]}}", "m.yaml")
    codewords = [x for x in product((0, 1), repeat=4) if sum(x[:3]) % 2 == sum(x[1:]) % 2 == 0]
    weights = {x: math.exp(-sum(bit * llr for bit, llr in zip(x, llrs, strict=True))) for x in codewords}
    assert set(graph.factors) == {"c1", "c2", "c3", "g1", "g2", "g3", "g4"}
    for k in range(4):
        expected_probability = sum(weight for x, weight in weights.items() if x[k]) / sum(weights.values())
        assert compute_exact_inference(graph).marginals[f"x{k + 1}"]["1"] == pytest.approx(
            expected_probability
        )


@pytest.mark.parametrize("block", ["graph", "stepper", "joint", "elimination", "message", "belief"])
def test_small_code_works_in_general_blocks(block, write_lesson):
    keys = "matrix: [11100, 00111], llrs: [1, -2, 0.5, 3, 1]"
    diagnostics, _ = check_path(write_lesson(keys, f"{{type: {block}, id: b, model: m}}"), variant_count=2)
    assert diagnostics == []


@pytest.mark.parametrize(
    ("keys", "expected_text"),
    [
        ("hamming: 3, punctured: [6, 7]", "7, 4, 0.8, 4."),
        ("hamming: 10", "1023, 1013, 0.99"),
        (LARGE_CODE, "8000, 4000, 0.5, 6."),
    ],
)
@pytest.mark.slow
def test_prose_quotes_parameters_of_any_size_of_code(keys, expected_text, write_lesson, start_app):
    path = write_lesson(
        keys, "{type: text, text: '{{ length(m) }}, {{ dimension(m) }}, {{ rate(m) }}, {{ girth(m) }}.'}"
    )
    assert check_path(path)[0] == []
    assert expected_text in re.sub("<.*?>", "", start_app().get("/lessons/lesson").text)


@pytest.mark.parametrize(("keys", "cause"), [(LARGE_CODE, "12,000 nodes"), ("hamming: 6", "524,288 entries")])
def test_block_that_needs_graph_rejects_large_code(keys, cause, write_lesson):
    (diagnostic,) = LessonSource(write_lesson(keys, "{type: stepper, model: m}"), {}).diagnostics
    assert (diagnostic.line, cause in diagnostic.message) == (5, True)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("seed: 1", "exactly one"),
        ("hamming: 3, matrix: [11]", "exactly one"),
        ("hamming: 99", "2 to 15"),
        ("matrix: [110, 11]", "2 entries"),
        ("matrix: [120]", "only 0 and 1"),
        ("matrix: [[11, 0]]", "0 or 1"),
        ("matrix: [1, 1, 0]", "one digit"),
        ("file: ../h.txt", "outside"),
        ("regular: {n: 7, dv: 3, dc: 6}", "multiple of 2"),
        ("peg: {n: 8, checks: 4, degrees: {2: 4, 3: 3}}", "7 bits"),
        ("peg: {n: 8, checks: 4, degrees: 5}", "number of checks"),
        ("peg: {n: 60000, checks: 30000, degrees: 3}", "limited"),
        ("lifted: {base: [[0, -4]], size: 4}", "Change -4"),
        ("lifted: {base: [[0, 1], [0]], size: 4}", "1 shifts"),
        ("hamming: 2, punctured: [4]", "no bit 4"),
        ("hamming: 2, llrs: [1, 2]", "each of the 3"),
        ("hamming: 2, llrs: [1, 2, 3], punctured: [2]", "Bit 2 is punctured"),
        ("hamming: 2, observed: {x4: 0}", "no variable 'x4'"),
    ],
)
def test_invalid_code_gives_one_diagnostic(keys, cause, write_lesson):
    (diagnostic,) = LessonSource(write_lesson(keys), {}).diagnostics
    assert (diagnostic.line, cause in diagnostic.message) == (3, True), diagnostic


def test_link_forwards_settings_and_requires_code_model(write_lesson):
    models = LessonSource(write_lesson(LARGE_CODE), {}).lesson.context.get_model
    decoder_settings = {"schedule": "layered", "iterations": 7, "scale": 0.75, "offset": 0.5, "stop": False}
    settings = LdpcLinkSettings(name="A", model="m", decoder="min-sum", channel="bec", **decoder_settings)
    link = settings.build_link(models)
    assert (link.n, link.channel, settings.noise_measure) == (8000, "bec", "erasure")
    assert link.decoder == Decoder("min-sum", **decoder_settings)
    with pytest.raises(InputError, match="kind: code"):
        LdpcLinkSettings(name="A", model="chain").build_link(models)
