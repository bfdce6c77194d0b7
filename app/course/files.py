"""Resolution of the files that a lesson refers to, confined to the lesson's directory."""

import re
from pathlib import Path

from ..common.errors import InputError, format_suggestion

EXTERNAL_URL_PATTERN = re.compile(r"https?://|mailto:", re.IGNORECASE)
LESSON_SUFFIXES = (".yaml", ".yml")


def resolve_local_file(directory: Path, name: str, served: bool = True) -> Path:
    """Return the existing file `name` in `directory`. Symbolic links and `..` cannot lead outside it.

    Raises:
        InputError: The file is external, hidden or missing, or it is YAML and would be `served` to students.
    """

    def build_error(code: str, message: str) -> InputError:
        return InputError(message, code=code, source_fragment=name)

    if EXTERNAL_URL_PATTERN.match(name):
        message = "Pages load nothing from other sites. Save this file in the lesson's folder."
        raise build_error("external-file", message)
    root = directory.resolve()
    try:
        path = (root / name).resolve()
        is_file = path.is_file()
    except OSError, ValueError, RuntimeError:
        raise build_error("invalid-file-name", f"'{name[:80]}' is not the name of a file.") from None
    if not path.is_relative_to(root):
        message = f"'{name}' is outside the lesson's folder. Copy it into the folder."
        raise build_error("file-outside-directory", message)
    is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
    if is_hidden or (served and path.suffix.lower() in LESSON_SUFFIXES):
        message = "Lessons and hidden files are never served. Link to a lesson as [words](lesson:ID)."
        raise build_error("private-file", message)
    if not is_file:
        message = f"The lesson's folder has no file '{name}'. {_suggest_similar_filename(root, path, name)}"
        if served:
            message += " A link may also be https://…, lesson:ID, term:TITLE or #ID."
        raise build_error("file-not-found", message)
    return path


def _suggest_similar_filename(root: Path, missing_path: Path, name: str) -> str:
    parent = missing_path.parent if missing_path.parent.is_dir() and missing_path != root else root
    names = [
        path.relative_to(root).as_posix() for path in parent.iterdir() if path.suffix not in LESSON_SUFFIXES
    ]
    return format_suggestion(name, sorted(names)) if names else "Save it there."
