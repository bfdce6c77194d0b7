"""The frames of the Tanner figure, for belief propagation and for peeling."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import override

from ....engine.bp.derivation import DecimalVector, Derivation
from ....engine.bp.stepping import MessageMap
from ....engine.graphs.discrete import DirectedEdge
from ....exercises import llr_latex
from ....exercises.answer_keys.selections import format_list
from ....figures.base import SceneFrame
from ....figures.graph_panel import OverlayPanel
from ....figures.panels import BeliefsPanel, DerivationPanel, NotePanel, Panel
from ....figures.stepper.discrete_formatter import DiscreteFormatter
from ....figures.stepper.formatter import BeliefProgress
from ....figures.stepper.llr_formatter import build_llr_derivation_panel
from ....figures.stepper.replay import Replay
from ....markup.notation import format_plain_number, format_symbol
from ....telecom.decoding import Decoding, PartialWord, decide_bit, is_codeword
from ....telecom.peeling import PeelingResult, find_solvable_checks, peel
from .tanner_panels import ReceivedCodeword, compute_erasure_llrs, format_bit

MAX_LISTED_NODES = 12
ERASURE_LLR_LABELS = {None: "0", 0: "+∞", 1: "−∞"}


class DecoderFormatter(DiscreteFormatter):
    """Shows the messages of an LDPC decoder, each of which is a vector that holds one LLR."""

    algorithm: Decoding

    def __init__(self, algorithm: Decoding, received: ReceivedCodeword) -> None:
        super().__init__(algorithm)
        self.received = received

    @override
    def format_name(self, edge: DirectedEdge) -> str:
        return llr_latex.format_llr_message_symbol(edge)

    @override
    def format_latex(self, edge: DirectedEdge, message: DecimalVector) -> str:
        return f"{self.format_name(edge)} = {llr_latex.format_llr(message[0])}"

    @override
    def format_text(self, message: DecimalVector) -> str:
        return format_plain_number(message[0])

    @override
    def build_derivation_panel(self, derivation: Derivation, title: str) -> DerivationPanel:
        return build_llr_derivation_panel(derivation, title)

    @override
    def build_beliefs_panel(self, messages: MessageMap, progress: BeliefProgress) -> BeliefsPanel:
        return self.received.build_beliefs_panel(self.algorithm.posteriors(messages), progress.is_last_step)


@dataclass(frozen=True, eq=False)
class DecoderView:
    """Adds the syndrome and the bit errors to the replay of a decoder."""

    replay: Replay
    algorithm: Decoding
    received: ReceivedCodeword

    @property
    def step_count(self) -> int:
        """The number of messages in the run."""
        return self.replay.step_count

    def build_frame(self, step: int, clicked_node: str, explains_belief: bool) -> SceneFrame:
        """Build the frame after `step`, showing the neighborhood or the belief of `clicked_node`."""
        received, messages = self.received, self.replay.run.trace.get_messages_after(step)
        word = [decide_bit(llr) for llr in self.algorithm.posteriors(messages)]
        derivation = None
        if clicked_node and explains_belief:
            derivation = self.algorithm.explain_belief(messages, clicked_node)
        status, (overlay, *panels) = self.replay.build_frame(step, derivation)
        assert isinstance(overlay, OverlayPanel)
        node_styles = received.get_unsatisfied_check_styles(word)
        node_styles |= dict.fromkeys(received.find_bit_errors(word), "wrong")
        arrows = [arrow for arrow in overlay.arrows if received.is_small or arrow.style != "sent"]
        if clicked_node and not explains_belief:
            overlay = replace(received.build_neighborhood_overlay(clicked_node, node_styles), arrows=arrows)
        else:
            overlay = replace(overlay, nodes=node_styles | dict(overlay.nodes), arrows=arrows)
        if not received.is_small:  # there are too many edges to follow, so the inactive nodes fade
            active_nodes = {*(arrow.sender, arrow.recipient) for arrow in arrows}
            faded = {name: "faded" for name in self.algorithm.incoming_edges if name not in active_nodes}
            overlay = replace(overlay, nodes=faded | dict(overlay.nodes))
        return SceneFrame(status, [overlay, received.build_syndrome_panel(word), *panels])


def build_decoding_result_note(
    received: ReceivedCodeword, word: PartialWord, iteration_count: int
) -> NotePanel:
    """Build the note that describes `word`, the decoder's final decisions."""
    prefix = f"After {iteration_count} {'round' if iteration_count == 1 else 'rounds'}"
    if not is_codeword(received.code, word):
        clauses = []
        if count := len(received.get_unsatisfied_check_styles(word)):
            clauses.append(f"{count} {'checks are' if count > 1 else 'check is'} failing")
        if count := word.count(None):
            clauses.append(f"{count} {'bits are' if count > 1 else 'bit is'} undecided")
        text = f"{prefix}, {format_list(clauses)}. The decoder knows that it has failed."
        return NotePanel([text], "warning", "No codeword.")
    if error_count := len(received.find_bit_errors(word)):
        text = f"{prefix} every check holds, yet {error_count} of the bits differ from those sent."
        return NotePanel([f"{text} The decoder cannot tell."], "warning", "The wrong codeword.")
    if received.transmitted_word:
        conclusion = "It is the one that was sent."
    else:
        conclusion = "That does not prove it the likeliest one."
    return NotePanel([f"{prefix} every check holds. {conclusion}"], "good", "A codeword.")


@dataclass(frozen=True, eq=False)
class PeelingView:
    """The frames of the peeling decoder, which recovers one erased bit in each step."""

    received: ReceivedCodeword

    @cached_property
    def peeling_result(self) -> PeelingResult:
        """The order in which the bits are recovered, and the remaining stopping set."""
        return peel(self.received.code, _find_erasures(self.received.hard_decisions))

    @property
    def step_count(self) -> int:
        """The number of recovered bits."""
        return len(self.peeling_result.steps)

    def compute_word_at_step(self, step: int) -> PartialWord:
        """Return the received word with the bits of the first `step` steps filled in."""
        word = list(self.received.hard_decisions)
        for check, bit in self.peeling_result.steps[:step]:
            word[bit] = sum(word[other] or 0 for other in self.received.code.checks[check]) % 2
        return word

    def build_frame(self, step: int, clicked_node: str) -> SceneFrame:
        """Build the frame after `step`, highlighting `clicked_node` or else the latest check."""
        received, word = self.received, self.compute_word_at_step(step)
        erasures = _find_erasures(word)
        node_styles = {f"x{bit + 1}": "wrong" for bit in erasures}
        node_styles |= received.get_unsatisfied_check_styles(word)
        status, lines, focused_node = f"Step {step} of {self.step_count}", [], clicked_node
        if step:
            check, bit = self.peeling_result.steps[step - 1]
            check_name, bit_symbol = _format_node_list("c", [check]), format_symbol(f"x{bit + 1}")
            status += f": {check_name} gives ${bit_symbol} = {word[bit]}$"
            lines.append(f"The only erased bit of {check_name} was ${bit_symbol}$. So")
            lines.append(f"${bit_symbol}$ {self._format_parity_sum(word, check, bit)}${{}} = {word[bit]}$.")
            focused_node = clicked_node or f"c{check + 1}"
        if solvable_checks := list(find_solvable_checks(received.code, erasures)):
            lines.append(
                f"Checks with exactly one erased bit now: {_format_node_list('c', solvable_checks)}."
            )
        panels: list[Panel] = [
            received.build_neighborhood_overlay(focused_node, node_styles),
            received.build_syndrome_panel(word),
        ]
        if lines:
            panels.append(NotePanel(lines))
        panels.append(self._build_beliefs_panel(word))
        if step == self.step_count:
            panels.append(self._build_closing_note(word))
        return SceneFrame(status, panels)

    def _format_parity_sum(self, word: PartialWord, check: int, bit: int) -> str:
        """Format the sum of the other bits of `check`, first by name and then by value."""
        others = [other for other in self.received.code.checks[check] if other != bit]
        if not others:
            return ""
        names = r" \oplus ".join(format_symbol(f"x{other + 1}") for other in others[:MAX_LISTED_NODES])
        values = r" \oplus ".join(str(word[other]) for other in others[:MAX_LISTED_NODES])
        ellipsis = r" \oplus \cdots" if len(others) > MAX_LISTED_NODES else ""
        return f"${{}} = {names}{ellipsis}$ ${{}} = {values}{ellipsis}$ "

    def _build_beliefs_panel(self, word: PartialWord) -> BeliefsPanel:
        """Build the beliefs table. Every LLR is 0 or infinite, so the exact column shows only a decision."""
        panel = self.received.build_beliefs_panel(compute_erasure_llrs(word), is_final=True)
        exact_llrs = self.received.exact_posterior_llrs
        rows = [
            row._replace(
                values=[ERASURE_LLR_LABELS[word[bit]]],
                exact=[format_bit(decide_bit(exact_llrs[bit]))] if exact_llrs else [],
            )
            for bit, row in enumerate(panel.rows)
        ]
        help_text = "A known bit has an infinite LLR."
        if exact_llrs:
            help_text += " The exact decision uses all the checks together."
        return replace(panel, rows=rows, help=help_text, clickable=False)

    def _build_closing_note(self, word: PartialWord) -> NotePanel:
        if self.received.get_unsatisfied_check_styles(word):
            text = "A check fails, so a bit that arrived is wrong. Peeling can only fill in erasures."
            return NotePanel([text], "warning", "A contradiction.")
        stopping_set = sorted(self.peeling_result.stopping_set)
        if not stopping_set:
            return NotePanel(["No bit is erased, and every check holds."], "good", "Done.")
        lines = [f"No check has exactly one of {_format_node_list('x', stopping_set)}, so peeling stops."]
        if exact_llrs := self.received.exact_posterior_llrs:
            if determined := [bit for bit in stopping_set if exact_llrs[bit]]:
                lines.append(
                    f"Taken together, the checks would still fix {_format_node_list('x', determined)}."
                )
            else:
                lines.append(
                    "No decoder could do more: each of these bits is 0 in one fitting codeword, "
                    "and 1 in another."
                )
        return NotePanel(lines, "warning", "A stopping set.")


def _find_erasures(word: PartialWord) -> list[int]:
    return [index for index, bit in enumerate(word) if bit is None]


def _format_node_list(prefix: str, indices: list[int]) -> str:
    """Format the nodes with the zero-based `indices`, as in "x1, x2 and 3 more"."""
    names = [f"${format_symbol(f'{prefix}{index + 1}')}$" for index in indices[:MAX_LISTED_NODES]]
    if len(indices) > MAX_LISTED_NODES:
        names.append(f"{len(indices) - MAX_LISTED_NODES} more")
    return format_list(names)
