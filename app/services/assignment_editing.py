"""Create and edit assignments, extensions and overrides."""

import secrets
from collections.abc import Mapping, Sequence

from ..common.errors import InputError
from ..course.course import Course
from ..db import accounts, assignments
from ..db.accounts import Account
from ..db.assignments import Assignment, AssignmentItem, ScoreOverride
from ..exercises.base import compute_json_digest
from . import form_parsing
from .assignment_merge import (
    AssignmentMerge,
    EditConflictError,
    MergeResult,
    describe_assignment_fields,
    get_field_values,
)
from .classes import ClassAdminService
from .exercise_lookup import find_exercise_block
from .practice import get_current_time

MAX_ASSIGNMENT_ITEMS = 100
MAX_ATTEMPT_LIMIT = 100
MAX_LATE_DAYS = 365
MAX_REASON_LENGTH = 300


def resolve_exercise_key(course: Course, key: str) -> str:
    """Return the current key of a possibly renamed exercise, or `key` if it is not in the course."""
    block = find_exercise_block(course, key)
    return block.key if block else key


def _parse_assignment(
    admin: ClassAdminService,
    course: Course,
    assignment_id: str,
    form: Mapping[str, str],
    selected_keys: Sequence[str],
) -> Assignment:
    title = form_parsing.parse_line(form.get("title", ""), "the assignment a title")
    tz = admin.course_class.tz
    opens = form_parsing.parse_local_datetime(form.get("opens", ""), tz, "the release", prefer_later=False)
    opens = opens or get_current_time().replace(second=0, microsecond=0)
    due = form_parsing.parse_local_datetime(form.get("due", ""), tz, "the due date")
    if due and due <= opens:
        raise InputError("The due date must come after the release.", code="due-before-release")
    late_days = form_parsing.parse_integer(
        form.get("late_days") or "0", "the days for late answers", 0, MAX_LATE_DAYS
    )
    late_percent = 0
    if late_days:
        late_percent = form_parsing.parse_integer(
            form.get("late_percent") or "0", "the credit for late answers", 1, 100
        )
    items = _parse_assignment_items(admin, course, assignment_id, form, selected_keys)
    return Assignment(
        assignment_id, admin.course_class.id, title, opens, due, late_days, late_percent, items=items
    )


def _parse_assignment_items(
    admin: ClassAdminService,
    course: Course,
    assignment_id: str,
    form: Mapping[str, str],
    selected_keys: Sequence[str],
) -> list[AssignmentItem]:
    """Parse the selected exercises. One that is added again gets its earlier item, and so its attempts."""
    form_keys = list(dict.fromkeys(selected_keys))
    if not 0 < len(form_keys) <= MAX_ASSIGNMENT_ITEMS:
        raise InputError(f"Tick 1 to {MAX_ASSIGNMENT_ITEMS} exercises.", code="invalid-item-count")
    with admin.database.open_connection() as connection:
        stored_keys = assignments.get_item_exercise_keys(connection, assignment_id)
    item_ids = {resolve_exercise_key(course, key): item_id for item_id, key in stored_keys.items()}
    items = {}
    for form_key in form_keys:
        # The exercise may have been renamed since the form was opened.
        key = resolve_exercise_key(course, form_key)
        block = find_exercise_block(course, key)
        if not block and key not in item_ids:
            raise InputError(
                "One of those exercises is no longer in the course. Reload the page.", code="unknown-exercise"
            )
        name = f"“{block.title}”" if block else key
        points = form_parsing.parse_points(form.get(f"points {form_key}", "1"), f"the points for {name}")
        attempt_limit = None
        if limit_text := form.get(f"tries {form_key}", "").strip():
            attempt_limit = form_parsing.parse_integer(
                limit_text, f"the attempts for {name}", 1, MAX_ATTEMPT_LIMIT
            )
        # With a derived id, two editors who add the same exercise add one item.
        item_id = item_ids.get(key) or compute_json_digest([assignment_id, key])
        items[key] = AssignmentItem(item_id, key, points, attempt_limit)
    return list(items.values())


def create_assignment(
    admin: ClassAdminService, course: Course, form: Mapping[str, str], selected_keys: Sequence[str]
) -> Assignment:
    """Create an assignment. Its id derives from the form's `token` and values, so a retry adds nothing."""
    token = form.get("token") or secrets.token_hex(16)
    assignment_id = compute_json_digest([admin.course_class.id, token, dict(form), list(selected_keys)])
    with admin.database.open_connection() as connection:
        if existing := assignments.get_assignment(connection, assignment_id):
            return existing
    assignment = _parse_assignment(admin, course, assignment_id, form, selected_keys)
    with admin.database.begin_transaction() as connection:
        assignments.insert_assignment(connection, assignment, get_current_time())
    return assignment


def update_assignment(
    admin: ClassAdminService,
    course: Course,
    assignment_id: str,
    form: Mapping[str, str],
    selected_keys: Sequence[str],
) -> MergeResult:
    """Save the fields that were edited in `form`, and keep what others have saved since it was opened.

    Its `base FIELD` values are the assignment as it was opened. Without them, every field is saved.

    Raises:
        EditConflictError: Someone else changed an edited field, and `overwrite` is not the conflict's token.
    """
    submitted = _parse_assignment(admin, course, assignment_id, form, selected_keys)
    tz = admin.course_class.tz
    base = {name.removeprefix("base "): value for name, value in form.items() if name.startswith("base ")}
    with admin.database.begin_transaction() as connection:
        assignments.lock_assignment(connection, assignment_id)
        stored = assignments.get_assignment(connection, assignment_id)
        if not stored:
            raise InputError("This assignment has been erased.", code="assignment-erased")
        exercise_keys = assignments.get_item_exercise_keys(connection, assignment_id)
        merge = AssignmentMerge(base or get_field_values(stored, tz), submitted, stored, tz)
        if merge.conflicts and form.get("overwrite") != merge.conflict_token:
            changes = describe_assignment_fields(course, stored, tz, exercise_keys, merge.conflicts)
            raise EditConflictError(changes, merge.conflict_token)
        result = merge.merge_fields()
        if error := _find_merge_error(result.assignment):
            changes = describe_assignment_fields(course, stored, tz, exercise_keys, result.kept_fields)
            raise InputError(
                f"Someone made changes after you opened this form. {changes} With yours, {error}.",
                code="invalid-merge",
            )
        assignments.save_assignment(connection, result.assignment, get_current_time())
    return result


def _find_merge_error(merged: Assignment) -> str | None:
    """Check the rules that span fields, which two valid edits can break together."""
    if merged.due and merged.due <= merged.opens:
        return "the due date would not come after the release"
    if not 0 < len(merged.items) <= MAX_ASSIGNMENT_ITEMS:
        return f"there would be {len(merged.items)} exercises, and 1 to {MAX_ASSIGNMENT_ITEMS} are allowed"
    return None


def set_assignment_withdrawn(admin: ClassAdminService, assignment: Assignment, withdrawn: bool) -> None:
    """Withdraw the assignment from students, or restore it. Its attempts are kept."""
    with admin.database.begin_transaction() as connection:
        assignments.set_withdrawn(connection, assignment.id, withdrawn)


def grant_extension(
    admin: ClassAdminService, assignment: Assignment, student: Account, due_text: str
) -> None:
    """Set a student's own due date or, if `due_text` is blank, remove it."""
    extended_due = form_parsing.parse_local_datetime(due_text, admin.course_class.tz, "the new due date")
    if extended_due and not (assignment.due and extended_due > assignment.due):
        raise InputError(
            "An extension must be later than the assignment's own due date.", code="extension-too-early"
        )
    with admin.database.begin_transaction() as connection:
        assignments.set_extension(connection, assignment.id, student.id, extended_due)


def override_score(
    admin: ClassAdminService,
    item: AssignmentItem,
    student: Account,
    points_text: str,
    reason: str,
    seen_count: int | None = None,
) -> None:
    """Set an item's points or, if `points_text` is blank, restore the earned ones.

    `seen_count` is the number of overrides that the form listed. An equal override after those,
    or an equal latest one, means that this request is a retry, which adds nothing.
    """
    points = (
        form_parsing.parse_points(points_text, "the points", item.points) if points_text.strip() else None
    )
    reason = form_parsing.parse_line(reason, "a reason", MAX_REASON_LENGTH)
    override = ScoreOverride(points, reason, admin.account.name, get_current_time())
    with admin.database.begin_transaction() as connection:
        accounts.lock_account(connection, student.id)
        history = assignments.get_overrides(connection, [item.id], student.id).get((item.id, student.id), [])
        unseen = [] if seen_count is None else history[seen_count:]
        is_retry = any(earlier._replace(time=override.time) == override for earlier in unseen or history[-1:])
        if not is_retry:
            assignments.insert_override(connection, item.id, student.id, override)
