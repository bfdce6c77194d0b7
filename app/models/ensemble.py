"""An ensemble of parity-check codes as a lesson's model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar, Literal, override

from pydantic import Field

from ..common.errors import InputError, error_path
from ..engine.graphs.discrete import Factor, FactorGraph
from ..markup.formula import Formula, NamedValues
from ..telecom.ensembles import MAX_DISTINCT_DEGREES, MAX_NODE_DEGREE, DegreeDistribution, Ensemble
from .base import MAX_ENTRIES, ModelSettings
from .model import Method, Model

NodeDegree = Annotated[int, Field(ge=2, le=MAX_NODE_DEGREE)]
EdgeFractions = Annotated[dict[NodeDegree, Formula], Field(min_length=1, max_length=MAX_DISTINCT_DEGREES)]


@dataclass(frozen=True, eq=False)
class EnsembleModel(Model):
    """An ensemble of parity-check codes."""

    supported_methods: ClassVar[frozenset[Method]] = frozenset({"density-evolution"})
    requirement: ClassVar[str] = "This needs degree distributions. Name a model of `kind: ensemble`."

    ensemble: Ensemble

    @cached_property
    def graph(self) -> FactorGraph:
        """The degrees dv and dc at the two ends of a random edge, with the factors lambda and rho."""
        bit_fractions = dict(self.ensemble.bit_degrees.terms)
        check_fractions = dict(self.ensemble.check_degrees.terms)
        factors = {
            "lambda": Factor(["dv"], list(bit_fractions.values())),
            "rho": Factor(["dc"], list(check_fractions.values())),
        }
        return FactorGraph({"dv": bit_fractions, "dc": check_fractions}, factors)


class EnsembleModelSettings(ModelSettings):
    """All the parity-check codes with given degrees, for density evolution."""

    kind: Literal["ensemble"] = "ensemble"
    """What kind of model this is."""
    dv: NodeDegree | None = None
    """The degree of every bit, from 2 to 100."""
    dc: NodeDegree | None = None
    """The degree of every check, from 2 to 100."""
    bits: EdgeFractions | None = Field(default=None, alias="lambda")
    """Instead of dv: for each degree, the fraction of the edges incident to a bit of that degree."""
    checks: EdgeFractions | None = Field(default=None, alias="rho")
    """Instead of dc: for each degree, the fraction of the edges incident to a check of that degree."""

    @override
    def count_nodes(self) -> int:
        return 4  # dv, dc, lambda and rho

    @override
    def build_model(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> EnsembleModel:
        if self.observed:
            raise InputError(
                "An ensemble has nothing to observe. Remove `observed`.",
                code="evidence-not-supported",
                key_path=("observed",),
            )
        constants = self.evaluate_constants(overrides)
        bit_degrees = _build_degree_distribution("dv", self.dv, "lambda", self.bits, constants)
        check_degrees = _build_degree_distribution("dc", self.dc, "rho", self.checks, constants)
        return EnsembleModel(self, Ensemble(bit_degrees, check_degrees))


def _build_degree_distribution(
    degree_key: str,
    degree: int | None,
    fractions_key: str,
    fractions: dict[int, Formula] | None,
    constants: NamedValues,
) -> DegreeDistribution:
    """Build one side's distribution from either its regular degree or its edge fractions."""
    if degree and not fractions:
        return DegreeDistribution({degree: 1})
    if degree or not fractions:
        raise InputError(
            f"An ensemble needs exactly one of `{degree_key}` and `{fractions_key}`.",
            code="degree-source-count",
        )
    with error_path(fractions_key):
        return DegreeDistribution(
            {node_degree: formula.evaluate_scalar(constants) for node_degree, formula in fractions.items()}
        )
