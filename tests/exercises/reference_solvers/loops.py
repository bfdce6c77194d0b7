"""Reference solvers for one message of loopy belief propagation, given the previous iteration."""

import math
import re

import numpy as np

from tests.exercises.reference_solvers.graphs import (
    DisplayedInputs,
    compute_factor_message,
    round_as_displayed,
    solve_variable_node,
)


def solve_variable_message(displayed, messages, variable, factor):
    """Yield the correct and the mistaken messages from `variable` to `factor`."""
    incoming = {sender: values for (sender, recipient), values in messages.items() if recipient == variable}
    yield from solve_variable_node(
        displayed, variable, {name: m for name, m in incoming.items() if name != factor}
    )
    if variable in displayed.graph.evidence:
        return
    if incoming:
        yield "included-own-message", math.prod(incoming.values())
        return
    yield "started-from-zeros", 0 * displayed.get_evidence_mask(variable)
    priors = [table for scope, table in displayed.tables.values() if scope == (variable,)]
    yield from (("started-from-the-prior", prior) for prior in priors[:1])


def solve_undamped_message(displayed, messages, factor, recipient):
    scope, table = displayed.tables[factor]
    options = {
        name: list(solve_variable_message(displayed, messages, name, factor))
        for name in scope
        if name != recipient
    }
    inputs = {name: answers[0][1] / answers[0][1].sum() for name, answers in options.items()}

    def compute_message(table=table, kept_variable=recipient, maximize=displayed.maximize, **overrides):
        return compute_factor_message(scope, table, inputs | overrides, kept_variable, maximize)

    yield None, compute_message()
    yield (
        "took-sum-for-max" if displayed.maximize else "took-max-for-sum",
        compute_message(maximize=not displayed.maximize),
    )
    if len(scope) == 2 and len(set(table.shape)) == 1:
        yield "read-the-table-transposed", compute_message(table.T)
    for name, answers in options.items():
        yield from ((mistake_id, compute_message(**{name: values})) for mistake_id, values in answers[1:])
        yield "ignored-an-input", compute_message(**{name: np.ones(len(inputs[name]))})
        if len(inputs[name]) == len(displayed.get_evidence_mask(recipient)):
            yield "summed-out-the-wrong-variable", compute_message(kept_variable=name)


def loopy_message(problem):
    displayed = DisplayedInputs(problem)
    ((sender, recipient),) = displayed.target.directed_edges
    messages = {
        operand.names: round_as_displayed(operand.values)
        for operand in problem.inputs.operands
        if operand.kind == "message"
    }
    if sender in displayed.graph.variables:
        yield from solve_variable_message(displayed, messages, sender, recipient)
        return
    answers = list(solve_undamped_message(displayed, messages, sender, recipient))
    if not (damping_match := re.search(r"with damping (0\.\d+)", problem.prompt)):
        yield from answers
        return
    damping_factor, undamped = float(damping_match[1]), answers[0][1]
    previous = messages.get((sender, recipient), np.ones(len(undamped)) / len(undamped))

    def apply_damping(new, damping_factor=damping_factor):
        return np.where(new > 0, (1 - damping_factor) * new + damping_factor * previous, 0)

    yield from ((name, apply_damping(values / (values.sum() or 1))) for name, values in answers)
    yield "did-not-damp", undamped
    yield "swapped-the-damping-weights", apply_damping(undamped / undamped.sum(), 1 - damping_factor)
    yield "did-not-damp", apply_damping(undamped)
