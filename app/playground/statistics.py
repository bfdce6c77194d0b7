"""Structural statistics of a graph that are cheap to compute."""

from functools import lru_cache
from typing import NamedTuple

from ..engine.graphs import structure
from ..engine.graphs.discrete import BipartiteGraph


class GraphStatistics(NamedTuple):
    """The size and cycle structure of a factor graph."""

    variable_count: int
    factor_count: int
    edge_count: int
    component_count: int
    loop_count: int
    girth: float  # in edges
    treewidth_bound: int  # an upper bound


@lru_cache(maxsize=16)
def compute_graph_statistics(graph: BipartiteGraph) -> GraphStatistics:
    """Compute the statistics of `graph` from its topology alone."""
    variable_count = len(graph.variables)
    scopes = structure.get_indexed_scopes(graph)
    return GraphStatistics(
        variable_count=variable_count,
        factor_count=len(scopes),
        edge_count=len(graph.edges),
        component_count=len(structure.find_components(graph)),
        loop_count=structure.count_loops(graph),
        girth=structure.find_shortest_cycle_length(variable_count, scopes),
        treewidth_bound=structure.compute_treewidth_bound(variable_count, scopes),
    )
