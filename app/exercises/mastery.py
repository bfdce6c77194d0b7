"""Mastery of a skill, and the spaced-repetition schedule of its reviews."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

MASTERY_STREAK_LENGTH = 3
STUCK_FAILURE_COUNT = 3
REVIEW_INTERVAL_DAYS = (1, 3, 7, 14, 30, 60, 120)
MIN_REPEAT_INTERVAL = timedelta(days=7)  # after this, a repeated problem counts as new


class FirstAttempt(NamedTuple):
    """The first answer to one problem."""

    time: datetime
    problem_digest: str
    is_correct_unaided: bool


class MasteryStatus(NamedTuple):
    """A learner's progress on one skill. `next_review_time` is None until the skill is mastered."""

    streak: int = 0
    next_review_time: datetime | None = None

    @property
    def is_mastered(self) -> bool:
        """Whether the skill is mastered."""
        return self.next_review_time is not None

    def is_review_due(self, now: datetime) -> bool:
        """Return whether the skill is mastered and its review time has passed."""
        return self.next_review_time is not None and self.next_review_time <= now


def compute_mastery_status(attempts: Iterable[FirstAttempt]) -> MasteryStatus:
    """Replay `attempts` in time order.

    `MASTERY_STREAK_LENGTH` consecutive unaided correct answers to new problems master a skill. Each passed
    review lengthens the interval to the next, and an incorrect or aided answer resets the status.
    """
    streak, review_count, next_review_time = 0, 0, None
    last_seen_times: dict[str, datetime] = {}
    for attempt in sorted(attempts):
        last_seen_time = last_seen_times.get(attempt.problem_digest)
        is_new_problem = last_seen_time is None or attempt.time - last_seen_time >= MIN_REPEAT_INTERVAL
        last_seen_times[attempt.problem_digest] = attempt.time
        if not attempt.is_correct_unaided:
            streak, review_count, next_review_time = 0, 0, None
        elif is_new_problem:
            streak = min(MASTERY_STREAK_LENGTH, streak + 1)
            if streak == MASTERY_STREAK_LENGTH and (
                next_review_time is None or next_review_time <= attempt.time
            ):
                interval_days = REVIEW_INTERVAL_DAYS[min(review_count, len(REVIEW_INTERVAL_DAYS) - 1)]
                next_review_time = attempt.time + timedelta(days=interval_days)
                review_count += 1
    return MasteryStatus(streak, next_review_time)
