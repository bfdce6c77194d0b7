"""The figure that plots the Bethe free energy of coupled bits, with the trajectory of BP on it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal, override

from pydantic import Field

from ....engine.bp.symmetric import CoupledBits, FixedPoint
from ....exercises.context import EvaluationContext, compute_exact_inference
from ....figures.base import ExportedModel, Figure, Scene, SceneFrame, State
from ....figures.exported_models import SPIN_VALUES
from ....figures.panels import NotePanel, Panel, Slider, TablePanel, TableRow
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series

MAX_COUPLING, MAX_FIELD, MIN_INITIAL_BELIEF = 1.0, 0.2, 0.01
MAX_ITERATIONS = 100
CONVERGENCE_TOLERANCE = 1e-5  # below the displayed precision of four decimals
UNSTABLE_POINT_TOLERANCE = 1e-12  # BP stays at an unstable point only if it starts exactly there

# The grid is denser near 0 and 1, where the minima lie at strong coupling.
BELIEF_GRID = [(1 - math.cos(math.pi * k / 80)) / 2 for k in range(81)]

Coupling = Annotated[float, Field(ge=-MAX_COUPLING, le=MAX_COUPLING)]
ExternalField = Annotated[float, Field(ge=-MAX_FIELD, le=MAX_FIELD)]
InitialBelief = Annotated[float, Field(ge=MIN_INITIAL_BELIEF, le=1 - MIN_INITIAL_BELIEF)]


class BetheCurveState(State):
    """The coupling, external field and initial belief. None selects the author's setting."""

    coupling: Coupling | None = None
    field: ExternalField | None = None
    start: InitialBelief | None = None


class BetheCurveFigure(Figure[BetheCurveState]):
    """The Bethe free energy of bits that are all coupled, over the belief that they share, with BP's path."""

    type: Literal["bethe-curve"] = "bethe-curve"
    bits: int = Field(4, ge=2, le=6)
    """The number of bits, from 2 to 6. Two make a tree, and three a single loop."""
    coupling: Coupling = 0.3
    """J at first, from −1 to 1. Every pair has the factor exp(J) if it agrees, and exp(−J) if it differs."""
    field: ExternalField = 0.02
    """h at first, from −0.2 to 0.2. Every bit has the factor exp(h) at 0, and exp(−h) at 1."""
    start: InitialBelief = 0.2
    """The belief in 0 from which belief propagation starts, from 0.01 to 0.99."""

    @override
    def build_scene(self, context: EvaluationContext, state: BetheCurveState) -> Scene:
        settings = self.model_copy(update=state.model_dump(exclude_none=True))
        model, plot, fixed_points = _build_energy_curve(self.bits, settings.coupling, settings.field)
        trajectory = _compute_trajectory(model, settings.start, fixed_points)
        table = _build_fixed_point_table(model, fixed_points)

        def build_frame(step: int) -> SceneFrame:
            trajectory_series = _build_plot_series("BP's path", model, trajectory[: step + 1], 0, "joined")
            frame_plot = replace(
                plot,
                x=plot.x._replace(marks=[ReferenceLine(trajectory[step], "BP")]),
                series=[*plot.series, trajectory_series],
            )
            status = f"Step {step}: $q = {trajectory[step]:.4f}$, at height ${trajectory_series.y[-1]:.4f}$"
            panels: list[Panel] = [frame_plot, table]
            if step == len(trajectory) - 1:
                panels.append(_build_outcome_note(trajectory, fixed_points))
            return SceneFrame(status, panels)

        return Scene(
            controls=[
                Slider(
                    "Coupling $J$", ("set", "coupling"), -MAX_COUPLING, MAX_COUPLING, 0.05, settings.coupling
                ),
                Slider("Field $h$", ("set", "field"), -MAX_FIELD, MAX_FIELD, 0.01, settings.field),
                Slider(
                    "Start $q$",
                    ("set", "start"),
                    MIN_INITIAL_BELIEF,
                    1 - MIN_INITIAL_BELIEF,
                    0.01,
                    settings.start,
                ),
            ],
            main_panels=[],
            step_count=len(trajectory) - 1,
            build_frame=build_frame,
            help=(
                "A step is one round of flooding. Along the curve, every bit has the belief (q, 1 − q), "
                "and every pair the belief of least free energy that agrees with it."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: BetheCurveState) -> ExportedModel:
        settings = self.model_copy(update=state.model_dump(exclude_none=True))
        graph = CoupledBits(self.bits, settings.coupling, settings.field).graph
        factors = {}
        for name in graph.factors:
            spins = graph.neighbors[name]
            constant = "J" if len(spins) > 1 else "h"
            factors[name] = {"over": list(spins), "formula": f"exp({constant} * {' * '.join(spins)})"}
        constants = {"J": settings.coupling, "h": settings.field}
        variables = dict.fromkeys(graph.variables, SPIN_VALUES)
        return ExportedModel({"constants": constants, "variables": variables, "factors": factors})


def _build_plot_series(
    name: str, model: CoupledBits, beliefs: Sequence[float], tint: int, style: Literal["points", "joined"]
) -> Series:
    return Series(name, beliefs, [model.compute_free_energy(q).value for q in beliefs], tint, style)


@lru_cache(maxsize=128)
def _build_energy_curve(
    bits: int, coupling: float, field: float
) -> tuple[CoupledBits, PlotPanel, list[FixedPoint]]:
    """Build the model, the plot of its Bethe free energy, and its fixed points."""
    model = CoupledBits(bits, coupling, field)
    fixed_points = model.find_fixed_points()
    plot = PlotPanel(
        f"The Bethe free energy of {bits} coupled bits",
        Axis("Belief q that a bit is 0", low=0, high=1),
        Axis("Nats"),
        [
            Series("Bethe", BELIEF_GRID, [model.compute_free_energy(q).value for q in BELIEF_GRID]),
            _build_plot_series(
                "Stable", model, [point.belief for point in fixed_points if point.is_stable], 2, "points"
            ),
            _build_plot_series(
                "Unstable",
                model,
                [point.belief for point in fixed_points if not point.is_stable],
                1,
                "points",
            ),
        ],
    )
    return model, plot, fixed_points


def _find_reached_point(belief: float, fixed_points: Sequence[FixedPoint]) -> FixedPoint | None:
    """Return the fixed point to which `belief` has converged, if any."""
    for point in fixed_points:
        tolerance = CONVERGENCE_TOLERANCE if point.is_stable else UNSTABLE_POINT_TOLERANCE
        if abs(point.belief - belief) < tolerance:
            return point
    return None


def _compute_trajectory(model: CoupledBits, start: float, fixed_points: Sequence[FixedPoint]) -> list[float]:
    trajectory = []
    for belief in model.iter_flooding_beliefs(start):
        trajectory.append(belief)
        if len(trajectory) > MAX_ITERATIONS or (
            len(trajectory) > 1 and _find_reached_point(belief, fixed_points)
        ):
            break
    return trajectory


def _build_fixed_point_table(model: CoupledBits, fixed_points: Sequence[FixedPoint]) -> TablePanel:
    exact = compute_exact_inference(model.graph)
    rows = [
        TableRow(
            [
                f"{'Stable' if point.is_stable else 'Unstable'} {'min' if point.is_minimum else 'max'}",
                f"${point.belief:.4f}$",
                f"${model.compute_free_energy(point.belief).value:.4f}$",
            ]
        )
        for point in fixed_points
    ]
    footer = TableRow(["Exact", f"${exact.marginals['x1']['0']:.4f}$", f"${-exact.log_z:.4f}$"])
    return TablePanel("Fixed points, and the exact answer", ["Kind", "$q$", "Free energy"], rows, [footer])


def _build_outcome_note(trajectory: Sequence[float], fixed_points: Sequence[FixedPoint]) -> NotePanel:
    if point := _find_reached_point(trajectory[-1], fixed_points):
        if point.is_stable:
            return NotePanel(["BP has settled where the curve is flat."], "good")
        return NotePanel(
            ["BP started exactly on an unstable fixed point. Move the start, and it leaves."], "warning"
        )
    if any(point.is_stable for point in fixed_points):
        return NotePanel(
            [f"BP has not settled after {MAX_ITERATIONS} rounds: the pull is too weak."], "warning"
        )
    return NotePanel(
        [f"BP has not settled after {MAX_ITERATIONS} rounds: the fixed point repels it."], "warning"
    )
