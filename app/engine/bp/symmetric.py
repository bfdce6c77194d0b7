"""A complete graph of identically coupled bits, whose Bethe free energy can be plotted as one curve.

The curve is the slice on which every bit has the belief (q, 1 − q), and every pair has the consistent belief
of minimum free energy. By symmetry, a stationary point of the slice is stationary in every direction, so
those points are the symmetric fixed points of belief propagation.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..graphs.discrete import Factor, FactorGraph
from .free_energy import FreeEnergy, RegionBelief, compute_region_free_energy
from .rules import apply_factor_rule, apply_variable_rule

ROOT_TOLERANCE = 1e-4  # rounding splits a triple root by about the cube root of the machine epsilon


class FixedPoint(NamedTuple):
    """A fixed point with p(0) = `belief`. A flooding iteration multiplies a small deviation by `gain`."""

    belief: float
    gain: float

    @property
    def is_minimum(self) -> bool:
        """Whether the slice has a minimum here."""
        return self.gain < 1

    @property
    def is_stable(self) -> bool:
        """Whether undamped flooding converges to this point from nearby."""
        return abs(self.gain) < 1


@dataclass(frozen=True)
class CoupledBits:
    """Bits with the unary factor (e^h, e^−h), and the pairwise factor e^J if equal and e^−J otherwise."""

    bit_count: int
    coupling: float
    field: float

    @cached_property
    def graph(self) -> FactorGraph:
        """The model as a factor graph."""
        indices, signs = range(1, self.bit_count + 1), np.array([1, -1])
        unary, pairwise = np.exp(self.field * signs), np.exp(self.coupling * np.outer(signs, signs))
        factors = {f"g{i}": Factor([f"x{i}"], unary) for i in indices}
        factors |= {f"f{i}{j}": Factor([f"x{i}", f"x{j}"], pairwise) for i, j in combinations(indices, 2)}
        return FactorGraph({f"x{i}": "01" for i in indices}, factors)

    def compute_pair_belief(self, q: float) -> list[list[float]]:
        """Compute the table with marginals (q, 1 − q) and the odds ratio b00 b11 / b01 b10 = e^4J."""
        variance = q * (1 - q)
        off_diagonal = 2 * variance / (1 + math.sqrt(1 + 4 * math.expm1(4 * self.coupling) * variance))
        return [[max(0.0, q - off_diagonal), off_diagonal], [off_diagonal, max(0.0, 1 - q - off_diagonal)]]

    def compute_free_energy(self, q: float) -> FreeEnergy:
        """Compute the Bethe free energy at `q`, from one representative region of each type."""
        bit_belief, degree = [q, 1 - q], self.bit_count
        regions: list[RegionBelief] = [
            (("x1", "x2"), ("f12",), math.comb(self.bit_count, 2), self.compute_pair_belief(q)),
            (("x1",), ("g1",), self.bit_count, bit_belief),
            (("x1",), (), self.bit_count * (1 - degree), bit_belief),
        ]
        return compute_region_free_energy(self.graph, regions)

    def find_fixed_points(self) -> list[FixedPoint]:
        """Solve r = (w x + 1) / (x + w) for the pairwise message (r, 1).

        Here w = e^2J, and x = e^2h r^k is the message of a bit with k other pairwise factors.
        """
        w, unary, k = math.exp(2 * self.coupling), math.exp(2 * self.field), self.bit_count - 2
        roots = np.roots(np.polyadd([unary, -w * unary, *[0] * k], [w, -1]))
        ratios = sorted(float(r.real) for r in roots if r.real > 0 and abs(r.imag) < ROOT_TOLERANCE * r.real)
        points = []
        for previous, r in zip([0.0, *ratios], ratios, strict=False):
            if r - previous > ROOT_TOLERANCE * r:
                x = unary * r**k
                gain = k * x * (w * w - 1) / ((w * x + 1) * (x + w))
                points.append(FixedPoint(x * r / (1 + x * r), gain))
        return points

    def iter_flooding_beliefs(self, initial_belief: float) -> Iterator[float]:
        """Yield p(0) indefinitely: `initial_belief`, and then its value after each flooding iteration.

        All pairwise messages start equal and stay equal, so only one is computed.
        """
        unary, table = (self.graph.factors[name].table.ravel().tolist() for name in ("g1", "f12"))
        incoming = [
            (probability / weight) ** (1 / (self.bit_count - 1))
            for probability, weight in zip((initial_belief, 1 - initial_belief), unary, strict=True)
        ]
        while True:
            outgoing = list(unary)
            apply_variable_rule(outgoing, [incoming] * (self.bit_count - 2))
            belief = list(outgoing)
            apply_variable_rule(belief, [incoming])
            yield belief[0] / sum(belief)
            message = [0.0, 0.0]
            apply_factor_rule(message, table, [outgoing, outgoing], [2, 2], 0, False)
            incoming = [value / sum(message) for value in message]
