"""The routes and error handlers, which the web worker and its compute processes share."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from . import errors
from .context import AppContext
from .dependencies import SignInRequiredError
from .routes import (
    accounts,
    assignments,
    exercises,
    figures,
    health,
    lti,
    pages,
    playground,
    preview,
    progress,
    teach,
)
from .templating import STATIC_DIRECTORY

ROUTE_MODULES = (
    figures,
    exercises,
    pages,
    playground,
    progress,
    preview,
    accounts,
    assignments,
    health,
    teach,
    lti,
)


def create_routed_app(app_context: AppContext) -> FastAPI:
    """Return an application with every route, and no middleware or background tasks."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.context = app_context
    for module in ROUTE_MODULES:
        app.include_router(module.router)
    app.mount("/static/{version}", StaticFiles(directory=STATIC_DIRECTORY))
    errors.register_error_handlers(app)
    app.add_exception_handler(SignInRequiredError, accounts.handle_sign_in_required)
    return app
