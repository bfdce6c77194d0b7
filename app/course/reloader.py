"""Reloads the course when its files change, and keeps the last valid version if loading fails."""

import logging
from collections.abc import Mapping
from pathlib import Path

from ..common.errors import InputError
from ..markup.diagnostics import Diagnostic, FileError
from .course import Course, load_course
from .source import FileSignature, LessonSource, read_file_signature

log = logging.getLogger("factortutor")


class CourseReloader:
    """Holds the course that is being served.

    Attributes:
        course: The last valid version.
        rejected_diagnostics: The errors of each saved file, or of the directory, that is not being served.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.rejected_diagnostics: dict[Path, list[Diagnostic]] = {}
        self._sources: dict[Path, LessonSource] = {}
        self._signatures = self._read_signatures()
        self.course: Course = load_course(directory, self._get_source)

    def __getstate__(self) -> dict[str, object]:
        """Pickle the current course and version. The copy is not meant to be reloaded."""
        return vars(self) | {"rejected_diagnostics": {}, "_sources": {}}

    @property
    def version(self) -> str:
        """A value that changes with every save."""
        return str(hash(frozenset(self._signatures.values())))

    def reload_if_changed(self) -> None:
        """Load the files that have changed since the last call."""
        signatures = self._read_signatures()
        if signatures == self._signatures:
            return
        try:
            self._replace_course(load_course(self.directory, self._get_source))
        except InputError as error:
            log.warning(error)
            self.rejected_diagnostics[self.directory] = (
                error.diagnostics if isinstance(error, FileError) else []
            )
        self._signatures = signatures

    def _replace_course(self, course: Course) -> None:
        missing_lesson_ids = self.course.lesson_numbers.keys() - course.sources.keys()
        errors = [diagnostic for diagnostic in course.diagnostics if not diagnostic.warning]
        if missing_lesson_ids and errors:  # a lesson has been renamed, and course.yaml not yet
            raise FileError(errors)
        self.rejected_diagnostics.pop(self.directory, None)
        logged_messages = {diagnostic.message for diagnostic in self.course.diagnostics}
        for diagnostic in course.diagnostics:
            if diagnostic.message not in logged_messages:
                log.warning(diagnostic)
        self.course = course

    def _read_signatures(self) -> dict[Path, FileSignature]:
        """Read the signatures of the directory's entries, and of the files that its lessons use."""
        used_paths = [*source.files_used for source in self._sources.values()]
        try:
            return {path: read_file_signature(path) for path in (*self.directory.iterdir(), *used_paths)}
        except OSError:
            return {}

    def _get_source(self, path: Path, macros: Mapping[str, str]) -> LessonSource:
        """Return the previous source if the file is unchanged or now invalid, and otherwise a new one."""
        previous = self._sources.get(path)
        is_unchanged = previous and (previous.signature, previous.macros) == (
            read_file_signature(path),
            macros,
        )
        if previous and is_unchanged and not previous.is_outdated:
            return previous
        source = LessonSource(path, macros)
        self.rejected_diagnostics.pop(path, None)
        if previous and source.diagnostics:
            log.warning("\n".join(map(str, source.diagnostics)))
            if previous.lesson:
                self.rejected_diagnostics[path] = source.diagnostics
                return previous
        self._sources[path] = source
        return source
