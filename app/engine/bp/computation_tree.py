"""The computation tree: the model on which a given number of flooding iterations is exact."""

from collections.abc import Iterator
from typing import NamedTuple

from ...common.errors import require_known_name
from ..graphs.discrete import Factor, FactorGraph


class UnrolledNode(NamedTuple):
    """A copy of the node `original`. `iteration` counts the factors on its path from the root."""

    name: str
    original: str
    parent: str | None
    iteration: int


def unroll_graph(graph: FactorGraph, root: str) -> Iterator[UnrolledNode]:
    """Yield the tree's nodes in breadth-first order, one for each non-backtracking walk from `root`.

    The sequence is infinite if the component of `root` has a cycle.
    """
    require_known_name(root, graph.variables, "variable", "root")
    root_node = UnrolledNode(f"{root}#0", root, None, 0)
    queue: list[tuple[UnrolledNode, str | None]] = [(root_node, None)]
    yield root_node
    for node, predecessor in queue:
        for neighbor in graph.neighbors[node.original]:
            if neighbor != predecessor:
                iteration = node.iteration + 1 if neighbor in graph.factors else node.iteration
                child = UnrolledNode(f"{neighbor}#{len(queue)}", neighbor, node.name, iteration)
                queue.append((child, node.original))
                yield child


def build_computation_tree(graph: FactorGraph, nodes: list[UnrolledNode]) -> FactorGraph:
    """Build the tree model from the nodes that `unroll_graph` yields for a whole number of iterations.

    Each node has the table or the evidence of its original.
    """
    originals = {node.name: node.original for node in nodes}
    neighbors_by_original: dict[str, dict[str, str]] = {node.name: {} for node in nodes}
    for node in nodes:
        if node.parent:
            neighbors_by_original[node.name][originals[node.parent]] = node.parent
            neighbors_by_original[node.parent][node.original] = node.name
    variables, factors, evidence = {}, {}, {}
    for name, original in originals.items():
        if original in graph.factors:
            factor = graph.factors[original]
            scope = [neighbors_by_original[name][variable] for variable in factor.scope]
            factors[name] = Factor(scope, factor.table)
        else:
            variables[name] = graph.variables[original]
        if original in graph.evidence:
            evidence[name] = graph.evidence[original]
    return FactorGraph(variables, factors, evidence)
