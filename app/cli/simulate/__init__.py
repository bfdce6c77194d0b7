"""The `simulate` command, with one subcommand for each kind of link."""

import click

from . import convolutional, isi, ldpc, mimo, turbo


@click.group(
    commands=[
        convolutional.COMMAND,
        isi.COMMAND,
        ldpc.COMMAND,
        mimo.COMMAND,
        turbo.TURBO_COMMAND,
        turbo.EQUALIZATION_COMMAND,
    ]
)
def simulate() -> None:
    """Measure error rates by Monte Carlo."""
