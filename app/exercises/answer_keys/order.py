"""The answer key for an elimination order, which is graded by its largest table."""

import math
from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal, override

from ...engine.exact.ordering import iter_eliminations
from ...markup.notation import format_symbol
from .base import AnswerKey, GradingResult, GraphHighlights, UnreadableAnswerError
from .selections import SelectableItem, format_symbol_list, parse_selected_keys


class EliminationOrderKey(AnswerKey):
    """A permutation of the variables in which no step creates a table of more than `bound` entries.

    Attributes:
        sizes: The number of states of each variable.
        edges: The pairs of variables that share a factor.
        example: One correct order.
    """

    template_name: ClassVar[str] = "sequence"

    kind: Literal["elimination-order"] = "elimination-order"
    items: tuple[SelectableItem, ...]
    sizes: dict[str, int]
    edges: tuple[tuple[str, str], ...]
    bound: int
    example: tuple[str, ...]

    @property
    def answer_length(self) -> int:
        """The number of positions in the order."""
        return len(self.items)

    @override
    def get_correct_answer(self) -> list[str]:
        return list(self.example)

    @override
    def describe_answer(self, raw_answer: Sequence[str]) -> str:
        return ", then ".join(f"${format_symbol(variable)}$" for variable in raw_answer)

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        order = parse_selected_keys(raw_answer, self.items, "Put the variables in order first.")
        if len(set(order)) != self.answer_length or len(raw_answer) != self.answer_length:
            raise UnreadableAnswerError(
                f"Use each of the {self.answer_length} variables once.", code="incomplete-answer"
            )
        variables = list(self.sizes)
        scopes = [[variables.index(variable) for variable in edge] for edge in self.edges]
        order_indices = [variables.index(variable) for variable in order]
        steps = iter_eliminations(list(self.sizes.values()), scopes, order_indices)
        for position, (variable, (_, neighbor_indices)) in enumerate(zip(order, steps, strict=False)):
            neighbors = [variables[index] for index in sorted(neighbor_indices)]
            if self._count_entries([variable, *neighbors]) > self.bound:
                return self._diagnose_step(position, variable, neighbors)
        return GradingResult(True)

    def _count_entries(self, variables: Iterable[str]) -> int:
        return math.prod(self.sizes[variable] for variable in variables)

    def _diagnose_step(self, position: int, variable: str, neighbors: Sequence[str]) -> GradingResult:
        """Return the result for a step whose table exceeds `bound`."""
        entry_count = self._count_entries([variable, *neighbors])
        fill_in_neighbors = [
            neighbor
            for neighbor in neighbors
            if (variable, neighbor) not in self.edges and (neighbor, variable) not in self.edges
        ]
        mistake_id = "eliminated-a-hub-too-early"
        feedback = (
            f"When ${format_symbol(variable)}$ goes, its neighbours are {format_symbol_list(neighbors)}, "
            f"so its table has {entry_count} entries."
        )
        if fill_in_neighbors:
            feedback += f" Your earlier steps joined it to {format_symbol_list(fill_in_neighbors)}."
            if entry_count <= self.bound * self._count_entries(fill_in_neighbors):
                mistake_id = "ignored-earlier-fill-in"
        return GradingResult(False, mistake_id, feedback, (position,), GraphHighlights((variable,)))
