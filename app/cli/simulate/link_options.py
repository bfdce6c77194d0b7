"""Derive Click options from a link's settings class, and build the link from their values."""

from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

import click
lazy from pydantic.fields import FieldInfo

lazy from ...models.links.base import LinkSettings
lazy from ...models.model import Model


def derive_click_option(
    settings_class: type[LinkSettings],
    field_name: str,
    *declarations: str,
    check_range: bool = True,
    **attributes: Any,
) -> click.Option:
    """Build the option for a settings field, with the field's type, choices, range and default.

    A list field becomes comma-separated text. The range omits any `LessonMaximum`. The range of a float is
    left to the link's constructor, because Click's ranges accept NaN.

    Args:
        settings_class: The class that describes the link.
        field_name: The field, which by default also names the option.
        *declarations: The option's names, if they differ from `--field-name`.
        check_range: Whether Click checks an integer's range. Pass `False` to let the link's constructor
            report the error instead.
        **attributes: Arguments of `click.Option`, which override the derived ones.
    """
    field = settings_class.model_fields[field_name]
    derived: dict[str, Any] = {"show_default": True}
    if field.annotation is bool:
        derived["is_flag"] = True
    else:
        derived["type"] = _derive_click_type(field, check_range)
    if field.is_required():
        derived["required"] = "default" not in attributes
    else:
        default = field.get_default(call_default_factory=True)
        derived["default"] = ",".join(map(str, default)) if isinstance(default, list) else default
    return click.Option(declarations or [f"--{field_name.replace('_', '-')}"], **(derived | attributes))


def build_link(settings_class: type[LinkSettings], code_model: Model | None = None, /, **values: Any) -> Any:
    """Build a link from option values, which are keyed by field name.

    Pydantic's validation is skipped, since it enforces the limits of lessons. The link's constructors
    validate every value against their own, wider limits.

    Args:
        settings_class: The class that describes the link.
        code_model: The model that the `model` field refers to, if the link has one.
        **values: The fields' values.
    """

    def get_model(name: str) -> Model:
        if code_model is None:
            raise KeyError(name)
        return code_model

    settings = settings_class.model_construct(name="", **values)
    return settings.build_link(get_model, limit_cost=False)


def split_comma_list(text: str) -> list[str]:
    """Split an option's value at commas and whitespace."""
    return text.replace(",", " ").split()


def _derive_click_type(field: FieldInfo, check_range: bool) -> click.ParamType[Any]:
    annotation = field.annotation
    if get_origin(annotation) is UnionType:  # an optional field
        (annotation,) = (member for member in get_args(annotation) if member is not NoneType)
    if get_origin(annotation) is Literal:
        return click.Choice(get_args(annotation))
    if annotation is int and check_range:
        return click.IntRange(_get_field_constraint(field, "ge"), _get_field_constraint(field, "le"))
    if annotation is int:
        return click.INT
    return click.FLOAT if annotation is float else click.STRING


def _get_field_constraint(field: FieldInfo, name: str) -> int | None:
    return next((getattr(item, name) for item in field.metadata if hasattr(item, name)), None)
