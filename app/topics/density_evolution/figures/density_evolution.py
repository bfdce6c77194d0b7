"""The figure that steps through density evolution: a staircase on the BEC, and LLR densities otherwise."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Annotated, ClassVar, Literal, override

import numpy as np
from pydantic import Field

from ....common.errors import InputError
from ....exercises.context import EvaluationContext
from ....figures.base import ExportedModel, Figure, Scene, SceneFrame, State, build_state_select, update_state
from ....figures.panels import NotePanel, Slider
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....markup.notation import format_number
from ....markup.settings import Name
from ....models.ensemble import EnsembleModel
from ....telecom import density, quantized
from ....telecom.channels import Channel
from ....telecom.density import DensityIterate, compute_bit_erasure, compute_check_erasure
from ....telecom.ensembles import Ensemble
from .noise_slider import NoiseSliderRange

MAX_ITERATIONS = 200
TARGET_ERROR_PROBABILITY = 1e-6  # a run ends below this
FIXED_POINT_RELATIVE_TOLERANCE = 1e-4  # or when the relative change per iteration is below this
MIN_PLOTTED_LLR, MAX_PLOTTED_LLR, MIN_DENSITY_AXIS_HEIGHT = -10, 20, 0.25

_CHANNEL_LABELS = {"bec": "Erasure (BEC)", "bsc": "Symmetric (BSC)", "awgn": "Gaussian (AWGN)"}
_NOISE_LABELS = {"bec": "Erasures", "bsc": "Crossover", "awgn": "Noise"}
_NOISE_SYMBOLS = {"bec": r"\varepsilon", "bsc": "p", "awgn": r"\sigma"}

NoiseLevel = Annotated[float, Field(gt=0, le=density.MAX_NOISE["awgn"])]


class DensityEvolutionState(State):
    """The channel, and a separate noise level for each. None selects the author's setting."""

    channel: Channel | None = None
    bec: NoiseLevel | None = None
    bsc: NoiseLevel | None = None
    awgn: NoiseLevel | None = None


class DensityEvolutionFigure(Figure[DensityEvolutionState]):
    """What each iteration does to the messages of an endlessly long code. The student sets the noise."""

    prefills_cache: ClassVar[bool] = True

    type: Literal["density-evolution"] = "density-evolution"
    model: Name
    """A model of `kind: ensemble`."""
    channel: Channel = "bec"
    """The channel at first."""
    noise: NoiseLevel | None = None
    """That channel's erasure probability, crossover probability or σ at first.

    By default, a little below the threshold.
    """

    @override
    def build_scene(self, context: EvaluationContext, state: DensityEvolutionState) -> Scene:
        ensemble = EnsembleModel.require(context.get_model(self.model, "model")).ensemble
        channel = state.channel or self.channel
        noise_range = NoiseSliderRange.from_ensemble(ensemble, channel)
        default_noise = self.noise if channel == self.channel else None
        noise = getattr(state, channel) or default_noise or noise_range.initial_value
        if not noise_range.low <= noise <= noise_range.high:
            message = (
                "For this ensemble and channel, "
                f"the slider runs from {noise_range.low:g} to {noise_range.high:g}. "
                "Choose a noise in that range."
            )
            raise InputError(message, code="noise-out-of-range", key_path=("noise",))
        iterates = _run_density_evolution(ensemble, channel, noise)
        slider_label = f"{_NOISE_LABELS[channel]} ${_NOISE_SYMBOLS[channel]}$"

        def build_frame(step: int) -> SceneFrame:
            plot = (
                _build_staircase_plot(ensemble, iterates[: step + 1], noise_range.high)
                if channel == "bec"
                else _build_density_plot(iterates, step)
            )
            notes = (
                [_build_outcome_note(ensemble, channel, noise, iterates)] if step == len(iterates) - 1 else []
            )
            status = _format_figure_status(channel, step, iterates[step].error_probability)
            return SceneFrame(
                f"Step {step}: {status}", [plot, _build_error_plot(channel, iterates, step), *notes]
            )

        return Scene(
            controls=[
                build_state_select("Channel", "channel", _CHANNEL_LABELS, channel),
                Slider(
                    slider_label, ("set", channel), noise_range.low, noise_range.high, noise_range.step, noise
                ),
            ],
            main_panels=[],
            step_count=len(iterates) - 1,
            build_frame=build_frame,
            help="A step is one iteration of flooding: every check sends, and then every bit.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: DensityEvolutionState) -> ExportedModel:
        noise = {self.channel: getattr(state, self.channel) or self.noise}
        current = update_state(state, channel=state.channel or self.channel, **noise)
        return super().export_model(context, state)._replace(state=current)


def _format_figure_status(channel: Channel, step: int, error_probability: float) -> str:
    if channel == "bec":
        return f"$x_{{{step}}} = {format_number(error_probability)}$ of the bits' messages are erased"
    if error_probability < TARGET_ERROR_PROBABILITY:  # quantization overstates so small a value
        return "under one in a million of the bits' messages have the wrong sign"
    return f"${format_number(error_probability, 3)}$ of the bits' messages have the wrong sign"


@lru_cache(maxsize=128)
def _run_density_evolution(ensemble: Ensemble, channel: Channel, noise: float) -> list[DensityIterate]:
    iterates: list[DensityIterate] = []
    is_above_threshold = noise >= density.compute_threshold(ensemble, channel)
    for iterate in islice(density.evolve_density(ensemble, channel, noise), MAX_ITERATIONS + 1):
        iterates.append(iterate)
        if len(iterates) > 1 and (
            iterate.error_probability < TARGET_ERROR_PROBABILITY
            or (is_above_threshold and _has_stalled(iterates))
        ):
            break
    return iterates


def _has_stalled(iterates: Sequence[DensityIterate]) -> bool:
    """Test over four iterations, since on the BSC the LLRs can grow for two before any sign changes."""
    return (
        len(iterates) > 4
        and iterates[-5].error_probability - iterates[-1].error_probability
        < 4 * FIXED_POINT_RELATIVE_TOLERANCE * iterates[-1].error_probability
    )


def _build_staircase_plot(ensemble: Ensemble, iterates: Sequence[DensityIterate], max_x: float) -> PlotPanel:
    erasure, grid = iterates[0].error_probability, np.linspace(0, 1, 61)
    corners = [(erasure, 1.0)]
    for iterate in iterates[1:]:
        x, _ = corners[-1]
        y = compute_check_erasure(ensemble, x)
        corners += [(x, y), (iterate.error_probability, y)]
    xs, ys = max_x * grid**2, 1 - (1 - grid) ** 2  # denser where each curve bends
    return PlotPanel(
        f"Erased messages in the {ensemble} ensemble",
        # Near the threshold the curves hide the staircase, so a reference line marks the current x.
        Axis("x, from bits", low=0, high=max_x, marks=[ReferenceLine(iterates[-1].error_probability, "now")]),
        Axis("y, from checks", low=0, high=1),
        [
            Series("Checks", xs.tolist(), compute_check_erasure(ensemble, xs).tolist(), 0, "dashed"),
            Series("Bits", compute_bit_erasure(ensemble, erasure, ys).tolist(), ys.tolist(), 1, "dashed"),
            Series("Decoder", [x for x, _ in corners], [y for _, y in corners]),
        ],
    )


def _build_density_plot(iterates: Sequence[DensityIterate], step: int) -> PlotPanel:
    is_plotted = (quantized.LLR_GRID >= MIN_PLOTTED_LLR) & (quantized.LLR_GRID <= MAX_PLOTTED_LLR)
    initial, current = (
        quantized.to_signed_density(iterate.density)
        for iterate in (iterates[0], iterates[step])
        if iterate.density is not None
    )
    llrs, heights = quantized.LLR_GRID[is_plotted].tolist(), current[is_plotted] / quantized.LLR_STEP
    tail_mass = 1 - current[quantized.LLR_GRID <= MAX_PLOTTED_LLR].sum()
    title = "The bits' messages"
    if tail_mass > 0.01:
        title += f", {tail_mass:.0%} of them beyond {MAX_PLOTTED_LLR}"
    return PlotPanel(
        title,
        Axis("LLR", low=MIN_PLOTTED_LLR, high=MAX_PLOTTED_LLR, marks=[ReferenceLine(0, "wrong | right")]),
        Axis("Density", low=0, high=max(MIN_DENSITY_AXIS_HEIGHT, math.ceil(4 * heights.max()) / 4)),
        [
            Series("Channel", llrs, (initial[is_plotted] / quantized.LLR_STEP).tolist(), "soft", "dashed"),
            Series(f"Step {step}", llrs, heights.tolist(), low=[0] * len(llrs), high=heights.tolist()),
        ],
    )


def _build_error_plot(channel: Channel, iterates: Sequence[DensityIterate], step: int) -> PlotPanel:
    name = "Erased" if channel == "bec" else "Wrong sign"
    return PlotPanel(
        f"{'Erasure' if channel == 'bec' else 'Error'} probability by iteration",
        Axis("Iteration", low=0, high=10 * math.ceil((len(iterates) - 1) / 10), whole=True),
        Axis(name, log=True, low=TARGET_ERROR_PROBABILITY, high=1),
        [
            Series(
                name,
                range(step + 1),
                [iterate.error_probability for iterate in iterates[: step + 1]],
                style="joined",
            )
        ],
    )


def _build_outcome_note(
    ensemble: Ensemble, channel: Channel, noise: float, iterates: Sequence[DensityIterate]
) -> NotePanel:
    threshold = density.compute_threshold(ensemble, channel)
    shannon_limit = density.compute_noise_limit(ensemble.design_rate, channel)
    iteration_count = len(iterates) - 1
    limits_text = (
        f"The threshold is ${_NOISE_SYMBOLS[channel]}^* = {format_number(threshold)}$. "
        f"The Shannon limit at rate {ensemble.design_rate:.3g} is ${format_number(shannon_limit)}$."
    )
    if noise < threshold:
        if iterates[-1].error_probability < TARGET_ERROR_PROBABILITY:
            return NotePanel(
                [f"Through: below one in a million at iteration {iteration_count}.", limits_text], "good"
            )
        return NotePanel(
            [f"Still falling after {iteration_count} iterations. It will reach zero in the end.", limits_text]
        )
    if _has_stalled(iterates):
        return NotePanel(
            [
                f"Stuck near ${format_number(iterates[-1].error_probability, 2)}$. "
                "More iterations will not help.",
                limits_text,
            ],
            "warning",
        )
    return NotePanel(
        [f"Still falling after {iteration_count} iterations, but it will stick before zero.", limits_text],
        "warning",
    )
