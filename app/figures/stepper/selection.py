"""The student's clicks on a run: messages sent out of order, and requests for a derivation."""

from pydantic import Field

from ...common.errors import InputError
from ...engine.bp.schedules import ScheduleResult
from ...engine.bp.stepping import MAX_MESSAGES, find_missing_inputs
from ...engine.graphs.discrete import DirectedEdge
from ..base import STALE_STATE_MESSAGE, ActionResult, State, update_state
from ..panels import Action


class MessageSelectionState(State):
    """The messages that the student chose, by zero-based step, and the latest click."""

    picks: dict[int, DirectedEdge] = Field(default_factory=dict, max_length=MAX_MESSAGES)
    clicked: tuple[int, tuple[str, ...]] | None = None  # a step, and the message or belief clicked at it


def handle_selection_action[S: MessageSelectionState](
    run: ScheduleResult, state: S, step: int, action: Action, allow_unready: bool = False
) -> ActionResult[S] | None:
    """Handle the actions `send`, `belief` and `reset`, and return None for any other.

    Unless `allow_unready` is set, as it is for an iterative schedule, `send` only explains a message
    that has been sent or that has missing inputs.
    """
    step = max(0, min(step, len(run.trace.moves)))
    match action:
        case ("send", sender, recipient):
            edge = DirectedEdge(sender, recipient)
            algorithm, messages = run.trace.algorithm, run.trace.get_messages_after(step)
            if edge not in algorithm.directed_edges:
                raise InputError(STALE_STATE_MESSAGE, code="stale-state")
            if not allow_unready and (edge in messages or find_missing_inputs(algorithm, messages, edge)):
                return ActionResult(update_state(state, clicked=(step, edge)), step)
            picks = {pick_step: pick for pick_step, pick in state.picks.items() if pick_step < step}
            return ActionResult(update_state(state, picks=picks | {step: edge}, clicked=None), step + 1)
        case ("belief", variable):
            return ActionResult(update_state(state, clicked=(step, (variable,))), step)
        case ("reset",):
            return ActionResult(update_state(state, picks={}, clicked=None), 0)
    return None
