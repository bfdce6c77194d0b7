"""Region graphs and their counting numbers (Yedidia, Freeman and Weiss, 2005)."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..common.errors import TooLargeError, require_known_name
from .exact.clique_tree import build_clique_tree
from .exact.elimination import IndexedGraph
from .exact.ordering import iter_eliminations
from .graphs.discrete import FactorGraph

RegionLink = tuple[int, int]  # a parent and its child, by index
NodeSet = frozenset[str]

MAX_LOOPS_PER_VARIABLE = 1000
MAX_REGIONS_PER_NODE = 200
MAX_CLIQUE_ENTRIES = 2**22


class Region(NamedTuple):
    """A set of factors and a superset of their variables, each in the model's order."""

    variables: tuple[str, ...]
    factors: tuple[str, ...]

    @property
    def nodes(self) -> NodeSet:
        """The region's variables and factors."""
        return frozenset(self.variables + self.factors)


class RegionGraph:
    """Regions in order of decreasing size, with links from each parent to the children that it contains.

    Without `links`, a region's parents are its minimal strict supersets.
    """

    def __init__(
        self, graph: FactorGraph, regions: Sequence[Region], links: Iterable[RegionLink] | None = None
    ) -> None:
        order = sorted(
            range(len(regions)), key=lambda i: (-len(regions[i].variables), -len(regions[i].factors))
        )
        indices = {old: new for new, old in enumerate(order)}
        self.graph, self.regions = graph, [regions[old] for old in order]
        if links is None:
            links = _iter_direct_links(list(_iter_strict_supersets([region.nodes for region in regions])))
        self.links: list[RegionLink] = sorted((indices[parent], indices[child]) for parent, child in links)
        self.parents: list[list[int]] = [[] for _ in order]
        self.children: list[list[int]] = [[] for _ in order]
        for parent, child in self.links:
            self.parents[child].append(parent)
            self.children[parent].append(child)
        self.ancestors: list[set[int]] = []
        self.counting_numbers: list[int] = []
        for parents in self.parents:
            self.ancestors.append(set(parents).union(*(self.ancestors[parent] for parent in parents)))
            self.counting_numbers.append(
                1 - sum(self.counting_numbers[ancestor] for ancestor in self.ancestors[-1])
            )

    @cached_property
    def descendant_closures(self) -> list[set[int]]:
        """The set of each region and its descendants."""
        closures = [{region} for region in range(len(self.regions))]
        for region, ancestors in enumerate(self.ancestors):
            for ancestor in ancestors:
                closures[ancestor].add(region)
        return closures

    @cached_property
    def regions_by_node(self) -> dict[str, list[int]]:
        """The regions that contain each variable and each factor."""
        sets_by_member = _index_sets_by_member(region.nodes for region in self.regions)
        return {node: sets_by_member[node] for node in self.graph.neighbors}

    def get_belief_links(self, region: int) -> list[RegionLink]:
        """Return the links whose messages form a region's belief: those that enter its descendant closure."""
        closure = self.descendant_closures[region]
        return [
            (parent, child)
            for child in sorted(closure)
            for parent in self.parents[child]
            if parent not in closure
        ]

    def get_numerator_links(self, link: RegionLink) -> list[RegionLink]:
        """Return N(P, R): the links in the parent's belief but not in the child's."""
        parent, child = link
        child_closure = self.descendant_closures[child]
        return [
            (source, target)
            for source, target in self.get_belief_links(parent)
            if target not in child_closure
        ]

    def get_denominator_links(self, link: RegionLink) -> list[RegionLink]:
        """Return D(P, R): the links in the child's belief but not in the parent's, except `link`."""
        parent, child = link
        parent_closure = self.descendant_closures[parent]
        return [
            (source, target)
            for source, target in self.get_belief_links(child)
            if source in parent_closure and (source, target) != link
        ]

    def drop_regions(self, dropped: Collection[int]) -> RegionGraph:
        """Return a copy without the `dropped` regions, preserving ancestry. It may not be valid."""
        remaining = [region for region in range(len(self.regions)) if region not in dropped]
        new_indices = {old: new for new, old in enumerate(remaining)}
        ancestor_sets = [
            {new_indices[other] for other in self.ancestors[old] if other in new_indices}
            for old in new_indices
        ]
        return RegionGraph(
            self.graph, [self.regions[old] for old in new_indices], _iter_direct_links(ancestor_sets)
        )

    def find_miscounted_nodes(self) -> dict[str, int]:
        """Map each node whose regions' counting numbers do not sum to 1 to that sum."""
        sums = {
            node: sum(self.counting_numbers[index] for index in regions)
            for node, regions in self.regions_by_node.items()
        }
        return {node: count for node, count in sums.items() if count != 1}


def _index_sets_by_member(sets: Iterable[NodeSet]) -> defaultdict[str, list[int]]:
    sets_by_member = defaultdict(list)
    for index, names in enumerate(sets):
        for name in names:
            sets_by_member[name].append(index)
    return sets_by_member


def _iter_strict_supersets(sets: Sequence[NodeSet]) -> Iterator[set[int]]:
    """Yield the indices of each set's strict supersets."""
    sets_by_member = _index_sets_by_member(sets)
    for names in sets:
        candidates = min((sets_by_member[name] for name in names), key=len)
        yield {other for other in candidates if names < sets[other]}


def _iter_direct_links(ancestor_sets: Sequence[set[int]]) -> Iterator[RegionLink]:
    """Yield the links of the transitive reduction, given each region's ancestors."""
    for child, ancestors in enumerate(ancestor_sets):
        for parent in ancestors.difference(*(ancestor_sets[other] for other in ancestors)):
            yield parent, child


def _require_region_limit(count: int, graph: FactorGraph) -> None:
    if count > MAX_REGIONS_PER_NODE * len(graph.neighbors):
        raise TooLargeError(
            f"This model would need over {MAX_REGIONS_PER_NODE} regions for each node, because its loops "
            "overlap so much. Choose fewer regions, or use plain belief propagation.",
            code="too-many-regions",
        )


def build_regions(graph: FactorGraph, sets: Iterable[Iterable[str]]) -> list[Region]:
    """Build a region for each set of variables, with every factor whose scope it contains."""
    indices = {name: index for index, name in enumerate(graph.neighbors)}
    # Each factor is indexed under its variable of lowest degree, which keeps the lists of hubs short.
    factors_by_variable = defaultdict(list)
    for name, factor in graph.factors.items():
        if factor.scope:
            factors_by_variable[min(factor.scope, key=lambda v: len(graph.neighbors[v]))].append(name)
    regions = []
    for names in map(frozenset, sets):
        factors = [
            f for v in names for f in factors_by_variable[v] if names.issuperset(graph.factors[f].scope)
        ]
        variables = sorted(names, key=indices.__getitem__)
        factors.sort(key=indices.__getitem__)
        regions.append(Region(tuple(variables), tuple(factors)))
    return regions


def _build_constant_regions(graph: FactorGraph) -> list[Region]:
    return [Region((), (name,)) for name, factor in graph.factors.items() if not factor.scope]


def _find_maximal_sets(sets: Iterable[Iterable[str]]) -> list[NodeSet]:
    """List the distinct non-empty sets that no other set contains."""
    distinct = [names for names in dict.fromkeys(map(frozenset, sets)) if names]
    return [
        names
        for names, supersets in zip(distinct, _iter_strict_supersets(distinct), strict=True)
        if not supersets
    ]


def _iter_intersections(sets: Sequence[NodeSet], large: Sequence[NodeSet]) -> Iterator[NodeSet]:
    """Yield the non-empty intersections of `sets` with `large`, possibly with duplicates."""
    sets_by_member = _index_sets_by_member(large)
    for names in sets:
        # All regions that share only the most frequent variable with this set give the same intersection.
        hub = max(sorted(names), key=lambda name: len(sets_by_member[name]))
        intersecting = [large[other] for other in sorted({*sets_by_member[name] for name in names - {hub}})]
        yield from (names & other for other in intersecting)
        if len(sets_by_member[hub]) > sum(hub in other for other in intersecting):
            yield frozenset([hub])


def cluster_variation(graph: FactorGraph, large: Iterable[Iterable[str]]) -> RegionGraph:
    """Build a valid region graph from the `large` variable sets, closed under intersection.

    A factor or a variable that no set covers gets its own outer region.
    """
    requested = [[require_known_name(name, graph.variables, "variable") for name in names] for names in large]
    outer_sets = _find_maximal_sets(
        [*requested, *(f.scope for f in graph.factors.values()), *([v] for v in graph.variables)]
    )
    variable_sets, new_sets = dict.fromkeys(outer_sets), outer_sets
    while new_sets:
        previous_count = len(variable_sets)
        for names in _iter_intersections(new_sets, outer_sets):
            variable_sets[names] = None
            _require_region_limit(len(variable_sets), graph)
        new_sets = list(variable_sets)[previous_count:]
    indices = {name: index for index, name in enumerate(graph.variables)}
    regions = sorted(
        build_regions(graph, variable_sets), key=lambda region: [indices[name] for name in region.variables]
    )
    return RegionGraph(graph, regions + _build_constant_regions(graph))


def bethe_regions(graph: FactorGraph) -> RegionGraph:
    """Build the Bethe region graph: a region for each factor, with a child for each of its variables."""
    indices = {name: index for index, name in enumerate(graph.variables)}
    regions = [Region((name,), ()) for name in graph.variables]
    links = []
    for name, factor in graph.factors.items():
        links += [(len(regions), indices[variable]) for variable in factor.scope]
        regions.append(Region(tuple(sorted(factor.scope, key=indices.__getitem__)), (name,)))
    return RegionGraph(graph, regions, links)


def short_loops(graph: FactorGraph, max_length: int = 4) -> RegionGraph:
    """Apply `cluster_variation` to the interaction graph's cycles of up to `max_length` variables."""
    adjacent = {
        name: {*graph.neighbors[factor] for factor in graph.neighbors[name]} - {name}
        for name in graph.variables
    }

    def iter_loops(path: tuple[str, ...]) -> Iterator[NodeSet]:
        if len(path) > 1:
            yield from (
                frozenset((*path, last))
                for last in adjacent[path[-1]] & adjacent[path[0]]
                if last not in path
            )
        if len(path) + 1 < max_length:
            for successor in adjacent[path[-1]].difference(path):
                yield from iter_loops((*path, successor))

    variable_sets: set[NodeSet] = set()
    # Searching from the highest degree, and removing each start, bounds the cost of hubs
    # (Chiba and Nishizeki, 1985).
    for start in sorted(adjacent, key=lambda name: -len(adjacent[name])):
        for other in adjacent[start]:
            adjacent[other].remove(start)
        previous_count = len(variable_sets)
        for loop in iter_loops((start,)):
            variable_sets.add(loop)
            if len(variable_sets) - previous_count > MAX_LOOPS_PER_VARIABLE:
                raise TooLargeError(
                    f"More than {MAX_LOOPS_PER_VARIABLE:,} short loops pass through '{start}', which is "
                    "too many to make regions of. Use plain belief propagation (--method bp).",
                    code="too-many-loops",
                )
            _require_region_limit(len(variable_sets), graph)
    return cluster_variation(graph, variable_sets)


def junction_regions(graph: FactorGraph) -> RegionGraph:
    """Build the region graph of a junction tree: its cliques, with their separators as children."""
    indexed = IndexedGraph(graph.with_evidence({}))
    steps = iter_eliminations(indexed.sizes, indexed.scopes)
    cliques = build_clique_tree(steps, indexed.sizes, MAX_CLIQUE_ENTRIES).cliques
    indices = {clique: index for index, clique in enumerate(cliques)}
    sets = [{indexed.names[variable] for variable in clique.scope} for clique in cliques]
    links = []
    for clique, index in indices.items():
        if clique.parent and (separator := sets[index] & sets[indices[clique.parent]]):
            links += [(index, len(sets)), (indices[clique.parent], len(sets))]
            sets.append(separator)
    return RegionGraph(graph, build_regions(graph, sets) + _build_constant_regions(graph), links)
