"""The `simulate convolutional` command."""

from functools import partial
from typing import Any

import click

from .link_options import build_link, derive_click_option, split_comma_list
from .runner import SimulationCommand
from .sweep import SimulationSweep, make_points_option
lazy from ...models.links.convolutional import ConvolutionalLinkSettings


def _build_command_options() -> list[click.Option]:
    derive = partial(derive_click_option, ConvolutionalLinkSettings)
    return [
        derive("generators", default="171,133", help="In octal, with commas between."),
        derive("recursive", help="Recursive and systematic. The first generator is the feedback."),
        derive("terminated", "--terminated/--unterminated", help="End each frame in state 0."),
        derive("bits", check_range=False, help="The information bits in a frame."),
        derive("decoder"),
        make_points_option("--ebn0", "Eb/N0 in dB."),
    ]


def _build_ebn0_sweep(generators: str, recursive: bool, ebn0: list[float], **values: Any) -> SimulationSweep:
    octal_generators = split_comma_list(generators)
    link = build_link(ConvolutionalLinkSettings, generators=octal_generators, recursive=recursive, **values)
    if not recursive and _is_catastrophic_code([int(generator, 8) for generator in octal_generators]):
        click.echo(
            "Warning: this code is catastrophic. A few channel errors can spoil any number of bits.", err=True
        )
    return SimulationSweep(link, ebn0)


def _is_catastrophic_code(polynomials: list[int]) -> bool:
    """Return whether the generators' greatest common divisor over GF(2) is not a power of D.

    This is the criterion of Massey and Sain (1968) for a feedforward encoder.
    """
    divisor = 0
    for polynomial in polynomials:
        while polynomial:  # Euclid's algorithm
            while divisor.bit_length() >= polynomial.bit_length():
                divisor ^= polynomial << (divisor.bit_length() - polynomial.bit_length())
            divisor, polynomial = polynomial, divisor
    return divisor.bit_count() > 1


COMMAND = SimulationCommand(
    "convolutional", "A convolutional code.", _build_command_options, _build_ebn0_sweep
)
