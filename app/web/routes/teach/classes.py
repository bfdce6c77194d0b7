"""Routes for a staff member's classes, their settings and their grades."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from ....db import accounts, assignments, classes, memberships, passback
from ....db.memberships import Role
from ....services import form_parsing, grade_export
from ....services.classes import ClassSettings
from ....services.classes import create_class as create_course_class
from ....services.practice import get_current_time
from ....services.privacy import generate_secret
from ....services.scoring import Gradebook
from ...dependencies import FormString, RequestContextDep
from .access import ClassAdminDep, ClassCreatorDep, FormTokenDep, StaffAccountDep

router = APIRouter(prefix="/teach")


INVITATION_TEXTS = {
    Role.INSTRUCTOR: "Send this link to your colleague, who will then have all your rights in this class.",
    Role.GRADER: "Send this link to your grader, who will then see this class's work and can set scores.",
}


class SettingsForm(BaseModel):
    """The `original_` fields are the values that the form loaded. They default to the current values."""

    title: str = ""
    zone: str = ""
    joinable: bool = False
    original_title: str | None = None
    original_zone: str | None = None
    original_joinable: bool | None = None


@router.get("")
def show_classes(context: RequestContextDep, account: StaffAccountDep) -> Response:
    """List the account's classes."""
    with context.database.open_connection() as connection:
        student_counts = {
            course_class: len(accounts.list_students(connection, course_class.id))
            for course_class in classes.list_staff_classes(connection, account.id)
        }
        can_create = memberships.can_create_classes(connection, account.id)
    return context.render_template(
        "teach/classes",
        account=account,
        student_counts=student_counts,
        zones=form_parsing.list_time_zones(),
        can_create=can_create,
        form_token=generate_secret(),
    )


@router.post("")
def create_class(
    context: RequestContextDep,
    account: ClassCreatorDep,
    token: FormTokenDep,
    title: FormString = "",
    zone: FormString = "",
) -> Response:
    """Create a class, once for each form token."""
    course_class = create_course_class(context.database, account, title, zone, token)
    return context.redirect_to(context.build_url("teach", course_class.id))


@router.get("/{class_id}/settings")
def show_class_settings(context: RequestContextDep, admin: ClassAdminDep, done: str = "") -> Response:
    """Render a class's settings and staff."""
    with admin.database.open_connection() as connection:
        staff = memberships.list_memberships(connection, admin.course_class.id)
        colleagues = classes.list_staff_accounts(connection, admin.course_class.id)
    return context.render_template(
        "teach/settings",
        course_class=admin.course_class,
        colleagues=[(colleague, staff[colleague.id]) for colleague in colleagues if colleague.id in staff],
        instructor_count=sum(membership.can_manage for membership in staff.values()),
        zones=form_parsing.list_time_zones(),
        done=done,
    )


def _redirect_to_settings(context: RequestContextDep, admin: ClassAdminDep, done: str) -> Response:
    return context.redirect_to(context.build_url("teach", admin.course_class.id, "settings", done=done))


@router.post("/{class_id}/settings")
def update_settings(
    context: RequestContextDep, admin: ClassAdminDep, form: Annotated[SettingsForm, Form()]
) -> Response:
    """Save the fields that the instructor edited, and keep co-instructors' changes to the others."""
    current = admin.course_class
    original = ClassSettings(
        form.original_title or current.title,
        form.original_zone or current.zone,
        current.joinable if form.original_joinable is None else form.original_joinable,
    )
    admin.update_settings(ClassSettings(form.title, form.zone, form.joinable), original)
    return _redirect_to_settings(context, admin, "saved")


@router.post("/{class_id}/code")
def regenerate_join_code(
    context: RequestContextDep, admin: ClassAdminDep, old_code: FormString = ""
) -> Response:
    """Replace the join code, unless `old_code` has already been replaced."""
    admin.regenerate_join_code(old_code or admin.course_class.code)
    return _redirect_to_settings(context, admin, "code")


@router.post("/{class_id}/instructors")
def create_invitation(
    context: RequestContextDep, admin: ClassAdminDep, role: Annotated[Role, Form()] = Role.INSTRUCTOR
) -> Response:
    """Render a one-time link that adds a colleague with `role`."""
    return context.render_template(
        "teach/invitation",
        link=context.build_absolute_url("welcome", admin.create_invitation(role)),
        message=INVITATION_TEXTS[role],
        course_class=admin.course_class,
        role=role,
        form_token=generate_secret(),
    )


@router.post("/{class_id}/instructors/{colleague}/role")
def set_role(
    context: RequestContextDep, admin: ClassAdminDep, colleague: str, role: Annotated[Role, Form()]
) -> Response:
    """Change a colleague's role, or one's own."""
    admin.set_role(colleague, role)
    if colleague == admin.account.id and role is Role.GRADER:
        return context.redirect_to(context.build_url("teach", admin.course_class.id))
    return _redirect_to_settings(context, admin, role.value)


@router.post("/{class_id}/instructors/{colleague}/remove")
def remove_staff_member(context: RequestContextDep, admin: ClassAdminDep, colleague: str) -> Response:
    """Remove a colleague, or oneself, from the class."""
    admin.remove_staff_member(colleague)
    if colleague == admin.account.id:
        return context.redirect_to(context.build_url("teach"))
    return _redirect_to_settings(context, admin, "dismissed")


@router.post("/{class_id}/erase")
def erase_class(context: RequestContextDep, admin: ClassAdminDep, title: FormString = "") -> Response:
    """Erase the class and its students, if `title` confirms it."""
    admin.erase_class(title)
    return context.redirect_to(context.build_url("teach"))


@router.get("/{class_id}/grades")
def show_grades(context: RequestContextDep, admin: ClassAdminDep) -> Response:
    """Render every student's score in each released assignment."""
    course_class = admin.course_class
    with admin.database.open_connection() as connection:
        all_assignments = assignments.list_assignments(connection, course_class.id)
        released = [assignment for assignment in all_assignments if assignment.opens <= get_current_time()]
        gradebook = Gradebook(connection, released)
        students = accounts.list_students(connection, course_class.id)
        undelivered = passback.summarize_undelivered_grades(connection, course_class.id)
    return context.render_template(
        "teach/grades",
        course_class=course_class,
        gradebook=gradebook,
        students=students,
        undelivered=undelivered,
    )


def _stream_csv(name: str, rows: Iterable[Sequence[grade_export.CsvCell]]) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}.csv"', "cache-control": "no-store"}
    return StreamingResponse(grade_export.iter_csv_chunks(rows), headers=headers, media_type="text/csv")


@router.get("/{class_id}/grades.csv")
def download_grades_csv(
    context: RequestContextDep,
    admin: ClassAdminDep,
    by: grade_export.GradeGrouping = "lesson",
    layout: grade_export.ExportFormat = "moodle",
) -> Response:
    """Download the grades in the layout that Moodle or Canvas imports."""
    rows = grade_export.build_grade_rows(admin.database, context.course, admin.course_class, by, layout)
    return _stream_csv(f"grades-by-{by}-{layout}", rows)


@router.get("/{class_id}/attempts.csv")
def download_attempts_csv(context: RequestContextDep, admin: ClassAdminDep) -> Response:
    """Download one row for each answer."""
    return _stream_csv(
        "attempts",
        grade_export.iter_attempt_rows(admin.database, context.course, admin.course_class),
    )
