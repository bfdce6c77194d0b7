"""Double-loop minimization of the region free energy (Heskes, Albers and Kappen, 2003).

An outer region α has no parent. An inner region β has the counting number c_β, and lies within n_β outer
ones. Where c_β < 0 its entropy term is concave, and its tangent at a belief t_β bounds it from above. The
outer loop moves t_β to the latest belief. The inner loop minimizes the resulting convex bound by

    μ_{α→β} = Σ_{x_α ∖ x_β} b_α / μ_{β→α}
    b_β ∝ (t_β^{max(−c_β, 0)} ∏_α μ_{α→β})^{1 / (n_β + max(c_β, 0))}
    μ_{β→α} = b_β / μ_{α→β}
    b_α ∝ ∏_{a assigned to α} f_a ∏_β μ_{β→α}

Tables are held as logarithms. The fixed points are those of the parent-to-child rule.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ..convergence import ConvergenceCriteria, DriftProbe, IterationDriver, compute_distance
from ..exact.junction_tree import DEFAULT_MAX_ENTRIES
from ..graphs.discrete import FactorGraph, Table
from ..regions import RegionGraph
from ..results import RegionEstimate
from .packed import Indices, PackedLayout, ProductIndex, Segments
from .tables import RegionTables, divide_logs

# The inner loop ends when its disagreement is at most this fraction of the beliefs' distance from the
# tangents, and at most `MAX_INNER_TOLERANCE`. With a single inner sweep the outer loop can oscillate.
INNER_TOLERANCE_RATIO = 0.8
MAX_INNER_TOLERANCE = 0.01
# The logarithm of a belief that tends to zero can grow geometrically, and would cancel the digits of others.
MIN_LOG_TANGENT = -1e4


class _Block(NamedTuple):
    """Inner regions that share no outer region, so a parallel update equals a sequential one."""

    regions: Sequence[int]
    beliefs: PackedLayout
    outer_indices: Indices  # the entries of their outer regions' beliefs, in the order that `sums` takes
    sums: Segments  # one segment for each entry of each message
    inner_indices: Indices  # the entry of `beliefs` for each entry of each message
    tangent_exponents: Table
    root_degrees: Table


class _BlockState:
    """The logarithms of a block's b_β, t_β and μ_{β→α}, all uniform at first."""

    def __init__(self, block: _Block) -> None:
        self.beliefs = self.tangents = block.beliefs.normalize_logs(np.zeros(block.beliefs.size))
        self.messages: Table = np.zeros(len(block.inner_indices))


class DoubleLoopSolver:
    """A region graph laid out for the double loop. `limit` bounds its memory, in entries of eight bytes."""

    def __init__(self, graph: FactorGraph, regions: RegionGraph, limit: int = DEFAULT_MAX_ENTRIES) -> None:
        self._tables = tables = RegionTables(graph, regions, limit)
        outer = [region for region, parents in enumerate(regions.parents) if not parents]
        self._outer_index = {region: index for index, region in enumerate(outer)}
        for region in outer:
            inner_count = len(regions.descendant_closures[region]) - 1
            tables.reserve_memory(region, len(regions.regions[region].factors) + inner_count)

        self._outer = tables.pack_regions(outer)
        assigned_factors = (
            [name for name in regions.regions[region].factors if regions.regions_by_node[name][0] == region]
            for region in outer
        )
        self._factors = tables.index_factors(self._outer, assigned_factors)
        outer_ancestors = {
            region: sorted(self._outer_index.keys() & ancestors)
            for region, ancestors in enumerate(regions.ancestors)
            if ancestors
        }
        self._blocks = [
            self._build_block(inner, outer_ancestors) for inner in _partition_inner_regions(outer_ancestors)
        ]

    def _build_block(self, inner: Sequence[int], outer_ancestors: Mapping[int, list[int]]) -> _Block:
        tables, inner_index = self._tables, {region: index for index, region in enumerate(inner)}
        pairs = [(alpha, beta) for beta in inner for alpha in outer_ancestors[beta]]
        beliefs, messages = tables.pack_regions(inner), tables.pack_regions(beta for _, beta in pairs)
        terms, sums = tables.pack_terms(pairs)
        c = np.repeat([float(tables.regions.counting_numbers[beta]) for beta in inner], beliefs.lengths)
        n = np.repeat([len(outer_ancestors[beta]) for beta in inner], beliefs.lengths)
        outer_sources = ([self._outer_index[alpha]] for alpha, _ in pairs)
        inner_sources = ([inner_index[beta]] for _, beta in pairs)
        return _Block(
            regions=inner,
            beliefs=beliefs,
            outer_indices=ProductIndex.from_layouts(terms, self._outer, outer_sources).columns,
            sums=sums,
            inner_indices=ProductIndex.from_layouts(messages, beliefs, inner_sources).columns,
            tangent_exponents=np.maximum(-c, 0),
            root_degrees=n + np.maximum(c, 0),
        )

    @np.errstate(under="ignore")
    def infer(self, graph: FactorGraph, criteria: ConvergenceCriteria) -> RegionEstimate:
        """Iterate from uniform beliefs. An iteration is one sweep of the inner loop, and is never damped."""
        outer = self._outer.normalize_logs(self._factors(self._tables.compute_log_factors(graph)))
        states = list(map(_BlockState, self._blocks))

        def run_iteration() -> float:
            disagreement = tangent_distance = 0.0
            for block, state in zip(self._blocks, states, strict=True):
                disagreement = max(disagreement, _update_constraint_block(block, state, outer))
                tangent_distance = max(
                    tangent_distance, compute_distance(np.exp(state.beliefs), np.exp(state.tangents))
                )
            if disagreement <= min(INNER_TOLERANCE_RATIO * tangent_distance, MAX_INNER_TOLERANCE):
                for state in states:
                    state.tangents = np.maximum(state.beliefs, MIN_LOG_TANGENT)
            return max(disagreement, tangent_distance)

        driver = IterationDriver(criteria, run_iteration, DriftProbe(lambda: np.exp(outer)))
        driver.run_to_termination()
        packed = np.exp(self._outer.normalize_logs(outer))
        beliefs = {
            region: self._outer.get_table(packed, index) for region, index in self._outer_index.items()
        }
        for block, state in zip(self._blocks, states, strict=True):
            packed = np.exp(state.beliefs)
            beliefs |= {region: block.beliefs.get_table(packed, k) for k, region in enumerate(block.regions)}
        ordered = [beliefs[region] for region in sorted(beliefs)]
        return self._tables.build_estimate(graph, ordered, driver, "double loop")


def _update_constraint_block(block: _Block, state: _BlockState, outer: Table) -> float:
    """Apply the inner loop's rule to `state` and `outer` in place, and return the largest change in a sum."""
    terms = outer[block.outer_indices]
    marginals = block.sums.compute_log_sums(terms)
    incoming = divide_logs(marginals, state.messages)
    products = block.tangent_exponents * state.tangents + np.bincount(block.inner_indices, incoming)
    state.beliefs = block.beliefs.normalize_logs(products / block.root_degrees)
    targets = state.beliefs[block.inner_indices]
    state.messages = divide_logs(targets, incoming)
    outer[block.outer_indices] = terms + divide_logs(targets, marginals).repeat(block.sums.lengths)
    return compute_distance(np.exp(targets), np.exp(marginals))


def _partition_inner_regions(outer_ancestors: Mapping[int, list[int]]) -> list[list[int]]:
    """Partition the inner regions by greedy coloring, so that no two in a block share an outer region."""
    blocks: defaultdict[int, list[int]] = defaultdict(list)
    colors_by_region: defaultdict[int, set[int]] = defaultdict(set)
    for inner, outer_regions in sorted(outer_ancestors.items(), key=lambda item: -len(item[1])):
        used_colors = {*colors_by_region[outer] for outer in outer_regions}
        color = next(color for color in count() if color not in used_colors)
        blocks[color].append(inner)
        for outer in outer_regions:
            colors_by_region[outer].add(color)
    return list(blocks.values())
