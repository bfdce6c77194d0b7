"""The route that serves every practice exercise."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from ...playground.session import QUIZ_ID_PREFIX, Playground
from ...playground.store import ModelStore
from ...services.exercise_lookup import find_exercise_block
from ...services.practice import ExerciseView, PracticeService
from ...services.progress import find_review_examples
from ..dependencies import RequestContext, RequestContextDep

router = APIRouter()


class ExerciseSubmission(BaseModel):
    """An exercise's form: the problem instance's id, an idempotency token, the button and the raw answer."""

    sitting: str
    token: str
    do: str = "check"
    answer: list[str] = Field(default_factory=list, max_length=2000)


@router.post("/lessons/{lesson_id}/exercises/{exercise_id}")
def handle_exercise_submission(
    context: RequestContextDep, lesson_id: str, exercise_id: str, form: Annotated[ExerciseSubmission, Form()]
) -> Response:
    """Grade an answer, give a hint or draw another variant."""
    if lesson_id.startswith(QUIZ_ID_PREFIX):
        lesson = Playground.load_quiz(ModelStore(context.database, context.learner_id), lesson_id)
    elif block := find_exercise_block(context.course, f"{lesson_id}/{exercise_id}"):  # follows `formerly`
        lesson, exercise_id = block
    else:
        lesson = context.app_context.require_lesson(lesson_id)
    if exercise_id not in lesson.exercises:
        raise HTTPException(404, "This exercise is no longer in the lesson. Reload the page.")
    if not context.request.state.has_session:
        raise HTTPException(
            400, "Your work is kept under a cookie. Allow cookies for this site, and reload the page."
        )
    service = PracticeService(context.database, context.learner_id, lesson)
    view = service.handle_submission(exercise_id, form.sitting, form.do, form.answer, form.token)
    return build_exercise_response(
        context, service, view, context.build_url("lessons", lesson.id, anchor=exercise_id)
    )


def build_exercise_response(
    context: RequestContext, service: PracticeService, view: ExerciseView, page_url: str
) -> Response:
    """Render the updated exercise for htmx, or redirect a plain form to `page_url`."""
    if not context.is_htmx:
        return context.redirect_to(page_url)
    skill_id = view.exercise.skill_id
    refreshers = []
    if view.result and not view.result.correct and service.progress.is_stuck(skill_id):
        refreshers = list(dict.fromkeys(find_review_examples(context.course, service.lesson, skill_id)))
    response = context.render_template(
        "blocks/exercise_reply", exercise_view=view, service=service, review_examples=refreshers
    )
    response.headers["HX-Trigger"] = "answered"
    return response
