"""Exercises on one message or one belief of a Gaussian model."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import Literal, Self, override

from pydantic import Field, model_validator

from ....common.errors import InputError, require_known_name
from ....engine.gaussian.density import Gaussian
from ....engine.gaussian.graph import GaussianGraph, LinearFactor
from ....engine.gaussian.propagation import (
    GaussianDerivation,
    GaussianPropagation,
    compute_converged_messages,
)
from ....engine.graphs.discrete import DirectedEdge
from ....exercises.answer_keys.numbers import Tolerance
from ....exercises.base import Exercise, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.gaussian_problems import build_gaussian_problem, has_scalar_moments
from ....markup.settings import Name
from ....models.gaussian import GaussianModel

MEANS = (-4, -3, -2, -1, 1, 2, 3, 4, 5, 6)
VARIANCES = (0.2, 0.25, 0.5, 1, 2, 4, 5)  # their reciprocals are short decimals too
TOTAL_PRECISIONS = (1.25, 2, 2.5, 4, 5, 8, 10)  # totals that are easy to divide by
GAINS = (-2, -1, 2, 3)
RECIPIENT_GAINS = (-2, 0.5, 2)
NOISE_VARIANCES = (1, 2, 3, 4)
MAX_PRECISION_DRAWS = 100


class GaussianExercise(Exercise):
    """An exercise on a Gaussian model. A subclass lists the derivations that a problem may ask for."""

    model: Name
    """A model of kind gaussian or linear, from `models`."""
    vary: list[Literal["numbers"]] = Field(default_factory=list)
    """With `numbers`, the incoming messages and the sender's own numbers are drawn for each learner."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off the mean and the variance may each be."""

    @property
    @override
    def has_random_values(self) -> bool:
        return super().is_randomized or bool(self.vary)

    def list_targets(self, graph: GaussianGraph) -> list[GaussianDerivation]:
        """Return the derivations that a problem may ask for."""
        raise NotImplementedError

    @override
    def iter_model_names(self) -> Iterator[str]:
        yield from super().iter_model_names()
        yield self.model

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        parameters = super().draw_parameters(context, rng)
        model = self.build_context(context, parameters).get_model(self.model, "model")
        graph = GaussianModel.require(model).gaussian_graph
        targets = [target for target in self.list_targets(graph) if has_scalar_moments(target)]
        if not targets:
            raise InputError(
                "There is nothing here whose answer is one mean and one variance: it is flat, or it "
                "involves a vector. Ask for another, or add a prior.",
                code="no-target",
                key_path=("model",),
            )
        target = rng.choice(targets)
        input_values = _draw_input_values(graph, target, rng) if self.vary else {}
        return ProblemParameters(values=parameters.values | input_values, focus=target.names)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        model = context.get_model(self.model, "model")
        node, values = parameters.focus[0], parameters.values
        graph = GaussianModel.require(model).gaussian_graph
        messages = dict(compute_converged_messages(graph))
        for edge in graph.incoming_edges[node]:
            if f"mean {edge.sender}" in values:
                messages[edge] = Gaussian.from_moments(
                    values[f"mean {edge.sender}"], values[f"variance {edge.sender}"]
                )
        if "factor value" in values:
            gains = {name: values[f"gain {name}"] for name in graph.neighbors[node]}
            graph = graph.with_factors(
                {node: LinearFactor(gains, values["factor value"], values["factor noise"])}
            )
        return build_gaussian_problem(
            model.display_model, GaussianPropagation(graph), messages, parameters.focus, self.tolerance
        )


def _draw_input_values(graph: GaussianGraph, target: GaussianDerivation, rng: Random) -> dict[str, float]:
    """Draw incoming messages, and a sending factor's numbers, that are easy to use by hand.

    The keys are stored. Each contains a space, which prevents a collision with an author's parameters.
    """
    neighbors = graph.neighbors[target.names[0]]
    values: dict[str, float] = {}
    for _ in range(MAX_PRECISION_DRAWS):
        for name in neighbors:
            values |= {f"mean {name}": rng.choice(MEANS), f"variance {name}": rng.choice(VARIANCES)}
        if target.factor:  # only a variable node divides by the total precision
            break
        if sum(1 / values[f"variance {edge.sender}"] for edge in target.inputs) in TOTAL_PRECISIONS:
            break
    if target.factor:
        values |= {
            f"gain {name}": rng.choice(RECIPIENT_GAINS if name == target.variable else GAINS)
            for name in neighbors
        }
        values["factor value"] = rng.choice(MEANS)
        values["factor noise"] = rng.choice(NOISE_VARIANCES) if target.factor.noise.any() else 0
    return values


# These are cached because every draw lists the same targets.
@lru_cache(maxsize=2048)
def _explain_message(graph: GaussianGraph, edge: DirectedEdge) -> GaussianDerivation:
    return GaussianPropagation(graph).explain_message(compute_converged_messages(graph), edge)


@lru_cache(maxsize=2048)
def _explain_belief(graph: GaussianGraph, variable: str) -> GaussianDerivation:
    return GaussianPropagation(graph).explain_belief(compute_converged_messages(graph), variable)


class GaussianMessageExercise(GaussianExercise):
    """The student finds the mean and the variance of a message, from those that have arrived."""

    type: Literal["gaussian-message"] = "gaussian-message"
    sender: Name | None = Field(None, alias="from")
    """The node that sends. Without `from` and `to`, a message is drawn for each learner."""
    to: Name | None = None
    """The node that receives."""
    sent_by: Literal["variable", "factor", "leaf"] | None = None
    """What kind of node sends a drawn message. A leaf is a factor of one variable."""

    @model_validator(mode="after")
    def _validate_endpoints(self) -> Self:
        if (self.sender is None) != (self.to is None):
            raise InputError("Give both `from` and `to`, or neither.", code="incomplete-edge")
        return self

    @property
    @override
    def is_randomized(self) -> bool:
        return self.has_random_values or self.sender is None

    @override
    def list_targets(self, graph: GaussianGraph) -> list[GaussianDerivation]:
        if self.sender and self.to:
            return [_explain_message(graph, graph.get_directed_edge(self.sender, self.to))]
        return [
            _explain_message(graph, edge)
            for edge in graph.directed_edges
            if self._is_eligible_sender(graph, edge.sender)
        ]

    def _is_eligible_sender(self, graph: GaussianGraph, node: str) -> bool:
        degree = len(graph.neighbors[node])
        if node in graph.variables:
            return self.sent_by in (None, "variable") and degree > 2 and node not in graph.evidence
        if degree == 1:
            return self.sent_by == "leaf"
        return self.sent_by in (None, "factor")


class GaussianBeliefExercise(GaussianExercise):
    """The student multiplies the Gaussian messages that have arrived at a variable."""

    type: Literal["gaussian-belief"] = "gaussian-belief"
    variable: Name | None = None
    """The variable. Without it, one is drawn for each learner."""

    @property
    @override
    def is_randomized(self) -> bool:
        return self.has_random_values or self.variable is None

    @override
    def list_targets(self, graph: GaussianGraph) -> list[GaussianDerivation]:
        if self.variable:
            require_known_name(self.variable, graph.variables, "variable", "variable")
            return [_explain_belief(graph, self.variable)]
        return [
            _explain_belief(graph, name)
            for name in graph.variables
            if name not in graph.evidence and len(graph.neighbors[name]) > 1
        ]
