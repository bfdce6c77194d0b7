"""Field docstrings, read from the source on first use.

Pydantic's `use_attribute_docstrings` would add a second to every import.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

_ROOT_PACKAGE = __name__.partition(".")[0]


def read_field_docstrings(cls: type) -> dict[str, str]:
    """Return each field's docstring, from the most derived class of this package that declares the field."""
    docstrings: dict[str, str] = {}
    for base in reversed(cls.__mro__):
        if base.__module__.partition(".")[0] == _ROOT_PACKAGE:
            docstrings |= _parse_module_field_docstrings(base.__module__).get(base.__name__, {})
    return docstrings


@cache
def _parse_module_field_docstrings(module_name: str) -> dict[str, dict[str, str]]:
    """Return the field docstrings of each top-level class, by class name."""
    tree = ast.parse(inspect.getsource(sys.modules[module_name]))
    return {
        node.name: _parse_class_field_docstrings(node) for node in tree.body if isinstance(node, ast.ClassDef)
    }


def _parse_class_field_docstrings(node: ast.ClassDef) -> dict[str, str]:
    docstrings = {}
    for statements in pairwise([*node.body, None]):
        match statements:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                docstrings[name] = inspect.cleandoc(text)
            case ast.AnnAssign(target=ast.Name(name)), _:
                docstrings[name] = ""
    return docstrings
