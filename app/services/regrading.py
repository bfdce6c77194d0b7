"""Grade the attempts at an assignment item again, after its exercise has been corrected."""

from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from ..common.errors import InputError
from ..db import assignments, attempts, passback, reports
from ..db.assignments import Assignment, AssignmentItem
from ..db.database import Database
from ..db.reports import AttemptRecord
from ..exercises.answer_keys.base import AnswerKey
from ..exercises.base import ProblemParameters, compute_json_digest
from .exercise_lookup import GradableBlock
from .practice import get_current_time


class GradeChange(NamedTuple):
    """An attempt, with the score and the mistake id that it would now be given."""

    attempt: AttemptRecord
    score: float
    mistake: str | None

    @property
    def lowers_score(self) -> bool:
        """Whether a correct attempt would become wrong."""
        return self.score < self.attempt.score


def _rebuild_answer_keys(
    connection: Connection, block: GradableBlock, instance_ids: set[str]
) -> dict[str, AnswerKey]:
    """Return the current answer key by instance id, omitting instances that lack a parameter now needed."""
    answer_keys = {}
    for instance_id, body in reports.get_problem_bodies(connection, instance_ids).items():
        with suppress(ValueError, LookupError):
            parameters = ProblemParameters.model_validate(body["draw"])
            problem = block.exercise.instantiate_problem(block.lesson.context, parameters)
            answer_keys[instance_id] = problem.answer_key
    return answer_keys


class RegradePlan:
    """The changes from grading each raw answer against its own parameters and the current exercise."""

    def __init__(
        self, connection: Connection, assignment: Assignment, item: AssignmentItem, block: GradableBlock
    ) -> None:
        self.assignment = assignment
        self.attempts = reports.list_item_attempts(connection, assignment.class_id, item.id)
        self.changes: list[GradeChange] = []
        self.ungradable_count = 0
        self._item = item
        self._revision = block.lesson.revisions[block.block_id]

        instance_ids = {attempt.instance_id for attempt in self.attempts}
        answer_keys = _rebuild_answer_keys(connection, block, instance_ids)
        for attempt in self.attempts:
            try:
                result = answer_keys[attempt.instance_id].grade_answer(attempt.raw)
            except InputError, KeyError:
                self.ungradable_count += 1
                continue
            if (result.correct, result.mistake_id) != (attempt.score, attempt.mistake):
                self.changes.append(GradeChange(attempt, float(result.correct), result.mistake_id))

    @property
    def token(self) -> str:
        """The exercise's revision, followed by a digest of the changes that the preview showed."""
        changes = [(change.attempt.id, change.score, change.mistake) for change in self.changes]
        return self._revision + compute_json_digest(changes)

    @property
    def default_changes(self) -> list[GradeChange]:
        """The changes that every regrade makes."""
        return [change for change in self.changes if not change.lowers_score]

    @property
    def lowering_changes(self) -> list[GradeChange]:
        """The changes from correct to wrong, which are made only on request."""
        return [change for change in self.changes if change.lowers_score]

    @property
    def gaining_student_count(self) -> int:
        """The number of students for whom the item becomes solved."""
        return len(self._find_solver_ids(self.changes) - self._find_solver_ids([]))

    @property
    def losing_student_count(self) -> int:
        """The number of students for whom the item becomes unsolved if the lowering changes are made."""
        return len(self._find_solver_ids([]) - self._find_solver_ids(self.changes))

    def apply_changes(self, database: Database, token: str, lower_scores: bool) -> None:
        """Append the new grading results, and keep the old ones. A repeated request adds nothing.

        Raises:
            InputError: `token` is that of a preview with other changes.
        """
        changes = self.changes if lower_scores else self.default_changes
        if not changes and token.startswith(self._revision):
            return
        if token != self.token:
            raise InputError(
                "The exercise or its answers have changed since this preview. Reload it, and look again.",
                code="stale-regrade-preview",
            )
        with database.begin_transaction() as connection:
            assignments.lock_assignment(connection, self.assignment.id)
            # A concurrent regrade may have added results since `self.attempts` was read.
            stored = reports.list_item_attempts(connection, self.assignment.class_id, self._item.id)
            stored_results = {attempt.id: (attempt.score, attempt.mistake) for attempt in stored}
            for attempt, score, mistake in changes:
                if stored_results.get(attempt.id) == (attempt.score, attempt.mistake):
                    attempts.insert_grading_result(connection, attempt.id, score, mistake, get_current_time())
            passback.enqueue_grade_update(connection, self.assignment.id)

    def _find_solver_ids(self, changes: list[GradeChange]) -> set[str]:
        """Return the students who have solved the item once `changes` are applied."""
        new_scores = {change.attempt.id: change.score for change in changes}
        return {
            attempt.student_id
            for attempt in self.attempts
            if new_scores.get(attempt.id, attempt.score) == 1 and not attempt.revealed
        }
