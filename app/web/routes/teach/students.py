"""Routes for a class's students: the list, one student's attempts, and the actions on them."""

from contextlib import suppress
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, HTTPException, Query, Response

from ....common.errors import InputError
from ....db import accounts, assignments, attempts, reports
from ....db.accounts import Account
from ....db.attempts import ProblemInstance
from ....playground.session import QUIZ_ID_PREFIX
from ....services import assignment_editing
from ....services.analytics import format_correct_answer
from ....services.assignments import has_unrevealed_variant
from ....services.exercise_lookup import GradableBlock, find_exercise_block, find_gradable_block
from ....services.practice import restore_problem
from ....services.scoring import Gradebook
from ...dependencies import FormString, RequestContext, RequestContextDep
from .access import AssignmentDep, AssignmentItemDep, ClassAdminDep, StudentDep

router = APIRouter(prefix="/teach/{class_id}/students")

PROBLEMS_PER_PAGE = 40


@router.get("")
def show_students(context: RequestContextDep, admin: ClassAdminDep) -> Response:
    """List the current and removed students, with their activity."""
    course_class = admin.course_class
    with admin.database.open_connection() as connection:
        students = accounts.list_students(connection, course_class.id)
        removed = accounts.list_students(connection, course_class.id, True)
        activity = reports.get_student_activity(connection, course_class.id)
    return context.render_template(
        "teach/students", course_class=course_class, students=students, removed=removed, activity=activity
    )


def _list_attempted_problems(
    context: RequestContext, student: Account
) -> list[tuple[ProblemInstance, GradableBlock | None]]:
    """Return the problems that have an answer or a hint, the most recently used first."""
    with context.database.open_connection() as connection:
        instances = attempts.list_owner_instances(connection, student.id)
    attempted = [
        instance
        for instance in instances
        if (instance.attempts or instance.hints) and not instance.exercise.startswith(QUIZ_ID_PREFIX)
    ]
    attempted.sort(
        key=lambda instance: max(
            [attempt.time for attempt in instance.attempts] + [hint.time for hint in instance.hints]
        ),
        reverse=True,
    )
    return [(instance, find_gradable_block(context.course, instance.exercise)) for instance in attempted]


class CorrectAnswers(NamedTuple):
    """`earlier` is the key as it was set, given only while a verdict still disagrees with `current`."""

    current: list[str]
    earlier: list[str] | None = None


def _get_answer_keys(instance: ProblemInstance, block: GradableBlock | None) -> CorrectAnswers:
    stored = format_correct_answer(instance.body)
    if not block or (body := block.get_current_body(instance.body))["key"] == instance.body["key"]:
        return CorrectAnswers(stored)
    current = format_correct_answer(body)
    answer_key = restore_problem(block.lesson, block.block_id, instance).answer_key
    with suppress(InputError):  # an answer that does not fit the exercise keeps its verdict
        if all(
            answer_key.grade_answer(attempt.raw).correct == attempt.score for attempt in instance.attempts
        ):
            return CorrectAnswers(current)
    return CorrectAnswers(current, stored if stored != current else None)


def _find_exhausted_items(
    context: RequestContext, gradebook: Gradebook, student: Account, history: list[ProblemInstance]
) -> set[str]:
    """Return the ids of the unsolved items whose every variant has been revealed to `student`."""
    return {
        item.id
        for assignment in gradebook.assignments
        for item in assignment.items
        if not gradebook.get_item_score(assignment, item, student.id).solved_at
        and (exercise := find_exercise_block(context.course, item.exercise))
        and not has_unrevealed_variant(exercise, history)
    }


@router.get("/{student_id}")
def show_student(
    context: RequestContextDep,
    admin: ClassAdminDep,
    student: StudentDep,
    exercise: str = "",
    page: Annotated[int, Query(ge=1)] = 1,
    done: str = "",
    opened: str = "",
) -> Response:
    """Render a student's scores, and one page of their problems."""
    with admin.database.open_connection() as connection:
        gradebook = Gradebook(
            connection, assignments.list_assignments(connection, admin.course_class.id), student.id
        )
    selected_block = find_gradable_block(context.course, exercise)
    attempted = _list_attempted_problems(context, student)
    problems = [
        (instance, block) for instance, block in attempted if not selected_block or block == selected_block
    ]
    return context.render_template(
        "teach/student",
        course_class=admin.course_class,
        student=student,
        gradebook=gradebook,
        blocks_by_item={
            item.id: find_gradable_block(context.course, item.exercise)
            for assignment in gradebook.assignments
            for item in assignment.items
        },
        problems=problems[(page - 1) * PROBLEMS_PER_PAGE : page * PROBLEMS_PER_PAGE],
        next_page_query=len(problems) > page * PROBLEMS_PER_PAGE and {"exercise": exercise, "page": page + 1},
        selected_block=selected_block,
        assignment_titles={
            item.id: assignment.title for assignment in gradebook.assignments for item in assignment.items
        },
        get_answer_keys=_get_answer_keys,
        exhausted_items=_find_exhausted_items(
            context, gradebook, student, [instance for instance, _ in attempted]
        ),
        done=done,
        opened=opened,
    )


@router.get("/{student_id}/problems/{sitting_id}")
def show_student_problem(context: RequestContextDep, student: StudentDep, sitting_id: str) -> Response:
    """Render one problem with the student's own numbers."""
    for instance, block in _list_attempted_problems(context, student):
        if instance.id == sitting_id and block and block.block_id in block.lesson.exercises:
            with suppress(ValueError, LookupError):  # its numbers no longer fit the exercise
                problem = restore_problem(block.lesson, block.block_id, instance)
                has_changed = instance.revision != block.lesson.revisions[block.block_id]
                return context.render_template(
                    "teach/problem",
                    lesson=block.lesson,
                    problem=problem,
                    instance=instance,
                    changed=has_changed,
                )
    raise HTTPException(404, "This problem cannot be shown, because its exercise has changed.")


def _redirect_to_student(context: RequestContext, student: Account, **query: str) -> Response:
    return context.redirect_to(
        context.build_url("teach", student.class_id or "", "students", student.id, anchor="", **query)
    )


@router.post("/{student_id}")
def update_student(
    context: RequestContextDep,
    admin: ClassAdminDep,
    student: StudentDep,
    name: FormString = "",
    login: FormString = "",
) -> Response:
    """Correct a student's name or number."""
    admin.update_student(student, name, login)
    return _redirect_to_student(context, student, done="corrected")


@router.post("/{student_id}/reset")
def reset_password(context: RequestContextDep, admin: ClassAdminDep, student: StudentDep) -> Response:
    """End a student's password and sessions, and render a one-time link that sets a new one."""
    message = f"{student.name} is signed out everywhere. Give them this link to set a new password."
    return context.render_template(
        "teach/one_time",
        link=context.build_absolute_url("welcome", admin.reset_password(student)),
        message=message,
    )


@router.post("/{student_id}/remove")
def remove_student(context: RequestContextDep, admin: ClassAdminDep, student: StudentDep) -> Response:
    """Remove a student from the class, keeping their attempts."""
    admin.remove_student(student)
    return _redirect_to_student(context, student, done="removed")


@router.post("/{student_id}/readmit")
def readmit_student(context: RequestContextDep, admin: ClassAdminDep, student: StudentDep) -> Response:
    """Put a removed student back."""
    admin.readmit_student(student)
    return _redirect_to_student(context, student, done="readmitted")


@router.post("/{student_id}/erase")
def erase_student(context: RequestContextDep, admin: ClassAdminDep, student: StudentDep) -> Response:
    """Delete a removed student's account and attempts."""
    admin.erase_student(student)
    return context.redirect_to(context.build_url("teach", admin.course_class.id, "students"))


@router.post("/{student_id}/assignments/{assignment_id}/extension")
def grant_extension(
    context: RequestContextDep,
    admin: ClassAdminDep,
    student: StudentDep,
    assignment: AssignmentDep,
    due: FormString = "",
) -> Response:
    """Set a student's own due date, or clear it if `due` is empty."""
    assignment_editing.grant_extension(admin, assignment, student, due)
    return _redirect_to_student(context, student, done="extended", opened=assignment.id)


@router.post("/{student_id}/assignments/{assignment_id}/items/{item_id}/override")
def override_score(
    context: RequestContextDep,
    admin: ClassAdminDep,
    student: StudentDep,
    assignment: AssignmentDep,
    item: AssignmentItemDep,
    points: FormString = "",
    reason: FormString = "",
    seen_count: Annotated[int | None, Form(ge=0)] = None,
) -> Response:
    """Set an item's points. `seen_count` is the number of overrides that the form showed."""
    assignment_editing.override_score(admin, item, student, points, reason, seen_count)
    return _redirect_to_student(context, student, done="overridden", opened=assignment.id)
