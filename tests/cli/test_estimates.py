import json
import math

import pytest
from click.testing import CliRunner

from factortutor.cli import main

RING = "variables: {a: [0, 1], b: [0, 1], c: [0, 1]}\nfactors:\n" + "".join(
    f"  f{a}: {{over: [{a}, {b}], table: [[3, 1], [1, 2]]}}\n" for a, b in ("ab", "bc", "ca")
)


def run_infer(*arguments):
    return CliRunner().invoke(main, ["infer", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("options", "z", "p"),
    [
        ("--method bp", ((5 + 5**0.5) / 2) ** 3, (5 + 5**0.5) / 10),
        ("--method gbp", 50, 0.7),
        ("--method gbp --observe b=1", 15, 1 / 3),
    ],
)
def test_bp_gives_leading_eigenvector_and_gbp_gives_trace_on_ring(write_course_file, options, z, p):
    """The table's eigenvalues are (5 ± √5)/2, its square [[10, 5], [5, 5]] and its cube's trace 35 + 15."""
    result = json.loads(run_infer(write_course_file(RING), *options.split(), "--json").stdout)
    assert (result["exact"], result["converged"]) == (False, True)
    assert (result["log_z"], result["marginals"]["a"]["0"]) == pytest.approx((math.log(z), p))


@pytest.mark.parametrize("method", ["bp", "gbp"])
def test_iteration_limit_produces_warning(shared_directory, method):
    result = run_infer(
        shared_directory / "reference/libdai/testfast.fg", "--method", method, "--iterations", 2, "--json"
    )
    assert not json.loads(result.stdout)["converged"]
    assert "out of iterations after 2 rounds" in result.stderr


@pytest.mark.parametrize(
    ("method", "extra_keys"),
    [
        ("bp", ["outcome", "iterations"]),
        ("gbp", ["outcome", "iterations", "residual", "algorithm", "regions"]),
    ],
)
def test_json_keys_are_stable(write_course_file, method, extra_keys):
    report = json.loads(run_infer(write_course_file(RING), "--method", method, "--json").stdout)
    assert list(report) == ["exact", "converged", "log_z", "marginals", *extra_keys]
