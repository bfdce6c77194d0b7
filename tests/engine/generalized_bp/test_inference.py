import math
import re
from itertools import combinations

import numpy as np
import pytest

from factortutor.common.errors import ImpossibleEvidenceError, InputError, TooLargeError
from factortutor.engine.bp.loopy import propagate
from factortutor.engine.convergence import ConvergenceCriteria
from factortutor.engine.exact.junction_tree import JunctionTree
from factortutor.engine.generalized_bp.inference import generalized
from factortutor.engine.generalized_bp.parent_to_child import ParentToChildSolver
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from factortutor.engine.regions import (
    RegionGraph,
    bethe_regions,
    build_regions,
    cluster_variation,
    junction_regions,
    short_loops,
)
from factortutor.engine.spin_glass import compute_magnetizations, spin_glass
from factortutor.formats.files import load
from tests.oracle import create_binary_model, create_random_model, solve_by_enumeration

PAIR = ((3, 1), (1, 2))


def flatten_marginals(result):
    return [p for marginal in result.marginals.values() for p in marginal.values()]


def assert_exact(graph, regions, **options):
    total, marginals = solve_by_enumeration(graph)
    if not total:
        with pytest.raises(ImpossibleEvidenceError):
            generalized(graph, regions, **options)
        return
    result = generalized(graph, regions, tolerance=1e-12, **options)
    assert (result.converged, result.exact) == (True, False)
    assert result.log_z == pytest.approx(math.log(total), abs=1e-9)
    expected = [p for marginal in marginals.values() for p in marginal]
    assert flatten_marginals(result) == pytest.approx(expected, abs=1e-9)
    assert [p == 0 for p in flatten_marginals(result)] == [p == 0 for p in expected]


@pytest.mark.parametrize(("row", "method"), [("BP_SEQFIX", propagate), ("HAK_LOOP4", generalized)])
def test_marginals_and_log_z_error_match_libdai(shared_directory, row, method):
    graph = load(shared_directory / "reference/libdai/testfast.fg")
    text = (shared_directory / "reference/libdai/testfast.out").read_text()
    errors, lines = re.search(rf"^{row}\s(.*)\n((?:#.*\n)+)", text, re.MULTILINE).groups()
    result = method(graph)
    assert result.converged
    assert [f"{p:.3e}" for p in flatten_marginals(result)] == re.findall(r"\d\.\d+e-\d+", lines)
    assert f"{result.log_z - JunctionTree(graph).infer().log_z:+.3e}" == errors.split()[4]


@pytest.mark.parametrize("damping", [0, 0.5])
def test_junction_regions_are_exact_with_zeros_and_evidence(damping):
    for graph in (create_random_model(seed, loops=3, size=7) for seed in range(80)):
        assert_exact(graph, junction_regions(graph), damping=damping)


def test_default_regions_are_exact_on_forest():
    for graph in map(create_random_model, range(60)):
        assert_exact(graph, None)


def test_three_levels_of_intersections_are_exact_on_chain():
    """A chain of windows has messages that divide by others, here with zeros among them."""
    for seed in range(15):
        rng = np.random.default_rng(seed)
        windows = ["abcd", "bcde", "cdef", "defg"]
        tables = {key: rng.random((2,) * 4) * (rng.random((2,) * 4) > 0.3) for key in windows}
        graph = create_binary_model(tables, **({"g": 1} if seed % 2 else {}))
        regions = cluster_variation(graph, windows)
        assert any(map(regions.get_denominator_links, regions.links))
        assert_exact(graph, regions)


def test_bethe_regions_match_belief_propagation():
    compared = 0
    for graph in (create_random_model(seed, loops=3) for seed in range(40)):
        if solve_by_enumeration(graph)[0] and (bp_result := propagate(graph, iterations=200)).converged:
            result = generalized(graph, bethe_regions(graph))
            assert [result.log_z, *flatten_marginals(result)] == pytest.approx(
                [bp_result.log_z, *flatten_marginals(bp_result)], abs=1e-6
            )
            compared += 1
    assert compared > 20


@pytest.mark.slow
def test_plaquettes_converge_on_spin_glasses_with_fifteenfold_lower_error():
    ratios = []
    for graph in (spin_glass(10, seed) for seed in range(20)):
        exact = compute_magnetizations(JunctionTree(graph).infer())
        bp_result, result = propagate(graph, damping=0.5), generalized(graph)
        assert result.converged
        ratios.append(
            abs(compute_magnetizations(bp_result) - exact).mean()
            / abs(compute_magnetizations(result) - exact).mean()
        )
    assert np.median(ratios) >= 15


def test_spin_glass_has_documented_couplings_and_fields():
    logs = [np.log(factor.table) for factor in spin_glass(30, 0, temperature=2).factors.values()]
    fields, couplings = ([2 * table.flat[0] for table in logs if table.ndim == n] for n in (1, 2))
    assert (len(fields), len(couplings)) == (900, 2 * 30 * 29)
    assert (np.std(fields), np.std(couplings)) == pytest.approx((0.1, 1), rel=0.07)


def test_outcome_distinguishes_oscillation_from_slow_convergence():
    graph = create_binary_model({"a": [2, 1]} | {a + b: ((1, 9), (9, 1)) for a, b in combinations("abcd", 2)})
    assert generalized(graph, bethe_regions(graph), damping=0, iterations=100).outcome == "oscillating"
    truncated = generalized(spin_glass(4, 0), iterations=5)
    assert (truncated.converged, truncated.outcome, truncated.iterations) == (False, "out of iterations", 5)


def test_convergence_requires_consistent_beliefs():
    """Both messages to b are within 1e-9 of certainty long before their tiny entries are right."""
    equality = np.eye(2) + 1e-60
    graph = create_binary_model({"a": [1, 1e-40], "ab": equality, "bc": equality, "c": [3e-40, 1]})
    assert_exact(graph, bethe_regions(graph))


def test_unbounded_log_messages_give_finite_marginals():
    """Each of four bits differs from each of four others. Undamped messages grow and oscillate."""
    graph = create_binary_model(
        {"a": [2, 1]} | {a + b: 1 - np.eye(2) for a in "abcd" for b in "efgh"} | {"e": [3, 1]}
    )
    result = generalized(graph, bethe_regions(graph), damping=0)
    assert not result.converged
    assert np.isfinite(flatten_marginals(result)).all()


def test_invalid_region_graph_error_names_miscounted_node():
    graph = create_binary_model({"ab": PAIR, "bc": PAIR})
    with pytest.raises(InputError, match="'b' sum to 2, not 1"):
        generalized(graph, RegionGraph(graph, build_regions(graph, ["ab", "bc"])))


def test_regions_of_another_model_are_rejected():
    graph, other = create_binary_model({"ab": PAIR}), create_binary_model({"ab": PAIR, "bc": PAIR})
    with pytest.raises(InputError, match="another model"):
        generalized(graph, short_loops(other))
    with pytest.raises(InputError, match="another model"):
        ParentToChildSolver(graph, short_loops(graph)).infer(
            graph.with_evidence({"a": 0}), ConvergenceCriteria()
        )


def test_huge_region_is_rejected_unless_evidence_shrinks_it():
    names = [f"x{k}" for k in range(80)]
    graph = FactorGraph(dict.fromkeys(names, "01"), {f"f{name}": Factor([name], [1, 3]) for name in names})
    regions = cluster_variation(graph, [names])
    with pytest.raises(TooLargeError, match="4 GiB"):
        generalized(graph, regions)
    assert generalized(graph.with_evidence(dict.fromkeys(names[2:], 0)), regions).log_z == pytest.approx(
        math.log(16)
    )
