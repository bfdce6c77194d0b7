"""A discrete model whose variables and factors are listed one by one."""

from collections.abc import Iterator
from typing import Annotated, Literal, override

from pydantic import Discriminator, Field, Tag

from ..common.errors import InputError, error_path
from ..markup.formula import NUMBER_PATTERN, Formula, NamedValues
from ..markup.settings import Name
from .base import ModelSettings, NamedFactor
from .factors import FactorSettings, ValuedDomains
from .serialization import YamlData

StateDeclarations = Annotated[
    Annotated[list[Name], Tag("(list)")] | Annotated[dict[Name, Formula], Tag("(values)")],
    Discriminator(lambda value: "(values)" if isinstance(value, dict) else "(list)"),
]


def build_domain(states: list[str] | dict[str, Formula], constants: NamedValues) -> dict[str, float | None]:
    """Map each state of a variable to its value. A listed state has a value only if its name is a number."""
    if isinstance(states, dict):
        return {state: formula.evaluate_scalar(constants) for state, formula in states.items()}
    if not states or len(set(states)) < len(states):
        raise InputError("A variable needs one or more states, all different.", code="invalid-states")
    return {state: float(state) if NUMBER_PATTERN.fullmatch(state) else None for state in states}


class TableModelSettings(ModelSettings):
    """A factor graph, written out."""

    kind: Literal["tables"] = "tables"
    """What kind of model this is."""
    variables: dict[Name, StateDeclarations] = Field(min_length=1)
    """Each variable's states: a list of names, or a mapping from each name to its numeric value."""
    factors: dict[Name, FactorSettings]
    """Each factor's variables and values."""

    @override
    def dump_yaml_data(self) -> YamlData:
        data = super().dump_yaml_data()
        for name, factor in data["factors"].items():
            scope_keys = {key: factor[key] for key in ("over", "of", "given") if key in factor}
            data["factors"][name] = scope_keys | factor  # the scope precedes the values
        return data

    @override
    def count_nodes(self) -> int:
        return len(self.variables) + len(self.factors)

    @override
    def build_domains(self, constants: NamedValues) -> ValuedDomains:
        domains = {}
        for name, states in self.variables.items():
            with error_path("variables", name):
                domains[name] = build_domain(states, constants)
        return domains

    @override
    def build_factors(
        self, domains: ValuedDomains, constants: NamedValues
    ) -> Iterator[NamedFactor | InputError]:
        for name, settings in self.factors.items():
            try:
                with error_path("factors", name):
                    factor = settings.build_factor(domains, constants)
            except InputError as error:
                yield error
            else:
                yield NamedFactor(name, factor)
