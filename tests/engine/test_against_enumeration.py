import math
import random
from fractions import Fraction

import pytest

from factortutor.common.errors import ImpossibleEvidenceError
from factortutor.engine.bp import schedules
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.bp.stepping import Trace, find_ready_edges
from factortutor.engine.exact.junction_tree import JunctionTree
from tests.oracle import create_random_model, enumerate_weights, solve_by_enumeration

SEEDS = range(150)
RULES = pytest.mark.parametrize(("maximize", "combine"), [(False, sum), (True, max)], ids=["sum", "max"])


def trace_schedule(graph, maximize, schedule, seed):
    algorithm, rng = (
        BeliefPropagation(graph, maximize, normalize=schedule == "flooding"),
        random.Random(seed),
    )
    if schedule != "by-hand":
        return schedules.run_schedule(algorithm, schedule, root=rng.choice(list(graph.neighbors))).trace
    trace = Trace(algorithm)
    while ready := find_ready_edges(algorithm, trace.latest):
        trace.send_message(rng.choice(ready))
    return trace


def test_random_models_include_possible_and_impossible_evidence():
    feasible_count = sum(solve_by_enumeration(create_random_model(seed))[0] > 0 for seed in SEEDS)
    assert 80 < feasible_count < 140


@RULES
@pytest.mark.parametrize("schedule", ["two-pass", "flooding", "by-hand"])
@pytest.mark.slow
def test_message_passing_is_exact_on_forests(schedule, maximize, combine):
    for seed in SEEDS:
        graph = create_random_model(seed)
        total, marginals = solve_by_enumeration(graph, combine)
        trace = trace_schedule(graph, maximize, schedule, seed)
        if not total:
            with pytest.raises(ImpossibleEvidenceError):
                trace.algorithm.compute_log_z(trace.latest)
            continue
        assert trace.algorithm.compute_log_z(trace.latest) == pytest.approx(math.log(total), abs=1e-10)
        for name, marginal in marginals.items():
            belief = [float(p) for p in trace.algorithm.compute_belief(trace.latest, name)]
            assert belief == pytest.approx(marginal, abs=1e-10)
            assert [p == 0 for p in belief] == [p == 0 for p in marginal]


@RULES
@pytest.mark.parametrize("loops", [0, 4])
def test_junction_tree_is_exact_on_any_graph(loops, maximize, combine):
    for seed in SEEDS:
        graph = create_random_model(seed, loops)
        total, marginals = solve_by_enumeration(graph, combine)
        if not total:
            with pytest.raises(ImpossibleEvidenceError):
                JunctionTree(graph).infer(maximize=maximize)
            continue
        result = JunctionTree(graph).infer(maximize=maximize)
        assert result.log_z == pytest.approx(math.log(total), abs=1e-10)
        for name, marginal in marginals.items():
            assert list(result.marginals[name].values()) == pytest.approx(marginal, abs=1e-10)


@pytest.mark.parametrize("loops", [0, 4])
def test_best_configuration_has_maximum_weight(loops):
    for seed in SEEDS:
        graph = create_random_model(seed, loops)
        table = list(enumerate_weights(graph))
        if max_weight := max(weight for _, weight in table):
            best = JunctionTree(graph).best()
            assert float(
                next(w for states, w in table if states == best.states) / max_weight
            ) == pytest.approx(1, abs=1e-10)
            assert best.log_weight == pytest.approx(math.log(max_weight), abs=1e-10)


@RULES
@pytest.mark.parametrize("schedule", ["two-pass", "flooding"])
def test_derivation_terms_reproduce_message(schedule, maximize, combine):
    for seed in range(40):
        trace = trace_schedule(create_random_model(seed), maximize, schedule, seed)
        for step, message in enumerate(trace.messages, 1):
            derivation = trace.explain_step(step)
            totals = [
                combine(math.prod(map(Fraction, term.values)) for term in derivation.iter_terms(entry))
                for entry in derivation.iter_entries()
            ]
            scaled = [float(total / Fraction(derivation.normalizer or 1)) for total in totals]
            assert scaled == pytest.approx([float(value) for value in message], rel=1e-12)
