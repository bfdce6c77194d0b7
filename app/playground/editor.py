"""A mutable copy of a model, whose tables are kept consistent as nodes, edges and states change."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import Any, override

import numpy as np

from ..common.errors import InputError, TooLargeError, require_known_name
from ..engine.gaussian.graph import GaussianGraph, LinearFactor
from ..engine.graphs.discrete import MAX_MERGED_ENTRIES, Factor, FactorGraph, Table
from ..exercises.number_parsing import parse_number
from ..figures.graph_panel import compute_node_positions
from ..figures.layout import NodePositions
from ..figures.stress_layout import MIN_NODE_DISTANCE
from ..markup.settings import validate_name
from ..models.code import CodeModel
from ..models.factors import TableSettings
from ..models.gaussian import GaussianModel, validate_magnitude
from ..models.model import Model
from ..models.serialization import (
    YamlData,
    serialize_factor_graph,
    serialize_gaussian_graph,
    serialize_positions,
)
from .document import STRUCTURAL_KEYS, ModelDocument

MIN_CANVAS_SIZE = 7 + 3.25j  # width + height·j, in layout units from the origin
GRID_SPACING = 0.25
MAX_TABLE_VARIABLES = 16
CONSTRAINT_LABELS = {"equality": "Equality", "parity": "Parity check", "all-different": "All different"}


def compute_canvas_positions(model: Model) -> NodePositions:
    """Return the node positions, centered on the canvas unless the model's settings fix them."""
    positions = compute_node_positions(model.display_model)
    offset = 0j
    if not model.settings.positions:
        xs = [position.real for position in positions.values()]
        ys = [position.imag for position in positions.values()]
        offset = (MIN_CANVAS_SIZE - complex(min(xs) + max(xs), min(ys) + max(ys))) / 2
    return {name: position + offset for name, position in positions.items()}


class ModelEditor:
    """Edits a discrete model. `GaussianModelEditor` overrides the operations on tables and states."""

    default_domain: Any = ("0", "1")

    def __init__(self, document: ModelDocument) -> None:
        graph, model = document.graph, document.model
        self.document = document
        self.variables: dict[str, Any] = dict(graph.variables)
        self.factors: dict[str, Any] = dict(graph.factors)
        self.evidence: dict[str, Any] = dict(graph.evidence)
        self.positions = compute_canvas_positions(model) if model else {}
        self.has_fixed_positions = "positions" in document.data  # otherwise each edit recomputes the layout
        if isinstance(model, CodeModel):
            self.constraint_kinds = {name: "parity" for name in graph.factors if name.startswith("c")}
        else:
            self.constraint_kinds = {
                name: entry["kind"]
                for name, entry in document.data.get("factors", {}).items()
                if entry.get("kind") in CONSTRAINT_LABELS
            }

    @staticmethod
    def from_document(document: ModelDocument) -> ModelEditor:
        """Create the editor for the type of the document's model."""
        if isinstance(document.model, GaussianModel):
            return GaussianModelEditor(document)
        return ModelEditor(document)

    def build_document(self) -> ModelDocument:
        """Return a new document with the edits applied."""
        if not self.variables:
            return ModelDocument()
        data, original = self._serialize_graph(), self.document
        is_restructured = any(data[key] != original.expanded_data[key] for key in STRUCTURAL_KEYS)
        if is_restructured:
            for name, kind in self.constraint_kinds.items():
                data["factors"][name] = {"over": data["factors"][name]["over"], "kind": kind}
        # A generated model's layout comes from its `kind`, which is lost when its factors are written out.
        loses_layout = is_restructured and original.model is not None and "factors" not in original.data
        if self.has_fixed_positions or (loses_layout and self.positions):
            data |= serialize_positions(self.positions)
        return original.replace_data(data)

    def _serialize_graph(self) -> YamlData:
        return serialize_factor_graph(FactorGraph(self.variables, self.factors, self.evidence))

    def require_node(self, name: str) -> str:
        """Return `name`, or raise `InputError` if no variable or factor has it."""
        return require_known_name(name, self.variables | self.factors, "node")

    def generate_unused_name(self, prefix: str) -> str:
        """Return `prefix` with the smallest number from 1 that no node has."""
        names = (f"{prefix}{number}" for number in count(1))
        return next(name for name in names if name not in self.variables and name not in self.factors)

    def place_node(self, name: str, target: complex) -> None:
        """Move a node to the free grid point nearest to `target`."""
        self.positions.pop(name, None)
        snapped = GRID_SPACING * complex(round(target.real / GRID_SPACING), round(target.imag / GRID_SPACING))
        occupied = np.array([*self.positions.values(), math.inf])
        self.positions[name] = next(
            point
            for point in _iter_grid_points(snapped)
            if np.abs(occupied - point).min() > MIN_NODE_DISTANCE
        )
        self.has_fixed_positions = True

    def add_variable(self, position: complex) -> str:
        """Add a variable near `position`, and return its name."""
        name = self.generate_unused_name("x")
        self.variables[name] = self.default_domain
        self.place_node(name, position)
        return name

    def add_factor(self, scope: Sequence[str]) -> str:
        """Add a factor at the centroid of its variables, or above its only one, and return its name."""
        name = self.generate_unused_name("f")
        self.set_scope(name, scope)
        centroid = sum(self.positions[variable] for variable in scope) / len(scope)
        self.place_node(name, centroid - 1j if len(scope) == 1 else centroid)
        return name

    def connect_nodes(self, first: str, second: str) -> None:
        """Add an edge between a variable and a factor, or a new factor between two variables."""
        endpoints = (self.require_node(first), self.require_node(second))
        factors = [name for name in endpoints if name in self.factors]
        if len(factors) == 2 or first == second:
            raise InputError(
                "An edge joins a factor to a variable. To combine two factors, merge them.",
                code="invalid-edge",
            )
        if not factors:
            self.add_factor(endpoints)
            return
        (factor,) = factors
        variable = first if factor == second else second
        scope = self.factors[factor].scope
        if variable in scope:
            raise InputError(f"{factor} is already joined to {variable}.", code="duplicate-edge")
        self.set_scope(factor, (*scope, variable))

    def remove_edge(self, factor: str, variable: str) -> None:
        """Remove an edge, and the factor too if this was its last edge."""
        scope = self.factors[require_known_name(factor, self.factors, "factor")].scope
        if remaining_scope := [name for name in scope if name != variable]:
            self.set_scope(factor, remaining_scope)
        else:
            self.remove_node(factor)

    def remove_node(self, node: str) -> None:
        """Remove a node and its edges."""
        self.require_node(node)
        adjacent_factors = [name for name, factor in self.factors.items() if node in factor.scope]
        for name in adjacent_factors:
            self.remove_edge(name, node)
        for mapping in self._get_node_mappings():
            mapping.pop(node, None)

    def retain_nodes(self, variables: Sequence[str], factors: Sequence[str]) -> None:
        """Keep only these nodes, in this order. If the set of nodes has changed, discard the layout."""
        self.variables = {name: self.variables[name] for name in variables}
        self.factors = {name: self.factors[name] for name in factors}
        self.evidence = {name: value for name, value in self.evidence.items() if name in self.variables}
        self.constraint_kinds = {
            name: kind for name, kind in self.constraint_kinds.items() if name in self.factors
        }
        if self.positions.keys() != {*variables, *factors}:
            self.reset_layout()

    def reset_layout(self) -> None:
        """Discard the node positions, so that the layout is recomputed."""
        self.positions = {}
        self.has_fixed_positions = False

    def _get_node_mappings(self) -> list[dict[str, Any]]:
        """Return every dictionary that is keyed by node name."""
        return [self.variables, self.factors, self.evidence, self.positions, self.constraint_kinds]

    def rename_node(self, old_name: str, new_name: str) -> None:
        """Rename a node, preserving the order of the nodes."""
        is_changed = validate_name(new_name) != self.require_node(old_name)
        if is_changed and (new_name in self.variables or new_name in self.factors):
            raise InputError(
                f"There is already a node called '{new_name}'. Choose another name.", code="duplicate-name"
            )
        for mapping in self._get_node_mappings():
            renamed = {new_name if name == old_name else name: value for name, value in mapping.items()}
            mapping.clear()
            mapping.update(renamed)
        for name, factor in self.factors.items():
            if old_name in factor.scope:
                scope = [new_name if variable == old_name else variable for variable in factor.scope]
                self.factors[name] = self._rename_scope(factor, scope)

    def _rename_scope(self, factor: Any, scope: Sequence[str]) -> Any:
        return Factor(scope, factor.table)

    def set_evidence(self, variable: str, value: str) -> None:
        """Observe `variable` as `value`. An empty `value` removes the observation."""
        self.evidence.pop(require_known_name(variable, self.variables, "variable"), None)
        if value:
            self.evidence[variable] = value

    def set_scope(self, name: str, scope: Sequence[str]) -> None:
        """Create a factor over `scope`, or change an existing factor's scope.

        An edited table is broadcast along each added variable, and sliced at the first state of each removed
        one. Constraints and placeholder tables are regenerated.
        """
        factor, shape = self.factors.get(name), self._compute_table_shape(scope)
        if name in self.constraint_kinds:
            self.fill_table(name, self.constraint_kinds[name], scope)
        elif not factor or np.array_equal(factor.table, _generate_random_table(name, factor.table.shape)):
            self.factors[name] = Factor(scope, _generate_random_table(name, shape))
        else:
            shared_scope = [variable for variable in factor.scope if variable in scope]
            index = tuple(slice(None) if variable in scope else 0 for variable in factor.scope)
            table = Factor(shared_scope, factor.table[index]).expand_to_scope(tuple(scope))
            self.factors[name] = Factor(scope, np.broadcast_to(table, shape))

    def set_conditional(self, name: str, scope: Sequence[str], outcome_count: int) -> None:
        """Make `name` a distribution of the last `outcome_count` variables of `scope`, given the others.

        An edited table keeps its values, as in `set_scope`. Otherwise the values are placeholders.
        """
        if name in self.factors and not self.has_placeholder_table(name):
            self.set_scope(name, scope)
        else:
            shape = self._compute_table_shape(scope)
            self.factors[name] = Factor(scope, _generate_conditional_table(name, shape, outcome_count))

    def has_placeholder_table(self, name: str) -> bool:
        """Return whether a factor still has the pseudorandom values that it was created with."""
        table = self.factors[name].table
        if name in self.constraint_kinds:
            return False
        if np.array_equal(table, _generate_random_table(name, table.shape)):
            return True
        return any(
            np.allclose(table.sum(axis=tuple(range(-outcome_count, 0))), 1)
            and np.allclose(table, _generate_conditional_table(name, table.shape, outcome_count), atol=0)
            for outcome_count in range(1, table.ndim + 1)
        )

    def _compute_table_shape(self, scope: Sequence[str]) -> list[int]:
        """Return the shape of a table over `scope`, or raise `TooLargeError`."""
        shape = [len(self.variables[name]) for name in scope]
        if math.prod(shape) > MAX_MERGED_ENTRIES or len(shape) > MAX_TABLE_VARIABLES:
            raise TooLargeError(
                f"A table made here is limited to {MAX_MERGED_ENTRIES:,} entries and "
                f"{MAX_TABLE_VARIABLES} variables.",
                code="table-too-large",
            )
        return shape

    def fill_table(self, name: str, preset: str, scope: Sequence[str] | None = None) -> None:
        """Replace a factor's table.

        Args:
            name: The factor.
            preset: "ones", "random", or a key of `CONSTRAINT_LABELS`.
            scope: The new scope. By default it is unchanged.
        """
        if scope is None:
            scope = self.factors[require_known_name(name, self.factors, "factor")].scope
        self.constraint_kinds.pop(name, None)
        require_known_name(preset, (*CONSTRAINT_LABELS, "ones", "random"), "table")
        if preset in CONSTRAINT_LABELS:
            domains = {variable: dict.fromkeys(self.variables[variable]) for variable in scope}
            table = TableSettings.model_validate({"kind": preset}).build_table(domains, {})
            self.constraint_kinds[name] = preset
        elif preset == "ones":
            table = np.ones(self._compute_table_shape(scope))
        else:
            seed = name + str(self.factors[name].table.tolist())  # so that each fill gives new values
            table = _generate_random_table(seed, self._compute_table_shape(scope))
        self.factors[name] = Factor(scope, table)

    def set_states(self, variable: str, states: Sequence[str]) -> None:
        """Replace a variable's states. Entries follow a state by name, or else by index; new ones are 1."""
        old_states = self.variables[require_known_name(variable, self.variables, "variable")]
        if not states or len(set(map(validate_name, states))) < len(states):
            raise InputError(
                "Give one or more states, all different, with commas between them.", code="invalid-states"
            )
        source_indices = _map_new_states_to_old_indices(old_states, states)
        self.variables[variable] = tuple(states)
        if variable in self.evidence:
            states_by_old_index = dict(zip(source_indices, states, strict=True))
            self.set_evidence(
                variable, states_by_old_index.get(old_states.index(self.evidence[variable]), "")
            )
        for name, factor in self.factors.items():
            if variable in factor.scope:
                self._compute_table_shape(factor.scope)  # enforces the size limit
                axis = factor.scope.index(variable)
                padded = np.insert(factor.table, len(old_states), 1, axis)
                self.factors[name] = Factor(factor.scope, padded.take(source_indices, axis))
                if name in self.constraint_kinds and set(states) != set(old_states):
                    del self.constraint_kinds[name]


class GaussianModelEditor(ModelEditor):
    """Edits a Gaussian model, in which a variable's domain is its dimension."""

    default_domain = 1

    @override
    def _serialize_graph(self) -> YamlData:
        return serialize_gaussian_graph(GaussianGraph(self.variables, self.factors, self.evidence))

    @override
    def _rename_scope(self, factor: Any, scope: Sequence[str]) -> Any:
        return LinearFactor(dict(zip(scope, factor.gains.values(), strict=True)), factor.value, factor.noise)

    @override
    def set_evidence(self, variable: str, value: str) -> None:
        super().set_evidence(variable, value.strip())
        if variable in self.evidence:
            self.evidence[variable] = [validate_magnitude(parse_number(token)) for token in value.split(";")]

    @override
    def set_scope(self, name: str, scope: Sequence[str]) -> None:
        # In a new factor, the first variable is the sum of the others plus noise of unit variance.
        factor = self.factors.get(name) or LinearFactor({scope[0]: np.ones(self.variables[scope[0]])}, 0, 1)
        gains = {
            variable: factor.gains.get(variable, -np.ones((len(factor.value), self.variables[variable])))
            for variable in scope
        }
        self.factors[name] = LinearFactor(gains, factor.value, factor.noise)

    @override
    def set_conditional(self, name: str, scope: Sequence[str], outcome_count: int) -> None:
        self.set_scope(name, scope)

    @override
    def has_placeholder_table(self, name: str) -> bool:
        return False

    @override
    def fill_table(self, name: str, preset: str, scope: Sequence[str] | None = None) -> None:
        raise InputError("A Gaussian factor has no table.", code="discrete-model-required")

    @override
    def set_states(self, variable: str, states: Sequence[str]) -> None:
        raise InputError("A real variable has no states.", code="discrete-model-required")


def _map_new_states_to_old_indices(old_states: Sequence[str], new_states: Sequence[str]) -> list[int]:
    """Return each new state's index in `old_states`, or `len(old_states)` if it was added."""
    source_indices = []
    for index, state in enumerate(new_states):
        if state in old_states:
            source_indices.append(old_states.index(state))
        elif index < len(old_states) and old_states[index] not in new_states:  # renamed
            source_indices.append(index)
        else:
            source_indices.append(len(old_states))
    return source_indices


def _generate_random_table(seed: str, shape: Sequence[int]) -> Table:
    """Return pseudorandom integers from 1 to 9, so that a new graph has nontrivial marginals."""
    return np.reshape(Random(seed).choices(range(1, 10), k=math.prod(shape)), shape).astype(float)


def _generate_conditional_table(seed: str, shape: Sequence[int], outcome_count: int) -> Table:
    """Return pseudorandom distributions over the last `outcome_count` axes, in short decimals."""
    rng, row_size = Random(seed), math.prod(shape[-outcome_count:])
    denominator = 10 ** len(str(row_size))
    row_count = math.prod(shape) // row_size
    cut_points = [sorted(rng.sample(range(1, denominator), row_size - 1)) for _ in range(row_count)]
    return np.asarray(np.diff([[0, *row, denominator] for row in cut_points]).reshape(shape) / denominator)


def _iter_grid_points(center: complex) -> Iterator[complex]:
    """Yield `center`, and then grid points in eight directions at increasing distance."""
    yield center
    for distance in count(1):
        for direction in (1, 1j, -1j, -1, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
            yield center + GRID_SPACING * distance * direction
