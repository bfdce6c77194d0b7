"""Ensembles of parity-check codes, defined by their degree distributions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, override

from ..common.errors import InputError

MAX_NODE_DEGREE = 100
MAX_DISTINCT_DEGREES = 20
FRACTION_SUM_TOLERANCE = 0.002  # published tables are rounded, so their fractions do not sum to exactly 1


@dataclass(frozen=True, init=False)
class DegreeDistribution:
    """An edge-perspective degree distribution: the polynomial Σ fraction · z^(degree − 1).

    Args:
        fractions: For each degree, the fraction of the edges that meet a node of that degree.

    >>> distribution = DegreeDistribution({2: 0.25, 3: 0.75})
    >>> distribution(0.5), round(distribution.mean_degree, 3)
    (0.3125, 2.667)
    """

    terms: tuple[tuple[int, float], ...]  # (degree, fraction), in order of degree

    def __init__(self, fractions: Mapping[int, float]) -> None:
        for degree, fraction in fractions.items():
            if not 2 <= degree <= MAX_NODE_DEGREE:
                raise InputError(
                    f"A degree is a whole number from 2 to {MAX_NODE_DEGREE}, not {degree}.",
                    code="degree-out-of-range",
                )
            if not 0 <= fraction <= 1:
                raise InputError(
                    f"A fraction of the edges lies between 0 and 1, and {fraction:g} does not.",
                    code="fraction-out-of-range",
                )
        if len(fractions) > MAX_DISTINCT_DEGREES:
            raise InputError(
                f"Give at most {MAX_DISTINCT_DEGREES} different degrees, not {len(fractions)}.",
                code="too-many-degrees",
            )
        total = math.fsum(fractions.values())
        if abs(total - 1) > FRACTION_SUM_TOLERANCE:
            raise InputError(
                f"The fractions of the edges add up to {total:g}. Make them add up to 1.",
                code="not-normalized",
            )
        terms = tuple(
            (degree, fraction / total) for degree, fraction in sorted(fractions.items()) if fraction
        )
        object.__setattr__(self, "terms", terms)

    def __call__(self, z: Any) -> Any:
        """Evaluate the polynomial at a number or an array."""
        return sum(fraction * z ** (degree - 1) for degree, fraction in self.terms)

    @property
    def mean_degree(self) -> float:
        """The average degree of a node, 1 / Σ (fraction / degree)."""
        return 1 / math.fsum(fraction / degree for degree, fraction in self.terms)


@dataclass(frozen=True)
class Ensemble:
    """All the Tanner graphs whose bits have the degree distribution λ, and whose checks have ρ.

    >>> Ensemble.from_regular_degrees(3, 6).design_rate
    0.5
    """

    bit_degrees: DegreeDistribution
    check_degrees: DegreeDistribution

    def __post_init__(self) -> None:
        if self.design_rate < 1e-9:
            raise InputError(
                f"With bits of average degree {self.bit_degrees.mean_degree:.4g} and checks of "
                f"{self.check_degrees.mean_degree:.4g}, there are as many checks as bits or more, so no "
                "information is sent. Give the checks the larger degree.",
                code="zero-rate",
            )

    @staticmethod
    def from_regular_degrees(dv: int, dc: int) -> Ensemble:
        """Build the ensemble in which every bit has degree `dv`, and every check has degree `dc`."""
        return Ensemble(DegreeDistribution({dv: 1}), DegreeDistribution({dc: 1}))

    @property
    def design_rate(self) -> float:
        """1 − checks/bits. A code's true rate is higher if its checks are linearly dependent."""
        return 1 - self.bit_degrees.mean_degree / self.check_degrees.mean_degree

    @property
    def regular_degrees(self) -> tuple[int, int] | None:
        """The pair (dv, dc), or `None` if the ensemble is irregular."""
        match self.bit_degrees.terms, self.check_degrees.terms:
            case [(dv, _)], [(dc, _)]:
                return dv, dc
        return None

    @property
    def stability_factor(self) -> float:
        """λ'(0) ρ'(1): the gain of one iteration on a small erasure probability, through bits of degree 2."""
        degree_two_fraction = dict(self.bit_degrees.terms).get(2, 0)
        return degree_two_fraction * sum(
            fraction * (degree - 1) for degree, fraction in self.check_degrees.terms
        )

    @override
    def __str__(self) -> str:
        return "({},{})".format(*self.regular_degrees) if self.regular_degrees else "irregular"
