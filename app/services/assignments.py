"""A student's work on an assignment: individual variants, attempt limits and deadlines."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import override

from sqlalchemy import Connection

from ..common.errors import InputError
from ..course.course import Course
from ..db import accounts, assignments, attempts, passback
from ..db.assignments import Assignment, AssignmentItem
from ..db.attempts import Attempt, ProblemInstance
from ..db.database import Database
from ..exercises.answer_keys.base import GradingResult
from ..exercises.base import Problem, compute_json_digest
from .exercise_lookup import GradableBlock, find_exercise_block
from .practice import (
    ExerciseView,
    ExerciseViewOptions,
    PracticeService,
    get_current_time,
    load_lesson_history,
)
from .repeated_attempts import is_repeated_attempt
from .scoring import DeadlinePolicy, Gradebook, ItemScore
from .variants import RevealedVariants, get_variant_id, select_problem

ASSIGNMENT_CLOSED_MESSAGE = (
    "This assignment has closed, so answers no longer count. You can still practise in the lesson."
)
NO_ATTEMPTS_LEFT_MESSAGE = "You have used all your attempts."
REVEALED_NOTICE = "You have seen the answer to these numbers in an assignment, so they earn nothing."
REVEAL_WARNING = "Once you have seen the answer, these numbers earn no points in any assignment."
LAST_VARIANT_WARNING = (
    "This is your last variant of this problem. Once you have seen its answer, you cannot earn "
    "the problem's points in any assignment, even with an extension or more attempts."
)
MAX_COMPARED_ATTEMPTS = 100  # the largest attempt limit of an item


def has_unrevealed_variant(block: GradableBlock, history: Iterable[ProblemInstance]) -> bool:
    """Return whether a student with this `history` can still earn points for the exercise `block`."""
    record_keys = block.record_keys
    assigned = [instance for instance in history if instance.item_id and instance.exercise in record_keys]
    if not any(instance.is_revealed for instance in assigned):
        return True
    revealed = RevealedVariants(assigned, block.lesson.revisions[block.block_id])
    return select_problem(block.lesson, block.block_id, "any", {}, revealed.__contains__) not in revealed


class StudentAssignment:
    """One account's work on an assignment. For an instructor it is a preview, which never closes."""

    def __init__(
        self, database: Database, learner_id: str, account: accounts.Account, assignment: Assignment
    ) -> None:
        self.database = database
        self.learner_id = learner_id
        self.account = account
        self.assignment = assignment
        # Several items may belong to one lesson.
        self.get_lesson_history = cache(partial(load_lesson_history, database, learner_id))
        self.reload_scores()

    def reload_scores(self) -> None:
        """Read the account's attempts, overrides and extension again."""
        with self.database.open_connection() as connection:
            self._gradebook = Gradebook(connection, [self.assignment], self.account.id)

    @property
    def deadline_policy(self) -> DeadlinePolicy:
        """The deadlines of this account, including any extension."""
        return self._gradebook.get_deadline_policy(self.assignment, self.account.id)

    @property
    def is_closed(self) -> bool:
        """Whether the assignment accepts no more answers from this account."""
        return not self.account.is_instructor and self.deadline_policy.is_closed(get_current_time())

    @property
    def score(self) -> float:
        """The total points of all items."""
        return self._gradebook.get_total_score(self.assignment, self.account.id)

    def get_item_score(self, item: AssignmentItem) -> ItemScore:
        """Return this account's result on `item`."""
        return self._gradebook.get_item_score(self.assignment, item, self.account.id)

    def create_item_service(self, course: Course, item: AssignmentItem) -> AssignmentService | None:
        """Return the service for `item`, or None if its exercise is missing or its lesson fails to load."""
        block = find_exercise_block(course, item.exercise)
        return AssignmentService(self, item, block) if block else None


class AssignmentService(PracticeService):
    """Practice on one assignment item, under its attempt limit, its deadline and the reveal rules."""

    def __init__(
        self, student_assignment: StudentAssignment, item: AssignmentItem, block: GradableBlock
    ) -> None:
        history = student_assignment.get_lesson_history(block.lesson)
        super().__init__(student_assignment.database, student_assignment.learner_id, block.lesson, history)
        self.student_assignment = student_assignment
        self.item = item
        self.exercise_id = block.block_id

    def handle_item_submission(
        self,
        instance_id: str,
        action: str,
        raw_answer: Sequence[str],
        token: str,
        last_variant_warned: bool = False,
    ) -> ExerciseView:
        """Apply a form's `action`. The last variant is revealed only from a page that warned of it."""
        if not last_variant_warned and (view := self._find_last_variant_reveal(instance_id, action)):
            message = "The answer was not shown, because this has become your last variant."
            return replace(view, raw_answer=raw_answer, result=None, status_message=message)
        view = self.handle_submission(self.exercise_id, instance_id, action, raw_answer, token)
        self.student_assignment.reload_scores()
        return view

    @override
    def create_instance(self, exercise_id: str, instance_id: str, seed: str = "") -> ProblemInstance:
        return replace(super().create_instance(exercise_id, instance_id, seed), item_id=self.item.id)

    @override
    def build_view(self, exercise_id: str, instance: ProblemInstance | None = None) -> ExerciseView:
        view = super().build_view(exercise_id, instance)
        if not self._has_outdated_instances() or view.instance.attempts:
            return replace(view, status_message="")
        message = "Your instructor has corrected this exercise since you opened it."
        if self.student_assignment.get_item_score(self.item).solved_at:
            message += " Your points stand."
        elif not (self._get_lock_reason() or self._is_revealed(view)):
            message += " You have all your attempts again."
        return replace(view, status_message=message)

    @override
    def get_view_options(self, view: ExerciseView) -> ExerciseViewOptions:
        assignment = self.student_assignment.assignment
        number = assignment.items.index(self.item) + 1
        lock_reason = self._get_lock_reason()
        is_revealed = self._is_revealed(view)
        options = ExerciseViewOptions(
            id=f"problem.{number}",
            label=f"Problem {number}",
            submit_path=("assignments", assignment.id, "items", self.item.id),
            counts_toward_mastery=False,
            offers_new_problem=False,
            score_summary=self._format_score_summary(show_attempts=not (lock_reason or is_revealed)),
            lock_reason=lock_reason,
        )
        if is_revealed and not lock_reason:
            if self._has_next_variant(view):
                notice = f"{REVEALED_NOTICE} “Another one” gives you fresh ones."
                return options._replace(offers_new_problem=True, notice=notice)
            return options._replace(notice=f"{REVEALED_NOTICE} This problem has no other variant left.")
        if not is_revealed and len(view.instance.hints) >= len(view.problem.hints):
            if self._has_next_variant(view):
                return options._replace(reveal_warning=REVEAL_WARNING)
            return options._replace(reveal_warning=LAST_VARIANT_WARNING, is_last_variant=True)
        return options

    @override
    def _list_own_instances(self, exercise_id: str) -> list[ProblemInstance]:
        history = self.progress.get_current_instances(exercise_id)
        return [instance for instance in history if instance.item_id == self.item.id]

    @override
    def _select_problem(self, exercise_id: str, seed: str) -> Problem:
        """Exclude revealed variants. Those open in the lesson or in another assignment come last."""
        history = self.progress.get_current_instances(exercise_id)
        practice = PracticeService(self.database, self.learner_id, self.lesson, history)
        seen = [*history, practice._get_active_instance(exercise_id), *self._list_open_assigned(exercise_id)]
        penalties = {get_variant_id(instance.body): index for index, instance in enumerate(seen)}
        revealed = self._get_revealed_variants()
        return select_problem(self.lesson, exercise_id, seed, penalties, revealed.__contains__)

    @override
    def _insert_instance(self, connection: Connection, instance: ProblemInstance) -> None:
        super()._insert_instance(connection, instance)
        account_id = self.student_assignment.account.id
        assignments.link_instance_to_item(connection, instance.id, self.item.id, account_id)

    @override
    def _get_active_instance(self, exercise_id: str) -> ProblemInstance:
        """Store the first instance as soon as it is shown, so that practice can avoid its variant."""
        if instances := self._list_own_instances(exercise_id):
            return instances[-1]
        account_id = self.student_assignment.account.id
        instance_id = compute_json_digest([account_id, self.item.id, self.lesson.revisions[exercise_id]])
        instance = self.create_instance(exercise_id, instance_id)
        with self.database.begin_transaction() as connection:
            self._insert_instance(connection, instance)
            self._reload_instances(connection, exercise_id)  # another device may have stored its own first
        return self._list_own_instances(exercise_id)[-1]

    @override
    def _submit_attempt(
        self, view: ExerciseView, result: GradingResult, token: str, attempt: Attempt
    ) -> ExerciseView:
        """Apply the rules under the account's lock, so that concurrent requests cannot evade them."""
        account = self.student_assignment.account
        with self.database.begin_transaction() as connection:
            accounts.lock_account(connection, account.id)
            self._reload_instances(connection, self.exercise_id)
            instance = self.progress.instances[self.exercise_id].get(view.instance.id)
            if not instance:
                raise InputError(
                    "This problem has been reset, so that was not counted. Reload the page.",
                    code="problem-reset",
                )
            view = replace(view, instance=instance)
            for previous in instance.attempts[-MAX_COMPARED_ATTEMPTS:]:
                if is_repeated_attempt(view.problem.answer_key, attempt.raw, result, previous):
                    return replace(view, is_repeated=True)
            if not account.is_instructor and self.student_assignment.deadline_policy.is_closed(attempt.time):
                raise InputError(ASSIGNMENT_CLOSED_MESSAGE, code="assignment-closed")
            if self._count_remaining_attempts() == 0:
                raise InputError(NO_ATTEMPTS_LEFT_MESSAGE, code="no-attempts-left")
            attempt = attempt._replace(revealed=self._is_revealed(view))
            attempts.insert_attempt(connection, instance, token, attempt)
            passback.enqueue_grade_update(connection, self.student_assignment.assignment.id, account.id)
        return view

    def _has_outdated_instances(self) -> bool:
        """Return whether the item has an instance of an earlier revision of its exercise."""
        revision = self.lesson.revisions[self.exercise_id]
        return any(
            instance.item_id == self.item.id and instance.revision != revision
            for instance in self.progress.instances[self.exercise_id].values()
        )

    def _count_remaining_attempts(self) -> int | None:
        """Return None if there is no limit. Earlier revisions and revealed variants use no attempts."""
        if self.item.tries is None:
            return None
        instances = self._list_own_instances(self.exercise_id)
        used_count = sum(not attempt.revealed for instance in instances for attempt in instance.attempts)
        return max(0, self.item.tries - used_count)

    def _get_lock_reason(self) -> str:
        """Return why the item accepts no more answers, or "" if it accepts them."""
        item_score = self.student_assignment.get_item_score(self.item)
        if item_score.solved_at:
            return "Solved late." if item_score.is_late else "Solved."
        if self.student_assignment.is_closed:
            return ASSIGNMENT_CLOSED_MESSAGE
        if self._count_remaining_attempts() == 0:
            return NO_ATTEMPTS_LEFT_MESSAGE
        return ""

    def _format_score_summary(self, show_attempts: bool) -> str:
        points = self.student_assignment.get_item_score(self.item).points
        unit = "point" if self.item.points == 1 else "points"
        summary = f"{points:g} of {self.item.points:g} {unit}"
        if show_attempts and (remaining_count := self._count_remaining_attempts()):
            unit = "attempt" if remaining_count == 1 else "attempts"
            summary += f" · {remaining_count} {unit} left"
        return summary

    def _get_revealed_variants(self) -> RevealedVariants:
        """Count every assignment but never practice. A preview counts only itself, so that it can restart."""
        history = self.progress.instances[self.exercise_id].values()
        if self.student_assignment.account.is_instructor:
            instances = [instance for instance in history if instance.item_id == self.item.id]
        else:
            instances = [instance for instance in history if instance.item_id]
        return RevealedVariants(instances, self.lesson.revisions[self.exercise_id])

    def _is_revealed(self, view: ExerciseView) -> bool:
        return view.instance.is_revealed or view.problem in self._get_revealed_variants()

    def _has_next_variant(self, view: ExerciseView) -> bool:
        """Return whether a variant can earn points once the answer to `view` is known."""
        revealed = self._get_revealed_variants()
        if view.problem not in revealed:
            revealed.add_instance(view.instance)
        # "Another one" uses the same seed, so the two always agree.
        seed = compute_json_digest(view.instance.id)
        return select_problem(self.lesson, self.exercise_id, seed, {}, revealed.__contains__) not in revealed

    def _find_last_variant_reveal(self, instance_id: str, action: str) -> ExerciseView | None:
        """Return the view of `instance_id` if `action` would reveal the last variant there."""
        for instance in self._list_own_instances(self.exercise_id):
            if instance.id == instance_id and action.split() == ["hint", str(len(instance.hints) + 1)]:
                view = self.build_view(self.exercise_id, instance)
                return view if self.get_view_options(view).is_last_variant else None
        return None
