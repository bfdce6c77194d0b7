import json

import pytest

from tests.cli.test_estimates import run_infer

SUM_MODEL = """kind: gaussian
variables: [a, b, c, free]
factors:
  gA: {gains: {a: 1}, value: 1, noise: 2}
  gB: {gains: {b: 1}, noise: 1}
  f: {gains: {a: 1, b: 2, c: -1}, noise: 0}
"""
RANDOM_WALK_MODEL = """kind: state-space
samples: [5, 1]
mean: 0
covariance: 4
transition: 1
process_noise: 0.2
observation_noise: 1
"""


def test_gaussian_model_prints_means_and_variances(write_course_file):
    """The sum c = a + 2b has mean 1 and variance 2 + 4."""
    assert [line.split() for line in run_infer(write_course_file(SUM_MODEL)).stdout.splitlines()[3:]] == [
        ["c", "1", "6"],
        ["free", "unknown", "inf"],
    ]


def test_observing_sum_updates_its_terms(write_course_file):
    """The gain on a is 2/6, and c is 3 above its mean."""
    marginals = json.loads(run_infer(write_course_file(SUM_MODEL), "--observe", "c=4", "--json").stdout)[
        "marginals"
    ]
    assert marginals["a"] == {"mean": [pytest.approx(2)], "covariance": [[pytest.approx(2 - 2 * 2 / 6)]]}
    assert marginals["free"] == {"mean": [None], "covariance": [[None]]}


def test_state_space_model_is_smoothed(write_course_file):
    """Filtering gives 4 with variance 0.8, then 2.5 with 0.5. The smoother's gain is 0.8."""
    marginals = json.loads(run_infer(write_course_file(RANDOM_WALK_MODEL), "--json").stdout)["marginals"]
    assert [marginals[x]["mean"][0] for x in ("x1", "x2")] == pytest.approx([4 + 0.8 * (2.5 - 4), 2.5])


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--observe c=high", "x=1.5"),
        ("--observe c=1,2", "1 finite number"),
        ("--method bp", "solved exactly"),
    ],
)
def test_gaussian_model_rejects_invalid_option(write_course_file, options, expected_message):
    result = run_infer(write_course_file(SUM_MODEL), *options.split())
    assert result.exit_code == 1
    assert expected_message in result.stderr
