"""Validate a model's YAML data and build the model, with each error located in its document."""

from pathlib import Path

from ..common.errors import InputError, TooLargeError, format_suggestion, require_known_name
from ..markup.diagnostics import FileError
from ..markup.document import YamlDocument
from ..markup.settings import validate_settings
from .base import (
    DEFAULT_MODEL_KIND,
    MAX_ENTRIES,
    MAX_NODES,
    FileBackedModelSettings,
    FileResolver,
    ModelSettings,
)
from .model import Model

MAX_REPORTED_ERRORS = 50
MAX_COORDINATE = MAX_NODES


def read_model(
    data: object,
    document: YamlDocument,
    *key_path: str | int,
    max_nodes: int = MAX_NODES,
    max_entries: int = MAX_ENTRIES,
    resolve_file: FileResolver | None = None,
) -> Model:
    """Build the model that `data` describes.

    Args:
        data: The value at `key_path` in `document`.
        document: The source, which gives each error its line and column.
        *key_path: The keys that lead to the model.
        max_nodes: The limit on the number of variables and factors.
        max_entries: The limit on the total size of the tables.
        resolve_file: Maps a file name to its path. With `None`, the model cannot refer to files.

    Raises:
        FileError: The model is invalid or past a limit.
    """
    settings_class = _get_settings_class(data, document, *key_path)
    settings = validate_settings(settings_class, data, document, *key_path)
    errors: list[InputError] = []
    try:
        if isinstance(settings, FileBackedModelSettings):
            settings.read_files(resolve_file or _reject_file_reference, max_nodes, max_entries)
        if settings.count_nodes() > max_nodes:
            raise TooLargeError(
                f"This model is past the limit of {max_nodes:,} nodes. Make it smaller.",
                code="too-many-nodes",
            )
        model = settings.build_model({}, errors, max_entries)
        if not errors:
            _validate_node_positions(model)
            return model
    except FileError:
        raise
    except InputError as error:
        errors.append(error)
    raise FileError(document.locate_error(error, *key_path) for error in errors[:MAX_REPORTED_ERRORS])


def _get_settings_class(data: object, document: YamlDocument, *key_path: str | int) -> type[ModelSettings]:
    kind = data.get("kind", DEFAULT_MODEL_KIND) if isinstance(data, dict) else DEFAULT_MODEL_KIND
    registry = ModelSettings.subclasses_by_kind
    if not isinstance(kind, str) or kind not in registry:
        message = f"There is no kind of model '{kind}'. {format_suggestion(str(kind), registry)}"
        raise FileError([document.build_diagnostic((*key_path, "kind"), message, code="unknown-model-kind")])
    return registry[kind]


def _reject_file_reference(name: str) -> Path:
    raise InputError("Only a lesson can name a file. Open that file itself.", code="file-outside-lesson")


def _validate_node_positions(model: Model) -> None:
    for name in model.settings.positions:
        require_known_name(name, model.topology.neighbors, "node", "positions", name)
    positions = model.node_positions
    if not positions:
        return
    for name in model.topology.variables:
        if name not in positions:
            raise InputError(
                f"Give every variable a position. '{name}' has none.",
                code="missing-position",
                key_path=("positions",),
            )
    if len(set(positions.values())) < len(positions):
        raise InputError(
            "Two nodes have the same position. Move one of them.",
            code="duplicate-position",
            key_path=("positions",),
        )
    for name, point in positions.items():
        if max(map(abs, point)) > MAX_COORDINATE:
            raise InputError(
                f"Positions lie between -{MAX_COORDINATE} and {MAX_COORDINATE}, "
                f"but '{name}' is at {list(point)}.",
                code="position-out-of-range",
                key_path=("positions",),
            )
