"""Routes that only the author can use, under `serve --preview`."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from ...markup.diagnostics import Diagnostic
from ...services.practice import generate_problem
from ..context import PREVIEW_COOKIE
from ..dependencies import RequestContextDep
from ..preview_diagnostics import collect_diagnostics

router = APIRouter(prefix="/preview")

CONTEXT_LINES = 2
MAX_LISTED_DIAGNOSTICS = 30


def _require_author(context: RequestContextDep) -> None:
    if not context.is_author:
        raise HTTPException(404)


AUTHOR_DEPENDENCIES = [Depends(_require_author)]


@router.get("")
def start_preview_session(context: RequestContextDep, token: str = "") -> Response:
    """Exchange the token that `serve` printed for a cookie."""
    if not context.app_context.is_valid_preview_token(token):
        raise HTTPException(404)
    response = RedirectResponse(context.build_url(), 303)
    response.set_cookie(
        PREVIEW_COOKIE, token, path=context.app_context.settings.root_path or "/", httponly=True
    )
    return response


@router.get("/version", dependencies=AUTHOR_DEPENDENCIES)
def get_course_version(context: RequestContextDep) -> Response:
    """Return the value that the page polls to detect a save."""
    return PlainTextResponse(context.app_context.reloader.version)


def _read_source_excerpt(diagnostic: Diagnostic) -> list[tuple[int, str]]:
    """Return the numbered lines around a diagnostic."""
    try:
        with diagnostic.file.open(encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(2_000_000).split("\n")
    except OSError:
        return []
    return [
        (number, line[:300])
        for number, line in enumerate(lines, 1)
        if abs(number - diagnostic.line) <= CONTEXT_LINES
    ]


@router.get("/faults", dependencies=AUTHOR_DEPENDENCIES)
def list_diagnostics(context: RequestContextDep, lesson: str = "") -> Response:
    """Render the course's errors, and the warnings of the open `lesson`."""
    diagnostics, unchecked_count = collect_diagnostics(context.app_context.reloader, lesson)
    return context.render_template(
        "blocks/diagnostics",
        diagnostics=[
            (diagnostic, _read_source_excerpt(diagnostic))
            for diagnostic in diagnostics[:MAX_LISTED_DIAGNOSTICS]
        ],
        omitted_count=len(diagnostics[MAX_LISTED_DIAGNOSTICS:]),
        unchecked_count=unchecked_count,
    )


@router.get("/lessons/{lesson_id}/exercises/{name}", dependencies=AUTHOR_DEPENDENCIES)
def show_variant(
    context: RequestContextDep, lesson_id: str, name: str, number: Annotated[int, Query(ge=1)] = 1
) -> Response:
    """Render one numbered variant of an exercise, with its answer and named mistakes."""
    lesson = context.app_context.require_lesson(lesson_id)
    if name not in lesson.exercises:
        raise HTTPException(404)
    return context.render_template(
        "blocks/variant",
        lesson=lesson,
        name=name,
        number=number,
        problem=generate_problem(lesson, name, f"preview {number}"),
    )
