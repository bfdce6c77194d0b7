"""The figure that lists the joint table of a small model, and sums its rows to Z or to a marginal."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple, override

from ....common.errors import ImpossibleEvidenceError, TooLargeError, require_known_name
from ....engine.graphs.discrete import FactorGraph
from ....exercises.context import EvaluationContext
from ....exercises.derivation_latex import ZERO_WIDTH_SPACE, format_assignment
from ....figures.base import ExportedModel, Figure, Scene, State, build_state_select
from ....figures.panels import NotePanel, TablePanel, TableRow
from ....markup.notation import format_number, format_plain_number, format_state, format_symbol
from ....markup.settings import Name

MAX_JOINT_ROWS = 64
MAX_TOTAL_WEIGHT = 1e300

Assignment = Mapping[str, str]


class JointTableState(State):
    """The index of the event whose rows are summed. Event 0 includes every row."""

    event: int = 0


class _Configuration(NamedTuple):
    assignment: Assignment
    factor_values: list[float]
    weight: float

    def matches_event(self, event: Assignment) -> bool:
        return event.items() <= self.assignment.items()


class JointFigure(Figure[JointTableState]):
    """Every configuration with its factors' values and its weight. The student picks which rows to add."""

    type: Literal["joint"] = "joint"
    model: Name
    """The model, from `models`. It may have 64 configurations at most."""

    @override
    def build_scene(self, context: EvaluationContext, state: JointTableState) -> Scene:
        graph = context.get_model(self.model, "model").graph
        configurations = _enumerate_configurations(graph)
        events = _list_selectable_events(graph)
        options = {str(index): _format_event(event) for index, event in enumerate(events)}
        require_known_name(str(state.event), options, "choice")
        event = events[state.event]
        z = math.fsum(configuration.weight for configuration in configurations)
        if not z:
            raise ImpossibleEvidenceError
        return Scene(
            controls=[build_state_select("Add up", "event", options, state.event)],
            main_panels=[_build_table_panel(graph, configurations, event, z)],
            detail_panels=[_build_sum_panel(graph, configurations, event, z)],
        )

    @override
    def export_model(self, context: EvaluationContext, state: JointTableState) -> ExportedModel:
        return super().export_model(context, state)._replace(state=state)


def _enumerate_configurations(graph: FactorGraph) -> list[_Configuration]:
    """List the configurations that agree with the evidence."""
    domains = {
        name: (graph.evidence[name],) if name in graph.evidence else states
        for name, states in graph.variables.items()
    }
    if math.prod(map(len, domains.values())) > MAX_JOINT_ROWS:
        raise TooLargeError(
            f"A joint table is limited to {MAX_JOINT_ROWS} rows. Use a smaller model.",
            code="too-many-configurations",
            key_path=("model",),
        )
    configurations = []
    for states in product(*domains.values()):
        assignment = dict(zip(domains, states, strict=True))
        factor_values = [
            factor.table[tuple(graph.get_state_index(name, assignment[name]) for name in factor.scope)]
            for factor in graph.factors.values()
        ]
        configurations.append(_Configuration(assignment, factor_values, graph.compute_weight(assignment)))
    if (
        not sum(configuration.weight for configuration in configurations) < MAX_TOTAL_WEIGHT
    ):  # also rejects NaN
        raise TooLargeError(
            "These weights are too large to add. Scale a table down.",
            code="weight-overflow",
            key_path=("model",),
        )
    return configurations


def _list_selectable_events(graph: FactorGraph) -> list[Assignment]:
    """List the empty assignment, followed by each state of each unobserved variable."""
    events: list[Assignment] = [{}]
    for name, states in graph.variables.items():
        if name not in graph.evidence:
            events += [{name: state} for state in states]
    return events


def _format_event(event: Assignment) -> str:
    return ", ".join(f"{name} = {state}" for name, state in event.items()) or "every row"


def _build_table_panel(
    graph: FactorGraph, configurations: Sequence[_Configuration], event: Assignment, z: float
) -> TablePanel:
    caption = "Every configuration"
    if graph.evidence:
        caption += f" with ${format_assignment(graph.evidence)}$"
    rows = [
        TableRow(
            [
                *(f"${format_state(state)}$" for state in configuration.assignment.values()),
                *map(format_plain_number, configuration.factor_values),
                format_plain_number(configuration.weight),
                f"{configuration.weight / z:.4f}",
            ],
            highlighted=bool(event) and configuration.matches_event(event),
        )
        for configuration in configurations
    ]
    padding = [""] * (len(graph.neighbors) - 1)
    return TablePanel(
        caption,
        [*(f"${format_symbol(name)}$" for name in graph.neighbors), "Weight", "$p$"],
        rows,
        [TableRow([*padding, "$Z$", format_plain_number(z), "1.0000"])],
        divider_columns=(len(graph.variables), len(graph.neighbors)),
    )


def _build_sum_panel(
    graph: FactorGraph, configurations: Sequence[_Configuration], event: Assignment, z: float
) -> NotePanel:
    weights = [configuration.weight for configuration in configurations if configuration.matches_event(event)]
    total = math.fsum(weights)
    terms = [
        f"${format_number(weights[0])}$",
        *(f"${{}} + {format_number(weight)}$" for weight in weights[1:]),
        f"${{}} = {format_number(total)}$",
    ]
    sum_line = ZERO_WIDTH_SPACE.join(terms)
    if not event:
        return NotePanel([sum_line], title="$Z$ is the total:")
    condition = rf" \mid {format_assignment(graph.evidence)}" if graph.evidence else ""
    probability_line = (
        f"$p({format_assignment(event)}{condition}) = {format_number(total)} / {format_number(z)} = "
        f"{total / z:.4f}$"
    )
    return NotePanel([sum_line, probability_line], title="The marked weights:")
