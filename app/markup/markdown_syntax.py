"""Changes to Markdown's syntax that keep the bars, asterisks and dollars of mathematical prose."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..common.errors import InputError

MAX_DISPLAY_LINES = 200
MAX_LOOKBEHIND = 60

# Markdown replaces NUL in its input, so no source can contain this.
_MASKED_BAR = "\0"
# The dollar of a price: the next dollar opens a formula or another price.
_PRICE = r"\$(?=[0-9][^$]*[\s(\[/–—-]\$[\w\\{(|])"
_PRICE_PATTERN = re.compile(_PRICE)
_ROW_SPAN = re.compile(
    rf"\\.|{_PRICE}|(?P<code>(?<!`)(?P<ticks>`+)[^`]+(?P=ticks))"
    r"|(?P<formula>(?<![0-9])(?P<dollars>\$\$?)(?:\\.|[^$\\])+(?P=dollars)(?![0-9]))"
    r"|(?P<call>(?<=\w)\([^()|$`\\]+\|[^()|$`\\]+\))"
)
_BLOCK_MARKER = re.compile(r"$|[-+*>#=_]|[0-9]+[.)]")
_PRODUCT_SIGN = re.compile(r"(?<=[a-zA-Z0-9α-ωΑ-Ω)\]}$'²³])\*\*?(?=[a-zA-Z0-9α-ωΑ-Ω(√$]|\{\{|[-−.][0-9])")
_EMPHASIZED_WORD = re.compile(r"(?<![\w)\]}$*])\*+[^\s*]+$")
_EMPHASIZED_PHRASE = re.compile(r"(?<![\w)\]}$*])\*+[^\s*][^*]*$")
_SUFFIX = re.compile(r"(s|es|ed|th|ing|ly)\b")


def install_markdown_syntax(markdown: MarkdownIt) -> None:
    """Add formulas between dollars, and this module's rules. They call `env["report"]` and `env["warn"]`."""
    markdown.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    markdown.inline.ruler.before("math_inline", "price", _parse_dollar_amount)
    markdown.inline.ruler.before("emphasis", "product_sign", _parse_product_sign)
    markdown.block.ruler.at("table", _parse_table, {"alt": ["paragraph", "reference"]})
    markdown.block.ruler.before("fence", "display_start", _detect_display_start, {"alt": ["paragraph"]})
    markdown.core.ruler.before("block", "mask_bars", _mask_pipe_characters)
    markdown.core.ruler.after("block", "unmask_bars", _unmask_pipe_characters)


def _parse_dollar_amount(state: StateInline, silent: bool) -> bool:
    if not _PRICE_PATTERN.match(state.src, state.pos):
        return False
    return _consume_literal(state, "$", silent)


def _parse_product_sign(state: StateInline, silent: bool) -> bool:
    """Keep the asterisks of `2*p*q` and `2**n`, but not the one that closes the emphasis of `*k*th`."""
    if not (match := _PRODUCT_SIGN.match(state.src, state.pos)):
        return False
    is_suffixed = _SUFFIX.match(state.src, match.end()) is not None
    if is_suffixed or match[0] == "**" or state.src[state.pos - 1].isalpha():
        emphasis = _EMPHASIZED_PHRASE if is_suffixed or match[0] == "**" else _EMPHASIZED_WORD
        opening = emphasis.search(state.src, max(0, state.pos - MAX_LOOKBEHIND), state.pos)
        if (
            opening
            and opening[0].startswith("**") == (match[0] == "**")
            and _closes_emphasis(state, match.end())
        ):
            return False
    return _consume_literal(state, match[0], silent)


def _closes_emphasis(state: StateInline, end: int) -> bool:
    """Return False if the next asterisk after index `end` is a better closing marker, as in `*a*b*`."""
    following = state.src.find("*", end)
    return following < 0 or state.src[following - 1] in " \n(" or _SUFFIX.match(state.src, end) is not None


def _consume_literal(state: StateInline, text: str, silent: bool) -> bool:
    if not silent:
        state.pending += text
    state.pos += len(text)
    return True


def _detect_display_start(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """End a paragraph before a `$$` formula that has a line such as `- b`, which would start a list."""
    if not silent or not (opening := getLine(state, start_line)).startswith("$$") or "$$" in opening[2:]:
        return False
    has_block_marker = False
    for index in range(start_line + 1, min(end_line, start_line + MAX_DISPLAY_LINES)):
        line = getLine(state, index).strip()
        has_block_marker = has_block_marker or _BLOCK_MARKER.match(line) is not None
        if "$$" in line:
            if not (has_block_marker and line.endswith("$$")):
                return False
            # After an odd number of `$$` in the paragraph, the one on `start_line` closes a formula.
            return state.src.count("$$", state.bMarks[state.line], state.bMarks[start_line]) % 2 == 0
    return False


def _mask_pipe_characters(state: StateCore) -> None:
    """Hide from the table rule each bar that is inside a formula, a code span or a call such as p(y|x)."""

    def mask_span(match: re.Match[str]) -> str:
        return match[0].replace("|", _MASKED_BAR) if match.lastgroup else match[0]

    if "|" in state.src and not state.inlineMode:
        state.src = "\n".join(
            _ROW_SPAN.sub(mask_span, line) if "|" in line else line for line in state.src.split("\n")
        )


def _unmask_pipe_characters(state: StateCore) -> None:
    for token in state.tokens:
        token.content = token.content.replace(_MASKED_BAR, "|")
        token.info = token.info.replace(_MASKED_BAR, "|")


def _parse_table(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """Parse a table, and report each row whose excess cells Markdown drops."""
    first_token_index = len(state.tokens)
    if not (is_table := table(state, start_line, end_line, silent)) or silent:
        return is_table
    column_count = _count_table_cells(getLine(state, start_line))
    for index in range(start_line + 2, state.line):
        row = getLine(state, index)
        cell_count = _count_table_cells(row)
        if cell_count > column_count:
            message = (
                f"This row has {cell_count} cells for {column_count} columns, so text is dropped. "
                "Put a bar that is not a cell border between dollars, or write it as \\|."
            )
            state.env["report"](
                InputError(message, code="excess-table-cells", source_fragment=row.replace(_MASKED_BAR, "|"))
            )
    for token in state.tokens[first_token_index:]:
        token.content = _unescape_pipe_characters(token.content, state)
    return True


def _count_table_cells(row: str) -> int:
    return len(escapedSplit(row.strip().removeprefix("|").rstrip("| \t")))


def _unescape_pipe_characters(cell: str, state: StateBlock) -> str:
    r"""Read `\|` as Markdown's escape for a bar, except in a formula where it pairs up as LaTeX's norm."""
    escaped_bar = f"\\{_MASKED_BAR}"

    def unescape_span(match: re.Match[str]) -> str:
        if match["formula"]:
            if match[0].count(escaped_bar) % 2 == 0:
                return match[0]
            message = "In a table, a lone \\| is shown as one bar. Write | for one bar, or \\Vert for two."
            state.env["warn"](
                InputError(
                    message, code="ambiguous-table-bar", source_fragment=match[0].replace(_MASKED_BAR, "|")
                )
            )
        return match[0].replace(escaped_bar, "|")

    return _ROW_SPAN.sub(unescape_span, cell) if escaped_bar in cell else cell
