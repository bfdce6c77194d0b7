"""Routes for joining a class, signing in and out, one-time links, and the account page."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from pydantic import BaseModel

from ...common.errors import InputError
from ...db import accounts, classes
from ...exercises.base import compute_json_digest
from ...services import accounts as account_service
from ...services import privacy
from ...services.practice import get_current_time
from ..dependencies import SIGNED_OUT_MESSAGE, FormString, RequestContext, RequestContextDep
from ..errors import REFUSED_HEADER

router = APIRouter()

# Password requests queue here, so that a lecture hall delays no page and guessing is rate-limited.
_password_executor = ThreadPoolExecutor(2)
LOCAL_PATH_PATTERN = re.compile(r"(/[\w-]+)+")


class AuthenticationForm(BaseModel):
    """The fields of every form that starts a session. `keep` moves anonymous work to the account."""

    name: str = ""
    login: str = ""
    password: str = ""
    code: str = ""
    keep: bool = False
    next: str = ""


AuthenticationFormBody = Annotated[AuthenticationForm, Form()]


def handle_sign_in_required(request: Request, error: Exception) -> Response:
    """Redirect a page to the sign-in form, and refuse an action."""
    context = RequestContext(request)
    if request.method == "POST" or context.is_htmx:
        return Response(SIGNED_OUT_MESSAGE, 401, {REFUSED_HEADER: "signed-out"}, "text/plain")
    return context.redirect_to(context.build_url("signin", next=request.scope["path"]))


def _has_anonymous_work(context: RequestContext) -> bool:
    return privacy.has_anonymous_work(context.database, context.learner_id)


async def _authenticate_and_start_session(
    context: RequestContext,
    form: AuthenticationForm,
    start_session: Callable[[account_service.AuthenticationService], str],
) -> Response:
    """Replace the session with the one that `start_session` returns, and redirect to `form.next`."""

    def run_authentication() -> str:
        # `context.learner_id` would refuse an expired session, which a retry after a lost response has.
        learner_id = compute_json_digest(context.request.state.secret)
        return start_session(
            account_service.AuthenticationService(
                context.database, learner_id, context.client_address, form.keep
            )
        )

    context.request.state.secret = await asyncio.get_running_loop().run_in_executor(
        _password_executor, run_authentication
    )
    next_path = form.next if LOCAL_PATH_PATTERN.fullmatch(form.next) else "/class"
    return context.redirect_to(context.build_url(*next_path.split("/")[1:]))


@router.get("/signin")
def show_sign_in_form(context: RequestContextDep, next: str = "", code: str = "") -> Response:
    """Render the sign-in form."""
    return context.render_template(
        "accounts/signin", has_work=_has_anonymous_work(context), next=next, code=code
    )


@router.post("/signin")
async def sign_in(context: RequestContextDep, form: AuthenticationFormBody) -> Response:
    """Check a password, and start a session."""
    return await _authenticate_and_start_session(
        context, form, lambda service: service.sign_in(form.login, form.password, form.code)
    )


@router.post("/signout")
def sign_out(context: RequestContextDep) -> Response:
    """End the session, and give the browser a new anonymous one."""
    if context.display_account:
        with context.database.begin_transaction() as connection:
            accounts.expire_session(connection, context.learner_id, get_current_time())
        context.request.state.secret = privacy.generate_secret()
    return context.redirect_to(context.build_url())


@router.get("/join")
def show_join_code_form(context: RequestContextDep, code: str = "") -> Response:
    """Ask for a class's code, or redirect to the class whose `code` was typed."""
    if code := "".join(filter(str.isalnum, code)):
        return context.redirect_to(context.build_url("join", code.upper()))
    return context.render_template("accounts/code", error_message="", code="")


@router.get("/join/{code}")
def show_join_form(context: RequestContextDep, code: str) -> Response:
    """Render the form that creates a student account in the class with this code."""
    account, has_work = context.account, _has_anonymous_work(context)
    with context.database.open_connection() as connection:
        if (
            account
            and (requested_class := classes.find_class_by_code(connection, code))
            and requested_class.id == account.class_id
        ):
            return context.redirect_to(context.build_url("class"))
        try:
            course_class = account_service.require_joinable_class(connection, code)
        except InputError as error:
            return context.render_template("accounts/code", 404, error_message=str(error), code=code)
    return context.render_template("accounts/join", course_class=course_class, has_work=has_work)


@router.post("/join/{code}")
async def join_class(context: RequestContextDep, code: str, form: AuthenticationFormBody) -> Response:
    """Create a student account, and start its session."""
    return await _authenticate_and_start_session(
        context, form, lambda service: service.join_class(code, form.name, form.login, form.password)
    )


@router.get("/welcome/{secret}")
def show_one_time_link_form(context: RequestContextDep, secret: str) -> Response:
    """Render the form for an invitation or a password reset. Previewing the link does not use it up."""
    has_work = _has_anonymous_work(context)
    with context.database.open_connection() as connection:
        if not (token := account_service.get_link_token(connection, secret)):
            raise HTTPException(404, account_service.EXPIRED_LINK_MESSAGE)
        account = token.account_id and accounts.get_account(connection, token.account_id)
        course_class = token.class_id and classes.get_class(connection, token.class_id)
    return context.render_template(
        "accounts/welcome",
        secret=secret,
        account=account,
        course_class=course_class,
        has_work=has_work,
        is_grader=token.purpose == account_service.PURPOSE_GRADER,
    )


@router.post("/welcome/{secret}")
async def redeem_one_time_link(
    context: RequestContextDep, secret: str, form: AuthenticationFormBody
) -> Response:
    """Create a staff account or set a password, and start a session."""
    return await _authenticate_and_start_session(
        context,
        form,
        lambda service: service.redeem_one_time_link(secret, form.name, form.login, form.password),
    )


@router.post("/welcome/{secret}/accept")
def accept_invitation(context: RequestContextDep, secret: str, class_id: FormString = "") -> Response:
    """Add the signed-in account to the staff of the invitation's class."""
    accepted_id = account_service.accept_invitation(
        context.database, context.require_account(), secret, class_id
    )
    return context.redirect_to(context.build_url("teach", accepted_id))


@router.get("/account")
def show_account(context: RequestContextDep, done: str = "") -> Response:
    """Render the account page."""
    account = context.require_account()
    with context.database.open_connection() as connection:
        session_count = accounts.count_sessions(connection, account.id, get_current_time())
    return context.render_template(
        "accounts/account", account=account, session_count=session_count, done=done
    )


@router.post("/account/password")
async def change_password(
    context: RequestContextDep, old: FormString = "", password: FormString = ""
) -> Response:
    """Change the password, and end the other sessions."""

    def run_change() -> None:
        account_service.change_password(
            context.database,
            context.require_account(),
            context.learner_id,
            context.client_address,
            old,
            password,
        )

    await asyncio.get_running_loop().run_in_executor(_password_executor, run_change)
    return context.redirect_to(context.build_url("account", done="password"))


@router.post("/account/signout-others")
def sign_out_other_sessions(context: RequestContextDep) -> Response:
    """End the account's sessions in every other browser."""
    account = context.require_account()
    with context.database.begin_transaction() as connection:
        accounts.expire_account_sessions(
            connection, account.id, get_current_time(), except_learner_id=context.learner_id
        )
    return context.redirect_to(context.build_url("account", done="others"))
