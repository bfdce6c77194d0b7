"""A turbo code, or turbo equalization, as one curve of the error-rate lab or as an EXIT chart's link."""

from typing import Annotated, ClassVar, Literal, override

from pydantic import Field

from ...common.errors import InputError, TooLargeError, error_path
from ...markup.settings import Name
from ...telecom.interleavers import qpp_interleaver, random_interleaver
from ...telecom.trellis import MAX_GENERATORS, MAX_MEMORY, convolutional_code
from ...telecom.turbo import (
    IterativeLink,
    SisoAlgorithm,
    TurboCode,
    TurboDecoder,
    TurboEqualizationLink,
    TurboLink,
)
from .base import LessonMaximum, LinkSettings, ModelLookup

MAX_ITERATIONS = 30
# The limit on states × steps × iterations over both stages, so that one batch fits in a request.
MAX_FRAME_OPERATIONS = 2**22


class IterativeLinkSettings(LinkSettings):
    """The keys of a link whose receiver has two stages that exchange extrinsic LLRs."""

    stage_names: ClassVar[tuple[str, str]]

    bits: Annotated[int, LessonMaximum(16384)] = Field(default=1024, ge=1)
    """The number of information bits in a frame."""
    decoder: SisoAlgorithm = "bcjr"
    """BCJR or max-log BCJR, in both stages."""
    iterations: Annotated[int, LessonMaximum(MAX_ITERATIONS)] = Field(default=8, ge=1)
    """How many times each stage runs."""
    scale: float = Field(default=1.0, gt=0, le=1)
    """Multiplies the extrinsic LLRs that each stage outputs."""
    seed: Annotated[int, LessonMaximum(10**9)] = Field(default=0, ge=0)
    """The seed of the random interleaver."""

    @override
    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> IterativeLink:
        raise NotImplementedError

    def _build_decoder(self, states_per_bit: int, limit_cost: bool) -> TurboDecoder:
        """Build the decoder. `states_per_bit` counts both stages' trellis states for one information bit."""
        operation_count = states_per_bit * self.bits * self.iterations
        if limit_cost and operation_count > MAX_FRAME_OPERATIONS:
            raise TooLargeError(
                f"States × steps × iterations come to {operation_count:,}, and a lesson allows "
                f"{MAX_FRAME_OPERATIONS:,}. Use fewer bits, iterations or states.",
                code="frame-too-expensive",
                key_path=("bits",),
            )
        return TurboDecoder(self.decoder, self.iterations, self.scale)


class TurboLinkSettings(IterativeLinkSettings):
    """Two recursive systematic codes in parallel, of rate about 1/3, sent as BPSK over AWGN."""

    stage_names: ClassVar[tuple[str, str]] = ("Decoder 1", "Decoder 2")

    kind: Literal["turbo"] = "turbo"
    """What kind of link this is."""
    generators: list[Name] = Field(default_factory=lambda: ["13", "15"], min_length=2, max_length=2)
    """The feedback and the parity's generator, in octal. By default LTE's, [13, 15]."""
    qpp: list[Annotated[int, Field(ge=0, le=10**9)]] | None = Field(default=None, min_length=2, max_length=2)
    """[f1, f2], for the interleaver (f1·i + f2·i²) mod bits instead of a random one."""

    @override
    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> TurboLink:
        if self.qpp and self.seed:
            raise InputError(
                "A QPP interleaver is not random. Leave out `seed` or `qpp`.",
                code="seed-with-qpp",
                key_path=("seed",),
            )
        with error_path("qpp"):
            if self.qpp:
                interleaver = qpp_interleaver(self.bits, *self.qpp)
            else:
                interleaver = random_interleaver(self.bits, self.seed)
        with error_path("generators"):
            code = TurboCode(interleaver, self.generators)
        return TurboLink(code, self._build_decoder(2 * len(code.component_code.states), limit_cost))


class TurboEqualizationLinkSettings(IterativeLinkSettings):
    """A convolutional code, a random interleaver and an ISI channel, with equalizer and decoder iterating."""

    stage_names: ClassVar[tuple[str, str]] = ("Equalizer", "Decoder")

    kind: Literal["turbo-equalization"] = "turbo-equalization"
    """What kind of link this is."""
    taps: list[float] = Field(min_length=1, max_length=MAX_MEMORY + 1)
    """The channel's taps, with the newest symbol's first. Eb is measured after them."""
    generators: list[Name] = Field(
        default_factory=lambda: ["7", "5"], min_length=1, max_length=MAX_GENERATORS
    )
    """One for each output of the code, in octal. By default, [7, 5]."""
    recursive: bool = False
    """Whether the code is recursive and systematic, with the first generator as its feedback."""

    @override
    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> TurboEqualizationLink:
        with error_path("generators"):
            code = convolutional_code(self.generators, self.recursive)
        channel_state_count = 2 ** (len(self.taps) - 1)
        states_per_bit = len(code.states) + len(self.generators) * channel_state_count
        decoder = self._build_decoder(states_per_bit, limit_cost)
        with error_path("taps"):
            return TurboEqualizationLink(code, self.taps, self.bits, decoder, self.seed)
