"""The Build tab: the editable graph, the selected node's inspector, and the actions that edit the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from ..common.errors import InputError, require_known_name
from ..engine.gaussian.graph import GaussianGraph
from ..exercises.number_parsing import parse_number
from ..figures.base import STALE_STATE_MESSAGE, Scene
from ..figures.graph_panel import GraphPanel, OverlayPanel, build_factor_graph_panel
from ..figures.panels import Action, Button, Panel
from ..figures.stepper import editing
from ..markup.notation import format_plain_number
from ..models.base import MAX_NODES
from .document import ModelDocument
from .editor import CONSTRAINT_LABELS, MIN_CANVAS_SIZE, ModelEditor, compute_canvas_positions

TABLE_PRESET_LABELS = {"random": "Random", "ones": "Ones"} | CONSTRAINT_LABELS


@dataclass(frozen=True)
class NodeInspectorPanel(Panel):
    """The selected node's name, states and edges."""

    template: ClassVar[str] = "inspector"

    name: str
    is_variable: bool
    states: tuple[str, ...]  # empty for a factor or a real variable
    observed: str
    edges: list[tuple[str, str]]  # (factor, variable)
    connectable_nodes: list[str]
    table_presets: dict[str, str]


def build_editor_scene(document: ModelDocument, selected_node: str) -> Scene:
    """Build the Build tab's scene. A `selected_node` that is not in the graph selects nothing."""
    graph = document.graph
    controls = [Button("Add a variable", ("add", "variable")), Button("Add a factor", ("add", "factor"))]
    if "positions" in document.data:
        controls.append(Button("Tidy the layout", ("tidy",)))
    detail_panels: list[Panel] = []
    if selected_node in graph.neighbors:
        detail_panels.append(_build_node_inspector(document, selected_node))
    if selected_node in graph.factors:
        edit_state = editing.ModelEditState(opened=selected_node)
        detail_panels += editing.build_factor_editor(graph, edit_state, closable=False)
    return Scene(
        controls=controls,
        main_panels=[_build_graph_canvas(document, selected_node)],
        detail_panels=detail_panels,
    )


def _build_graph_canvas(document: ModelDocument, selected_node: str) -> GraphPanel:
    if document.model:
        panel = build_factor_graph_panel(document.model.display_model)
        panel = replace(panel, positions=compute_canvas_positions(document.model))
    else:
        panel = GraphPanel([], [], {}, "An empty graph")
    positions = list(panel.positions.values()) or [MIN_CANVAS_SIZE / 2]
    xs, ys = [position.real for position in positions], [position.imag for position in positions]
    top_left, bottom_right = complex(min(xs), min(ys)), complex(max(xs) + 0.5, max(ys) + 0.25)
    nodes = [
        node._replace(action=("choose", "" if node.name == selected_node else node.name), action_label="Edit")
        for node in panel.nodes
    ]
    selected_edges = [(selected_node, name) for name in document.graph.neighbors.get(selected_node, ())]
    return replace(
        panel,
        nodes=nodes,
        overlay=OverlayPanel({selected_node: "focus"}, edges=selected_edges, follow=selected_node),
        bounding_points=(0j, MIN_CANVAS_SIZE, top_left, bottom_right),
    )


def _build_node_inspector(document: ModelDocument, name: str) -> NodeInspectorPanel:
    graph = document.graph
    is_variable, neighbors = name in graph.variables, graph.neighbors[name]
    states: tuple[str, ...] = ()
    table_presets = {}
    if isinstance(graph, GaussianGraph):
        observed = "; ".join(format_plain_number(value, 12) for value in graph.evidence.get(name, ()))
    else:
        states, observed = graph.variables.get(name, ()), graph.evidence.get(name, "")
        if not is_variable:
            table_presets = TABLE_PRESET_LABELS
    candidates = [*graph.variables, *graph.factors] if is_variable else list(graph.variables)
    return NodeInspectorPanel(
        name=name,
        is_variable=is_variable,
        states=states,
        observed=observed,
        edges=[(neighbor, name) if is_variable else (name, neighbor) for neighbor in neighbors],
        connectable_nodes=[node for node in candidates if node != name and node not in neighbors],
        table_presets=table_presets,
    )


def apply_editor_action(
    document: ModelDocument, selected_node: str, action: Action
) -> tuple[ModelDocument, str]:
    """Apply an action of the Build tab, and return the new document and the node to select."""
    editor = ModelEditor.from_document(document)
    match action:
        case ("add", "variable", x, y):
            editor.add_variable(_parse_position(x, y))
        case ("add", "variable"):
            selected_node = editor.add_variable(_compute_next_variable_position(editor))
        case ("add", "factor"):
            if not editor.variables:
                raise InputError(
                    "A factor is a function of variables. Add a variable first.", code="no-variables"
                )
            variable = selected_node if selected_node in editor.variables else list(editor.variables)[-1]
            selected_node = editor.add_factor([variable])
        case ("move", name, x, y):
            editor.place_node(editor.require_node(name), _parse_position(x, y))
        case ("nudge", name, dx, dy):
            editor.place_node(editor.require_node(name), editor.positions[name] + _parse_position(dx, dy))
        case ("join", first, second):
            editor.connect_nodes(first, second)
        case ("unjoin", factor, variable):
            editor.remove_edge(factor, variable)
        case ("remove", name):
            editor.remove_node(editor.require_node(name))
        case ("describe", name, new_name, *state_fields):
            _update_variable_states(editor, name, state_fields)
            selected_node = new_name.strip()
            editor.rename_node(name, selected_node)
        case ("clamp", name, value):
            editor.set_evidence(name, value)
        case ("fill", name, preset):
            editor.fill_table(name, preset)
        case ("tidy",):
            editor.reset_layout()
        case ("table", name, *_):
            return _edit_factor(document, name, action), name
        case ("merge", name, *other_names):
            return _edit_factor(document, name, action), f"{name}*{other_names[0]}"
        case _:
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
    return editor.build_document(), selected_node


def _update_variable_states(editor: ModelEditor, name: str, state_fields: Sequence[str]) -> None:
    for text in state_fields:
        # A state's name may contain a comma, so an unchanged field must not be parsed.
        current_states = _build_node_inspector(editor.document, editor.require_node(name)).states
        if text != ", ".join(current_states):
            editor.set_states(name, _parse_state_names(text))


def _edit_factor(document: ModelDocument, name: str, action: Action) -> ModelDocument:
    """Apply an action of the stepper's factor editor."""
    model = document.require_model()
    require_known_name(name, document.graph.factors, "factor")
    edit_state = editing.handle_edit_action(document.graph, editing.ModelEditState(), action)
    if not edit_state:
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")
    return document.replace_data(edit_state.dump_edited_model(model))


def _parse_state_names(text: str) -> list[str]:
    """Split `text` at commas, or at whitespace if it has no comma."""
    tokens = re.split("," if "," in text else r"\s+", text)
    return [token.strip() for token in tokens if token.strip()]


def _parse_position(x_text: str, y_text: str) -> complex:
    x, y = (max(-MAX_NODES, min(parse_number(text), MAX_NODES)) for text in (x_text, y_text))
    return complex(x, y)


def _compute_next_variable_position(editor: ModelEditor) -> complex:
    """Alternate between two rows, which leaves space for a factor between any two nearby variables."""
    if not editor.variables:
        return 0.5 + 1j
    last_position = editor.positions[list(editor.variables)[-1]]
    return last_position + 1.5 + (1.75j if len(editor.variables) % 2 else -1.75j)
