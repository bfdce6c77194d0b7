import pytest

from factortutor.common.errors import InputError, TooLargeError
from factortutor.engine.bp import schedules
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.graphs.discrete import DirectedEdge, Factor, FactorGraph
from factortutor.engine.graphs.structure import count_loops, find_components, find_cycle
from tests.oracle import create_binary_model, solve_by_enumeration

TABLE = [[4, 1], [2, 5]]
PATH = create_binary_model({"a": [3, 1], "ab": TABLE})
PARALLEL_FACTORS = create_binary_model({"a": [3, 1], "ab": TABLE, "ba": TABLE, "bc": TABLE})


def test_two_pass_order_is_inward_then_outward():
    inward = [("f_a", "a"), ("a", "f_ab"), ("f_ab", "b")]
    assert schedules.build_two_pass_order(PATH, "b") == inward + [edge[::-1] for edge in reversed(inward)]


def test_two_pass_stalls_on_cycle_after_attached_trees_send():
    run = schedules.run_schedule(BeliefPropagation(PARALLEL_FACTORS), "two-pass")
    assert run.status == "stalled"
    assert set(run.trace.moves) == {("f_a", "a"), ("c", "f_bc"), ("f_bc", "b")}


def test_override_is_not_sent_twice():
    run = schedules.run_schedule(
        BeliefPropagation(PATH), "two-pass", root="b", overrides={0: DirectedEdge("b", "f_ab")}
    )
    assert run.trace.moves[0] == ("b", "f_ab")
    assert len(set(run.trace.moves)) == len(run.trace.moves) == 6


def test_override_must_be_ready():
    with pytest.raises(InputError, match="not ready"):
        schedules.run_schedule(BeliefPropagation(PATH), "by-hand", overrides={0: DirectedEdge("f_ab", "b")})


def test_flooding_on_single_cycle_converges_to_leading_eigenvector():
    # Around the cycle the messages are multiplied by [[1, 2], [2, 4]], whose leading eigenvector is (1, 2).
    algorithm = BeliefPropagation(
        create_binary_model({"ab": [[1, 2], [2, 4]], "ba": [[1, 0], [0, 1]]}), normalize=True
    )
    run = schedules.run_schedule(algorithm, "flooding")
    assert run.status == "converged"
    assert list(map(float, algorithm.compute_belief(run.trace.latest, "a"))) == pytest.approx(
        [0.2, 0.8], abs=1e-6
    )


def test_flooding_reports_iteration_limit():
    assert (
        schedules.run_schedule(
            BeliefPropagation(PARALLEL_FACTORS, normalize=True), "flooding", max_iterations=2
        ).status
        == "out of iterations"
    )


def test_trace_snapshot_matches_replay():
    trace = schedules.run_schedule(BeliefPropagation(PARALLEL_FACTORS, normalize=True), "flooding").trace
    for step in (0, 1, 14, 15, 100):
        assert dict(trace.get_messages_after(step)) == dict(
            zip(trace.moves[:step], trace.messages, strict=False)
        )


def test_run_beyond_message_limit_is_rejected():
    factors = {f"f{k}": Factor([f"x{k}", f"x{k + 1}"], TABLE) for k in range(2501)}
    with pytest.raises(TooLargeError, match="10,000 messages"):
        schedules.run_schedule(
            BeliefPropagation(FactorGraph({f"x{k}": "01" for k in range(2502)}, factors)), "two-pass"
        )


def test_merge_factors_removes_cycle_and_preserves_distribution():
    merged = PARALLEL_FACTORS.merge_factors("f_ab", "f_ba")
    assert (count_loops(PARALLEL_FACTORS), count_loops(merged)) == (1, 0)
    assert merged.factors["f_ab*f_ba"].table.tolist() == [[16, 2], [2, 25]]
    assert solve_by_enumeration(merged) == solve_by_enumeration(PARALLEL_FACTORS)


def test_find_cycle_and_components():
    ring = create_binary_model({"ab": TABLE, "bc": TABLE, "cd": TABLE, "ad": TABLE}, extra="e")
    assert len(find_cycle(ring)) == 8
    assert [len(component) for component in find_components(ring)] == [8, 1]
    assert find_cycle(PATH) == []
