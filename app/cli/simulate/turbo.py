"""The `simulate turbo` and `simulate turbo-equalization` commands."""

from functools import partial
from typing import Any

import click

from ...common.errors import InputError
from .link_options import build_link, derive_click_option, split_comma_list
from .runner import SimulationCommand
from .sweep import SimulationSweep, make_points_option
lazy from ...models.links.turbo import IterativeLinkSettings, TurboEqualizationLinkSettings, TurboLinkSettings


def _build_iterative_options() -> list[click.Option]:
    derive = partial(derive_click_option, IterativeLinkSettings)
    return [
        derive("bits", check_range=False, help="The information bits in a frame."),
        derive("decoder"),
        derive("iterations"),
        derive("scale", show_default=False, help="Multiplies the extrinsic LLRs."),
        derive("seed", "--interleaver-seed", show_default=False, help="Chooses the random interleaver."),
        make_points_option("--ebn0", "Eb/N0 in dB."),
    ]


def _build_turbo_options() -> list[click.Option]:
    derive = partial(derive_click_option, TurboLinkSettings)
    return [
        derive("generators", help="The feedback and the parity's, in octal."),
        derive("qpp", metavar="F1,F2", help="A QPP interleaver in place of a random one."),
        *_build_iterative_options(),
    ]


def _parse_qpp_coefficients(text: str) -> list[int]:
    try:
        f1, f2 = map(int, split_comma_list(text))
    except ValueError:
        raise InputError("Give --qpp two whole numbers, such as 263,480.", code="invalid-qpp") from None
    return [f1, f2]


def _build_turbo_sweep(
    generators: str, qpp: str | None, interleaver_seed: int, ebn0: list[float], **values: Any
) -> SimulationSweep:
    if qpp is not None and interleaver_seed:
        raise InputError(
            "A QPP interleaver is not random. Leave out --interleaver-seed or --qpp.", code="seed-with-qpp"
        )
    link = build_link(
        TurboLinkSettings,
        generators=split_comma_list(generators),
        qpp=None if qpp is None else _parse_qpp_coefficients(qpp),
        seed=interleaver_seed,
        **values,
    )
    return SimulationSweep(link, ebn0)


def _build_equalization_options() -> list[click.Option]:
    derive = partial(derive_click_option, TurboEqualizationLinkSettings)
    return [
        derive("taps", default="0.407,0.815,0.407", help="With commas between."),
        derive("generators", help="In octal, with commas between."),
        derive("recursive", help="Recursive and systematic. The first generator is the feedback."),
        *_build_iterative_options(),
    ]


def _parse_taps(text: str) -> list[float]:
    try:
        return list(map(float, split_comma_list(text)))
    except ValueError:
        raise InputError(
            "Give --taps numbers with commas between, such as 0.8,0.6.", code="invalid-taps"
        ) from None


def _build_equalization_sweep(
    taps: str, generators: str, interleaver_seed: int, ebn0: list[float], **values: Any
) -> SimulationSweep:
    link = build_link(
        TurboEqualizationLinkSettings,
        taps=_parse_taps(taps),
        generators=split_comma_list(generators),
        seed=interleaver_seed,
        **values,
    )
    return SimulationSweep(link, ebn0)


TURBO_COMMAND = SimulationCommand(
    "turbo", "A parallel turbo code of rate about 1/3.", _build_turbo_options, _build_turbo_sweep
)
EQUALIZATION_COMMAND = SimulationCommand(
    "turbo-equalization",
    "A convolutional code, interleaved and sent through an ISI channel.",
    _build_equalization_options,
    _build_equalization_sweep,
)
