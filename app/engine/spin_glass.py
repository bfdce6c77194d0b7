"""The Ising spin glass on an open square grid."""

import numpy as np

from .graphs.discrete import FactorGraph, Table
from .networks import from_markov_field
from .results import InferenceResult

SPINS = np.array([1, -1])
DEFAULT_FIELD = 0.1


def spin_glass(side: int, seed: int, temperature: float = 1.0, field: float = DEFAULT_FIELD) -> FactorGraph:
    """Generate p(s) ∝ exp((Σ J_ij s_i s_j + Σ h_i s_i) / T), with J ~ N(0, 1) and h ~ N(0, field²).

    The spins are in row-major order. The random draws depend only on `seed` and `side`, so `temperature` can
    vary for one instance.
    """
    rng = np.random.default_rng(seed)
    names = {(row, column): f"s_{row}_{column}" for row, column in np.ndindex(side, side)}
    energies: dict[tuple[str, ...], Table] = {}
    for (row, column), name in names.items():
        energies[name,] = -field * rng.normal() * SPINS
        for neighbor in ((row, column + 1), (row + 1, column)):
            if neighbor in names:
                energies[name, names[neighbor]] = -rng.normal() * np.outer(SPINS, SPINS)
    potentials = {clique: np.exp(-energy / temperature) for clique, energy in energies.items()}
    return from_markov_field(dict.fromkeys(names.values(), ("+1", "-1")), potentials)


def compute_magnetizations(result: InferenceResult) -> Table:
    """Compute each spin's mean, p(+1) − p(−1)."""
    return np.array([marginal["+1"] - marginal["-1"] for marginal in result.marginals.values()])
