"""Parity-check matrices in the text format that Octave's `save` writes by default."""

import re
from io import StringIO

import numpy as np
lazy from scipy import sparse

from ..common.errors import InputError
from ..telecom.codes import ParityCode
from ..telecom.constructions import validate_code_size
from .matrix_files import build_code, select_variable

_VARIABLE = re.compile(r"^# name: (\S+)\n# type: (.+)\n((?:(?!# name: ).*\n?)*+)", re.MULTILINE)
_SHAPE = re.compile(r"# rows: (\d{1,18})\n# columns: (\d{1,18})\n")
_ENTRY_COUNT = re.compile(r"# nnz: (\d{1,18})\n")


def is_octave_text(text: str) -> bool:
    """Return whether `text` has the header of an Octave variable, followed by its dimensions."""
    return bool(re.search(r"^# name: \S+[ \t]*\n# type: .+\n# (rows|nnz|ndims): ", text, re.MULTILINE))


def read_octave_text(text: str) -> ParityCode:
    """Read the matrix named `H`, or else the only matrix."""
    text = "\n".join(line.strip() for line in text.split("\n"))
    variables = {
        name: (type_name, body)
        for name, type_name, body in _VARIABLE.findall(text)
        if type_name.endswith("matrix")
    }
    name = select_variable(variables)
    type_name, body = variables[name]
    shape_match = _SHAPE.search(body)
    if not shape_match or not type_name.startswith(("matrix", "sparse")):
        raise InputError(
            f"`{name}` is an Octave {type_name} in text format. Save it with `save -v7 h.mat {name}`.",
            code="unsupported-variable-type",
        )
    shape = row_count, column_count = int(shape_match[1]), int(shape_match[2])
    validate_code_size(column_count, row_count, 0)
    sparse_header = _ENTRY_COUNT.search(body)
    expected_shape = (int(sparse_header[1]), 3) if sparse_header else shape
    data = body[shape_match.end() :]
    try:
        if not data.strip():
            raise ValueError("it has no entries")
        values = np.loadtxt(StringIO(data), ndmin=2)
        if values.shape != expected_shape:
            raise ValueError(f"its data has shape {values.shape}, and its header needs {expected_shape}")
        if not sparse_header:
            return build_code(values)
        indices = values[:, :2]
        if not ((indices >= 1) & (indices <= shape) & (indices == indices.round())).all():
            raise ValueError(f"an index is outside its shape {shape}")
        rows, columns = indices.astype(np.intp).T - 1
        return build_code(sparse.coo_array((values[:, 2], (rows, columns)), shape=shape))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"The Octave matrix `{name}` is not valid: {error}. Save it again.", code="corrupt-file"
        ) from None
