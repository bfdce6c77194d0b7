"""The exercise on the partition function Z, computed from the tables or from one variable's messages."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import Literal, override

from ....common.errors import ImpossibleEvidenceError, InputError, require_known_name
from ....engine.bp.derivation import Derivation, Operand, sum_decimals
from ....engine.graphs.discrete import FactorGraph
from ....engine.graphs.structure import count_loops, find_components
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Hint, Problem, ProblemInputs, ToleranceSetting
from ....exercises.context import compute_final_messages
from ....exercises.derivation_latex import format_assignment, format_derivation_lines
from ....exercises.enumeration import build_enumeration_hints, derive_by_enumeration
from ....exercises.graph_exercise import ModelExercise, get_table_operands
from ....exercises.mistakes import build_numeric_mistake, convert_to_floats, generate_product_mistakes
from ....markup.notation import format_number, format_symbol
from ....markup.settings import Name
from ....models.model import Model

MAX_DISPLAYED_TOTALS = 8


class PartitionExercise(ModelExercise):
    """The student computes the normalizing constant Z."""

    type: Literal["partition"] = "partition"
    given: Literal["tables", "messages"] = "tables"
    """What the student works from. Messages need a tree."""
    variable: Name | None = None
    """The variable whose messages are given. Without it, one is drawn for each learner."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off the answer may be: absolute, or relative with %."""

    @property
    @override
    def has_random_target(self) -> bool:
        return self.given == "messages" and self.variable is None

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        if self.given == "tables":
            return [()]
        if count_loops(graph) or len(find_components(graph)) > 1:
            raise InputError(
                "Messages give Z only on a tree. Use `given: tables`.",
                code="tree-required",
                key_path=("given",),
            )
        if self.variable:
            return [(require_known_name(self.variable, graph.variables, "variable", "variable"),)]
        return [
            (name,)
            for name in graph.variables
            if len(graph.neighbors[name]) > 1 and name not in graph.evidence
        ]

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        if focus:
            return self._build_message_problem(model, focus[0])
        return self._build_table_problem(model)

    def _build_message_problem(self, model: Model, variable: str) -> Problem:
        algorithm, messages = compute_final_messages(model.graph)
        belief = algorithm.explain_belief(messages, variable)
        incoming_edges = algorithm.incoming_edges[variable]
        operands = tuple(algorithm.build_message_operand(messages, edge) for edge in incoming_edges)
        total = (sum_decimals(belief.unnormalized_values),)
        derivation = replace(
            belief,
            result=Operand("marginal", (), (), total),
            summed_variables=(variable,),
            unnormalized_values=total,
            normalizer=None,
        )

        product_mistakes = generate_product_mistakes(
            algorithm, messages, variable, None, is_neutral=lambda values: set(values) == {1}
        )
        summed_mistakes = [
            _replace_mistake_value(mistake, math.fsum(mistake.values)) for mistake in product_mistakes
        ]
        averaged_mistakes = [
            _replace_mistake_value(mistake, mistake.values[0] / len(incoming_edges))
            for mistake in summed_mistakes
            if mistake.id == "added-the-inputs"
        ]
        return self._assemble_problem(
            derivation,
            prompt=f"These unscaled messages have arrived at ${format_symbol(variable)}$. Compute $Z$.",
            idea=(
                "The product of the messages at a state is the total weight of the configurations with "
                "that state."
            ),
            mistakes=[
                *summed_mistakes,
                *averaged_mistakes,
                _build_max_mistake(max(belief.unnormalized_values)),
                *_generate_product_of_sums_mistakes(operands, "message"),
            ],
            inputs=ProblemInputs(
                model, operands, GraphHighlights((variable,)), GraphHighlights(directed_edges=incoming_edges)
            ),
        )

    def _build_table_problem(self, model: Model) -> Problem:
        graph = model.graph
        condition = f", with ${format_assignment(graph.evidence)}$ observed" if graph.evidence else ""
        return self._assemble_problem(
            derive_by_enumeration(graph, ()),
            prompt=f"Compute $Z${condition}.",
            idea=(
                "A configuration's weight is the product of one entry from each table. "
                "$Z$ adds up all the weights."
            ),
            mistakes=list(_generate_table_mistakes(graph)),
            inputs=ProblemInputs(model, get_table_operands(graph)),
        )

    def _assemble_problem(
        self,
        derivation: Derivation,
        *,
        prompt: str,
        idea: str,
        mistakes: Iterable[NumericMistake],
        inputs: ProblemInputs,
    ) -> Problem:
        if not derivation.unnormalized_values[0]:
            raise ImpossibleEvidenceError
        return Problem(
            prompt=prompt,
            answer_key=NumbersKey(
                right=convert_to_floats(derivation.unnormalized_values),
                tolerance=self.tolerance,
                mistakes=tuple(mistakes),
                labels=("Z",),
                spoken=("Z",),
            ),
            hints=(Hint("The idea", idea), *build_enumeration_hints(derivation)),
            solution=format_derivation_lines(derivation, result_count=1),
            inputs=inputs,
        )


def _replace_mistake_value(mistake: NumericMistake, value: float) -> NumericMistake:
    return mistake.model_copy(update={"values": (value,)})


def _build_max_mistake(max_weight: Decimal) -> NumericMistake:
    feedback = f"${format_number(max_weight)}$ is just the largest term. $Z$ adds them all."
    return build_numeric_mistake("took-max-for-sum", [max_weight], feedback)


def _generate_product_of_sums_mistakes(
    operands: Sequence[Operand], operand_noun: str
) -> Iterator[NumericMistake]:
    """Yield the product of the operands' sums, which is a mistake only if they share a variable."""
    variables = [*operand.scope for operand in operands]
    if len(set(variables)) == len(variables):
        return
    totals = convert_to_floats([sum_decimals(operand.values) for operand in operands])
    product_latex = r" \cdot ".join(map(format_number, totals[:MAX_DISPLAYED_TOTALS]))
    yield build_numeric_mistake(
        "summed-before-multiplying",
        [math.prod(totals)],
        f"You added up each {operand_noun} on its own and multiplied the totals, ${product_latex}$. "
        "They share variables, so multiply first and add afterwards.",
    )


def _generate_table_mistakes(graph: FactorGraph) -> Iterator[NumericMistake]:
    if graph.evidence:
        yield build_numeric_mistake(
            "ignored-the-evidence",
            derive_by_enumeration(graph.with_evidence({}), ()).unnormalized_values,
            "You added over every configuration. "
            f"Only those with ${format_assignment(graph.evidence)}$ count.",
            *graph.evidence,
        )
    yield _build_max_mistake(derive_by_enumeration(graph, (), maximize=True).unnormalized_values[0])
    yield from _generate_product_of_sums_mistakes(get_table_operands(graph), "table")
    for name, factor in graph.factors.items():
        if len(factor.scope) == 1 and (factor.table != 1).any():
            other_factors = {other: graph.factors[other] for other in graph.factors if other != name}
            reduced_graph = FactorGraph(graph.variables, other_factors, graph.evidence)
            yield build_numeric_mistake(
                "left-out-the-local-factor",
                derive_by_enumeration(reduced_graph, ()).unnormalized_values,
                f"You left out ${format_symbol(name)}$. Every weight has one entry from every table.",
                name,
            )
