"""Exact inference on any factor graph, by two passes over a junction tree."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from ...common.errors import ImpossibleEvidenceError, InputError, require_known_name
from ..graphs.discrete import Factor, FactorGraph, Table
from ..results import InferenceResult, MapConfiguration
from .clique_tree import Clique, build_clique_tree
from .ordering import iter_eliminations
from .tables import LARGE_TABLE_ENTRIES, LOG_MAX_PRODUCT, LOG_SUM_PRODUCT, SUM_PRODUCT, Projection, Semiring

DEFAULT_MAX_ENTRIES = 2**29  # 4 GiB of tables
MAX_BROWSER_ENTRIES = 2**22
MAX_CACHED_ENTRIES = 2**21  # up to this size, the factor products are cached between queries
SMALL_CLIQUE_ENTRIES = 128  # below this size, call overhead exceeds a clique's arithmetic
RESCALE_INTERVAL = 8  # in levels of the tree
MAX_SIBLING_CANDIDATES = 64

Evidence = Mapping[str, object]


class _CliqueNode:
    """A clique with its factors and its links in the tree. Its table is stored flat."""

    __slots__ = (
        "children",
        "clique",
        "depth",
        "factors",
        "index",
        "parent",
        "parent_projection",
        "separator_size",
        "shape",
    )
    parent_projection: Projection

    def __init__(self, clique: Clique, index: int, sizes: Sequence[int]) -> None:
        self.clique, self.index, self.depth = clique, index, 0
        self.shape = [sizes[variable] for variable in clique.scope]
        self.separator_size = math.prod(self.shape[clique.eliminated_count :])
        self.parent: _CliqueNode | None = None
        self.children: list[_CliqueNode] = []
        self.factors: list[Table] = []

    def get_broadcast_shape(self, scope: Sequence[int]) -> list[int]:
        """Return the clique's shape with 1 on the axes of the variables outside `scope`."""
        return [
            size if variable in scope else 1
            for variable, size in zip(self.clique.scope, self.shape, strict=True)
        ]


class JunctionTree:
    """A model compiled once for exact inference, and reused under any further evidence.

    Args:
        graph: The model. Its own evidence is compiled in, which makes the tables smaller.
        limit: The maximum total number of table entries.
        order: The variables to eliminate first.
        query: The variables of `compute_joint`, which share a root clique.

    >>> graph = FactorGraph({"x": "01", "y": "01"}, {"f": Factor("xy", [[1, 2], [3, 4]])})
    >>> tree = JunctionTree(graph)
    >>> [round(tree.infer(evidence={"y": y}).marginals["x"]["0"], 4) for y in (0, 1)]
    [0.25, 0.3333]
    """

    def __init__(
        self,
        graph: FactorGraph,
        limit: int = DEFAULT_MAX_ENTRIES,
        order: Sequence[str] = (),
        query: Sequence[str] = (),
    ) -> None:
        self.graph, self._query = graph, query
        named = [require_known_name(name, graph.variables, "variable") for name in (*order, *query)]
        if len(set(named)) < len(named):
            raise InputError(
                f"Name each variable once at most, in the order or in the query, got {named}.",
                code="duplicate-variable",
            )
        self._fixed_states = graph.get_fixed_states()
        self._names = [name for name in graph.variables if name not in self._fixed_states]
        self._variable_indices = {name: index for index, name in enumerate(self._names)}
        self._sizes = sizes = [len(graph.variables[name]) for name in self._names]
        self._state_offsets = [0, *accumulate(sizes)]

        scopes = [self._get_free_indices(factor.scope) for factor in graph.factors.values()]
        first, last = self._get_free_indices(order), self._get_free_indices(query)
        steps = iter_eliminations(sizes, [*scopes, last], first, last, simplicial_first=True)
        max_merged_entries = min(SMALL_CLIQUE_ENTRIES, limit // (1 + len(sizes)))
        tree = build_clique_tree(steps, sizes, limit, max_merged_entries)
        self.entry_count = sum(clique.entry_count for clique in tree.cliques)

        nodes = {clique: _CliqueNode(clique, index, sizes) for index, clique in enumerate(tree.cliques)}
        self._nodes = list(nodes.values())
        self._node_by_variable = {
            variable: nodes[clique] for variable, clique in tree.clique_by_variable.items()
        }
        for clique, node in nodes.items():
            if clique.parent:
                self._attach_node(node, nodes[clique.parent])
        self._constants: list[float] = []
        self._assign_factors(scopes, tree.elimination_index)
        self._cached_products: dict[bool, list[Table]] = {}  # keyed by `Semiring.logarithmic`

    def _get_free_indices(self, names: Iterable[str]) -> list[int]:
        """Return the indices of those variables whose state is not fixed."""
        indices = self._variable_indices
        return [indices[name] for name in names if name in indices]

    def _assign_factors(self, scopes: Sequence[list[int]], elimination_index: Mapping[int, int]) -> None:
        """Assign each factor to the clique of its first eliminated variable, with its axes aligned."""
        for factor, scope in zip(self.graph.factors.values(), scopes, strict=True):
            table = factor.table
            if len(scope) < table.ndim:
                table = table[tuple(self._fixed_states.get(name, slice(None)) for name in factor.scope)]
            if not scope:
                self._constants.append(float(table))
                continue
            ordered = sorted(scope, key=elimination_index.__getitem__)
            if ordered != scope:
                table = table.transpose([scope.index(variable) for variable in ordered])
            node = self._node_by_variable[ordered[0]]
            node.factors.append(table.reshape(node.get_broadcast_shape(scope)))

    @staticmethod
    def _attach_node(node: _CliqueNode, parent: _CliqueNode) -> None:
        """Attach `node` to `parent`, or to a smaller descendant that contains its separator.

        Each child costs one pass over its parent's table.
        """
        separator = node.clique.separator
        while parent.clique.entry_count > LARGE_TABLE_ENTRIES:
            separator_set = set(separator)
            candidates = [
                other
                for other in parent.children[:MAX_SIBLING_CANDIDATES]
                if separator_set.issubset(other.clique.scope)
            ]
            smallest = min(candidates, key=lambda other: other.clique.entry_count, default=parent)
            if smallest.clique.entry_count >= parent.clique.entry_count:
                break
            parent = smallest
        node.parent, node.depth = parent, parent.depth + 1
        node.parent_projection = Projection(
            parent.shape, parent.get_broadcast_shape(separator), parent.clique.entry_count
        )
        parent.children.append(node)

    def _multiply_factors(self, node: _CliqueNode, semiring: Semiring) -> Table:
        if (
            len(node.factors) == 1
            and node.factors[0].size == node.clique.entry_count
            and not semiring.logarithmic
        ):
            return node.factors[0].flatten()
        table = np.empty(node.shape)
        table.fill(semiring.one)
        for factor in map(np.log, node.factors) if semiring.logarithmic else node.factors:
            if node.clique.entry_count > LARGE_TABLE_ENTRIES:
                Projection(node.shape, factor.shape, node.clique.entry_count).multiply_into(
                    table, factor, semiring
                )
            else:
                semiring.times(table, factor, table)
        return table.ravel()

    def _build_tables(self, semiring: Semiring, evidence: Evidence | None) -> list[Table]:
        """Build each clique's product of factors, with zeros at the states that `evidence` excludes."""
        if evidence is None or self.entry_count > MAX_CACHED_ENTRIES:
            tables = [self._multiply_factors(node, semiring) for node in self._nodes]
        else:
            if semiring.logarithmic not in self._cached_products:
                self._cached_products[semiring.logarithmic] = self._build_tables(semiring, None)
            tables = [table.copy() for table in self._cached_products[semiring.logarithmic]]
        for name, state in (evidence or {}).items():
            state_index = self.graph.get_state_index(name, str(state))
            if name in self._variable_indices:
                variable = self._variable_indices[name]
                node = self._node_by_variable[variable]
                axis = node.clique.scope.index(variable)
                view = tables[node.index].reshape(math.prod(node.shape[:axis]), node.shape[axis], -1)
                view[:, :state_index] = view[:, state_index + 1 :] = semiring.zero
            elif self._fixed_states[name] != state_index:
                raise ImpossibleEvidenceError
        return tables

    def _run_inward_pass(self, tables: list[Table], semiring: Semiring) -> tuple[list[Table], float]:
        """Multiply each clique's message into its parent's table, and return the messages and ln Z."""
        if not all(self._constants):
            raise ImpossibleEvidenceError
        log_scales, messages = [math.log(constant) for constant in self._constants], []
        for node in reversed(self._nodes):
            message = semiring.plus.reduce(tables[node.index].reshape(-1, node.separator_size))
            messages.append(message)
            if not node.depth % RESCALE_INTERVAL:
                scale = message.max()
                if scale == semiring.zero:
                    raise ImpossibleEvidenceError
                log_scales.append(scale if semiring.logarithmic else math.log(scale))
                message = semiring.divide(message, scale)
            if node.parent:
                node.parent_projection.multiply_into(tables[node.parent.index], message, semiring)
        return messages[::-1], math.fsum(log_scales)

    def _calibrate_cliques(self, semiring: Semiring, evidence: Evidence | None) -> tuple[list[Table], float]:
        """Compute each clique's marginal, and ln Z."""
        tables = self._build_tables(semiring, evidence)
        messages, log_z = self._run_inward_pass(tables, semiring)
        for node, table, message in zip(self._nodes, tables, messages, strict=True):
            parent_marginal: Table | float = semiring.one
            if node.parent:
                parent_marginal = node.parent_projection.marginalize_table(
                    tables[node.parent.index], semiring
                )
            np.maximum(message, semiring.min_positive, out=message)
            update = semiring.divide(parent_marginal, message, message)
            rows = table.reshape(-1, node.separator_size)
            semiring.times(rows, update, rows)
        return tables, log_z

    def _compute_with_log_fallback[T](self, compute: Callable[[Semiring], T], maximize: bool) -> T:
        if not maximize:
            try:
                with np.errstate(all="raise"):
                    return compute(SUM_PRODUCT)
            except FloatingPointError:
                pass  # a product overflowed or underflowed, so repeat in the slower log domain
        with np.errstate(divide="ignore", under="ignore"):
            return compute(LOG_MAX_PRODUCT if maximize else LOG_SUM_PRODUCT)

    def _compute_marginals(self, semiring: Semiring, evidence: Evidence | None) -> tuple[Table, float]:
        """Compute the concatenated marginals of the free variables, and ln Z."""
        tables, log_z = self._calibrate_cliques(semiring, evidence)
        offsets, reduce = self._state_offsets, semiring.plus.reduce
        marginals = np.empty(offsets[-1])
        for node, table in zip(self._nodes, tables, strict=True):
            if table.size > 4 * SMALL_CLIQUE_ENTRIES:
                table = reduce(table.reshape(-1, node.separator_size), 1)
            leading_size = 1
            for variable in node.clique.scope[: node.clique.eliminated_count]:
                size, start = self._sizes[variable], offsets[variable]
                reduce(table.reshape(leading_size, size, -1), (0, 2), None, marginals[start : start + size])
                if table.size > LARGE_TABLE_ENTRIES:
                    table = reduce(table.reshape(size, -1))
                else:
                    leading_size *= size
        if semiring.logarithmic:
            marginals = np.exp(marginals)
        if len(marginals):
            marginals /= np.add.reduceat(marginals, offsets[:-1]).repeat(self._sizes)
        return marginals, log_z

    def infer(self, evidence: Evidence | None = None, *, maximize: bool = False) -> InferenceResult:
        """Compute every marginal and ln Z, or the normalized max-marginals and the maximum log weight."""
        concatenated, log_z = self._compute_with_log_fallback(
            lambda semiring: self._compute_marginals(semiring, evidence), maximize
        )
        values = iter(concatenated.tolist())
        marginals = {}
        for name, states in self.graph.variables.items():
            if name in self._fixed_states:
                fixed_index = self._fixed_states[name]
                marginals[name] = {state: float(index == fixed_index) for index, state in enumerate(states)}
            else:
                marginals[name] = dict(zip(states, values, strict=False))
        return InferenceResult(exact=True, converged=True, log_z=log_z, marginals=marginals)

    def compute_joint(self, evidence: Evidence | None = None) -> Factor:
        """Compute the joint distribution of the query variables, with one axis for each."""
        free_variables = self._get_free_indices(self._query)

        def compute_table(semiring: Semiring) -> Any:
            tables, _ = self._calibrate_cliques(semiring, evidence)
            if not free_variables:
                return 1.0
            node = self._node_by_variable[free_variables[0]]
            projection = Projection(node.shape, node.get_broadcast_shape(free_variables), 0)
            table = projection.marginalize_table(tables[node.index], semiring)
            if semiring.logarithmic:
                table = np.exp(table)
            return table.reshape([self._sizes[variable] for variable in free_variables])

        table = np.zeros([len(self.graph.variables[name]) for name in self._query])
        index = tuple(self._fixed_states.get(name, slice(None)) for name in self._query)
        table[index] = self._compute_with_log_fallback(compute_table, maximize=False)
        return Factor(self._query, table)

    def best(self, evidence: Evidence | None = None) -> MapConfiguration:
        """Find a configuration of maximum weight. A traceback from the roots breaks ties consistently."""
        with np.errstate(divide="ignore"):
            tables = self._build_tables(LOG_MAX_PRODUCT, evidence)
            _, log_weight = self._run_inward_pass(tables, LOG_MAX_PRODUCT)
        assignment: dict[int, int] = {}
        for node, table in zip(self._nodes, tables, strict=True):
            separator_index: Any = (..., *(assignment[variable] for variable in node.clique.separator))
            options = table.reshape(node.shape)[separator_index]
            best_states = np.unravel_index(options.argmax(), options.shape)
            assignment.update(zip(node.clique.scope, map(int, best_states), strict=False))
        indices = self._fixed_states | {
            self._names[variable]: state for variable, state in assignment.items()
        }
        configuration = {name: states[indices[name]] for name, states in self.graph.variables.items()}
        return MapConfiguration(configuration, log_weight)
