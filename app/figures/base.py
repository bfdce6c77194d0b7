"""The base classes of figures: settings, a state that travels with each request, and scenes."""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ..common.characters import has_control_character
from ..common.errors import InputError
from ..exercises.answer_keys.base import GradingResult
from ..exercises.base import Problem
from ..exercises.context import EvaluationContext
from ..markup.blocks import Block
from ..markup.settings import Prose
from ..models.serialization import YamlData
from .panels import Action, Control, Panel, Select

STATE_TOKEN_VERSION = "1"
MAX_STATE_BYTES = 1_000_000  # after decompression
STALE_STATE_MESSAGE = (
    "This view does not fit the figure as it is now. The lesson may have changed: reload the page."
)


class State(BaseModel):
    """The student's changes to a figure. The defaults give the figure as its author configured it.

    The field names of a subclass are stored in links and in local storage, so they must not change.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def to_token(self) -> str:
        """Serialize the state as a URL-safe token, which is empty for the default state."""
        json_text = self.model_dump_json(exclude_defaults=True)
        if json_text == "{}":
            return ""
        payload = urlsafe_b64encode(zlib.compress(json_text.encode())).decode().rstrip("=")
        return STATE_TOKEN_VERSION + payload

    @classmethod
    def from_token(cls, token: str) -> Self:
        """Parse a token from `to_token`.

        Raises:
            InputError: The token is malformed, has another version, or fails validation.
        """
        if not token:
            return cls()
        version, payload = token[0], token[1:]
        if version == STATE_TOKEN_VERSION:
            with suppress(ValueError, zlib.error):
                compressed = urlsafe_b64decode(payload + "==")
                return cls.model_validate_json(zlib.decompressobj().decompress(compressed, MAX_STATE_BYTES))
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")


def update_state[S: State](state: S, **changes: Any) -> S:
    """Return a validated copy of `state` with `changes` applied.

    Raises:
        InputError: A field is unknown, or its value is invalid.
    """
    try:
        return state.model_validate({**state.model_dump(), **changes})
    except ValidationError:
        raise InputError(STALE_STATE_MESSAGE, code="stale-state") from None


class SceneFrame(NamedTuple):
    """The part of a scene that depends on the current step."""

    status: str = ""
    panels: Sequence[Panel] = ()


@dataclass(frozen=True)
class Scene:
    """A figure in one state.

    Attributes:
        main_panels: The panels on the stage, which do not depend on the step.
        controls: The controls above the stage.
        detail_panels: The panels below the stage that do not depend on the step.
        extra_controls: Conditional controls. They go below the stage, so that it does not shift.
        step_count: The last step, or None if the figure has no steps.
        iteration_end_steps: The step at which each iteration ends.
        build_frame: Builds the frame of a step from 0 to `step_count`.
        manual_stepping: Whether only the student's actions advance the step.
        help: The usage instructions.
        polling_action: An action that the browser repeats for as long as the scene specifies it.
    """

    main_panels: Sequence[Panel]
    controls: Sequence[Control] = ()
    detail_panels: Sequence[Panel] = ()
    extra_controls: Sequence[Control] = ()
    step_count: int | None = None
    iteration_end_steps: Sequence[int] = ()
    build_frame: Callable[[int], SceneFrame] = lambda step: SceneFrame()
    manual_stepping: bool = False
    help: str = ""
    polling_action: Action = ()

    def clamp_step(self, step: int) -> int:
        """Clamp `step` to the range from 0 to `step_count`."""
        return max(0, min(step, self.step_count or 0))


class GradedAttempt(NamedTuple):
    """An answer that was submitted inside a figure, to be stored in the student's record."""

    problem: Problem
    raw_answer: Sequence[str]
    grading_result: GradingResult
    hint_level: int


class ActionResult[S: State](NamedTuple):
    """The state and the step after an action, and the attempt if the action submitted an answer."""

    state: S
    step: int
    graded_attempt: GradedAttempt | None = None


class ExportedModel(NamedTuple):
    """The model that a figure exports to the playground."""

    model: YamlData
    remark: str = ""  # how the model differs from the figure's, if it had to be reduced
    state: State | None = None  # the initial state of the playground's figure of the same type


class Figure[S: State](Block):
    """The settings of a figure whose state has the type `S`.

    A subclass implements `build_scene`, and extends `handle_action` if it has actions of its own.
    """

    counter_label: ClassVar[str] = "Figure"
    state_class: ClassVar[type[State]] = State
    # Whether the options of its menus are slow to compute, so that the server computes them at startup.
    prefills_cache: ClassVar[bool] = False

    caption: Prose | None = None
    """Words under the figure."""
    predict: Prose | None = None
    """A question above the figure, for the student to think about before trying it."""
    outcome: Prose | None = None
    """The answer to that question, folded under the figure until the student opens it."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if type_arguments := cls.__pydantic_generic_metadata__["args"]:
            (cls.state_class,) = type_arguments

    def build_scene(self, context: EvaluationContext, state: S) -> Scene:
        """Build the panels and the controls of the figure in `state`."""
        raise NotImplementedError

    def handle_action(
        self, context: EvaluationContext, state: S, step: int, action: Action
    ) -> ActionResult[S]:
        """Apply `action` at `step`. Every figure supports `set`, which assigns a state field, and `reset`.

        Raises:
            InputError: The action is unknown, or is invalid in `state`.
        """
        match action:
            case ("set", field_name, value):
                return ActionResult(update_state(state, **{field_name: value}), step)
            case ("reset",):
                return ActionResult(state, 0)
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")

    def export_model(self, context: EvaluationContext, state: S) -> ExportedModel:
        """Export the model that is shown in `state`. A figure with no `model` field overrides this."""
        if "model" not in type(self).model_fields:
            raise InputError("This figure has no model to open in the playground.", code="no-model-to-export")
        return ExportedModel(context.get_model(vars(self)["model"]).settings.dump_yaml_data())

    def prefill_cache(self, context: EvaluationContext) -> None:
        """Build the scene for each option of each menu, if `prefills_cache` is set."""
        if not self.prefills_cache:
            return
        initial_state = self.parse_state("")
        controls = self.build_scene(context, initial_state).controls
        for select in (control for control in controls if isinstance(control, Select)):
            for value in select.options:
                with suppress(InputError):
                    result = self.handle_action(context, initial_state, 0, (*select.action, value))
                    self.build_scene(context, result.state)

    def is_simulation_action(self, action: Action) -> bool:
        """Return whether `action` runs compiled kernels, and so has a lower priority than page requests."""
        return False

    def compile_kernels(self, context: EvaluationContext) -> None:
        """Call each compiled kernel that the figure uses, to trigger its compilation."""

    @classmethod
    def uses_compiled_kernels(cls) -> bool:
        """Return whether the class overrides `compile_kernels`."""
        return cls.compile_kernels is not Figure.compile_kernels

    def parse_state(self, token: str) -> Any:
        """Parse `token` into an instance of `state_class`."""
        return self.state_class.from_token(token)


def parse_action(text: str) -> Action:
    """Parse an action from a JSON array of strings.

    Raises:
        InputError: `text` is not such an array, or a string contains a control character.
    """
    try:
        tokens = json.loads(text)
    except ValueError, RecursionError:
        tokens = None
    if not isinstance(tokens, list) or any(
        not isinstance(token, str) or has_control_character(token) for token in tokens
    ):
        raise InputError("That cannot be read. Use ordinary characters only.", code="malformed-action")
    return tuple(tokens)


def build_state_select(label: str, name: str, options: Mapping[str, str], value: object) -> Select:
    """Build a menu that sets the state field `name`, with `value` selected."""
    return Select(label, ("set", name), options, str(value))
