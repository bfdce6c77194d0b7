"""A MIMO link, with or without a code, as one curve of the error-rate lab."""

from typing import Literal, override

from pydantic import Field

from ...common.errors import InputError, TooLargeError, error_path
from ...markup.settings import Name
from ...telecom.ldpc import Decoder, LdpcLink
from ...telecom.mimo import (
    BATCH_OPERATIONS,
    MAX_ANTENNAS,
    MAX_DETECTOR_ITERATIONS,
    CodedMimoLink,
    Detector,
    DetectorMethod,
    MimoLink,
)
from ...telecom.qam import Modulation, Qam
from ..code import CodeModel
from .base import LinkSettings, ModelLookup, NoiseMeasure

MAX_FRAME_OPERATIONS = 4 * BATCH_OPERATIONS
CODED_ONLY_KEYS = {"decoder", "decoder_iterations", "interleaved", "interleaver_seed", "outer_iterations"}


class MimoLinkSettings(LinkSettings):
    """QAM between many antennas, with Rayleigh fading. Its points are Nt·Es/N0 in dB."""

    kind: Literal["mimo"] = "mimo"
    """What kind of link this is."""
    tx: int = Field(default=4, ge=1, le=MAX_ANTENNAS)
    """The number of transmit antennas."""
    rx: int = Field(default=4, ge=1, le=MAX_ANTENNAS)
    """The number of receive antennas."""
    modulation: Modulation = "qpsk"
    """The constellation, with Gray labels."""
    detector: DetectorMethod = "ep"
    """Exact MAP, zero forcing, linear MMSE, Gaussian-approximation BP, or expectation propagation."""
    iterations: int | None = Field(default=None, ge=1, le=MAX_DETECTOR_ITERATIONS)
    """The detector's iterations: by default 20 for bp, and 10 for ep."""
    damping: float | None = Field(default=None, ge=0, lt=1)
    """The weight of a message's previous value: by default 0.5 for bp, and 0.9 for ep."""
    model: Name | None = None
    """A model of `kind: code`. Without one the link is uncoded, and a frame is one channel use."""
    decoder: Literal["sum-product", "min-sum"] = "sum-product"
    """The decoder's check-node update rule."""
    decoder_iterations: int = Field(default=20, ge=1, le=200)
    """The maximum number of decoder iterations in each outer iteration."""
    interleaved: bool = True
    """Whether the code's bits are shuffled before they are mapped to symbols."""
    interleaver_seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of the random interleaver."""
    outer_iterations: int = Field(default=1, ge=1, le=20)
    """The maximum number of passes through the detector and the decoder. With 1, there is no feedback."""

    @property
    @override
    def noise_measure(self) -> NoiseMeasure:
        return "snr"

    @override
    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> MimoLink | CodedMimoLink:
        with error_path("detector"):
            detector = Detector(self.detector, self.iterations, self.damping)
            uncoded_link = MimoLink(self.tx, self.rx, Qam(self.modulation), detector)
        link = self._add_code(uncoded_link, models)
        if limit_cost and link.operations_per_frame > MAX_FRAME_OPERATIONS:
            raise TooLargeError(
                f"One frame is past the lab's limit of {MAX_FRAME_OPERATIONS:,} multiplications. "
                "Use a cheaper detector, fewer antennas or iterations, or a shorter code.",
                code="frame-too-expensive",
            )
        return link

    def _add_code(self, uncoded_link: MimoLink, models: ModelLookup) -> MimoLink | CodedMimoLink:
        """Concatenate the code that `model` names, if any, with `uncoded_link`."""
        if self.model is None:
            if unused_keys := CODED_ONLY_KEYS & self.model_fields_set:
                key = min(unused_keys)
                raise InputError(
                    f"`{key}` needs a code. Name one with `model`, or remove it.",
                    code="code-required",
                    key_path=(key,),
                )
            return uncoded_link
        code = CodeModel.require(models(self.model)).code
        outer_link = LdpcLink(code, Decoder(self.decoder, iterations=self.decoder_iterations))
        interleaver_seed = self.interleaver_seed if self.interleaved else None
        return CodedMimoLink(uncoded_link, outer_link, self.outer_iterations, interleaver_seed)
