"""State-space models, and their quantities in formulas."""

import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.markup.formula import Formula
from factortutor.topics.kalman.models import StateSpaceModelSettings

RANDOM_WALK = {
    "constants": {"q": "0.1"},
    "mean": "0",
    "covariance": "4",
    "transition": "1",
    "process_noise": "q",
    "observation_noise": "1",
    "samples": ["5", "missing", "1"],
}


def evaluate_formula(text, **changes):
    settings = StateSpaceModelSettings.model_validate(RANDOM_WALK | changes)
    return EvaluationContext({"walk": settings.build_model({})}).evaluate_scalar(Formula.parse(text))


def test_random_walk_with_gap_matches_hand_arithmetic():
    """N(4, 0.8) gains variance 0.1 twice, then a sample has variance 1. Backward, x2 receives N(1, 1.1)."""
    assert evaluate_formula("filtered_variance(walk, x2)") == pytest.approx(0.9)
    assert evaluate_formula("predicted_variance(walk, x3)") == pytest.approx(1)
    assert evaluate_formula("filtered_mean(walk, x3)") == pytest.approx(2.5)
    assert evaluate_formula("smoothed_mean(walk, x2)") == pytest.approx((4 * 1.1 + 0.9) / 2)


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("filtered_mean(walk, x4)", {}, "no variable 'x4'"),
        ("filtered_mean(walk, x1, 2)", {}, "no entry '2'"),
        ("1", {"transition": "missing"}, "finite"),
        ("1", {"samples": "3"}, "one or more samples"),
        ("1", {"observed": {"x1": "0"}}, "Remove `observed`"),
        ("1", {"mean": ["0"] * 9, "observation": ["1"] * 9}, "at most 8"),
    ],
)
def test_invalid_formula_or_model_reports_cause(text, changes, message):
    with pytest.raises(InputError, match=message):
        evaluate_formula(text, **changes)
