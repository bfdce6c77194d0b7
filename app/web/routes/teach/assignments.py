"""Routes for creating and editing assignments, reading their results, and regrading."""

import secrets
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from starlette.datastructures import FormData

from ....db import accounts, assignments
from ....db.assignments import Assignment
from ....services import assignment_editing
from ....services.assignment_editing import resolve_exercise_key
from ....services.assignment_merge import EditConflictError, describe_assignment_fields, get_field_values
from ....services.exercise_lookup import GradableBlock, find_exercise_block, find_gradable_block
from ....services.regrading import RegradePlan
from ....services.scoring import Gradebook
from ...dependencies import FormString, RequestContext, RequestContextDep
from ...errors import build_error_response
from .access import AssignmentDep, AssignmentItemDep, ClassAdminDep

router = APIRouter(prefix="/teach/{class_id}/assignments")


async def _read_form(request: Request) -> FormData:
    return await request.form()


FormDataDep = Annotated[FormData, Depends(_read_form)]


@router.get("")
def show_assignments(context: RequestContextDep, admin: ClassAdminDep) -> Response:
    """List the class's assignments, with the scores of the students who have started each."""
    with admin.database.open_connection() as connection:
        gradebook = Gradebook(connection, assignments.list_assignments(connection, admin.course_class.id))
        withdrawn = assignments.list_assignments(connection, admin.course_class.id, withdrawn=True)
        students = accounts.list_students(connection, admin.course_class.id)
    rows = []
    for assignment in gradebook.assignments:
        started_ids = [student.id for student in students if gradebook.has_started(assignment, student.id)]
        rows.append(
            (assignment, [gradebook.get_total_score(assignment, student_id) for student_id in started_ids])
        )
    return context.render_template(
        "teach/assignments",
        course_class=admin.course_class,
        rows=rows,
        withdrawn=withdrawn,
        students=students,
    )


def _render_assignment_editor(
    context: RequestContext, admin: ClassAdminDep, assignment: Assignment | None
) -> Response:
    course = context.course
    blocks_by_lesson = {
        lesson: [GradableBlock(lesson, name) for name in lesson.exercises] for lesson in course.iter_lessons()
    }
    items_by_key = (
        {resolve_exercise_key(course, item.exercise): item for item in assignment.items} if assignment else {}
    )
    missing_keys = items_by_key.keys() - {
        exercise.key for exercises in blocks_by_lesson.values() for exercise in exercises
    }
    return context.render_template(
        "teach/edit",
        course_class=admin.course_class,
        assignment=assignment,
        blocks_by_lesson=blocks_by_lesson,
        chosen=items_by_key,
        missing_keys=sorted(missing_keys),
        token=secrets.token_hex(16),
        base=get_field_values(assignment, admin.course_class.tz) if assignment else {},
    )


def _split_fields_and_exercise_keys(form: FormData) -> tuple[dict[str, str], list[str]]:
    """Return the single-valued fields, and the keys of the ticked exercises."""
    fields = {key: value for key, value in form.items() if isinstance(value, str)}
    return fields, list(map(str, form.getlist("exercise")))


def _redirect_to_results(
    context: RequestContext, assignment: Assignment, done: str, kept_fields: Sequence[str] = ()
) -> Response:
    path = ("teach", assignment.class_id, "assignments", assignment.id)
    return context.redirect_to(context.build_url(*path, done=done, kept=list(kept_fields)))


@router.get("/new")
def show_new_assignment_form(context: RequestContextDep, admin: ClassAdminDep) -> Response:
    """Render an empty assignment form."""
    return _render_assignment_editor(context, admin, None)


@router.post("/new")
def create_assignment(context: RequestContextDep, admin: ClassAdminDep, form: FormDataDep) -> Response:
    """Create an assignment, once for each form token."""
    assignment = assignment_editing.create_assignment(
        admin, context.course, *_split_fields_and_exercise_keys(form)
    )
    return _redirect_to_results(context, assignment, "saved")


@router.get("/{assignment_id}/edit")
def show_edit_assignment_form(
    context: RequestContextDep, admin: ClassAdminDep, assignment: AssignmentDep
) -> Response:
    """Render the assignment form with an assignment's current values."""
    return _render_assignment_editor(context, admin, assignment)


@router.post("/{assignment_id}/edit")
def update_assignment(
    context: RequestContextDep, admin: ClassAdminDep, assignment: AssignmentDep, form: FormDataDep
) -> Response:
    """Merge the form with colleagues' changes, or refuse with the token that overrides a conflict."""
    try:
        result = assignment_editing.update_assignment(
            admin, context.course, assignment.id, *_split_fields_and_exercise_keys(form)
        )
    except EditConflictError as error:
        response = build_error_response(context.request, error)
        response.headers["Tutor-Conflict"] = error.token
        return response
    return _redirect_to_results(context, assignment, "saved", result.kept_fields)


@router.get("/{assignment_id}")
def show_assignment_results(
    context: RequestContextDep,
    admin: ClassAdminDep,
    assignment: AssignmentDep,
    done: str = "",
    kept: Annotated[list[str] | None, Query()] = None,
) -> Response:
    """Render the scores by item and by student. `kept` lists the fields that kept a colleague's value."""
    with admin.database.open_connection() as connection:
        gradebook = Gradebook(connection, [assignment])
        students = accounts.list_students(connection, admin.course_class.id)
        exercises = assignments.get_item_exercise_keys(connection, assignment.id)
    problems = []
    for item in assignment.items:
        scores = [gradebook.get_item_score(assignment, item, student.id) for student in students]
        attempted_scores = [score for score in scores if score.attempt_count]
        problems.append((item, find_exercise_block(context.course, item.exercise), attempted_scores))
    return context.render_template(
        "teach/results",
        course_class=admin.course_class,
        assignment=assignment,
        gradebook=gradebook,
        students=students,
        problems=problems,
        done=done,
        kept_changes=describe_assignment_fields(
            context.course, assignment, admin.course_class.tz, exercises, kept or ()
        ),
    )


@router.post("/{assignment_id}/withdraw")
def set_assignment_withdrawn(
    context: RequestContextDep,
    admin: ClassAdminDep,
    assignment: AssignmentDep,
    withdrawn: Annotated[bool, Form()] = True,
) -> Response:
    """Withdraw an assignment, or restore it."""
    assignment_editing.set_assignment_withdrawn(admin, assignment, withdrawn)
    return _redirect_to_results(context, assignment, "withdrawn" if withdrawn else "restored")


def _build_regrade_plan(
    context: RequestContextDep, assignment: AssignmentDep, item: AssignmentItemDep
) -> RegradePlan:
    if not (exercise := find_exercise_block(context.course, item.exercise)):
        raise HTTPException(404, "This exercise is not in the course just now. Mend its lesson first.")
    with context.database.open_connection() as connection:
        return RegradePlan(connection, assignment, item, exercise)


RegradePlanDep = Annotated[RegradePlan, Depends(_build_regrade_plan)]


@router.get("/{assignment_id}/items/{item_id}/regrade")
def show_regrade_preview(
    context: RequestContextDep, admin: ClassAdminDep, item: AssignmentItemDep, plan: RegradePlanDep
) -> Response:
    """List the answers whose result a regrade would change."""
    block = find_gradable_block(context.course, item.exercise)
    return context.render_template(
        "teach/regrade", course_class=admin.course_class, regrade_plan=plan, item=item, exercise_block=block
    )


@router.post("/{assignment_id}/items/{item_id}/regrade")
def apply_regrade(
    context: RequestContextDep,
    plan: RegradePlanDep,
    token: FormString = "",
    lower: Annotated[bool, Form()] = False,
) -> Response:
    """Apply the previewed regrade. A correct answer becomes incorrect only with `lower`."""
    plan.apply_changes(context.database, token, lower)
    return _redirect_to_results(context, plan.assignment, "regraded")
