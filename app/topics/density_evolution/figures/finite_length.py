"""The figure that compares finite-length codes on the erasure channel with their ensemble's threshold."""

from functools import lru_cache
from typing import Annotated, ClassVar, Literal, override

import numpy as np
from pydantic import Field

from ....common.errors import InputError, TooLargeError, error_path
from ....exercises.context import EvaluationContext
from ....figures.base import STALE_STATE_MESSAGE, ExportedModel, Figure, Scene, State, build_state_select
from ....figures.exported_models import export_short_code, simulate_all_zero_codeword
from ....figures.panels import Slider, TablePanel, TableRow
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....markup.notation import format_number
from ....markup.settings import Name
from ....models.ensemble import EnsembleModel
from ....telecom import constructions, density
from ....telecom.ensembles import Ensemble
from ....telecom.finite_length import count_frame_errors
from ....telecom.link.monte_carlo import ErrorCounts
from .noise_slider import NoiseSliderRange

FRAME_COUNT = 256
CODE_SAMPLE_COUNT = 5
MAX_TOTAL_EDGES = 40_000


class FiniteLengthState(State):
    """The erasure probability, and the seed (`draw`) of the random codes."""

    erasure: float | None = Field(None, gt=0, le=1)
    draw: int = Field(1, ge=1, le=CODE_SAMPLE_COUNT)


class FiniteLengthFigure(Figure[FiniteLengthState]):
    """The frames that peeling loses with random regular codes of several lengths, beside the threshold."""

    prefills_cache: ClassVar[bool] = True

    type: Literal["finite-length"] = "finite-length"
    model: Name
    """A regular model of `kind: ensemble`."""
    lengths: list[Annotated[int, Field(ge=8, le=MAX_TOTAL_EDGES // 2)]] = Field(
        default=[120, 840, 6000], min_length=1, max_length=4
    )
    """The number of bits in each code: up to four codes, with 40,000 edges in all."""

    @override
    def build_scene(self, context: EvaluationContext, state: FiniteLengthState) -> Scene:
        ensemble = EnsembleModel.require(context.get_model(self.model, "model")).ensemble
        if not (degrees := ensemble.regular_degrees):
            raise InputError(
                "This figure draws regular codes. Name an ensemble with `dv` and `dc`.",
                code="regular-ensemble-required",
                key_path=("model",),
            )
        dv, dc = degrees
        if sum(self.lengths) * dv > MAX_TOTAL_EDGES:
            raise TooLargeError(
                f"These codes are past the limit of {MAX_TOTAL_EDGES:,} edges in all. "
                "Choose shorter `lengths`.",
                code="too-many-edges",
                key_path=("lengths",),
            )
        noise_range = NoiseSliderRange.from_ensemble(ensemble, "bec")
        threshold = density.compute_threshold(ensemble, "bec")
        erasure = state.erasure or noise_range.initial_value
        erasures = noise_range.values
        if erasure not in erasures:
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        with error_path("lengths"):
            counts = {n: _simulate_code(n, dv, dc, state.draw, erasures) for n in sorted(self.lengths)}
        selected_counts = {n: row[erasures.index(erasure)] for n, row in counts.items()}
        return Scene(
            controls=[
                Slider(
                    r"Erasures $\varepsilon$",
                    ("set", "erasure"),
                    noise_range.low,
                    noise_range.high,
                    noise_range.step,
                    erasure,
                ),
                build_state_select(
                    "Codes",
                    "draw",
                    {str(k): f"Draw {k}" for k in range(1, CODE_SAMPLE_COUNT + 1)},
                    state.draw,
                ),
            ],
            main_panels=[
                _build_error_rate_plot(ensemble, noise_range, counts, erasure, threshold),
                _build_error_rate_table(selected_counts, erasure, threshold),
            ],
            help=(
                f"Each curve is one random code, peeled on {FRAME_COUNT} frames. "
                "A frame is lost if any bit stays erased. "
                "Bands are 95% intervals."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: FiniteLengthState) -> ExportedModel:
        ensemble = EnsembleModel.require(context.get_model(self.model)).ensemble
        rate = ensemble.design_rate
        degree_distribution = {round(ensemble.bit_degrees.mean_degree): 1.0}
        code, n = export_short_code(degree_distribution, 1 - rate, regular=True)
        erasure = state.erasure or NoiseSliderRange.from_ensemble(ensemble, "bec").initial_value
        llrs, channel_description = simulate_all_zero_codeword(n, "bec", erasure, rate, state.draw)
        relation = "from" if "regular" in code else "with degrees near those of"
        return ExportedModel(
            code | {"seed": state.draw, "llrs": llrs},
            f"One code of {n} bits {relation} the {ensemble} ensemble, with {channel_description}.",
        )


@lru_cache(maxsize=128)
def _simulate_code(n: int, dv: int, dc: int, seed: int, erasures: tuple[float, ...]) -> list[ErrorCounts]:
    """Count one random code's frame errors at each of `erasures`, using common random numbers."""
    code = constructions.regular(n, dv, dc, seed)
    uniform_samples = np.random.default_rng([seed, n]).random((n, FRAME_COUNT), np.float32)
    return [
        ErrorCounts(frames=FRAME_COUNT, frame_errors=error_count)
        for error_count in count_frame_errors(code, erasures, uniform_samples)
    ]


def _build_error_rate_plot(
    ensemble: Ensemble,
    noise_range: NoiseSliderRange,
    counts: dict[int, list[ErrorCounts]],
    erasure: float,
    threshold: float,
) -> PlotPanel:
    return PlotPanel(
        f"Frames lost by {ensemble} codes",
        Axis(
            "Erasure probability ε",
            low=noise_range.low,
            high=noise_range.high,
            marks=[ReferenceLine(erasure, f"ε = {erasure:g}")],
        ),
        Axis("Frame erasure rate", low=0, high=1),
        [
            *(
                _build_error_rate_series(n, noise_range.values, row, tint)
                for tint, (n, row) in enumerate(counts.items())
            ),
            Series(
                "Endless code",
                [noise_range.low, threshold, threshold, noise_range.high],
                [0, 0, 1, 1],
                "soft",
                "dashed",
            ),
        ],
    )


def _build_error_rate_table(
    selected_counts: dict[int, ErrorCounts], erasure: float, threshold: float
) -> TablePanel:
    return TablePanel(
        rf"At $\varepsilon = {erasure:g}$, with $\varepsilon^* = {format_number(threshold)}$",
        ["Bits $n$", "Frames lost", "Share"],
        [
            TableRow([f"{n:,}", f"{count.frame_errors} of {count.frames}", f"{count.fer:.2f}"])
            for n, count in selected_counts.items()
        ],
        [TableRow(["Endless", *(("none", "0") if erasure < threshold else ("all", "1"))])],
    )


def _build_error_rate_series(
    n: int, erasures: tuple[float, ...], counts: list[ErrorCounts], tint: int
) -> Series:
    low, high = zip(*(count.compute_fer_interval() for count in counts), strict=True)
    return Series(f"n = {n:,}", erasures, [count.fer for count in counts], tint, low=low, high=high)
