"""The figure that shows one model as a Bayesian network, a Markov random field and a factor graph."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Annotated, ClassVar, Literal, NamedTuple, override

from pydantic import Field

from ....common.errors import ImpossibleEvidenceError, InputError, TooLargeError, require_known_name
from ....engine.graphs.discrete import FactorGraph
from ....engine.graphs.structure import build_interaction_graph
from ....engine.networks import find_moral_edges, find_parents, list_parent_edges
from ....exercises.answer_keys.selections import format_list
from ....exercises.context import EvaluationContext, compute_exact_inference
from ....exercises.graph_exercise import get_table_operands
from ....figures.base import ActionResult, ExportedModel, Figure, Scene, State, update_state
from ....figures.graph_panel import (
    GraphEdge,
    GraphPanel,
    OverlayPanel,
    build_graph_nodes,
    compute_node_positions,
    describe_factor_graph,
)
from ....figures.layout import NodePositions
from ....figures.panels import Action, FactorTablePanel, NotePanel, Panel, Select
from ....figures.stepper.editing import ModelEditState
from ....markup.notation import format_symbol
from ....markup.settings import MAX_NAME_LENGTH, Name
from ....models.model import Model
from ....models.networks import MarkovFieldSettings

MAX_VARIABLES = 12
OBSERVATION_LABEL_MARGIN = 0.3  # reserved beside each node, so that clamping does not change the layout

ParentsByVariable = Mapping[str, Sequence[str]]
BoundedName = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]


class StateProbabilities(NamedTuple):
    """One state's formatted probabilities. `posterior` is empty if the evidence is impossible."""

    state: str
    posterior: str
    prior: str


@dataclass(frozen=True)
class PosteriorsPanel(Panel):
    """Each variable's posterior and prior, with the menu that clamps it."""

    template: ClassVar[str] = "posteriors"

    rows: Mapping[str, Sequence[StateProbabilities]]
    menus: Mapping[str, Select]
    warning: str = ""


class ViewsState(State):
    """The selected node, and the evidence. If `observed` is None, the model's own evidence applies."""

    node: BoundedName = ""
    observed: dict[BoundedName, BoundedName] | None = Field(None, max_length=MAX_VARIABLES)


class ViewsFigure(Figure[ViewsState]):
    """A model drawn in each way that fits it. A click marks a node's surroundings in all of them."""

    type: Literal["views"] = "views"
    model: Name
    """The model, from `models`. It may have 12 variables at most."""
    clamping: bool = True
    """Whether the student can clamp variables, and sees the posteriors."""

    def build_conditioned_graph(self, context: EvaluationContext, state: ViewsState) -> FactorGraph:
        """Return the model's graph with the evidence of `state`."""
        graph = context.get_model(self.model, "model").graph
        if len(graph.variables) > MAX_VARIABLES:
            raise TooLargeError(
                f"The views are limited to {MAX_VARIABLES} variables, "
                f"and `model` has {len(graph.variables)}. "
                "Use a smaller model.",
                code="too-many-variables",
                key_path=("model",),
            )
        return graph if state.observed is None else graph.with_evidence(state.observed)

    @override
    def handle_action(
        self, context: EvaluationContext, state: ViewsState, step: int, action: Action
    ) -> ActionResult[ViewsState]:
        match action:
            case ("clamp", variable, value):
                observed = {**self.build_conditioned_graph(context, state).evidence, variable: value}
                if not value:
                    del observed[variable]
                return ActionResult(update_state(state, observed=observed), step)
        return super().handle_action(context, state, step, action)

    @override
    def build_scene(self, context: EvaluationContext, state: ViewsState) -> Scene:
        graph = self.build_conditioned_graph(context, state)
        model = context.get_model(self.model)
        selected = state.node and require_known_name(state.node, graph.neighbors, "node")
        parents = _find_network_parents(model, graph)

        detail_panels: list[Panel] = []
        if selected in graph.variables:
            detail_panels.append(NotePanel([_describe_variable(graph, parents, selected)]))
        elif selected:
            table = next(table for table in get_table_operands(graph) if table.names[0] == selected)
            detail_panels.append(NotePanel([_describe_factor(graph, parents, selected)]))
            detail_panels.append(FactorTablePanel(table, graph.variables))

        help_text = "Click a variable or a factor to find it in every view."
        if self.clamping:
            detail_panels.append(_build_posteriors_panel(graph))
            help_text += " Clamp a variable with its menu."
        if parents and find_moral_edges(parents):
            help_text += " A dashed edge joins two parents of one child."
        return Scene(
            main_panels=_build_graph_panels(graph, parents, compute_node_positions(model), selected),
            detail_panels=detail_panels,
            help=help_text,
        )

    @override
    def export_model(self, context: EvaluationContext, state: ViewsState) -> ExportedModel:
        model_data = ModelEditState(observed=state.observed).dump_edited_model(context.get_model(self.model))
        return ExportedModel(model_data, state=ViewsState(node=state.node))


def _find_network_parents(model: Model, graph: FactorGraph) -> ParentsByVariable | None:
    """Return each variable's parents, or None if the model is not a Bayesian network."""
    if isinstance(model.settings, MarkovFieldSettings):
        return None
    try:
        return find_parents(graph)
    except InputError:
        return None


def _build_graph_panels(
    graph: FactorGraph, parents: ParentsByVariable | None, positions: NodePositions, selected: str
) -> list[GraphPanel]:
    nodes = [
        node._replace(action=("set", "node", "" if node.name == selected else node.name), action_label="Show")
        for node in build_graph_nodes(graph)
    ]
    variable_nodes = [node for node in nodes if node.shape == "variable"]
    selected_scope = graph.factors[selected].scope if selected in graph.factors else ()
    bounding_points = tuple(
        position + offset
        for position in positions.values()
        for offset in (-OBSERVATION_LABEL_MARGIN, OBSERVATION_LABEL_MARGIN)
    )
    build_panel = partial(GraphPanel, bounding_points=bounding_points)

    def build_variable_panel(title: str, edges: list[GraphEdge], overlay: OverlayPanel) -> GraphPanel:
        description = f"{title} with {len(variable_nodes)} variables and {len(edges)} edges"
        return build_panel(variable_nodes, edges, positions, description, title=title, overlay=overlay)

    panels = []
    if parents is not None:
        child = selected_scope[-1] if selected_scope else selected
        network_edges = [GraphEdge(*edge, "directed") for edge in list_parent_edges(parents)]
        overlay = _build_neighborhood_overlay(child, parents.get(child, ()))
        panels.append(build_variable_panel("Bayesian network", network_edges, overlay))

    interaction_graph = build_interaction_graph(graph)
    moral_edges = set(map(frozenset, find_moral_edges(parents or {})))
    field_edges = [
        GraphEdge(a, b, "added" if {a, b} in moral_edges else "plain") for a, b in interaction_graph.edges
    ]
    if selected in graph.variables:
        overlay = _build_neighborhood_overlay(selected, interaction_graph[selected])
    else:
        overlay = OverlayPanel(
            dict.fromkeys(selected_scope, "near"), edges=list(combinations(selected_scope, 2))
        )
    panels.append(build_variable_panel("Markov random field", field_edges, overlay))

    factor_graph_panel = build_panel(
        nodes,
        [GraphEdge(*edge) for edge in graph.edges],
        positions,
        describe_factor_graph(graph),
        title="Factor graph",
        overlay=_build_neighborhood_overlay(selected, graph.neighbors.get(selected, ())),
    )
    return [*panels, factor_graph_panel]


def _build_neighborhood_overlay(center: str, neighbors: Iterable[str]) -> OverlayPanel:
    if not center:
        return OverlayPanel()
    neighbor_styles = dict.fromkeys(neighbors, "near")
    return OverlayPanel(
        neighbor_styles | {center: "focus"}, edges=[(center, name) for name in neighbor_styles]
    )


def _format_nodes(names: Iterable[str]) -> str:
    return format_list([f"${format_symbol(name)}$" for name in names] or ["none"])


def _describe_variable(graph: FactorGraph, parents: ParentsByVariable | None, variable: str) -> str:
    symbol = format_symbol(variable)
    parents_text = f"Parents of ${symbol}$: {_format_nodes(parents[variable])}. " if parents else ""
    field_neighbors = build_interaction_graph(graph)[variable]
    return (
        f"{parents_text}Neighbours of ${symbol}$ in the field: {_format_nodes(field_neighbors)}. "
        f"Its factors: {_format_nodes(graph.neighbors[variable])}."
    )


def _describe_factor(graph: FactorGraph, parents: ParentsByVariable | None, factor: str) -> str:
    symbol = format_symbol(factor)
    scope_symbols = [format_symbol(name) for name in graph.neighbors[factor]]
    members = r",\ ".join(scope_symbols)
    field_text = rf"In the field, ${symbol}$ lies on the clique $\{{{members}\}}$."
    if not parents:
        return field_text
    *parent_symbols, child_symbol = scope_symbols
    condition = rf" \mid {','.join(parent_symbols)}" if parent_symbols else ""
    return f"In the network, ${symbol}$ is $p({child_symbol}{condition})$. {field_text}"


def _build_posteriors_panel(graph: FactorGraph) -> PosteriorsPanel:
    priors = compute_exact_inference(graph.with_evidence({})).marginals
    warning = ""
    try:
        posteriors = compute_exact_inference(graph).marginals
    except ImpossibleEvidenceError:
        posteriors = {}
        warning = "This evidence has probability zero, so there is no posterior. Free a variable."
    rows, menus = {}, {}
    for name, states in graph.variables.items():
        rows[name] = [
            StateProbabilities(
                state, f"{posteriors[name][state]:.4f}" if posteriors else "", f"{priors[name][state]:.4f}"
            )
            for state in states
        ]
        options = {"": "free"} | {state: f"= {state}" for state in states}
        menus[name] = Select(f"Clamp {name}", ("clamp", name), options, graph.evidence.get(name, ""))
    return PosteriorsPanel(rows, menus, warning)
