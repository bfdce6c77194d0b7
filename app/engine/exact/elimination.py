"""Variable elimination: orders, their costs, and their intermediate factors."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from ...common.errors import InputError, require_known_name
from ..bp.derivation import Derivation, Operand, derive_sum_of_products
from ..bp.propagation import BeliefPropagation
from ..graphs.discrete import FactorGraph
from ..graphs.structure import build_interaction_graph
from .ordering import EliminationHeuristic, find_optimal_order, iter_eliminations


class EliminationStep(NamedTuple):
    """An eliminated variable, its neighbors at that step, the fill-in, and the size of the summed table."""

    variable: str
    neighbors: tuple[str, ...]
    fill_edges: tuple[tuple[str, str], ...]
    entry_count: int


class IndexedGraph:
    """A graph's unobserved variables as indices. Observed variables are dropped from every scope."""

    def __init__(self, graph: FactorGraph) -> None:
        self.graph = graph
        self.names = [name for name in graph.variables if name not in graph.evidence]
        self.index_by_name = {name: index for index, name in enumerate(self.names)}
        self.sizes = [len(graph.variables[name]) for name in self.names]
        self.scopes = [
            self.get_indices([variable for variable in factor.scope if variable in self.index_by_name])
            for factor in graph.factors.values()
        ]

    def get_indices(self, names: Collection[str]) -> list[int]:
        """Return the index of each of `names`, which must be distinct and unobserved."""
        if len(set(names)) < len(names):
            raise InputError(
                f"Name each variable once at most, in the order or in the query, got {list(names)}.",
                code="duplicate-variable",
            )
        return [
            self.index_by_name[require_known_name(name, self.index_by_name, "unobserved variable")]
            for name in names
        ]


def build_elimination_graph(graph: FactorGraph) -> nx.Graph[str]:
    """Build the interaction graph of the unobserved variables."""
    network = build_interaction_graph(graph)
    network.remove_nodes_from(graph.evidence)
    return network


def plan(
    graph: FactorGraph,
    query: Sequence[str] = (),
    order: Sequence[str] = (),
    heuristic: EliminationHeuristic = "min-fill",
) -> list[EliminationStep]:
    """Plan the elimination of all variables outside `query`: those in `order` first, then by `heuristic`.

    >>> from factortutor import Factor, FactorGraph
    >>> factors = {pair: Factor(pair, [[1, 2], [3, 4]]) for pair in ("ab", "bc")}
    >>> chain = FactorGraph(dict.fromkeys("abc", "01"), factors)
    >>> plan(chain, query="c", order="b")[0]
    EliminationStep(variable='b', neighbors=('a', 'c'), fill_edges=(('a', 'c'),), entry_count=8)
    """
    indexed, network = IndexedGraph(graph), build_elimination_graph(graph)
    steps = []
    indices = indexed.get_indices([*order, *query])
    first, last = indices[: len(order)], indices[len(order) :]
    for variable, neighbor_indices in iter_eliminations(
        indexed.sizes, indexed.scopes, first, last, heuristic
    ):
        if variable in last:
            break
        neighbors = tuple(indexed.names[other] for other in sorted(neighbor_indices))
        fill_edges = tuple(pair for pair in combinations(neighbors, 2) if not network.has_edge(*pair))
        network.add_edges_from(fill_edges)
        entry_count = math.prod(indexed.sizes[index] for index in (variable, *neighbor_indices))
        steps.append(EliminationStep(indexed.names[variable], neighbors, fill_edges, entry_count))
    return steps


def best_order(graph: FactorGraph, query: Sequence[str] = (), by_largest_table: bool = False) -> list[str]:
    """Find the order that minimizes the total table entries, or those of the largest table.

    Raises:
        TooLargeError: There are more than 14 variables to eliminate.
    """
    indexed = IndexedGraph(graph)
    order = find_optimal_order(indexed.sizes, indexed.scopes, indexed.get_indices(query), by_largest_table)
    return [indexed.names[variable] for variable in order]


def triangulated(graph: FactorGraph, order: Sequence[str] = ()) -> nx.Graph[str]:
    """Build the chordal graph that results from adding the fill-in of `order` to the elimination graph."""
    network = build_elimination_graph(graph)
    network.add_edges_from(pair for step in plan(graph, order=order) for pair in step.fill_edges)
    return network


def cliques(graph: FactorGraph, maximal: bool = False) -> list[tuple[str, ...]]:
    """List the cliques of the elimination graph by increasing size, so the last is a maximum clique."""
    network = build_elimination_graph(graph)
    names = list(network)
    indices = {name: index for index, name in enumerate(names)}
    unordered = nx.find_cliques(network) if maximal else nx.enumerate_all_cliques(network)
    index_lists = [sorted(indices[name] for name in clique) for clique in unordered]
    index_lists.sort(key=lambda clique: (len(clique), clique))
    return [tuple(names[index] for index in clique) for clique in index_lists]


class EliminationDerivation(NamedTuple):
    """The derivation of an elimination step, and the factors that the step does not use."""

    derivation: Derivation
    remaining_factors: tuple[Operand, ...]


def derive_elimination_steps(
    graph: FactorGraph, steps: Sequence[EliminationStep]
) -> Iterator[EliminationDerivation]:
    """Yield the derivation of each step. The intermediate factors are named tau1, tau2, …."""
    algorithm = BeliefPropagation(graph)
    factors = tuple(algorithm.build_table_operand(name) for name in graph.factors)
    for number, step in enumerate(steps, 1):
        operands = tuple(factor for factor in factors if step.variable in factor.scope)
        remaining = tuple(factor for factor in factors if step.variable not in factor.scope)
        result = Operand("table", (f"tau{number}",), step.neighbors, ())
        derivation = derive_sum_of_products(result, operands, (step.variable,), graph)
        factors = (*remaining, derivation.result)
        yield EliminationDerivation(derivation, remaining)
