"""An upper bound on the work that math-core does for a formula, checked before it is called.

math-core holds the GIL and cannot be interrupted. It recurses on nested groups until the stack overflows,
and it parses the rest of a row twice for each opening bracket that has no closing bracket in that row.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from math_core import LatexError, LatexToMathML

from ..common.errors import TooLargeError
from .latex_macros import DEFINITION_COMMANDS, expand_macros, parse_macro, split_tokens

MAX_NESTING_DEPTH = 100
MAX_TOKEN_VISITS = 2**18
MAX_COMMAND_ARGUMENTS = 3
MAX_COMMAND_LENGTH = 40
SHORT_FORMULA_LENGTH, SHORT_FORMULA_OPENINGS = 400, 8  # within both, no formula is expensive

_OPENING_COMMAND = re.compile(
    r"\\(\{|[bB]igg?l|mathopen|[ul]lcorner|ll(angle|bracket|parenthesis)"
    r"|l(ang|[aA]ngle|[bB]race|brack|ceil|floor|group|moustache|paren|[vV]ert))"
)
_CLOSING_COMMAND = re.compile(
    r"\\(\}|[bB]igg?r|[ul]rcorner|rr(angle|bracket|parenthesis)"
    r"|r(ang|[aA]ngle|[bB]race|brack|ceil|floor|group|moustache|paren|[vV]ert))"
)
_DELIMITER_COMMAND = re.compile(r"\\([bB]igg?[lrm]?|left|middle|right)")
_GROUP_TERMINATORS = {"{": "}", r"\left": r"\right", r"\begin": r"\end"}
_ROW_SEPARATORS = {"&", "\\\\", r"\cr", r"\newline", r"\middle"}
_OPTIONAL_ARGUMENT_COMMAND = re.compile(
    r"\\(sqrt|cramped|color|x(hook|twohead)?([lL]eft|[rR]ight)[a-z]+|xlongequal|xmapsto|xtofrom)"
)
# Commands that stay within their row, but reject the arguments of the probe.
_ARGUMENT_COUNTS = dict.fromkeys((r"\limits", r"\nolimits"), 0) | dict.fromkeys((r"\hspace", r"\mspace"), 1)
# math-core's own macros, as bodies with the same brackets and groups.
_LIBRARY_MACROS = (
    dict.fromkeys((r"\pod", r"\pmod", r"\bra", r"\ket", r"\braket", r"\set"), parse_macro("(#1)"))
    | dict.fromkeys((r"\Bra", r"\Ket", r"\Braket", r"\Set"), parse_macro(r"\left(#1\right)"))
    | {r"\fbox": parse_macro(r"\boxed\text{#1}"), r"\textcolor": parse_macro(r"{\color{#1}#2}")}
)
_POSSIBLE_OPENING = re.compile(rf"[(\[]|[^\x00-\x7f]|{_OPENING_COMMAND.pattern}")
_NEEDS_FULL_CHECK = re.compile("|".join(map(re.escape, (*DEFINITION_COMMANDS, *_LIBRARY_MACROS, "%"))))
_PROBE_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


@dataclass
class _Group:
    """An open group, and the brackets and command arguments that are still open in its current row."""

    terminator: str
    is_text: bool = False
    open_bracket_count: int = 0
    pending_argument_count: int = 0


def check_conversion_cost(latex: str) -> None:
    """Raise `TooLargeError` unless converting `latex`, whose macros are expanded, is certain to be cheap."""
    if (
        len(latex) <= SHORT_FORMULA_LENGTH
        and len(_POSSIBLE_OPENING.findall(latex)) <= SHORT_FORMULA_OPENINGS
        and not _NEEDS_FULL_CHECK.search(latex)
    ):
        return
    tokens = _list_significant_tokens(latex)
    if not DEFINITION_COMMANDS.isdisjoint(tokens) or "%" in tokens:
        raise TooLargeError(
            "This formula has a definition or a comment, which is not allowed here.",
            code="latex-definition-not-allowed",
        )
    if not _LIBRARY_MACROS.keys().isdisjoint(tokens):
        tokens = _list_significant_tokens(expand_macros(latex, _LIBRARY_MACROS))
    unclosed_count = _count_unclosed_brackets(tokens)
    if unclosed_count > 2 and len(tokens) << unclosed_count > MAX_TOKEN_VISITS:
        raise TooLargeError(
            "This formula opens many brackets that it never closes. Close them.",
            code="latex-unclosed-brackets",
            source_fragment=latex,
        )


def _list_significant_tokens(latex: str) -> list[str]:
    return [
        token if len(token) == 2 else token.rstrip() for token in split_tokens(latex) if not token.isspace()
    ]


def _count_unclosed_brackets(tokens: list[str]) -> int:
    """Return an upper bound on the opening brackets that math-core cannot match within their own row."""
    groups, unclosed_count, outer_depth = [_Group("")], 0, 0
    previous = ""
    for token in tokens:
        group = groups[-1]
        is_argument = group.pending_argument_count > 0
        if group.is_text and token not in ("{", "}"):
            continue
        if _DELIMITER_COMMAND.fullmatch(previous):
            pass  # the command before a delimiter decides its role
        elif token == group.terminator:
            unclosed_count += groups.pop().open_bracket_count
            outer_depth -= _measure_nesting_depth(groups[-1])
            if token in ("}", r"\right") and groups[-1].pending_argument_count:
                groups[-1].pending_argument_count -= 1
        elif token in _GROUP_TERMINATORS or (token == "[" and _OPTIONAL_ARGUMENT_COMMAND.fullmatch(previous)):
            outer_depth += _measure_nesting_depth(group)
            groups.append(_Group(_GROUP_TERMINATORS.get(token, "]"), group.is_text or previous == r"\text"))
        else:
            if is_argument and token != "*":
                group.pending_argument_count -= 1
            if _is_opening_bracket(token):
                group.open_bracket_count += 1
                if token == r"\mathopen":
                    group.pending_argument_count += 1
            elif _is_closing_bracket(token):
                if group.open_bracket_count and not is_argument:
                    group.open_bracket_count -= 1
            elif (argument_count := _get_argument_count(token)) is None:
                unclosed_count += group.open_bracket_count
                group.open_bracket_count = 0
            else:
                group.pending_argument_count += argument_count
        if outer_depth + _measure_nesting_depth(groups[-1]) > MAX_NESTING_DEPTH:
            raise TooLargeError(
                f"This formula is nested more than {MAX_NESTING_DEPTH} levels deep. Split it.",
                code="latex-too-deep",
            )
        previous = token
    return unclosed_count + sum(group.open_bracket_count for group in groups)


def _measure_nesting_depth(group: _Group) -> int:
    return 1 + group.open_bracket_count + group.pending_argument_count


def _is_opening_bracket(token: str) -> bool:
    if len(token) == 1:
        return unicodedata.category(token) == "Ps" or token in "⌜⌞⎰"
    return _OPENING_COMMAND.fullmatch(token) is not None


def _is_closing_bracket(token: str) -> bool:
    return token in (")", "]", "⟩", "⌋", "⌉", "⟧") or _CLOSING_COMMAND.fullmatch(token) is not None


def _get_argument_count(token: str) -> int | None:
    """Return the number of arguments that `token` takes, or None if it may end the current row."""
    if token in _ROW_SEPARATORS or token in ("}", r"\right", r"\end"):
        return None
    if token in _ARGUMENT_COUNTS:
        return _ARGUMENT_COUNTS[token]
    if len(token) == 1:
        return 1 if token in "^_" else 0
    return 0 if _DELIMITER_COMMAND.fullmatch(token) else _probe_argument_count(token[:MAX_COMMAND_LENGTH])


@lru_cache(maxsize=4096)
def _probe_argument_count(command: str) -> int | None:
    """Find the argument count for which a closing bracket after `command` stays in the top-level row."""
    for count in range(MAX_COMMAND_ARGUMENTS + 1):
        try:
            mathml = _PROBE_CONVERTER.convert_with_local_state(
                f"(a{command} {'{b}' * count})", displaystyle=False
            )
        except LatexError:
            continue
        if mathml.startswith('<math><mo stretchy="false">(') and mathml.endswith(
            '<mo stretchy="false">)</mo></math>'
        ):
            return count
    return None
