"""Routes for a learner's progress, practice tests, revision sheet and data."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Response
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse, RedirectResponse

from ...common.errors import InputError
from ...course.lesson import Lesson
from ...exercises.base import compute_json_digest
from ...services import exam_review, privacy
from ...services.progress import LessonProgress, build_course_progress
from ..dependencies import FormString, RequestContext, RequestContextDep

router = APIRouter()

MAX_LISTED_TESTS = 10
INVALID_PRIVATE_LINK_MESSAGE = (
    "This private link no longer works. Make a new one on the progress page of your other device."
)


def _require_lessons(context: RequestContext, lesson_ids: list[str] | None) -> list[Lesson]:
    if not lesson_ids:
        raise InputError("Go back and tick at least one lesson.", code="no-lesson-selected")
    return [context.app_context.require_lesson(lesson_id) for lesson_id in dict.fromkeys(lesson_ids)]


@router.get("/progress")
def show_progress(context: RequestContextDep) -> Response:
    """Render the solved exercises and mastered skills of each lesson."""
    return context.render_template(
        "pages/progress",
        progress=build_course_progress(context.course, context.load_history()),
        link_version=privacy.get_link_version(context.database, context.learner_id),
    )


@router.get("/revise")
def show_exam_review(context: RequestContextDep, empty: bool = False) -> Response:
    """Render the form that makes a practice test or a revision sheet."""
    history = context.load_history()
    tests = {instance.test_id: instance.created for instance in reversed(history) if instance.test_id}
    return context.render_template(
        "pages/revise",
        progress=build_course_progress(context.course, history),
        empty=empty,
        tests=list(tests.items())[:MAX_LISTED_TESTS],
    )


@router.post("/revise")
def start_exam_review(
    context: RequestContextDep, make: FormString, lesson: Annotated[list[str] | None, Form()] = None
) -> Response:
    """Create a practice test from the chosen lessons, or redirect to their revision sheet."""
    if not lesson:
        return RedirectResponse(context.build_url("revise", empty="true"), 303)
    lessons = _require_lessons(context, lesson)
    if make == "sheet":
        return RedirectResponse(context.build_url("sheet", lesson=lesson), 303)
    test_id = exam_review.create_practice_test(context.database, context.learner_id, lessons)
    return RedirectResponse(context.build_url("tests", test_id), 303)


@router.get("/tests/{test}")
def show_practice_test(context: RequestContextDep, test: str) -> Response:
    """Render a practice test, or only its score for htmx."""
    views = exam_review.build_practice_test_views(
        context.database, context.learner_id, context.course, context.load_history(), test
    )
    if not views:
        raise HTTPException(
            404, "This practice test is not in your record, or its exercises have all changed."
        )
    return context.render_template(
        "blocks/score" if context.is_htmx else "pages/test", exercise_views=views, test=test
    )


@router.get("/sheet")
def show_review_sheet(
    context: RequestContextDep, lesson: Annotated[list[str] | None, Query()] = None
) -> Response:
    """Render the chosen lessons' definitions and rules, with the learner's own mistakes."""
    history = context.load_history()
    parts = [
        (selected_lesson, list(exam_review.iter_learner_mistakes(LessonProgress(selected_lesson, history))))
        for selected_lesson in _require_lessons(context, lesson)
    ]
    return context.render_template("pages/sheet", parts=parts)


@router.post("/me/link")
def create_private_link(
    context: RequestContextDep, version: Annotated[str, Form(max_length=32)] = ""
) -> Response:
    """Replace the private link that the form saw as `version`, and redirect to the page that shows it."""
    version = version or privacy.get_link_version(context.database, context.learner_id)
    privacy.replace_private_link(context.database, context.cookie_secret, version)
    return RedirectResponse(context.build_url("me", "link", replaces=version), 303)


@router.get("/me/link")
def show_private_link(context: RequestContextDep, replaces: str = "") -> Response:
    """Show a private link to the browser that made it."""
    if context.account:
        return RedirectResponse(context.build_url("progress"), 303)
    secret = privacy.get_link_secret(context.database, context.cookie_secret, replaces)
    return context.render_template(
        "pages/link",
        link=context.build_absolute_url("me", "link", secret) if secret else None,
        link_version=privacy.get_link_version(context.database, context.learner_id),
    )


@router.get("/me/link/{secret}")
def show_private_link_confirmation(context: RequestContextDep, secret: str) -> Response:
    """Ask before linking this browser, so that a program that previews the link changes nothing."""
    if not privacy.is_private_link_valid(context.database, secret):
        raise HTTPException(404, INVALID_PRIVATE_LINK_MESSAGE)
    return context.render_template(
        "pages/join", has_work=any(instance.attempts for instance in context.load_history())
    )


@router.post("/me/link/{secret}")
def redeem_private_link(context: RequestContextDep, secret: str, work: FormString = "keep") -> Response:
    """Link this browser to the private link's owner. With `work=leave`, its own work stays behind."""
    session_secret = (
        privacy.generate_secret() if work == "leave" and not context.account else context.cookie_secret
    )
    if not privacy.redeem_private_link(context.database, compute_json_digest(session_secret), secret):
        raise HTTPException(404, INVALID_PRIVATE_LINK_MESSAGE)
    context.request.state.secret = session_secret
    return RedirectResponse(context.build_url("progress"), 303)


@router.get("/me/data")
def download_learner_data(context: RequestContextDep) -> Response:
    """Download the learner's records as JSON."""
    data = jsonable_encoder(privacy.export_learner_data(context.database, context.learner_id))
    return JSONResponse(
        data, headers={"content-disposition": 'attachment; filename="factor-tutor-data.json"'}
    )


@router.post("/me/erase")
def erase_learner_data(context: RequestContextDep) -> Response:
    """Delete the learner's records, and start a new session."""
    privacy.erase_learner_data(context.database, context.learner_id)
    context.request.state.secret = privacy.generate_secret()
    return RedirectResponse(context.build_url("progress"), 303)
