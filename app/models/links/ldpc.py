"""A parity-check code and its decoder, as one curve of the error-rate lab."""

from typing import Annotated, Literal, override

from pydantic import Field

from ...common.errors import error_path
from ...markup.settings import Name
from ...telecom.channels import Channel
from ...telecom.ldpc import Decoder, LdpcLink
from ..code import CodeModel
from .base import LessonMaximum, LinkSettings, ModelLookup, NoiseMeasure

MEASURE_BY_CHANNEL: dict[Channel, NoiseMeasure] = {"awgn": "ebn0", "bsc": "crossover", "bec": "erasure"}


class LdpcLinkSettings(LinkSettings):
    """Random messages, encoded by a parity-check code and decoded by belief propagation."""

    kind: Literal["ldpc"] = "ldpc"
    """What kind of link this is."""
    model: Name
    """A model of `kind: code`."""
    decoder: Literal["sum-product", "min-sum"] = "sum-product"
    """The check-node update rule."""
    schedule: Literal["flooding", "layered"] = "flooding"
    """All checks at once, or one after another."""
    iterations: Annotated[int, LessonMaximum(200)] = Field(default=50, ge=1)
    """The maximum number of iterations for a frame."""
    scale: float = Field(default=1.0, gt=0, le=1)
    """Multiplies min-sum's messages."""
    offset: Annotated[float, LessonMaximum(10)] = Field(default=0.0, ge=0)
    """Is subtracted from the magnitude of min-sum's messages."""
    stop: bool = True
    """Whether a frame ends as soon as its syndrome is zero."""
    channel: Channel = "awgn"
    """BPSK in Gaussian noise, the binary symmetric channel, or the binary erasure channel."""

    @property
    @override
    def noise_measure(self) -> NoiseMeasure:
        return MEASURE_BY_CHANNEL[self.channel]

    @override
    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> LdpcLink:
        with error_path("decoder"):
            decoder = Decoder(
                self.decoder, self.schedule, self.iterations, self.scale, self.offset, self.stop
            )
        return LdpcLink(CodeModel.require(models(self.model)).code, decoder, self.channel)
