import math
import random
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

import factortutor
from factortutor.engine.bp import schedules
from factortutor.engine.exact.clique_propagation import CliquePropagation
from factortutor.engine.exact.elimination import (
    best_order,
    cliques,
    derive_elimination_steps,
    plan,
    triangulated,
)
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from tests.exercises.reference_solvers.elimination import eliminated, list_edges
from tests.oracle import create_binary_model, create_random_model, enumerate_weights, solve_by_enumeration

TABLE = [[4, 1], [2, 5]]
CHAIN = create_binary_model(dict.fromkeys(["ab", "bc", "cd", "de"], TABLE))
FEASIBLE_GRAPHS = [
    graph for seed in range(70) if solve_by_enumeration(graph := create_random_model(seed, loops=4))[0]
]


def list_unobserved(graph):
    return [name for name in graph.variables if name not in graph.evidence]


def test_course_graph_has_13_cliques_3_maximal_and_2_maximum():
    graph = create_binary_model(dict.fromkeys(["ab", "ac", "bc", "bd", "cd", "be"], TABLE))
    assert len(cliques(graph)) == 13
    assert cliques(graph, maximal=True) == [("b", "e"), ("a", "b", "c"), ("b", "c", "d")]


def test_order_determines_fill_in():
    assert [step.fill_edges for step in plan(CHAIN, "cd", "aeb")] == [(), (), ()]
    assert [step.fill_edges for step in plan(CHAIN, "cd", "bae")] == [(("a", "c"),), (), ()]
    assert plan(CHAIN, "a", "d")[0].fill_edges == (("c", "e"),)


def test_eliminate_matches_enumeration_for_any_query_and_order():
    rng = random.Random(0)
    for graph in FEASIBLE_GRAPHS:
        names = rng.sample(list(graph.variables), len(graph.variables))
        query, order = names[: rng.randint(0, 3)], names[3 : rng.randint(3, 6)]
        expected = np.zeros([len(graph.variables[name]) for name in query])
        for states, weight in enumerate_weights(graph):
            expected[tuple(graph.variables[name].index(states[name]) for name in query)] += weight
        assert factortutor.eliminate(graph, query, order=order).table == pytest.approx(
            expected / expected.sum(), abs=1e-10
        )


def test_remaining_factors_multiply_to_z():
    for graph in FEASIBLE_GRAPHS:
        for *_, last in filter(None, [list(derive_elimination_steps(graph, plan(graph)))]):
            values = [
                np.reshape([float(x) for x in f.values], [len(graph.variables[v]) for v in f.scope])[
                    tuple(graph.variables[v].index(graph.evidence[v]) for v in f.scope)
                ]
                for f in (*last.remaining_factors, last.derivation.result)
            ]
            assert math.prod(values) == pytest.approx(float(solve_by_enumeration(graph)[0]))


@pytest.mark.parametrize("heuristic", ["min-fill", "min-degree", "min-weight", "weighted-min-fill"])
def test_heuristic_chooses_minimum_score(heuristic):
    for seed in range(40):
        graph = create_random_model(seed, loops=7, size=10)
        size, prefix = {name: len(states) for name, states in graph.variables.items()}, []
        for step in plan(graph, heuristic=heuristic):
            scores = {}
            for name in set(list_unobserved(graph)) - set(prefix):
                *_, (neighbors, fill_edges) = eliminated(list_edges(graph), [*prefix, name])
                scores[name] = {
                    "min-fill": len(fill_edges),
                    "min-degree": len(neighbors),
                    "min-weight": math.prod(size[v] for v in (name, *neighbors)),
                    "weighted-min-fill": sum(size[a] * size[b] for a, b in fill_edges),
                }[heuristic]
            assert scores[step.variable] == min(scores.values())
            prefix.append(step.variable)


@pytest.mark.parametrize("combine", [sum, max])
def test_best_order_has_minimum_cost(combine):
    for graph in FEASIBLE_GRAPHS[:25]:

        def compute_cost(order, graph=graph):
            steps = zip(order, eliminated(list_edges(graph), order), strict=True)
            return combine(
                [
                    0,
                    *(
                        math.prod(len(graph.variables[v]) for v in (name, *neighbors))
                        for name, (neighbors, _) in steps
                    ),
                ]
            )

        assert compute_cost(best_order(graph, by_largest_table=combine is max)) == min(
            map(compute_cost, permutations(list_unobserved(graph)))
        )


def test_any_order_gives_exact_junction_tree():
    rng = random.Random(0)
    for graph in FEASIBLE_GRAPHS:
        order = rng.sample(list_unobserved(graph), len(list_unobserved(graph)))
        tree, chordal = CliquePropagation(graph, order), triangulated(graph, order)
        assert nx.is_chordal(chordal)
        assert set(map(frozenset, tree.scopes.values())) == set(map(frozenset, nx.find_cliques(chordal)))
        for name in order:  # running intersection
            assert nx.is_connected(tree.tree.subgraph(c for c, scope in tree.scopes.items() if name in scope))
        messages = schedules.run_single_pass(tree, schedules.build_tree_order(tree.tree)).trace.latest
        for name, marginal in solve_by_enumeration(graph)[1].items():
            assert list(map(float, tree.compute_belief(messages, name))) == pytest.approx(marginal, abs=1e-10)


def test_compiled_tree_accepts_further_evidence():
    rng = random.Random(0)
    for graph in FEASIBLE_GRAPHS:
        tree = factortutor.JunctionTree(graph)
        for _ in range(3):
            extra_evidence = {
                name: rng.choice(graph.variables[name])
                for name in list_unobserved(graph)
                if rng.random() < 0.4
            }
            total, marginals = solve_by_enumeration(graph.with_evidence({**graph.evidence, **extra_evidence}))
            if not total:
                with pytest.raises(factortutor.ImpossibleEvidenceError):
                    tree.infer(evidence=extra_evidence)
                continue
            result = tree.infer(evidence=extra_evidence)
            assert result.log_z == pytest.approx(math.log(total), abs=1e-10)
            for name, marginal in marginals.items():
                assert list(result.marginals[name].values()) == pytest.approx(marginal, abs=1e-10)


@pytest.mark.parametrize(("scale", "maximize"), [(1, False), (1e-60, False), (1, True)])
def test_large_cliques_match_dense_table(scale, maximize):
    rng, names = np.random.default_rng(1), "abcdefghijklmnop"
    sizes = dict(zip(names, rng.choice([2, 2, 2, 3], len(names)), strict=True))
    scopes = ["".join(rng.permutation(list(pair))) for pair in combinations(names[:12], 2)]
    scopes += ["abcdefgm", "mbdn", "klo", "lkjihgp"]
    tables = {
        s: rng.random([sizes[v] for v in s]) * (rng.random([sizes[v] for v in s]) > 0.02) for s in scopes
    }
    joint = np.ones(list(sizes.values()))
    for scope, table in tables.items():
        joint = np.einsum(f"{names},{scope}->{names}", joint, table)
    graph = FactorGraph(
        {v: range(n) for v, n in sizes.items()}, {s: Factor(s, scale * t) for s, t in tables.items()}
    )
    result, combine = factortutor.JunctionTree(graph).infer(maximize=maximize), np.max if maximize else np.sum
    assert result.log_z == pytest.approx(math.log(combine(joint)) + len(scopes) * math.log(scale))
    for axis, name in enumerate(names):
        expected = combine(joint, axis=tuple(set(range(len(names))) - {axis}))
        assert list(result.marginals[name].values()) == pytest.approx(expected / expected.sum(), abs=1e-10)
