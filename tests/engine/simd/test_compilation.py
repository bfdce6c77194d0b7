"""The kernel cache is invalidated by edits to a kernel's dependencies, and by nothing else."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest

pytestmark = pytest.mark.slow

SOURCES = {
    "__init__.py": "",
    "constants.py": "OFFSET = 1\n",
    "helpers.py": """
from numba.extending import register_jitable

@register_jitable
def scale(x):
    return 2 * x
""",
    "rules.py": """
from numba.extending import register_jitable
from . import helpers
from .constants import OFFSET

@register_jitable
def apply_rule(x):
    return helpers.scale(x) + OFFSET
""",
    "overloads.py": "REVISION = 1\n",
    "unrelated.py": "def get_revision():\n    return 1\n",
    "kernels.py": """
from functools import partial
from factortutor.engine.simd.compilation import compile_function
from . import overloads
from .rules import apply_rule
from .unrelated import get_revision

@partial(compile_function, extra_sources=[overloads.__file__])
def kernel(x):
    return defined_later(x)

defined_later = apply_rule
""",
}


class KernelRun(NamedTuple):
    result: int
    is_cache_hit: bool


class KernelPackage:
    """A package whose kernel computes 2x + 1. Each run is a new process."""

    def __init__(self, root):
        self.directory = root / "example"
        self.directory.mkdir()
        for filename, source in SOURCES.items():
            (self.directory / filename).write_text(source)
        self.environment = os.environ | {"XDG_CACHE_HOME": str(root / "user-cache")}
        self.environment.pop("NUMBA_CACHE_DIR", None)

    def edit_source(self, filename, old, new):
        path = self.directory / filename
        path.write_text(path.read_text().replace(old, new))

    def run_kernel(self, after_import=""):
        script = f"from example.kernels import kernel\n{after_import}\n"
        script += "print([kernel(10), len(kernel.stats.cache_hits)])"
        # Without -B, Python would reuse bytecode after an edit of equal size within the same second.
        output = subprocess.check_output(
            [sys.executable, "-B", "-c", script], cwd=self.directory.parent, env=self.environment
        )
        result, hit_count = json.loads(output)
        return KernelRun(result, bool(hit_count))


@pytest.fixture
def package(tmp_path):
    return KernelPackage(tmp_path)


@pytest.mark.parametrize("cache_location", ["example/__pycache__", "configured-cache"])
def test_edit_to_inlined_rule_recompiles_and_replaces_cache_files(package, tmp_path, cache_location):
    if cache_location == "configured-cache":
        package.environment["NUMBA_CACHE_DIR"] = str(tmp_path / cache_location)
    assert package.run_kernel() == KernelRun(21, is_cache_hit=False)
    package.edit_source("helpers.py", "2 * x", "3 * x")
    assert package.run_kernel() == KernelRun(31, is_cache_hit=False)
    assert package.run_kernel() == KernelRun(31, is_cache_hit=True)
    cache_files = list(tmp_path.rglob("*.nb[ci]"))
    assert sorted(path.suffix for path in cache_files) == [".nbc", ".nbi"]
    assert all(path.is_relative_to(tmp_path / cache_location) for path in cache_files)


def test_only_edits_to_dependencies_recompile(package):
    package.run_kernel()
    package.edit_source("unrelated.py", "1", "2")
    assert package.run_kernel() == KernelRun(21, is_cache_hit=True)
    package.edit_source("constants.py", "1", "5")
    assert package.run_kernel() == KernelRun(25, is_cache_hit=False)
    package.edit_source("overloads.py", "1", "2")
    assert package.run_kernel() == KernelRun(25, is_cache_hit=False)


def test_edit_between_import_and_compilation_leaves_no_stale_entry(package):
    edit = "import pathlib; path = pathlib.Path('example/helpers.py')\n"
    edit += "path.write_text(path.read_text().replace('2 * x', '3 * x'))"
    assert package.run_kernel(after_import=edit).result == 21
    assert package.run_kernel().result == 31


def test_read_only_package_uses_user_cache_or_no_cache(package, tmp_path):
    # A file in place of a directory is unwritable even for root.
    (package.directory / "__pycache__").touch()
    package.run_kernel()
    assert package.run_kernel() == KernelRun(21, is_cache_hit=True)
    (tmp_path / "unwritable").touch()
    package.environment["XDG_CACHE_HOME"] = str(tmp_path / "unwritable")
    assert package.run_kernel() == KernelRun(21, is_cache_hit=False)
