"""The error-rate lab. Each request runs batches for a fixed time, and the counts are kept in the state."""

import time
from typing import Annotated, Literal, get_args, override

import numpy as np
from pydantic import Field, PrivateAttr

from ....common.errors import InputError, TooLargeError, error_path
from ....exercises.context import EvaluationContext
from ....exercises.variants import ParameterRange
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    State,
    build_state_select,
    update_state,
)
from ....figures.exported_links import export_link_frame
from ....figures.panels import Action, Button, Control, NotePanel, TablePanel, TableRow
from ....figures.plot import PlotPanel
from ....markup.notation import format_plain_number
from ....models.links.base import AnyLinkSettings, NoiseMeasure
from ....telecom.link.monte_carlo import ErrorCounts, StoppingCriteria
from .error_rates import (
    MEASURE_LABELS,
    ErrorMetric,
    ErrorRateCurve,
    build_error_rate_plot,
    build_x_axis,
    compute_capacity_limit,
)
from .jobs import LinkSet, SimulationJob, add_next_batch, are_counts_consistent, format_job_key

REQUEST_BUDGET_SECONDS = 0.25  # a request starts no new batch after this time
MAX_RUN_SECONDS = 30
MAX_POINTS = 30
MAX_LINKS = 12
POINT_BOUNDS_BY_MEASURE: dict[NoiseMeasure, tuple[float, float]] = {
    "ebn0": (-50, 100),
    "snr": (-50, 100),
    "crossover": (0, 0.5),
    "erasure": (0, 1),
}
DECIBEL_MEASURES = ("ebn0", "snr")
ERROR_METRICS: tuple[ErrorMetric, ...] = ("fer", "ber")
SIMULATE_ACTION = ("simulate",)

LabDisplayOption = Literal["fer", "ber", "uncoded", "shannon"]
Count = Annotated[int, Field(ge=0, le=10**18)]
# The fields of `ErrorCounts` in order, keyed by `format_job_key`, for the links of every channel.
CountsByPoint = Annotated[
    dict[str, tuple[Count, Count, Count, Count, Count]], Field(max_length=MAX_LINKS * MAX_POINTS)
]
LinkIndices = Annotated[tuple[int, ...], Field(max_length=MAX_LINKS)]


class LabState(State):
    """The student's selections, and the counts measured so far."""

    hidden: LinkIndices | None = None  # for the current channel; None shows the author's selection
    measure: NoiseMeasure | None = None
    frame_errors: int | None = Field(None, ge=1, le=10_000)
    seed: int = Field(0, ge=0, le=10**9)
    counts: CountsByPoint = Field(default_factory=dict)
    running: bool = False
    seconds: float = Field(0.0, ge=0)
    hidden_by_measure: dict[NoiseMeasure, LinkIndices] = Field(default_factory=dict)  # for the other channels
    previous_counts: CountsByPoint = Field(default_factory=dict)  # the run that "New noise" replaced


class LabFigure(Figure[LabState]):
    """Error rates measured while the student watches."""

    type: Literal["lab"] = "lab"
    links: list[AnyLinkSettings] = Field(min_length=1, max_length=MAX_LINKS)
    """The curves that the student can choose among."""
    points: ParameterRange | None = None
    """The points in dB, for links over Gaussian noise."""
    probabilities: ParameterRange | None = None
    """The points for links over flips or erasures."""
    crossovers: ParameterRange | None = None
    """The points for links over flips, in place of `probabilities`."""
    chosen: int = Field(4, ge=1)
    """How many of each channel's links are switched on at the start."""
    frame_errors: int = Field(30, ge=1, le=10_000)
    """End a point at this many frame errors."""
    max_frames: int = Field(100_000, ge=1, le=10**9)
    """Or at this many frames."""
    show: list[LabDisplayOption] = Field(default_factory=lambda: list(get_args(LabDisplayOption)))
    """The plots, and the references on them: uncoded BPSK, and the Shannon limit at each code's rate."""

    _links_by_context: dict[EvaluationContext, LinkSet] = PrivateAttr(default_factory=dict)

    def _get_links(self, context: EvaluationContext) -> LinkSet:
        if context not in self._links_by_context:
            links = []
            for index, settings in enumerate(self.links):
                with error_path("links", index):
                    links.append(settings.build_link(lambda name: context.get_model(name, "model")))
                self._list_points(settings.noise_measure)  # validates the range that this link needs
            self._links_by_context[context] = LinkSet(links)
        return self._links_by_context[context]

    def _list_points(self, measure: NoiseMeasure) -> list[float]:
        """Return the points of `measure` in ascending order, or raise `InputError` if they are invalid."""
        if measure in DECIBEL_MEASURES:
            key, values = "points", self.points
        elif measure == "crossover" and self.crossovers:
            key, values = "crossovers", self.crossovers
        else:
            key, values = "probabilities", self.probabilities
        if not values:
            raise InputError(f"Add `{key}: {{from: …, to: …, step: …}}` to the lab.", code="missing-points")
        if values.value_count > MAX_POINTS:
            raise TooLargeError(
                f"A lab has {MAX_POINTS} points at most, and `{key}` has {values.value_count:,}. "
                "Use a larger step.",
                code="too-many-points",
                key_path=(key,),
            )
        points = [values.get_value(index) for index in range(values.value_count)]
        low, high = POINT_BOUNDS_BY_MEASURE[measure]
        if not low <= points[0] <= points[-1] <= high:
            raise InputError(
                f"`{key}` must lie between {low} and {high}, got {points[0]:g} to {points[-1]:g}.",
                code="points-out-of-range",
                key_path=(key,),
            )
        return points

    def _get_measure(self, state: LabState) -> NoiseMeasure:
        return state.measure or self.links[0].noise_measure

    def _list_available_links(self, state: LabState) -> list[int]:
        """Return the indices of the links over the selected channel."""
        measure = self._get_measure(state)
        indices = [index for index, link in enumerate(self.links) if link.noise_measure == measure]
        if not indices:
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        return indices

    def _list_visible_links(self, state: LabState) -> list[int]:
        available = self._list_available_links(state)
        if state.hidden is None:
            return available[: self.chosen]
        return [index for index in available if index not in state.hidden]

    def _get_stopping_criteria(self, state: LabState) -> StoppingCriteria:
        return StoppingCriteria(state.frame_errors or self.frame_errors, self.max_frames)

    def _list_jobs(self, state: LabState, link_set: LinkSet) -> list[SimulationJob]:
        """Return the visible jobs point by point, from the noisiest, so that the curves grow together."""
        measure = self._get_measure(state)
        points = self._list_points(measure)
        jobs = []
        for point in points if measure in DECIBEL_MEASURES else reversed(points):
            for index in self._list_visible_links(state):
                counts = ErrorCounts(*state.counts.get(format_job_key(index, point), ()))
                if not are_counts_consistent(counts, link_set.links[index].k):
                    raise InputError(STALE_STATE_MESSAGE, code="stale-state")
                jobs.append(SimulationJob(index, point, counts))
        return jobs

    @override
    def is_simulation_action(self, action: Action) -> bool:
        return action == SIMULATE_ACTION

    @override
    def compile_kernels(self, context: EvaluationContext) -> None:
        for settings, link in zip(self.links, self._get_links(context).links, strict=True):
            link.simulate_errors(
                self._list_points(settings.noise_measure)[0],
                min(4, link.batch_size),
                np.random.default_rng(0),
            )

    @override
    def handle_action(
        self, context: EvaluationContext, state: LabState, step: int, action: Action
    ) -> ActionResult[LabState]:
        match action:
            case ("simulate",):
                return ActionResult(
                    self._run_batches(self._get_links(context), state) if state.running else state, 0
                )
            case ("start" | "stop" as verb,):
                return ActionResult(update_state(state, running=verb == "start", seconds=0), 0)
            case ("again",):
                return ActionResult(state if state.running else self._start_new_run(state), 0)
            case ("swap",):
                return ActionResult(self._swap_runs(state), 0)
            case ("toggle", index) if index in map(str, range(len(self.links))):
                visible = set(self._list_visible_links(state)) ^ {int(index)}
                hidden = [other for other in self._list_available_links(state) if other not in visible]
                return ActionResult(update_state(state, hidden=hidden), 0)
            case ("set", "frame_errors", value):
                return ActionResult(update_state(state, running=False, seconds=0, frame_errors=value), 0)
            case ("set", "measure", value):
                return ActionResult(self._switch_channel(state, value), 0)
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")

    def _switch_channel(self, state: LabState, measure: str) -> LabState:
        """Show the links of `measure`. Each channel keeps its counts and its selection of curves."""
        selections = {str(key): hidden for key, hidden in state.hidden_by_measure.items()}
        if state.hidden is not None:
            selections[self._get_measure(state)] = state.hidden
        hidden = selections.pop(measure, None)
        return update_state(
            state, running=False, seconds=0, measure=measure, hidden=hidden, hidden_by_measure=selections
        )

    def _get_visible_keys(self, state: LabState) -> list[str]:
        points = self._list_points(self._get_measure(state))
        return [format_job_key(index, point) for index in self._list_visible_links(state) for point in points]

    def _start_new_run(self, state: LabState) -> LabState:
        """Measure the visible curves with the next seed, and keep their counts as the previous run."""
        counts = dict(state.counts)
        replaced = {key: counts.pop(key) for key in self._get_visible_keys(state) if key in counts}
        return update_state(
            state,
            running=True,
            seconds=0,
            seed=state.seed + 1,
            counts=counts,
            previous_counts=state.previous_counts | replaced,
        )

    def _swap_runs(self, state: LabState) -> LabState:
        """Exchange `counts` and `previous_counts` at each visible point that has a previous run."""
        counts, previous_counts = dict(state.counts), dict(state.previous_counts)
        for key in self._get_visible_keys(state):
            if key in previous_counts:
                counts[key] = previous_counts[key]
                previous_counts[key] = state.counts.get(key, ErrorCounts())
        return update_state(state, running=False, seconds=0, counts=counts, previous_counts=previous_counts)

    def _run_batches(self, link_set: LinkSet, state: LabState) -> LabState:
        """Advance the unfinished jobs for about `REQUEST_BUDGET_SECONDS`."""
        start_time, criteria = time.monotonic(), self._get_stopping_criteria(state)
        deadline = start_time + REQUEST_BUDGET_SECONDS
        counts, has_pending_jobs = dict(state.counts), False
        for job in self._list_jobs(state, link_set):
            while not job.counts.meets_criteria(criteria) and time.monotonic() < deadline:
                job = add_next_batch(link_set, job, state.seed, criteria)
                counts[job.key] = job.counts
            has_pending_jobs |= not job.counts.meets_criteria(criteria)
        seconds = state.seconds + time.monotonic() - start_time
        running = has_pending_jobs and seconds < MAX_RUN_SECONDS
        return update_state(state, counts=counts, seconds=round(seconds, 2), running=running)

    @override
    def build_scene(self, context: EvaluationContext, state: LabState) -> Scene:
        link_set, measure = self._get_links(context), self._get_measure(state)
        criteria = self._get_stopping_criteria(state)
        jobs = self._list_jobs(state, link_set)
        pending_jobs = [job for job in jobs if not job.counts.meets_criteria(criteria)]
        measured_jobs = [job for job in jobs if job.counts.frames]
        limits = self._compute_shannon_limits(state, link_set)
        has_previous_run = any(job.key in state.previous_counts for job in jobs)
        return Scene(
            controls=[
                _build_run_button(state.running, bool(measured_jobs), bool(pending_jobs)),
                *self._build_selection_controls(state),
            ],
            extra_controls=[Button("Swap with the previous run", ("swap",))] if has_previous_run else [],
            main_panels=[
                self._build_progress_note(state, jobs, pending_jobs),
                *self._build_plots(state, link_set, measured_jobs, limits),
            ],
            detail_panels=[self._build_counts_table(measure, measured_jobs)] if measured_jobs else [],
            help=_format_help(measure, limits),
            polling_action=SIMULATE_ACTION if state.running else (),
        )

    def _compute_shannon_limits(self, state: LabState, link_set: LinkSet) -> dict[float, float]:
        """Map each Shannon limit that the plots show to its code rate."""
        if "shannon" not in self.show:
            return {}
        limits = {}
        for index in self._list_visible_links(state):
            rate = link_set.links[index].k / link_set.links[index].n
            limit = compute_capacity_limit(self._get_measure(state), rate)
            if limit is not None:
                limits[limit] = rate
        return limits

    def _build_selection_controls(self, state: LabState) -> list[Control]:
        controls: list[Control] = []
        channels = {
            str(link.noise_measure): MEASURE_LABELS[link.noise_measure].channel_label for link in self.links
        }
        if len(channels) > 1:
            controls.append(build_state_select("Channel", "measure", channels, self._get_measure(state)))
        targets = {str(count): str(count) for count in sorted({10, 30, 100, self.frame_errors})}
        target = self._get_stopping_criteria(state).frame_errors
        controls.append(build_state_select("Errors at each point", "frame_errors", targets, target))
        visible = self._list_visible_links(state)
        for index in self._list_available_links(state):
            label = self.links[index].name.replace("$", "")
            controls.append(Button(label, ("toggle", str(index)), pressed=index in visible))
        return controls

    def _build_plots(
        self,
        state: LabState,
        link_set: LinkSet,
        measured_jobs: list[SimulationJob],
        limits: dict[float, float],
    ) -> list[PlotPanel]:
        measure, available = self._get_measure(state), self._list_available_links(state)
        curves = [
            ErrorRateCurve(
                name=self.links[index].name,
                color_index=available.index(index),
                k=link_set.links[index].k,
                points=sorted((job.point, job.counts) for job in measured_jobs if job.link_index == index),
            )
            for index in self._list_visible_links(state)
        ]
        axis = build_x_axis(measure, self._list_points(measure), limits)
        uncoded = "uncoded" in self.show and measure == "ebn0"
        return [
            build_error_rate_plot(metric, axis, curves, uncoded)
            for metric in ERROR_METRICS
            if metric in self.show
        ]

    @override
    def export_model(self, context: EvaluationContext, state: LabState) -> ExportedModel:
        # Export the first visible link, at the middle point.
        link = self.links[(self._list_visible_links(state) or self._list_available_links(state))[0]]
        points = self._list_points(link.noise_measure)
        return export_link_frame(link, context.get_model, points[len(points) // 2], state.seed)

    def _build_progress_note(
        self, state: LabState, jobs: list[SimulationJob], pending_jobs: list[SimulationJob]
    ) -> NotePanel:
        frames = sum(job.counts.frames for job in jobs)
        summary = f"{len(jobs) - len(pending_jobs)} of {len(jobs)} points finished, {frames:,} frames sent."
        if state.running and pending_jobs:
            job = pending_jobs[0]
            target = self._get_stopping_criteria(state).frame_errors
            activity = (
                f"Now at {job.point:g}{MEASURE_LABELS[self._get_measure(state)].unit}: "
                f"{job.counts.frame_errors} of {target} frame errors."
            )
            return NotePanel([summary], activity=activity)
        if not jobs:
            summary = "Every curve is switched off. Choose at least one."
        elif pending_jobs and state.seconds >= MAX_RUN_SECONDS:
            summary += f" A run is limited to {MAX_RUN_SECONDS} seconds. Press Continue for more."
        elif not frames:
            summary = "Choose the curves, and press Start."
        return NotePanel([summary], aria_live=not state.running)

    def _build_counts_table(self, measure: NoiseMeasure, measured_jobs: list[SimulationJob]) -> TablePanel:
        rows = []
        for index, point, counts in sorted(measured_jobs):
            name = self.links[index].name.replace("$", "")
            totals = (counts.frames, counts.frame_errors, counts.bit_errors)
            cells = [name, format_plain_number(point), *(f"{total:,}" for total in totals)]
            rows.append(TableRow(cells, values=[name, point, *totals]))
        header = ["Curve", MEASURE_LABELS[measure].axis_label, "Frames", "Frame errors", "Bit errors"]
        return TablePanel("The counts", header, rows, collapsed=True)


def _build_run_button(is_running: bool, has_counts: bool, has_pending_jobs: bool) -> Button:
    if is_running:
        return Button("Stop", ("stop",), primary=True)
    if not has_counts:
        return Button("Start", ("start",), primary=True)
    if has_pending_jobs:
        return Button("Continue", ("start",), primary=True)
    return Button("New noise", ("again",), primary=True)


def _format_help(measure: NoiseMeasure, limits: dict[float, float]) -> str:
    sentences = ["Bars are 95% confidence intervals. A point with no errors is drawn as an upper bound."]
    for limit, rate in sorted(limits.items()):
        sentence = f"The Shannon limit at rate {rate:.3g} is {limit:g}{MEASURE_LABELS[measure].unit}."
        sentences.append(sentence.replace("-", "−"))
    return " ".join(sentences)
