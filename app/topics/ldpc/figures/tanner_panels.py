"""The panels of a received word: the Tanner graph, the parity-check matrix, the syndrome and the beliefs."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from ....engine.bp.llr import INFINITE_LLR
from ....engine.graphs.discrete import DirectedEdge
from ....figures.graph_panel import GraphEdge, GraphNode, GraphPanel, OverlayPanel
from ....figures.grid import GridCell, GridPanel
from ....figures.panels import Action, BeliefsPanel, EquationPanel, EquationTerm, Panel
from ....figures.stepper.llr_formatter import build_llr_belief_row
from ....markup.notation import format_number, format_symbol
from ....telecom.codes import ParityCode
from ....telecom.decoding import (
    MAX_ENUMERATED_BITS,
    PartialWord,
    compute_exact_llrs,
    compute_partial_syndrome,
    decide_bit,
)

MAX_NODES_PER_ROW = 24  # also the largest dimension of a matrix that is drawn
MAX_SYNDROME_BITS_PER_ROW = 16


def compute_erasure_llrs(word: PartialWord) -> tuple[Decimal, ...]:
    """Return the LLRs of `word` on the erasure channel: 0 for an erasure, and otherwise ±∞."""
    return tuple(Decimal(0) if bit is None else INFINITE_LLR * (1 - 2 * bit) for bit in word)


def format_bit(bit: int | None) -> str:
    """Format a bit, or a question mark if it is unknown."""
    return "?" if bit is None else str(bit)


@dataclass(frozen=True, eq=False)
class ReceivedCodeword:
    """A code, the channel LLRs, and the transmitted word if it is known."""

    code: ParityCode
    llrs: tuple[Decimal, ...]
    transmitted_word: tuple[int, ...] | None

    @property
    def is_small(self) -> bool:
        """Whether the bits and the checks each fit in one row."""
        return max(self.code.n, len(self.code.checks)) <= MAX_NODES_PER_ROW

    @cached_property
    def hard_decisions(self) -> PartialWord:
        """The decision on each channel LLR, or None where it is 0."""
        return [decide_bit(llr) for llr in self.llrs]

    @cached_property
    def edges(self) -> list[DirectedEdge]:
        """The edges of the Tanner graph, directed from check to bit."""
        return [
            DirectedEdge(f"c{index}", f"x{bit + 1}")
            for index, check in enumerate(self.code.checks, 1)
            for bit in check
        ]

    @cached_property
    def exact_posterior_llrs(self) -> Sequence[Decimal] | None:
        """The exact LLRs: empty if no codeword is possible, and None if k is too large to enumerate."""
        return compute_exact_llrs(self.code, self.llrs) if self.code.k <= MAX_ENUMERATED_BITS else None

    def build_graph_panel(self, click_label: str, has_messages: bool) -> GraphPanel:
        """Build the Tanner graph. A small code also has a node with the channel value above each bit."""
        n, m = self.code.n, len(self.code.checks)
        nodes = [
            GraphNode(x, "variable", format_symbol(x), None, ("bit", x), click_label)
            for x in _list_node_names("x", n)
        ]
        nodes += [
            GraphNode(c, "factor", format_symbol(c), None, ("check", c), "Show")
            for c in _list_node_names("c", m)
        ]
        edges = [GraphEdge(*edge) for edge in self.edges]
        if self.is_small:
            for index, (llr, bit) in enumerate(zip(self.llrs, self.hard_decisions, strict=True), 1):
                label = format_number(llr, 3) if has_messages else rf"\text{{{format_bit(bit)}}}"
                nodes.append(GraphNode(f"g{index}", "region", label, None, ("bit", f"x{index}"), click_label))
                edges.append(GraphEdge(f"g{index}", f"x{index}"))
        message_actions: dict[DirectedEdge, Action] = {}
        if has_messages and self.is_small:
            for edge in self.edges:
                message_actions |= {edge: ("send", *edge), edge.reverse: ("send", *edge.reverse)}
        return GraphPanel(
            nodes,
            edges,
            self._compute_positions(),
            f"Tanner graph with {n} bits, {m} checks and {len(self.edges)} edges",
            message_actions,
        )

    def _compute_positions(self) -> dict[str, complex]:
        n, m = self.code.n, len(self.code.checks)
        bits, checks = _list_node_names("x", n), _list_node_names("c", m)
        if self.is_small:
            width = 0.72 * max(n, m)
            rows = [(_list_node_names("g", n), 0.0), (bits, 0.66), (checks, 2.3)]
        else:  # the checks run through the middle, with half of the bits on each side
            width, rows, y = 0.52 * MAX_NODES_PER_ROW, [], 0.0
            bit_rows = _split_into_rows(bits, MAX_NODES_PER_ROW)
            upper_row_count = math.ceil(len(bit_rows) / 2)
            for band in (
                bit_rows[:upper_row_count],
                _split_into_rows(checks, MAX_NODES_PER_ROW),
                bit_rows[upper_row_count:],
            ):
                rows += [(row, y + 0.54 * index) for index, row in enumerate(band)]
                y += 0.54 * len(band) + 0.6
        return {
            name: complex((index + 0.5) * width / len(row), y)
            for row, y in rows
            for index, name in enumerate(row)
        }

    def build_matrix_panel(self, click_label: str, focused_node: str) -> GridPanel:
        """Build H above the received word. Each cell is linked to its bit, and a 1 opens its check."""
        bits, checks = _list_node_names("x", self.code.n), _list_node_names("c", len(self.code.checks))
        rows = [
            [
                _build_matrix_cell(check, bit, entry, focused_node)
                for bit, entry in zip(bits, row, strict=True)
            ]
            for check, row in zip(checks, self.code.matrix.tolist(), strict=True)
        ]
        word = [
            GridCell(
                f"{click_label} {bit}, received as {format_bit(value)}",
                format_bit(value),
                None,
                "near",
                ("bit", bit),
                bit,
            )
            for bit, value in zip(bits, self.hard_decisions, strict=True)
        ]
        return GridPanel(
            "$H$ and the received word",
            [*rows, word],
            cell_size=26,
            row_labels=[*(f"${format_symbol(check)}$" for check in checks), "$r$"],
            column_labels=[f"${format_symbol(bit)}$" for bit in bits],
        )

    def build_syndrome_panel(self, word: PartialWord) -> Panel:
        """Build the syndrome of `word` as one line, or as a grid for a long code."""
        syndrome = dict(
            zip(
                _list_node_names("c", len(self.code.checks)),
                compute_partial_syndrome(self.code, word),
                strict=True,
            )
        )
        if len(syndrome) <= MAX_SYNDROME_BITS_PER_ROW:
            entries = [
                EquationTerm(rf"\text{{{format_bit(value)}}}", name, bool(value))
                for name, value in syndrome.items()
            ]
            return EquationPanel([EquationTerm(r"\text{Syndrome:}\ "), *entries])
        descriptions = {0: "holds", 1: "fails", None: "has an unknown bit"}
        cells = [
            GridCell(
                f"{name} {descriptions[value]}", format_bit(value), None, "wrong" if value else "", None, name
            )
            for name, value in syndrome.items()
        ]
        value_counts = Counter(syndrome.values())
        counts = [
            f"{value_counts[value]} {adjective}"
            for value, adjective in ((1, "failing"), (None, "unknown"))
            if value_counts[value]
        ]
        rows = [
            cells[index : index + MAX_SYNDROME_BITS_PER_ROW]
            for index in range(0, len(cells), MAX_SYNDROME_BITS_PER_ROW)
        ]
        return GridPanel(f"Syndrome: {', '.join(counts) or 'zero'}", rows, cell_size=19)

    def get_unsatisfied_check_styles(self, word: PartialWord) -> dict[str, str]:
        """Return the overlay style of each check that `word` violates."""
        return {
            f"c{index}": "wrong"
            for index, value in enumerate(compute_partial_syndrome(self.code, word), 1)
            if value
        }

    def find_bit_errors(self, word: PartialWord) -> list[str]:
        """Return the names of the decided bits of `word` that differ from the transmitted word."""
        pairs = zip(word, self.transmitted_word or (), strict=False)
        return [
            f"x{index}"
            for index, (bit, transmitted_bit) in enumerate(pairs, 1)
            if bit not in (transmitted_bit, None)
        ]

    def build_neighborhood_overlay(self, node: str, styles: Mapping[str, str]) -> OverlayPanel:
        """Highlight `node`, its edges and its neighbors. The node styles in `styles` take precedence."""
        edges = [edge for edge in self.edges if node in edge]
        neighborhood = {name: "near" for edge in edges for name in edge} | ({node: "focus"} if node else {})
        return OverlayPanel(neighborhood | dict(styles), edges=edges)

    def build_beliefs_panel(self, llrs: Sequence[Decimal], is_final: bool) -> BeliefsPanel:
        """Build the table of the posterior `llrs`, marking each decision that is a bit error."""
        exact_llrs = self.exact_posterior_llrs
        bit_errors = set(self.find_bit_errors([decide_bit(llr) for llr in llrs]))
        rows = []
        for index, llr in enumerate(llrs):
            exact_llr = exact_llrs[index] if exact_llrs else None
            row = build_llr_belief_row(f"x{index + 1}", "01", llr, exact_llr, is_final)
            rows.append(row._replace(decision=f"✗ {row.decision}") if row.variable in bit_errors else row)
        help_text = "A bar is the probability of 0."
        if exact_llrs:
            help_text += " A tick marks the exact value."
        if bit_errors:
            help_text += " ✗ differs from the bit that was sent."
        warning = "No codeword agrees with the bits that arrived." if exact_llrs == () else ""
        return BeliefsPanel("llrs", rows, "" if exact_llrs is None else "Exact", help_text, warning)


def _list_node_names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{index + 1}" for index in range(count)]


def _split_into_rows(names: list[str], max_row_length: int) -> list[list[str]]:
    """Split `names` into the fewest rows, of about equal length."""
    row_count = math.ceil(len(names) / max_row_length)
    row_length = math.ceil(len(names) / row_count)
    return [names[start : start + row_length] for start in range(0, len(names), row_length)]


def _build_matrix_cell(check: str, bit: str, entry: int, focused_node: str) -> GridCell:
    if not entry:
        return GridCell(f"0: {bit} is not in {check}", "0", 0.0, "small", linked_node=bit)
    is_focused = focused_node in (bit, check)
    return GridCell(
        f"1: {bit} is in {check}", "1", 0.14, "focus" if is_focused else "given", ("check", check), bit
    )
