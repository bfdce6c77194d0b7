"""The `simulate mimo` command."""

from dataclasses import replace
from functools import partial
from typing import Any

import click

from .link_options import build_link, derive_click_option
from .runner import SimulationCommand
from .sweep import SimulationSweep, make_points_option
lazy from ...models.links.mimo import MimoLinkSettings
lazy from ...telecom.mimo import MimoLink


def _build_command_options() -> list[click.Option]:
    derive = partial(derive_click_option, MimoLinkSettings)
    return [
        derive("tx", check_range=False, help="Transmit antennas."),
        derive("rx", check_range=False, help="Receive antennas."),
        derive("modulation"),
        derive("detector"),
        derive("iterations", check_range=False, help="For bp and ep.  [default: 20 and 10]"),
        derive("damping", help="The share of its old value that a message keeps.  [default: 0.5 and 0.9]"),
        make_points_option("--snr", "Nt·Es/N0 in dB: the SNR at each receive antenna."),
    ]


def _build_snr_sweep(modulation: str, snr: list[float], **values: Any) -> SimulationSweep:
    link: MimoLink = build_link(MimoLinkSettings, modulation=modulation, **values)
    return SimulationSweep(
        link,
        snr,
        json_key="snr_db",
        column_heading="SNR (dB)",
        convert_to_ebn0=link.snr_to_ebn0_db,
        symbol_link=replace(link, count_symbol_errors=True),
        title=f"{link.tx}x{link.rx} {modulation}, {link.detector.method}, {link.n} bits a channel use",
    )


COMMAND = SimulationCommand(
    "mimo",
    "Uncoded QAM between many antennas, with Rayleigh fading.",
    _build_command_options,
    _build_snr_sweep,
)
