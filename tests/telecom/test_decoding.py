"""The stepped decoder against the table engine, the bulk decoder and enumeration; and peeling."""

import math
from itertools import combinations, product

import numpy as np
import pytest

from factortutor.engine.bp import schedules
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.bp.stepping import Trace
from factortutor.engine.graphs.discrete import DirectedEdge
from factortutor.models.code import build_tanner_graph
from factortutor.telecom.codes import ParityCode
from factortutor.telecom.constructions import hamming, regular
from factortutor.telecom.decoding import Decoding, compute_exact_llrs, decimals
from factortutor.telecom.ldpc import Decoder
from factortutor.telecom.peeling import iter_stopping_sets, peel

DEGENERATE_CODE = ParityCode.of_matrix([[1, 0, 0, 0], [1, 1, 1, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 0, 1]])
SMALL_CODES = [hamming(3), regular(8, 2, 4, 1), ParityCode.of_matrix([[1, 1, 1, 0, 0], [0, 0, 1, 1, 1]])]
RULES = [
    {"rule": "sum-product"},
    {"rule": "min-sum"},
    {"rule": "min-sum", "scale": 0.75},
    {"rule": "min-sum", "offset": 0.4},
]


def generate_llrs(code, seed=0):
    return np.random.default_rng(seed).normal(1.5, 2, code.n).round(3)


def run_decoding(code, llrs, **settings):
    decoding = Decoding(code, decimals(llrs), Decoder(**settings))
    result = decoding.run()
    return result, np.array(decoding.posteriors(result.trace.latest), float)


def test_check_message_of_two_large_llrs_loses_ln_2():
    result, _ = run_decoding(ParityCode.of_matrix([[1, 1, 1]]), [50, 50, -1])
    assert float(result.trace.latest[DirectedEdge("c1", "x3")][0]) == pytest.approx(
        50 - math.log(2), abs=1e-12
    )


@pytest.mark.parametrize("iterations", [1, 3])
@pytest.mark.parametrize("schedule", ["flooding", "layered"])
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_bulk_decoder_matches_stepped_decoder(rule, schedule, iterations):
    settings = rule | {"schedule": schedule, "iterations": iterations, "stop": False}
    for code in (regular(96, 3, 6, 1), hamming(4)):
        _, stepped = run_decoding(code, generate_llrs(code), **settings)
        bulk, is_moderate = Decoder(**settings).decode(code, [generate_llrs(code)]).llrs[0], abs(stepped) < 10
        assert is_moderate.sum() > code.n / 2
        assert bulk[is_moderate] == pytest.approx(stepped[is_moderate], abs=1e-3)


@pytest.mark.parametrize("schedule", ["flooding", "layered"])
@pytest.mark.parametrize("rule", ["sum-product", "min-sum"])
@pytest.mark.parametrize("code", SMALL_CODES)
def test_every_message_matches_table_propagation(code, rule, schedule):
    llrs = generate_llrs(code, 3).tolist()
    result, _ = run_decoding(code, llrs, rule=rule, schedule=schedule, iterations=4, stop=False)
    table_trace = Trace(
        BeliefPropagation(build_tanner_graph(code, llrs, {}), rule == "min-sum", normalize=True)
    )
    for k in range(1, code.n + 1):
        table_trace.send_message(DirectedEdge(f"g{k}", f"x{k}"))
    for step, (edge, (llr,)) in enumerate(zip(result.trace.moves, result.trace.messages, strict=True), 1):
        table_trace.send_message(edge)
        zero, one = table_trace.latest[edge]
        assert float(llr) == pytest.approx(math.log(zero / one), abs=1e-9)
        assert result.trace.explain_step(step).llr == llr
    for bit in result.trace.algorithm.llr_by_bit:
        belief = result.trace.algorithm.compute_belief(result.trace.latest, bit)
        assert np.array(belief, float) == pytest.approx(
            np.array(table_trace.algorithm.compute_belief(table_trace.latest, bit), float)
        )


@pytest.mark.parametrize("code", SMALL_CODES)
def test_exact_llrs_match_enumeration(code):
    llrs = generate_llrs(code, 5)
    words = np.array([word for word in product((0, 1), repeat=code.n) if not (code.matrix @ word % 2).any()])
    weights = np.exp(-words @ llrs)
    expected = np.log(weights @ (1 - words) / (weights @ words))
    assert np.array(compute_exact_llrs(code, decimals(llrs)), float) == pytest.approx(expected, abs=1e-9)


def test_table_graph_gives_same_belief():
    decoding = Decoding(
        SMALL_CODES[2], decimals(generate_llrs(SMALL_CODES[2])), Decoder(iterations=3, stop=False)
    )
    table_trace = schedules.run_schedule(BeliefPropagation(decoding.graph), "two-pass").trace
    belief = decoding.compute_belief(decoding.run().trace.latest, "x1")
    assert float(belief[0]) == pytest.approx(
        float(table_trace.algorithm.compute_belief(table_trace.latest, "x1")[0])
    )


def test_early_stopping_matches_bulk_decoder():
    code = regular(96, 3, 6, 1)
    for seed in range(4):
        llrs = np.random.default_rng(seed).normal(3.6, 2.7, 96)
        (result, _), bulk = (
            run_decoding(code, llrs, iterations=12),
            Decoder(iterations=12).decode(code, [llrs]),
        )
        assert (len(result.iteration_end_steps), result.status == "converged") == (
            bulk.iterations[0],
            bulk.valid[0],
        )


def test_undecided_bits_are_not_codeword():
    result, posteriors = run_decoding(hamming(3), [0] * 7, iterations=2)
    assert (result.status, posteriors.any()) == ("out of iterations", False)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_llrs_stay_finite_with_degenerate_checks_and_many_iterations(rule):
    for code in (DEGENERATE_CODE, regular(12, 3, 6, 1)):
        _, posteriors = run_decoding(code, [-1, *[100] * (code.n - 1)], iterations=40, stop=False, **rule)
        assert np.isfinite(posteriors).all()
        assert (posteriors > 0).all()


@pytest.mark.parametrize("code", [*SMALL_CODES, DEGENERATE_CODE])
def test_peeling_and_sum_product_leave_union_of_stopping_sets(code):
    subsets = [bits for size in range(code.n + 1) for bits in combinations(range(code.n), size)]
    stopping_sets = [bits for bits in subsets if 1 not in code.matrix[:, list(bits)].sum(axis=1)]
    assert stopping_sets == [bits for size in range(code.n + 1) for bits in iter_stopping_sets(code, size)]
    for erased in subsets:
        expected = {bit for bits in stopping_sets if set(bits) <= set(erased) for bit in bits}
        assert peel(code, erased).stopping_set == expected
        _, posteriors = run_decoding(
            code, [0 if k in erased else 50 for k in range(code.n)], iterations=code.n
        )
        assert set(np.flatnonzero(posteriors == 0)) == expected
