"""The route that serves every figure."""

import asyncio
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from ...common.errors import InputError
from ...course.exercise_set import ExerciseSet
from ...course.lesson import Lesson
from ...figures.base import STALE_STATE_MESSAGE, Scene, SceneFrame, parse_action
from ...services.practice import PracticeService
from ..dependencies import RequestContext

router = APIRouter()


class FigureView(NamedTuple):
    """A figure at one state and one step."""

    lesson: ExerciseSet
    id: str
    state_token: str
    scene: Scene
    step: int
    frame: SceneFrame


@lru_cache(maxsize=128)
def _build_scene(lesson: Lesson, figure_id: str, state_token: str) -> Scene:
    figure = lesson.figures[figure_id]
    return figure.build_scene(lesson.context, figure.parse_state(state_token))


def build_figure_view(lesson: Lesson, figure_id: str, state_token: str = "", step: int = 0) -> FigureView:
    """Return a figure at one state and step. Scenes are cached, so another step is cheap."""
    scene = _build_scene(lesson, figure_id, state_token)
    step = scene.clamp_step(step)
    return FigureView(lesson, figure_id, state_token, scene, step, scene.build_frame(step))


def parse_figure_form(body: bytes) -> dict[str, str]:
    """Return the fields of a figure's request: `state`, `step` and `action`."""
    return dict(parse_qsl(body.decode("ascii", "replace")))


def _render_figure(context: RequestContext, lesson_id: str, figure_id: str, form: dict[str, str]) -> str:
    lesson = context.app_context.require_lesson(lesson_id)
    if not (figure := lesson.figures.get(figure_id)):
        raise HTTPException(404, STALE_STATE_MESSAGE)
    state_token = form.get("state", "")
    try:
        step = int(form.get("step", "0"))
    except ValueError:
        raise InputError(STALE_STATE_MESSAGE, code="stale-state") from None
    if not form.get("action"):
        view = build_figure_view(lesson, figure_id, state_token, step)
        html = str(context.app_context.get_macro("blocks/figure", "render_live_region")(view))
        context.request.state.cacheable = True  # the frame is the same for every user
        return html
    # A simulation that has to wait is redrawn unchanged, and the browser repeats its action.
    delay_message = getattr(context.request.state, "delay_message", "")
    state, graded_attempt = figure.parse_state(state_token), None
    if (action := parse_action(form["action"])) and not delay_message:
        state, step, graded_attempt = figure.handle_action(lesson.context, state, step, action)
    view = build_figure_view(lesson, figure_id, state.to_token(), step)
    if graded_attempt:
        PracticeService(context.database, context.learner_id, lesson).record_figure_attempt(
            figure_id, graded_attempt
        )
    return str(context.app_context.get_macro("blocks/figure", "render_body")(view, delay_message))


async def update_figure(request: Request) -> Response:
    """Move the cursor to `step`, and redraw what follows it; or take an `action`, and redraw everything."""
    form = parse_figure_form(await request.body())
    lesson_id, figure_id = request.path_params.values()
    return HTMLResponse(
        await asyncio.to_thread(_render_figure, RequestContext(request), lesson_id, figure_id, form)
    )


router.add_route("/lessons/{lesson}/figures/{name}", update_figure, methods=["POST"])
