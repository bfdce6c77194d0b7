"""A convolutional code as one curve of the error-rate lab."""

from typing import Annotated, Literal, Self, override

from pydantic import Field, model_validator

from ...common.errors import InputError, error_path
from ...markup.settings import Name
from ...telecom.link.convolutional import ConvolutionalLink
from ...telecom.trellis import MAX_GENERATORS, Trellis, convolutional_code
from ...telecom.trellis_bulk import TrellisAlgorithm
from .base import LessonMaximum, LinkSettings, ModelLookup

MAX_STATE_STEPS = 2**20  # so that one batch fits in a request


class ConvolutionalLinkSettings(LinkSettings):
    """A convolutional code of rate 1/n, sent as BPSK over AWGN."""

    kind: Literal["convolutional"] = "convolutional"
    """What kind of link this is."""
    generators: Annotated[list[Name], Field(min_length=1, max_length=MAX_GENERATORS)]
    """One for each output, in octal, such as [7, 5]. The first binary digit taps the newest bit."""
    recursive: bool = False
    """Whether the code is recursive and systematic, with the first generator as its feedback."""
    terminated: bool = True
    """Whether a tail returns each frame to state 0. The rate counts the tail."""
    bits: Annotated[int, LessonMaximum(16384)] = Field(default=1024, ge=1)
    """The number of information bits in a frame."""
    decoder: TrellisAlgorithm = "viterbi"
    """Viterbi, BCJR or max-log BCJR."""

    def _build_trellis(self) -> Trellis:
        with error_path("generators"):
            return convolutional_code(self.generators, self.recursive, self.terminated)

    @model_validator(mode="after")
    def _validate_frame_cost(self) -> Self:
        state_count = len(self._build_trellis().states)
        if state_count * self.bits > MAX_STATE_STEPS:
            raise InputError(
                f"With {state_count} states, the lab takes at most {MAX_STATE_STEPS // state_count:,} "
                "bits in a frame.",
                code="frame-too-expensive",
                key_path=("bits",),
            )
        return self

    @override
    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> ConvolutionalLink:
        return ConvolutionalLink(self._build_trellis(), self.bits, self.decoder)
