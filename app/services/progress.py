"""A learner's progress: solved exercises, mastered skills, and examples to review when stuck."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..course.course import Course, CourseLocation
from ..course.exercise_set import ExerciseSet
from ..db.attempts import ProblemInstance
from ..exercises.mastery import STUCK_FAILURE_COUNT, FirstAttempt, MasteryStatus, compute_mastery_status


class SkillProgress(NamedTuple):
    """A learner's mastery of one skill."""

    title: str
    mastery_status: MasteryStatus
    exercise_id: str  # the exercise to practice it with
    can_master: bool  # False if none of its exercises is randomized


class LessonProgress:
    """The problem instances of one lesson. `instances` maps current block ids, then instance ids, to them."""

    def __init__(self, lesson: ExerciseSet, instances: Iterable[ProblemInstance]) -> None:
        self.lesson = lesson
        self.instances: dict[str, dict[str, ProblemInstance]] = defaultdict(dict)
        for instance in instances:
            if instance.exercise in lesson.record_keys:
                self.add_instance(instance)

    def add_instance(self, instance: ProblemInstance) -> None:
        """Add `instance`, or replace the one with its id."""
        block_id = self.lesson.record_keys[instance.exercise]
        self.instances[block_id][instance.id] = instance

    def get_current_instances(self, exercise_id: str) -> list[ProblemInstance]:
        """Return the instances of the exercise's current revision, oldest first."""
        return [
            instance
            for instance in self.instances[exercise_id].values()
            if instance.revision == self.lesson.revisions[exercise_id]
        ]

    def has_outdated_attempts(self, exercise_id: str) -> bool:
        """Return whether the learner attempted an earlier revision of the exercise."""
        return any(
            instance.attempts and instance.revision != self.lesson.revisions[exercise_id]
            for instance in self.instances[exercise_id].values()
        )

    def is_solved(self, exercise_id: str) -> bool:
        """Return whether the learner has solved the exercise's current revision."""
        return any(instance.is_solved for instance in self.get_current_instances(exercise_id))

    @property
    def solved_count(self) -> int:
        """The number of solved exercises."""
        return sum(map(self.is_solved, self.lesson.exercises))

    def get_skill_progress(self, skill_id: str) -> SkillProgress:
        """Compute the mastery of a skill from the first attempt at each of its problems."""
        first_attempts = [
            FirstAttempt(min(instance.activity_times), instance.problem_id, instance.is_solved_first_try)
            for instance in self._list_skill_instances(skill_id)
            if instance.attempts or instance.hints
        ]
        exercises = self.lesson.get_exercises_for_skill(skill_id)
        randomized = [exercise for exercise in exercises if exercise.is_randomized]
        return SkillProgress(
            title=self.lesson.skills[skill_id].title,
            mastery_status=compute_mastery_status(first_attempts),
            exercise_id=(randomized or exercises)[0].id,
            can_master=bool(randomized),
        )

    @property
    def masterable_skills(self) -> list[SkillProgress]:
        """The progress in each skill that has a randomized exercise."""
        return [skill for skill in map(self.get_skill_progress, self.lesson.skills) if skill.can_master]

    def is_stuck(self, skill_id: str) -> bool:
        """Return whether the last `STUCK_FAILURE_COUNT` attempts at a skill were all wrong."""
        attempts = [*instance.attempts for instance in self._list_skill_instances(skill_id)]
        recent = sorted(attempts, key=lambda attempt: attempt.time)[-STUCK_FAILURE_COUNT:]
        return len(recent) == STUCK_FAILURE_COUNT and not any(attempt.score for attempt in recent)

    def _list_skill_instances(self, skill_id: str) -> list[ProblemInstance]:
        exercises = self.lesson.get_exercises_for_skill(skill_id)
        return [*self.get_current_instances(exercise.id) for exercise in exercises]


def build_course_progress(course: Course, instances: list[ProblemInstance]) -> dict[str, LessonProgress]:
    """Return the progress by lesson id, loading only the lessons that `instances` refer to."""
    lesson_ids = {instance.exercise.partition("/")[0] for instance in instances}
    return {
        source.id: LessonProgress(source.lesson, instances)
        for source in course.sources.values()
        if lesson_ids & {source.id, *source.outline.former_lesson_ids} and source.lesson
    }


def find_review_examples(course: Course, lesson: ExerciseSet, skill_id: str) -> Iterator[CourseLocation]:
    """Yield a worked example of the skill's prerequisite, and then one of the skill itself."""
    required_lesson_id, _, required_skill_id = (lesson.skills[skill_id].requires or "").rpartition("/")
    if required_skill_id:
        prerequisites = [(required_lesson_id or lesson.id, required_skill_id)]
    else:
        prerequisites = [(lesson_id, "") for lesson_id in lesson.prerequisite_ids[-1:]]

    for lesson_id, example_skill_id in (*prerequisites, (lesson.id, skill_id)):
        source = course.sources.get(lesson_id)
        if not (source and source.lesson):
            continue
        skill = source.lesson.settings.skills.get(example_skill_id)
        example_id = skill.example if skill else None
        for block in source.lesson.blocks:
            if block.id == example_id or (not example_id and block.type == "example"):
                title = block.title or block.label
                if source.lesson is not lesson:
                    title += f", in “{source.lesson.settings.title}”"
                yield CourseLocation(lesson_id, block.id, title)
                break
