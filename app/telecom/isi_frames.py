"""Frames received over an ISI channel, y_t = Σ_j h_j a_{t−j} + w_t, and the statistics that equalizers use.

The symbols before a frame are +1. So are those of its tail, if it is `terminated`. After subtracting the
contribution of those known symbols, the samples are r = Ha + w, for a banded matrix H.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, product

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError
from ..common.validation import as_finite_array, as_real_array, as_real_number, require_shape
from ..engine.graphs.arrays import FactorGroup
from ..engine.graphs.discrete import Table
from .trellis import isi_channel, isi_observations

BPSK_SYMBOLS = np.array([1.0, -1.0])  # by bit


def compute_noiseless_samples(taps: ArrayLike, symbols: Table, terminated: bool) -> Table:
    """Convolve `symbols` (frames, k) with `taps`, giving k samples, or k + memory if `terminated`."""
    gains = np.asarray(taps, np.float64)
    memory = len(gains) - 1
    padded = np.pad(symbols, [(0, 0), (memory, memory if terminated else 0)], constant_values=1)
    sample_count = padded.shape[1] - memory
    return np.asarray(sum(gain * padded[:, j : j + sample_count] for j, gain in enumerate(gains[::-1])))


class IsiFrames:
    """Received `samples` (frames, steps), with the channel's `taps` and its noise `variance` σ².

    >>> frames = IsiFrames([1, 0.5], 0.5, [[-0.4, 0.3]], terminated=False)
    >>> frames.matched_filter_output.round(2).tolist(), frames.gram_bands.tolist()
    ([[-0.75, 0.3]], [[1.25, 1.0], [0.5, 0.0]])
    """

    def __init__(self, taps: ArrayLike, variance: float, samples: ArrayLike, terminated: bool = True) -> None:
        self.taps = as_real_array(taps, "taps")
        self.samples = as_finite_array(samples, "samples")
        self.trellis = isi_channel(self.taps, terminated)
        self.variance = as_real_number(variance, "variance")
        require_shape(self.samples, "samples", ("frames", "steps"))
        if not len(self.samples):
            raise InputError(
                "`samples` has no rows. Give a row of samples for each frame.", code="empty-array"
            )
        self.memory = len(self.taps) - 1
        self.k: int = self.samples.shape[1] - self.trellis.tail_length
        self.observations = isi_observations(self.samples, variance)
        self.trellis.validate_observations(self.observations, ndim=3)

    @cached_property
    def residual(self) -> Table:
        """The samples without the known symbols' contribution: r, of shape (frames, steps)."""
        known_part = compute_noiseless_samples(self.taps, np.zeros((1, self.k)), self.trellis.terminated)
        return self.samples - known_part

    @cached_property
    def matched_filter_output(self) -> Table:
        """The vector z = Hᵀr, of shape (frames, k)."""
        return self._correlate_rows(self.taps, self.residual)

    @cached_property
    def gram_bands(self) -> Table:
        """The diagonals of G = HᵀH, of shape (memory + 1, k): entry (d, i) is G[i, i + d]."""
        sample_mask, bands = np.ones((1, self.samples.shape[1])), np.zeros((self.memory + 1, self.k))
        for d in range(min(self.memory + 1, self.k)):
            tap_products = self.taps[d:] * self.taps[: len(self.taps) - d]
            bands[d, : self.k - d] = self._correlate_rows(tap_products, sample_mask)[0, d:]
        return bands

    def get_active_delays(self, t: int) -> list[int]:
        """Return the delays of non-zero taps that carry an unknown symbol into sample t, largest first."""
        return [j for j in range(self.memory, -1, -1) if self.taps[j] and 0 <= t - j < self.k]

    def build_sample_factors(self) -> Iterator[FactorGroup]:
        """Yield ln f_t = −(y_t − noiseless sample)² / 2σ², in order, for each sample of an unknown symbol."""
        for delays, group in groupby(range(self.samples.shape[1]), self.get_active_delays):
            if delays:
                times = np.array(list(group))
                noiseless = np.array(list(product(BPSK_SYMBOLS, repeat=len(delays)))) @ self.taps[delays]
                log_tables = (self.residual[:, times, None] - noiseless) ** 2 / (-2 * self.variance)
                yield self._build_factor_group(times[:, None] - delays, log_tables)

    def build_pairwise_factors(self) -> Iterator[FactorGroup]:
        """Yield Ungerboeck's form: ln g_i = z_i a_i / σ², then ln f_ij = −G_ij a_i a_j / σ² if G_ij ≠ 0."""
        unary_tables = self.matched_filter_output[..., None] * BPSK_SYMBOLS / self.variance
        yield self._build_factor_group(np.arange(self.k)[:, None], unary_tables)
        symbol_products = np.outer(BPSK_SYMBOLS, BPSK_SYMBOLS)
        for d in range(1, self.memory + 1):
            indices = np.flatnonzero(self.gram_bands[d])
            if len(indices):
                log_tables = self.gram_bands[d, indices, None, None] * symbol_products / -self.variance
                yield self._build_factor_group(
                    indices[:, None] + [0, d], np.tile(log_tables, (len(self.samples), 1, 1))
                )

    def estimate_lmmse(self) -> Table:
        """Return the linear MMSE estimates (G + σ²I)⁻¹z, of shape (frames, k).

        Gaussian elimination stays inside the band, so its cost is linear in k.
        """
        memory = self.memory
        rows = np.pad(self.gram_bands.T, [(0, memory), (0, 0)])
        solution = np.pad(self.matched_filter_output.T, [(0, memory), (0, 0)])
        rows[:, 0] += self.variance
        for i in range(self.k):
            multipliers = rows[i, 1:] / rows[i, 0]
            for d, multiplier in enumerate(multipliers, 1):
                rows[i + d, :-d] -= multiplier * rows[i, d:]
            solution[i + 1 : i + 1 + memory] -= multipliers[:, None] * solution[i]
        for i in reversed(range(self.k)):
            solution[i] = (solution[i] - rows[i, 1:] @ solution[i + 1 : i + 1 + memory]) / rows[i, 0]
        return solution[: self.k].T

    def _correlate_rows(self, gains: Table, rows: Table) -> Table:
        """Return Σ_j gains[j] · rows[…, i + j] for each symbol i, with zeros past the last sample."""
        padded = np.pad(rows, [(0, 0), (0, self.memory)])
        return np.asarray(sum(gain * padded[:, j : j + self.k] for j, gain in enumerate(gains)))

    def _build_factor_group(self, scopes: ArrayLike, log_tables: Table) -> FactorGroup:
        """Repeat one frame's `scopes` (factors, degree) for every frame. Symbol i of frame f is fk + i."""
        all_scopes = np.asarray(scopes) + self.k * np.arange(len(self.samples))[:, None, None]
        degree = all_scopes.shape[-1]
        return FactorGroup(all_scopes.reshape(-1, degree), log_tables.reshape(-1, *[2] * degree))
