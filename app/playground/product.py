"""Format and parse a graph as a product of factors, such as `f(x1) g(x1,x2)`."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..common.errors import InputError, TooLargeError
from ..engine.graphs.discrete import BipartiteGraph
from ..markup.settings import validate_name
from ..models.base import MAX_NODES
from .document import ModelDocument
from .editor import ModelEditor

_UNQUOTED_NAME_PATTERN = re.compile(r"\w[\w']*(?:[*.]\w[\w']*|\[[\w+-]+\])*")
_NAME_PATTERN = re.compile(rf'"(?:[^"\\]|\\["\\])*"|\\?{_UNQUOTED_NAME_PATTERN.pattern}(?:\{{[\w,]+\}})?')
_SEPARATOR_PATTERN = re.compile(r"(?:[\s·⋅×*$]|\\cdot\b|\\times\b|\\[,; ])*")
_LEFT_HAND_SIDE_PATTERN = re.compile(
    r"[\s$]*(?:\w+\s*(?:\([^()]*\))?\s*(?:=|∝|\\propto))?(?:\s*(?:\(?1\s*/\s*Z\)?|\\frac\{1\}\{Z\}))?"
)
_WHITESPACE_PATTERN = re.compile(r"\s*")
_SUBSCRIPTS_TO_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
PROBABILITY_FACTOR_NAMES = ("p", "P")
PRODUCT_SYNTAX_HELP = (
    "Write each factor with just its variables in brackets, as in f(x1) g(x1,x2) or p(y|x), and set its "
    "values afterwards. An unusual name goes in double quotes."
)


class _Term(NamedTuple):
    """One factor of a product."""

    name: str
    scope: list[str]  # for a conditional distribution: the conditions, and then the outcomes
    outcome_count: int  # 0 unless the factor is a distribution


def format_product(graph: BipartiteGraph) -> str:
    """Format the factors of `graph` in the syntax that `apply_product` parses."""
    return " ".join(_format_factor_term(name, factor.scope) for name, factor in graph.factors.items())


def _format_factor_term(name: str, scope: Sequence[str]) -> str:
    """Format a factor. One named `p_y` over (x, y) becomes `p(y|x)`."""
    symbol = name[0]
    if symbol in PROBABILITY_FACTOR_NAMES:
        for condition_count in range(len(scope)):
            conditions, outcomes = scope[:condition_count], scope[condition_count:]
            if name == "_".join([symbol, *outcomes]):
                suffix = f"|{_format_names(conditions)}" if conditions else ""
                return f"{symbol}({_format_names(outcomes)}{suffix})"
    return f"{_format_name(name)}({_format_names(scope)})"


def _format_names(names: Sequence[str]) -> str:
    return ",".join(map(_format_name, names))


def _format_name(name: str) -> str:
    """Quote `name` unless it would be parsed back unchanged."""
    if _UNQUOTED_NAME_PATTERN.fullmatch(name) and name == name.translate(_SUBSCRIPTS_TO_DIGITS):
        return name
    return json.dumps(name, ensure_ascii=False)


def apply_product(document: ModelDocument, text: str) -> ModelDocument:
    """Replace the model's factors with those in `text`.

    A node that is unchanged or only renamed keeps its table or its states.
    """
    editor = ModelEditor.from_document(document)
    terms = _parse_factor_product(text)
    scopes = {term.name: term.scope for term in terms}
    variables = dict.fromkeys(name for term in terms for name in term.scope)
    if len(scopes) + len(variables) > MAX_NODES:
        raise TooLargeError(
            f"This product is past the limit of {MAX_NODES:,} nodes. Make it smaller.", code="too-many-nodes"
        )
    if conflicts := scopes.keys() & variables.keys():
        raise InputError(
            f"'{min(conflicts)}' names both a variable and a factor. Rename one of them.",
            code="duplicate-name",
        )
    # A product cannot mention an isolated variable, so its absence does not remove it.
    isolated = {name for name in editor.variables if not document.graph.neighbors[name]} - scopes.keys()
    for old_name, new_name in _detect_renames(document.graph, scopes).items():
        editor.rename_node(old_name, new_name)
    _rename_replaced_factors(editor, scopes)
    for name in variables:
        editor.variables.setdefault(name, editor.default_domain)
    for term in terms:
        if term.name in editor.factors and list(editor.factors[term.name].scope) == term.scope:
            continue
        if term.outcome_count:
            editor.set_conditional(term.name, term.scope, term.outcome_count)
        else:
            editor.set_scope(term.name, term.scope)
    retained_variables = [name for name in editor.variables if name in variables or name in isolated]
    editor.retain_nodes(retained_variables, list(scopes))
    return editor.build_document()


def _parse_factor_product(text: str) -> list[_Term]:
    """Parse `text` into terms with unique names. `p(y|x)` is named `p_y`, and a second `f` is `f_2`."""
    parsed_terms = list(_ProductParser(unicodedata.normalize("NFC", text)).iter_terms())
    used_names = {term.name for term in parsed_terms}
    terms: dict[str, _Term] = {}
    for name, scope, outcome_count in parsed_terms:
        if name in PROBABILITY_FACTOR_NAMES:
            outcome_count = outcome_count or len(scope)
            name = "_".join([name, *scope[len(scope) - outcome_count :]])
        if name in terms:
            candidates = (f"{name}_{number}" for number in count(2))
            name = next(candidate for candidate in candidates if candidate not in used_names)
        terms[validate_name(name)] = _Term(name, scope, outcome_count)
        used_names.add(name)
    return list(terms.values())


def _detect_renames(graph: BipartiteGraph, scopes: dict[str, list[str]]) -> dict[str, str]:
    """Map each removed name to the new name that occupies the same position in the product."""
    current_names = {*scopes, *(name for scope in scopes.values() for name in scope)}
    factor_pairs = [(name, name) for name in graph.factors if name in scopes]
    removed = [name for name in graph.factors if name not in scopes]
    added = [name for name in scopes if name not in graph.factors]
    if len(removed) == len(added):
        factor_pairs += zip(removed, added, strict=True)
    renames: dict[str, str] = {}
    for old_factor, new_factor in factor_pairs:
        old_names = (old_factor, *graph.factors[old_factor].scope)
        new_names = (new_factor, *scopes[new_factor])
        if len(old_names) != len(new_names):
            continue
        for old_name, new_name in zip(old_names, new_names, strict=True):
            was_removed = old_name not in current_names
            if was_removed and new_name not in graph.neighbors and new_name not in renames.values():
                renames.setdefault(old_name, new_name)
    return renames


def _rename_replaced_factors(editor: ModelEditor, scopes: dict[str, list[str]]) -> None:
    """Give each removed factor's table, if it was edited, to the smallest new factor over all its variables.

    A factor can change its name and its scope in one edit: `p(y|x)` is `p_y`, but `p(y,z|x)` is `p_y_z`.
    """
    added = {
        name: set(scope)
        for name, scope in scopes.items()
        if name not in editor.factors and name not in editor.variables
    }
    removed = [name for name in editor.factors if name not in scopes]
    for old_name in sorted(removed, key=lambda name: -len(editor.factors[name].scope)):
        old_scope = set(editor.factors[old_name].scope)
        successors = [name for name, scope in added.items() if old_scope and old_scope <= scope]
        if successors and not editor.has_placeholder_table(old_name):
            successor = min(successors, key=lambda name: len(added[name]))
            editor.rename_node(old_name, successor)
            del added[successor]


class _ProductParser:
    """A recursive-descent parser. It skips a left-hand side such as `p(x) = 1/Z`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0
        self._consume_pattern(_LEFT_HAND_SIDE_PATTERN)

    def iter_terms(self) -> Iterator[_Term]:
        """Yield the terms as written, and stop after one more than `MAX_NODES`."""
        for _ in range(MAX_NODES + 1):
            self._consume_pattern(_SEPARATOR_PATTERN)
            if self.offset == len(self.text):
                return
            yield self._parse_term()

    def _parse_term(self) -> _Term:
        name = self._parse_name("a factor's name")
        name_end = self.offset
        if not self._consume_symbol("("):
            raise self._build_syntax_error(f"'(' after '{name}'")
        if self._consume_symbol(")"):
            return _Term(name, [], 0)
        arguments = self._parse_variable_names()
        conditions = self._parse_variable_names() if self._consume_symbol("|") else []
        if not self._consume_symbol(")"):
            raise self._build_syntax_error("a comma or ')'")
        scope = conditions + arguments
        if len(set(scope)) < len(scope):
            raise InputError(
                f"At character {name_end}: '{name}' lists a variable twice. List each one once.",
                code="duplicate-variable",
            )
        return _Term(name, scope, len(arguments) if conditions else 0)

    def _parse_variable_names(self) -> list[str]:
        names = [self._parse_name("a variable's name")]
        while self._consume_symbol(","):
            names.append(self._parse_name("a variable's name"))
        return names

    def _parse_name(self, expected: str) -> str:
        self._consume_pattern(_WHITESPACE_PATTERN)
        token = self._consume_pattern(_NAME_PATTERN)
        if not token:
            raise self._build_syntax_error(expected)
        if token.startswith('"'):
            return validate_name(re.sub(r"\\(.)", r"\1", token[1:-1]))
        return validate_name(re.sub(r"[\\{}]", "", token).replace(",", "_").translate(_SUBSCRIPTS_TO_DIGITS))

    def _consume_symbol(self, symbol: str) -> bool:
        """Skip whitespace, and then `symbol` if it is next. Return whether it was."""
        self._consume_pattern(_WHITESPACE_PATTERN)
        if not self.text.startswith(symbol, self.offset):
            return False
        self.offset += len(symbol)
        return True

    def _consume_pattern(self, pattern: re.Pattern[str]) -> str:
        """Advance past `pattern`, and return the matched text, or "" if it does not match."""
        match = pattern.match(self.text, self.offset)
        if not match:
            return ""
        self.offset = match.end()
        return match[0]

    def _build_syntax_error(self, expected: str) -> InputError:
        excerpt = self.text[self.offset : self.offset + 12]
        actual = f"'{excerpt}'" if excerpt else "the end"
        return InputError(
            f"At character {self.offset + 1}: {expected} belongs here, not {actual}. {PRODUCT_SYNTAX_HELP}",
            code="product-syntax",
        )
