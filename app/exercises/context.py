"""The context in which a lesson's formulas are evaluated, and the cached inference that they use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

import numpy as np

from ..common.cache import MEGABYTE, memoize_with_byte_limit
from ..common.errors import ImpossibleEvidenceError, InputError, require_known_name
from ..common.registry import Registry
from ..engine.bp import schedules
from ..engine.bp.propagation import BeliefPropagation
from ..engine.bp.stepping import MessageMap
from ..engine.exact.junction_tree import MAX_BROWSER_ENTRIES, JunctionTree
from ..engine.graphs.discrete import FactorGraph
from ..engine.results import InferenceResult, MapConfiguration
from ..markup.formula import Formula, build_unknown_function_error
from ..models.model import Model

# Approximate sizes of the objects that a cached result references.
FLOAT_BYTES, DECIMAL_BYTES, STATE_BYTES, EDGE_BYTES = 8, 120, 200, 1000


class BrokenModelError(InputError):
    """A block uses a model whose own errors have already been reported."""

    default_code = "broken-model"


def _estimate_inference_bytes(result: object, graph: FactorGraph, *options: object) -> int:
    entry_count = sum(factor.table.size for factor in graph.factors.values())
    state_count = sum(map(len, graph.variables.values()))
    return FLOAT_BYTES * entry_count + STATE_BYTES * state_count + EDGE_BYTES * len(graph.edges)


def _estimate_propagation_bytes(
    result: tuple[BeliefPropagation, MessageMap], graph: FactorGraph, *options: object
) -> int:
    entry_count = sum(factor.table.size for factor in graph.factors.values())
    _, messages = result
    message_entry_count = sum(map(len, messages.values()))
    return _estimate_inference_bytes(result, graph) + DECIMAL_BYTES * (entry_count + message_entry_count)


@memoize_with_byte_limit(24 * MEGABYTE, _estimate_inference_bytes)
def compute_exact_inference(graph: FactorGraph, maximize: bool = False) -> InferenceResult:
    """Compute the exact marginals, or max-marginals, with a junction tree. The result is cached."""
    return JunctionTree(graph, MAX_BROWSER_ENTRIES).infer(maximize=maximize)


@memoize_with_byte_limit(8 * MEGABYTE, _estimate_inference_bytes)
def compute_map_configuration(graph: FactorGraph) -> MapConfiguration:
    """Compute a configuration of maximum weight with a junction tree. The result is cached."""
    return JunctionTree(graph, MAX_BROWSER_ENTRIES).best()


@memoize_with_byte_limit(24 * MEGABYTE, _estimate_propagation_bytes)
def compute_final_messages(
    graph: FactorGraph, maximize: bool = False, iterations: int | None = None
) -> tuple[BeliefPropagation, MessageMap]:
    """Run the stepper's default schedule to its end, or flooding for `iterations`. The result is cached.

    Raises:
        ImpossibleEvidenceError: A belief is all zeros.
        InputError: `iterations` is not given, and the messages do not converge.
    """
    schedule = "flooding" if iterations else schedules.choose_default_schedule(graph)
    algorithm = BeliefPropagation(graph, maximize, normalize=schedule == "flooding")
    run = schedules.run_schedule(
        algorithm, schedule, max_iterations=iterations or schedules.DEFAULT_STEPPED_ITERATIONS
    )
    if not all(any(algorithm.compute_belief(run.trace.latest, name)) for name in graph.variables):
        raise ImpossibleEvidenceError
    if run.status not in ("complete", "converged") and not iterations:
        raise InputError(
            "Belief propagation does not settle on this model, so it has no final messages.",
            code="not-converged",
        )
    return algorithm, run.trace.latest


# A quantity's arguments are a model, followed by the other names in the formula's call.
Quantity = Callable[..., Any]
QUANTITIES = Registry[Quantity]()


def select_state_value(graph: FactorGraph, variable: str, values: Any, state: str | None) -> Any:
    """Return the entry of `values` for `state` of `variable`, or the whole vector if `state` is None."""
    vector = np.array([float(value) for value in values])
    return vector if state is None else vector[graph.get_state_index(variable, state)]


@dataclass(frozen=True, eq=False)
class EvaluationContext:
    """A lesson's models, and the values drawn for one problem."""

    models: Mapping[str, Model] = field(default_factory=dict)
    values: Mapping[str, float] = field(default_factory=dict)
    invalid_model_names: frozenset[str] = frozenset()

    def get_model(self, name: str, *key_path: str) -> Model:
        """Return the model `name`, with its constants overridden by `values`.

        Raises:
            BrokenModelError: The model failed to load.
            InputError: There is no such model. The error is located at `key_path`.
        """
        if name in self.invalid_model_names:
            raise BrokenModelError(name)
        require_known_name(name, self.models, "model", *key_path)
        return self.models[name].override_constants(self.values)

    def with_model(self, name: str, model: Model) -> EvaluationContext:
        """Return a copy in which `name` refers to `model`."""
        return replace(self, models={**self.models, name: model})

    def evaluate_formula(self, formula: Formula) -> Any:
        """Evaluate `formula` to a number or an array."""
        return formula.evaluate(self.values, self.evaluate_quantity)

    def evaluate_scalar(self, formula: Formula) -> float:
        """Evaluate `formula`, which must give one number."""
        return formula.evaluate_scalar(self.values, self.evaluate_quantity)

    def has_known_reference(self, source: str) -> bool:
        """Return whether `source` is a valid formula that uses one of `values` or a quantity."""
        try:
            formula = Formula.parse(source.strip())
        except InputError:
            return False
        uses_value = bool(formula.variable_names & self.values.keys())
        return uses_value or any(call.name in QUANTITIES for call in formula.quantity_calls)

    def evaluate_quantity(self, name: str, arguments: tuple[str, ...]) -> Any:
        """Call the quantity `name`. The first of `arguments` is the name of a model."""
        if name not in QUANTITIES:
            raise build_unknown_function_error(name, *QUANTITIES)
        quantity = QUANTITIES[name]
        try:
            signature(quantity).bind(*arguments)
        except TypeError:
            usage = f"{name}({', '.join(signature(quantity).parameters)})"
            raise InputError(f"Write {usage}.", code="wrong-argument-count", source_fragment=name) from None
        model_name, *other_arguments = arguments
        try:
            return quantity(self.get_model(model_name), *other_arguments)
        except InputError as error:
            error.key_path, error.source_fragment = (), f"{name}({model_name}"
            raise
