"""The side-by-side figure, which steps through several models with one set of controls."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Literal, NamedTuple, override

import numpy as np
from pydantic import Field

from ....common.errors import InputError, error_path
from ....engine.bp import schedules
from ....engine.bp.propagation import BeliefPropagation
from ....engine.bp.stepping import MAX_MESSAGES, MessageMap
from ....engine.gaussian.propagation import GaussianMessageMap, GaussianPropagation
from ....engine.graphs.structure import count_loops
from ....exercises.context import EvaluationContext, compute_exact_inference
from ....figures.base import (
    STALE_STATE_MESSAGE,
    ActionResult,
    ExportedModel,
    Figure,
    Scene,
    SceneFrame,
    State,
    build_state_select,
    update_state,
)
from ....figures.graph_panel import GraphPanel, build_factor_graph_panel
from ....figures.panels import Action, NotePanel, Panel
from ....figures.stepper.discrete_formatter import DiscreteFormatter
from ....figures.stepper.formatter import MessageFormatter
from ....figures.stepper.gaussian_formatter import GaussianFormatter
from ....figures.stepper.llr_formatter import LlrFormatter
from ....figures.stepper.replay import Replay
from ....markup.settings import Name, Title
from ....models.code import CodeModel
from ....models.gaussian import GaussianModel
from ....models.model import Model

TERMINATION_LABELS = {"complete": "done", "out of iterations": "not converged"}


class RunSummaryRow(NamedTuple):
    """The progress of one model's run."""

    title: str
    topology: str
    progress: str
    message: str
    errors: Sequence[str]


@dataclass(frozen=True)
class RunSummaryPanel(Panel):
    """The table that compares the runs."""

    template: ClassVar[str] = "run_summary"

    rows: Sequence[RunSummaryRow]


@dataclass(frozen=True)
class RunDetailPanel(Panel):
    """The derivation and the beliefs of one model."""

    template: ClassVar[str] = "run_detail"

    title: str
    panels: Sequence[Panel]


class SideBySideState(State):
    """The model whose details are shown, and the latest click."""

    opened: int | None = Field(None, ge=0, le=3)  # an index into the figure's models
    clicked: tuple[int, str] | None = None  # a step, and the variable whose belief is shown at it


@dataclass(frozen=True)
class ModelView:
    """One model's graph and replay. Beyond its last step, it shows its final state."""

    graph_panel: GraphPanel
    replay: Replay[Any, Any, Any]
    cycle_count: int

    def build_graph_panel(self, step: int, variable: str | None) -> GraphPanel:
        """Build the graph at `step`, highlighting the belief of `variable` or else the latest message."""
        trace = self.replay.run.trace
        derivation = trace.explain_step(step) if 0 < step <= self.replay.step_count else None
        if variable:
            derivation = trace.algorithm.explain_belief(trace.get_messages_after(step), variable)
        # Models may share names, so each graph has its own overlay.
        return replace(
            self.graph_panel, overlay=self.replay.build_overlay(trace.get_messages_after(step), derivation)
        )

    def build_detail_panel(self, step: int, variable: str | None) -> RunDetailPanel:
        """Build the details at `step`, for the belief of `variable` or else the latest message."""
        step = min(step, self.replay.step_count)
        _, derivation_panel, beliefs, *_ = self.replay.build_clicked_frame(
            step, (step, (variable,)) if variable else None
        ).panels
        return RunDetailPanel(self.graph_panel.title, [derivation_panel, beliefs])

    def build_summary_row(self, step: int) -> RunSummaryRow:
        """Summarize the run at `step`."""
        run, step = self.replay.run, min(step, self.replay.step_count)
        trace, algorithm = run.trace, run.trace.algorithm
        if step == self.replay.step_count:
            progress = TERMINATION_LABELS.get(run.status, run.status)
        elif run.iteration_end_steps:
            progress = f"round {1 + sum(end < step for end in run.iteration_end_steps)}"
        else:
            progress = "inward" if 2 * step <= self.replay.step_count else "outward"
        messages = trace.get_messages_after(step)
        if isinstance(algorithm, GaussianPropagation):
            errors = _format_gaussian_errors(algorithm, messages)
        else:
            errors = _format_discrete_errors(algorithm, messages)
        return RunSummaryRow(
            title=self.graph_panel.title,
            topology={0: "tree", 1: "1 loop"}.get(self.cycle_count, f"{self.cycle_count} loops"),
            progress=progress,
            message=self.replay.format_message_at(step) if step else "none yet",
            errors=errors,
        )


class SideBySideFigure(Figure[SideBySideState]):
    """Sum-product on several models at once. Each step sends one message in every graph."""

    type: Literal["side-by-side"] = "side-by-side"
    models: dict[Title, Name] = Field(min_length=2, max_length=4)
    """Two to four titles, each with its model from `models`."""
    rounds: int = Field(schedules.DEFAULT_STEPPED_ITERATIONS, ge=1, le=MAX_MESSAGES)
    """The most rounds of flooding, on a graph with loops."""

    @override
    def handle_action(
        self, context: EvaluationContext, state: SideBySideState, step: int, action: Action
    ) -> ActionResult[SideBySideState]:
        match action:
            case ("set", "opened", index):
                return ActionResult(update_state(state, opened=index or None, clicked=None), step)
            case ("belief", variable):
                return ActionResult(update_state(state, clicked=(step, variable)), step)
            case ("open", index, variable):
                return ActionResult(update_state(state, opened=index, clicked=(step, variable)), step)
        return super().handle_action(context, state, step, action)

    def _get_opened_model(self, state: SideBySideState) -> tuple[str, str]:
        if (state.opened or 0) >= len(self.models):
            raise InputError(STALE_STATE_MESSAGE, code="stale-state")
        return list(self.models.items())[state.opened or 0]

    @override
    def build_scene(self, context: EvaluationContext, state: SideBySideState) -> Scene:
        views, opened = {}, self._get_opened_model(state)[0]
        for index, (title, name) in enumerate(self.models.items()):
            with error_path("models", title):
                views[title] = _run_propagation_on_model(index, title, context.get_model(name), self.rounds)
        step_count = max(view.replay.step_count for view in views.values())

        def build_frame(step: int) -> SceneFrame:
            running_count = sum(step < view.replay.step_count for view in views.values())
            progress = (
                f"{running_count} of {len(views)} still sending" if running_count else "every run has ended"
            )
            variable = state.clicked[1] if state.clicked and state.clicked[0] == step else None
            detail_panels = [] if state.opened is None else [views[opened].build_detail_panel(step, variable)]
            graph_panels = [
                view.build_graph_panel(step, variable if detail_panels and title == opened else None)
                for title, view in views.items()
            ]
            summary = RunSummaryPanel([view.build_summary_row(step) for view in views.values()])
            return SceneFrame(
                f"Step {step} of {step_count}: {progress}", [*graph_panels, *detail_panels, summary]
            )

        options = {"": "None"} | {str(index): title for index, title in enumerate(views)}
        return Scene(
            main_panels=[],
            controls=[
                build_state_select(
                    "Show the numbers of", "opened", options, "" if state.opened is None else state.opened
                )
            ],
            step_count=step_count,
            iteration_end_steps=sorted({*view.replay.run.iteration_end_steps for view in views.values()}),
            build_frame=build_frame,
            help="The bold arrow is the latest message, and the numbered arrows are its inputs. "
            "Click a variable to see its belief.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: SideBySideState) -> ExportedModel:
        title, name = self._get_opened_model(state)
        remark = f"This is the figure's graph '{title}'. For another, show its numbers there first."
        return ExportedModel(context.get_model(name).settings.dump_yaml_data(), remark)


@lru_cache(maxsize=16)
def _run_propagation_on_model(index: int, title: str, model: Model, max_iterations: int) -> ModelView:
    graph = model.display_model.graph
    schedule = schedules.choose_default_schedule(graph)
    algorithm: Any
    formatter_class: type[MessageFormatter[Any, Any, Any]]
    # Run exact inference now, so that checking the lesson rejects a model for which it fails.
    if isinstance(model, GaussianModel):
        if not all(moments.is_proper for moments in model.gaussian_graph.marginals.values()):
            raise InputError(
                "This model's posterior is improper, so there is no exact answer. Add a prior.",
                code="improper-posterior",
            )
        algorithm, formatter_class = GaussianPropagation(model.gaussian_graph), GaussianFormatter
    else:
        compute_exact_inference(model.graph)
        algorithm = BeliefPropagation(model.graph, normalize=schedule == "flooding")
        formatter_class = LlrFormatter if isinstance(model, CodeModel) else DiscreteFormatter
    opening_note = NotePanel(["No message has been sent. Press Step."])
    run = schedules.run_schedule(algorithm, schedule, max_iterations=max_iterations)
    replay = Replay[Any, Any, Any](run, formatter_class(algorithm), opening_note)
    panel = build_factor_graph_panel(model.display_model)
    nodes = [
        node._replace(action=("open", str(index), node.name), action_label="Open")
        if node.shape == "variable"
        else node
        for node in panel.nodes
    ]
    panel = replace(panel, nodes=nodes, title=title, min_scale=0.4, has_own_namespace=True)
    return ModelView(panel, replay, count_loops(graph))


def _format_max_error(name: str, differences: Iterable[Any]) -> str:
    return f"{name} {max(np.abs(difference).max() for difference in differences):.4f}"


def _format_discrete_errors(algorithm: Any, messages: MessageMap) -> list[str]:
    marginals: Mapping[str, Mapping[str, float]] = compute_exact_inference(algorithm.graph).marginals
    differences = (
        np.array(algorithm.compute_belief(messages, name), float) - [*marginal.values()]
        for name, marginal in marginals.items()
    )
    return [_format_max_error("probability", differences)]


def _format_gaussian_errors(algorithm: GaussianPropagation, messages: GaussianMessageMap) -> list[str]:
    beliefs = [
        (algorithm.compute_belief(messages, name), exact) for name, exact in algorithm.graph.marginals.items()
    ]
    if not all(belief.is_consistent and belief.moments.is_proper for belief, _ in beliefs):
        return ["no estimate yet"]
    return [
        _format_max_error("mean", (belief.moments.mean - exact.mean for belief, exact in beliefs)),
        _format_max_error(
            "variance", (belief.moments.variance - exact.variance for belief, exact in beliefs)
        ),
    ]
