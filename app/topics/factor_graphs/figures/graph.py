"""The figure that shows a factor graph with its formula, neighborhoods, tables and loops."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, override

from pydantic import Field

from ....common.errors import require_known_name
from ....engine.graphs.discrete import FactorGraph
from ....engine.graphs.structure import count_loops, find_components, find_cycle
from ....exercises.context import EvaluationContext
from ....exercises.derivation_latex import format_function_call
from ....exercises.graph_exercise import get_table_operands
from ....figures.base import Figure, Scene, State
from ....figures.graph_panel import OverlayPanel, build_factor_graph_panel
from ....figures.panels import EquationPanel, EquationTerm, FactorTablePanel, NotePanel, Panel
from ....figures.stepper.gaussian_panels import describe_relation
from ....markup.notation import format_symbol
from ....markup.settings import Name
from ....models.gaussian import GaussianModel
from ....models.model import Model

MAX_LISTED_VARIABLES = 6  # with more, the formula uses vector notation


class GraphState(State):
    """The selected node, or "" for none."""

    node: str = ""


class GraphFigure(Figure[GraphState]):
    """A model's factor graph. Clicking a node shows its neighbours, and a factor's table."""

    type: Literal["graph"] = "graph"
    model: Name
    """The model, from `models`."""
    show: list[Literal["formula", "tables", "loops"]] = Field(default_factory=list)
    """What to add: the product of the factors, every table, or the count of loops with one of them marked."""

    @override
    def build_scene(self, context: EvaluationContext, state: GraphState) -> Scene:
        model = context.get_model(self.model, "model")
        graph = model.display_model.graph
        graph_panel = build_factor_graph_panel(model.display_model)
        selected = state.node and require_known_name(state.node, graph.neighbors, "node")
        neighbors = graph.neighbors[selected] if selected else ()

        panels: list[Panel] = []
        overlay = OverlayPanel()
        if "formula" in self.show:
            panels.append(_build_formula_panel(graph, highlighted_nodes=[selected, *neighbors]))
        if "loops" in self.show:
            cycle = find_cycle(graph)
            cycle_edges = list(zip(cycle, cycle[1:] + cycle[:1], strict=True))
            overlay = OverlayPanel(dict.fromkeys(cycle, "near"), edges=cycle_edges)
            panels.append(NotePanel([_describe_loops(graph)]))
        if selected:
            overlay = OverlayPanel(
                dict.fromkeys(neighbors, "near") | {selected: "focus"},
                edges=[(selected, neighbor) for neighbor in neighbors],
            )
            panels.append(NotePanel([_describe_neighbors(selected, neighbors)]))
        expanded_factors = [name for name in graph.factors if "tables" in self.show or name == selected]
        panels += _build_factor_panels(model, expanded_factors)

        nodes = [
            node._replace(
                action=("set", "node", "" if node.name == selected else node.name), action_label="Show"
            )
            for node in graph_panel.nodes
        ]
        factor_content = "relation" if isinstance(model, GaussianModel) else "table"
        return Scene(
            main_panels=[replace(graph_panel, nodes=nodes, overlay=overlay)],
            detail_panels=panels,
            help=f"Click a node to see its neighbours, and a factor to see its {factor_content}.",
        )


def _build_formula_panel(graph: FactorGraph, highlighted_nodes: Sequence[str]) -> EquationPanel:
    if len(graph.variables) <= MAX_LISTED_VARIABLES:
        arguments = ",".join(map(format_symbol, graph.variables))
    else:
        arguments = r"\boldsymbol{x}"
    factor_terms = [
        EquationTerm(format_function_call(table), name, highlighted=name in highlighted_nodes)
        for name, table in zip(graph.factors, get_table_operands(graph), strict=True)
    ]
    return EquationPanel([EquationTerm(rf"p({arguments}) = \frac{{1}}{{Z}}"), *factor_terms])


def _build_factor_panels(model: Model, factors: Sequence[str]) -> list[Panel]:
    """Build the tables of `factors` or, for a Gaussian model, a note with their linear relations."""
    if not factors:
        return []
    if isinstance(model, GaussianModel):
        return [NotePanel([describe_relation(model.gaussian_graph, name) for name in factors])]
    graph = model.display_model.graph
    tables = dict(zip(graph.factors, get_table_operands(graph), strict=True))
    return [FactorTablePanel(tables[name], graph.variables) for name in factors]


def _describe_neighbors(node: str, neighbors: Sequence[str]) -> str:
    symbol = format_symbol(node)
    members = r",\ ".join(map(format_symbol, neighbors))
    return rf"The neighbours of ${symbol}$ are $\partial {symbol} = \{{{members}\}}$."


def _describe_loops(graph: FactorGraph) -> str:
    loop_count = count_loops(graph)
    component_count = len(find_components(graph))
    size = f"{len(graph.neighbors)} nodes and {len(graph.edges)} edges"
    if component_count > 1:
        size += f" in {component_count} separate parts"
    if not loop_count:
        return f"{size}: a {'tree' if component_count == 1 else 'forest'}."
    noun = "loops" if loop_count > 1 else "loop"
    return f"{size}: {loop_count} {noun}. The marked cycle has {len(find_cycle(graph))} edges."
