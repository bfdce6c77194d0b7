"""Small inputs that have broken other tools, by every method."""

import math

import pytest

import factortutor
from factortutor.common.errors import ImpossibleEvidenceError, InputError, TooLargeError
from factortutor.engine.bp import schedules
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.exact.junction_tree import JunctionTree
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from tests.oracle import create_binary_model


def solve_by_junction_tree(graph):
    result = JunctionTree(graph).infer()
    return result.log_z, {name: list(marginal.values()) for name, marginal in result.marginals.items()}


def solve_by_two_passes(graph):
    algorithm, messages = BeliefPropagation(graph), {}
    for edge in schedules.build_two_pass_order(graph):
        messages[edge] = algorithm.compute_message(messages, edge)
    return algorithm.compute_log_z(messages), {
        name: list(map(float, algorithm.compute_belief(messages, name))) for name in graph.variables
    }


@pytest.fixture(params=[solve_by_junction_tree, solve_by_two_passes])
def solve(request):
    return request.param


def test_impossible_evidence_raises(solve):
    with pytest.raises(ImpossibleEvidenceError, match="probability zero"):
        solve(create_binary_model({"a": [1, 0], "a2": [0, 1]}))


def test_components_are_independent_and_isolated_variable_is_uniform(solve):
    log_z, marginals = solve(create_binary_model({"ab": [[1, 2], [3, 4]], "cd": [[1, 1], [1, 5]]}, extra="e"))
    assert math.exp(log_z) == pytest.approx(10 * 8 * 2)
    assert marginals["a"] + marginals["d"] + marginals["e"] == pytest.approx([0.3, 0.7, 0.25, 0.75, 0.5, 0.5])


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.slow
def test_long_chain_neither_underflows_nor_overflows(solve, scale):
    table = [[0.9 * scale, 0.1 * scale], [0.2 * scale, 0.8 * scale]]
    factors = {f"f{k}": Factor([f"x{k}", f"x{k + 1}"], table) for k in range(10_000)}
    log_z, marginals = solve(FactorGraph({f"x{k}": "01" for k in range(10_001)}, factors, {"x0": 1}))
    assert log_z == pytest.approx(10_000 * math.log(scale))
    assert marginals["x10000"] == pytest.approx([2 / 3, 1 / 3])  # the chain's stationary distribution


@pytest.mark.slow
def test_opposing_extreme_evidence_cancels(solve):
    tables = [[0.9, 0.1]] * 600 + [[0.1, 0.9]] * 600 + [[1, 3]]
    log_z, marginals = solve(
        FactorGraph({"x": "01"}, {f"f{k}": Factor("x", t) for k, t in enumerate(tables)})
    )
    assert marginals["x"] == pytest.approx([0.25, 0.75])
    assert log_z == pytest.approx(600 * math.log(0.09) + math.log(4))


def test_hub_with_thousands_of_neighbors():
    leaves = [f"y{k}" for k in range(5000)]
    factors = {f"f{y}": Factor(["x", y], [[1, 2], [2, 1]]) for y in leaves} | {"g": Factor("x", [1, 3])}
    log_z, marginals = solve_by_junction_tree(FactorGraph(dict.fromkeys(["x", *leaves], "01"), factors))
    assert marginals["y7"] == pytest.approx([7 / 12, 5 / 12])
    assert log_z == pytest.approx(5000 * math.log(3) + math.log(4))


def test_exact_zeros_stay_zero(solve):
    log_z, marginals = solve(
        create_binary_model({"a": [0, 1], "ab": [[1, 2], [2, 1]], "bc": [[1, 2], [2, 1]]})
    )
    assert marginals["a"] == [0, 1]
    assert (marginals["b"][0], marginals["c"][1], math.exp(log_z)) == pytest.approx((2 / 3, 5 / 9, 9))


def test_map_configuration_differs_from_marginal_modes():
    tree = JunctionTree(create_binary_model({"ab": [[0, 3], [2, 2]]}))
    assert tree.best().states == {"a": "0", "b": "1"}
    assert tree.infer().marginals["a"]["1"] == pytest.approx(4 / 7)


def test_map_tie_is_broken_consistently():
    assert sorted(JunctionTree(create_binary_model({"ab": [[1, 2], [2, 1]]})).best().states.values()) == [
        "0",
        "1",
    ]


def test_identical_factors_both_count(solve):
    factor = Factor("x", [1, 2])
    assert solve(FactorGraph({"x": "01"}, {"f": factor, "g": factor}))[1]["x"] == pytest.approx([0.2, 0.8])


def test_state_is_matched_by_name_not_index(solve):
    graph = FactorGraph({"x": [1, 0], "y": "ab"}, {"f": Factor("yx", [[1, 2], [3, 8]])}, {"x": 0})
    assert solve(graph)[1] == {"x": [0, 1], "y": pytest.approx([0.2, 0.8])}


def test_wide_model_is_rejected_before_allocation():
    names = [f"x{k}" for k in range(60)]
    factors = {a + b: Factor([a, b], [[1, 2], [2, 1]]) for a in names for b in names if a < b}
    with pytest.raises(TooLargeError, match="1,152,921,504,606,846,976 entries"):
        JunctionTree(FactorGraph(dict.fromkeys(names, "01"), factors))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Factor("x", [1, -1]), "zero or more"),
        (lambda: Factor("x", [1, math.nan]), "finite"),
        (lambda: Factor("xx", [[1, 1], [1, 1]]), "twice"),
        (lambda: FactorGraph({"x": "012"}, {"f": Factor("x", [1, 1])}), "shape"),
        (lambda: FactorGraph({"x": "01"}, {"x": Factor("x", [1, 1])}), "both a variable and a factor"),
        (lambda: FactorGraph({"x": "01"}, {}, {"x": 2}), "no state of 'x' called '2'"),
    ],
)
def test_invalid_model_error_names_cause(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_eliminate_takes_evidence_as_third_argument():
    graph = FactorGraph(
        {"x": "01", "y": "01"}, {"f": Factor("xy", [[1, 2], [3, 6]]), "g": Factor("xy", [[1, 3], [1, 1]])}
    )
    assert factortutor.eliminate(graph, ["x"], {"y": 1}).table.tolist() == pytest.approx([0.5, 0.5])
    with pytest.raises(InputError, match="list of variables"):
        factortutor.eliminate(graph, {"y": 1})


@pytest.mark.parametrize(
    ("variables", "factors"),
    [({"x": 2}, {}), ({"x": "01"}, [Factor("x", [1, 2])]), ({"x": "01"}, {"f": (["x"], [1, 2])})],
)
def test_graph_rejects_arguments_of_wrong_type(variables, factors):
    with pytest.raises(InputError, match="Name each part"):
        FactorGraph(variables, factors)
