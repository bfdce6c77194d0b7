"""Exercises on one step of Viterbi, or of BCJR in either direction."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, override

from pydantic import Field

from ....common.errors import InputError
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake
from ....exercises.base import Hint, Problem
from ....exercises.mistakes import build_numeric_mistake, convert_to_floats
from ....markup import notation
from ....telecom.trellis_rules import combine_metrics
from ..decoded import MAX_TRELLIS_STEPS, DecodedTrellis
from .base import TrellisExercise, format_markdown_table


class BranchTerm(NamedTuple):
    """One branch's contribution to a state metric, in the log domain."""

    state_metric: float  # at the branch's other end
    branch_metric: float

    @property
    def total(self) -> float:
        """The metric of the path through this branch."""
        return self.state_metric + self.branch_metric


UpdateRule = Callable[[Sequence[BranchTerm]], float]


@dataclass(frozen=True)
class TrellisSection:
    """The inputs of step `t`, rounded as displayed so that the answer follows from the displayed values."""

    decoded: DecodedTrellis
    t: int
    backward: bool
    maximize: bool

    def round_as_displayed(self, metric: float) -> float:
        """Return the metric whose display value is exactly the text shown for `metric`."""
        (display_value,) = convert_to_floats([self.decoded.to_display_value(metric)])
        rounded = float(notation.format_plain_number(display_value))
        if self.decoded.settings.uses_log_metrics:
            return rounded
        return math.log(rounded) if rounded else -math.inf

    @cached_property
    def input_state_metrics(self) -> dict[int, float]:
        """The metrics that the step starts from, by state."""
        decoded = self.decoded
        posterior = decoded.max_product_posterior if self.maximize else decoded.sum_product_posterior
        metrics = posterior.backward if self.backward else posterior.forward
        time = self.t if self.backward else self.t - 1
        return {
            state: self.round_as_displayed(metrics[time, state]) for state in decoded.reachable_states[time]
        }

    def get_branch_metric(self, branch: int) -> float:
        """Return the rounded metric of `branch`."""
        return self.round_as_displayed(self.decoded.best_path.metrics[self.t - 1, branch])

    def collect_branch_terms(self, reverse_branches: bool = False) -> dict[int, list[BranchTerm]]:
        """Return the terms of each output state. `reverse_branches` reproduces a student's mistake."""
        backward = not self.backward if reverse_branches else self.backward
        terms_by_state = {}
        for state, branches in self.decoded.group_branches_by_state(self.t, backward).items():
            terms_by_state[state] = [
                BranchTerm(self.input_state_metrics[other_state], self.get_branch_metric(branch))
                for branch, other_state in branches
            ]
        return terms_by_state

    def compute_state_metric(self, terms: Sequence[BranchTerm]) -> float:
        """Apply the correct update rule to one state's terms."""
        return _reduce_path_metrics([term.total for term in terms], self.maximize)

    def apply_rule(self, rule: UpdateRule, reverse_branches: bool = False) -> tuple[float, ...]:
        """Return the display value that `rule` gives for each output state."""
        terms_by_state = self.collect_branch_terms(reverse_branches)
        return convert_to_floats(
            [self.decoded.to_display_value(rule(terms)) for terms in terms_by_state.values()]
        )


def _reduce_path_metrics(metrics: Sequence[float], maximize: bool) -> float:
    """Return the maximum or the log-sum-exp of `metrics`. Either is −∞ if they all are."""
    return float(combine_metrics(metrics, range(len(metrics)), maximize or max(metrics) == -math.inf))


class TrellisStepExercise(TrellisExercise):
    """An exercise on one step of a recursion."""

    step: int | None = Field(None, ge=1, le=MAX_TRELLIS_STEPS)
    """The step of the trellis, from 1. By default, one of those with the most branches."""

    @override
    def list_target_steps(self, decoded: DecodedTrellis) -> Sequence[int]:
        if self.step is None:
            branch_counts = {
                t: len(decoded.list_active_branches(t)) for t in range(1, decoded.step_count + 1)
            }
            max_count = max(branch_counts.values())
            return [t for t, count in branch_counts.items() if count == max_count]
        if self.step > decoded.step_count:
            raise InputError(
                f"`step` is {self.step}, but this trellis has {decoded.step_count} steps. "
                "Choose one of them.",
                code="step-out-of-range",
                key_path=("step",),
            )
        return [self.step]


class AddCompareSelectExercise(TrellisStepExercise):
    """The student takes one step of the Viterbi algorithm."""

    type: Literal["add-compare-select"] = "add-compare-select"

    @override
    def build_target_problem(self, decoded: DecodedTrellis, t: int) -> Problem:
        return _build_step_problem(TrellisSection(decoded, t, backward=False, maximize=True))


class BcjrStepExercise(TrellisStepExercise):
    """The student takes one step of BCJR's forward or backward recursion."""

    type: Literal["bcjr-step"] = "bcjr-step"
    direction: Literal["forward", "backward"] = "forward"
    """Which recursion."""

    @override
    def build_target_problem(self, decoded: DecodedTrellis, t: int) -> Problem:
        backward = self.direction == "backward"
        return _build_step_problem(TrellisSection(decoded, t, backward=backward, maximize=False))


class _StepNotation(NamedTuple):
    """The name of a recursion's values, and the LaTeX symbols of one step's input and output."""

    noun: str
    input_symbol: str
    output_symbol: str


def _choose_notation(section: TrellisSection) -> _StepNotation:
    t = section.t
    if section.maximize:
        return _StepNotation(f"path {section.decoded.metric_noun}s", f"M_{{{t - 1}}}", f"M_{{{t}}}")
    if section.backward:
        return _StepNotation("backward values", rf"\beta_{{{t}}}", rf"\beta_{{{t - 1}}}")
    return _StepNotation("forward values", rf"\alpha_{{{t - 1}}}", rf"\alpha_{{{t}}}")


def _build_step_problem(section: TrellisSection) -> Problem:
    decoded, step_notation = section.decoded, _choose_notation(section)
    uses_logs = decoded.settings.uses_log_metrics
    terms_by_state = section.collect_branch_terms()
    answer = section.apply_rule(section.compute_state_metric)
    labels = tuple(f"{step_notation.output_symbol}({decoded.format_state_name(s)})" for s in terms_by_state)
    expressions = []
    for terms in terms_by_state.values():
        formatted_terms = [decoded.format_path_metrics(*term) for term in terms]
        expressions.append(decoded.format_combined_terms(formatted_terms, section.maximize))
    extension = "add its metric to" if uses_logs else "multiply its weight by"
    if section.maximize:
        reduction = "keep the largest"
    elif uses_logs:
        reduction = r"combine the results $a$ and $b$ as $\ln(e^a + e^b)$"
    else:
        reduction = "add the results"
    return Problem(
        prompt=_format_prompt(section, step_notation),
        note="All values are logarithms, so larger is better." if uses_logs else "Do not normalize.",
        answer_key=NumbersKey(
            right=answer,
            labels=labels,
            spoken=tuple(f"State {decoded.trellis.states[state]}" for state in terms_by_state),
            mistakes=tuple(_iter_mistakes(section)),
        ),
        hints=(
            Hint(
                "The idea",
                "Take one state at a time, and find the branches that "
                f"{'leave' if section.backward else 'enter'} it.",
            ),
            Hint(
                "The rule",
                f"For each of them, {extension} ${step_notation.input_symbol}$ at its other end. "
                f"Then {reduction}.",
            ),
            Hint("With the numbers in", f"${labels[0]} = {{}}$ ${expressions[0]}$"),
        ),
        solution="\n\n".join(
            f"${label} = {{}}$ ${expression}$ ${{}} = {notation.format_number(value)}$"
            for label, expression, value in zip(labels, expressions, answer, strict=True)
        ),
    )


def _format_prompt(section: TrellisSection, step_notation: _StepNotation) -> str:
    decoded, input_metrics = section.decoded, section.input_state_metrics
    task = (
        f"Take one step of {'the Viterbi algorithm' if section.maximize else 'BCJR'}. "
        f"Find the {step_notation.noun} ${step_notation.output_symbol}$, "
        f"from ${step_notation.input_symbol}$ and the branches of step {section.t}."
    )
    state_table = format_markdown_table(
        ["State", *(f"${decoded.format_state_name(state)}$" for state in input_metrics)],
        [[step_notation.input_symbol, *map(decoded.format_metric, input_metrics.values())]],
    )
    branch_rows = [
        [
            *map(decoded.format_state_name, decoded.get_branch_endpoints(branch)),
            decoded.format_metric(section.get_branch_metric(branch)),
        ]
        for branch in decoded.list_active_branches(section.t)
    ]
    metric_header = r"Metric $\gamma$" if decoded.settings.uses_log_metrics else "Weight"
    return "\n\n".join([task, state_table, format_markdown_table(["From", "To", metric_header], branch_rows)])


def _iter_mistakes(section: TrellisSection) -> Iterator[NumericMistake]:
    uses_logs = section.decoded.settings.uses_log_metrics
    yield build_numeric_mistake(
        "dropped-the-branch-metric",
        section.apply_rule(
            lambda terms: _reduce_path_metrics([term.state_metric for term in terms], section.maximize)
        ),
        "You carried the old values across without the branches' own numbers. Those are what this step's "
        f"observation has to say, so {'add' if uses_logs else 'multiply'} each one in first.",
    )
    if not uses_logs:
        weights = section.apply_rule(section.compute_state_metric)
        if total := sum(weights):
            yield build_numeric_mistake(
                "normalized-the-values",
                [weight / total for weight in weights],
                "Your values are in the right ratio, and a decoder may scale them so. "
                "Here, leave them unscaled.",
            )
    # The other mistakes concern how branches are combined, so they need a state with more than one.
    if any(len(terms) != 1 for terms in section.collect_branch_terms().values()):
        yield from _iter_viterbi_mistakes(section) if section.maximize else _iter_bcjr_mistakes(section)


def _sum_totals(terms: Sequence[BranchTerm]) -> float:
    return sum(term.total for term in terms)


def _iter_viterbi_mistakes(section: TrellisSection) -> Iterator[NumericMistake]:
    yield build_numeric_mistake(
        "took-min-for-max",
        section.apply_rule(lambda terms: min(term.total for term in terms)),
        "You kept the smaller candidate. That suits distances, but here larger means likelier.",
    )
    sum_rules: list[UpdateRule] = [lambda terms: _reduce_path_metrics([term.total for term in terms], False)]
    if section.decoded.settings.uses_log_metrics:
        sum_rules.append(_sum_totals)
    for rule in sum_rules:
        yield build_numeric_mistake(
            "took-sum-for-max",
            section.apply_rule(rule),
            "You combined the candidates. Viterbi keeps one, and discards the rest.",
        )
    yield build_numeric_mistake(
        "compared-before-adding",
        section.apply_rule(lambda terms: max(terms, key=lambda term: term.state_metric).total),
        "You chose the best old state, and only then used its branch. "
        "A path that was behind can overtake on this step, so compare the totals.",
    )


def _iter_bcjr_mistakes(section: TrellisSection) -> Iterator[NumericMistake]:
    decoded = section.decoded
    yield build_numeric_mistake(
        "took-max-for-sum",
        section.apply_rule(lambda terms: max(term.total for term in terms)),
        "You kept only the best branch, as max-log BCJR does. BCJR counts every path.",
    )
    if decoded.settings.uses_log_metrics:
        yield build_numeric_mistake(
            "added-the-logarithms",
            section.apply_rule(_sum_totals),
            r"You added the logarithms, which multiplies the paths' weights. "
            r"To add the weights, take $\ln(e^a + e^b)$.",
        )
    if decoded.reachable_states[section.t - 1] == decoded.reachable_states[section.t]:
        yield build_numeric_mistake(
            "followed-the-branches-the-wrong-way",
            section.apply_rule(section.compute_state_metric, reverse_branches=True),
            "You used each branch the wrong way round. A forward value gathers the branches that *enter* "
            "its state, and a backward value those that *leave* it.",
        )
