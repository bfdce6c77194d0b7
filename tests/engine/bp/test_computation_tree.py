"""Flooding is exact on the computation tree, and a recorded run reports its termination status."""

from collections import Counter
from itertools import takewhile

import pytest

from factortutor.common.errors import ImpossibleEvidenceError, TooLargeError
from factortutor.engine.bp.computation_tree import build_computation_tree, unroll_graph
from factortutor.engine.bp.history import run_flooding_iterations, run_until_converged
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.graphs.structure import count_loops
from tests.oracle import create_binary_model, create_random_model, solve_by_enumeration

PAIR = [[5, 1], [2, 3]]
TRIANGLE = create_binary_model({"a": [3, 1], "ab": PAIR, "bc": PAIR, "ca": PAIR})


def unroll_to_depth(graph, root, iteration_count):
    return list(takewhile(lambda node: node.iteration <= iteration_count, unroll_graph(graph, root)))


def test_belief_equals_root_marginal_of_computation_tree():
    compared = Counter()
    for seed in range(60):
        graph = create_random_model(seed, loops=1 + seed % 2, size=4)
        if not count_loops(graph) or not solve_by_enumeration(graph)[0]:
            continue
        algorithm, root = BeliefPropagation(graph, normalize=True), next(iter(graph.variables))
        for iteration_count, messages in enumerate(run_flooding_iterations(algorithm, 4)):
            nodes = unroll_to_depth(graph, root, iteration_count)
            tree = build_computation_tree(graph, nodes)
            if tree.count_entries(tree.variables) > 1000:
                break
            assert count_loops(tree) == 0
            belief = [float(p) for p in algorithm.compute_belief(messages, root)]
            assert belief == pytest.approx(solve_by_enumeration(tree)[1][nodes[0].name], abs=1e-12)
            compared[iteration_count] += 1
    assert compared[2] >= 10
    assert compared[4] >= 1


def test_triangle_unrolls_into_two_branches_of_period_three():
    iterations = [node.iteration for node in unroll_to_depth(TRIANGLE, "b", 9) if node.original == "f_a"]
    assert iterations == [2, 3, 5, 6, 8, 9]


def test_tree_unrolls_into_itself():
    chain = create_binary_model({"a": [3, 1], "ab": PAIR, "bc": PAIR})
    assert sorted(node.original for node in unroll_graph(chain, "b")) == sorted(chain.neighbors)


def test_history_records_residual_of_each_iteration():
    history = run_until_converged(BeliefPropagation(TRIANGLE, normalize=True), "flooding", 100, 1e-7)
    assert history.outcome == "converged"
    assert history.residuals[0] == pytest.approx(3 / 4 - 1 / 2)
    assert len(history.message_maps) == len(history.residuals) + 1
    assert history.residuals[-1] <= 1e-7 < history.residuals[-2]


def test_damped_residual_is_not_mistaken_for_convergence():
    history = run_until_converged(
        BeliefPropagation(TRIANGLE, normalize=True, damping=0.95), "flooding", 40, 0.01
    )
    assert history.residuals[-1] < 0.01
    assert history.outcome == "out of iterations"


def test_history_rejects_contradiction_and_excess_iterations():
    with pytest.raises(ImpossibleEvidenceError):
        run_flooding_iterations(
            BeliefPropagation(create_binary_model({"a": [0, 1]}, a="0"), normalize=True), 1
        )
    with pytest.raises(TooLargeError, match="fewer rounds"):
        run_until_converged(BeliefPropagation(TRIANGLE, normalize=True), "flooding", 1000, 1e-7)
