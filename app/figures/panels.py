"""The panels and the controls that figures are made of. Each panel has a template in templates/panels.

Unless stated otherwise, text in a panel is plain text with LaTeX between dollar signs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import batched, islice, product
from typing import ClassVar, Literal, NamedTuple

from ..engine.bp.derivation import Derivation, Operand
from ..exercises import derivation_latex
from ..exercises.derivation_latex import MAX_DISPLAYED_ENTRIES, MAX_DISPLAYED_OPERANDS
from ..markup import notation
from .csv_export import CsvValue, format_csv

Action = tuple[str, ...]  # a verb and its arguments; a control appends its value, and a form its fields

MAX_FACTOR_CELLS = 256
MAX_TERM_ROWS = 32


class Panel:
    """The base class of panels. `template` names the file in templates/panels that renders one."""

    template: ClassVar[str]


class Button(NamedTuple):
    """A button that sends `action`."""

    label: str
    action: Action
    aria_label: str = ""  # the label without LaTeX
    primary: bool = False
    pressed: bool | None = None  # None unless it is a toggle button


class Select(NamedTuple):
    """A menu. `options` maps each value to its label."""

    label: str
    action: Action
    options: Mapping[str, str]
    value: str


class Slider(NamedTuple):
    """A slider from `low` to `high`, in increments of `step`."""

    label: str
    action: Action
    low: float
    high: float
    step: float
    value: float


Control = Button | Select | Slider


@dataclass(frozen=True)
class NotePanel(Panel):
    """A few lines of text."""

    template: ClassVar[str] = "note"

    lines: Sequence[str]
    tone: Literal["plain", "good", "warning"] = "plain"
    title: str = ""
    aria_live: bool = False  # whether a screen reader announces changes
    activity: str = ""  # progress text after the last line; the browser replaces it if a request fails


class EquationTerm(NamedTuple):
    """A LaTeX fragment. Hovering over it highlights the graph node `linked_node`."""

    latex: str
    linked_node: str = ""
    highlighted: bool = False
    animated: bool = False  # whether it slides into position


@dataclass(frozen=True)
class EquationPanel(Panel):
    """A formula that can wrap between its terms."""

    template: ClassVar[str] = "equation"

    terms: Sequence[EquationTerm]


class TableRow(NamedTuple):
    """A row of a `TablePanel`."""

    cells: Sequence[str]
    highlighted: bool = False
    values: Sequence[CsvValue] = ()  # the unformatted cells, for the CSV download of a collapsed table


@dataclass(frozen=True)
class TablePanel(Panel):
    """A table of text."""

    template: ClassVar[str] = "table"

    caption: str
    header: Sequence[str]
    rows: Sequence[TableRow]
    footer: Sequence[TableRow] = ()
    divider_columns: Sequence[int] = ()  # the indices of the columns that have a left border
    collapsed: bool = False

    @property
    def csv(self) -> str:
        """The table as CSV: each row's `values`, or its `cells` if it has none."""
        return format_csv([self.header, *(row.values or row.cells for row in (*self.rows, *self.footer))])


class FactorCell(NamedTuple):
    """A cell of a `FactorTablePanel`."""

    aria_label: str
    value: str


@dataclass(frozen=True)
class FactorTablePanel(Panel):
    """A function's values, with its last variable along the columns. An `action` makes them editable."""

    template: ClassVar[str] = "factor"

    operand: Operand
    states: Mapping[str, tuple[str, ...]]
    action: Action | None = None
    controls: Sequence[Control] = ()

    @property
    def name(self) -> str:
        """The function's name and arguments, as LaTeX."""
        return derivation_latex.format_function_call(self.operand)

    @property
    def shows_all_cells(self) -> bool:
        """Whether the table is within `MAX_FACTOR_CELLS`."""
        return len(self.operand.values) <= MAX_FACTOR_CELLS

    @property
    def columns(self) -> list[str]:
        """The column labels, as LaTeX."""
        if not self.operand.scope:
            return [""]
        variable = self.operand.scope[-1]
        states = self.states[variable][:MAX_FACTOR_CELLS]
        return [derivation_latex.format_assignment({variable: state}) for state in states]

    @property
    def rows(self) -> list[tuple[str, list[FactorCell]]]:
        """Each row's LaTeX label and cells."""
        scope = self.operand.scope
        digits = 12 if self.action else 4
        configurations = product(*(self.states[variable] for variable in scope))
        entries = islice(zip(configurations, self.operand.values, strict=True), MAX_FACTOR_CELLS)
        rows = []
        for row in batched(entries, len(self.columns), strict=False):
            cells = []
            for states, value in row:
                aria_label = ", ".join(map(" = ".join, zip(scope, states, strict=True)))
                cells.append(FactorCell(aria_label, notation.format_plain_number(value, digits)))
            first_states, _ = row[0]
            row_assignment = dict(zip(scope[:-1], first_states, strict=False))
            rows.append((derivation_latex.format_assignment(row_assignment), cells))
        return rows


class TintedLatex(NamedTuple):
    """An operand's LaTeX, and the index of the color and the tag that its arrow has, if any."""

    tint: int | None
    latex: str


class TermRow(NamedTuple):
    """One term of a sum or a maximum."""

    cells: list[str]  # the states of the summed variables, then the operands' values
    product: str
    is_maximum: bool


@dataclass(frozen=True)
class TermsPanel(Panel):
    """The terms of one entry of a derivation on tables."""

    template: ClassVar[str] = "terms"

    summed_variables: Sequence[str]  # LaTeX
    operands: Sequence[TintedLatex]
    rows: Sequence[TermRow]
    is_truncated: bool


class DerivationEntry(NamedTuple):
    """One line of arithmetic. `pieces` and `total` are LaTeX, and the line can wrap between pieces."""

    label: str
    pieces: Sequence[str]
    total: str  # empty if the pieces already show it
    terms: Panel | None = None  # the table that the line expands into


@dataclass(frozen=True)
class DerivationPanel(Panel):
    """The derivation of a message or a belief, in any message family.

    Attributes:
        title: The heading.
        rule: The update rule, as LaTeX.
        inputs: The incoming messages.
        entries: The rule with the numbers substituted.
        result: The result, as LaTeX.
        relation: The definition of the factor, which is listed before the inputs.
        normalizer: The total that the entries are divided by, as LaTeX.
        damping_note: A clause that describes the damping.
        entry_note: A sentence under the entries.
        result_note: A plain text sentence after the result.
        has_latex_labels: Whether the labels of `entries` are LaTeX instead of text.
        scrolls: Whether the inputs and the entries scroll horizontally, as matrices need.
    """

    template: ClassVar[str] = "derivation"

    title: str
    rule: str
    inputs: Sequence[TintedLatex]
    entries: Sequence[DerivationEntry]
    result: str
    relation: str = ""
    normalizer: str = ""
    damping_note: str = ""
    entry_note: str = ""
    result_note: str = ""
    has_latex_labels: bool = False
    scrolls: bool = False

    @staticmethod
    def from_derivation(derivation: Derivation, title: str) -> DerivationPanel:
        """Build the panel of a derivation on tables."""
        operands = list_tinted_operands(derivation)[:MAX_DISPLAYED_OPERANDS]
        inputs = [
            TintedLatex(tint, derivation_latex.format_latex(operand))
            for tint, operand in operands
            if operand.kind != "table"
        ]
        divisors = zip(derivation_latex.get_divisor_tints(derivation), derivation.divisors, strict=True)
        inputs += [
            TintedLatex(tint, derivation_latex.format_undamped(derivation_latex.format_latex(divisor)))
            for tint, divisor in divisors
        ]
        summed_variables = [notation.format_symbol(name) for name in derivation.summed_variables]
        operand_names = [
            TintedLatex(tint, derivation_latex.format_name(operand)) for tint, operand in operands
        ]
        totals = zip(derivation.iter_entries(), derivation.unnormalized_values, strict=True)
        return DerivationPanel(
            title=title,
            rule=derivation_latex.format_rule(derivation),
            inputs=inputs,
            entries=[
                _build_derivation_entry(derivation, states, total, summed_variables, operand_names)
                for states, total in islice(totals, MAX_DISPLAYED_ENTRIES)
            ],
            result=derivation_latex.format_latex(derivation.result),
            normalizer=notation.format_number(derivation.normalizer) if derivation.normalizer else "",
            damping_note=_describe_damping(derivation),
            has_latex_labels=True,
        )


def list_tinted_operands(derivation: Derivation) -> list[tuple[int | None, Operand]]:
    """Pair each operand of `derivation` with its tint."""
    return list(zip(derivation_latex.get_operand_tints(derivation), derivation.operands, strict=True))


def _build_derivation_entry(
    derivation: Derivation,
    states: tuple[str, ...],
    total: Decimal,
    summed_variables: Sequence[str],
    operand_names: Sequence[TintedLatex],
) -> DerivationEntry:
    terms = list(islice(derivation.iter_terms(states), MAX_TERM_ROWS + 1))
    pieces = []
    if len(terms) > 1 or len(derivation.operands) > 1 or derivation.divisors:
        arithmetic = derivation_latex.format_entry_arithmetic(derivation, terms)
        pieces = derivation_latex.append_division(derivation, states, arithmetic)
    rows = [
        TermRow(
            [*term.states, *map(notation.format_plain_number, term.values[:MAX_DISPLAYED_OPERANDS])],
            notation.format_plain_number(term.product),
            is_maximum=derivation.maximize and len(terms) > 1 and term.product == total,
        )
        for term in terms[:MAX_TERM_ROWS]
    ]
    return DerivationEntry(
        derivation_latex.format_assignment(dict(zip(derivation.result.scope, states, strict=True))),
        pieces,
        notation.format_number(total),
        TermsPanel(summed_variables, operand_names, rows, is_truncated=len(terms) > MAX_TERM_ROWS),
    )


def _describe_damping(derivation: Derivation) -> str:
    if not derivation.damping_term:
        return ""
    weight, previous_message = derivation.damping_term
    previous_latex = notation.format_vector(previous_message[:MAX_DISPLAYED_ENTRIES])
    clause = f"keep ${notation.format_number(weight)}$ of the old ${previous_latex}$"
    return f"{clause}, in logarithms" if derivation.geometric_damping else clause


class BeliefRow(NamedTuple):
    """One variable's row of a `BeliefsPanel`, as formatted text. An undefined sequence is empty."""

    variable: str
    labels: Sequence[str]  # of `values`: the states, or the names of the moments
    values: Sequence[str]
    exact: Sequence[str]
    is_final: bool
    # For LLRs only: the hard decision, and the probabilities of the first state that the bar shows.
    decision: str = ""
    probability: str = ""
    exact_probability: str = ""


@dataclass(frozen=True)
class BeliefsPanel(Panel):
    """The beliefs beside the exact values, in any message family."""

    template: ClassVar[str] = "beliefs"

    representation: Literal["probabilities", "llrs", "moments"]
    rows: Sequence[BeliefRow]
    reference_label: str  # the header of the exact values; if it is empty, that column is omitted
    help: str
    warning: str = ""  # replaces `help`
    clickable: bool = True  # whether a click on a variable shows the derivation of its belief
