"""The figure that compares exact inference, belief propagation and generalized BP on one model."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Literal, override

from pydantic import Field

from ....common.errors import ImpossibleEvidenceError, TooLargeError
from ....engine.bp.loopy import propagate
from ....engine.generalized_bp.inference import generalized
from ....engine.generalized_bp.parent_to_child import DEFAULT_DAMPING
from ....engine.graphs.discrete import FactorGraph
from ....engine.results import InferenceResult, IterativeEstimate, RegionEstimate
from ....exercises.context import EvaluationContext, compute_exact_inference
from ....figures.base import Figure, Scene, State
from ....figures.panels import NotePanel, Panel, Slider, TablePanel, TableRow
from ....markup import notation
from ....markup.settings import Name

MAX_ITERATIONS = 400
CONVERGENCE_TOLERANCE = 1e-7  # the tables show four decimals
MAX_OPERATIONS = 10**8  # in one method's run
MAX_REGION_ENTRIES = 2**21
MAX_EDGES_FOR_REGIONS = 500
MAX_MARGINAL_ROWS = 4000
REGION_DESCRIPTIONS = {
    "short loops": "Generalized BP's regions are the loops of up to four variables.",
    "join graph": (
        "The short loops of this model make poor regions, so generalized BP's are a join graph: "
        "a junction tree whose cliques are split if they are too large."
    ),
}

Damping = Annotated[float, Field(ge=0, le=0.9)]


class ComparisonState(State):
    """The damping of belief propagation. None selects the author's setting."""

    damping: Damping | None = None


class ComparisonFigure(Figure[ComparisonState]):
    """Every marginal by three methods, with how far each approximation is from the truth."""

    type: Literal["comparison"] = "comparison"
    model: Name
    """The model, from `models`."""
    damping: Damping = 0.0
    """Belief propagation's damping at first, from 0 to 0.9. Generalized BP takes at least 0.5."""

    @override
    def build_scene(self, context: EvaluationContext, state: ComparisonState) -> Scene:
        graph = context.get_model(self.model, "model").graph
        damping = self.damping if state.damping is None else state.damping
        controls = [Slider("Damping", ("set", "damping"), 0, 0.9, 0.05, damping)]
        try:
            results, skipped_methods = _run_inference_methods(graph, damping)
        except ImpossibleEvidenceError as error:
            return Scene([NotePanel([str(error)], "warning")], controls)
        summary = TablePanel(
            "Each method, run to its end",
            ["Method", "Verdict", r"$\ln Z$", "Largest error"],
            [_build_summary_row(name, result, results.get("Exact")) for name, result in results.items()],
        )
        generalized_result = results.get("Generalized BP")
        help_text = ""
        if isinstance(generalized_result, RegionEstimate):
            help_text = REGION_DESCRIPTIONS[generalized_result.regions]
        return Scene(
            controls=controls,
            main_panels=[summary],
            detail_panels=_build_detail_panels(graph, results, skipped_methods),
            help=help_text,
        )


def _build_detail_panels(
    graph: FactorGraph, results: dict[str, InferenceResult], skipped_methods: list[str]
) -> list[Panel]:
    """Build the warnings, and the table of marginals from the methods that converged."""
    converged = {name: result for name, result in results.items() if result.converged}
    warnings = [
        f"{name} is left out: this model is past its limit in the browser." for name in skipped_methods
    ]
    warnings += [
        f"{name} did not converge, so it gives no answer." for name in results if name not in converged
    ]
    panels: list[Panel] = []
    if converged:
        entries = [(variable, state) for variable, states in graph.variables.items() for state in states]
        rows = []
        for variable, state in entries[:MAX_MARGINAL_ROWS]:
            label = f"${notation.format_symbol(variable)} = {notation.format_state(state)}$"
            probabilities = [f"{result.marginals[variable][state]:.4f}" for result in converged.values()]
            rows.append(TableRow([label, *probabilities]))
        panels.append(TablePanel("Marginals", ["State", *converged], rows))
        if len(entries) > MAX_MARGINAL_ROWS:
            warnings.append(f"Only the first {MAX_MARGINAL_ROWS:,} states are listed.")
    return [NotePanel(warnings, "warning"), *panels] if warnings else panels


@lru_cache(maxsize=16)
def _run_inference_methods(
    graph: FactorGraph, damping: float
) -> tuple[dict[str, InferenceResult], list[str]]:
    """Return each method's result, and the names of the methods whose limits `graph` exceeds."""
    max_state_count = max(map(len, graph.variables.values()))
    iteration_cost = sum(
        max(factor.table.size, max_state_count) * len(factor.scope) ** 2 for factor in graph.factors.values()
    )
    max_iterations = max(1, min(MAX_ITERATIONS, MAX_OPERATIONS // (1 + iteration_cost)))

    def run_generalized_bp() -> InferenceResult:
        if len(graph.edges) > MAX_EDGES_FOR_REGIONS:
            raise TooLargeError(
                f"The loop search is limited to {MAX_EDGES_FOR_REGIONS} edges, got {len(graph.edges)}.",
                code="too-many-edges",
            )
        fixed_damping = damping if damping > DEFAULT_DAMPING else None
        return generalized(
            graph, None, fixed_damping, max_iterations, CONVERGENCE_TOLERANCE, limit=MAX_REGION_ENTRIES
        )

    methods: dict[str, Callable[[], InferenceResult]] = {
        "Exact": lambda: compute_exact_inference(graph),
        "Belief propagation": lambda: propagate(
            graph, "flooding", damping, max_iterations, CONVERGENCE_TOLERANCE, compiled=False
        ),
        "Generalized BP": run_generalized_bp,
    }
    results, skipped_methods = {}, []
    for name, method in methods.items():
        try:
            results[name] = method()
        except TooLargeError:
            skipped_methods.append(name)
    return results, skipped_methods


def _build_summary_row(name: str, result: InferenceResult, exact_result: InferenceResult | None) -> TableRow:
    if not result.converged:
        return TableRow([name, _format_outcome(result), "no answer", "no answer"])
    return TableRow(
        [name, _format_outcome(result), f"{result.log_z:z.4f}", _format_max_error(result, exact_result)]
    )


def _format_outcome(result: InferenceResult) -> str:
    if not isinstance(result, IterativeEstimate):
        return "exact"
    noun = "round" if result.iterations == 1 else "rounds"
    return f"{result.outcome}, {result.iterations} {noun}"


def _format_max_error(result: InferenceResult, exact_result: InferenceResult | None) -> str:
    if not exact_result:
        return "unknown"
    errors = (
        abs(probability - exact_result.marginals[variable][state])
        for variable, marginal in result.marginals.items()
        for state, probability in marginal.items()
    )
    return f"{max(errors):.4f}"
