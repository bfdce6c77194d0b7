"""The figure that compares BP, generalized BP and exact inference on one spin glass."""

from functools import lru_cache
from typing import Annotated, Literal, override

import numpy as np
from pydantic import Field

from ....engine.convergence import COMPARISON_TOLERANCE, ConvergenceCriteria
from ....engine.exact.junction_tree import JunctionTree
from ....engine.generalized_bp.parent_to_child import DEFAULT_DAMPING, ParentToChildSolver
from ....engine.graphs.discrete import Factor, Table
from ....engine.regions import bethe_regions, short_loops
from ....engine.results import RegionEstimate
from ....engine.spin_glass import compute_magnetizations, spin_glass
from ....exercises.context import EvaluationContext
from ....figures import exported_models
from ....figures.base import ExportedModel, Figure, Scene, State
from ....figures.grid import GridCell, GridPanel
from ....figures.panels import Button, NotePanel, Slider, TablePanel, TableRow
from ....markup.notation import format_number, format_plain_number
from ....models.serialization import YamlData

MAX_LATTICE_SIZE, MIN_TEMPERATURE, MAX_TEMPERATURE, SEED_COUNT = 10, 0.5, 3.0, 10**6
CONVERGENCE_CRITERIA = ConvergenceCriteria(DEFAULT_DAMPING, tolerance=COMPARISON_TOLERANCE)
CELL_SIZE_PIXELS = 14

Temperature = Annotated[float, Field(ge=MIN_TEMPERATURE, le=MAX_TEMPERATURE)]
Seed = Annotated[int, Field(ge=0, lt=SEED_COUNT)]


class SpinGlassState(State):
    """The temperature, and the seed of the couplings. None selects the author's setting."""

    temperature: Temperature | None = None
    seed: Seed | None = None


class SpinGlassFigure(Figure[SpinGlassState]):
    """Maps of a spin glass's magnetization by BP, generalized BP and exact inference, and of the errors."""

    type: Literal["spin-glass"] = "spin-glass"
    size: Annotated[int, Field(ge=3, le=MAX_LATTICE_SIZE)] = MAX_LATTICE_SIZE
    """The number of spins along each side, from 3 to 10."""
    temperature: Temperature = 1.0
    """T at first, from 0.5 to 3. It divides every coupling and field."""
    seed: Seed = 3
    """Chooses the first couplings and fields."""

    @override
    def build_scene(self, context: EvaluationContext, state: SpinGlassState) -> Scene:
        settings = self.model_copy(update=state.model_dump(exclude_none=True))
        graph = spin_glass(self.size, settings.seed, settings.temperature)
        exact = compute_magnetizations(JunctionTree(graph).infer())
        results = {
            name: solver.infer(graph, CONVERGENCE_CRITERIA)
            for name, solver in _build_solvers(self.size).items()
        }
        estimates = {name: compute_magnetizations(result) for name, result in results.items()}
        errors = [abs(values - exact) for values in estimates.values()]
        max_error = max(error.max() for error in errors)
        magnetization_maps = [
            self._build_heat_map(name, magnetizations, 1, "signed", ("$-1$", "$+1$"))
            for name, magnetizations in (estimates | {"Exact": exact}).items()
        ]
        legend = ("$0$", f"${format_number(max_error, 2)}$")
        error_maps = [
            self._build_heat_map(name, error, max_error, "ink", legend)
            for name, error in zip(("BP error", "Generalized error"), errors, strict=True)
        ]
        return Scene(
            controls=[
                Slider(
                    "Temperature $T$",
                    ("set", "temperature"),
                    MIN_TEMPERATURE,
                    MAX_TEMPERATURE,
                    0.1,
                    settings.temperature,
                ),
                Button("New glass", ("set", "seed", str((settings.seed + 1) % SEED_COUNT))),
            ],
            main_panels=[*magnetization_maps, *error_maps],
            detail_panels=[_build_summary_table(results, errors), *_build_convergence_warnings(results)],
            help=(
                f"Seed {settings.seed}. A cell is one spin, and its magnetization is p(+1) − p(−1). "
                "The two error maps share one scale. "
                "Generalized BP's large regions are the squares of four spins."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: SpinGlassState) -> ExportedModel:
        settings = self.model_copy(update=state.model_dump(exclude_none=True))

        def dump_factor(factor: Factor) -> YamlData:
            """Dump `factor` as a formula. At T = 1, its all +1 entry is exp(coupling) or exp(field)."""
            strength = exported_models.round_to_significant_digits(np.log(factor.table.flat[0]))
            return {"formula": f"exp({strength} * {' * '.join(factor.scope)} / T)"}

        model = exported_models.export_lattice_corner(
            spin_glass(self.size, settings.seed), self.size, ["+1", "-1"], dump_factor
        )
        exported_size = exported_models.MAX_EXPORTED_LATTICE_SIZE
        extent = (
            f"Only the top left {exported_size} by {exported_size} spins"
            if self.size > exported_size
            else "The whole glass"
        )
        return ExportedModel(
            {"constants": {"T": settings.temperature}} | model,
            f"{extent}, with couplings and fields rounded to four digits.",
        )

    def _build_heat_map(
        self,
        caption: str,
        values: Table,
        max_value: float,
        scale: Literal["ink", "signed"],
        legend: tuple[str, str],
    ) -> GridPanel:
        rows = np.reshape(values, (self.size, self.size)).tolist()
        cells = [
            [GridCell(format_plain_number(value, 3), intensity=value / (max_value or 1)) for value in row]
            for row in rows
        ]
        return GridPanel(caption, cells, scale, legend, CELL_SIZE_PIXELS)


@lru_cache(MAX_LATTICE_SIZE)
def _build_solvers(size: int) -> dict[str, ParentToChildSolver]:
    """Build both solvers. On Bethe regions, the parent-to-child rule is ordinary BP."""
    graph = spin_glass(size, 0)
    return {
        "BP": ParentToChildSolver(graph, bethe_regions(graph)),
        "Generalized BP": ParentToChildSolver(graph, short_loops(graph)),
    }


def _build_summary_table(results: dict[str, RegionEstimate], errors: list[Table]) -> TablePanel:
    return TablePanel(
        "Against the exact magnetization",
        ["Method", *results],
        [
            TableRow(["Verdict", *(result.outcome for result in results.values())]),
            TableRow(["Rounds", *(str(result.iterations) for result in results.values())]),
            TableRow(["Mean error", *(f"${format_number(error.mean(), 2)}$" for error in errors)]),
            TableRow(["Worst error", *(f"${format_number(error.max(), 2)}$" for error in errors)]),
        ],
    )


def _build_convergence_warnings(results: dict[str, RegionEstimate]) -> list[NotePanel]:
    return [
        NotePanel(
            [f"{name} did not converge, so its maps show only where its last round left it."], "warning"
        )
        for name, result in results.items()
        if not result.converged
    ]
