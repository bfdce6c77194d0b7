"""Parity-check matrices in NumPy, SciPy, MATLAB and Matrix Market files.

Every declared shape is checked before its array is allocated, and nothing is unpickled.
"""

import math
import re
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
lazy from scipy import io as scipy_io
lazy from scipy import sparse

from ..common.errors import InputError, TooLargeError
from ..common.validation import as_bit_array, is_sparse
from ..telecom.codes import ParityCode
from ..telecom.constructions import validate_code_size

MATRIX_MARKET_BANNER = "%%MatrixMarket"

_REAL = r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_MATRIX_MARKET_VALUES = {
    "pattern": [],
    "integer": [r"[+-]?[0-9]+(?:\.0*)?"],
    "unsigned-integer": ["[0-9]+"],
    "real": [_REAL],
    "double": [_REAL],
    "complex": [_REAL, _REAL],
}

_MAT_HEADER_BYTES = 128
_MAT_COMPRESSED_TYPE = 15
_MAT_NUMERIC_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13})
_MAT_NUMERIC_CLASSES = range(5, 16)  # sparse, double, single and the integers


def read_npy(content: bytes, max_bytes: int) -> ParityCode:
    """Read the array that `numpy.save` writes."""
    with _translate_library_errors("NumPy .npy"):
        _read_npy_shape(BytesIO(content), max_bytes)
        matrix = np.load(BytesIO(content), allow_pickle=False)
    return build_code(matrix)


def read_npz(content: bytes, max_bytes: int) -> ParityCode:
    """Read the archive that `numpy.savez` or `scipy.sparse.save_npz` writes."""
    with _translate_library_errors("NumPy .npz"), ZipFile(BytesIO(content)) as archive:
        _validate_decompressed_size(sum(member.file_size for member in archive.infolist()), max_bytes)
        shapes = {}
        for member in archive.infolist():
            with archive.open(member) as file:
                shapes[member.filename.removesuffix(".npy")] = _read_npy_shape(file, member.file_size)
        with np.load(BytesIO(content), allow_pickle=False) as arrays:
            if {"format", "shape", "data"} <= shapes.keys():
                _validate_matrix_shape(tuple(arrays["shape"].tolist()))
                matrix = sparse.load_npz(BytesIO(content))
            else:
                matrix = arrays[select_variable([name for name, shape in shapes.items() if len(shape) == 2])]
        return build_code(matrix)


def read_mat(content: bytes, max_bytes: int) -> ParityCode:
    """Read a dense or sparse variable from a MATLAB file of version 4 to 7."""
    with _translate_library_errors("MATLAB"):
        version, _ = scipy_io.matlab.matfile_version(BytesIO(content))  # type: ignore[arg-type]
        if version == 2:
            raise InputError(
                "This MATLAB 7.3 file is HDF5. Save it again with save('h.mat', 'H', '-v7').",
                code="unsupported-version",
            )
        sources = [content] if version == 0 else _split_mat_variables(content, max_bytes)
        variables = {
            name: (shape, source)
            for source in sources
            for name, shape, _ in scipy_io.whosmat(BytesIO(source))
            if len(shape) == 2 and math.prod(shape) > 1
        }
        name = select_variable(variables)
        shape, source = variables[name]
        _validate_matrix_shape(shape)
        return build_code(scipy_io.loadmat(BytesIO(source), variable_names=[name], spmatrix=False)[name])


BINARY_READERS = {".npy": read_npy, ".npz": read_npz, ".mat": read_mat}


def read_matrix_market(text: str) -> ParityCode:
    """Read a Matrix Market file, in coordinate or array format."""
    lines = [" ".join(line.split()) for line in text.split("\n")]
    banner = next(filter(None, lines))
    data_lines = {number: line for number, line in enumerate(lines, 1) if line and not line.startswith("%")}
    content = "\n".join([banner, *data_lines.values(), ""]).encode()
    with _translate_library_errors("Matrix Market"):
        row_count, column_count, entry_count, layout, field, symmetry = scipy_io.mminfo(BytesIO(content))
        _validate_matrix_shape((row_count, column_count))
        if symmetry != "general" and row_count != column_count:
            raise ValueError(f"a {symmetry} matrix must be square")
        del data_lines[min(data_lines)]  # the size line
        if layout == "array" and symmetry != "general":
            diagonal_count = 0 if symmetry == "skew-symmetric" else row_count
            entry_count = row_count * (row_count - 1) // 2 + diagonal_count
        if entry_count != len(data_lines):
            raise ValueError(f"its header declares {entry_count:,} entries, and it has {len(data_lines):,}")
        # SciPy ignores what follows a number, so it reads 0,9 as 0, and it crashes on a null byte there.
        index_patterns = ["[0-9]+", "[0-9]+"] if layout == "coordinate" else []
        entry_pattern = re.compile(" ".join(index_patterns + _MATRIX_MARKET_VALUES[field]))
        for line_number, line in data_lines.items():
            if not entry_pattern.fullmatch(line):
                raise ValueError(f"line {line_number}, {line[:40]!r}, is not a `{layout} {field}` entry")
        return build_code(scipy_io.mmread(BytesIO(content), spmatrix=False))


def select_variable(names: Collection[str]) -> str:
    """Choose the parity-check matrix among a file's matrices: the one named `H`, or else the only one."""
    if "H" in names:
        return "H"
    if not names:
        raise InputError(
            "This file holds no numeric matrix. Save the parity-check matrix as `H`.", code="no-matrix"
        )
    if len(names) > 1:
        name_list = ", ".join(sorted(names)[:20])
        raise InputError(
            f"This file holds several matrices: {name_list}. Name the parity-check matrix `H`.",
            code="ambiguous-matrix",
        )
    return next(iter(names))


def build_code(matrix: Any) -> ParityCode:
    """Build the code of a dense or sparse matrix from a file, within the limits on a code's size."""
    _validate_matrix_shape(matrix.shape)
    if is_sparse(matrix):
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # SciPy's conversions trust the index arrays
        edge_count = matrix.nnz
    else:
        matrix = as_bit_array(matrix, "matrix")
        edge_count = np.count_nonzero(matrix)
    validate_code_size(matrix.shape[1], matrix.shape[0], edge_count)
    return ParityCode.of_matrix(matrix)


@contextmanager
def _translate_library_errors(format_name: str) -> Iterator[None]:
    """Convert a library's failure to an `InputError`. For a corrupt file, its type is undocumented."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"This is not a valid {format_name} file: {str(error)[:200].rstrip('.')}. Save the matrix again.",
            code="corrupt-file",
        ) from None


def _validate_matrix_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(
            f"A parity-check matrix has shape (checks, bits), but this array has {shape}.",
            code="wrong-matrix-shape",
        )
    validate_code_size(shape[1], shape[0], 0)


def _validate_decompressed_size(byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise TooLargeError(
            f"Unpacked, this file is past the limit of {max_bytes:,} bytes. "
            "Save the matrix alone, as sparse.",
            code="file-too-large",
        )


def _read_npy_shape(file: IO[bytes], max_bytes: int) -> tuple[int, ...]:
    """Read only the header of an array, and reject one that declares more than `max_bytes`."""
    if np.lib.format.read_magic(file) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(file)
    if dtype.hasobject:
        raise InputError(
            "This array holds pickled objects, which can run code. Save a dense matrix with numpy.save, "
            "or a sparse one with scipy.sparse.save_npz.",
            code="pickled-array",
        )
    _validate_decompressed_size(math.prod(shape) * max(dtype.itemsize, 1), max_bytes)
    return shape


def _split_mat_variables(content: bytes, max_bytes: int) -> Iterator[bytes]:
    """Yield each numeric variable of a version 5 file as an uncompressed file of its own.

    SciPy decompresses without a limit, and indexes a table with each element's type without checking it.
    Both are therefore checked here first.
    """
    header, byte_count = content[:_MAT_HEADER_BYTES], 0
    byte_order = "<" if header.endswith(b"IM") else ">"
    for element_type, element in _split_mat_elements(content[_MAT_HEADER_BYTES:], byte_order):
        if element_type == _MAT_COMPRESSED_TYPE:
            element = zlib.decompressobj().decompress(element[8:], max_bytes - byte_count + 1)
        byte_count += len(element)
        _validate_decompressed_size(byte_count, max_bytes)
        flags_type, flags_length, flags = struct.unpack_from(f"{byte_order}3I", element, 8)
        if flags & 0xFF in _MAT_NUMERIC_CLASSES:
            types = {part_type for part_type, _ in _split_mat_elements(element[8:], byte_order)}
            if (flags_type, flags_length) != (6, 8) or not types <= _MAT_NUMERIC_TYPES:
                raise ValueError("a numeric variable has an element of an unknown type")
            yield header + element


def _split_mat_elements(data: bytes, byte_order: str) -> Iterator[tuple[int, bytes]]:
    """Yield the type and the bytes, tag included, of each data element."""
    offset = 0
    while offset < len(data):
        element_type, length = struct.unpack_from(f"{byte_order}2I", data, offset)
        if element_type >> 16:  # a small element keeps its data inside its tag
            element_type, length = element_type & 0xFFFF, 0
        if offset + 8 + length > len(data):
            raise ValueError("it is truncated")
        padding = 0 if element_type == _MAT_COMPRESSED_TYPE else -length % 8
        yield element_type, data[offset : offset + 8 + length + padding]
        offset += 8 + length + padding
