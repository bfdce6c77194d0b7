"""Quantities of a partial flooding run for authors' formulas. `rounds` is the iteration count, as text."""

from itertools import islice, takewhile
from typing import Any

from ...common.errors import InputError, TooLargeError, require_known_name
from ...engine.bp.computation_tree import unroll_graph
from ...engine.bp.history import run_flooding_iterations
from ...engine.bp.propagation import BeliefPropagation
from ...engine.bp.stepping import MessageMap
from ...engine.graphs.discrete import FactorGraph
from ...exercises.context import Quantity, select_state_value
from ...models.model import Model

MAX_ITERATIONS = 100
MAX_TREE_NODES = 20_000


def compute_intermediate_belief(model: Model, rounds: str, variable: str, state: str | None = None) -> Any:
    """Compute the belief of `variable` after `rounds` flooding iterations, or its entry at `state`."""
    algorithm, messages = _run_flooding(model.graph, rounds)
    require_known_name(variable, model.graph.variables, "variable")
    return select_state_value(model.graph, variable, algorithm.compute_belief(messages, variable), state)


def compute_intermediate_message(
    model: Model, rounds: str, sender: str, recipient: str, state: str | None = None
) -> Any:
    """Compute a message after `rounds` flooding iterations, or its entry at `state`."""
    edge = model.graph.get_directed_edge(sender, recipient)
    _, messages = _run_flooding(model.graph, rounds)
    return select_state_value(model.graph, model.graph.get_edge_variable(edge), messages[edge], state)


def count_tree_copies(model: Model, rounds: str, root: str, node: str) -> float:
    """Count the copies of `node` in the computation tree of `root` after `rounds` iterations."""
    require_known_name(node, model.graph.neighbors, "node")
    depth = _parse_iteration_count(rounds)
    copies = takewhile(lambda copy: copy.iteration <= depth, unroll_graph(model.graph, root))
    tree = list(islice(copies, MAX_TREE_NODES + 1))
    if len(tree) > MAX_TREE_NODES:
        raise TooLargeError(
            f"This tree is past the limit of {MAX_TREE_NODES:,} nodes. Use fewer rounds.",
            code="computation-tree-too-large",
        )
    return sum(copy.original == node for copy in tree)


def _parse_iteration_count(rounds: str) -> int:
    if rounds not in map(str, range(1, MAX_ITERATIONS + 1)):
        raise InputError(
            f"Give the rounds as a whole number from 1 to {MAX_ITERATIONS}, not '{rounds}'.",
            code="invalid-iteration-count",
        )
    return int(rounds)


def _run_flooding(graph: FactorGraph, rounds: str) -> tuple[BeliefPropagation, MessageMap]:
    algorithm = BeliefPropagation(graph, normalize=True)
    return algorithm, run_flooding_iterations(algorithm, _parse_iteration_count(rounds))[-1]


# Lesson files use these keys, and error messages show the functions' parameter names.
QUANTITIES: dict[str, Quantity] = {
    "belief_after": compute_intermediate_belief,
    "message_after": compute_intermediate_message,
    "copies": count_tree_copies,
}
