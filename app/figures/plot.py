"""The plot panel, with its data as JSON for the browser, as a table, and as CSV."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from ..markup.notation import format_plain_number
from .csv_export import CsvValue, format_csv
from .panels import Panel

PLOT_SIGNIFICANT_DIGITS = 6  # in the JSON and in the table


class ReferenceLine(NamedTuple):
    """A labeled line across the plot. One on the x axis also marks each curve's point at `position`."""

    position: float
    label: str


class Axis(NamedTuple):
    """One axis of a plot."""

    label: str  # plain text, including the unit
    log: bool = False
    low: float | None = None  # fixed limits keep the scale constant when the data change
    high: float | None = None
    whole: bool = False  # whether ticks are at integers only
    marks: Sequence[ReferenceLine] = ()


class Series(NamedTuple):
    """One curve. `tint` is 0 to 3, "accent" or "soft", and also selects the marker.

    `low` and `high` bound each point: as a shaded band along a line, or as error bars on points. The style
    "bound" draws upper bounds, as hollow triangles that point down. A non-finite value leaves a gap, and so
    does a non-positive `y` on a logarithmic axis.
    """

    name: str
    x: Sequence[float]
    y: Sequence[float]
    tint: int | Literal["accent", "soft"] = "accent"
    style: Literal["line", "dashed", "points", "joined", "bound"] = "line"
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class PlotPanel(Panel):
    """A two-dimensional plot of one or more series."""

    template: ClassVar[str] = "plot"

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]

    @property
    def legend(self) -> list[tuple[int, str]]:
        """The index and the name of each series. A single series has no legend, unless it is a bound."""
        if len(self.series) <= 1 and all(series.style != "bound" for series in self.series):
            return []
        return [
            (index, series.name) for index, series in enumerate(self.series) if series.name and len(series.x)
        ]

    @property
    def json(self) -> str:
        """The axes and the series, for the browser's renderer."""
        data = {
            "x": _serialize_axis(self.x),
            "y": _serialize_axis(self.y),
            "series": [_serialize_series(series) for series in self.series],
        }
        return json.dumps(data, separators=(",", ":"))

    @property
    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows of the data, rounded for display."""
        header, rows = self._tabulate_series()
        return header, [[_format_table_cell(value) for value in row] for row in rows]

    @property
    def csv(self) -> str:
        """The data table as CSV, at full precision."""
        header, rows = self._tabulate_series()
        return format_csv([header, *rows])

    def _tabulate_series(self) -> tuple[list[str], list[Sequence[CsvValue]]]:
        """Give a column to each series if they share their x values, and otherwise a row to each point."""
        has_bounds = any(len(series.low) for series in self.series)
        shares_x_values = len({tuple(series.x) for series in self.series}) == 1
        if shares_x_values and not has_bounds:
            header = [self.x.label, *(series.name for series in self.series)]
            columns = [self.series[0].x, *(series.y for series in self.series)]
            return header, list(zip(*columns, strict=True))
        header = ["Curve", self.x.label, self.y.label]
        if has_bounds:
            header += ["Low", "High"]
        rows: list[Sequence[CsvValue]] = []
        for series in self.series:
            columns = [values for values in (series.x, series.y, series.low, series.high) if len(values)]
            padding = [None] * (len(header) - 1 - len(columns))
            rows += [[series.name, *point, *padding] for point in zip(*columns, strict=True)]
        return header, rows


def _serialize_axis(axis: Axis) -> dict[str, object]:
    return {
        "label": axis.label,
        "log": axis.log,
        "low": axis.low,
        "high": axis.high,
        "whole": axis.whole,
        "marks": axis.marks,
    }


def _serialize_series(series: Series) -> dict[str, object]:
    return {
        "name": series.name,
        "x": _round_values(series.x),
        "y": _round_values(series.y),
        "tint": series.tint,
        "style": series.style,
        "low": _round_values(series.low),
        "high": _round_values(series.high),
    }


def _round_values(values: Sequence[float]) -> list[float | None]:
    """Round `values`, and replace the non-finite ones, which JSON cannot represent, with None."""
    return [
        float(f"{value:.{PLOT_SIGNIFICANT_DIGITS}g}") if math.isfinite(value) else None for value in values
    ]


def _format_table_cell(value: CsvValue) -> str:
    if isinstance(value, str):
        return value
    if value is None or not math.isfinite(value):
        return ""
    return format_plain_number(float(value), PLOT_SIGNIFICANT_DIGITS)
