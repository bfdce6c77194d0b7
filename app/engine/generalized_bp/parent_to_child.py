"""Generalized belief propagation by the parent-to-child rule (Yedidia, Freeman and Weiss, 2005).

    m_{P→R}(x_R) = Σ_{x_P ∖ x_R} ∏_{a ∈ P ∖ R} f_a ∏_{N(P,R)} m / ∏_{D(P,R)} m

Everything is held as logarithms, so that long products do not underflow and an exact zero is −∞.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..convergence import ConvergenceCriteria, DriftProbe, IterationDriver, compute_distance
from ..exact.junction_tree import DEFAULT_MAX_ENTRIES
from ..graphs.discrete import FactorGraph, Table
from ..regions import RegionGraph, RegionLink
from ..results import RegionEstimate
from .packed import PackedLayout, ProductIndex
from .tables import RegionTables, divide_logs

DEFAULT_DAMPING = 0.5
# A diverging run can double its logarithms in every iteration. This floor keeps them from overflowing to −∞,
# which would mark a possible state as impossible.
MIN_LOG = -1e100


class _Level(NamedTuple):
    """Messages that divide only by those of earlier levels."""

    span: slice
    denominators: ProductIndex


class ParentToChildSolver:
    """A region graph laid out once, for any model with these variables, scopes and observed variables.

    `limit` bounds its memory, in table entries of eight bytes.
    """

    def __init__(self, graph: FactorGraph, regions: RegionGraph, limit: int = DEFAULT_MAX_ENTRIES) -> None:
        self._tables = tables = RegionTables(graph, regions, limit)
        factors = [region.factors for region in regions.regions]
        belief_links, numerators, denominators = [], {}, {}
        for region, names in enumerate(factors):
            belief_links.append(regions.get_belief_links(region))
            tables.reserve_memory(region, len(names) + len(belief_links[-1]))
        for link in regions.links:
            parent, _ = link
            numerators[link] = regions.get_numerator_links(link)
            denominators[link] = regions.get_denominator_links(link)
            message_count = len(numerators[link]) + len(denominators[link])
            tables.reserve_memory(parent, len(factors[parent]) + message_count)

        levels = _group_by_level(denominators)
        links = [*level for level in levels]
        self._link_indices = {link: index for index, link in enumerate(links)}
        self._messages = messages = tables.pack_regions(child for _, child in links)
        self._beliefs = beliefs = tables.pack_regions(range(len(factors)))

        terms, self._sums = tables.pack_terms(links)
        parent_only_factors = (
            [name for name in factors[parent] if name not in factors[child]] for parent, child in links
        )
        self._term_factors = tables.index_factors(terms, parent_only_factors)
        self._numerators = self._index_messages(terms, (numerators[link] for link in links))
        self._levels = [self._build_level(level, denominators) for level in levels[1:]]
        self._belief_factors = tables.index_factors(beliefs, factors)
        self._belief_messages = self._index_messages(beliefs, belief_links)
        self._parents = ProductIndex.from_layouts(terms, beliefs, ([parent] for parent, _ in links))
        self._children = ProductIndex.from_layouts(messages, beliefs, ([child] for _, child in links))

    def _index_messages(
        self, targets: PackedLayout, operands: Iterable[Sequence[RegionLink]]
    ) -> ProductIndex:
        """Build the products of the messages that `operands` lists for each target."""
        indices = ([self._link_indices[link] for link in links] for links in operands)
        return ProductIndex.from_layouts(targets, self._messages, indices)

    def _build_level(
        self, links: Sequence[RegionLink], denominators: dict[RegionLink, list[RegionLink]]
    ) -> _Level:
        first, last = self._link_indices[links[0]], self._link_indices[links[-1]]
        span = slice(self._messages.offsets[first], self._messages.offsets[last + 1])
        targets = self._tables.pack_regions(child for _, child in links)
        return _Level(span, self._index_messages(targets, (denominators[link] for link in links)))

    def _compute_messages(self, factors: Table, old: Table) -> Table:
        """Compute one undamped iteration. Numerators read the old messages, and denominators the new ones.

        Old messages in the denominators too would diverge on a spin glass, whatever the damping.
        """
        new = self._sums.compute_log_sums(factors + self._numerators(old))
        for span, denominators in self._levels:
            new[span] = divide_logs(new[span], denominators(new))
        new = self._messages.normalize_logs(new)
        return np.maximum(new, MIN_LOG, out=new, where=new > -np.inf)

    def _compute_disagreement(self, beliefs: Table) -> float:
        """Compute the largest difference between a parent's marginalized belief and its child's belief."""
        return compute_distance(self._sums.compute_sums(self._parents(beliefs)), self._children(beliefs))

    @np.errstate(divide="ignore", under="ignore")
    def infer(self, graph: FactorGraph, criteria: ConvergenceCriteria) -> RegionEstimate:
        """Iterate from uniform messages. `criteria.damping` mixes the logarithms of messages."""
        log_factors, damping = self._tables.compute_log_factors(graph), criteria.damping
        term_factors, belief_factors = self._term_factors(log_factors), self._belief_factors(log_factors)
        messages = self._messages.normalize_logs(np.zeros(self._messages.size))

        def compute_beliefs() -> Table:
            return np.exp(self._beliefs.normalize_logs(belief_factors + self._belief_messages(messages)))

        def run_iteration() -> float:
            nonlocal messages
            new = self._compute_messages(term_factors, messages)
            residual = compute_distance(np.exp(new), np.exp(messages))
            if damping:
                new = self._messages.normalize_logs(damping * messages + (1 - damping) * new)
            messages = new
            # An entry near 0 can change by a large ratio, and so change a belief, within the tolerance.
            if residual <= criteria.tolerance:
                return max(residual, self._compute_disagreement(compute_beliefs()))
            return residual

        driver = IterationDriver(criteria, run_iteration, DriftProbe(lambda: np.exp(messages)))
        driver.run_to_termination()
        packed = compute_beliefs()
        beliefs = [self._beliefs.get_table(packed, region) for region in range(len(self._beliefs.scopes))]
        return self._tables.build_estimate(graph, beliefs, driver, "parent-to-child")


def _group_by_level(denominators: dict[RegionLink, list[RegionLink]]) -> list[list[RegionLink]]:
    """Assign each link a later level than its denominators, whose parents are smaller regions."""
    depth: dict[RegionLink, int] = {}
    levels: dict[int, list[RegionLink]] = {}
    for link in sorted(denominators, reverse=True):
        depth[link] = 1 + max((depth[other] for other in denominators[link]), default=-1)
        levels.setdefault(depth[link], []).append(link)
    return list(levels.values())
