"""Exercises on message scheduling: which message is ready, and a complete valid order."""

from collections.abc import Sequence
from random import Random
from typing import Literal, override

from ....common.errors import InputError, TooLargeError
from ....engine.bp import schedules
from ....engine.bp.propagation import BeliefPropagation
from ....engine.bp.stepping import find_missing_inputs, find_ready_edges
from ....engine.graphs.discrete import DirectedEdge, FactorGraph
from ....engine.graphs.structure import count_loops, find_components
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.selections import (
    ChoiceKey,
    ChoiceOption,
    OrderingItem,
    OrderingKey,
    format_list,
)
from ....exercises.base import Hint, Problem, ProblemInputs
from ....exercises.graph_exercise import ModelExercise
from ....markup import notation
from ....markup.notation import format_symbol
from ....markup.settings import Name
from ....models.model import Model

MAX_EDGES = 16

IDEA_HINT = Hint(
    "The idea", "A message sums up everything behind its sender, so all of that must have reported first."
)
RULE_HINT = Hint(
    "The rule",
    "A node can send along an edge once it has heard along all its *other* edges. A leaf can send at once.",
)


def format_edge_key(edge: DirectedEdge) -> str:
    """Format the key under which the message on `edge` is stored."""
    return " → ".join(edge)


def _format_message(edge: DirectedEdge) -> str:
    return f"${notation.format_message_symbol(edge)}$"


def _format_messages(edges: Sequence[DirectedEdge]) -> str:
    return format_list(map(_format_message, edges))


def _require_edge_limit(graph: FactorGraph) -> None:
    if len(graph.edges) > MAX_EDGES:
        raise TooLargeError(
            f"This exercise is limited to {MAX_EDGES} edges. Use a smaller model.",
            code="too-many-edges",
            key_path=("model",),
        )


class ReadyMessageExercise(ModelExercise):
    """Some messages, drawn for each learner, have been sent. The student picks one that can go next."""

    type: Literal["ready"] = "ready"

    @property
    @override
    def has_random_target(self) -> bool:
        return True

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        # Each target is a prefix of one random schedule in which the leaves send first.
        _require_edge_limit(graph)
        algorithm = BeliefPropagation(graph)
        messages: dict[DirectedEdge, tuple[()]] = {}
        prefixes = []
        while ready := find_ready_edges(algorithm, messages):
            leaf_edges = [edge for edge in ready if not algorithm.get_input_edges(edge)]
            if not leaf_edges and len(messages) + len(ready) < len(algorithm.directed_edges) - 1:
                prefixes.append(tuple(map(format_edge_key, messages)))
            messages[rng.choice(leaf_edges or ready)] = ()
        if prefixes:
            return prefixes
        return [()] if messages else []

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        algorithm = BeliefPropagation(model.graph)
        messages: dict[DirectedEdge, tuple[()]] = {
            edge: () for edge in algorithm.directed_edges if format_edge_key(edge) in focus
        }
        options, ready = [], find_ready_edges(algorithm, messages)
        for edge in algorithm.directed_edges:
            if edge in messages:
                continue
            missing = find_missing_inputs(algorithm, messages, edge)
            feedback = f"${format_symbol(edge.sender)}$ has heard along all its other edges."
            if missing:
                feedback = (
                    f"${notation.format_message_symbol(edge)}$ still waits for {_format_messages(missing)}."
                )
            options.append(
                ChoiceOption(
                    key=format_edge_key(edge),
                    text=_format_message(edge),
                    plain=format_edge_key(edge),
                    correct=not missing,
                    mistake="sent-too-early",
                    feedback=feedback,
                    marks=GraphHighlights(directed_edges=tuple(missing)),
                )
            )
        progress = (
            f"So far {_format_messages(list(messages))} {'have' if len(messages) > 1 else 'has'} been sent."
            if messages
            else "Nothing has been sent."
        )
        return Problem(
            prompt=f"{progress} Pick a message that is ready to go next.",
            answer_key=ChoiceKey(items=tuple(options)),
            hints=(
                IDEA_HINT,
                RULE_HINT,
                Hint("For this graph", f"Count what has arrived at ${format_symbol(ready[0].sender)}$."),
            ),
            solution=f"Ready now: {_format_messages(ready)}.",
            inputs=ProblemInputs(model, sent_highlights=GraphHighlights(directed_edges=tuple(messages))),
        )


class ScheduleExercise(ModelExercise):
    """The student puts a tree's messages in an order in which each is ready when its turn comes."""

    type: Literal["schedule"] = "schedule"
    passes: Literal["inward", "both"] = "inward"
    """Ask for just the messages that the root needs, or for all of them."""
    root: Name | None = None
    """The root of the inward pass. Without it, a variable is drawn for each learner."""

    @property
    @override
    def has_random_target(self) -> bool:
        return self.passes == "inward" and self.root is None

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        _require_edge_limit(graph)
        if count_loops(graph) or len(find_components(graph)) > 1 or not graph.edges:
            raise InputError(
                "Only a tree has such a schedule. Choose another model.",
                code="tree-required",
                key_path=("model",),
            )
        if self.root:
            return [(self.root,)]
        targets = [(name,) for name in graph.variables]
        return targets if self.has_random_target else targets[:1]

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        algorithm = BeliefPropagation(model.graph)
        is_inward_only = self.passes == "inward"
        order = schedules.build_two_pass_order(model.graph, focus[0])
        if is_inward_only:
            order = order[: len(model.graph.edges)]
        steps = tuple(
            OrderingItem(
                key=format_edge_key(edge),
                text=_format_message(edge),
                plain=format_edge_key(edge),
                needs=tuple(map(format_edge_key, algorithm.get_input_edges(edge))),
                wanted=edge in order,
                marks=GraphHighlights(directed_edges=(edge,)),
            )
            for edge in algorithm.directed_edges
        )
        leaf_edges = [edge for edge in order if not algorithm.get_input_edges(edge)]
        task = (
            f"the {len(order)} messages that the belief at ${format_symbol(focus[0])}$ needs"
            if is_inward_only
            else f"all {len(order)} messages"
        )
        return Problem(
            prompt=f"List {task}, in an order in which each is ready when its turn comes.",
            answer_key=OrderingKey(items=steps, example=tuple(map(format_edge_key, order))),
            hints=(
                IDEA_HINT,
                RULE_HINT,
                Hint("For this graph", f"Begin with {_format_messages(leaf_edges)}, and work inward."),
            ),
            solution=f"One valid order is {_format_messages(order)}.",
            inputs=ProblemInputs(model, target_highlights=GraphHighlights(focus if is_inward_only else ())),
        )
