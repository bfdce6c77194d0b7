"""A message at another scale is the same answer, where the scale is free."""

import pytest

from factortutor.db.attempts import Attempt
from factortutor.exercises.answer_keys.numbers import NumbersKey
from factortutor.services.practice import get_current_time
from factortutor.services.repeated_attempts import is_repeated_attempt
from tests.pages import get_exported_attempts
from tests.services.conftest import BUNDLED_LESSONS
from tests.services.users import ClassFixture


@pytest.mark.parametrize(
    ("scale", "raw_answer", "expected"),
    [
        ("free", ["47", "37"], True),
        ("free", ["235/420", "185/420"], True),
        ("free", ["47", "37.01"], False),
        ("free", ["-47", "-37"], False),
        ("free", ["0", "0"], False),
        ("one", ["235/420", "185/420"], False),
        ("fixed", ["47", "37"], False),
    ],
)
def test_only_a_positive_multiple_repeats_and_only_at_free_scale(scale, raw_answer, expected):
    answer_key = NumbersKey(right=(0.25, 0.75), scale=scale)
    previous = Attempt(["235", "185"], 0, False, get_current_time(), 0, None)
    result = answer_key.grade_answer(raw_answer)
    assert is_repeated_attempt(answer_key, raw_answer, result, previous) is expected


@pytest.mark.slow
def test_wrong_message_at_three_scales_uses_one_attempt(start_app):
    class_fixture = ClassFixture(start_app(lessons=BUNDLED_LESSONS))
    ada = class_fixture.instructor()
    sam = class_fixture.student(ada)
    key = "sum-product/from-a-leaf"
    problem = sam.problem(ada.assign(key, **{f"tries {key}": "3"}))
    problem.check(235, 185).check(47, 37).check("235/420", "185/420")
    assert "gave this answer before" in problem.status
    assert "2 attempts left" in problem.text
    assert len(get_exported_attempts(sam.client)) == 1
