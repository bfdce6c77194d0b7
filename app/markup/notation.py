"""Formatting of names and numbers as LaTeX, and conversion of LaTeX to MathML."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from ..common.cache import MEGABYTE, memoize_with_byte_limit
from ..common.errors import InputError
from ..engine.graphs.discrete import DirectedEdge
from .equations import EquationNumbers, mark_equation_tags
from .formula import MAX_FORMULA_LENGTH
from .latex_cost import check_conversion_cost
from .latex_macros import MAX_EXPANSIONS, expand_macros, parse_macro

DEFAULT_SIGNIFICANT_DIGITS, MAX_SIGNIFICANT_DIGITS = 4, 12
TINT_COUNT = 4

GREEK_LETTER_NAMES = {
    "alpha",
    "beta",
    "gamma",
    "delta",
    "theta",
    "lambda",
    "mu",
    "pi",
    "rho",
    "sigma",
    "tau",
    "phi",
    "psi",
}
_SYMBOL = re.compile(
    rf"({'|'.join(GREEK_LETTER_NAMES)}|[a-zA-Zα-ωΑ-Ω])(?:([0-9]+|(?<![A-Z])[A-Z])|((?:_[a-zA-Z0-9]+)+))?"
)
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "_%&#{}$"}
    | {"\\": r"\textbackslash ", "^": r"\textasciicircum ", "~": r"\textasciitilde "}
)
# A tint is a sentinel color, which the conversion replaces with a CSS class that follows the theme.
_TINT = re.compile(r'style="color:#0001(0\d);"')
_BUILT_IN_MACROS = {"substack": r"\begin{subarray}{c}#1\end{subarray}"}


def format_latex_text(text: str) -> str:
    """Escape `text` and format it as upright LaTeX text."""
    # LaTeX drops a space that follows a command, unless the space is escaped too.
    escaped = re.sub(r"(\\\w+ |\\\W) ", r"\1\\ ", text.translate(_ESCAPES))
    return rf"\text{{{escaped}}}"


@memoize_with_byte_limit(2 * MEGABYTE)
def format_symbol(name: str) -> str:
    r"""Format a node's name as LaTeX: x1, fA and s_2_3 get subscripts, and words stay upright.

    >>> print(*map(format_symbol, ("f12", "theta_1_2", "f2*f3", "prior")))
    f_{12} \theta_{1,2} f_{2}\,f_{3} \text{prior}
    """
    if "*" in name and all(name.split("*")):
        parts = [format_symbol(part) for part in name.split("*")]
        return (r"\cdot " if any(part.startswith(r"\text") for part in parts) else r"\,").join(parts)
    if not (match := _SYMBOL.fullmatch(name)):
        return format_latex_text(name)
    base, index = match[1], match[2] or (match[3] or "")[1:].replace("_", ",")
    if len(index) > 1 and index.isalpha():
        index = format_latex_text(index)
    if base in GREEK_LETTER_NAMES:
        base = f"\\{base}"
    return f"{base}_{{{index}}}" if index else base


def format_state(name: str) -> str:
    """Format the name of a state as LaTeX: a number as math, and anything else as text."""
    return f"{{{name}}}" if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", name) else format_latex_text(name)


def format_message_symbol(edge: DirectedEdge | tuple[str, ...]) -> str:
    """Format the symbol of the message on `edge`, which is a sender and a recipient."""
    return rf"m_{{{format_symbol(edge[0])} \to {format_symbol(edge[1])}}}"


def apply_tint(latex: str, tint: int) -> str:
    """Color `latex` with the theme color of index `tint`, modulo `TINT_COUNT`."""
    return rf"{{\color[RGB]{{0,1,{tint % TINT_COUNT}}}{latex}}}"


@lru_cache(maxsize=8192)
def format_plain_number(value: float | Decimal, significant_digits: int = DEFAULT_SIGNIFICANT_DIGITS) -> str:
    """Format `value` as plain text. Outside scientific notation, the integer part is never rounded.

    >>> [format_plain_number(value) for value in (0.07, 2 / 3, 12345.6, 1.5e-7, Decimal("3e606"))]
    ['0.07', '0.6667', '12346', '1.5e-7', '3e606']
    """
    if not value:
        return "0"
    if abs(float(value)) < 1e10 and value == int(value):
        return str(int(value))
    mantissa, exponent = f"{value:.{significant_digits - 1}e}".split("e")
    if not -5 < (power := int(exponent)) < 6:
        return f"{mantissa.rstrip('0').rstrip('.')}e{power}"
    plain = f"{value:.{max(0, significant_digits - 1 - power)}f}"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def count_significant_digits(value: float) -> int:
    """Return the digit count that shows a short decimal exactly, or the default for any other `value`.

    >>> [count_significant_digits(value) for value in (0.99997, 2400.125, 0.1 + 0.2, 1 / 3)]
    [5, 7, 4, 4]
    """
    for digit_count in range(DEFAULT_SIGNIFICANT_DIGITS, MAX_SIGNIFICANT_DIGITS + 1):
        if math.isclose(float(f"{value:.{digit_count}g}"), value, rel_tol=1e-15):
            return digit_count
    return DEFAULT_SIGNIFICANT_DIGITS


def format_number(value: float | Decimal, significant_digits: int = DEFAULT_SIGNIFICANT_DIGITS) -> str:
    """Format `value` as LaTeX, with the digits of `format_plain_number`."""
    mantissa, _, exponent = format_plain_number(value, significant_digits).partition("e")
    return rf"{mantissa} \times 10^{{{exponent}}}" if exponent else mantissa


def format_operand(value: float) -> str:
    """Return `value` in LaTeX, in parentheses if it is negative."""
    return f"({format_number(value)})" if value < 0 else format_number(value)


def format_vector(values: Iterable[float | Decimal]) -> str:
    """Format `values` as a LaTeX tuple."""
    # Braces give a minus sign the spacing of a unary operator.
    entries = (f"{{{format_number(value)}}}" if value < 0 else format_number(value) for value in values)
    return "(" + r",\ ".join(entries) + ")"


def _create_mathml_converter(macros: Mapping[str, str]) -> LatexToMathML:
    return LatexToMathML(
        macros=dict(macros), allow_unreliable_rendering=True, fancy_error=False, max_expansions=MAX_EXPANSIONS
    )


_CONVERTER = _create_mathml_converter(_BUILT_IN_MACROS)


def _convert_latex_to_mathml(latex: str, display: bool = False) -> Markup:
    """Convert LaTeX that uses no lesson's macros, or raise `TooLargeError` if that could be expensive."""
    check_conversion_cost(latex)
    converted = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    return Markup(_TINT.sub(lambda match: f'class="tint-{int(match[1])}"', converted))


convert_to_mathml = memoize_with_byte_limit(16 * MEGABYTE)(_convert_latex_to_mathml)


def check_latex_length(latex: str) -> None:
    """Raise `InputError` if an author's formula or macro is longer than `MAX_FORMULA_LENGTH`."""
    if len(latex) > MAX_FORMULA_LENGTH:
        raise InputError(
            f"This formula is past the limit of {MAX_FORMULA_LENGTH:,} characters. Split it.",
            code="formula-too-long",
            source_fragment=latex,
        )


class MathMLConverter:
    """A converter from authors' LaTeX to MathML, with a lesson's own macros and equation numbers."""

    def __init__(self, macros: Mapping[str, str] | None = None) -> None:
        definitions = {**_BUILT_IN_MACROS, **(macros or {})}
        for name, body in definitions.items():
            if not (name.isascii() and name.isalpha()):
                raise InputError(
                    f"A macro's name has only letters: write R for \\R, not '{name}'.",
                    code="invalid-macro-name",
                    key_path=(name,),
                )
            check_latex_length(body)
        try:
            _create_mathml_converter(definitions)  # only tokenizes each body, to find unknown commands
        except LatexError as error:
            raise InputError(f"A macro cannot be read: {error}", code="invalid-macro") from None
        self._macros = {f"\\{name}": parse_macro(body) for name, body in definitions.items()}
        self.equation_numbers = EquationNumbers()

    def convert_authored_latex(self, latex: str, display: bool) -> Markup:
        """Convert LaTeX that a person wrote, or raise `InputError` if it is invalid or too expensive."""
        check_latex_length(latex)
        if re.search(r"(?<!\\)%", latex):
            raise InputError(
                "In LaTeX, % drops the rest of the line. Write \\% for a percent sign.",
                code="unescaped-percent",
                source_fragment=latex,
            )
        try:
            return _convert_latex_to_mathml(mark_equation_tags(expand_macros(latex, self._macros)), display)
        except InputError as error:
            raise InputError(
                f"The LaTeX `{latex[:40]}` cannot be read. {error}", code=error.code, source_fragment=latex
            ) from None
        except LatexError as error:
            cause = str(error).partition(": ")[2]
            command = re.search(r'"(\\\w+)"', cause)
            fix = "Check its spelling, or define it under `macros`." if command else "Check its braces."
            raise InputError(
                f"The LaTeX `{latex[:40]}` cannot be read. {cause} {fix}",
                code="latex-syntax",
                source_fragment=command[1] if command else latex,
            ) from None
