"""The exercise on one message of a flooding iteration, given the previous iteration's messages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from random import Random
from typing import Literal, override

from pydantic import Field

from ....common.errors import InputError
from ....engine.bp.derivation import DecimalVector, Operand, normalize_vector
from ....engine.bp.history import run_flooding_iterations
from ....engine.bp.propagation import BeliefPropagation
from ....engine.bp.stepping import MessageMap
from ....engine.graphs.discrete import DirectedEdge, FactorGraph
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.numbers import NumericMistake
from ....exercises.base import Hint, Problem, ProblemInputs
from ....exercises.derivation_latex import format_latex
from ....exercises.message import MessageExercise, build_entries_key, build_message_problem
from ....exercises.mistakes import build_numeric_mistake, convert_to_floats, is_uniform, list_message_mistakes
from ....markup.notation import (
    format_latex_text,
    format_message_symbol,
    format_number,
    format_symbol,
    format_vector,
)
from ....models.model import Model
from ..quantities import MAX_ITERATIONS


class LoopyMessageExercise(MessageExercise):
    """The student does one message's share of a round of flooding, and perhaps damps it."""

    type: Literal["loopy-message"] = "loopy-message"  # type: ignore[assignment]
    round: int = Field(2, ge=1, le=MAX_ITERATIONS)
    """The round in which the message is sent. In round 1, the student must know how flooding starts."""
    damping: float = Field(0.0, ge=0, le=0.95)
    """The share of its old value that a factor's message keeps, from 0 to 0.95."""

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        if self.damping and (self.sent_by == "variable" or self.sender in graph.variables):
            raise InputError(
                "Only a factor's message is damped. Ask for one of those, or remove `damping`.",
                code="damped-variable-message",
                key_path=("damping",),
            )
        return super().list_targets(graph, rng)

    @override
    def _is_suitable_edge(self, graph: FactorGraph, edge: DirectedEdge) -> bool:
        return super()._is_suitable_edge(graph, edge) and not (
            self.damping and edge.sender in graph.variables
        )

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        edge = DirectedEdge(*focus)
        algorithm = BeliefPropagation(model.graph, self.rule == "max", normalize=True, damping=self.damping)
        update = _MessageUpdate(algorithm, run_flooding_iterations(algorithm, self.round)[-2], edge)
        undamped_problem = build_message_problem(
            model, update.undamped, update.midpoint_messages, edge, self.tolerance
        )
        hints = list(undamped_problem.hints)
        solution = [undamped_problem.solution]
        note = ""

        if update.input_edges:
            inputs = update.format_input_messages()
            hints.insert(0, Hint("The first half of the round", update.describe_variable_phase()))
            hints.insert(-1, Hint("What the factor hears", f"Normalized, {inputs}."))
            solution.insert(0, f"The variables send first. Normalized, {inputs}.")
        if self.damping:
            damped_message = algorithm.compute_message(update.midpoint_messages, edge)
            mixture = update.format_mixture(
                format_vector(update.new_message), format_vector(update.old_message)
            )
            hints.append(Hint("The damping", f"Normalize. Then take {update.damping_rule}."))
            solution.append(f"Damped, that becomes {mixture} $= {format_vector(damped_message)}$.")
            note = "Damping mixes normalized messages."
            if 0 in damped_message:
                note += " An entry that is now 0 stays 0."

        operands = update.build_operands()
        displayed_edges = [DirectedEdge(*operand.names) for operand in operands if operand.kind == "message"]
        derivation = algorithm.explain_message(update.midpoint_messages, edge)
        return Problem(
            prompt=self._format_prompt(edge),
            answer_key=build_entries_key(
                derivation, "free", self.tolerance, tuple(update.generate_mistakes())
            ),
            hints=tuple(hints),
            solution="\n\n".join(solution),
            inputs=ProblemInputs(
                model,
                operands,
                GraphHighlights(directed_edges=(edge,)),
                GraphHighlights(directed_edges=tuple(other for other in displayed_edges if other != edge)),
            ),
            note=note,
        )

    def _format_prompt(self, edge: DirectedEdge) -> str:
        if self.round > 1:
            introduction = f"These are some of the messages from round {self.round - 1} of flooding."
        else:
            introduction = "Flooding is about to start."
        noun = "max-product message" if self.rule == "max" else "message"
        damping = f", with damping {self.damping:g}" if self.damping else ""
        return (
            f"{introduction} Compute the {noun} ${format_message_symbol(edge)}$ of round "
            f"{self.round}{damping}."
        )


@dataclass(frozen=True, eq=False)
class _MessageUpdate:
    """The update of one message in a flooding iteration: variables send first, and then factors."""

    algorithm: BeliefPropagation
    previous_messages: MessageMap  # empty in the first iteration
    edge: DirectedEdge

    @cached_property
    def undamped(self) -> BeliefPropagation:
        return replace(self.algorithm, damping=0.0)

    @property
    def is_from_factor(self) -> bool:
        return self.edge.sender in self.algorithm.graph.factors

    @cached_property
    def input_edges(self) -> list[DirectedEdge]:
        """The variables' messages of the same iteration that this message depends on."""
        return self.algorithm.get_input_edges(self.edge) if self.is_from_factor else []

    @cached_property
    def midpoint_messages(self) -> MessageMap:
        """The factors' previous messages and the new inputs. The reverse message is not an input."""
        factors = self.algorithm.graph.factors
        messages = {edge: values for edge, values in self.previous_messages.items() if edge.sender in factors}
        return messages | {
            edge: self.undamped.compute_message(self.previous_messages, edge) for edge in self.input_edges
        }

    @property
    def new_message(self) -> DecimalVector:
        """The normalized message before damping."""
        return self.undamped.compute_message(self.midpoint_messages, self.edge)

    @property
    def old_message(self) -> DecimalVector:
        previous = self.previous_messages.get(self.edge)
        return previous or normalize_vector(self.algorithm.build_unit_message(self.edge.recipient))

    @property
    def damping(self) -> Decimal:
        return Decimal(repr(self.algorithm.damping))

    @property
    def damping_rule(self) -> str:
        return self.format_mixture(format_latex_text("new"), format_latex_text("old"))

    def format_mixture(self, new_latex: str, old_latex: str) -> str:
        new_weight, old_weight = format_number(1 - self.damping), format_number(self.damping)
        return rf"${new_weight} \cdot {new_latex}$ ${{}} + {old_weight} \cdot {old_latex}$"

    def format_input_messages(self) -> str:
        operands = [
            self.undamped.build_message_operand(self.midpoint_messages, edge) for edge in self.input_edges
        ]
        return " and ".join(f"${format_latex(operand)}$" for operand in operands)

    def describe_variable_phase(self) -> str:
        if not self.previous_messages:
            return "The variables send first, and no factor has spoken yet. A product of nothing is all ones."
        return (
            f"The variables send first. Each tells ${format_symbol(self.edge.sender)}$ the product of what "
            "its *other* factors said in the round before."
        )

    def build_operands(self) -> tuple[Operand, ...]:
        """Build the sender's table and the messages into the sending variables, or their priors at first."""
        algorithm, sender = self.algorithm, self.edge.sender
        factors = [sender] if self.is_from_factor else []
        variables = [edge.sender for edge in self.input_edges] if self.is_from_factor else [sender]
        edges = [*algorithm.incoming_edges[variable] for variable in variables]
        if not self.previous_messages:
            unary_factors = [edge.sender for edge in edges if not algorithm.get_input_edges(edge)]
            return tuple(map(algorithm.build_table_operand, factors + unary_factors))
        if self.damping:
            edges.append(self.edge)
        return (
            *map(algorithm.build_table_operand, factors),
            *(algorithm.build_message_operand(self.previous_messages, edge) for edge in edges),
        )

    def generate_mistakes(self) -> Iterator[NumericMistake]:
        """Yield each mistake in either phase of the iteration, with the remaining steps done correctly."""
        for mistake in self._generate_rule_mistakes(self.midpoint_messages, self.edge):
            yield self._damp_mistake(mistake, _get_decimal_values(mistake))
        for input_edge in self.input_edges:
            for mistake in self._generate_rule_mistakes(self.previous_messages, input_edge):
                values = _get_decimal_values(mistake)
                if mistake.id.startswith("left-out") and is_uniform(values):
                    continue  # indistinguishable from ignoring the whole input
                message = self.undamped.compute_message(
                    {**self.midpoint_messages, input_edge: values}, self.edge
                )
                feedback = f"Look again at ${format_message_symbol(input_edge)}$. {mistake.feedback}"
                yield self._damp_mistake(mistake.model_copy(update={"feedback": feedback}), message)
        if self.damping:
            yield from self._generate_damping_mistakes()

    def _generate_rule_mistakes(self, messages: MessageMap, edge: DirectedEdge) -> Iterator[NumericMistake]:
        for mistake in list_message_mistakes(self.undamped, messages, edge):
            # Only a unary factor is displayed as a prior, so no other can be mistaken for one.
            is_unary = all(len(self.algorithm.graph.neighbors[node]) <= 1 for node in mistake.marks.nodes)
            if is_unary or mistake.id != "started-from-the-prior":
                yield mistake

    def _damp_mistake(self, mistake: NumericMistake, message: DecimalVector) -> NumericMistake:
        values = self._apply_damping(normalize_vector(message), self.damping) if self.damping else message
        return mistake.model_copy(update={"values": convert_to_floats(values)})

    def _apply_damping(self, message: DecimalVector, damping: Decimal) -> DecimalVector:
        """Mix `message` with the old message. An exact zero stays zero."""
        return tuple(
            (1 - damping) * new + damping * old if new else new
            for new, old in zip(message, self.old_message, strict=True)
        )

    def _generate_damping_mistakes(self) -> Iterator[NumericMistake]:
        new_message, rule = self.new_message, self.damping_rule
        if new_message == self.old_message:  # every mixture is then the same
            return
        yield build_numeric_mistake(
            "did-not-damp", new_message, f"That is the new message before damping. Now take {rule}."
        )
        if self.damping != 1 - self.damping:
            yield build_numeric_mistake(
                "swapped-the-damping-weights",
                self._apply_damping(new_message, 1 - self.damping),
                f"You swapped the weights. The damping is the share that the *old* message keeps: {rule}.",
            )
        unnormalized = self.undamped.explain_message(self.midpoint_messages, self.edge).unnormalized_values
        if unnormalized != new_message:
            # Large sums dominate the old message, so this is rarely distinguishable from no damping.
            yield build_numeric_mistake(
                "did-not-damp",
                self._apply_damping(unnormalized, self.damping),
                f"You mixed ${format_vector(unnormalized)}$ with the old message. "
                "Normalize it first, or its scale changes the weights.",
            )


def _get_decimal_values(mistake: NumericMistake) -> DecimalVector:
    return tuple(map(Decimal, mistake.values))
