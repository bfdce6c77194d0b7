"""An EXIT chart with the decoding trajectory of one frame. The measurements are stored in the state."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self, override

import numpy as np
from pydantic import Field, PrivateAttr, model_validator

from ....common.errors import InputError, error_path
from ....exercises.context import EvaluationContext
from ....exercises.variants import ParameterRange
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    State,
    update_state,
)
from ....figures.exported_links import export_link_frame
from ....figures.panels import Action, Button, NotePanel, Panel, Slider, TablePanel, TableRow
from ....figures.plot import Axis, PlotPanel, Series
from ....models.links.base import AnyLinkSettings
from ....models.links.turbo import MAX_ITERATIONS, IterativeLinkSettings
from ....telecom.exit import find_curve_crossing, measure_trajectory, measure_transfer_curve
from ....telecom.turbo import IterativeLink

MEASURE_ACTION = ("measure",)
PRIOR_INFORMATION_GRID = (0.0, 0.025, *(k / 20 for k in range(1, 20)), 0.975, 0.99, 1.0)
OPEN_TUNNEL_THRESHOLD = 0.95  # the tunnel is open if the curves first cross above this information
FULL_TUNNEL_THRESHOLD = 0.995  # a crossing above this rounds to 1.00, and is not reported
MIN_EBN0_DB, MAX_EBN0_DB = -20, 40

Decibels = Annotated[float, Field(ge=MIN_EBN0_DB, le=MAX_EBN0_DB)]
Seed = Annotated[int, Field(ge=0, le=10**9)]
MutualInformation = Annotated[float, Field(ge=0, le=1)]
TransferCurveValues = Annotated[
    tuple[MutualInformation, ...],
    Field(min_length=len(PRIOR_INFORMATION_GRID), max_length=len(PRIOR_INFORMATION_GRID)),
]
# The information after a half-iteration, and its bit errors, or None for an equalizer.
StoredTrajectoryPoint = tuple[MutualInformation, Annotated[int, Field(ge=0, le=10**6)] | None]


class ExitMeasurementState(State):
    """Both stages' transfer curves on one frame's noise, and that frame's decoding trajectory."""

    ebn0: Decibels
    frame: Seed
    curves: tuple[TransferCurveValues, TransferCurveValues]
    corners: tuple[StoredTrajectoryPoint, ...] = Field(min_length=1, max_length=2 * MAX_ITERATIONS)


class ExitChartState(State):
    """The requested Eb/N0 and frame seed, and the latest measurement, which may be for earlier ones."""

    ebn0: Decibels | None = None  # nothing is measured until it is set
    frame: Seed = 0
    measured: ExitMeasurementState | None = None

    @property
    def needs_measurement(self) -> bool:
        """Whether the requested frame differs from the measured one."""
        if self.ebn0 is None:
            return False
        return self.measured is None or (self.measured.ebn0, self.measured.frame) != (self.ebn0, self.frame)


@lru_cache(maxsize=1024)
def _measure_frame_trajectory(link: IterativeLink, ebn0: float, seed: int) -> ExitMeasurementState:
    """Measure one frame. Its message and noise depend only on `seed`, so `ebn0` just scales the noise."""
    rng = np.random.default_rng(seed)
    transmission = link.transmit_frames(ebn0, 1, rng)
    first_curve, second_curve = (
        tuple(measure_transfer_curve(stage, transmission.shared_bits, PRIOR_INFORMATION_GRID, rng))
        for stage in transmission.stages
    )
    trajectory = []
    for information, error_count in measure_trajectory(link.decoder, transmission):
        trajectory.append((information, error_count))
        if error_count == 0:
            break
    return ExitMeasurementState(
        ebn0=ebn0, frame=seed, curves=(first_curve, second_curve), corners=tuple(trajectory)
    )


class ExitChartFigure(Figure[ExitChartState]):
    """Two stages' transfer curves, and one frame's decoding between them, half an iteration at a step."""

    type: Literal["exit-chart"] = "exit-chart"
    link: AnyLinkSettings
    """A link of the kind turbo or turbo-equalization, as in the lab. Its name is the chart's title."""
    points: ParameterRange
    """The slider's values of Eb/N0, in dB."""
    start: Decibels | None = None
    """Eb/N0 at first. By default, the least."""

    _cached_link: IterativeLink | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _validate_settings(self) -> Self:
        settings = self._link_settings
        if settings.decoder != "bcjr":
            raise InputError(
                f"The chart measures true LLRs, but `decoder` is {settings.decoder}. Use `decoder: bcjr`.",
                code="approximate-decoder",
                key_path=("link",),
            )
        if settings.scale != 1:
            raise InputError(
                f"The chart measures true LLRs, but `scale` is {settings.scale:g}. Remove `scale`.",
                code="scaled-llrs",
                key_path=("link",),
            )
        low, high = self._ebn0_bounds
        if not MIN_EBN0_DB <= low <= high <= MAX_EBN0_DB:
            raise InputError(
                f"`points` must lie between {MIN_EBN0_DB} and {MAX_EBN0_DB}, got {low:g} to {high:g}.",
                code="points-out-of-range",
                key_path=("points",),
            )
        if not low <= self._initial_ebn0 <= high:
            raise InputError(
                f"`start` must lie among the points, from {low:g} to {high:g}, got {self._initial_ebn0:g}.",
                code="start-out-of-range",
                key_path=("start",),
            )
        return self

    @property
    def _link_settings(self) -> IterativeLinkSettings:
        if not isinstance(self.link, IterativeLinkSettings):
            raise InputError(
                f"`kind` is {self.link.kind}. Use a link of the kind turbo or turbo-equalization.",
                code="wrong-link-kind",
                key_path=("link", "kind"),
            )
        return self.link

    @property
    def _ebn0_bounds(self) -> tuple[float, float]:
        return self.points.get_value(0), self.points.get_value(self.points.value_count - 1)

    @property
    def _initial_ebn0(self) -> float:
        return self.points.get_value(0) if self.start is None else self.start

    def _get_link(self, context: EvaluationContext) -> IterativeLink:
        with error_path("link"):
            self._cached_link = self._cached_link or self._link_settings.build_link(context.get_model)
        return self._cached_link

    @override
    def is_simulation_action(self, action: Action) -> bool:
        return action == MEASURE_ACTION

    @override
    def compile_kernels(self, context: EvaluationContext) -> None:
        self._get_link(context).simulate_errors(self._initial_ebn0, 1, np.random.default_rng(0))

    @override
    def handle_action(
        self, context: EvaluationContext, state: ExitChartState, step: int, action: Action
    ) -> ActionResult[ExitChartState]:
        match action:
            case ("send",) if state.ebn0 is None:
                return ActionResult(update_state(state, ebn0=self._initial_ebn0), 0)
            case ("send",):
                return ActionResult(update_state(state, frame=state.frame + 1), step)
            case ("measure",) if state.ebn0 is not None:
                measurement = _measure_frame_trajectory(self._get_link(context), state.ebn0, state.frame)
                return ActionResult(update_state(state, measured=measurement), step)
            case ("set", "ebn0", _) | ("reset",):
                return super().handle_action(context, state, step, action)
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")

    @override
    def build_scene(self, context: EvaluationContext, state: ExitChartState) -> Scene:
        view = _ExitChartView(
            self.link.name, self._link_settings.stage_names, self._get_link(context).k, state.measured
        )
        ebn0 = self._initial_ebn0 if state.ebn0 is None else state.ebn0
        return Scene(
            controls=[
                Slider(
                    "$E_b/N_0$ (dB)",
                    ("set", "ebn0"),
                    *self._ebn0_bounds,
                    self.points.step.evaluate_scalar(),
                    ebn0,
                ),
                Button(
                    "Another frame" if state.measured else "Send a frame",
                    ("send",),
                    primary=not state.measured,
                ),
            ],
            main_panels=[],
            step_count=len(state.measured.corners) if state.measured else None,
            build_frame=view.build_frame,
            polling_action=MEASURE_ACTION if state.needs_measurement else (),
            help=(
                "A step is half an iteration: one run of BCJR. "
                "The curves are measured on this frame's noise, "
                "with artificial Gaussian priors. The staircase is its real decoding."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: ExitChartState) -> ExportedModel:
        ebn0 = self._initial_ebn0 if state.ebn0 is None else state.ebn0
        return export_link_frame(self.link, context.get_model, ebn0, state.frame)


class _ExitChartView(NamedTuple):
    """The panels of one measurement. Step k shows the first k half-iterations."""

    title: str
    stage_names: tuple[str, str]
    information_bit_count: int
    measurement: ExitMeasurementState | None

    def build_frame(self, step: int) -> SceneFrame:
        if not self.measurement:
            empty_chart = self._build_chart(self.title, [Series("No gain", [0, 1], [0, 1], "soft", "dashed")])
            instructions = NotePanel(["Press Send a frame, or move the slider, to measure the curves."])
            return SceneFrame("", [empty_chart, self._build_error_plot((), 0), instructions])
        first_curve, second_curve = self.measurement.curves
        trajectory = self.measurement.corners[:step]
        ebn0_label = f"{self.measurement.ebn0:g} dB".replace("-", "−")
        series = [
            Series(self.stage_names[0], PRIOR_INFORMATION_GRID, first_curve, 0),
            Series(self.stage_names[1], second_curve, PRIOR_INFORMATION_GRID, 1),
            _build_exit_trajectory_series(trajectory),
        ]
        panels: list[Panel] = [
            self._build_chart(f"{self.title} at {ebn0_label}", series),
            self._build_error_plot(self.measurement.corners, step),
            _build_tunnel_note(self.measurement, step),
        ]
        if trajectory:
            panels.append(self._build_trajectory_table(trajectory))
        return SceneFrame(self._format_figure_status(trajectory), panels)

    def _build_chart(self, title: str, series: Sequence[Series]) -> PlotPanel:
        y_axis, x_axis = (
            Axis(f"Information from {_format_stage_reference(name)}", low=0, high=1)
            for name in self.stage_names
        )
        return PlotPanel(title, x_axis, y_axis, series)

    def _build_trajectory_table(self, trajectory: Sequence[StoredTrajectoryPoint]) -> TablePanel:
        rows = []
        for index, (information, error_count) in enumerate(trajectory):
            stage_name = self.stage_names[index % 2]
            errors = "" if error_count is None else f"{error_count:,}"
            cells = [str(index + 1), stage_name, f"{information:.3f}", errors]
            rows.append(TableRow(cells, values=[index + 1, stage_name, information, error_count]))
        header = ["Step", "Stage", "Information", "Bit errors"]
        return TablePanel("Every step so far", header, rows, collapsed=True)

    def _build_error_plot(self, trajectory: Sequence[StoredTrajectoryPoint], current_step: int) -> PlotPanel:
        """Plot the bit errors up to `current_step`, on fixed axes that fit the whole trajectory."""
        error_counts = {step: count for step, (_, count) in enumerate(trajectory, 1) if count is not None}
        max_count = max(error_counts.values(), default=self.information_bit_count // 10) or 1
        tick_unit = 10 ** (len(str(max_count)) - 1)
        steps = [step for step in error_counts if step <= current_step]
        return PlotPanel(
            "What the steps buy",
            Axis("Step", low=0, high=5 * math.ceil(len(trajectory) / 5) or 10, whole=True),
            Axis("Bit errors", low=0, high=tick_unit * (max_count // tick_unit + 1), whole=True),
            [Series("Bit errors", steps, [error_counts[step] for step in steps], "accent", "joined")],
        )

    def _format_figure_status(self, trajectory: Sequence[StoredTrajectoryPoint]) -> str:
        if not trajectory:
            return "Step 0: neither stage has spoken."
        information, error_count = trajectory[-1]
        stage = _format_stage_reference(self.stage_names[(len(trajectory) - 1) % 2])
        status = f"Step {len(trajectory)}: {stage} hands on ${information:.3f}$ bits."
        if error_count is not None:
            status += f" Bit errors left: {error_count:,} of {self.information_bit_count:,}."
        return status


def _build_exit_trajectory_series(trajectory: Sequence[StoredTrajectoryPoint]) -> Series:
    """Return the trajectory as a series. The first stage moves it up, and the second to the right."""
    x, y = [0.0], [0.0]
    for index, (information, _) in enumerate(trajectory):
        is_first_stage = index % 2 == 0
        x.append(x[-1] if is_first_stage else information)
        y.append(information if is_first_stage else y[-1])
    return Series("Staircase", x, y, "accent", "joined")


def _build_tunnel_note(measurement: ExitMeasurementState, step: int) -> NotePanel:
    """Say whether the tunnel is open and, at the last step, whether the frame was decoded."""
    crossing = find_curve_crossing(PRIOR_INFORMATION_GRID, *measurement.curves)
    if crossing <= OPEN_TUNNEL_THRESHOLD:
        tunnel = f"The tunnel is closed: the curves meet at {crossing:.2f} on the horizontal axis."
    elif crossing < FULL_TUNNEL_THRESHOLD:
        tunnel = f"The tunnel is open as far as {crossing:.2f}."
    else:
        tunnel = "The tunnel is open."
    if step < len(measurement.corners):
        return NotePanel([tunnel])
    _, final_error_count = measurement.corners[-1]
    if final_error_count:
        return NotePanel([f"{tunnel} The iterations are used up, and errors remain."], "warning")
    unit = "half-iterations" if step > 1 else "half-iteration"
    return NotePanel([f"{tunnel} Every bit is right after {step} {unit}."], "good")


def _format_stage_reference(stage_name: str) -> str:
    """Return a stage's name for use in a sentence: "decoder 1", but "the equalizer"."""
    return stage_name.lower() if stage_name[-1].isdigit() else f"the {stage_name.lower()}"
