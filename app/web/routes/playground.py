"""Routes for the playground: its page, actions, drafts, gallery and downloads."""

from collections.abc import Collection
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse

from ...common.errors import InputError, TooLargeError
from ...figures.base import STALE_STATE_MESSAGE, ExportedModel, parse_action
from ...markup.document import MAX_BYTES
from ...playground import exports
from ...playground.document import MODEL_TOO_LARGE_MESSAGE
from ...playground.importing import UPLOAD_SUFFIXES, GalleryEntry, build_gallery_entries
from ...playground.product import format_product
from ...playground.session import Playground, PlaygroundState
from ...playground.statistics import compute_graph_statistics
from ...playground.store import ModelStore, get_quota_origin
from ...services.practice import PracticeService
from ..dependencies import FormString, RequestContext, RequestContextDep
from .figures import FigureView

router = APIRouter(prefix="/playground")

INVALID_LINK_MESSAGE = "This link is cut short or mistyped, so its graph cannot be shown. Ask for it again."


def _create_model_store(context: RequestContext) -> ModelStore:
    origin = get_quota_origin(context.account.id if context.account else None, context.client_address)
    return ModelStore(context.database, context.learner_id, origin)


def _load_playground(context: RequestContext, token: str) -> Playground:
    return Playground(_create_model_store(context), PlaygroundState.from_token(token))


def _build_figure_view(playground: Playground, step: int) -> FigureView:
    scene = playground.scene
    step = scene.clamp_step(step)
    return FigureView(
        playground.exercise_set,
        "playground",
        playground.state.to_token(),
        scene,
        step,
        scene.build_frame(step),
    )


def _build_template_variables(
    context: RequestContext, playground: Playground, step: int, known_references: Collection[str] = ()
) -> dict[str, object]:
    """Include the stored texts that are not in `known_references`, since the browser keeps a copy of each."""
    view, document = _build_figure_view(playground, step), playground.document
    references = playground.state.get_stored_references()
    new_references = [reference for reference in references if reference not in known_references]
    return {
        "playground": playground,
        "view": view,
        "statistics": compute_graph_statistics(document.graph) if document.model else None,
        "product": format_product(document.graph),
        "upload_suffixes": UPLOAD_SUFFIXES,
        "service": PracticeService(context.database, context.learner_id, view.lesson)
        if playground.tab == "quiz"
        else None,
        "references": references,
        "new_texts": {reference: playground.store.get_text(reference) for reference in new_references},
        "share_fragment": None,
    }


@router.get("")
def show_playground(context: RequestContextDep, state: str = "", step: int = 0) -> Response:
    """Render the playground at `state`, or an empty one with the reason why that failed."""
    try:
        variables, error_message = (
            _build_template_variables(context, _load_playground(context, state), step),
            "",
        )
    except InputError as error:
        variables = _build_template_variables(context, _load_playground(context, ""), 0)
        error_message = INVALID_LINK_MESSAGE if str(error) == STALE_STATE_MESSAGE else str(error)
    return context.render_template("pages/playground", 200, **variables, error_message=error_message)


@router.post("")
def handle_playground_action(
    context: RequestContextDep,
    state: FormString = "",
    step: Annotated[int, Form()] = 0,
    action: FormString = "",
    content: UploadFile | None = None,
) -> Response:
    """Move the cursor, or apply an action. `content` is a file, or text that may have several lines."""
    playground = _load_playground(context, state)
    if not action:
        return HTMLResponse(
            context.app_context.get_macro("blocks/figure", "render_live_region")(
                _build_figure_view(playground, step)
            )
        )
    parsed_action, share_fragment = parse_action(action), None
    # An empty action loads a state that the page was not showing.
    known_references = playground.state.get_stored_references() if parsed_action else []
    match parsed_action:
        case ("share",):
            share_fragment = playground.share_model()
        case ("exhibit", lesson, name):
            entry = _require_gallery_entry(context, lesson, name)
            playground, step = playground.load_exported_model(ExportedModel(entry.document.data)), 0
        case _:
            playground, step = playground.handle_action(
                step, parsed_action, content.file.read() if content else b""
            )
    variables = _build_template_variables(context, playground, step, known_references) | {
        "share_fragment": share_fragment
    }
    return context.render_template("playground/body", 200, **variables, error_message="")


@router.post("/drafts/missing")
def list_missing_drafts(context: RequestContextDep, state: FormString = "") -> list[str]:
    """List the references in `state` whose texts the server does not have."""
    try:
        references = PlaygroundState.from_token(state).get_stored_references()
    except InputError:  # no upload can repair an unreadable state
        return []
    store = _create_model_store(context)
    return [reference for reference in references if store.is_missing(reference)]


@router.post("/drafts", status_code=204)
def restore_draft(context: RequestContextDep, content: UploadFile) -> None:
    """Store the browser's copy of a text. Its reference is its digest, so it can replace no other text."""
    text = content.file.read().decode(errors="replace")
    if len(text.encode()) > MAX_BYTES:
        raise TooLargeError(MODEL_TOO_LARGE_MESSAGE, code="model-too-large")
    _create_model_store(context).save_draft(text)


@router.get("/gallery")
def show_gallery(context: RequestContextDep) -> Response:
    """List the models of the course's figures."""
    gallery = {lesson: build_gallery_entries(lesson) for lesson in context.course.iter_lessons()}
    return context.render_template("playground/gallery", gallery=gallery)


@router.get("/gallery/{lesson}/{name:path}")
def render_gallery_thumbnail(context: RequestContextDep, lesson: str, name: str) -> Response:
    """Draw a gallery model as SVG."""
    document = _require_gallery_entry(context, lesson, name).document
    return _render_graph_export(context, "svg", exports.GraphDrawing.from_document(document, None, 0))


def _require_gallery_entry(context: RequestContext, lesson: str, name: str) -> GalleryEntry:
    if not (entry := build_gallery_entries(context.app_context.require_lesson(lesson)).get(name)):
        raise HTTPException(404, "This model is no longer in the lesson.")
    return entry


@router.get("/from/{lesson_id}/{name}")
def open_figure_in_playground(
    context: RequestContextDep, lesson_id: str, name: str, state: str = "", step: int = 0
) -> Response:
    """Redirect to the playground with a figure's model, as the student has changed it."""
    lesson = context.app_context.require_lesson(lesson_id)
    if not (figure := lesson.figures.get(name)):
        raise HTTPException(404, "This figure is no longer in the lesson.")
    playground = _load_playground(context, "").load_exported_model(
        figure.export_model(lesson.context, figure.parse_state(state)), figure.type
    )
    if playground.state.method != figure.type:
        step = 0
    return RedirectResponse(
        context.build_url("playground", state=playground.state.to_token(), step=step), 303
    )


@router.get("/download/{name}")
def download_model_file(context: RequestContextDep, name: str, state: str = "", step: int = 0) -> Response:
    """Export the model or its drawing, in the format that `name` selects."""
    playground = _load_playground(context, state)
    playground.require_current_model()
    document = playground.document
    match name:
        case "model.yaml":
            response = Response(document.text, media_type="text/plain")
        case "lesson.yaml":
            response = Response(
                exports.export_lesson_yaml(document, playground.method), media_type="text/plain"
            )
        case "model.uai":
            response = Response(exports.export_uai(document), media_type="text/plain")
        case "graph.svg" | "graph.tex":
            scene = playground.scene if playground.tab == "run" else None
            response = _render_graph_export(
                context, name[-3:], exports.GraphDrawing.from_document(document, scene, step)
            )
        case _:
            raise HTTPException(404)
    response.headers["content-disposition"] = f'attachment; filename="{name}"'
    return response


def _render_graph_export(context: RequestContext, extension: str, drawing: exports.GraphDrawing) -> Response:
    text = context.app_context.templates.get_template(f"exports/figure.{extension}").render(drawing=drawing)
    return Response(text, media_type="image/svg+xml" if extension == "svg" else "text/plain")
