"""The formatter for Gaussian messages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import override

from ...common.errors import InputError
from ...engine.gaussian.density import ContradictionError, Gaussian, apply_gaussian_variable_rule
from ...engine.gaussian.graph import GaussianGraph
from ...engine.gaussian.propagation import GaussianDerivation, GaussianMessageMap, GaussianPropagation
from ...engine.graphs.discrete import DirectedEdge
from ...exercises import gaussian_latex
from ...exercises.answer_keys.numbers import Tolerance
from ...exercises.base import Problem, ProblemParameters
from ...exercises.gaussian_problems import build_gaussian_problem, has_scalar_moments
from ...markup.notation import TINT_COUNT, format_plain_number, format_symbol
from ...models.model import Model
from ..panels import BeliefRow, BeliefsPanel, DerivationEntry, DerivationPanel, Panel, TintedLatex
from .formatter import (
    HINT_LEVEL_PARTIAL,
    HINT_LEVEL_RULE,
    HINT_LEVEL_SOLUTION,
    BeliefProgress,
    MessageFormatter,
    TaskHint,
)
from .gaussian_panels import (
    DensityCurve,
    build_density_panels,
    format_moment_cells,
    format_unicode_subscripts,
)


class GaussianFormatter(MessageFormatter[Gaussian, GaussianGraph, GaussianDerivation]):
    """Shows messages by their moments, and scalar ones also as density plots."""

    highlights_feedback_edges = False
    algorithm: GaussianPropagation

    @override
    def format_latex(self, edge: DirectedEdge, message: Gaussian) -> str:
        return gaussian_latex.format_latex(edge, message) if message.size == 1 else self.format_name(edge)

    @override
    def format_text(self, message: Gaussian) -> str:
        return gaussian_latex.describe_gaussian(message)

    @override
    def get_result_nodes(self, derivation: GaussianDerivation) -> tuple[str, ...]:
        return derivation.names

    @override
    def get_input_tints(self, derivation: GaussianDerivation) -> Mapping[DirectedEdge, int]:
        return {edge: tint for tint, edge in enumerate(derivation.inputs)}

    @override
    def build_derivation_panel(self, derivation: GaussianDerivation, title: str) -> DerivationPanel:
        lines = gaussian_latex.build_derivation_lines(derivation)
        return DerivationPanel(
            title=title,
            rule=gaussian_latex.format_rule(derivation) if lines else "",
            inputs=[
                TintedLatex(tint, gaussian_latex.format_latex(edge, message))
                for tint, (edge, message) in enumerate(_list_displayed_inputs(derivation))
            ],
            entries=[DerivationEntry(line.label, line.segments, line.result) for line in lines],
            result=gaussian_latex.format_latex(derivation.names, derivation.result),
            relation=gaussian_latex.format_relation(derivation.factor) if derivation.factor else "",
            entry_note=gaussian_latex.describe_special_case(derivation),
            scrolls=True,
        )

    @override
    def build_plot_panels(
        self, derivation: GaussianDerivation, messages: GaussianMessageMap
    ) -> Sequence[Panel]:
        variable, result = derivation.variable, derivation.result
        if result.size > 1:
            return []
        graph = self.algorithm.graph
        if derivation.factor:
            other_edges = graph.get_input_edges(DirectedEdge(*derivation.names).reverse)
            other_messages = [messages[edge] for edge in other_edges if edge in messages]
            others = apply_gaussian_variable_rule(1, [graph.get_evidence_message(variable), *other_messages])
        elif len(derivation.inputs) == 1 and len(derivation.names) == 2:
            # The message is a copy of its input, so a plot of the product would show nothing.
            others = messages.get(DirectedEdge(*derivation.names).reverse, Gaussian(1))
        else:
            return _plot_gaussian_product(derivation)
        curves = [DensityCurve("This message", result, "accent")]
        if not others.is_flat:
            belief = apply_gaussian_variable_rule(1, [others, result])
            curves.append(DensityCurve("The other messages", others, "soft", "dashed"))
            curves.append(DensityCurve("Their product, the belief", belief, 3))
        return build_density_panels(f"What ${format_symbol(variable)}$ has now heard", variable, curves)

    @cached_property
    def _exact_comparison(self) -> tuple[dict[str, list[str]], str]:
        """The formatted exact moments, and a warning if they are improper or unavailable."""
        try:
            marginals = self.algorithm.graph.marginals
        except InputError as error:
            return {}, str(error)
        warning = ""
        if improper := [name for name, moments in marginals.items() if not moments.is_proper]:
            warning = f"The posterior is improper: nothing pins down {', '.join(improper[:8])}. Add a prior."
        return {name: format_moment_cells(moments) for name, moments in marginals.items()}, warning

    @override
    def build_beliefs_panel(self, messages: GaussianMessageMap, progress: BeliefProgress) -> BeliefsPanel:
        exact_cells, warning = self._exact_comparison
        rows = []
        for name, size in self.algorithm.graph.variables.items():
            suffixes = [f" {index + 1}" for index in range(size)] if size > 1 else [""]
            labels = [moment + suffix for suffix in suffixes for moment in ("mean", "variance")]
            belief = self.algorithm.compute_belief(messages, name)
            if belief.is_consistent:
                values = format_moment_cells(belief.moments)
            else:
                values, warning = ["none"] * len(labels), str(ContradictionError())
            exact = exact_cells.get(name, []) if progress.shows_exact(name) else []
            rows.append(BeliefRow(name, labels, values, exact, progress.is_final(name)))
        help_text = "A flat belief has no mean. " if any("infinite" in row.values for row in rows) else ""
        if not all(row.is_final for row in rows):
            help_text += "Italic values are provisional."
        return BeliefsPanel("moments", rows, "Exact", help_text, warning)

    @override
    def build_problem(self, model: Model, messages: GaussianMessageMap, edge: DirectedEdge) -> Problem:
        problem = build_gaussian_problem(model.display_model, self.algorithm, messages, edge, Tolerance())
        return replace(problem, parameters=ProblemParameters(focus=edge))

    @override
    def is_answerable(self, problem: Problem, derivation: GaussianDerivation) -> bool:
        return has_scalar_moments(derivation)

    @override
    def build_hint(self, problem: Problem, derivation: GaussianDerivation, hint_level: int) -> TaskHint:
        paragraphs = []
        if hint_level >= HINT_LEVEL_RULE and gaussian_latex.build_derivation_lines(derivation):
            paragraphs.append(f"$${gaussian_latex.format_rule(derivation)}$$")
        if hint_level == HINT_LEVEL_PARTIAL:
            paragraphs.append(gaussian_latex.format_derivation_lines(derivation, show_results=False))
            return TaskHint(paragraphs, [format_plain_number(derivation.result.moments.mean.item())])
        if hint_level == HINT_LEVEL_SOLUTION:
            paragraphs.append(gaussian_latex.format_solution(derivation))
        return TaskHint(paragraphs)


def _list_displayed_inputs(derivation: GaussianDerivation) -> list[tuple[DirectedEdge, Gaussian]]:
    return list(derivation.inputs.items())[: gaussian_latex.MAX_DISPLAYED_TERMS]


def _plot_gaussian_product(derivation: GaussianDerivation) -> list[Panel]:
    """Plot the inputs of a variable node and their product."""
    curves = [
        DensityCurve(f"From {format_unicode_subscripts(edge.sender)}", message, tint % TINT_COUNT, "dashed")
        for tint, (edge, message) in enumerate(_list_displayed_inputs(derivation))
    ]
    curves.append(DensityCurve("Their product", derivation.result, "accent"))
    title = f"The messages multiply at ${format_symbol(derivation.variable)}$"
    return build_density_panels(title, derivation.variable, curves)
