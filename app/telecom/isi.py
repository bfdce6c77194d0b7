"""Equalizers for BPSK over a channel with real taps, and the link that simulates them."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError, TooLargeError, require_known_name
from ..common.validation import as_integer, as_real_number, require_type
from ..engine.flooding.binary import flood_bits
from .channels import compute_noise_variance, generate_random_bits, modulate_bpsk
from .isi_frames import IsiFrames, compute_noiseless_samples
from .link.monte_carlo import BATCH_BITS
from .trellis import isi_channel
from .trellis_bulk import decode

EqualizerMethod = Literal["viterbi", "bcjr", "lmmse", "bp", "pairwise-bp"]

DEFAULT_EQUALIZER_ITERATIONS = 20
MAX_FRAME_SYMBOLS = 100_000
MAX_FRAME_ENTRIES = 2**22  # branches of a frame's trellis, or entries of its sample factors
BATCH_OPERATIONS = 2**23  # the target number of multiplications in a batch


@dataclass(frozen=True)
class Equalizer:
    """An equalization algorithm and its settings.

    Attributes:
        method: `bp` floods a graph with a factor for each sample, and `pairwise-bp` floods Ungerboeck's.
        iterations: The flooding iterations of those two methods.
        damping: The fraction of its previous value that a message keeps, in those two methods.

    >>> frames = IsiFrames([1, 0.8, 0.5], 0.1, [[0.3, 0.7, 1.3, 2.3, 2.3]])
    >>> Equalizer("viterbi").bits(frames).tolist()
    [[1, 0, 0]]
    """

    method: EqualizerMethod = "bcjr"
    iterations: int = DEFAULT_EQUALIZER_ITERATIONS
    damping: float = 0.0

    def __post_init__(self) -> None:
        require_known_name(self.method, get_args(EqualizerMethod), "equalizer")
        object.__setattr__(self, "iterations", as_integer(self.iterations, "iterations", minimum=1))
        if not 0 <= as_real_number(self.damping, "damping") < 1:
            raise InputError(
                f"`damping` is {self.damping}, but damping lies in [0, 1).", code="damping-out-of-range"
            )
        if not self.is_iterative and (self.iterations, self.damping) != (DEFAULT_EQUALIZER_ITERATIONS, 0):
            raise InputError(
                f"Iterations and damping apply to bp and pairwise-bp only. Omit them for {self.method}.",
                code="inapplicable-option",
            )

    @property
    def is_iterative(self) -> bool:
        """Whether `iterations` and `damping` apply."""
        return self.method in ("bp", "pairwise-bp")

    def estimate_operations(self, tap_count: int) -> int:
        """Estimate the multiplications for one symbol."""
        if self.is_iterative:
            table_size: int = 2**tap_count if self.method == "bp" else 4
            return self.iterations * tap_count * table_size
        return tap_count**2 if self.method == "lmmse" else 4 << tap_count

    def soft(self, frames: IsiFrames) -> NDArray[np.floating]:
        """Return soft outputs (frames, k), which are positive for the bit 0.

        They are symbol estimates for `lmmse`, ±1 for `viterbi`, and otherwise LLRs.
        """
        require_type(frames, IsiFrames, "frames", "Build one with IsiFrames(taps, variance, samples).")
        if self.method == "viterbi" or self.method == "bcjr":
            result = decode(frames.trellis, frames.observations, self.method)
            outputs = 1.0 - 2.0 * result.bits if result.llrs is None else result.llrs
            return outputs[:, : frames.k]
        if self.method == "lmmse":
            return frames.estimate_lmmse()
        groups = frames.build_sample_factors() if self.method == "bp" else frames.build_pairwise_factors()
        llrs = flood_bits(len(frames.samples) * frames.k, list(groups), self.iterations, self.damping)
        return llrs.reshape(-1, frames.k)

    def bits(self, frames: IsiFrames) -> NDArray[np.uint8]:
        """Return hard decisions (frames, k)."""
        return (self.soft(frames) < 0).view(np.uint8)


@dataclass(frozen=True)
class IsiLink:
    """A `SimulatedLink` for uncoded frames of `k` bits, with known symbols of +1 before and after each.

    Eb is the energy received from one symbol, Σ h², so σ² = Σ h² / (2 Eb/N0) and the scale of the taps does
    not matter. The known symbols' energy is not counted.
    """

    taps: tuple[float, ...]
    equalizer: Equalizer = Equalizer()
    k: int = 1000

    def __post_init__(self) -> None:
        branch_count = len(isi_channel(self.taps).sources)
        max_symbols = MAX_FRAME_SYMBOLS
        if self.equalizer.method in ("viterbi", "bcjr", "bp"):  # their memory is exponential in the taps
            max_symbols = min(max_symbols, MAX_FRAME_ENTRIES // branch_count)
        if not 1 <= self.k <= max_symbols:
            raise TooLargeError(
                f"With these taps and this equalizer, a frame has 1 to {max_symbols:,} symbols, "
                f"got {self.k:,}.",
                code="frame-length-out-of-range",
            )

    @property
    def n(self) -> int:
        """The number of transmitted bits in a frame."""
        return self.k

    @property
    def operations_per_frame(self) -> int:
        """The approximate number of multiplications for one frame."""
        return (self.k + len(self.taps) - 1) * self.equalizer.estimate_operations(len(self.taps))

    @property
    def batch_size(self) -> int:
        """The number of frames in a batch: if possible a multiple of the trellis kernels' 32 lanes."""
        frame_count = max(1, min(BATCH_OPERATIONS // self.operations_per_frame, BATCH_BITS // 2 // self.k))
        return frame_count if frame_count < 32 else frame_count - frame_count % 32

    def transmit_bits(self, bits: NDArray[np.uint8], ebn0_db: float, rng: np.random.Generator) -> IsiFrames:
        """Send `bits` (frames, k) through the channel, with its taps scaled to unit energy."""
        taps, variance = np.divide(self.taps, math.hypot(*self.taps)), compute_noise_variance(ebn0_db, 1)
        noiseless = compute_noiseless_samples(taps, modulate_bpsk(bits).astype(np.float64), terminated=True)
        noise = math.sqrt(variance) * rng.standard_normal(noiseless.shape)
        return IsiFrames(taps, variance, noiseless + noise)

    def simulate_errors(self, point: float, frame_count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Simulate random frames at an Eb/N0 of `point` dB, and return each frame's bit error count."""
        bits = generate_random_bits((frame_count, self.k), rng)
        decisions = self.equalizer.bits(self.transmit_bits(bits, point, rng))
        return np.asarray(np.count_nonzero(decisions != bits, axis=1))
