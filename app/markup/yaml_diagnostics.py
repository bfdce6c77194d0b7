"""Explanations of YAML syntax errors, and detection of valid YAML that its author did not intend."""

import re
from typing import NamedTuple

import yaml

QUOTING_ADVICE = "If this is text, put it in single quotes, or on the lines under a `|`."
NO_BREAK_SPACE_MESSAGE = (
    "The space after this colon is a no-break space, from a web page or a word processor. Type it again."
)
BACKSLASH_ESCAPE_MESSAGE = (
    "In double quotes YAML takes `{}` for an escape and mangles the LaTeX. Use single quotes, or `|`."
)

# \n and \t have legitimate uses, so only what resembles a LaTeX command is reported.
_ESCAPE = re.compile(
    r"""\\(?:[\\"/\n]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}
        |(?P<latex>n(?:u|e|eq|eg|i|ot|otin|abla|mid|leq|geq|earrow|ewline|olimits|onumber)(?![a-z])
                  |[abeftrvNLP][a-zA-Z]+|[_0abefvNLP]))""",
    re.VERBOSE,
)
_LIST_WITH_DECIMAL_COMMAS = re.compile(r"\[\s*[-+]?\d+(,\d+)?(\s*[,;]\s+[-+]?\d+(,\d+)?)+\s*\]")
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
_ACCIDENTAL_COMMENT = re.compile(r" #[^\s#]")


class YamlIssue(NamedTuple):
    """A problem at a character offset in the text."""

    offset: int
    code: str
    message: str


def find_scalar_issue(text: str, start: int, end: int, style: str | None, in_flow: bool) -> YamlIssue | None:
    """Check the scalar `text[start:end]`, which has the quoting `style` and may be in a flow collection."""
    if style == '"':
        for escape in _ESCAPE.finditer(text, start, end):
            if escape["latex"]:
                return YamlIssue(
                    escape.start(), "backslash-escape", BACKSLASH_ESCAPE_MESSAGE.format(escape[0])
                )
    elif not style:
        source = text[start:end]
        if re.match(r"[\w-]+:\u00a0", source):
            return YamlIssue(start + source.index("\u00a0"), "no-break-space", NO_BREAK_SPACE_MESSAGE)
        if in_flow and "$" in source and (source.count("$") - source.count("\\$")) % 2:
            message = f"A comma or bracket cuts this formula in two. {QUOTING_ADVICE}"
            return YamlIssue(start, "split-formula", message)
        if " " in source and _ACCIDENTAL_COMMENT.match(text, end):
            message = f"YAML drops the rest of this line as a comment. {QUOTING_ADVICE} A comment is `# …`."
            return YamlIssue(end + 1, "accidental-comment", message)
    return None


def find_list_issue(text: str, start: int, end: int, depth: int) -> YamlIssue | None:
    """Check the flow sequence `text[start:end]` for decimal commas, as in `[0,5, 0,5]`."""
    if depth != 1 or not _LIST_WITH_DECIMAL_COMMAS.fullmatch(text, start, end):
        return None
    if not (match := _DECIMAL_COMMA.search(text, start, end)):
        return None
    decimal = match[0].replace(",", ".")
    message = f"YAML reads {match[0]} as two numbers. Write {decimal}, or a space after every comma."
    return YamlIssue(match.start(), "decimal-comma", message)


def get_mark_index(mark: object) -> int:
    """Return the character offset of a PyYAML mark, or 0 if `mark` is None."""
    return getattr(mark, "index", 0)


def explain_syntax_error(error: yaml.MarkedYAMLError, text: str) -> YamlIssue:
    """Translate a parser `error` into its likely cause and fix."""
    problem, context = error.problem or "", error.context or ""
    offset = get_mark_index(error.problem_mark)
    context_offset = get_mark_index(error.context_mark or error.problem_mark)
    line_start = text.rfind("\n", 0, offset) + 1
    line, line_prefix = text[line_start:].split("\n", 1)[0], text[line_start:offset]
    indentation = line[: len(line) - len(line.lstrip())]
    if "quoted scalar" in context and ("escape" in problem or "hex" in problem):
        backslash = text.rfind("\\", context_offset, offset + 1)
        command = re.split(r"(?<=..)[^a-zA-Z]", text[backslash : backslash + 20])[0]
        return YamlIssue(backslash, "backslash-escape", BACKSLASH_ESCAPE_MESSAGE.format(command))
    if "quoted scalar" in context:
        message = "This quotation mark is never closed. Close it, or write the text under a `|`."
        return YamlIssue(context_offset, "unclosed-quote", message)
    if indentation.strip(" "):
        message = "This line is indented with a tab or a special space. Indent with ordinary spaces."
        return YamlIssue(line_start, "invalid-indentation-character", message)
    if line.lstrip().startswith("```"):
        message = "This ``` line came along with the copied text. Remove it, and the one at the end."
        return YamlIssue(line_start, "code-fence", message)
    if 0 <= (colon := text.find(":\u00a0")) <= offset:
        return YamlIssue(colon + 1, "no-break-space", NO_BREAK_SPACE_MESSAGE)
    if "flow" in context:
        bracket = "]" if "sequence" in context else "}"
        message = f"YAML cannot find the comma or the `{bracket}` that ends a value here. {QUOTING_ADVICE}"
        return YamlIssue(context_offset, "unclosed-collection", message)
    if "simple key" in context:
        message = "YAML expects `key: value` here. Add the colon and a space, or indent this under its key."
        return YamlIssue(context_offset, "missing-colon", message)
    if "mapping values" in problem:
        if ": " in line_prefix or " " in line_prefix.strip(" -"):
            message = f"YAML takes this colon for the end of a key. {QUOTING_ADVICE}"
            return YamlIssue(offset, "unquoted-colon", message)
        message = "This key does not line up with its neighbours, or the line above lacks its `: `."
        return YamlIssue(offset, "misaligned-line", message)
    if "block" in context and not line_prefix.strip():
        message = "This line does not line up with its neighbours. Check its indentation and its `- `."
        return YamlIssue(offset, "misaligned-line", message)
    return YamlIssue(offset, "yaml-syntax", f"YAML cannot read this value ({problem}). {QUOTING_ADVICE}")
