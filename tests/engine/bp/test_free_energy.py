"""Free energies compared with enumeration, and `CoupledBits` compared with full belief propagation."""

import math
from decimal import Decimal
from itertools import islice, pairwise

import numpy as np
import pytest

from factortutor.common.errors import ImpossibleEvidenceError, InputError
from factortutor.engine.bp import schedules
from factortutor.engine.bp.free_energy import (
    compute_bethe_free_energy,
    compute_gibbs_free_energy,
    compute_node_beliefs,
    compute_region_free_energy,
)
from factortutor.engine.bp.iteration import build_flooding_order, generate_iterations
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.bp.symmetric import CoupledBits
from factortutor.engine.bp.variational import compute_tilted_belief
from tests.oracle import create_binary_model, create_random_model, enumerate_weights, solve_by_enumeration


def build_weight_table(graph):
    table = np.zeros([len(states) for states in graph.variables.values()])
    for assignment, weight in enumerate_weights(graph):
        table[tuple(graph.variables[name].index(state) for name, state in assignment.items())] = weight
    return table


def find_feasible_seeds(loops):
    return [seed for seed in range(60) if solve_by_enumeration(create_random_model(seed, loops))[0]]


@pytest.mark.parametrize("seed", find_feasible_seeds(2))
def test_gibbs_free_energy_is_divergence_minus_log_z(seed):
    graph, rng = create_random_model(seed, 2), np.random.default_rng(seed)
    table = build_weight_table(graph)
    trial = rng.random(table.shape) * (table > 0) * ((rng.random(table.shape) < 0.7) | (table == table.max()))
    trial, z = trial / trial.sum(), table.sum()
    divergence = sum(b * math.log(b * z / w) for b, w in zip(trial.flat, table.flat, strict=True) if b)
    assert compute_gibbs_free_energy(graph, trial).value == pytest.approx(divergence - math.log(z))
    assert compute_gibbs_free_energy(graph, table / z).value == pytest.approx(-math.log(z))


@pytest.mark.parametrize("seed", range(100))
def test_bethe_free_energy_is_exact_on_forest(seed):
    graph = create_random_model(seed)
    algorithm, table = BeliefPropagation(graph), build_weight_table(graph)
    messages = schedules.run_schedule(algorithm, "two-pass").trace.latest
    if not (z := table.sum()):
        with pytest.raises(ImpossibleEvidenceError):
            compute_node_beliefs(algorithm, messages)
        return
    actual = compute_bethe_free_energy(graph, compute_node_beliefs(algorithm, messages))
    assert actual.value == pytest.approx(-math.log(z), abs=1e-10)
    assert actual.entropy == pytest.approx(-sum(w / z * math.log(w / z) for w in table.flat if w), abs=1e-10)


def test_bethe_free_energy_matches_log_z_of_converged_messages():
    converged_count = 0
    for seed in find_feasible_seeds(3):
        algorithm = BeliefPropagation(create_random_model(seed, 3), normalize=True)
        if last := next((r for r in islice(generate_iterations(algorithm), 100) if r.residual < 1e-12), None):
            converged_count += 1
            actual = compute_bethe_free_energy(
                algorithm.graph, compute_node_beliefs(algorithm, last.messages)
            )
            assert actual.value == pytest.approx(-algorithm.compute_log_z(last.messages), abs=1e-8)
    assert converged_count >= 25


def test_impossible_belief_has_infinite_energy_for_any_counting_number():
    assert compute_gibbs_free_energy(create_binary_model({"a": [2, 0]}), [0.5, 0.5]).value == math.inf
    assert compute_gibbs_free_energy(create_binary_model({"a": [2, 1]}, a=0), [0.5, 0.5]).value == math.inf
    regions = [(("a",), ("f_a",), count, [0.5, 0.5]) for count in (1, 1, -1)]
    assert compute_region_free_energy(create_binary_model({"a": [2, 0]}), regions).value == math.inf


@pytest.mark.parametrize("belief", [[0.5, 0.6], [1.5, -0.5], [1.0], [math.nan, 1]])
def test_invalid_belief_is_rejected(belief):
    with pytest.raises(InputError, match="sum to 1"):
        compute_gibbs_free_energy(create_binary_model({"a": [2, 1]}), belief)


def test_tilted_belief_adds_divergence_of_its_marginal():
    graph = create_binary_model({"ab": [[5, 1], [2, 2]]})  # Z = 10, and p(b) = (0.7, 0.3)
    expected = 0.4 * math.log(0.4 / 0.7) + 0.6 * math.log(0.6 / 0.3) - math.log(10)
    assert compute_gibbs_free_energy(
        graph, compute_tilted_belief(graph, "b", (0.4, 0.6))
    ).value == pytest.approx(expected)


MODELS = [
    CoupledBits(bits, coupling, field)
    for bits in (2, 3, 4, 6)
    for coupling in (-0.8, 0, 0.3, 0.7)
    for field in (0, 0.02, -0.2)
]


def iter_flooding_messages(model, start):
    """Yield the messages of each iteration, from initial messages that give each bit the belief `start`."""
    algorithm = BeliefPropagation(model.graph, normalize=True)
    ratio = (start / (1 - start) / math.exp(2 * model.field)) ** (1 / (model.bit_count - 1))
    messages = {
        edge: (Decimal(ratio if edge.sender[0] == "f" else math.exp(2 * model.field)), Decimal(1))
        for edge in model.graph.edges
    }
    while True:
        yield algorithm, messages
        for edge in build_flooding_order(model.graph):
            messages[edge] = algorithm.compute_message(messages, edge)


def compute_flooding_beliefs(model, start, count):
    return [
        float(algorithm.compute_belief(messages, "x2")[0])
        for algorithm, messages in islice(iter_flooding_messages(model, start), count)
    ]


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_symmetric_iteration_matches_full_flooding(model):
    assert list(islice(model.iter_flooding_beliefs(0.2), 6)) == pytest.approx(
        compute_flooding_beliefs(model, 0.2, 6)
    )


@pytest.mark.parametrize("model", MODELS, ids=str)
@pytest.mark.slow
def test_fixed_points_are_stationary_points_of_curve(model):
    logits = np.linspace(-10.01, 10, 401)
    free_energies = [model.compute_free_energy(1 / (1 + math.exp(-logit))).value for logit in logits]
    is_decreasing = [after < before for before, after in pairwise(free_energies)]
    extrema = [(logits[k + 1], a) for k, (a, b) in enumerate(pairwise(is_decreasing)) if a != b]
    for (logit, minimum), point in zip(extrema, model.find_fixed_points(), strict=True):
        q, epsilon = point.belief, 1e-5 * point.belief * (1 - point.belief)
        assert (math.log(q / (1 - q)), point.is_minimum) == (pytest.approx(logit, abs=0.05), minimum)
        slope = (
            model.compute_free_energy(q + epsilon).value - model.compute_free_energy(q - epsilon).value
        ) / (2 * epsilon)
        assert slope == pytest.approx(0, abs=1e-5)
        assert compute_flooding_beliefs(model, q + epsilon, 2)[1] - q == pytest.approx(
            point.gain * epsilon, abs=1e-3 * epsilon
        )
        algorithm, messages = next(islice(iter_flooding_messages(model, q), 1, None))
        assert model.compute_free_energy(q).value == pytest.approx(-algorithm.compute_log_z(messages))


@pytest.mark.parametrize("coupling", [-1, 0, 0.7])
def test_curve_is_bethe_free_energy_at_optimal_pair_beliefs(coupling):
    model, q = CoupledBits(4, coupling, 0.1), 0.3

    def compute_full_free_energy(shift):
        beliefs = {name: np.array([q, 1 - q]) for name in model.graph.neighbors}
        beliefs |= {
            name: np.array(model.compute_pair_belief(q)) for name in model.graph.factors if name[0] == "f"
        }
        beliefs["f23"] += shift * np.array([[1, -1], [-1, 1]])
        assert beliefs["f23"].sum(0) == pytest.approx([q, 1 - q])
        return compute_bethe_free_energy(model.graph, beliefs).value

    assert model.compute_free_energy(q).value == pytest.approx(compute_full_free_energy(0))
    assert compute_full_free_energy(0) < min(compute_full_free_energy(1e-4), compute_full_free_energy(-1e-4))


@pytest.mark.parametrize("bits", [4, 5, 6])
def test_minimum_bifurcates_at_critical_coupling(bits):
    critical = math.atanh(1 / (bits - 2))
    counts = [
        len(CoupledBits(bits, critical + offset, 0).find_fixed_points()) for offset in (-0.001, 0, 0.001)
    ]
    assert counts == [1, 1, 3]
