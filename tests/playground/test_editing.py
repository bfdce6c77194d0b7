"""Editing a model on the canvas and as a product."""

import random
import re

import networkx as nx
import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.playground.canvas import apply_editor_action
from factortutor.playground.document import ModelDocument, parse_model_document
from factortutor.playground.product import apply_product, format_product
from factortutor.playground.statistics import compute_graph_statistics

ISING = """\
# Two spins
constants: {J: 0.5}
variables:
  a: {down: -1, up: 1}
  b: {down: -1, up: 1}  # the # is a comment
factors:
  # They like to agree
  f: {over: [a, b], formula: exp(J * a * b)}
  '#g': {over: [a], table: [1, 3]}
"""


def apply_actions(document, *actions):
    for action in actions:
        document, _ = apply_editor_action(document, "", action)
    return document


def get_scopes(document):
    return {name: " ".join(factor.scope) for name, factor in document.graph.factors.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f(x1) g(x1,x2)", {"f": "x1", "g": "x1 x2"}),
        ("p(x1, x2) = 1/Z f(x1)·g( x1 , x2 )", {"f": "x1", "g": "x1 x2"}),
        ("f(x₁)*g(x₁,x₂)", {"f": "x1", "g": "x1 x2"}),
        (r"$\psi_{1,2}(x_1,x_{2}) \cdot \phi(x_1)$", {"psi_1_2": "x_1 x_2", "phi": "x_1"}),
        ("1/Z f(s[k],s[k-1])", {"f": "s[k] s[k-1]"}),
        ("P(A)P(C|A,B)", {"P_A": "A", "P_C": "A B C"}),
        ("f(a,b) f(b,c)", {"f": "a b", "f_2": "b c"}),
        ("p(x) p(y|x)", {"p_x": "x", "p_y": "x y"}),
        ('"a = (b)"("x,y")', {"a = (b)": "x,y"}),
    ],
)
def test_product_parses_common_notations(text, expected):
    document = apply_product(ModelDocument(), text)
    assert get_scopes(document) == expected
    assert apply_product(document, format_product(document.graph)).text == document.text


def test_new_conditional_is_normalized():
    graph = apply_product(ModelDocument(), "p(x) p(y|x)").graph
    factors = graph.factors
    assert format_product(graph) == "p(x) p(y|x)"
    assert factors["p_y"].table.sum(axis=1) == pytest.approx([1, 1])
    assert factors["p_x"].table.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f(x1) g(x1", "character 11: a comma"),
        ("f(x1) + g(x2)", "character 7: a factor's name"),
        ("p(y=1|x)", "character 4: a comma"),
        ("f x", r"'\(' after 'f'"),
        ("f(x,x)", "twice"),
        ("f(g) g(x)", "both a variable and a factor"),
        (" ".join(f"f{k}(x{k})" for k in range(1001)), "2,000 nodes"),
        (f"f({','.join(f'x{k}' for k in range(30))})", "65,536 entries"),
    ],
)
def test_invalid_product_reports_position_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        apply_product(ModelDocument(), text)


def test_edit_preserves_unrelated_formulas_and_comments():
    document = apply_actions(
        parse_model_document(ISING), ("add", "variable"), ("join", "b", "x1"), ("clamp", "a", "up")
    )
    assert document.data["factors"]["f"]["formula"] == "exp(J * a * b)"
    assert "# They like to agree\n  f:" in document.text
    assert "# the # is a comment\n  b:" in document.text
    assert document.text.startswith("# Two spins")
    assert not re.search(r"(?m)^ *#g", document.text)
    assert "# They like to agree" in apply_actions(document, ("remove", "f")).text


def test_edited_table_keeps_values_when_variables_change():
    document = apply_actions(parse_model_document(ISING), ("join", "#g", "b"))
    assert document.graph.factors["#g"].table.tolist() == [[1, 1], [3, 3]]
    document = apply_actions(
        document, ("unjoin", "#g", "b"), ("clamp", "a", "up"), ("describe", "a", "s", "up, none, down")
    )
    assert document.graph.factors["#g"].table.tolist() == [3, 1, 1]
    assert document.graph.factors["f"].table[:, 1] == pytest.approx([np.exp(0.5), 1, np.exp(-0.5)])
    assert (get_scopes(document), dict(document.graph.evidence)) == ({"f": "s b", "#g": "s"}, {"s": "up"})
    assert apply_product(document, 'f(b,s) "#g"(s)').graph.factors["f"].table[1, 0] == pytest.approx(
        np.exp(0.5)
    )


def test_replaced_name_in_product_renames_node():
    graph = apply_product(parse_model_document(ISING), 'h(a,w) "#g"(a)').graph
    assert graph.variables["w"] == ("down", "up")
    assert graph.factors["h"].table[0].tolist() == pytest.approx([np.exp(0.5), np.exp(-0.5)])


NETWORK = """\
variables: {x: [0, 1], y: [0, 1]}
factors:
  p_x: {over: [x], table: [0.25, 0.75]}
  p_y: {over: [x, y], table: [[0.95, 0.05], [0.15, 0.85]]}
"""
ROW_0, ROW_1 = [0.95, 0.05], [0.15, 0.85]


@pytest.mark.parametrize(
    ("text", "factor", "expected"),
    [
        ("p(x) p(z) p(y|x,z)", "p_y", [[ROW_0, ROW_0], [ROW_1, ROW_1]]),
        ("p(z) p(x) p(y|z,x)", "p_y", [[ROW_0, ROW_1], [ROW_0, ROW_1]]),
        ("p(x|z) p(y|x)", "p_x", [[0.25, 0.75], [0.25, 0.75]]),
        ("p(x) p(y)", "p_y", ROW_0),
        ("p(x) P(y|x,z)", "P_y", [[ROW_0, ROW_0], [ROW_1, ROW_1]]),
        ("p(x) p(z,y|x)", "p_z_y", [[ROW_0, ROW_0], [ROW_1, ROW_1]]),
        ("p(w) p(y|w)", "p_y", [ROW_0, ROW_1]),
        ("p(x) g(x,y) h(y,z)", "g", [ROW_0, ROW_1]),
    ],
)
def test_product_edit_preserves_edited_table(text, factor, expected):
    assert apply_product(parse_model_document(NETWORK), text).graph.factors[factor].table.tolist() == expected


def test_variable_renamed_while_adding_factor_keeps_its_table():
    graph = apply_product(parse_model_document(ISING), 'f(a,w) "#g"(a) h(w)').graph
    assert graph.factors["f"].table[0].tolist() == pytest.approx([np.exp(0.5), np.exp(-0.5)])


def test_placeholder_conditional_depends_on_added_parent():
    table = apply_product(apply_product(ModelDocument(), "p(y|x)"), "p(y|x,z)").graph.factors["p_y"].table
    assert table.sum(axis=2) == pytest.approx(np.ones((2, 2)))
    assert table[:, 0].tolist() != table[:, 1].tolist()


def test_parity_check_is_regenerated_when_scope_grows():
    document = apply_actions(
        apply_product(ModelDocument(), "c(a,b) g(d)"), ("fill", "c", "parity"), ("join", "d", "c")
    )
    assert document.graph.factors["c"].table.ravel().tolist() == [1, 0, 0, 1, 0, 1, 1, 0]


def test_observing_or_moving_preserves_generated_model_kind():
    document = apply_actions(
        parse_model_document("{kind: grid, size: [2, 2]}"), ("clamp", "x1", "1"), ("nudge", "x4", "1", "0")
    )
    assert (document.data["kind"], dict(document.graph.evidence)) == ("grid", {"x1": "1"})
    assert document.model.node_positions["x4"][0] - document.model.node_positions["x2"][0] == pytest.approx(
        1, abs=0.13
    )


def test_gaussian_model_can_be_edited():
    document = parse_model_document("{kind: linear, H: [[2]], y: [4], noise: 1}")
    document = apply_actions(
        document, ("add", "variable"), ("join", "x2", "x1"), ("describe", "x2", "z"), ("clamp", "x1", "1/2")
    )
    assert document.data["factors"]["f2"] == {"gains": {"z": "1", "x1": "-1"}, "value": "0", "noise": "1"}
    assert document.data["observed"] == {"x1": "0.5"}


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_keep_product_and_statistics_consistent(seed):
    rng, document = random.Random(seed), apply_product(ModelDocument(), "f(a,b) g(b,c) h(c,d)")
    for _ in range(40):
        a, b = rng.choices([*document.graph.neighbors] or ["none"], k=2)
        action = rng.choice(
            [
                *[("join", a, b)] * 4,
                ("add", "variable"),
                ("add", "factor"),
                ("unjoin", a, b),
                ("merge", a, b),
                ("remove", a),
                ("describe", a, a + "x", "0, 1, 2"),
                ("clamp", a, "1"),
                ("fill", a, "equality"),
                ("tidy",),
            ]
        )
        try:
            document = apply_actions(document, action)
        except InputError:
            continue
        if not document.model:
            continue
        assert get_scopes(apply_product(ModelDocument(), format_product(document.graph))) == get_scopes(
            document
        )
        reference_graph, statistics = nx.Graph(document.graph.edges), compute_graph_statistics(document.graph)
        assert (statistics.girth, statistics.loop_count) == (
            nx.girth(reference_graph),
            len(nx.cycle_basis(reference_graph)),
        )
        assert statistics.treewidth_bound + 1 >= max(
            (len(f.scope) for f in document.graph.factors.values()), default=0
        )


@pytest.mark.parametrize(
    ("model", "width"), [("chain, size: 9", 1), ("ring, size: 9", 2), ("grid, size: [3, 7]", 3)]
)
def test_treewidth_bound_is_tight_on_known_graphs(model, width):
    assert compute_graph_statistics(parse_model_document(f"{{kind: {model}}}").graph).treewidth_bound == width
