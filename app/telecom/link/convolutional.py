"""The link for a convolutional code."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...common.errors import InputError
from ..channels import generate_random_bits, simulate_channel_llrs
from ..trellis import Trellis
from ..trellis_bulk import TrellisAlgorithm, decode, encode
from .monte_carlo import compute_batch_size

MAX_INFORMATION_BITS = 100_000


@dataclass(frozen=True)
class ConvolutionalLink:
    """A `SimulatedLink` for messages of `k` bits, sent as BPSK over AWGN. The rate counts the tail."""

    code: Trellis
    k: int = 1024
    decoder: TrellisAlgorithm = "viterbi"

    def __post_init__(self) -> None:
        if self.code.outputs.dtype != np.uint8:
            raise InputError(
                "This link needs a convolutional code. Build `code` with convolutional_code.",
                code="not-a-convolutional-code",
            )
        if not 1 <= self.k <= MAX_INFORMATION_BITS:
            raise InputError(
                f"A frame has 1 to {MAX_INFORMATION_BITS:,} information bits, got {self.k:,}.",
                code="frame-length-out-of-range",
            )

    @property
    def n(self) -> int:
        """The number of transmitted bits in a frame."""
        return (self.k + self.code.tail_length) * int(self.code.outputs.shape[1])

    @property
    def batch_size(self) -> int:
        """The number of frames in a batch. It decreases with the trellis's size, to the kernels' 32 lanes."""
        equivalent_bits = max(self.n, (self.k + self.code.tail_length) * len(self.code.states) // 32)
        return compute_batch_size(equivalent_bits) if equivalent_bits <= 2**13 else 32

    def simulate_errors(self, point: float, frame_count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Simulate random frames at an Eb/N0 of `point` dB, and return each frame's bit error count."""
        messages = generate_random_bits((frame_count, self.k), rng)
        llrs = simulate_channel_llrs("awgn", encode(self.code, messages), point, self.k / self.n, rng)
        decisions = decode(self.code, llrs, self.decoder).bits[:, : self.k]
        return np.asarray((decisions ^ messages).sum(axis=1, dtype=np.intp))
