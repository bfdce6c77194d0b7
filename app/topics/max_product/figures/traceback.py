"""Max-product inward on a tree, recording back-pointers, and then the traceback from the root."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, override

from pydantic import Field

from ....common.errors import TooLargeError
from ....engine.bp.schedules import ScheduleResult
from ....engine.bp.traceback import BackPointers, Traceback, TracebackDecision, decide_states_independently
from ....exercises.context import EvaluationContext
from ....exercises.derivation_latex import format_assignment
from ....figures.base import (
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    State,
    build_state_select,
    update_state,
)
from ....figures.graph_panel import MessageArrow, build_factor_graph_panel
from ....figures.panels import (
    MAX_FACTOR_CELLS,
    Action,
    Control,
    NotePanel,
    Panel,
    TablePanel,
    TableRow,
)
from ....figures.stepper.discrete_formatter import DiscreteFormatter
from ....figures.stepper.replay import Replay
from ....markup.notation import format_number, format_symbol
from ....markup.settings import MAX_NAME_LENGTH, Name
from ..traceback_text import describe_decision, format_alternatives, format_tuple

MAX_TRACEBACK_NODES = 40
OPENING_NOTE = NotePanel(
    [
        "Messages go inward to the root (the double outline). Each time that a factor takes a max, "
        "it notes which states won. Press Step."
    ]
)


class TracebackState(State):
    """The student's choice of root, and of the state that wins a tie."""

    root: str | None = Field(None, max_length=MAX_NAME_LENGTH)
    ties: Literal["first", "last"] = "first"


class TracebackFigure(Figure[TracebackState]):
    """The inward max-product messages of a tree with their back-pointers, and then the traceback."""

    type: Literal["traceback-stepper"] = "traceback-stepper"
    model: Name
    """The model, from `models`. It must be a tree."""
    root: Name | None = None
    """The variable at which the inward pass ends. By default, the last."""

    @override
    def handle_action(
        self, context: EvaluationContext, state: TracebackState, step: int, action: Action
    ) -> ActionResult[TracebackState]:
        if action[:2] == ("set", "root"):  # a new root changes the messages
            step = 0
        return super().handle_action(context, state, step, action)

    @override
    def build_scene(self, context: EvaluationContext, state: TracebackState) -> Scene:
        model = context.get_model(self.model, "model")
        graph = model.graph
        if len(graph.neighbors) > MAX_TRACEBACK_NODES or any(
            factor.table.size > MAX_FACTOR_CELLS for factor in graph.factors.values()
        ):
            raise TooLargeError(
                f"A traceback is limited to {MAX_TRACEBACK_NODES} nodes, and {MAX_FACTOR_CELLS} entries in a "
                "table. Use a smaller model.",
                code="traceback-too-large",
                key_path=("model",),
            )
        traceback = Traceback(graph, state.root or self.root or list(graph.variables)[-1])
        decisions = traceback.compute_decisions(prefer_last=state.ties == "last")
        replay = Replay(
            ScheduleResult(traceback.trace, "open"),
            DiscreteFormatter(traceback.trace.algorithm, maximize=True),
            OPENING_NOTE,
            root=traceback.root,
        )
        step_count = replay.step_count + len(decisions)

        def build_frame(step: int) -> SceneFrame:
            if step <= replay.step_count:
                description, panels = _build_inward_panels(traceback, replay, step)
            else:
                description, panels = _build_traceback_panels(
                    traceback, replay, decisions[: step - replay.step_count]
                )
            closing_panels = [_build_closing_note(traceback, decisions)] if step == step_count else []
            return SceneFrame(f"Step {step} of {step_count}{description}", [*panels, *closing_panels])

        roots = {name: name for name in graph.variables}
        controls: list[Control] = [build_state_select("Root", "root", roots, traceback.root)]
        if _has_tie(decisions):
            tie_labels = {"first": "the first", "last": "the last"}
            controls.append(build_state_select("In a tie, take", "ties", tie_labels, state.ties))
        return Scene(
            main_panels=[build_factor_graph_panel(model)],
            controls=controls,
            step_count=step_count,
            build_frame=build_frame,
        )

    @override
    def export_model(self, context: EvaluationContext, state: TracebackState) -> ExportedModel:
        exported = super().export_model(context, state)
        return exported._replace(state=update_state(state, root=state.root or self.root))


def _has_tie(decisions: Sequence[TracebackDecision]) -> bool:
    return any(len(decision.options) > 1 for decision in decisions)


def _build_inward_panels(traceback: Traceback, replay: Replay, step: int) -> tuple[str, list[Panel]]:
    """Return the status suffix and the panels at a step of the inward pass."""
    messages = traceback.trace.get_messages_after(step)
    if not step:
        return "", [replay.build_overlay(messages, None), OPENING_NOTE]
    derivation = traceback.trace.explain_step(step)
    back_pointers = [pointers for pointers in traceback.back_pointers if pointers.edge in messages]
    return f", inward: {replay.format_message_at(step)}", [
        replay.build_overlay(messages, derivation),
        replay.build_derivation_panel(derivation),
        *_build_pointer_table(back_pointers, {}),
    ]


def _build_traceback_panels(
    traceback: Traceback, replay: Replay, decisions: Sequence[TracebackDecision]
) -> tuple[str, list[Panel]]:
    """Return the status suffix and the panels after `decisions`, with an arrow for each followed pointer."""
    latest, overlay = decisions[-1], replay.build_overlay(traceback.trace.latest, None)
    pointer_arrows = [
        MessageArrow(decision.edge.sender, name, "current" if decision is latest else "tint-0")
        for decision in decisions
        if decision.edge
        for name in decision.variables
    ]
    nodes = dict.fromkeys(latest.assignment, "near") | dict.fromkeys(latest.variables, "focus")
    followed_states = {
        decision.edge.sender: latest.assignment[decision.edge.recipient]
        for decision in decisions
        if decision.edge
    }
    latest_states = {name: latest.assignment[name] for name in latest.variables}
    return f", tracing back: ${format_assignment(latest_states)}$", [
        replace(overlay, nodes=nodes, arrows=[*overlay.arrows, *pointer_arrows]),
        NotePanel([describe_decision(traceback, latest)]),
        *_build_pointer_table(traceback.back_pointers, followed_states),
    ]


def _build_pointer_table(
    back_pointers: Sequence[BackPointers], followed_states: Mapping[str, str]
) -> list[TablePanel]:
    """Tabulate `back_pointers`, highlighting each factor's row for its state in `followed_states`."""
    rows = []
    for (factor, parent), variables, options_by_state in back_pointers:
        symbols = format_tuple([format_symbol(name) for name in variables])
        for state, options in options_by_state.items():
            prefix = f"${symbols} = {{}}$" if options else ""
            cells = [
                f"${format_symbol(factor)}$",
                f"${format_assignment({parent: state})}$",
                prefix + format_alternatives(options),
            ]
            rows.append(TableRow(cells, followed_states.get(factor) == state))
    return [TablePanel("Back-pointers", ["Factor", "If", "Then"], rows)] if rows else []


def _build_closing_note(traceback: Traceback, decisions: Sequence[TracebackDecision]) -> NotePanel:
    graph, independent_states = traceback.graph, decide_states_independently(traceback.trace)
    map_states = {name: decisions[-1].assignment[name] for name in graph.variables}
    max_weight = format_number(max(traceback.root_derivation.unnormalized_values))
    lines = [f"The weight at {_format_configuration(map_states)} is ${max_weight}$, and none is greater."]
    if _has_tie(decisions):
        lines.append(
            "There was a tie, so another configuration weighs as much. Break it the other way to see."
        )
    if independent_states != map_states and math.isfinite(graph.compute_weight(independent_states)):
        lines.append(
            "Each variable's own best state on the inward pass would have given "
            f"{_format_configuration(independent_states)}, "
            f"of weight ${format_number(graph.compute_weight(independent_states))}$."
        )
    return NotePanel(lines, "good", "Done.")


def _format_configuration(states: Mapping[str, str]) -> str:
    return ", ".join(f"${format_assignment({name: state})}$" for name, state in states.items())
