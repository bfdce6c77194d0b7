"""A figure in which expectation-maximization estimates a channel from one frame, one iteration per step."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, Self, override

import numpy as np
from pydantic import Field, model_validator

from ....common.errors import InputError
from ....engine.graphs.discrete import Table
from ....exercises.context import EvaluationContext
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    State,
    build_state_select,
)
from ....figures.exported_models import SPIN_VALUES, format_likelihood_formula, round_to_significant_digits
from ....figures.panels import Button, NotePanel, Panel, Slider
from ....figures.plot import Axis, PlotPanel, Series
from ....markup.notation import format_number
from ....markup.settings import Title
from ....models.links.isi import ChannelTap
from ....telecom.channels import generate_random_bits, modulate_bpsk
from ....telecom.codes import Bits
from ....telecom.learning import EmIterate, expectation_maximization, run_e_step

MAX_CHANNEL_TAPS = 4
MAX_INITIAL_ESTIMATES = 8
MAX_PILOTS = 30
SEED_COUNT = 10**6
MIN_SNR_DB, MAX_SNR_DB = 0, 20
MIN_LARGEST_TAP = 0.01
MAX_INITIAL_TAP_RATIO = 100  # of an initial estimate's largest tap to the channel's
EXPORTED_SAMPLE_COUNT = 10  # after the pilots
CONVERGENCE_TOLERANCE = 0.01  # nats; a smaller increase in the log-likelihood counts as converged
LOG_LIKELIHOOD_TIE_TOLERANCE = 2.0  # nats; an estimate this close to the true channel fits equally well
LOG_LIKELIHOOD_AXIS_SPACING = 20

Snr = Annotated[float, Field(ge=MIN_SNR_DB, le=MAX_SNR_DB)]
PilotCount = Annotated[int, Field(ge=0, le=MAX_PILOTS)]
Seed = Annotated[int, Field(ge=0, lt=SEED_COUNT)]
Taps = Annotated[list[ChannelTap], Field(min_length=1, max_length=MAX_CHANNEL_TAPS)]


class SimulatedFrame(NamedTuple):
    """One frame through the true channel."""

    bits: Bits  # starts with the bits that fill the channel's memory before the first sample
    samples: Table
    noise_variance: float


class EmState(State):
    """The student's changes to the settings, and the index of the initial estimate. None keeps a setting."""

    snr: Snr | None = None
    pilots: PilotCount | None = None
    seed: Seed | None = None
    start: Annotated[int, Field(ge=0, lt=MAX_INITIAL_ESTIMATES)] = 0


class EmFigure(Figure[EmState]):
    """EM on an ISI channel: the log-likelihood, taps and bit errors after each iteration."""

    type: Literal["em"] = "em"
    taps: Taps
    """The true channel, of 1 to 4 taps. The first multiplies the newest symbol."""
    starts: dict[Title, Taps] = Field(min_length=1, max_length=MAX_INITIAL_ESTIMATES)
    """The menu of starting guesses: a name for each, and as many taps as the channel has."""
    snr: Snr = 10
    """The sum of the squared taps over the noise variance, in dB, at first. From 0 to 20."""
    pilots: PilotCount = 0
    """How many of the frame's first symbols the receiver knows, at first. At most 30."""
    length: int = Field(default=200, ge=50, le=400)
    """The samples in the frame."""
    iterations: int = Field(default=20, ge=1, le=40)
    """The iterations to run."""
    seed: Seed = 0
    """Chooses the first bits and noise."""

    @model_validator(mode="after")
    def _validate_taps(self) -> Self:
        largest_tap = max(map(abs, self.taps))
        if largest_tap < MIN_LARGEST_TAP:
            raise InputError(
                f"`taps` needs a tap of size {MIN_LARGEST_TAP} or more, but the largest is {largest_tap:g}.",
                code="taps-too-small",
                key_path=("taps",),
            )
        for name, initial_taps in self.starts.items():
            if len(initial_taps) != len(self.taps):
                raise InputError(
                    f"'{name}' has length {len(initial_taps)}. "
                    f"Give {len(self.taps)} taps, as many as in `taps`.",
                    code="tap-count-mismatch",
                    key_path=("starts", name),
                )
            largest_initial_tap = max(map(abs, initial_taps))
            if largest_initial_tap > MAX_INITIAL_TAP_RATIO * largest_tap:
                raise InputError(
                    f"'{name}' has a tap of size {largest_initial_tap:g}. Give taps at most "
                    f"{MAX_INITIAL_TAP_RATIO} times the size of the channel's largest.",
                    code="initial-taps-too-large",
                    key_path=("starts", name),
                )
        return self

    def _apply_state(self, state: EmState) -> Self:
        return self.model_copy(update=state.model_dump(exclude_none=True, exclude={"start"}))

    @override
    def build_scene(self, context: EvaluationContext, state: EmState) -> Scene:
        if state.start >= len(self.starts):
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        settings = self._apply_state(state)
        start_labels = {str(index): name for index, name in enumerate(self.starts)}
        initial_taps = list(self.starts.values())[state.start]
        return Scene(
            controls=[
                build_state_select("Start from", "start", start_labels, state.start),
                Slider("SNR in dB", ("set", "snr"), MIN_SNR_DB, MAX_SNR_DB, 1, settings.snr),
                Slider("Pilots", ("set", "pilots"), 0, MAX_PILOTS, 1, settings.pilots),
            ],
            extra_controls=[Button("New noise", ("set", "seed", str((settings.seed + 1) % SEED_COUNT)))],
            main_panels=[],
            step_count=self.iterations,
            build_frame=settings.run_em(initial_taps).build_frame,
            help=(
                "A step is one iteration. The SNR is the sum of the squared taps over the noise variance. "
                "The first guess of that variance is the samples’ mean square. New noise draws new bits too."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: EmState) -> ExportedModel:
        settings = self._apply_state(state)
        bits, samples, variance = settings._simulate_frame()
        memory = len(self.taps) - 1
        sample_count = settings.pilots + EXPORTED_SAMPLE_COUNT
        gains = {f"h{delay}": tap for delay, tap in enumerate(self.taps)}
        names = [f"a{t + 1}" for t in range(memory + sample_count)]
        factors = {}
        for t in range(sample_count):
            window = names[t : t + memory + 1]
            terms = [f"{gain} * {symbol}" for gain, symbol in zip(gains, reversed(window), strict=True)]
            factors[f"f{t + 1}"] = {"over": window, "formula": format_likelihood_formula(samples[t], terms)}
        pilots = {names[t]: int(bits[t]) for t in range(memory, memory + settings.pilots)}
        model = {
            "constants": gains | {"variance": round_to_significant_digits(variance)},
            "variables": dict.fromkeys(names, SPIN_VALUES),
            "factors": factors,
        }
        return ExportedModel(
            model | ({"observed": pilots} if pilots else {}) | {"layout": "tanner"},
            f"The E-step's graph for the first {sample_count} of the {self.length} samples, "
            "rounded to four digits, with the true taps and variance as its guess.",
        )

    def _simulate_frame(self) -> SimulatedFrame:
        rng, taps = np.random.default_rng(self.seed), np.array(self.taps)
        variance = float(taps @ taps) / 10 ** (self.snr / 10)
        bits = generate_random_bits((len(taps) - 1 + self.length,), rng)
        noise = math.sqrt(variance) * rng.standard_normal(self.length)
        return SimulatedFrame(bits, np.convolve(modulate_bpsk(bits), taps, "valid") + noise, variance)

    def run_em(self, initial_taps: list[float]) -> EmReplay:
        """Run EM from `initial_taps`, with the samples' mean square as the initial noise variance."""
        bits, samples, variance = self._simulate_frame()
        pilots, data_bits = np.split(bits[-self.length :].astype(np.float64), [self.pilots])
        power = float(np.mean(samples**2))
        return EmReplay(
            iterates=list(expectation_maximization(samples, initial_taps, power, pilots, self.iterations)),
            known_channel_iterate=run_e_step(samples, np.array(self.taps), variance, pilots),
            data_bits=data_bits,
        )


@dataclass(frozen=True)
class EmReplay:
    """A finished run of EM. Step k shows the estimate after k iterations."""

    iterates: list[EmIterate]
    known_channel_iterate: EmIterate  # an E-step with the true taps and variance
    data_bits: Table  # the bits after the pilots

    def count_bit_errors(self, iterate: EmIterate) -> int:
        """Count the wrong hard decisions. A soft symbol within rounding error of 0 is decided as bit 0."""
        decisions = iterate.soft_symbols[-len(self.data_bits) :] < -1e-9
        return int(np.count_nonzero(decisions != self.data_bits))

    def build_frame(self, step: int) -> SceneFrame:
        """Build the plots and notes for `step`."""
        iterate = self.iterates[step]
        status = (
            f"Step {step}: log-likelihood ${iterate.log_likelihood:.2f}$. "
            f"Bit errors: {self.count_bit_errors(iterate)} of {len(self.data_bits)}."
        )
        comparison = (
            f"The noise variance is put at ${format_number(iterate.variance, 3)}$, and is truly "
            f"${format_number(self.known_channel_iterate.variance, 3)}$. Bit errors with the true channel: "
            f"{self.count_bit_errors(self.known_channel_iterate)}."
        )
        panels: list[Panel] = [
            self._build_likelihood_plot(step),
            self._build_taps_plot(iterate),
            NotePanel([comparison]),
        ]
        if step == len(self.iterates) - 1:
            panels.append(self._build_result_note())
        return SceneFrame(status, panels)

    def _build_likelihood_plot(self, step: int) -> PlotPanel:
        log_likelihoods = [iterate.log_likelihood for iterate in self.iterates]
        reference = self.known_channel_iterate.log_likelihood
        steps = range(len(log_likelihoods))
        low = _round_down_with_margin(min(*log_likelihoods, reference), LOG_LIKELIHOOD_AXIS_SPACING)
        high = _round_up_with_margin(max(*log_likelihoods, reference), LOG_LIKELIHOOD_AXIS_SPACING)
        return PlotPanel(
            "Log-likelihood",
            Axis("Iteration", low=0, high=steps[-1], whole=True),
            Axis("Nats", low=low, high=high),
            [
                Series("Estimate", steps[: step + 1], log_likelihoods[: step + 1], "accent", "joined"),
                Series("True channel", [0, steps[-1]], [reference, reference], 0, "dashed"),
            ],
        )

    def _build_taps_plot(self, iterate: EmIterate) -> PlotPanel:
        max_gain = max(
            float(np.abs(other.taps).max()) for other in (*self.iterates, self.known_channel_iterate)
        )
        gain_limit = _round_up_with_margin(max_gain, 10 ** round(math.log10(max_gain)) / 2)
        delays = range(len(iterate.taps))
        return PlotPanel(
            "Taps",
            Axis("Delay", low=0, high=max(1, delays[-1]), whole=True),
            Axis("Gain", low=-gain_limit, high=gain_limit),
            [
                Series("Estimate", delays, iterate.taps.tolist(), "accent", "joined"),
                Series("True channel", delays, self.known_channel_iterate.taps.tolist(), 0, "points"),
            ],
        )

    def _build_result_note(self) -> NotePanel:
        *_, previous, last = self.iterates
        if last.log_likelihood - previous.log_likelihood > CONVERGENCE_TOLERANCE:
            return NotePanel(["The likelihood is still rising, so EM has not finished."])
        error_count, bit_count = self.count_bit_errors(last), len(self.data_bits)
        if not last.taps.round(9).any():
            warning = "With no taps every soft symbol is 0, and that gives no taps again. EM cannot start."
        elif last.log_likelihood < self.known_channel_iterate.log_likelihood - LOG_LIKELIHOOD_TIE_TOLERANCE:
            warning = "EM has stalled, though the true channel is likelier. This is not the highest peak."
        elif error_count > 0.75 * bit_count:
            warning = (
                "This fits about as well as the true channel, but its sign is wrong and the bits are "
                "inverted."
            )
        elif error_count > self.count_bit_errors(self.known_channel_iterate) + 0.1 * bit_count:
            warning = (
                "This fits about as well as the true channel, yet its bits are worse. The samples mislead it."
            )
        else:
            return NotePanel(["EM has settled, and detects about as well as if it knew the channel."], "good")
        return NotePanel([warning], "warning")


def _round_down_with_margin(value: float, spacing: float) -> float:
    """Return the largest multiple of `spacing` that is at least a tenth of `spacing` below `value`."""
    return spacing * math.floor(value / spacing - 0.1)


def _round_up_with_margin(value: float, spacing: float) -> float:
    return -_round_down_with_margin(-value, spacing)
