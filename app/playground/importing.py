"""Import a model from a file, from the course's gallery, or from a lesson's figure."""

from codecs import BOM_UTF8
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

import numpy as np

from ..common.errors import InputError, TooLargeError
from ..course.lesson import Lesson
from ..engine.graphs.discrete import FactorGraph
from ..figures.base import ExportedModel
from ..formats import files
from ..formats.code_files import CODE_EXTENSIONS, parse_code
from ..formats.evidence import read_evidence
from ..formats.file_content import (
    GZIP_EXTENSION,
    build_file_error,
    decompress_content,
    get_format_extension,
    normalize_source_text,
    reject_unsupported_format,
)
from ..formats.files import to_yaml
from ..markup.diagnostics import FileError, decode_utf8
from ..markup.document import MAX_BYTES
from ..models.base import MAX_ENTRIES, MAX_NODES
from ..models.code import MAX_LLR
from ..models.serialization import format_yaml, serialize_code
from ..telecom.channels import simulate_channel_llrs
from .document import ModelDocument, parse_model_document
from .editor import ModelEditor
from .statistics import GraphStatistics, compute_graph_statistics

EVIDENCE_SUFFIXES = (".evid",)
FORMAT_SUFFIXES = (*files.MODEL_EXTENSIONS, *CODE_EXTENSIONS, *EVIDENCE_SUFFIXES)
UPLOAD_SUFFIXES = (*FORMAT_SUFFIXES, GZIP_EXTENSION)
SAMPLE_FRAME_EBN0_DB = 3.0
MAX_GALLERY_NODES = 250
COMMENT_WIDTH = 60


def import_file(document: ModelDocument, name: str, content: bytes) -> ModelDocument:
    """Import an uploaded file. A model or a code replaces `document`, and evidence is added to it.

    Raises:
        FileError: The file is unsupported, empty, too large or invalid.
    """
    path = Path(Path(name).name or "file")
    reject_unsupported_format(path)
    extension = get_format_extension(path)
    if extension not in FORMAT_SUFFIXES:
        raise build_file_error(
            path,
            f"A file's ending gives its format. Use one of: {', '.join(FORMAT_SUFFIXES)}.",
            code="unknown-format",
        )
    if len(content) > MAX_BYTES:
        raise build_file_error(
            path,
            f"This file is past the limit of {MAX_BYTES:,} bytes. Use `factortutor infer`.",
            code="file-too-large",
        )
    content = decompress_content(path, content, MAX_BYTES)
    if not content.removeprefix(BOM_UTF8).strip():
        raise build_file_error(path, "This file is empty. Save the model again.", code="empty-file")
    if extension in files.YAML_EXTENSIONS:
        return parse_model_document(normalize_source_text(decode_utf8(path, content)), path.name)
    if extension in EVIDENCE_SUFFIXES:
        return _import_evidence(document, path, normalize_source_text(decode_utf8(path, content)))
    try:
        if extension in CODE_EXTENSIONS:
            return _import_code(path, content)
        graph = files.parse(content, path, limit=MAX_ENTRIES, nodes=MAX_NODES)
        return parse_model_document(to_yaml(graph))
    except FileError as error:
        if error.diagnostics[0].file == path:
            raise
        # The position refers to the generated YAML, which the user has not seen.
        diagnostic = error.diagnostics[0]
        raise build_file_error(path, diagnostic.message, code=diagnostic.code) from None
    except InputError as error:
        raise build_file_error(path, str(error), code=error.code) from None


def _import_evidence(document: ModelDocument, path: Path, text: str) -> ModelDocument:
    if not (document.model and isinstance(document.graph, FactorGraph)):
        raise build_file_error(path, "This file holds evidence. Open its model first.", code="no-model")
    editor = ModelEditor.from_document(document)
    editor.evidence |= read_evidence(path, text, document.graph)
    return editor.build_document()


def _import_code(path: Path, content: bytes) -> ModelDocument:
    """Import a parity-check code, with one noisy frame to decode."""
    code = parse_code(content, path, max_bytes=MAX_BYTES)
    node_count = 2 * code.n + len(code.checks)
    if node_count > MAX_NODES:
        raise TooLargeError(
            f"With a factor for each received bit, this code has {node_count:,} nodes, past the limit of "
            f"{MAX_NODES:,}. Use `factortutor simulate ldpc`.",
            code="too-many-nodes",
        )
    llrs = simulate_channel_llrs(
        "awgn", np.zeros(code.n, np.uint8), SAMPLE_FRAME_EBN0_DB, code.rate or 1, np.random.default_rng(0)
    )
    llrs[list(code.punctured)] = 0
    data = serialize_code(code, llrs.astype(float).round(2).clip(-MAX_LLR, MAX_LLR).tolist())
    comment = f"# The all-zero word, after Gaussian noise at Eb/N0 = {SAMPLE_FRAME_EBN0_DB:g} dB"
    return parse_model_document(format_yaml(data, {("llrs",): [comment]}))


def import_exported_model(exported_model: ExportedModel) -> ModelDocument:
    """Return the document for a figure's model, with the figure's remark as a leading comment."""
    comment = "".join(f"# {line}\n" for line in wrap(exported_model.remark, COMMENT_WIDTH))
    return parse_model_document(comment + format_yaml(exported_model.model))


class GalleryEntry(NamedTuple):
    """A lesson's model as the gallery lists it."""

    document: ModelDocument
    statistics: GraphStatistics


@lru_cache(maxsize=256)
def build_gallery_entries(lesson: Lesson) -> dict[str, GalleryEntry]:
    """Return the models that a lesson's figures show, by name.

    A model that only exercises use is excluded, because it could reveal their answers.
    """
    shown_names = {vars(figure).get("model") for figure in lesson.figures.values()}
    entries = {}
    for name, model in lesson.context.models.items():
        if name not in shown_names or "bp" not in model.supported_methods:
            continue
        with suppress(InputError):
            if len(model.display_model.graph.neighbors) <= MAX_GALLERY_NODES:
                document = import_exported_model(ExportedModel(model.settings.dump_yaml_data()))
                entries[name] = GalleryEntry(document, compute_graph_statistics(document.graph))
    return entries
