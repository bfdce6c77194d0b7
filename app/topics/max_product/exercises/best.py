"""The exercise on finding a configuration of maximum weight."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, override

from ....engine.bp.derivation import Derivation
from ....engine.bp.traceback import decide_states_independently, find_maximizing_terms, run_inward_pass
from ....engine.graphs.discrete import FactorGraph
from ....engine.graphs.structure import count_loops
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.selections import ConfigurationKey, SelectionMistake
from ....exercises.base import Hint, Problem, ProblemInputs
from ....exercises.context import compute_exact_inference
from ....exercises.derivation_latex import format_assignment, format_product
from ....exercises.enumeration import derive_by_enumeration
from ....exercises.graph_exercise import ModelExercise, format_factor_product, get_table_operands
from ....markup.notation import format_number, format_symbol
from ....models.model import Model


class MistakenConfiguration(NamedTuple):
    """The configuration that a named mistake leads to."""

    id: str
    states: Mapping[str, str]
    feedback: str


class BestConfigurationExercise(ModelExercise):
    """The student finds a configuration of the greatest weight. Any of several that tie is right."""

    type: Literal["best"] = "best"

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        derivation = derive_by_enumeration(graph, (), maximize=True)
        mistakes = [build_marginal_argmax_mistake(graph)]
        if not count_loops(graph):
            mistakes.append(build_skipped_traceback_mistake(graph, list(graph.variables)[-1]))
        variables, best_term = derivation.summed_variables, find_maximizing_terms(derivation)[0]
        answer = format_assignment(dict(zip(variables, best_term.states, strict=True)))
        top_terms = sorted(derivation.iter_terms(()), key=lambda term: term.product, reverse=True)[:3]
        candidates = "\n\n".join(
            rf"$${format_assignment(dict(zip(variables, term.states, strict=True)))}\colon\quad "
            rf"{format_product(derivation, term)}$$"
            for term in sorted(top_terms)
        )
        return Problem(
            prompt="Find the configuration with the greatest weight.",
            answer_key=build_configuration_key(derivation, mistakes),
            hints=(
                Hint(
                    "The idea",
                    "Choose the states together. "
                    "A state that is best on its own may force a poor entry next door.",
                ),
                Hint(
                    "The rule", f"Make this product as large as it can be.\n\n{format_factor_product(graph)}"
                ),
                Hint("With the numbers in", f"It is one of these.\n\n{candidates}"),
            ),
            solution=(
                f"At ${answer}$ the weight is ${format_product(derivation, best_term)} = "
                f"{format_number(best_term.product)}$, and none is greater."
            ),
            inputs=ProblemInputs(model, get_table_operands(graph)),
        )


def build_configuration_key(
    derivation: Derivation, mistakes: Iterable[MistakenConfiguration]
) -> ConfigurationKey:
    """Build the answer key from `derivation`, which enumerates every configuration's weight."""
    variables = derivation.summed_variables
    accepted = tuple(term.states for term in find_maximizing_terms(derivation))

    def build_mistake(mistaken: MistakenConfiguration) -> SelectionMistake:
        incorrect_variables = tuple(
            name for name, state in zip(variables, accepted[0], strict=True) if mistaken.states[name] != state
        )
        keys = tuple(mistaken.states[variable] for variable in variables)
        return SelectionMistake(
            id=mistaken.id, keys=keys, feedback=mistaken.feedback, marks=GraphHighlights(incorrect_variables)
        )

    return ConfigurationKey(
        states={name: derivation.states[name] for name in variables},
        accepted=accepted,
        weights={
            term.states: f"{format_product(derivation, term)} = {format_number(term.product)}"
            for term in derivation.iter_terms(())
        },
        mistakes=tuple(map(build_mistake, mistakes)),
    )


def build_marginal_argmax_mistake(graph: FactorGraph) -> MistakenConfiguration:
    """Build the configuration that maximizes each variable's marginal separately."""
    return MistakenConfiguration(
        "strung-together-the-marginals",
        {
            name: max(marginal, key=marginal.__getitem__)
            for name, marginal in compute_exact_inference(graph).marginals.items()
        },
        "You took each variable's likeliest state on its own. They need not go well together.",
    )


def build_skipped_traceback_mistake(graph: FactorGraph, root: str) -> MistakenConfiguration:
    """Build the configuration that maximizes each variable's inward messages separately."""
    return MistakenConfiguration(
        "skipped-the-traceback",
        decide_states_independently(run_inward_pass(graph, root)),
        "You kept each variable's best state from the inward pass. "
        f"Trace back from ${format_symbol(root)}$ instead, taking the state that won each max.",
    )
