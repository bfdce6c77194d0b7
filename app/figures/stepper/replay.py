"""The replay, which shows any message-passing run one step at a time."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...common.errors import InputError, require_known_name
from ...engine.bp.derivation import DecimalVector, Derivation
from ...engine.bp.schedules import ScheduleResult
from ...engine.bp.stepping import find_missing_inputs, find_ready_edges
from ...engine.graphs.discrete import BipartiteGraph, DirectedEdge, FactorGraph
from ...exercises.answer_keys.selections import format_list
from ...markup.notation import TINT_COUNT, format_symbol
from ..base import STALE_STATE_MESSAGE, SceneFrame
from ..graph_panel import MessageArrow, OverlayPanel
from ..panels import BeliefsPanel, DerivationPanel, NotePanel, Panel
from .formatter import BeliefProgress, MessageFormatter

MAX_LISTED_INPUTS = 8


@dataclass(frozen=True, eq=False)
class Replay[M = DecimalVector, G: BipartiteGraph = FactorGraph, D = Derivation]:
    """Builds the frames of a run. Step 0 is before the first message.

    Attributes:
        run: The recorded run.
        formatter: Presents the run's family of messages.
        opening_note: Shown at step 0.
        closing_note: Shown at the last step.
        root: The node to outline as the root.
        show_ready: Whether to draw the messages that are ready to send.
        always_show_exact: Whether to show an exact value before its belief is final.
        linked_nodes: For each sender, the other nodes that are highlighted with it.
    """

    run: ScheduleResult[M, G, D]
    formatter: MessageFormatter[M, G, D]
    opening_note: NotePanel
    closing_note: NotePanel | None = None
    root: str | None = None
    show_ready: bool = False
    always_show_exact: bool = True
    linked_nodes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    _text_cache: dict[M, str] = field(default_factory=dict, init=False)

    @property
    def step_count(self) -> int:
        """The number of messages in the run."""
        return len(self.run.trace.moves)

    def build_frame(
        self, step: int, derivation: D | None = None, missing_inputs: Sequence[DirectedEdge] = ()
    ) -> SceneFrame:
        """Build the frame after `step`: the overlay, the derivation, the beliefs, and any further panels.

        Args:
            step: The number of messages that have been sent.
            derivation: The derivation to show. By default, that of the latest message.
            missing_inputs: Unsent messages to highlight instead of the derivation's inputs.
        """
        messages = self.run.trace.get_messages_after(step)
        if not derivation and step:
            derivation = self.run.trace.explain_step(step)
        panels: list[Panel] = [
            self.build_overlay(messages, None if missing_inputs else derivation, missing_inputs),
            self.build_derivation_panel(derivation) if derivation else self.opening_note,
            self.build_beliefs_panel(messages, step),
        ]
        if self.closing_note and step == self.step_count:
            panels.append(self.closing_note)
        if derivation and not missing_inputs:
            panels += self.formatter.build_plot_panels(derivation, messages)
        return SceneFrame(self.format_status(step), panels)

    def build_clicked_frame(self, step: int, clicked: tuple[int, tuple[str, ...]] | None) -> SceneFrame:
        """Build the frame after `step`, explaining the belief or the message that was clicked at that step.

        Args:
            step: The number of messages that have been sent.
            clicked: The step of the click, and the name of a variable or the two ends of a message.
        """
        clicked_step, names = clicked or (None, ())
        if clicked_step != step:
            return self.build_frame(step)
        algorithm, messages = self.run.trace.algorithm, self.run.trace.get_messages_after(step)
        if len(names) != 2:
            variable = require_known_name("".join(names), algorithm.graph.variables, "variable")
            return self.build_frame(step, algorithm.explain_belief(messages, variable))
        edge = DirectedEdge(*names)
        if edge not in algorithm.directed_edges:
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        if missing_inputs := find_missing_inputs(algorithm, messages, edge):
            return self._build_not_ready_frame(step, edge, missing_inputs)
        return self.build_frame(step, algorithm.explain_message(messages, edge))

    def _build_not_ready_frame(
        self, step: int, edge: DirectedEdge, missing_inputs: Sequence[DirectedEdge]
    ) -> SceneFrame:
        format_name = self.formatter.format_name
        input_names = format_list(f"${format_name(other)}$" for other in missing_inputs[:MAX_LISTED_INPUTS])
        sentence = f"${format_name(edge)}$ still waits for {input_names}."
        rule = "A node can send along an edge once it has heard along all its other edges."
        note = NotePanel([sentence, rule], "warning", "Not ready.")
        overlay, _derivation, *other_panels = self.build_frame(step, missing_inputs=missing_inputs).panels
        return SceneFrame(
            f"{self._format_progress(step)}: not ready. {sentence}", [overlay, note, *other_panels]
        )

    def format_status(self, step: int) -> str:
        """Format the status line: the step, the iteration and the latest message."""
        progress = self._format_progress(step)
        return f"{progress}: {self.format_message_at(step)}" if step else progress

    def format_message_at(self, step: int) -> str:
        """Format the message of `step`, counted from 1, as LaTeX between dollar signs."""
        trace = self.run.trace
        return f"${self.formatter.format_latex(trace.moves[step - 1], trace.messages[step - 1])}$"

    def _format_progress(self, step: int) -> str:
        progress = f"Step {step}" if self.run.status == "open" else f"Step {step} of {self.step_count}"
        end_steps = self.run.iteration_end_steps
        if step and end_steps:
            progress += f", round {min(bisect_left(end_steps, step) + 1, len(end_steps))}"
        return progress

    def build_overlay(
        self,
        messages: Mapping[DirectedEdge, M],
        derivation: D | None,
        missing_inputs: Sequence[DirectedEdge] = (),
    ) -> OverlayPanel:
        """Build an arrow for each of `messages`, highlighting the inputs and the result of `derivation`."""
        is_iterative = bool(self.run.iteration_end_steps)
        ready_edges = [] if is_iterative else find_ready_edges(self.run.trace.algorithm, messages)
        styles_and_tags = dict.fromkeys(messages, ("sent", ""))
        if self.show_ready:
            styles_and_tags |= dict.fromkeys(ready_edges, ("ready", ""))
        styles_and_tags |= dict.fromkeys(missing_inputs, ("waiting", "?"))
        node_styles = {self.root: "root"} if self.root else {}
        focused_node = ""
        if derivation:
            for edge, tint in self.formatter.get_input_tints(derivation).items():
                styles_and_tags[edge] = (f"tint-{tint % TINT_COUNT}", str(tint + 1))
            result_nodes = self.formatter.get_result_nodes(derivation)
            focused_node = result_nodes[0]
            node_styles |= dict.fromkeys(self.linked_nodes.get(focused_node, ()), "near")
            node_styles[focused_node] = "focus"
            if len(result_nodes) == 2:
                styles_and_tags[DirectedEdge(*result_nodes)] = ("current", "")
        arrows = [
            MessageArrow(*edge, style, tag, self._format_cached_text(messages.get(edge)))
            for edge, (style, tag) in styles_and_tags.items()
        ]
        return OverlayPanel(node_styles, arrows, ready=ready_edges, follow=focused_node)

    def _format_cached_text(self, message: M | None) -> str:
        if not message:
            return ""
        text = self._text_cache.get(message)
        if text is None:
            text = self._text_cache[message] = self.formatter.format_text(message)
        return text

    def build_derivation_panel(self, derivation: D) -> DerivationPanel:
        """Build the panel of `derivation`, with a title that names its result."""
        symbols = [f"${format_symbol(name)}$" for name in self.formatter.get_result_nodes(derivation)]
        title = f"From {symbols[0]} to {symbols[1]}" if len(symbols) == 2 else f"The belief at {symbols[0]}"
        return self.formatter.build_derivation_panel(derivation, title)

    def build_beliefs_panel(self, messages: Mapping[DirectedEdge, M], step: int) -> BeliefsPanel:
        """Build the beliefs table for `messages`, the state after `step`."""
        is_last_step = step == self.step_count

        def is_final(variable: str) -> bool:
            if self.run.iteration_end_steps:
                return is_last_step and self.run.status == "converged"
            return self.run.trace.algorithm.has_all_messages(messages, variable)

        progress = BeliefProgress(is_final, is_last_step, self.always_show_exact)
        return self.formatter.build_beliefs_panel(messages, progress)
