"""The `simulate ldpc` command."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ...common.errors import InputError
from .link_options import build_link, derive_click_option
from .runner import SimulationCommand
from .sweep import SimulationSweep, make_points_option
lazy from ...formats.code_files import load_code
lazy from ...models.code import CodeModel, CodeModelSettings
lazy from ...models.links.ldpc import LdpcLinkSettings


def _build_command_options() -> list[click.Option]:
    derive = partial(derive_click_option, LdpcLinkSettings)
    return [
        click.Option(
            ["--code", "code_path"],
            type=click.Path(path_type=Path),
            required=True,
            help="An alist, .qc, .mtx, .mat, .npy or .npz file, or rows of zeros and ones. "
            "It may be gzipped.",
        ),
        click.Option(
            ["--transpose/--no-transpose"],
            default=None,
            help="Whether to exchange the file's bits and checks. Required if it looks transposed.",
        ),
        derive("decoder"),
        derive("schedule"),
        derive("iterations", help="The most iterations."),
        derive("scale", show_default=False, help="Multiplies min-sum's messages."),
        derive("offset", show_default=False, help="Is taken off min-sum's messages."),
        derive("stop", "--stop/--no-stop", help="Stop as soon as the syndrome is zero."),
        derive("channel"),
        make_points_option("--ebn0", "Eb/N0 in dB, for awgn.", required=False),
        make_points_option("--probability", "Of a flip or an erasure, for bsc and bec.", required=False),
    ]


def _build_channel_noise_sweep(
    code_path: Path,
    transpose: bool | None,
    channel: str,
    ebn0: list[float],
    probability: list[float],
    **values: Any,
) -> SimulationSweep:
    points, inapplicable_points = (ebn0, probability) if channel == "awgn" else (probability, ebn0)
    if not points or inapplicable_points:
        raise InputError(
            "Give --ebn0 for the awgn channel, or --probability for bsc and bec.", code="wrong-noise-option"
        )
    code = load_code(code_path, transpose=transpose)
    code_model = CodeModel(CodeModelSettings.model_construct(), code, tanner_graph=None)
    link = build_link(LdpcLinkSettings, code_model, model=code_path.name, channel=channel, **values)
    if channel == "awgn":
        return SimulationSweep(link, points)
    return SimulationSweep(link, points, json_key="probability", column_heading="Probability")


COMMAND = SimulationCommand(
    "ldpc", "A parity-check code.", _build_command_options, _build_channel_noise_sweep
)
