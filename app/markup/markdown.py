"""Markdown with LaTeX between dollar signs, `{{ formula }}` interpolation, and links by name."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, cast
from weakref import ref

import numpy as np
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from ..common.cache import MEGABYTE, memoize_with_byte_limit
from ..common.errors import InputError, TooLargeError
from . import notation
from .formula import Formula
from .markdown_syntax import install_markdown_syntax
from .notation import MathMLConverter
from .prose_checks import find_latex_warnings, find_markdown_errors, find_markdown_warnings
from .settings import slugify_title

MAX_MATHML_LENGTH = 4_000_000  # for one piece of prose
EMPTY_HEADER_MESSAGE = "A column of this table has no heading. Name it for those who cannot see the table."

_VISIBLE_CHARACTER = re.compile(r"[^\s\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")
_PHANTOM = re.compile(r"<mphantom.*?</mphantom>")
_PUNCTUATED_FORMULA = re.compile(r"(\(?)<math>.*?</math>([.,;:?!)]*)", re.DOTALL)
_NAMED_ELEMENT = re.compile(r"(<(th|a|h[2-6])\b[^>]*>)(.*?)(?=</\2>)", re.DOTALL)
_MATH = re.compile(r"<math.*?</math>", re.DOTALL)
_INTERPOLATION = re.compile(r"\{\{([^{}\\]+)\}\}")
_SPACED_INTERPOLATION = re.compile(r"\{\{ [^{}\\]+ \}\}")
_EXPECTS_ARGUMENT = re.compile(r"(\\(?!cdot|times|approx|to|le|ge|ne|pm)[a-zA-Z]+|[_^}])$")


class FormulaEvaluator(Protocol):
    """The source of the values that prose interpolates."""

    def evaluate_formula(self, formula: Formula) -> Any:
        """Evaluate `formula` to a number, an array or LaTeX."""

    def has_known_reference(self, source: str) -> bool:
        """Return whether `source` is a formula that names a value or a quantity."""


class ResolvedLink(NamedTuple):
    """A link's URL, its default text, and the glossary term that it opens, if any."""

    url: str
    label: str = ""
    glossary_term: str = ""


class Heading(NamedTuple):
    """A second-level heading: its HTML id, and its Markdown source."""

    id: str
    text: str


class ProseDiagnostic(NamedTuple):
    """Prose that renders, but not as its author wrote it. A `warning` may be a false positive."""

    error: InputError
    warning: bool


@dataclass(eq=False)
class MarkdownRenderer:
    """A renderer for one page. Rendering appends the second-level headings to `headings`."""

    math_converter: MathMLConverter
    evaluator: FormulaEvaluator
    resolve_link: Callable[[str], ResolvedLink]
    resolve_image: Callable[[str], str]
    headings: list[Heading] = field(default_factory=list)

    def render_markdown(self, source: str, inline: bool = False) -> Markup:
        """Return `source` as HTML, from the cache if this page has rendered it."""
        return _render_markdown_cached(ref(self), source, inline)

    def render_with_diagnostics(
        self, source: str, inline: bool = False
    ) -> tuple[Markup, list[ProseDiagnostic]]:
        """Return `source` as HTML, and a diagnostic wherever the HTML loses or changes its text."""
        diagnostics: list[ProseDiagnostic] = []
        env = _create_markdown_parser_environment(source, diagnostics)
        env["page"] = self
        parse = _MARKDOWN.parseInline if inline else _MARKDOWN.parse
        tokens = parse(source.strip(), env)
        html = _postprocess_html(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env))
        for error in find_markdown_errors(tokens, env):
            diagnostics.append(ProseDiagnostic(error, warning=False))
        for error in find_markdown_warnings(tokens, env["lines"]):
            diagnostics.append(ProseDiagnostic(error, warning=True))
        return html, diagnostics

    def evaluate_to_latex(self, source: str) -> str:
        """Evaluate the formula `source`, and format its value as LaTeX."""
        formula = Formula.parse(source.strip())
        value = self.evaluator.evaluate_formula(formula)
        if isinstance(value, str):
            return value
        if np.ndim(value):
            return notation.format_vector(value.tolist())
        value = float(value)
        if formula.has_authored_precision:
            return notation.format_number(value, notation.count_significant_digits(value))
        return notation.format_number(value)

    def render_formula(self, latex: str, display: bool) -> Markup:
        """Interpolate the values in `latex`, and convert it to MathML."""
        notation.check_latex_length(latex.strip())

        def interpolate_value(match: re.Match[str]) -> str:
            source, before, after = match[1], latex[: match.start()], latex[match.end() :]
            is_spaced = source.startswith(" ") and source.endswith(" ")
            if is_spaced or (
                not _EXPECTS_ARGUMENT.search(before) and self.evaluator.has_known_reference(source)
            ):
                return _format_operand(self.evaluate_to_latex(source), before.rstrip(), after.lstrip())
            return match[0]  # LaTeX's own braces, as in x^{{2}}

        interpolated = _INTERPOLATION.sub(interpolate_value, latex).strip()
        return self.math_converter.convert_authored_latex(interpolated, display)


@memoize_with_byte_limit(24 * MEGABYTE)
def _render_markdown_cached(renderer_reference: ref[MarkdownRenderer], source: str, inline: bool) -> Markup:
    """Share one byte limit among all renderers. The weak reference keeps no lesson's models alive."""
    html, _ = cast(MarkdownRenderer, renderer_reference()).render_with_diagnostics(source, inline)
    return html


def number_equations(converter: MathMLConverter, source: str) -> None:
    """Register the displayed formulas of the Markdown `source` with `converter.equation_numbers`."""
    if "$$" not in source:
        return
    for block in _MARKDOWN.parse(source.strip(), _create_markdown_parser_environment(source, [])):
        for token in block.children or [block]:
            if token.type in ("math_block", "math_inline_double"):
                latex = _SPACED_INTERPOLATION.sub("{0}", token.content).strip()
                with suppress(InputError):  # rendering reports it
                    mathml = converter.convert_authored_latex(latex, display=True)
                    converter.equation_numbers.register_formula(token.content, mathml)


def _create_markdown_parser_environment(source: str, diagnostics: list[ProseDiagnostic]) -> dict[str, Any]:
    return {
        "lines": re.split(r"\r\n?|\n", source.strip()),
        "mathml_length": 0,
        "report": lambda error: diagnostics.append(ProseDiagnostic(error, warning=False)),
        "warn": lambda error: diagnostics.append(ProseDiagnostic(error, warning=True)),
    }


def _format_operand(value: str, before: str, after: str) -> str:
    """Format `value` as one operand between `before` and `after`: (−3)² and 2·5, never −3² or 25."""
    follows_digit = re.search(r"(?<![_^])[0-9]$", before)
    follows_operator = re.search(r"([-+]|\\cdot|\\times)$", before)
    is_negative = value.startswith("-")
    is_scientific = "\\times" in value and not value.startswith("(")
    if is_negative and (follows_digit or follows_operator):
        return f"{{({value})}}"
    if (is_negative or is_scientific) and after.startswith(("^", "!")):
        return f"{{({value})}}"
    if re.search(r"\\(ln|log|exp|tanh|sin|cos)$", before):
        return f"({value})" if is_negative else rf"\,{{{value}}}"
    if follows_digit and value[:1].isdigit():
        return rf"\cdot {{{value}}}"
    return f"{{{value}}}"


def _prevent_line_break(match: re.Match[str]) -> str:
    """Wrap a formula with its punctuation, between which browsers would otherwise break the line."""
    return f'<span class="together">{match[0]}</span>' if match[1] or match[2] else match[0]


@memoize_with_byte_limit(4 * MEGABYTE)
def add_accessible_name(html: str) -> Markup:
    """Add screen-reader text to `html` that has only formulas, since MathML gives no accessible name."""
    if "<math" not in html or any(map(str.isalnum, strip_markup(_MATH.sub("", html)))):
        return Markup(html)
    template = Markup('<span aria-hidden="true">{}</span><span class="spoken">{}</span>')
    return template.format(Markup(html), strip_markup(html))


def _postprocess_html(html: str) -> Markup:
    html = _NAMED_ELEMENT.sub(lambda match: match[1] + str(add_accessible_name(match[3])), html)
    return Markup(_PUNCTUATED_FORMULA.sub(_prevent_line_break, html))


def strip_markup(html: str) -> str:
    """Return the text of `html`, for search and for titles."""
    return Markup(re.sub(r"</(p|li|h\d|td|th|div)>", " ", html)).striptags()


def _parse_interpolation(state: StateInline, silent: bool) -> bool:
    if not (match := _INTERPOLATION.match(state.src, state.pos)):
        return False
    if not silent:
        state.push("interpolation", "", 0).content = match[1]
    state.pos = match.end()
    return True


def _render_interpolation(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    return str(notation.convert_to_mathml(env["page"].evaluate_to_latex(tokens[index].content)))


def _render_math(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    display = tokens[index].type != "math_inline"
    latex, page = tokens[index].content, env["page"]
    unnumbered = str(page.render_formula(latex, display))
    mathml = page.math_converter.equation_numbers.insert_numbers(latex, unnumbered, env["report"])
    env["mathml_length"] += len(mathml)
    if env["mathml_length"] > MAX_MATHML_LENGTH:
        message = (
            f"The formulas of this text make more than {MAX_MATHML_LENGTH:,} characters of MathML. Split it."
        )
        raise TooLargeError(message, code="mathml-too-long", source_fragment=latex)
    for warning in find_latex_warnings(latex):
        env["warn"](warning)
    return f'<span class="formula">{mathml}</span>' if display else str(mathml)


def _render_text(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    if token.type == "text":
        stray_latex = re.search(r"\$[^0-9\s]\S*", token.content)
        if unclosed := re.search(r"\{\{.*", token.content):
            raise InputError(
                "This `{{` is never closed. Write {{ formula }}, or use backticks.",
                code="unclosed-interpolation",
                source_fragment=unclosed[0],
            )
    else:  # an escape, which takes just one letter of a LaTeX command
        following = tokens[index + 1].content if index + 1 < len(tokens) else ""
        stray_latex = re.match(r"\\[a-zA-Z]{2,}|\\\(|\\\[(?![0-9]+$)", token.markup + following)
    if stray_latex:
        fix = "Put LaTeX between a pair of dollars and code between backticks. A dollar sign is \\$."
        raise InputError(
            f"`{stray_latex[0]}` is outside any formula. {fix}",
            code="latex-outside-formula",
            source_fragment=stray_latex[0],
        )
    return str(escape(token.content))


def _render_link(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    link: ResolvedLink = env["page"].resolve_link(_MARKDOWN.normalizeLinkText(str(token.attrs["href"])))
    token.attrs["href"] = link.url
    if link.glossary_term:
        token.attrs |= {"class": "term", "data-term": link.glossary_term}
    label = escape(link.label) if tokens[index + 1].type == "link_close" else ""
    return renderer.renderToken(tokens, index, options, env) + str(label)


def _render_image(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    source = _MARKDOWN.normalizeLinkText(str(token.attrs["src"]))
    if not token.content.strip():
        raise InputError(
            f"Describe this image for those who cannot see it: ![…]({source})",
            code="missing-image-description",
            source_fragment=source,
        )
    token.attrs |= {"src": env["page"].resolve_image(source), "loading": "lazy"}
    description = renderer.renderInline(token.children or [], options, env)
    token.attrs["alt"] = strip_markup(description)
    return renderer.renderToken(tokens, index, options, env)


def _render_heading(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    token, title = tokens[index], tokens[index + 1].content
    if token.tag == "h1":  # the page's title is its only first-level heading
        token.tag = tokens[index + 2].tag = "h2"
    if token.tag == "h2":
        token.attrs["id"] = f"section-{slugify_title(title)}"
        env["page"].headings.append(Heading(str(token.attrs["id"]), title))
    return renderer.renderToken(tokens, index, options, env)


def _render_table_header(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    header = tokens[index + 1]
    if not header.content.strip():
        raise InputError(EMPTY_HEADER_MESSAGE, code="empty-table-header")
    if not _has_visible_content(header.children or [], env["page"]):
        env["report"](
            InputError(EMPTY_HEADER_MESSAGE, code="empty-table-header", source_fragment=header.content)
        )
        tokens[index].tag = tokens[index + 2].tag = "td"
    return renderer.renderToken(tokens, index, options, env)


def _has_visible_content(tokens: Sequence[Token], page: MarkdownRenderer) -> bool:
    text = "".join(token.content for token in tokens if token.type != "math_inline")
    mathml = "".join(
        page.render_formula(token.content, False) for token in tokens if token.type == "math_inline"
    )
    if any(token.type == "link_open" for token in tokens):
        return True
    return _VISIBLE_CHARACTER.search(text + strip_markup(_PHANTOM.sub("", mathml))) is not None


def _create_markdown_parser() -> MarkdownIt:
    # The js-default preset escapes raw HTML. Escapes stay separate tokens, to distinguish \$ from $.
    markdown = MarkdownIt("js-default", {"typographer": True, "store_labels": True})
    markdown.disable(["replacements", "text_join"])
    install_markdown_syntax(markdown)
    markdown.inline.ruler.before("escape", "interpolation", _parse_interpolation)
    render_rules = {
        "math_inline": _render_math,
        "math_inline_double": _render_math,
        "math_block": _render_math,
        "interpolation": _render_interpolation,
        "text": _render_text,
        "text_special": _render_text,
        "link_open": _render_link,
        "image": _render_image,
        "heading_open": _render_heading,
        "th_open": _render_table_header,
    }
    for token_type, rule in render_rules.items():
        markdown.add_render_rule(token_type, rule)
    return markdown


_MARKDOWN = _create_markdown_parser()
