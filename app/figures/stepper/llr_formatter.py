"""The formatter for binary messages that are shown as LLRs, with L = ln(p(0)/p(1))."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import override

from ...engine.bp.derivation import DecimalVector, Derivation, Operand
from ...engine.bp.llr import LlrDerivation, compute_llr, to_llr_derivation
from ...engine.bp.propagation import BeliefPropagation
from ...engine.bp.stepping import MessageMap
from ...engine.graphs.discrete import DirectedEdge
from ...exercises import derivation_latex, llr_latex
from ...exercises.answer_keys.numbers import Tolerance
from ...exercises.base import Problem
from ...exercises.context import compute_exact_inference
from ...exercises.llr_latex import format_llr, format_plain_llr
from ...exercises.message import build_llr_message_problem
from ...markup import notation
from ...models.model import DiscreteModel
from ..panels import (
    MAX_TERM_ROWS,
    BeliefRow,
    BeliefsPanel,
    DerivationEntry,
    DerivationPanel,
    TablePanel,
    TableRow,
    TintedLatex,
    list_tinted_operands,
)
from .discrete_formatter import DiscreteFormatter
from .formatter import HINT_LEVEL_PARTIAL, HINT_LEVEL_RULE, HINT_LEVEL_SOLUTION, BeliefProgress, TaskHint

TERM_HEADERS_BY_METHOD = {
    "add": ["Sum so far"],
    "sum-product": [r"$\tanh(L/2)$", "Product"],
    "min-sum": ["Sign", "Size"],
}


class LlrFormatter(DiscreteFormatter):
    """Shows binary messages as LLRs. A message about any other variable stays a vector."""

    def _is_binary(self, edge: DirectedEdge) -> bool:
        graph = self.algorithm.graph
        return len(graph.variables[graph.get_edge_variable(edge)]) == 2

    @override
    def format_name(self, edge: DirectedEdge) -> str:
        return (
            llr_latex.format_llr_message_symbol(edge) if self._is_binary(edge) else super().format_name(edge)
        )

    @override
    def format_latex(self, edge: DirectedEdge, message: DecimalVector) -> str:
        if len(message) != 2:
            return super().format_latex(edge, message)
        return f"{self.format_name(edge)} = {format_llr(compute_llr(message))}"

    @override
    def format_text(self, message: DecimalVector) -> str:
        return format_plain_llr(compute_llr(message)) if len(message) == 2 else super().format_text(message)

    @override
    def build_derivation_panel(self, derivation: Derivation, title: str) -> DerivationPanel:
        return build_llr_derivation_panel(to_llr_derivation(derivation), title)

    @override
    def build_beliefs_panel(self, messages: MessageMap, progress: BeliefProgress) -> BeliefsPanel:
        panel = super().build_beliefs_panel(messages, progress)
        help_text = "A bar is the probability of the first state. A tick marks the exact value."
        if any(len(row.labels) != 2 for row in panel.rows):
            help_text += " A variable that is not a bit has its probabilities."
        rows = [self._convert_belief_row(row, messages) for row in panel.rows]
        return replace(panel, representation="llrs", rows=rows, help=help_text)

    def _convert_belief_row(self, row: BeliefRow, messages: MessageMap) -> BeliefRow:
        if len(row.labels) != 2:
            return row._replace(values=row.values or ["none"])
        llr = compute_llr(self.algorithm.compute_belief(messages, row.variable)) if row.values else None
        exact_llr = None
        if row.exact:
            marginal = compute_exact_inference(self.algorithm.graph, self.maximize).marginals[row.variable]
            exact_llr = compute_llr([Decimal(p) for p in marginal.values()])
        return build_llr_belief_row(row.variable, row.labels, llr, exact_llr, row.is_final)

    @override
    def _build_message_problem(
        self, model: DiscreteModel, algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge
    ) -> Problem:
        if not self._is_binary(edge):
            return super()._build_message_problem(model, algorithm, messages, edge)
        return build_llr_message_problem(model, algorithm, messages, edge, Tolerance())

    @override
    def is_answerable(self, problem: Problem, derivation: Derivation) -> bool:
        # An infinite or undefined LLR cannot be typed.
        return len(derivation.result.values) != 2 or bool(problem.answer_key.get_correct_answer())

    @override
    def build_hint(self, problem: Problem, derivation: Derivation, hint_level: int) -> TaskHint:
        if len(derivation.result.values) != 2:
            return super().build_hint(problem, derivation, hint_level)
        _idea, rule, *substitutions = (hint.text for hint in problem.hints)
        if hint_level == HINT_LEVEL_SOLUTION:
            return TaskHint([rule, problem.solution])
        if hint_level == HINT_LEVEL_PARTIAL:
            return TaskHint([rule, *substitutions], label="With the numbers in")
        return TaskHint([rule] if hint_level == HINT_LEVEL_RULE else [])


def build_llr_belief_row(
    variable: str, states: Sequence[str], llr: Decimal | None, exact_llr: Decimal | None, is_final: bool
) -> BeliefRow:
    """Build the beliefs row of a binary variable. An LLR is None if it is undefined or hidden."""
    return BeliefRow(
        variable,
        states,
        values=[format_plain_llr(llr)],
        exact=[] if exact_llr is None else [format_plain_llr(exact_llr)],
        is_final=is_final,
        decision=states[1 if llr < 0 else 0] if llr else "?",
        probability=_format_probability(llr),
        exact_probability=_format_probability(exact_llr),
    )


def _format_probability(llr: Decimal | None) -> str:
    """Format p(0) = (1 + tanh(L/2)) / 2."""
    return "" if llr is None else f"{(1 + math.tanh(llr / 2)) / 2:.4f}"


def build_llr_derivation_panel(derivation: Derivation, title: str) -> DerivationPanel:
    """Build the panel of an `LlrDerivation`, or of a derivation on tables with its LLRs added."""
    operands = list_tinted_operands(derivation)[: derivation_latex.MAX_DISPLAYED_TERMS]
    if isinstance(derivation, LlrDerivation):
        entries = [
            DerivationEntry(line.label, line.segments, "" if line.segments == [line.result] else line.result)
            for line in llr_latex.build_derivation_lines(derivation)
        ]
        entries[0] = entries[0]._replace(terms=_build_terms_table(derivation))
        if derivation.is_clipped:
            note = "The decoder holds a check's message to this size, so that nothing is infinite."
        else:
            note = llr_latex.describe_special_case(derivation.llr)
        return DerivationPanel(
            title=title,
            rule=llr_latex.format_rule(derivation),
            inputs=[TintedLatex(tint, llr_latex.format_latex(operand)) for tint, operand in operands],
            entries=entries,
            result=llr_latex.format_latex(derivation.result),
            result_note=note,
        )

    inputs = [
        TintedLatex(tint, _format_llr_and_vector(operand))
        for tint, operand in operands
        if operand.kind != "table"
    ]
    panel = DerivationPanel.from_derivation(derivation, title)
    result = panel.result
    if len(derivation.result.values) == 2:
        result = llr_latex.format_log_ratio(derivation.result)
        llr = compute_llr(derivation.result.values)
        if llr is not None and llr.is_infinite():
            result += rf"\ \text{{({format_plain_llr(llr)})}}"
    return replace(panel, inputs=inputs[: derivation_latex.MAX_DISPLAYED_OPERANDS], result=result)


def _format_llr_and_vector(operand: Operand) -> str:
    if len(operand.values) != 2:
        return derivation_latex.format_latex(operand)
    llr = format_llr(compute_llr(operand.values))
    return rf"{llr_latex.format_name(operand)} = {llr}\colon\ {notation.format_vector(operand.values)}"


def _build_terms_table(derivation: LlrDerivation) -> TablePanel:
    """Tabulate each input with the rule's running result."""
    llrs, soft_bits = derivation.incoming_llrs, derivation.soft_bits
    rows = []
    for index, operand in enumerate(derivation.operands[:MAX_TERM_ROWS]):
        llr = llrs[index]
        cells = [llr_latex.format_name(operand), format_llr(llr)]
        if derivation.method == "add":
            cells.append(format_llr(sum(llrs[: index + 1])))
        elif derivation.method == "sum-product":
            cells += [format_llr(soft_bits[index]), format_llr(math.prod(soft_bits[: index + 1]))]
        else:
            cells += ["{-1}" if llr < 0 else "{+1}", format_llr(abs(llr))]
        is_minimum = derivation.method == "min-sum" and abs(llr) == min(map(abs, llrs))
        rows.append(TableRow([f"${cell}$" for cell in cells], is_minimum))
    header = ["Input", "$L$", *TERM_HEADERS_BY_METHOD[derivation.method]]
    return TablePanel("The terms" if rows else "There are no inputs", header, rows)
