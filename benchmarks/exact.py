"""All exact marginals beside pyAgrum, on one thread; and how memory and time grow."""

import random
import statistics
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import pyagrum

import factortutor
from benchmarks.timing import REFERENCE_DIRECTORY, time_interleaved

NETWORKS = ["alarm", "insurance", "hepar2", "win95pts", "andes", "pigs"]
ENGINES = [pyagrum.ShaferShenoyInference, pyagrum.LazyPropagation]


def compute_peer_posteriors(engine, network, evidence=None):
    if evidence:
        engine.setEvidence(evidence)
    engine.makeInference()
    return {name: engine.posterior(name) for name in network.names()}


def compare_network(name):
    path = REFERENCE_DIRECTORY / f"bif/{name}.bif"
    graph, network, rng = factortutor.load(path), pyagrum.loadBN(str(path)), random.Random(0)
    own_result, *peer_result = time_interleaved(
        lambda: factortutor.JunctionTree(graph).infer(),
        *(
            lambda engine_class=engine_class: compute_peer_posteriors(engine_class(network), network)
            for engine_class in ENGINES
        ),
    )
    # The same three variables take new states each time, which lets pyAgrum keep its junction tree too.
    tree, cases = factortutor.JunctionTree(graph), []
    observed = rng.sample(list(graph.variables), 3)
    while len(cases) < 10:
        evidence = {}
        for variable in observed:
            marginal = tree.infer(evidence=evidence).marginals[variable]
            evidence[variable] = rng.choice([state for state, p in marginal.items() if p > 0])
        if evidence not in cases[-1:]:
            cases.append(evidence)
    engines = [engine_class(network) for engine_class in ENGINES]
    repeat_seconds, *peer_repeat_seconds = time_interleaved(
        lambda: [tree.infer(evidence=case) for case in cases],
        *(
            lambda engine=engine: [compute_peer_posteriors(engine, network, case) for case in cases]
            for engine in engines
        ),
        repeat_count=3,
    )
    marginals, peers = (
        tree.infer(evidence=cases[0]).marginals,
        compute_peer_posteriors(engines[0], network, cases[0]),
    )
    difference = max(
        abs(p - q) for v in marginals for p, q in zip(marginals[v].values(), peers[v].tolist(), strict=True)
    )
    print(
        f"{name}: {1e3 * own_result:.2f} ms, {min(peer_result) / own_result:.1f}× pyAgrum; "
        f"new evidence {100 * repeat_seconds:.2f} ms, {min(peer_repeat_seconds) / repeat_seconds:.1f}×; "
        f"largest difference {difference:.0e}"
    )
    return min(peer_repeat_seconds) / repeat_seconds


def measure_peak_memory(side):
    factors = {
        f"f{a}_{b}": factortutor.Factor([f"x{a}", f"x{b}"], [[2, 1], [1, 3]])
        for a in range(side**2)
        for b in (a + 1, a + side)
        if b < side**2 and (b == a + side or b % side)
    }
    graph = factortutor.FactorGraph({f"x{k}": "01" for k in range(side**2)}, factors)
    tracemalloc.start()
    (tree := factortutor.JunctionTree(graph)).infer()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{side}×{side} grid: tables {8 * tree.entry_count / 1e6:.0f} MB, peak {peak / 1e6:.0f} MB above idle"
    )


def write_chain_model(length, directory):
    scopes = "".join(f"2 {k} {k + 1}\n" for k in range(length - 1))
    (path := directory / f"{length}.uai").write_text(
        f"MARKOV\n{length}\n{'2 ' * length}\n{length - 1}\n{scopes}" + "4\n2 1 1 3\n" * (length - 1)
    )
    return path


if __name__ == "__main__":
    pyagrum.setNumberOfThreads(1)
    print(f"New evidence, geometric mean: {statistics.geometric_mean(map(compare_network, NETWORKS)):.1f}×")
    measure_peak_memory(17)
    with tempfile.TemporaryDirectory() as temporary_directory:
        jobs = [
            partial(
                lambda path: factortutor.infer(factortutor.load(path)),
                write_chain_model(n, Path(temporary_directory)),
            )
            for n in (10**4, 10**5)
        ]
        short, long = time_interleaved(*jobs, repeat_count=2)
    print(f"A chain, loading included: 10^4 variables {short:.2f} s, 10^5 {long:.2f} s ({long / short:.1f}×)")
