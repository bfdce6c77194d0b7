"""A course: a directory of lessons, their order, and the links between them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError, KeyPath, format_suggestion, require_known_name
from ..figures.base import Figure
from ..markup.blocks import Block
from ..markup.diagnostics import Diagnostic, FileError
from ..markup.document import YamlDocument
from ..markup.notation import MathMLConverter
from ..markup.settings import slugify_title, validate_settings
from .files import LESSON_SUFFIXES
from .lesson import Lesson
from .outline import BlockAnchor
from .settings import CourseSettings
from .source import LessonSource, derive_lesson_id

BUNDLED_COURSE_DIRECTORY = Path(str(files("factortutor.lessons")))
BUNDLED_ID_PREFIX = "bundled/"

LessonSourceReader = Callable[[Path, Mapping[str, str]], LessonSource]


class CourseLocation(NamedTuple):
    """A link target and its label. `anchor_id` is empty for the top of the lesson."""

    lesson_id: str
    anchor_id: str
    label: str


class CourseSection(NamedTuple):
    """The lessons of one part. A course without `parts` has one section with no title."""

    title: str
    sources: list[LessonSource]


@dataclass(frozen=True, eq=False)
class Course:
    """A loaded course. If it lists a bundled lesson, `sources` has all of them, so that links resolve."""

    directory: Path
    settings: CourseSettings
    document: YamlDocument | None
    sections: list[CourseSection]
    sources: Mapping[str, LessonSource]
    diagnostics: list[Diagnostic]

    def __reduce__(self) -> tuple[type[Course], tuple[object, ...]]:
        """Pickle only what serving needs, which excludes `document` and `diagnostics`."""
        return Course, (self.directory, self.settings, None, self.sections, self.sources, [])

    @cached_property
    def ordered_sources(self) -> list[LessonSource]:
        """The listed lessons, in order."""
        return [*section.sources for section in self.sections]

    @cached_property
    def lesson_numbers(self) -> dict[str, int]:
        """The position of each listed lesson, from 1, by id."""
        return {source.id: number for number, source in enumerate(self.ordered_sources, 1)}

    @cached_property
    def glossary_terms(self) -> dict[str, tuple[LessonSource, BlockAnchor]]:
        """The definition of each term, sorted by slug. The earliest lesson that defines a term is used."""
        terms: dict[str, tuple[LessonSource, BlockAnchor]] = {}
        for source in (*self.ordered_sources, *self.sources.values()):
            for slug, anchor in source.outline.glossary_terms.items():
                terms.setdefault(slug, (source, anchor))
        return dict(sorted(terms.items()))

    @property
    def sources_with_kernels(self) -> list[LessonSource]:
        """The lessons whose figures run compiled kernels."""
        block_types = {
            block_type
            for block_type, block_class in Block.subclasses_by_type.items()
            if issubclass(block_class, Figure) and block_class.uses_compiled_kernels()
        }
        return [
            source
            for source in self.ordered_sources
            if any(anchor.type in block_types for anchor in source.outline.anchors)
        ]

    @cached_property
    def showcase(self) -> CourseLocation | None:
        """The figure for the home page: the one that the settings name, or else the first stepper."""
        if self.settings.showcase:
            try:
                return self.resolve_link(self.settings.showcase, "")
            except InputError:
                return None
        for source in self.ordered_sources:
            for anchor in source.outline.anchors:
                if anchor.type == "stepper":
                    return CourseLocation(source.id, anchor.id, anchor.label)
        return None

    def find_source(self, lesson_id: str) -> LessonSource | None:
        """Return the lesson that has this id, or else one that lists it under `formerly`."""
        renamed = (
            source for source in self.sources.values() if lesson_id in source.outline.former_lesson_ids
        )
        return self.sources.get(lesson_id) or next(renamed, None)

    def iter_lessons(self) -> Iterator[Lesson]:
        """Load and yield the valid lessons, in order."""
        return (source.lesson for source in self.ordered_sources if source.lesson)

    def get_adjacent_sources(self, lesson_id: str) -> tuple[LessonSource | None, LessonSource | None]:
        """Return the previous lesson and the next one. Both are None for an unlisted lesson."""
        if lesson_id not in self.lesson_numbers:
            return None, None
        padded = [None, *self.ordered_sources, None]
        number = self.lesson_numbers[lesson_id]
        return padded[number - 1], padded[number + 1]

    def resolve_link(self, target: str, current_lesson_id: str) -> CourseLocation:
        """Resolve `term:TITLE`, `lesson:ID`, `lesson:ID#BLOCK` or `#BLOCK`.

        Raises:
            InputError: The term, lesson or block does not exist.
        """
        if target.startswith("term:"):
            slug = slugify_title(target.removeprefix("term:"))
            require_known_name(slug, self.glossary_terms, "glossary term")
            source, anchor = self.glossary_terms[slug]
            return CourseLocation(source.id, anchor.id, anchor.title)
        lesson_id, _, anchor_id = target.removeprefix("lesson:").partition("#")
        source = self.sources[require_known_name(lesson_id or current_lesson_id, self.sources, "lesson")]
        outline = source.outline
        if not anchor_id:
            return CourseLocation(source.id, "", outline.title)
        labels = {anchor.id: anchor.label or anchor.title or outline.title for anchor in outline.anchors}
        if anchor_id.startswith("section-") and source.lesson:
            labels |= dict(source.lesson.headings)
        require_known_name(anchor_id, labels, f"block in '{source.id}' with the id")
        return CourseLocation(source.id, anchor_id, labels[anchor_id])


def find_course_file(directory: Path) -> Path | None:
    """Return the path of course.yaml or course.yml in `directory`, if there is one."""
    candidates = (directory / f"course{suffix}" for suffix in LESSON_SUFFIXES)
    return next((path for path in candidates if path.exists()), None)


def list_lesson_files(directory: Path) -> list[Path]:
    """List the lesson files in `directory` by name, without hidden files and editors' lock files."""
    try:
        paths = sorted(directory.iterdir())
    except OSError as error:
        raise InputError(
            f"The folder {directory} cannot be read: {error.strerror}.", code="unreadable-directory"
        ) from None
    return [
        path
        for path in paths
        if path.suffix.lower() in LESSON_SUFFIXES and path.stem != "course" and path.name[0] not in ".~#"
    ]


class _LessonList(NamedTuple):
    """One list of lesson names in course.yaml."""

    key_path: KeyPath
    title: str
    names: list[str]


def load_course(directory: Path, read_source: LessonSourceReader = LessonSource) -> Course:
    """Load the course in `directory`. An invalid lesson is kept, with its diagnostics.

    Raises:
        FileError: course.yaml is invalid.
    """
    settings, document = _read_course_settings(directory)
    local_paths, diagnostics = _index_local_lessons(directory)
    lesson_lists = _get_lesson_lists(settings, local_paths)
    bundled_paths, bundled_macros = {}, {}
    if any(name.startswith(BUNDLED_ID_PREFIX) for lesson_list in lesson_lists for name in lesson_list.names):
        bundled_paths = _index_bundled_lessons()
        bundled_settings, _ = _read_course_settings(BUNDLED_COURSE_DIRECTORY)
        bundled_macros = bundled_settings.macros

    sources: dict[str, LessonSource] = {}
    sections = []
    for lesson_list in lesson_lists:
        section = CourseSection(lesson_list.title, [])
        sections.append(section)
        for index, name in enumerate(lesson_list.names):
            path = local_paths.get(name) or bundled_paths.get(name)
            if path and derive_lesson_id(path) not in sources:
                source = read_source(path, bundled_macros if name in bundled_paths else settings.macros)
                sources[derive_lesson_id(path)] = source
                section.sources.append(source)
            elif document:
                error = _build_listing_error(name, path, local_paths)
                diagnostics.append(document.locate_error(error, *lesson_list.key_path, index))

    diagnostics += _warn_about_unlisted_lessons(local_paths, sources)
    for path in bundled_paths.values():
        if derive_lesson_id(path) not in sources:
            sources[derive_lesson_id(path)] = read_source(path, bundled_macros)
    return Course(directory, settings, document, sections, sources, diagnostics)


def _read_course_settings(directory: Path) -> tuple[CourseSettings, YamlDocument | None]:
    if not (path := find_course_file(directory)):
        return CourseSettings(), None
    document = YamlDocument.read_file(path)
    if document.diagnostics:
        raise FileError(document.diagnostics)
    settings = validate_settings(CourseSettings, document.data, document)
    try:
        MathMLConverter(settings.macros)
    except InputError as error:
        raise FileError([document.locate_error(error, "macros")]) from None
    return settings, document


def _index_local_lessons(directory: Path) -> tuple[dict[str, Path], list[Diagnostic]]:
    """Return the path of each lesson by id, and a diagnostic for each file that repeats an id."""
    paths: dict[str, Path] = {}
    diagnostics = []
    for path in list_lesson_files(directory):
        first_path = paths.setdefault(derive_lesson_id(path), path)
        if first_path != path:
            message = f"{first_path.name} has the same id. Rename one of them."
            diagnostics.append(Diagnostic(path, 1, 1, message, code="duplicate-lesson"))
    return paths, diagnostics


def _index_bundled_lessons() -> dict[str, Path]:
    paths = list_lesson_files(BUNDLED_COURSE_DIRECTORY)
    return {BUNDLED_ID_PREFIX + derive_lesson_id(path): path for path in paths}


def _get_lesson_lists(settings: CourseSettings, local_ids: Iterable[str]) -> list[_LessonList]:
    if not settings.parts:
        return [_LessonList(("lessons",), "", settings.lessons or list(local_ids))]
    return [
        _LessonList(("parts", index, "lessons"), part.title, part.lessons)
        for index, part in enumerate(settings.parts)
    ]


def _build_listing_error(name: str, path: Path | None, local_ids: Iterable[str]) -> InputError:
    """Build the error for a listed `name` that is a duplicate or, if `path` is None, unknown."""
    if path:
        message = f"The course already has a lesson '{derive_lesson_id(path)}'. List it once."
        return InputError(message, code="duplicate-lesson")
    known_names = [*local_ids, *_index_bundled_lessons()]
    intended_name = BUNDLED_ID_PREFIX + name if BUNDLED_ID_PREFIX + name in known_names else name
    suggestion = format_suggestion(intended_name, known_names)
    return InputError(f"There is no lesson '{name}'. {suggestion}", code="unknown-lesson")


def _warn_about_unlisted_lessons(
    local_paths: Mapping[str, Path], sources: Mapping[str, LessonSource]
) -> Iterator[Diagnostic]:
    for lesson_id, path in local_paths.items():
        if lesson_id not in sources or sources[lesson_id].path != path:
            message = f"Students will not see this lesson. Add '{lesson_id}' to course.yaml."
            yield Diagnostic(path, 1, 1, message, warning=True, code="unlisted-lesson")
