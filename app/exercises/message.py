"""The exercise and the problem of computing one discrete message."""

from collections.abc import Sequence
from random import Random
from typing import Literal, Self, override

from pydantic import Field, model_validator

from ..common.errors import InputError
from ..engine.bp.derivation import Derivation
from ..engine.bp.llr import scale_to_odds
from ..engine.bp.propagation import BeliefPropagation
from ..engine.bp.stepping import MessageMap
from ..engine.graphs.discrete import DirectedEdge, FactorGraph
from ..markup.notation import format_message_symbol, format_symbol
from ..markup.settings import Name
from ..models.model import Model
from . import derivation_latex, llr_latex
from .answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from .base import Hint, Problem, ToleranceSetting
from .context import compute_final_messages
from .graph_exercise import ModelExercise
from .llr_problems import (
    MessageRepresentation,
    convert_to_llr_problem,
    require_binary_variable,
    require_finite_llr_answer,
)
from .mistakes import convert_to_floats, list_message_mistakes
from .problem_parts import build_hint_sequence, build_message_inputs, list_given_edges


class MessageExercise(ModelExercise):
    """The student computes a message from the table and the incoming messages."""

    type: Literal["message"] = "message"
    sender: Name | None = Field(None, alias="from")
    """The node that sends. Without `from` and `to`, a message is drawn for each learner."""
    to: Name | None = None
    """The node that receives."""
    sent_by: Literal["variable", "factor", "leaf"] | None = None
    """What kind of node sends a drawn message."""
    rule: Literal["sum", "max"] = "sum"
    """Sum-product or max-product."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off each entry may be, once the message is scaled to sum to one."""
    messages: MessageRepresentation = "vector"
    """With `llr`, binary messages are given as LLRs, and the answer is one LLR."""

    @model_validator(mode="after")
    def _validate_edge(self) -> Self:
        if (self.sender is None) != (self.to is None):
            raise InputError("Give both `from` and `to`, or neither.", code="incomplete-edge")
        if self.sender and self.generates_graph:
            raise InputError(
                "A drawn graph has names of its own. Remove `from` and `to`.",
                code="target-in-generated-graph",
                key_path=("from",),
            )
        return self

    @model_validator(mode="after")
    def _validate_representation(self) -> Self:
        # Only this class's `build_target_problem` handles LLRs.
        supports_llrs = type(self).build_target_problem is MessageExercise.build_target_problem
        if self.messages == "llr" and not supports_llrs:
            raise InputError(
                "This exercise asks for vectors only. Remove `messages`.",
                code="llr-not-supported",
                key_path=("messages",),
            )
        return self

    @property
    @override
    def has_random_target(self) -> bool:
        return self.sender is None

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        if self.sender and self.to:
            return [graph.get_directed_edge(self.sender, self.to)]
        algorithm = BeliefPropagation(graph)
        suitable_edges = [edge for edge in algorithm.directed_edges if self._is_suitable_edge(graph, edge)]
        return [edge for edge in suitable_edges if _has_nontrivial_input(algorithm, edge)] or suitable_edges

    def _is_suitable_edge(self, graph: FactorGraph, edge: DirectedEdge) -> bool:
        """Return whether the message on `edge` may be drawn, given `sent_by` and `messages`."""
        degree = len(graph.neighbors[edge.sender])
        if self.messages == "llr" and len(graph.variables[graph.get_edge_variable(edge)]) != 2:
            return False
        if self.sent_by == "leaf":
            # A leaf factor is used only if the graph has no leaf variable.
            return degree == 1 and (
                edge.sender in graph.variables
                or all(len(graph.neighbors[variable]) != 1 for variable in graph.variables)
            )
        if edge.sender in graph.factors:
            return degree > 1 and self.sent_by != "variable"
        return degree > 2 and self.sent_by != "factor" and edge.sender not in graph.evidence

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        algorithm, messages = compute_final_messages(model.graph, self.rule == "max")
        edge = DirectedEdge(*focus)
        if self.messages == "vector":
            return build_message_problem(model, algorithm, messages, edge, self.tolerance)
        require_binary_variable(model.graph, model.graph.get_edge_variable(edge))
        problem = build_llr_message_problem(model, algorithm, messages, edge, self.tolerance)
        return require_finite_llr_answer(problem)


def _has_nontrivial_input(algorithm: BeliefPropagation, edge: DirectedEdge) -> bool:
    """Return whether some input of `edge` comes from an inner node or an observed variable."""
    return any(
        algorithm.get_input_edges(input_edge) or input_edge.sender in algorithm.graph.evidence
        for input_edge in algorithm.get_input_edges(edge)
    )


def build_entries_key(
    derivation: Derivation,
    scale: Literal["fixed", "free", "one"],
    tolerance: Tolerance,
    mistakes: tuple[NumericMistake, ...],
) -> NumbersKey:
    """Build an answer key with one input for each entry of the result of `derivation`."""
    result = derivation.result
    labels, accessible_names = [], []
    for entry in derivation.iter_entries():
        labels.append(derivation_latex.format_function_call(result, entry))
        assignments = zip(result.scope, entry, strict=True)
        accessible_names.append(", ".join(f"{variable} = {state}" for variable, state in assignments))
    return NumbersKey(
        right=convert_to_floats(result.values),
        scale=scale,
        tolerance=tolerance,
        mistakes=mistakes,
        labels=tuple(labels),
        spoken=tuple(accessible_names),
    )


def build_derivation_hints(idea: str, derivation: Derivation) -> tuple[Hint, ...]:
    """Return the standard hints. With one operand, the substitution is omitted, since it is the answer."""
    substitution = None
    if len(derivation.operands) > 1:
        substitution = derivation_latex.format_derivation_lines(derivation, result_count=0)
    return build_hint_sequence(idea, [derivation_latex.format_rule(derivation)], substitution)


def _format_conceptual_hint(algorithm: BeliefPropagation, edge: DirectedEdge) -> str:
    sender, recipient = (f"${format_symbol(node)}$" for node in edge)
    if edge.sender in algorithm.graph.variables:
        return (
            f"{sender} passes on the product of what its *other* neighbours told it, and of any observation."
        )
    reduction = "keeps the largest term" if algorithm.maximize else "adds up the terms"
    return (
        f"For each state of {recipient}, {sender} weights its table by the messages from its *other* "
        f"variables, and {reduction}."
    )


def _get_message_noun(algorithm: BeliefPropagation) -> str:
    return "max-product message" if algorithm.maximize else "message"


def build_message_problem(
    model: Model, algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge, tolerance: Tolerance
) -> Problem:
    """Build the problem of computing the message on `edge` from the `messages` that have been sent."""
    derivation = algorithm.explain_message(messages, edge)
    given_edges = list_given_edges(algorithm.incoming_edges[edge.sender], messages, edge)
    operands = [algorithm.build_message_operand(messages, given_edge) for given_edge in given_edges]
    if edge.sender in algorithm.graph.factors:
        operands.insert(0, algorithm.build_table_operand(edge.sender))
    mistakes = list_message_mistakes(algorithm, messages, edge)
    return Problem(
        prompt=f"Compute the {_get_message_noun(algorithm)} ${format_message_symbol(edge)}$.",
        answer_key=build_entries_key(derivation, "free", tolerance, mistakes),
        hints=build_derivation_hints(_format_conceptual_hint(algorithm, edge), derivation),
        solution=derivation_latex.format_solution(derivation),
        inputs=build_message_inputs(model, edge, given_edges, operands),
    )


def build_llr_message_problem(
    model: Model, algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge, tolerance: Tolerance
) -> Problem:
    """Build the problem of `build_message_problem` in LLRs. The variable of `edge` must be binary."""
    odds = {sent_edge: scale_to_odds(values) for sent_edge, values in messages.items()}
    symbol = llr_latex.format_llr_message_symbol(edge)
    return convert_to_llr_problem(
        build_message_problem(model, algorithm, odds, edge, tolerance),
        algorithm.explain_message(odds, edge),
        f"Compute the {_get_message_noun(algorithm)} ${symbol}$, as an LLR.",
        tolerance,
        algorithm.build_message_operand(odds, edge.reverse) if edge.reverse in odds else None,
    )
