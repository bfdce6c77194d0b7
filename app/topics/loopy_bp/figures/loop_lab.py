"""The figure that plots loopy belief propagation as the coupling, damping and schedule change."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, get_args, override

from pydantic import Field

from ....common.errors import InputError, error_path, require_known_name
from ....engine.bp.history import IterationHistory, run_until_converged
from ....engine.bp.iteration import IterativeSchedule
from ....engine.bp.propagation import BeliefPropagation
from ....engine.bp.schedules import DEFAULT_STEPPED_ITERATIONS
from ....engine.convergence import STEPPED_TOLERANCE, compute_window_length
from ....engine.graphs.discrete import FactorGraph
from ....exercises.context import EvaluationContext, compute_exact_inference
from ....exercises.derivation_latex import format_assignment
from ....exercises.variants import ParameterRange
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    State,
    build_state_select,
)
from ....figures.panels import Control, NotePanel, Slider
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....markup.notation import format_symbol
from ....markup.settings import MAX_NAME_LENGTH, Name
from ....models.model import Model

MAX_ITERATIONS = 500
MAX_DAMPING = 0.95
DISPLAY_TOLERANCE = 5e-5  # smaller errors are invisible at four decimals

Damping = Annotated[float, Field(ge=0, le=MAX_DAMPING)]
LoopLabControlName = Literal["coupling", "damping", "schedule", "variable"]


class LoopLabState(State):
    """The values of the controls. None selects the author's setting."""

    coupling: float | None = None  # bounded by the figure's range
    damping: Damping | None = None
    schedule: IterativeSchedule | None = None
    variable: str | None = Field(None, max_length=MAX_NAME_LENGTH)


class LoopLabFigure(Figure[LoopLabState]):
    """One belief and the residual, round by round, with the verdict on how the run ended."""

    type: Literal["loop-lab"] = "loop-lab"
    model: Name
    """The model, from `models`."""
    coupling: Name
    """The constant of the model that the first slider sets. It starts at the model's own value."""
    span: ParameterRange = Field(alias="range")
    """That slider's ends and its step."""
    variable: Name | None = None
    """The variable whose belief is plotted. By default, the first that is not observed."""
    plotted: Name | None = Field(None, alias="state")
    """The state whose belief is plotted. By default, and for a variable without it, the first."""
    damping: Damping = 0.0
    """The share of its old value that a factor's message keeps at first, from 0 to 0.95."""
    schedule: IterativeSchedule = "flooding"
    """The order of the messages at first."""
    rounds: int = Field(DEFAULT_STEPPED_ITERATIONS, ge=12, le=MAX_ITERATIONS)
    """The most rounds, from 12 to 500. Fewer could not show an oscillation."""
    tolerance: float = Field(STEPPED_TOLERANCE, ge=1e-12, le=0.01)
    """The run has converged when the residual is within this times (1 − damping)."""
    controls: list[LoopLabControlName] = Field(default_factory=lambda: list(get_args(LoopLabControlName)))
    """The sliders and menus to offer. By default, all of them."""

    @override
    def build_scene(self, context: EvaluationContext, state: LoopLabState) -> Scene:
        model = context.get_model(self.model, "model")
        slider = self._build_coupling_slider(model, state.coupling)
        graph = self._build_graph(model, slider.value)
        damping = self.damping if state.damping is None else state.damping
        schedule = state.schedule or self.schedule
        name, state_index = self._select_plotted_entry(graph, state.variable)

        algorithm = BeliefPropagation(graph, normalize=True, damping=damping)
        with error_path("rounds"):
            history = run_until_converged(algorithm, schedule, self.rounds, self.tolerance)
        marginals = compute_exact_inference(graph).marginals
        value, exact = list(marginals[name].items())[state_index]
        beliefs = [
            float(algorithm.compute_belief(messages, name)[state_index]) for messages in history.message_maps
        ]

        controls: list[Control] = [
            slider,
            Slider("Damping", ("set", "damping"), 0, MAX_DAMPING, 0.05, damping),
            build_state_select(
                "Schedule",
                "schedule",
                {option: option.capitalize() for option in get_args(IterativeSchedule)},
                schedule,
            ),
            build_state_select(
                "Variable", "variable", {variable: variable for variable in graph.variables}, name
            ),
        ]
        event_latex = f"${format_assignment({name: value})}$"
        if history.outcome == "converged":
            note = _build_converged_note(
                event_latex, beliefs[-1], exact, _find_max_belief_error(algorithm, history, marginals)
            )
        else:
            note = _build_unconverged_note(event_latex, beliefs, exact, history)
        status = _format_figure_status(history)
        return Scene(
            controls=[control for control in controls if control.action[1] in self.controls],
            main_panels=self._build_plots(event_latex, beliefs, exact, history, damping),
            build_frame=lambda step: SceneFrame(status, [note]),
            help="Each change starts a new run, from messages of all ones.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: LoopLabState) -> ExportedModel:
        model = super().export_model(context, state).model
        if state.coupling is not None:
            model["constants"][self.coupling] = state.coupling
        return ExportedModel(model)

    def _build_coupling_slider(self, model: Model, selected: float | None) -> Slider:
        require_known_name(self.coupling, model.settings.constants, "constant", "coupling")
        low, high, step = (
            formula.evaluate_scalar() for formula in (self.span.start, self.span.to, self.span.step)
        )
        initial_value = model.settings.evaluate_constants({})[self.coupling]
        position = (initial_value - low) / step
        is_in_range = low < high and low <= initial_value <= high
        if not (is_in_range and math.isclose(position, round(position), abs_tol=1e-6)):
            raise InputError(
                f"The slider must have room to move, and stop at the model's own {self.coupling} = "
                f"{initial_value:g}. Change `from`, `to` or `step`.",
                code="invalid-slider-range",
                key_path=("range",),
            )
        for endpoint in (low, high):  # report an invalid endpoint when the lesson is checked
            self._build_graph(model, endpoint)
        if selected is not None and not low <= selected <= high:
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        label = f"Coupling ${format_symbol(self.coupling)}$"
        return Slider(
            label, ("set", "coupling"), low, high, step, initial_value if selected is None else selected
        )

    def _build_graph(self, model: Model, coupling: float) -> FactorGraph:
        try:
            graph = model.override_constants({self.coupling: coupling}).graph
            compute_exact_inference(graph)
        except InputError as error:
            raise InputError(
                f"The model fails at {self.coupling} = {coupling:g}. {error}",
                code="invalid-model-in-range",
                key_path=("range",),
            ) from None
        return graph

    def _select_plotted_entry(self, graph: FactorGraph, selected: str | None) -> tuple[str, int]:
        """Return the variable to plot, and the index of the plotted state."""
        default_variable = self.variable or min(graph.variables, key=graph.evidence.__contains__)
        require_known_name(default_variable, graph.variables, "variable", "variable")
        if self.plotted:
            with error_path("state"):
                graph.get_state_index(default_variable, self.plotted)
        name = require_known_name(selected or default_variable, graph.variables, "variable")
        states = graph.variables[name]
        return name, states.index(self.plotted) if self.plotted in states else 0

    def _build_plots(
        self, event_latex: str, beliefs: list[float], exact: float, history: IterationHistory, damping: float
    ) -> list[PlotPanel]:
        iteration_axis = Axis("Round", low=0, high=self.rounds, whole=True)
        iterations = range(len(beliefs))
        min_residual = 10.0 ** (math.floor(math.log10(self.tolerance * (1 - MAX_DAMPING))))
        threshold_line = ReferenceLine(self.tolerance * (1 - damping), "converged below here")
        return [
            PlotPanel(
                f"The belief that {event_latex}",
                iteration_axis,
                Axis("Probability", low=0, high=1),
                [
                    Series("Belief", iterations, beliefs),
                    Series("Exact", [0, self.rounds], [exact] * 2, 0, "dashed"),
                ],
            ),
            PlotPanel(
                "The largest change in a message",
                iteration_axis,
                Axis("Residual", log=True, low=min_residual, high=1, marks=[threshold_line]),
                [Series("Residual", iterations[1:], history.residuals)],
            ),
        ]


def _format_figure_status(history: IterationHistory) -> str:
    iteration_count = len(history.residuals)
    if history.outcome == "converged":
        return f"Converged in {iteration_count} {'round' if iteration_count == 1 else 'rounds'}"
    return f"{history.outcome.capitalize()} after {iteration_count} rounds"


class _BeliefError(NamedTuple):
    magnitude: float
    variable: str


def _find_max_belief_error(
    algorithm: BeliefPropagation, history: IterationHistory, marginals: Mapping[str, Mapping[str, float]]
) -> _BeliefError:
    """Find the largest error in any final belief. Errors equal to nine decimals count as ties."""
    errors = [
        _BeliefError(abs(float(belief) - exact), name)
        for name, marginal in marginals.items()
        for belief, exact in zip(
            algorithm.compute_belief(history.message_maps[-1], name), marginal.values(), strict=True
        )
    ]
    return max(errors, key=lambda error: round(error.magnitude, 9))


def _build_converged_note(
    event_latex: str, belief: float, exact: float, max_error: _BeliefError
) -> NotePanel:
    summary = f"The belief that {event_latex} settles at {belief:.4f}, and the exact marginal is {exact:.4f}."
    if max_error.magnitude < DISPLAY_TOLERANCE:
        return NotePanel([summary, "Every belief agrees with its marginal to four decimals."], "good")
    return NotePanel(
        [
            summary,
            f"The largest error in any belief is {max_error.magnitude:.4f}, "
            f"at ${format_symbol(max_error.variable)}$.",
        ],
        "warning",
    )


def _build_unconverged_note(
    event_latex: str, beliefs: list[float], exact: float, history: IterationHistory
) -> NotePanel:
    recent = beliefs[-compute_window_length(len(history.residuals)) :]
    summary = (
        f"In the last {len(recent)} rounds the belief that {event_latex} ranged from {min(recent):.4f} to "
        f"{max(recent):.4f}. The exact marginal is {exact:.4f}."
    )
    if history.outcome == "oscillating":
        return NotePanel([summary, "The messages keep moving, and get nowhere."], "warning")
    return NotePanel(
        [summary, "The messages were still changing. More rounds may or may not settle them."], "warning"
    )
