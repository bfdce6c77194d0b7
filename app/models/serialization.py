"""Serialize models to YAML data, and format that data in the style of a hand-written lesson."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..common.characters import has_control_character, remove_invisible_characters
from ..common.errors import InputError, KeyPath, TooLargeError
from ..engine.gaussian.graph import GaussianGraph, LinearFactor
from ..engine.graphs.discrete import Factor, FactorGraph, Table
from ..markup.document import MAX_BYTES, MAX_DEPTH
from ..markup.settings import MAX_NAME_LENGTH
from ..telecom.codes import ParityCode
from .factors import MAX_TABLE_ENTRIES

YamlData = dict[str, Any]  # nested mappings, lists, strings and numbers
YamlComments = Mapping[KeyPath, Sequence[str]]  # the comment lines to write above each key

MAX_AXES = MAX_DEPTH - 3  # a table is nested in the document, in `factors` and in its factor
MAX_LINE_WIDTH = 100

# Strings that need no quotes: identifiers other than booleans and null, and numbers other than bit strings.
_PLAIN_IDENTIFIER = re.compile(r"(?!(?i:yes|no|on|off|true|false|null)$)[A-Za-z][\w-]*", re.ASCII)
_PLAIN_NUMBER = re.compile(r"(?![01]{3,}$)(0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]*)\.[0-9]*[1-9](e-?[0-9]+)?)")
_BLOCK_STYLE_KEYS = ("variables", "factors", "models", "blocks", "matrix")


def serialize_factor_graph(graph: FactorGraph) -> YamlData:
    """Return the data of a `tables` model with the graph's names, order, values and evidence.

    Raises:
        InputError: A name or a table cannot be represented in the lesson format.
    """
    for name in graph.neighbors:
        _validate_name(name)
    for states in graph.variables.values():
        for state in states:
            _validate_name(state)
    data: YamlData = {
        "variables": {name: list(states) for name, states in graph.variables.items()},
        "factors": {name: _serialize_factor(name, factor) for name, factor in graph.factors.items()},
    }
    if graph.evidence:
        data["observed"] = dict(graph.evidence)
    return data


def _serialize_factor(name: str, factor: Factor) -> YamlData:
    if name == "<<":
        raise InputError("YAML takes a factor called '<<' for a merge. Rename it.", code="invalid-yaml-name")
    if factor.table.size > MAX_TABLE_ENTRIES or factor.table.ndim > MAX_AXES:
        raise TooLargeError(
            f"The table of '{name}' is past YAML's limit of {MAX_TABLE_ENTRIES:,} entries or {MAX_AXES} "
            "variables. Save the model as .uai.",
            code="table-too-large",
        )
    return {"over": list(factor.scope), "table": factor.table.tolist()}


def _validate_name(name: str) -> None:
    is_one_line = bool(remove_invisible_characters(name)) and not has_control_character(name)
    if not (is_one_line and len(name) <= MAX_NAME_LENGTH and unicodedata.is_normalized("NFC", name)):
        raise InputError(
            f"In YAML a name is one line of 1 to {MAX_NAME_LENGTH} characters, with composed accents, "
            f"and {name[:80]!r} is not. Rename it, or save the model as .uai.",
            code="invalid-yaml-name",
        )


def serialize_gaussian_graph(graph: GaussianGraph) -> YamlData:
    """Return the data of a `gaussian` model with the graph's variables, factors and evidence."""
    all_scalar = set(graph.variables.values()) == {1}
    data: YamlData = {
        "kind": "gaussian",
        "variables": list(graph.variables) if all_scalar else dict(graph.variables),
        "factors": {name: _serialize_linear_factor(factor) for name, factor in graph.factors.items()},
    }
    if graph.evidence:
        data["observed"] = {name: _serialize_array(value) for name, value in graph.evidence.items()}
    return data


def _serialize_linear_factor(factor: LinearFactor) -> YamlData:
    return {
        "gains": {name: _serialize_array(gain) for name, gain in factor.gains.items()},
        "value": _serialize_array(factor.value),
        "noise": _serialize_array(factor.noise),
    }


def _serialize_array(array: Table) -> Any:
    return array.item() if array.size == 1 else array.tolist()


def serialize_code(code: ParityCode, llrs: Sequence[float] = ()) -> YamlData:
    """Return the data of a `code` model, with a bit string for each row of the parity-check matrix."""
    if code.n * len(code.checks) > MAX_BYTES:
        raise TooLargeError(
            f"Written out, this code's {len(code.checks):,} × {code.n:,} matrix is past the limit of "
            f"{MAX_BYTES:,} bytes. Choose a shorter code, or use `factortutor simulate ldpc`.",
            code="matrix-too-large",
        )
    data: YamlData = {"kind": "code", "matrix": [(row + ord("0")).tobytes().decode() for row in code.matrix]}
    if code.punctured:
        data["punctured"] = [bit + 1 for bit in code.punctured]
    if len(llrs):
        data["llrs"] = list(llrs)
    return data


def serialize_positions(positions: Mapping[str, complex]) -> YamlData:
    """Return the `positions` key of a model, with coordinates rounded to two decimals."""
    points = {name: [round(point.real, 2), round(point.imag, 2)] for name, point in positions.items()}
    return {"positions": points}


def format_yaml(data: YamlData, comments: YamlComments | None = None) -> str:
    """Format `data` as YAML, with one line for each variable and each factor.

    >>> model = {"variables": {"x": ["0", "on"]}, "observed": {"x": "on"}}
    >>> print(format_yaml(model, {("observed",): ["# A pilot"]}))
    variables:
      x: [0, 'on']
    # A pilot
    observed: {x: 'on'}
    <BLANKLINE>
    """
    return "\n".join(_format_block_mapping(data, (), comments or {})) + "\n"


def _format_block_mapping(data: YamlData, key_path: KeyPath, comments: YamlComments) -> Iterator[str]:
    indent = "  " * len(key_path)
    for key, value in data.items():
        for comment in comments.get((*key_path, key), ()):
            yield indent + comment
        prefix = f"{indent}{_format_yaml_flow_style(key)}:"
        if _uses_flow_style(key_path, key, value):
            yield f"{prefix} {_format_yaml_flow_style(value)}"
        elif isinstance(value, dict):
            yield prefix
            yield from _format_block_mapping(value, (*key_path, key), comments)
        else:
            yield prefix
            yield from (f"{indent}  - {_format_yaml_flow_style(item)}" for item in value)


def _uses_flow_style(parent_path: KeyPath, key: str, value: object) -> bool:
    """Return whether `value` is written on the same line as its key."""
    if parent_path and parent_path[-1] in ("variables", "factors"):
        return True
    if key != "matrix" and not _contains_collection(value):
        return True
    if key in _BLOCK_STYLE_KEYS or parent_path == ("models",):
        return False
    return len(_format_yaml_flow_style(value)) < MAX_LINE_WIDTH


def _contains_collection(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _format_yaml_flow_style(value: object) -> str:
    """Format a value in YAML's single-line flow style."""
    match value:
        case None:
            return ""
        case float():
            return str(int(value)) if abs(value) < 1e15 and value == math.trunc(value) else repr(value)
        case str() if "\n" in value:  # a multi-line formula
            return _format_yaml_flow_style(" ".join(value.split()))
        case str():
            is_plain = _PLAIN_IDENTIFIER.fullmatch(value) or _PLAIN_NUMBER.fullmatch(value)
            return value if is_plain else "'" + value.replace("'", "''") + "'"
        case dict():
            pairs = (
                f"{_format_yaml_flow_style(key)}: {_format_yaml_flow_style(item)}"
                for key, item in value.items()
            )
            return "{" + ", ".join(pairs) + "}"
        case list() | tuple():
            return f"[{', '.join(map(_format_yaml_flow_style, value))}]"
    return str(value).lower()
