"""Read the .qc format: the sizes, a base matrix of cyclic shifts, and an optional puncturing pattern."""

from ..common.errors import InputError
from ..telecom.codes import ParityCode
from ..telecom.constructions import lifted, validate_code_size
from .line_reader import LineReader


def read_quasi_cyclic(reader: LineReader) -> ParityCode:
    """Read a base matrix and lift it. A shift of -1 is a block of zeros."""
    if len(reader.peek_line()) > 3:
        message = "This looks like a base matrix alone. Add a first line: its columns, rows and lifting size."
        raise reader.build_error(0, message, code="invalid-header")
    column_count, row_count, lifting_size = reader.read_integer_line(
        "the columns, the rows and the size of a block", 3
    )
    if min(column_count, row_count, lifting_size) < 1:
        message = "The columns, the rows and the size of a block are each 1 or more."
        raise reader.build_token_error(message, code="invalid-header")
    validate_code_size(column_count * lifting_size, row_count * lifting_size, 0)
    code = _read_lifted_code(reader, column_count, row_count, lifting_size)
    if not reader.peek_line():
        return code
    is_transmitted = reader.read_integer_line("the puncturing", column_count)
    if not set(is_transmitted) <= {0, 1}:
        raise reader.build_token_error(
            f"After {row_count} rows of shifts comes the puncturing: 1 for a column that is sent, else 0. "
            "Correct this line, or the number of rows.",
            code="invalid-puncturing",
        )
    reader.expect_end_of_file()
    punctured = [bit for bit in range(code.n) if not is_transmitted[bit // lifting_size]]
    return ParityCode(code.n, code.checks, punctured)


def _read_lifted_code(reader: LineReader, column_count: int, row_count: int, lifting_size: int) -> ParityCode:
    row_positions, base_matrix = [], []
    for row_number in range(1, row_count + 1):
        row_positions.append(reader.position + 1)
        base_matrix.append(reader.read_integer_line(f"row {row_number} of the shifts", column_count))
    try:
        return lifted(base_matrix, lifting_size)
    except InputError as error:
        position = row_positions[int(error.key_path[-1])] if error.key_path else 0
        raise reader.build_error(position, str(error), code=error.code) from None
