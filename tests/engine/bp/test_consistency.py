"""Max-product on constraints, and domain revision, compared with an independent AC-3."""

import random
from itertools import product

import numpy as np
import pytest

from factortutor.engine.bp import schedules
from factortutor.engine.bp.consistency import (
    compute_belief_domains,
    get_initial_domains,
    iter_domain_revisions,
    update_factor_messages,
)
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.bp.sudoku import find_hall_sets, find_solutions
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from factortutor.engine.graphs.structure import count_loops
from tests import oracle


def run_ac3(graph):
    """Mackworth's algorithm, on arcs from a variable to a constraint."""
    remaining = {
        v: [s for s in states if graph.evidence.get(v, s) == s] for v, states in graph.variables.items()
    }
    all_arcs = [(v, factor) for factor in graph.factors.values() for v in factor.scope]
    arcs = list(all_arcs)
    while arcs:
        variable, factor = arcs.pop()
        supported = {
            row[factor.scope.index(variable)]
            for row in product(*(remaining[v] for v in factor.scope))
            if factor.table[
                tuple(graph.variables[v].index(s) for v, s in zip(factor.scope, row, strict=True))
            ]
        }
        if supported != set(remaining[variable]):
            remaining[variable] = [state for state in remaining[variable] if state in supported]
            arcs += [(v, other) for v, other in all_arcs if variable in other.scope and v != variable]
    return {v: tuple(states) for v, states in remaining.items()}


def create_random_constraints(seed):
    rng = random.Random(seed)
    variables = {f"v{k}": "abcd"[: rng.randint(2, 4)] for k in range(rng.randint(3, 6))}
    factors, density = {}, rng.uniform(0.35, 0.75)
    for k in range(rng.randint(1, 7)):
        scope = rng.sample(list(variables), rng.choice([1, 2, 2, 2, 3, 3]))
        shape = [len(variables[v]) for v in scope]
        factors[f"f{k}"] = Factor(scope, np.random.default_rng([seed, k]).random(shape) < density)
    return FactorGraph(variables, factors, {v: "a" for v in variables if rng.random() < 0.1})


GRAPHS = [create_random_constraints(seed) for seed in range(400)]


def test_random_graphs_cover_trees_cycles_pruning_and_contradictions():
    pruned = [(graph, run_ac3(graph)) for graph in GRAPHS if run_ac3(graph) != get_initial_domains(graph)]
    categories = [(count_loops(graph) > 0, all(remaining.values())) for graph, remaining in pruned]
    assert all(categories.count(category) >= 15 for category in product([False, True], repeat=2))


def test_max_product_flooding_reaches_ac3_domains():
    for graph in GRAPHS:
        algorithm = BeliefPropagation(graph, maximize=True)
        run = schedules.run_schedule(algorithm, "flooding")
        assert run.status == "converged"
        assert compute_belief_domains(algorithm, run.trace.latest) == run_ac3(graph)


def test_max_product_matches_each_domain_revision():
    for graph in GRAPHS:
        algorithm, messages, domains = BeliefPropagation(graph, maximize=True), {}, get_initial_domains(graph)
        for factor, domains in iter_domain_revisions(graph, get_initial_domains(graph)):
            messages = update_factor_messages(algorithm, messages, factor)
            assert compute_belief_domains(algorithm, messages) == domains
        assert domains == run_ac3(graph)


def test_pruning_is_sound_and_is_exact_on_trees():
    for graph in GRAPHS[:100]:
        solutions = [assignment for assignment, weight in oracle.enumerate_weights(graph) if weight]
        remaining = [
            get_initial_domains(graph),
            *(step.domains for step in iter_domain_revisions(graph, get_initial_domains(graph))),
        ][-1]
        for name, states in remaining.items():
            used = {assignment[name] for assignment in solutions}
            assert used == set(states) if solutions and not count_loops(graph) else used <= set(states)


def test_sudoku_has_288_solutions():
    assert len({tuple(grid.values()) for grid in find_solutions({})}) == 288


@pytest.mark.parametrize("seed", range(4))
def test_hall_sets_explain_each_removal_once(seed):
    rng = random.Random(seed)
    for _ in range(200):
        domains = {v: tuple(sorted(rng.sample("1234", rng.randint(1, 4)))) for v in "abcd"}
        rows, hall_sets = (
            [row for row in product(*domains.values()) if len(set(row)) == 4],
            find_hall_sets(domains),
        )
        assert any(hall_set.is_contradiction for hall_set in hall_sets) == (not rows)
        if rows:
            expected_removals = [
                (v, s) for k, v in enumerate(domains) for s in domains[v] if all(r[k] != s for r in rows)
            ]
            assert (
                sorted(
                    (v, s)
                    for hall_set in hall_sets
                    for v, states in hall_set.removed_states.items()
                    for s in states
                )
                == expected_removals
            )
