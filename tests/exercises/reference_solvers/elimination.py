"""Reference solvers for variable elimination and junction trees."""

import re
from itertools import combinations, permutations

import numpy as np

from tests.exercises.reference_solvers.graphs import round_as_displayed


def list_edges(graph):
    scopes = [[v for v in factor.scope if v not in graph.evidence] for factor in graph.factors.values()]
    return {frozenset(pair) for scope in scopes for pair in combinations(scope, 2)}


def eliminated(edges, order):
    """Yield the neighbors and the fill-in edges of each variable as it is eliminated."""
    for name in order:
        neighbors = {v for edge in edges if name in edge for v in edge} - {name}
        fill_edges = set(map(frozenset, combinations(neighbors, 2))) - edges
        edges = {edge for edge in edges | fill_edges if name not in edge}
        yield neighbors, fill_edges


def get_option_keys(problem):
    return {frozenset(item.key.split(" – ")): item.key for item in problem.answer_key.items}


def cliques(problem):
    graph, keys = problem.inputs.model.graph, get_option_keys(problem)
    edges = list_edges(graph)
    groups = (frozenset(g) for size in range(1, 8) for g in combinations(graph.variables, size))
    all_cliques = [g for g in groups if all(frozenset(pair) in edges for pair in combinations(g, 2))]
    maximal = [g for g in all_cliques if not any(g < other for other in all_cliques)]
    maximum = [g for g in all_cliques if len(g) == len(all_cliques[-1])]
    correct, other = (maximal, maximum) if "every maximal" in problem.prompt else (maximum, maximal)
    yield None, [keys[g] for g in correct]
    yield "confused-maximal-and-maximum", [keys[g] for g in other]
    yield "ticked-every-clique", [keys[g] for g in all_cliques if g in keys]
    for group in keys.keys() - all_cliques:
        yield "missed-an-absent-edge", [keys[g] for g in (*correct, group)]


def fill_in(problem):
    edges, keys, order = (
        list_edges(problem.inputs.model.graph),
        get_option_keys(problem),
        problem.inputs.target_highlights.nodes,
    )

    def format_selection(pairs):
        return sorted(keys[pair] for pair in pairs) or ["none"]

    correct = {pair for _, fill_edges in eliminated(edges, order) for pair in fill_edges}
    yield None, format_selection(correct)
    independent_fill_edges = {
        pair for name in order for _, fill_edges in eliminated(edges, [name]) for pair in fill_edges
    }
    yield "ignored-earlier-fill-in", format_selection(independent_fill_edges & correct)
    for pair in correct:
        yield "missed-a-fill-in-edge", format_selection(correct - {pair})


def order(problem):
    graph, max_entries = (
        problem.inputs.model.graph,
        int(re.search(r"more than (\d+) entries", problem.prompt)[1]),
    )
    edges, first_orders = list_edges(graph), {}
    for names in permutations(
        v for v in graph.variables if v not in (*problem.inputs.target_highlights.nodes, *graph.evidence)
    ):
        mistake_id = None
        for name, (neighbors, _) in zip(names, eliminated(edges, names), strict=True):
            if np.prod([len(graph.variables[v]) for v in (name, *neighbors)]) > max_entries:
                original_neighbors = [v for v in neighbors if frozenset((name, v)) in edges]
                fits = np.prod([len(graph.variables[v]) for v in (name, *original_neighbors)]) <= max_entries
                mistake_id = "ignored-earlier-fill-in" if fits else "eliminated-a-hub-too-early"
                break
        if first_orders.setdefault(mistake_id, names) is names:
            yield mistake_id, list(names)
        if len(first_orders) == 3:
            return


def marginalize_product(graph, factors, kept_variables, fold=np.sum):
    """Multiply `factors`, given as (scope, values), and marginalize onto `kept_variables`."""
    names = list(graph.variables)
    joint = np.ones([1] * len(names))
    for scope, values in factors:
        table = round_as_displayed(values).reshape([len(graph.variables[v]) for v in scope])
        table = table.transpose(np.argsort([names.index(v) for v in scope]))
        joint = joint * table.reshape([len(graph.variables[v]) if v in scope else 1 for v in names])
    for name, state in graph.evidence.items():
        axis = names.index(name)
        joint = joint.take([graph.variables[name].index(state) % joint.shape[axis]], axis)
    joint = joint * np.ones([len(graph.variables[v]) if v in kept_variables else 1 for v in names])
    return fold(joint, axis=tuple(k for k, v in enumerate(names) if v not in kept_variables)).ravel()


def generate_answers(graph, operands, kept_variables):
    factors = [(operand.scope, operand.values) for operand in operands]
    yield None, marginalize_product(graph, factors, kept_variables)
    yield "took-max-for-sum", marginalize_product(graph, factors, kept_variables, np.max)
    for index, (scope, values) in enumerate(factors):
        others = factors[:index] + factors[index + 1 :]
        if others and len(set(values)) > 1:
            padded = [*others, (scope, [1] * len(values))]
            yield (
                "dropped-a-factor" if operands[index].kind == "table" else "ignored-an-input",
                marginalize_product(graph, padded, kept_variables),
            )
        if len(scope) == 2 and len(graph.variables[scope[0]]) == len(graph.variables[scope[1]]):
            yield (
                "read-the-table-transposed",
                marginalize_product(graph, [*others, (scope[::-1], values)], kept_variables),
            )


def new_factor(problem):
    graph, (name,) = problem.inputs.model.graph, problem.inputs.target_highlights.nodes
    grouped = [operand for operand in problem.inputs.operands if name in operand.scope]
    yield from generate_answers(
        graph, grouped, {v for operand in grouped for v in operand.scope} - {name, *graph.evidence}
    )


def clique_message(problem):
    graph, (*operands, reverse_message) = problem.inputs.model.graph, problem.inputs.operands
    yield from generate_answers(graph, operands, reverse_message.scope)
    yield (
        "included-own-message",
        marginalize_product(
            graph,
            [(operand.scope, operand.values) for operand in (*operands, reverse_message)],
            reverse_message.scope,
        ),
    )
