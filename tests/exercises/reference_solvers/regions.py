"""Reference solvers for region graphs."""

import re


def parse_region_rows(problem):
    """Return each region's table cells as lists of names without markup."""
    lines = [line.strip("| ").split(" | ") for line in problem.prompt.splitlines() if line.startswith("| $")]
    return [[re.findall(r"\$(.*?)\$", re.sub(r"[_{}]", "", cell)) for cell in line] for line in lines]


def counting_numbers(problem):
    parents = {name: parent_names for (name,), _, parent_names in parse_region_rows(problem)}

    def find_ancestors(name):
        return {a for parent in parents[name] for a in (parent, *find_ancestors(parent))}

    def compute_counting_numbers(rule):
        def compute_count(name):
            return rule(name, compute_count) if parents[name] else 1

        return [compute_count(name) for name in parents if parents[name]]

    yield (
        None,
        compute_counting_numbers(
            lambda name, compute_count: 1 - sum(map(compute_count, find_ancestors(name)))
        ),
    )
    yield (
        "counted-only-parents",
        compute_counting_numbers(lambda name, compute_count: 1 - sum(map(compute_count, parents[name]))),
    )
    yield (
        "used-d-for-d-minus-1",
        compute_counting_numbers(lambda name, compute_count: -sum(map(compute_count, find_ancestors(name)))),
    )
    yield (
        "gave-every-ancestor-1",
        compute_counting_numbers(lambda name, compute_count: 1 - len(find_ancestors(name))),
    )


def valid_regions(problem):
    graph, table = problem.inputs.model.graph, parse_region_rows(problem)
    counts = {
        node: [int(count) for _, variables, factors, (count,) in table if node in variables + factors]
        for node in graph.neighbors
    }

    def select_nodes(predicate):
        return [node for node in counts if predicate(node)] or [problem.answer_key.items[-1].key]

    yield None, select_nodes(lambda node: sum(counts[node]) != 1)
    yield "picked-every-shared-node", select_nodes(lambda node: len(counts[node]) > 1)
    yield "forgot-the-factors", select_nodes(lambda node: sum(counts[node]) != 1 and node in graph.variables)
    yield "missed-an-undercount", select_nodes(lambda node: sum(counts[node]) > 1)
