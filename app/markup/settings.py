"""The base class of authored settings, and the translation of pydantic's errors into diagnostics."""

from collections.abc import Iterator
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from ..common.characters import has_control_character, remove_invisible_characters
from ..common.errors import InputError, KeyPath, format_suggestion
from .diagnostics import Diagnostic, FileError
from .docstrings import read_field_docstrings
from .document import YamlDocument
from .yaml_diagnostics import QUOTING_ADVICE

MAX_NAME_LENGTH = 60
MAX_VALIDATION_ERRORS = 50

_CODES_BY_ERROR_TYPE = {"extra_forbidden": "unknown-key", "missing": "missing-key"}


def _add_field_descriptions(schema: dict[str, Any], settings_class: type[BaseModel]) -> None:
    for key, description in get_field_help(settings_class).items():
        if description and key in schema["properties"]:
            schema["properties"][key]["description"] = description


def get_field_help(settings_class: type[BaseModel]) -> dict[str, str]:
    """Return the docstring of each field, by its YAML key."""
    docstrings = read_field_docstrings(settings_class)
    return {
        field.alias or name: docstrings.get(name, "") for name, field in settings_class.model_fields.items()
    }


class Settings(BaseModel):
    """Keys that an author writes. Each one's docstring becomes its help in editors."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        json_schema_extra=_add_field_descriptions,
        allow_inf_nan=False,
        defer_build=True,
    )


class Prose(str):
    """Markdown with LaTeX and interpolated values. Rewording it never changes what is graded."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema(min_length=1))

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: object) -> dict[str, Any]:
        return {"type": ["string", "number", "boolean"]}


def validate_name(text: str) -> str:
    """Return `text`, or raise an `InputError` if it is too long, invisible or has a control character."""
    if len(text) > MAX_NAME_LENGTH or not remove_invisible_characters(text) or has_control_character(text):
        raise InputError(f"A name is one line of 1 to {MAX_NAME_LENGTH} characters.", code="invalid-name")
    return text


def _validate_id(text: str) -> str:
    if not all(character.isalnum() or character in "-_" for character in validate_name(text)):
        suggestion = slugify_title(text) or "my-id"
        raise InputError(f"An id has only letters, digits, - and _. Write '{suggestion}'.", code="invalid-id")
    return text


def slugify_title(text: str) -> str:
    """Convert a title to a lower-case id, with hyphens between its alphanumeric runs."""
    spaced = "".join(character if character.isalnum() else " " for character in text.casefold())
    return "-".join(spaced.split())


Name = Annotated[
    str, AfterValidator(validate_name), WithJsonSchema({"type": ["string", "number", "boolean"]})
]
Id = Annotated[str, AfterValidator(_validate_id), WithJsonSchema({"type": ["string", "number"]})]
Title = Annotated[str, WithJsonSchema({"type": ["string", "number"]})]


def validate_settings[S: Settings](
    settings_class: type[S], data: object, document: YamlDocument, *key_path: str | int
) -> S:
    """Validate `data`, which is the value at `key_path` in `document`.

    Raises:
        FileError: `data` is invalid. There is a diagnostic for each error.
    """
    try:
        return settings_class.model_validate(data)
    except ValidationError as validation_error:
        errors = validation_error.errors(include_url=False)[:MAX_VALIDATION_ERRORS]
    diagnostics: list[Diagnostic] = []
    for error in errors:
        error_path, cause = (*key_path, *error["loc"]), error.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            diagnostics.append(document.locate_error(cause, *error_path))
        elif not _is_explained_by_misspelling(settings_class, error, errors):
            diagnostics.append(
                document.build_diagnostic(
                    error_path,
                    _explain_validation_error(settings_class, error),
                    at_key=error["type"] == "extra_forbidden" or error["input"] is None,
                    code=_CODES_BY_ERROR_TYPE.get(error["type"], "invalid-value"),
                )
            )
    raise FileError(diagnostics)


def _is_explained_by_misspelling(
    settings_class: type[Settings], error: ErrorDetails, errors: list[ErrorDetails]
) -> bool:
    """Return whether `error` is a missing key that the message for an unknown sibling key suggests."""
    return error["type"] == "missing" and any(
        f"mean '{error['loc'][-1]}'" in _explain_validation_error(settings_class, other)
        for other in errors
        if other["type"] == "extra_forbidden" and other["loc"][:-1] == error["loc"][:-1]
    )


def _explain_validation_error(settings_class: type[Settings], error: ErrorDetails) -> str:
    path, value = error["loc"], error["input"]
    keys = [part for part in path if isinstance(part, str) and not part.startswith("(")]  # not union tags
    subject = f"'{keys[-1]}'" if keys else "This"
    if error["type"] == "extra_forbidden":
        if value is None and ":" in subject:
            return f"YAML needs a space after the colon in {subject}."
        if value is None:
            return f"{subject} is not a key. A comma may have cut the text before it in two. {QUOTING_ADVICE}"
        suggestion = format_suggestion(str(path[-1]), _get_field_help_at(settings_class, path[:-1]))
        return f"The key {subject} is not known here. {suggestion}"
    if error["type"] == "missing":
        description = _get_field_help_at(settings_class, path[:-1]).get(str(path[-1]), "")
        return f"The key {subject} is missing here. Add it. {description}".strip()
    return _explain_invalid_value(subject, error)


def _explain_invalid_value(subject: str, error: ErrorDetails) -> str:
    value, error_type = error["input"], error["type"]
    if value is None:
        return f"{subject} has no value. Give it one, or remove the line."
    if error_type == "literal_error":
        options = str(error["ctx"]["expected"]).replace(" or ", ", ").replace("'", "").split(", ")
        return f"{subject} cannot be '{str(value)[:60]}'. {format_suggestion(str(value), options)}"
    if error_type == "string_type":
        cause = "a colon or brace made it a mapping" if isinstance(value, dict) else "it is a list"
        return f"{subject} should be text, but {cause}. {QUOTING_ADVICE}"
    if error_type in ("list_type", "tuple_type"):
        return f"{subject} should be a list. Write [a, b], or one item to a line after `- `."
    if error_type in ("dict_type", "model_type", "model_attributes_type"):
        return f"{subject} should hold `key: value` pairs, with a space after each colon."
    if error_type.startswith("bool"):
        return f"{subject} should be true or false."
    if error_type.startswith("int"):
        return f"{subject} should be a whole number."
    if error_type.startswith("float"):
        return f"{subject} should be a number, such as 0.5."
    if error_type == "too_short":
        return f"{subject} needs at least {error['ctx']['min_length']} item(s). Add more."
    return f"{subject}: {error['msg']}."


def _get_field_help_at(settings_class: type[Settings], key_path: KeyPath) -> dict[str, str]:
    """Return `get_field_help` of the settings class that is nested at `key_path`."""
    for key in key_path:
        fields = {field.alias or name: field for name, field in settings_class.model_fields.items()}
        if key in fields:
            settings_class = next(_iter_settings_classes(fields[str(key)].annotation), settings_class)
    return get_field_help(settings_class)


def _iter_settings_classes(annotation: object) -> Iterator[type[Settings]]:
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        yield annotation
    for argument in get_args(annotation):
        yield from _iter_settings_classes(argument)


def iter_leaf_values(value: object, key_path: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    """Yield the YAML key path and the value of each leaf in nested settings, dicts and lists."""
    if isinstance(value, Settings):
        for name, field in type(value).model_fields.items():
            yield from iter_leaf_values(getattr(value, name), (*key_path, field.alias or name))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from iter_leaf_values(item, (*key_path, key))
    else:
        yield key_path, value
