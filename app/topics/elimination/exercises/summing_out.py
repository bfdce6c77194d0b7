"""Exercises on summing out: the factor that an elimination creates, and a message between two cliques."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import ClassVar, Literal, override

from pydantic import Field

from ....common.errors import error_path, require_known_name
from ....engine.bp import schedules
from ....engine.bp.derivation import DecimalVector, Derivation, Operand, derive_sum_of_products
from ....engine.exact.clique_propagation import CliquePropagation
from ....engine.exact.elimination import build_elimination_graph, derive_elimination_steps, plan
from ....engine.graphs.discrete import DirectedEdge, FactorGraph
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.numbers import NumericMistake, Tolerance
from ....exercises.base import Problem, ProblemInputs, ToleranceSetting
from ....exercises.derivation_latex import format_function_call, format_name, format_solution
from ....exercises.graph_exercise import ModelExercise, get_table_operands
from ....exercises.message import build_derivation_hints, build_entries_key
from ....exercises.mistakes import build_numeric_mistake, is_uniform
from ....markup.notation import format_message_symbol, format_symbol
from ....markup.settings import Name
from ....models.model import Model
from .elimination import format_variable_set

MAX_ANSWER_ENTRIES = 9  # when the author names the variable
MAX_RANDOM_ANSWER_ENTRIES = 4
CLIQUE_OPERAND_COUNTS = (2, 3)  # the factors and incoming messages that a student multiplies


class NewFactorExercise(ModelExercise):
    """The student sums one variable out, and gives the new factor's table."""

    type: Literal["new-factor"] = "new-factor"
    variable: Name | None = None
    """The variable to eliminate. Without it, one is drawn for each learner."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off each entry may be."""

    @property
    @override
    def has_random_target(self) -> bool:
        return self.variable is None

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        interaction_graph = build_elimination_graph(graph)
        if self.variable:
            candidates = [
                require_known_name(self.variable, interaction_graph, "unobserved variable", "variable")
            ]
            max_entries = MAX_ANSWER_ENTRIES
        else:
            candidates = [name for name in interaction_graph if len(graph.neighbors[name]) > 1]
            max_entries = MAX_RANDOM_ANSWER_ENTRIES
        return [
            (name,) for name in candidates if 1 < graph.count_entries(interaction_graph[name]) <= max_entries
        ]

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        symbol = format_symbol(focus[0])
        derivation = next(derive_elimination_steps(graph, plan(graph, order=focus)[:1])).derivation
        mistakes = tuple(_generate_summation_mistakes(derivation, graph))
        idea = (
            f"Take the factors that mention ${symbol}$, and no others. "
            f"Multiply them, and add over the states of ${symbol}$."
        )
        return Problem(
            prompt=(
                f"Eliminate ${symbol}$. "
                f"Compute the new factor ${format_function_call(derivation.result)}$, without normalizing."
            ),
            answer_key=build_entries_key(derivation, "fixed", self.tolerance, mistakes),
            hints=build_derivation_hints(idea, derivation),
            solution=format_solution(derivation),
            inputs=ProblemInputs(model, get_table_operands(graph), GraphHighlights(focus)),
        )


class CliqueMessageExercise(ModelExercise):
    """The student computes a message between two cliques of a junction tree."""

    default_loop_count: ClassVar[int] = 2

    type: Literal["clique-message"] = "clique-message"
    order: list[Name] = Field(default_factory=list)
    """The elimination order that builds the tree. The rest follow by min-fill."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off each entry may be, once the message is scaled to sum to one."""

    @property
    @override
    def has_random_target(self) -> bool:
        return True

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        with error_path("order"):
            algorithm = CliquePropagation(graph, self.order)
        return [
            edge
            for edge in algorithm.directed_edges
            if graph.count_entries(algorithm.get_separator(edge)) <= MAX_RANDOM_ANSWER_ENTRIES
            and len(algorithm.tables[edge.sender]) + len(algorithm.get_input_edges(edge))
            in CLIQUE_OPERAND_COUNTS
        ]

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        edge = DirectedEdge(*focus)
        algorithm = CliquePropagation(graph, self.order)
        messages = schedules.run_single_pass(
            algorithm, schedules.build_tree_order(algorithm.tree)
        ).trace.latest
        derivation = algorithm.explain_message(messages, edge)
        reverse_message = algorithm.build_message_operand(messages, edge.reverse)
        displayed_operands = (*derivation.operands, reverse_message)

        mistakes = list(_generate_summation_mistakes(derivation, graph))
        if not is_uniform(reverse_message.values):
            values = _recompute_values(derivation, graph, displayed_operands)
            feedback = f"You included ${format_message_symbol(edge.reverse)}$, which came from the recipient."
            mistakes.append(build_numeric_mistake("included-own-message", values, feedback))

        sender, recipient = (_format_clique(name, algorithm.scopes[name]) for name in edge)
        idea = (
            "Multiply the sender's factors and its *other* incoming messages. "
            "Sum out whatever the recipient does not have."
        )
        return Problem(
            prompt=(
                f"In a junction tree of this model, the clique {sender} holds the factors below and has "
                f"received the messages below. Compute its message to {recipient}."
            ),
            answer_key=build_entries_key(derivation, "free", self.tolerance, tuple(mistakes)),
            hints=build_derivation_hints(idea, derivation),
            solution=format_solution(derivation),
            inputs=ProblemInputs(
                model, displayed_operands, GraphHighlights(algorithm.scopes[edge.sender]), view="variables"
            ),
        )


def _format_clique(name: str, variables: Sequence[str]) -> str:
    return f"${format_symbol(name)} = {format_variable_set(variables).removeprefix('$')}"


def _recompute_values(
    derivation: Derivation, graph: FactorGraph, operands: Sequence[Operand], maximize: bool = False
) -> DecimalVector:
    """Compute the unnormalized result of `derivation` with `operands` in place of its own."""
    return derive_sum_of_products(
        derivation.result, tuple(operands), derivation.summed_variables, graph, maximize
    ).unnormalized_values


def _generate_summation_mistakes(derivation: Derivation, graph: FactorGraph) -> Iterator[NumericMistake]:
    """Yield the results of omitting an operand, transposing one, and maximizing instead of summing."""
    operands = derivation.operands
    for index, operand in enumerate(operands):
        symbol = f"${format_name(operand)}$"
        other_operands = (*operands[:index], *operands[index + 1 :])
        is_message = operand.kind == "message"
        highlighted = DirectedEdge(*operand.names) if is_message else operand.names[0]
        if other_operands and not is_uniform(operand.values):
            yield build_numeric_mistake(
                "ignored-an-input" if is_message else "dropped-a-factor",
                _recompute_values(derivation, graph, other_operands),
                f"You left out {symbol}. It belongs in the product that is summed.",
                highlighted,
            )
        shape = [len(graph.variables[name]) for name in operand.scope]
        if len(shape) == 2 and shape[0] == shape[1]:
            transposed = operand._replace(scope=operand.scope[::-1])
            values = _recompute_values(derivation, graph, [*other_operands, transposed])
            if values != derivation.unnormalized_values:
                yield build_numeric_mistake(
                    "read-the-table-transposed",
                    values,
                    f"You read {symbol} the wrong way round. "
                    f"Its rows are states of ${format_symbol(operand.scope[0])}$.",
                    highlighted,
                )
    maxima = _recompute_values(derivation, graph, operands, maximize=True)
    if maxima != derivation.unnormalized_values:
        yield build_numeric_mistake(
            "took-max-for-sum",
            maxima,
            "You kept only the largest term. Add them all.",
            *derivation.summed_variables,
        )
