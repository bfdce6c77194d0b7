"""Models that consist of a trellis and a received sequence. Their graph is a chain of trellis steps."""

from collections.abc import Sequence
from random import Random
from typing import Annotated, ClassVar, Literal, Self, override

import numpy as np
from pydantic import Field, model_validator

from ..common.errors import InputError, TooLargeError, error_path, require_known_name
from ..engine.graphs.discrete import Factor, FactorGraph, Table
from ..markup import notation
from ..markup.formula import NamedValues
from ..markup.settings import Name, Title
from ..telecom.trellis import (
    MAX_GENERATORS,
    Trellis,
    as_factor_graph,
    code_observations,
    convolutional_code,
    hidden_markov,
)
from .base import MAX_ENTRIES, ModelSettings, validate_entry_count
from .factors import PROBABILITY_SUM_TOLERANCE
from .model import DiscreteModel, Method, Point

MAX_STEPS = 200
MAX_STATES = 64
MAX_LLR = 100

ReceivedValues = Sequence[float]  # in order of reception, with the same number for each step
Probability = Annotated[float, Field(ge=0, le=1)]


class TrellisModel(DiscreteModel):
    """A trellis and a received sequence."""

    supported_methods: ClassVar[frozenset[Method]] = DiscreteModel.supported_methods | {"trellis-decoding"}


class TrellisModelSettings(ModelSettings):
    """A subclass defines a trellis, its received values, and the observations computed from them.

    The trellis figure and its exercises accept any subclass.
    """

    metric_description: ClassVar[str]  # a sentence that defines the branch metric
    uses_log_metrics: ClassVar[bool] = True  # whether students see sums of metrics, or products of weights

    def build_trellis(self) -> Trellis:
        """Build the trellis section that every step shares."""
        raise NotImplementedError

    def get_received_values(self) -> ReceivedValues:
        """Return the received values that the settings specify."""
        raise NotImplementedError

    def compute_observations(self, received: ReceivedValues) -> Table:
        """Compute one row of observations for each step, from which the trellis computes branch metrics."""
        raise NotImplementedError

    def list_alternative_values(self, value: float) -> ReceivedValues:
        """Return `value`, followed by the values through which successive clicks cycle."""
        return (value, -value)

    def format_received_value(self, value: float) -> str:
        """Format a received value as LaTeX."""
        return notation.format_number(value)

    def format_branch_label(self, trellis: Trellis, branch: int) -> str:
        """Format a branch's label, `input/output`, as plain text."""
        output = "".join(f"{value:.3g}" for value in trellis.outputs[branch].tolist())
        return f"{trellis.inputs[branch]}/{output}"

    def draw_received_values(self, rng: Random) -> ReceivedValues:
        """Draw random received values, for a variant of an exercise."""
        return [rng.choice(self.list_alternative_values(value)) for value in self.get_received_values()]

    def build_chain_graph(self, received: ReceivedValues) -> FactorGraph:
        """Build the factor graph for the values in `received`."""
        trellis = self.build_trellis()
        observations = self.compute_observations(received)
        if 2 * len(observations) * len(trellis.states) ** 2 > MAX_ENTRIES:
            raise TooLargeError(
                f"This chain is past the limit of {MAX_ENTRIES:,} entries. Use fewer states or steps.",
                code="too-many-entries",
            )
        return as_factor_graph(trellis, observations)

    def _count_steps(self) -> int:
        return len(self.compute_observations(self.get_received_values()))

    @override
    def count_nodes(self) -> int:
        return 3 * self._count_steps() + 1

    @override
    def build_model(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> TrellisModel:
        return TrellisModel(self, self.build_graph(overrides, errors, max_entries))

    @override
    def build_graph(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> FactorGraph:
        if self.constants:
            raise InputError(
                "A trellis model takes plain numbers. Remove `constants`.",
                code="constants-not-supported",
                key_path=("constants",),
            )
        graph = self.build_chain_graph(self.get_received_values())
        validate_entry_count(sum(factor.table.size for factor in graph.factors.values()), max_entries)
        return FactorGraph(graph.variables, graph.factors, {**graph.evidence, **self.observed})

    @override
    def compute_positions(self) -> dict[str, Point]:
        positions: dict[str, Point] = {"s0": (0, 0)}
        for t in range(1, self._count_steps() + 1):
            positions |= {f"s{t}": (2 * t, 0), f"f{t}": (2 * t - 1, 0), f"u{t}": (2 * t - 1, -1)}
        return positions | self.positions


class ConvolutionalCodeSettings(TrellisModelSettings):
    """A convolutional code, and one received frame."""

    metric_description: ClassVar[str] = (
        "A branch scores $+L/2$ for each 0 that it sends and $-L/2$ for each 1, "
        "where $L$ is that bit's received LLR."
    )

    kind: Literal["convolutional"] = "convolutional"
    """What kind of model this is."""
    generators: list[Name] = Field(min_length=1, max_length=MAX_GENERATORS)
    """One generator in octal for each code bit of a step, such as [7, 5]."""
    recursive: bool = False
    """Whether the first generator is a feedback, and the first code bit is the input itself."""
    terminated: bool = True
    """Whether the frame ends with a tail that returns the register to zero."""
    received: Title | None = Field(None, max_length=4 * MAX_STEPS)
    """The received bits, such as 11 10 00. Spaces are ignored."""
    reliability: float = Field(2.0, gt=0, le=MAX_LLR)
    """The magnitude of the LLR of each bit in `received`."""
    llrs: list[Annotated[float, Field(ge=-MAX_LLR, le=MAX_LLR)]] | None = Field(
        None, max_length=4 * MAX_STEPS
    )
    """Instead of `received`: the LLR of each code bit, in the order of transmission."""

    @model_validator(mode="after")
    def _validate_frame(self) -> Self:
        if (self.received is None) == (self.llrs is None):
            raise InputError(
                "Give this code exactly one of `received` and `llrs`.", code="frame-source-count"
            )
        if not set(self._get_received_bits()) <= {"0", "1"}:
            raise InputError(
                "Write the received bits with 0, 1 and spaces only.",
                code="non-binary-entry",
                key_path=("received",),
            )
        trellis = self.build_trellis()
        if not 2 <= len(trellis.states) <= MAX_STATES:
            raise InputError(
                "Use a code with 2 to 64 states: its largest generator is 2 to 177.",
                code="state-count-out-of-range",
                key_path=("generators",),
            )
        value_count = len(self.get_received_values())
        step_count, remainder = divmod(value_count, len(self.generators))
        if remainder or not trellis.tail_length < step_count <= MAX_STEPS:
            raise InputError(
                f"Give {len(self.generators)} values for each of {trellis.tail_length + 1} to {MAX_STEPS} "
                f"steps, the tail included. There are {value_count} values.",
                code="wrong-frame-length",
                key_path=("received" if self.llrs is None else "llrs",),
            )
        return self

    def _get_received_bits(self) -> str:
        return "".join((self.received or "").split())

    @override
    def build_trellis(self) -> Trellis:
        with error_path("generators"):
            return convolutional_code(self.generators, self.recursive, self.terminated)

    @override
    def get_received_values(self) -> ReceivedValues:
        return self.llrs or [self.reliability * (1 - 2 * int(bit)) for bit in self._get_received_bits()]

    @override
    def compute_observations(self, received: ReceivedValues) -> Table:
        return code_observations(self.build_trellis(), received)

    @override
    def format_received_value(self, value: float) -> str:
        if self.llrs:
            return super().format_received_value(value)
        return "1" if value < 0 else "0"


class HiddenMarkovSettings(TrellisModelSettings):
    """A hidden Markov model, and the observed symbols."""

    metric_description: ClassVar[str] = (
        "A branch's weight is the probability of its transition, "
        "times the probability that its new state gives the symbol seen."
    )

    uses_log_metrics: ClassVar[bool] = False

    kind: Literal["hidden-markov"] = "hidden-markov"
    """What kind of model this is."""
    states: list[Name] = Field(min_length=2, max_length=MAX_STATES)
    """The hidden states."""
    symbols: list[Name] = Field(min_length=2, max_length=MAX_STATES)
    """The symbols that can be observed."""
    initial: list[Probability] = Field(max_length=MAX_STATES)
    """The probability of each state at the first step."""
    transitions: list[list[Probability]] = Field(max_length=MAX_STATES)
    """A row for each state: the probability of each state at the next step."""
    emissions: list[list[Probability]] = Field(max_length=MAX_STATES)
    """A row for each state: the probability of each symbol."""
    seen: list[Name] = Field(min_length=1, max_length=MAX_STEPS)
    """The symbol observed at each step."""

    @model_validator(mode="after")
    def _validate_tables(self) -> Self:
        for key, names in (("states", [*self.states, "start"]), ("symbols", self.symbols)):
            if len(set(names)) < len(names):
                raise InputError(
                    "These names must all differ, and no state is called 'start'.",
                    code="duplicate-name",
                    key_path=(key,),
                )
        state_count = len(self.states)
        _validate_distribution(self.initial, state_count, "initial")
        _validate_stochastic_matrix(self.transitions, state_count, state_count, "transitions")
        _validate_stochastic_matrix(self.emissions, state_count, len(self.symbols), "emissions")
        for index, symbol in enumerate(self.seen):
            require_known_name(symbol, self.symbols, "symbol", "seen", index)
        return self

    def _get_likelihoods(self, received: ReceivedValues) -> Table:
        """Return p(symbol | state) with shape (steps, states). `received` holds symbol indices."""
        return np.array([[row[int(symbol)] for row in self.emissions] for symbol in received])

    @override
    def build_trellis(self) -> Trellis:
        return hidden_markov(self.initial, self.transitions, self.states)

    @override
    def get_received_values(self) -> ReceivedValues:
        return [self.symbols.index(symbol) for symbol in self.seen]

    @override
    def compute_observations(self, received: ReceivedValues) -> Table:
        with np.errstate(divide="ignore"):
            return np.log(self._get_likelihoods(received))

    @override
    def list_alternative_values(self, value: float) -> ReceivedValues:
        return [(value + offset) % len(self.symbols) for offset in range(len(self.symbols))]

    @override
    def format_received_value(self, value: float) -> str:
        return notation.format_state(self.symbols[int(value)])

    @override
    def format_branch_label(self, trellis: Trellis, branch: int) -> str:
        return notation.format_plain_number(float(np.exp(trellis.constants[branch])))

    @override
    def build_chain_graph(self, received: ReceivedValues) -> FactorGraph:
        """Build the chain in which g1 is the prior, each later g is a transition, and f is a likelihood."""
        factors: dict[str, Factor] = {}
        for t, likelihoods in enumerate(self._get_likelihoods(received), 1):
            if t == 1:
                factors["g1"] = Factor(["s1"], self.initial)
            else:
                factors[f"g{t}"] = Factor([f"s{t - 1}", f"s{t}"], self.transitions)
            factors[f"f{t}"] = Factor([f"s{t}"], likelihoods)
        return FactorGraph({f"s{t}": self.states for t in range(1, len(received) + 1)}, factors)

    @override
    def count_nodes(self) -> int:
        return 3 * len(self.seen)

    @override
    def compute_positions(self) -> dict[str, Point]:
        positions: dict[str, Point] = {}
        for t in range(1, len(self.seen) + 1):
            positions |= {f"s{t}": (2 * t, 0), f"g{t}": (2 * t - 1, 0), f"f{t}": (2 * t, 1)}
        return positions | self.positions


def _validate_stochastic_matrix(rows: list[list[float]], row_count: int, column_count: int, key: str) -> None:
    if len(rows) != row_count:
        raise InputError(
            f"Give {row_count} rows, one for each state.", code="wrong-row-count", key_path=(key,)
        )
    for index, row in enumerate(rows):
        _validate_distribution(row, column_count, key, index)


def _validate_distribution(probabilities: Sequence[float], length: int, *key_path: str | int) -> None:
    if len(probabilities) != length or abs(sum(probabilities) - 1) > PROBABILITY_SUM_TOLERANCE:
        raise InputError(
            f"Give {length} probabilities that sum to 1.", code="invalid-distribution", key_path=key_path
        )
