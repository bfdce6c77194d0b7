"""The playground's state, the scene that it shows, and the actions that change it."""

import zlib
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from ..common.errors import InputError
from ..course.exercise_set import ExerciseSet
from ..exercises.base import compute_json_digest
from ..figures.base import STALE_STATE_MESSAGE, ExportedModel, Scene, State, update_state
from ..figures.panels import Action, NotePanel
from ..formats.file_content import get_format_extension, normalize_source_text
from ..markup.diagnostics import Diagnostic, FileError
from ..markup.settings import MAX_NAME_LENGTH
from . import canvas
from .document import ModelDocument, parse_model_document
from .importing import EVIDENCE_SUFFIXES, import_exported_model, import_file
from .methods import InferenceMethod, get_applicable_methods
from .product import apply_product
from .quiz import build_exercise_set
from .store import MAX_INLINE_CHARACTERS, STORED_PREFIX, ModelStore

QUIZ_ID_PREFIX = "~"  # distinguishes a quiz's id from a lesson's
OUTDATED_MODEL_MESSAGE = "this would use an older version of your model"

PlaygroundTab = Literal["build", "run", "quiz"]


class PlaygroundState(State):
    """The state in a playground link. Links store these field names, so they never change."""

    model: str = Field("", max_length=MAX_INLINE_CHARACTERS)  # a `ModelStore` reference to the valid YAML
    typed: str = Field("", max_length=MAX_INLINE_CHARACTERS)  # a reference to invalid YAML, until it is fixed
    tab: PlaygroundTab = "build"
    chosen: str = Field("", max_length=3 * MAX_NAME_LENGTH)  # the selected node
    method: str = Field("", max_length=MAX_NAME_LENGTH)  # the type of the Run tab's figure
    run: str = ""  # that figure's state token

    def get_stored_references(self) -> list[str]:
        """Return the references whose texts are in the database rather than in this state."""
        return [reference for reference in (self.model, self.typed) if reference.startswith(STORED_PREFIX)]


@dataclass(frozen=True)
class Playground:
    """One immutable state of the playground, with the store that resolves its references."""

    store: ModelStore
    state: PlaygroundState

    @staticmethod
    def load_quiz(store: ModelStore, quiz_id: str) -> ExerciseSet:
        """Return the quiz on the model that `quiz_id` refers to."""
        state = PlaygroundState.from_token(quiz_id.removeprefix(QUIZ_ID_PREFIX))
        return Playground(store, update_state(state, tab="quiz")).exercise_set

    @cached_property
    def document(self) -> ModelDocument:
        """The last valid model document."""
        return parse_model_document(self.store.get_text(self.state.model))

    @cached_property
    def text(self) -> str:
        """The text in the YAML editor, which may be invalid."""
        return self.store.get_text(self.state.typed) if self.state.typed else self.document.text

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """The errors in `text`."""
        try:
            parse_model_document(self.text)
        except FileError as error:
            return error.diagnostics
        return []

    @property
    def version(self) -> str:
        """A digest that changes with each undoable edit."""
        return compute_json_digest([self.state.model, self.state.typed])[:12]

    @property
    def tab(self) -> PlaygroundTab:
        """The active tab. Only Build is available without a model."""
        return self.state.tab if self.document.model else "build"

    @property
    def methods(self) -> dict[str, InferenceMethod]:
        """The methods that apply to the model, by figure type."""
        return get_applicable_methods(self.document)

    @property
    def method(self) -> InferenceMethod:
        """The selected method, or the default if that one does not apply."""
        return self.methods.get(self.state.method) or next(iter(self.methods.values()))

    @property
    def exercise_set(self) -> ExerciseSet:
        """The model and, on the Quiz tab, its exercises."""
        return build_exercise_set(
            self.document,
            QUIZ_ID_PREFIX + PlaygroundState(model=self.state.model).to_token(),
            self.tab == "quiz",
        )

    @cached_property
    def scene(self) -> Scene:
        """The scene of the active tab."""
        if self.tab == "run":
            return _build_run_scene(self.document, self.method.figure.type, self.state.run)
        if self.tab == "build":
            return canvas.build_editor_scene(self.document, self.state.chosen)
        return Scene([])

    def _update_state(self, **changes: object) -> Playground:
        return Playground(self.store, update_state(self.state, **changes))

    def _replace_document(self, document: ModelDocument, **changes: object) -> Playground:
        """Save `document` as the model, and clear the invalid text and the run unless `changes` set them."""
        defaults = {"model": self.store.save_draft(document.text), "typed": "", "run": ""}
        return self._update_state(**defaults | changes)

    def load_exported_model(self, exported_model: ExportedModel, method: str = "") -> Playground:
        """Load a figure's model. If `method` applies to it, select that method and restore its state."""
        document = import_exported_model(exported_model)
        tab = "run" if method else "build"
        if method not in get_applicable_methods(document):
            method = ""
        run = exported_model.state.to_token() if method and exported_model.state else ""
        return self._replace_document(document, tab=tab, chosen="", method=method, run=run)

    def handle_action(self, step: int, action: Action, content: bytes = b"") -> tuple[Playground, int]:
        """Apply `action`, and return the new playground and step.

        Args:
            step: The step that the page shows.
            action: The verb and its arguments.
            content: The uploaded file for "open", or the text for "yaml" and "product".
        """
        match action:
            case ():
                return self, step
            case ("tab", tab):
                if tab != "build":
                    self.require_current_model()
                return self._update_state(tab=tab), 0
            case ("method", name):
                return self._update_state(method=name, run=""), 0
            case ("choose", name):
                return self._update_state(chosen=name), 0
            case ("new",):
                return Playground(self.store, PlaygroundState()), 0
            case ("download",):  # a preflight check, because a failed download cannot show its error
                self.require_current_model()
                return self, step
            case ("open", name):
                if get_format_extension(Path(name)) in EVIDENCE_SUFFIXES:  # evidence edits the current model
                    self._require_valid_yaml()
                document = import_file(self.document, name, content)
                return self._replace_document(document, chosen="", method=""), 0
            case ("revert",):
                return self._update_state(typed=""), step
            case ("yaml",):
                return self._apply_yaml(normalize_source_text(content.decode(errors="replace"))), 0
        if self.tab == "run":
            return self._handle_run_action(step, action)
        if self.tab == "build":
            return self._handle_build_action(action, content), 0
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")

    def _apply_yaml(self, text: str) -> Playground:
        """Make `text` the model if it is valid. Otherwise keep it in the editor, beside the last model."""
        try:
            return self._replace_document(parse_model_document(text))
        except FileError:
            return self._update_state(typed=self.store.save_draft(text), tab="build")

    def _handle_build_action(self, action: Action, content: bytes) -> Playground:
        self._require_valid_yaml()
        try:
            if action == ("product",):
                return self._replace_document(apply_product(self.document, content.decode(errors="replace")))
            document, selected_node = canvas.apply_editor_action(self.document, self.state.chosen, action)
        except FileError as error:  # the YAML was generated, so its line number would not help the user
            raise InputError(error.diagnostics[0].message, code="invalid-edit") from None
        return self._replace_document(document, chosen=selected_node)

    def share_model(self) -> str:
        """Make a link to this state permanent, and return the fragment that the link needs.

        The fragment is empty unless a quota forbids storing the model. It then holds the compressed text,
        which the recipient's browser uploads as a draft.
        """
        self._require_valid_yaml(OUTDATED_MODEL_MESSAGE)
        if self.store.save_shared_model(self.document.text):
            return ""
        return "#yaml=" + urlsafe_b64encode(zlib.compress(self.document.text.encode())).decode().rstrip("=")

    def require_current_model(self) -> None:
        """Raise an InputError unless there is a model, and it is the one that the YAML editor describes."""
        self._require_valid_yaml(OUTDATED_MODEL_MESSAGE)
        self.document.require_model()

    def _require_valid_yaml(self, consequence: str = "this would overwrite what you typed") -> None:
        if self.diagnostics:
            raise InputError(
                f"The YAML has an error at line {self.diagnostics[0].line}, and {consequence}. "
                "Mend it under Build, or press “Discard my changes” there.",
                code="invalid-yaml",
            )

    def _handle_run_action(self, step: int, action: Action) -> tuple[Playground, int]:
        """Pass `action` to the figure. If it edits the model, write the edit to the document."""
        figure, context = self.method.figure, self.document.context
        old_state = figure.parse_state(self.state.run)
        result = figure.handle_action(context, old_state, step, action)
        exported = figure.export_model(context, result.state)
        # A model with a remark is a reduced copy, and must not replace the document.
        if exported.remark or exported.model == figure.export_model(context, old_state).model:
            return self._update_state(run=result.state.to_token()), result.step
        self._require_valid_yaml()
        document = self.document.replace_data(exported.model)
        run = exported.state.to_token() if exported.state else ""
        return self._replace_document(document, method=figure.type, run=run), result.step


@lru_cache(maxsize=16)
def _build_run_scene(document: ModelDocument, method: str, token: str) -> Scene:
    figure = get_applicable_methods(document)[method].figure
    try:
        return figure.build_scene(document.context, figure.parse_state(token))
    except InputError as error:
        if token:  # reject the action that led to this state, so that the page keeps the previous one
            raise
        return Scene(
            [NotePanel([str(error).replace("$", "")], "warning", "This method cannot run this model.")]
        )
