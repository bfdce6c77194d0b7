"""Access control for the staff's routes. Another class's objects give 404.

A route that depends on `ClassAdminDep` requires the instructor role, unless it is listed in `GRADER_ROUTES`.
"""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from ....db import accounts, assignments, classes, memberships
from ....db.accounts import Account
from ....db.assignments import Assignment, AssignmentItem
from ....db.memberships import RoleSource
from ....services.accounts import LinkRequest
from ....services.classes import INSTRUCTORS_ONLY_MESSAGE, ClassAdminService
from ....services.privacy import generate_secret
from ...dependencies import RequestContextDep

_CLASS_PATH = "/teach/{class_id}"
_STUDENT_PATH = f"{_CLASS_PATH}/students/{{student_id}}"
GRADER_ROUTES = frozenset(
    {
        ("GET", _CLASS_PATH),
        ("GET", f"{_CLASS_PATH}/exercises/{{lesson}}/{{name}}"),
        ("GET", f"{_CLASS_PATH}/assignments"),
        ("GET", f"{_CLASS_PATH}/assignments/{{assignment_id}}"),
        ("GET", f"{_CLASS_PATH}/grades"),
        ("GET", f"{_CLASS_PATH}/grades.csv"),
        ("GET", f"{_CLASS_PATH}/attempts.csv"),
        ("GET", f"{_CLASS_PATH}/students"),
        ("GET", _STUDENT_PATH),
        ("GET", f"{_STUDENT_PATH}/problems/{{sitting_id}}"),
        ("POST", f"{_STUDENT_PATH}/assignments/{{assignment_id}}/extension"),
        ("POST", f"{_STUDENT_PATH}/assignments/{{assignment_id}}/items/{{item_id}}/override"),
    }
)
HIDE_NAMES_COOKIE = "factortutor_hide_names"


@dataclass(frozen=True)
class StaffPage:
    """What `teach/layout.html` reads from `request.state.staff_page`, and exposes to its child templates."""

    can_manage: bool
    hide_names: bool
    form_token: str  # identifies this rendering of the page's forms
    is_role_from_lms: bool
    has_instructor: bool


def _require_staff_account(context: RequestContextDep) -> Account:
    if not (account := context.require_account()).is_instructor:
        raise HTTPException(404, "These pages are for instructors.")
    return account


StaffAccountDep = Annotated[Account, Depends(_require_staff_account)]


def _require_class_creator(context: RequestContextDep, account: StaffAccountDep) -> Account:
    with context.database.open_connection() as connection:
        if not memberships.can_create_classes(connection, account.id):
            raise HTTPException(403, "Graders cannot make classes. Ask this site's host for an invitation.")
    return account


ClassCreatorDep = Annotated[Account, Depends(_require_class_creator)]


async def _read_form_token(request: Request) -> str:
    return str((await request.form()).get("form_token", ""))


FormTokenDep = Annotated[str, Depends(_read_form_token)]


def _authorize_staff_member(
    context: RequestContextDep, account: StaffAccountDep, class_id: str, token: FormTokenDep
) -> ClassAdminService:
    request = context.request
    with context.database.open_connection() as connection:
        staff = memberships.list_memberships(connection, class_id)
        course_class = classes.get_class(connection, class_id)
    if not (course_class and (membership := staff.get(account.id))):
        raise HTTPException(404, "You teach no class at this address.")
    if not membership.can_manage and (request.method, request.scope["route"].path) not in GRADER_ROUTES:
        raise HTTPException(403, INSTRUCTORS_ONLY_MESSAGE)
    request.state.staff_page = StaffPage(
        can_manage=membership.can_manage,
        hide_names=HIDE_NAMES_COOKIE in request.cookies or request.query_params.get("nameless") == "true",
        form_token=generate_secret(),
        is_role_from_lms=membership.source is RoleSource.LMS,
        has_instructor=any(member.can_manage for member in staff.values()),
    )
    link_request = LinkRequest(account.id, context.cookie_secret, token)
    return ClassAdminService(context.database, account, course_class, membership, link_request)


ClassAdminDep = Annotated[ClassAdminService, Depends(_authorize_staff_member)]


def _require_student(admin: ClassAdminDep, student_id: str) -> Account:
    with admin.database.open_connection() as connection:
        student = accounts.get_account(connection, student_id)
    if not student or student.class_id != admin.course_class.id:
        raise HTTPException(404, "This class has no such student.")
    return student


def _require_assignment(admin: ClassAdminDep, assignment_id: str) -> Assignment:
    with admin.database.open_connection() as connection:
        assignment = assignments.get_assignment(connection, assignment_id)
    if not assignment or assignment.class_id != admin.course_class.id:
        raise HTTPException(404, "This class has no such assignment.")
    return assignment


StudentDep = Annotated[Account, Depends(_require_student)]
AssignmentDep = Annotated[Assignment, Depends(_require_assignment)]


def _require_item(assignment: AssignmentDep, item_id: str) -> AssignmentItem:
    for item in assignment.items:
        if item.id == item_id:
            return item
    raise HTTPException(404, "This exercise is no longer in the assignment.")


AssignmentItemDep = Annotated[AssignmentItem, Depends(_require_item)]
