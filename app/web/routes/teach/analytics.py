"""Routes for a class's overview, and for one exercise's mistakes."""

import math
import time
from datetime import timedelta
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel

from ....db import accounts, reports
from ....services.analytics import MAX_STUCK_ROWS, ClassAnalytics, format_correct_answer
from ....services.exercise_lookup import find_gradable_block
from ....services.practice import get_current_time
from ...dependencies import RequestContextDep
from .access import HIDE_NAMES_COOKIE, ClassAdminDep

router = APIRouter(prefix="/teach/{class_id}")


class Period(NamedTuple):
    """A choice of how far back the overview looks."""

    label: str
    duration: timedelta | None


PERIODS = {
    "all": Period("All time", None),
    "week": Period("The last 7 days", timedelta(days=7)),
    "lecture": Period("The last 2 hours", timedelta(hours=2)),
    "now": Period("The last 15 minutes", timedelta(minutes=15)),
}
MIN_REFRESH_SECONDS = 3
# The page waits this many times as long as an update took, so that watching a large class costs little.
REFRESH_TO_RENDER_TIME_RATIO = 10
MAX_EXAMPLES_PER_MISTAKE = 8


class AnalyticsFilters(BaseModel):
    """The overview's query parameters."""

    period: Literal["all", "week", "lecture", "now"] = "all"
    lesson: str = ""
    paused: bool = False
    all_stuck: bool = False


@router.get("")
def show_class_analytics(
    context: RequestContextDep, admin: ClassAdminDep, filters: Annotated[AnalyticsFilters, Query()]
) -> Response:
    """Render the overview, or only its live part for htmx."""
    started_at, duration = time.perf_counter(), PERIODS[filters.period].duration
    record_keys = (
        list(context.app_context.require_lesson(filters.lesson).record_keys) if filters.lesson else None
    )
    with admin.database.open_connection() as connection:
        analytics = ClassAnalytics(
            connection,
            context.course,
            admin.course_class.id,
            get_current_time() - duration if duration else None,
            record_keys,
            stuck_limit=None if filters.all_stuck else MAX_STUCK_ROWS,
        )
        student_count = len(accounts.list_students(connection, admin.course_class.id))
    hide_names = context.request.state.staff_page.hide_names
    response = context.render_template(
        "teach/live" if context.is_htmx else "teach/analytics",
        course_class=admin.course_class,
        analytics=analytics,
        students=student_count,
        filters=filters,
        names_hidden=hide_names,
        periods=PERIODS,
        refresh_seconds=max(
            MIN_REFRESH_SECONDS, math.ceil(REFRESH_TO_RENDER_TIME_RATIO * (time.perf_counter() - started_at))
        ),
    )
    if hide_names and not context.is_htmx:  # a bookmark with `nameless=true` applies to the other tabs too
        response.set_cookie(HIDE_NAMES_COOKIE, "true", path=context.build_url("teach"))
    return response


@router.get("/exercises/{lesson}/{name}")
def show_exercise_analytics(
    context: RequestContextDep, admin: ClassAdminDep, lesson: str, name: str
) -> Response:
    """Render one exercise's named mistakes, with answers as they were typed."""
    if not (block := find_gradable_block(context.course, f"{lesson}/{name}")):
        raise HTTPException(404, "This exercise is no longer in the course.")
    with admin.database.open_connection() as connection:
        analytics = ClassAnalytics(
            connection,
            context.course,
            admin.course_class.id,
            None,
            block.record_keys,
            MAX_EXAMPLES_PER_MISTAKE,
            stuck_limit=None,
        )
        mistakes = [*statistics.ranked_mistakes for statistics in analytics.exercise_statistics]
        bodies = reports.get_problem_bodies(
            connection,
            {
                attempt.instance_id
                for mistake in mistakes
                for attempt in analytics.get_example_attempts(mistake)
            },
        )
    correct_answers = {
        instance: format_correct_answer(block.get_current_body(body)) for instance, body in bodies.items()
    }
    return context.render_template(
        "teach/exercise",
        course_class=admin.course_class,
        exercise_block=block,
        analytics=analytics,
        mistake_summaries=mistakes,
        right=correct_answers,
        names_hidden=context.request.state.staff_page.hide_names,
    )
