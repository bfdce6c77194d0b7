"""The top-level inference functions, which accept a graph and evidence."""

from collections.abc import Mapping, Sequence
from typing import Any

from .common.errors import InputError
from .engine.bp import loopy
from .engine.exact.junction_tree import DEFAULT_MAX_ENTRIES, JunctionTree
from .engine.generalized_bp import inference
from .engine.graphs.discrete import Factor, FactorGraph
from .engine.results import InferenceResult, IterativeEstimate, MapConfiguration


def _apply_evidence(graph: FactorGraph, evidence: Mapping[str, object] | None) -> FactorGraph:
    if not isinstance(graph, FactorGraph):
        raise InputError(
            f"`graph` has type {type(graph).__name__}. Give a FactorGraph, such as load(path) returns.",
            code="invalid-graph",
        )
    if not isinstance(evidence, Mapping | None):
        raise InputError(
            f"`evidence` has type {type(evidence).__name__}. Give evidence as {{variable: state}}.",
            code="invalid-evidence",
        )
    return graph.with_evidence({**graph.evidence, **evidence}) if evidence else graph


def infer(
    graph: FactorGraph, evidence: Mapping[str, object] | None = None, limit: int = DEFAULT_MAX_ENTRIES
) -> InferenceResult:
    """Compute every exact marginal and ln Z. `limit` bounds the total number of table entries.

    >>> graph = FactorGraph(
    ...     {"x": [0, 1], "y": [0, 1]},
    ...     {"prior": Factor(["x"], [0.7, 0.3]), "channel": Factor(["x", "y"], [[0.9, 0.1], [0.2, 0.8]])},
    ... )
    >>> round(infer(graph, {"y": 1}).marginals["x"]["1"], 4)  # 0.24 / 0.31
    0.7742
    """
    return JunctionTree(_apply_evidence(graph, evidence), limit).infer()


def best(
    graph: FactorGraph, evidence: Mapping[str, object] | None = None, limit: int = DEFAULT_MAX_ENTRIES
) -> MapConfiguration:
    """Find a configuration of maximum weight.

    >>> best(FactorGraph({"a": "01", "b": "01"}, {"f": Factor("ab", [[0, 3], [2, 2]])})).states
    {'a': '0', 'b': '1'}
    """
    return JunctionTree(_apply_evidence(graph, evidence), limit).best()


def eliminate(
    graph: FactorGraph,
    query: Sequence[str],
    evidence: Mapping[str, object] | None = None,
    *,
    order: Sequence[str] = (),
    limit: int = DEFAULT_MAX_ENTRIES,
) -> Factor:
    """Compute the joint distribution of `query` by variable elimination.

    The variables in `order` are eliminated first, and the others by the min-fill heuristic.

    >>> factors = {pair: Factor(pair, [[1, 0], [1, 2]]) for pair in ("ab", "bc")}
    >>> graph = FactorGraph(dict.fromkeys("abc", "01"), factors)
    >>> eliminate(graph, query=["c", "a"], order=["b"]).table.tolist()
    [[0.125, 0.375], [0.0, 0.5]]
    """
    if isinstance(query, Mapping):
        raise InputError(
            "`query` must be a list of variables, got a mapping. "
            'Give evidence after it: (graph, ["x"], {"y": 1}).',
            code="invalid-query",
        )
    variables = [query] if isinstance(query, str) else query
    return JunctionTree(_apply_evidence(graph, evidence), limit, order, variables).compute_joint()


def propagate(
    graph: FactorGraph, evidence: Mapping[str, object] | None = None, **options: Any
) -> IterativeEstimate:
    """Run loopy belief propagation.

    The options are `schedule`, `damping`, `iterations`, `tolerance` and `seed`.

    >>> pair = FactorGraph({"a": "01", "b": "01"}, {"f": Factor("ab", [[1, 2], [3, 4]])})
    >>> propagate(pair, {"b": 0}, schedule="sequential").marginals["a"]
    {'0': 0.25, '1': 0.75}
    """
    return loopy.propagate(_apply_evidence(graph, evidence), **options)


def generalized(
    graph: FactorGraph, evidence: Mapping[str, object] | None = None, **options: Any
) -> IterativeEstimate:
    """Run generalized belief propagation on short loops, or on a join graph where those overlap heavily.

    The options are `damping`, `iterations`, `tolerance`, `limit`, and `regions` from `engine.regions`.

    >>> factors = {pair: Factor(pair, [[3, 1], [1, 2]]) for pair in ("ab", "bc", "ca")}
    >>> round(generalized(FactorGraph(dict.fromkeys("abc", "01"), factors)).marginals["a"]["0"], 4)  # 35 / 50
    0.7
    """
    return inference.generalized(_apply_evidence(graph, evidence), **options)
