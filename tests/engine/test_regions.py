"""Region graphs, and their messages stepped one at a time."""

import random
from collections import Counter
from decimal import Decimal
from itertools import combinations, product

import numpy as np
import pytest

from factortutor.common.errors import InputError, TooLargeError
from factortutor.engine.bp.schedules import run_iterations
from factortutor.engine.generalized_bp.inference import generalized
from factortutor.engine.generalized_bp.propagation import RegionPropagation, generate_region_names
from factortutor.engine.graphs.discrete import DirectedEdge, Factor, FactorGraph
from factortutor.engine.regions import bethe_regions, cluster_variation, junction_regions, short_loops
from factortutor.engine.spin_glass import spin_glass
from tests.oracle import create_binary_model, create_random_model, enumerate_weights, solve_by_enumeration

SCOPES = {"A": "1245", "B": "2356", "C": "45", "D": "56", "E": "4578", "F": "5689"}
EXAMPLE_GRAPH = FactorGraph(
    dict.fromkeys("123456789", "01"),
    {
        name: Factor(scope, np.random.default_rng(k).integers(1, 9, [2] * len(scope)))
        for k, (name, scope) in enumerate(SCOPES.items())
    },
)
SQUARES = cluster_variation(EXAMPLE_GRAPH, ["1245", "2356", "4578", "5689"])


def get_counting_numbers(regions):
    return {
        "".join(region.factors + region.variables): c
        for region, c in zip(regions.regions, regions.counting_numbers, strict=True)
    }


def run_to_convergence(regions, damping=0.5):
    algorithm = RegionPropagation(regions, damping)
    run = run_iterations(algorithm, lambda messages: algorithm.directed_edges, 1e-9, 200)
    assert run.status == "converged"
    return algorithm, run.trace.latest


def compute_beliefs(algorithm, messages):
    return {
        name: [float(p) for p in algorithm.compute_belief(messages, name)]
        for name in algorithm.graph.variables
    }


def test_nine_variable_example_has_published_counting_numbers():
    large = dict.fromkeys(["AC1245", "BD2356", "CE4578", "DF5689"], 1)
    assert get_counting_numbers(SQUARES) == large | dict.fromkeys(["C45", "D56", "25", "58"], -1) | {"5": 1}
    assert len(SQUARES.links) == 12
    assert not SQUARES.find_miscounted_nodes()


def test_bethe_counting_number_is_one_minus_degree():
    assert [get_counting_numbers(bethe_regions(EXAMPLE_GRAPH))[v] for v in "123456789"] == [
        0,
        -1,
        0,
        -2,
        -5,
        -2,
        0,
        -1,
        0,
    ]


def test_belief_numerator_and_denominator_links():
    """R1 = {1245}, R2 = {2356}, R5 = {45}, R7 = {25} and R9 = {5}, counted here from 0."""
    assert SQUARES.get_belief_links(4) == [(0, 4), (2, 4), (5, 8), (6, 8), (7, 8)]
    assert (SQUARES.get_numerator_links((0, 4)), SQUARES.get_denominator_links((0, 4))) == (
        [(1, 6)],
        [(6, 8)],
    )


def test_dropping_an_intersection_miscounts_its_nodes():
    assert SQUARES.drop_regions([4]).find_miscounted_nodes() == {"4": 2, "C": 2}
    assert SQUARES.drop_regions([8]).find_miscounted_nodes() == {"5": 0}


def test_grid_regions_are_plaquettes_inner_edges_and_inner_vertices():
    regions = short_loops(spin_glass(6, 0))
    actual = Counter(
        (len(region.variables), c)
        for region, c in zip(regions.regions, regions.counting_numbers, strict=True)
    )
    assert actual == {(4, 1): 25, (2, -1): 40, (1, 1): 16}


def test_short_loops_respect_max_length():
    ring = create_binary_model(dict.fromkeys(["ab", "bc", "cd", "de", "ae"], np.ones((2, 2))))
    assert [len(short_loops(ring, max_length).regions[0].variables) for max_length in (2, 4, 5)] == [2, 2, 5]


def test_short_loops_accept_hub_and_reject_dense_graph():
    def build_pairwise_graph(pairs):
        factors = {f"f{a}_{b}": Factor([str(a), str(b)], np.ones((2, 2))) for a, b in pairs}
        return FactorGraph({v: "01" for f in factors.values() for v in f.scope}, factors)

    assert short_loops(build_pairwise_graph((0, k) for k in range(1, 3001))).counting_numbers[-1] == -2999
    with pytest.raises(TooLargeError, match="1,000 short loops"):
        short_loops(build_pairwise_graph(combinations(range(60), 2)))


def test_cluster_variation_rejects_unknown_variable():
    with pytest.raises(InputError, match="no variable 'z'"):
        cluster_variation(EXAMPLE_GRAPH, ["12z"])


def test_region_names_avoid_node_names():
    assert generate_region_names(bethe_regions(FactorGraph({"R1": "01"}, {}))) == ["R'1"]


@pytest.mark.parametrize("seed", range(40))
def test_cluster_variation_is_closed_under_intersection_and_builders_are_valid(seed):
    graph, rng = create_random_model(seed, loops=4, size=8), random.Random(seed)
    large = [[v for v in graph.variables if rng.random() < 0.5] for _ in range(4)]
    clusters = cluster_variation(graph, large)
    sets = {frozenset(region.variables) for region in clusters.regions}
    assert all(a & b in sets for a, b in combinations(sets, 2) if a & b)
    for regions in (clusters, bethe_regions(graph), short_loops(graph), junction_regions(graph)):
        for node in graph.neighbors:
            assert (
                sum(
                    c
                    for region, c in zip(regions.regions, regions.counting_numbers, strict=True)
                    if node in region.nodes
                )
                == 1
            )


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize(("builder", "loops"), [(junction_regions, 3), (bethe_regions, 0)])
def test_stepping_is_exact_on_region_tree_with_zeros_and_evidence(seed, builder, loops):
    graph = create_random_model(seed, loops)
    z, marginals = solve_by_enumeration(graph)
    actual = compute_beliefs(*run_to_convergence(builder(graph), damping=0.5 * (seed % 2)))
    assert not z or all(actual[name] == pytest.approx(marginals[name], abs=1e-7) for name in actual)


def test_clique_belief_is_joint_marginal():
    algorithm, messages = run_to_convergence(regions := junction_regions(EXAMPLE_GRAPH), 0)
    scope, table = regions.regions[0].variables, list(enumerate_weights(EXAMPLE_GRAPH))
    totals = [
        sum(w for assignment, w in table if tuple(map(assignment.get, scope)) == s)
        for s in product("01", repeat=len(scope))
    ]
    actual = algorithm.explain_region_belief(messages, 0).result.values
    assert list(map(float, actual)) == pytest.approx([float(total / sum(totals)) for total in totals])


@pytest.mark.parametrize(
    "regions",
    [
        SQUARES,
        bethe_regions(EXAMPLE_GRAPH),
        cluster_variation(EXAMPLE_GRAPH.with_evidence({"4": "1"}), []),
        *(short_loops(spin_glass(4, seed)) for seed in range(2)),
    ],
)
def test_stepped_fixed_point_matches_packed_solver(regions):
    expected = generalized(regions.graph, regions).marginals
    for name, belief in compute_beliefs(*run_to_convergence(regions)).items():
        assert belief == pytest.approx(list(expected[name].values()), abs=1e-6)


def test_message_uses_undamped_denominator_and_geometric_damping():
    algorithm = RegionPropagation(SQUARES)
    messages = {DirectedEdge("R2", "R7"): tuple(map(Decimal, (1, 2, 3, 5)))}
    messages[DirectedEdge("R7", "R9")] = algorithm.compute_message(
        messages, DirectedEdge("R7", "R9")
    )  # (4, 7) / 11 before damping
    expected = np.einsum("abcd,bd->cd", EXAMPLE_GRAPH.factors["A"].table, [[1, 2], [3, 5]]) / [4 / 11, 7 / 11]
    derivation = algorithm.explain_message(messages, DirectedEdge("R1", "R5"))
    assert list(map(float, derivation.unnormalized_values)) == pytest.approx(expected.ravel())
    roots = np.sqrt(expected.ravel())
    assert list(map(float, derivation.result.values)) == pytest.approx(roots / roots.sum())
