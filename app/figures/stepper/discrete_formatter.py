"""The formatter for discrete messages that are shown as vectors."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast, override

from ...common.errors import ImpossibleEvidenceError, TooLargeError
from ...engine.bp.derivation import DecimalVector, Derivation
from ...engine.bp.propagation import BeliefPropagation
from ...engine.bp.stepping import MessageMap, MessagePassingAlgorithm
from ...engine.graphs.discrete import DirectedEdge, FactorGraph
from ...exercises import derivation_latex
from ...exercises.answer_keys.numbers import Tolerance
from ...exercises.base import Problem, ProblemParameters, StoredGraph
from ...exercises.context import compute_exact_inference
from ...exercises.derivation_latex import MAX_DISPLAYED_ENTRIES
from ...exercises.message import build_message_problem
from ...markup import notation
from ...models.model import DiscreteModel, Model
from ..panels import BeliefRow, BeliefsPanel, DerivationPanel
from .formatter import (
    HINT_LEVEL_NONE,
    HINT_LEVEL_PARTIAL,
    HINT_LEVEL_SOLUTION,
    BeliefProgress,
    MessageFormatter,
    TaskHint,
)


class ExactComparison(NamedTuple):
    """The formatted exact marginals, or a warning that explains why there are none."""

    marginals: Mapping[str, list[str]]
    warning: str = ""
    is_evidence_possible: bool = True


class DiscreteFormatter(MessageFormatter[DecimalVector, FactorGraph, Derivation]):
    """Shows messages as vectors. With `maximize`, beliefs are compared with the max-marginals."""

    def __init__(self, algorithm: MessagePassingAlgorithm, maximize: bool = False) -> None:
        super().__init__(algorithm)
        self.maximize = maximize

    @cached_property
    def exact_comparison(self) -> ExactComparison:
        """The reference values of the beliefs table."""
        try:
            marginals = compute_exact_inference(self.algorithm.graph, self.maximize).marginals
        except TooLargeError:
            warning = "This model is too wide for exact inference, so these beliefs are not compared."
            return ExactComparison({}, warning)
        except ImpossibleEvidenceError as error:
            return ExactComparison({}, str(error), is_evidence_possible=False)
        return ExactComparison(
            {name: [f"{p:.4f}" for p in marginal.values()] for name, marginal in marginals.items()}
        )

    @override
    def format_latex(self, edge: DirectedEdge, message: DecimalVector) -> str:
        if len(message) > MAX_DISPLAYED_ENTRIES:
            return self.format_name(edge)
        return f"{self.format_name(edge)} = {notation.format_vector(message)}"

    @override
    def format_text(self, message: DecimalVector) -> str:
        entries = [notation.format_plain_number(value) for value in message[:MAX_DISPLAYED_ENTRIES]]
        if len(message) > MAX_DISPLAYED_ENTRIES:
            entries.append("…")
        return f"({', '.join(entries)})"

    @override
    def get_result_nodes(self, derivation: Derivation) -> tuple[str, ...]:
        return derivation.result.names[: 2 if derivation.result.kind == "message" else 1]

    @override
    def get_input_tints(self, derivation: Derivation) -> Mapping[DirectedEdge, int]:
        tints = [
            *derivation_latex.get_operand_tints(derivation),
            *derivation_latex.get_divisor_tints(derivation),
        ]
        tinted_inputs = zip(tints, derivation.inputs, strict=True)
        return {DirectedEdge(*operand.names): tint for tint, operand in tinted_inputs if tint is not None}

    @override
    def build_derivation_panel(self, derivation: Derivation, title: str) -> DerivationPanel:
        return DerivationPanel.from_derivation(derivation, title)

    @override
    def build_beliefs_panel(self, messages: MessageMap, progress: BeliefProgress) -> BeliefsPanel:
        comparison = self.exact_comparison
        rows = []
        for name, states in self.algorithm.graph.variables.items():
            belief = self.algorithm.compute_belief(messages, name) if comparison.is_evidence_possible else ()
            values = [f"{float(p):.4f}" for p in belief] if any(belief) else []
            exact = comparison.marginals.get(name, ()) if progress.shows_exact(name) else ()
            rows.append(BeliefRow(name, states, values, exact, progress.is_final(name)))
        help_text = "A tick marks the exact value." if any(row.exact for row in rows) else ""
        if not all(row.is_final for row in rows):
            help_text += " A striped bar is still provisional."
        reference_label = "Exact max" if self.maximize else "Exact"
        return BeliefsPanel("probabilities", rows, reference_label, help_text, comparison.warning)

    @override
    def build_problem(self, model: Model, messages: MessageMap, edge: DirectedEdge) -> Problem:
        graph = self.algorithm.graph
        algorithm = cast(BeliefPropagation, self.algorithm)  # no other discrete algorithm has tasks
        problem = self._build_message_problem(DiscreteModel(model.settings, graph), algorithm, messages, edge)
        return replace(problem, parameters=ProblemParameters(graph=StoredGraph.from_graph(graph), focus=edge))

    def _build_message_problem(
        self, model: DiscreteModel, algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge
    ) -> Problem:
        return build_message_problem(model, algorithm, messages, edge, Tolerance())

    @override
    def build_hint(self, problem: Problem, derivation: Derivation, hint_level: int) -> TaskHint:
        if hint_level == HINT_LEVEL_NONE:
            return TaskHint([])
        paragraphs = [f"$${derivation_latex.format_rule(derivation)}$$"]
        if hint_level == HINT_LEVEL_PARTIAL:
            if len(derivation.operands) > 1:
                paragraphs.append(derivation_latex.format_derivation_lines(derivation, result_count=1))
            return TaskHint(paragraphs, [notation.format_plain_number(derivation.unnormalized_values[0])])
        if hint_level == HINT_LEVEL_SOLUTION:
            paragraphs.append(derivation_latex.format_solution(derivation))
        return TaskHint(paragraphs)
