"""One trellis model for convolutional codes, ISI channels and hidden Markov models.

A path takes one branch at each step. Its weight is e^(Σ γ), and each branch metric γ is linear in that step's
row of observations. An LLR is L = ln p(0)/p(1).

| Model | A row of observations | γ |
|---|---|---|
| `convolutional_code` | Each code bit's LLR; the input's prior LLR | Σ ±L/2, with + for a 0 |
| `isi_channel` | y/σ² and 1/σ²; the input's prior LLR | (xy − x²/2)/σ² ± L/2, for the noiseless sample x |
| `hidden_markov` | ln p(y given s), for each state s | ln p(s given the previous state) + ln p(y given s) |

`code_observations` and `isi_observations` build those rows. The prior's column is optional.

`viterbi` and `bcjr` take one frame, need no compiler, and keep every intermediate value. `trellis_bulk`
encodes and decodes many frames, and `markov.smooth` handles one long hidden Markov sequence.

>>> code = convolutional_code(["7", "5"])
>>> code.encode([1, 0, 1]).tolist()
[[1, 1], [1, 0], [0, 0], [1, 0], [1, 1]]
>>> llrs = [-2, -2, -2, 2, 2, -1, -2, 2, -2, -2]  # the sixth has the wrong sign
>>> viterbi(code, code_observations(code, llrs)).inputs.tolist()
[1, 0, 1, 0, 0]
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import ImpossibleEvidenceError, InputError
from ..common.validation import (
    as_bit_array,
    as_finite_array,
    as_real_array,
    as_real_number,
    require_entries,
    require_finite,
    require_llrs,
    require_shape,
    require_type,
)
from ..engine.graphs.discrete import Factor, FactorGraph, Table
from .trellis_rules import combine_metrics, compute_branch_metric, compute_state_metric, select_survivor

Indices = NDArray[np.intp]

MAX_MEMORY = 10
MAX_GENERATORS = 8
SATURATED_LLR = 1e4  # replaces an infinite LLR; float32 still resolves 0.001 at this magnitude
MAX_OBSERVATION = 1e20  # so that sums of observations stay finite in float32


class BoundaryMetrics(NamedTuple):
    """The state metrics at both ends of a frame: 0 for an allowed state, and otherwise −∞."""

    initial: Table
    final: Table


@dataclass(frozen=True, eq=False)
class Trellis:
    """One trellis section, repeated at every step. Each array has one entry or row for each branch.

    In a code or a channel, branch 2s + u leaves state s on the input bit u. A state's name lists its shift
    register with the newest bit first, and its index is that name read in binary.
    """

    states: tuple[str, ...]
    sources: Indices
    targets: Indices
    inputs: Indices  # a bit; in a hidden Markov model, the target state
    outputs: NDArray[Any]  # code bits as uint8, or one noiseless sample; a hidden Markov model has none
    constants: Table  # γ = constant + coefficients · observations
    coefficients: Table
    start_state: int = 0
    terminated: bool = False  # whether every path ends in `start_state`
    memory: int | None = None  # the shift register's length; None for a hidden Markov model

    @property
    def tail_length(self) -> int:
        """The number of steps after the last information bit, which return the register to zero."""
        return (self.memory or 0) if self.terminated else 0

    @cached_property
    def incoming_branches(self) -> list[list[int]]:
        """The branches into each state."""
        return [np.flatnonzero(self.targets == state).tolist() for state in range(len(self.states))]

    @cached_property
    def outgoing_branches(self) -> list[list[int]]:
        """The branches out of each state."""
        return [np.flatnonzero(self.sources == state).tolist() for state in range(len(self.states))]

    @property
    def boundary_metrics(self) -> BoundaryMetrics:
        """The first α and the last β."""
        initial = np.where(np.arange(len(self.states)) == self.start_state, 0.0, -np.inf)
        return BoundaryMetrics(initial, initial if self.terminated else np.zeros(len(self.states)))

    def trace_branches(self, bits: ArrayLike) -> Indices:
        """Return the branches (…, k + tail) that the information `bits` (…, k) select."""
        inputs = self.validate_information_bits(bits)
        k, state = inputs.shape[-1], np.full(inputs.shape[:-1], self.start_state)
        branches = np.empty((*state.shape, k + self.tail_length), np.intp)
        for t in range(branches.shape[-1]):
            # In the tail, take the branch that shifts a 0 into the register.
            bit = inputs[..., t] if t < k else self.targets[2 * state] != state // 2
            branches[..., t] = branch = 2 * state + bit
            state = self.targets[branch]
        return branches

    def encode(self, bits: ArrayLike) -> NDArray[Any]:
        """Encode information `bits` (…, k) as code bits or noiseless samples (…, k + tail, outputs)."""
        return np.asarray(self.outputs[self.trace_branches(bits)])

    def validate_information_bits(self, bits: ArrayLike) -> NDArray[np.uint8]:
        """Convert `bits` to an array (…, k) that this trellis can encode, or raise an `InputError`."""
        if self.memory is None:
            raise InputError(
                "A hidden Markov model has no encoder. Use a code or a channel.", code="no-encoder"
            )
        inputs = as_bit_array(bits, "bits")
        require_shape(inputs, "bits", (..., "k"))
        return inputs

    def validate_observations(self, observations: NDArray[Any], ndim: int) -> None:
        """Raise an `InputError` unless `observations` (…, steps, columns) has `ndim` axes and is in range."""
        column_count, is_markov = self.coefficients.shape[1], self.memory is None
        allowed_counts = (column_count,) if is_markov else (column_count - 1, column_count)
        if observations.ndim != ndim or observations.shape[-1] not in allowed_counts:
            expected = column_count if is_markov else f"{column_count - 1}, or {column_count} with a prior"
            fix = "" if is_markov else " Make them with code_observations or isi_observations."
            raise InputError(
                f"`observations` must have {ndim} axes, the last of length {expected}, "
                f"got shape {observations.shape}.{fix}",
                code="wrong-shape",
            )
        if observations.shape[-2] <= self.tail_length:
            raise InputError(
                f"A frame needs {self.tail_length + 1} or more steps, got {observations.shape[-2]}.",
                code="frame-too-short",
            )
        minimum = -np.inf if is_markov else -MAX_OBSERVATION
        if not minimum <= observations.min(initial=0) <= observations.max(initial=0) <= MAX_OBSERVATION:
            in_range = (observations >= minimum) & (observations <= MAX_OBSERVATION)
            require_entries(
                observations, in_range, "observations", f"from {minimum:g} to {MAX_OBSERVATION:g}"
            )

    def compute_branch_metrics(self, observations: ArrayLike) -> Table:
        """Compute γ (steps, branches) from `observations` (steps, columns)."""
        rows = as_real_array(observations, "observations")
        self.validate_observations(rows, ndim=2)
        branches = list(zip(self.constants.tolist(), self.coefficients.tolist(), strict=True))
        return np.array(
            [[compute_branch_metric(*branch, row) for branch in branches] for row in rows.tolist()]
        )


def require_trellis(value: object, name: str = "trellis") -> None:
    """Raise an `InputError` unless the argument `name` is a `Trellis`."""
    require_type(value, Trellis, name, "Build one with convolutional_code, isi_channel or hidden_markov.")


def _build_shift_register(
    memory: int, targets: Indices, outputs: NDArray[Any], output_coefficients: Table, terminated: bool
) -> Trellis:
    sources, inputs = np.divmod(np.arange(2 << memory), 2)
    names = tuple(f"{state:0{memory}b}" for state in range(1 << memory))
    coefficients = np.column_stack([output_coefficients, 0.5 - inputs])  # the last is for the prior LLR
    return Trellis(
        names, sources, targets, inputs, outputs, np.zeros(len(inputs)), coefficients, 0, terminated, memory
    )


def convolutional_code(
    generators: Sequence[str], recursive: bool = False, terminated: bool = True
) -> Trellis:
    """Build the trellis of a rate-1/n code.

    Args:
        generators: n polynomials in octal, such as ["171", "133"]. Written in binary to the same length,
            their first digits tap the newest bit: 13 is 1 + D² + D³.
        recursive: Use the first generator as the feedback, so that the first output is the input itself.
        terminated: End each frame with a tail that returns the register to zero.
    """
    masks = _parse_generators(generators)
    memory = max(masks).bit_length() - 1
    if recursive and not masks[0] >> memory:
        raise InputError(
            "The first generator is the feedback, so no other may have more binary digits.",
            code="feedback-too-short",
        )
    feedback = masks[0] if recursive else 0
    registers = [
        (bit ^ (state & feedback).bit_count() % 2) << memory | state
        for state in range(1 << memory)
        for bit in (0, 1)
    ]
    outputs = np.array(
        [[(register & mask).bit_count() % 2 for mask in masks] for register in registers], np.uint8
    )
    targets = np.array(registers) >> 1
    return _build_shift_register(memory, targets, outputs, np.where(outputs, -0.5, 0.5), terminated)


def _parse_generators(generators: Sequence[str]) -> list[int]:
    if isinstance(generators, str) or not 1 <= len(generators) <= MAX_GENERATORS:
        raise InputError(
            f"Give a list of 1 to {MAX_GENERATORS} generators, such as 7 and 5.",
            code="generator-count-out-of-range",
        )
    for generator in generators:
        if not isinstance(generator, str):
            raise InputError(
                f"Give each generator as text in octal digits, as in ['171', '133'], got {generator!r}.",
                code="wrong-type",
            )
        if not re.fullmatch("0*[1-7][0-7]*", generator):
            raise InputError(
                f"{generator!r} is not a generator. "
                "A generator has the octal digits 0 to 7, as in 171, and is not 0.",
                code="invalid-generator",
            )
    masks = [int(generator, 8) for generator in generators]
    if max(masks).bit_length() > MAX_MEMORY + 1:
        raise InputError(
            f"A generator has at most {MAX_MEMORY + 1} binary digits, so at most "
            f"{2 ** (MAX_MEMORY + 1) - 1:o} in octal.",
            code="generator-too-long",
        )
    return masks


def isi_channel(taps: ArrayLike, terminated: bool = False) -> Trellis:
    """Build the trellis of x_t = Σ_j taps[j] · a_{t−j}. BPSK symbols outside the frame are +1."""
    gains = as_finite_array(taps, "taps")
    require_shape(gains, "taps", ("count",), "Give one row.")
    if not 1 <= len(gains) <= MAX_MEMORY + 1:
        raise InputError(
            f"A channel has 1 to {MAX_MEMORY + 1} taps, but `taps` has {len(gains)}.",
            code="tap-count-out-of-range",
        )
    require_entries(gains, np.abs(gains) <= 1e6, "taps", "at most a million in magnitude", "Rescale them.")
    if not gains.any():
        raise InputError(f"`taps` is {gains.tolist()}. A channel's taps are not all zero.", code="zero-taps")
    memory = len(gains) - 1
    registers = np.array([bit << memory | state for state in range(1 << memory) for bit in (0, 1)])
    register_bits = registers[:, None] >> np.arange(memory, -1, -1) & 1
    noiseless = (1 - 2 * register_bits) @ gains
    coefficients = np.column_stack([noiseless, -(noiseless**2) / 2])
    return _build_shift_register(memory, registers >> 1, noiseless[:, None], coefficients, terminated)


def build_markov_table(initial: ArrayLike, transitions: ArrayLike) -> Table:
    """Validate a Markov chain, and return `transitions` (from, to) with `initial` appended as a last row."""
    first, rows = as_finite_array(initial, "initial"), as_finite_array(transitions, "transitions")
    require_shape(first, "initial", ("states",))
    require_shape(rows, "transitions", 2 * first.shape, "Give a row and a column for each state.")
    for name, probabilities in (("initial", first), ("transitions", rows)):
        require_entries(probabilities, probabilities >= 0, name, "0 or more")
    table = np.vstack([rows, first])
    for index, row_sum in enumerate(table.sum(axis=1).tolist()):
        if abs(row_sum - 1) > 1e-6:
            name = "initial" if index == len(rows) else f"transitions[{index}]"
            raise InputError(
                f"The probabilities in `{name}` must sum to 1, got {row_sum:.7g}.", code="not-normalized"
            )
    return table


def hidden_markov(initial: ArrayLike, transitions: ArrayLike, names: Sequence[str] = ()) -> Trellis:
    """Build the trellis of a hidden Markov model.

    `initial` is the distribution of the first observed state. An extra last state, "start", precedes it.
    """
    table = build_markov_table(initial, transitions)
    state_count = table.shape[1]
    states = (*(names if len(names) else map(str, range(state_count))), "start")
    if len(states) != state_count + 1 or len(set(states)) < len(states):
        raise InputError(
            f"Give {state_count} different names for the states, none of them 'start'.",
            code="invalid-state-names",
        )
    sources, targets = np.nonzero(table)
    constants, coefficients = np.log(table[sources, targets]), np.eye(state_count)[targets]
    outputs = np.empty((len(targets), 0))
    return Trellis(states, sources, targets, targets, outputs, constants, coefficients, state_count)


def _as_finite_llrs(llrs: ArrayLike, name: str) -> NDArray[Any]:
    """Validate LLRs, and replace ±∞ with ±`SATURATED_LLR`."""
    values = np.atleast_1d(as_real_array(llrs, name, None))
    if np.isfinite(values).all():
        return values
    require_llrs(values, name)
    return np.where(np.isinf(values), np.sign(values) * SATURATED_LLR, values)


def _append_prior_column(rows: NDArray[Any], prior: ArrayLike | None) -> NDArray[Any]:
    if prior is None:
        return rows
    llrs = _as_finite_llrs(prior, "prior")
    if llrs.shape[:-1] != rows.shape[:-2] or llrs.shape[-1] > rows.shape[-2]:
        raise InputError(
            f"`prior` has shape {llrs.shape}, and the frames have shape {rows.shape[:-1]}. "
            "Give a row of prior LLRs for each frame, with at most one for each step.",
            code="wrong-shape",
        )
    observations = np.zeros((*rows.shape[:-1], rows.shape[-1] + 1), np.result_type(rows, llrs))
    observations[..., :-1] = rows
    observations[..., : llrs.shape[-1], -1] = llrs
    return observations


def code_observations(code: Trellis, llrs: ArrayLike, prior: ArrayLike | None = None) -> NDArray[Any]:
    """Build observations from channel `llrs` (…, steps · n) and the inputs' `prior` LLRs (…, k or steps)."""
    require_trellis(code, "code")
    values, n = _as_finite_llrs(llrs, "llrs"), code.outputs.shape[1]
    if not n or values.shape[-1] % n:
        raise InputError(
            f"`llrs` has shape {values.shape}. Give {n} LLRs for each step, with 0 for a punctured bit.",
            code="wrong-shape",
        )
    return _append_prior_column(values.reshape(*values.shape[:-1], values.shape[-1] // n, n), prior)


def isi_observations(samples: ArrayLike, variance: float, prior: ArrayLike | None = None) -> NDArray[Any]:
    """Build observations from `samples` (…, steps), the noise's σ² and the `prior` LLRs (…, k or steps)."""
    variance = as_real_number(variance, "variance")
    if not 0 < variance < math.inf:
        raise InputError(
            f"The noise `variance` must be finite and above 0, got {variance:g}.",
            code="variance-out-of-range",
        )
    values = np.atleast_1d(as_real_array(samples, "samples", None))
    require_finite(values, "samples")
    return _append_prior_column(np.stack([values, np.ones_like(values)], axis=-1) / variance, prior)


def compute_state_metrics(trellis: Trellis, metrics: Table, maximize: bool, backward: bool = False) -> Table:
    """Compute α, or β if `backward`, from the branch `metrics`, as unnormalized logarithms.

    The result has shape (steps + 1, states), and row t lies between steps t − 1 and t.
    """
    if backward:
        branches_by_state, neighbors, direction = trellis.outgoing_branches, trellis.targets, -1
        end_metrics, start_metrics = trellis.boundary_metrics
    else:
        branches_by_state, neighbors, direction = trellis.incoming_branches, trellis.sources, 1
        start_metrics, end_metrics = trellis.boundary_metrics
    connections = [(neighbors[branches].tolist(), branches) for branches in branches_by_state]
    rows = [start_metrics.tolist()]
    for gamma in metrics[::direction].tolist():
        row = [
            compute_state_metric(rows[-1], gamma, states, branches, maximize) if branches else -math.inf
            for states, branches in connections
        ]
        rows.append(row)
    if max(rows[-1] + end_metrics) == -math.inf:
        raise ImpossibleEvidenceError
    return np.array(rows[::direction])


class BestPath(NamedTuple):
    """The result of `viterbi`. Steps include the tail."""

    inputs: Indices  # (steps)
    states: Indices  # (steps + 1)
    branches: Indices  # (steps)
    metric: float  # the path's Σ γ
    metrics: Table  # γ (steps, branches)
    forward: Table  # (steps + 1, states): the best Σ γ of a path into each state, or −∞
    survivors: Indices  # (steps, states): the branch kept into the state at t + 1, or −1 if no path enters


def viterbi(trellis: Trellis, observations: ArrayLike) -> BestPath:
    """Find the best path (Viterbi, 1967). A tie goes to the branch or final state with the lower index."""
    require_trellis(trellis)
    metrics = trellis.compute_branch_metrics(observations)
    forward = compute_state_metrics(trellis, metrics, maximize=True)
    survivors = np.full(forward[1:].shape, -1)
    for t, state in np.argwhere(forward[1:] > -np.inf):
        incoming = trellis.incoming_branches[state]
        index = select_survivor(forward[t], metrics[t], trellis.sources[incoming], incoming)
        survivors[t, state] = incoming[int(index)]
    states, branches = np.empty(len(forward), np.intp), np.empty(len(metrics), np.intp)
    states[-1] = np.argmax(forward[-1] + trellis.boundary_metrics.final)
    for t in reversed(range(len(metrics))):
        branches[t] = survivors[t, states[t + 1]]
        states[t] = trellis.sources[branches[t]]
    path_metric = float(forward[-1, states[-1]])
    return BestPath(trellis.inputs[branches], states, branches, path_metric, metrics, forward, survivors)


class TrellisPosterior(NamedTuple):
    """The result of `bcjr`. Steps include the tail. If `maximize`, each sum over paths is a maximum."""

    trellis: Trellis
    maximize: bool
    log_z: float  # ⊕ of Σ γ over all paths
    metrics: Table  # γ (steps, branches)
    forward: Table  # α (steps + 1, states)
    backward: Table  # β (steps + 1, states)
    branch_log_weights: Table  # α + γ + β (steps, branches)

    def compute_label_llrs(self, labels: NDArray[Any]) -> Table:
        """Compute the LLR at each step of the bit that `labels` gives each branch. A forced bit gets ±∞."""
        zero_branches, one_branches = (np.flatnonzero(labels == bit).tolist() for bit in (0, 1))
        if not zero_branches or not one_branches or len(zero_branches) + len(one_branches) < len(labels):
            raise InputError("Only a bit has an LLR. Use the states' probabilities.", code="not-binary")
        llrs = [
            combine_metrics(row, zero_branches, self.maximize)
            - combine_metrics(row, one_branches, self.maximize)
            for row in self.branch_log_weights.tolist()
        ]
        return np.array(llrs)

    @property
    def llrs(self) -> Table:
        """The inputs' posterior LLRs (steps), priors included."""
        return self.compute_label_llrs(self.trellis.inputs)

    @property
    def output_llrs(self) -> Table:
        """The code bits' posterior LLRs (steps, n), their own observations included."""
        if self.trellis.outputs.dtype != np.uint8:
            raise InputError("Only a code has output bits.", code="not-a-convolutional-code")
        return np.column_stack([self.compute_label_llrs(labels) for labels in self.trellis.outputs.T])

    @property
    def probabilities(self) -> Table:
        """The states' posteriors (steps + 1, states). If `maximize`, these are normalized max-marginals."""
        weights = np.exp(self.forward + self.backward - self.log_z)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def bcjr(trellis: Trellis, observations: ArrayLike, maximize: bool = False) -> TrellisPosterior:
    """Compute the posteriors (Bahl, Cocke, Jelinek and Raviv, 1974). `maximize` selects max-log BCJR."""
    require_trellis(trellis)
    metrics = trellis.compute_branch_metrics(observations)
    forward = compute_state_metrics(trellis, metrics, maximize)
    backward = compute_state_metrics(trellis, metrics, maximize, backward=True)
    branch_log_weights = forward[:-1, trellis.sources] + metrics + backward[1:, trellis.targets]
    log_z = float(backward[0, trellis.start_state])
    return TrellisPosterior(trellis, maximize, log_z, metrics, forward, backward, branch_log_weights)


def as_factor_graph(trellis: Trellis, observations: ArrayLike) -> FactorGraph:
    """Build the chain of factors f_t(s_{t−1}, u_t, s_t) = e^γ, with the known end states as evidence."""
    require_trellis(trellis)
    metrics = trellis.compute_branch_metrics(observations)
    if np.abs(metrics[np.isfinite(metrics)]).max(initial=0) > 700:
        raise InputError(
            "A table cannot hold e^γ for a branch metric past ±700. Use weaker observations.",
            code="metric-out-of-range",
        )
    state_count, input_count = len(trellis.states), int(trellis.inputs.max()) + 1
    variables: dict[str, Sequence[object]] = {"s0": trellis.states}
    factors = {}
    for t, gamma in enumerate(metrics, 1):
        table = np.zeros((state_count, input_count, state_count))
        table[trellis.sources, trellis.inputs, trellis.targets] = np.exp(gamma)
        variables |= {f"u{t}": range(input_count), f"s{t}": trellis.states}
        factors[f"f{t}"] = Factor([f"s{t - 1}", f"u{t}", f"s{t}"], table)
    known_states = ["s0", f"s{len(metrics)}"] if trellis.terminated else ["s0"]
    return FactorGraph(variables, factors, dict.fromkeys(known_states, trellis.states[trellis.start_state]))
