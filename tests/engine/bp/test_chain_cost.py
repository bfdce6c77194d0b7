"""The cost formulas, compared with the real rules and schedules run on numbers that count operations."""

from collections import Counter
from functools import reduce
from itertools import product
from operator import mul

import numpy as np
import pytest

from factortutor.engine.bp.chain_cost import (
    count_enumeration_operations,
    count_repeated_pass_operations,
    count_two_pass_operations,
)
from factortutor.engine.bp.rules import apply_factor_rule, apply_variable_rule
from factortutor.engine.bp.schedules import build_two_pass_order
from factortutor.engine.graphs.discrete import Factor, FactorGraph


class CountingNumber:
    """A number that supports only multiplication and addition, and counts both."""

    __slots__ = ("counts", "value")

    def __init__(self, value, counts):
        self.value, self.counts = value, counts

    def __mul__(self, other):
        self.counts["×"] += 1
        return CountingNumber(self.value * other.value, self.counts)

    def __add__(self, other):
        self.counts["+"] += 1
        return CountingNumber(self.value + other.value, self.counts)


class Chain:
    """A random Markov chain, with three methods of computing its marginals."""

    def __init__(self, length, states):
        rng, names = np.random.default_rng(length), [f"x{k}" for k in range(length)]
        scopes = [names[max(0, k - 1) : k + 1] for k in range(length)]
        self.graph = FactorGraph(
            dict.fromkeys(names, range(states)),
            {
                f"f{k}": Factor(scope, rng.dirichlet(np.ones(states), (states,) * (len(scope) - 1)))
                for k, scope in enumerate(scopes)
            },
        )
        self.states, self.counts = states, Counter()
        self.tables = {name: self.wrap_numbers(f.table.flat) for name, f in self.graph.factors.items()}

    def wrap_numbers(self, values):
        return [CountingNumber(float(value), self.counts) for value in values]

    def multiply_incoming(self, messages, variable, excluded=None):
        result = self.wrap_numbers([1] * self.states)
        apply_variable_rule(
            result, [messages[f, variable] for f in self.graph.neighbors[variable] if f != excluded]
        )
        return result

    def send_messages(self, edges):
        messages, unused = {}, [None] * self.states
        for sender, recipient in edges:
            if sender in self.graph.variables:
                message = self.multiply_incoming(messages, sender, excluded=recipient)
            else:
                scope, message = self.graph.neighbors[sender], self.wrap_numbers([0] * self.states)
                incoming = [unused if name == recipient else messages[name, sender] for name in scope]
                apply_factor_rule(
                    message,
                    self.tables[sender],
                    incoming,
                    list(map(len, incoming)),
                    scope.index(recipient),
                    False,
                )
            messages[sender, recipient] = message
        return messages

    def solve_by_enumeration(self):
        totals = [self.wrap_numbers([0] * self.states) for _ in self.graph.variables]
        for assignment in product(range(self.states), repeat=len(totals)):
            rows = [
                before * self.states + state
                for before, state in zip((0, *assignment), assignment, strict=False)
            ]
            weight = reduce(mul, (table[row] for table, row in zip(self.tables.values(), rows, strict=True)))
            for total, state in zip(totals, assignment, strict=True):
                total[state] += weight
        return totals

    def solve_by_repeated_passes(self):
        inward = len(self.graph.edges)
        return [
            self.multiply_incoming(self.send_messages(build_two_pass_order(self.graph, v)[:inward]), v)
            for v in self.graph.variables
        ]

    def solve_by_two_passes(self):
        messages = self.send_messages(build_two_pass_order(self.graph))
        return [self.multiply_incoming(messages, name) for name in self.graph.variables]


SMALL_SIZES = list(product((1, 2, 3, 5), (2, 3, 4)))
CASES = [
    *(
        (Chain.solve_by_enumeration, count_enumeration_operations, *size)
        for size in [*SMALL_SIZES, (13, 2), (2, 64)]
    ),
    *(
        (Chain.solve_by_repeated_passes, count_repeated_pass_operations, *size)
        for size in [*SMALL_SIZES, (100, 2), (20, 16), (5, 64)]
    ),
    *(
        (Chain.solve_by_two_passes, count_two_pass_operations, *size)
        for size in [*SMALL_SIZES, (100, 64), (1000, 3)]
    ),
]


@pytest.mark.parametrize(("method", "formula", "length", "states"), CASES)
@pytest.mark.slow
def test_formula_matches_counted_operations(method, formula, length, states):
    chain = Chain(length, states)
    marginals = method(chain)
    assert formula(length, states) == (chain.counts["×"], chain.counts["+"])
    expected = None
    for marginal, factor in zip(marginals, chain.graph.factors.values(), strict=True):
        expected = factor.table if expected is None else expected @ factor.table
        assert [number.value for number in marginal] == pytest.approx(expected)


def test_enumeration_cost_passes_1e9_at_25_bits_and_1e12_at_34():
    assert count_enumeration_operations(24, 2).total < 10**9 < count_enumeration_operations(25, 2).total
    assert count_enumeration_operations(33, 2).total < 10**12 < count_enumeration_operations(34, 2).total
    assert count_two_pass_operations(25, 2).total < 1000
