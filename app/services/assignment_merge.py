"""Three-way merge of an Edit form with the changes that were saved after it was opened."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ..common.errors import InputError
from ..course.course import Course
from ..db.assignments import Assignment
from ..exercises.base import compute_json_digest
from .exercise_lookup import find_exercise_block

# The `Assignment` attributes that each form field covers. The name of every other field is an item id.
FIELD_ATTRIBUTES = {
    "title": ("title",),
    "opens": ("opens",),
    "due": ("due",),
    "late": ("late_days", "late_percent"),
}
FIELD_LABELS = {"title": "Title", "opens": "Released", "due": "Due", "late": "Late answers"}


class EditConflictError(InputError):
    """Both editors changed a field. A form that sends `token` back overwrites exactly these changes."""

    default_code = "edit-conflict"

    def __init__(self, changes: str, token: str) -> None:
        super().__init__(
            "Nothing was saved, because someone changed the same settings after you opened this form. "
            f"{changes} Enter those values, or choose to replace them, and save again."
        )
        self.token = token


class MergeResult(NamedTuple):
    """The merged assignment. In `kept_fields`, the other editor's value replaces the form's."""

    assignment: Assignment
    kept_fields: list[str]


def get_field_values(assignment: Assignment, tz: ZoneInfo) -> dict[str, str]:
    """Return each separately merged field as text, with times as the form shows them in `tz`."""

    def format_time(time: datetime | None) -> str:
        return f"{time.astimezone(tz):%Y-%m-%d %H:%M}" if time else "never"

    late_policy = f"{assignment.late_percent}% credit, days {assignment.late_days}"
    values = {
        "title": assignment.title,
        "opens": format_time(assignment.opens),
        "due": format_time(assignment.due),
        "late": late_policy if assignment.late_days else "not accepted",
    }
    for item in assignment.items:
        values[item.id] = f"points {item.points:g}, attempts {item.tries or 'any'}"
    return values


def describe_assignment_fields(
    course: Course,
    assignment: Assignment,
    tz: ZoneInfo,
    exercise_keys: Mapping[str, str],
    fields: Iterable[str],
) -> str:
    """Return a sentence for each known field.

    `exercise_keys` maps item ids, including those of removed items, to `lesson/exercise` keys.
    """
    values = get_field_values(assignment, tz)
    sentences = []
    for field in fields:
        if field in exercise_keys:
            block = find_exercise_block(course, exercise_keys[field])
            label = f"{block.title}, in “{block.lesson.settings.title}”" if block else exercise_keys[field]
            sentences.append(f"{label}: {values.get(field, 'removed')}.")
        elif field in FIELD_LABELS:
            sentences.append(f"{FIELD_LABELS[field]}: {values[field]}.")
    return " ".join(sentences)


class AssignmentMerge:
    """A comparison of the `submitted` and the `stored` assignment with `base`, the form's initial values."""

    def __init__(
        self, base: Mapping[str, str], submitted: Assignment, stored: Assignment, tz: ZoneInfo
    ) -> None:
        self._submitted = submitted
        self._stored = stored
        ours = get_field_values(submitted, tz)
        theirs = get_field_values(stored, tz)
        differing = [field for field in theirs | ours if ours.get(field) != theirs.get(field)]
        self._edited_fields = [field for field in differing if ours.get(field) != base.get(field)]
        self._kept_fields = [field for field in differing if field not in self._edited_fields]
        self.conflicts = [field for field in self._edited_fields if theirs.get(field) != base.get(field)]
        self.conflict_token = compute_json_digest([(field, theirs.get(field)) for field in self.conflicts])

    def merge_fields(self) -> MergeResult:
        """Return the stored assignment with every field that was edited in the form."""
        attributes = {
            name: getattr(self._submitted, name)
            for field in self._edited_fields
            for name in FIELD_ATTRIBUTES.get(field, ())
        }
        ours = {item.id: item for item in self._submitted.items}
        theirs = {item.id: item for item in self._stored.items}
        items = []
        for item_id in ours | theirs:
            source = theirs if item_id in self._kept_fields else ours
            if item_id in source:
                items.append(source[item_id])
        return MergeResult(replace(self._stored, items=items, **attributes), self._kept_fields)
