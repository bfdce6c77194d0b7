"""Read MacKay's alist format, which lists the checks of each bit and then the bits of each check."""

from typing import NamedTuple

from ..telecom.codes import ParityCode
from ..telecom.constructions import validate_code_size
from .line_reader import LineReader

# For each node, a mapping from each neighbor's zero-based index to its position in the file.
_AdjacencyLists = list[dict[int, int]]


class _Side(NamedTuple):
    """One side of the Tanner graph, with the nouns that name its nodes and their neighbors in errors."""

    node: str
    neighbor: str
    node_count: int
    neighbor_count: int


def read_alist(reader: LineReader) -> ParityCode:
    """Read a binary alist file, with or without zero padding."""
    bit_count, check_count = _read_matrix_dimensions(reader)
    bits = _Side("bit", "check", bit_count, check_count)
    checks = _Side("check", "bit", check_count, bit_count)
    max_bit_degree, max_check_degree = reader.read_integer_line(
        "the largest degree of a bit and of a check", 2
    )
    bit_degrees = _read_node_degrees(reader, bits, max_bit_degree)
    check_degrees = _read_node_degrees(reader, checks, max_check_degree)
    validate_code_size(bit_count, check_count, max(sum(bit_degrees), sum(check_degrees)))
    columns = _read_adjacency_lists(reader, bits, bit_degrees)
    rows = _read_adjacency_lists(reader, checks, check_degrees)
    reader.expect_end_of_file()
    _require_reverse_edges(reader, bits, columns, rows)
    _require_reverse_edges(reader, checks, rows, columns)
    return ParityCode(bit_count, rows)


def _read_matrix_dimensions(reader: LineReader) -> tuple[int, int]:
    """Read the numbers of bits and of checks."""
    description = "the numbers of bits and of checks"
    if len(reader.peek_line()) == 3:
        _, _, field_order = reader.read_integer_line(description, 3)
        raise reader.build_token_error(
            f"A third number here marks a code over GF({field_order}), and only binary alist files can be "
            "read. If this is a quasi-cyclic code, end the file's name with .qc. "
            "If its lines are (row, column, value) triplets, save it as Matrix Market.",
            code="non-binary-code",
        )
    bit_count, check_count = reader.read_integer_line(description, 2)
    if bit_count < 1 or check_count < 0:
        message = f"This line should hold {description}. A code has 1 bit or more."
        raise reader.build_token_error(message, code="invalid-header")
    validate_code_size(bit_count, check_count, 0)
    return bit_count, check_count


def _read_node_degrees(reader: LineReader, side: _Side, max_degree: int) -> list[int]:
    """Read the degree of each node, from one line or several."""
    start = reader.position + 1
    degrees: list[int] = []
    while len(degrees) < side.node_count:
        degrees += reader.read_integer_line(f"the degrees of the {side.node}s")
    if len(degrees) > side.node_count:
        raise reader.build_error(
            start,
            f"The degrees of {side.node_count} {side.node}s should start here and end with a line. "
            "Count them.",
            code="wrong-degree-count",
        )
    for position, degree in enumerate(degrees, start):
        if not 0 <= degree <= max_degree:
            message = f"A {side.node}'s degree is 0 to {max_degree}, the largest given above."
            raise reader.build_error(position, message, code="degree-out-of-range")
    return degrees


def _read_adjacency_lists(reader: LineReader, side: _Side, degrees: list[int]) -> _AdjacencyLists:
    adjacency_lists: _AdjacencyLists = []
    for node_number, degree in enumerate(degrees, 1):
        if not degree and set(reader.peek_line()) != {"0"}:
            adjacency_lists.append({})  # without padding, an isolated node's line is blank
        else:
            adjacency_lists.append(_read_neighbor_list(reader, side, node_number, degree))
    return adjacency_lists


def _read_neighbor_list(reader: LineReader, side: _Side, node_number: int, degree: int) -> dict[int, int]:
    start = reader.position + 1
    numbers = reader.read_integer_line(f"the {side.neighbor}s of {side.node} {node_number}")
    positions_by_neighbor: dict[int, int] = {}
    for position, number in enumerate(numbers, start):
        if not 0 <= number <= side.neighbor_count:
            message = f"There is no {side.neighbor} {number}. They are numbered 1 to {side.neighbor_count}."
            raise reader.build_error(position, message, code="index-out-of-range")
        if number - 1 in positions_by_neighbor:
            message = f"This line has {side.neighbor} {number} twice. List it once."
            raise reader.build_error(position, message, code="duplicate-entry")
        if number:
            positions_by_neighbor[number - 1] = position
    if len(positions_by_neighbor) != degree:
        raise reader.build_error(
            start,
            f"The degree of {side.node} {node_number} is {degree}, but this line lists "
            f"{len(positions_by_neighbor)}. Make them agree. "
            f"The {side.neighbor}s are numbered from 1, and 0 is padding.",
            code="degree-mismatch",
        )
    return positions_by_neighbor


def _require_reverse_edges(
    reader: LineReader, side: _Side, adjacency_lists: _AdjacencyLists, reverse_lists: _AdjacencyLists
) -> None:
    for node, positions_by_neighbor in enumerate(adjacency_lists):
        for neighbor, position in positions_by_neighbor.items():
            if node not in reverse_lists[neighbor]:
                raise reader.build_error(
                    position,
                    f"The list of {side.node} {node + 1} has {side.neighbor} {neighbor + 1}, but that "
                    f"{side.neighbor}'s list lacks the {side.node}. Make the two halves of the file agree.",
                    code="inconsistent-adjacency",
                )
