"""Compilation with Numba, with a disk cache that is keyed on everything that a kernel inlines.

Numba validates its cache against the kernel's own file only, so it would keep stale machine code after an
edit to a rule in another module. Here the names of a kernel's cache files include a digest of its
dependencies. Numba still chooses the directory: NUMBA_CACHE_DIR, `__pycache__` or the user's cache.
"""

import hashlib
import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, override

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile


def compile_function(function: Any, extra_sources: Sequence[str] = (), **options: Any) -> Any:
    """Return `numba.njit(**options)(function)`, cached on disk if any cache directory is writable.

    Args:
        function: The kernel. It is compiled, or loaded from the cache, on its first call.
        extra_sources: The paths of files that affect the generated code although the kernel does not refer
            to them, such as those that register overloads.
        **options: Numba's compilation options.
    """
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):  # Numba raises it if every cache directory is read-only
        # `cache=True` assigns a plain `FunctionCache` to the same attribute.
        dispatcher._cache = _DependencyCache(function, [_hash_file(path) for path in extra_sources])
    return dispatcher


class _DependencyCache(FunctionCache):  # type: ignore[misc]
    """A `FunctionCache` with separate files for each version of the function's dependencies.

    With the digest in the file names, a process never unpickles an index that refers to outdated classes, and
    processes that run different versions cannot overwrite each other's code.
    """

    def __init__(self, function: FunctionType, extra_digests: Sequence[bytes]) -> None:
        super().__init__(function)
        self._extra_digests = extra_digests
        # Defer to the property: a decorated kernel's module has not yet defined all its globals.
        del self._cache_file

    @cached_property
    def _versioned_name(self) -> str:
        parts = [*self._extra_digests, *_iter_dependency_digests(self._py_func)]
        return f"{self._impl.filename_base}.{hashlib.sha256(b''.join(parts)).hexdigest()[:16]}"

    @cached_property
    def _cache_file(self) -> Any:
        return IndexDataCacheFile(self.cache_path, self._versioned_name, source_stamp=self._versioned_name)

    @override
    def save_overload(self, signature: Any, result: Any) -> None:
        super().save_overload(signature, result)
        for path in Path(self.cache_path).glob(f"{self._impl.filename_base}.*nb[ci]"):
            if not path.name.startswith(self._versioned_name):
                with suppress(OSError):  # another process may have removed it
                    path.unlink()


def _iter_dependency_digests(kernel: FunctionType) -> Iterator[bytes]:
    """Yield fingerprints of the code and constants that `kernel` reaches within its top-level package.

    A function contributes its module's source, and also its bytecode, which differs from that source if the
    file was edited after the import. A constant contributes its value, which Numba freezes into the kernel.
    """
    package = _get_package_name(kernel.__module__)
    pending: list[Any] = [kernel]
    visited: set[Any] = set()
    while pending:
        value = pending.pop()
        if isinstance(value, tuple):
            pending += value
        elif isinstance(value, np.ndarray):
            yield repr((value.dtype, value.shape)).encode() + value.tobytes()
        elif isinstance(value, int | float | complex | str | bytes | np.generic | None):
            yield repr(value).encode() + b"\0"
        elif callable(value):
            definition = inspect.unwrap(value)  # the function behind a dispatcher or an intrinsic
            is_local = _get_package_name(getattr(definition, "__module__", None) or "") == package
            if is_local and isinstance(definition, FunctionType | type) and definition not in visited:
                visited.add(definition)
                yield _hash_file(inspect.getfile(definition))
                if isinstance(definition, FunctionType):
                    pending += _iter_function_inputs(definition, package)


def _iter_function_inputs(function: FunctionType, package: str) -> Iterator[Any]:
    """Yield a function's bytecode and constants, and the values of the outer names that it uses."""
    names: list[str] = []
    for code in _iter_code_objects(function.__code__):
        names += code.co_names
        yield from (code.co_code, code.co_names, code.co_consts)
    yield function.__defaults__
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    # `co_names` includes attribute names, so searching the modules too resolves `rules.apply_rule`.
    namespaces = [function.__globals__]
    for namespace in namespaces:
        for value in (namespace[name] for name in names if name in namespace):
            if not isinstance(value, ModuleType):
                yield value
            elif _get_package_name(value.__name__) == package and all(
                vars(value) is not other for other in namespaces
            ):
                namespaces.append(vars(value))


def _iter_code_objects(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and the code of its nested functions."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_code_objects(constant)


def _get_package_name(module_name: str) -> str:
    return module_name.partition(".")[0]


@cache
def _hash_file(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()
