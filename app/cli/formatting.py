"""Text formatting for the output of commands."""

from collections.abc import Sequence


def format_count(count: int, singular: str, plural: str | None = None) -> str:
    """Format a count and its noun. By default, the plural adds an s.

    >>> format_count(1, "lesson"), format_count(0, "class", "classes")
    ('1 lesson', '0 classes')
    """
    noun = singular if count == 1 else plural or f"{singular}s"
    return f"{count} {noun}"


def format_table(rows: Sequence[Sequence[str]]) -> str:
    """Format rows of cells in left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
