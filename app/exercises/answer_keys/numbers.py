"""The answer key for one or more numbers."""

import math
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations
from typing import ClassVar, Literal, override

from pydantic import Field

from ...common.errors import InputError
from ...markup.notation import format_number
from ..number_parsing import parse_number
from .base import AnswerKey, GradingResult, Mistake, StoredData, UnreadableAnswerError, identify_mistake

FloatSequence = Sequence[float]

DISPLAY_ROUNDING_TOLERANCE = 5.0001e-5  # half a unit in the fourth decimal, to which beliefs are displayed
NEAR_MISS_TOLERANCE_FACTOR = 4  # rounding could turn answers within this many tolerances into each other
MIN_ENTRY_FRACTION = 0.02  # of the total; a smaller nonzero entry makes a poor problem
UNDETECTABLE_MISTAKE_PENALTY = 3


class Tolerance(StoredData):
    """The permitted error: a fraction of the expected value if `relative`, and otherwise absolute."""

    # The aliases fix the names that enter an exercise's revision, since no YAML key does.
    amount: float = Field(default=0.01, alias="amount")
    relative: bool = Field(default=True, alias="relative")

    def __str__(self) -> str:
        return f"{100 * self.amount:g}%" if self.relative else f"±{self.amount:g}"


class NumericMistake(Mistake):
    """A mistake that produces `values`."""

    values: tuple[float, ...]


class NumbersKey(AnswerKey):
    """Numbers that are compared within a tolerance.

    Attributes:
        right: The correct values.
        scale: "fixed" for plain numbers, "free" for a message, of which any positive multiple is correct,
            and "one" for a distribution.
        labels: The LaTeX label of each input.
        spoken: The accessible name of each input.
    """

    template_name: ClassVar[str] = "numbers"

    kind: Literal["numbers"] = "numbers"
    right: tuple[float, ...]
    scale: Literal["fixed", "free", "one"] = "fixed"
    tolerance: Tolerance = Tolerance()
    mistakes: tuple[NumericMistake, ...] = ()
    labels: tuple[str, ...] = Field((), exclude=True)
    spoken: tuple[str, ...] = Field((), exclude=True)

    @override
    def get_correct_answer(self) -> list[str]:
        return [repr(value) for value in self.right]

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        values = self._parse_values(raw_answer)
        matches_key = self._is_match(values, self.right)
        if matches_key and (self.scale != "one" or not self._find_mismatches(values, self.right)):
            return GradingResult(True, parsed_values=values)

        incorrect_inputs = self._find_incorrect_inputs(values)
        if matches_key:
            feedback = (
                f"Your entries are in the right ratio, but they add up to ${_format_sum_of_values(values)}$. "
                "Probabilities add up to 1, so divide each by that total."
            )
            return GradingResult(False, "did-not-normalize", feedback, incorrect_inputs, parsed_values=values)
        matching = [mistake for mistake in self.mistakes if self._is_match(values, mistake.values)]
        if mistake := identify_mistake(matching):
            return mistake.build_grading_result(incorrect_inputs, values)
        feedback = self._build_generic_feedback(values)
        return GradingResult(False, None, feedback, incorrect_inputs, parsed_values=values)

    @override
    def list_undetectable_mistakes(self) -> list[str]:
        return [mistake.id for mistake in self.mistakes if self._is_match(mistake.values, self.right)]

    @override
    def compute_quality_penalty(self) -> int:
        answers = [self.right, *(mistake.values for mistake in self.mistakes)]
        penalty = 0
        for first, second in combinations(answers, 2):
            if self._is_match(first, second, NEAR_MISS_TOLERANCE_FACTOR):
                penalty += UNDETECTABLE_MISTAKE_PENALTY if first is self.right else 1
        if self.scale == "fixed":
            return penalty
        if any(0 < value < MIN_ENTRY_FRACTION * sum(self.right) for value in self.right):
            penalty += 1
        # A uniform answer can be guessed. All ones is exempt, because it is the message of a leaf.
        if len(self.right) > 1 and len(set(self.right)) == 1 and self.right[0] != 1:
            penalty += 1
        return penalty

    def _parse_values(self, raw_answer: Sequence[str]) -> tuple[float, ...]:
        if len(raw_answer) != len(self.right):
            raise UnreadableAnswerError("Fill in every box.", code="incomplete-answer")
        values = []
        for index, text in enumerate(raw_answer):
            try:
                values.append(parse_number(text))
            except InputError as error:
                raise UnreadableAnswerError(str(error), code=error.code, key_path=(index,)) from None
        return tuple(values)

    def _compute_max_error(self, expected: float) -> float:
        amount = self.tolerance.amount * abs(expected) if self.tolerance.relative else self.tolerance.amount
        if not expected:
            lower_bound = 1e-12
        elif self.scale == "fixed":
            lower_bound = 0.0
        else:
            lower_bound = DISPLAY_ROUNDING_TOLERANCE
        return max(amount * (1 + 1e-9), lower_bound, 1e-12 * abs(expected))

    def _find_mismatches(
        self, values: FloatSequence, expected_values: FloatSequence, tolerance_factor: float = 1
    ) -> list[int]:
        """Return the indices at which `values` is outside the tolerance, without rescaling."""
        return [
            index
            for index, (value, expected) in enumerate(zip(values, expected_values, strict=True))
            if abs(value - expected) > tolerance_factor * self._compute_max_error(expected)
        ]

    def _is_match(
        self, values: FloatSequence, expected_values: FloatSequence, tolerance_factor: float = 1
    ) -> bool:
        """Compare within the tolerance, and up to a positive multiple unless `scale` is "fixed"."""
        if self.scale == "fixed":
            return not self._find_mismatches(values, expected_values, tolerance_factor)
        if min(values) < 0 or not any(values) or not any(expected_values):
            return not any(values) and not any(expected_values)
        # Each entry permits an interval of scales, and the intervals must intersect.
        min_scale, max_scale = 0.0, math.inf
        for value, expected in zip(
            _normalize_values(values), _normalize_values(expected_values), strict=True
        ):
            max_error = tolerance_factor * self._compute_max_error(expected)
            if value:
                min_scale = max(min_scale, (expected - max_error) / value)
                max_scale = min(max_scale, (expected + max_error) / value)
            elif expected > max_error:
                return False
        return min_scale <= max_scale and max_scale > 1e-6

    def _find_incorrect_inputs(self, values: FloatSequence) -> tuple[int, ...]:
        """Return the indices of the incorrect entries, at the scale that explains the most entries."""
        if self.scale != "free":
            return tuple(self._find_mismatches(values, self.right))
        normalized = _normalize_values(self.right)

        def find_mismatches_at(scale: float) -> list[int]:
            return self._find_mismatches([scale * value for value in values], normalized)

        # The usual scales: the key's own, and normalized.
        candidates = [find_mismatches_at(1 / sum(self.right)), find_mismatches_at(1.0)]
        if len(values) > 2:
            # Any other scale counts only if at least two entries agree on it.
            for value, expected in zip(values, normalized, strict=True):
                if value > 0 and expected:
                    mismatches = find_mismatches_at(expected / value)
                    if len(mismatches) < len(values) - 1:
                        candidates.append(mismatches)
        fewest_mismatches = min(candidates, key=len)
        return tuple(fewest_mismatches)

    def _build_generic_feedback(self, values: FloatSequence) -> str:
        """Return feedback for an incorrect answer that no known mistake explains."""
        is_scalable = self.scale != "fixed"
        if is_scalable and min(values) < 0:
            return "No entry can be negative: each is built from products of numbers that are zero or more."
        if is_scalable and not any(values):
            return "All zeros would rule out every state, and no scaling can bring one back."
        if self._is_match(values, self.right, NEAR_MISS_TOLERANCE_FACTOR):
            return "That is close. Check your rounding, and keep three significant digits or more."
        if len(values) > 1 and self._is_match(values[::-1], self.right):
            return "These are the right numbers in the wrong order. Check which state each belongs to."
        if self.scale == "one" and abs(sum(values) - 1) > 0.02:
            total = _format_sum_of_values(values)
            return f"Your entries add up to ${total}$ and not to 1, and their ratio is off too."
        if is_scalable:
            return (
                "The ratio of your entries is off, and no usual slip explains it. "
                "Check each product, or take a hint."
            )
        return ""


def _format_sum_of_values(values: FloatSequence) -> str:
    # Summed as decimals, because the sum of typed numbers may overflow a float.
    return format_number(sum(map(Decimal, values), Decimal()))


def _normalize_values(values: FloatSequence) -> list[float]:
    """Scale `values` to sum to 1. Dividing by the maximum first prevents overflow."""
    maximum = max(values)
    total = math.fsum(value / maximum for value in values)
    return [value / maximum / total for value in values]
