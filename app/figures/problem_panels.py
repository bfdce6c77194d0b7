"""The panels that show a problem's graph and inputs beside its answer fields."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..engine.bp.derivation import Operand
from ..engine.graphs.discrete import DirectedEdge
from ..exercises import derivation_latex
from ..exercises.answer_keys.base import GradingResult, GraphHighlights
from ..exercises.answer_keys.drawing import GraphDrawingKey
from ..exercises.base import Problem
from ..exercises.context import EvaluationContext
from ..markup.notation import format_symbol
from ..models.model import Model
from .base import Figure
from .graph_panel import (
    GraphEdge,
    GraphNode,
    GraphPanel,
    MessageArrow,
    OverlayPanel,
    build_bayesian_network_panel,
    build_factor_graph_panel,
    build_interaction_graph_panel,
)
from .panels import FactorTablePanel, NotePanel, Panel

MAX_DRAWN_NODES = 60
LINK_TARGET_PATTERN = re.compile(r"\]\(#([^)\s]+)\)")  # the id in a Markdown link within a lesson
FACTOR_GRAPH_FIGURE_TYPES = ("graph", "joint", "stepper")  # these show the factor graph of their `model`
GRAPH_PANEL_BUILDERS: dict[str, Callable[[Model], GraphPanel]] = {
    "factors": build_factor_graph_panel,
    "variables": build_interaction_graph_panel,
    "network": build_bayesian_network_panel,
}


def build_problem_graph_panel(problem: Problem, feedback: GraphHighlights | None) -> GraphPanel | None:
    """Build the graph of `problem`, highlighting its inputs, its target and the subjects of `feedback`.

    Returns:
        The panel, or None if the problem has no model or more than `MAX_DRAWN_NODES` nodes.
    """
    inputs, feedback = problem.inputs, feedback or GraphHighlights()
    if isinstance(problem.answer_key, GraphDrawingKey):
        return _build_blank_canvas(problem.answer_key, feedback)
    if not inputs.model or len(inputs.model.graph.neighbors) > MAX_DRAWN_NODES:
        return None
    arrows: dict[DirectedEdge, MessageArrow] = {}
    for highlights, style, tag in (
        (inputs.sent_highlights, "given", ""),
        (inputs.target_highlights, "current", "?"),
        (feedback, "waiting", "!"),
    ):
        arrows |= {edge: MessageArrow(*edge, style, tag) for edge in highlights.directed_edges}
    node_styles = dict.fromkeys(inputs.target_highlights.nodes, "focus")
    node_styles |= dict.fromkeys(feedback.nodes, "wrong")
    overlay = OverlayPanel(node_styles, list(arrows.values()))
    return replace(GRAPH_PANEL_BUILDERS[inputs.view](inputs.model), overlay=overlay)


def build_attempt_graph_panel(
    problem: Problem, raw_answer: Sequence[str], result: GradingResult
) -> GraphPanel | None:
    """Build the graph that the feedback in `result` refers to: the problem's, or the student's drawing."""
    answer_key = problem.answer_key
    if not isinstance(answer_key, GraphDrawingKey):
        return build_problem_graph_panel(problem, result.highlights)
    canvas = _build_blank_canvas(answer_key, result.highlights)
    factors = answer_key.parse_factors(raw_answer)
    nodes, positions = list(canvas.nodes), dict(canvas.positions)
    edges: list[GraphEdge] = []
    node_styles = dict.fromkeys(result.highlights.nodes, "wrong")
    left, right = canvas.bounding_points
    spacing = max(0.6, (right - left).real / max(1, len(factors) - 1))
    for index, (row, scope) in enumerate(factors.items()):
        name = f"\n{row}"  # no variable's name contains a line break
        nodes.append(GraphNode(name, "factor", str(int(row) + 1)))
        positions[name] = (left + right) / 2 + spacing * (index - (len(factors) - 1) / 2)
        edges += [GraphEdge(name, variable) for variable in answer_key.variables if variable in scope]
        if int(row) in result.incorrect_inputs:
            node_styles[name] = "wrong"
    overlay = OverlayPanel(node_styles)
    return GraphPanel(nodes, edges, positions, "The factor graph that you drew", overlay=overlay)


def build_linked_graph_panels(
    prompt: str, figures: Mapping[str, Figure[Any]], context: EvaluationContext
) -> list[GraphPanel]:
    """Build the factor graph of each of `figures` that `prompt` links to, for use outside the lesson."""
    link_targets = dict.fromkeys(LINK_TARGET_PATTERN.findall(prompt))
    linked_figures = [figures[target] for target in link_targets if target in figures]
    models = [
        context.get_model(vars(figure)["model"])
        for figure in linked_figures
        if figure.type in FACTOR_GRAPH_FIGURE_TYPES
    ]
    return [
        build_factor_graph_panel(model) for model in models if len(model.graph.neighbors) <= MAX_DRAWN_NODES
    ]


def build_operand_panels(
    operands: Sequence[Operand], states: Mapping[str, tuple[str, ...]], evidence: Mapping[str, str]
) -> list[Panel]:
    """Build a table for each factor or multivariate operand, and one note for the rest and `evidence`."""
    panels: list[Panel] = []
    lines = []
    for operand in operands:
        if operand.kind == "table" or len(operand.scope) > 1:
            panels.append(FactorTablePanel(operand, states))
        else:
            lines.append(f"${derivation_latex.format_latex(operand)}$")
    if evidence:
        lines.append(f"Observed: ${derivation_latex.format_assignment(evidence)}$")
    if lines:
        panels.append(NotePanel(lines))
    return panels


def build_problem_input_panels(problem: Problem) -> list[Panel]:
    """Build the panels for the operands of `problem`, with the evidence on their variables."""
    model, operands = problem.inputs.model, problem.inputs.operands
    if not model or not operands:
        return []
    variables = {*operand.scope for operand in operands}
    evidence = {name: state for name, state in model.graph.evidence.items() if name in variables}
    return build_operand_panels(operands, model.graph.variables, evidence)


def _build_blank_canvas(answer_key: GraphDrawingKey, feedback: GraphHighlights) -> GraphPanel:
    """Build a row of variables, with space below it for the factors that the student adds."""
    variables = answer_key.variables
    width = max(len(variables), min(6, len(answer_key.scopes) + 1))
    positions = {
        name: complex((index + 0.5) * width / len(variables), 0) for index, name in enumerate(variables)
    }
    return GraphPanel(
        nodes=[GraphNode(name, "variable", format_symbol(name)) for name in variables],
        edges=[],
        positions=positions,
        description="Your drawing. The table below does the same.",
        overlay=OverlayPanel(dict.fromkeys(feedback.nodes, "wrong")),
        bounding_points=(complex(0.5, 1.6), complex(width - 0.5, 1.6)),
    )
