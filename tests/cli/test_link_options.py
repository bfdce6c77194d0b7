"""The options of `simulate` derive from the link settings, without the limits of lessons."""

import click
import pytest
from pydantic import ValidationError

from factortutor.cli.simulate.link_options import build_link, derive_click_option
from factortutor.common.errors import InputError, TooLargeError
from factortutor.models.links.convolutional import ConvolutionalLinkSettings
from factortutor.models.links.isi import IsiLinkSettings
from factortutor.models.links.ldpc import LdpcLinkSettings
from factortutor.models.links.turbo import TurboEqualizationLinkSettings, TurboLinkSettings


def parse_option(option, *arguments):
    return click.Command("test", params=[option]).make_context("test", list(arguments)).params[option.name]


def test_option_takes_default_and_choices_from_field():
    option = derive_click_option(LdpcLinkSettings, "schedule")
    assert (parse_option(option), parse_option(option, "--schedule", "layered")) == ("flooding", "layered")
    with pytest.raises(click.BadParameter):
        parse_option(option, "--schedule", "random")


def test_list_default_becomes_comma_separated_text():
    assert parse_option(derive_click_option(TurboLinkSettings, "generators")) == "13,15"


def test_option_keeps_field_minimum_and_drops_lesson_maximum():
    option = derive_click_option(LdpcLinkSettings, "iterations")
    assert parse_option(option, "--iterations", "1000") == 1000
    with pytest.raises(click.BadParameter):
        parse_option(option, "--iterations", "0")
    with pytest.raises(ValidationError, match="less than or equal to 200"):
        LdpcLinkSettings(name="A", model="m", iterations=1000)


@pytest.mark.parametrize(
    ("settings_class", "values", "expected_k"),
    [
        (ConvolutionalLinkSettings, {"generators": ["171", "133"], "bits": 100_000}, 100_000),
        (IsiLinkSettings, {"taps": [500.0, 1.0], "length": 100_000}, 100_000),
        (TurboLinkSettings, {"bits": 20_000, "iterations": 100, "seed": 2**40}, 20_000),
        (TurboEqualizationLinkSettings, {"taps": [1.0, 0.5], "bits": 20_000, "iterations": 100}, 20_000),
    ],
)
def test_command_line_accepts_values_that_lesson_rejects(settings_class, values, expected_k):
    assert build_link(settings_class, **values).k == expected_k
    with pytest.raises(ValidationError):
        settings_class(name="A", **values)


def test_cost_limit_applies_only_to_lessons():
    values = {"taps": [1.0] * 11, "equalizer": "bp", "length": 2000, "iterations": 200}
    assert build_link(IsiLinkSettings, **values).k == 2000
    with pytest.raises(TooLargeError) as error_info:
        IsiLinkSettings(name="A", **values).build_link({}.__getitem__)
    assert error_info.value.code == "frame-too-expensive"


def test_link_constructor_validates_float_option():
    with pytest.raises(InputError, match="scale"):
        build_link(TurboLinkSettings, scale=float("nan"))
