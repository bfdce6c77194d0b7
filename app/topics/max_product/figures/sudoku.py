"""The figure that prunes a 4×4 Sudoku by max-product and by arc consistency, side by side."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Annotated, Literal, override

from pydantic import AfterValidator, Field

from ....common.errors import InputError
from ....engine.bp.consistency import (
    DomainRevision,
    Domains,
    compute_belief_domains,
    get_initial_domains,
    iter_domain_revisions,
    update_factor_messages,
)
from ....engine.bp.propagation import BeliefPropagation
from ....engine.bp.stepping import MessageMap
from ....engine.bp.sudoku import (
    CELLS,
    DIGITS,
    ROWS,
    UNITS,
    HallSet,
    build_sudoku_graph,
    find_hall_sets,
    find_solutions,
)
from ....exercises.answer_keys.selections import format_list
from ....exercises.context import EvaluationContext
from ....figures.base import ActionResult, ExportedModel, Figure, Scene, SceneFrame, State, update_state
from ....figures.grid import GridCell, GridPanel
from ....figures.panels import Action, Button, NotePanel, Panel, TablePanel, TableRow
from ....markup.notation import format_symbol, format_vector

EMPTY_CELL = "."
CELL_SYMBOLS = EMPTY_CELL + "".join(DIGITS)  # the order in which clicks change a cell
DIGIT_WIDTH_SPACE = "\u2007"  # as wide as a digit, and a line never breaks at it
OPENING_TEXT = (
    "A clue leaves its cell one candidate, and every other cell has four. At each step, one row, column "
    "or box strikes out what it cannot use. Press Step."
)


def _parse_puzzle(text: str) -> str:
    symbols = "".join(text.split())
    if len(symbols) != len(CELLS) or not set(symbols) <= set(CELL_SYMBOLS):
        raise InputError(
            "A puzzle has four rows of four cells. "
            "Write each as a digit from 1 to 4, or a dot if it is empty.",
            code="invalid-puzzle",
        )
    return symbols


def _extract_clues(puzzle: str) -> dict[str, str]:
    return {cell: symbol for cell, symbol in zip(CELLS, puzzle, strict=True) if symbol != EMPTY_CELL}


class SudokuState(State):
    """The edited puzzle, row by row. None selects the author's puzzle."""

    puzzle: str | None = Field(None, pattern=r"^[.1-4]{16}$")


class SudokuFigure(Figure[SudokuState]):
    """Max-product and generalized arc consistency on a 4×4 Sudoku, one constraint at a time."""

    type: Literal["sudoku"] = "sudoku"
    puzzle: Annotated[str, AfterValidator(_parse_puzzle)]
    """The 16 cells, row by row: a digit from 1 to 4, or a dot. Spaces and line breaks are ignored."""

    @override
    def handle_action(
        self, context: EvaluationContext, state: SudokuState, step: int, action: Action
    ) -> ActionResult[SudokuState]:
        symbols = list(state.puzzle or self.puzzle)
        match action:
            case ("clue", cell) if cell in CELLS:
                index = CELLS.index(cell)
                symbols[index] = CELL_SYMBOLS[(CELL_SYMBOLS.index(symbols[index]) + 1) % len(CELL_SYMBOLS)]
            case ("clear",):
                symbols = [EMPTY_CELL] * len(CELLS)
            case ("restore",):
                symbols = list(self.puzzle)
            case _:
                return super().handle_action(context, state, step, action)
        puzzle = "".join(symbols)
        return ActionResult(update_state(state, puzzle=None if puzzle == self.puzzle else puzzle), 0)

    @override
    def build_scene(self, context: EvaluationContext, state: SudokuState) -> Scene:
        replay = _get_cached_replay(state.puzzle or self.puzzle)
        controls = [Button("Clear the grid", ("clear",))]
        if state.puzzle:
            controls.append(Button("Undo my changes", ("restore",)))
        return Scene(
            main_panels=[],
            extra_controls=controls,
            step_count=len(replay.revisions),
            build_frame=replay.build_frame,
            help=(
                "Click a cell to change its clue: 1, 2, 3, 4 and then none. Clues are bold, and × marks a "
                "candidate just struck out. A constraint with nothing to strike out is passed over."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: SudokuState) -> ExportedModel:
        clues = _extract_clues(state.puzzle or self.puzzle)
        model = {
            "variables": {cell: list(DIGITS) for cell in CELLS},
            "factors": {
                name: {"over": list(cells), "kind": "all-different"} for name, cells in UNITS.items()
            },
        }
        positions = {cell: [3 * x, 3 * y] for y, row in enumerate(ROWS) for x, cell in enumerate(row)}
        return ExportedModel(model | ({"observed": clues} if clues else {}) | {"positions": positions})


class SudokuReplay:
    """Both methods on one puzzle. Max-product updates the constraints in arc consistency's order."""

    def __init__(self, puzzle: str) -> None:
        self.clues = _extract_clues(puzzle)
        self.algorithm = BeliefPropagation(build_sudoku_graph(self.clues), maximize=True)
        self.domain_history = [get_initial_domains(self.algorithm.graph)]
        self.revisions: list[DomainRevision] = []
        for revision in iter_domain_revisions(self.algorithm.graph, self.domain_history[0]):
            self.revisions.append(revision)
            self.domain_history.append(revision.domains)
            if not all(revision.domains.values()):
                break

    @cached_property
    def message_history(self) -> list[MessageMap]:
        """The messages before the first revision, and after each one."""
        history: list[MessageMap] = [{}]
        for revision in self.revisions:
            history.append(update_factor_messages(self.algorithm, history[-1], revision.factor))
        return history

    def build_frame(self, step: int) -> SceneFrame:
        """Build the frame after `step` revisions."""
        status, previous_step = f"Step {step} of {len(self.revisions)}", max(0, step - 1)
        unit = self.revisions[previous_step].factor if step else ""
        before, after = (
            compute_belief_domains(self.algorithm, self.message_history[k] if k else {})
            for k in (previous_step, step)
        )
        panels: list[Panel] = [
            self._build_grid("Max-product", before, after, unit),
            self._build_grid(
                "Arc consistency", self.domain_history[previous_step], self.domain_history[step], unit
            ),
        ]
        if step:
            removed = sum(len(before[cell]) - len(after[cell]) for cell in CELLS)
            status += f": {unit} strikes out {removed} candidate{'s' if removed > 1 else ''}"
            hall_sets = find_hall_sets(
                {cell: self.domain_history[previous_step][cell] for cell in UNITS[unit]}
            )
            panels += [
                NotePanel([_describe_hall_set(hall_set, unit) for hall_set in hall_sets]),
                self._build_message_table(step, unit),
            ]
        if step == len(self.revisions):
            panels.append(self._build_outcome_note())
        elif not step:
            panels.append(NotePanel([OPENING_TEXT]))
        return SceneFrame(status, panels)

    def _build_grid(self, caption: str, before: Domains, after: Domains, unit: str) -> GridPanel:
        rows = [[self._build_cell(cell, before[cell], after[cell], unit) for cell in row] for row in ROWS]
        return GridPanel(caption, rows, scale="signed", cell_size=36, block_size=2)

    def _build_cell(self, cell: str, before: tuple[str, ...], after: tuple[str, ...], unit: str) -> GridCell:
        removed = [digit for digit in before if digit not in after]
        is_in_unit = cell in UNITS.get(unit, ())
        row, column = divmod(CELLS.index(cell), len(ROWS))
        aria_label = f"Row {row + 1}, column {column + 1}: "
        if cell in self.clues and not removed:
            aria_label += "clue "
        if len(after) > 1:
            aria_label += "candidates "
        aria_label += ", ".join(after) or "no candidate"
        if removed:
            aria_label += f"; {format_list(removed)} struck out"
        elif is_in_unit:
            aria_label += f"; in {unit}"
        grid_cell = GridCell(aria_label, intensity=0.14 if is_in_unit else None, action=("clue", cell))
        if len(before) == len(after) == 1:
            return grid_cell._replace(text=after[0], style="given" if cell in self.clues else "")
        a, b, c, d = (
            digit if digit in after else "×" if digit in removed else DIGIT_WIDTH_SPACE for digit in DIGITS
        )
        return grid_cell._replace(text=f"{a}{DIGIT_WIDTH_SPACE}{b} {c}{DIGIT_WIDTH_SPACE}{d}", style="small")

    def _build_message_table(self, step: int, unit: str) -> TablePanel:
        messages = self.message_history[step]
        before, after = self.domain_history[step - 1], self.domain_history[step]
        rows = [
            TableRow(
                [
                    f"${format_symbol(edge.sender)}$",
                    f"${format_vector(messages[edge])}$",
                    f"${format_vector(messages[edge.reverse])}$",
                ],
                before[edge.sender] != after[edge.sender],
            )
            for edge in self.algorithm.incoming_edges[unit]
        ]
        return TablePanel(f"Messages at {unit}", ["Cell", "It sends", "It receives"], rows)

    def _build_outcome_note(self) -> NotePanel:
        domains = self.domain_history[-1]
        if not all(domains.values()):
            return NotePanel(
                ["A cell has no candidate left, so no grid fits these clues."], "warning", "Contradiction."
            )
        if all(len(digits) == 1 for digits in domains.values()):
            text = "Every cell has one candidate and every constraint holds, so this is the only solution."
            return NotePanel([text], "good", "Solved.")
        undecided_count = sum(len(digits) > 1 for digits in domains.values())
        text = f"No constraint can strike out any more, and {undecided_count} cells still have a choice."
        return NotePanel([text, _describe_solutions(domains, self.clues)], "warning", "Stuck.")


_get_cached_replay = lru_cache(maxsize=32)(SudokuReplay)


def _describe_solutions(domains: Domains, clues: Mapping[str, str]) -> str:
    """Describe the result of an exhaustive search, which pruning alone cannot determine."""
    if not (solutions := find_solutions(clues)):
        return "A search of all the full grids finds no solution. No single constraint can see that."
    summary = (
        f"A search of all the full grids finds {len(solutions)} solution{'s' if len(solutions) > 1 else ''}"
    )
    unused = [
        (cell, digit)
        for cell in CELLS
        for digit in domains[cell]
        if all(solution[cell] != digit for solution in solutions)
    ]
    if not unused:
        return f"{summary}, and every candidate is in one of them."
    unused_text = format_list(f"${format_symbol(cell)} = {digit}$" for cell, digit in unused)
    return f"{summary}. None of them uses {unused_text}, but no single constraint can see that."


def _describe_hall_set(hall_set: HallSet, unit: str) -> str:
    cells = format_list(f"${format_symbol(cell)}$" for cell in hall_set.variables)
    digits = format_list(hall_set.states)
    if hall_set.is_contradiction:
        digits_text = f"the digit{'s' if len(hall_set.states) > 1 else ''} {digits}"
        return f"{cells} must differ, but have only {digits_text} between them. So {unit} cannot be filled."
    cause = (
        f"{cells} need {digits} between them" if len(hall_set.variables) > 1 else f"{cells} must be {digits}"
    )
    return f"{cause}, so {format_list(_describe_pruned_values(hall_set))}."


def _describe_pruned_values(hall_set: HallSet) -> Iterator[str]:
    for removed in dict.fromkeys(hall_set.removed_states.values()):
        cells = [
            f"${format_symbol(cell)}$"
            for cell, digits in hall_set.removed_states.items()
            if digits == removed
        ]
        yield f"{format_list(cells)} {'loses' if len(cells) == 1 else 'lose'} {format_list(removed)}"
