"""The message stepper: belief propagation one message at a time, watched or computed by the student."""

from typing import Any, Literal, get_args, override

from pydantic import Field

from ...common.errors import InputError, require_known_name
from ...engine.bp.propagation import BeliefPropagation
from ...engine.bp.schedules import DEFAULT_STEPPED_ITERATIONS, SINGLE_PASS_SCHEDULES, Schedule
from ...engine.bp.stepping import MAX_MESSAGES
from ...engine.gaussian.propagation import GaussianPropagation
from ...exercises.context import EvaluationContext
from ...exercises.llr_problems import MessageRepresentation
from ...markup.settings import Name
from ...models.gaussian import GaussianModel
from ..base import ActionResult, ExportedModel, Figure, Scene, SceneFrame, build_state_select, update_state
from ..panels import Action, Control, NotePanel, Slider
from . import editing
from .discrete_formatter import DiscreteFormatter
from .formatter import MessageFormatter
from .gaussian_formatter import GaussianFormatter
from .llr_formatter import LlrFormatter
from .replay import Replay
from .run import StepperSetup, build_closing_note, build_stepper_setup
from .selection import MessageSelectionState, handle_selection_action
from .task import MessageTask, MessageTaskState

StepperRule = Literal["sum", "max"]
StepperMode = Literal["watch", "compute"]
StepperControlName = Literal["mode", "rule", "schedule", "root", "damping"]

GUIDED_MESSAGE_COUNT = 3  # in compute mode, ready messages are drawn until this many are sent
MODE_LABELS = {"watch": "Watch", "compute": "I compute"}
RULE_LABELS = {"sum": "Sum-product", "max": "Max-product"}
SCHEDULE_LABELS = {
    "two-pass": "Two passes",
    "flooding": "Flooding",
    "sequential": "Sequential",
    "random": "Random",
    "residual": "Residual",
    "by-hand": "By hand",
}
SCHEDULE_DESCRIPTIONS = {
    "two-pass": (
        "Messages go inward from the leaves to the root (the double outline), and then outward. "
        "Press Step, or click an edge."
    ),
    "flooding": "Every message starts as all ones. In each round the variables send, and then the factors.",
    "sequential": (
        "Every message starts as all ones. Each factor in turn hears from its variables, and answers."
    ),
    "random": "Every message starts as all ones. The factors take their turns in a new order each round.",
    "residual": "Every message starts as all ones. The one that would change the most goes next.",
    "by-hand": "Click an edge to send its message. The dashed arrows are ready.",
}


class StepperState(editing.ModelEditState, MessageSelectionState):
    """The student's changes. A setting that is None has the author's value."""

    rule: StepperRule | None = None
    schedule: Schedule | None = None
    root: str | None = None
    mode: StepperMode | None = None
    damping: float | None = Field(None, ge=0, lt=1)
    asked: MessageTaskState | None = None


class StepperFigure(Figure[StepperState]):
    """Belief propagation on a model, one message at a time."""

    type: Literal["stepper"] = "stepper"
    model: Name
    """The model, from `models`."""
    root: Name | None = None
    """The node on which the inward pass converges. By default, the first variable."""
    schedule: Schedule | None = None
    """The order of the messages. By default, two passes on a tree and flooding on a graph with loops."""
    rule: StepperRule = "sum"
    """Sum-product or max-product."""
    rounds: int = Field(DEFAULT_STEPPED_ITERATIONS, ge=1, le=MAX_MESSAGES)
    """The most rounds, for a schedule that repeats."""
    damping: float = Field(0.0, ge=0, lt=1)
    """The share of its old value that a factor's message keeps, for a schedule that repeats."""
    mode: StepperMode = "watch"
    """With `compute`, the student chooses each message and works it out."""
    controls: list[StepperControlName] = Field(
        default_factory=lambda: list(get_args(StepperControlName))[:-1]
    )
    """The controls to offer. By default, all but the slider for damping."""
    exact: Literal["always", "when-settled"] = "always"
    """When to show each exact marginal. Hold them back if they would give a prediction away."""
    messages: MessageRepresentation = "vector"
    """With `llr`, each binary message and belief is shown, and asked for, as an LLR."""

    @override
    def handle_action(
        self, context: EvaluationContext, state: StepperState, step: int, action: Action
    ) -> ActionResult[StepperState]:
        setup = self._build_setup(context, state)
        last_step = len(setup.run.trace.moves)
        step = max(0, min(step, last_step))
        cleared = update_state(state, clicked=None, asked=None)
        allow_unready = setup.schedule not in SINGLE_PASS_SCHEDULES
        if selection := handle_selection_action(setup.run, cleared, step, action, allow_unready):
            if selection.step > step and self._is_compute_mode(state):
                # The student must compute the message before it is sent.
                picks = dict(selection.state.picks)
                task_state = MessageTaskState(move=picks.pop(step))
                return ActionResult(update_state(cleared, asked=task_state, picks=picks), step)
            return selection
        match action:
            case ("hint" | "check" as verb, *raw_answer) if state.asked:
                model = context.get_model(self.model)
                task = MessageTask(model, self._create_formatter(setup), setup.run.trace, state.asked)
                next_task_state, attempt = task.handle_answer(verb, raw_answer)
                if next_task_state:
                    return ActionResult(update_state(state, asked=next_task_state), last_step, attempt)
                picks = state.picks | {last_step: task.directed_edge}
                return ActionResult(update_state(cleared, picks=picks), last_step + 1, attempt)
            case ("set", "schedule" | "root" | "mode" as field_name, value):
                return ActionResult(update_state(cleared, picks={}, **{field_name: value}), 0)
        new_state = (
            editing.handle_edit_action(setup.algorithm.graph, cleared, action)
            or super().handle_action(context, cleared, step, action).state
        )
        was_finished = 0 < step == last_step and setup.run.status != "open"
        if action[0] in ("merge", "restore"):  # the edges change, which invalidates the picks
            new_state, step = update_state(new_state, picks={}), 0
        # A finished run stays at its last step, whatever its new length.
        return ActionResult(new_state, MAX_MESSAGES if was_finished else step)

    @override
    def build_scene(self, context: EvaluationContext, state: StepperState) -> Scene:
        model = context.get_model(self.model, "model")
        setup = self._build_setup(context, state)
        trace = setup.run.trace
        is_compute_mode = self._is_compute_mode(state)
        is_guided = not is_compute_mode or len(trace.moves) < GUIDED_MESSAGE_COUNT
        replay = Replay(
            setup.run,
            self._create_formatter(setup),
            self._build_opening_note(setup, is_compute_mode),
            build_closing_note(setup),
            root=setup.root if setup.uses_root else None,
            show_ready=setup.schedule == "by-hand" and is_guided,
            always_show_exact=self.exact == "always",
        )
        task = None
        if is_compute_mode and state.asked:
            task = MessageTask(model, replay.formatter, trace, state.asked)

        def build_frame(step: int) -> SceneFrame:
            if task and step == replay.step_count:
                status = f"Step {step}: now work out ${replay.formatter.format_name(task.directed_edge)}$"
                panels = [*task.build_panels(replay), replay.build_beliefs_panel(trace.latest, step)]
                return SceneFrame(status, panels)
            return replay.build_clicked_frame(step, state.clicked)

        if isinstance(setup.algorithm, GaussianPropagation):
            node_help = "a variable to see its belief, or a factor to change its numbers"
        else:
            node_help = "a variable to observe it, or a factor to open its table"
        graph_panel = editing.build_editable_graph_panel(
            setup.graph, setup.positions, state, model, setup.algorithm.directed_edges
        )
        return Scene(
            main_panels=[graph_panel],
            controls=self._build_controls(setup, state),
            extra_controls=editing.build_restore_controls(state),
            iteration_end_steps=setup.run.iteration_end_steps,
            detail_panels=editing.build_factor_editor(setup.algorithm.graph, state),
            step_count=replay.step_count,
            build_frame=build_frame,
            manual_stepping=is_compute_mode,
            help=f"Click an edge to send its message, {node_help}.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: StepperState) -> ExportedModel:
        exported_state = StepperState(
            picks=state.picks,
            opened=state.opened,
            damping=self._get_damping(state) or None,
            mode=state.mode or self.mode,
            rule=state.rule or self.rule,
            schedule=state.schedule or self.schedule,
            root=state.root or self.root,
        )
        return ExportedModel(state.dump_edited_model(context.get_model(self.model)), state=exported_state)

    def _is_compute_mode(self, state: StepperState) -> bool:
        return (state.mode or self.mode) == "compute"

    def _get_damping(self, state: StepperState) -> float:
        return self.damping if state.damping is None else state.damping

    def _build_setup(self, context: EvaluationContext, state: StepperState) -> StepperSetup:
        model = context.get_model(self.model, "model")
        if self.root:
            require_known_name(self.root, model.display_model.graph.neighbors, "node", "root")
        if isinstance(model, GaussianModel):
            for key, value, default in (("rule", self.rule, "sum"), ("messages", self.messages, "vector")):
                if value != default:
                    raise InputError(
                        f"A Gaussian model has one rule and one kind of message. Remove `{key}`.",
                        code="unsupported-gaussian-setting",
                        key_path=(key,),
                    )
        is_compute_mode = self._is_compute_mode(state)
        return build_stepper_setup(
            model,
            observed=None if state.observed is None else tuple(state.observed.items()),
            edits=state.edits,
            maximize=(state.rule or self.rule) == "max",
            schedule="by-hand" if is_compute_mode else state.schedule or self.schedule,
            root=state.root or self.root,
            max_iterations=0 if is_compute_mode else self.rounds,
            damping=0.0 if is_compute_mode else self._get_damping(state),
            overrides=tuple(state.picks.items()),
        )

    def _create_formatter(self, setup: StepperSetup) -> MessageFormatter[Any, Any, Any]:
        if isinstance(setup.algorithm, GaussianPropagation):
            return GaussianFormatter(setup.algorithm)
        formatter_class = LlrFormatter if self.messages == "llr" else DiscreteFormatter
        return formatter_class(setup.algorithm, setup.algorithm.maximize)

    def _build_opening_note(self, setup: StepperSetup, is_compute_mode: bool) -> NotePanel:
        if is_compute_mode:
            return NotePanel(
                ["You are the algorithm. Click an edge to choose a message, and then work it out."]
            )
        text = SCHEDULE_DESCRIPTIONS[setup.schedule]
        if isinstance(setup.algorithm, GaussianPropagation):
            text = text.replace("as all ones", "flat")
        elif self.messages == "llr":
            text = text.replace("all ones", "all ones, an LLR of 0")
        return NotePanel([text])

    def _build_controls(self, setup: StepperSetup, state: StepperState) -> list[Control]:
        """Build the controls that apply to `setup` and that the author has enabled."""
        mode = state.mode or self.mode
        controls: dict[StepperControlName, Control] = {
            "mode": build_state_select("Mode", "mode", MODE_LABELS, mode)
        }
        if isinstance(setup.algorithm, BeliefPropagation):
            controls["rule"] = build_state_select("Rule", "rule", RULE_LABELS, state.rule or self.rule)
        if mode == "watch":
            controls["schedule"] = build_state_select("Schedule", "schedule", SCHEDULE_LABELS, setup.schedule)
        if setup.uses_root:
            roots = {name: name for name in setup.graph.neighbors}
            controls["root"] = build_state_select("Root", "root", roots, setup.root)
        if mode == "watch" and setup.schedule not in SINGLE_PASS_SCHEDULES:
            controls["damping"] = Slider(
                "Damping", ("set", "damping"), 0, 0.9, 0.05, self._get_damping(state)
            )
        return [control for name, control in controls.items() if name in self.controls]
