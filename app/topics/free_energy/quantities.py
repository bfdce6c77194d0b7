"""Energies and entropies, in nats, for authors' formulas."""

from ...engine.bp import free_energy, variational
from ...engine.graphs.discrete import FactorGraph
from ...exercises.context import Quantity, compute_final_messages
from ...models.model import Model


def compute_marginal_entropy(model: Model, *variables: str) -> float:
    """Compute the entropy of the exact marginal of `variables`, or of the joint if none are given."""
    graph = model.graph
    joint = variational.compute_joint_table(graph)
    marginal = variational.marginalize_belief(graph, joint, variables or tuple(graph.variables))
    return free_energy.compute_entropy(marginal)


def compute_average_energy(model: Model) -> float:
    """Compute the average energy U under the exact joint distribution."""
    joint = variational.compute_joint_table(model.graph)
    return free_energy.compute_gibbs_free_energy(model.graph, joint).energy


def compute_final_bethe_entropy(model: Model) -> float:
    """Compute the Bethe entropy of the beliefs at which sum-product terminates."""
    return _compute_final_bethe_terms(model.graph).entropy


def compute_final_bethe_free_energy(model: Model) -> float:
    """Compute the Bethe free energy of the beliefs at which sum-product terminates."""
    return _compute_final_bethe_terms(model.graph).value


def _compute_final_bethe_terms(graph: FactorGraph) -> free_energy.FreeEnergy:
    algorithm, messages = compute_final_messages(graph)
    return free_energy.compute_bethe_free_energy(graph, free_energy.compute_node_beliefs(algorithm, messages))


# Lesson files use these keys, and error messages show the functions' parameter names.
QUANTITIES: dict[str, Quantity] = {
    "entropy": compute_marginal_entropy,
    "average_energy": compute_average_energy,
    "bethe_entropy": compute_final_bethe_entropy,
    "bethe_free_energy": compute_final_bethe_free_energy,
}
