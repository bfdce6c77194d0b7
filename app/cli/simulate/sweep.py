"""A sweep of a link over noise levels, and the option that lists those levels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import click

lazy from ...telecom.link.monte_carlo import SimulatedLink

MAX_POINTS = 1000
MAX_POINT_MAGNITUDE = 100

# A dataclass reads its annotations, which would import NumPy for --help. An alias is evaluated lazily.
type LazyLink = SimulatedLink


@dataclass(frozen=True)
class SimulationSweep:
    """A link, the noise levels at which to simulate it, and their labels in the output."""

    link: LazyLink
    points: list[float]
    json_key: str = "ebn0_db"
    column_heading: str = "Eb/N0 (dB)"
    convert_to_ebn0: Callable[[float], float] | None = None  # for points on another scale
    symbol_link: LazyLink | None = None  # the same link, counting symbol errors instead of bit errors
    title: str = ""  # replaces n and k above the table


def make_points_option(name: str, description: str, *, required: bool = True) -> click.Option:
    """Make a repeatable option whose values are numbers or inclusive ranges, `START:STOP:STEP`."""
    return click.Option(
        [name],
        metavar="VALUE",
        multiple=True,
        required=required,
        callback=_parse_sweep_points,
        help=f"{description} Repeat it, or give START:STOP:STEP.",
    )


def _parse_sweep_points(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> list[float]:
    points = (point for text in texts for point in _parse_number_range(text))
    return list(dict.fromkeys(points))


def _parse_number_range(text: str) -> list[float]:
    """Expand a number or a range. Decimal arithmetic keeps steps such as 0.1 exact."""
    try:
        start, stop, step = map(Decimal, text.split(":") if ":" in text else (text, text, "1"))
        point_count = math.floor((stop - start) / step) + 1
    except ArithmeticError, ValueError:
        raise click.BadParameter(f"'{text}' is neither a number such as 1.5 nor START:STOP:STEP.") from None
    if point_count < 1:
        raise click.BadParameter(f"Steps of {step} from {start} never reach {stop}. Swap START and STOP.")
    if point_count > MAX_POINTS or max(abs(start), abs(stop)) > MAX_POINT_MAGNITUDE:
        raise click.BadParameter(
            f"'{text}' must give 1 to {MAX_POINTS} points between -{MAX_POINT_MAGNITUDE} and "
            f"{MAX_POINT_MAGNITUDE}."
        )
    return [float(start + index * step) for index in range(point_count)]
