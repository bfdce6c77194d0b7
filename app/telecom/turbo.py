"""Iterative receivers of two trellises joined by an interleaver: the turbo code, and turbo equalization.

Either receiver has two soft-input soft-output (SISO) stages that share some bits. A stage takes prior LLRs of
those bits, runs BCJR, and returns the extrinsic LLRs. Outside a stage, bits are in their natural order. An
LLR is ln p(0)/p(1).

>>> code = TurboCode(random_interleaver(40))
>>> llrs = 2.0 - 4.0 * code.encode([[1, 0, 1, 1] * 10])
>>> llrs[0, :3] *= -1
>>> (TurboDecoder().decode(code, llrs)[0, :4] < 0).tolist()
[True, False, True, True]
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, override

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError
from ..common.validation import (
    as_bit_array,
    as_integer,
    as_real_array,
    as_real_number,
    require_llrs,
    require_shape,
    require_type,
)
from .channels import compute_noise_variance, generate_random_bits, simulate_channel_llrs
from .codes import Bits
from .interleavers import Interleaver, random_interleaver
from .trellis import (
    SATURATED_LLR,
    Trellis,
    code_observations,
    convolutional_code,
    isi_channel,
    isi_observations,
)
from .trellis_bulk import decode, encode

Llrs = NDArray[np.float32]
SisoAlgorithm = Literal["bcjr", "max-log"]

# Below SATURATED_LLR, so that a bit which the trellis forces keeps its sign when its prior is subtracted.
MAX_PRIOR_LLR = SATURATED_LLR / 10
FRAMES_PER_BLOCK = 32  # the lanes of the BCJR kernel


class SisoOutput(NamedTuple):
    """The LLRs that a stage returns."""

    extrinsic: Llrs  # of the shared bits (frames, shared)
    posterior: Llrs | None  # of the information bits (frames, k); None for an equalizer


# It takes prior LLRs (frames, shared). A stage that holds one frame accepts many rows of priors for it.
SisoStage = Callable[[Llrs], SisoOutput]


class ReceivedFrames(NamedTuple):
    """The transmitted bits of some frames, and the two stages that hold their channel observations."""

    message: Bits
    shared_bits: Bits
    stages: Sequence[SisoStage]

    def count_bit_errors(self, posterior: Llrs) -> NDArray[np.intp]:
        """Count the information bits of each frame that the LLRs `posterior` (frames, k) decide wrongly."""
        return np.asarray(((posterior < 0) != self.message).sum(axis=1, dtype=np.intp))


class TurboCode:
    """Two terminated recursive systematic encoders in parallel (Berrou, Glavieux and Thitimajshima, 1993).

    A codeword has the first encoder's (systematic, parity) pairs, including its tail; then the second
    encoder's parity bits; and last the inputs of the second encoder's tail.

    Args:
        interleaver: Permutes the message for the second encoder. Its size is k.
        generators: The feedback and the feed-forward polynomial, in octal.
    """

    def __init__(self, interleaver: Interleaver, generators: Sequence[str] = ("13", "15")) -> None:
        require_type(
            interleaver, Interleaver, "interleaver", "Build one with random_interleaver or qpp_interleaver."
        )
        self.interleaver = interleaver
        self.component_code = convolutional_code(generators, recursive=True)
        if len(generators) != 2 or not self.component_code.tail_length:
            raise InputError(
                "A turbo code has two generators, such as 13 and 15. The first is the feedback, and is "
                f"not 1. Got {', '.join(generators)}.",
                code="invalid-turbo-generators",
            )
        self.k = len(interleaver)
        self.n = 3 * self.k + 4 * self.component_code.tail_length

    def encode(self, bits: ArrayLike) -> Bits:
        """Encode information `bits` (frames, k) as codewords (frames, n)."""
        bits = as_bit_array(bits, "bits")
        require_shape(bits, "bits", ("frames", self.k), f"Give rows of {self.k} bits.")
        second = encode(self.component_code, self.interleaver.interleave(bits))
        frame_count, step_count, _ = second.shape
        first = encode(self.component_code, bits).reshape(frame_count, 2 * step_count)
        return np.hstack([first, second[:, :, 1], second[:, self.k :, 0]])

    def build_stages(self, llrs: ArrayLike, rule: SisoAlgorithm) -> tuple[SisoStage, SisoStage]:
        """Build the two component decoders for the channel `llrs` (frames, n)."""
        values = as_real_array(llrs, "llrs", np.float32)
        require_shape(values, "llrs", ("frames", self.n), f"Give rows of {self.n} LLRs.")
        require_llrs(values, "llrs")
        values = values.clip(-SATURATED_LLR, SATURATED_LLR)
        step_count = self.k + self.component_code.tail_length
        first_llrs, second_parity, second_tail = np.split(values, [2 * step_count, 3 * step_count], axis=1)
        systematic = first_llrs[:, : 2 * self.k : 2].copy()
        first_observations = code_observations(self.component_code, first_llrs)
        second_observations = np.stack([np.hstack([systematic, second_tail]), second_parity], axis=-1)

        def compute_extrinsic(intrinsic: Llrs, observations: Llrs) -> Llrs:
            """Run BCJR with `intrinsic`, the systematic LLRs plus the priors, as the systematic column."""
            rows = np.broadcast_to(observations, (len(intrinsic), step_count, 2)).copy()
            rows[:, : self.k, 0] = intrinsic
            return _compute_input_llrs(self.component_code, rows, rule)[:, : self.k] - intrinsic

        def run_first_decoder(prior: Llrs) -> SisoOutput:
            intrinsic = systematic + prior
            extrinsic = compute_extrinsic(intrinsic, first_observations)
            return SisoOutput(extrinsic, intrinsic + extrinsic)

        def run_second_decoder(prior: Llrs) -> SisoOutput:
            intrinsic = systematic + prior
            interleaved = compute_extrinsic(self.interleaver.interleave(intrinsic), second_observations)
            extrinsic = self.interleaver.deinterleave(interleaved)
            return SisoOutput(extrinsic, intrinsic + extrinsic)

        return run_first_decoder, run_second_decoder


def _compute_input_llrs(trellis: Trellis, observations: Llrs, rule: SisoAlgorithm) -> Llrs:
    return np.asarray(decode(trellis, observations, rule).llrs)


@dataclass(frozen=True)
class TurboDecoder:
    """The settings of an iterative receiver.

    Attributes:
        rule: The algorithm of each stage.
        iterations: The number of times that each stage runs.
        scale: Multiplies the extrinsic LLRs that go to the other stage.
    """

    rule: SisoAlgorithm = "bcjr"
    iterations: int = 8
    scale: float = 1.0

    def __post_init__(self) -> None:
        if self.rule not in ("bcjr", "max-log"):
            raise InputError(
                f"The decoder is bcjr or max-log, since its stages must give LLRs. Got {self.rule!r}.",
                code="unknown-name",
            )
        object.__setattr__(self, "iterations", as_integer(self.iterations, "iterations", minimum=1))
        if not 0 < as_real_number(self.scale, "scale") <= 1:
            raise InputError(f"`scale` must be in (0, 1], got {self.scale}.", code="scale-out-of-range")

    def iter_half_iterations(
        self, stages: Sequence[SisoStage], shape: tuple[int, ...]
    ) -> Iterator[SisoOutput]:
        """Run the `stages` in turn, from zero priors of `shape` (frames, shared), and yield each output."""
        prior = np.zeros(shape, np.float32)
        for _ in range(self.iterations):
            for stage in stages:
                output = stage(prior)
                yield output
                prior = (np.float32(self.scale) * output.extrinsic).clip(-MAX_PRIOR_LLR, MAX_PRIOR_LLR)

    def compute_posterior_llrs(self, stages: Sequence[SisoStage], shape: tuple[int, ...]) -> Llrs:
        """Return the information bits' LLRs (frames, k) after the last iteration."""
        (last_output,) = deque(self.iter_half_iterations(stages, shape), maxlen=1)
        return np.asarray(last_output.posterior)

    def decode(self, code: TurboCode, llrs: ArrayLike) -> Llrs:
        """Decode channel `llrs` (frames, n), with 0 for a punctured bit, to posterior LLRs (frames, k)."""
        require_type(code, TurboCode, "code", "Build one with TurboCode(interleaver).")
        values = as_real_array(llrs, "llrs", np.float32)
        return self.compute_posterior_llrs(code.build_stages(values, self.rule), (len(values), code.k))


class IterativeLink(ABC):
    """A `SimulatedLink` whose receiver has two SISO stages."""

    decoder: TurboDecoder
    k: int
    n: int

    @property
    def batch_size(self) -> int:
        """The number of frames in a batch."""
        return FRAMES_PER_BLOCK * max(1, 2**14 // (self.n * self.decoder.iterations))

    @abstractmethod
    def transmit_frames(self, point: float, frame_count: int, rng: np.random.Generator) -> ReceivedFrames:
        """Send random messages at an Eb/N0 of `point` dB. The rate k/n counts the tail bits."""

    def simulate_errors(self, point: float, frame_count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Simulate random frames at an Eb/N0 of `point` dB, and return each frame's bit error count."""
        frames = self.transmit_frames(point, frame_count, rng)
        posterior = self.decoder.compute_posterior_llrs(frames.stages, frames.shared_bits.shape)
        return frames.count_bit_errors(posterior)


class TurboLink(IterativeLink):
    """A turbo code, sent as BPSK over AWGN. Its stages share the information bits."""

    def __init__(self, code: TurboCode, decoder: TurboDecoder | None = None) -> None:
        self.code, self.decoder = code, decoder or TurboDecoder()
        self.k, self.n = code.k, code.n

    @override
    def transmit_frames(self, point: float, frame_count: int, rng: np.random.Generator) -> ReceivedFrames:
        messages = generate_random_bits((frame_count, self.k), rng)
        llrs = simulate_channel_llrs("awgn", self.code.encode(messages), point, self.k / self.n, rng)
        return ReceivedFrames(messages, messages, self.code.build_stages(llrs, self.decoder.rule))


class TurboEqualizationLink(IterativeLink):
    """A convolutional code, a random interleaver and an ISI channel. Its stages share the code bits.

    The equalizer runs first. Eb is measured at the receiver, so the scale of the taps does not matter.
    """

    def __init__(
        self, code: Trellis, taps: ArrayLike, k: int, decoder: TurboDecoder | None = None, seed: int = 0
    ) -> None:
        if code.outputs.dtype != np.uint8:
            raise InputError(
                "Turbo equalization needs a convolutional code. Build `code` with convolutional_code.",
                code="not-a-convolutional-code",
            )
        if k < 1:
            raise InputError(
                f"Turbo equalization needs 1 or more information bits, but `k` is {k}.",
                code="frame-length-out-of-range",
            )
        gains = as_real_array(taps, "taps")
        isi_channel(gains)  # validates the taps before they are divided by their norm
        self.code, self.channel = code, isi_channel(gains / math.hypot(*gains))
        self.k, self.n = k, (k + code.tail_length) * code.outputs.shape[1]
        self.interleaver, self.decoder = random_interleaver(self.n, seed), decoder or TurboDecoder()

    @override
    def transmit_frames(self, point: float, frame_count: int, rng: np.random.Generator) -> ReceivedFrames:
        messages = generate_random_bits((frame_count, self.k), rng)
        codewords = encode(self.code, messages).reshape(frame_count, self.n)
        variance = compute_noise_variance(point, self.k / self.n)
        samples = encode(self.channel, self.interleaver.interleave(codewords))[:, :, 0].astype(np.float32)
        samples += math.sqrt(variance) * rng.standard_normal(samples.shape, np.float32)
        return ReceivedFrames(messages, codewords, self.build_stages(samples, variance))

    def build_stages(self, samples: Llrs, variance: float) -> tuple[SisoStage, SisoStage]:
        """Build the equalizer for `samples` (frames, n), and the decoder, whose only input is its prior."""

        def run_equalizer(prior: Llrs) -> SisoOutput:
            interleaved_prior = self.interleaver.interleave(prior)
            rows = isi_observations(np.broadcast_to(samples, prior.shape), variance, interleaved_prior)
            extrinsic = _compute_input_llrs(self.channel, rows, self.decoder.rule) - interleaved_prior
            return SisoOutput(self.interleaver.deinterleave(extrinsic), None)

        def run_decoder(prior: Llrs) -> SisoOutput:
            result = decode(self.code, code_observations(self.code, prior), self.decoder.rule, outputs=True)
            extrinsic = np.asarray(result.output_llrs).reshape(prior.shape) - prior
            return SisoOutput(extrinsic, np.asarray(result.llrs)[:, : self.k])

        return run_equalizer, run_decoder
