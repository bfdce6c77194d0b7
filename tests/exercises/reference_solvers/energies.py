"""Reference solvers for entropies and free energies."""

import math
from itertools import product


def iter_operand_tables(problem, kind):
    """Yield (name, scope, values by joint state) for each operand of `kind`."""
    graph = problem.inputs.model.graph
    for operand in problem.inputs.operands:
        if operand.kind == kind:
            states = product(*(graph.variables[name] for name in operand.scope))
            values = (float(f"{value:.4g}") for value in operand.values)
            yield operand.names[0], operand.scope, dict(zip(states, values, strict=True))


def compute_entropy(belief):
    return -sum(probability * math.log(probability) for probability in belief.values() if probability)


def compute_mean_energy(scope, belief, factor_scope, table):
    axes = [scope.index(name) for name in factor_scope]
    return -sum(b * math.log(table[tuple(states[k] for k in axes)]) for states, b in belief.items() if b)


def compute_entropy_answers(problem):
    """Map None to the entropy of the given beliefs, and each mistake id to its incorrect value."""
    graph = problem.inputs.model.graph
    node_entropies = {
        name: compute_entropy(belief) for name, _, belief in iter_operand_tables(problem, "belief")
    }
    if list(node_entropies) == ["trial"]:
        return {None: node_entropies["trial"], "flipped-the-entropy": -node_entropies["trial"]}
    factor_entropy = sum(node_entropies.get(name, 0) for name in graph.factors)
    degree = {v: sum(v in factor.scope for factor in graph.factors.values()) for v in graph.variables}
    correct = factor_entropy - sum((d - 1) * node_entropies[v] for v, d in degree.items())
    return {
        None: correct,
        "flipped-the-entropy": -correct,
        "used-d-for-d-minus-1": factor_entropy - sum(d * node_entropies[v] for v, d in degree.items()),
        "forgot-the-correction": factor_entropy,
    }


def entropy(problem):
    entropies = compute_entropy_answers(problem)
    yield from ((name, [value]) for name, value in entropies.items())
    yield "used-base-2", [entropies[None] * math.log2(math.e)]
    yield "used-base-10", [entropies[None] * math.log10(math.e)]


def gibbs_free_energy(problem):
    entropies, beliefs = (
        compute_entropy_answers(problem),
        {name: rest for name, *rest in iter_operand_tables(problem, "belief")},
    )
    energy = sum(
        compute_mean_energy(*(beliefs.get(name) or beliefs["trial"]), factor_scope, table)
        for name, factor_scope, table in iter_operand_tables(problem, "table")
    )
    yield from ((name, [energy - value]) for name, value in entropies.items())
    yield "flipped-the-energy", [-energy - entropies[None]]
    yield "used-base-2", [(energy - entropies[None]) * math.log2(math.e)]
    yield "used-base-2", [energy - entropies[None] * math.log2(math.e)]
    yield "used-base-10", [(energy - entropies[None]) * math.log10(math.e)]


bethe_entropy, bethe_free_energy = entropy, gibbs_free_energy
