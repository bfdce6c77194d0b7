"""Decoding one frame of a parity-check code, a message at a time. Each message is one LLR, ln p(0)/p(1)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from ..common.validation import as_finite_array, as_real_array, require_llrs, require_shape
from ..engine.bp.derivation import ZERO, DecimalVector, Operand
from ..engine.bp.llr import LlrDerivation, build_llr_derivation, llr_to_probabilities
from ..engine.bp.parity import apply_min_sum_rule, apply_tanh_rule
from ..engine.bp.schedules import ScheduleResult
from ..engine.bp.stepping import MessageMap, Trace
from ..engine.graphs.discrete import DirectedEdge, Factor, FactorGraph
from .codes import Bits, ParityCode, require_code
from .ldpc import Decoder

MAX_CHECK_LLR = 700  # on the magnitude of a check's message: e^−700 is still a normal float
MAX_ENUMERATED_BITS = 12  # information bits, for `compute_exact_llrs`

PartialWord = Sequence[int | None]  # None is an erased or undecided bit


def decimals(values: Iterable[float]) -> DecimalVector:
    """Convert floats to decimals by their shortest representation, so that 0.1 + 0.2 − 0.3 is exactly 0."""
    array = as_real_array(list(values), "values")
    require_shape(array, "values", ("count",))
    require_llrs(array, "values")
    return _convert_to_decimals(array.tolist())


def _convert_to_decimals(values: Iterable[float]) -> DecimalVector:
    return tuple([Decimal(repr(float(value))) for value in values])


@lru_cache(maxsize=64)
def compute_check_messages(incoming: DecimalVector, decoder: Decoder) -> DecimalVector:
    """Compute a check's outgoing LLR on every edge, in one pass over its `incoming` LLRs.

    >>> round(float(compute_check_messages(decimals([50, 50, -1]), Decoder())[2]), 3)
    49.307
    """
    if decoder.rule == "min-sum":
        exact_outgoing = list(incoming)
        scale, offset = _convert_to_decimals((decoder.scale, decoder.offset))
        apply_min_sum_rule(exact_outgoing, incoming, Decimal(MAX_CHECK_LLR), scale, offset)
        return tuple(exact_outgoing)
    outgoing = [0.0] * len(incoming)
    scratch = [outgoing.copy() for _ in range(3)]
    apply_tanh_rule(outgoing, list(map(float, incoming)), float(MAX_CHECK_LLR), scratch)
    return _convert_to_decimals(outgoing)


def decide_bit(llr: Decimal | float) -> int | None:
    """Return the hard decision, or `None` for an LLR of zero."""
    return int(llr < 0) if llr else None


def compute_partial_syndrome(code: ParityCode, word: PartialWord) -> list[int | None]:
    """Return each check's sum modulo 2, or `None` if one of its bits is unknown."""
    syndrome = code.compute_syndrome([bit or 0 for bit in word]).tolist()
    return [
        None if any(word[bit] is None for bit in check) else parity
        for check, parity in zip(code.checks, syndrome, strict=True)
    ]


def is_codeword(code: ParityCode, word: PartialWord) -> bool:
    """Return whether every bit is known and every check is satisfied."""
    return None not in word and not code.compute_syndrome(np.array(word)).any()


def compute_exact_llrs(code: ParityCode, channel_llrs: Sequence[Decimal]) -> DecimalVector:
    """Compute each bit's posterior LLR by enumerating all 2^k codewords. Return () if none is possible."""
    codewords, llrs = _enumerate_codewords(code), np.array(channel_llrs, float)
    log_weights = -np.logaddexp(0, np.where(codewords, llrs, -llrs)).sum(axis=1, keepdims=True)
    if np.isneginf(log_weights).all():
        return ()
    log_zero, log_one = (
        np.logaddexp.reduce(np.where(codewords == bit, log_weights, -np.inf)) for bit in (0, 1)
    )
    return decimals((log_zero - log_one).round(10))


@lru_cache(maxsize=16)
def _enumerate_codewords(code: ParityCode) -> Bits:
    return code.encode(list(product((0, 1), repeat=code.k))) if code.k else np.zeros((1, code.n), np.uint8)


@dataclass(frozen=True, eq=False)
class Decoding:
    """A `MessagePassingAlgorithm` on the bits x1, x2, … and the checks c1, c2, …. An unsent message is 0.

    Attributes:
        code: The parity-check code.
        channel: The channel LLR of each bit.
        decoder: The check rule, the schedule and the stopping criteria.

    >>> decoding = Decoding(ParityCode.of_matrix([[1, 1, 1]]), decimals([2, -3, 0.5]), Decoder("min-sum"))
    >>> [float(llr) for llr in decoding.posteriors(decoding.run().trace.latest)]
    [1.5, -2.5, -1.5]
    """

    code: ParityCode
    channel: DecimalVector
    decoder: Decoder

    def __post_init__(self) -> None:
        require_code(self.code)
        llrs = as_finite_array(self.channel, "channel")
        require_shape(llrs, "channel", (self.code.n,), "Give one finite LLR for each bit.")
        if not all(isinstance(llr, Decimal) for llr in self.channel):
            object.__setattr__(self, "channel", _convert_to_decimals(llrs.tolist()))

    @cached_property
    def llr_by_bit(self) -> dict[str, Decimal]:
        """The channel LLR of each bit, by name."""
        return {f"x{number}": llr for number, llr in enumerate(self.channel, 1)}

    @cached_property
    def bits_by_check(self) -> dict[str, list[str]]:
        """The names of each check's bits, by the check's name."""
        return {
            f"c{number}": [f"x{bit + 1}" for bit in check] for number, check in enumerate(self.code.checks, 1)
        }

    @cached_property
    def graph(self) -> FactorGraph:
        """The equivalent graph of table factors. Decoding does not use it."""
        factors = {
            f"g{name[1:]}": Factor([name], list(map(float, llr_to_probabilities(llr))))
            for name, llr in self.llr_by_bit.items()
        }
        for name, bits in self.bits_by_check.items():
            parities = np.indices((2,) * len(bits), np.int8).sum(axis=0) % 2
            factors[name] = Factor(bits, 1 - parities)
        return FactorGraph(dict.fromkeys(self.llr_by_bit, "01"), factors)

    @cached_property
    def incoming_edges(self) -> dict[str, list[DirectedEdge]]:
        """The edges into each bit and each check."""
        edges: dict[str, list[DirectedEdge]] = {name: [] for name in (*self.llr_by_bit, *self.bits_by_check)}
        for check, bits in self.bits_by_check.items():
            for bit in bits:
                edges[check].append(DirectedEdge(bit, check))
                edges[bit].append(DirectedEdge(check, bit))
        return edges

    @cached_property
    def directed_edges(self) -> list[DirectedEdge]:
        """The edges of one iteration, in the order of the decoder's schedule."""
        checks = list(self.bits_by_check)
        layers = [[check] for check in checks] if self.decoder.schedule == "layered" else [checks]
        edges: list[DirectedEdge] = []
        for layer in layers:
            bit_to_check_edges = [*self.incoming_edges[check] for check in layer]
            edges += sorted(bit_to_check_edges, key=lambda edge: int(edge.sender[1:]))
            edges += [edge.reverse for edge in bit_to_check_edges]
        return edges

    def get_input_edges(self, edge: DirectedEdge) -> list[DirectedEdge]:
        """Return the edges whose messages the message on `edge` depends on."""
        return [other for other in self.incoming_edges[edge.sender] if other.sender != edge.recipient]

    def count_operations(self, edge: DirectedEdge) -> int:
        """Estimate the cost of the message on `edge` as its sender's degree."""
        return len(self.incoming_edges[edge.sender])

    def compute_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        """Compute the next LLR on `edge`, as a vector of one entry."""
        sender, recipient = edge
        if sender in self.llr_by_bit:
            return (sum(_get_llrs(messages, self.get_input_edges(edge)), self.llr_by_bit[sender]),)
        outgoing = compute_check_messages(_get_llrs(messages, self.incoming_edges[sender]), self.decoder)
        return (outgoing[self.bits_by_check[sender].index(recipient)],)

    def compute_posterior_llr(self, messages: MessageMap, bit: str) -> Decimal:
        """Add the channel LLR of `bit` to all its incoming messages."""
        return sum(_get_llrs(messages, self.incoming_edges[bit]), self.llr_by_bit[bit])

    def posteriors(self, messages: MessageMap) -> DecimalVector:
        """Compute the posterior LLR of every bit."""
        return tuple([self.compute_posterior_llr(messages, bit) for bit in self.llr_by_bit])

    def compute_belief(self, messages: MessageMap, variable: str) -> DecimalVector:
        """Compute the posterior probabilities of 0 and 1 for the bit `variable`."""
        return llr_to_probabilities(self.compute_posterior_llr(messages, variable))

    def has_all_messages(self, messages: MessageMap, variable: str) -> bool:
        """Return whether every check of the bit `variable` has sent it a message."""
        return all(edge in messages for edge in self.incoming_edges[variable])

    def explain_message(self, messages: MessageMap, edge: DirectedEdge) -> LlrDerivation:
        """Return the derivation of the next message on `edge`."""
        is_from_bit = edge.sender in self.llr_by_bit
        bit = edge.sender if is_from_bit else edge.recipient
        result = Operand("message", edge, (bit,), self.compute_message(messages, edge))
        operands = self._build_operands(messages, edge.sender, self.get_input_edges(edge))
        if is_from_bit:
            return build_llr_derivation(result, operands)
        return replace(
            build_llr_derivation(result, operands, self.decoder.rule),
            min_sum_correction=(self.decoder.scale, self.decoder.offset),
            is_clipped=all(abs(operand.values[0]) > MAX_CHECK_LLR - 10 for operand in operands),
        )

    def explain_belief(self, messages: MessageMap, variable: str) -> LlrDerivation:
        """Return the derivation of the posterior LLR of the bit `variable`."""
        result = Operand(
            "belief", (variable,), (variable,), (self.compute_posterior_llr(messages, variable),)
        )
        operands = self._build_operands(messages, variable, self.incoming_edges[variable])
        return build_llr_derivation(result, operands)

    def _build_operands(
        self, messages: MessageMap, node: str, edges: Sequence[DirectedEdge]
    ) -> list[Operand]:
        """Return the channel LLR, if `node` is a bit, followed by the messages on `edges`."""
        is_bit = node in self.llr_by_bit
        operands = [Operand("evidence", (node,), (node,), (self.llr_by_bit[node],))] if is_bit else []
        for edge, llr in zip(edges, _get_llrs(messages, edges), strict=True):
            operands.append(Operand("message", edge, (node if is_bit else edge.sender,), (llr,)))
        return operands

    def run(self) -> ScheduleResult:
        """Run as many whole iterations as the decoder and the limits of a `Trace` allow.

        The status is "converged" if the final hard decisions are a codeword.
        """
        trace, iteration_ends, is_valid = Trace(self), list[int](), False
        trace.require_within_limits(self.directed_edges)
        while len(iteration_ends) < self.decoder.iterations and trace.fits_limits(self.directed_edges):
            for edge in self.directed_edges:
                trace.send_message(edge)
            iteration_ends.append(len(trace.moves))
            is_valid = is_codeword(self.code, [decide_bit(llr) for llr in self.posteriors(trace.latest)])
            if is_valid and self.decoder.stop:
                break
        return ScheduleResult(trace, "converged" if is_valid else "out of iterations", tuple(iteration_ends))


def _get_llrs(messages: MessageMap, edges: Sequence[DirectedEdge]) -> DecimalVector:
    return tuple([messages.get(edge, (ZERO,))[0] for edge in edges])
