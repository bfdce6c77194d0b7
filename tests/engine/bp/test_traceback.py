"""The traceback against enumeration."""

import pytest

from factortutor.common.errors import ImpossibleEvidenceError, InputError
from factortutor.engine.bp.traceback import Traceback
from factortutor.engine.graphs.structure import find_components
from tests import oracle

TREES = [graph for graph in map(oracle.create_random_model, range(300)) if len(find_components(graph)) == 1]


@pytest.mark.parametrize("prefer_last", [False, True])
def test_traceback_is_optimal_for_any_root_and_tie_rule(prefer_last):
    assert len(TREES) > 100
    for graph in TREES:
        table = list(oracle.enumerate_weights(graph))
        max_weight = max(weight for _, weight in table)
        for root in graph.variables:
            if not max_weight:
                with pytest.raises(ImpossibleEvidenceError):
                    Traceback(graph, root).compute_decisions(prefer_last)
                continue
            assignment = Traceback(graph, root).compute_decisions(prefer_last)[-1].assignment
            assert float(
                next(weight for states, weight in table if states == assignment) / max_weight
            ) == pytest.approx(1)


def test_ties_are_listed_and_broken_consistently():
    traceback = Traceback(oracle.create_binary_model({"ab": [[1, 2], [2, 1]]}), "b")
    assert traceback.compute_decisions()[0].options == [("0",), ("1",)]
    assert traceback.compute_decisions()[-1].assignment == {"a": "1", "b": "0"}
    assert traceback.compute_decisions(prefer_last=True)[-1].assignment == {"a": "0", "b": "1"}


def test_tie_survives_rounding():
    graph = oracle.create_binary_model({"a": [3, 1], "ab": [[1 / 3, 0], [1, 0]]})
    assert Traceback(graph, "b").back_pointers[0].best_states == {"0": [("0",), ("1",)], "1": []}


@pytest.mark.parametrize("scopes", [("ab", "bc", "ac"), ("ab", "cd")])
def test_cyclic_or_disconnected_graph_is_rejected(scopes):
    with pytest.raises(InputError, match="needs a tree"):
        Traceback(oracle.create_binary_model({scope: [[1, 2], [3, 4]] for scope in scopes}), "a")
