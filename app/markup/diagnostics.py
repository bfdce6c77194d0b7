"""Errors and warnings with positions in a file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from io import BytesIO, TextIOWrapper
from pathlib import Path

from ..common.errors import InputError


@dataclass(frozen=True, order=True)
class Diagnostic:
    """One problem in one file. Lines and columns count from 1. A warning does not stop a lesson loading."""

    file: Path
    line: int
    column: int
    message: str
    warning: bool = False
    code: str = field(default=InputError.default_code, compare=False)

    def __str__(self) -> str:
        prefix = "warning: " if self.warning else ""
        return f"{self.file}:{self.line}:{self.column}: {prefix}{self.message}"


class FileError(InputError):
    """The diagnostics of an invalid file, sorted by position. `code` is that of the first."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = sorted(set(diagnostics))
        super().__init__("\n".join(map(str, self.diagnostics)), code=self.diagnostics[0].code)


def read_utf8_file(path: Path, max_bytes: int) -> str:
    """Read and decode a file as `decode_utf8` does.

    Raises:
        FileError: The file is unreadable, larger than `max_bytes`, or not UTF-8.
    """
    try:
        if (size := path.stat().st_size) <= max_bytes:
            return decode_utf8(path, path.read_bytes())
        code, message = (
            "file-too-large",
            f"This file has {size:,} bytes, past the limit of {max_bytes:,}. Split it.",
        )
    except OSError as error:
        code, message = "unreadable-file", f"This file cannot be read: {error.strerror}."
    raise FileError([Diagnostic(path, 1, 1, message, code=code)])


def decode_utf8(path: Path, content: bytes) -> str:
    """Decode `content`, removing a byte-order mark and normalizing newlines. `path` is for the error."""
    try:
        return TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = "This file is not UTF-8 text. Save it again with the encoding UTF-8."
        raise FileError([Diagnostic(path, line, 1, message, code="invalid-encoding")]) from None
