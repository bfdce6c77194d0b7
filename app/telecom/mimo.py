"""MIMO detector settings, and the uncoded and coded links that use a detector."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError, TooLargeError, require_known_name
from ..common.validation import as_integer, as_real_number
from ..engine.graphs.discrete import Table
from .channels import generate_random_bits
from .codes import Bits
from .interleavers import random_interleaver
from .ldpc import LdpcLink
from .mimo_channel import Received, simulate_rayleigh_channel
from .mimo_detectors import (
    GaussianMessages,
    exact_map,
    expectation_propagation,
    gaussian_bp,
    lmmse,
    require_enumerable,
    zero_forcing,
)
from .qam import Qam, build_bit_labels, demap, label_priors

DetectorMethod = Literal["map", "zf", "lmmse", "bp", "ep"]


class IterationDefaults(NamedTuple):
    """The default settings of an iterative detector."""

    iterations: int
    damping: float


MAX_ANTENNAS = 64
MAX_DETECTOR_ITERATIONS = 200
ITERATIVE_DEFAULTS = {"bp": IterationDefaults(20, 0.5), "ep": IterationDefaults(10, 0.9)}
BATCH_OPERATIONS = 2**26  # the target number of multiplications in a batch


@dataclass(frozen=True)
class Detector:
    """A MIMO detection algorithm and its settings.

    Attributes:
        method: Exact MAP, zero forcing, LMMSE, Gaussian belief propagation or expectation propagation.
        iterations: For `bp` and `ep`. `None` selects the method's default.
        damping: For `bp` and `ep`, the fraction of its previous value that a message keeps. `None` selects
            the method's default.
    """

    method: DetectorMethod = "ep"
    iterations: int | None = None
    damping: float | None = None

    def __post_init__(self) -> None:
        require_known_name(self.method, get_args(DetectorMethod), "detector")
        if self.method not in ITERATIVE_DEFAULTS and (self.iterations, self.damping) != (None, None):
            raise InputError(
                f"Iterations and damping apply to the detectors bp and ep only. Omit them for {self.method}.",
                code="inapplicable-option",
            )
        if self.iterations is not None:
            object.__setattr__(self, "iterations", as_integer(self.iterations, "iterations"))
        if self.damping is not None:
            object.__setattr__(self, "damping", as_real_number(self.damping, "damping"))
        if not 1 <= self.iteration_count <= MAX_DETECTOR_ITERATIONS:
            raise InputError(
                f"Use 1 to {MAX_DETECTOR_ITERATIONS} iterations, not {self.iteration_count}.",
                code="iterations-out-of-range",
            )
        if not 0 <= (self.damping or 0) < 1:
            raise InputError(
                f"Use a damping of 0 or more but below 1, not {self.damping}.", code="damping-out-of-range"
            )

    @property
    def iteration_count(self) -> int:
        """The number of iterations, with the default applied. It is 1 for a non-iterative method."""
        if self.iterations is not None:
            return self.iterations
        return ITERATIVE_DEFAULTS[self.method].iterations if self.method in ITERATIVE_DEFAULTS else 1

    def validate_dimensions(self, qam: Qam, tx: int, rx: int) -> None:
        """Raise an `InputError` if this method cannot detect `tx` symbols of `qam` with `rx` antennas."""
        if self.method == "map":
            require_enumerable(qam, tx)
        if self.method == "zf" and rx < tx:
            raise InputError(
                f"Zero forcing cannot separate {tx} symbols with fewer than {tx} receive antennas. "
                "Add some, or use another detector.",
                code="too-few-receive-antennas",
            )

    def iterates(self, qam: Qam, received: Received, priors: Table | None = None) -> list[Table]:
        """Return the result of `detect` after each iteration. This compiles nothing, and suits few uses."""
        if self.method == "map":
            return [exact_map(qam, received, priors)]
        iterates = self._iter_gaussian_messages(qam, received, priors, compiled=False)
        return [messages.evaluate_at_points(qam) for messages in iterates]

    def detect(self, qam: Qam, received: Received, priors: Table | None = None) -> Table:
        """Return extrinsic log-messages (uses, tx, points). Adding the log-`priors` gives the log-beliefs."""
        if self.method == "map":
            return exact_map(qam, received, priors)
        (messages,) = deque(self._iter_gaussian_messages(qam, received, priors, compiled=True), maxlen=1)
        return messages.evaluate_at_points(qam)

    def _iter_gaussian_messages(
        self, qam: Qam, received: Received, priors: Table | None, compiled: bool
    ) -> Iterator[GaussianMessages]:
        if self.method not in ITERATIVE_DEFAULTS:
            detect_linear = zero_forcing if self.method == "zf" else lmmse
            return iter([detect_linear(qam, received, priors, compiled)])
        damping = ITERATIVE_DEFAULTS[self.method].damping if self.damping is None else self.damping
        if self.method == "bp":
            return islice(gaussian_bp(qam, received, priors, damping), self.iteration_count)
        return islice(expectation_propagation(qam, received, priors, damping, compiled), self.iteration_count)


@dataclass(frozen=True)
class MimoLink:
    """A `SimulatedLink` for uncoded QAM over Rayleigh fading.

    A frame is one channel use, and a point is Nt·Es/N0 in dB. Each decision is the point of largest belief.
    """

    tx: int
    rx: int
    qam: Qam = field(default_factory=Qam)
    detector: Detector = field(default_factory=Detector)
    count_symbol_errors: bool = False  # instead of bit errors

    def __post_init__(self) -> None:
        for name, antenna_count in (("tx", self.tx), ("rx", self.rx)):
            if not 1 <= antenna_count <= MAX_ANTENNAS:
                raise TooLargeError(
                    f"Each end has 1 to {MAX_ANTENNAS} antennas, but `{name}` is {antenna_count}.",
                    code="antenna-count-out-of-range",
                )
        self.detector.validate_dimensions(self.qam, self.tx, self.rx)

    @property
    def n(self) -> int:
        """The number of bits in a channel use."""
        return self.tx * self.qam.bits_per_symbol

    @property
    def k(self) -> int:
        """The number of decisions counted in a channel use: symbols or bits."""
        return self.tx if self.count_symbol_errors else self.n

    @property
    def operations_per_frame(self) -> int:
        """The approximate number of multiplications in one channel use, with an exponential as ten."""
        edge_count, level_count = 4 * self.tx * self.rx, len(self.qam.levels)
        if self.detector.method == "map":
            per_iteration: int = (20 + self.rx) * self.qam.point_count**self.tx
        elif self.detector.method == "bp":
            per_iteration = edge_count * (20 + 10 * level_count)
        else:
            per_iteration = 4 * self.tx**3 + 40 * self.tx * level_count
        overhead = 50 * edge_count + 20 * self.tx * self.qam.point_count
        return self.detector.iteration_count * per_iteration + overhead

    @property
    def batch_size(self) -> int:
        """The number of frames in a batch: a power of two, so that the kernel's lanes are full."""
        frame_count = max(1, min(2048, BATCH_OPERATIONS // self.operations_per_frame))
        return 1 << (frame_count.bit_length() - 1)

    def snr_to_ebn0_db(self, snr_db: float) -> float:
        """Convert Nt·Es/N0 to Eb/N0, in dB, where Eb is the energy of a bit at one receive antenna."""
        return snr_db - 10 * math.log10(self.n)

    def transmit_bits(self, bits: Bits, snr_db: float, rng: np.random.Generator) -> Received:
        """Modulate `bits`, `n` to each channel use, and send them through the channel."""
        symbols = self.qam.modulate(bits.reshape(-1, self.tx, self.qam.bits_per_symbol))
        return simulate_rayleigh_channel(symbols, self.rx, snr_db, rng)

    def simulate_errors(self, point: float, frame_count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Simulate random channel uses at an SNR of `point` dB, and return the error count of each."""
        bits = generate_random_bits((frame_count, self.tx, self.qam.bits_per_symbol), rng)
        decisions = self.detector.detect(self.qam, self.transmit_bits(bits, point, rng)).argmax(-1)
        errors = build_bit_labels(self.qam.bits_per_symbol)[decisions] != bits
        return np.asarray(errors.any(2).sum(1) if self.count_symbol_errors else errors.sum((1, 2)), np.intp)


@dataclass(frozen=True)
class CodedMimoLink:
    """A `SimulatedLink` that interleaves a codeword over channel uses that fade independently.

    Random bits pad the last use. The detector and the decoder exchange extrinsic LLRs for up to `passes`
    passes. The decoder restarts in each pass, and a frame ends when it decodes to a codeword.
    """

    inner: MimoLink
    outer: LdpcLink
    passes: int = 1
    interleaver_seed: int | None = 0  # None sends the bits in order

    def __post_init__(self) -> None:
        if self.passes < 1:
            raise InputError(
                f"Detector and decoder need 1 pass or more, but `passes` is {self.passes}.",
                code="below-minimum",
            )

    @property
    def n(self) -> int:
        """The number of transmitted code bits in a frame."""
        return self.outer.n

    @property
    def k(self) -> int:
        """The number of information bits in a frame."""
        return self.outer.k

    @property
    def uses_per_frame(self) -> int:
        """The number of channel uses that carry one codeword."""
        return math.ceil(self.n / self.inner.n)

    @property
    def operations_per_frame(self) -> int:
        """The approximate number of the detector's multiplications for one frame."""
        return self.passes * self.uses_per_frame * self.inner.operations_per_frame

    @property
    def batch_size(self) -> int:
        """The number of frames in a batch."""
        return max(1, min(32, BATCH_OPERATIONS // self.operations_per_frame))

    @cached_property
    def transmission_order(self) -> NDArray[np.intp]:
        """The index in the codeword of each transmitted bit."""
        indices = np.setdiff1d(np.arange(self.outer.code.n), self.outer.code.punctured)
        if self.interleaver_seed is None:
            return indices
        return random_interleaver(self.n, self.interleaver_seed).interleave(indices)

    def decode(self, received: Received) -> Bits:
        """Return hard decisions (frames, code.n). `received` holds each frame's channel uses in turn."""
        code, qam = self.outer.code, self.inner.qam
        frame_count = len(received.samples) // self.uses_per_frame
        decisions, active_frames = np.empty((frame_count, code.n), np.uint8), np.arange(frame_count)
        prior_llrs = np.zeros((frame_count, self.uses_per_frame * self.inner.n))
        for pass_index in range(self.passes):
            uses = (self.uses_per_frame * active_frames[:, None] + np.arange(self.uses_per_frame)).ravel()
            active_uses = Received(received.channel[uses], received.samples[uses], received.noise)
            bit_priors = prior_llrs[active_frames].reshape(len(uses), -1, qam.bits_per_symbol)
            symbol_priors = label_priors(bit_priors) if pass_index else None
            messages = self.inner.detector.detect(qam, active_uses, symbol_priors)
            detector_llrs = demap(messages, bit_priors).reshape(len(active_frames), -1)

            llrs = np.zeros((len(active_frames), code.n), np.float32)
            llrs[:, self.transmission_order] = detector_llrs[:, : self.n]
            result = self.outer.decoder.decode(code, llrs)
            decisions[active_frames] = result.bits
            prior_llrs[active_frames, : self.n] = (result.llrs - llrs)[:, self.transmission_order]
            active_frames = active_frames[~result.valid]
            if not len(active_frames):
                break
        return decisions

    def simulate_errors(self, point: float, frame_count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Simulate random frames at an SNR of `point` dB, and return each frame's bit error count."""
        codewords = self.outer.code.encode(generate_random_bits((frame_count, self.k), rng))
        bits = generate_random_bits((frame_count, self.uses_per_frame * self.inner.n), rng)
        bits[:, : self.n] = codewords[:, self.transmission_order]
        errors = self.decode(self.inner.transmit_bits(bits, point, rng)) != codewords
        return np.asarray(errors[:, self.outer.code.systematic_form.information_indices].sum(1), np.intp)
