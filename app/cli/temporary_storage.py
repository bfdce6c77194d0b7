"""Writable directories for a server whose installation and home directory are read-only."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from ..common.errors import InputError

PACKAGE_CACHE_DIRECTORY = Path(__file__).parents[1] / "engine" / "__pycache__"


def ensure_temporary_directory(fallback_directory: Path) -> None:
    """Make this process and its children use `fallback_directory` if they have no temporary directory."""
    try:
        tempfile.gettempdir()
    except FileNotFoundError:
        if not _is_writable(fallback_directory):
            raise InputError(
                f"Neither a temporary directory nor {fallback_directory} is writable. Set TMPDIR or --data.",
                code="no-temporary-directory",
            ) from None
        os.environ["TMPDIR"] = str(fallback_directory.resolve())


@contextmanager
def provide_kernel_cache() -> Iterator[None]:
    """Give child processes a Numba cache to share, if none of Numba's own locations is writable.

    Numba unpickles what it finds in its cache, so the directory has a random name and mode 700.
    It starts as a copy of a read-only NUMBA_CACHE_DIR, and is removed on exit.
    """
    configured = os.environ.get("NUMBA_CACHE_DIR")
    candidates = [Path(configured)] if configured else []
    candidates += [PACKAGE_CACHE_DIRECTORY, user_cache_path("numba", appauthor=False)]
    if any(map(_is_writable, candidates)):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="factortutor-kernels-", ignore_cleanup_errors=True) as directory:
        if configured:
            _copy_kernel_cache(Path(configured), Path(directory))
        os.environ["NUMBA_CACHE_DIR"] = directory
        yield


def _copy_kernel_cache(source_directory: Path, target_directory: Path) -> None:
    """Copy Numba's index and data files without their read-only permissions."""
    with suppress(OSError):  # whatever is missing is compiled again
        for source in source_directory.glob("*/*.nb[ic]"):
            target = target_directory / source.relative_to(source_directory)
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, target)


def _is_writable(directory: Path) -> bool:
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError:
        return False
    return True
