"""Creation of a new course directory."""

import json
import shutil
from pathlib import Path

from ..common.errors import InputError
from .course import BUNDLED_COURSE_DIRECTORY
from .schema import build_json_schemas

STARTER_COURSE_DIRECTORY = Path(__file__).with_name("starter")
SCHEMA_DIRECTORY_NAME = ".schemas"


def create_course(directory: Path, copy_bundled: bool) -> None:
    """Write the starter course, or the bundled course, and the JSON Schemas into `directory`.

    Raises:
        InputError: `directory` has files that are not hidden, or cannot be written.
    """
    try:
        if directory.exists() and any(not path.name.startswith(".") for path in directory.iterdir()):
            raise InputError(
                f"{directory} is not empty. Choose a new folder, so that nothing is overwritten.",
                code="directory-not-empty",
            )
        _copy_public_files(BUNDLED_COURSE_DIRECTORY if copy_bundled else STARTER_COURSE_DIRECTORY, directory)
    except OSError as error:
        raise _build_write_error(directory, error) from None
    write_schemas(directory)


def write_schemas(directory: Path) -> list[Path]:
    """Write the JSON Schemas for editors into the course `directory`, and return their paths."""
    schema_directory = directory / SCHEMA_DIRECTORY_NAME
    schemas_by_path = {schema_directory / name: schema for name, schema in build_json_schemas().items()}
    try:
        schema_directory.mkdir(exist_ok=True)
        for path, schema in schemas_by_path.items():
            text = json.dumps(schema, indent=1, sort_keys=True, ensure_ascii=False)
            path.write_text(f"{text}\n", encoding="utf-8")
    except OSError as error:
        raise _build_write_error(directory, error) from None
    return list(schemas_by_path)


def _copy_public_files(source_directory: Path, output_directory: Path) -> None:
    for path in source_directory.rglob("*"):
        relative_path = path.relative_to(source_directory)
        if path.is_file() and not any(part.startswith(("_", ".")) for part in relative_path.parts):
            destination = output_directory / relative_path
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, destination)


def _build_write_error(directory: Path, error: OSError) -> InputError:
    return InputError(f"{directory} cannot be written: {error.strerror}.", code="unwritable-directory")
