"""The figure that steps through variable elimination, and shows the junction tree of the chosen order."""

from dataclasses import replace
from typing import Literal, get_args, override

from pydantic import Field

from ....common.errors import InputError, TooLargeError, error_path
from ....engine.bp import schedules
from ....engine.bp.schedules import ScheduleResult
from ....engine.exact.clique_propagation import CliquePropagation
from ....engine.exact.elimination import EliminationStep, IndexedGraph, plan
from ....engine.graphs.discrete import FactorGraph
from ....exercises.context import EvaluationContext
from ....figures.base import ActionResult, ExportedModel, Figure, Scene, build_state_select, update_state
from ....figures.junction_tree import build_junction_tree_scene
from ....figures.panels import Action
from ....figures.stepper.selection import MessageSelectionState, handle_selection_action
from ....markup.settings import Name
from .elimination_replay import EliminationReplay, plan_reference_orders

MAX_VARIABLES = 40

EliminationView = Literal["elimination", "junction-tree"]
VIEW_LABELS = {"elimination": "Elimination", "junction-tree": "Junction tree"}


class EliminationState(MessageSelectionState):
    """The student's elimination order and view. None selects the author's setting."""

    order: tuple[str, ...] | None = Field(None, max_length=MAX_VARIABLES)
    view: EliminationView | None = None


class EliminationFigure(Figure[EliminationState]):
    """Variable elimination in an order that the student chooses, and the junction tree of that order."""

    type: Literal["elimination"] = "elimination"
    model: Name
    """The model, from `models`."""
    query: list[Name] = Field(default_factory=list)
    """The variables to keep. With none, everything is summed out, which gives Z."""
    order: list[Name] = Field(default_factory=list)
    """The variables that Step eliminates first. The rest follow by min-fill."""
    views: list[EliminationView] = Field(
        default_factory=lambda: list(get_args(EliminationView))[:1], min_length=1, max_length=2
    )
    """The views to offer. The first is shown at the start."""

    @override
    def handle_action(
        self, context: EvaluationContext, state: EliminationState, step: int, action: Action
    ) -> ActionResult[EliminationState]:
        graph = context.get_model(self.model, "model").graph
        if self._get_view(state) == "junction-tree":
            _, run = self._run_clique_propagation(graph, state)
            if result := handle_selection_action(run, state, step, action):
                return result

        cleared_state = update_state(state, picks={}, clicked=None)
        eliminated = self._plan_order(graph, state)[: max(0, step)]
        match action:
            case ("eliminate", name) if name in self.query:
                raise InputError(
                    f"{name} is in the query, so it stays. Choose another variable.", code="variable-in-query"
                )
            case ("eliminate", name) if name in eliminated:  # rewind to the step before its elimination
                return ActionResult(cleared_state, eliminated.index(name))
            case ("eliminate", name):
                return ActionResult(
                    update_state(cleared_state, order=(*eliminated, name)), len(eliminated) + 1
                )
            case ("use", label) if label in (plans := plan_reference_orders(graph, tuple(self.query))):
                order = [planned.variable for planned in plans[label]]
                return ActionResult(update_state(cleared_state, order=order), MAX_VARIABLES)  # the last step
            case ("reset",):
                return ActionResult(update_state(cleared_state, order=None), 0)
        return ActionResult(super().handle_action(context, cleared_state, step, action).state, 0)

    @override
    def build_scene(self, context: EvaluationContext, state: EliminationState) -> Scene:
        model = context.get_model(self.model, "model")
        view = self._get_view(state)
        steps = self._plan_steps(model.graph, state)
        if view == "elimination":
            scene = EliminationReplay(model, self.query, steps).build_scene()
        else:
            algorithm, run = self._run_clique_propagation(model.graph, state)
            scene = build_junction_tree_scene(model, steps, algorithm, run, state)
        options = {str(name): VIEW_LABELS[name] for name in self.views}
        controls = [build_state_select("View", "view", options, view)] if len(options) > 1 else []
        return replace(scene, controls=controls)

    @override
    def export_model(self, context: EvaluationContext, state: EliminationState) -> ExportedModel:
        # The playground has no query, so it eliminates those variables last. Its junction tree may then
        # differ, which invalidates the selected messages.
        exported_state = update_state(
            state,
            order=self._plan_order(context.get_model(self.model).graph, state),
            view=self._get_view(state),
            picks={} if self.query else state.picks,
            clicked=None,
        )
        return super().export_model(context, state)._replace(state=exported_state)

    def _get_view(self, state: EliminationState) -> EliminationView:
        return state.view or self.views[0]

    def _plan_steps(self, graph: FactorGraph, state: EliminationState) -> list[EliminationStep]:
        unobserved_count = len(graph.variables) - len(graph.evidence)
        if not 0 < unobserved_count <= MAX_VARIABLES:
            raise TooLargeError(
                f"This figure takes 1 to {MAX_VARIABLES} unobserved variables, and `model` has "
                f"{unobserved_count}. Choose another model.",
                code="variable-count-out-of-range",
                key_path=("model",),
            )
        with error_path("query"):
            IndexedGraph(graph).get_indices(self.query)
        with error_path("order"):
            return plan(graph, self.query, self.order if state.order is None else state.order)

    def _plan_order(self, graph: FactorGraph, state: EliminationState) -> list[str]:
        return [step.variable for step in self._plan_steps(graph, state)]

    def _run_clique_propagation(
        self, graph: FactorGraph, state: EliminationState
    ) -> tuple[CliquePropagation, ScheduleResult]:
        algorithm = CliquePropagation(graph, [*self._plan_order(graph, state), *self.query])
        roots = list(algorithm.scopes)[-1:]
        message_order = schedules.build_tree_order(algorithm.tree, roots)
        return algorithm, schedules.run_single_pass(algorithm, message_order, state.picks)
