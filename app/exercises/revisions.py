"""The stored names of the settings that enter an exercise's revision.

A revision is a digest of settings, and students' progress is kept under it. Settings are dumped by their
YAML keys, so that renaming a Python field cannot change it. The tables here list the keys that are stored
under another name. Editing an entry changes revisions, and so discards progress.
"""

from collections.abc import Collection, Mapping
from typing import Any

from ..markup.settings import Settings
from ..models.base import ModelSettings

# YAML key: stored name
EXERCISE_STORED_NAMES = {"from": "sender"}
PARAMETER_RANGE_STORED_NAMES = {"from": "start"}
MODEL_STORED_NAMES = {"lambda": "bits", "rho": "checks"}

MODEL_LAYOUT_KEYS = frozenset({"layout", "positions"})


def dump_exercise_settings(exercise: Settings, excluded_keys: Collection[str]) -> dict[str, Any]:
    """Dump an exercise's non-default settings under their stored names, except the YAML `excluded_keys`."""
    data = _dump_by_yaml_key(exercise, excluded_keys)
    parameters = data.get("parameters", {})
    for name, setting in parameters.items():
        if isinstance(setting, dict):  # a range; the other settings are lists and strings
            parameters[name] = _rename_to_stored_keys(setting, PARAMETER_RANGE_STORED_NAMES)
    return _rename_to_stored_keys(data, EXERCISE_STORED_NAMES)


def dump_model_settings(settings: ModelSettings) -> dict[str, Any]:
    """Dump a model's non-default settings under their stored names, except those that only affect drawing."""
    return _rename_to_stored_keys(_dump_by_yaml_key(settings, MODEL_LAYOUT_KEYS), MODEL_STORED_NAMES)


def _dump_by_yaml_key(settings: Settings, excluded_keys: Collection[str]) -> dict[str, Any]:
    fields = type(settings).model_fields
    excluded_fields = {name for name, field in fields.items() if (field.alias or name) in excluded_keys}
    return settings.model_dump(mode="json", by_alias=True, exclude=excluded_fields, exclude_defaults=True)


def _rename_to_stored_keys(data: Mapping[str, Any], stored_names: Mapping[str, str]) -> dict[str, Any]:
    return {stored_names.get(key, key): value for key, value in data.items()}
