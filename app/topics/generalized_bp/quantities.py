"""Results of generalized belief propagation for authors' formulas. `regions` names a `RegionMethod`."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...common.errors import InputError, require_known_name
from ...engine.exact.junction_tree import MAX_BROWSER_ENTRIES
from ...engine.generalized_bp.inference import generalized
from ...engine.graphs.discrete import FactorGraph
from ...engine.results import IterativeEstimate
from ...exercises.context import Quantity
from ...models.model import Model
from .regions import build_region_graph


@lru_cache(maxsize=128)
def _run_until_converged(graph: FactorGraph, method: str) -> IterativeEstimate:
    result = generalized(graph, build_region_graph(graph, method), limit=MAX_BROWSER_ENTRIES)
    if not result.converged:
        raise InputError(
            "The messages do not settle on these regions, so they have no final beliefs.",
            code="not-converged",
        )
    return result


def compute_region_belief(model: Model, regions: str, variable: str, state: str | None = None) -> Any:
    """Compute the converged belief of `variable`, or its entry at `state`."""
    marginals = _run_until_converged(model.graph, regions).marginals
    require_known_name(variable, model.graph.variables, "variable")
    belief = list(marginals[variable].values())
    return np.array(belief) if state is None else belief[model.graph.get_state_index(variable, state)]


def estimate_region_log_z(model: Model, regions: str) -> float:
    """Estimate ln Z from the converged region free energy."""
    return _run_until_converged(model.graph, regions).log_z


# Lesson files use these keys, and error messages show the functions' parameter names.
QUANTITIES: dict[str, Quantity] = {
    "region_belief": compute_region_belief,
    "region_log_Z": estimate_region_log_z,
}
