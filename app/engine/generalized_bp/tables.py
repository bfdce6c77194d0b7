"""The table layout, memory accounting and result construction that the region solvers share."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...common.errors import InputError, TooLargeError
from ..bp.free_energy import compute_region_free_energy
from ..convergence import IterationDriver
from ..graphs.discrete import Factor, FactorGraph, Table
from ..regions import RegionGraph
from ..results import RegionAlgorithm, RegionEstimate
from .packed import PackedLayout, ProductIndex, Segments, VariableScope

WORDS_PER_READ = 4  # for each entry that a product reads: two indices, its value and a working copy


class RegionTables:
    """The scopes of a valid region graph without its observed variables. `limit` is in words of 8 bytes."""

    def __init__(self, graph: FactorGraph, regions: RegionGraph, limit: int) -> None:
        _require_valid_regions(graph, regions)
        self.model, self.regions = _clamp_evidence(graph), regions
        self.sizes = {name: len(states) for name, states in self.model.variables.items()}
        self.scopes = [tuple(v for v in region.variables if v in self.sizes) for region in regions.regions]
        self._entry_counts = list(map(self.model.count_entries, self.scopes))
        self._limit, self._reserved_words = limit, 0

    def reserve_memory(self, region: int, operand_count: int) -> None:
        """Count a product of `operand_count` tables over `region` against the limit, before allocating it."""
        self._reserved_words += WORDS_PER_READ * self._entry_counts[region] * (2 + operand_count)
        if self._reserved_words > self._limit:
            raise TooLargeError(
                f"These regions need more than the limit of {self._limit / 2**27:.3g} GiB of tables. "
                "Use plain belief propagation (--method bp), or smaller regions.",
                code="regions-too-large",
            )

    def pack_regions(self, regions: Iterable[int]) -> PackedLayout:
        """Lay out one table for each of `regions`."""
        return PackedLayout((self.scopes[region] for region in regions), self.sizes)

    def pack_terms(self, pairs: Sequence[tuple[int, int]]) -> tuple[PackedLayout, Segments]:
        """Lay out the larger region's table for each (larger, smaller) pair.

        Returns:
            The tables, with the smaller region's variables first, and the segments that sum them down to it.
        """
        scopes = (_move_to_front(self.scopes[smaller], self.scopes[larger]) for larger, smaller in pairs)
        terms, sums = PackedLayout(scopes, self.sizes), self.pack_regions(smaller for _, smaller in pairs)
        return terms, Segments((terms.lengths // sums.lengths).repeat(sums.lengths))

    def index_factors(self, targets: PackedLayout, factor_names: Iterable[Iterable[str]]) -> ProductIndex:
        """Build the products of the factors named for each target. They read `compute_log_factors`."""
        tables = PackedLayout((factor.scope for factor in self.model.factors.values()), self.sizes)
        factor_indices = {name: index for index, name in enumerate(self.model.factors)}
        return ProductIndex.from_layouts(
            targets, tables, ([factor_indices[name] for name in names] for names in factor_names)
        )

    def compute_log_factors(self, graph: FactorGraph) -> Table:
        """Concatenate the logarithms of the tables of `graph`, which must have the structure laid out."""
        model = _clamp_evidence(graph)
        if _get_graph_structure(model) != _get_graph_structure(self.model):
            raise InputError(
                "These regions were laid out for another model. Lay them out for this one.",
                code="region-model-mismatch",
            )
        with np.errstate(divide="ignore"):
            return np.log(np.concatenate([[], *(factor.table.ravel() for factor in model.factors.values())]))

    def build_estimate(
        self,
        graph: FactorGraph,
        beliefs: Sequence[Table],
        driver: IterationDriver,
        algorithm: RegionAlgorithm,
    ) -> RegionEstimate:
        """Build the result of a terminated run from its region beliefs. ln Z is minus their free energy."""
        terms = (
            (self.scopes[index], self.regions.regions[index].factors, counting_number, beliefs[index])
            for index, counting_number in enumerate(self.regions.counting_numbers)
            if counting_number
        )
        return RegionEstimate(
            exact=False,
            converged=driver.status == "converged",
            log_z=0.0 - compute_region_free_energy(_clamp_evidence(graph), terms).value,
            marginals=dict(self._compute_marginals(graph, beliefs)),
            outcome=driver.status,
            iterations=driver.iteration_count,
            residual=driver.residuals[-1],
            algorithm=algorithm,
        )

    def _compute_marginals(
        self, graph: FactorGraph, beliefs: Sequence[Table]
    ) -> Iterator[tuple[str, dict[str, float]]]:
        """Sum each variable's belief from the smallest region that holds it."""
        for name, states in graph.variables.items():
            if name in self.sizes:
                region = self.regions.regions_by_node[name][-1]
                summed_axes = tuple(axis for axis, other in enumerate(self.scopes[region]) if other != name)
                values = beliefs[region].sum(summed_axes).tolist()
            else:
                values = [float(state == graph.evidence.get(name, state)) for state in states]
            yield name, dict(zip(states, values, strict=True))


def divide_logs(numerator: Table, denominator: Table) -> Table:
    """Divide tables in the log domain. A zero denominator excludes its state, and so gives zero."""
    return numerator - np.where(denominator > -np.inf, denominator, np.inf)


def _move_to_front(front: VariableScope, scope: VariableScope) -> VariableScope:
    return tuple(dict.fromkeys(front + scope))


def _get_graph_structure(graph: FactorGraph) -> object:
    return graph.variables, [(name, factor.scope) for name, factor in graph.factors.items()]


def _require_valid_regions(graph: FactorGraph, regions: RegionGraph) -> None:
    if graph.neighbors != regions.graph.neighbors:
        raise InputError(
            "These regions belong to another model. Build them from this one.", code="region-model-mismatch"
        )
    for node, total in regions.find_miscounted_nodes().items():
        raise InputError(
            f"This region graph is not valid: the counting numbers of the regions that hold '{node}' sum to "
            f"{total}, not 1. Put it in a region, and add the overlaps of the regions that share it.",
            code="invalid-region-graph",
        )


def _clamp_evidence(graph: FactorGraph) -> FactorGraph:
    """Remove the variables whose state is fixed, which preserves Z and shrinks the tables."""
    fixed_states = graph.get_fixed_states()
    if not fixed_states:
        return graph
    factors = {
        name: Factor(
            (v for v in factor.scope if v not in fixed_states),
            factor.table[tuple(fixed_states.get(v, slice(None)) for v in factor.scope)],
        )
        for name, factor in graph.factors.items()
    }
    return FactorGraph({v: states for v, states in graph.variables.items() if v not in fixed_states}, factors)
