"""Generalized BP with default settings, on models where one damped run on the short loops fails."""

import json
import math
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner

from factortutor import Factor, FactorGraph, generalized, infer, load, propagate
from factortutor.cli import main
from factortutor.common.errors import ImpossibleEvidenceError
from factortutor.engine.regions import bethe_regions, short_loops
from factortutor.engine.spin_glass import spin_glass
from tests.oracle import create_binary_model, solve_by_enumeration

ATTRACTIVE = [[3, 1], [1, 2]]


def build_complete_graph(names, table, extra_factors=None, **evidence):
    pairs = {a + b: table for a, b in combinations(names, 2)}
    return create_binary_model({"a": [2, 1]} | pairs | (extra_factors or {}), **evidence)


def flatten_marginals(marginals):
    return np.array([p for marginal in marginals.values() for p in marginal.values()])


def compute_error(marginals, graph):
    return abs(flatten_marginals(marginals) - flatten_marginals(infer(graph).marginals)).max()


def assert_matches_enumeration(result, graph):
    total, marginals = solve_by_enumeration(graph)
    expected, actual = np.concatenate(list(marginals.values())), flatten_marginals(result.marginals)
    assert (result.converged, result.exact) == (True, False)
    assert actual == pytest.approx(expected, abs=1e-7)
    assert list(actual == 0) == list(expected == 0)
    assert result.log_z == pytest.approx(math.log(total), abs=1e-7)


@pytest.mark.parametrize("network", ["alarm", "insurance", "win95pts", "hepar2"])
def test_default_converges_and_is_no_worse_than_bp_on_reference_networks(shared_directory, network):
    path = shared_directory / f"reference/bif/{network}.bif"
    graph = load(path)
    bp_error = compute_error(propagate(graph, compiled=False).marginals, graph)
    output = CliRunner().invoke(main, ["infer", str(path), "--method", "gbp", "--json"]).stdout
    result = json.loads(output)
    assert result["converged"]
    assert compute_error(result["marginals"], graph) <= bp_error


def test_default_matches_enumeration_where_short_loops_overlap_heavily():
    graph = build_complete_graph("abcdefg", ATTRACTIVE)
    assert_matches_enumeration(generalized(graph), graph)


def test_default_preserves_exact_zeros_under_evidence():
    graph = build_complete_graph("abcdefg", ATTRACTIVE, {"gh": np.eye(2), "hi": [[1, 0], [1, 1]]}, i=1)
    assert_matches_enumeration(generalized(graph), graph)


def test_default_reports_impossible_evidence_that_no_short_loop_reveals():
    """Five bits cannot alternate around a cycle."""
    cycle = dict.fromkeys(["gh", "hi", "ij", "jk", "kg"], 1 - np.eye(2))
    with pytest.raises(ImpossibleEvidenceError):
        generalized(build_complete_graph("abcdefg", ATTRACTIVE, cycle))


def test_default_uses_smaller_clusters_under_a_memory_limit():
    graph = build_complete_graph("abcdefghijkl", [[1.1, 1], [1, 1.05]])
    result = generalized(graph, limit=2**17)
    assert result.converged
    assert 1e-9 < compute_error(result.marginals, graph) < 1e-3


def test_default_falls_back_on_a_join_graph_when_the_short_loops_stall():
    """Petersen's graph has no short loop, and these couplings frustrate its cycles of five."""
    edges = ["ab", "bc", "cd", "de", "ea", "af", "bg", "ch", "di", "ej", "fh", "hj", "jg", "gi", "if"]
    tables = {
        edge: [[1, 99], [99, 1]] if edge in ("ab", "ch", "gi") else [[99, 1], [1, 99]] for edge in edges
    }
    graph = create_binary_model({"a": [2, 1]} | tables)
    assert max(short_loops(graph).counting_numbers) == 1
    assert_matches_enumeration(generalized(graph), graph)


@pytest.mark.parametrize(
    ("names", "weight", "algorithm"), [("abcdef", 9, "parent-to-child"), ("abcdefgh", 99, "double loop")]
)
def test_default_reaches_a_bethe_fixed_point_that_damping_of_one_half_misses(names, weight, algorithm):
    """Bethe's beliefs b_i are stationary if the messages that they imply reproduce them."""
    table = np.array([[1, weight], [weight, 1]])
    graph = build_complete_graph(names, table)
    options = {"regions": bethe_regions(graph), "iterations": 1500, "tolerance": 1e-8}
    result = generalized(graph, **options)
    assert result.converged
    assert result.algorithm == algorithm

    odds = {name: belief["0"] / belief["1"] for name, belief in result.marginals.items()}

    def compute_message_odds(source, target):
        forward = backward = 1.0
        for _ in range(2000):
            forward = np.divide(*(table @ [odds[source] / backward, 1]))
            backward = np.divide(*(table @ [odds[target] / forward, 1]))
        return forward

    for target in "ab":
        incoming = math.prod(compute_message_odds(source, target) for source in names if source != target)
        assert odds[target] == pytest.approx(incoming * (2 if target == "a" else 1), rel=1e-3)


def test_explicit_damping_is_never_adapted():
    graph = build_complete_graph("abcdef", [[1, 9], [9, 1]])
    result = generalized(graph, regions=bethe_regions(graph), damping=0.5, iterations=500)
    assert (result.outcome, result.iterations) == ("oscillating", 500)


def test_explicit_damping_weights_previous_logarithm():
    """From uniform, one iteration takes the message (16, 1) to (16, 1)^(1 − 0.75) = (2, 1)."""
    graph = FactorGraph({"x": "01"}, {"f": Factor("x", [16, 1])})
    result = generalized(graph, regions=bethe_regions(graph), damping=0.75, iterations=1)
    assert result.marginals["x"]["0"] == pytest.approx(2 / 3)


def test_iteration_limit_covers_all_runs():
    graph = build_complete_graph("abcdefgh", [[1, 99], [99, 1]])
    result = generalized(graph, regions=bethe_regions(graph), iterations=200)
    assert (result.converged, result.iterations) == (False, 200)


def test_tolerance_of_zero_does_not_restart_a_run_that_has_reached_rounding_error():
    graph = spin_glass(4, 0)
    result = generalized(graph, iterations=400, tolerance=0)
    assert (result.regions, result.algorithm) == ("short loops", "parent-to-child")
    assert result.residual < 1e-13
