"""Quantities of a discrete factor graph for authors' formulas.

A function with a `state` parameter returns that state's entry, or the whole vector if `state` is None.
"""

import math
from typing import Any

from ...common.errors import InputError, require_known_name
from ...engine.graphs.structure import count_loops
from ...exercises.context import (
    Quantity,
    compute_exact_inference,
    compute_final_messages,
    compute_map_configuration,
    select_state_value,
)
from ...markup.notation import format_state
from ...models.model import Model

MAX_FINITE_LOG = 709  # math.exp overflows a little above this


def compute_marginal(model: Model, variable: str, state: str | None = None) -> Any:
    """Compute the exact marginal of `variable`."""
    require_known_name(variable, model.graph.variables, "variable")
    marginal = compute_exact_inference(model.graph).marginals[variable]
    return select_state_value(model.graph, variable, marginal.values(), state)


def compute_max_marginal(model: Model, variable: str, state: str | None = None) -> Any:
    """Compute the exact max-marginal of `variable`."""
    require_known_name(variable, model.graph.variables, "variable")
    max_marginal = compute_exact_inference(model.graph, True).marginals[variable]
    return select_state_value(model.graph, variable, max_marginal.values(), state)


def compute_final_belief(model: Model, variable: str, state: str | None = None) -> Any:
    """Compute the belief of `variable` after sum-product terminates."""
    algorithm, messages = compute_final_messages(model.graph)
    require_known_name(variable, model.graph.variables, "variable")
    return select_state_value(model.graph, variable, algorithm.compute_belief(messages, variable), state)


def compute_sum_product_message(model: Model, sender: str, recipient: str, state: str | None = None) -> Any:
    """Compute the final sum-product message from `sender` to `recipient`."""
    edge = model.graph.get_directed_edge(sender, recipient)
    _, messages = compute_final_messages(model.graph)
    return select_state_value(model.graph, model.graph.get_edge_variable(edge), messages[edge], state)


def compute_max_product_message(model: Model, sender: str, recipient: str, state: str | None = None) -> Any:
    """Compute the final max-product message from `sender` to `recipient`."""
    edge = model.graph.get_directed_edge(sender, recipient)
    _, messages = compute_final_messages(model.graph, True)
    return select_state_value(model.graph, model.graph.get_edge_variable(edge), messages[edge], state)


def compute_partition_function(model: Model) -> float:
    """Compute Z, or return infinity if it overflows a float."""
    log_z = compute_log_partition_function(model)
    return math.exp(log_z) if log_z < MAX_FINITE_LOG else math.inf


def compute_log_partition_function(model: Model) -> float:
    """Compute ln Z."""
    return compute_exact_inference(model.graph).log_z


def get_factor_entry(model: Model, factor: str, *states: str) -> float:
    """Return the entry of `factor` at `states`, which are in the order of its scope."""
    graph = model.graph
    require_known_name(factor, graph.factors, "factor")
    assignment = _build_state_assignment(graph.factors[factor].scope, states)
    index = tuple(graph.get_state_index(variable, state) for variable, state in assignment.items())
    return float(graph.factors[factor].table[index])


def compute_configuration_weight(model: Model, *states: str) -> float:
    """Compute the product of all factors at `states`, which are in the order of the model's variables."""
    return model.graph.compute_weight(_build_state_assignment(tuple(model.graph.variables), states))


def format_map_configuration(model: Model) -> str:
    """Format a configuration of maximum weight as a LaTeX tuple."""
    states = compute_map_configuration(model.graph).states.values()
    return "(" + r",\ ".join(map(format_state, states)) + ")"


def compute_map_weight(model: Model) -> float:
    """Compute the maximum weight of any configuration."""
    return model.graph.compute_weight(compute_map_configuration(model.graph).states)


def count_configurations(model: Model) -> float:
    """Count the joint configurations, ignoring the evidence."""
    return math.prod(float(len(states)) for states in model.graph.variables.values())


def count_nodes(model: Model) -> float:
    """Count the variables and factors."""
    return len(model.topology.neighbors)


def count_edges(model: Model) -> float:
    """Count the edges of the factor graph."""
    return len(model.topology.edges)


def count_independent_loops(model: Model) -> float:
    """Count the independent loops of the factor graph (its cycle rank)."""
    return count_loops(model.topology)


def _build_state_assignment(variables: tuple[str, ...], states: tuple[str, ...]) -> dict[str, str]:
    if len(states) != len(variables):
        raise InputError(
            f"Give one state for each of {', '.join(variables)}, in that order. Got {len(states)}.",
            code="wrong-state-count",
        )
    return dict(zip(variables, states, strict=True))


# Lesson files use these keys, and error messages show the functions' parameter names.
QUANTITIES: dict[str, Quantity] = {
    "marginal": compute_marginal,
    "max_marginal": compute_max_marginal,
    "belief": compute_final_belief,
    "message": compute_sum_product_message,
    "max_message": compute_max_product_message,
    "Z": compute_partition_function,
    "log_Z": compute_log_partition_function,
    "entry": get_factor_entry,
    "weight": compute_configuration_weight,
    "best": format_map_configuration,
    "best_weight": compute_map_weight,
    "configurations": count_configurations,
    "nodes": count_nodes,
    "edges": count_edges,
    "loops": count_independent_loops,
}
