"""Estimates of a quiz exercise's size and cost, from the topology alone, before any message is computed."""

from random import Random

from ..common.errors import InputError, TooLargeError
from ..engine.bp.propagation import BeliefPropagation
from ..engine.gaussian.graph import GaussianGraph
from ..engine.gaussian.propagation import compute_converged_messages
from ..engine.graphs.discrete import FactorGraph
from ..engine.graphs.structure import count_loops
from ..exercises.context import compute_final_messages
from ..exercises.graph_exercise import ModelExercise
from ..models.serialization import YamlData

MAX_GIVEN_NUMBERS = 80  # the numbers that a problem may show as its inputs
# Multiplications in one iteration of flooding. A decimal multiplication takes about a microsecond.
MAX_ITERATION_COST = 100_000
MAX_ITERATION_COST_UNTIL_CONVERGED = 10_000
MAX_ITERATION_COST_PER_SAMPLE = 2_000

MESSAGE_TYPES = ("message", "loopy-message")
TYPES_SHOWING_EVERY_TABLE = ("new-factor", "marginal", "partition", "best")


def choose_affordable_target(graph: FactorGraph, exercise: ModelExercise) -> YamlData:
    """Return the block settings that pin the exercise to its smallest target, or {} if all are small.

    Raises:
        InputError: No target can be worked by hand and computed quickly.
    """
    if exercise.type in TYPES_SHOWING_EVERY_TABLE:
        _require_at_most(sum(factor.table.size for factor in graph.factors.values()), MAX_GIVEN_NUMBERS)
    if not (targets := exercise.list_targets(graph, Random(0))):
        raise InputError(
            f"The model has no target for an exercise of type '{exercise.type}'.", code="no-target"
        )
    if exercise.type not in (*MESSAGE_TYPES, "belief"):
        return {}
    sizes = {target: _count_given_numbers(graph, exercise.type, target[0]) for target in targets}
    smallest_target = min(sizes, key=sizes.__getitem__)
    _require_at_most(sizes[smallest_target], MAX_GIVEN_NUMBERS)
    iteration_cost = sum(map(BeliefPropagation(graph).count_operations, graph.directed_edges))
    _require_at_most(iteration_cost, MAX_ITERATION_COST)
    if exercise.type == "belief":
        if count_loops(graph):
            _require_at_most(iteration_cost, MAX_ITERATION_COST_UNTIL_CONVERGED)
        compute_final_messages(graph)  # a failure is not cached, so every draw would repeat it
    floods_per_draw = exercise.type == "loopy-message" and iteration_cost > MAX_ITERATION_COST_PER_SAMPLE
    if max(sizes.values()) <= MAX_GIVEN_NUMBERS and not floods_per_draw:
        return {}
    if exercise.type == "belief":
        return {"variable": smallest_target[0]}
    return {"from": smallest_target[0], "to": smallest_target[1]}


def has_converged_messages(graph: GaussianGraph) -> bool:
    """Return whether belief propagation converges. A failure is not cached, so call this once."""
    try:
        compute_converged_messages(graph)
    except InputError:
        return False
    return True


def _count_given_numbers(graph: FactorGraph, exercise_type: str, node: str) -> int:
    """Return an upper bound on the numbers shown for a message from `node`, or for its belief."""

    def count_incoming_values(receiver: str) -> int:
        return sum(
            len(graph.variables[graph.get_edge_variable(edge)]) for edge in graph.incoming_edges[receiver]
        )

    if node in graph.variables:
        return count_incoming_values(node)
    # In flooding, a factor's inputs are computed first, from the messages that its variables received.
    receivers = graph.neighbors[node] if exercise_type == "loopy-message" else [node]
    return int(graph.factors[node].table.size) + sum(map(count_incoming_values, receivers))


def _require_at_most(amount: int, limit: int) -> None:
    if amount > limit:
        raise TooLargeError(
            f"The exercise has size {amount:,}, past the quiz's limit of {limit:,}.",
            code="quiz-exercise-too-large",
        )
