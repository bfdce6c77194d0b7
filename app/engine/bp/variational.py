"""Trial distributions over all configurations of a small model, for evaluating its free energy."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...common.errors import InputError, TooLargeError, require_known_name
from ..exact.junction_tree import JunctionTree
from ..graphs.discrete import FactorGraph, Table

MAX_JOINT_VARIABLES = 12
MAX_JOINT_CONFIGURATIONS = 4096


@lru_cache(maxsize=128)
def compute_joint_table(graph: FactorGraph) -> Table:
    """Compute the exact distribution given the evidence, with one axis for each variable."""
    if (
        len(graph.variables) > MAX_JOINT_VARIABLES
        or graph.count_entries(graph.variables) > MAX_JOINT_CONFIGURATIONS
    ):
        raise TooLargeError(
            f"A belief over every configuration is limited to {MAX_JOINT_VARIABLES} variables and "
            f"{MAX_JOINT_CONFIGURATIONS:,} configurations. Use a smaller model.",
            code="joint-table-too-large",
            key_path=("model",),
        )
    return JunctionTree(graph, query=tuple(graph.variables)).compute_joint().table


def marginalize_belief(graph: FactorGraph, belief: Table, variables: Sequence[str]) -> Table:
    """Marginalize a joint `belief` onto `variables`, with the axes in that order."""
    if len(set(variables)) < len(variables):
        raise InputError(
            f"Name each variable once at most, got {list(variables)}.", code="duplicate-variable"
        )
    names = list(graph.variables)
    axes = [names.index(require_known_name(name, names, "variable")) for name in variables]
    summed_axes = [axis for axis in range(len(names)) if axis not in axes]
    return np.asarray(belief.transpose([*summed_axes, *axes]).sum(axis=tuple(range(len(summed_axes)))))


def compute_tilted_belief(graph: FactorGraph, variable: str, marginal: Sequence[float]) -> Table:
    """Compute b(x) = marginal(x_i) p(x | x_i), which minimizes the free energy given that marginal."""
    exact_marginal = marginalize_belief(graph, compute_joint_table(graph), [variable])
    if not exact_marginal.all():
        raise InputError(
            f"A state of '{variable}' has probability zero, so any belief in it has infinite energy. "
            "Choose another variable.",
            code="zero-probability-state",
            key_path=("variable",),
        )
    broadcast_shape = [-1 if name == variable else 1 for name in graph.variables]
    return np.asarray(
        compute_joint_table(graph)
        / exact_marginal.reshape(broadcast_shape)
        * np.reshape(marginal, broadcast_shape)
    )
