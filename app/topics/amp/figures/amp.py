"""AMP on a sparse channel: the estimate at each iteration, and its error compared with state evolution."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Annotated, Literal, NamedTuple, Self, override

import numpy as np
from pydantic import Field

from ....engine.amp import RecoveryIterate, amp, compute_lasso_penalty, ista
from ....engine.graphs.discrete import Table
from ....engine.state_evolution import SparseModel, state_evolution
from ....exercises.context import EvaluationContext
from ....figures.base import ExportedModel, Figure, Scene, SceneFrame, State
from ....figures.exported_models import export_linear_model
from ....figures.panels import Button, NotePanel, Slider
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....markup.notation import format_number

TAP_COUNT = 500
MIN_MEASUREMENTS, MAX_MEASUREMENTS = 100, 400
MIN_ALPHA, MAX_ALPHA = 0.2, 3.0
SEED_COUNT = 10**6
MAX_PLOTTED_ITERATIONS = 30
MAX_FIXED_POINT_ITERATIONS = 300  # the fixed point gives ISTA its penalty
MAX_PLOTTED_ERROR_DB = 20
EXPORTED_TAP_COUNT = 10  # the playground computes a message for every edge

Alpha = Annotated[float, Field(ge=MIN_ALPHA, le=MAX_ALPHA)]
MeasurementCount = Annotated[int, Field(ge=MIN_MEASUREMENTS, le=MAX_MEASUREMENTS)]
Seed = Annotated[int, Field(ge=0, lt=SEED_COUNT)]


class AmpState(State):
    """The student's changes to the settings of the same names. None keeps the author's value."""

    alpha: Alpha | None = None
    measurements: MeasurementCount | None = None
    onsager: bool | None = None
    seed: Seed | None = None


class AmpFigure(Figure[AmpState]):
    """A sparse channel of 500 taps and AMP's estimate, beside its error, state evolution and ISTA."""

    type: Literal["amp"] = "amp"
    alpha: Alpha = 1.4
    """The threshold at first, as a multiple of the residual's root mean square, from 0.2 to 3."""
    measurements: MeasurementCount = 250
    """The number of measurements at first, from 100 to 400."""
    onsager: bool = True
    """Whether the Onsager term is on at first."""
    density: Annotated[float, Field(ge=0.02, le=0.5)] = 0.1
    """The probability that a tap is not zero, from 0.02 to 0.5."""
    noise_variance: Annotated[float, Field(ge=1e-6, le=1)] = 1e-4
    """The variance of the noise in each measurement, from 0.000001 to 1."""
    seed: Seed = 2
    """Chooses the first channel, matrix and noise."""

    def _apply_state(self, state: AmpState) -> Self:
        return self.model_copy(update=state.model_dump(exclude_none=True))

    @property
    def _sparse_model(self) -> SparseModel:
        return SparseModel(self.measurements / TAP_COUNT, self.density, self.noise_variance)

    @override
    def build_scene(self, context: EvaluationContext, state: AmpState) -> Scene:
        settings = self._apply_state(state)
        replay = settings._run_recovery()
        return Scene(
            controls=[
                Slider(r"Threshold $\alpha$", ("set", "alpha"), MIN_ALPHA, MAX_ALPHA, 0.1, settings.alpha),
                Slider(
                    "Measurements $M$",
                    ("set", "measurements"),
                    MIN_MEASUREMENTS,
                    MAX_MEASUREMENTS,
                    10,
                    settings.measurements,
                ),
                Button(
                    "Onsager term", ("set", "onsager", str(not settings.onsager)), pressed=settings.onsager
                ),
            ],
            main_panels=[],
            extra_controls=[Button("New channel", ("set", "seed", str((settings.seed + 1) % SEED_COUNT)))],
            step_count=len(replay.estimates) - 1,
            build_frame=replay.build_frame,
            help=(
                "A step is one iteration. "
                f"Of the {TAP_COUNT} taps, {np.count_nonzero(replay.signal)} are not zero, "
                "and zeros are not drawn. An error of 0 dB is the average power of a tap."
            ),
        )

    def _run_recovery(self) -> _AmpReplay:
        """Run AMP, state evolution and ISTA on one random instance."""
        instance = self._sparse_model.draw(TAP_COUNT, self.seed)
        run_amp = partial(amp, instance.matrix, instance.y, self.alpha, iterations=MAX_FIXED_POINT_ITERATIONS)
        onsager_iterates = list(run_amp())
        iterates = onsager_iterates if self.onsager else list(run_amp(onsager=False))
        estimates = [iterate.estimate for iterate in iterates[: MAX_PLOTTED_ITERATIONS + 1]]
        measured_errors = map(instance.error, estimates)
        predicted_errors = state_evolution(self._sparse_model, self.alpha, MAX_PLOTTED_ITERATIONS)
        curves = [
            Series("AMP" if self.onsager else "No Onsager term", *self._convert_errors(measured_errors)),
            Series("State evolution", *self._convert_errors(predicted_errors), 0, "dashed"),
        ]

        final_iterate = onsager_iterates[-1]
        penalty = compute_lasso_penalty(final_iterate.threshold, final_iterate.onsager)
        if final_iterate.status != "diverged" and penalty > 0:
            ista_iterates = ista(instance.matrix, instance.y, penalty, iterations=MAX_PLOTTED_ITERATIONS)
            ista_errors = [instance.error(iterate.estimate) for iterate in ista_iterates]
            curves.append(Series("ISTA", *self._convert_errors(ista_errors), 1))
            if self.onsager and final_iterate.status == "converged":
                ista_note = "ISTA is given the same penalty."
            else:
                ista_note = rf"ISTA is given $\lambda = {format_number(penalty, 3)}$, from where AMP ends."
        else:
            ista_note = "ISTA is left out, since AMP gives it no positive penalty to aim for."
        result_note = NotePanel(
            [f"{_describe_termination(iterates)} {ista_note}"],
            "warning" if iterates[-1].status == "diverged" else "plain",
        )
        return _AmpReplay(instance.signal, estimates, curves, result_note)

    def _convert_errors(self, errors: Iterable[float]) -> tuple[range, list[float]]:
        """Return the iteration numbers, and `errors` in dB relative to the average power of a tap."""
        errors_db = [10 * math.log10(error / self.density) if error else -math.inf for error in errors]
        return range(len(errors_db)), errors_db

    @override
    def export_model(self, context: EvaluationContext, state: AmpState) -> ExportedModel:
        settings = self._apply_state(state)
        instance = settings._sparse_model.draw(EXPORTED_TAP_COUNT, settings.seed)
        return ExportedModel(
            export_linear_model(instance.matrix, instance.y, self.noise_variance, self.density),
            f"A new channel of {EXPORTED_TAP_COUNT} taps and {len(instance.y)} measurements stands in for "
            f"the figure's {TAP_COUNT} and {settings.measurements}, and each tap's sparse prior is a "
            "Gaussian of the same variance.",
        )


class _AmpReplay(NamedTuple):
    """A finished run. Step k shows the estimate after k iterations."""

    signal: Table
    estimates: Sequence[Table]
    error_curves: Sequence[Series]  # in dB; the first is that of `estimates`
    result_note: NotePanel

    def build_frame(self, step: int) -> SceneFrame:
        estimate = self.estimates[step]
        gain_limit = max(math.ceil(np.abs(self.signal).max()), 1)
        error_db = self.error_curves[0].y[step]
        error = f"an error of ${error_db:.1f}$ dB" if math.isfinite(error_db) else "no error"
        status = f"Step {step}: {np.count_nonzero(estimate)} taps kept, with {error}."
        if clipped_count := np.count_nonzero(abs(estimate) > gain_limit):
            status += f" Off the scale: {clipped_count}."
        return SceneFrame(
            status,
            [self._build_taps_plot(estimate, gain_limit), self._build_error_plot(step), self.result_note],
        )

    def _build_taps_plot(self, estimate: Table, gain_limit: int) -> PlotPanel:
        true_support, support = np.flatnonzero(self.signal), np.flatnonzero(estimate)
        true_gains = self.signal[true_support]
        return PlotPanel(
            "The channel",
            Axis("Tap", low=0, high=TAP_COUNT, whole=True),
            Axis("Gain", low=-gain_limit, high=gain_limit),
            [
                Series("Estimate", (support + 1).tolist(), estimate[support].tolist(), "accent", "points"),
                Series(  # error bars that reach zero make a stem plot
                    "True",
                    (true_support + 1).tolist(),
                    true_gains.tolist(),
                    "soft",
                    "points",
                    low=np.minimum(true_gains, 0).tolist(),
                    high=np.maximum(true_gains, 0).tolist(),
                ),
            ],
        )

    def _build_error_plot(self, step: int) -> PlotPanel:
        max_error_db = max(error_db for curve in self.error_curves for error_db in curve.y)
        return PlotPanel(
            "Mean square error",
            Axis(
                "Iteration",
                low=0,
                high=MAX_PLOTTED_ITERATIONS,
                whole=True,
                marks=[ReferenceLine(step, "now")],
            ),
            Axis("Error (dB)", high=MAX_PLOTTED_ERROR_DB if max_error_db > MAX_PLOTTED_ERROR_DB else None),
            self.error_curves,
        )


def _describe_termination(iterates: Sequence[RecoveryIterate]) -> str:
    last, iteration_count = iterates[-1], len(iterates) - 1
    if last.status == "diverged":
        return f"This run diverges, and is stopped at iteration {iteration_count}."
    if last.status != "converged":
        return f"This run has not settled by iteration {iteration_count}."
    description = f"This run settles at iteration {iteration_count}"
    if last.onsager < 1 and last.threshold:
        description += rf", on the LASSO's answer for $\lambda = {format_number(last.penalty, 3)}$"
    return f"{description}."
