"""The errors and warnings that the author's preview lists, for the open lesson and all the others."""

import time
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..course.checking import check_course, check_lesson, check_links, check_prerequisites
from ..course.course import Course
from ..course.reloader import CourseReloader
from ..course.source import LessonSource
from ..markup.diagnostics import Diagnostic

VARIANT_COUNT = 3  # generated for each exercise
CPU_BUDGET_SECONDS = 1.0  # for lessons other than the open one, in one request

# The diagnostics that depend only on a lesson's own files. Saving one of those replaces the `LessonSource`.
_content_diagnostics = WeakKeyDictionary[LessonSource, set[Diagnostic]]()


class DiagnosticReport(NamedTuple):
    """One response to the preview."""

    diagnostics: list[Diagnostic]  # errors before warnings, and the open lesson's first
    unchecked_count: int  # lessons left for the next request


def collect_diagnostics(reloader: CourseReloader, lesson_id: str) -> DiagnosticReport:
    """Return the diagnostics of the course and the lesson `lesson_id`, and the errors of other lessons.

    A large course takes several calls, so that the open lesson's diagnostics do not wait for the rest.
    """
    course, rejected = reloader.course, reloader.rejected_diagnostics.copy()
    diagnostics = {
        *check_course(course),
        *(diagnostic for saved in rejected.values() for diagnostic in saved),
    }
    open_source = course.find_source(lesson_id)
    if open_source and open_source.path not in rejected:
        diagnostics |= _check_lesson_source(course, open_source)

    deadline, unchecked_count = time.thread_time() + CPU_BUDGET_SECONDS, 0
    for source in course.ordered_sources:
        is_borrowed = not source.path.is_relative_to(course.directory)  # listed as bundled/ID
        if source is open_source or source.path in rejected or is_borrowed:
            continue
        if source in _content_diagnostics or time.thread_time() < deadline:
            diagnostics |= {
                diagnostic for diagnostic in _check_lesson_source(course, source) if not diagnostic.warning
            }
        else:
            unchecked_count += 1

    open_path = open_source.path if open_source else None
    ordered = sorted(
        diagnostics, key=lambda diagnostic: (diagnostic.warning, diagnostic.file != open_path, diagnostic)
    )
    return DiagnosticReport(ordered, unchecked_count)


def _check_lesson_source(course: Course, source: LessonSource) -> set[Diagnostic]:
    """Check a lesson's content once, and its references to other lessons every time."""
    lesson = source.lesson
    reference_diagnostics = (
        {*check_links(course, lesson), *check_prerequisites(course, lesson)} if lesson else set()
    )
    if source not in _content_diagnostics:
        _content_diagnostics[source] = (
            set(check_lesson(course, source, VARIANT_COUNT)) - reference_diagnostics
        )
    return _content_diagnostics[source] | reference_diagnostics
