"""Practice in a lesson: select a learner's problems, grade their answers and record their hints."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from ..common.errors import InputError
from ..course.exercise_set import ExerciseSet
from ..db import attempts
from ..db.attempts import Attempt, HintUsage, ProblemInstance
from ..db.database import Database
from ..exercises.answer_keys.base import GradingResult, UnreadableAnswerError
from ..exercises.base import Exercise, Hint, Problem, compute_json_digest
from ..figures.base import GradedAttempt
from .progress import LessonProgress
from .repeated_attempts import is_repeated_attempt
from .variants import (
    freeze_parameters,
    generate_parameters,
    get_variant_id,
    instantiate_problem,
    select_problem,
)

INITIAL_SEED_COUNT = 16
EXERCISE_CHANGED_MESSAGE = (
    "This exercise has changed since the page was loaded, so that was not counted. "
    "Here it is as it stands now."
)


def get_current_time() -> datetime:
    """Return the current time in UTC."""
    return datetime.now(UTC)


@dataclass(frozen=True)
class ExerciseView:
    """The current state of an exercise for one learner."""

    lesson: ExerciseSet
    exercise: Exercise
    instance: ProblemInstance
    problem: Problem
    raw_answer: Sequence[str] = ()
    result: GradingResult | None = None
    status_message: str = ""  # why the last request was not graded
    invalid_fields: tuple[int | str, ...] = ()
    is_repeated: bool = False  # `raw_answer` equals an earlier answer, so it used no attempt
    token: str = field(default_factory=lambda: secrets.token_hex(8))  # the form's idempotency token

    @property
    def hints(self) -> Sequence[Hint]:
        """The hints that the learner has requested, including the worked answer once it is revealed."""
        if self.instance.is_revealed:
            return self.problem.all_hints
        return self.problem.hints[: len(self.instance.hints)]


class ExerciseViewOptions(NamedTuple):
    """How an `ExerciseView` is labeled on its page, and which actions it offers."""

    id: str
    label: str
    submit_path: tuple[str, ...]  # URL segments of the form's action
    counts_toward_mastery: bool
    offers_new_problem: bool
    score_summary: str = ""
    lock_reason: str = ""  # why it accepts no more answers
    notice: str = ""  # why the answers that it accepts earn no points
    reveal_warning: str = ""  # to be confirmed before the answer is shown
    is_last_variant: bool = False  # showing the answer leaves no variant that can earn points


def get_initial_seed(instance_id: str) -> str:
    """Return the seed of a first practice problem. There are few, so a large class hits the cache."""
    return f"opening {int(instance_id, 16) % INITIAL_SEED_COUNT}"


def generate_problem(lesson: ExerciseSet, exercise_id: str, seed: str) -> Problem:
    """Return the problem that `seed` generates."""
    return instantiate_problem(lesson, exercise_id, generate_parameters(lesson, exercise_id, seed))


def restore_problem(lesson: ExerciseSet, exercise_id: str, instance: ProblemInstance) -> Problem:
    """Rebuild a stored problem from its parameters, with the lesson's current wording."""
    return instantiate_problem(lesson, exercise_id, freeze_parameters(instance.body["draw"]))


def load_lesson_history(database: Database, learner_id: str, lesson: ExerciseSet) -> list[ProblemInstance]:
    """Return the learner's problem instances in `lesson`, oldest first."""
    with database.open_connection() as connection:
        return attempts.list_learner_instances(connection, learner_id, lesson.record_keys)


class PracticeService:
    """One learner's practice in one lesson. `history` is loaded from the database if it is None."""

    def __init__(
        self,
        database: Database,
        learner_id: str,
        lesson: ExerciseSet,
        history: list[ProblemInstance] | None = None,
    ) -> None:
        if history is None:
            history = load_lesson_history(database, learner_id, lesson)
        self.database = database
        self.learner_id = learner_id
        self.lesson = lesson
        self.progress = LessonProgress(lesson, history)
        self._stored_instance_ids = {instance.id for instance in history}

    def create_instance(self, exercise_id: str, instance_id: str, seed: str = "") -> ProblemInstance:
        """Create an unsaved instance, of an unseen variant if possible. `seed` defaults to `instance_id`."""
        body = self._select_problem(exercise_id, seed or instance_id).stored_data
        return self._build_instance(exercise_id, instance_id, self.lesson.revisions[exercise_id], body)

    def get_view_options(self, view: ExerciseView) -> ExerciseViewOptions:
        """Return the label and the available actions of `view`."""
        exercise, instance = view.exercise, view.instance
        submit_path = ("lessons", self.lesson.id, "exercises", exercise.id)
        if instance.test_id:
            return ExerciseViewOptions(
                id=f"problem.{instance.position}",
                label=f"Problem {instance.position + 1}",
                submit_path=submit_path,
                counts_toward_mastery=False,
                offers_new_problem=False,
            )
        return ExerciseViewOptions(
            id=exercise.id,
            label=self.lesson.anchors[exercise.id].label,
            submit_path=submit_path,
            counts_toward_mastery=exercise.is_randomized,
            # A revealed instance cannot be solved, so a fixed exercise then offers a new one too.
            offers_new_problem=exercise.is_randomized or instance.is_revealed,
        )

    def build_view(self, exercise_id: str, instance: ProblemInstance | None = None) -> ExerciseView:
        """Build the view of `instance`, by default the active one, with its latest answer graded."""
        instance = instance or self._get_active_instance(exercise_id)
        problem = restore_problem(self.lesson, exercise_id, instance)
        view = ExerciseView(self.lesson, self.lesson.exercises[exercise_id], instance, problem)
        if instance.attempts:
            raw_answer = instance.attempts[-1].raw
            try:
                result = problem.answer_key.grade_answer(raw_answer)
            except UnreadableAnswerError:  # the selected option has since been reworded
                return view
            return replace(view, raw_answer=raw_answer, result=result)
        is_outdated = self.progress.has_outdated_attempts(exercise_id)
        if is_outdated and not self.progress.get_current_instances(exercise_id):
            return replace(view, status_message="This exercise has changed since you last worked on it.")
        return view

    def handle_submission(
        self, exercise_id: str, instance_id: str, action: str, raw_answer: Sequence[str], token: str
    ) -> ExerciseView:
        """Apply a form's `action`: "check", "hint LEVEL" or "another". The result is stored on return."""
        instance = self._find_instance(exercise_id, instance_id)
        if not instance:
            view = self.build_view(exercise_id)
            return replace(view, raw_answer=raw_answer, result=None, status_message=EXERCISE_CHANGED_MESSAGE)
        view = self.build_view(exercise_id, instance)
        options = self.get_view_options(view)
        match action.split():
            case ["check"] if options.lock_reason:
                return view
            case ["check"]:
                return self._check_answer(replace(view, raw_answer=raw_answer), token)
            case ["hint", level]:
                return self._show_hint(view, level, raw_answer)
            case ["another"] if options.offers_new_problem:
                return self._start_next_instance(exercise_id, instance)
            case ["another"] if instance.item_id and instance.is_revealed:
                # The page is stale. The current view's options say why no variant is offered.
                return self.build_view(exercise_id)
        raise InputError("That button is not known. Reload the page.", code="unknown-action")

    def record_figure_attempt(self, figure_id: str, graded: GradedAttempt) -> None:
        """Store an answer that was submitted inside a figure."""
        body = graded.problem.stored_data
        instance_id = compute_json_digest([self.learner_id, self.lesson.id, figure_id, body])
        instance = self._build_instance(figure_id, instance_id, "", body)
        attempt = Attempt(
            raw=graded.raw_answer,
            hints=graded.hint_level,
            revealed=False,
            time=get_current_time(),
            score=float(graded.grading_result.correct),
            mistake=graded.grading_result.mistake_id,
        )
        self._store_attempt(instance, compute_json_digest(graded.raw_answer), attempt)

    def _build_instance(
        self, block_id: str, instance_id: str, revision: str, body: dict[str, object]
    ) -> ProblemInstance:
        record_key = f"{self.lesson.id}/{block_id}"
        problem_id = compute_json_digest(body)
        return ProblemInstance(instance_id, record_key, revision, problem_id, body, get_current_time())

    def _select_problem(self, exercise_id: str, seed: str) -> Problem:
        """Prefer an unseen variant, then the least recent. Avoid those that are open in an assignment."""
        history = self.progress.get_current_instances(exercise_id)
        history.sort(key=lambda instance: instance.item_id is not None)
        penalties = {get_variant_id(instance.body): index for index, instance in enumerate(history)}
        reserved_ids = {get_variant_id(instance.body) for instance in self._list_open_assigned(exercise_id)}

        def is_reserved(problem: Problem) -> bool:
            return get_variant_id(problem.stored_data) in reserved_ids

        return select_problem(self.lesson, exercise_id, seed, penalties, is_reserved)

    def _list_open_assigned(self, exercise_id: str) -> list[ProblemInstance]:
        """Return the latest instance of each assignment item, unless it is solved or revealed."""
        history = self.progress.get_current_instances(exercise_id)
        latest = {instance.item_id: instance for instance in history if instance.item_id}
        return [instance for instance in latest.values() if not (instance.is_solved or instance.is_revealed)]

    def _list_own_instances(self, exercise_id: str) -> list[ProblemInstance]:
        """Return the instances for which this service accepts submissions, which excludes assigned ones."""
        history = self.progress.get_current_instances(exercise_id)
        return [instance for instance in history if not instance.item_id]

    def _list_record_keys(self, exercise_id: str) -> list[str]:
        return [key for key, block_id in self.lesson.record_keys.items() if block_id == exercise_id]

    def _get_active_instance(self, exercise_id: str) -> ProblemInstance:
        """Return the learner's latest instance, or their first, which is stored on its first submission."""
        instances = [instance for instance in self._list_own_instances(exercise_id) if not instance.test_id]
        if instances:
            return instances[-1]
        return self._create_first_instance(exercise_id, f"{self.lesson.id}/{exercise_id}")

    def _create_first_instance(self, exercise_id: str, record_key: str) -> ProblemInstance:
        """Return the first instance that a page showed while the exercise was named `record_key`."""
        revision = self.lesson.revisions[exercise_id]
        instance_id = compute_json_digest([self.learner_id, *record_key.split("/"), revision])
        seed = get_initial_seed(instance_id)
        instance = self.create_instance(exercise_id, instance_id, seed)
        if self.progress.get_current_instances(exercise_id):
            # An assignment or a test can displace the default variant. The id then changes with it,
            # so that an open page's answer is never graded against numbers that it does not show.
            default_problem = select_problem(self.lesson, exercise_id, seed, {}, lambda _: False)
            if default_problem.stored_data != instance.body:
                instance.id = compute_json_digest([instance_id, instance.problem_id])
        return instance

    def _find_instance(self, exercise_id: str, instance_id: str) -> ProblemInstance | None:
        """Return the instance that a page showed, whether it is stored or not."""
        for instance in self._list_own_instances(exercise_id):
            if instance.id == instance_id:
                return instance
        instance = self._get_active_instance(exercise_id)
        if instance.id == instance_id:
            return instance
        # The page may have been opened before the lesson or the exercise was renamed.
        for record_key in self._list_record_keys(exercise_id):
            instance = self._create_first_instance(exercise_id, record_key)
            if instance.id == instance_id and not instance.item_id:
                return instance
        return None

    def _reload_instances(self, connection: Connection, exercise_id: str) -> None:
        """Read the exercise's instances again, including those that concurrent requests have stored."""
        record_keys = self._list_record_keys(exercise_id)
        self.progress.instances[exercise_id].clear()
        for instance in attempts.list_learner_instances(connection, self.learner_id, record_keys):
            self.progress.add_instance(instance)
            self._stored_instance_ids.add(instance.id)

    def _insert_instance(self, connection: Connection, instance: ProblemInstance) -> None:
        attempts.insert_problem_instance(connection, self.learner_id, instance)

    def _insert_instance_if_new(self, connection: Connection, instance: ProblemInstance) -> None:
        if instance.id not in self._stored_instance_ids:
            self._insert_instance(connection, instance)

    def _show_hint(self, view: ExerciseView, level: str, raw_answer: Sequence[str]) -> ExerciseView:
        """Record hint `level` if it is the next one. The level after the last hint reveals the answer."""
        instance = view.instance
        next_level = len(instance.hints) + 1
        if level == str(next_level) and not instance.is_revealed:
            reveals_answer = next_level > len(view.problem.hints)
            with self.database.begin_transaction() as connection:
                self._insert_instance_if_new(connection, instance)
                usage = HintUsage(next_level, reveals_answer, get_current_time())
                attempts.insert_hint_usage(connection, instance, usage)
            self.progress.add_instance(instance)
        result = view.result if list(raw_answer) == list(view.raw_answer) else None
        return replace(view, raw_answer=raw_answer, status_message="", result=result)

    def _check_answer(self, view: ExerciseView, token: str) -> ExerciseView:
        try:
            result = view.problem.answer_key.grade_answer(view.raw_answer)
        except UnreadableAnswerError as error:
            message = f"{error} This did not count as an attempt."
            return replace(view, result=None, status_message=message, invalid_fields=error.key_path)
        attempt = Attempt(
            raw=view.raw_answer,
            hints=len(view.instance.hints),
            revealed=view.instance.is_revealed,
            time=get_current_time(),
            score=float(result.correct),
            mistake=result.mistake_id,
        )
        graded_view = replace(view, result=result, status_message="")
        attempt_token = compute_json_digest([token, view.raw_answer])
        return self._submit_attempt(graded_view, result, attempt_token, attempt)

    def _submit_attempt(
        self, view: ExerciseView, result: GradingResult, token: str, attempt: Attempt
    ) -> ExerciseView:
        """Store `attempt`, unless it repeats the previous one."""
        earlier = view.instance.attempts
        if not (earlier and is_repeated_attempt(view.problem.answer_key, attempt.raw, result, earlier[-1])):
            self._store_attempt(view.instance, token, attempt)
        return view

    def _store_attempt(self, instance: ProblemInstance, token: str, attempt: Attempt) -> None:
        with self.database.begin_transaction() as connection:
            self._insert_instance_if_new(connection, instance)
            attempts.insert_attempt(connection, instance, token, attempt)
        self.progress.add_instance(instance)

    def _start_next_instance(self, exercise_id: str, instance: ProblemInstance) -> ExerciseView:
        """Store the successor of `instance`. Its id is derived, so a double click creates one instance."""
        active_instance = self._get_active_instance(exercise_id)
        if active_instance.id != instance.id:
            return self.build_view(exercise_id, active_instance)
        self.progress.add_instance(instance)
        successor = self.create_instance(exercise_id, compute_json_digest(instance.id))
        # Instances are ordered by creation time, and this replica's clock may be behind another's.
        successor.created = max(successor.created, instance.created + timedelta(microseconds=1))
        with self.database.begin_transaction() as connection:
            self._insert_instance_if_new(connection, instance)
            self._insert_instance_if_new(connection, successor)
            self._reload_instances(connection, exercise_id)
        return self.build_view(exercise_id)
