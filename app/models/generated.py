"""Pairwise models that are generated from a size: chains, rings, random trees and grids."""

import math
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import Annotated, Literal, override

from pydantic import Field

from ..common.errors import InputError, error_path
from ..engine.graphs.discrete import Factor
from ..markup.formula import Formula, NamedValues
from .base import MAX_NODES, ModelSettings, NamedFactor
from .factors import TableSettings, ValuedDomains
from .model import Point
from .tables import StateDeclarations, build_domain

_UNIFORM_TABLE = TableSettings.model_construct(formula=Formula("1", (1.0,)))


class GeneratedModelSettings(ModelSettings):
    """Variables x1, x2, … with one table shared by every link, and optionally another by every variable."""

    states: StateDeclarations = Field(default_factory=lambda: ["0", "1"])
    """The states of every variable."""
    unary: TableSettings | None = None
    """A factor g on each variable. Its formula calls the variable `a`."""
    pairwise: TableSettings | None = None
    """The factor f on each link. Its formula calls the variables `a` and `b`."""
    seed: int = 0
    """The seed of the random tree, and of the random tables that are used when there is no `pairwise`."""

    @property
    def variable_count(self) -> int:
        """The number of variables."""
        raise NotImplementedError

    def list_variable_pairs(self) -> list[tuple[int, int]]:
        """Return the scope of each pairwise factor, with variables numbered from 1."""
        raise NotImplementedError

    @override
    def count_nodes(self) -> int:
        unary_count = self.variable_count if self.unary else 0
        # A model that is already past the limit may have too many pairs to list.
        pair_count = len(self.list_variable_pairs()) if self.variable_count <= MAX_NODES else 0
        return self.variable_count + unary_count + pair_count

    @override
    def build_domains(self, constants: NamedValues) -> ValuedDomains:
        with error_path("states"):
            domain = build_domain(self.states, constants)
        return {f"x{number}": domain for number in range(1, self.variable_count + 1)}

    @override
    def build_factors(
        self, domains: ValuedDomains, constants: NamedValues
    ) -> Iterator[NamedFactor | InputError]:
        domain = domains["x1"]
        # Each shared table passes through `Factor` once, so that a validation error has the table's key.
        if self.unary:
            with error_path("unary"):
                unary_table = Factor("a", self.unary.build_table({"a": domain}, constants)).table
            for variable in domains:
                yield NamedFactor(f"g{variable.removeprefix('x')}", Factor([variable], unary_table))
        with error_path("pairwise"):
            settings = self.pairwise or _UNIFORM_TABLE
            pairwise_table = Factor("ab", settings.build_table({"a": domain, "b": domain}, constants)).table
        rng = Random(self.seed)
        for first, second in self.list_variable_pairs():
            name = f"f{first}{second}" if self.variable_count < 10 else f"f_{first}_{second}"
            table = pairwise_table if self.pairwise else _draw_pairwise_table(rng, len(domain))
            yield NamedFactor(name, Factor([f"x{first}", f"x{second}"], table))


def _draw_pairwise_table(rng: Random, state_count: int) -> list[list[int]]:
    """Draw a square table of integers from 1 to 9."""
    return [[1 + int(9 * rng.random()) for _ in range(state_count)] for _ in range(state_count)]


class ChainModelSettings(GeneratedModelSettings):
    """Variables in a row."""

    kind: Literal["chain"] = "chain"
    """What kind of model this is."""
    size: int = Field(ge=1)
    """The number of variables."""

    @property
    @override
    def variable_count(self) -> int:
        return self.size

    @override
    def list_variable_pairs(self) -> list[tuple[int, int]]:
        return list(pairwise(range(1, self.size + 1)))


class RingModelSettings(ChainModelSettings):
    """A chain whose ends are joined."""

    kind: Literal["ring"] = "ring"  # type: ignore[assignment]
    """What kind of model this is."""
    size: int = Field(ge=3)
    """The number of variables."""

    @override
    def list_variable_pairs(self) -> list[tuple[int, int]]:
        return [*super().list_variable_pairs(), (self.size, 1)]


class RandomTreeModelSettings(ChainModelSettings):
    """Each variable is linked to an earlier one, chosen at random."""

    kind: Literal["random-tree"] = "random-tree"  # type: ignore[assignment]
    """What kind of model this is."""

    @override
    def list_variable_pairs(self) -> list[tuple[int, int]]:
        rng = Random(f"tree {self.seed}")
        return [(1 + int((child - 1) * rng.random()), child) for child in range(2, self.size + 1)]


class GridModelSettings(GeneratedModelSettings):
    """Variables numbered row by row, each linked to the next one across and down."""

    kind: Literal["grid"] = "grid"
    """What kind of model this is."""
    size: tuple[Annotated[int, Field(ge=1)], Annotated[int, Field(ge=1)]]
    """[rows, columns]"""

    @property
    @override
    def variable_count(self) -> int:
        return math.prod(self.size)

    @override
    def list_variable_pairs(self) -> list[tuple[int, int]]:
        _, width = self.size
        horizontal = [(number, number + 1) for number in range(1, self.variable_count) if number % width]
        vertical = [(number, number + width) for number in range(1, self.variable_count - width + 1)]
        return sorted(horizontal + vertical)

    @override
    def compute_positions(self) -> dict[str, Point]:
        _, width = self.size
        positions = {}
        for index in range(self.variable_count):
            row, column = divmod(index, width)
            positions[f"x{index + 1}"] = (2.0 * column, 2.0 * row)
        return positions | self.positions
