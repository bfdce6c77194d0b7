"""A parity-check code as a lesson's model: listed row by row, read from a file, or generated."""

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, ClassVar, Literal, override

import numpy as np
from pydantic import Discriminator, Field, PrivateAttr, Tag

from ..common.errors import InputError, TooLargeError, error_path
from ..engine.graphs.discrete import Factor, FactorGraph, Table
from ..formats.code_files import AmbiguousOrientationError, load_code
from ..formats.matrix_rows import read_row
from ..markup.formula import NamedValues
from ..markup.settings import Settings, Title
from ..telecom import constructions
from ..telecom.codes import MAX_CODE_BITS, ParityCode
from .base import MAX_ENTRIES, FileBackedModelSettings, FileResolver, LayoutName
from .model import DiscreteModel, Method, Model, Point
from .serialization import YamlData, serialize_code

CODE_SOURCE_KEYS = ("matrix", "file", "hamming", "regular", "peg", "lifted")
MAX_LLR = 100
MAX_BITS_PER_LAYOUT_ROW = 32

PositiveCount = Annotated[int, Field(ge=1, le=MAX_CODE_BITS)]
ParityCheckRow = Annotated[
    Annotated[Title, Tag("(digits)")] | Annotated[list[int], Tag("(list)")],
    Discriminator(lambda value: "(list)" if isinstance(value, list) else "(digits)"),
]
BitDegrees = Annotated[
    Annotated[PositiveCount, Tag("(one)")] | Annotated[dict[PositiveCount, PositiveCount], Tag("(counts)")],
    Discriminator(lambda value: "(counts)" if isinstance(value, dict) else "(one)"),
]


class RegularCodeSettings(Settings):
    """A random code in which all bits have one degree, and all checks another."""

    n: PositiveCount
    """The number of bits."""
    dv: PositiveCount
    """The number of checks on each bit."""
    dc: PositiveCount
    """The number of bits in each check."""


class PegCodeSettings(Settings):
    """A code grown one edge at a time, each chosen to keep cycles long."""

    n: PositiveCount
    """The number of bits."""
    checks: PositiveCount
    """The number of checks."""
    degrees: BitDegrees
    """The degree of every bit, or a mapping from each degree to the number of bits that have it."""

    def list_bit_degrees(self) -> list[int]:
        """Return the degree of each bit."""
        counts = self.degrees if isinstance(self.degrees, dict) else {self.degrees: self.n}
        if (total := sum(counts.values())) != self.n:
            message = f"These counts add up to {total:,} bits, and n is {self.n:,}. Make them equal."
            raise InputError(message, code="wrong-degree-count", key_path=("degrees",))
        return [degree for degree, count in counts.items() for _ in range(count)]


class LiftedCodeSettings(Settings):
    """A quasi-cyclic code."""

    base: list[Annotated[list[int], Field(min_length=1)]] = Field(min_length=1)
    """Rows of shifts. Each is an identity matrix shifted that far right, modulo `size`, or zeros for -1."""
    size: PositiveCount
    """The lifting size: the number of rows and of columns in each block."""


@dataclass(frozen=True, eq=False)
class CodeModel(Model):
    """A parity-check code. It may be too large for a factor graph, and can still be simulated."""

    supported_methods: ClassVar[frozenset[Method]] = DiscreteModel.supported_methods | {"ldpc-decoding"}
    requirement: ClassVar[str] = "This needs a parity-check code. Name a model of `kind: code`."

    code: ParityCode
    tanner_graph: FactorGraph | None
    exceeded_limit: str = ""  # why `tanner_graph` is None

    @property
    @override
    def graph(self) -> FactorGraph:
        """The Tanner graph. It raises `TooLargeError` if the code is past a limit."""
        if self.tanner_graph is None:
            raise TooLargeError(
                f"This code is too large to use as a graph: {self.exceeded_limit}. "
                "Choose a smaller code here. The error-rate lab can still run this one.",
                code="code-too-large-for-graph",
            )
        return self.tanner_graph


def build_tanner_graph(code: ParityCode, llrs: list[float], evidence: Mapping[str, str]) -> FactorGraph:
    """Return the graph with variables x1…, check factors c1…, and a channel factor g1… for each LLR."""
    variables = [f"x{number}" for number in range(1, code.n + 1)]
    channel_factors = {
        f"g{number}": Factor([f"x{number}"], [1 / (1 + math.exp(-llr)), 1 / (1 + math.exp(llr))])
        for number, llr in enumerate(llrs, 1)
    }
    check_factors = {
        f"c{number}": Factor([variables[bit] for bit in check], _build_parity_table(len(check)))
        for number, check in enumerate(code.checks, 1)
    }
    return FactorGraph(dict.fromkeys(variables, "01"), channel_factors | check_factors, evidence)


@lru_cache(maxsize=8)
def _build_parity_table(degree: int) -> Table:
    """Build the read-only table that is 1 where an even number of the bits are 1, and 0 elsewhere."""
    table = np.ones(())
    for _ in range(degree):
        table = np.stack([table, 1 - table])
    table.flags.writeable = False
    return table


class CodeModelSettings(FileBackedModelSettings):
    """A binary code, given by its parity checks. Its bits are x1, x2, … and its checks c1, c2, etc."""

    kind: Literal["code"] = "code"
    """What kind of model this is."""
    matrix: list[ParityCheckRow] | None = Field(default=None, min_length=1)
    """The parity-check matrix: a row for each check, as 1101000 or as a list."""
    file: str | None = Field(default=None, min_length=1, max_length=500)
    """An alist, .qc, .mtx, .mat, .npy or .npz file, or rows of 0 and 1, beside the lesson or below it."""
    transpose: bool | None = None
    """Whether to exchange the bits and checks of `file`. Give it if the file has more checks than bits."""
    hamming: int | None = None
    """The Hamming code with this many checks."""
    regular: RegularCodeSettings | None = None
    """A random regular code: {n, dv, dc}."""
    peg: PegCodeSettings | None = None
    """A code made by progressive edge growth: {n, checks, degrees}."""
    lifted: LiftedCodeSettings | None = None
    """A base matrix of shifts, lifted: {base, size}."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of the `regular` or `peg` code."""
    punctured: list[PositiveCount] = Field(default_factory=list)
    """The bits that are not transmitted, numbered from 1."""
    llrs: list[Annotated[float, Field(ge=-MAX_LLR, le=MAX_LLR)]] = Field(default_factory=list)
    """The channel's LLR, ln p(0)/p(1), for each bit. They become the factors g1, g2, …"""
    layout: LayoutName = "tanner"
    """How to draw the graph."""

    _code: ParityCode = PrivateAttr()
    _exceeded_limit: str = PrivateAttr("")
    _orientation_warning: str = PrivateAttr("")

    @override
    def read_files(self, resolve_file: FileResolver, max_nodes: int, max_entries: int) -> None:
        if self.constants:
            raise InputError(
                "A code has no tables for `constants` to set. Remove them.",
                code="constants-not-supported",
                key_path=("constants",),
            )
        source_key = self._get_source_key()
        if self.transpose is not None and not self.file:
            raise InputError(
                "`transpose` applies only to `file`. Remove it.",
                code="transpose-without-file",
                key_path=("transpose",),
            )
        with error_path(source_key):
            code = self._build_code(resolve_file)
        with error_path("punctured"):
            self._code = self._apply_puncturing(code)
        self._validate_llrs()
        node_count = code.n + len(code.checks) + len(self.llrs)
        if node_count > max_nodes:
            self._exceeded_limit = f"its {node_count:,} nodes are past the limit of {max_nodes:,}"
        elif sum(2 ** len(check) for check in code.checks) + 2 * len(self.llrs) > max_entries:
            self._exceeded_limit = f"the tables of its checks are past the limit of {max_entries:,} entries"

    @override
    def list_warnings(self) -> list[str]:
        return [self._orientation_warning] if self._orientation_warning else []

    @override
    def dump_yaml_data(self) -> YamlData:
        data = super().dump_yaml_data()
        data.pop("transpose", None)
        if data.pop("file", None):
            data |= serialize_code(self._code)
        return data

    @override
    def count_nodes(self) -> int:
        if self._exceeded_limit:
            return 0  # no graph is built
        return self._code.n + len(self._code.checks) + len(self.llrs)

    @override
    def build_model(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> CodeModel:
        if self._exceeded_limit:
            return CodeModel(self, self._code, None, self._exceeded_limit)
        return CodeModel(self, self._code, build_tanner_graph(self._code, self.llrs, self.observed))

    @override
    def compute_positions(self) -> dict[str, Point]:
        if self.positions or self.layout != "tanner" or self._exceeded_limit or not self.llrs:
            return self.positions
        if self._code.n > MAX_BITS_PER_LAYOUT_ROW:
            return _compute_ring_positions(self._code)
        return _compute_row_positions(self._code)

    def _get_source_key(self) -> str:
        """Return the one key that defines the parity-check matrix."""
        present_keys = [key for key in CODE_SOURCE_KEYS if getattr(self, key) is not None]
        if len(present_keys) != 1:
            key_list = ", ".join(f"`{key}`" for key in CODE_SOURCE_KEYS)
            raise InputError(
                f"A code needs exactly one of {key_list}.",
                code="code-source-count",
                key_path=tuple(present_keys[1:2]),
            )
        return present_keys[0]

    def _build_code(self, resolve_file: FileResolver) -> ParityCode:
        if self.file:
            return self._load_file(resolve_file(self.file))
        if self.hamming is not None:
            return constructions.hamming(self.hamming)
        if self.regular:
            return constructions.regular(self.regular.n, self.regular.dv, self.regular.dc, self.seed)
        if self.peg:
            return constructions.peg(self.peg.list_bit_degrees(), self.peg.checks, self.seed)
        if self.lifted:
            return constructions.lifted(self.lifted.base, self.lifted.size)
        return _parse_parity_check_matrix(self.matrix or [])

    def _load_file(self, path: Path) -> ParityCode:
        """Read the code. An ambiguous file is read as written, with a warning."""
        try:
            return load_code(path, transpose=self.transpose)
        except AmbiguousOrientationError as error:
            bit_count, check_count = error.parity_code.n, len(error.parity_code.checks)
            self._orientation_warning = (
                f"'{self.file}' is read as {check_count:,} checks on {bit_count:,} bits, so it looks "
                f"transposed. Add `transpose: true` for {bit_count:,} checks on {check_count:,} bits, "
                "or `transpose: false` to confirm it."
            )
            return error.parity_code

    def _apply_puncturing(self, code: ParityCode) -> ParityCode:
        if not self.punctured:
            return code
        if max(self.punctured) > code.n:
            raise InputError(
                f"There is no bit {max(self.punctured)}. They are numbered 1 to {code.n}.",
                code="index-out-of-range",
            )
        return ParityCode(code.n, code.checks, {*code.punctured, *(bit - 1 for bit in self.punctured)})

    def _validate_llrs(self) -> None:
        if not self.llrs:
            return
        if len(self.llrs) != self._code.n:
            message = f"Give one LLR for each of the {self._code.n:,} bits. There are {len(self.llrs):,}."
            raise InputError(message, code="wrong-llr-count", key_path=("llrs",))
        for bit in self._code.punctured:
            if self.llrs[bit]:
                message = f"Bit {bit + 1} is punctured, so write 0 for its LLR."
                raise InputError(message, code="punctured-bit-llr", key_path=("llrs", bit))


def _parse_parity_check_matrix(matrix: list[str | list[int]]) -> ParityCode:
    """Build a code from rows that are bit strings or lists of bits."""
    rows: list[list[int]] = []
    for index, row in enumerate(matrix):
        with error_path(index):
            if isinstance(row, list) and not set(row) <= {0, 1}:
                raise InputError(
                    "Each item of this list is 0 or 1. Write [1, 1, 0], or 110 alone.",
                    code="non-binary-entry",
                )
            text = row if isinstance(row, str) else "".join(map(str, row))
            rows.append(read_row(text, len(rows[0]) if rows else None))
    if len(rows) > 1 and len(rows[0]) == 1:
        raise InputError(
            "Each row here is one digit. Write a row as 110 or as [1, 1, 0], in a list of rows.",
            code="wrong-matrix-shape",
        )
    return ParityCode.of_matrix(rows)


def _compute_row_positions(code: ParityCode) -> dict[str, Point]:
    """Lay out the channel factors, the bits and the checks in three rows of equal width."""
    width = max(code.n, len(code.checks))
    return {
        f"{prefix}{index + 1}": ((index + 0.5) * width / count, y)
        for prefix, count, y in (("g", code.n, 0.0), ("x", code.n, 1.0), ("c", len(code.checks), 2.9))
        for index in range(count)
    }


def _compute_ring_positions(code: ParityCode) -> dict[str, Point]:
    """Lay out the nodes on concentric circles, with the checks ordered by the mean angle of their bits."""
    check_count = len(code.checks)
    directions = [cmath.rect(1, 2 * math.pi * bit / code.n) for bit in range(code.n)]
    check_angles = [cmath.phase(-sum(directions[bit] for bit in check)) for check in code.checks]
    check_radius = 0.11 * check_count + 1
    bit_radius = max(0.085 * code.n, check_radius + 2)
    points = {}
    for prefix, radius in (("x", bit_radius), ("g", bit_radius + 0.85)):
        for bit, direction in enumerate(directions):
            points[f"{prefix}{bit + 1}"] = radius * direction
    for rank, check in enumerate(sorted(range(check_count), key=check_angles.__getitem__)):
        points[f"c{check + 1}"] = cmath.rect(check_radius, 2 * math.pi * rank / check_count)
    return {name: (point.real, point.imag) for name, point in points.items()}
