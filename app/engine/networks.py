"""Bayesian networks and Markov random fields as factor graphs."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError, require_known_name
from ..common.validation import as_real_array
from .graphs.discrete import Factor, FactorGraph, require_table_entries
from .graphs.structure import build_interaction_graph

NORMALIZATION_TOLERANCE = 1e-6  # on the sum of a conditional distribution

VariablePair = tuple[str, str]


def from_bayesian_network(
    variables: Mapping[str, Iterable[object]],
    conditionals: Mapping[str, tuple[Sequence[str], ArrayLike]],
) -> FactorGraph:
    """Build the factor graph of ∏ p(x | parents of x), with a factor named `p_x` for each variable x.

    `conditionals` gives each variable's parents and table. The table has an axis for each parent, and a
    last axis for the variable itself, along which it sums to 1.

    >>> link = from_bayesian_network(
    ...     {"x": [0, 1], "y": [0, 1]},
    ...     {"x": ([], [0.7, 0.3]), "y": (["x"], [[0.9, 0.1], [0.2, 0.8]])},
    ... )
    >>> link.factors["p_y"].scope
    ('x', 'y')
    >>> round(link.compute_weight({"x": "1", "y": "0"}), 4)
    0.06
    """
    factors = {}
    for name, conditional in conditionals.items():
        argument = f"conditionals[{name!r}]"
        match conditional:
            case (Iterable() as parents, table):
                factors[f"p_{name}"] = _build_factor([*parents, name], table, argument)
            case _:
                raise InputError(
                    f"`{argument}` must be a pair (parents, table). Use [] for no parents.",
                    code="invalid-conditional",
                )
    graph = FactorGraph(variables, factors)
    find_parents(graph)
    return graph


def from_markov_field(
    variables: Mapping[str, Iterable[object]],
    potentials: Mapping[tuple[str, ...], ArrayLike],
    edges: Iterable[VariablePair] | None = None,
) -> FactorGraph:
    """Build the factor graph of (1/Z) ∏ ψ(clique), with a factor named `psi_a_b` for the clique (a, b).

    `potentials` gives each clique's table. If `edges` are given, they must equal the cliques' edges.

    >>> pair = from_markov_field({"a": [0, 1], "b": [0, 1]}, {("a",): [3, 1], ("a", "b"): [[4, 1], [2, 5]]})
    >>> list(pair.factors)
    ['psi_a', 'psi_a_b']
    >>> pair.compute_weight({"a": "0", "b": "0"})
    12.0
    """
    factors = {}
    for clique, table in potentials.items():
        if isinstance(clique, str):
            raise InputError(
                f"A clique is a tuple of variables. Write ('{clique}',) for a single one.",
                code="invalid-clique",
            )
        name = "_".join(("psi", *clique))
        while name in factors:  # (a_b, c) and (a, b_c) are different cliques
            name += "'"
        factors[name] = _build_factor(clique, table, f"potentials[{clique!r}]")
    graph = FactorGraph(variables, factors)
    if edges is not None:
        validate_markov_field(graph, edges)
    return graph


def _build_factor(scope: Iterable[str], table: ArrayLike, argument: str) -> Factor:
    """Build a factor, naming the caller's `argument` in any error about `table`."""
    values = as_real_array(table, argument)
    require_table_entries(values, argument)
    return Factor(scope, values)


def find_parents(graph: FactorGraph) -> dict[str, tuple[str, ...]]:
    """Find each variable's parents, treating every factor as the conditional of its last variable.

    Raises:
        InputError: The factors do not form a Bayesian network.
    """
    parents_by_child: dict[str, tuple[str, ...]] = {}
    factor_by_child: dict[str, str] = {}
    for name, factor in graph.factors.items():
        key_path = ("factors", name)
        if not factor.scope:
            raise InputError(
                f"'{name}' is the distribution of no variable. Remove it.",
                code="empty-conditional",
                key_path=key_path,
            )
        with np.errstate(over="ignore"):  # an infinite sum is not 1 either
            child, sums = factor.scope[-1], factor.table.sum(axis=-1)
        worst_sum = sums.flat[np.abs(sums - 1).argmax()]
        if abs(worst_sum - 1) > NORMALIZATION_TOLERANCE:
            raise InputError(
                f"In '{name}', the probabilities of '{child}' sum to {worst_sum:.7g}, not 1. "
                f"Give '{child}' the table's last axis, and make each row sum to 1.",
                code="unnormalized-conditional",
                key_path=key_path,
            )
        if child in factor_by_child:
            raise InputError(
                f"'{factor_by_child[child]}' and '{name}' are both distributions of '{child}'. "
                "Give it one, with all its parents.",
                code="duplicate-conditional",
                key_path=key_path,
            )
        parents_by_child[child], factor_by_child[child] = factor.scope[:-1], name
    for name in graph.variables:
        if name not in parents_by_child:
            raise InputError(
                f"'{name}' has no distribution. A Bayesian network needs one for each variable.",
                code="missing-conditional",
                key_path=("variables", name),
            )
    try:
        TopologicalSorter(parents_by_child).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"The arrows go round in a circle: {' → '.join(cycle)}. Remove one of them.",
            code="cyclic-network",
            key_path=("factors", factor_by_child[cycle[0]]),
        ) from None
    return {name: parents_by_child[name] for name in graph.variables}


def list_parent_edges(parents_by_child: Mapping[str, Sequence[str]]) -> list[VariablePair]:
    """List every (parent, child) pair."""
    return [(parent, child) for child, parents in parents_by_child.items() for parent in parents]


def find_moral_edges(parents_by_child: Mapping[str, Sequence[str]]) -> list[VariablePair]:
    """List the edges that moralization adds, between non-adjacent parents of a common child.

    >>> find_moral_edges({"x": [], "u": [], "y": ["x", "u"], "z": ["x", "y"]})
    [('x', 'u')]
    """
    adjacent_pairs, moral_edges = set(map(frozenset, list_parent_edges(parents_by_child))), []
    for parents in parents_by_child.values():
        for pair in combinations(parents, 2):
            if frozenset(pair) not in adjacent_pairs:
                adjacent_pairs.add(frozenset(pair))
                moral_edges.append(pair)
    return moral_edges


def validate_markov_field(graph: FactorGraph, edges: Iterable[VariablePair]) -> None:
    """Raise an `InputError` for a factor that is not on a clique of `edges`, or an edge in no factor."""
    interaction_graph, adjacent_pairs = build_interaction_graph(graph), set()
    for index, (a, b) in enumerate(edges):
        for end, name in enumerate((a, b)):
            require_known_name(name, graph.variables, "variable", "edges", index, end)
        if a == b:
            raise InputError(
                f"This edge joins '{a}' to itself. Remove it.", code="self-loop", key_path=("edges", index)
            )
        if not interaction_graph.has_edge(a, b):
            raise InputError(
                f"No factor has both '{a}' and '{b}'. Add one, or remove their edge.",
                code="uncovered-edge",
                key_path=("edges", index),
            )
        adjacent_pairs.add(frozenset((a, b)))
    for name, factor in graph.factors.items():
        for a, b in combinations(factor.scope, 2):
            if frozenset((a, b)) not in adjacent_pairs:
                raise InputError(
                    f"'{name}' is not on a clique: no edge joins '{a}' and '{b}'. "
                    "Add the edge, or split the factor.",
                    code="factor-not-on-clique",
                    key_path=("factors", name),
                )
