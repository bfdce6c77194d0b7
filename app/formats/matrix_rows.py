"""A parity-check matrix as text with a row for each check: typed, or exported as CSV or TSV."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError
from ..markup.diagnostics import Diagnostic, FileError
from ..telecom.codes import ParityCode
from ..telecom.constructions import validate_code_size

# 0 and 1 as NumPy and MATLAB save them.
_DECIMAL = re.compile(r"(?<![\d.])([01])(?:\.0*)?(?:[eE][+-]?0+)?(?![\d.])")
_BOOLEAN = re.compile(r"\b(?:true|false)\b", re.IGNORECASE)
_INVALID_CHARACTER = re.compile(r"[^01\s,;]")
_EMPTY_CELL = re.compile(r"^ *[,;]|[,;\t] *[,;\t]+ *[01]")
_SEPARATOR_HINT = re.compile(r"sep=.")  # a first line for Excel
_SEPARATOR = re.compile(r" *[,;\t] *| +")
_CELL_WITH_COMMAS = re.compile(r'"[^"]*"|[^\s;"]+')
_COMMA_DECIMAL = re.compile(r"-?\d+,\d+(?:[eE][+-]?\d+)?")
_JOINED_COMMA_DECIMALS = re.compile(r"[01],00+(?:,[01],00+)+")
_LABEL = re.compile(r"[^\W\d].*")
_NUMBERED_LABEL = re.compile(r"(\D+)([0-9]{1,9})")
_SHIFT = re.compile(r"[-−]1?|\d+")


class _Row(NamedTuple):
    line_number: int
    text: str


def read_rows(path: Path, text: str) -> ParityCode:
    """Read a matrix from `text`, whose comments are removed. A header row and row labels are skipped."""
    rows = [
        _Row(line_number, _convert_booleans_to_bits(line))
        for line_number, line in enumerate(text.split("\n"), 1)
        if line.strip().strip('",; \t') and not _SEPARATOR_HINT.fullmatch(line.strip())
    ]
    checks = []
    width = None
    edge_count = 0
    for line_number, line in _remove_row_and_column_labels(path, _convert_decimal_commas(rows)):
        try:
            entries = read_row(line, width)
            width = len(entries)
            checks.append([bit for bit, entry in enumerate(entries) if entry])
            edge_count += len(checks[-1])
            validate_code_size(width, len(checks), edge_count)
        except InputError as error:
            message = f"{error}{_suggest_file_format(line)}"
            raise FileError([Diagnostic(path, line_number, 1, message, code=error.code)]) from None
    if not width:
        raise InputError("This file has no row of zeros and ones. Save the matrix again.", code="empty-file")
    return ParityCode(width, checks)


def read_row(text: str, width: int | None = None) -> list[int]:
    """Read one row, such as `1101`, `1 1 0 1` or `1,1,0,1`. `width` is that of the first row."""
    text = _DECIMAL.sub(r"\1", text.replace('"', ""))
    if invalid := _INVALID_CHARACTER.search(text):
        raise InputError(
            f"A row of a parity-check matrix holds only 0 and 1. Remove {invalid[0]!r}.",
            code="non-binary-entry",
        )
    if _EMPTY_CELL.search(text):
        raise InputError("This row has an empty cell. Write 0 or 1 in each.", code="empty-cell")
    row = [int(digit) for digit in text if digit in "01"]
    if 0 < text.strip().rstrip(";").count(";") < len(row) - 1:
        raise InputError(
            "Semicolons go between single entries. Put each row on a line of its own.",
            code="misplaced-semicolon",
        )
    if width is not None and len(row) != width:
        raise InputError(
            f"This row has {len(row)} entries, and the first has {width}. Make them equal.",
            code="wrong-row-length",
        )
    return row


def _convert_booleans_to_bits(line: str) -> str:
    return _BOOLEAN.sub(lambda match: "1" if match[0].lower() == "true" else "0", line)


def _convert_decimal_commas(rows: list[_Row]) -> list[_Row]:
    """Replace decimal commas with points, so that `1,00` is one entry and not three."""
    if not any("," in row.text for row in rows):
        return rows
    if all(_JOINED_COMMA_DECIMALS.fullmatch(row.text.strip()) for row in rows):
        return [row._replace(text=re.sub(",00+", "", row.text)) for row in rows]
    numbers = set()
    for row in rows:
        cells = [cell.strip('"') for cell in _CELL_WITH_COMMAS.findall(row.text) if cell != ","]
        numbers |= {cell for cell in cells if "," in cell}
        if len(cells) < 2 and "," in row.text:
            return rows
    are_bit_pairs = numbers <= {"0,0", "1,0", "0,1", "1,1"} and bool(numbers & {"0,1", "1,1"})
    if are_bit_pairs and not any(";" in row.text or "\t" in row.text or '"' in row.text for row in rows):
        return rows  # as in `1,1 0,1`
    if not all(map(_COMMA_DECIMAL.fullmatch, numbers)):
        return rows
    return [row._replace(text=re.sub(r"(?<=\d),(?=\d)", ".", row.text)) for row in rows]


def _remove_row_and_column_labels(path: Path, rows: list[_Row]) -> list[_Row]:
    """Remove the header row and the index column that pandas, R and MATLAB write."""
    if len(rows) < 2:
        return rows
    header, width = _split_cells(rows[0].text), len(_split_cells(rows[1].text))
    index_cells = [_split_first_cell(row.text)[0] for row in rows[1:]]
    if len(header) == width - 1 and _are_header_labels(index_cells):
        header = ["", *header]  # R's write.table has no cell above the index
    has_header = len(header) == width and (_are_header_labels(header) or _are_header_labels(header[1:]))
    if not has_header or (header[0] in ("0", "1") and not _are_header_labels(header)):
        has_index = width > 1 and _are_header_labels([_split_first_cell(row.text)[0] for row in rows])
        return _remove_first_column(rows) if has_index else rows
    if _are_out_of_order(header):
        message = "These column labels are out of order. Sort the columns, or remove this header row."
        raise FileError([Diagnostic(path, rows[0].line_number, 1, message, code="unordered-columns")])
    if _are_header_labels(index_cells) or (not header[0] and len(set(index_cells)) == len(index_cells)):
        return _remove_first_column(rows[1:])
    first_label_differs = not header[0][-1:].isdigit() and all(cell[-1].isdigit() for cell in header[1:])
    if not header[0] or not _are_header_labels(header) or (first_label_differs and index_cells == ["0", "1"]):
        message = "The first column may be an index or a bit. Remove the header row, and any index column."
        raise FileError([Diagnostic(path, rows[0].line_number, 1, message, code="ambiguous-index-column")])
    return rows[1:]


def _split_first_cell(line: str) -> tuple[str, str]:
    first_cell, *rest = _SEPARATOR.split(line.strip(), maxsplit=1)
    return first_cell.strip('"'), "".join(rest)


def _remove_first_column(rows: list[_Row]) -> list[_Row]:
    return [row._replace(text=_split_first_cell(row.text)[1]) for row in rows]


def _are_out_of_order(header: list[str]) -> bool:
    """Return whether labels such as x1, x10, x2 contradict the positions that number the bits."""
    matches = [match for cell in header if (match := _NUMBERED_LABEL.fullmatch(cell))]
    numbers = [int(match[2]) for match in matches]
    return len({match[1] for match in matches}) == 1 and numbers != sorted(numbers)


def _split_cells(line: str) -> list[str]:
    line = line.replace('"', "").strip(" ").rstrip(",;\t ")
    if delimiter := re.search("[\t;,]", line):
        return [cell.strip() for cell in line.split(delimiter[0])]
    return line.split()


def _are_header_labels(cells: list[str]) -> bool:
    """Return whether the cells are distinct names, or count from 0 or 1 to at least 2."""
    if len(cells) > 1 and all(map(_LABEL.fullmatch, cells)):
        return len(set(cells)) == len(cells)
    if not cells or cells[0] not in ("0", "1") or cells[-1] in ("0", "1"):
        return False
    return all(second == str(int(first) + 1) for first, second in pairwise(cells))


def _suggest_file_format(line: str) -> str:
    """Return advice for an invalid row that looks like a title or like part of another format."""
    cells = _split_cells(line)
    if len(cells) > 1 and all(map(_SHIFT.fullmatch, cells)) and re.search("[-−2-9]", line):
        return (
            " If this is the base matrix of a quasi-cyclic code, add a first line with its columns, its rows "
            "and the lifting size, and end the file's name with .qc."
        )
    return " If this line is a title, begin it with #." if _LABEL.match(line.lstrip('" ')) else ""
