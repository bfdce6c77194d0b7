"""Export grades and attempts as CSV, for a spreadsheet or for import into Moodle and Canvas."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import StringIO
from typing import Literal

from ..course.course import Course
from ..db import accounts, assignments, reports
from ..db.assignments import Assignment, AssignmentItem
from ..db.classes import CourseClass
from ..db.database import Database
from ..db.reports import AttemptRecord
from .exercise_lookup import find_gradable_block
from .practice import get_current_time
from .scoring import Gradebook

ExportFormat = Literal["moodle", "canvas"]
GradeGrouping = Literal["lesson", "assignment"]
CsvCell = str | float | None

CSV_CHUNK_CHARACTERS = 64_000
_BYTE_ORDER_MARK = "\ufeff"  # tells Excel that the file is UTF-8
# A spreadsheet evaluates text that begins like a formula. Some also split a cell at a semicolon or a tab.
_FORMULA_START_PATTERN = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])")


def _format_csv_cell(cell: CsvCell) -> str:
    if isinstance(cell, str):
        return _FORMULA_START_PATTERN.sub(r"\1'", cell)
    return "" if cell is None else f"{cell:.10g}"


def iter_csv_chunks(rows: Iterable[Sequence[CsvCell]]) -> Iterator[str]:
    """Yield `rows` as CSV in chunks of about `CSV_CHUNK_CHARACTERS`, with formulas escaped."""
    buffer = StringIO()
    buffer.write(_BYTE_ORDER_MARK)
    for row in rows:
        csv.writer(buffer).writerow(map(_format_csv_cell, row))
        if buffer.tell() > CSV_CHUNK_CHARACTERS:
            yield buffer.getvalue()
            buffer = StringIO()
    yield buffer.getvalue()


@dataclass
class _GradeColumn:
    """The assignment items whose points are summed in one column."""

    title: str
    items: list[tuple[Assignment, AssignmentItem]] = field(default_factory=list)

    @property
    def max_points(self) -> float:
        return round(sum(item.points for _, item in self.items), 2)

    def compute_points(self, gradebook: Gradebook, student_id: str) -> float | None:
        """Return None until the student starts or an assignment closes, so that an import sets no zero."""
        scores = [gradebook.get_item_score(assignment, item, student_id) for assignment, item in self.items]
        has_started = any(score.attempt_count or score.active_override for score in scores)
        now = get_current_time()
        has_closed = any(
            gradebook.get_deadline_policy(assignment, student_id).is_closed(now)
            for assignment, _ in self.items
        )
        return round(sum(score.points for score in scores), 2) if has_started or has_closed else None


def build_grade_rows(
    database: Database,
    course: Course,
    course_class: CourseClass,
    grouping: GradeGrouping,
    export_format: ExportFormat,
) -> list[list[CsvCell]]:
    """Return the header and one row for each student, covering the released assignments."""
    with database.open_connection() as connection:
        students = accounts.list_students(connection, course_class.id)
        released = [
            assignment
            for assignment in assignments.list_assignments(connection, course_class.id)
            if assignment.opens <= get_current_time()
        ]
        gradebook = Gradebook(connection, released)
    columns = _group_items_into_columns(course, released, grouping)
    titles = _make_titles_unique([column.title for column in columns])
    max_points = [column.max_points for column in columns]

    rows: list[list[CsvCell]]
    if export_format == "canvas":
        rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
            ["Points Possible", None, None, None, None, *max_points],
        ]
    else:
        headings = [f"{title} (out of {points:g})" for title, points in zip(titles, max_points, strict=True)]
        rows = [["ID number", "Full name", *headings]]
    for student in students:
        points = [column.compute_points(gradebook, student.id) for column in columns]
        if export_format == "canvas":
            rows.append([student.name, None, student.login, student.login, None, *points])
        else:
            rows.append([student.login, student.name, *points])
    return rows


def _group_items_into_columns(
    course: Course, released: list[Assignment], grouping: GradeGrouping
) -> list[_GradeColumn]:
    columns: dict[tuple[str, str], _GradeColumn] = {}
    for assignment in released:
        for item in assignment.items:
            if grouping == "assignment":
                group_id, title = assignment.id, assignment.title
            elif block := find_gradable_block(course, item.exercise):
                group_id, title = block.lesson.id, block.lesson.settings.title
            else:
                group_id = title = item.exercise.partition("/")[0]
            columns.setdefault((group_id, title), _GradeColumn(title)).items.append((assignment, item))
    return list(columns.values())


def _make_titles_unique(titles: list[str]) -> list[str]:
    """Append " #2", " #3" and so on to duplicates, because Canvas finds a column by its title."""
    unique_titles: list[str] = []
    for title in titles:
        base_title = re.sub(r"\((\d+)\)$", r"[\1]", title)  # Canvas reads a trailing "(12)" as its own id
        candidate, number = base_title, 1
        while candidate in unique_titles:
            number += 1
            candidate = f"{base_title} #{number}"
        unique_titles.append(candidate)
    return unique_titles


def iter_attempt_rows(
    database: Database, course: Course, course_class: CourseClass
) -> Iterator[list[CsvCell]]:
    """Yield the header and one row for each attempt, including removed students and withdrawn assignments."""
    yield [
        "Student number",
        "Name",
        "Lesson",
        "Exercise",
        "Assignment",
        f"Time ({course_class.zone})",
        "Late",
        "Answer",
        "Right",
        "Mistake",
        "Hints used",
        "Answer shown",
    ]
    with database.open_connection() as connection:
        all_assignments = [
            *assignments.list_assignments(connection, course_class.id),
            *assignments.list_assignments(connection, course_class.id, withdrawn=True),
        ]
        assignments_by_item = {
            item_id: assignment
            for assignment in all_assignments
            for item_id in assignments.get_item_exercise_keys(connection, assignment.id)
        }
        gradebook = Gradebook(connection, all_assignments)
        for attempt in reports.iter_class_attempts(connection, course_class.id):
            assignment = assignments_by_item.get(attempt.item_id or "")
            yield _build_attempt_row(course, course_class, gradebook, assignment, attempt)


def _build_attempt_row(
    course: Course,
    course_class: CourseClass,
    gradebook: Gradebook,
    assignment: Assignment | None,
    attempt: AttemptRecord,
) -> list[CsvCell]:
    mistake: str | None
    if block := find_gradable_block(course, attempt.exercise):
        lesson_id, block_id = block.lesson.id, block.block_id
        option_texts = block.option_texts
        mistake = block.format_mistake(attempt.mistake)
    else:
        lesson_id, _, block_id = attempt.exercise.partition("/")
        option_texts = {}
        mistake = attempt.mistake
    late_flag = None
    if assignment:
        late_flag = int(gradebook.get_deadline_policy(assignment, attempt.student_id).is_late(attempt.time))
    return [
        attempt.login,
        attempt.name,
        lesson_id,
        block_id,
        assignment.title if assignment else None,
        attempt.time.astimezone(course_class.tz).isoformat(" ", "seconds"),
        late_flag,
        " | ".join(option_texts.get(value, value) for value in attempt.raw),
        attempt.score,
        None if attempt.score else mistake,
        attempt.hint_count,
        int(attempt.revealed),
    ]
