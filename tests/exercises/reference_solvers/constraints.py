"""Reference solvers for max-product traceback and constraint pruning."""

import math
import re
from itertools import combinations, product

import numpy as np

from tests import oracle


def parse_backpointers(prompt):
    """Yield (parent, children, maximizers for each parent state) for each table in `prompt`."""
    plain_text = re.sub(r"[_{}$()]", "", prompt)
    for parent, children, cells in re.findall(
        r"\| If (\w+) is .*\n.*\n\| then (\S+) is \| (.*) \|", plain_text
    ):
        options = [[option.split(",") for option in cell.split(" or ")] for cell in cells.split(" | ")]
        yield parent, children.split(","), options


def compute_backpointers(tables, messages, states):
    for table in tables:
        (parent,) = (v for v in table.scope if (v, table.names[0]) not in messages)
        children = [v for v in table.scope if v != parent]
        terms = {state: {} for state in states[parent]}
        for row, value in zip(product(*map(states.get, table.scope)), table.values, strict=True):
            assignment = dict(zip(table.scope, row, strict=True))
            weights = [messages[v, table.names[0]][states[v].index(assignment[v])] for v in children]
            terms[assignment[parent]][tuple(assignment[v] for v in children)] = float(value) * math.prod(
                weights
            )
        yield parent, children, [[k for k in t if t[k] == max(t.values())] for t in terms.values()]


def traceback(problem):
    graph, (root,), operands = (
        problem.inputs.model.graph,
        problem.inputs.target_highlights.nodes,
        problem.inputs.operands,
    )
    states, free_variables = graph.variables, [v for v in graph.variables if v not in graph.evidence]
    messages = {
        operand.names: np.array(operand.values, dtype=float)
        for operand in operands
        if operand.kind == "message"
    }
    tables = [operand for operand in operands if operand.kind == "table"]
    pending = list(
        compute_backpointers(tables, messages, states) if tables else parse_backpointers(problem.prompt)
    )
    inward = {sender: values for (sender, _), values in messages.items()}
    evidence_mask = np.array([graph.evidence.get(root, state) == state for state in states[root]])
    inward[root] = evidence_mask * math.prod(
        values for (_, recipient), values in messages.items() if recipient == root
    )
    assignments = [{root: states[root][k]} for k in np.flatnonzero(inward[root] == inward[root].max())]
    while pending:
        pending.remove(table := next(table for table in pending if table[0] in assignments[0]))
        parent, children, options = table
        assignments = [
            assignment | dict(zip(children, option, strict=True))
            for assignment in assignments
            for option in options[states[parent].index(assignment[parent])]
        ]
    optimal_assignments = [tuple(assignment[v] for v in free_variables) for assignment in assignments]
    yield from ((None, assignment) for assignment in optimal_assignments)
    yield "skipped-the-traceback", [states[v][inward[v].argmax()] for v in free_variables]
    marginals = oracle.solve_by_enumeration(graph)[1]
    if all(marginals[v].count(max(marginals[v])) == 1 for v in free_variables):
        yield "strung-together-the-marginals", [states[v][np.argmax(marginals[v])] for v in free_variables]
    for mixture in set(product(*zip(*optimal_assignments, strict=True))) - set(optimal_assignments):
        yield "broke-ties-separately", mixture


def prune(problem):
    graph, (name,) = problem.inputs.model.graph, problem.inputs.target_highlights.nodes
    scope, candidates = (
        graph.factors[name].scope,
        [tuple(item.plain.split(" = ")) for item in problem.answer_key.items],
    )
    rows = list(product(*([(v, state) for state in graph.variables[v]] for v in scope)))
    if "all different" in problem.prompt:
        allowed = [set(row) for row in rows if len({state for _, state in row}) == len(row)]
    else:
        allowed = [
            set(row)
            for row, is_allowed in zip(rows, problem.inputs.operands[0].values, strict=True)
            if is_allowed
        ]
    pairs = {frozenset(pair) for row in allowed for pair in combinations(row, 2)}

    def prune_pairwise(remaining):
        return [
            candidate
            for candidate in remaining
            if all(
                any({candidate, other} in pairs for other in remaining if other[0] == v)
                for v in scope
                if v != candidate[0]
            )
        ]

    def format_selection(selected):
        return [" = ".join(candidate) for candidate in candidates if candidate in selected]

    solutions = [row for row in allowed if row <= set(candidates)]
    yield None, format_selection(kept := set().union(*solutions))
    yield "checked-pairs-only", format_selection(remaining := prune_pairwise(candidates))
    while prune_pairwise(remaining) != remaining:
        remaining = prune_pairwise(remaining)
    yield "checked-pairs-only", format_selection(remaining)
    yield "kept-one-solution", format_selection(solutions[-1])
    if pruned := set(candidates) - kept:
        yield "ticked-the-losers", format_selection(pruned)
