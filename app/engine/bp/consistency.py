"""Generalized arc consistency, and its equivalent in max-product messages.

A factor is treated as a constraint that allows the non-zero rows of its table.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..graphs.discrete import DirectedEdge, Factor, FactorGraph
from .derivation import DecimalVector
from .propagation import BeliefPropagation
from .stepping import MessageMap

# The states that each variable can still take, in declaration order.
Domains = Mapping[str, tuple[str, ...]]


class DomainRevision(NamedTuple):
    """A constraint that removed at least one state, and all domains after the removal."""

    factor: str
    domains: Domains


def get_initial_domains(graph: FactorGraph) -> Domains:
    """Return each variable's states, or only its observed state."""
    return {
        name: (graph.evidence[name],) if name in graph.evidence else states
        for name, states in graph.variables.items()
    }


def find_supports(graph: FactorGraph, factor: str, domains: Domains) -> list[tuple[str, ...]]:
    """List the joint states within `domains` that `factor` allows."""
    scope, table = graph.factors[factor].scope, graph.factors[factor].table
    indices = [[graph.variables[name].index(state) for state in domains[name]] for name in scope]
    rows = np.argwhere(table[np.ix_(*indices)]).tolist()
    return [tuple(domains[name][index] for name, index in zip(scope, row, strict=True)) for row in rows]


def revise_domains(graph: FactorGraph, factor: str, domains: Domains) -> Domains:
    """Return `domains` without the states that have no support in `factor`."""
    rows = find_supports(graph, factor, domains)
    revised = dict(domains)
    for axis, name in enumerate(graph.neighbors[factor]):
        supported = {row[axis] for row in rows}
        revised[name] = tuple(state for state in domains[name] if state in supported)
    return revised


def iter_domain_revisions(graph: FactorGraph, domains: Domains) -> Iterator[DomainRevision]:
    """Yield the revisions of AC-3. Reducing a variable's domain enqueues its other constraints."""
    queue = deque(graph.factors)
    while queue:
        factor = queue.popleft()
        previous, domains = domains, revise_domains(graph, factor, domains)
        reduced_variables = [name for name in graph.neighbors[factor] if domains[name] != previous[name]]
        for variable in reduced_variables:
            queue.extend(
                [other for other in graph.neighbors[variable] if other != factor and other not in queue]
            )
        if reduced_variables:
            yield DomainRevision(factor, domains)


def build_pairwise_relaxation(graph: FactorGraph, factor: str) -> FactorGraph:
    """Build a weaker model of one constraint from its projections onto each pair of its variables."""
    scope, table = graph.factors[factor].scope, graph.factors[factor].table
    pairs = {}
    for i, j in combinations(range(len(scope)), 2):
        other_axes = tuple(axis for axis in range(len(scope)) if axis not in (i, j))
        pairs[f"{factor}\n{i} {j}"] = Factor((scope[i], scope[j]), table.any(axis=other_axes))
    return FactorGraph({name: graph.variables[name] for name in scope}, pairs)


def update_factor_messages(algorithm: BeliefPropagation, messages: MessageMap, factor: str) -> MessageMap:
    """Return the messages after updating those into and then out of `factor`, which is one revision."""
    updated: dict[DirectedEdge, DecimalVector] = dict(messages)
    incoming = algorithm.incoming_edges[factor]
    outgoing = [edge.reverse for edge in incoming]
    for edge in (*incoming, *outgoing):
        updated[edge] = algorithm.compute_message(updated, edge)
    return updated


def compute_belief_domains(algorithm: BeliefPropagation, messages: MessageMap) -> Domains:
    """Compute the support of each belief."""
    domains = {}
    for name, states in algorithm.graph.variables.items():
        belief = algorithm.compute_unnormalized_belief(messages, name)
        domains[name] = tuple(state for state, value in zip(states, belief, strict=True) if value)
    return domains
