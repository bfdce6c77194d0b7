"""Memoization with a limit in bytes, for functions whose arguments come from users."""

from collections.abc import Callable
from functools import cache, wraps
from sys import getsizeof
from typing import Any, cast

MEGABYTE = 2**20
ENTRY_OVERHEAD_BYTES = 200


def measure_shallow_bytes(*values: object) -> int:
    """Return the bytes that `values` occupy, not counting the objects that they refer to."""
    return sum(map(getsizeof, values))


def memoize_with_byte_limit[F: Callable[..., Any]](
    max_bytes: int, estimate_bytes: Callable[..., int] = measure_shallow_bytes
) -> Callable[[F], F]:
    """Memoize a function, and clear its cache whenever a new entry would take it past `max_bytes`.

    Only a miss runs Python code, so a hit costs the same as with `functools.cache`.

    Args:
        max_bytes: The limit. An entry that is larger by itself stays until the next miss.
        estimate_bytes: Estimates an entry's bytes from the result, followed by the arguments.
    """

    def decorate(function: F) -> F:
        used_bytes = 0

        @cache
        @wraps(function)
        def memoized(*arguments: Any, **keywords: Any) -> Any:
            nonlocal used_bytes
            result = function(*arguments, **keywords)
            entry_bytes = ENTRY_OVERHEAD_BYTES + estimate_bytes(result, *arguments, *keywords.values())
            used_bytes += entry_bytes
            if used_bytes > max_bytes:
                memoized.cache_clear()
                used_bytes = entry_bytes
            return result

        return cast(F, memoized)

    return decorate
