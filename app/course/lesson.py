"""A validated lesson, and its loader."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, override

from ..common.errors import InputError, KeyPath, format_suggestion, require_known_name
from ..exercises.base import Exercise
from ..exercises.context import BrokenModelError, EvaluationContext
from ..figures.base import Figure
from ..markup.blocks import Block
from ..markup.diagnostics import Diagnostic, FileError
from ..markup.document import YamlDocument
from ..markup.markdown import Heading, MarkdownRenderer, ResolvedLink, number_equations
from ..markup.notation import MathMLConverter
from ..markup.settings import Prose, Settings, iter_leaf_values, validate_settings
from ..models.reading import read_model
from ..topics.general.prose import Text
from .exercise_set import ExerciseSet
from .files import EXTERNAL_URL_PATTERN, resolve_local_file
from .outline import BlockAnchor, LessonOutline
from .settings import LessonSettings, Skill

MAX_DIAGNOSTICS = 100
MAX_HTML_LENGTH = 16_000_000


class LinkReference(NamedTuple):
    """A link to a lesson, a block or a term, and the key path of the prose that contains it."""

    target: str
    key_path: KeyPath


@dataclass(frozen=True, eq=False)
class Lesson(ExerciseSet):
    """A lesson whose settings, models and blocks are all valid.

    Attributes:
        files: The images and downloads that students may request, by name.
        prose_diagnostics: Problems that `factortutor check` reports, but that do not prevent loading.
    """

    has_page: ClassVar[bool] = True

    document: YamlDocument
    settings: LessonSettings
    headings: list[Heading]
    references: list[LinkReference]
    files: Mapping[str, Path]
    prose_diagnostics: Sequence[Diagnostic] = ()

    @property
    @override
    def former_ids(self) -> Sequence[str]:
        return self.settings.formerly

    @property
    @override
    def prerequisite_ids(self) -> Sequence[str]:
        return self.settings.prerequisites

    @property
    @override
    def declared_skills(self) -> Mapping[str, Skill]:
        return self.settings.skills


@dataclass
class _LessonLoader:
    """Loads each model and block separately, so that one error does not hide another."""

    document: YamlDocument
    diagnostics: list[Diagnostic]
    on_model_file: Callable[[Path], None]
    math_converter: MathMLConverter = field(default_factory=MathMLConverter)
    headings: list[Heading] = field(default_factory=list)
    references: list[LinkReference] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)
    prose_diagnostics: list[Diagnostic] = field(default_factory=list)
    html_length: int = 0

    @contextmanager
    def collect_errors(self, *key_path: str | int) -> Iterator[None]:
        """Record an `InputError` as a diagnostic under `key_path`, and continue up to `MAX_DIAGNOSTICS`."""
        try:
            yield
        except FileError as error:
            self.diagnostics += error.diagnostics
        except BrokenModelError:
            pass
        except InputError as error:
            self.diagnostics.append(self.document.locate_error(error, *key_path))
        if len(self.diagnostics) >= MAX_DIAGNOSTICS:
            raise FileError(self.diagnostics)

    def load_macros(self, course_macros: Mapping[str, str], lesson_macros: Mapping[str, object]) -> None:
        macros = {**course_macros, **{name: str(body) for name, body in lesson_macros.items()}}
        with self.collect_errors("macros"):
            self.math_converter = MathMLConverter(macros)

    def load_models(self, models_data: Mapping[str, object]) -> EvaluationContext:
        models = {}
        for name, data in models_data.items():
            with self.collect_errors():
                models[name] = read_model(
                    data, self.document, "models", name, resolve_file=self._resolve_model_file
                )
        return EvaluationContext(models, invalid_model_names=frozenset(models_data.keys() - models.keys()))

    def load_blocks(
        self, outline: LessonOutline, context: EvaluationContext, settings: LessonSettings | None
    ) -> dict[BlockAnchor, Block]:
        blocks, seen_ids = {}, set()
        for index, anchor in enumerate(outline.anchors):
            with self.collect_errors("blocks", index):
                if anchor.id in seen_ids:
                    message = f"Another block has the id '{anchor.id}'. Rename one."
                    self.diagnostics.append(
                        self.document.build_diagnostic(
                            ("blocks", index, "id"), message, code="duplicate-block-id"
                        )
                    )
                seen_ids.add(anchor.id)
                block = self._load_block(index, context)
                blocks[anchor] = block
                if settings and isinstance(block, Exercise) and block.skill:
                    require_known_name(block.skill, settings.skills, "skill", "skill")
        return blocks

    def _load_block(self, index: int, context: EvaluationContext) -> Block:
        data = self.document.data["blocks"][index]
        block_type = _as_mapping(data).get("type")
        if not isinstance(block_type, str):
            raise InputError(
                "Each block begins with its type, as in `- type: text`. Add one, or check the indentation.",
                code="missing-block-type",
            )
        if block_type not in Block.subclasses_by_type:
            suggestion = format_suggestion(block_type, Block.subclasses_by_type)
            raise InputError(
                f"There is no type of block '{block_type}'. {suggestion}",
                code="unknown-block-type",
                key_path=("type",),
            )
        block = validate_settings(Block.subclasses_by_type[block_type], data, self.document, "blocks", index)
        if isinstance(block, Exercise):  # its prose may interpolate the drawn parameters
            context = block.generate_problem(context, "").context
        self.check_prose(block, context, "blocks", index)
        if isinstance(block, Figure):
            block.build_scene(context, block.parse_state("")).build_frame(0)
        return block

    def check_prose(self, settings: Settings, context: EvaluationContext, *key_path: str | int) -> None:
        """Render all the prose in `settings`, and record its links, files, headings and diagnostics."""
        for prose_path, value in iter_leaf_values(settings, key_path):
            if not isinstance(value, Prose):
                continue
            if self.html_length > MAX_HTML_LENGTH:
                message = f"This lesson makes more than {MAX_HTML_LENGTH:,} characters of HTML. Split it."
                raise FileError([self.document.build_diagnostic((), message, code="lesson-too-long")])
            with self.collect_errors(*prose_path):
                record_link = partial(self._record_link, prose_path)
                renderer = MarkdownRenderer(
                    self.math_converter, context, record_link, self._record_served_file
                )
                html, diagnostics = renderer.render_with_diagnostics(value)
                self.html_length += len(html)
                for error, warning in diagnostics[: MAX_DIAGNOSTICS - len(self.prose_diagnostics)]:
                    diagnostic = self.document.locate_error(error, *prose_path)
                    self.prose_diagnostics.append(replace(diagnostic, warning=warning))
                if isinstance(settings, Text):
                    self.headings += renderer.headings

    def check_skill_examples(self, settings: LessonSettings, outline: LessonOutline) -> None:
        block_ids = {anchor.id for anchor in outline.anchors}
        for skill_id, skill in settings.skills.items():
            if skill.example:
                with self.collect_errors("skills", skill_id, "example"):
                    require_known_name(skill.example, block_ids, "block with the id")

    def _record_link(self, key_path: KeyPath, target: str) -> ResolvedLink:
        if target.startswith(("#", "lesson:", "term:")):
            self.references.append(LinkReference(target, key_path))
        elif not EXTERNAL_URL_PATTERN.match(target):
            self._record_served_file(target)
        return ResolvedLink("")

    def _record_served_file(self, name: str) -> str:
        self.files[name.removeprefix("./")] = resolve_local_file(self.document.path.parent, name)
        return ""

    def _resolve_model_file(self, name: str) -> Path:
        # Not added to `files`, which students may download.
        path = resolve_local_file(self.document.path.parent, name, served=False)
        self.on_model_file(path)
        return path


def _as_mapping(value: object) -> dict[str, Any]:
    """Return `value` if it is a mapping, and otherwise an empty one. Validation reports the wrong type."""
    return value if isinstance(value, dict) else {}


def load_lesson(
    lesson_id: str,
    document: YamlDocument,
    outline: LessonOutline,
    macros: Mapping[str, str],
    on_model_file: Callable[[Path], None],
) -> Lesson:
    """Validate and load the lesson in `document`, calling `on_model_file` for each file that a model reads.

    Raises:
        FileError: The lesson is invalid. There is a diagnostic for each error.
    """
    data = _as_mapping(document.data)
    if "blocks" not in data and data.keys() & {"variables", "kind"}:
        message = "This is a model, not a lesson. Move it into a subfolder, such as models/."
        raise FileError([document.build_diagnostic((), message, code="model-as-lesson")])

    loader = _LessonLoader(document, list(document.diagnostics), on_model_file)
    settings = None
    with loader.collect_errors():
        settings = validate_settings(LessonSettings, document.data, document)
    loader.load_macros(macros, _as_mapping(data.get("macros")))
    # Equations are numbered before any is rendered, so that \eqref can refer to a later one.
    for _, value in iter_leaf_values(data.get("blocks")):
        if isinstance(value, str):
            number_equations(loader.math_converter, value)
    context = loader.load_models(_as_mapping(data.get("models")))
    blocks = loader.load_blocks(outline, context, settings)
    if settings:
        loader.check_prose(settings.model_copy(update={"blocks": [], "models": {}}), context)
        loader.check_skill_examples(settings, outline)
    if loader.diagnostics or not settings:
        raise FileError(loader.diagnostics)
    return Lesson(
        id=lesson_id,
        document=document,
        settings=settings,
        context=context,
        math_converter=loader.math_converter,
        blocks=blocks,
        headings=loader.headings,
        references=loader.references,
        files=loader.files,
        prose_diagnostics=loader.prose_diagnostics,
    )
