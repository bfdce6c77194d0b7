"""The Tanner figure, in which the student flips or erases bits and steps through the decoder."""

from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Literal, get_args, override

import numpy as np
from pydantic import Field

from ....common.errors import InputError, TooLargeError
from ....engine.graphs.discrete import DirectedEdge
from ....exercises.context import EvaluationContext
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    State,
    build_state_select,
    update_state,
)
from ....figures.panels import Action, Button, Control, NotePanel, Panel, Slider
from ....figures.stepper.replay import Replay
from ....markup.settings import Name
from ....models.code import MAX_LLR, CodeModel, CodeModelSettings
from ....models.model import Model
from ....telecom.channels import generate_random_bits, simulate_channel_llrs
from ....telecom.codes import ParityCode
from ....telecom.decoding import Decoding, decide_bit, decimals, is_codeword
from ....telecom.ldpc import Decoder
from ..code_text import parse_binary_word
from .tanner_panels import ReceivedCodeword, compute_erasure_llrs
from .tanner_replay import DecoderFormatter, DecoderView, PeelingView, build_decoding_result_note

MAX_TANNER_BITS = 120
MAX_TANNER_EDGES = 600
DEFAULT_LLR_MAGNITUDE = 2.0  # of every LLR, if there is no noise

DecoderRule = Literal["sum-product", "min-sum", "peeling"]
DecoderSchedule = Literal["flooding", "layered"]
ClickMode = Literal["flip", "erase"]
TannerControlName = Literal["click", "decoder", "schedule", "scale", "offset"]
BitNumber = Annotated[int, Field(ge=1, le=MAX_TANNER_BITS)]
TannerNodeName = Annotated[str, Field(pattern=r"^[xc][0-9]{1,3}$")]

RULE_LABELS = {"sum-product": "Sum-product", "min-sum": "Min-sum", "peeling": "Peeling"}
SCHEDULE_LABELS = {"flooding": "Flooding", "layered": "Layered"}
CLICK_LABELS = {"flip": "Flips", "erase": "Erases"}
SCHEDULE_DESCRIPTIONS = {
    "flooding": "In each round every bit sends to its checks, and then every check answers.",
    "layered": "Each check in turn hears from its bits and answers, so the next check has newer beliefs.",
}


class TannerState(State):
    """The student's changes. A setting that is None has the author's value."""

    flipped: tuple[BitNumber, ...] | None = Field(None, max_length=MAX_TANNER_BITS)
    erased: tuple[BitNumber, ...] | None = Field(None, max_length=MAX_TANNER_BITS)
    click: ClickMode | None = None
    decoder: DecoderRule | None = None
    schedule: DecoderSchedule | None = None
    scale: float | None = Field(None, gt=0, le=1)
    offset: float | None = Field(None, ge=0, le=10)
    # A step, the node clicked there, and whether the click requested its belief.
    clicked: tuple[Annotated[int, Field(ge=0, le=10**6)], TannerNodeName, bool] | None = None


class TannerFigure(Figure[TannerState]):
    """One frame of a parity-check code, decoded a message or a round at a time."""

    type: Literal["tanner"] = "tanner"
    model: Name
    """A model of `kind: code`. Its `llrs`, if it has any, are what arrived."""
    word: str | None = Field(None, max_length=4 * MAX_TANNER_BITS)
    """The codeword that was sent, as 0110011. Without it or `llrs`, `seed` draws one."""
    ebn0: float | None = Field(None, ge=-10, le=15)
    """Send the word through Gaussian noise at this Eb/N0, in dB. Without it or `llrs`, each LLR is ±2."""
    seed: int = Field(0, ge=0, lt=2**63)
    """Chooses the codeword and the noise."""
    flipped: list[BitNumber] = Field(default_factory=list)
    """The bits whose LLRs start with their signs reversed, numbered from 1."""
    erased: list[BitNumber] = Field(default_factory=list)
    """The bits that start erased, numbered from 1."""
    click: ClickMode = "flip"
    """What a click does to a bit. In peeling it always erases."""
    decoder: DecoderRule = "sum-product"
    """The rule at the checks, or peeling."""
    schedule: DecoderSchedule = "flooding"
    """All the checks at once, or one after another."""
    scale: float = Field(1.0, gt=0, le=1)
    """Min-sum sends a message of size max(scale · least − offset, 0)."""
    offset: float = Field(0.0, ge=0, le=10)
    """What min-sum takes off each size."""
    iterations: int = Field(10, ge=1, le=200)
    """The most rounds."""
    stop: bool = True
    """Whether to stop after the first round that leaves the syndrome zero."""
    controls: list[TannerControlName] = Field(default_factory=lambda: list(get_args(TannerControlName)))
    """The menus and sliders to offer. By default, all of them."""

    @override
    def handle_action(
        self, context: EvaluationContext, state: TannerState, step: int, action: Action
    ) -> ActionResult[TannerState]:
        settings = self._apply_state(state)
        cleared = update_state(state, clicked=None)
        view = settings._build_view(context)
        step = max(0, min(step, view.step_count))
        bit_numbers = {f"x{number}": number for number in range(1, view.received.code.n + 1)}
        match action:
            case ("bit", name) if name in bit_numbers:
                number, clicked = bit_numbers[name], (0, name, False)
                if settings._click_erases or number in settings.erased:
                    erased = sorted({*settings.erased} ^ {number})
                    return ActionResult(update_state(state, clicked=clicked, erased=erased), 0)
                flipped = sorted({*settings.flipped} ^ {number})
                return ActionResult(update_state(state, clicked=clicked, flipped=flipped), 0)
            case ("belief", name) if name in bit_numbers:
                return ActionResult(update_state(state, clicked=(step, name, True)), step)
            case ("check", name):
                if state.clicked == (step, name, False):
                    return ActionResult(cleared, step)
                return ActionResult(update_state(state, clicked=(step, name, False)), step)
            case ("send", sender, recipient) if isinstance(view, DecoderView):
                edge_steps = view.replay.run.trace.steps_by_edge.get(DirectedEdge(sender, recipient))
                if not edge_steps:
                    raise InputError(STALE_STATE_MESSAGE, code="stale-state")
                next_step = next((index for index in edge_steps if index >= step), edge_steps[-1])
                return ActionResult(cleared, next_step + 1)
            case ("restore",):
                return ActionResult(update_state(cleared, flipped=None, erased=None), 0)
        result = super().handle_action(context, cleared, step, action)
        if action[:2] != ("set", "click") and 0 < result.step == view.step_count:
            # A finished run stays at its last step, whatever its new length.
            return result._replace(step=self._apply_state(result.state)._build_view(context).step_count)
        return result

    @override
    def build_scene(self, context: EvaluationContext, state: TannerState) -> Scene:
        settings = self._apply_state(state)
        view = settings._build_view(context)
        received = view.received
        clicked_step, clicked_node, explains_belief = state.clicked or (0, "", False)
        if explains_belief and clicked_node not in {f"x{index + 1}" for index in range(received.code.n)}:
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")

        def build_frame(step: int) -> SceneFrame:
            node = clicked_node if step == clicked_step else ""
            if isinstance(view, PeelingView):
                return view.build_frame(step, node)
            return view.build_frame(step, node, explains_belief)

        click_label = "Erase" if settings._click_erases else "Flip"
        has_messages = isinstance(view, DecoderView)
        main_panels: list[Panel] = [received.build_graph_panel(click_label, has_messages)]
        if received.is_small:
            main_panels.append(received.build_matrix_panel(click_label, clicked_node))
        is_modified = (set(settings.flipped), set(settings.erased)) != (set(self.flipped), set(self.erased))
        return Scene(
            main_panels=main_panels,
            controls=settings._build_controls(),
            extra_controls=[Button("Restore the bits", ("restore",))] if is_modified else [],
            step_count=view.step_count,
            iteration_end_steps=view.replay.run.iteration_end_steps if isinstance(view, DecoderView) else (),
            build_frame=build_frame,
            help=_format_help(received, click_label, has_messages),
        )

    @override
    def export_model(self, context: EvaluationContext, state: TannerState) -> ExportedModel:
        settings, model = self._apply_state(state), context.get_model(self.model)
        llrs = np.array(settings._simulate_channel(model).llrs, float)
        remark = ""
        if abs(llrs).max() > MAX_LLR:
            remark = f"An LLR of size {MAX_LLR} stands for any that is larger, or certain."
        return ExportedModel(
            model.settings.dump_yaml_data() | {"llrs": llrs.clip(-MAX_LLR, MAX_LLR).tolist()},
            remark,
            TannerState(**{name: getattr(settings, name) for name in get_args(TannerControlName)}),
        )

    @property
    def _click_erases(self) -> bool:
        return self.decoder == "peeling" or self.click == "erase"

    def _apply_state(self, state: TannerState) -> TannerFigure:
        """Return a copy of these settings with the student's changes."""
        return self.model_copy(update=state.model_dump(exclude={"clicked"}, exclude_none=True))

    def _require_supported_code(self, model: Model) -> ParityCode:
        code = CodeModel.require(model).code
        edge_count = len(code.bit_indices)
        if max(code.n, len(code.checks)) > MAX_TANNER_BITS or not 0 < edge_count <= MAX_TANNER_EDGES:
            raise TooLargeError(
                f"This figure takes up to {MAX_TANNER_BITS} bits, as many checks, and 1 to "
                f"{MAX_TANNER_EDGES} ones in H. This code has {code.n} bits, {len(code.checks)} checks and "
                f"{edge_count} ones. Choose a smaller code, or use the error-rate lab.",
                code="code-too-large",
                key_path=("model",),
            )
        if model.settings.observed:
            raise InputError(
                "This figure cannot use `observed`. Give the model `llrs`.",
                code="unsupported-evidence",
                key_path=("model",),
            )
        for key, bit_numbers in (("flipped", self.flipped), ("erased", self.erased)):
            if max(bit_numbers, default=0) > code.n:
                raise InputError(
                    f"There is no bit {max(bit_numbers)}. They are numbered 1 to {code.n}.",
                    code="bit-out-of-range",
                    key_path=(key,),
                )
        return code

    def _choose_codeword(
        self, code: ParityCode, has_llrs: bool, rng: np.random.Generator
    ) -> tuple[int, ...] | None:
        """Return `word`, or else a random codeword, or None if the model only gives the received LLRs."""
        if self.word is not None:
            word = parse_binary_word(self.word, code)
            if not is_codeword(code, word):
                raise InputError(
                    "This word fails a check. Give a codeword, and use `flipped`.",
                    code="not-a-codeword",
                    key_path=("word",),
                )
            return word
        if has_llrs:
            return None
        if not code.k:
            return (0,) * code.n
        return tuple(code.encode(generate_random_bits((1, code.k), rng))[0].tolist())

    def _simulate_channel(self, model: Model) -> ReceivedCodeword:
        code, rng = self._require_supported_code(model), np.random.default_rng(self.seed)
        model_llrs = model.settings.llrs if isinstance(model.settings, CodeModelSettings) else []
        if self.ebn0 is not None and (model_llrs or not code.k):
            cause = "has `llrs` already" if model_llrs else "carries no information"
            raise InputError(f"This code {cause}. Remove `ebn0`.", code="unused-ebn0", key_path=("ebn0",))
        codeword = self._choose_codeword(code, bool(model_llrs), rng)
        if self.decoder == "peeling":
            llrs = compute_erasure_llrs(codeword or [decide_bit(llr) for llr in model_llrs])
        elif self.ebn0 is not None:
            noisy_llrs = simulate_channel_llrs(
                "awgn", np.array(codeword, np.uint8), self.ebn0, code.rate, rng
            )
            llrs = decimals(noisy_llrs.astype(float).round(2))
        else:
            llrs = decimals(model_llrs or [DEFAULT_LLR_MAGNITUDE * (1 - 2 * bit) for bit in codeword or ()])
        flipped = () if self.decoder == "peeling" else self.flipped
        erased = {*self.erased, *(bit + 1 for bit in code.punctured)}
        received_llrs = []
        for number, llr in enumerate(llrs, 1):
            if number in erased:
                received_llrs.append(Decimal(0))
            else:
                received_llrs.append(-llr if number in flipped else llr)
        return ReceivedCodeword(code, tuple(received_llrs), codeword)

    def _build_view(self, context: EvaluationContext) -> DecoderView | PeelingView:
        received = self._simulate_channel(context.get_model(self.model, "model"))
        if self.decoder == "peeling":
            return PeelingView(received)
        scale, offset = (self.scale, self.offset) if self.decoder == "min-sum" else (1.0, 0.0)
        decoder = Decoder(self.decoder, self.schedule, self.iterations, scale, offset, self.stop)
        return _run_decoder(received.code, received.llrs, received.transmitted_word, decoder)

    def _build_controls(self) -> list[Control]:
        """Build the controls that apply to the decoder and that the author has enabled."""
        controls: dict[TannerControlName, Control] = {
            "decoder": build_state_select("Rule", "decoder", RULE_LABELS, self.decoder)
        }
        if self.decoder != "peeling":
            controls["schedule"] = build_state_select("Schedule", "schedule", SCHEDULE_LABELS, self.schedule)
            controls["click"] = build_state_select("A click", "click", CLICK_LABELS, self.click)
        if self.decoder == "min-sum":
            controls["scale"] = Slider("Scale", ("set", "scale"), min(0.5, self.scale), 1, 0.05, self.scale)
            controls["offset"] = Slider(
                "Offset", ("set", "offset"), 0, max(1, self.offset), 0.05, self.offset
            )
        return [control for name, control in controls.items() if name in self.controls]


def _format_help(received: ReceivedCodeword, click_label: str, has_messages: bool) -> str:
    sentences = [f"Click a bit to {click_label.lower()} it, or a check to see its bits."]
    if has_messages and received.is_small:
        sentences.append("Click an edge to go to its next message.")
    if not has_messages:
        sentences.append("Dashed nodes are failing checks and erased bits.")
    elif received.transmitted_word is not None:
        sentences.append("Dashed nodes are failing checks and wrong bits.")
    return " ".join(sentences)


@lru_cache(maxsize=16)
def _run_decoder(
    code: ParityCode, llrs: tuple[Decimal, ...], transmitted_word: tuple[int, ...] | None, decoder: Decoder
) -> DecoderView:
    algorithm, received = Decoding(code, llrs, decoder), ReceivedCodeword(code, llrs, transmitted_word)
    run = algorithm.run()
    decisions = [decide_bit(llr) for llr in algorithm.posteriors(run.trace.latest)]
    opening_note = NotePanel(
        [
            "Each belief starts as the channel's LLR, and every message as 0.",
            SCHEDULE_DESCRIPTIONS[decoder.schedule],
        ]
    )
    closing_note = build_decoding_result_note(received, decisions, len(run.iteration_end_steps))
    replay = Replay(run, DecoderFormatter(algorithm, received), opening_note, closing_note)
    return DecoderView(replay, algorithm, received)
