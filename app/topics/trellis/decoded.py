"""A trellis with its received values: the decoders' results, and their formatting for display."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...common.errors import InputError, TooLargeError
from ...engine.bp.derivation import DECIMAL_CONTEXT
from ...engine.graphs.discrete import Table
from ...exercises.context import EvaluationContext
from ...markup import notation
from ...models.trellis import TrellisModelSettings
from ...telecom.trellis import BestPath, Trellis, TrellisPosterior, bcjr, compute_state_metrics, viterbi

MAX_TRELLIS_STATES = 8
MAX_TRELLIS_STEPS = 12
METRIC_TIE_TOLERANCE = 1e-9  # metrics this close differ only by rounding


def get_trellis_settings(context: EvaluationContext, model_name: str) -> TrellisModelSettings:
    """Return the settings of a model whose trellis can be displayed.

    Raises:
        InputError: The model has no trellis, has observed variables, or is too large.
    """
    settings = context.get_model(model_name, "model").settings
    if not isinstance(settings, TrellisModelSettings):
        raise InputError(
            f"'{model_name}' has no trellis. Use a model of a kind such as convolutional or hidden-markov.",
            code="wrong-model-kind",
            key_path=("model",),
        )
    if settings.observed:
        raise InputError(
            f"A trellis cannot show `observed`. Remove it from '{model_name}'.",
            code="observed-not-supported",
            key_path=("model",),
        )
    state_count = count_displayed_states(settings.build_trellis())
    if not 2 <= state_count <= MAX_TRELLIS_STATES:
        raise TooLargeError(
            f"A displayed trellis is limited to 2 to {MAX_TRELLIS_STATES} states, and '{model_name}' has "
            f"{state_count}. Use another model.",
            code="state-count-out-of-range",
            key_path=("model",),
        )
    step_count = len(settings.compute_observations(settings.get_received_values()))
    if step_count > MAX_TRELLIS_STEPS:
        raise TooLargeError(
            f"A displayed trellis is limited to {MAX_TRELLIS_STEPS} steps, and '{model_name}' has "
            f"{step_count}. Use fewer steps.",
            code="too-many-steps",
            key_path=("model",),
        )
    return settings


def count_displayed_states(trellis: Trellis) -> int:
    """Count the states, excluding the start state that a hidden Markov model's trellis lists last."""
    return len(trellis.states) - 1 if trellis.memory is None else len(trellis.states)


class IncidentBranch(NamedTuple):
    """A branch at some state, and the state at its other end."""

    branch: int
    other_state: int


@dataclass(frozen=True, eq=False)
class DecodedTrellis:
    """A trellis, its received values, and the lazily computed results of Viterbi and BCJR.

    Step t, counted from 1, leads from time t − 1 to time t. Metrics are logarithms until they are displayed.
    """

    settings: TrellisModelSettings
    received_values: tuple[float, ...]

    @cached_property
    def trellis(self) -> Trellis:
        """The states and branches of one step."""
        return self.settings.build_trellis()

    @cached_property
    def observations(self) -> Table:
        """The decoders' input, with one row for each step."""
        return self.settings.compute_observations(self.received_values)

    @property
    def step_count(self) -> int:
        """The number of steps, including the tail."""
        return len(self.observations)

    @property
    def is_hidden_markov(self) -> bool:
        """Whether the decisions are states rather than input bits."""
        return self.trellis.memory is None

    @property
    def decision_count(self) -> int:
        """The number of steps, excluding the tail."""
        return self.step_count - self.trellis.tail_length

    @property
    def metric_noun(self) -> str:
        """The word for a displayed value: "metric" for a logarithm, and "weight" otherwise."""
        return "metric" if self.settings.uses_log_metrics else "weight"

    @cached_property
    def best_path(self) -> BestPath:
        """The result of the Viterbi algorithm."""
        return viterbi(self.trellis, self.observations)

    @cached_property
    def sum_product_posterior(self) -> TrellisPosterior:
        """The result of BCJR."""
        return bcjr(self.trellis, self.observations)

    @cached_property
    def max_product_posterior(self) -> TrellisPosterior:
        """The result of max-log BCJR."""
        return bcjr(self.trellis, self.observations, maximize=True)

    @cached_property
    def reachable_states(self) -> list[list[int]]:
        """The states at each time that lie on a complete path, regardless of the received values."""
        zero_metrics = np.zeros((self.step_count, len(self.trellis.sources)))
        forward = compute_state_metrics(self.trellis, zero_metrics, True)
        backward = compute_state_metrics(self.trellis, zero_metrics, True, backward=True)
        return [np.flatnonzero(row == 0).tolist() for row in forward + backward]

    def get_branch_endpoints(self, branch: int) -> tuple[int, int]:
        """Return the source and target states of `branch`."""
        return int(self.trellis.sources[branch]), int(self.trellis.targets[branch])

    def list_active_branches(self, t: int) -> list[int]:
        """Return the branches of step `t` that connect reachable states."""
        endpoints = map(self.get_branch_endpoints, range(len(self.trellis.sources)))
        return [
            branch
            for branch, (source, target) in enumerate(endpoints)
            if source in self.reachable_states[t - 1] and target in self.reachable_states[t]
        ]

    def group_branches_by_state(self, t: int, backward: bool = False) -> dict[int, list[IncidentBranch]]:
        """Group the active branches of step `t` by target state, or by source state if `backward`."""
        states = self.reachable_states[t - 1 if backward else t]
        groups: dict[int, list[IncidentBranch]] = {state: [] for state in states}
        for branch in self.list_active_branches(t):
            source, target = self.get_branch_endpoints(branch)
            state, other_state = (source, target) if backward else (target, source)
            groups[state].append(IncidentBranch(branch, other_state))
        return groups

    def find_greedy_input(self, t: int) -> int:
        """Return the input of the survivor into the state with the best path metric at time `t`."""
        best_state = max(self.reachable_states[t], key=lambda state: self.best_path.forward[t, state])
        return int(self.trellis.inputs[self.best_path.survivors[t - 1, best_state]])

    def find_most_likely_input(self, posterior: TrellisPosterior, t: int) -> int:
        """Return the input of step `t` that maximizes its own marginal."""
        if self.is_hidden_markov:
            return int(posterior.probabilities[t].argmax())
        return 1 if posterior.llrs[t - 1] < 0 else 0

    def format_state_name(self, state: int) -> str:
        """Return the name of `state` in LaTeX."""
        return notation.format_state(self.trellis.states[state])

    def format_transition(self, branch: int) -> str:
        """Return "source → target" in LaTeX."""
        return r" \to ".join(map(self.format_state_name, self.get_branch_endpoints(branch)))

    def get_variable_name(self, t: int) -> str:
        """Return the name of the variable that step `t` decides."""
        return f"s{t}" if self.is_hidden_markov else f"u{t}"

    def get_input_name(self, value: int) -> str:
        """Return an input as text: a state's name, or a bit."""
        return self.trellis.states[value] if self.is_hidden_markov else str(value)

    def format_input_sequence(self, inputs: Sequence[int]) -> str:
        """Return `inputs` as text, without the tail."""
        separator = ", " if self.is_hidden_markov else ""
        return separator.join(map(self.get_input_name, inputs[: self.decision_count]))

    def to_display_value(self, metric: float) -> Decimal:
        """Return `metric` if the model displays logarithms, and its exponential otherwise."""
        exact = Decimal(float(metric))
        return round(exact, 9) if self.settings.uses_log_metrics else DECIMAL_CONTEXT.exp(exact)

    def format_metric(self, metric: float) -> str:
        """Return the display value of `metric` in LaTeX."""
        return notation.format_number(self.to_display_value(metric))

    def format_path_metrics(self, *metrics: float) -> str:
        """Return LaTeX for the sum of `metrics`, or for the product of their weights."""
        if self.settings.uses_log_metrics:
            return " + ".join(map(self.format_metric, metrics)).replace("+ -", "- ")
        return r" \cdot ".join(map(self.format_metric, metrics))

    def format_combined_terms(self, terms: Sequence[str], maximize: bool) -> str:
        """Return LaTeX for the maximum, the log-sum-exp or the sum of `terms`."""
        if len(terms) == 1:
            return terms[0]
        if maximize:
            return r"\max(" + r",\ ".join(terms) + ")"
        if self.settings.uses_log_metrics:
            return r"\ln(" + " + ".join(f"e^{{{term}}}" for term in terms) + ")"
        return " + ".join(terms)


def are_metrics_tied(first: float, second: float) -> bool:
    """Return whether two metrics are equal up to rounding error."""
    return math.isclose(first, second, abs_tol=METRIC_TIE_TOLERANCE)
