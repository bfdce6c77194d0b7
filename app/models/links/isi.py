"""An ISI channel and its equalizer, as one curve of the error-rate lab."""

from typing import Annotated, Literal, override

from pydantic import Field

from ...common.errors import TooLargeError, error_path
from ...telecom.isi import BATCH_OPERATIONS, DEFAULT_EQUALIZER_ITERATIONS, Equalizer, EqualizerMethod, IsiLink
from ...telecom.trellis import MAX_MEMORY, isi_channel
from .base import LessonMaximum, LinkSettings, ModelLookup

ChannelTap = Annotated[float, Field(ge=-100, le=100)]


class IsiLinkSettings(LinkSettings):
    """Uncoded BPSK through an ISI channel. Eb is the sum of the squared taps."""

    kind: Literal["isi"] = "isi"
    """What kind of link this is."""
    taps: list[ChannelTap] = Field(min_length=1, max_length=MAX_MEMORY + 1)
    """The channel's taps. The first multiplies the newest symbol."""
    equalizer: EqualizerMethod = "bcjr"
    """The equalization algorithm."""
    length: Annotated[int, LessonMaximum(2000)] = Field(default=1000, ge=1)
    """The number of bits in a frame."""
    iterations: Annotated[int, LessonMaximum(200)] = Field(default=DEFAULT_EQUALIZER_ITERATIONS, ge=1)
    """The number of flooding iterations, for bp and pairwise-bp."""
    damping: float = Field(default=0.0, ge=0, lt=1)
    """The weight of the previous value in each update of a factor's message, for bp and pairwise-bp."""

    @override
    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> IsiLink:
        with error_path("taps"):
            isi_channel(self.taps)  # validates the taps
        with error_path("equalizer"):
            equalizer = Equalizer(self.equalizer, self.iterations, self.damping)
            link = IsiLink(tuple(self.taps), equalizer, self.length)
        if limit_cost and link.operations_per_frame > BATCH_OPERATIONS:
            raise TooLargeError(
                f"One frame is past the lab's limit of {BATCH_OPERATIONS:,} multiplications. "
                "Use a smaller `length`, fewer taps or fewer iterations.",
                code="frame-too-expensive",
                key_path=("taps",),
            )
        return link
