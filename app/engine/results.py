"""What inference returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

RegionAlgorithm = Literal["parent-to-child", "double loop"]
RegionChoice = Literal["given", "short loops", "join graph"]


@dataclass(frozen=True)
class InferenceResult:
    """Marginals by variable and state, and ln Z. Unless `exact`, both are estimates."""

    exact: bool
    converged: bool
    log_z: float
    marginals: Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class IterativeEstimate(InferenceResult):
    """The end of an iterative method: converged, oscillating or out of iterations."""

    outcome: str
    iterations: int


@dataclass(frozen=True)
class RegionEstimate(IterativeEstimate):
    """The end of generalized belief propagation. `residual` is the largest change in the last round."""

    residual: float
    algorithm: RegionAlgorithm
    regions: RegionChoice = "given"


@dataclass(frozen=True)
class MapConfiguration:
    """A configuration that no other outweighs, and the logarithm of its weight."""

    states: Mapping[str, str]
    log_weight: float
