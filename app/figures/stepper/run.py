"""The cached run of a stepper figure, and the note that describes its outcome."""

from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from ...common.errors import ImpossibleEvidenceError, TooLargeError
from ...engine.bp import schedules
from ...engine.bp.derivation import DECIMAL_CONTEXT
from ...engine.bp.propagation import BeliefPropagation
from ...engine.bp.schedules import SINGLE_PASS_SCHEDULES, Schedule, ScheduleResult
from ...engine.gaussian.propagation import GaussianPropagation
from ...engine.graphs.discrete import DirectedEdge, FactorGraph
from ...engine.graphs.structure import count_loops
from ...exercises.context import compute_map_configuration
from ...exercises.derivation_latex import format_assignment
from ...markup.notation import format_number
from ...models.gaussian import GaussianModel
from ...models.model import Model
from ..graph_panel import compute_node_positions
from ..layout import NodePositions
from ..panels import NotePanel
from .editing import ModelEdit, ModelEditState

MAX_LISTED_VARIABLES = 12  # in the MAP configuration


class StepperSetup(NamedTuple):
    """An edited model and its run."""

    graph: FactorGraph  # the graph to draw
    positions: NodePositions
    algorithm: BeliefPropagation | GaussianPropagation
    run: ScheduleResult[Any, Any, Any]
    schedule: Schedule
    root: str
    cycle_count: int

    @property
    def uses_root(self) -> bool:
        """Whether the root affects the order of the messages."""
        return self.schedule == "two-pass" and not self.cycle_count


@lru_cache(maxsize=16)
def build_stepper_setup(
    model: Model,
    *,
    observed: tuple[tuple[str, str], ...] | None,
    edits: tuple[ModelEdit, ...],
    maximize: bool,
    schedule: Schedule | None,
    root: str | None,
    max_iterations: int,
    damping: float,
    overrides: tuple[tuple[int, DirectedEdge], ...],
) -> StepperSetup:
    """Apply the student's edits to `model`, and run the schedule.

    Mappings are passed as tuples of items, because the arguments are the cache key. With
    `max_iterations` 0, only the messages in `overrides` are sent.
    """
    edit_state = ModelEditState(observed=None if observed is None else dict(observed), edits=edits)
    if isinstance(model, GaussianModel):
        graph, positions = model.display_model.graph, compute_node_positions(model.display_model)
    else:
        graph, positions = edit_state.apply_to_model(model)
    cycle_count = count_loops(graph)
    # With cycles, no message ever becomes ready, so a manual run must start from initial messages.
    is_manual_with_cycles = cycle_count and not max_iterations
    if schedule is None or is_manual_with_cycles:
        schedule = schedules.choose_default_schedule(graph)
    if not root or root not in graph.neighbors:
        root = next(iter(graph.variables))
    algorithm: Any
    if isinstance(model, GaussianModel):
        algorithm = GaussianPropagation(edit_state.apply_to_gaussian_graph(model.gaussian_graph), damping)
    else:
        normalize = schedule not in SINGLE_PASS_SCHEDULES
        algorithm = BeliefPropagation(graph, maximize, normalize=normalize, damping=damping)
    edges_by_step = {step: graph.get_directed_edge(*edge) for step, edge in overrides}
    run = schedules.run_schedule(
        algorithm, schedule, root=root, max_iterations=max_iterations, overrides=edges_by_step
    )
    if is_manual_with_cycles:
        run = ScheduleResult(run.trace, "open")
    return StepperSetup(graph, positions, algorithm, run, schedule, root, cycle_count)


def build_closing_note(setup: StepperSetup) -> NotePanel | None:
    """Build the note that gives the result of the run, or the reason why it stopped."""
    iteration_count = len(setup.run.iteration_end_steps)
    match setup.run.status:
        case "open":
            return None
        case "stalled":
            text = "Each unsent message waits for another one round a loop. Choose flooding"
            if isinstance(setup.algorithm, BeliefPropagation):
                text += ", or merge factors to remove the loop"
            return NotePanel([f"{text}."], "warning", "Stalled.")
        case "diverging":
            text = f"After {iteration_count} rounds the means swing further in every round."
            return NotePanel([f"{text} Try another schedule."], "warning", "Diverging.")
        case "oscillating":
            text = f"After {iteration_count} rounds the messages keep moving, and get nowhere."
            return NotePanel([text], "warning", "Oscillating.")
        case "out of iterations":
            noun = "round" if iteration_count == 1 else "rounds"
            text = f"The messages were still changing after {iteration_count} {noun}."
            return NotePanel([text], "warning", "Not converged.")
    if isinstance(setup.algorithm, GaussianPropagation):
        return _build_gaussian_result_note(setup, setup.algorithm)
    if setup.cycle_count:
        text = (
            f"The messages settled in {iteration_count} rounds. "
            "This graph has a loop, so the beliefs need not be exact."
        )
        return NotePanel([text], "warning", "Converged.")
    try:
        text = _describe_tree_result(setup, setup.algorithm)
    except ImpossibleEvidenceError, TooLargeError:
        return None  # the beliefs table reports these
    return NotePanel([f"With no loops, every belief is exact. {text}"], "good", "Done.")


def _describe_tree_result(setup: StepperSetup, algorithm: BeliefPropagation) -> str:
    log_z = algorithm.compute_log_z(setup.run.trace.latest)
    total = format_number(DECIMAL_CONTEXT.exp(Decimal(log_z)))
    if not algorithm.maximize:
        return f"The messages also give $Z = {total}$."
    if len(setup.graph.variables) > MAX_LISTED_VARIABLES:
        return f"The best weight is ${total}$."
    assignment = format_assignment(compute_map_configuration(setup.graph).states)
    return f"The best weight is ${total}$, at ${assignment}$."


def _build_gaussian_result_note(setup: StepperSetup, algorithm: GaussianPropagation) -> NotePanel:
    beliefs = [algorithm.compute_belief(setup.run.trace.latest, name) for name in algorithm.graph.variables]
    if not all(belief.is_consistent for belief in beliefs):
        return NotePanel(["The messages rule out every value."], "warning", "Contradiction.")
    if not setup.cycle_count:
        text = "With no loops, every belief is exact, in its mean and in its variance."
        return NotePanel([text], "good", "Done.")
    if not all(belief.moments.is_proper for belief in beliefs):
        text = "Some beliefs are still flat: the factors round a loop wait for one another. Add a prior."
        return NotePanel([text], "warning", "No estimate.")
    text = (
        f"The messages settled in {len(setup.run.iteration_end_steps)} rounds, so the means are exact. "
        "This graph has a loop, so the variances need not be."
    )
    return NotePanel([text], "warning", "Converged.")
