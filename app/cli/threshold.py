"""The `threshold` command."""

import json
from typing import Any

import click

from ..common.errors import InputError
lazy from ..markup.formula import Formula
lazy from ..telecom import density
lazy from ..telecom.ensembles import DegreeDistribution, Ensemble

_NOISE_PARAMETER_NAMES = {"bec": "erasure probability", "bsc": "crossover probability", "awgn": "sigma"}


@click.command()
@click.option("--dv", type=int, help="The degree of every bit.")
@click.option("--dc", type=int, help="The degree of every check.")
@click.option(
    "--lambda",
    "bit_fractions",
    metavar="DEGREE:FRACTION,...",
    help="In place of --dv: the fraction of the edges that meet bits of each degree.",
)
@click.option(
    "--rho", "check_fractions", metavar="DEGREE:FRACTION,...", help="In place of --dc: the same for checks."
)
@click.option("--channel", type=click.Choice(list(_NOISE_PARAMETER_NAMES)), default="awgn", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def threshold(
    dv: int | None,
    dc: int | None,
    bit_fractions: str | None,
    check_fractions: str | None,
    channel: Any,
    as_json: bool,
) -> None:
    """Find the most noise that long LDPC codes can decode, by density evolution."""
    ensemble = Ensemble(
        _build_degree_distribution("--dv", dv, "--lambda", bit_fractions),
        _build_degree_distribution("--dc", dc, "--rho", check_fractions),
    )
    rate = ensemble.design_rate
    decoding_threshold = density.compute_threshold(ensemble, channel)
    shannon_limit = density.compute_noise_limit(rate, channel)
    if as_json:
        report = {"threshold": decoding_threshold, "shannon_limit": shannon_limit}
        if channel == "awgn":
            report["threshold_ebn0_db"] = density.sigma_to_ebn0_db(decoding_threshold, rate)
            report["shannon_limit_ebn0_db"] = density.sigma_to_ebn0_db(shannon_limit, rate)
        click.echo(json.dumps({**report, "design_rate": rate, "channel": channel}))
        return
    click.echo(f"Design rate    {rate:.4g}")
    click.echo(f"Threshold      {_format_noise_level(decoding_threshold, channel, rate)}")
    click.echo(f"Shannon limit  {_format_noise_level(shannon_limit, channel, rate)}")


def _format_noise_level(noise: float, channel: str, rate: float) -> str:
    text = f"{_NOISE_PARAMETER_NAMES[channel]} {noise:#.4g}"
    if channel == "awgn":
        text += f", Eb/N0 {density.sigma_to_ebn0_db(noise, rate):.2f} dB"
    return text


def _build_degree_distribution(
    degree_option: str, degree: int | None, fractions_option: str, fractions: str | None
) -> DegreeDistribution:
    """Build one side's distribution from either its regular degree or its edge fractions."""
    if (degree is None) == (fractions is None):
        raise InputError(
            f"Give exactly one of {degree_option} and {fractions_option}.", code="degree-source-count"
        )
    try:
        return DegreeDistribution(_parse_degree_fractions(fractions or "") if degree is None else {degree: 1})
    except InputError as error:
        option = fractions_option if degree is None else degree_option
        raise InputError(f"{option}: {error}", code=error.code) from None


def _parse_degree_fractions(text: str) -> dict[int, float]:
    """Parse `DEGREE:FRACTION,...`, in which a fraction may be a formula such as 3/4."""
    fractions: dict[int, float] = {}
    for term in text.split(","):
        degree, separator, fraction = (part.strip() for part in term.partition(":"))
        if not (separator and fraction and degree.isdecimal() and len(degree) < 10):
            raise InputError(
                f"'{term.strip()[:60]}' is not DEGREE:FRACTION. Write, for example, 2:0.3,3:0.7.",
                code="invalid-degree-fraction",
            )
        if int(degree) in fractions:
            raise InputError(f"The degree {degree} appears twice. Give it once.", code="duplicate-degree")
        fractions[int(degree)] = Formula.parse(fraction).evaluate_scalar()
    return fractions
