"""The health check."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from ..dependencies import RequestContextDep

router = APIRouter()


@router.api_route("/healthz", methods=["GET", "HEAD"])
def check_health(context: RequestContextDep) -> Response:
    """Respond with `ok`, or with 503 and the reason why an answer could not be saved."""
    error = context.database.get_health_error()
    return PlainTextResponse(error or "ok", 503 if error else 200)
