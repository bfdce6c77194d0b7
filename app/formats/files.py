"""Load and save models. A file's extension gives its format."""

from pathlib import Path

from ..common.errors import InputError
from ..engine.exact.junction_tree import DEFAULT_MAX_ENTRIES
from ..engine.graphs.discrete import FactorGraph
from ..markup.diagnostics import FileError, decode_utf8
from ..markup.document import YamlDocument
from ..models.base import ModelSettings
from ..models.model import DiscreteModel, Model
from ..models.reading import read_model
from ..models.serialization import format_yaml, serialize_factor_graph
from .bif import read_bif
from .evidence import format_uai_evidence, read_evidence
from .file_content import (
    MAX_FILE_BYTES,
    build_file_error,
    decode_source_text,
    get_format_extension,
    read_content,
    reject_unsupported_format,
)
from .libdai import read_libdai
from .uai import read_uai
from .xmlbif import XMLBIF_EXTENSIONS, read_xmlbif
lazy from ..topics import register_topics

MAX_NODES = 4_000_000

YAML_EXTENSIONS = (".yaml", ".yml", ".json")
READERS_BY_EXTENSION = {".uai": read_uai, ".bif": read_bif, ".fg": read_libdai}
MODEL_EXTENSIONS = (*YAML_EXTENSIONS, *READERS_BY_EXTENSION, *XMLBIF_EXTENSIONS)


def load(
    path: str | Path,
    evidence: str | Path | None = None,
    limit: int = DEFAULT_MAX_ENTRIES,
    *,
    nodes: int = MAX_NODES,
    size: int = MAX_FILE_BYTES,
) -> FactorGraph:
    """Load a factor graph from a YAML, UAI, BIF, XMLBIF or libDAI file. Files may be gzipped.

    Args:
        path: The model file.
        evidence: A file of observations, which add to those in the model file.
        limit: The maximum total number of table entries.
        nodes: The maximum number of variables and factors.
        size: The maximum size of each file in bytes, before and after decompression.

    Raises:
        InputError: A file cannot be read, is invalid, or is past a limit.
    """
    return load_model(path, evidence, limit, nodes=nodes, size=size).graph


def load_model(
    path: str | Path,
    evidence: str | Path | None = None,
    limit: int = DEFAULT_MAX_ENTRIES,
    *,
    nodes: int = MAX_NODES,
    size: int = MAX_FILE_BYTES,
) -> Model:
    """Load a typed model, which may also be Gaussian. The arguments are those of `load`."""
    path = Path(path)
    _get_model_extension(path)  # reject an unknown format before reading the file
    model = _parse_model(read_content(path, size), path, limit, nodes, size)
    if evidence is None:
        return model
    graph = model.graph
    evidence_path = Path(evidence)
    evidence_text = decode_utf8(evidence_path, read_content(evidence_path, size))
    return DiscreteModel(model.settings, _apply_evidence(graph, evidence_text, evidence_path))


def parse(
    text: str | bytes,
    name: str | Path,
    evidence: str | None = None,
    limit: int = DEFAULT_MAX_ENTRIES,
    *,
    nodes: int = MAX_NODES,
    size: int = MAX_FILE_BYTES,
) -> FactorGraph:
    """Parse a factor graph as `load` does, without opening a file.

    `text` is the model's text or its decompressed bytes, and `evidence` is the text of an evidence file.
    `name` gives the format and appears in errors.

    >>> parse("MARKOV  1  2  1  1 0  2 0.25 0.75", "coin.uai").compute_weight({"0": "1"})
    0.75
    """
    graph = _parse_model(text, Path(name), limit, nodes, size).graph
    return graph if evidence is None else _apply_evidence(graph, evidence, Path("evidence"))


def save(graph: FactorGraph, path: str | Path, *, replace: bool = False) -> None:
    """Write a model as YAML or UAI. A UAI model's evidence, if it has any, is written to `PATH.evid`.

    Raises:
        InputError: The format is unsupported, a file exists and `replace` is false, or writing fails.
    """
    texts_by_path = _format_output_files(graph, Path(path))
    for output_path in texts_by_path:
        if not replace and output_path.exists():
            raise InputError(
                f"{output_path} exists. Choose another name, so that nothing is overwritten.",
                code="file-exists",
            )
    try:
        for output_path, text in texts_by_path.items():
            output_path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{error.filename or path} cannot be written: {error.strerror}.", code="unwritable-file"
        ) from None


def to_yaml(graph: FactorGraph) -> str:
    """Return YAML text that loads with the same names, order, digits and evidence."""
    return format_yaml(serialize_factor_graph(graph))


def to_uai(graph: FactorGraph) -> str:
    """Return the text of a UAI `MARKOV` file, without the evidence. Names are replaced by indices."""
    variable_indices = {name: index for index, name in enumerate(graph.variables)}
    state_counts = " ".join(str(len(states)) for states in graph.variables.values())
    lines = ["MARKOV", str(len(graph.variables)), state_counts, str(len(graph.factors))]
    for factor in graph.factors.values():
        scope = [variable_indices[name] for name in factor.scope]
        lines.append(" ".join(map(str, [len(scope), *scope])))
    for factor in graph.factors.values():
        row_length = factor.table.shape[-1] if factor.scope else 1
        lines += ["", str(factor.table.size)]
        lines += [" ".join(map(repr, row)) for row in factor.table.reshape(-1, row_length).tolist()]
    return "\n".join(lines) + "\n"


def _get_model_extension(path: Path) -> str:
    reject_unsupported_format(path)
    extension = get_format_extension(path)
    if extension not in MODEL_EXTENSIONS:
        message = f"A model file's ending gives its format. Use one of: {', '.join(MODEL_EXTENSIONS)}."
        raise build_file_error(path, message, code="unknown-format")
    return extension


def _parse_model(content: str | bytes, path: Path, max_entries: int, max_nodes: int, max_bytes: int) -> Model:
    extension = _get_model_extension(path)
    if len(content) > max_bytes:
        message = f"This text is past the limit of {max_bytes:,} characters."
        raise build_file_error(path, message, code="file-too-large")
    if not content.strip():
        raise build_file_error(path, "This file is empty. Save the model again.", code="empty-file")
    if extension in YAML_EXTENSIONS:
        document = YamlDocument(path, decode_source_text(path, content), max_bytes)
        return _read_yaml_model(document, max_entries, max_nodes)
    if extension in XMLBIF_EXTENSIONS:
        graph = read_xmlbif(path, content, max_entries)  # XML declares its own encoding
    else:
        graph = READERS_BY_EXTENSION[extension](path, decode_source_text(path, content), max_entries)
    if len(graph.variables) + len(graph.factors) > max_nodes:
        message = f"This model is past the limit of {max_nodes:,} nodes. Make it smaller."
        raise build_file_error(path, message, code="too-many-nodes")
    return DiscreteModel(ModelSettings(), graph)


def _read_yaml_model(document: YamlDocument, max_entries: int, max_nodes: int) -> Model:
    if document.diagnostics:
        raise FileError(document.diagnostics)
    if isinstance(document.data, dict) and "blocks" in document.data:
        message = "This is a lesson. Copy one of its models into a file of its own."
        raise FileError([document.build_diagnostic((), message, code="lesson-instead-of-model")])
    register_topics()  # a YAML file may hold any kind of model
    return read_model(document.data, document, max_nodes=max_nodes, max_entries=max_entries)


def _apply_evidence(graph: FactorGraph, text: str, path: Path) -> FactorGraph:
    evidence = read_evidence(path, decode_source_text(path, text), graph)
    return graph.with_evidence({**graph.evidence, **evidence}) if evidence else graph


def _format_output_files(graph: FactorGraph, path: Path) -> dict[Path, str]:
    """Return the text of each file that `save` writes."""
    extension = path.suffix.lower()
    if extension in (".yaml", ".yml"):
        return {path: to_yaml(graph)}
    if extension != ".uai":
        raise InputError(
            f"Models are saved as YAML or UAI. End the name '{path.name}' with .yaml or .uai.",
            code="unknown-format",
        )
    texts_by_path = {path: to_uai(graph)}
    if graph.evidence:
        texts_by_path[path.with_name(f"{path.name}.evid")] = format_uai_evidence(graph)
    return texts_by_path
