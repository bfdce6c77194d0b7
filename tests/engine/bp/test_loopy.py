import math
from itertools import islice

import numpy as np
import pytest

from factortutor.common.errors import ImpossibleEvidenceError
from factortutor.engine.bp.iteration import generate_iterations
from factortutor.engine.bp.loopy import flood, propagate
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.flooding.log_domain import LogFlooding
from factortutor.engine.flooding.ratios import RatioFlooding
from factortutor.engine.flooding.tables import TableFlooding
from factortutor.engine.graphs.arrays import FactorArrays
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from tests.oracle import create_binary_model, create_random_model, solve_by_enumeration

SCHEDULES = ["flooding", "sequential", "random", "residual"]


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("damping", [0, 0.4])
@pytest.mark.slow
def test_every_schedule_is_exact_on_forest(schedule, damping):
    for graph in map(create_random_model, range(25)):
        total, marginals = solve_by_enumeration(graph)
        if total:
            result = propagate(graph, schedule, damping, tolerance=1e-12)
            assert (result.outcome, result.log_z) == ("converged", pytest.approx(math.log(total), abs=1e-9))
            for name, marginal in marginals.items():
                assert list(result.marginals[name].values()) == pytest.approx(marginal, abs=1e-9)


@pytest.mark.slow
def test_compiled_flooding_is_exact_on_forest():
    for graph in map(create_random_model, range(100)):
        total, marginals = solve_by_enumeration(graph)
        if not total:
            with pytest.raises(ImpossibleEvidenceError):
                flood(FactorArrays.from_graph(graph))
            continue
        result = flood(FactorArrays.from_graph(graph), tolerance=0)
        assert result.log_z == pytest.approx(math.log(total), abs=1e-9)
        assert result.beliefs == pytest.approx(
            [p for marginal in marginals.values() for p in marginal], abs=1e-12
        )


def assert_same_messages(flooding, graph, damping):
    algorithm = BeliefPropagation(graph, normalize=True, damping=damping)
    for messages, _ in islice(generate_iterations(algorithm), 4):
        flooding.run_iteration(damping)
        shapes = dict.fromkeys(f.table.shape for f in graph.factors.values() if f.scope)
        for shape, group_messages in zip(shapes, flooding.collect_results().variable_messages, strict=True):
            names = [name for name, factor in graph.factors.items() if factor.table.shape == shape]
            for name, row in zip(names, np.moveaxis(group_messages, -1, 0), strict=True):
                for variable, size, message in zip(graph.neighbors[name], shape, row, strict=True):
                    expected = [
                        float(x)
                        for x in algorithm.compute_message(messages, graph.get_directed_edge(variable, name))
                    ]
                    assert message[:size] / (message[:size].sum() or 1) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("create_flooding", [TableFlooding, LogFlooding.from_model])
@pytest.mark.parametrize("damping", [0.0, 0.3])
def test_array_flooding_matches_decimal_messages_in_each_iteration(damping, create_flooding):
    for graph in (create_random_model(seed, loops=5) for seed in range(30)):
        if solve_by_enumeration(graph)[0]:
            assert_same_messages(create_flooding(FactorArrays.from_graph(graph)), graph, damping)


@pytest.mark.parametrize("damping", [0.0, 0.3])
def test_ratio_flooding_matches_decimal_messages_in_each_iteration(damping):
    rng = np.random.default_rng(0)
    factors = {
        f"f{k}": Factor(map(str, rng.choice(20, 2, replace=False)), rng.random((2, 2))) for k in range(70)
    }
    graph = FactorGraph({str(k): "01" for k in range(20)}, factors)
    model = FactorArrays.from_graph(graph)
    assert RatioFlooding.supports_model(model)
    assert_same_messages(RatioFlooding(model), graph, damping)


def test_flooding_falls_back_to_log_domain_on_underflow():
    tables = [[1e-3, 1]] * 150 + [[1, 1e-3]] * 150 + [[1, 3]]
    assert flood(FactorArrays([2], [([[0]] * 301, tables)])).beliefs == pytest.approx([0.25, 0.75])


REPULSIVE = ((1, 9), (9, 1))
FRUSTRATED = create_binary_model(
    {"a": [2, 1]} | dict.fromkeys(["ab", "ac", "ad", "bc", "bd", "cd"], REPULSIVE)
)


@pytest.mark.parametrize(
    "run", [propagate, lambda graph, **options: flood(FactorArrays.from_graph(graph), **options)]
)
def test_outcome_distinguishes_oscillation_from_slow_convergence(run):
    assert run(FRUSTRATED, iterations=100).outcome == "oscillating"
    assert run(FRUSTRATED, damping=0.7).outcome == "converged"
    slow = create_binary_model({"a": [1.001, 1]} | dict.fromkeys(["ab", "bc", "ca"], ((999, 1), (1, 999))))
    assert run(slow, iterations=100).outcome == "out of iterations"
