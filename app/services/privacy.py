"""A learner's control over their own data: private links between devices, export and erasure."""

import hmac
import json
import secrets
from base64 import urlsafe_b64encode
from typing import Any

from sqlalchemy import Connection

from ..common.errors import InputError
from ..db import accounts, attempts, classes, learners, lms, memberships, stored_models
from ..db.attempts import Attempt, HintUsage, ProblemInstance
from ..db.database import Database
from ..db.memberships import Membership, Role, RoleSource
from ..exercises.base import compute_json_digest
from .practice import get_current_time

SECRET_BYTES = 24
EXPORT_FORMAT_VERSION = 1


def generate_secret() -> str:
    """Return a random URL-safe secret."""
    return secrets.token_urlsafe(SECRET_BYTES)


def derive_secret(key: str, *context: str | None) -> str:
    """Derive a secret in the format of `generate_secret`, which only a holder of `key` can compute again."""
    digest = hmac.digest(key.encode(), json.dumps(context).encode(), "sha256")
    return urlsafe_b64encode(digest[:SECRET_BYTES]).decode()


def has_anonymous_work(database: Database, learner_id: str) -> bool:
    """Return whether anything is stored for a learner who belongs to no account."""
    with database.open_connection() as connection:
        owner_id = learners.get_owner_id(connection, learner_id)
        return owner_id is not None and accounts.get_account(connection, owner_id) is None


def _require_anonymous_learner(connection: Connection, learner_id: str) -> None:
    if accounts.get_session_account(connection, learner_id, get_current_time()).account:
        raise InputError(
            "Private links are for studying without an account. Sign in on the other device instead.",
            code="private-link-with-account",
        )


def get_link_version(database: Database, learner_id: str) -> str:
    """Return a value that changes whenever the learner's private link is replaced."""
    with database.open_connection() as connection:
        return compute_json_digest(learners.get_link_digest(connection, learner_id))


def replace_private_link(database: Database, cookie_secret: str, version: str) -> None:
    """Replace the private link if it is still at `version`, so that a repeated request changes nothing."""
    learner_id = compute_json_digest(cookie_secret)
    with database.begin_transaction() as connection:
        _require_anonymous_learner(connection, learner_id)
        if compute_json_digest(learners.get_link_digest(connection, learner_id)) == version:
            link_digest = compute_json_digest(derive_secret(cookie_secret, "link", version))
            learners.set_link_digest(connection, learner_id, link_digest, get_current_time())


def get_link_secret(database: Database, cookie_secret: str, version: str) -> str | None:
    """Return the secret of the link with which this browser replaced `version`, if it is still valid."""
    secret = derive_secret(cookie_secret, "link", version)
    return secret if is_private_link_valid(database, secret) else None


def is_private_link_valid(database: Database, secret: str) -> bool:
    """Return whether `secret` is some owner's current private link."""
    with database.open_connection() as connection:
        return learners.find_owner_by_link(connection, compute_json_digest(secret)) is not None


def redeem_private_link(database: Database, learner_id: str, secret: str) -> bool:
    """Merge an anonymous learner into the owner of a private link, and return whether the link is valid."""
    with database.begin_transaction() as connection:
        _require_anonymous_learner(connection, learner_id)
        if owner_id := learners.find_owner_by_link(connection, compute_json_digest(secret)):
            learners.merge_into_owner(connection, learner_id, owner_id, get_current_time())
    return owner_id is not None


def export_learner_data(database: Database, learner_id: str) -> dict[str, Any]:
    """Return the document of `/me/data`: all of a learner's stored work, without the answer keys.

    Its keys are a public format, so they are written out here and never derived from Python names.
    """
    with database.open_connection() as connection:
        instances = attempts.list_learner_instances(connection, learner_id)
        account = accounts.get_session_account(connection, learner_id, get_current_time()).account
        models = stored_models.list_own_models(connection, learner_id)
    return {
        "format": EXPORT_FORMAT_VERSION,
        "account": {"name": account.name, "login": account.login} if account else None,
        "problems": list(map(_export_problem_instance, instances)),
        "models": [
            {"text": model.text, "shared": model.shared, "created": model.created} for model in models
        ],
    }


def _export_problem_instance(instance: ProblemInstance) -> dict[str, Any]:
    return {
        "exercise": instance.exercise,
        "set": instance.created,
        "practice_test": instance.test_id,
        "assigned": instance.item_id is not None,
        "numbers": instance.body["draw"],
        "hints": list(map(_export_hint, instance.hints)),
        "attempts": list(map(_export_attempt, instance.attempts)),
    }


def _export_hint(hint: HintUsage) -> dict[str, Any]:
    return {"level": hint.level, "revealed": hint.revealed, "time": hint.time}


def _export_attempt(attempt: Attempt) -> dict[str, Any]:
    return {
        "raw": attempt.raw,
        "hints": attempt.hints,
        "revealed": attempt.revealed,
        "time": attempt.time,
        "score": attempt.score,
        "mistake": attempt.mistake,
    }


def _check_can_leave(connection: Connection, account_id: str, course_class: classes.CourseClass) -> None:
    """Raise `InputError` if erasing the account would leave the class unmanaged, or undo a demotion."""
    classes.lock_class(connection, course_class.id)
    membership = memberships.get_membership(connection, course_class.id, account_id)
    other_instructors = memberships.list_other_instructors(connection, course_class.id, account_id)
    if membership and membership.can_manage and not other_instructors:
        raise InputError(
            f"You alone teach “{course_class.title}”. Erase it first, or invite another instructor.",
            code="last-instructor",
        )
    # The next launch would create an account with the role that the LMS gives.
    if (
        membership == Membership(Role.GRADER, RoleSource.MANUAL)
        and lms.get_lms_user_id(connection, account_id)
        and lms.get_class_platform(connection, course_class.id)
    ):
        raise InputError(
            f"An instructor set your role in “{course_class.title}”. Ask them to remove you from it first.",
            code="role-set-by-instructor",
        )


def erase_learner_data(database: Database, learner_id: str) -> None:
    """Delete an anonymous learner or a staff account, with all its work. A student's account is refused."""
    with database.begin_transaction() as connection:
        account = accounts.get_session_account(connection, learner_id, get_current_time()).account
        if account and not account.is_instructor:
            raise InputError(
                "Your work is part of a class's records, which only its instructor can erase.",
                code="class-records-protected",
            )
        if account:
            for course_class in classes.list_staff_classes(connection, account.id):
                _check_can_leave(connection, account.id, course_class)
        if owner_id := learners.get_owner_id(connection, learner_id):
            learners.delete_owners_and_their_work(connection, [owner_id])
    database.truncate_wal()
