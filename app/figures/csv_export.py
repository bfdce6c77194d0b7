"""The CSV text that a plot or a table offers as a download."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from numbers import Integral

type CsvValue = str | float | None

FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def format_csv(rows: Iterable[Sequence[CsvValue]]) -> str:
    r"""Return `rows` as CSV, with each number in the shortest form that parses back to the same value.

    `None` and non-finite numbers become empty fields. Text that a spreadsheet would evaluate as a
    formula gets a leading apostrophe.

    >>> format_csv([["=A1", 10824, 3.0, 1 / 3, -2e-6, None]])
    "'=A1,10824,3,0.3333333333333333,-2e-6,\n"
    """
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_format_csv_field, row) for row in rows)
    return output.getvalue()


def _format_csv_field(value: CsvValue) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_PREFIXES) else value
    if value is None or not math.isfinite(value):
        return ""
    if isinstance(value, Integral):
        return str(value)
    return repr(float(value)).removesuffix(".0").replace("e-0", "e-")
