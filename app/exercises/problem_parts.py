"""The parts that vector, LLR and Gaussian message problems share."""

from collections.abc import Container, Iterable, Sequence

from ..engine.bp.derivation import Operand
from ..engine.graphs.discrete import DirectedEdge
from ..models.model import Model
from .answer_keys.base import GraphHighlights
from .base import Hint, ProblemInputs

IDEA_HINT_TITLE = "The idea"
RULE_HINT_TITLE = "The rule"
SUBSTITUTION_HINT_TITLE = "With the numbers in"


def build_hint_sequence(
    idea: str, rule_formulas: Iterable[str], substitution: str | None
) -> tuple[Hint, ...]:
    """Return the standard hints, from the least specific to the most specific.

    Args:
        idea: Markdown that explains the rule.
        rule_formulas: The rule as LaTeX. Each formula is displayed on its own line.
        substitution: Markdown for the rule with the numbers substituted, or None to omit that hint.
    """
    rule = "\n\n".join(f"$${formula}$$" for formula in rule_formulas)
    hints = (Hint(IDEA_HINT_TITLE, idea), Hint(RULE_HINT_TITLE, rule))
    return hints if substitution is None else (*hints, Hint(SUBSTITUTION_HINT_TITLE, substitution))


def list_given_edges(
    incoming_edges: Iterable[DirectedEdge], messages: Container[DirectedEdge], target: DirectedEdge | None
) -> list[DirectedEdge]:
    """List the incoming edges whose messages a problem displays.

    These are the inputs of `target`, and its reverse as a distractor if that is in `messages`.
    `target` is None for a belief, which uses every edge.
    """
    return [edge for edge in incoming_edges if target is None or edge != target.reverse or edge in messages]


def build_message_inputs(
    model: Model,
    target: DirectedEdge | str,
    given_edges: Iterable[DirectedEdge],
    operands: Sequence[Operand] = (),
) -> ProblemInputs:
    """Return the display for computing `target`: a message, or the variable of a belief."""
    if isinstance(target, str):
        target_highlights = GraphHighlights(nodes=(target,))
    else:
        target_highlights = GraphHighlights(directed_edges=(target,))
    sent_highlights = GraphHighlights(directed_edges=tuple(given_edges))
    return ProblemInputs(model, tuple(operands), target_highlights, sent_highlights)
