"""Reference results by enumeration in exact fractions, independent of the engine's arithmetic."""

import math
import random
from fractions import Fraction
from itertools import product

from factortutor.engine.graphs.discrete import Factor, FactorGraph


def enumerate_weights(graph):
    """Yield each configuration that agrees with the evidence, with its weight."""
    names = list(graph.variables)
    for indices in product(*(range(len(states)) for states in graph.variables.values())):
        state_indices = dict(zip(names, indices, strict=True))
        states = {name: graph.variables[name][state_indices[name]] for name in names}
        if all(states[name] == observed for name, observed in graph.evidence.items()):
            entries = [
                factor.table[tuple(state_indices[name] for name in factor.scope)]
                for factor in graph.factors.values()
            ]
            yield states, math.prod(map(Fraction, entries))


def solve_by_enumeration(graph, fold=sum):
    """Return the total weight (the maximum with `fold=max`), and every variable's normalized marginal."""
    table = list(enumerate_weights(graph))
    marginals = {}
    for name, states in graph.variables.items():
        totals = [
            fold([0, *(weight for assignment, weight in table if assignment[name] == state)])
            for state in states
        ]
        marginals[name] = [float(total / sum(totals)) for total in totals] if any(totals) else None
    return fold(weight for _, weight in table), marginals


def create_random_model(seed, loops=0, size=6):
    """Create a forest plus `loops` extra factors, with 1 to 3 states, arities 0 to 3, zeros and evidence."""
    rng = random.Random(seed)
    variables = {
        f"v{k}": [f"s{j}" for j in range(rng.choice([1, 2, 2, 3, 3]))] for k in range(rng.randint(1, size))
    }
    names, scopes, connected_count = list(variables), [], 1
    while connected_count < len(names):
        new_names = names[connected_count : connected_count + rng.randint(1, 2)]
        scope = [rng.choice(names[:connected_count]), *new_names]
        if rng.random() < 0.85:
            scopes.append(scope)
        connected_count += len(new_names)
    scopes += [[name] for name in rng.choices(names, k=3)]
    if rng.random() < 0.2:
        scopes.append([])
    scopes += [rng.sample(names, min(len(names), rng.randint(2, 3))) for _ in range(loops)]

    def draw_table(scope):
        if not scope:
            return 0 if rng.random() < 0.12 else rng.choice([1, 2, round(rng.uniform(0.1, 4), 3)])
        return [draw_table(scope[1:]) for _ in variables[scope[0]]]

    scopes = [rng.sample(scope, len(scope)) for scope in rng.sample(scopes, len(scopes))]
    factors = {f"f{k}": Factor(scope, draw_table(scope)) for k, scope in enumerate(scopes)}
    evidence = {name: rng.choice(states) for name, states in variables.items() if rng.random() < 0.2}
    return FactorGraph(dict(rng.sample(list(variables.items()), len(names))), factors, evidence)


def create_binary_model(factors, extra="", **evidence):
    """Create a binary model from {"ab": table}, where each letter of a key is a variable of that factor."""
    variables = {name: "01" for name in "".join(factors) + extra if name.isalpha()}
    named_factors = {
        f"f_{key}": Factor([c for c in key if c.isalpha()], table) for key, table in factors.items()
    }
    return FactorGraph(variables, named_factors, evidence)
