"""Reference solvers for graph drawing, messages, beliefs and schedules."""

import math
import re
from itertools import combinations, product

import numpy as np


def round_as_displayed(values):
    return np.array([float(f"{value:.4g}") for value in values])


class DisplayedInputs:
    """A problem's inputs, rounded to the displayed precision."""

    def __init__(self, problem):
        self.graph, self.target = problem.inputs.model.graph, problem.inputs.target_highlights
        self.maximize = "max-product" in problem.prompt
        self.messages, self.tables = {}, {}
        for operand in problem.inputs.operands:
            if operand.kind == "message":
                self.messages[operand.names[0]] = round_as_displayed(operand.values)
            else:
                shape = [len(self.graph.variables[name]) for name in operand.scope]
                self.tables[operand.names[0]] = (
                    operand.scope,
                    round_as_displayed(operand.values).reshape(shape),
                )

    def get_evidence_mask(self, variable):
        states = self.graph.variables[variable]
        return np.array([float(self.graph.evidence.get(variable, state) == state) for state in states])

    def compute_joint(self, evidence=True, factor_names=None):
        """Return the weight of every configuration, with one axis for each variable."""
        names = list(self.graph.variables)
        joint = np.zeros([len(states) for states in self.graph.variables.values()])
        for index in np.ndindex(joint.shape):
            state_indices = dict(zip(names, index, strict=True))
            entries = [
                table[tuple(state_indices[v] for v in scope)]
                for name, (scope, table) in self.tables.items()
                if factor_names is None or name in factor_names
            ]
            joint[index] = math.prod(entries) * math.prod(
                self.get_evidence_mask(v)[state_indices[v]] if evidence else 1 for v in names
            )
        return joint


def compute_factor_message(scope, table, inputs, kept_variable, maximize):
    """Multiply `table` by each message in `inputs`, and sum or maximize out all but `kept_variable`."""
    for name, values in inputs.items():
        table = table * values.reshape([-1 if v == name else 1 for v in scope])
    other_axes = tuple(k for k, name in enumerate(scope) if name != kept_variable)
    return table.max(axis=other_axes) if maximize else table.sum(axis=other_axes)


def solve_variable_node(displayed, variable, inputs):
    ones, evidence_mask = (
        np.ones(len(displayed.graph.variables[variable])),
        displayed.get_evidence_mask(variable),
    )
    yield None, evidence_mask * math.prod(inputs.values())
    if variable in displayed.graph.evidence:
        yield "ignored-the-evidence", ones * math.prod(inputs.values())
        return
    for name in inputs:
        is_unary = len(displayed.graph.factors[name].scope) == 1
        yield (
            "left-out-the-local-factor" if is_unary else "left-out-an-input",
            ones * math.prod(m for other, m in inputs.items() if other != name),
        )
    if len(inputs) > 1:
        yield "added-the-inputs", sum(inputs.values())
        yield "added-the-inputs", sum(inputs.values()) / len(inputs)


def message(problem):
    displayed = DisplayedInputs(problem)
    ((sender, recipient),) = displayed.target.directed_edges
    inputs = {name: values for name, values in displayed.messages.items() if name != recipient}
    if sender in displayed.graph.variables:
        yield from solve_variable_node(displayed, sender, inputs)
        if sender not in displayed.graph.evidence:
            yield "included-own-message", math.prod(displayed.messages.values())
            if not inputs:
                yield "started-from-zeros", 0 * displayed.get_evidence_mask(sender)
        return
    scope, table = displayed.tables[sender]

    def compute_message(table=table, kept_variable=recipient, inputs=inputs, maximize=displayed.maximize):
        return compute_factor_message(scope, table, inputs, kept_variable, maximize)

    yield None, compute_message()
    yield (
        "took-sum-for-max" if displayed.maximize else "took-max-for-sum",
        compute_message(maximize=not displayed.maximize),
    )
    if inputs and displayed.messages[recipient].all():
        yield "included-own-message", compute_message(inputs=displayed.messages)
    if len(scope) == 2 and len(set(table.shape)) == 1:
        yield "read-the-table-transposed", compute_message(table.T)
    for name in inputs:
        yield (
            "ignored-an-input",
            compute_message(inputs={other: m for other, m in inputs.items() if other != name}),
        )
        if len(inputs[name]) == len(displayed.messages[recipient]):
            yield "summed-out-the-wrong-variable", compute_message(kept_variable=name)


def flooding(graph, variable):
    """Return the unnormalized belief of `variable` after 40 iterations of loopy belief propagation."""
    edges = [(a, v) for a, factor in graph.factors.items() for v in factor.scope]
    to_variable = {edge: np.ones(len(graph.variables[edge[1]])) for edge in edges}
    evidence_masks = {
        v: np.array([float(graph.evidence.get(v, s) == s) for s in states])
        for v, states in graph.variables.items()
    }
    for _ in range(40):
        for a, v in edges:
            scope, table = graph.factors[a].scope, graph.factors[a].table
            for u in set(scope) - {v}:
                to_factor = evidence_masks[u] * math.prod(
                    to_variable[b, w] for b, w in edges if w == u and b != a
                )
                table = table * to_factor.reshape([-1 if w == u else 1 for w in scope])
            to_variable[a, v] = table.sum(axis=tuple(k for k, w in enumerate(scope) if w != v)) / table.sum()
    return evidence_masks[variable] * math.prod(to_variable[a, v] for a, v in edges if v == variable)


def has_cycle(graph):
    return sum(len(f.scope) for f in graph.factors.values()) >= len(graph.variables) + len(graph.factors)


def marginalize(displayed, joint, variable, fold=np.sum):
    return fold(joint, axis=tuple(k for k, name in enumerate(displayed.graph.variables) if name != variable))


def belief(problem):
    displayed = DisplayedInputs(problem)
    (variable,) = displayed.target.nodes
    answers = list(solve_variable_node(displayed, variable, displayed.messages))
    yield from ((name, values / values.sum()) for name, values in answers)
    yield "did-not-normalize", answers[0][1]
    if has_cycle(displayed.graph):
        displayed.tables = {
            name: (factor.scope, factor.table) for name, factor in displayed.graph.factors.items()
        }
        yield (
            "gave-the-marginal-for-the-belief",
            marginalize(displayed, displayed.compute_joint(), variable) / displayed.compute_joint().sum(),
        )


def marginal(problem):
    displayed = DisplayedInputs(problem)
    (variable,) = displayed.target.nodes
    adjacent_factors = [name for name, (scope, _) in displayed.tables.items() if variable in scope]
    answers = {
        None: marginalize(displayed, displayed.compute_joint(), variable),
        "ignored-the-evidence": marginalize(displayed, displayed.compute_joint(evidence=False), variable),
        "took-max-for-sum": marginalize(displayed, displayed.compute_joint(), variable, np.max),
        "used-only-the-nearest-factors": marginalize(
            displayed, displayed.compute_joint(factor_names=adjacent_factors), variable
        ),
    }
    if has_cycle(displayed.graph):
        answers["gave-the-belief-for-the-marginal"] = flooding(displayed.graph, variable)
    yield from ((name, values / values.sum()) for name, values in answers.items())
    yield "did-not-normalize", answers[None]


def partition(problem):
    displayed = DisplayedInputs(problem)
    if displayed.messages:
        yield from (
            (name, [values.sum()])
            for name, values in solve_variable_node(displayed, displayed.target.nodes[0], displayed.messages)
        )
        yield "took-max-for-sum", [math.prod(displayed.messages.values()).max()]
        yield "summed-before-multiplying", [math.prod(values.sum() for values in displayed.messages.values())]
        return
    yield None, [displayed.compute_joint().sum()]
    yield "ignored-the-evidence", [displayed.compute_joint(evidence=False).sum()]
    yield "took-max-for-sum", [displayed.compute_joint().max()]
    yield "summed-before-multiplying", [math.prod(table.sum() for _, table in displayed.tables.values())]
    for name, (scope, _) in displayed.tables.items():
        if len(scope) == 1:
            yield (
                "left-out-the-local-factor",
                [displayed.compute_joint(factor_names=displayed.tables.keys() - {name}).sum()],
            )


def best(problem):
    displayed = DisplayedInputs(problem)
    variables, joint = displayed.graph.variables, displayed.compute_joint()

    def get_state_names(indices):
        return [
            variables[v][k]
            for v, k in zip(variables, indices, strict=True)
            if v not in displayed.graph.evidence
        ]

    def find_subtree_factors(variable, factor=None):
        """Return the factors reachable from `variable` without passing through `factor`."""
        adjacent_factors = [
            a for a, (scope, _) in displayed.tables.items() if variable in scope and a != factor
        ]
        return {
            *adjacent_factors,
            *(
                b
                for a in adjacent_factors
                for v in displayed.tables[a][0]
                if v != variable
                for b in find_subtree_factors(v, a)
            ),
        }

    yield from (
        (None, get_state_names(index))
        for index in np.argwhere(np.isclose(joint, joint.max(), rtol=1e-12, atol=0))
    )
    yield (
        "strung-together-the-marginals",
        get_state_names(marginalize(displayed, joint, v).argmax() for v in variables),
    )
    if not has_cycle(displayed.graph):
        root, forward = list(variables)[-1], []
        for v in variables:
            factors_toward_root = [
                a
                for a in displayed.tables
                if v in displayed.tables[a][0]
                and any(
                    root in displayed.tables[b][0]
                    for b in find_subtree_factors(v) - find_subtree_factors(v, a)
                )
            ]
            subtree = (
                find_subtree_factors(v) if v == root else find_subtree_factors(v, factors_toward_root[0])
            )
            forward.append(
                marginalize(displayed, displayed.compute_joint(factor_names=subtree), v, np.max).argmax()
            )
        yield "skipped-the-traceback", get_state_names(forward)


def draw(problem):
    product_text = problem.prompt.partition("this product.")[2] or dict(problem.hints)["The product"]
    formula = re.sub(r"[_{}]|\\text", "", product_text)
    scopes = [arguments.split(",") for arguments in re.findall(r"\((.*?)\)", formula)]

    def format_edges(factor_scopes):
        return [f"{row}:{name}" for row, scope in enumerate(reversed(factor_scopes)) for name in scope]

    yield None, format_edges(scopes)
    if any(len(scope) == 1 for scope in scopes):
        yield "left-out-a-local-factor", format_edges([scope for scope in scopes if len(scope) > 1])
    if any(len(scope) > 2 for scope in scopes):
        yield (
            "split-a-factor",
            format_edges([pair for s in scopes for pair in (combinations(s, 2) if len(s) > 2 else [s])]),
        )
    if len(set(map(frozenset, scopes))) < len(scopes):
        yield "drew-two-factors-as-one", format_edges(list(set(map(frozenset, scopes))))


def list_directed_edges(graph):
    edges = [(a, v) for a, factor in graph.factors.items() for v in factor.scope]
    return edges + [pair[::-1] for pair in edges]


def pick(problem):
    graph, edges = problem.inputs.model.graph, list_directed_edges(problem.inputs.model.graph)
    nodes = [*graph.variables, *graph.factors]
    if problem.inputs.target_highlights.nodes:
        (center,) = problem.inputs.target_highlights.nodes
        yield None, (neighbors := [b for a, b in edges if a == center])
        yield "included-the-node-itself", [*neighbors, center]
        if second_neighbors := {b for a, b in edges if a in neighbors} - {center}:
            yield "went-two-edges", list(second_neighbors)
        return
    if "leaf" in problem.prompt.rpartition("\n")[2]:
        correct = [node for node in nodes if sum(a == node for a, _ in edges) == 1]
    else:  # the smallest set in which every node has two neighbors is a cycle
        subsets = (subset for size in range(4, len(nodes) + 1, 2) for subset in combinations(nodes, size))
        correct = next(
            s for s in subsets if all(sum((node, other) in edges for other in s) == 2 for node in s)
        )
    yield None, list(correct)
    if variable_nodes := [node for node in correct if node in graph.variables]:
        yield "left-out-the-factors", variable_nodes


def is_ready(edges, sent, edge):
    return all((a, b) in sent for a, b in edges if b == edge[0] and a != edge[1])


def ready(problem):
    edges, sent = (
        list_directed_edges(problem.inputs.model.graph),
        problem.inputs.sent_highlights.directed_edges,
    )
    for edge in set(edges) - set(sent):
        yield None if is_ready(edges, sent, edge) else "sent-too-early", [" → ".join(edge)]


def schedule(problem):
    edges, order = list_directed_edges(problem.inputs.model.graph), []
    required = [
        pair for root, pair in product(problem.inputs.target_highlights.nodes, edges) if pair[1] == root
    ] or list(edges)
    for edge in required:
        required += [(a, b) for a, b in edges if b == edge[0] and a != edge[1] and (a, b) not in required]
    while pending := [edge for edge in required if edge not in order]:
        order.append(next(edge for edge in pending if is_ready(edges, order, edge)))
    keys = [" → ".join(edge) for edge in order]
    yield None, keys
    if not is_ready(edges, [], order[-1]):
        yield "sent-too-early", keys[::-1]
    yield "sent-twice", [*keys[:-1], keys[0]]
