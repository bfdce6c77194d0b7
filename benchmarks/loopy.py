"""Flooding beside PGMax on one core, on random tables; and a grid of a million variables."""

import os
import tempfile
import types
from pathlib import Path

import jax
import jax.extend
import numpy as np

from benchmarks.authoring import run_timed_command
from benchmarks.timing import time_interleaved
from factortutor import FactorArrays, flood

jax.lib.xla_bridge = types.SimpleNamespace(
    get_backend=jax.extend.backend.get_backend
)  # PGMax predates its removal

from pgmax import fgraph, fgroup, infer, vgroup  # noqa: E402

ITERATIONS = 200


def build_grid_scopes(side, arity):
    number = np.arange(side * side).reshape(side, side)
    if arity == 3:
        return np.stack([number[:-1, :-1], number[:-1, 1:], number[1:, :-1]], axis=-1).reshape(-1, 3)
    return np.concatenate(
        [
            np.stack(pair, axis=-1).reshape(-1, 2)
            for pair in ((number[:, :-1], number[:, 1:]), (number[:-1], number[1:]))
        ]
    )


def create_peer_job(count, states, scopes, logs, fields, iterations):
    variables = vgroup.NDVarArray(num_states=states, shape=(count,))
    graph, names = fgraph.FactorGraph(variable_groups=variables), variables[:]
    members = [[names[v] for v in scope] for scope in scopes.tolist()]
    if scopes.shape[1] == 2:
        graph.add_factors(
            fgroup.PairwiseFactorGroup(variables_for_factors=members, log_potential_matrix=logs)
        )
    else:
        configurations = np.array(list(np.ndindex(logs.shape[1:])))
        graph.add_factors(fgroup.EnumFactorGroup(members, configurations, logs.reshape(len(logs), -1)))
    solver = infer.build_inferer(graph.bp_state, backend="bp")
    run = jax.jit(
        lambda start: solver.get_beliefs(
            solver.run(start, num_iters=iterations, damping=0.0, temperature=1.0)
        )
    )
    start = solver.init(evidence_updates={variables: fields})
    return lambda: np.asarray(infer.get_marginals(run(start))[variables])


def compare_flooding(side, states, arity):
    """Our time includes laying the model out and Bethe's ln Z.

    PGMax's set-up and compilation are left out.
    """
    rng, scopes, iterations = (
        np.random.default_rng(side),
        build_grid_scopes(side, arity),
        ITERATIONS if states == 2 else ITERATIONS // 5,
    )
    logs, fields = (
        rng.normal(0, 0.7, (len(scopes), *[states] * arity)),
        rng.normal(0, 0.5, (side**2, states)),
    )
    model = FactorArrays(
        [states] * side**2, [(scopes, np.exp(logs)), (np.arange(side**2)[:, None], np.exp(fields))]
    )
    peer_result = create_peer_job(side**2, states, scopes, logs, fields, iterations)

    def run_own_flooding():
        result = flood(model, iterations=iterations, tolerance=0)
        assert result.iterations == iterations
        return result.beliefs

    difference = np.abs(run_own_flooding() - peer_result().ravel()).max()
    own_seconds, peer_seconds = time_interleaved(
        run_own_flooding, peer_result, repeat_count=3 if side < 200 else 2
    )
    rate = scopes.size * iterations / 1e6
    print(
        f"{side}×{side}, {states} states, {arity} variables a factor, {iterations} rounds: "
        f"{rate / own_seconds:.0f} M messages/s, "
        f"PGMax {rate / peer_seconds:.1f}: {peer_seconds / own_seconds:.1f}× (largest difference "
        f"{difference:.0e})",
        flush=True,
    )


def measure_largest_grid():
    with tempfile.TemporaryDirectory() as temporary_directory:
        (path := Path(temporary_directory, "grid.yaml")).write_text(
            "{kind: grid, size: [1000, 1000], unary: {table: [2, 3]}, pairwise: {table: [[5, 4], [3, 5]]}}"
        )
        status, seconds, megabytes = run_timed_command("infer", path, "--method", "bp", "--json")
    print(
        f"infer --method bp on a 1000×1000 grid: exit status {status}, {seconds:.0f} s, {megabytes:.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    measure_largest_grid()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # JAX sizes its thread pool by the cores allowed
    for case in ((100, 2, 2), (300, 2, 2), (100, 8, 2), (300, 8, 2), (100, 2, 3)):
        compare_flooding(*case)
