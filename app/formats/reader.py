"""Base classes of the text readers: error positions, number parsing and size limits."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import override

from ..markup.diagnostics import Diagnostic, FileError
from ..markup.formula import NUMBER_PATTERN

MAX_AXES = 32
MAX_STATES = 2**22  # summed over all variables, since each state is stored as a string
MAX_INTEGER_DIGITS = 18

_COMMENT = re.compile(r"#.*")
_TOKEN = re.compile(r"\S+")


class SourceReader:
    """The text of one file, and running totals of the states and table entries that it declares.

    A position is an integer that is converted to a line and a column only when an error is built. In this
    class it is a character offset. Subclasses may define it differently.
    """

    def __init__(self, path: Path, text: str, max_entries: int = 0) -> None:
        self.path = path
        self.text = text
        self.max_entries = max_entries
        self._entry_count = 0
        self._state_count = 0

    def get_text_offset(self, position: int) -> int:
        """Convert a position to a character offset in `text`."""
        return position

    def get_line_and_column(self, position: int) -> tuple[int, int]:
        """Convert a position to a line and a column, both numbered from 1."""
        offset = self.get_text_offset(position)
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)

    def build_error(self, position: int, message: str, *, code: str) -> FileError:
        """Build an error that is located at `position`."""
        line, column = self.get_line_and_column(position)
        return FileError([Diagnostic(self.path, line, column, message, code=code)])

    def parse_table_entry(self, token: str, position: int) -> float:
        """Parse a finite, non-negative number. A value that would underflow to zero is an error."""
        if not NUMBER_PATTERN.fullmatch(token):
            message = f"{token[:40]!r} is not a table entry. Write a finite number, such as 0.25 or 1e-3."
            raise self.build_error(position, message, code="invalid-entry")
        value = float(token)
        if 0 < value < math.inf:
            return value
        significant_digits = token.lower().partition("e")[0].strip("+-0.")
        if not significant_digits:
            return 0.0
        if token.startswith("-"):
            message = f"The entry {token[:40]} is negative. If the file holds logarithms, take exp of each."
            raise self.build_error(position, message, code="negative-entry")
        message = f"The entry {token[:40]} is outside 1e-308 to 1e308. Rescale the table."
        raise self.build_error(position, message, code="entry-out-of-range")

    def reserve_table(self, shape: Sequence[int], position: int) -> int:
        """Count a table against the limits before it is allocated, and return its number of entries."""
        if len(shape) > MAX_AXES:
            message = f"This table is past the limit of {MAX_AXES} variables. Split it."
            raise self.build_error(position, message, code="table-too-large")
        size = math.prod(shape)
        self._entry_count += size
        if self._entry_count > self.max_entries:
            message = f"This table takes the model past the limit of {self.max_entries:,} entries."
            raise self.build_error(position, message, code="too-many-entries")
        return size

    def reserve_states(self, state_count: int, position: int) -> None:
        """Count a variable's states against the limit before they are allocated."""
        if not state_count:
            message = "This variable has no states. It needs one or more."
            raise self.build_error(position, message, code="invalid-states")
        self._state_count += state_count
        max_states = min(self.max_entries, MAX_STATES)
        if self._state_count > max_states:
            message = f"This variable takes the model past the limit of {max_states:,} states."
            raise self.build_error(position, message, code="too-many-states")


class TokenReader(SourceReader):
    """A sequential reader of whitespace-separated tokens. A position is a token index.

    A comment runs from `#` to the end of its line. Only the `#` is kept in `text`.
    The `description` arguments are noun phrases that name the expected value in error messages.
    """

    def __init__(self, path: Path, text: str, max_entries: int = 0) -> None:
        super().__init__(path, _COMMENT.sub("#", text), max_entries)
        self.tokens = self.text.replace("#", " ").split()
        self.position = -1  # of the last token read

    @property
    def remaining_token_count(self) -> int:
        """The number of tokens not yet read."""
        return len(self.tokens) - self.position - 1

    @override
    def get_text_offset(self, position: int) -> int:
        matches = _TOKEN.finditer(self.text.replace("#", " "))
        match = next(islice(matches, max(position, 0), None), None)
        return match.start() if match else len(self.text.rstrip())

    def build_token_error(self, message: str, *, code: str) -> FileError:
        """Build an error that is located at the last token read."""
        return self.build_error(self.position, message, code=code)

    def read_token(self, description: str) -> str:
        """Read the next token."""
        self.position += 1
        if self.position >= len(self.tokens):
            message = f"The file ends before {description}. It is cut short, or a count above is too large."
            raise self.build_token_error(message, code="truncated-file")
        return self.tokens[self.position]

    def read_integer(self, description: str) -> int:
        """Read a non-negative integer."""
        token = self.read_token(description)
        if token.isascii() and token.isdigit() and len(token) <= MAX_INTEGER_DIGITS:
            return int(token)
        raise self.build_token_error(
            f"A whole number, {description}, belongs here, not {token[:40]!r}. "
            "Check it, and the counts above it.",
            code="invalid-integer",
        )

    def read_table_entry(self, description: str) -> float:
        """Read a finite, non-negative number."""
        return self.parse_table_entry(self.read_token(description), self.position)

    def expect_end_of_file(self) -> None:
        """Raise `FileError` if any token is unread."""
        if self.remaining_token_count > 0:
            message = "The file goes on after its last table. Remove the rest, or correct a count above."
            raise self.build_error(self.position + 1, message, code="trailing-content")
