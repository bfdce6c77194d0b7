"""The checks of `factortutor check`, beyond the validation that loading a lesson performs."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from ..common.errors import ImpossibleEvidenceError, InputError, TooLargeError, require_known_name
from ..exercises.base import Exercise
from ..exercises.context import compute_exact_inference
from ..exercises.mastery import MASTERY_STREAK_LENGTH
from ..markup.diagnostics import Diagnostic, FileError
from .course import Course, CourseSection, find_course_file, list_lesson_files, load_course
from .exercise_checks import check_exercise
from .lesson import Lesson
from .source import LessonSource

DEFAULT_VARIANT_COUNT = 20


def check_path(path: Path, variant_count: int = DEFAULT_VARIANT_COUNT) -> tuple[list[Diagnostic], int]:
    """Check a course directory, or one lesson in the context of its directory.

    Returns:
        The sorted diagnostics, and the number of lessons that were checked.

    Raises:
        InputError: `path` does not exist, or has no lessons.
    """
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.", code="path-not-found")
    directory = path if path.is_dir() else path.parent
    try:
        course = load_course(directory)
    except FileError as error:
        return error.diagnostics, 0
    sources_by_path = {source.path: source for source in course.ordered_sources}
    if path.is_dir() or path == find_course_file(directory):
        if not course.sources and not course.diagnostics:
            raise InputError(
                f"There are no lessons in {directory}. Start a course with `factortutor new`.",
                code="empty-course",
            )
        diagnostics = list(check_course(course))
        lesson_paths = list(dict.fromkeys([*sources_by_path, *list_lesson_files(directory)]))
    else:
        diagnostics, lesson_paths = [], [path]
    for lesson_path in lesson_paths:
        source = sources_by_path.get(lesson_path) or LessonSource(lesson_path, course.settings.macros)
        diagnostics += check_lesson(_include_unlisted_lesson(course, source), source, variant_count)
    return sorted(set(diagnostics)), len(lesson_paths)


def _include_unlisted_lesson(course: Course, source: LessonSource) -> Course:
    """Return `course` with an unlisted `source` appended, so that its links to itself resolve."""
    if course.sources.get(source.id) is source:
        return course
    sections = [*course.sections, CourseSection("", [source])]
    return replace(course, sections=sections, sources={**course.sources, source.id: source}, diagnostics=[])


def check_course(course: Course) -> Iterator[Diagnostic]:
    """Yield the diagnostics of course.yaml and of the lesson list."""
    yield from course.diagnostics
    if course.document and course.settings.showcase:
        location = course.showcase
        lesson = course.sources[location.lesson_id].lesson if location else None
        if not location or (lesson and location.anchor_id not in lesson.figures):
            message = "This names no figure. Write it as lesson-id#figure-id."
            yield course.document.build_diagnostic(("showcase",), message, code="invalid-showcase")


def check_lesson(course: Course, source: LessonSource, variant_count: int) -> Iterator[Diagnostic]:
    """Yield the diagnostics of one lesson, testing `variant_count` variants of each exercise."""
    if not (lesson := source.lesson):
        yield from source.diagnostics
        return
    yield from lesson.prose_diagnostics
    yield from check_links(course, lesson)
    yield from check_prerequisites(course, lesson)
    yield from _check_lesson_models(lesson)
    yield from _check_lesson_blocks(lesson, variant_count)


def _check_lesson_blocks(lesson: Lesson, variant_count: int) -> Iterator[Diagnostic]:
    document = lesson.document
    digests_by_skill: dict[str, set[str]] = {skill_id: set() for skill_id in lesson.skills}
    for index, (anchor, block) in enumerate(lesson.blocks.items()):
        try:
            if figure := lesson.figures.get(anchor.id):
                scene = figure.build_scene(lesson.context, figure.parse_state(""))
                scene.build_frame(scene.step_count or 0)
            if isinstance(block, Exercise) and variant_count:
                for issue in check_exercise(lesson, block, variant_count, digests_by_skill[block.skill_id]):
                    yield document.build_diagnostic(
                        ("blocks", index), issue.message, warning=issue.warning, code=issue.code
                    )
        except InputError as error:
            yield document.locate_error(error, "blocks", index)
    for skill_id in lesson.settings.skills:
        if len(digests_by_skill.get(skill_id, ())) < MASTERY_STREAK_LENGTH <= variant_count:
            message = (
                f"Mastering this skill takes {MASTERY_STREAK_LENGTH} different problems. "
                "Give its exercises more variants."
            )
            yield document.build_diagnostic(
                ("skills", skill_id), message, warning=True, code="too-few-variants"
            )


def check_links(course: Course, lesson: Lesson) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each link, and each skill's `requires`, that does not resolve in `course`."""
    for target, key_path in lesson.references:
        try:
            course.resolve_link(target, lesson.id)
        except InputError as error:
            message = f"This link is dead. {error}"
            yield lesson.document.build_diagnostic(key_path, message, near=target, code="broken-link")
    for skill_id, skill in lesson.settings.skills.items():
        if not skill.requires:
            continue
        lesson_id, _, required_skill_id = skill.requires.rpartition("/")
        try:
            lesson_id = require_known_name(lesson_id or lesson.id, course.sources, "lesson")
            if required_lesson := course.sources[lesson_id].lesson:
                description = f"skill in '{required_lesson.id}' called"
                require_known_name(required_skill_id, required_lesson.settings.skills, description)
        except InputError as error:
            yield lesson.document.locate_error(error, "skills", skill_id, "requires")


def check_prerequisites(course: Course, lesson: Lesson) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each unknown prerequisite, and for a cycle that includes `lesson`."""
    prerequisites_by_id, pending_ids = {}, [lesson.id]
    while pending_ids:
        lesson_id = pending_ids.pop()
        if lesson_id in course.sources and lesson_id not in prerequisites_by_id:
            prerequisites_by_id[lesson_id] = course.sources[lesson_id].outline.prerequisites
            pending_ids += prerequisites_by_id[lesson_id]
    try:
        TopologicalSorter(prerequisites_by_id).prepare()
    except CycleError as error:
        _, cycle = error.args
        if lesson.id in cycle:
            message = (
                f"The prerequisites go round in a circle: {' needs '.join(reversed(cycle))}. Remove one."
            )
            yield lesson.document.build_diagnostic(("prerequisites",), message, code="prerequisite-cycle")
    for index, lesson_id in enumerate(lesson.settings.prerequisites):
        try:
            require_known_name(lesson_id, course.sources, "lesson")
        except InputError as error:
            yield lesson.document.locate_error(error, "prerequisites", index)


def _check_lesson_models(lesson: Lesson) -> Iterator[Diagnostic]:
    for name, model in lesson.context.models.items():
        for message in model.settings.list_warnings():
            yield lesson.document.build_diagnostic(
                ("models", name, "file"), message, warning=True, code="model-file-warning"
            )
        try:
            compute_exact_inference(model.graph)
        except ImpossibleEvidenceError as error:
            yield lesson.document.locate_error(error, "models", name, "observed")
        except TooLargeError:
            pass  # figures omit the comparison with exact inference, and say so
