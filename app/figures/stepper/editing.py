"""The student's edits of a model: observations, replaced tables and merged factors."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from ...common.errors import InputError, require_known_name
from ...engine.bp.propagation import BeliefPropagation
from ...engine.gaussian.graph import GaussianGraph, LinearFactor
from ...engine.graphs.discrete import DirectedEdge, FactorGraph
from ...exercises.number_parsing import parse_number
from ...markup.notation import format_symbol
from ...models.gaussian import GaussianModel, validate_magnitude
from ...models.model import Model
from ...models.serialization import (
    YamlData,
    serialize_factor_graph,
    serialize_gaussian_graph,
    serialize_positions,
)
from ..base import STALE_STATE_MESSAGE, State, update_state
from ..graph_panel import (
    GraphEdge,
    GraphPanel,
    build_graph_nodes,
    compute_node_positions,
    describe_factor_graph,
)
from ..layout import NodePositions
from ..panels import Action, Button, Control, FactorTablePanel, Panel
from .gaussian_panels import build_gaussian_factor_editor

MAX_EDITS = 200
MAX_MERGE_BUTTONS = 8
MIN_MERGED_FACTOR_DISTANCE = 0.6  # from any other node, in layout units

# ("table", factor, values) or ("merge", first factor, second factor). This form is stored in links.
ModelEdit = tuple[Literal["table"], str, tuple[float, ...]] | tuple[Literal["merge"], str, str]


class ModelEditState(State):
    """The student's edits of a model."""

    observed: dict[str, str] | None = None  # None for the author's evidence
    edits: tuple[ModelEdit, ...] = Field((), max_length=MAX_EDITS)
    opened: str = ""  # the factor whose editor is open

    def apply_to_model(self, model: Model) -> tuple[FactorGraph, NodePositions]:
        """Return the edited graph of a discrete model, and its node positions."""
        graph, positions = model.graph, dict(compute_node_positions(model))
        if self.observed is not None:
            graph = graph.with_evidence(self.observed)
        for edit in self.edits:
            if edit[0] == "merge":
                _, first, second = edit
                graph = graph.merge_factors(first, second)
                _merge_factor_positions(positions, first, second)
            else:
                _, name, values = edit
                table = graph.factors[require_known_name(name, graph.factors, "factor")].table
                if table.size != len(values):
                    raise InputError(STALE_STATE_MESSAGE, code="stale-state")
                graph = graph.with_tables({name: np.reshape(values, table.shape)})
        return graph, positions

    def apply_to_gaussian_graph(self, graph: GaussianGraph) -> GaussianGraph:
        """Return the edited graph. A `table` edit lists a scalar factor's gains, value and noise variance."""
        for edit in self.edits:
            name = require_known_name(edit[1], graph.factors, "factor")
            factor = graph.factors[name]
            if edit[0] == "merge" or not factor.is_scalar or len(edit[2]) != len(factor.scope) + 2:
                raise InputError(STALE_STATE_MESSAGE, code="stale-state")
            *gains, value, noise_variance = map(validate_magnitude, edit[2])
            if noise_variance < 0:
                raise InputError(
                    f"A variance is zero or more. Change the noise variance, which is {noise_variance:g}.",
                    code="negative-variance",
                )
            gains_by_variable = dict(zip(factor.scope, gains, strict=True))
            graph = graph.with_factors({name: LinearFactor(gains_by_variable, value, noise_variance)})
        return graph

    def dump_edited_model(self, model: Model) -> YamlData:
        """Serialize the edited model. It keeps the author's notation unless a factor has been edited."""
        if not self.edits:
            data = model.settings.dump_yaml_data()
            if self.observed is not None:
                data = {key: value for key, value in data.items() if key != "observed"}
            return data | ({"observed": self.observed} if self.observed else {})
        if isinstance(model, GaussianModel):
            data = serialize_gaussian_graph(self.apply_to_gaussian_graph(model.gaussian_graph))
            return data | serialize_positions(compute_node_positions(model.display_model))
        graph, positions = self.apply_to_model(model)
        return serialize_factor_graph(graph) | serialize_positions(positions)


def _merge_factor_positions(positions: NodePositions, first: str, second: str) -> None:
    """Replace two factors by their product: at their midpoint if it is free, and otherwise at the first."""
    first_position, second_position = positions.pop(first), positions.pop(second)
    midpoint = (first_position + second_position) / 2
    is_free = all(abs(midpoint - other) > MIN_MERGED_FACTOR_DISTANCE for other in positions.values())
    positions[f"{first}*{second}"] = midpoint if is_free else first_position


def handle_edit_action[S: ModelEditState](
    graph: FactorGraph | GaussianGraph, state: S, action: Action
) -> S | None:
    """Handle the actions `observe`, `table`, `merge` and `restore`, and return None for any other."""
    match action:
        case ("observe", name) if isinstance(graph, FactorGraph):
            return update_state(state, observed=_observe_next_state(graph, name))
        case ("table", name, *raw_values):
            values = tuple(map(parse_number, raw_values))
            if isinstance(graph, FactorGraph) and min(values, default=0) < 0:
                raise InputError(
                    f"A factor's values are zero or more. Change the value {min(values):g}.",
                    code="negative-factor-value",
                )
            edits = state.edits
            if edits and edits[-1][:2] == ("table", name):  # the new edit supersedes the last one
                edits = edits[:-1]
            return update_state(state, edits=(*edits, ("table", name, values)))
        case ("merge", first, second):
            return update_state(state, edits=(*state.edits, ("merge", first, second)), opened="")
        case ("restore",):
            return update_state(state, observed=None, edits=(), opened="")
    return None


def _observe_next_state(graph: FactorGraph, variable: str) -> dict[str, str]:
    """Return the evidence with `variable` in its next state, or unobserved after its last state."""
    states = graph.variables[require_known_name(variable, graph.variables, "variable")]
    next_index = states.index(graph.evidence[variable]) + 1 if variable in graph.evidence else 0
    evidence = {name: state for name, state in graph.evidence.items() if name != variable}
    if next_index < len(states):
        evidence[variable] = states[next_index]
    return evidence


def build_editable_graph_panel(
    graph: FactorGraph,
    positions: NodePositions,
    state: ModelEditState,
    model: Model,
    directed_edges: Sequence[DirectedEdge],
) -> GraphPanel:
    """Build the graph with an action on every node and message.

    A click observes a discrete variable, shows the belief of a real one, and toggles a factor's editor.
    """
    verb, label = ("observe", "Observe") if model.display_model is model else ("belief", "Show")
    nodes = []
    for node in build_graph_nodes(graph):
        if node.shape == "variable":
            nodes.append(node._replace(action=(verb, node.name), action_label=label))
        else:
            opened = "" if node.name == state.opened else node.name
            nodes.append(node._replace(action=("set", "opened", opened), action_label="Open"))
    return GraphPanel(
        nodes,
        [GraphEdge(*edge) for edge in graph.edges],
        positions,
        describe_factor_graph(graph),
        message_actions={edge: ("send", *edge) for edge in directed_edges},
        bounding_points=tuple(compute_node_positions(model.display_model).values()),
    )


def build_restore_controls(state: ModelEditState) -> list[Control]:
    """Build the button that discards the edits, if there are any."""
    return [Button("Undo my changes", ("restore",))] if state.edits or state.observed is not None else []


def build_factor_editor(
    graph: FactorGraph | GaussianGraph, state: ModelEditState, closable: bool = True
) -> list[Panel]:
    """Build the editor of the factor `state.opened`, if there is one."""
    if not state.opened:
        return []
    name = require_known_name(state.opened, graph.factors, "factor")
    close_controls: list[Control] = [Button("Close", ("set", "opened", ""))] if closable else []
    if isinstance(graph, GaussianGraph):
        return [build_gaussian_factor_editor(graph, name, close_controls)]
    operand = BeliefPropagation(graph).build_table_operand(name)
    controls = [*_build_merge_buttons(graph, name), *close_controls]
    return [FactorTablePanel(operand, graph.variables, ("table", name), controls)]


def _build_merge_buttons(graph: FactorGraph, name: str) -> list[Button]:
    """Build a button for each factor that shares a variable with the factor `name`."""
    adjacent_factors = dict.fromkeys(
        other for variable in graph.neighbors[name] for other in graph.neighbors[variable] if other != name
    )
    factor_order = list(graph.factors)
    return [
        Button(
            f"Merge with ${format_symbol(other)}$",
            ("merge", *sorted((name, other), key=factor_order.index)),
            f"Merge with {other}",
        )
        for other in list(adjacent_factors)[:MAX_MERGE_BUTTONS]
    ]
