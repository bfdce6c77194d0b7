"""The base class of exercises about a factor graph, whose answers the engine computes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import ClassVar, Self, override

from pydantic import Field, model_validator

from ..common.errors import InputError
from ..engine.bp.derivation import Operand
from ..engine.bp.propagation import BeliefPropagation
from ..engine.graphs.discrete import FactorGraph
from ..engine.graphs.structure import count_loops
from ..markup.notation import format_symbol
from ..markup.settings import Id, Name
from ..models.base import ModelSettings
from ..models.model import DiscreteModel, Model
from . import variants
from .base import Exercise, Problem, ProblemParameters, StoredGraph
from .context import EvaluationContext

GENERATED_MODEL_NAME = "drawn"  # how an exercise without `model` refers to its generated graph in formulas
MAX_GRAPH_DRAWS = 50
MAX_GENERATED_LOOPS = 3


class ModelExercise(Exercise):
    """An exercise about a model. A subclass implements `list_targets` and `build_target_problem`."""

    default_loop_count: ClassVar[int] = 1  # in a graph that is generated without `model`

    model: Name | None = None
    """The model, from `models`. It may be left out if `vary` has tree or graph."""
    vary: list[variants.VariationKind] = Field(default_factory=list)
    """What to draw afresh for each learner: tables, evidence, a whole tree, or a whole graph with loops."""
    size: int = Field(4, ge=2, le=8)
    """The number of variables in a drawn tree or graph."""

    overlook: list[Id] = Field(default_factory=list)
    """Ids of the engine's mistakes not to name, because the lesson has not taught their words yet."""

    @model_validator(mode="after")
    def _validate_model_source(self) -> Self:
        if not self.model and not self.generates_graph:
            raise InputError("Name a `model`, or draw one with `vary: [tree]`.", code="missing-model")
        return self

    @property
    def generates_graph(self) -> bool:
        """Whether the structure of the graph is random."""
        return "tree" in self.vary or "graph" in self.vary

    @property
    @override
    def is_randomized(self) -> bool:
        return self.has_random_values or self.has_random_target

    @property
    @override
    def has_random_values(self) -> bool:
        return super().is_randomized or bool(self.vary)

    @property
    def has_random_target(self) -> bool:
        """Whether the target is drawn, rather than fixed by the settings."""
        return False

    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        """List what may be asked about `graph`. One target becomes the problem's `focus`."""
        return [()]

    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        """Build the problem for one target from `list_targets`."""
        raise NotImplementedError

    @override
    def iter_model_names(self) -> Iterator[str]:
        yield from super().iter_model_names()
        if self.model:
            yield self.model

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        parameters = super().draw_parameters(context, rng)
        original_graph = None
        if self.model:
            original_graph = self.build_context(context, parameters).get_model(self.model, "model").graph
            self._reject_conflicting_parameters(context.get_model(self.model))
        for _ in range(MAX_GRAPH_DRAWS):
            graph = self.randomize_graph(original_graph, rng)
            if targets := self.list_targets(graph, rng):
                stored_graph = StoredGraph.from_graph(graph) if self.vary else None
                return ProblemParameters(
                    values=parameters.values, graph=stored_graph, focus=rng.choice(targets)
                )
        raise InputError(
            "This model has nothing of the kind to ask about. Choose another.",
            code="no-suitable-target",
            key_path=("model",),
        )

    def _reject_conflicting_parameters(self, model: Model) -> None:
        overridden_constants = self.parameters.keys() & model.settings.constants.keys()
        if overridden_constants and (self.generates_graph or "tables" in self.vary):
            raise InputError(
                f"The parameter '{min(overridden_constants)}' sets the tables, and `vary` would then replace "
                "them. Use one or the other.",
                code="parameter-conflicts-with-vary",
                key_path=("vary",),
            )

    def randomize_graph(self, graph: FactorGraph | None, rng: Random) -> FactorGraph:
        """Apply the variations in `vary` to `graph`, or generate a graph if it is None."""
        if graph is None or self.generates_graph:
            states = next(iter(graph.variables.values())) if graph else ("0", "1")
            graph = variants.generate_random_graph(self.size, states, self._choose_loop_count(graph), rng)
        if self.generates_graph or "tables" in self.vary:
            graph = variants.randomize_tables(graph, rng)
        if "evidence" in self.vary:
            graph = variants.randomize_evidence(graph, rng)
        return graph

    def _choose_loop_count(self, graph: FactorGraph | None) -> int:
        if "tree" in self.vary:
            return 0
        loop_count = count_loops(graph) if graph else self.default_loop_count
        return min(MAX_GENERATED_LOOPS, max(1, loop_count))

    @override
    def build_context(self, context: EvaluationContext, parameters: ProblemParameters) -> EvaluationContext:
        context = super().build_context(context, parameters)
        if not parameters.graph:
            return context
        layout_settings = ModelSettings()
        if self.model and not self.generates_graph:
            original = context.get_model(self.model)
            layout_settings = ModelSettings(
                layout=original.settings.layout, positions=original.node_positions
            )
        model = DiscreteModel(layout_settings, parameters.graph.build_graph())
        return context.with_model(self.model or GENERATED_MODEL_NAME, model)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        model = context.get_model(self.model or GENERATED_MODEL_NAME, "model")
        problem = self.build_target_problem(model, parameters.focus)
        return replace(problem, answer_key=problem.answer_key.exclude_mistakes(self.overlook))


def get_table_operands(graph: FactorGraph) -> tuple[Operand, ...]:
    """Return the table of each factor as an operand."""
    algorithm = BeliefPropagation(graph)
    return tuple(algorithm.build_table_operand(name) for name in graph.factors)


def format_factor_product(graph: FactorGraph) -> str:
    """Format the product of the factors as Markdown, with a line break possible between factors."""
    return " ".join(
        f"${format_symbol(name)}({','.join(map(format_symbol, factor.scope))})$"
        for name, factor in graph.factors.items()
    )
