"""Assignment scores. They are never stored, but computed from the attempts and the current settings."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from ..db.assignments import (
    Assignment,
    AssignmentItem,
    AttemptSummary,
    ScoreOverride,
    get_extensions,
    get_overrides,
    summarize_item_attempts,
)

DEADLINE_GRACE_PERIOD = timedelta(minutes=1)  # "due at 23:59" lasts until that minute is over
_NO_ATTEMPTS = AttemptSummary(attempt_count=0, solved_at=None)


class DeadlinePolicy(NamedTuple):
    """An assignment's deadlines for one student."""

    due: datetime | None
    closes_at: datetime | None
    late_percent: int
    is_extended: bool

    @staticmethod
    def from_assignment(assignment: Assignment, extension: datetime | None = None) -> DeadlinePolicy:
        """Build the policy. An `extension` that is earlier than the due date has no effect."""
        if assignment.due is None:
            return DeadlinePolicy(None, None, assignment.late_percent, is_extended=False)
        due = max(assignment.due, extension or assignment.due)
        closes_at = due + timedelta(days=assignment.late_days)
        return DeadlinePolicy(due, closes_at, assignment.late_percent, is_extended=due != assignment.due)

    def is_late(self, time: datetime) -> bool:
        """Return whether an answer at `time` is past the due date."""
        return self.due is not None and time >= self.due + DEADLINE_GRACE_PERIOD

    def is_closed(self, time: datetime) -> bool:
        """Return whether an answer at `time` is past the late period."""
        return self.closes_at is not None and time >= self.closes_at + DEADLINE_GRACE_PERIOD

    def get_credit_fraction(self, time: datetime) -> float:
        """Return the fraction of the points, from 0 to 1, that a correct answer at `time` earns."""
        if self.is_closed(time):
            return 0
        return self.late_percent / 100 if self.is_late(time) else 1


class ItemScore(NamedTuple):
    """One student's result on one item."""

    attempt_count: int
    solved_at: datetime | None
    earned_points: float
    is_late: bool
    overrides: Sequence[ScoreOverride]
    max_points: float

    @property
    def active_override(self) -> ScoreOverride | None:
        """The latest override, unless it restores the earned points."""
        return self.overrides[-1] if self.overrides and self.overrides[-1].points is not None else None

    @property
    def points(self) -> float:
        """The final points. An override is capped, since `max_points` can be lowered after it is set."""
        if self.active_override is None or self.active_override.points is None:
            return self.earned_points
        return min(self.active_override.points, self.max_points)


class Gradebook:
    """The scores in `assignments`, of `account_id` or, if that is None, of every account."""

    def __init__(
        self, connection: Connection, assignments: Sequence[Assignment], account_id: str | None = None
    ) -> None:
        assignment_ids = [assignment.id for assignment in assignments]
        item_ids = [item.id for assignment in assignments for item in assignment.items]
        self.assignments = assignments
        self._attempt_summaries = summarize_item_attempts(connection, item_ids, account_id)
        self._overrides = get_overrides(connection, item_ids, account_id)
        self.extensions = get_extensions(connection, assignment_ids, account_id)

    def get_deadline_policy(self, assignment: Assignment, account_id: str) -> DeadlinePolicy:
        """Return the account's deadlines, including any extension."""
        return DeadlinePolicy.from_assignment(assignment, self.extensions.get((assignment.id, account_id)))

    def get_item_score(self, assignment: Assignment, item: AssignmentItem, account_id: str) -> ItemScore:
        """Return the account's result on `item`, with any late penalty applied."""
        attempt_count, solved_at = self._attempt_summaries.get((item.id, account_id), _NO_ATTEMPTS)
        overrides = self._overrides.get((item.id, account_id), ())
        if not solved_at:
            return ItemScore(attempt_count, None, 0, False, overrides, item.points)
        policy = self.get_deadline_policy(assignment, account_id)
        earned_points = round(item.points * policy.get_credit_fraction(solved_at), 2)
        is_late = policy.is_late(solved_at)
        return ItemScore(attempt_count, solved_at, earned_points, is_late, overrides, item.points)

    def get_total_score(self, assignment: Assignment, account_id: str) -> float:
        """Return the sum of the account's points, rounded to two decimals."""
        total = sum(self.get_item_score(assignment, item, account_id).points for item in assignment.items)
        return round(total, 2)

    def has_started(self, assignment: Assignment, account_id: str) -> bool:
        """Return whether the account has an attempt or an override on any item."""
        keys = [(item.id, account_id) for item in assignment.items]
        return any(key in self._attempt_summaries or key in self._overrides for key in keys)
