"""An exercise in Viterbi traceback."""

from itertools import product
from typing import Literal, NamedTuple, override

from ....common.errors import TooLargeError
from ....exercises.answer_keys.selections import ConfigurationKey, SelectionMistake
from ....exercises.base import Hint, Problem
from ....markup.notation import format_state
from ..decoded import DecodedTrellis, are_metrics_tied
from .base import TrellisExercise, format_markdown_table

MAX_PATHS = 256


class BestPathExercise(TrellisExercise):
    """The student traces back from Viterbi's path metrics. Any of several paths that tie is right."""

    type: Literal["best-path"] = "best-path"

    @override
    def build_target_problem(self, decoded: DecodedTrellis, t: int) -> Problem:
        best_path, noun = decoded.best_path, decoded.metric_noun
        operation = "plus" if decoded.settings.uses_log_metrics else "times"
        times = range(1, decoded.step_count + 1)
        start = f"Start from ${decoded.format_state_name(best_path.states[-1])}$, at the end."
        traceback_steps = [_describe_traceback_step(decoded, time) for time in reversed(times)]
        inputs = format_state(decoded.format_input_sequence(best_path.inputs.tolist()))
        return Problem(
            prompt="\n\n".join(
                [
                    f"Viterbi has gone forward, and left these path {noun}s, but no pointers.",
                    _format_path_metric_table(decoded, times),
                    f"These are the branch {noun}s.",
                    _format_branch_metric_table(decoded, times),
                    f"Find the {'states' if decoded.is_hidden_markov else 'inputs'} of the best path.",
                ]
            ),
            answer_key=_build_answer_key(decoded),
            hints=(
                Hint(
                    "The idea", "Only the last column has heard everything. Decide it first, and work back."
                ),
                Hint(
                    "The rule",
                    f"The survivor into a state is the branch whose {noun}, {operation} "
                    f"the path {noun} where it starts, gives that state's own.",
                ),
                Hint("With the numbers in", f"{start} {traceback_steps[0]}"),
            ),
            solution="\n\n".join(
                [
                    start,
                    "\n".join(f"1. {step}" for step in traceback_steps),
                    f"So the best path gives ${inputs}$.",
                ]
            ),
        )


def _format_path_metric_table(decoded: DecodedTrellis, times: range) -> str:
    forward, reachable_states = decoded.best_path.forward, decoded.reachable_states
    rows = []
    for state in sorted(set().union(*reachable_states[1:])):
        cells = [
            decoded.format_metric(forward[t, state]) if state in reachable_states[t] else "" for t in times
        ]
        rows.append([decoded.format_state_name(state), *cells])
    return format_markdown_table(["State", *(f"$t = {t}$" for t in times)], rows)


def _format_branch_metric_table(decoded: DecodedTrellis, times: range) -> str:
    metrics = decoded.best_path.metrics
    active_branches = {t: decoded.list_active_branches(t) for t in times}
    rows = []
    for branch in dict.fromkeys(branch for t in times for branch in active_branches[t]):
        label = decoded.format_transition(branch)
        if not decoded.is_hidden_markov:
            label += rf",\ u = {decoded.trellis.inputs[branch]}"
        cells = [
            decoded.format_metric(metrics[t - 1, branch]) if branch in active_branches[t] else ""
            for t in times
        ]
        rows.append([label, *cells])
    return format_markdown_table(["Branch", *(f"$t = {t}$" for t in times)], rows)


def _describe_traceback_step(decoded: DecodedTrellis, t: int) -> str:
    best_path = decoded.best_path
    source, target = best_path.states[t - 1 : t + 1]
    arithmetic = decoded.format_path_metrics(
        best_path.forward[t - 1, source], best_path.metrics[t - 1, best_path.branches[t - 1]]
    )
    return (
        f"${decoded.format_state_name(target)}$ at $t = {t}$ came from "
        f"${decoded.format_state_name(source)}$, since ${arithmetic} "
        f"= {decoded.format_metric(best_path.forward[t, target])}$."
    )


class _PartialPath(NamedTuple):
    inputs: tuple[str, ...]
    end_state: int
    metric: float


def _enumerate_path_metrics(decoded: DecodedTrellis) -> dict[tuple[str, ...], float]:
    """Return the metric of every complete path, keyed by its inputs without the tail."""
    trellis = decoded.trellis
    paths = [_PartialPath((), trellis.start_state, 0.0)]
    for t, branch_metrics in enumerate(decoded.best_path.metrics.tolist(), 1):
        outgoing_branches = decoded.group_branches_by_state(t, backward=True)
        paths = [
            _PartialPath(
                (*path.inputs, decoded.get_input_name(trellis.inputs[branch])),
                target,
                path.metric + branch_metrics[branch],
            )
            for path in paths
            for branch, target in outgoing_branches[path.end_state]
        ]
    return {path.inputs[: decoded.decision_count]: path.metric for path in paths}


def _build_answer_key(decoded: DecodedTrellis) -> ConfigurationKey:
    options = decoded.trellis.states[:-1] if decoded.is_hidden_markov else ("0", "1")
    path_count = len(options) ** decoded.decision_count
    if path_count > MAX_PATHS:
        raise TooLargeError(
            f"This exercise is limited to {MAX_PATHS} paths, and `model` has {path_count:,}. "
            "Use fewer steps.",
            code="too-many-paths",
            key_path=("model",),
        )
    times = range(1, decoded.decision_count + 1)
    path_metrics = _enumerate_path_metrics(decoded)
    best_paths = tuple(
        path for path, metric in path_metrics.items() if are_metrics_tied(metric, decoded.best_path.metric)
    )
    weights = dict.fromkeys(product(options, repeat=len(times)), "0")
    for path, metric in path_metrics.items():
        value = decoded.format_metric(metric)
        weights[path] = f"e^{{{value}}}" if decoded.settings.uses_log_metrics else value

    greedy_path = tuple(decoded.get_input_name(decoded.find_greedy_input(t)) for t in times)
    marginal_path = tuple(
        decoded.get_input_name(decoded.find_most_likely_input(decoded.sum_product_posterior, t))
        for t in times
    )
    mistakes = [
        SelectionMistake(
            id="skipped-the-traceback",
            keys=greedy_path,
            feedback=(
                "You took the leader of each column. But a column knows nothing of what came later. "
                "Start at the end, and follow the survivors back."
            ),
        )
    ]
    # BCJR usually agrees with Viterbi. Listing it then would make the generator reject the draw.
    if marginal_path not in best_paths:
        mistakes.append(
            SelectionMistake(
                id="strung-together-the-marginals",
                keys=marginal_path,
                feedback=(
                    "You took each step's likeliest value, as BCJR does. "
                    "Each is the likeliest on its own, and they need not make the likeliest path."
                ),
            )
        )
    return ConfigurationKey(
        states={decoded.get_variable_name(t): options for t in times},
        accepted=best_paths,
        weights=weights,
        mistakes=tuple(mistakes),
    )
