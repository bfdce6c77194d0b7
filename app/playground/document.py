"""The playground's single source of truth: a model's YAML text, and the model parsed from it."""

import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import yaml

from ..common.errors import InputError, KeyPath, TooLargeError
from ..engine.gaussian.graph import GaussianGraph
from ..engine.graphs.discrete import FactorGraph
from ..exercises.context import EvaluationContext
from ..markup.diagnostics import FileError
from ..markup.document import MAX_BYTES, YamlDocument
from ..models.base import MAX_NODES
from ..models.gaussian import GaussianModel
from ..models.model import Model
from ..models.reading import read_model
from ..models.serialization import (
    YamlComments,
    YamlData,
    format_yaml,
    serialize_factor_graph,
    serialize_gaussian_graph,
)

MODEL_NAME = "mine"  # the model's name in generated blocks and exported lessons
STRUCTURAL_KEYS = ("variables", "factors")
NON_STRUCTURAL_KEYS = ("observed", "layout", "positions")
MODEL_TOO_LARGE_MESSAGE = (
    f"A model in the browser is limited to {MAX_BYTES:,} bytes of YAML. Use `factortutor infer`."
)
_CONTENT_LINE_PATTERN = re.compile(r"(?m)^[ \t]*[^#\s]")  # a line that is neither blank nor a comment


@dataclass(frozen=True, eq=False)
class ModelDocument:
    """YAML text with its parsed data and model. An empty document has no model."""

    text: str = ""
    data: YamlData = field(default_factory=dict)
    model: Model | None = None
    key_paths_by_offset: dict[int, KeyPath] = field(default_factory=dict)  # offsets are indices in `text`

    @cached_property
    def context(self) -> EvaluationContext:
        """The evaluation context that holds the model under `MODEL_NAME`."""
        return EvaluationContext({MODEL_NAME: self.model} if self.model else {})

    @property
    def graph(self) -> FactorGraph | GaussianGraph:
        """The model's graph, or an empty graph if there is no model."""
        if isinstance(self.model, GaussianModel):
            return self.model.gaussian_graph
        return self.model.graph if self.model else FactorGraph({}, {})

    def require_model(self) -> Model:
        """Return the model, or raise `InputError` if the document is empty."""
        if not self.model:
            raise InputError(
                "There is no graph yet. Draw one, type a product, or open a model.", code="no-model"
            )
        return self.model

    @cached_property
    def expanded_data(self) -> YamlData:
        """The graph as YAML data, with every variable and factor listed and every formula evaluated."""
        if isinstance(self.graph, GaussianGraph):
            return serialize_gaussian_graph(self.graph)
        return serialize_factor_graph(self.graph)

    @cached_property
    def comments(self) -> YamlComments:
        """The comments by key path. Each belongs to the key on its line, or else to the next key."""
        if "#" not in self.text or not self.key_paths_by_offset:
            return {}
        key_offsets = sorted(self.key_paths_by_offset)
        comments: dict[KeyPath, list[str]] = {}
        for comment in re.finditer("#.*", _mask_scalar_hashes(self.text)):
            line_offset = self.text.rfind("\n", 0, comment.start()) + 1
            key_index = min(bisect_left(key_offsets, line_offset), len(key_offsets) - 1)
            comments.setdefault(self.key_paths_by_offset[key_offsets[key_index]], []).append(comment[0])
        return comments

    def replace_data(self, data: YamlData) -> ModelDocument:
        """Return the document for an edited model. Unchanged entries keep their formulas and comments.

        Args:
            data: The edited model, in the form of `expanded_data` or of a model of another kind.
        """
        if not data.get("variables", True):
            return ModelDocument()
        if all(data.get(key) == self.expanded_data.get(key) for key in STRUCTURAL_KEYS):
            retained = {
                key: value for key, value in self.data.items() if key not in ("observed", "positions")
            }
            updated = {key: data[key] for key in NON_STRUCTURAL_KEYS if key in data}
            with suppress(FileError):  # some kinds of model do not accept `observed`
                document = self._rebuild_with_comments(retained | updated)
                if document.expanded_data.get("observed") == data.get("observed"):
                    return document
        return self._rebuild_with_comments(self._restore_source_entries(data) if "factors" in data else data)

    def _restore_source_entries(self, data: YamlData) -> YamlData:
        """Replace each unchanged variable and factor in `data` with its entry as the author wrote it."""
        expanded, source = self.expanded_data, self.data
        if "factors" not in source or data.get("kind") != expanded.get("kind"):
            return data
        variables, factors = data["variables"], dict(data["factors"])
        if "kind" in data:
            unchanged_variables = set(variables)
        else:
            unchanged_variables = {
                name for name, states in variables.items() if expanded["variables"].get(name) == states
            }
            variables = variables | {name: source["variables"][name] for name in unchanged_variables}
        for name, entry in factors.items():
            is_unchanged = entry == expanded["factors"].get(name)
            if is_unchanged and unchanged_variables.issuperset(self.graph.factors[name].scope):
                factors[name] = source["factors"][name]
        constants = {"constants": source["constants"]} if "constants" in source else {}
        return constants | data | {"variables": variables, "factors": factors}

    def _rebuild_with_comments(self, data: YamlData) -> ModelDocument:
        """Format and parse `data`. A comment whose key was removed moves to the first key."""
        comments: dict[KeyPath, list[str]] = {}
        for key_path, lines in self.comments.items():
            target_path = key_path if _has_key_path(data, key_path) else (next(iter(data)),)
            comments.setdefault(target_path, []).extend(lines)
        return parse_model_document(format_yaml(data, comments))


def _mask_scalar_hashes(text: str) -> str:
    """Replace each `#` inside a YAML scalar with a space, so that every remaining one is in a comment."""
    characters = list(text)
    for token in yaml.scan(text, yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken) and "#" in token.value:
            span = slice(token.start_mark.index, token.end_mark.index)  # type: ignore[union-attr]
            characters[span] = text[span].replace("#", " ")
    return "".join(characters)


def _has_key_path(data: YamlData, key_path: KeyPath) -> bool:
    """Return whether `data` has the first two keys of `key_path`."""
    section, *nested_keys = key_path
    if section not in data:
        return False
    return not nested_keys or (isinstance(data[section], dict) and nested_keys[0] in data[section])


@lru_cache(maxsize=16)
def parse_model_document(text: str, name: str = "model.yaml") -> ModelDocument:
    """Parse the YAML of a model, or of a lesson, whose first model is used.

    Args:
        text: The YAML.
        name: The file name in diagnostics.

    Raises:
        FileError: The YAML or the model is invalid.
        TooLargeError: `text` is longer than `MAX_BYTES`.
    """
    if len(text.encode()) > MAX_BYTES:
        raise TooLargeError(MODEL_TOO_LARGE_MESSAGE, code="model-too-large")
    if not _CONTENT_LINE_PATTERN.search(text):
        return ModelDocument(text)
    source = YamlDocument(Path(name), text, max_keys=2 * MAX_NODES)
    if source.diagnostics:
        raise FileError(source.diagnostics)
    data = source.data
    lesson_models = data.get("models") if isinstance(data, dict) else None
    if isinstance(lesson_models, dict) and lesson_models:
        model_name = next(iter(lesson_models))
        model = read_model(lesson_models[model_name], source, "models", model_name)
        return parse_model_document(format_yaml(model.settings.dump_yaml_data()))
    model = read_model(data, source)
    try:
        model.topology  # noqa: B018  a code past the limits raises only when its graph is accessed
    except TooLargeError as error:
        raise FileError([source.build_diagnostic((), str(error), code=error.code)]) from None
    return ModelDocument(text, data, model, source.find_key_offsets(STRUCTURAL_KEYS))
