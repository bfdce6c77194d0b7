"""Checks for valid Markdown and LaTeX whose rendering loses or changes some of the source text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from markdown_it.token import Token

from ..common.errors import InputError

_DELIMITER_ROW = re.compile(r"^(?=.*\|) *+\|? *+:?-++:? *+(\| *+:?-++:? *+)*+\|? *+$", re.MULTILINE)
_OPERATOR_LINE = re.compile(r" *([-+*>]) *(?:=|[0-9.]+(?![.\w]* +[a-z]{3})|[a-zA-Z]\b(?! +[a-z]{2}))")
_TEXT_ARGUMENT = re.compile(
    r"\\(text\w*|mbox|operatorname|mathrm|label|eqref|tag)\s*\{[^{}]*\}|\{\{ [^{}]* \}\}"
)
_ENVIRONMENT_OR_STACK = re.compile(r"\\(begin|substack)")
_LATEX_WARNINGS = [
    (
        "unbraced-script",
        re.compile(r"[_^](-[0-9a-zA-Z]+|[0-9]{2,}|[0-9]\.[0-9]+)"),
        "Only one character of `{}` is raised or lowered. Put the whole script in braces.",
    ),
    (
        "tilde-in-formula",
        re.compile(r"(?<=\s)~(?=\s)"),
        "In LaTeX, `{}` is a space. Write \\sim for a tilde.",
    ),
    (
        "unescaped-set-braces",
        re.compile(r"\\in\s*\{[^{}]*,[^{}]*\}"),
        "LaTeX does not show the braces of `{}`. Write \\{{ and \\}} for a set.",
    ),
    (
        "word-in-formula",
        re.compile(r"(?<=\s)(and|or|the|is|for|per|each|of|if|where|when)(?=\s)"),
        "The word `{}` is inside a formula, which drops its spaces. "
        "Write a dollar sign as \\$, and words in a formula as \\text{{…}}.",
    ),
]


def find_latex_warnings(latex: str) -> Iterator[InputError]:
    """Yield a warning for each part of `latex` that is probably not typeset as its author meant."""
    math_only = _TEXT_ARGUMENT.sub("{}", latex)
    for code, pattern, message in _LATEX_WARNINGS:
        if match := pattern.search(math_only):
            line = next((line for line in latex.split("\n") if match[0] in line), latex)
            yield InputError(message.format(match[0]), code=code, source_fragment=line)
    if "\\\\" in latex and not _ENVIRONMENT_OR_STACK.search(latex) and not re.search(r"\{[^{}]*\\\\", latex):
        message = (
            "Outside an environment, `\\\\` does not break the line. Use \\begin{aligned}…\\end{aligned}."
        )
        yield InputError(message, code="ignored-line-break", source_fragment="\\\\")


def find_markdown_errors(tokens: Sequence[Token], environment: Mapping[str, Any]) -> Iterator[InputError]:
    """Yield an error for each table that was not recognized, and each line lost as a link definition."""
    for token in tokens:
        if token.type == "inline" and (row := _DELIMITER_ROW.search(token.content)):
            message = "This table is shown as plain text. Give its heading as many cells as this row."
            yield InputError(message, code="unrecognized-table", source_fragment=row[0])
    links = [
        child for token in tokens for child in token.children or () if child.type in ("link_open", "image")
    ]
    used_labels = {link.meta.get("label") for link in links}
    for label, definition in environment.get("references", {}).items():
        if label not in used_labels:
            message = "Markdown hides this line as an unused link definition. Remove the colon after `]`."
            yield InputError(
                message,
                code="unused-link-definition",
                source_fragment=environment["lines"][definition["map"][0]],
            )


def find_markdown_warnings(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[InputError]:
    """Yield a warning for each line whose leading operator Markdown takes for a list or a quotation."""
    paragraph_end = None
    for token in tokens:
        if token.type == "paragraph_open" and token.map:
            paragraph_end = token.map[1]
        elif token.type in ("bullet_list_open", "blockquote_open") and token.map:
            start = token.map[0]
            continues_sentence = start == paragraph_end and not lines[start - 1].rstrip().endswith(
                (":", ".", "?")
            )
            match = _OPERATOR_LINE.match(lines[start])
            if match and (len(lines) == 1 or (continues_sentence and token.level == 0)):
                block = "quotation" if match[1] == ">" else "list"
                message = f"This `{match[1]}` is the start of a {block}. For the sign, write \\{match[1]}."
                yield InputError(message, code="operator-as-block-marker", source_fragment=lines[start])
