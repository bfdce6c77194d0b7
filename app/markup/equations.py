r"""Equation numbers that run through a lesson, and `\eqref` references to them.

math-core numbers each formula from (1), and resolves only the labels inside that formula.
"""

import re
from collections.abc import Callable
from html import unescape
from typing import NamedTuple

from ..common.errors import InputError, format_suggestion

_TAG_MARK = "manualtag"  # tells the text of a \tag from an automatic number
_NUMBER_CELL = re.compile(
    r'(?P<opening><mtd style="width: [^"]*"(?: id="(?P<label>[^"]*)")?><mtext>)'
    r"(?P<number>.*?)(?=</mtext></mtd></mtr>)"
)
_AUTOMATIC_NUMBER = re.compile(r"\(([0-9]+)\)")
_REFERENCE = re.compile(r'(?P<opening><a href="#(?P<label>[^"]*)">).*?(?=</a>)')


def mark_equation_tags(latex: str) -> str:
    r"""Prepare `latex` so that `EquationNumbers` can recognize its `\tag`s in the MathML."""
    return re.sub(r"(\\tag(?![a-zA-Z])\s*\*?\s*)(?:\{|([0-9]))", _insert_tag_mark, latex)


def _insert_tag_mark(match: re.Match[str]) -> str:
    return f"{match[1]}{{{_TAG_MARK}{match[2]}}}" if match[2] else f"{match[0]}{_TAG_MARK}"


class _LabelTarget(NamedTuple):
    source: str
    number_html: str


class EquationNumbers:
    """The numbers of one lesson's equations. A formula is identified by its source."""

    def __init__(self) -> None:
        self._offsets: dict[str, int] = {}
        self._labels: dict[str, _LabelTarget] = {}
        self._equation_count = 0

    def register_formula(self, source: str, mathml: str) -> None:
        """Give the next numbers to the numbered rows of `mathml`, which was converted from `source`."""
        if source in self._offsets:
            return
        self._offsets[source] = self._equation_count
        for cell in _NUMBER_CELL.finditer(mathml):
            if _AUTOMATIC_NUMBER.fullmatch(cell["number"]):
                self._equation_count += 1
            if cell["label"]:
                target = _LabelTarget(source, self._format_number(source, cell["number"]))
                self._labels.setdefault(unescape(cell["label"]), target)

    def insert_numbers(self, source: str, mathml: str, report: Callable[[InputError], None]) -> str:
        """Return `mathml` with the lesson's numbers, and `report` each unknown or duplicate label."""

        def renumber_cell(cell: re.Match[str]) -> str:
            label = unescape(cell["label"] or "")
            if label in self._labels and self._labels[label].source != source:
                line = next((line for line in source.split("\n") if f"{{{label}}}" in line), source)
                report(
                    InputError(
                        f"Another equation has the label '{label}'. Rename one.",
                        code="duplicate-equation-label",
                        source_fragment=line,
                    )
                )
            return cell["opening"] + self._format_number(source, cell["number"])

        def resolve_reference(reference: re.Match[str]) -> str:
            label = unescape(reference["label"])
            if label in self._labels:
                number = self._labels[label].number_html.removeprefix("(").removesuffix(")")
                return f"{reference['opening']}({number})"
            suggestion = format_suggestion(label, self._labels)
            message = f"No numbered equation in this lesson has the label '{label}'. {suggestion}"
            report(InputError(message, code="unknown-equation-label", source_fragment=f"\\eqref{{{label}}}"))
            return reference[0]

        return _REFERENCE.sub(resolve_reference, _NUMBER_CELL.sub(renumber_cell, mathml))

    def _format_number(self, source: str, local_number: str) -> str:
        if match := _AUTOMATIC_NUMBER.fullmatch(local_number):
            return f"({int(match[1]) + self._offsets.get(source, 0)})"
        return local_number.replace(_TAG_MARK, "", 1)
