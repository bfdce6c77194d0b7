"""Text that describes a traceback, shared by its figure and its exercise."""

from collections.abc import Sequence

from ...engine.bp.traceback import JointState, Traceback, TracebackDecision
from ...exercises.derivation_latex import format_assignment
from ...markup import notation
from ...markup.notation import format_symbol


def format_tuple(parts: Sequence[str]) -> str:
    """Format `parts` as a LaTeX tuple, without parentheses if there is only one."""
    return parts[0] if len(parts) == 1 else f"({','.join(parts)})"


def format_alternatives(options: Sequence[JointState]) -> str:
    """Format tied joint states as a list of alternatives."""
    return (
        " or ".join(f"${format_tuple([*map(notation.format_state, states)])}$" for states in options)
        or "none"
    )


def describe_decision(traceback: Traceback, decision: TracebackDecision) -> str:
    """Explain how `decision` follows from the root's belief or from a back-pointer, including ties."""
    assignment = format_assignment({name: decision.assignment[name] for name in decision.variables})
    if decision.edge:
        factor, parent = decision.edge
        condition = format_assignment({parent: decision.assignment[parent]})
        reason = f"At ${condition}$, the pointer of ${format_symbol(factor)}$ gives"
    else:
        product = notation.format_vector(traceback.root_derivation.unnormalized_values)
        reason = f"The product at the root is ${product}$, which is greatest at"
    if len(decision.options) == 1:
        return f"{reason} ${assignment}$."
    names = format_tuple([*map(format_symbol, decision.variables)])
    return (
        f"{reason} ${names} = {{}}${format_alternatives(decision.options)}. "
        f"It is a tie, so any will do: take ${assignment}$."
    )
