"""The region builder, in which the student builds a region graph and steps through its messages."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, get_args, override

from pydantic import Field

from ....common.errors import InputError, TooLargeError, error_path
from ....engine.bp.schedules import ScheduleResult, run_iterations
from ....engine.convergence import COMPARISON_TOLERANCE
from ....engine.generalized_bp.propagation import RegionPropagation
from ....engine.graphs.discrete import DirectedEdge, FactorGraph
from ....engine.regions import RegionGraph
from ....exercises.context import EvaluationContext
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    build_state_select,
    update_state,
)
from ....figures.graph_panel import OverlayPanel, build_factor_graph_panel
from ....figures.panels import Action, Button, Control, NotePanel, Slider
from ....figures.stepper.discrete_formatter import DiscreteFormatter
from ....figures.stepper.replay import Replay
from ....figures.stepper.selection import MessageSelectionState, handle_selection_action
from ....markup.notation import format_symbol
from ....markup.settings import Name
from ....models.model import Model
from ..regions import (
    MAX_REGIONS,
    LargeRegions,
    RegionMethod,
    build_region_graph,
    collect_region_variables,
    format_count_sum,
    format_symbol_names,
    require_region_limit,
)
from .region_graph import ToolbarPanel, build_region_graph_panel, build_region_table, build_validity_note

MAX_REGION_ENTRIES = 512  # in one region
MAX_OPERATIONS = 200_000  # in a run, which takes about a second
MAX_ITERATIONS = 100

RegionChoice = Literal["own", "clusters", "bethe", "loops", "junction"]
Damping = Annotated[float, Field(ge=0, le=0.9)]
REGION_CHOICE_LABELS = {
    "clusters": "The author's",
    "bethe": "Bethe's",
    "loops": "Short loops",
    "junction": "A junction tree's",
    "own": "Your own",
}


class RegionBuilderState(MessageSelectionState):
    """The student's changes. A setting that is None has the author's value."""

    regions: RegionChoice | None = None
    own: LargeRegions = ()
    selected: tuple[Name, ...] = Field((), max_length=MAX_REGIONS)
    left_out: tuple[int, ...] = Field((), max_length=MAX_REGIONS)  # indices into the full graph
    opened: int | None = Field(None, ge=0, lt=MAX_REGIONS)  # an index into the remaining regions
    damping: Damping | None = None


class RegionBuilderFigure(Figure[RegionBuilderState]):
    """A region graph that the student builds, with its counting numbers and parent-to-child messages."""

    prefills_cache: ClassVar[bool] = True

    type: Literal["regions"] = "regions"
    model: Name
    """The model, from `models`."""
    regions: RegionMethod = "clusters"
    """The regions at first: clusters (`large` and the overlaps), bethe, loops or junction."""
    large: LargeRegions = ()
    """The author's large regions, each a list of variables or factors. A factor outside them is one too."""
    damping: Damping = 0.5
    """The share of its old logarithm that a message keeps at first, from 0 to 0.9."""

    def _get_full_region_graph(self, graph: FactorGraph, state: RegionBuilderState) -> RegionGraph:
        """Return the region graph before `state.left_out` is applied."""
        if state.regions == "own":
            return _build_limited_region_graph(graph, "clusters", state.own)
        return _build_limited_region_graph(graph, state.regions or self.regions, self.large)

    def _get_run(
        self, graph: FactorGraph, state: RegionBuilderState
    ) -> tuple[RegionPropagation, ScheduleResult]:
        full_graph = self._get_full_region_graph(graph, state)
        if not all(0 <= r < len(full_graph.regions) and full_graph.parents[r] for r in state.left_out):
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        algorithm, run = _run_region_propagation(
            full_graph, state.left_out, self._get_damping(state), tuple(state.picks.items())
        )
        if (state.opened or 0) >= len(algorithm.names):
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        return algorithm, run

    @override
    def handle_action(
        self, context: EvaluationContext, state: RegionBuilderState, step: int, action: Action
    ) -> ActionResult[RegionBuilderState]:
        graph = context.get_model(self.model, "model").graph
        algorithm, run = self._get_run(graph, state)
        cleared = update_state(state, opened=None, clicked=None, selected=())
        if selection := handle_selection_action(run, cleared, step, action, allow_unready=True):
            return selection
        match action:
            case ("select", node):
                names, selected = set(collect_region_variables(graph, [node])), set(state.selected)
                selected = selected - names if names <= selected else selected | names
                return ActionResult(
                    update_state(cleared, selected=collect_region_variables(graph, selected)), step
                )
            case ("clear",):
                return ActionResult(cleared, step)
            case ("open", name) if name in algorithm.names:
                index = algorithm.names.index(name)
                return ActionResult(
                    update_state(cleared, opened=None if index == state.opened else index), step
                )
        new_state = self._handle_region_edit(graph, state, action)
        self._get_run(graph, new_state)  # raises if a limit is exceeded, so that the old state is kept
        return ActionResult(new_state, 0)

    def _handle_region_edit(
        self, graph: FactorGraph, state: RegionBuilderState, action: Action
    ) -> RegionBuilderState:
        full_graph = self._get_full_region_graph(graph, state)
        cleared = update_state(state, opened=None, clicked=None, selected=(), picks={})
        large = _list_removable_regions(full_graph)
        match action:
            case ("make",) if state.selected:
                if any(set(state.selected) <= set(region.variables) for region in full_graph.regions):
                    raise InputError(
                        "Those variables lie within one region already. Select more, or others.",
                        code="redundant-region",
                    )
                return update_state(cleared, regions="own", own=[*large, state.selected], left_out=())
            case ("remove",) if state.opened is not None:
                index = [r for r in range(len(full_graph.regions)) if r not in state.left_out][state.opened]
                if full_graph.parents[index]:
                    return update_state(cleared, left_out=(*state.left_out, index))
                others = [names for names in large if names != full_graph.regions[index].variables]
                return update_state(cleared, regions="own", own=others, left_out=())
            case ("restore",):
                return update_state(cleared, left_out=())
            case ("set", "regions", choice):
                return update_state(cleared, regions=choice, left_out=())
            case ("set", "damping", damping):
                return update_state(cleared, damping=damping)
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")

    @override
    def build_scene(self, context: EvaluationContext, state: RegionBuilderState) -> Scene:
        model = context.get_model(self.model, "model")
        with error_path("large"):
            collect_region_variables(model.graph, (node for nodes in self.large for node in nodes))
        algorithm, run = self._get_run(model.graph, state)
        choices = {
            name: REGION_CHOICE_LABELS[name]
            for name in (*_list_available_methods(model.graph, self.large), "own")
        }
        choice = state.regions or self.regions
        controls: list[Control] = [
            build_state_select("Regions", "regions", choices, choice if choice in choices else "own"),
            Slider("Damping", ("set", "damping"), 0, 0.9, 0.1, float(algorithm.damping)),
        ]
        return replace(_RegionView(model, algorithm, run, state).build_scene(), controls=controls)

    @override
    def export_model(self, context: EvaluationContext, state: RegionBuilderState) -> ExportedModel:
        """Export the author's regions as the student's own, because the playground has no `large`."""
        choice = state.regions or self.regions
        exported_state = update_state(
            state,
            regions="own" if choice == "clusters" else choice,
            own=state.own if choice == "own" else self.large,
            damping=self._get_damping(state),
        )
        return super().export_model(context, state)._replace(state=exported_state)

    def _get_damping(self, state: RegionBuilderState) -> float:
        return self.damping if state.damping is None else state.damping


@lru_cache(maxsize=64)
def _build_limited_region_graph(graph: FactorGraph, method: RegionMethod, large: LargeRegions) -> RegionGraph:
    regions = require_region_limit(build_region_graph(graph, method, large))
    entry_count = max(graph.count_entries(region.variables) for region in regions.regions)
    if entry_count > MAX_REGION_ENTRIES:
        raise TooLargeError(
            f"One region would have {entry_count:,} entries, past this figure's limit of "
            f"{MAX_REGION_ENTRIES}. Choose smaller regions.",
            code="region-too-large",
        )
    return regions


@lru_cache(maxsize=64)
def _list_available_methods(graph: FactorGraph, large: LargeRegions) -> list[RegionMethod]:
    """List the construction methods whose regions are within the limits."""
    methods = []
    for method in get_args(RegionMethod):
        with suppress(TooLargeError):
            _build_limited_region_graph(graph, method, large)
            if large or method != "clusters":
                methods.append(method)
    return methods


@lru_cache(maxsize=32)
def _run_region_propagation(
    full_graph: RegionGraph,
    left_out: tuple[int, ...],
    damping: float,
    picks: tuple[tuple[int, DirectedEdge], ...],
) -> tuple[RegionPropagation, ScheduleResult]:
    algorithm = RegionPropagation(full_graph.drop_regions(left_out), damping)
    if not all(edge in algorithm.links for _, edge in picks):
        raise InputError(STALE_STATE_MESSAGE, code="stale-state")
    operations_per_iteration = sum(map(algorithm.count_operations, algorithm.directed_edges))
    max_iterations = max(1, min(MAX_ITERATIONS, MAX_OPERATIONS // (1 + operations_per_iteration)))
    return algorithm, run_iterations(
        algorithm,
        lambda messages: algorithm.directed_edges,
        COMPARISON_TOLERANCE,
        max_iterations,
        dict(picks),
    )


def _list_removable_regions(regions: RegionGraph) -> list[tuple[str, ...]]:
    """List the top-level regions that are larger than the scope of each of their factors."""
    return [
        variables
        for (variables, factors), parents in zip(regions.regions, regions.parents, strict=True)
        if not parents
        and all(len(regions.graph.neighbors[factor_name]) < len(variables) for factor_name in factors)
        if len(variables) > 1
    ]


class _RegionView:
    """Builds the scene and the frames of one run."""

    def __init__(
        self, model: Model, algorithm: RegionPropagation, run: ScheduleResult, state: RegionBuilderState
    ) -> None:
        self.model, self.algorithm, self.regions, self.state = model, algorithm, algorithm.regions, state
        opening_note = NotePanel(
            [
                "Every message starts as all ones. In each round the smallest parents send first."
                if algorithm.directed_edges
                else "No region has a child, so there is no message to send.",
                "Click a region to see which messages make up its belief.",
            ]
        )
        linked_nodes = {
            name: r.variables + r.factors
            for name, r in zip(algorithm.names, self.regions.regions, strict=True)
        }
        linked_nodes |= {
            variable: (algorithm.names[self.regions.regions_by_node[variable][-1]],)
            for variable in model.graph.variables
        }
        self.formatter = DiscreteFormatter(algorithm)
        self.replay = Replay(run, self.formatter, opening_note, linked_nodes=linked_nodes)

    def build_scene(self) -> Scene:
        panel = build_factor_graph_panel(self.model)
        nodes = [node._replace(action=("select", node.name), action_label="Select") for node in panel.nodes]
        return Scene(
            main_panels=[
                replace(panel, nodes=nodes, title="The factor graph"),
                build_region_graph_panel(self.algorithm),
            ],
            detail_panels=[self._build_toolbar(), build_validity_note(self.regions)],
            step_count=self.replay.step_count,
            iteration_end_steps=self.replay.run.iteration_end_steps,
            build_frame=self.build_frame,
            help="Click a region to open or remove it, and an edge below it to send its message.",
        )

    def _build_toolbar(self) -> ToolbarPanel:
        state, buttons = self.state, list[Control]()
        text = "To add a large region, click its variables or factors."
        if state.selected:
            text = f"Selected: {format_symbol_names(state.selected)}."
            buttons += [Button("Make it a region", ("make",)), Button("Clear", ("clear",))]
        elif (index := state.opened) is not None:
            name, ancestors = self.algorithm.names[index], sorted(self.regions.ancestors[index])
            formula = str(self.regions.counting_numbers[index])
            if ancestors:
                ancestor_sum = format_count_sum([self.regions.counting_numbers[r] for r in ancestors])
                formula = f"1 - ({ancestor_sum}) = {formula}"
            ancestor_names = format_symbol_names(self.algorithm.names[r] for r in ancestors)
            text = f"Ancestors of ${format_symbol(name)}$: {ancestor_names}. So $c = {formula}$."
            if ancestors or self.regions.regions[index].variables in _list_removable_regions(self.regions):
                buttons.append(Button(f"Remove ${format_symbol(name)}$", ("remove",), f"Remove {name}"))
        if state.left_out:
            buttons.append(Button("Restore the overlaps", ("restore",)))
        return ToolbarPanel(text, buttons)

    def build_frame(self, step: int) -> SceneFrame:
        state, replay = self.state, self.replay
        if state.opened is None:
            status, (overlay, *panels) = replay.build_clicked_frame(step, state.clicked)
        else:
            belief = self.algorithm.explain_region_belief(
                replay.run.trace.get_messages_after(step), state.opened
            )
            status, (overlay, *panels) = replay.build_frame(step, belief)
        assert isinstance(overlay, OverlayPanel)
        miscounted = dict.fromkeys(self.regions.find_miscounted_nodes(), "wrong")
        if state.selected:
            selected, factors = set(state.selected), self.model.graph.factors
            covered_factors = [name for name, factor in factors.items() if selected.issuperset(factor.scope)]
            nodes = miscounted | dict.fromkeys([*state.selected, *covered_factors], "focus")
        else:
            nodes = dict(overlay.nodes) | miscounted
        overlay = replace(overlay, nodes=nodes, ready=self.algorithm.directed_edges)
        closing_panels = [self._build_closing_note(step)] if step == replay.step_count else []
        return SceneFrame(
            status, [overlay, *closing_panels, *panels, build_region_table(self.algorithm, state.opened)]
        )

    def _build_closing_note(self, step: int) -> NotePanel:
        run, is_evidence_possible = self.replay.run, self.formatter.exact_comparison.is_evidence_possible
        iteration_count = len(run.iteration_end_steps)
        rounds = f"{iteration_count} {'rounds' if iteration_count > 1 else 'round'}"
        if not is_evidence_possible:
            return NotePanel(["The evidence has probability zero, so there are no beliefs."], "warning")
        if run.status != "converged":
            advice = "Try more damping." if run.status == "oscillating" else "Try other damping or regions."
            return NotePanel([f"The messages still move after {rounds}. {advice}"], "warning", "Not settled.")
        errors = [
            abs(float(value) - float(exact))
            for row in self.replay.build_beliefs_panel(run.trace.latest, step).rows
            for value, exact in zip(row.values, row.exact, strict=False)
        ]
        text = f"The largest error in a belief is {max(errors):.4f}." if errors else ""
        tone: Literal["good", "warning"] = "warning" if self.regions.find_miscounted_nodes() else "good"
        return NotePanel([text], tone, f"Settled in {rounds}." if step else "Done.")
