"""The exercise on tracing back a tree's best configuration from its inward messages."""

from collections.abc import Sequence
from itertools import product
from random import Random
from typing import Literal, Self, override

from pydantic import model_validator

from ....common.errors import InputError
from ....engine.bp.propagation import BeliefPropagation
from ....engine.bp.traceback import BackPointers, JointState, Traceback, find_maximizing_terms
from ....engine.graphs.discrete import FactorGraph
from ....exercises import derivation_latex
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.selections import ConfigurationKey
from ....exercises.base import Hint, Problem, ProblemInputs, ProblemParameters
from ....exercises.context import EvaluationContext
from ....exercises.enumeration import derive_by_enumeration
from ....exercises.graph_exercise import GENERATED_MODEL_NAME, ModelExercise
from ....markup import notation
from ....markup.notation import format_number, format_symbol
from ....markup.settings import Name
from ....models.model import Model
from ..traceback_text import describe_decision, format_alternatives, format_tuple
from .best import (
    MistakenConfiguration,
    build_configuration_key,
    build_marginal_argmax_mistake,
    build_skipped_traceback_mistake,
)

MAX_TIED_DRAWS = 400  # only a few percent of draws have a tie that affects the answer
MAX_UNTIED_DRAWS = 20


class TracebackExercise(ModelExercise):
    """The student traces back from the inward max-product messages. Any best configuration is right."""

    type: Literal["traceback"] = "traceback"
    root: Name | None = None
    """The variable at which the inward pass ends. By default, the last."""
    given: Literal["tables", "pointers"] = "tables"
    """What is shown with the messages: the factors' tables, or the back-pointers that they lead to."""
    tied: bool = False
    """Whether the best configurations must tie, in such a way that mixing them is wrong."""

    @model_validator(mode="after")
    def _validate_vary(self) -> Self:
        if "graph" in self.vary:
            raise InputError(
                "A traceback needs a tree. Write `vary: [tree]`.", code="tree-required", key_path=("vary",)
            )
        return self

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        # Redraw until there is a tie, if `tied`. Otherwise prefer a unique maximum, but accept the last draw.
        max_draws = MAX_TIED_DRAWS if self.tied else MAX_UNTIED_DRAWS
        for _ in range(max_draws if self.is_randomized else 1):
            parameters = super().draw_parameters(context, rng)
            graph = (
                self.build_context(context, parameters)
                .get_model(self.model or GENERATED_MODEL_NAME, "model")
                .graph
            )
            best = [
                term.states for term in find_maximizing_terms(derive_by_enumeration(graph, (), maximize=True))
            ]
            if _list_mixed_configurations(best) if self.tied else len(best) == 1:
                return parameters
        if self.tied:
            raise InputError(
                "No tie was found in which mixing the best configurations is wrong. "
                "Change the tables, or remove `tied`.",
                code="no-tie-found",
                key_path=("tied",),
            )
        return parameters

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        traceback = Traceback(graph, self.root or list(graph.variables)[-1])
        root, messages = traceback.root, traceback.trace.latest
        algorithm = BeliefPropagation(graph, maximize=True)
        if not traceback.back_pointers or len(graph.evidence) == len(graph.variables):
            raise InputError(
                "This model leaves nothing to trace back. Use a larger one.",
                code="nothing-to-trace-back",
                key_path=("model",),
            )
        steps = [describe_decision(traceback, decision) for decision in traceback.compute_decisions()]
        displayed_edges = [
            edge for edge in messages if edge.sender in graph.variables or edge.recipient == root
        ]
        factor_edges = [pointers.edge for pointers in traceback.back_pointers]
        prompt = (
            f"Max-product has sent its messages inward to the root ${format_symbol(root)}$. "
            "Trace back a configuration of the greatest weight."
        )
        maxima: list[str] = []
        if self.given == "pointers":
            pointer_tables = "\n\n".join(map(_format_pointer_table, reversed(traceback.back_pointers)))
            prompt += f" These are the back-pointers.\n\n{pointer_tables}"
            tables = []
            rule = "read the next table in the column of the state that you have just chosen."
        else:
            tables = [algorithm.build_table_operand(edge.sender) for edge in factor_edges]
            for edge in reversed(factor_edges):
                lines = derivation_latex.format_derivation_lines(
                    algorithm.explain_message(messages, edge), result_count=0
                )
                maxima.append(f"The max at ${format_symbol(edge.sender)}$:\n\n{lines}")
            rule = (
                "fix the state that you have just chosen in the next table, weight what is left by the "
                "messages that came into that factor, and take the states of the largest term."
            )
        max_weight = max(traceback.root_derivation.unnormalized_values)
        return Problem(
            prompt=prompt,
            answer_key=_build_answer_key(graph, root),
            hints=(
                Hint(
                    "The idea",
                    "Only the root has heard from the whole tree. Decide it first, and work outward.",
                ),
                Hint(
                    "The rule", f"Multiply the messages into the root, and take its best state. Then {rule}"
                ),
                Hint("With the numbers in", "\n\n".join([steps[0], *maxima])),
            ),
            solution="\n\n".join(
                [
                    *maxima,
                    "\n".join(f"1. {step}" for step in steps),
                    f"The weight is ${format_number(max_weight)}$, as the root promised.",
                ]
            ),
            inputs=ProblemInputs(
                model,
                (*tables, *(algorithm.build_message_operand(messages, edge) for edge in displayed_edges)),
                target_highlights=GraphHighlights(nodes=(root,)),
                sent_highlights=GraphHighlights(directed_edges=tuple(messages)),
            ),
        )


def _build_answer_key(graph: FactorGraph, root: str) -> ConfigurationKey:
    derivation = derive_by_enumeration(graph, (), maximize=True)
    variables, best = derivation.summed_variables, [term.states for term in find_maximizing_terms(derivation)]
    mixtures = _list_mixed_configurations(best)
    feedback = (
        "Each of your states belongs to a best configuration, but not all to the same one. "
        "Break a tie once, and then follow the pointers from the state that you chose."
    )
    mistakes = [
        MistakenConfiguration("broke-ties-separately", dict(zip(variables, states, strict=True)), feedback)
        for states in mixtures
    ]

    def is_distinguishable(mistake: MistakenConfiguration) -> bool:
        return tuple(mistake.states[name] for name in variables) not in best + mixtures

    # Listing a mistake that gives a correct answer forces a redraw. That is justified only for the mistake
    # that the exercise teaches, which is skipping the traceback unless there are ties.
    skipped_traceback = build_skipped_traceback_mistake(graph, root)
    if not mixtures or is_distinguishable(skipped_traceback):
        mistakes.append(skipped_traceback)
    marginal_argmax = build_marginal_argmax_mistake(graph)
    if is_distinguishable(marginal_argmax):
        mistakes.append(marginal_argmax)
    return build_configuration_key(derivation, mistakes)


def _list_mixed_configurations(best: Sequence[JointState]) -> list[JointState]:
    """List the suboptimal configurations in which each state comes from some optimal one."""
    tied_states = [dict.fromkeys(states) for states in zip(*best, strict=True)]
    return [states for states in product(*tied_states) if states and states not in best]


def _format_pointer_table(pointers: BackPointers) -> str:
    header = [
        f"If ${format_symbol(pointers.edge.recipient)}$ is",
        *(f"${notation.format_state(state)}$" for state in pointers.best_states),
    ]
    row = [
        f"then ${format_tuple([*map(format_symbol, pointers.variables)])}$ is",
        *map(format_alternatives, pointers.best_states.values()),
    ]
    lines = ([cell.replace("|", r"\|") for cell in cells] for cells in (header, ["---"] * len(header), row))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
