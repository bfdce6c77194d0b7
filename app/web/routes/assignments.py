"""Routes for a student's class and assignments. Staff get the same pages as a preview."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from sqlalchemy import Connection

from ...db import assignments, classes
from ...db.accounts import Account
from ...db.assignments import Assignment
from ...services.assignments import StudentAssignment
from ...services.practice import get_current_time
from ...services.scoring import Gradebook
from ..dependencies import RequestContextDep
from .exercises import ExerciseSubmission, build_exercise_response

router = APIRouter()


class AssignmentSubmission(ExerciseSubmission):
    """`last_variant_warned` is set by a form that has warned that no other variant is left."""

    last_variant_warned: bool = False


def _can_open_assignment(connection: Connection, account: Account, assignment: Assignment) -> bool:
    if account.is_instructor:
        staff_classes = classes.list_staff_classes(connection, account.id)
        return any(course_class.id == assignment.class_id for course_class in staff_classes)
    is_released = not assignment.withdrawn and assignment.opens <= get_current_time()
    return is_released and assignment.class_id == account.class_id


def require_student_assignment(context: RequestContextDep, assignment_id: str) -> StudentAssignment:
    """Return the account's copy of an assignment, or raise 404 if it may not open it."""
    account = context.require_account()
    with context.database.open_connection() as connection:
        assignment = assignments.get_assignment(connection, assignment_id)
        is_allowed = assignment is not None and _can_open_assignment(connection, account, assignment)
    if not (assignment and is_allowed):
        raise HTTPException(
            404, "This assignment is not open to you. It may have been withdrawn, or not released yet."
        )
    return StudentAssignment(context.database, context.learner_id, account, assignment)


StudentAssignmentDep = Annotated[StudentAssignment, Depends(require_student_assignment)]


@router.get("/class")
def show_student_class(context: RequestContextDep) -> Response:
    """List the released assignments of the student's class, with their scores."""
    account = context.require_account()
    if not account.class_id:
        return context.redirect_to(context.build_url("teach"))
    with context.database.open_connection() as connection:
        course_class = classes.get_class(connection, account.class_id)
        released = [
            assignment
            for assignment in assignments.list_assignments(connection, account.class_id)
            if assignment.opens <= get_current_time()
        ]
        gradebook = Gradebook(connection, released, account.id)
    return context.render_template(
        "assignments/class", course_class=course_class, gradebook=gradebook, account=account
    )


@router.get("/assignments/{assignment_id}")
def show_assignment(context: RequestContextDep, student_assignment: StudentAssignmentDep) -> Response:
    """Render an assignment with its exercises."""
    with context.database.open_connection() as connection:
        course_class = classes.get_class(connection, student_assignment.assignment.class_id)
    item_services = [
        (item, student_assignment.create_item_service(context.course, item))
        for item in student_assignment.assignment.items
    ]
    return context.render_template(
        "assignments/assignment",
        course_class=course_class,
        student_assignment=student_assignment,
        item_services=item_services,
    )


@router.get("/assignments/{assignment_id}/score")
def show_assignment_score(context: RequestContextDep, student_assignment: StudentAssignmentDep) -> Response:
    """Render an assignment's total, which the page requests after each answer."""
    return context.render_template("assignments/score", student_assignment=student_assignment)


@router.post("/assignments/{assignment_id}/items/{item_id}")
def handle_item_submission(
    context: RequestContextDep,
    student_assignment: StudentAssignmentDep,
    item_id: str,
    form: Annotated[AssignmentSubmission, Form()],
) -> Response:
    """Grade an answer, give a hint or draw another variant, for one item of an assignment."""
    item = next((item for item in student_assignment.assignment.items if item.id == item_id), None)
    if not (service := item and student_assignment.create_item_service(context.course, item)):
        raise HTTPException(404, "This exercise is no longer in the assignment. Reload the page.")
    view = service.handle_item_submission(
        form.sitting, form.do, form.answer, form.token, form.last_variant_warned
    )
    return build_exercise_response(
        context, service, view, context.build_url("assignments", student_assignment.assignment.id)
    )


@router.post("/assignments/{assignment_id}/restart")
def restart_preview(context: RequestContextDep, student_assignment: StudentAssignmentDep) -> Response:
    """Delete a staff member's preview attempts."""
    if not student_assignment.account.is_instructor:
        raise HTTPException(404)
    with context.database.begin_transaction() as connection:
        assignments.delete_item_instances(
            connection,
            [item.id for item in student_assignment.assignment.items],
            student_assignment.account.id,
        )
    return context.redirect_to(context.build_url("assignments", student_assignment.assignment.id))
