"""Density plots of Gaussian messages, and the editor of a linear factor."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from ...engine.gaussian.density import Gaussian, Moments, compute_normal_pdf
from ...engine.gaussian.graph import GaussianGraph
from ...exercises import gaussian_latex
from ...markup.notation import format_plain_number, format_symbol
from ..panels import Action, Control, NotePanel, Panel
from ..plot import Axis, PlotPanel, ReferenceLine, Series

DENSITY_Z_SCORES = np.linspace(-3.6, 3.6, 49)  # the sample points of a density, in standard deviations
SUBSCRIPT_TRANSLATION = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def format_moment_cells(moments: Moments) -> list[str]:
    """Format the mean and then the variance of each component."""
    cells = []
    for mean, variance in zip(moments.mean.tolist(), moments.variance.tolist(), strict=True):
        cells += (
            ["none", "infinite"] if np.isinf(variance) else [_format_moment(mean), _format_moment(variance)]
        )
    return cells


def _format_moment(value: float) -> str:
    if value == 0 or 0.001 <= abs(value) < 1e5:
        return f"{value + 0.0:.4f}"  # adding 0.0 turns −0.0 into 0.0
    return format_plain_number(value)


class DensityCurve(NamedTuple):
    """A scalar message to plot."""

    name: str
    message: Gaussian
    color: int | Literal["accent", "soft"]
    style: Literal["line", "dashed"] = "line"


def build_density_panels(title: str, variable: str, curves: Sequence[DensityCurve]) -> list[Panel]:
    """Plot `curves`, if any has a density. Zero variance gives a vertical line, and flat ones are omitted."""
    series, reference_lines = [], {}
    for curve in curves:
        if not curve.message.observations:
            continue
        mean, variance = curve.message.moments.mean.item(), curve.message.moments.variance.item()
        if variance:
            x = mean + DENSITY_Z_SCORES * variance**0.5
            density = compute_normal_pdf(x, mean, variance)
            series.append(Series(curve.name, x.tolist(), density.tolist(), curve.color, curve.style))
        else:
            reference_lines[mean] = ReferenceLine(mean, f"exactly {format_plain_number(mean)}")
    if not series:
        return []
    x_axis = Axis(f"Value of {format_unicode_subscripts(variable)}", marks=list(reference_lines.values()))
    return [PlotPanel(title, x_axis, Axis("Density", low=0), series)]


def format_unicode_subscripts(name: str) -> str:
    """Format a node's name for a canvas, which cannot display MathML.

    >>> print(*map(format_unicode_subscripts, ["x3", "f12", "tap2"]))
    x₃ f₁₂ tap2
    """
    return name.translate(SUBSCRIPT_TRANSLATION) if re.fullmatch(r"[^\W\d_][0-9]+", name) else name


class RelationField(NamedTuple):
    """A text field of a `RelationEditorPanel`."""

    label: str
    aria_label: str
    value: str


@dataclass(frozen=True)
class RelationEditorPanel(Panel):
    """A form for the gains, the value and the noise variance of a scalar linear factor."""

    template: ClassVar[str] = "relation"

    name: str
    description: str
    input_fields: Sequence[RelationField]
    action: Action
    controls: Sequence[Control]


def describe_relation(graph: GaussianGraph, name: str) -> str:
    """Describe the linear relation of the factor `name` in one sentence."""
    return f"${format_symbol(name)}$: {gaussian_latex.format_relation(graph.factors[name])}."


def build_gaussian_factor_editor(graph: GaussianGraph, name: str, controls: Sequence[Control]) -> Panel:
    """Build the editor of the factor `name`, or a read-only note if it involves vectors."""
    factor = graph.factors[name]
    if not factor.is_scalar:
        return NotePanel([describe_relation(graph, name)])
    parameters = [
        (f"Gain of ${format_symbol(variable)}$", f"Gain of {variable}", gain)
        for variable, gain in factor.gains.items()
    ]
    parameters += [("Value", "Value", factor.value), ("Noise variance", "Noise variance", factor.noise)]
    fields = [
        RelationField(label, aria_label, format_plain_number(value.item(), 12))
        for label, aria_label, value in parameters
    ]
    return RelationEditorPanel(name, describe_relation(graph, name), fields, ("table", name), controls)
