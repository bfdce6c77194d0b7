"""A fading channel, tracked pilot by pilot with the Kalman filter and smoother."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self, override

import numpy as np
from pydantic import Field

from ....engine.gaussian.density import FloatArray
from ....engine.kalman import KalmanSmootherResult, StateEstimates, kalman_smoother
from ....exercises.context import EvaluationContext
from ....figures.base import ExportedModel, Figure, Scene, SceneFrame, State, build_state_select
from ....figures.exported_models import round_to_significant_digits
from ....figures.panels import Button, NotePanel, Slider, TablePanel, TableRow
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....markup.notation import format_number
from ....telecom.fading import FadingChannel
from ..models import MISSING_SAMPLE_KEYWORD

PILOT_COUNT = 60
EXPORTED_PILOT_COUNT = 12  # received pilots in the exported model, besides the gap
SEED_COUNT = 10**6
MIN_DOPPLER, MAX_DOPPLER = 0.005, 0.1
MAX_SNR_DB = 30
MAX_GAP_LENGTH = 30

Doppler = Annotated[float, Field(ge=MIN_DOPPLER, le=MAX_DOPPLER)]
Snr = Annotated[int, Field(ge=0, le=MAX_SNR_DB)]
GapLength = Annotated[int, Field(ge=0, le=MAX_GAP_LENGTH)]
Seed = Annotated[int, Field(ge=0, lt=SEED_COUNT)]
EstimateSelection = Literal["filter", "smoother", "both"]
DopplerAssumption = Literal["true", "still", "slower", "faster"]

ESTIMATE_LABELS = {"filter": "Filter", "smoother": "Smoother", "both": "Both"}
ASSUMPTION_LABELS = {
    "true": "The true Doppler",
    "still": "No fading",
    "slower": "A quarter of it",
    "faster": "Four times it",
}
DOPPLER_SCALE_BY_ASSUMPTION = {"true": 1, "still": 0, "slower": 0.25, "faster": 4}


class TrackerState(State):
    """The student's changes to the settings of the same names. None keeps the author's value."""

    doppler: Doppler | None = None
    snr: Snr | None = None
    gap: GapLength | None = None
    seed: Seed | None = None
    show: EstimateSelection | None = None
    assume: DopplerAssumption | None = None


class TrackerFigure(Figure[TrackerState]):
    """A fading gain, its noisy pilots, and what the filter and the smoother make of those heard so far."""

    type: Literal["tracker"] = "tracker"
    doppler: Doppler = 0.04
    """The Doppler frequency times the time between pilots, from 0.005 to 0.1."""
    snr: Snr = 10
    """The gain's power over the noise variance, in whole dB from 0 to 30."""
    gap: GapLength = 0
    """How many pilots are missing from the middle of the 60, up to 30."""
    seed: Seed = 0
    """Chooses the channel and the noise."""
    show: EstimateSelection = "both"
    """Which estimates are drawn."""
    assume: DopplerAssumption = "true"
    """The receiver's Doppler: the `true` one, none (`still`), a quarter (`slower`) or four times
    (`faster`).
    """

    @override
    def build_scene(self, context: EvaluationContext, state: TrackerState) -> Scene:
        settings = self._apply_state(state)
        return Scene(
            main_panels=[],
            controls=[
                Slider(
                    "Doppler $f_D T$",
                    ("set", "doppler"),
                    MIN_DOPPLER,
                    MAX_DOPPLER,
                    MIN_DOPPLER,
                    settings.doppler,
                ),
                Slider("SNR in dB", ("set", "snr"), 0, MAX_SNR_DB, 1, settings.snr),
                Slider("Gap", ("set", "gap"), 0, MAX_GAP_LENGTH, 1, settings.gap),
                build_state_select("Show", "show", ESTIMATE_LABELS, settings.show),
                build_state_select("Receiver assumes", "assume", ASSUMPTION_LABELS, settings.assume),
            ],
            extra_controls=[
                Button("Another channel", ("set", "seed", str((settings.seed + 1) % SEED_COUNT))),
            ],
            step_count=PILOT_COUNT,
            build_frame=settings._simulate_run().build_frame,
            help="A band is two standard deviations each way. Ahead of the last pilot, it is a prediction.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: TrackerState) -> ExportedModel:
        settings = self._apply_state(state)
        run = settings._simulate_run()
        # The gain is stationary, so the window around the gap has the same prior as the first pilots.
        first_index = settings._gap_start - EXPORTED_PILOT_COUNT // 2 if settings.gap else 0
        samples = run.samples[first_index:][: settings.gap + EXPORTED_PILOT_COUNT]
        assumed_channel = run.assumed_channel
        model = {
            "kind": "state-space",
            "samples": [
                MISSING_SAMPLE_KEYWORD if np.isnan(sample) else sample
                for sample in round_to_significant_digits(samples)
            ],
            "mean": 0,
            "covariance": 1,
            "transition": assumed_channel.transition,
            "process_noise": assumed_channel.process_noise,
            "observation_noise": assumed_channel.noise_variance,
        }
        return ExportedModel(
            model,
            f"Only pilots {first_index + 1} to {first_index + len(samples)} of the {PILOT_COUNT}, "
            "rounded to four digits.",
        )

    def _apply_state(self, state: TrackerState) -> Self:
        return self.model_copy(update=state.model_dump(exclude_none=True))

    @property
    def _gap_start(self) -> int:
        return (PILOT_COUNT - self.gap) // 2

    def _simulate_run(self) -> _TrackingRun:
        channel = FadingChannel(self.doppler, self.snr)
        gains, samples = channel.sample_gains(PILOT_COUNT, self.seed)
        samples[self._gap_start :][: self.gap] = np.nan
        assumed_channel = channel._replace(doppler=self.doppler * DOPPLER_SCALE_BY_ASSUMPTION[self.assume])
        return _TrackingRun(gains, samples, assumed_channel, self.show)


@dataclass(frozen=True)
class _TrackingRun:
    """One realization of the channel. Step k shows the estimates from the first k pilots."""

    gains: FloatArray
    samples: FloatArray  # NaN in the gap
    assumed_channel: FadingChannel
    shown_estimates: EstimateSelection

    def build_frame(self, step: int) -> SceneFrame:
        received = np.where(np.arange(PILOT_COUNT) < step, self.samples, np.nan)
        result = kalman_smoother(self.assumed_channel.build_state_space(received), compiled=False)
        plot = self._build_plot(result, received, step)
        if step == 0:
            return SceneFrame("Step 0: no pilot yet.", [plot, self._build_model_note()])
        sample = received[step - 1]
        description = "no pilot" if np.isnan(sample) else f"the sample is ${format_number(sample, 3)}$"
        return SceneFrame(
            f"Step {step} of {PILOT_COUNT}: {description}.",
            [plot, self._build_update_note(result, step - 1), self._build_error_table(result, step)],
        )

    def _build_model_note(self) -> NotePanel:
        channel = self.assumed_channel
        a, Q, R = map(format_number, (channel.transition, channel.process_noise, channel.noise_variance))
        return NotePanel([f"The receiver takes $a = {a}$, $Q = {Q}$ and $R = {R}$."])

    def _build_plot(self, result: KalmanSmootherResult, received: FloatArray, step: int) -> PlotPanel:
        times, is_received = np.arange(1, PILOT_COUNT + 1), ~np.isnan(received)
        series = [
            Series("True gain", times.tolist(), self.gains.tolist(), "soft", "dashed"),
            Series("Samples", times[is_received].tolist(), received[is_received].tolist(), 2, "points"),
        ]
        if self.shown_estimates != "smoother":
            series.append(_build_estimate_series("Filter", result.filtered, 1, PILOT_COUNT))
        if self.shown_estimates != "filter":
            # After the last received pilot the two coincide, so only one of them is drawn there.
            point_count = step if self.shown_estimates == "both" else PILOT_COUNT
            series.append(_build_estimate_series("Smoother", result.smoothed, 0, point_count))
        values = np.concatenate([self.gains, self.samples, [-2, 2]])
        return PlotPanel(
            "The gain and its estimates",
            Axis(
                "Time t, in pilots", low=0, high=PILOT_COUNT, whole=True, marks=[ReferenceLine(step, "now")]
            ),
            Axis("Gain", low=np.floor(np.nanmin(values)), high=np.ceil(np.nanmax(values))),
            series,
        )

    def _build_update_note(self, result: KalmanSmootherResult, t: int) -> NotePanel:
        prediction = f"Predict: {_format_moments(result.predicted, t)}."
        if np.isnan(self.samples[t]):
            return NotePanel([prediction, "There is no sample, so the prediction stands."])
        kalman_gain = result.filtered.variance[t, 0] / self.assumed_channel.noise_variance  # K = P Cᵀ R⁻¹
        update = f"Update with $K = {format_number(kalman_gain, 3)}$: {_format_moments(result.filtered, t)}."
        return NotePanel([prediction, update])

    def _build_error_table(self, result: KalmanSmootherResult, step: int) -> TablePanel:
        def build_row(name: str, means: FloatArray, variances: FloatArray) -> TableRow:
            measured_error = np.mean((means[:step] - self.gains[:step]) ** 2)
            return TableRow([name, f"{measured_error:.4f}", f"{variances[:step].mean():.4f}"])

        rows = []
        # Samples give no estimate in a gap, so their score would cover only the easy steps.
        if not np.isnan(self.samples[:step]).any():
            noise_variances = np.full(PILOT_COUNT, self.assumed_channel.noise_variance)
            rows.append(build_row("Samples alone", self.samples, noise_variances))
        rows.append(build_row("Filter", result.filtered.mean[:, 0], result.filtered.variance[:, 0]))
        rows.append(build_row("Smoother", result.smoothed.mean[:, 0], result.smoothed.variance[:, 0]))
        return TablePanel("Mean squared error so far", ["Estimate", "Measured", "Claimed"], rows)


def _format_moments(estimates: StateEstimates, t: int) -> str:
    mean, variance = estimates.mean[t, 0], estimates.variance[t, 0]
    return f"mean ${format_number(mean, 3)}$, variance ${format_number(variance, 3)}$"


def _build_estimate_series(name: str, estimates: StateEstimates, tint: int, point_count: int) -> Series:
    """Return the first `point_count` means, with a band of two standard deviations on each side."""
    means = estimates.mean[:point_count, 0]
    half_widths = 2 * np.sqrt(estimates.variance[:point_count, 0])
    return Series(
        name,
        range(1, point_count + 1),
        means.tolist(),
        tint,
        low=(means - half_widths).tolist(),
        high=(means + half_widths).tolist(),
    )
