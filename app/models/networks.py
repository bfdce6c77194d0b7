"""Bayesian networks and Markov random fields: table models with constraints on their factors."""

from typing import Literal, override

from pydantic import Field

from ..common.errors import InputError
from ..engine.graphs.discrete import FactorGraph
from ..engine.networks import find_parents, validate_markov_field
from ..markup.formula import NamedValues
from ..markup.settings import Name
from .base import MAX_ENTRIES
from .tables import TableModelSettings


class BayesianNetworkSettings(TableModelSettings):
    """One factor for each variable, written with `of` and `given`. The directed graph must be acyclic."""

    kind: Literal["bayesian-network"] = "bayesian-network"  # type: ignore[assignment]
    """What kind of model this is."""

    @override
    def build_graph(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> FactorGraph:
        for name, factor in self.factors.items():
            if factor.of is None:
                raise InputError(
                    "A network's factor is a conditional distribution. "
                    "In place of `over`, name its variable with `of` and any parents with `given`.",
                    code="conditional-required",
                    key_path=("factors", name, "over"),
                )
        graph = super().build_graph(overrides, errors, max_entries)
        if not errors:
            find_parents(graph)
        return graph


class MarkovFieldSettings(TableModelSettings):
    """An undirected graph, and factors on its cliques."""

    kind: Literal["markov-field"] = "markov-field"  # type: ignore[assignment]
    """What kind of model this is."""
    edges: list[tuple[Name, Name]] | None = Field(None, max_length=MAX_ENTRIES)
    """The pairs that are joined, which the factors must match. By default, the pairs that share a factor."""

    @override
    def build_graph(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> FactorGraph:
        graph = super().build_graph(overrides, errors, max_entries)
        if not errors and self.edges is not None:
            validate_markov_field(graph, self.edges)
        return graph
