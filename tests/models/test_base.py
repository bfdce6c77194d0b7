import math

import numpy as np
import pytest

from factortutor.engine.graphs.structure import count_loops, find_components
from factortutor.formats.files import load
from factortutor.markup.diagnostics import FileError

VARIABLES = "variables: {a: [0, 1], b: [1, 0], c: [0, 1], s: {down: -1, up: 1}, w: [very hot, cold]}\n"


@pytest.fixture
def load_table(write_course_file):
    def load_factor_table(factor):
        return (
            load(write_course_file(f"{VARIABLES}constants: {{p: 0.7}}\nfactors:\n  f: {factor}\n"))
            .factors["f"]
            .table
        )

    return load_factor_table


@pytest.mark.parametrize(
    ("factor", "expected"),
    [
        ("{over: [a], table: [1e-3, 1/4]}", [0.001, 0.25]),
        ("{over: [a], table: [1 - p, 010]}", [0.3, 10]),
        ("{over: [a, b], rows: {1 0: 4, 0 0: 2, 0 1: 1, '1, 1': 3}}", [[1, 2], [3, 4]]),
        ("{over: [b, a], rows: {0: [1, 2], 1: [3, 4]}}", [[3, 4], [1, 2]]),
        ("{over: [w, a], rows: {'very hot, 1': 5}, otherwise: 0}", [[0, 5], [0, 0]]),
        ("{over: [s, b], formula: 2 + s * b}", [[1, 2], [3, 2]]),
        ("{over: [a, c], formula: 1 + c}", [[1, 2], [1, 2]]),
        ("{over: [a, b], kind: equality}", [[0, 1], [1, 0]]),
        ("{over: [a, b], kind: all-different}", [[1, 0], [0, 1]]),
        ("{over: [a, b, c], kind: parity}", [[[0, 1], [1, 0]], [[1, 0], [0, 1]]]),
        ("{over: [a, b], kind: bsc, crossover: p}", [[0.7, 0.3], [0.3, 0.7]]),
        (
            "{of: c, given: [a], table: [[0.9, 0.1], [1/3, 2/3]]}",
            [[0.9, 0.1], [0.333333333333333, 0.666666666666667]],
        ),
        ("{over: [], table: 5}", 5),
    ],
)
def test_factor_notations_give_expected_table(load_table, factor, expected):
    assert load_table(factor).tolist() == expected


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        ("{over: [a], rows: {0: 1}}", "row '1' is missing"),
        ("{over: [a, c], rows: {0: [1, 1], 0 1: 2}}", "already gives"),
        ("{over: [w], formula: w}", "have no values"),
        ("{over: [s], formula: s}", "reaches -1"),
        ("{over: [a], table: [1e-400, 1]}", "outside"),
        ("{over: [s], kind: parity}", "0 and 1"),
        ("{over: [a, c], kind: bsc, crossover: 2}", "between 0 and 1"),
        ("{over: [a], table: [1, 1], formula: a}", "exactly one"),
        ("{of: c, given: [a], table: [[0.9, 0.2], [0.1, 0.8]]}", "given a = 0 sum to 1.1"),
    ],
)
def test_invalid_factor_error_has_line_and_cause(load_table, factor, cause):
    with pytest.raises(FileError, match=f":4:.*{cause}"):
        load_table(factor)


@pytest.mark.parametrize(
    ("text", "variable_count", "factor_count", "loop_count"),
    [
        ("{kind: chain, size: 12, unary: {table: [1, 2]}}", 12, 23, 0),
        ("{kind: ring, size: 5}", 5, 5, 1),
        ("{kind: grid, size: [3, 4]}", 12, 17, 6),
        ("{kind: random-tree, size: 30, seed: 4}", 30, 29, 0),
    ],
)
def test_generated_graphs_are_connected_and_have_expected_size(
    write_course_file, text, variable_count, factor_count, loop_count
):
    graph = load(write_course_file(text))
    assert (len(graph.variables), len(graph.factors), count_loops(graph)) == (
        variable_count,
        factor_count,
        loop_count,
    )
    assert len(find_components(graph)) == 1


def test_pairwise_formula_uses_variables_a_and_b(write_course_file):
    graph = load(
        write_course_file("{kind: chain, size: 2, states: [-1, 1], pairwise: {formula: exp(a + 2 * b)}}")
    )
    assert np.log(graph.factors["f12"].table).ravel() == pytest.approx([-3, 1, -1, 3])
    assert math.isclose(graph.compute_weight({"x1": "1", "x2": "1"}), math.exp(3))
