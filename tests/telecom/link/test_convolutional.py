"""Error rates of convolutional codes."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from pydantic import ValidationError

from factortutor.cli import main
from factortutor.models.links.base import LinkSettings
from factortutor.telecom.channels import compute_uncoded_ber, generate_random_bits, simulate_channel_llrs
from factortutor.telecom.trellis import convolutional_code
from factortutor.telecom.trellis_bulk import decode, encode


def run_simulation(options):
    return CliRunner().invoke(main, ["simulate", "convolutional", *options.split()])


@pytest.mark.slow
@pytest.mark.parametrize("decoder", ["viterbi", "max-log"])
@pytest.mark.parametrize(("ebn0", "errors", "frames"), [(2.5, 510, 787), (3.5, 501, 3488), (4.5, 500, 30666)])
def test_recursive_code_matches_aff3ct_curve(decoder, ebn0, errors, frames):
    result = run_simulation(
        f"--generators 23,33 --recursive --decoder {decoder} --ebn0 {ebn0} --frame-errors 300 --json"
    )
    report, reference_fer = json.loads(result.stdout), errors / frames
    (point,) = report["points"]
    assert (report["n"], report["k"]) == (2056, 1024)
    assert abs(point["fer"] - reference_fer) < 4 * math.sqrt(
        reference_fer * (1 - reference_fer) * (1 / frames + 1 / point["frames"])
    )


@pytest.mark.slow
def test_error_rate_is_constant_along_long_stream():
    code, rng = convolutional_code(["7", "5"]), np.random.default_rng(0)
    message = generate_random_bits((1, 2 * 10**7), rng)
    llrs = simulate_channel_llrs("awgn", encode(code, message), 3.0, 0.5, rng)
    errors = decode(code, llrs, "viterbi").bits[:, : -code.tail_length] ^ message
    start, *_, end = errors.reshape(10, -1).mean(axis=1)
    assert end == pytest.approx(start, rel=0.1)
    assert 0 < end < compute_uncoded_ber(3.0) / 5


def test_repetition_code_has_no_coding_gain():
    settings = LinkSettings.subclasses_by_kind["convolutional"](
        name="Twice", generators=["1", "1"], bits=500, decoder="bcjr"
    )
    errors = settings.build_link({}.get).simulate_errors(2.0, 400, np.random.default_rng(0))
    assert errors.mean() / 500 == pytest.approx(math.erfc(10**0.1) / 2, rel=0.05)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [({"generators": ["9"]}, "octal"), ({"generators": ["3777"], "bits": 2000}, "at most 1,024")],
)
def test_invalid_link_settings_are_rejected(arguments, expected_message):
    with pytest.raises(ValidationError, match=expected_message):
        LinkSettings.subclasses_by_kind["convolutional"](name="Bad", **arguments)


@pytest.mark.parametrize(
    ("options", "expected_message"), [("--generators 7,9", "octal"), ("--bits 0", "1 to 100,000")]
)
def test_invalid_options_are_reported(options, expected_message):
    result = run_simulation(f"{options} --ebn0 1")
    assert result.exit_code
    assert expected_message in result.stderr
