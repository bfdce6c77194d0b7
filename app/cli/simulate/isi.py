"""The `simulate isi` command."""

from functools import partial
from typing import Any

import click

from .link_options import build_link, derive_click_option
from .runner import SimulationCommand
from .sweep import SimulationSweep, make_points_option
lazy from ...models.links.isi import IsiLinkSettings


def _parse_taps(context: click.Context, option: click.Parameter, text: str) -> list[float]:
    try:
        return list(map(float, text.split(",") if "," in text else text.split()))
    except ValueError:
        raise click.BadParameter(f"'{text}' is not a list of numbers such as 0.407,0.815,0.407.") from None


def _build_command_options() -> list[click.Option]:
    derive = partial(derive_click_option, IsiLinkSettings)
    return [
        derive(
            "taps",
            metavar="H0,H1,...",
            callback=_parse_taps,
            help="The channel's real taps. The first multiplies the newest symbol.",
        ),
        derive("equalizer"),
        derive("length", "--length", "--bits", help="Bits in a frame."),
        derive("iterations", help="For bp and pairwise-bp."),
        derive("damping", show_default=False, help="The share of its old value that a message keeps."),
        make_points_option("--ebn0", "Eb/N0 in dB, where Eb is the sum of the squared taps."),
    ]


def _build_ebn0_sweep(ebn0: list[float], **values: Any) -> SimulationSweep:
    return SimulationSweep(build_link(IsiLinkSettings, **values), ebn0)


COMMAND = SimulationCommand(
    "isi", "Uncoded BPSK through a channel with echoes.", _build_command_options, _build_ebn0_sweep
)
