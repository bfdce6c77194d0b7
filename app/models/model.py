"""The base class of typed models, and the discrete model."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, ClassVar, Literal, Self, override

from ..common.errors import InputError, TooLargeError
from ..engine.graphs.discrete import BipartiteGraph, FactorGraph
from ..markup.formula import NamedValues

if TYPE_CHECKING:
    from .base import ModelSettings

Point = tuple[float, float]
Method = Literal["exact", "bp", "gbp", "ldpc-decoding", "trellis-decoding", "density-evolution"]


class DiscreteModelRequiredError(TooLargeError):
    """The model has continuous variables, which no table can hold."""

    default_code = "discrete-model-required"

    def __init__(self) -> None:
        super().__init__(
            "This needs a discrete model, and a Gaussian one has no states or tables. In a lesson, it goes "
            "with graph, stepper, gaussian-message, gaussian-belief and quantities such as posterior_mean."
        )


@dataclass(frozen=True, eq=False)
class Model:
    """An author's settings, and the mathematical object that a subclass has built from them."""

    supported_methods: ClassVar[frozenset[Method]]
    requirement: ClassVar[str]  # the error message when a block needs this type and is given another

    settings: ModelSettings

    @classmethod
    def require(cls, model: Model) -> Self:
        """Return `model` as this type.

        Raises:
            InputError: `model` has another type.
        """
        if not isinstance(model, cls):
            raise InputError(cls.requirement, code="wrong-model-kind", key_path=("model",))
        return model

    @property
    def graph(self) -> FactorGraph:
        """The factor graph of tables. It raises `TooLargeError` for a model that has none."""
        raise DiscreteModelRequiredError

    @property
    def topology(self) -> BipartiteGraph:
        """The nodes and edges, whatever the factors hold."""
        return self.graph

    @property
    def display_model(self) -> Model:
        """A model with the same topology whose `graph` can be drawn."""
        return self

    @cached_property
    def node_positions(self) -> dict[str, Point]:
        """The positions that the settings fix, by node name."""
        return self.settings.compute_positions()

    def override_constants(self, values: NamedValues) -> Model:
        """Return the model with `values` replacing its constants of the same names."""
        overrides = tuple((name, values[name]) for name in self.settings.constants if name in values)
        return _rebuild_model(self, overrides) if overrides else self


@dataclass(frozen=True, eq=False)
class DiscreteModel(Model):
    """A factor graph whose factors are tables."""

    supported_methods: ClassVar[frozenset[Method]] = frozenset({"exact", "bp", "gbp"})
    requirement: ClassVar[str] = "This needs a model whose factors are tables. Name one."

    factor_graph: FactorGraph

    @property
    @override
    def graph(self) -> FactorGraph:
        return self.factor_graph


@lru_cache(maxsize=256)
def _rebuild_model(model: Model, overrides: tuple[tuple[str, float], ...]) -> Model:
    return model.settings.build_model(dict(overrides))
