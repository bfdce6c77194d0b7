"""Gibbs, Bethe and region-based free energies. Logarithms are natural, and 0 ln 0 = 0."""

import math
from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import entr

from ...common.errors import ImpossibleEvidenceError, InputError
from ..graphs.discrete import Factor, FactorGraph, Table
from .derivation import DECIMAL_CONTEXT, normalize_vector
from .propagation import BeliefPropagation
from .stepping import MessageMap

NORMALIZATION_TOLERANCE = 1e-6  # on the sum of a belief

# Variables, factors, the counting number, and a normalized belief with one axis for each variable.
RegionBelief = tuple[tuple[str, ...], tuple[str, ...], float, ArrayLike]

# A normalized belief for every variable and every factor.
NodeBeliefs = Mapping[str, Table]


class FreeEnergy(NamedTuple):
    """The average energy U and the entropy H. U is infinite if the belief supports a state of weight 0."""

    energy: float
    entropy: float

    @property
    def value(self) -> float:
        """The free energy F = U − H."""
        return self.energy - self.entropy


def compute_entropy(belief: ArrayLike) -> float:
    """Compute H = −Σ b ln b."""
    # Adding 0.0 turns −0.0 into 0.0.
    return float(entr(np.asarray(belief, dtype=np.float64)).sum()) + 0.0


def compute_average_energy(
    graph: FactorGraph, variables: tuple[str, ...], factors: Iterable[str], belief: ArrayLike
) -> float:
    """Compute U = −Σ_x b(x) Σ_a ln f_a(x_a) over `factors`. Evidence counts as an indicator factor."""
    probabilities = np.asarray(belief, dtype=np.float64)
    shape = tuple(len(graph.variables[name]) for name in variables)
    if probabilities.shape != shape or not (
        probabilities.min() >= 0 and abs(probabilities.sum() - 1) < NORMALIZATION_TOLERANCE
    ):
        raise InputError(
            f"A belief over ({', '.join(variables)}) needs a table of shape {shape} whose entries "
            "are zero or more and sum to 1.",
            code="invalid-belief",
        )
    evidence_factors = [
        Factor([name], [state == graph.evidence[name] for state in graph.variables[name]])
        for name in variables
        if name in graph.evidence
    ]
    support, energy = probabilities > 0, 0.0
    for factor in (*(graph.factors[name] for name in factors), *evidence_factors):
        entries = np.broadcast_to(factor.expand_to_scope(variables), shape)[support]
        if not entries.all():
            return math.inf
        energy -= float(probabilities[support] @ np.log(entries))
    return energy


def compute_region_free_energy(graph: FactorGraph, regions: Iterable[RegionBelief]) -> FreeEnergy:
    """Compute U = Σ_R c_R U_R and H = Σ_R c_R H_R. An infinite U_R makes U = +∞, whatever its c_R."""
    energies, entropies = [], []
    for variables, factors, counting_number, belief in regions:
        energy = compute_average_energy(graph, variables, factors, belief)
        energies.append(counting_number * energy if energy < math.inf else energy)
        entropies.append(counting_number * compute_entropy(belief))
    return FreeEnergy(math.fsum(energies), math.fsum(entropies))


def compute_gibbs_free_energy(graph: FactorGraph, belief: ArrayLike) -> FreeEnergy:
    """Compute F(b) = −ln Z + D(b‖p), for a belief with one axis for each variable of `graph`.

    >>> graph = FactorGraph({"x": "01"}, {"f": Factor("x", [3, 1])})
    >>> round(math.exp(-compute_gibbs_free_energy(graph, [0.75, 0.25]).value), 6)
    4.0
    """
    return compute_region_free_energy(graph, [(tuple(graph.variables), tuple(graph.factors), 1, belief)])


def build_bethe_terms(graph: FactorGraph, beliefs: NodeBeliefs) -> list[RegionBelief]:
    """Build the Bethe regions: each factor with c = 1, and each variable of degree d with c = 1 − d."""
    factor_terms = [(factor.scope, (name,), 1, beliefs[name]) for name, factor in graph.factors.items()]
    variable_terms = [
        ((name,), (), 1 - len(graph.neighbors[name]), beliefs[name]) for name in graph.variables
    ]
    return [*factor_terms, *variable_terms]


def compute_bethe_free_energy(graph: FactorGraph, beliefs: NodeBeliefs) -> FreeEnergy:
    """Compute the Bethe free energy. At a fixed point it estimates −ln Z, exactly so on a forest."""
    return compute_region_free_energy(graph, build_bethe_terms(graph, beliefs))


def compute_node_beliefs(algorithm: BeliefPropagation, messages: MessageMap) -> dict[str, Table]:
    """Compute b_i ∝ ∏_a m_{a→i} and b_a ∝ f_a ∏_i m_{i→a}, which are consistent at a fixed point."""
    graph = algorithm.graph
    values = {name: algorithm.compute_belief(messages, name) for name in graph.variables}
    for name, table in algorithm.tables.items():
        incoming = product(
            *(algorithm.get_message(messages, edge) for edge in algorithm.incoming_edges[name])
        )
        terms = (
            reduce(DECIMAL_CONTEXT.multiply, row, entry) for entry, row in zip(table, incoming, strict=True)
        )
        values[name] = normalize_vector(tuple(terms))
    if not all(map(any, values.values())):
        raise ImpossibleEvidenceError
    shapes = {name: factor.table.shape for name, factor in graph.factors.items()}
    return {
        name: np.array(row, dtype=np.float64).reshape(shapes.get(name, -1)) for name, row in values.items()
    }
