"""Exercises on a belief computed from messages, and a marginal computed from tables."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Literal, override

from ....common.errors import ImpossibleEvidenceError, InputError, TooLargeError, require_known_name
from ....engine.bp.derivation import DecimalVector, Derivation, normalize_vector, sum_decimals
from ....engine.graphs.discrete import Factor, FactorGraph
from ....engine.graphs.structure import count_loops
from ....exercises import derivation_latex
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.numbers import NumericMistake, Tolerance
from ....exercises.base import Hint, Problem, ProblemInputs, ToleranceSetting
from ....exercises.context import compute_exact_inference, compute_final_messages
from ....exercises.enumeration import build_enumeration_hints, derive_by_enumeration
from ....exercises.graph_exercise import ModelExercise, get_table_operands
from ....exercises.llr_problems import (
    MessageRepresentation,
    convert_to_llr_problem,
    require_binary_variable,
    require_finite_llr_answer,
)
from ....exercises.message import build_derivation_hints, build_entries_key
from ....exercises.mistakes import build_numeric_mistake, generate_product_mistakes
from ....markup.notation import format_symbol, format_vector
from ....markup.settings import Name
from ....models.model import Model


class VariableExercise(ModelExercise):
    """An exercise on one unobserved variable."""

    variable: Name | None = None
    """The variable. Without it, one is drawn for each learner."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off each probability may be."""

    @property
    @override
    def has_random_target(self) -> bool:
        return self.variable is None

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        if self.variable:
            require_known_name(self.variable, graph.variables, "variable", "variable")
            if self.variable not in graph.evidence:
                return [(self.variable,)]
            if "evidence" not in self.vary:
                raise InputError(
                    f"'{self.variable}' is observed, so its state is known. Ask for another.",
                    code="variable-observed",
                    key_path=("variable",),
                )
            return []
        unobserved = [name for name in graph.variables if name not in graph.evidence]
        return [(name,) for name in unobserved if len(graph.neighbors[name]) > 1] or [
            (name,) for name in unobserved
        ]


class BeliefExercise(VariableExercise):
    """The student multiplies the messages that have arrived at a variable, and normalizes."""

    type: Literal["belief"] = "belief"
    rule: Literal["sum", "max"] = "sum"
    """Whether the messages come from sum-product or from max-product."""
    messages: MessageRepresentation = "vector"
    """With `llr`, the messages are given as LLRs, and the answer is one LLR."""

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        targets = super().list_targets(graph, rng)
        binary_targets = [(name,) for (name,) in targets if len(graph.variables[name]) == 2]
        return binary_targets if binary_targets and self.messages == "llr" else targets

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        (name,) = focus
        graph = model.graph
        algorithm, messages = compute_final_messages(graph, self.rule == "max")
        derivation = algorithm.explain_belief(messages, name)
        incoming_edges = algorithm.incoming_edges[name]
        mistakes = list(generate_product_mistakes(algorithm, messages, name, None))
        if count_loops(graph):
            with suppress(TooLargeError):
                values = list(compute_exact_inference(graph, algorithm.maximize).marginals[name].values())
                feedback = (
                    f"${format_vector(values)}$ is the exact marginal. "
                    "On a graph with a loop the belief is different: it is what the messages say."
                )
                mistakes.append(
                    build_numeric_mistake("gave-the-marginal-for-the-belief", values, feedback, name)
                )
        idea = (
            f"A belief uses *every* message that arrives at ${format_symbol(name)}$, "
            "state by state, and adds up "
            "to 1."
        )
        problem = Problem(
            prompt=f"These messages have arrived at ${format_symbol(name)}$. Compute its belief.",
            answer_key=build_entries_key(derivation, "one", self.tolerance, tuple(mistakes)),
            hints=build_derivation_hints(idea, derivation),
            solution=derivation_latex.format_solution(derivation),
            inputs=ProblemInputs(
                model,
                tuple(algorithm.build_message_operand(messages, edge) for edge in incoming_edges),
                GraphHighlights((name,)),
                GraphHighlights(directed_edges=incoming_edges),
            ),
        )
        if self.messages == "vector":
            return problem
        require_binary_variable(graph, name)
        prompt = f"These messages have arrived at ${format_symbol(name)}$. Compute its belief, as an LLR."
        return require_finite_llr_answer(convert_to_llr_problem(problem, derivation, prompt, self.tolerance))


class MarginalExercise(VariableExercise):
    """The student finds a variable's exact marginal from the tables, by any method."""

    type: Literal["marginal"] = "marginal"

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        (name,) = focus
        graph = model.graph
        derivation = derive_by_enumeration(graph, (name,))
        derivation = _normalize_derivation(derivation, derivation.unnormalized_values)
        condition = f" given ${derivation_latex.format_assignment(graph.evidence)}$" if graph.evidence else ""
        idea = (
            f"For each state of ${format_symbol(name)}$, "
            "add the weights of all the configurations that have it. "
            "Then divide by their total, $Z$."
        )
        return Problem(
            prompt=f"Compute the exact marginal of ${format_symbol(name)}${condition}.",
            answer_key=build_entries_key(
                derivation, "one", self.tolerance, tuple(_generate_marginal_mistakes(graph, name))
            ),
            hints=(Hint("The idea", idea), *build_enumeration_hints(derivation)),
            solution=derivation_latex.format_solution(derivation),
            inputs=ProblemInputs(model, get_table_operands(graph), GraphHighlights((name,))),
        )


def _normalize_derivation(derivation: Derivation, totals: DecimalVector) -> Derivation:
    if not any(totals):
        raise ImpossibleEvidenceError
    return replace(
        derivation,
        result=derivation.result._replace(values=normalize_vector(totals)),
        normalizer=sum_decimals(totals),
    )


def _generate_marginal_mistakes(graph: FactorGraph, name: str) -> Iterator[NumericMistake]:
    def compute_weights(variant: FactorGraph, maximize: bool = False) -> DecimalVector:
        return derive_by_enumeration(variant, (name,), maximize).unnormalized_values

    if graph.evidence:
        feedback = (
            "You added over every configuration. "
            f"Only those with ${derivation_latex.format_assignment(graph.evidence)}$ count."
        )
        yield build_numeric_mistake(
            "ignored-the-evidence", compute_weights(graph.with_evidence({})), feedback, *graph.evidence
        )
    if (maxima := compute_weights(graph, maximize=True)) != compute_weights(graph):
        feedback = (
            f"You kept the heaviest configuration for each state, ${format_vector(maxima)}$. "
            "A marginal adds them all."
        )
        yield build_numeric_mistake("took-max-for-sum", maxima, feedback, name)
    adjacent_factors = {factor: graph.factors[factor] for factor in graph.neighbors[name]}
    if not _are_other_factors_uniform(graph, adjacent_factors):
        local_weights = compute_weights(FactorGraph(graph.variables, adjacent_factors, graph.evidence))
        feedback = (
            f"You used only the factors that touch ${format_symbol(name)}$. "
            "The others weight its neighbours, and so they move it too."
        )
        yield build_numeric_mistake(
            "used-only-the-nearest-factors",
            local_weights,
            feedback,
            *sorted(graph.factors.keys() - adjacent_factors),
        )
    if count_loops(graph):
        with suppress(InputError):
            algorithm, messages = compute_final_messages(graph)
            belief = algorithm.compute_belief(messages, name)
            feedback = (
                f"${format_vector(belief)}$ is the belief that message passing settles on. "
                "This graph has a loop, so that is only an estimate."
            )
            yield build_numeric_mistake("gave-the-belief-for-the-marginal", belief, feedback, name)


def _are_other_factors_uniform(graph: FactorGraph, adjacent_factors: dict[str, Factor]) -> bool:
    """Test whether the other factors give a uniform marginal on the scopes of `adjacent_factors`."""
    variables = tuple(
        dict.fromkeys(
            variable
            for factor in adjacent_factors.values()
            for variable in factor.scope
            if variable not in graph.evidence
        )
    )
    other_factors = {name: factor for name, factor in graph.factors.items() if name not in adjacent_factors}
    remaining_graph = FactorGraph(graph.variables, other_factors, graph.evidence)
    return len(set(derive_by_enumeration(remaining_graph, variables).unnormalized_values)) == 1
