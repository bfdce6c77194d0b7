"""The picture figure: an image is encoded, sent over an AWGN channel, and decoded iteration by iteration."""

import math
from typing import Annotated, Literal, override

import numpy as np
from pydantic import Field

from ....common.errors import InputError, TooLargeError
from ....exercises.context import EvaluationContext
from ....figures.base import (
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    State,
    build_state_select,
    update_state,
)
from ....figures.exported_models import export_code_frame
from ....figures.panels import Action, Button, NotePanel, Panel, Slider
from ....figures.raster import HIGHLIGHTED_PIXEL, RasterPanel
from ....markup.settings import Name
from ....models.code import CodeModel
from ....telecom.codes import Bits, ParityCode
from ....telecom.ldpc import Decoder
from ....telecom.link.transfer import DecodingSummary, Transmission, transmit_message
from .sample_image import SAMPLE_IMAGE_WIDTH, generate_sample_image

MIN_EBN0_DB, MAX_EBN0_DB = -1, 6
SEED_COUNT = 10**6
MAX_PICTURE_CODE_EDGES = 25_000  # in H
MAX_TOTAL_EDGES = 200_000  # in all the frames together
COMPILE_ACTION = ("simulate",)
SAMPLE_IMAGE_PIXELS = generate_sample_image().ravel()

CheckNodeRule = Literal["sum-product", "min-sum", "scaled", "offset"]
DecoderSchedule = Literal["flooding", "layered"]
Decibels = Annotated[float, Field(ge=MIN_EBN0_DB, le=MAX_EBN0_DB)]
Seed = Annotated[int, Field(ge=0, lt=SEED_COUNT)]


class PictureState(State):
    """The student's changes. A setting that is None has the author's value."""

    ebn0: Decibels | None = None
    rule: CheckNodeRule | None = None
    schedule: DecoderSchedule | None = None
    seed: Seed | None = None
    marked: bool = True
    phase: Literal["received", "waiting", "decoding"] = "received"  # waiting: the kernel is compiling


class PictureFigure(Figure[PictureState]):
    """A picture sent through noise, and cleaned by a parity-check code's decoder."""

    type: Literal["picture"] = "picture"
    model: Name
    """A model of `kind: code`. The picture fills as many of its frames as it needs."""
    ebn0: Decibels = 2.0
    """Eb/N0 in dB, at first."""
    rule: CheckNodeRule = "sum-product"
    """The rule at the checks, at first. `scaled` and `offset` are min-sum with that correction."""
    schedule: DecoderSchedule = "flooding"
    """The schedule, at first."""
    iterations: int = Field(40, ge=1, le=100)
    """The most iterations for a frame."""
    scale: float = Field(0.8, gt=0, le=1)
    """Multiplies the messages of scaled min-sum."""
    offset: float = Field(0.5, ge=0, le=10)
    """Is taken off the size of the messages of offset min-sum."""
    seed: Seed = 0
    """Chooses the first noise."""

    def _require_supported_code(self, context: EvaluationContext) -> ParityCode:
        code = CodeModel.require(context.get_model(self.model, "model")).code
        edge_count = len(code.bit_indices)
        if edge_count > MAX_PICTURE_CODE_EDGES:
            raise TooLargeError(
                f"The picture's code is limited to {MAX_PICTURE_CODE_EDGES:,} ones in H, and this one has "
                f"{edge_count:,}. Choose a shorter code.",
                code="code-too-large",
                key_path=("model",),
            )
        if not code.k:
            raise InputError(
                "This code carries no information. Remove some checks.",
                code="zero-rate-code",
                key_path=("model",),
            )
        total_edge_count = math.ceil(len(SAMPLE_IMAGE_PIXELS) / code.k) * max(edge_count, code.n)
        if total_edge_count > MAX_TOTAL_EDGES:
            raise TooLargeError(
                f"The picture's frames are limited to {MAX_TOTAL_EDGES:,} edges in all, and this code needs "
                f"{total_edge_count:,}. Choose a sparser code, or one of a higher rate.",
                code="too-many-frame-edges",
                key_path=("model",),
            )
        return code

    def _create_decoder(self, iterations: int) -> Decoder:
        return Decoder(
            "sum-product" if self.rule == "sum-product" else "min-sum",
            self.schedule,
            iterations,
            self.scale if self.rule == "scaled" else 1,
            self.offset if self.rule == "offset" else 0,
        )

    @override
    def is_simulation_action(self, action: Action) -> bool:
        return action == COMPILE_ACTION

    @override
    def compile_kernels(self, context: EvaluationContext) -> None:
        code = self._require_supported_code(context)
        Decoder().decode(code, np.ones((SAMPLE_IMAGE_PIXELS.size // code.k + 1, code.n)))

    @override
    def handle_action(
        self, context: EvaluationContext, state: PictureState, step: int, action: Action
    ) -> ActionResult[PictureState]:
        if action == COMPILE_ACTION:
            self.compile_kernels(context)
            return ActionResult(update_state(state, phase="decoding"), 1)
        if action[:2] == ("set", "seed"):
            step = 0
        return super().handle_action(context, state, step, action)

    @override
    def build_scene(self, context: EvaluationContext, state: PictureState) -> Scene:
        settings = self._apply_state(state)
        transmission = transmit_message(
            self._require_supported_code(context), SAMPLE_IMAGE_PIXELS, settings.ebn0, settings.seed
        )
        received = transmission.summarize_decisions(np.signbit(transmission.llrs).view(np.uint8))
        is_decoding = state.phase == "decoding"

        def build_frame(step: int) -> SceneFrame:
            # The kernel keeps no history, and a new run takes only a few milliseconds.
            summary = (
                transmission.summarize_decisions(
                    settings._create_decoder(step).decode(transmission.code, transmission.llrs).bits
                )
                if step
                else received
            )
            rasters = [
                RasterPanel(
                    "Original",
                    "A sailing boat under the sun",
                    SAMPLE_IMAGE_WIDTH,
                    SAMPLE_IMAGE_PIXELS.tobytes(),
                    f"{len(SAMPLE_IMAGE_PIXELS):,} pixels",
                ),
                _build_raster_panel("Received", received.message, state.marked),
                _build_raster_panel("Decisions", summary.message, state.marked),
            ]
            status = (
                f"Step {step}: {_format_count(summary.bit_error_count, 'wrong bit')}, "
                f"{_format_count(summary.unsatisfied_check_count, 'unsatisfied check')}"
            )
            return SceneFrame(
                status, [*rasters, _build_result_note(transmission, summary, step, step == self.iterations)]
            )

        rule_labels = {
            "sum-product": "Sum-product",
            "min-sum": "Min-sum",
            "scaled": f"Min-sum, scaled by {self.scale:g}",
            "offset": f"Min-sum, offset by {self.offset:g}",
        }
        frames = _format_count(len(transmission.codewords), "frame")
        return Scene(
            controls=[
                Button("New noise", ("set", "seed", str((settings.seed + 1) % SEED_COUNT)))
                if is_decoding
                else Button("Decode", ("set", "phase", "waiting"), primary=True),
                Slider("$E_b/N_0$ (dB)", ("set", "ebn0"), MIN_EBN0_DB, MAX_EBN0_DB, 0.1, settings.ebn0),
                build_state_select("Rule", "rule", rule_labels, settings.rule),
                build_state_select(
                    "Schedule", "schedule", {"flooding": "Flooding", "layered": "Layered"}, settings.schedule
                ),
            ],
            main_panels=[],
            step_count=int(
                settings._create_decoder(self.iterations)
                .decode(transmission.code, transmission.llrs)
                .iterations.max()
            )
            if is_decoding
            else None,
            build_frame=build_frame,
            extra_controls=[
                Button("Mark wrong pixels", ("set", "marked", str(not state.marked)), pressed=state.marked)
            ],
            help=(
                "A step is one iteration. "
                f"The picture travels from the top down, in {frames} of "
                f"{transmission.code.n:,} bits. Wrong bits include the parity bits, which are not drawn."
            ),
            polling_action=COMPILE_ACTION if state.phase == "waiting" else (),
        )

    @override
    def export_model(self, context: EvaluationContext, state: PictureState) -> ExportedModel:
        settings = self._apply_state(state)
        return export_code_frame(context.get_model(self.model), "awgn", settings.ebn0, settings.seed)

    def _apply_state(self, state: PictureState) -> PictureFigure:
        """Return a copy of these settings with the student's changes."""
        return self.model_copy(update=state.model_dump(exclude_none=True, exclude={"marked", "phase"}))


def _format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _build_raster_panel(caption: str, pixels: Bits, marked: bool) -> RasterPanel:
    is_error = pixels != SAMPLE_IMAGE_PIXELS
    note = _format_count(int(is_error.sum()), "wrong pixel")
    displayed_pixels = np.where(is_error & marked, np.uint8(HIGHLIGHTED_PIXEL), pixels)
    return RasterPanel(
        caption, f"{caption}: the boat, with {note}", SAMPLE_IMAGE_WIDTH, displayed_pixels.tobytes(), note
    )


def _build_result_note(
    transmission: Transmission, summary: DecodingSummary, step: int, is_last_iteration: bool
) -> Panel:
    frame_count = len(transmission.codewords)
    text = f"Frames with a zero syndrome: {frame_count - summary.invalid_frame_count} of {frame_count}."
    if not step:
        return NotePanel([f"{text} So far, each bit is decided by the sign of its own sample."])
    if summary.undetected_error_count:
        frames = _format_count(summary.undetected_error_count, "frame")
        text += f" The decoder has stopped on the wrong codeword in {frames}."
    if summary.invalid_frame_count and is_last_iteration:
        return NotePanel([f"{text} The rest are out of iterations."], "warning")
    if summary.invalid_frame_count or summary.undetected_error_count:
        return NotePanel([text], "plain" if summary.invalid_frame_count else "warning")
    return NotePanel([f"{text} The decoder stops, and every bit is right."], "good")
