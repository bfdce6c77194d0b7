"""Heuristic and optimal elimination orders. Variables are integer indices."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations
from typing import Literal, NamedTuple

from ...common.errors import TooLargeError, require_known_name

EliminationHeuristic = Literal["min-fill", "min-degree", "min-weight", "weighted-min-fill"]

MAX_ORDER_SEARCH_VARIABLES = 14


class EliminationGraph:
    """The interaction graph of the variables not yet eliminated.

    Fill counts and table sizes are updated incrementally, edge by edge, which keeps hubs cheap.
    """

    def __init__(self, sizes: Sequence[int], scopes: Iterable[Sequence[int]]) -> None:
        self.sizes = sizes
        self.neighbors = neighbors = [set[int]() for _ in sizes]
        for scope in scopes:
            for variable in scope:
                neighbors[variable].update(scope)
        # Logarithms are in fixed point, so that incremental updates are exact.
        self.log_sizes = log_sizes = [round(1024 * math.log2(size)) for size in sizes]
        self.log_table_sizes = [
            sum([log_sizes[u] for u in clique]) or log_sizes[v] for v, clique in enumerate(neighbors)
        ]
        for variable, adjacent in enumerate(neighbors):
            adjacent.discard(variable)
        self.fill_counts = [
            (len(adjacent) * (len(adjacent) - 1) - sum([len(adjacent & neighbors[u]) for u in adjacent])) // 2
            for adjacent in neighbors
        ]

    def eliminate_variable(self, variable: int) -> set[int]:
        """Connect the neighbors of `variable`, remove it, and return the variables whose scores changed."""
        neighbors, fill_counts = self.neighbors, self.fill_counts
        log_table_sizes, log_sizes = self.log_table_sizes, self.log_sizes
        changed = adjacent = neighbors[variable]
        if fill_counts[variable]:
            changed = set(adjacent)
            for a, b in ((u, v) for u in adjacent for v in adjacent - neighbors[u] if u != v):
                common = neighbors[a] & neighbors[b]
                changed |= common
                for c in common:
                    fill_counts[c] -= 1
                for endpoint, other in ((a, b), (b, a)):
                    fill_counts[endpoint] += len(neighbors[endpoint]) - len(common)
                    log_table_sizes[endpoint] += log_sizes[other]
                    neighbors[endpoint].add(other)
            changed.discard(variable)
        for a in adjacent:
            fill_counts[a] -= len(neighbors[a]) - len(adjacent)
            log_table_sizes[a] -= log_sizes[variable]
            neighbors[a].remove(variable)
        return changed

    def compute_weighted_fill(self, variable: int) -> int:
        """Sum, over the fill edges of `variable`, the product of the endpoints' sizes."""
        pairs = combinations(self.neighbors[variable], 2) if self.fill_counts[variable] else ()
        return sum(self.sizes[a] * self.sizes[b] for a, b in pairs if b not in self.neighbors[a])


def iter_eliminations(
    sizes: Sequence[int],
    scopes: Iterable[Sequence[int]],
    first: Sequence[int] = (),
    last: Collection[int] = (),
    heuristic: EliminationHeuristic = "min-fill",
    simplicial_first: bool = False,
) -> Iterator[tuple[int, set[int]]]:
    """Yield each variable with its neighbors at the time of its elimination.

    Args:
        sizes: The number of states of each variable.
        scopes: The variables of each factor.
        first: The variables to eliminate first, in this order.
        last: The variables to eliminate last.
        heuristic: The greedy score that orders the other variables.
        simplicial_first: Whether to eliminate variables with no fill-in before scoring the others.
    """
    graph = EliminationGraph(sizes, scopes)
    neighbors, fill_counts, log_table_sizes = graph.neighbors, graph.fill_counts, graph.log_table_sizes
    scorers: dict[EliminationHeuristic, Callable[[int], tuple[int, int, int]]] = {
        "min-fill": lambda v: (fill_counts[v], log_table_sizes[v], v),
        "min-degree": lambda v: (len(neighbors[v]), fill_counts[v], v),
        "min-weight": lambda v: (log_table_sizes[v], fill_counts[v], v),
        "weighted-min-fill": lambda v: (graph.compute_weighted_fill(v), log_table_sizes[v], v),
    }
    require_known_name(heuristic, scorers, "heuristic")
    compute_score = scorers[heuristic]
    for variable in first:
        yield variable, neighbors[variable]
        graph.eliminate_variable(variable)
    pending = set(range(len(sizes))).difference(first, last)
    simplicial = [v for v in pending if not fill_counts[v]] if simplicial_first else []
    for variable in simplicial:  # eliminating these adds no edge, so their order does not matter
        if variable in pending:
            pending.remove(variable)
            yield variable, neighbors[variable]
            simplicial += [other for other in graph.eliminate_variable(variable) if not fill_counts[other]]
    scores = {v: compute_score(v) for v in pending}
    queue = list(scores.values())
    heapify(queue)
    while scores:
        entry = heappop(queue)
        _, _, variable = entry
        if scores.get(variable) is entry:  # otherwise a newer score has superseded this entry
            del scores[variable]
            yield variable, neighbors[variable]
            for other in graph.eliminate_variable(variable):
                if other in scores:
                    scores[other] = entry = compute_score(other)
                    heappush(queue, entry)
    for variable in last:
        yield variable, neighbors[variable]
        graph.eliminate_variable(variable)


class _PartialOrder(NamedTuple):
    """The cheapest known order that eliminates a subset, and the graph that remains."""

    cost: int
    order: list[int]
    neighbor_masks: tuple[int, ...]


def find_optimal_order(
    sizes: Sequence[int], scopes: Iterable[Sequence[int]], last: Collection[int], by_largest_table: bool
) -> list[int]:
    """Find the order of the variables outside `last` that minimizes the total, or largest, table size.

    This is dynamic programming over subsets: a variable's neighbors depend on which variables precede it,
    but not on their order.
    """
    candidates = [variable for variable in range(len(sizes)) if variable not in last]
    if len(candidates) > MAX_ORDER_SEARCH_VARIABLES:
        raise TooLargeError(
            f"The search for the best order is limited to {MAX_ORDER_SEARCH_VARIABLES} variables, "
            f"got {len(candidates)}. Use a heuristic order.",
            code="order-search-too-large",
        )
    neighbors = EliminationGraph(sizes, scopes).neighbors
    initial_masks = tuple(sum(1 << u for u in adjacent) for adjacent in neighbors)
    layer = {0: _PartialOrder(0, [], initial_masks)}  # keyed by the bit mask of the eliminated variables
    for _ in candidates:
        next_layer: dict[int, _PartialOrder] = {}
        for eliminated, (cost, order, masks) in layer.items():
            for v in candidates:
                if eliminated >> v & 1:
                    continue
                entry_count = sizes[v] * math.prod(size for u, size in enumerate(sizes) if masks[v] >> u & 1)
                new_cost = max(cost, entry_count) if by_largest_table else cost + entry_count
                subset = eliminated | 1 << v
                best = next_layer.get(subset)
                if best is None:
                    next_layer[subset] = _PartialOrder(new_cost, [*order, v], _eliminate_from_masks(masks, v))
                elif new_cost < best.cost:
                    next_layer[subset] = _PartialOrder(new_cost, [*order, v], best.neighbor_masks)
        layer = next_layer
    (optimum,) = layer.values()
    return optimum.order


def _eliminate_from_masks(masks: tuple[int, ...], v: int) -> tuple[int, ...]:
    """Connect the neighbors of variable `v` and disconnect it, in a graph of adjacency bit masks."""
    adjacent = masks[v]
    updated = [
        (mask | adjacent) & ~(1 << u | 1 << v) if adjacent >> u & 1 else mask for u, mask in enumerate(masks)
    ]
    return tuple(updated)
