"""Routes for the pages that students read."""

from collections import defaultdict
from functools import lru_cache

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, RedirectResponse
from markupsafe import Markup

from ...common.errors import InputError
from ...course.course import Course
from ...course.files import resolve_local_file
from ...course.lesson import Lesson
from ...course.search import search_course
from ...services.next_step import find_next_step
from ...services.practice import PracticeService
from ...services.progress import build_course_progress
from ..context import AppContext
from ..dependencies import RequestContextDep
from .figures import FigureView, build_figure_view

router = APIRouter()


@router.api_route("/", methods=["GET", "HEAD"])
def show_home(context: RequestContextDep) -> Response:
    """Render the contents, with the showcase figure and the next step."""
    course = context.course
    progress = build_course_progress(course, context.load_history())
    return context.render_template(
        "pages/home",
        showcase=_build_showcase_view(course),
        progress=progress,
        next_step=find_next_step(course, progress),
    )


def _build_showcase_view(course: Course) -> FigureView | None:
    if not (location := course.showcase):
        return None
    lesson = course.sources[location.lesson_id].lesson
    if not (lesson and location.anchor_id in lesson.figures):
        return None
    return build_figure_view(lesson, location.anchor_id)


@lru_cache(maxsize=64)
def _render_shared_blocks(app_context: AppContext, course: Course, lesson: Lesson) -> dict[str, Markup]:
    """Render the blocks that are the same for every student. `course` is a key because links depend on it."""
    html_by_id = {}
    for anchor, block in lesson.blocks.items():
        if anchor.id in lesson.figures:
            html_by_id[anchor.id] = app_context.get_macro("blocks/figure")(
                build_figure_view(lesson, anchor.id)
            )
        elif anchor.id not in lesson.exercises:
            html_by_id[anchor.id] = app_context.get_macro("blocks/prose")(
                block, anchor, app_context.get_prose_renderer(lesson)
            )
    return html_by_id


@router.api_route("/lessons/{lesson_id}", methods=["GET", "HEAD"])
def show_lesson(
    context: RequestContextDep, lesson_id: str, figure: str = "", state: str = "", step: int = 0
) -> Response:
    """Render a lesson. A link to a view gives `figure`, with its `state` and `step`."""
    if (source := context.course.find_source(lesson_id)) and source.id != lesson_id:
        return RedirectResponse(
            context.build_url("lessons", source.id) + f"?{context.request.url.query}".rstrip("?")
        )
    lesson = context.app_context.require_lesson(lesson_id)
    html_by_id = dict(_render_shared_blocks(context.app_context, context.course, lesson))
    if figure in lesson.figures:
        render_figure = context.app_context.get_macro("blocks/figure")
        try:
            html_by_id[figure] = render_figure(build_figure_view(lesson, figure, state, step))
        except InputError:
            html_by_id[figure] = render_figure(build_figure_view(lesson, figure), stale=True)
    service = PracticeService(context.database, context.learner_id, lesson)
    return context.render_template("pages/lesson", lesson=lesson, block_html=html_by_id, service=service)


@router.get("/lessons/{lesson_id}/files/{path:path}")
def serve_lesson_file(context: RequestContextDep, lesson_id: str, path: str) -> Response:
    """Serve a file that the lesson names, with a policy that lets no script run in it."""
    lesson = context.app_context.require_lesson(lesson_id)
    if path not in lesson.files:
        raise HTTPException(404)
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return FileResponse(
        resolve_local_file(lesson.document.path.parent, path), headers={"content-security-policy": policy}
    )


@router.get("/glossary")
def show_glossary(context: RequestContextDep) -> Response:
    """Render every defined term, by initial letter."""
    terms_by_letter = defaultdict(list)
    for source, anchor in context.course.glossary_terms.values():
        if source.lesson:
            terms_by_letter[anchor.title[:1].upper()].append((source.lesson, anchor))
    return context.render_template("pages/glossary", letters=terms_by_letter)


@router.get("/glossary/{lesson_id}/{term}")
def show_glossary_entry(context: RequestContextDep, lesson_id: str, term: str) -> Response:
    """Render one definition, for a term's popover."""
    lesson = context.app_context.require_lesson(lesson_id)
    anchor = lesson.anchors.get(term)
    if anchor not in context.course.sources[lesson.id].outline.glossary_terms.values():
        raise HTTPException(404, "This term is no longer in the glossary.")
    return context.render_template("blocks/term_reply", lesson=lesson, anchor=anchor)


@router.get("/search")
def show_search_results(context: RequestContextDep, q: str = "") -> Response:
    """Render the passages that match `q`."""
    return context.render_template("pages/search", query=q, results=search_course(context.course, q))
