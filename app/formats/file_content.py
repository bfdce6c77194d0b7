"""Read the bytes of a model, evidence or code file, decompress gzip, and identify the format."""

import gzip
import unicodedata
import zlib
from io import BytesIO
from pathlib import Path

from ..common.errors import InputError
from ..markup.diagnostics import Diagnostic, FileError, decode_utf8

GZIP_EXTENSION = ".gz"
MAX_FILE_BYTES = 64_000_000

# Formats that users have and no reader supports, with the way to convert each.
_CONVERSION_ADVICE = {
    (".net", ".hugin", ".hkb"): "a Hugin network. Load it in pyAgrum, pgmpy or bnlearn, and save it as BIF",
    (".dsl", ".xdsl"): "a GeNIe network. Load it in pyAgrum, and save it as BIF",
    (".dne", ".neta"): "a Netica network. Load it in GeNIe, save it as .net, and convert that to BIF",
    (".dsc",): "an MSBN network. Load it with bnlearn's read.dsc, and save it with write.bif",
    (".rda", ".rds", ".rdata"): "R data. Save a network with bnlearn's write.bif, or a matrix with write.csv",
    (".xlsx", ".xls", ".ods"): "a spreadsheet. Save its parity-check matrix as CSV",
    (".pchk",): "a binary matrix from Radford Neal's LDPC tools. Convert it with pchk-to-alist",
    (".h5", ".hdf5"): "HDF5. Save its parity-check matrix as .npy or .mtx",
    (".pkl", ".pickle"): "a pickle, which can run code. Save a matrix with numpy.save, or a network as BIF",
    (".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst"): "an archive, and only gzip is read. Extract it",
}


def build_file_error(path: Path, message: str, *, code: str = InputError.default_code) -> FileError:
    """Build an error that concerns the whole file."""
    return FileError([Diagnostic(path, 1, 1, message, code=code)])


def get_format_extension(path: Path) -> str:
    """Return the lower-case extension that gives the format: `.bif` for both `m.bif` and `m.BIF.gz`."""
    return Path(path.name.lower().removesuffix(GZIP_EXTENSION)).suffix


def reject_unsupported_format(path: Path) -> None:
    """Raise a `FileError` with conversion advice if the extension is that of a known, unsupported format."""
    extension = get_format_extension(path)
    for extensions, advice in _CONVERSION_ADVICE.items():
        if extension in extensions:
            raise build_file_error(path, f"A {extension} file is {advice}.", code="unsupported-format")


def read_content(path: Path, max_bytes: int) -> bytes:
    """Read a file and decompress it as `decompress_content` does."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise build_file_error(
            path, f"This file cannot be read: {error.strerror}.", code="unreadable-file"
        ) from None
    return decompress_content(path, content, max_bytes)


def decompress_content(path: Path, content: bytes, max_bytes: int) -> bytes:
    """Decompress `content` if `path` ends with `.gz`. `max_bytes` applies both before and after."""
    if len(content) > max_bytes:
        raise build_file_error(
            path,
            f"This file is past the limit of {max_bytes:,} bytes. Make it smaller.",
            code="file-too-large",
        )
    if path.suffix.lower() != GZIP_EXTENSION:
        return content
    try:
        with gzip.GzipFile(fileobj=BytesIO(content)) as file:
            decompressed = file.read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        message = (
            f"This is not a valid gzip file: {error}. If it is not compressed, remove .gz from its name."
        )
        raise build_file_error(path, message, code="invalid-gzip") from None
    if len(decompressed) > max_bytes:
        message = f"Decompressed, this file is past the limit of {max_bytes:,} bytes. Make it smaller."
        raise build_file_error(path, message, code="file-too-large")
    return decompressed


def normalize_source_text(text: str) -> str:
    """Remove a byte-order mark, replace lone surrogates, compose accents (NFC) and convert newlines to LF."""
    text = text.encode(errors="replace").decode("utf-8-sig")
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def decode_source_text(path: Path, content: str | bytes) -> str:
    """Return `content` as normalized text. Bytes are decoded as UTF-8, and `path` appears in errors."""
    return normalize_source_text(content if isinstance(content, str) else decode_utf8(path, content))
