"""An ISI channel and one received frame, as any of three factor graphs with the same marginals."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import ClassVar, Literal, NamedTuple, Self, override

import numpy as np
from pydantic import Field, model_validator

from ..common.errors import InputError, error_path
from ..engine.graphs.discrete import Factor, FactorGraph, Table
from ..markup import notation
from ..telecom.isi_frames import IsiFrames
from ..telecom.trellis import Trellis, isi_channel
from .links.isi import ChannelTap
from .model import Point
from .trellis import MAX_STEPS, ReceivedValues, TrellisModelSettings

MAX_TAPS = 5
MAX_EXPONENT = 700  # e^±700 is within the range of a float

# The vertical offset of a factor in the pairwise layout, by the distance between its first and last bit.
_OFFSETS_BY_SPAN = {0: 1.0, 3: 0.45, 4: 0.8}


class _LogFactor(NamedTuple):
    name: str
    bits: list[int]  # numbered from 1
    log_table: Table


class IsiModelSettings(TrellisModelSettings):
    """The bits u1, u2, … sent as BPSK through an ISI channel, and the samples received."""

    metric_description: ClassVar[str] = (
        r"A branch scores $-(y - x)^2 / 2\sigma^2$, where $x$ is its clean sample and $y$ is the one "
        r"received."
    )

    kind: Literal["isi"] = "isi"
    """What kind of model this is."""
    taps: list[ChannelTap] = Field(min_length=2, max_length=MAX_TAPS)
    """The channel's taps. The first multiplies the newest symbol."""
    variance: float = Field(ge=1e-6, le=1e4)
    """The variance of the noise in each sample."""
    samples: list[ChannelTap] = Field(min_length=1, max_length=MAX_STEPS)
    """The samples received. The symbols before the first are +1."""
    terminated: bool = False
    """Whether the frame ends with symbols of +1, one for each tap after the first."""
    form: Literal["samples", "pairwise", "states"] = "samples"
    """The graph: a factor for each sample, factors on single bits and pairs, or a chain of states."""

    @model_validator(mode="after")
    def _validate_frame(self) -> Self:
        tail_length = self.build_trellis().tail_length
        if len(self.samples) <= tail_length:
            raise InputError(
                f"The tail takes {tail_length} samples, so give {tail_length + 1} or more.",
                code="wrong-frame-length",
                key_path=("samples",),
            )
        max_distance = max(map(abs, self.samples)) + sum(map(abs, self.taps))
        if max_distance**2 / 2 > MAX_EXPONENT * self.variance:
            raise InputError(
                f"With so little noise, a table would need entries past e^±{MAX_EXPONENT}. Raise `variance`.",
                code="variance-too-small",
                key_path=("variance",),
            )
        return self

    @cached_property
    def _trellis(self) -> Trellis:
        """The trellis with one observation for each branch, so that students see all of −(y − x)² / 2σ²."""
        with error_path("taps"):
            channel = isi_channel(self.taps, self.terminated)
        outputs = channel.outputs.round(12) + 0.0  # adding 0.0 turns -0.0 into 0.0
        return replace(channel, outputs=outputs, coefficients=np.eye(len(channel.sources)))

    @override
    def build_trellis(self) -> Trellis:
        return self._trellis

    @override
    def get_received_values(self) -> ReceivedValues:
        return self.samples

    @override
    def compute_observations(self, received: ReceivedValues) -> Table:
        residuals: Table = np.subtract.outer(received, self.build_trellis().outputs[:, 0])
        return residuals**2 / (-2 * self.variance) + 0.0

    @override
    def format_branch_label(self, trellis: Trellis, branch: int) -> str:
        output = notation.format_plain_number(float(trellis.outputs[branch, 0]), 3)
        return f"{trellis.inputs[branch]}/{output}".replace("-", "−")

    @override
    def draw_received_values(self, rng: Random) -> ReceivedValues:
        """Transmit random bits, add noise, and round the samples to about two significant digits."""
        trellis = self.build_trellis()
        decimals = 1 - int(np.floor(np.log10(sum(map(abs, self.taps)))))
        bits = [rng.getrandbits(1) for _ in self.samples[trellis.tail_length :]]
        noiseless = trellis.encode(bits)[:, 0].tolist()
        return [round(rng.gauss(sample, self.variance**0.5), decimals) + 0.0 for sample in noiseless]

    @override
    def build_chain_graph(self, received: ReceivedValues) -> FactorGraph:
        if self.form == "states":
            return super().build_chain_graph(received)
        frames = self._build_frames(received)
        factors = {
            factor.name: Factor([f"u{bit}" for bit in factor.bits], np.exp(factor.log_table))
            for factor in self._generate_log_factors(frames)
        }
        return FactorGraph({f"u{bit}": "01" for bit in range(1, frames.k + 1)}, factors)

    @override
    def count_nodes(self) -> int:
        if self.form == "states":
            return super().count_nodes()
        frames = self._build_frames(self.samples)
        return frames.k + len(list(self._generate_log_factors(frames)))

    @override
    def compute_positions(self) -> dict[str, Point]:
        if self.form == "states":
            return super().compute_positions()
        frames = self._build_frames(self.samples)
        factors = list(self._generate_log_factors(frames))
        if self.form == "samples":
            return _compute_sample_positions(frames.k, factors) | self.positions
        return _compute_pairwise_positions(frames.k, factors) | self.positions

    def _build_frames(self, received: ReceivedValues) -> IsiFrames:
        return IsiFrames(self.taps, self.variance, [received], self.terminated)

    def _generate_log_factors(self, frames: IsiFrames) -> Iterator[_LogFactor]:
        groups = frames.build_sample_factors() if self.form == "samples" else frames.build_pairwise_factors()
        # A sample that depends on no information bit has no factor.
        sample_numbers = (t + 1 for t in range(len(self.samples)) if frames.get_active_delays(t))
        for scopes, log_tables in groups:
            for bits, log_table in zip((scopes + 1).tolist(), log_tables, strict=True):
                if self.form == "samples":
                    name = f"f{next(sample_numbers)}"
                elif len(bits) == 1:
                    name = f"g{bits[0]}"
                else:
                    first, second = bits
                    name = f"f{first}{second}" if frames.k < 10 else f"f_{first}_{second}"
                yield _LogFactor(name, bits, log_table)


def _compute_sample_positions(bit_count: int, factors: list[_LogFactor]) -> dict[str, Point]:
    """Lay out the bits in one row, and the sample factors in a row below it."""
    positions = {f"u{bit}": (1.5 * bit, 0.0) for bit in range(1, bit_count + 1)}
    for factor in factors:
        sample_number = int(factor.name.removeprefix("f"))
        positions[factor.name] = (1.5 * sample_number - 0.75, 1.7)
    return positions


def _compute_pairwise_positions(bit_count: int, factors: list[_LogFactor]) -> dict[str, Point]:
    """Lay out the bits alternately in two rows, so that no triangle of the graph is collinear."""
    positions = {f"u{bit}": (1.3 * bit, 2.0 * (bit % 2)) for bit in range(1, bit_count + 1)}
    for name, bits, _ in factors:
        x, y = np.mean([positions[f"u{bit}"] for bit in bits], axis=0).tolist()
        offset = _OFFSETS_BY_SPAN.get(bits[-1] - bits[0], 0)
        positions[name] = (x, y + offset if bits[0] % 2 else y - offset)
    return positions
