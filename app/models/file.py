"""A lesson's model that is stored in a separate file."""

from typing import Literal, override

from pydantic import Field, PrivateAttr

from ..common.errors import InputError, error_path
from ..engine.graphs.discrete import FactorGraph
from ..formats.files import load
from ..markup.document import MAX_BYTES
from ..markup.formula import NamedValues
from .base import MAX_ENTRIES, FileBackedModelSettings, FileResolver
from .serialization import YamlData, serialize_factor_graph


class FileModelSettings(FileBackedModelSettings):
    """A model in a UAI, BIF, XMLBIF, libDAI or YAML file."""

    kind: Literal["file"] = "file"
    """What kind of model this is."""
    file: str = Field(min_length=1, max_length=500)
    """The model's file, in the lesson's directory or below it. Its extension gives its format."""
    evidence: str | None = Field(default=None, min_length=1, max_length=500)
    """A file of observations: `name=state` lines, or UAI's numbers. `observed` adds to them."""

    _graph: FactorGraph = PrivateAttr()

    @override
    def read_files(self, resolve_file: FileResolver, max_nodes: int, max_entries: int) -> None:
        if self.constants:
            raise InputError(
                "`constants` cannot reach a model in a file. Remove them.",
                code="constants-not-supported",
                key_path=("constants",),
            )
        with error_path("file"):
            model_path = resolve_file(self.file)
        with error_path("evidence"):
            evidence_path = resolve_file(self.evidence) if self.evidence else None
        self._graph = load(model_path, evidence_path, max_entries, nodes=max_nodes, size=MAX_BYTES)

    @override
    def dump_yaml_data(self) -> YamlData:
        layout_data = self.model_dump(mode="json", include={"layout", "positions"}, exclude_defaults=True)
        return serialize_factor_graph(self.build_graph({})) | layout_data

    @override
    def count_nodes(self) -> int:
        return len(self._graph.neighbors)

    @override
    def build_graph(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> FactorGraph:
        return self._graph.with_evidence({**self._graph.evidence, **self.observed})
