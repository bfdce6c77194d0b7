"""Parse names, dates and numbers from form fields.

Each `label` names the field in error messages, where it completes the sentence "Give …".
"""

import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from ..common.characters import is_control_character, remove_invisible_characters
from ..common.errors import InputError
from ..exercises.number_parsing import parse_number

MAX_POINTS = 1000
MAX_LOGIN_LENGTH = 64
MIN_YEAR = 2000
MAX_YEAR = 2200
_MAX_INTEGER_DIGITS = 8
_JOINERS = "\u200c\u200d"  # part of the spelling of Persian and Indic words


def normalize_line(text: str) -> str:
    """Apply NFC, and collapse each run of whitespace to one space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def parse_line(text: str, label: str, max_length: int = 100) -> str:
    """Return one normalized, non-empty line of visible text."""
    line = normalize_line(text)
    length_message = f"Give {label}: one line of 1 to {max_length} characters."
    if len(line) > max_length:
        raise InputError(length_message, code="text-too-long")
    if not remove_invisible_characters(line).strip():
        raise InputError(length_message, code="empty-text")
    if control := next(filter(is_control_character, line), None):
        raise InputError(
            f"Give {label} without the control character U+{ord(control):04X}. "
            "Type it instead of pasting it.",
            code="control-character",
        )
    return line


def parse_login(text: str, label: str = "a student number or user name") -> str:
    """Return a login without the invisible characters that pasting adds, which nobody could retype."""
    visible_text = remove_invisible_characters(unicodedata.normalize("NFKC", text), keep=_JOINERS)
    return parse_line(visible_text, label, MAX_LOGIN_LENGTH)


@cache
def list_time_zones() -> list[str]:
    """Return the sorted IANA names of the form Area/Location, and UTC."""
    return sorted(name for name in available_timezones() if "/" in name or name == "UTC")


def parse_time_zone(text: str) -> str:
    """Return `text` if it is in `list_time_zones()`."""
    if text not in list_time_zones():
        raise InputError("Choose a time zone from the list, such as Europe/Lisbon.", code="unknown-time-zone")
    return text


def parse_local_datetime(text: str, tz: ZoneInfo, label: str, prefer_later: bool = True) -> datetime | None:
    """Convert a `datetime-local` value in `tz` to UTC, or return None if `text` is blank.

    `prefer_later` resolves a local time that occurs twice, at the end of daylight saving time.
    """
    if not text.strip():
        return None
    without_seconds = text.strip()[: len("YYYY-MM-DDTHH:MM")]
    try:
        local = datetime.strptime(without_seconds, "%Y-%m-%dT%H:%M").replace(tzinfo=tz, fold=prefer_later)
    except ValueError:
        raise InputError(f"Give {label} as a date and a time.", code="invalid-datetime") from None
    if not MIN_YEAR <= local.year <= MAX_YEAR:
        raise InputError(
            f"Check the year of {label}. It must be from {MIN_YEAR} to {MAX_YEAR}, not {local.year}.",
            code="year-out-of-range",
        )
    utc = local.astimezone(UTC)
    if utc.astimezone(tz).time() != local.time():
        raise InputError(
            f"In {tz.key} the clocks skip {local:%H:%M} on that day. Choose another time for {label}.",
            code="nonexistent-local-time",
        )
    return utc


def parse_integer(text: str, label: str, minimum: int, maximum: int) -> int:
    """Return a non-negative integer in [`minimum`, `maximum`], written in ASCII digits."""
    digits = remove_invisible_characters(text).strip()
    is_integer = digits.isascii() and digits.isdigit() and len(digits) <= _MAX_INTEGER_DIGITS
    if not (is_integer and minimum <= int(digits) <= maximum):
        raise InputError(
            f"Give {label} as a whole number from {minimum} to {maximum}.", code="invalid-integer"
        )
    return int(digits)


def parse_points(text: str, label: str, maximum: float = MAX_POINTS) -> float:
    """Return a number in [0, `maximum`], rounded to two decimals."""
    with suppress(InputError):
        points = parse_number(remove_invisible_characters(text))
        if 0 <= points <= maximum:
            return round(points, 2)
    raise InputError(f"Give {label} as a number from 0 to {maximum:g}.", code="invalid-points")
