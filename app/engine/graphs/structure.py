"""The topology of a factor graph: components, cycles and treewidth."""

import math
from collections.abc import Sequence
from itertools import combinations, islice

import networkx as nx

from ..exact.ordering import iter_eliminations
from .discrete import BipartiteGraph

MAX_SEARCH_WIDTH = 40


def to_networkx(graph: BipartiteGraph) -> nx.Graph[str]:
    """Convert the bipartite topology to a NetworkX graph."""
    result: nx.Graph[str] = nx.Graph()
    result.add_nodes_from(graph.neighbors)
    result.add_edges_from(graph.edges)
    return result


def build_interaction_graph(graph: BipartiteGraph) -> nx.Graph[str]:
    """Build the graph in which two variables are adjacent if they share a factor."""
    result: nx.Graph[str] = nx.Graph()
    result.add_nodes_from(graph.variables)
    result.add_edges_from(pair for factor in graph.factors.values() for pair in combinations(factor.scope, 2))
    return result


def find_components(graph: BipartiteGraph) -> list[list[str]]:
    """List the nodes of each connected component, in the graph's order."""
    position = {name: index for index, name in enumerate(graph.neighbors)}
    return [
        sorted(component, key=position.__getitem__)
        for component in nx.connected_components(to_networkx(graph))
    ]


def count_loops(graph: BipartiteGraph) -> int:
    """Count the independent cycles: edges − nodes + components."""
    return len(graph.edges) - len(graph.neighbors) + nx.number_connected_components(to_networkx(graph))


def find_cycle(graph: BipartiteGraph) -> list[str]:
    """Return the nodes of the shortest cycle in a cycle basis, or an empty list for a forest."""
    return min(nx.cycle_basis(to_networkx(graph), next(iter(graph.variables), None)), key=len, default=[])


def list_cycles(graph: BipartiteGraph, max_count: int) -> list[list[str]]:
    """List the nodes of up to `max_count` simple cycles."""
    return list(islice(nx.simple_cycles(to_networkx(graph)), max_count))


def get_indexed_scopes(graph: BipartiteGraph) -> list[list[int]]:
    """Return each factor's scope as variable indices."""
    variable_indices = {name: index for index, name in enumerate(graph.variables)}
    return [[variable_indices[name] for name in factor.scope] for factor in graph.factors.values()]


def find_shortest_cycle_length(variable_count: int, scopes: Sequence[Sequence[int]]) -> float:
    """Compute the girth, in edges, of the factor graph with these scopes. It is infinite for a forest."""
    neighbors: list[set[int]] = [*(set() for _ in range(variable_count)), *map(set, scopes)]
    for factor, scope in enumerate(scopes, variable_count):
        for variable in scope:
            neighbors[variable].add(factor)
    _prune_nodes(neighbors, [node for node, adjacent in enumerate(neighbors) if len(adjacent) == 1])
    shortest = math.inf
    for root in range(variable_count):
        # Two paths from the root that meet after `depth` edges contain a cycle of at most 2 · depth.
        previous, level, depth = set[int](), {root}, 1
        while level and 2 * depth < shortest:
            reached = [other for node in level for other in neighbors[node] if other not in previous]
            previous, level = level, set(reached)
            if len(level) < len(reached):
                shortest = 2 * depth
            depth += 1
        _prune_nodes(neighbors, [root])
    return shortest


def _prune_nodes(neighbors: list[set[int]], nodes: list[int]) -> None:
    """Disconnect `nodes`, and then every node that is left with degree 1."""
    for node in nodes:
        while neighbors[node]:
            other = neighbors[node].pop()
            neighbors[other].remove(node)
            if len(neighbors[other]) == 1:
                nodes.append(other)


def compute_treewidth_bound(variable_count: int, scopes: Sequence[Sequence[int]]) -> int:
    """Compute the width of the min-fill order. Beyond `MAX_SEARCH_WIDTH`, the rest counts as one clique."""
    width = 0
    for eliminated_count, (_, neighbors) in enumerate(
        iter_eliminations([2] * variable_count, scopes, simplicial_first=True)
    ):
        if len(neighbors) > MAX_SEARCH_WIDTH:
            return max(width, variable_count - eliminated_count - 1)
        width = max(width, len(neighbors))
    return width
