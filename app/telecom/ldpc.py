"""Compiled decoding of many frames of a parity-check code, and the link that simulates it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError
from ..common.validation import as_integer, as_real_array, as_real_number, require_llrs, require_shape
from .channels import Channel, generate_random_bits, simulate_channel_llrs
from .codes import Bits, ParityCode, require_code
from .link.monte_carlo import compute_batch_size
lazy from .kernels import ldpc as kernels

# The kernels clip a check's message to this magnitude. e^−80 is still a normal float32.
MAX_MESSAGE_LLR = {"sum-product": 80.0, "min-sum": 1e6}
MAX_CHANNEL_LLR = 1e9  # replaces an infinite channel LLR


class LdpcDecodingResult(NamedTuple):
    """The result of `Decoder.decode`."""

    llrs: NDArray[np.float32]  # the posterior LLRs (frames, n)
    iterations: NDArray[np.int64]  # the number that each frame used
    valid: NDArray[np.bool_]  # whether each frame's hard decisions are a codeword

    @property
    def bits(self) -> Bits:
        """The hard decisions (frames, n)."""
        return np.signbit(self.llrs).view(np.uint8)


@dataclass(frozen=True)
class Decoder:
    """Belief propagation on a Tanner graph.

    Attributes:
        rule: The check rule. A min-sum message has the magnitude max(`scale` · minimum − `offset`, 0).
        schedule: `flooding` updates all the checks at once, and `layered` updates them one after another.
        iterations: The maximum number of iterations.
        scale: For normalized min-sum.
        offset: For offset min-sum.
        stop: Stop as soon as the syndrome is zero.

    >>> code = ParityCode.of_matrix([[1, 1, 1]])
    >>> Decoder("min-sum").decode(code, [[2.0, -3.0, 0.5]]).llrs.tolist()
    [[1.5, -2.5, -1.5]]
    """

    rule: Literal["sum-product", "min-sum"] = "sum-product"
    schedule: Literal["flooding", "layered"] = "flooding"
    iterations: int = 50
    scale: float = 1.0
    offset: float = 0.0
    stop: bool = True

    def __post_init__(self) -> None:
        if self.rule not in MAX_MESSAGE_LLR:
            raise InputError(
                f"`rule` must be sum-product or min-sum, got {self.rule!r}.", code="unknown-name"
            )
        if self.schedule not in ("flooding", "layered"):
            raise InputError(
                f"`schedule` must be flooding or layered, got {self.schedule!r}.", code="unknown-name"
            )
        as_integer(self.iterations, "iterations", minimum=1)
        if not 0 < as_real_number(self.scale, "scale") <= 1:
            raise InputError(f"`scale` must be in (0, 1], got {self.scale}.", code="scale-out-of-range")
        if not 0 <= as_real_number(self.offset, "offset") < MAX_CHANNEL_LLR:
            raise InputError(
                f"`offset` must be in [0, {MAX_CHANNEL_LLR:g}), got {self.offset}.",
                code="offset-out-of-range",
            )
        if self.rule != "min-sum" and (self.scale, self.offset) != (1, 0):
            raise InputError(
                f"A scale and an offset apply to min-sum only. Omit them for {self.rule}.",
                code="inapplicable-option",
            )

    def decode(self, code: ParityCode, llrs: ArrayLike) -> LdpcDecodingResult:
        """Decode channel `llrs` (frames, n), with L = ln p(0)/p(1) and 0 for an erased or punctured bit."""
        require_code(code)
        values = as_real_array(llrs, "llrs", np.float32)
        if values.shape[1:] != (code.n,):  # the cost of `require_shape` is measurable for a single frame
            require_shape(values, "llrs", ("frames", code.n), "Give n LLRs for each frame.")
        values = np.ascontiguousarray(values)
        if not kernels.is_within_bound(values, MAX_CHANNEL_LLR):
            require_llrs(values, "llrs")
            values = values.clip(-MAX_CHANNEL_LLR, MAX_CHANNEL_LLR)
        config = kernels.DecoderConfig(
            self.rule == "min-sum",
            self.schedule == "layered",
            MAX_MESSAGE_LLR[self.rule],
            float(self.scale),
            float(self.offset),
        )
        return LdpcDecodingResult(
            *kernels.decode_frames(code, values, config, int(self.iterations), bool(self.stop))
        )


@dataclass(frozen=True)
class LdpcLink:
    """A `SimulatedLink` for a parity-check code on a memoryless channel."""

    code: ParityCode
    decoder: Decoder = field(default_factory=Decoder)
    channel: Channel = "awgn"

    def __post_init__(self) -> None:
        if not self.code.k:
            raise InputError(
                "These checks allow only the word of all zeros, so the code carries no information.",
                code="zero-rate",
            )

    @property
    def n(self) -> int:
        """The number of transmitted bits in a frame."""
        return self.code.transmitted_bit_count

    @property
    def k(self) -> int:
        """The number of information bits in a frame."""
        return self.code.k

    @property
    def batch_size(self) -> int:
        """The number of frames in a batch."""
        return compute_batch_size(self.code.n)

    def simulate_errors(self, point: float, frame_count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Simulate random frames at the channel parameter `point`, and return each one's bit error count."""
        codewords = self.code.encode(generate_random_bits((frame_count, self.k), rng))
        llrs = simulate_channel_llrs(self.channel, codewords, point, self.code.rate, rng)
        llrs[:, list(self.code.punctured)] = 0
        errors = self.decoder.decode(self.code, llrs).bits ^ codewords
        failed_frames, error_counts = np.flatnonzero(errors.any(axis=1)), np.zeros(frame_count, np.intp)
        information_indices = self.code.systematic_form.information_indices
        error_counts[failed_frames] = errors[failed_frames][:, information_indices].sum(axis=1)
        return error_counts
