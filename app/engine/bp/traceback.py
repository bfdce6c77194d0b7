"""The MAP configuration of a tree: an inward max-product pass, then a traceback along back pointers."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from ...common.errors import ImpossibleEvidenceError, InputError, require_known_name
from ..graphs.discrete import DirectedEdge, FactorGraph
from ..graphs.structure import count_loops, find_components
from .derivation import DECIMAL_CONTEXT, Derivation, ProductTerm
from .propagation import BeliefPropagation
from .schedules import build_two_pass_order
from .stepping import Trace

# Entries such as 1/3 are rounded, so products that agree to twelve digits count as a tie.
TIE_RATIO = Decimal("0.999999999999")

JointState = tuple[str, ...]


def find_maximizing_terms(derivation: Derivation, entry: JointState = ()) -> list[ProductTerm]:
    """List the terms that attain the maximum for `entry`. The list is empty if that maximum is 0."""
    terms = list(derivation.iter_terms(entry))
    threshold = DECIMAL_CONTEXT.multiply(TIE_RATIO, max(term.product for term in terms))
    return [term for term in terms if term.product and term.product >= threshold]


def run_inward_pass(graph: FactorGraph, root: str) -> Trace:
    """Trace the max-product messages of a forest from the leaves to `root`."""
    trace = Trace(BeliefPropagation(graph, maximize=True))
    for edge in build_two_pass_order(graph, root):
        if edge.reverse not in trace.latest:
            trace.send_message(edge)
    return trace


def decide_states_independently(trace: Trace) -> dict[str, str]:
    """Choose the state that maximizes each variable's belief, independently of the other variables."""
    decisions = {}
    for name, states in trace.algorithm.graph.variables.items():
        belief = trace.algorithm.compute_belief(trace.latest, name)
        decisions[name] = states[belief.index(max(belief))]
    return decisions


class BackPointers(NamedTuple):
    """For each state of the recipient of `edge`, the maximizing joint states of `variables`."""

    edge: DirectedEdge
    variables: tuple[str, ...]
    best_states: Mapping[str, list[JointState]]


class TracebackDecision(NamedTuple):
    """The choice of states for `variables`, from the back pointers of `edge`, which is `None` at the root."""

    edge: DirectedEdge | None
    variables: tuple[str, ...]
    options: list[JointState]
    assignment: Mapping[str, str]  # includes all earlier decisions


@dataclass(frozen=True, eq=False)
class Traceback:
    """The inward pass of a tree and its back pointers."""

    graph: FactorGraph
    root: str

    def __post_init__(self) -> None:
        require_known_name(self.root, self.graph.variables, "variable", "root")
        if count_loops(self.graph) or len(find_components(self.graph)) > 1:
            raise InputError(
                "A traceback needs a tree: one piece, with no loops. Use another model.",
                code="not-a-tree",
                key_path=("model",),
            )

    @cached_property
    def trace(self) -> Trace:
        """The trace of the inward pass."""
        return run_inward_pass(self.graph, self.root)

    @cached_property
    def root_derivation(self) -> Derivation:
        """The derivation of the root's belief, whose unnormalized values are its max-marginal."""
        derivation = BeliefPropagation(self.graph, maximize=True).explain_belief(self.trace.latest, self.root)
        if not any(derivation.unnormalized_values):
            raise ImpossibleEvidenceError
        return derivation

    @cached_property
    def back_pointers(self) -> list[BackPointers]:
        """One table for each message that maximizes over a variable, in the order sent."""
        pointers = []
        for step, edge in enumerate(self.trace.moves, 1):
            derivation = self.trace.explain_step(step)
            if derivation.summed_variables:
                states = self.graph.variables[edge.recipient]
                best_states = {
                    state: [term.states for term in find_maximizing_terms(derivation, (state,))]
                    for state in states
                }
                pointers.append(BackPointers(edge, derivation.summed_variables, best_states))
        return pointers

    def compute_decisions(self, prefer_last: bool = False) -> list[TracebackDecision]:
        """Decide the root's state, then follow the back pointers. A tie takes the first or last option."""
        totals = self.root_derivation.unnormalized_values
        tie_index = -1 if prefer_last else 0
        threshold = DECIMAL_CONTEXT.multiply(TIE_RATIO, max(totals))
        options: list[JointState] = [
            (state,)
            for state, total in zip(self.graph.variables[self.root], totals, strict=True)
            if total >= threshold
        ]
        assignment = {self.root: options[tie_index][0]}
        decisions = [TracebackDecision(None, (self.root,), options, assignment)]
        for edge, variables, best_states in reversed(self.back_pointers):
            options = best_states[assignment[edge.recipient]]
            assignment = assignment | dict(zip(variables, options[tie_index], strict=True))
            decisions.append(TracebackDecision(edge, variables, options, assignment))
        return decisions
