"""Errors whose messages are written for the person who gave the input."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from typing import ClassVar

KeyPath = tuple[str | int, ...]

# The first two bound the cost of fuzzy matching on untrusted input.
_MAX_CANDIDATES = 5000
_MAX_QUERY_LENGTH = 100
_MIN_SIMILARITY = 0.65
_MAX_LISTED_NAMES = 24


class InputError(ValueError):
    """Input that cannot be used. The message gives the cause and, where there is one, the fix.

    Attributes:
        code: A stable identifier in kebab case, for programs and tests. The message may change.
        key_path: The keys that lead to the invalid value.
        source_fragment: The invalid part of that value's text.
    """

    default_code: ClassVar[str] = "invalid-input"

    def __init__(
        self, message: str, *, code: str = "", key_path: KeyPath = (), source_fragment: str = ""
    ) -> None:
        super().__init__(message)
        self.code = code or self.default_code
        self.key_path = key_path
        self.source_fragment = source_fragment


class ImpossibleEvidenceError(InputError):
    """No configuration has positive weight, so there is no distribution."""

    default_code = "impossible-evidence"

    def __init__(self) -> None:
        super().__init__(
            "Every configuration that agrees with the observations, if there are any, has weight 0. "
            "So the evidence has probability zero. Change an observation or a table."
        )


class TooLargeError(InputError):
    """The input exceeds a documented limit on size or cost."""

    default_code = "too-large"


@contextmanager
def error_path(*keys: str | int) -> Iterator[None]:
    """Prepend `keys` to the `key_path` of any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        error.key_path = (*keys, *error.key_path)
        raise


def format_suggestion(name: str, known_names: Iterable[str]) -> str:
    """Return a sentence that suggests the closest match to `name`, or else lists `known_names`."""
    candidates = {known.casefold(): known for known in islice(known_names, _MAX_CANDIDATES)}
    if not candidates:
        return "There are none to choose from."
    query = name.casefold()[:_MAX_QUERY_LENGTH]
    if matches := get_close_matches(query, candidates, n=1, cutoff=_MIN_SIMILARITY):
        return f"Did you mean '{candidates[matches[0]]}'?"
    listed_names = ", ".join(islice(candidates.values(), _MAX_LISTED_NAMES))
    ending = "." if len(candidates) <= _MAX_LISTED_NAMES else ", …"
    return f"Use one of: {listed_names}{ending}"


def require_known_name(name: str, known_names: Iterable[str], noun: str, *key_path: str | int) -> str:
    """Return `name` if it is in `known_names`.

    Raises:
        InputError: It is not. The message begins "There is no `noun`", and the error has `key_path`.
    """
    if name not in known_names:
        raise InputError(
            f"There is no {noun} '{name}'. {format_suggestion(name, known_names)}",
            code="unknown-name",
            key_path=key_path,
        )
    return name
