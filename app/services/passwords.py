"""Argon2id password hashing, and exponential backoff after failed sign-ins."""

import math
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from ..common.errors import InputError
from ..db import accounts, tokens
from ..db.database import Database
from ..exercises.base import compute_json_digest
from .practice import get_current_time

MIN_PASSWORD_LENGTH = 10
MAX_PASSWORD_LENGTH = 200
MIN_DISTINCT_CHARACTERS = 5
COMMON_PASSWORDS = frozenset({"1234567890", "0123456789", "qwertyuiop", "password123"})

# Failures for one login before the backoff starts: from one address, and from all addresses.
# An address alone is never limited, since a whole lecture hall may share it.
MAX_FAILURES_PER_ADDRESS = 5
MAX_FAILURES_PER_LOGIN = 50
INITIAL_BACKOFF_SECONDS = 15  # doubles with each further failure
MAX_BACKOFF_SECONDS = 900

# OWASP's recommended parameters. A hash takes about 20 ms, so a whole class can sign in at once.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
# The allocator retains 19 MiB for each thread that has computed a hash, so only two threads do.
_HASH_EXECUTOR = ThreadPoolExecutor(2)


def _normalize_password(password: str) -> str:
    return unicodedata.normalize("NFKC", password)


def hash_new_password(password: str, *personal_details: str) -> str:
    """Validate and hash a new password. It may not equal one of `personal_details`, such as the name."""
    normalized = _normalize_password(password)
    if not MIN_PASSWORD_LENGTH <= len(normalized) <= MAX_PASSWORD_LENGTH:
        raise InputError(
            f"Choose a password of {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters. "
            "A few words make a good one.",
            code="invalid-password-length",
        )
    guessable = COMMON_PASSWORDS | set(map(accounts.normalize_login, personal_details))
    if len(set(normalized)) < MIN_DISTINCT_CHARACTERS or accounts.normalize_login(normalized) in guessable:
        raise InputError(
            "That password is too easy to guess. A few unrelated words make a good one.", code="weak-password"
        )
    return _HASH_EXECUTOR.submit(_HASHER.hash, normalized).result()


@cache
def _get_dummy_hash() -> str:
    return _HASHER.hash("")


def verify_password(password_hash: str | None, password: str) -> bool:
    """Return whether `password` matches. A missing hash takes as long, so timing reveals no logins."""
    normalized = _normalize_password(password[: 2 * MAX_PASSWORD_LENGTH])
    verification = _HASH_EXECUTOR.submit(_HASHER.verify, password_hash or _get_dummy_hash(), normalized)
    try:
        return verification.result() and bool(password_hash)
    except VerificationError:
        return False


def _compute_backoff(excess_failure_count: int) -> timedelta:
    seconds = INITIAL_BACKOFF_SECONDS * 2 ** min(excess_failure_count, 10)
    return timedelta(seconds=min(seconds, MAX_BACKOFF_SECONDS))


def _format_duration(seconds: int) -> str:
    return f"{seconds} seconds" if seconds < 100 else f"{math.ceil(seconds / 60)} minutes"


class LoginRateLimiter:
    """The recent failures of one login. Each attempt counts as a failure until `record_success`."""

    def __init__(self, database: Database, login: str, client_address: str) -> None:
        normalized_login = accounts.normalize_login(login)
        self.database = database
        self.failure_limits = {
            compute_json_digest([normalized_login, client_address]): MAX_FAILURES_PER_ADDRESS,
            compute_json_digest([normalized_login]): MAX_FAILURES_PER_LOGIN,
        }

    def begin_attempt(self) -> None:
        """Count one failure in advance, or raise `InputError` during a backoff."""
        with self.database.begin_transaction() as connection:
            for key, limit in self.failure_limits.items():
                failure_count, latest_time = tokens.get_login_failures(connection, key, get_current_time())
                if failure_count >= limit:
                    retry_time = latest_time + _compute_backoff(failure_count - limit)
                    remaining_seconds = math.ceil((retry_time - get_current_time()).total_seconds())
                    if remaining_seconds > 0:
                        raise InputError(
                            "Too many wrong passwords for this account. "
                            f"Try again in {_format_duration(remaining_seconds)}.",
                            code="too-many-login-failures",
                        )
                tokens.record_login_failure(connection, key, get_current_time())

    def record_success(self) -> None:
        """Clear the failures of this login."""
        with self.database.begin_transaction() as connection:
            for key in self.failure_limits:
                tokens.clear_login_failures(connection, key)
