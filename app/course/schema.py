"""JSON Schemas of the lesson format, generated from the settings classes."""

from collections.abc import Mapping
from typing import Any, override

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from ..markup.blocks import Block
from ..markup.settings import Settings
from ..models.base import ModelSettings
from ..models.links.base import LinkSettings
from .settings import CourseSettings, LessonSettings

JSON_SCHEMA_DRAFT_URI = "http://json-schema.org/draft-07/schema#"


class _EditorSchemaGenerator(GenerateJsonSchema):
    """A generator for draft 7 that omits what clutters an editor's help: generated titles, and null."""

    @override
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    @override
    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    @override
    def default_schema(self, schema: Any) -> dict[str, Any]:
        inner, default = self.generate_inner(schema["schema"]), schema.get("default")
        return inner | {"default": default} if isinstance(default, str | int) and default != "" else inner

    @override
    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    @override
    def tuple_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().tuple_schema(schema)
        return {("items" if key == "prefixItems" else key): value for key, value in generated.items()}


def _build_discriminated_schema(
    key: str, classes: Mapping[str, type[Settings]], default: str = ""
) -> dict[str, Any]:
    """Build a schema in which `key` selects one of `classes`, so that an editor offers only its keys."""
    names = sorted(classes)
    return {
        "type": "object",
        "required": [] if default else [key],
        "properties": {key: {"enum": names, "enumDescriptions": [classes[name].__doc__ for name in names]}},
        "allOf": [
            {
                "if": {"properties": {key: {"const": name}}, "required": [] if name == default else [key]},
                "then": {"$ref": f"#/definitions/{classes[name].__name__}"},
            }
            for name in names
        ],
    }


def _build_json_schema(root_class: type[Settings], *other_classes: type[Settings]) -> dict[str, Any]:
    models: Any = [(settings_class, "validation") for settings_class in (root_class, *other_classes)]
    _, schema = models_json_schema(
        models, ref_template="#/definitions/{model}", schema_generator=_EditorSchemaGenerator
    )
    definitions = schema["$defs"]
    root = definitions.pop(root_class.__name__)
    return {"$schema": JSON_SCHEMA_DRAFT_URI, **root, "definitions": definitions}


def build_json_schemas() -> dict[str, dict[str, Any]]:
    """Return the schemas of a lesson and of course.yaml, by file name."""
    blocks = Block.subclasses_by_type
    models = ModelSettings.subclasses_by_kind
    links = LinkSettings.subclasses_by_kind
    lesson = _build_json_schema(LessonSettings, *blocks.values(), *models.values(), *links.values())
    properties, definitions = lesson["properties"], lesson["definitions"]
    properties["blocks"]["items"] = _build_discriminated_schema("type", blocks)
    properties["models"]["additionalProperties"] = _build_discriminated_schema("kind", models, "tables")
    lab, exit_chart = definitions[blocks["lab"].__name__], definitions[blocks["exit-chart"].__name__]
    lab["properties"]["links"]["items"] = _build_discriminated_schema("kind", links)
    exit_chart["properties"]["link"] |= _build_discriminated_schema("kind", links)
    return {"lesson.schema.json": lesson, "course.schema.json": _build_json_schema(CourseSettings)}
