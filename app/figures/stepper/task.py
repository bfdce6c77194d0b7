"""The "I compute" task: one message that the student computes, with help that fades."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

from pydantic import Field

from ...engine.bp.stepping import Trace
from ...engine.graphs.discrete import DirectedEdge
from ...exercises.answer_keys.base import GradingResult, GraphHighlights
from ...exercises.base import Problem
from ...models.model import Model
from ..base import GradedAttempt, State, update_state
from ..graph_panel import MessageArrow, OverlayPanel
from ..panels import Panel
from ..problem_panels import build_problem_input_panels
from .formatter import (
    HINT_LEVEL_NONE,
    HINT_LEVEL_PARTIAL,
    HINT_LEVEL_RULE,
    HINT_LEVEL_SOLUTION,
    MessageFormatter,
)
from .replay import Replay

HINT_LEVEL_LABELS = ("On your own", "With the rule", "The first entry is done for you", "A worked one")
# By the number of earlier messages of the same kind. Later messages start with no help.
INITIAL_HINT_LEVELS = {0: HINT_LEVEL_SOLUTION, 1: HINT_LEVEL_PARTIAL}


class MessageTaskState(State):
    """The requested message, the last incorrect answer, and the number of hints requested."""

    move: DirectedEdge
    typed: tuple[str, ...] = ()
    hints: int = Field(0, ge=0, le=HINT_LEVEL_SOLUTION)


@dataclass(frozen=True)
class MessageTaskPanel(Panel):
    """The form of a task."""

    template: ClassVar[str] = "task"

    problem: Problem
    input_panels: Sequence[Panel]
    hint_markdown: str
    raw_answer: Sequence[str]
    grading_result: GradingResult | None
    shows_solution: bool
    hint_level_label: str


@dataclass(frozen=True)
class MessageTask:
    """Asks for the message that follows `trace`, in the message family of `formatter`."""

    model: Model
    formatter: MessageFormatter[Any, Any, Any]
    trace: Trace[Any, Any, Any]
    state: MessageTaskState

    @cached_property
    def directed_edge(self) -> DirectedEdge:
        """The validated edge of the requested message."""
        edge: DirectedEdge = self.trace.algorithm.graph.get_directed_edge(*self.state.move)
        return edge

    @cached_property
    def derivation(self) -> Any:
        """The derivation of the requested message."""
        return self.trace.algorithm.explain_message(self.trace.latest, self.directed_edge)

    @cached_property
    def problem(self) -> Problem:
        """The prompt and the answer key."""
        return self.formatter.build_problem(self.model, self.trace.latest, self.directed_edge)

    @cached_property
    def hint_level(self) -> int:
        """The current level: the initial one for this kind of message, plus the hints requested."""
        if not self.formatter.is_answerable(self.problem, self.derivation):
            return HINT_LEVEL_SOLUTION
        kind = self._classify_message(self.directed_edge)
        earlier_count = sum(self._classify_message(edge) == kind for edge in self.trace.moves)
        initial_level = INITIAL_HINT_LEVELS.get(earlier_count, HINT_LEVEL_NONE)
        return min(HINT_LEVEL_SOLUTION, initial_level + self.state.hints)

    def _classify_message(self, edge: DirectedEdge) -> Literal["leaf", "variable", "factor"]:
        algorithm = self.trace.algorithm
        if not algorithm.get_input_edges(edge):
            return "leaf"
        return "variable" if edge.sender in algorithm.graph.variables else "factor"

    def handle_answer(
        self, verb: str, raw_answer: Sequence[str]
    ) -> tuple[MessageTaskState | None, GradedAttempt | None]:
        """Handle the action `hint` or `check`.

        Returns:
            The task's next state, or None if it is complete; and the attempt to record, if any.
        """
        if verb == "hint":
            return update_state(self.state, hints=min(HINT_LEVEL_SOLUTION, self.state.hints + 1)), None
        if self.hint_level == HINT_LEVEL_SOLUTION and not raw_answer:
            return None, None
        result = self.problem.answer_key.grade_answer(raw_answer)
        attempt = GradedAttempt(self.problem, raw_answer, result, self.hint_level)
        return None if result.correct else update_state(self.state, typed=raw_answer), attempt

    def build_panels(self, replay: Replay[Any, Any, Any]) -> list[Panel]:
        """Build the overlay and the form."""
        raw_answer = self.state.typed
        result = self.problem.answer_key.grade_answer(raw_answer) if raw_answer else None
        hint = self.formatter.build_hint(self.problem, self.derivation, self.hint_level)
        form = MessageTaskPanel(
            problem=self.problem,
            input_panels=build_problem_input_panels(self.problem),
            hint_markdown="\n\n".join(hint.paragraphs),
            raw_answer=raw_answer or hint.prefilled_answer,
            grading_result=result,
            shows_solution=self.hint_level == HINT_LEVEL_SOLUTION,
            hint_level_label=hint.label or HINT_LEVEL_LABELS[self.hint_level],
        )
        return [self._build_overlay(replay, result.highlights if result else GraphHighlights()), form]

    def _build_overlay(self, replay: Replay[Any, Any, Any], feedback: GraphHighlights) -> OverlayPanel:
        derivation = self.derivation if self.hint_level >= HINT_LEVEL_RULE else None
        overlay = replay.build_overlay(self.trace.latest, derivation)
        task_arrows = {self.directed_edge: MessageArrow(*self.directed_edge, "current", "?")}
        if self.formatter.highlights_feedback_edges:
            task_arrows |= {edge: MessageArrow(*edge, "waiting", "!") for edge in feedback.directed_edges}
        arrows = [arrow for arrow in overlay.arrows if (arrow.sender, arrow.recipient) not in task_arrows]
        return replace(
            overlay, nodes=dict.fromkeys(feedback.nodes, "wrong"), arrows=[*arrows, *task_arrows.values()]
        )
