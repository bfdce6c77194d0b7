"""Plots of measured error rates, with uncoded BPSK and the Shannon limit for reference."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, override

import numpy as np

from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....models.links.base import NoiseMeasure
from ....telecom.channels import compute_shannon_limit, compute_uncoded_ber
from ....telecom.density import compute_noise_limit
from ....telecom.link.monte_carlo import ErrorCounts

ErrorMetric = Literal["fer", "ber"]

CURVE_COLORS: tuple[Any, ...] = ("accent", 0, 1, 2, 3, "soft")
LIMIT_MARGIN_FRACTION = 0.04  # of the x axis, kept beyond a limit so that it does not lie on the frame
LABEL_WIDTH_FRACTION = 0.22  # of the x axis


class MeasureLabels(NamedTuple):
    """The labels of a noise measure in the channel menu, on the x axis, and after a value."""

    channel_label: str
    axis_label: str
    unit: str = ""


MEASURE_LABELS: dict[NoiseMeasure, MeasureLabels] = {
    "ebn0": MeasureLabels("Gaussian noise", "Eb/N0 (dB)", " dB"),
    "snr": MeasureLabels("Gaussian noise, by SNR", "SNR (dB)", " dB"),
    "crossover": MeasureLabels("Bit flips", "Crossover probability"),
    "erasure": MeasureLabels("Erasures", "Erasure probability"),
}


class ErrorRateCurve(NamedTuple):
    """One link's error counts at each measured point."""

    name: str
    color_index: int  # among all the channel's links, so that hiding one does not recolor the others
    k: int  # information bits in a frame
    points: Sequence[tuple[float, ErrorCounts]]

    def build_series(self, metric: ErrorMetric) -> list[Series]:
        """Return a series for the points with errors, and one of upper bounds if any point has none."""
        x, y, lows, highs = [], [], [], []
        bound_x, bound_y = [], []
        for point, counts in self.points:
            if metric == "fer":
                error_rate = counts.fer
                low, high = counts.compute_fer_interval()
            else:
                error_rate = counts.compute_ber(self.k)
                low, high = counts.compute_ber_interval(self.k)
            if error_rate:
                x.append(point)
                y.append(error_rate)
                lows.append(low)
                highs.append(high)
            else:
                bound_x.append(point)
                bound_y.append(high)
        tint = CURVE_COLORS[self.color_index % len(CURVE_COLORS)]
        series = [Series(self.name, x, y, tint, "joined", lows, highs)]
        if bound_x:
            series.append(Series(f"{self.name}: no errors, so below", bound_x, bound_y, tint, "bound"))
        return series


class ErrorRatePlotPanel(PlotPanel):
    """A plot whose legend lists every curve, even an empty one, and has one entry for all the bounds."""

    @property
    @override
    def legend(self) -> list[tuple[int, str]]:
        curves = [(index, series.name) for index, series in enumerate(self.series) if series.style != "bound"]
        bounds = [
            (index, "Upper bound") for index, series in enumerate(self.series) if series.style == "bound"
        ]
        return curves + bounds[:1]


@lru_cache(maxsize=256)
def compute_capacity_limit(measure: NoiseMeasure, rate: float) -> float | None:
    """Return the point at which the channel's capacity equals `rate`, or None for rate 1 or for SNR."""
    if rate >= 1 or measure == "snr":
        return None
    if measure == "ebn0":
        return round(compute_shannon_limit(rate), 2)
    return round(compute_noise_limit(rate, "bec" if measure == "erasure" else "bsc"), 3)


def build_x_axis(measure: NoiseMeasure, points: Sequence[float], limits: dict[float, float]) -> Axis:
    """Build an axis that covers `points` and marks `limits`, which maps each Shannon limit to its rate."""
    positions = [*points, *limits]
    span = max(positions) - min(positions) or 0.1
    margin = LIMIT_MARGIN_FRACTION * span
    low = min([*points, *(limit - margin for limit in limits)])
    high = max([*points, *(limit + margin for limit in limits)])
    # Ends at multiples of the tick spacing keep the ticks even.
    spacing = _choose_tick_spacing(span)
    low = math.floor(round(low / spacing, 6)) * spacing
    high = math.ceil(round(high / spacing, 6)) * spacing
    return Axis(
        MEASURE_LABELS[measure].axis_label,
        low=round(low, 9),
        high=round(max(high, low + spacing), 9),
        marks=_build_limit_lines(limits, LABEL_WIDTH_FRACTION * span),
    )


def _choose_tick_spacing(span: float) -> float:
    """Return 1, 2 or 5 times a power of ten, such that `span` holds a few ticks."""
    power_of_ten: float = 10 ** math.floor(math.log10(span / 4))
    if span > 12 * power_of_ten:
        return 5 * power_of_ten
    if span > 7 * power_of_ten:
        return 2 * power_of_ten
    return power_of_ten


def _build_limit_lines(limits: dict[float, float], label_width: float) -> list[ReferenceLine]:
    """Return a line for each limit. One within `label_width` of the previous label has no label."""
    lines = []
    last_label_position = -math.inf
    for position, rate in sorted(limits.items()):
        label = ""
        if position - last_label_position > label_width:
            label = "Shannon limit" if len(limits) == 1 else f"rate {rate:.2g}"
            last_label_position = position
        lines.append(ReferenceLine(position, label))
    return lines


def build_error_rate_plot(
    metric: ErrorMetric, axis: Axis, curves: Sequence[ErrorRateCurve], uncoded: bool
) -> PlotPanel:
    """Plot `curves` on a log scale. With `uncoded`, a plot of BER also shows uncoded BPSK."""
    all_series = [*curve.build_series(metric) for curve in curves]
    error_rates = [*series.y for series in all_series]
    min_error_rate = min([1e-3 if metric == "fer" else 1e-4, *error_rates])
    if uncoded and metric == "ber":
        x = np.linspace(axis.low or 0, axis.high or 0, 25).tolist()
        all_series.append(Series("Uncoded BPSK", x, list(map(compute_uncoded_ber, x)), "soft", "dashed"))
    return ErrorRatePlotPanel(
        "Frame error rate" if metric == "fer" else "Bit error rate",
        axis,
        Axis(metric.upper(), log=True, low=10.0 ** math.floor(math.log10(min_error_rate)), high=1),
        all_series,
    )
