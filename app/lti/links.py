"""Deep linking: the content that an instructor adds to an LMS course, and the assignment that a link opens.

A link's custom parameters are `lesson` and, for graded work, `assignment`. The parameter `whole` means that
the assignment was generated from the whole lesson, and so can be generated again.
"""

import secrets
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple, cast

from pylti1p3.deep_link import DeepLink, TDeepLinkData
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem
from sqlalchemy import Connection

from ..common.errors import InputError
from ..course.course import Course
from ..course.lesson import Lesson
from ..db import assignments, lms, memberships, passback
from ..db.assignments import Assignment, AssignmentItem
from ..db.database import Database, insert_if_absent
from ..db.lms import Platform
from ..db.lti_tables import copies
from ..exercises.base import compute_json_digest
from ..services.practice import get_current_time
from ..services.privacy import generate_secret
from .members import ClassMember
from .messages import LaunchMessage
from .platforms import build_registration, get_or_create_tool_key, parse_secure_origin

DEEP_LINK_LIFETIME = timedelta(hours=1)
DEFAULT_ITEM_POINTS = 1
DEFAULT_ATTEMPT_LIMIT = 3


class DeepLinkResponse(NamedTuple):
    """A signed content selection, which the browser posts to `return_url`."""

    platform: Platform
    return_url: str
    token: str


def list_gradable_exercises(lesson: Lesson) -> list[str]:
    """Return the ids of the randomized exercises, whose answers students cannot simply copy."""
    return [exercise_id for exercise_id, exercise in lesson.exercises.items() if exercise.is_randomized]


def _build_lesson_assignment(lesson: Lesson, class_id: str, assignment_id: str) -> Assignment:
    exercise_ids = list_gradable_exercises(lesson)
    if not exercise_ids:
        raise InputError(
            "This lesson has no exercise whose numbers vary, so it cannot be graded work.",
            code="lesson-not-gradable",
        )
    items = [
        AssignmentItem(
            secrets.token_hex(16), f"{lesson.id}/{exercise_id}", DEFAULT_ITEM_POINTS, DEFAULT_ATTEMPT_LIMIT
        )
        for exercise_id in exercise_ids
    ]
    return Assignment(
        assignment_id,
        class_id,
        lesson.settings.title,
        opens=get_current_time(),
        due=None,
        late_days=0,
        late_percent=0,
        items=items,
    )


def _require_lesson(course: Course, lesson_id: str) -> Lesson:
    for source in course.sources.values():
        if lesson_id in (source.id, *source.outline.former_lesson_ids) and source.lesson:
            return source.lesson
    raise InputError("That lesson is no longer in the course, or is being mended.", code="unknown-lesson")


def can_select_content(connection: Connection, class_id: str, account_id: str) -> bool:
    """Return whether the account is an instructor of the class, since a selection can create assignments."""
    membership = memberships.get_membership(connection, class_id, account_id)
    return membership is not None and membership.can_manage


def begin_deep_linking(database: Database, member: ClassMember, message: LaunchMessage) -> str:
    """Store a deep linking request, and return the secret that the selection form sends with its choice."""
    requested = message.picking
    parse_secure_origin(str(requested.get("deep_link_return_url")))
    settings = {key: value for key, value in requested.items() if key in ("deep_link_return_url", "data")}
    settings["deployment"] = message.deployment_id
    request = lms.DeepLinkRequest(member.class_id, member.account_id, settings)
    secret = generate_secret()
    with database.begin_transaction() as connection:
        now = get_current_time()
        lms.create_deep_link_request(
            connection, compute_json_digest(secret), request, now, now + DEEP_LINK_LIFETIME
        )
    return secret


def build_deep_link_response(
    database: Database, course: Course, secret: str, choice: str, launch_url: str
) -> DeepLinkResponse:
    """Sign the deep linking response. A repeat of the same choice gets the same content.

    `choice` is `read:LESSON`, `grade:LESSON`, `assignment:ID`, or empty for nothing.
    """
    key = get_or_create_tool_key(database)
    with database.begin_transaction() as connection:
        request = lms.claim_deep_link_request(
            connection, compute_json_digest(secret), compute_json_digest(choice), get_current_time()
        )
        platform = lms.get_class_platform(connection, request.class_id) if request else None
        if not (
            request and platform and can_select_content(connection, request.class_id, request.account_id)
        ):
            raise InputError(
                "This choice has been made already, or has expired. Begin again in your LMS.",
                code="expired-selection",
            )
        resources = []
        if choice:
            new_assignment_id = compute_json_digest(["assignment", secret])
            resource = _create_deep_link_resource(
                connection, course, request.class_id, choice, new_assignment_id
            )
            resources.append(resource.set_url(launch_url))
    settings = request.settings
    link = DeepLink(build_registration(platform, key), settings["deployment"], cast(TDeepLinkData, settings))
    return DeepLinkResponse(platform, settings["deep_link_return_url"], link.get_response_jwt(resources))


def _create_deep_link_resource(
    connection: Connection, course: Course, class_id: str, choice: str, new_assignment_id: str
) -> DeepLinkResource:
    choice_type, _, target_id = choice.partition(":")
    if choice_type == "read":
        lesson = _require_lesson(course, target_id)
        return DeepLinkResource().set_title(lesson.settings.title).set_custom_params({"lesson": lesson.id})
    if choice_type == "grade":
        assignment = assignments.get_assignment(connection, new_assignment_id)
        if not assignment:
            assignment = _build_lesson_assignment(
                _require_lesson(course, target_id), class_id, new_assignment_id
            )
            assignments.save_assignment(connection, assignment, get_current_time())
        return _build_graded_resource(assignment, whole="yes")
    for assignment in assignments.list_assignments(connection, class_id):
        if choice == f"assignment:{assignment.id}" and assignment.points:
            return _build_graded_resource(assignment)
    raise InputError("That assignment is not one of this class's.", code="unknown-assignment")


def _build_graded_resource(assignment: Assignment, **extra_parameters: str) -> DeepLinkResource:
    line_item = LineItem().set_score_maximum(assignment.points).set_label(assignment.title)
    lesson_id = assignment.items[0].exercise.partition("/")[0]
    parameters = {"assignment": assignment.id, "lesson": lesson_id, **extra_parameters}
    return (
        DeepLinkResource().set_title(assignment.title).set_custom_params(parameters).set_lineitem(line_item)
    )


def resolve_link_assignment(
    database: Database, course: Course, platform: Platform, class_id: str, message: LaunchMessage
) -> str:
    """Return the id of the assignment that a link opens, or "", and link it to the launch's line item."""
    has_assignment = bool(message.get_custom_parameter("assignment"))
    url = message.line_item_url
    if not (has_assignment or url):
        return ""
    with database.begin_transaction() as connection:
        assignment_id = (
            _get_or_copy_assignment(connection, course, platform, class_id, message) if has_assignment else ""
        )
        line_item_id = compute_json_digest([class_id, url])
        if url and assignment_id:
            parse_secure_origin(url)
            passback.link_line_item(connection, line_item_id, assignment_id, url)
        elif url:  # the link may have been graded work before it was changed
            passback.delete_line_item(connection, line_item_id)
    return assignment_id


def _get_or_copy_assignment(
    connection: Connection, course: Course, platform: Platform, class_id: str, message: LaunchMessage
) -> str:
    """Return the id of the class's own assignment. A link copied from another course names the original."""
    original_id = message.get_custom_parameter("assignment")
    original = assignments.get_assignment(connection, original_id)
    if original and original.class_id == class_id:
        return original.id
    lms.lock_platform(connection, platform.id)
    if copy_id := lms.get_assignment_copy_id(connection, class_id, compute_json_digest(original_id)):
        return copy_id
    if original and lms.get_class_platform(connection, original.class_id) == platform:
        copy = replace(
            original,
            id=secrets.token_hex(16),
            class_id=class_id,
            due=None,  # another term's date would close it at once
            withdrawn=False,
            items=[item._replace(id=secrets.token_hex(16)) for item in original.items],
        )
    elif message.get_custom_parameter("whole"):
        lesson = _require_lesson(course, message.get_custom_parameter("lesson"))
        copy = _build_lesson_assignment(lesson, class_id, secrets.token_hex(16))
    else:
        raise InputError(
            "This link's assignment no longer exists. Your instructor can choose another.",
            code="assignment-erased",
        )
    assignments.save_assignment(connection, copy, get_current_time())
    insert_if_absent(
        connection,
        copies,
        class_id=class_id,
        original=compute_json_digest(original_id),
        assignment_id=copy.id,
    )
    return copy.id
