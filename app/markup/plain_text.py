"""Conversion of rendered prose to one line of text, with formulas in linear notation."""

import re
from html import escape
from html.parser import HTMLParser
from typing import override

from .markdown import strip_markup


def html_to_readable_text(html: str) -> str:
    """Return the text of `html`, with each MathML formula linearized as in x^2/(a+b)."""
    return strip_markup(re.sub("<math.*?</math>", _convert_formula_to_text, html, flags=re.DOTALL))


def _convert_formula_to_text(match: re.Match[str]) -> str:
    linearizer = _MathMLLinearizer()
    linearizer.feed(match[0])
    text = "".join(linearizer.child_stack[0])
    return escape(f"{text} " if 'display="block"' in match[0] else text)


class _MathMLLinearizer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.child_stack: list[list[str]] = [[]]  # the text of each open element's children

    @override
    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.child_stack.append([])

    @override
    def handle_data(self, data: str) -> None:
        self.child_stack[-1].append(data.replace("\N{FUNCTION APPLICATION}", " "))

    @override
    def handle_endtag(self, tag: str) -> None:
        children = self.child_stack.pop()
        self.child_stack[-1].append(_convert_element_to_text(tag, children))


def _convert_element_to_text(tag: str, children: list[str]) -> str:
    match tag, children:
        case "mfrac", [numerator, denominator]:
            is_atomic = re.fullmatch(r"[\d.]+|\D\d*(\^.)?", denominator)
            return _parenthesize_compound_expression(numerator) + (
                f"/{denominator}" if is_atomic else f"/({denominator})"
            )
        case "msup" | "msubsup", [*base_parts, exponent]:
            operator = "" if exponent in "′″" else "^"
            return "".join(base_parts) + operator + _parenthesize_compound_expression(exponent)
        case "msub" | "munder", [base, subscript]:
            operator = "_" if len(subscript) > 1 and not subscript.isdigit() else ""
            return base + operator + _parenthesize_compound_expression(subscript)
        case "msqrt", _:
            return f"√({''.join(children)})"
        case "mtable", _:
            return " ".join(children)
    return "".join(children)


def _parenthesize_compound_expression(text: str) -> str:
    return f"({text})" if re.search(".[-+−=/,∈∖≠→]", text) else text
