"""A figure in which the sparsity pattern of H sets the factor graph of y = Hx + w and its message costs."""

from typing import Annotated, Literal, Self, override

import numpy as np
from pydantic import Field, model_validator

from ....common.errors import InputError
from ....engine.graphs.discrete import Factor, FactorGraph
from ....engine.graphs.structure import count_loops, find_cycle
from ....exercises.context import EvaluationContext
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    State,
    build_state_select,
    update_state,
)
from ....figures.exported_models import export_linear_model
from ....figures.graph_panel import (
    GraphEdge,
    GraphPanel,
    OverlayPanel,
    build_graph_nodes,
    describe_factor_graph,
)
from ....figures.grid import GridCell, GridPanel
from ....figures.layout import compute_layered_layout
from ....figures.panels import Action, Button, NotePanel, TablePanel, TableRow
from ....markup.notation import format_plain_number

MAX_MATRIX_SIZE = 6
ALPHABET_LABELS = {"2": "2 (BPSK)", "4": "4 (QPSK)", "16": "16 (16-QAM)", "64": "64 (64-QAM)"}
DIAGONALS_BY_PATTERN = {
    "Diagonal": (0,),
    "Two taps": (0, 1),
    "Three taps": (0, 1, 2),
    "Dense": range(-MAX_MATRIX_SIZE, MAX_MATRIX_SIZE),
}

MatrixRow = Annotated[
    list[Annotated[float, Field(ge=-99, le=99)]], Field(min_length=1, max_length=MAX_MATRIX_SIZE)
]


class SparsityState(State):
    """The (row, column) indices of the nonzero entries, and the alphabet size. None keeps the setting."""

    entries: tuple[tuple[int, int], ...] | None = Field(None, max_length=MAX_MATRIX_SIZE**2)
    alphabet: Literal["2", "4", "16", "64"] | None = None


class SparsityFigure(Figure[SparsityState]):
    """The student switches entries of H on and off, and watches the graph and the cost of each factor."""

    type: Literal["sparsity"] = "sparsity"
    H: list[MatrixRow] = Field(min_length=1, max_length=MAX_MATRIX_SIZE)
    """The matrix to start from, as a list of rows, up to 6 by 6. A zero that is switched on becomes 1."""
    alphabet: int = 4
    """The number of values of a discrete symbol at the start: 2, 4, 16 or 64."""

    @model_validator(mode="after")
    def _validate_settings(self) -> Self:
        row_lengths = [len(row) for row in self.H]
        if len(set(row_lengths)) > 1:
            raise InputError(
                f"The rows of `H` must all have the same length, got lengths {row_lengths}.",
                code="ragged-matrix",
                key_path=("H",),
            )
        if str(self.alphabet) not in ALPHABET_LABELS:
            raise InputError(
                f"`alphabet` must be 2, 4, 16 or 64, got {self.alphabet}.",
                code="invalid-alphabet-size",
                key_path=("alphabet",),
            )
        return self

    def _get_nonzero_entries(self, state: SparsityState) -> set[tuple[int, int]]:
        cells = set(np.ndindex(np.shape(self.H)))
        if state.entries is None:
            return {(row, column) for row, column in cells if self.H[row][column]}
        if not cells.issuperset(state.entries):
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        return set(state.entries)

    @override
    def handle_action(
        self, context: EvaluationContext, state: SparsityState, step: int, action: Action
    ) -> ActionResult[SparsityState]:
        cells = {(str(row), str(column)): (row, column) for row, column in np.ndindex(np.shape(self.H))}
        match action:
            case ("switch", row_text, column_text) if (row_text, column_text) in cells:
                entries = sorted(self._get_nonzero_entries(state) ^ {cells[row_text, column_text]})
                return ActionResult(update_state(state, entries=entries), step)
            case ("pattern", name) if name in DIAGONALS_BY_PATTERN:
                entries = [
                    (row, column)
                    for row, column in cells.values()
                    if row - column in DIAGONALS_BY_PATTERN[name]
                ]
                return ActionResult(update_state(state, entries=entries), step)
            case ("restore",):
                return ActionResult(update_state(state, entries=None), step)
        return super().handle_action(context, state, step, action)

    @override
    def build_scene(self, context: EvaluationContext, state: SparsityState) -> Scene:
        entries = self._get_nonzero_entries(state)
        alphabet_size = int(state.alphabet or self.alphabet)
        graph = self._build_graph(entries)
        degrees = [len(factor.scope) for factor in graph.factors.values()]
        return Scene(
            controls=[
                build_state_select("Values of a symbol", "alphabet", ALPHABET_LABELS, alphabet_size),
                *(Button(name, ("pattern", name)) for name in DIAGONALS_BY_PATTERN),
            ],
            main_panels=[self._build_matrix_panel(entries), _build_graph_panel(graph)],
            detail_panels=[_build_cost_table(degrees, alphabet_size), _build_summary_note(graph)],
            extra_controls=[] if state.entries is None else [Button("Undo my changes", ("restore",))],
            help="Click an entry of H to switch it on or off.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: SparsityState) -> ExportedModel:
        matrix = np.zeros(np.shape(self.H))
        for row, column in self._get_nonzero_entries(state):
            matrix[row, column] = self.H[row][column] or 1
        nonzero_rows = matrix[matrix.any(axis=1)]
        if len(nonzero_rows) == 0:
            names = [f"x{column + 1}" for column in range(matrix.shape[1])]
            priors = {f"g{name[1:]}": {"gains": {name: 1}, "noise": 1} for name in names}
            return ExportedModel(
                {"kind": "gaussian", "variables": names, "factors": priors},
                "H is all zeros, so here the symbols have only standard Gaussian priors.",
            )
        omission = "; rows of zeros are left out" if len(nonzero_rows) < len(matrix) else ""
        return ExportedModel(
            export_linear_model(nonzero_rows, nonzero_rows.sum(axis=1), 1, 1),
            "The figure has only H, so here the priors and the noise are standard Gaussians, and y is what "
            f"symbols of 1 would give without noise{omission}.",
        )

    def _build_graph(self, entries: set[tuple[int, int]]) -> FactorGraph:
        """Return a graph with the topology of `entries`, and one state for each variable."""
        variables = [f"x{column + 1}" for column in range(len(self.H[0]))]
        factors = {}
        for row in range(len(self.H)):
            scope = [name for column, name in enumerate(variables) if (row, column) in entries]
            factors[f"f{row + 1}"] = Factor(scope, np.ones((1,) * len(scope)))
        return FactorGraph(dict.fromkeys(variables, "0"), factors)

    def _build_matrix_panel(self, entries: set[tuple[int, int]]) -> GridPanel:
        def build_cell(row: int, column: int) -> GridCell:
            is_nonzero = (row, column) in entries
            text = format_plain_number(self.H[row][column] or 1, 2) if is_nonzero else "0"
            aria_label = f"Row {row + 1}, column {column + 1}: {text}"
            action = ("switch", str(row), str(column))
            return GridCell(aria_label, text, None, "near" if is_nonzero else "", action, f"f{row + 1}")

        rows, columns = range(len(self.H)), range(len(self.H[0]))
        return GridPanel(
            "The matrix $H$",
            [[build_cell(row, column) for column in columns] for row in rows],
            cell_size=44,
            row_labels=[f"$f_{row + 1}$" for row in rows],
            column_labels=[f"$x_{column + 1}$" for column in columns],
        )


def _build_graph_panel(graph: FactorGraph) -> GraphPanel:
    """Draw `graph` in two layers, with one cycle highlighted if it has any."""
    cycle = find_cycle(graph)
    return GraphPanel(
        build_graph_nodes(graph),
        [GraphEdge(*edge) for edge in graph.edges],
        compute_layered_layout(list(graph.variables), list(graph.factors)),
        describe_factor_graph(graph),
        overlay=OverlayPanel(edges=list(zip(cycle, cycle[1:] + cycle[:1], strict=True))),
    )


def _build_cost_table(degrees: list[int], alphabet_size: int) -> TablePanel:
    """Count the terms in a message: one for each table entry if discrete, or each variable if Gaussian."""
    table_sizes = [alphabet_size**degree if degree else 0 for degree in degrees]
    rows = []
    for number, (degree, table_size) in enumerate(zip(degrees, table_sizes, strict=True), 1):
        discrete_cost = f"${alphabet_size}^{degree}$ = {table_size:,}" if degree else "0"
        rows.append(TableRow([f"$f_{number}$", discrete_cost, str(degree)]))
    footer = TableRow(["Total", f"{sum(table_sizes):,}", str(sum(degrees))])
    return TablePanel("Terms in one message", ["Factor", "Discrete", "Gaussian"], rows, [footer])


def _build_summary_note(graph: FactorGraph) -> NotePanel:
    loop_count = count_loops(graph)
    loops = f"{_format_count(loop_count, 'loop')}, with one cycle marked" if loop_count else "no loops"
    lines = [f"{_format_count(len(graph.edges), 'edge')} and {loops}."]
    if isolated_variables := [f"$x_{name[1:]}$" for name in graph.variables if not graph.neighbors[name]]:
        lines.append(f"No sample depends on {' or '.join(isolated_variables)}.")
    return NotePanel(lines, aria_live=True)


def _format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
