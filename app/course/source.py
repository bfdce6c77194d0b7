"""One lesson file as it was when read. It is validated only when it is first needed."""

import unicodedata
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from threading import Lock

from ..markup.diagnostics import Diagnostic, FileError
from ..markup.document import YamlDocument
from .lesson import Lesson, load_lesson
from .outline import parse_outline

FileSignature = tuple[int, ...]


def read_file_signature(path: Path) -> FileSignature:
    """Return a value that changes whenever the file does. It is empty if the file is missing."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def derive_lesson_id(path: Path) -> str:
    """Return the file's stem in NFC, since macOS decomposes accents in file names."""
    return unicodedata.normalize("NFC", path.stem)


class LessonSource:
    """A lesson's text and outline, from which the lesson is loaded once, by whichever thread asks first."""

    def __init__(self, path: Path, macros: Mapping[str, str]) -> None:
        self.id = derive_lesson_id(path)
        self.path = path
        self.macros = macros
        self.signature = read_file_signature(path)
        self.files_used: dict[Path, FileSignature] = {}
        self._lock = Lock()
        self._text = ""
        self._stage: (
            str | YamlDocument | Lesson | list[Diagnostic]
        )  # how far loading has got, or why it failed
        try:
            self._stage = YamlDocument.read_file(path)
            self._text = self._stage.text
        except FileError as error:
            self._stage = error.diagnostics
        data = self._stage.data if isinstance(self._stage, YamlDocument) else None
        self.outline = parse_outline(data, self.id)

    def __getstate__(self) -> dict[str, object]:
        """Pickle the text as it was read, which the copy parses when it is first needed."""
        state = {
            name: getattr(self, name) for name in ("id", "path", "macros", "signature", "outline", "_text")
        }
        return state | {"_stage": self._stage if self.has_load_failed else self._text}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=Lock(), files_used={})

    @cached_property
    def lesson(self) -> Lesson | None:
        """The lesson, or None if its file has errors."""
        result = self._load_once()
        return result if isinstance(result, Lesson) else None

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The errors that stop the lesson from loading."""
        result = self._load_once()
        return [] if isinstance(result, Lesson) else result

    @property
    def is_outdated(self) -> bool:
        """Whether loading the same text again could give another result, because of files that it uses."""
        signatures = self.files_used.items()
        return self.has_load_failed or any(
            read_file_signature(path) != signature for path, signature in signatures
        )

    @property
    def is_loaded(self) -> bool:
        """Whether `lesson` returns without parsing or validating."""
        return not isinstance(self._stage, str | YamlDocument)

    @property
    def has_load_failed(self) -> bool:
        """Whether errors have been found. This does not load the lesson."""
        return isinstance(self._stage, list)

    def _record_used_file(self, path: Path) -> None:
        # A new dictionary, because other threads may be iterating over the old one.
        self.files_used = {path: read_file_signature(path)} | self.files_used

    def _load_once(self) -> Lesson | list[Diagnostic]:
        with self._lock:
            if isinstance(self._stage, str):
                self._stage = YamlDocument(self.path, self._stage)
            if isinstance(self._stage, YamlDocument):
                try:
                    self._stage = load_lesson(
                        self.id, self._stage, self.outline, self.macros, self._record_used_file
                    )
                    for path in self._stage.files.values():
                        self._record_used_file(path)
                except FileError as error:
                    self._stage = error.diagnostics
            return self._stage
