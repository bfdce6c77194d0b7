"""Runs each docstring's examples as a test of its own."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import factortutor

SOURCE_DIRECTORY = Path(factortutor.__file__).parent


def collect_doctests():
    """Import only the modules that have examples, since importing a kernel's module loads Numba."""
    for path in sorted(SOURCE_DIRECTORY.rglob("*.py")):
        if ">>> " in path.read_text(encoding="utf-8"):
            parts = path.relative_to(SOURCE_DIRECTORY).with_suffix("").parts
            module = import_module(".".join(("factortutor", *parts)).removesuffix(".__init__"))
            yield from (test for test in doctest.DocTestFinder().find(module) if test.examples)


DOCTESTS = {test.name: test for test in collect_doctests()}


def test_doctests_are_collected():
    assert "factortutor.formats.files.parse" in DOCTESTS


@pytest.mark.parametrize("name", DOCTESTS)
def test_docstring_examples(name):
    report = []
    assert doctest.DocTestRunner().run(DOCTESTS[name], out=report.append).failed == 0, "".join(report)
