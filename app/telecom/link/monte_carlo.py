"""Monte Carlo error rates, in independent batches whose seeds depend only on (seed, point, batch index).

Batches are counted in order, and a point ends at exactly the frame that meets its stopping criteria. So the
counts do not depend on the number of workers, or on where they run.
"""

import math
import struct
from collections import deque
from collections.abc import Generator
from concurrent.futures import Executor, Future
from statistics import NormalDist
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

BATCH_BITS = 2**19

_Z_95_PERCENT = NormalDist().inv_cdf(0.975)


class SimulatedLink(Protocol):
    """A transmitter, a channel and a receiver. It is immutable, and can be pickled."""

    @property
    def n(self) -> int:
        """The number of transmitted bits in a frame."""

    @property
    def k(self) -> int:
        """The number of information bits in a frame."""

    @property
    def batch_size(self) -> int:
        """The number of frames in a batch, which should take some tens of milliseconds."""

    def simulate_errors(self, point: float, frame_count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Simulate random frames at `point`, usually Eb/N0 in dB, and return each frame's bit error count."""


def compute_batch_size(bits_per_frame: int) -> int:
    """Return the number of frames in about `BATCH_BITS` bits, as a multiple of 64."""
    return 64 * max(2, min(256, BATCH_BITS // bits_per_frame // 64))


class StoppingCriteria(NamedTuple):
    """The simulation of a point stops when it reaches either count."""

    frame_errors: int = 100
    max_frames: int = 1_000_000


class ErrorCounts(NamedTuple):
    """The running totals of one point."""

    batches: int = 0
    frames: int = 0
    frame_errors: int = 0
    bit_errors: int = 0
    squared_errors: int = 0  # Σ (a frame's bit errors)², for the variance: errors in a frame are correlated

    def meets_criteria(self, criteria: StoppingCriteria) -> bool:
        """Return whether the simulation should stop."""
        return self.frame_errors >= criteria.frame_errors or self.frames >= criteria.max_frames

    def add_batch(self, errors_per_frame: NDArray[np.intp], criteria: StoppingCriteria) -> ErrorCounts:
        """Return the totals with the next batch added, up to the frame that meets `criteria`."""
        errors_per_frame = errors_per_frame[: criteria.max_frames - self.frames]
        remaining_errors = criteria.frame_errors - self.frame_errors
        failed_frames = np.flatnonzero(errors_per_frame)[:remaining_errors]
        frame_count = (
            failed_frames[-1] + 1 if len(failed_frames) == remaining_errors else len(errors_per_frame)
        )
        bit_errors = errors_per_frame[failed_frames].astype(np.int64)
        return ErrorCounts(
            batches=self.batches + 1,
            frames=self.frames + int(frame_count),
            frame_errors=self.frame_errors + len(failed_frames),
            bit_errors=self.bit_errors + int(bit_errors.sum()),
            squared_errors=self.squared_errors + int((bit_errors**2).sum()),
        )

    @property
    def fer(self) -> float:
        """The frame error rate."""
        return self.frame_errors / self.frames

    def compute_ber(self, k: int) -> float:
        """Return the bit error rate, for frames of `k` information bits."""
        return self.bit_errors / (self.frames * k)

    def compute_fer_interval(self) -> tuple[float, float]:
        """Return a 95% confidence interval for the FER.

        With no errors it is the one-sided bound 1 − 0.05^(1/frames), which is about 3/frames.
        """
        if not self.frame_errors:
            return 0.0, 1 - 0.05 ** (1 / self.frames)
        return _compute_wilson_interval(self.fer, self.frames)

    def compute_ber_interval(self, k: int) -> tuple[float, float]:
        """Return a 95% confidence interval for the BER, taking frames, not bits, as independent.

        With no errors it is the FER's interval, since the FER bounds the BER.
        """
        if not self.bit_errors:
            return self.compute_fer_interval()
        p = self.compute_ber(k)
        variance = self.squared_errors / (self.frames * k * k) - p * p
        effective_bits_per_frame = min(k, p * (1 - p) / variance) if variance > 0 else 1
        return _compute_wilson_interval(p, self.frames * effective_bits_per_frame)


def _compute_wilson_interval(p: float, trial_count: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval for the observed proportion `p`."""
    z2 = _Z_95_PERCENT**2 / trial_count
    center = (p + z2 / 2) / (1 + z2)
    half_width = math.sqrt(z2 * p * (1 - p) + z2 * z2 / 4) / (1 + z2)
    return max(0.0, center - half_width), min(1.0, center + half_width)


def run_batch(link: SimulatedLink, seed: int, point: float, batch_index: int) -> NDArray[np.intp]:
    """Simulate one batch, and return each frame's bit error count."""
    # Rounding, and adding 0.0 to turn −0.0 into 0.0, give equal points the same bit pattern.
    (point_bits,) = struct.unpack("Q", struct.pack("d", round(point, 9) + 0.0))
    rng = np.random.Generator(np.random.SFC64([seed, point_bits, batch_index]))
    return link.simulate_errors(point, link.batch_size, rng)


def measure_error_counts(
    link: SimulatedLink,
    point: float,
    criteria: StoppingCriteria,
    seed: int,
    executor: Executor,
    max_pending_batches: int,
) -> Generator[ErrorCounts]:
    """Yield the totals after each batch, until they meet `criteria`. Closing cancels the pending batches."""
    counts, pending = ErrorCounts(), deque[Future[NDArray[np.intp]]]()
    try:
        while not counts.meets_criteria(criteria):
            while len(pending) < max_pending_batches:
                batch_index = counts.batches + len(pending)
                if batch_index * link.batch_size >= criteria.max_frames:
                    break
                pending.append(executor.submit(run_batch, link, seed, point, batch_index))
            counts = counts.add_batch(pending.popleft().result(), criteria)
            yield counts
    finally:
        for future in pending:
            future.cancel()
