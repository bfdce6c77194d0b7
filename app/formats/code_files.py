"""Load a parity-check matrix from any supported format, and write one as alist."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError
from ..markup.diagnostics import FileError
from ..telecom.codes import ParityCode, require_code
from .alist import read_alist
from .file_content import (
    MAX_FILE_BYTES,
    build_file_error,
    decode_source_text,
    get_format_extension,
    read_content,
    reject_unsupported_format,
)
from .line_reader import LineReader
from .matrix_files import BINARY_READERS, MATRIX_MARKET_BANNER, read_matrix_market
from .matrix_rows import read_rows
from .octave import is_octave_text, read_octave_text
from .quasi_cyclic import read_quasi_cyclic
from .reader import SourceReader

CODE_EXTENSIONS = (".alist", ".qc", ".txt", ".csv", ".tsv", ".mtx", *BINARY_READERS)

_ZERO_BLOCK_DASH = re.compile(r"(?<!\S)[-−–](?!\S)")
# A value such as #N/A, which would otherwise be skipped as a comment.
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])(?=[,;\t]|$)", re.MULTILINE)
_TRANSPOSE_COMMENT = re.compile(r"^[#%] *transpose: *(true|false) *$", re.MULTILINE | re.IGNORECASE)


class AmbiguousOrientationError(FileError):
    """A matrix has more checks than bits, so it may be transposed. `parity_code` is the matrix as written."""

    default_code = "ambiguous-orientation"

    def __init__(self, path: Path, code: ParityCode) -> None:
        check_count = len(code.checks)
        message = (
            f"As written, this file has {check_count:,} checks on {code.n:,} bits, so it looks transposed. "
            f"For {code.n:,} checks on {check_count:,} bits, use --transpose on the command line, "
            "transpose=True in Python, `transpose: true` in a lesson, or the line `# transpose: true` in a "
            "text file. To read it as written, use --no-transpose, False or `false`."
        )
        super().__init__(build_file_error(path, message, code=self.default_code).diagnostics)
        self.parity_code = code


class _ParsedCode(NamedTuple):
    """A file's matrix as written, and the orientation that the file states, if any."""

    code: ParityCode
    transpose: bool | None = None


def load_code(path: str | Path, *, transpose: bool | None = None) -> ParityCode:
    """Read a code from an alist, `.qc`, `.mtx`, `.mat`, `.npy`, `.npz` or text file.

    Args:
        path: The file, which may be gzipped.
        transpose: Whether to exchange the file's bits and checks. With `None`, a file that looks
            transposed is an error.

    Raises:
        InputError: The file cannot be read, is past a limit, or is ambiguous.
    """
    if not isinstance(path, str | PathLike):
        raise InputError(
            f"`path` must name a file, got {type(path).__name__}. For a matrix, use ParityCode.of_matrix.",
            code="wrong-type",
        )
    path = Path(path)
    reject_unsupported_format(path)
    return parse_code(read_content(path, MAX_FILE_BYTES), path, transpose=transpose)


def parse_code(
    content: str | bytes, name: str | Path, *, transpose: bool | None = None, max_bytes: int = MAX_FILE_BYTES
) -> ParityCode:
    r"""Read a code as `load_code` does, from a file's text or its decompressed bytes. No file is opened.

    `name` gives the format and appears in errors. `max_bytes` limits the arrays of a binary file.

    >>> parse_code("110\n011", "repetition.txt").checks
    ((0, 1), (1, 2))
    """
    path = Path(name)
    read_binary = BINARY_READERS.get(get_format_extension(path))
    try:
        # MATLAB and Octave also write text to .mat files. Each binary format has a null byte.
        if read_binary and isinstance(content, bytes) and b"\0" in content:
            parsed = _ParsedCode(read_binary(content, max_bytes))
        else:
            parsed = _parse_code_text(path, decode_source_text(path, content))
        if transpose is None:
            transpose = parsed.transpose
        if transpose is None and len(parsed.code.checks) > parsed.code.n:
            raise AmbiguousOrientationError(path, parsed.code)
        return _transpose_code(parsed.code) if transpose else parsed.code
    except FileError:
        raise
    except InputError as error:
        raise build_file_error(path, str(error), code=error.code) from None


def to_alist(code: ParityCode) -> str:
    """Return the text of an alist file, padded with zeros.

    With more checks than bits, a final comment states that the matrix is not transposed.
    """
    require_code(code)
    if code.punctured:
        raise InputError(
            "An alist file cannot hold puncturing. Save ParityCode(code.n, code.checks).",
            code="puncturing-not-supported",
        )
    columns = _list_checks_by_bit(code)
    bit_degrees = [len(column) for column in columns]
    check_degrees = [len(check) for check in code.checks]
    max_bit_degree = max(bit_degrees, default=0)
    max_check_degree = max(check_degrees, default=0)
    lines = [
        [code.n, len(code.checks)],
        [max_bit_degree, max_check_degree],
        bit_degrees,
        check_degrees,
        *(_pad_neighbor_list(column, max_bit_degree) for column in columns),
        *(_pad_neighbor_list(check, max_check_degree) for check in code.checks),
    ]
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    if len(code.checks) > code.n:
        text += "# transpose: false\n"
    return text


def _pad_neighbor_list(indices: Sequence[int], length: int) -> list[int]:
    """Convert the indices to one-based numbers, and pad the list with zeros to `length`."""
    return [index + 1 for index in indices] + [0] * (length - len(indices))


def _parse_code_text(path: Path, text: str) -> _ParsedCode:
    transpose = None
    if comment := _TRANSPOSE_COMMENT.search(text):
        transpose = comment[1].lower() == "true"
        text = _TRANSPOSE_COMMENT.sub("", text)
    if text.lstrip().startswith(MATRIX_MARKET_BANNER):
        return _ParsedCode(read_matrix_market(text), transpose)
    if is_octave_text(text):
        return _ParsedCode(read_octave_text(text), transpose)
    if cell := _SPREADSHEET_ERROR.search(text):
        message = f"{cell[0]} is a spreadsheet's error. Correct that cell."
        raise SourceReader(path, text).build_error(cell.start(), message, code="spreadsheet-error")
    return _parse_integer_lines(path, text, transpose)


def _parse_integer_lines(path: Path, text: str, transpose: bool | None) -> _ParsedCode:
    """Parse a quasi-cyclic code, an alist file, or rows of bits."""
    extension = get_format_extension(path)
    reader = LineReader(path, _ZERO_BLOCK_DASH.sub("-1", text) if extension == ".qc" else text)
    if not reader.tokens:
        raise reader.build_token_error("This file is empty. Save the matrix again.", code="empty-file")
    if extension == ".mtx" and (reader.starts_with_counts() or text.startswith("%")):
        raise InputError(
            f"A Matrix Market file begins with {MATRIX_MARKET_BANNER}. Restore that line.",
            code="invalid-header",
        )
    try:
        if extension == ".qc":
            return _ParsedCode(read_quasi_cyclic(reader), bool(transpose))
        if extension == ".alist" or reader.starts_with_counts():
            return _ParsedCode(read_alist(reader), transpose)
        code = read_rows(path, "\n".join(reader.lines))
    except FileError:
        raise
    except InputError as error:
        raise reader.build_token_error(str(error), code=error.code) from None
    # Rows are checks in this format, and may be redundant. Only a code of dimension 0 is ambiguous.
    if transpose is None and len(code.checks) > code.n and code.k:
        transpose = False
    return _ParsedCode(code, transpose)


def _transpose_code(code: ParityCode) -> ParityCode:
    if code.punctured:
        raise InputError(
            "A punctured code cannot be transposed. Remove the puncturing line, or `transpose`.",
            code="puncturing-not-supported",
        )
    return ParityCode(len(code.checks), _list_checks_by_bit(code))


def _list_checks_by_bit(code: ParityCode) -> list[list[int]]:
    """Return the check indices of each bit."""
    columns: list[list[int]] = [[] for _ in range(code.n)]
    for check, bits in enumerate(code.checks):
        for bit in bits:
            columns[bit].append(check)
    return columns
