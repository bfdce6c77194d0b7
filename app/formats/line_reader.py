"""A reader for the line-oriented code formats, alist and quasi-cyclic."""

import re
from itertools import accumulate, pairwise
from pathlib import Path
from typing import override

from .reader import TokenReader

_INTEGER = re.compile(r"-?[0-9]{1,18}")


class LineReader(TokenReader):
    """A token reader that can also read one line at a time. It skips blank lines."""

    def __init__(self, path: Path, text: str) -> None:
        super().__init__(path, text)
        self.lines = self.text.replace("#", "").split("\n")
        token_counts = filter(None, (len(line.split()) for line in self.lines))
        self._line_ends_by_start = dict(pairwise(accumulate(token_counts, initial=0)))

    def peek_line(self) -> list[str]:
        """Return the tokens of the next line without consuming them."""
        start = self.position + 1
        return self.tokens[start : self._line_ends_by_start.get(start, 0)]

    def starts_with_counts(self) -> bool:
        """Return whether the unread file begins with two or three sizes, and not with a row of bits."""
        first_line = self.peek_line()
        if len(first_line) not in (2, 3) or not all(map(str.isdigit, first_line)):
            return False
        leading_digits = "".join(self.tokens[: len(first_line) + 2])
        return bool(re.search("[2-9]", leading_digits))

    def read_integer_line(self, description: str, expected_count: int | None = None) -> list[int]:
        """Read the next line as signed integers."""
        values = []
        for _ in range(max(len(self.peek_line()), 1)):  # at the end of the file, `read_token` raises
            token = self.read_token(description).replace("−", "-")
            if not _INTEGER.fullmatch(token):
                message = f"{token[:40]!r} is not a whole number. This line should hold {description}."
                raise self.build_token_error(message, code="invalid-integer")
            values.append(int(token))
        if expected_count is not None and len(values) != expected_count:
            message = f"This line should hold {description}: {expected_count} numbers, not {len(values)}."
            raise self.build_token_error(message, code="wrong-line-length")
        return values

    @override
    def expect_end_of_file(self) -> None:
        if self.peek_line():
            message = "The file goes on after its matrix. Remove the rest, or correct a count above."
            raise self.build_error(self.position + 1, message, code="trailing-content")
