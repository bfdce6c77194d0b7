"""The answer key for a drawn factor graph, which is graded by its structure alone."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from math import comb
from typing import ClassVar, Literal, override

from .base import AnswerKey, GradingResult, GraphHighlights, Mistake, UnreadableAnswerError
from .selections import format_symbol_list

ScopeCounts = Counter[frozenset[str]]

MAX_DRAWN_FACTORS = 24


class GraphDrawingKey(AnswerKey):
    """The scopes of a graph's factors. Each form value is an edge, `row:variable`; a row is a factor."""

    template_name: ClassVar[str] = "graph"

    kind: Literal["graph"] = "graph"
    variables: tuple[str, ...]
    scopes: tuple[tuple[str, ...], ...]

    @property
    def max_factor_count(self) -> int:
        """The number of rows in the form: enough to split every factor into pairwise factors."""
        pairwise_count = sum(max(1, comb(len(scope), 2)) for scope in self.scopes)
        return min(MAX_DRAWN_FACTORS, 2 + pairwise_count)

    @override
    def get_correct_answer(self) -> list[str]:
        return [f"{row}:{variable}" for row, scope in enumerate(self.scopes) for variable in scope]

    def parse_factors(self, raw_answer: Sequence[str]) -> dict[str, frozenset[str]]:
        """Return the scope of each factor that the student drew, by its row."""
        valid_rows = {str(row) for row in range(self.max_factor_count)}
        scopes_by_row: dict[str, frozenset[str]] = {}
        for edge in raw_answer:
            row, _, variable = edge.partition(":")
            if variable not in self.variables or row not in valid_rows:
                raise UnreadableAnswerError(
                    "The variables have changed since this page was loaded. Draw again.", code="stale-answer"
                )
            scopes_by_row[row] = scopes_by_row.get(row, frozenset()) | {variable}
        if not scopes_by_row:
            raise UnreadableAnswerError(
                "Add a factor and join it to its variables first.", code="empty-answer"
            )
        return scopes_by_row

    @override
    def describe_answer(self, raw_answer: Sequence[str]) -> str:
        scopes = self.parse_factors(raw_answer).values()
        return "; ".join(f"a factor of {self._format_scope(scope)}" for scope in scopes)

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        scopes_by_row = self.parse_factors(raw_answer)
        drawn = Counter(scopes_by_row.values())
        expected = Counter(map(frozenset, self.scopes))
        extra, missing = drawn - expected, expected - drawn
        if not extra and not missing:
            return GradingResult(True)

        incorrect_rows = tuple(int(row) for row, scope in scopes_by_row.items() if scope in extra)
        highlights = GraphHighlights(tuple(sorted(set().union(*extra, *missing))))
        if mistake := self._diagnose_mistake(drawn, extra, missing):
            return GradingResult(False, mistake.id, mistake.feedback, incorrect_rows, highlights)
        scope = next(iter(extra))
        subject = "Fewer factors than you drew depend" if drawn[scope] > extra[scope] else "No factor depends"
        feedback = (
            f"{subject} on exactly {self._format_scope(scope)}. "
            "A square's edges are its function's arguments."
        )
        return GradingResult(False, None, feedback, incorrect_rows, highlights)

    def _diagnose_mistake(
        self, drawn: ScopeCounts, extra: ScopeCounts, missing: ScopeCounts
    ) -> Mistake | None:
        if extra:
            return self._find_split_factor(drawn, missing)
        if all(scope in drawn for scope in missing):
            return Mistake(
                id="drew-two-factors-as-one",
                feedback=f"More than one factor depends on {self._format_scope(next(iter(missing)))}. "
                "Each gets a square of its own.",
            )
        if all(len(scope) == 1 for scope in missing):
            return Mistake(
                id="left-out-a-local-factor",
                feedback="A factor of a single variable is a square too, with just one edge. "
                f"Look again at {self._format_scope(set().union(*missing))}.",
            )
        return Mistake(
            id="left-out-a-factor",
            feedback=f"Your squares are all right, but there are {drawn.total()} of them for "
            f"{len(self.scopes)} factors.",
        )

    def _find_split_factor(self, drawn: ScopeCounts, missing: ScopeCounts) -> Mistake | None:
        for scope in missing:
            if len(scope) > 2 and all(frozenset(pair) in drawn for pair in combinations(scope, 2)):
                return Mistake(
                    id="split-a-factor",
                    feedback=f"You joined {self._format_scope(scope)} in pairs. "
                    "One function of all of them is one square, with an edge to each.",
                )
        return None

    def _format_scope(self, scope: Collection[str]) -> str:
        return format_symbol_list(variable for variable in self.variables if variable in scope)
