"""The complex MIMO channel y = Hx + w, for many channel uses at once. Es = 1, and SNR = Nt·Es/N0."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError
from ..common.validation import as_numeric_array, as_real_number, require_finite, require_shape
from ..engine.graphs.discrete import Table

ComplexArray = NDArray[np.complex128]


@dataclass(frozen=True, eq=False, init=False)
class Received:
    """The input of a MIMO detector.

    Args:
        channel: H, of shape (uses, rx, tx).
        samples: y, of shape (uses, rx).
        noise: N0, the variance of a complex noise sample.
    """

    channel: ComplexArray
    samples: ComplexArray
    noise: float

    def __init__(self, channel: ArrayLike, samples: ArrayLike, noise: float) -> None:
        H = as_numeric_array(channel, "channel").astype(complex, copy=False)
        y = as_numeric_array(samples, "samples").astype(complex, copy=False)
        require_shape(H, "channel", ("uses", "rx", "tx"))
        if not H.size:
            raise InputError(
                f"`channel` has shape {H.shape}. Give one or more of each: (uses, rx, tx).",
                code="empty-array",
            )
        require_shape(y, "samples", H.shape[:2], "Give one sample for each use and receive antenna.")
        require_finite(H, "channel")
        require_finite(y, "samples")
        noise = as_real_number(noise, "noise")
        if not 0 < noise < math.inf:
            raise InputError(
                f"The variance `noise` must be finite and above 0, got {noise:g}.",
                code="variance-out-of-range",
            )
        vars(self).update(channel=H, samples=y, noise=noise)

    @property
    def tx(self) -> int:
        """The number of transmit antennas."""
        return int(self.channel.shape[2])

    @cached_property
    def real_model(self) -> tuple[Table, Table]:
        """The real model's H (uses, 2·rx, 2·tx) and y (uses, 2·rx): real parts first, unit noise variance."""
        deviation = math.sqrt(self.noise / 2)
        H, y = self.channel / deviation, self.samples / deviation
        return np.block([[H.real, -H.imag], [H.imag, H.real]]), np.concatenate([y.real, y.imag], 1)

    @cached_property
    def information_form(self) -> tuple[Table, Table]:
        """The real model's precision HᵀH (2·tx, 2·tx, uses) and weighted mean Hᵀy (2·tx, uses)."""
        adjoint = self.channel.conj().swapaxes(1, 2) * (2 / self.noise)
        gram = np.moveaxis(adjoint @ self.channel, 0, -1).copy()
        matched = np.einsum("utr,ur->tu", adjoint, self.samples).copy()
        block_rows = np.hstack([gram.real, -gram.imag]), np.hstack([gram.imag, gram.real])
        return np.vstack(block_rows), np.vstack([matched.real, matched.imag])


def _sample_complex_normal(shape: tuple[int, ...], variance: float, rng: np.random.Generator) -> ComplexArray:
    return rng.normal(0, math.sqrt(variance / 2), (*shape, 2)).view(complex)[..., 0]


def simulate_rayleigh_channel(
    symbols: ComplexArray, rx: int, snr_db: float, rng: np.random.Generator
) -> Received:
    """Send `symbols` (uses, tx), each use through a new H with independent CN(0, 1) entries."""
    use_count, tx = symbols.shape
    noise_variance = tx / 10 ** (snr_db / 10)
    channel = _sample_complex_normal((use_count, rx, tx), 1, rng)
    noise = _sample_complex_normal((use_count, rx), noise_variance, rng)
    return Received(channel, np.einsum("urt,ut->ur", channel, symbols) + noise, noise_variance)
