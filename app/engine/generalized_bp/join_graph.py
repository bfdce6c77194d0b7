"""Join graphs: region graphs whose tables have a bounded size (Mateescu, Kask, Gogate and Dechter, 2010).

They are built by variable elimination on scopes alone. A bucket whose table would exceed the bound is split
into mini-buckets. If none is split, the result is a junction tree.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise, takewhile
from typing import NamedTuple

from ..exact.elimination import IndexedGraph
from ..exact.ordering import iter_eliminations
from ..graphs.discrete import FactorGraph
from ..regions import NodeSet, Region, RegionGraph

# The cost of min-fill grows with the cube of the width, and buckets this wide are split in any order.
MAX_MIN_FILL_WIDTH = 40


class _Operand(NamedTuple):
    """A table in a bucket. `source` is a factor's name, or the index of the cluster that sends it."""

    scope: NodeSet
    source: str | int


class _Cluster(NamedTuple):
    variables: set[str]
    factors: list[str]


class _Separator(NamedTuple):
    variables: NodeSet
    clusters: tuple[int, ...]


def build_join_graph(graph: FactorGraph, max_entries: int) -> RegionGraph:
    """Build a valid two-level region graph of clusters and their separators.

    Args:
        graph: The model. Its observed variables add nothing to a cluster's table.
        max_entries: The bound on a cluster's table. Only a cluster that holds a larger factor exceeds it.
    """
    order = _choose_elimination_order(graph)
    positions = {name: index for index, name in enumerate(order)}
    buckets: defaultdict[str, list[_Operand]] = defaultdict(list)
    clusters: list[_Cluster] = []
    separators: list[_Separator] = []

    def add_operand(scope: NodeSet, source: str | int) -> None:
        buckets[min(scope, key=positions.__getitem__)].append(_Operand(scope, source))

    for name, factor in graph.factors.items():
        if scope := frozenset(factor.scope).difference(graph.evidence):
            add_operand(scope, name)
        else:
            clusters.append(_Cluster(set(), [name]))

    for variable in order:
        indices = []
        for scope, operands in _split_into_mini_buckets(graph, buckets[variable], max_entries).items():
            messages = {source: names for names, source in operands if isinstance(source, int)}
            # A cluster that would lie within one of its senders is merged into that sender.
            index = next((source for source, names in messages.items() if names == scope), len(clusters))
            if index == len(clusters):
                clusters.append(_Cluster(set(scope), []))
            clusters[index].factors.extend(source for _, source in operands if isinstance(source, str))
            separators += [
                _Separator(names, (source, index)) for source, names in messages.items() if source != index
            ]
            if remaining := scope - {variable}:
                add_operand(remaining, index)
            indices.append(index)
        separators += [_Separator(frozenset([variable]), pair) for pair in pairwise(indices)]
        if not indices:
            clusters.append(_Cluster({variable}, []))

    separators += _attach_observed_variables(graph, clusters)
    return _build_region_graph(graph, clusters, separators)


def _choose_elimination_order(graph: FactorGraph) -> list[str]:
    """Order the unobserved variables by min-fill up to `MAX_MIN_FILL_WIDTH`, and the rest as in the model."""
    indexed = IndexedGraph(graph)
    steps = iter_eliminations(indexed.sizes, indexed.scopes)
    narrow_steps = takewhile(lambda step: len(step[1]) <= MAX_MIN_FILL_WIDTH, steps)
    return list(dict.fromkeys([*(indexed.names[index] for index, _ in narrow_steps), *indexed.names]))


def _split_into_mini_buckets(
    graph: FactorGraph, operands: Iterable[_Operand], max_entries: int
) -> dict[NodeSet, list[_Operand]]:
    """Partition `operands` into mini-buckets, keyed by scope, by first fit in order of decreasing size."""
    mini_buckets: dict[NodeSet, list[_Operand]] = {}
    for operand in sorted(operands, key=lambda operand: -graph.count_entries(operand.scope)):
        fitting_scopes = (
            scope
            for scope in mini_buckets
            if operand.scope <= scope or graph.count_entries(scope | operand.scope) <= max_entries
        )
        scope = next(fitting_scopes, frozenset())
        members = mini_buckets.pop(scope, [])
        mini_buckets.setdefault(scope | operand.scope, []).extend([*members, operand])
    return mini_buckets


def _attach_observed_variables(graph: FactorGraph, clusters: list[_Cluster]) -> list[_Separator]:
    """Add each observed variable to its factors' clusters, and return one separator that joins those."""
    cluster_by_factor = {name: index for index, cluster in enumerate(clusters) for name in cluster.factors}
    separators = []
    for variable in graph.evidence:
        indices = sorted({cluster_by_factor[name] for name in graph.neighbors[variable]})
        for index in indices:
            clusters[index].variables.add(variable)
        separators.append(_Separator(frozenset([variable]), tuple(indices)))
    return separators


def _build_region_graph(
    graph: FactorGraph, clusters: list[_Cluster], separators: list[_Separator]
) -> RegionGraph:
    positions = {name: index for index, name in enumerate(graph.neighbors)}

    def sort_names(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(names, key=positions.__getitem__))

    regions = [Region(sort_names(variables), sort_names(factors)) for variables, factors in clusters]
    links = []
    for separator in separators:
        links += [(parent, len(regions)) for parent in separator.clusters]
        regions.append(Region(sort_names(separator.variables), ()))
    return RegionGraph(graph, regions, links)
