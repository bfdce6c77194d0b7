"""Marginals of BIF and XMLBIF networks against pyAgrum's, with and without evidence.

python -m benchmarks.agreement PYTHON FILE...    where PYTHON has pyAgrum installed
"""

import argparse
import json
import random
import subprocess
import sys

from factortutor.engine.exact.junction_tree import JunctionTree
from factortutor.formats.files import load
from factortutor.markup.diagnostics import FileError

TOLERANCE = 1e-6  # rows are rounded in the files, and pyAgrum takes those that it prunes to sum to 1
PEER_SCRIPT = """
import json, sys
import pyagrum as gum
network, results = gum.loadBN(sys.argv[1]), []
for evidence in json.load(sys.stdin):
    engine = gum.LazyPropagation(network)
    engine.setEvidence(evidence)
    results.append(
        {x: dict(zip(network.variable(x).labels(), engine.posterior(x).tolist())) for x in network.names()}
    )
json.dump(results, sys.stdout)
"""


def sample_possible_evidence(graph, rng, count=3):
    """Observations drawn one after another, each from its marginal given those before."""
    evidence = {}
    for name in rng.sample(list(graph.variables), min(count, len(graph.variables))):
        marginal = JunctionTree(graph.with_evidence(evidence)).infer().marginals[name]
        evidence[name] = rng.choices(list(marginal), list(marginal.values()))[0]
    return evidence


def compare_marginals(python, path):
    """Whether the two agree, where both read the file, and a line that says so."""
    try:
        graph = load(path)
    except FileError as error:
        return True, f"refused: {error.diagnostics[0].message}"
    rng = random.Random(0)
    cases = [{}, *(sample_possible_evidence(graph, rng) for _ in range(3))]
    peer = subprocess.run(
        [python, "-c", PEER_SCRIPT, path], input=json.dumps(cases), capture_output=True, text=True
    )
    if peer.returncode:
        return False, f"NOT COMPARED, pyAgrum failed: {' '.join(peer.stderr.split())[-200:]}"
    max_difference = 0.0
    for evidence, peer_result in zip(cases, json.loads(peer.stdout), strict=True):
        own_result = JunctionTree(graph.with_evidence(evidence)).infer().marginals
        max_difference = max(
            max_difference,
            *(abs(p - peer_result[x][state]) for x in own_result for state, p in own_result[x].items()),
        )
    return (
        max_difference <= TOLERANCE,
        f"largest difference {max_difference:.1e}{' DISAGREES' if max_difference > TOLERANCE else ''}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("files", nargs="+")
    arguments, failed = parser.parse_args(), False
    for path in arguments.files:
        agrees, line = compare_marginals(arguments.python, path)
        print(f"{path}: {line}", flush=True)
        failed |= not agrees
    return failed


if __name__ == "__main__":
    sys.exit(main())
