"""The figure that plots the Gibbs free energy, energy and entropy against a trial belief."""

from functools import lru_cache
from typing import Annotated, Literal, override

from pydantic import Field

from ....common.errors import InputError, require_known_name
from ....engine.bp.free_energy import FreeEnergy, compute_gibbs_free_energy
from ....engine.bp.variational import compute_tilted_belief
from ....engine.graphs.discrete import FactorGraph
from ....exercises.context import EvaluationContext, compute_exact_inference
from ....figures.base import Figure, Scene, State
from ....figures.panels import NotePanel, Slider, TablePanel, TableRow
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....markup import notation
from ....markup.settings import Name

BELIEF_GRID = [k / 100 for k in range(101)]
DISPLAY_TOLERANCE = 5e-5  # a smaller gap is invisible at four decimals

BeliefProbability = Annotated[float, Field(ge=0, le=1)]


class FreeEnergyState(State):
    """The trial belief in the variable's first state. None selects the author's setting."""

    belief: BeliefProbability | None = None


class FreeEnergyFigure(Figure[FreeEnergyState]):
    """Energy, entropy and the Gibbs free energy, as curves over the belief in one variable's first state."""

    type: Literal["free-energy"] = "free-energy"
    model: Name
    """The model, from `models`. It may have 12 variables and 4,096 configurations at most."""
    variable: Name | None = None
    """The variable, of two states, whose belief the student sets. By default, the first."""
    start: BeliefProbability = 0.5
    """The belief in its first state at which the slider starts, from 0 to 1."""

    @override
    def build_scene(self, context: EvaluationContext, state: FreeEnergyState) -> Scene:
        graph = context.get_model(self.model, "model").graph
        name = require_known_name(
            self.variable or next(iter(graph.variables), ""), graph.variables, "variable", "variable"
        )
        if len(states := graph.variables[name]) != 2:
            raise InputError(
                f"One slider sets a belief over two states, and '{name}' has {len(states)}. "
                "Choose another `variable`.",
                code="binary-variable-required",
                key_path=("variable",),
            )
        probability = self.start if state.belief is None else state.belief
        current = _compute_trial_free_energy(graph, name, probability)
        minimum = -compute_exact_inference(graph).log_z
        gap = max(0.0, current.value - minimum)
        belief_latex = f"b_{{{notation.format_symbol(name)}}}({notation.format_state(states[0])})"
        conclusion = (
            "The gap has closed: this belief is the model's own distribution, to the precision shown."
            if gap < DISPLAY_TOLERANCE
            else rf"This belief shows that $\ln Z \ge {-current.value:z.4f}$. A better one would lower $F$."
        )
        help_text = ""
        if len(graph.variables) > 1:
            help_text = "Given this variable, the others follow the model exactly."
        return Scene(
            controls=[Slider(f"Trial belief ${belief_latex}$", ("set", "belief"), 0, 1, 0.01, probability)],
            main_panels=[
                _build_free_energy_plot(graph, name, probability, minimum),
                TablePanel(
                    f"At ${belief_latex} = {probability:g}$",
                    ["Quantity", "Nats"],
                    _build_table_rows(current, minimum, gap),
                ),
            ],
            detail_panels=[NotePanel([conclusion])],
            help=help_text,
        )


def _build_free_energy_plot(
    graph: FactorGraph, variable: str, probability: float, minimum: float
) -> PlotPanel:
    curve = _compute_free_energy_curve(graph, variable)
    return PlotPanel(
        "The Gibbs free energy",
        Axis(
            f"Belief that {variable} = {graph.variables[variable][0]}",
            low=0,
            high=1,
            marks=[ReferenceLine(probability, f"{probability:g}")],
        ),
        Axis("Nats"),
        [
            Series("−ln Z", BELIEF_GRID, [minimum] * len(BELIEF_GRID), "soft", "dashed"),
            Series("Energy U", BELIEF_GRID, [point.energy for point in curve], 0, "dashed"),
            Series("Minus entropy −H", BELIEF_GRID, [-point.entropy for point in curve], 1, "dashed"),
            Series("F = U − H", BELIEF_GRID, [point.value for point in curve]),
        ],
    )


def _build_table_rows(current: FreeEnergy, minimum: float, gap: float) -> list[TableRow]:
    quantities = {
        "Average energy $U$": current.energy,
        "Entropy $H$": current.entropy,
        "Free energy $F = U - H$": current.value,
        r"The floor $-\ln Z$": minimum,
        r"The gap $F + \ln Z$": gap,
    }
    return [
        TableRow([label, f"${value:z.4f}$"], highlighted=label.startswith("Free"))
        for label, value in quantities.items()
    ]


def _compute_trial_free_energy(graph: FactorGraph, variable: str, probability: float) -> FreeEnergy:
    return compute_gibbs_free_energy(
        graph, compute_tilted_belief(graph, variable, (probability, 1 - probability))
    )


@lru_cache(maxsize=32)
def _compute_free_energy_curve(graph: FactorGraph, variable: str) -> list[FreeEnergy]:
    return [_compute_trial_free_energy(graph, variable, probability) for probability in BELIEF_GRID]
