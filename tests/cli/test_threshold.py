import json

import pytest
from click.testing import CliRunner

from factortutor.cli import main


def run_threshold(options):
    return CliRunner().invoke(main, ["threshold", *options.split()])


def test_json_has_threshold_and_shannon_limit():
    report = json.loads(run_threshold("--dv 3 --dc 6 --channel bec --json").stdout)
    assert (round(report["threshold"], 4), report["shannon_limit"], report["design_rate"]) == (
        0.4294,
        0.5,
        0.5,
    )


def test_sigma_is_also_printed_in_decibels():
    text = run_threshold("--dv 3 --dc 6 --channel awgn").stdout
    assert all(part in text for part in ("sigma 0.88", "1.10 dB", "0.19 dB"))


def test_irregular_threshold_equals_stability_bound():
    """λ2 ρ'(1) = 3/4 · 4, and the rate is 1 − (1/5) / (3/8 + 1/40)."""
    report = json.loads(run_threshold("--lambda 2:3/4,10:0.25 --rho 5:1 --channel bec --json").stdout)
    assert (report["threshold"], report["design_rate"]) == pytest.approx((1 / 3, 0.5))


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--dv 3", "exactly one of --dc and --rho"),
        ("--dv 3 --lambda 3:1 --dc 6", "exactly one of --dv and --lambda"),
        ("--dv 6 --dc 3", "larger degree"),
        ("--dv 0 --dc 6", "--dv: A degree"),
        ("--lambda 0.5,0.5 --dc 6", "DEGREE:FRACTION"),
        ("--lambda 2:0.5,2:0.5 --dc 6", "twice"),
        ("--lambda 2:0.5,3:0.4 --dc 6", "add up to 0.9"),
        ("--dv 3 --rho 6:nan", "--rho"),
    ],
)
def test_invalid_degrees_are_rejected(options, expected_message):
    result = run_threshold(options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert expected_message in result.stderr
