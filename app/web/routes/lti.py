"""The LTI endpoints, and the routes that pass a sign-in from a frame to a tab.

A frame may get no cookies, so a launch into one is answered with the page itself, which carries its sign-in.
"""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Response
from fastapi.responses import JSONResponse, RedirectResponse

from ...common.errors import InputError
from ...db import accounts, assignments, classes
from ...db.lms import Platform
from ...exercises.base import compute_json_digest
from ...lti import links, members, messages, platforms
from ...lti.members import ClassMember
from ...services.practice import get_current_time
from ...services.privacy import generate_secret, has_anonymous_work
from ..dependencies import FormString, RequestContext, RequestContextDep
from ..middleware.headers import LmsFrame
from . import pages
from .assignments import require_student_assignment, show_assignment

router = APIRouter(prefix="/lti")

LOCAL_URL_PATTERN = re.compile(r"/(?![/\\])[!-~]*")


async def _create_framed_context(context: RequestContextDep) -> RequestContext:
    """Start an anonymous session that any site may frame, since it can only show an error so far."""
    state = context.request.state
    state.frame, state.has_session, state.secret = LmsFrame(["*"]), False, generate_secret()
    state.offer_work_transfer = False
    return context


FramedRequestDep = Annotated[RequestContext, Depends(_create_framed_context)]


def _get_proof_cookie_name(state: str) -> str:
    """Return a separate name for each login, so that two tabs can launch at once."""
    return f"factortutor_login_{compute_json_digest(state)[:12]}"


def _set_proof_cookie(context: RequestContext, response: Response, state: str, proof: str) -> None:
    response.set_cookie(
        _get_proof_cookie_name(state),
        proof,
        max_age=int(messages.LOGIN_LIFETIME.total_seconds()),
        path=context.build_url("lti", "enter"),
        secure=context.request.url.scheme == "https",
        httponly=True,
    )


@router.get("/keys")
def serve_jwks(context: RequestContextDep) -> Response:
    """Serve the public keys with which an LMS verifies our messages."""
    return JSONResponse(platforms.build_jwks(context.database))


@router.get("/login")
def handle_login_get(
    context: FramedRequestDep, login_request: Annotated[messages.LoginInitiationRequest, Query()]
) -> Response:
    """Begin an OpenID Connect login, by redirecting to the platform."""
    state = compute_json_digest(proof := generate_secret())
    url = messages.initiate_login(
        context.database, login_request, state, context.build_absolute_url("lti", "launch")
    )
    response = RedirectResponse(url, 303)
    if context.request.headers.get("sec-fetch-dest", "document") == "document":
        _set_proof_cookie(context, response, state, proof)
    return response


@router.post("/login")
def handle_login_post(
    context: FramedRequestDep, login_request: Annotated[messages.LoginInitiationRequest, Form()]
) -> Response:
    """Begin a login that the platform sent as a form."""
    return handle_login_get(context, login_request)


@router.post("/launch")
def handle_launch(context: FramedRequestDep, state: FormString = "", id_token: FormString = "") -> Response:
    """Validate a launch, and show the content picker or the linked page."""
    if not id_token:
        raise InputError(
            f"Your LMS did not say who you are. Sign in to it. {messages.RELAUNCH_MESSAGE}",
            code="missing-id-token",
        )
    platform, message = messages.validate_launch(context.database, state, id_token)
    context.request.state.frame = LmsFrame(platform.origins)
    if message.kind == "LtiDeepLinkingRequest":
        return _render_content_picker(context, _require_content_selector(context, platform, message), message)
    member = members.provision_member(context.database, platform, message)
    assignment_id = ""
    if member:
        assignment_id = links.resolve_link_assignment(
            context.database, context.course, platform, member.class_id, message
        )
    lesson_id = _resolve_lesson_id(context, message.get_custom_parameter("lesson"))
    path = _build_launch_path(context, assignment_id, lesson_id)

    # Over plain HTTP a browser does not say whether this is a frame, so the page finds out.
    destination, top_level_url = context.request.headers.get("sec-fetch-dest"), path
    if member and destination in ("document", None):
        members.issue_launch_token(context.database, member, state)
        top_level_url = context.build_url("lti", "enter", state=state, to=path)
    if destination == "document":
        return RedirectResponse(top_level_url, 303)
    secret = members.start_member_session(context.database, member) if member else generate_secret()
    context.request.state.secret, context.request.state.has_session = secret, True
    context.request.state.frame = LmsFrame(
        platform.origins, secret=secret, path=path, top_level_url=top_level_url
    )
    # A frame cannot read the browser's cookie, so the page invites a new student to open a tab, which can.
    if member and not message.is_staff:
        context.request.state.offer_work_transfer = not any(
            instance.attempts for instance in context.load_history()
        )
    if assignment_id:
        return show_assignment(context, require_student_assignment(context, assignment_id))
    return pages.show_lesson(context, lesson_id) if lesson_id else pages.show_home(context)


def _require_content_selector(
    context: RequestContext, platform: Platform, message: messages.LaunchMessage
) -> ClassMember:
    member = members.provision_member(context.database, platform, message) if message.is_staff else None
    with context.database.open_connection() as connection:
        if not (member and links.can_select_content(connection, *member)):
            raise HTTPException(403, "Only an instructor of a course can choose what goes into it.")
    return member


def _resolve_lesson_id(context: RequestContext, lesson_id: str) -> str:
    """Return the lesson's current id, since a frame could not follow the redirect from a former one."""
    source = context.course.find_source(lesson_id)
    return source.id if source else lesson_id


def _build_launch_path(context: RequestContext, assignment_id: str, lesson_id: str) -> str:
    if assignment_id:
        return context.build_url("assignments", assignment_id)
    return context.build_url("lessons", lesson_id) if lesson_id else context.build_url()


def _render_content_picker(
    context: RequestContext, member: ClassMember, message: messages.LaunchMessage
) -> Response:
    secret = links.begin_deep_linking(context.database, member, message)
    with context.database.open_connection() as connection:
        course_class = classes.get_class(connection, member.class_id)
        existing = [
            assignment
            for assignment in assignments.list_assignments(connection, member.class_id)
            if assignment.points
        ]
    return context.render_template(
        "lti/picker",
        secret=secret,
        course_class=course_class,
        existing=existing,
        gradable={
            lesson.id: len(links.list_gradable_exercises(lesson)) for lesson in context.course.iter_lessons()
        },
        graded=message.picking.get("accept_lineitem") is not False,
    )


@router.post("/pick")
def submit_deep_link_selection(
    context: FramedRequestDep, secret: FormString = "", choice: FormString = ""
) -> Response:
    """Render the form that posts the chosen content back to the LMS."""
    response = links.build_deep_link_response(
        context.database,
        context.course,
        secret,
        choice,
        context.build_absolute_url("lti", "launch"),
    )
    origins = response.platform.origins
    context.request.state.frame = LmsFrame(
        origins, form_action_origins=[platforms.parse_secure_origin(response.return_url), *origins]
    )
    return context.render_template("lti/picked", reply=response)


def _redirect_locally(context: RequestContext, to: str) -> Response:
    """Redirect to `to` if it is on this site, and otherwise to the home page."""
    is_local = LOCAL_URL_PATTERN.fullmatch(to) and to.startswith(context.build_url())
    return RedirectResponse(to if is_local else context.build_url(), 303)


def _complete_lms_sign_in(context: RequestContext, state: str, to: str, keep_work: bool) -> Response:
    cookie_name = _get_proof_cookie_name(state)
    anonymous_learner = compute_json_digest(context.request.state.secret) if keep_work else None
    proof = context.request.cookies.get(cookie_name, "")
    context.request.state.secret = members.complete_launch(context.database, proof, anonymous_learner)
    response = _redirect_locally(context, to)
    response.delete_cookie(cookie_name, context.build_url("lti", "enter"))
    return response


@router.get("/enter")
def sign_in_tab(context: RequestContextDep, state: str = "", to: str = "") -> Response:
    """Sign a tab in, after asking whose work it is if the browser has anonymous work.

    Unlike a POST from the LMS or its frame, this request carries the browser's cookies.
    """
    if not has_anonymous_work(context.database, compute_json_digest(context.request.state.secret)):
        return _complete_lms_sign_in(context, state, to, keep_work=False)
    proof = context.request.cookies.get(_get_proof_cookie_name(state), "")
    account = members.get_launch_account(context.database, proof)
    return context.render_template("lti/enter", account=account, state=state, to=to)


@router.post("/enter")
def confirm_tab_sign_in(
    context: RequestContextDep,
    state: FormString = "",
    to: FormString = "",
    keep: Annotated[bool, Form()] = False,
) -> Response:
    """Sign a tab in. With `keep`, the browser's anonymous work moves to the account."""
    return _complete_lms_sign_in(context, state, to, keep_work=keep)


@router.post("/open")
def open_tab(context: RequestContextDep, secret: FormString = "", to: FormString = "") -> Response:
    """Pass a frame's sign-in to a new tab, through `sign_in_tab`. Other sites cannot post here."""
    with context.database.open_connection() as connection:
        is_valid, account = accounts.get_session_account(
            connection, compute_json_digest(secret), get_current_time()
        )
    if not is_valid:
        raise InputError(f"Your sign-in has ended. {messages.RELAUNCH_MESSAGE}", code="session-expired")
    if not account:
        return _redirect_locally(context, to)
    state = compute_json_digest(generate_secret())
    response = RedirectResponse(context.build_url("lti", "enter", state=state, to=to), 303)
    _set_proof_cookie(context, response, state, secret)
    return response
