"""Reference solvers for trellis algorithms and convolutional encoding."""

import math
import re
from collections.abc import Callable
from functools import reduce
from itertools import pairwise, product
from operator import xor
from typing import NamedTuple


def parse_tables(problem):
    for block in problem.prompt.split("\n\n"):
        if block.startswith("|"):
            header, _, *rows = (
                [re.sub(r"\\text|[${}]", "", cell).strip() for cell in line.split("|")[1:-1]]
                for line in block.splitlines()
            )
            yield header, rows


def parse_value(cell):
    return float(cell.replace(r" \times 10^", "e"))


def log_sum_exp(values):
    return math.log(sum(map(math.exp, values)))


class TrellisStep(NamedTuple):
    """The operations of one trellis step, in the domain that the problem uses."""

    apply_rule: Callable
    extend_paths: Callable
    add: Callable
    is_log_domain: bool
    has_same_states: bool


def parse_trellis_step(problem):
    (header, (known_row,)), (branch_header, branches) = parse_tables(problem)
    previous, is_log_domain = (
        dict(zip(header[1:], map(parse_value, known_row[1:]), strict=True)),
        "Metric" in branch_header[2],
    )
    target_states = [label.removeprefix("State ") for label in problem.answer_key.spoken]

    def apply_rule(rule, reverse=False):
        """Apply `rule` to the (previous value, branch metric) pairs of each target state."""
        target_column = int(("beta" in known_row[0]) == reverse)
        return [
            rule(
                [
                    (previous[row[1 - target_column]], parse_value(row[2]))
                    for row in branches
                    if row[target_column] == s
                ]
            )
            for s in target_states
        ]

    def extend_paths(pairs):
        return [round(a + b, 9) if is_log_domain else a * b for a, b in pairs]

    return TrellisStep(
        apply_rule,
        extend_paths,
        log_sum_exp if is_log_domain else sum,
        is_log_domain,
        set(target_states) == set(previous),
    )


def add_compare_select(problem):
    apply_rule, extend_paths, add, is_log_domain, _ = parse_trellis_step(problem)
    yield None, apply_rule(lambda pairs: max(extend_paths(pairs)))
    yield "took-min-for-max", apply_rule(lambda pairs: min(extend_paths(pairs)))
    yield "took-sum-for-max", apply_rule(lambda pairs: add(extend_paths(pairs)))
    if is_log_domain:
        yield "took-sum-for-max", apply_rule(lambda pairs: sum(extend_paths(pairs)))
    yield "dropped-the-branch-metric", apply_rule(lambda pairs: max(pairs)[0])
    yield (
        "compared-before-adding",
        apply_rule(lambda pairs: extend_paths(sorted(pairs, key=lambda pair: -pair[0]))[0]),
    )


def bcjr_step(problem):
    apply_rule, extend_paths, add, is_log_domain, has_same_states = parse_trellis_step(problem)
    yield None, apply_rule(lambda pairs: add(extend_paths(pairs)))
    yield "took-max-for-sum", apply_rule(lambda pairs: max(extend_paths(pairs)))
    yield "dropped-the-branch-metric", apply_rule(lambda pairs: add([previous for previous, _ in pairs]))
    if is_log_domain:
        yield "added-the-logarithms", apply_rule(lambda pairs: sum(extend_paths(pairs)))
    else:
        correct = apply_rule(lambda pairs: add(extend_paths(pairs)))
        yield "normalized-the-values", [weight / sum(correct) for weight in correct]
    if has_same_states:
        yield (
            "followed-the-branches-the-wrong-way",
            apply_rule(lambda pairs: add(extend_paths(pairs)), reverse=True),
        )


def best_path(problem):
    """Solve by enumerating every path."""
    (header, forward), (_, rows) = parse_tables(problem)
    is_log_domain, step_count, times = (
        "metric" in problem.prompt,
        len(problem.answer_key.states),
        range(1, len(header)),
    )
    branches = [(*re.fullmatch(r"(\S+) \\to ([^,]+)(?:.* = (\d))?", row[0]).groups(), row) for row in rows]
    paths = {}
    for path in product(*([b for b in branches if b[3][t]] for t in times)):
        if all(a[1] == b[0] for a, b in pairwise(path)):
            numbers = [parse_value(b[3][t]) for t, b in zip(times, path, strict=True)]
            paths[tuple(b[2] or b[1] for b in path[:step_count])] = (
                math.exp(sum(numbers)) if is_log_domain else math.prod(numbers)
            )
    yield from ((None, path) for path in paths if math.isclose(paths[path], max(paths.values())))
    best_states = [
        max((row for row in forward if row[t]), key=lambda row: parse_value(row[t]))[0] for t in times
    ]
    yield "skipped-the-traceback", [name[0] if is_log_domain else name for name in best_states[:step_count]]
    yield (
        "strung-together-the-marginals",
        [
            max(states, key=lambda state: sum(w for path, w in paths.items() if path[k] == state))
            for k, states in enumerate(problem.answer_key.states.values())
        ],
    )


def encode(problem):
    """Encode with a feedforward convolutional code."""
    rules = [
        [int(delay or 0) for delay in re.findall(r"u_\{t-?(\d*)\}", rule)]
        for rule in re.findall(r"\$(u_\{.*?)\$", problem.prompt)
    ]
    bits = dict(enumerate(map(int, re.search(r"message \$(\d+)", problem.prompt)[1])))
    memory = max(map(max, rules))

    def encode_bits(read_bit):
        return [
            "".join(str(reduce(xor, (read_bit(t, delay) for delay in rule))) for rule in rules)
            for t in range(len(problem.answer_key.states))
        ]

    yield None, (correct := encode_bits(lambda t, delay: bits.get(t - delay, 0)))
    yield "swapped-the-outputs", [output_bits[::-1] for output_bits in correct]
    yield "forgot-the-register", encode_bits(lambda t, delay: 0 if delay else bits.get(t, 0))
    yield (
        "reversed-the-register",
        encode_bits(lambda t, delay: bits.get(t - (delay and memory + 1 - delay), 0)),
    )
