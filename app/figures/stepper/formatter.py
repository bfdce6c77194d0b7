"""The interface through which a message family plugs into the replay and the "I compute" task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from ...engine.bp.stepping import MessagePassingAlgorithm
from ...engine.graphs.discrete import BipartiteGraph, DirectedEdge
from ...exercises.base import Problem
from ...markup import notation
from ...models.model import Model
from ..panels import BeliefsPanel, DerivationPanel, Panel

HINT_LEVEL_NONE, HINT_LEVEL_RULE, HINT_LEVEL_PARTIAL, HINT_LEVEL_SOLUTION = range(4)


class BeliefProgress(NamedTuple):
    """How far a run has progressed at the displayed step."""

    is_final: Callable[[str], bool]  # whether a variable's belief can no longer change
    is_last_step: bool
    always_show_exact: bool

    def shows_exact(self, variable: str) -> bool:
        """Return whether the exact value of `variable` is shown beside its belief."""
        return self.always_show_exact or self.is_final(variable)


class TaskHint(NamedTuple):
    """The help that a task gives at one hint level."""

    paragraphs: Sequence[str]  # Markdown
    prefilled_answer: Sequence[str] = ()
    label: str = ""  # replaces the hint level's default label


class MessageFormatter[M, G: BipartiteGraph, D](ABC):
    """Presents one family of messages. M, G and D are its message, graph and derivation types."""

    # Whether a task marks the messages that its feedback refers to.
    highlights_feedback_edges: ClassVar[bool] = True

    def __init__(self, algorithm: MessagePassingAlgorithm[M, G, D]) -> None:
        self.algorithm = algorithm

    def format_name(self, edge: DirectedEdge) -> str:
        """Format the symbol of the message on `edge` as LaTeX."""
        return notation.format_message_symbol(edge)

    @abstractmethod
    def format_latex(self, edge: DirectedEdge, message: M) -> str:
        """Format the symbol of `message` as LaTeX, with its value if that is short enough."""

    @abstractmethod
    def format_text(self, message: M) -> str:
        """Format the value of `message` as plain text."""

    @abstractmethod
    def get_result_nodes(self, derivation: D) -> tuple[str, ...]:
        """Return the sender and the recipient of the derived message, or the derived belief's node."""

    @abstractmethod
    def get_input_tints(self, derivation: D) -> Mapping[DirectedEdge, int]:
        """Return the color index of each message that `derivation` reads."""

    @abstractmethod
    def build_derivation_panel(self, derivation: D, title: str) -> DerivationPanel:
        """Build the panel that shows the arithmetic of `derivation`."""

    def build_plot_panels(self, derivation: D, messages: Mapping[DirectedEdge, M]) -> Sequence[Panel]:
        """Build any plots that illustrate `derivation`."""
        return ()

    @abstractmethod
    def build_beliefs_panel(
        self, messages: Mapping[DirectedEdge, M], progress: BeliefProgress
    ) -> BeliefsPanel:
        """Build the table of the beliefs that follow from `messages`."""

    @abstractmethod
    def build_problem(self, model: Model, messages: Mapping[DirectedEdge, M], edge: DirectedEdge) -> Problem:
        """Build the problem that asks for the message on `edge`."""

    def is_answerable(self, problem: Problem, derivation: D) -> bool:
        """Return whether the answer can be typed. If it cannot, the task shows the solution."""
        return True

    @abstractmethod
    def build_hint(self, problem: Problem, derivation: D, hint_level: int) -> TaskHint:
        """Build the help for `problem` at one of the `HINT_LEVEL_*` levels."""
