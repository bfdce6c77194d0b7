"""The structure of any factor graph, and discrete factor graphs, as immutable data."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...common.errors import InputError, TooLargeError, error_path, require_known_name
from ...common.validation import as_real_array, require_entries

Table = NDArray[np.float64]

MAX_MERGED_ENTRIES = 2**16


class DirectedEdge(NamedTuple):
    """An edge with a direction, which identifies a message."""

    sender: str
    recipient: str

    @property
    def reverse(self) -> DirectedEdge:
        """The same edge in the opposite direction."""
        return DirectedEdge(self.recipient, self.sender)


def require_table_entries(table: Table, name: str) -> None:
    """Raise an `InputError` for the first entry of a factor's table that is negative, infinite or NaN."""
    require_entries(table, (table >= 0) & (table < np.inf), name, "a finite number, zero or more")


@dataclass(frozen=True, eq=False, init=False, slots=True)
class Factor:
    """A non-negative function of some variables. Axis k of `table` runs over the states of `scope[k]`."""

    scope: tuple[str, ...]
    table: Table

    def __init__(self, scope: Iterable[str], table: ArrayLike) -> None:
        names, values = tuple(scope), as_real_array(table, "table")
        if values.flags.writeable or values.base is not None:  # only an immutable array can be shared
            values = values.copy()
        if len(set(names)) < len(names):
            raise InputError(
                f"A variable appears twice in this factor: its scope is {list(names)}. "
                "List each variable once.",
                code="duplicate-variable",
            )
        if values.size and not (values.min() >= 0 and values.max() < np.inf):
            require_table_entries(values, "table")
        values.flags.writeable = False
        object.__setattr__(self, "scope", names)
        object.__setattr__(self, "table", values)

    def expand_to_scope(self, scope: tuple[str, ...]) -> Table:
        """Return the table with one axis for each variable of a superset `scope`, for broadcasting."""
        sizes = dict(zip(self.scope, self.table.shape, strict=True))
        axes = [self.scope.index(name) for name in scope if name in sizes]
        return self.table.transpose(axes).reshape([sizes.get(name, 1) for name in scope])


class ScopedFactor(Protocol):
    """A factor of any family."""

    @property
    def scope(self) -> tuple[str, ...]:
        """The names of the factor's variables."""


class BipartiteGraph:
    """The topology common to all factor families: named variables, named factors and their edges."""

    variables: Mapping[str, Any]
    factors: Mapping[str, ScopedFactor]
    evidence: Mapping[str, Any]

    def _check_names(self, factor: str) -> None:
        key_path = ("factors", factor)
        if factor in self.variables:
            raise InputError(
                f"'{factor}' names both a variable and a factor. Rename one of them.",
                code="duplicate-name",
                key_path=key_path,
            )
        for variable in self.factors[factor].scope:
            require_known_name(variable, self.variables, "variable", *key_path)

    @cached_property
    def neighbors(self) -> Mapping[str, tuple[str, ...]]:
        """The neighbors ∂i of each variable, followed by the neighbors ∂a of each factor."""
        factors_by_variable: dict[str, list[str]] = {name: [] for name in self.variables}
        for name, factor in self.factors.items():
            for variable in factor.scope:
                factors_by_variable[variable].append(name)
        scopes = {name: factor.scope for name, factor in self.factors.items()}
        return frozendict({name: tuple(factors) for name, factors in factors_by_variable.items()} | scopes)

    @cached_property
    def edges(self) -> tuple[DirectedEdge, ...]:
        """Each edge once, directed from its factor to its variable."""
        return tuple(DirectedEdge(name, v) for name, factor in self.factors.items() for v in factor.scope)

    @cached_property
    def directed_edges(self) -> tuple[DirectedEdge, ...]:
        """Each edge in both directions."""
        return tuple(directed for edge in self.edges for directed in (edge, edge.reverse))

    @cached_property
    def incoming_edges(self) -> Mapping[str, tuple[DirectedEdge, ...]]:
        """The edges directed into each node."""
        return {
            node: tuple(DirectedEdge(neighbor, node) for neighbor in neighbors)
            for node, neighbors in self.neighbors.items()
        }

    def get_input_edges(self, edge: DirectedEdge) -> list[DirectedEdge]:
        """Return the edges into the sender of `edge` from its other neighbors."""
        return [other for other in self.incoming_edges[edge.sender] if other.sender != edge.recipient]

    def get_directed_edge(self, sender: str, recipient: str) -> DirectedEdge:
        """Return the edge from `sender` to `recipient`, which must be neighbors."""
        require_known_name(sender, self.neighbors, "node", "from")
        require_known_name(recipient, self.neighbors[sender], f"neighbour of '{sender}' called", "to")
        return DirectedEdge(sender, recipient)

    def get_edge_variable(self, edge: DirectedEdge) -> str:
        """Return the variable node of `edge`, in either direction."""
        return edge.sender if edge.sender in self.variables else edge.recipient

    def build_structure_graph(self) -> FactorGraph:
        """Build a discrete graph with the same topology and one state for each variable."""
        factors = {name: Factor(f.scope, np.ones((1,) * len(f.scope))) for name, f in self.factors.items()}
        return FactorGraph(dict.fromkeys(self.variables, "0"), factors, dict.fromkeys(self.evidence, "0"))


@dataclass(frozen=True, eq=False, init=False)
class FactorGraph(BipartiteGraph):
    """The distribution p(x) = (1/Z) ∏ f_a(x_a), with optional evidence.

    States are converted to strings, so 0 and "0" are the same state. Z sums over the configurations that
    agree with the evidence.
    """

    variables: Mapping[str, tuple[str, ...]]
    factors: Mapping[str, Factor]
    evidence: Mapping[str, str]

    def __init__(
        self,
        variables: Mapping[str, Iterable[object]],
        factors: Mapping[str, Factor],
        evidence: Mapping[str, object] | None = None,
    ) -> None:
        try:
            states = {name: tuple(map(str, values)) for name, values in variables.items()}
            is_valid = all(isinstance(factor, Factor) for factor in factors.values())
        except AttributeError, TypeError:
            is_valid = False
        if not is_valid:
            raise InputError(
                "`variables` must map names to states, and `factors` must map names to factors. "
                'Name each part, as in FactorGraph({"x": [0, 1]}, {"f": Factor(["x"], [3, 1])}).',
                code="invalid-graph-arguments",
            )
        object.__setattr__(self, "variables", frozendict(states))
        object.__setattr__(self, "factors", frozendict(factors))
        for name, values in states.items():
            if not values or len(set(values)) < len(values):
                raise InputError(
                    f"The variable '{name}' needs one or more states, all different.",
                    code="invalid-states",
                    key_path=("variables", name),
                )
        for name, factor in factors.items():
            self._validate_factor(name, factor)
        observed = {}
        for name, state in (evidence or {}).items():
            with error_path("observed", name):
                index = self.get_state_index(name, str(state))
            observed[name] = states[name][index]
        object.__setattr__(self, "evidence", frozendict(observed))

    def _validate_factor(self, name: str, factor: Factor) -> None:
        self._check_names(name)
        shape = tuple(len(self.variables[v]) for v in factor.scope)
        if factor.table.shape != shape:
            raise InputError(
                f"The table of '{name}' has shape {factor.table.shape}, but its variables need {shape}.",
                code="table-shape-mismatch",
                key_path=("factors", name),
            )

    def get_state_index(self, variable: str, state: str) -> int:
        """Return the index of `state` among the states of `variable`."""
        states = self.variables[require_known_name(variable, self.variables, "variable")]
        name = state if state in states else unicodedata.normalize("NFC", state)
        return states.index(require_known_name(name, states, f"state of '{variable}' called"))

    def get_fixed_states(self) -> dict[str, int]:
        """Return the state index of each variable that is observed or has a single state."""
        fixed_states = {name: 0 for name, states in self.variables.items() if len(states) == 1}
        for name, state in self.evidence.items():
            fixed_states[name] = self.get_state_index(name, state)
        return fixed_states

    def count_entries(self, scope: Iterable[str]) -> int:
        """Count the entries of a table over `scope`."""
        return math.prod(len(self.variables[name]) for name in scope)

    def compute_weight(self, configuration: Mapping[str, str]) -> float:
        """Compute the product of the factors at `configuration`, or 0 if it contradicts the evidence."""
        index = {name: self.get_state_index(name, configuration[name]) for name in self.variables}
        weight = float(all(configuration[name] == state for name, state in self.evidence.items()))
        for factor in self.factors.values():
            weight *= float(factor.table[tuple(index[name] for name in factor.scope)])
        return weight

    def with_evidence(self, evidence: Mapping[str, object]) -> FactorGraph:
        """Return a copy whose evidence is replaced by `evidence`."""
        return FactorGraph(self.variables, self.factors, evidence)

    def with_tables(self, tables: Mapping[str, ArrayLike]) -> FactorGraph:
        """Return a copy in which the factors named in `tables` have those tables."""
        replacements = {
            name: Factor(self.factors[require_known_name(name, self.factors, "factor")].scope, table)
            for name, table in tables.items()
        }
        return FactorGraph(self.variables, {**self.factors, **replacements}, self.evidence)

    def merge_factors(self, first: str, second: str) -> FactorGraph:
        """Return an equivalent graph with two factors replaced by their product, named `first*second`."""
        a, b = (self.factors[require_known_name(name, self.factors, "factor")] for name in (first, second))
        merged_name = f"{first}*{second}"
        if first == second:
            raise InputError(
                f"`first` and `second` are both '{first}'. Choose two different factors.", code="same-factor"
            )
        if merged_name in self.neighbors:
            raise InputError(
                f"The name '{merged_name}' is taken. "
                "Choose two different factors whose product is not yet in the graph.",
                code="duplicate-name",
            )
        scope = tuple(dict.fromkeys(a.scope + b.scope))
        if self.count_entries(scope) > MAX_MERGED_ENTRIES:
            raise TooLargeError(
                f"The merged table would pass the limit of {MAX_MERGED_ENTRIES:,} entries. "
                "Merge factors with fewer variables.",
                code="merged-table-too-large",
            )
        try:
            with np.errstate(all="raise"):
                product = Factor(scope, a.expand_to_scope(scope) * b.expand_to_scope(scope))
        except FloatingPointError:
            raise InputError(
                f"The merged entries are too large or too small to hold. Rescale '{first}' or '{second}'.",
                code="merged-entries-out-of-range",
            ) from None
        factors = {}
        for name, factor in self.factors.items():
            if name == first:
                factors[merged_name] = product
            elif name != second:
                factors[name] = factor
        return FactorGraph(self.variables, factors, self.evidence)
