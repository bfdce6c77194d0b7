"""Viterbi, BCJR and max-log BCJR on a trellis, one time step at a time."""

from contextlib import suppress
from textwrap import wrap
from typing import Annotated, Literal, override

from pydantic import Field

from ....common.errors import ImpossibleEvidenceError, InputError
from ....exercises.context import EvaluationContext
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    State,
    build_state_select,
    update_state,
)
from ....figures.panels import Action, Button
from ....markup.settings import Name
from ....models.serialization import YamlData
from ....models.trellis import MAX_STATES, ConvolutionalCodeSettings, HiddenMarkovSettings
from ....telecom.trellis import MAX_GENERATORS
from ..decoded import MAX_TRELLIS_STEPS, DecodedTrellis, get_trellis_settings
from .trellis_frames import BcjrReplay, TrellisReplay, ViterbiReplay
from .trellis_panel import build_trellis_panel

TrellisAlgorithmName = Literal["viterbi", "bcjr", "max-log"]
ReceivedValueIndex = Annotated[int, Field(ge=0, lt=MAX_TRELLIS_STEPS * MAX_GENERATORS)]
AlternativeIndex = Annotated[int, Field(ge=0, le=MAX_STATES)]

ALGORITHM_LABELS = {"viterbi": "Viterbi", "bcjr": "BCJR", "max-log": "Max-log BCJR"}


class TrellisState(State):
    """The selected algorithm, and for each changed received value the index of its alternative."""

    algorithm: TrellisAlgorithmName | None = None
    clicks: dict[ReceivedValueIndex, AlternativeIndex] = Field(default_factory=dict)


class TrellisFigure(Figure[TrellisState]):
    """A decoder on the trellis of a code, a channel or a hidden Markov model."""

    type: Literal["trellis"] = "trellis"
    model: Name
    """The model, from `models`. It must be of a kind that has a trellis."""
    algorithm: TrellisAlgorithmName = "viterbi"
    """The algorithm that the menu starts on."""

    def _decode_trellis(self, context: EvaluationContext, state: TrellisState) -> DecodedTrellis:
        settings = get_trellis_settings(context, self.model)
        values = list(settings.get_received_values())
        try:
            for index, alternative in state.clicks.items():
                values[index] = settings.list_alternative_values(values[index])[alternative]
        except IndexError:
            raise InputError(STALE_STATE_MESSAGE, code="stale-state") from None
        return DecodedTrellis(settings, tuple(values))

    @override
    def handle_action(
        self, context: EvaluationContext, state: TrellisState, step: int, action: Action
    ) -> ActionResult[TrellisState]:
        value_count = len(get_trellis_settings(context, self.model).get_received_values())
        match action:
            case ("change", index) if index in map(str, range(value_count)):
                return ActionResult(self._cycle_received_value(context, state, int(index)), step)
            case ("restore",):
                return ActionResult(update_state(state, clicks={}), step)
            case ("set", "algorithm", _):
                step = 0
        return super().handle_action(context, state, step, action)

    def _cycle_received_value(
        self, context: EvaluationContext, state: TrellisState, index: int
    ) -> TrellisState:
        """Change one received value to its next alternative that some path can produce."""
        settings = get_trellis_settings(context, self.model)
        alternative_count = len(settings.list_alternative_values(settings.get_received_values()[index]))
        for offset in range(1, alternative_count):
            clicks = state.clicks | {index: (state.clicks.get(index, 0) + offset) % alternative_count}
            new_state = update_state(state, clicks={key: value for key, value in clicks.items() if value})
            with suppress(ImpossibleEvidenceError):
                if self._decode_trellis(context, new_state).best_path:
                    return new_state
        raise InputError(
            "No path could give any other reading there. Change another one first.",
            code="no-possible-alternative",
        )

    @override
    def build_scene(self, context: EvaluationContext, state: TrellisState) -> Scene:
        decoded, algorithm = self._decode_trellis(context, state), state.algorithm or self.algorithm
        replay = _create_replay(decoded, algorithm)
        return Scene(
            main_panels=[build_trellis_panel(decoded)],
            controls=[build_state_select("Algorithm", "algorithm", ALGORITHM_LABELS, algorithm)],
            extra_controls=[Button("Restore what was received", ("restore",))] if state.clicks else [],
            step_count=replay.step_count,
            build_frame=replay.build_frame,
            help="What was received is in the top row. Click any of it to change it.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: TrellisState) -> ExportedModel:
        decoded = self._decode_trellis(context, state)
        changes = _serialize_received_values(decoded) if state.clicks else {}
        return ExportedModel(
            decoded.settings.dump_yaml_data() | changes,
            state=TrellisState(algorithm=state.algorithm or self.algorithm),
        )


def _create_replay(decoded: DecodedTrellis, algorithm: TrellisAlgorithmName) -> TrellisReplay:
    match algorithm:
        case "viterbi":
            return ViterbiReplay(decoded)
        case "bcjr":
            return BcjrReplay(decoded, decoded.sum_product_posterior)
        case "max-log":
            return BcjrReplay(decoded, decoded.max_product_posterior)


def _serialize_received_values(decoded: DecodedTrellis) -> YamlData:
    """Return the received values under the key that the model's kind uses for them."""
    values = decoded.received_values
    match decoded.settings:
        case HiddenMarkovSettings(symbols=symbols):
            return {"seen": [symbols[int(value)] for value in values]}
        case ConvolutionalCodeSettings(llrs=None, generators=generators):
            bits = "".join(map(decoded.settings.format_received_value, values))
            return {"received": " ".join(wrap(bits, len(generators)))}
        case ConvolutionalCodeSettings():
            return {"llrs": list(values)}
    return {"samples": list(values)}
