"""The LDPC kernels against the plain rules, and the Monte Carlo driver."""

import json
import math
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal
from functools import partial
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from factortutor.cli import main
from factortutor.engine.bp.parity import apply_min_sum_rule, apply_tanh_rule
from factortutor.telecom.codes import ParityCode
from factortutor.telecom.ldpc import Decoder, LdpcLink
from factortutor.telecom.link.monte_carlo import ErrorCounts, StoppingCriteria, measure_error_counts
from tests.servers import find_free_port, wait_until

HAMMING_MATRIX_TEXT = "1101100\n1011010\n0111001\n"


def compute_tanh_messages(llrs, number_type=float):
    outgoing = [number_type(0)] * len(llrs)
    apply_tanh_rule(
        outgoing,
        [number_type(llr) for llr in llrs],
        number_type(700),
        [[number_type(0)] * len(llrs) for _ in range(3)],
    )
    return [float(llr) for llr in outgoing]


def enumerate_check_messages(llrs, reduce=np.logaddexp.reduce):
    words = [word for word in product((0, 1), repeat=len(llrs)) if sum(word) % 2 == 0]
    return [
        reduce([-np.dot(w, llrs) for w in words if not w[k]])
        - reduce([llrs[k] - np.dot(w, llrs) for w in words if w[k]])
        for k in range(len(llrs))
    ]


def test_check_rules_match_enumeration():
    for llrs in (np.random.default_rng(degree).normal(0, 4, degree).tolist() for degree in range(2, 9)):
        assert compute_tanh_messages(llrs) == pytest.approx(enumerate_check_messages(llrs), abs=1e-10)
        outgoing = [0.0] * len(llrs)
        apply_min_sum_rule(outgoing, llrs, 1e6, 1.0, 0.0)
        assert outgoing == pytest.approx(enumerate_check_messages(llrs, max), abs=1e-10)


@pytest.mark.parametrize("number_type", [float, Decimal])
def test_tanh_rule_does_not_saturate(number_type):
    assert compute_tanh_messages([50, 50, -1], number_type)[2] == pytest.approx(50 - math.log(2))


def decode_reference(code, llrs, decoder):
    """Apply the textbook rules, one message at a time."""
    messages = {(c, bit): 0.0 for c, check in enumerate(code.checks) for bit in check}

    def compute_total(bit, current_messages):
        return llrs[bit] + sum(message for (_, other), message in current_messages.items() if other == bit)

    for _ in range(decoder.iterations):
        old = messages if decoder.schedule == "layered" else dict(messages)
        for c, check in enumerate(code.checks):
            incoming = np.array([compute_total(bit, old) - old[c, bit] for bit in check])
            for k, bit in enumerate(check):
                others = np.delete(incoming, k)
                min_sum_message = (
                    max(decoder.scale * np.abs(others).min() - decoder.offset, 0) * np.sign(others).prod()
                )
                messages[c, bit] = (
                    min_sum_message
                    if decoder.rule == "min-sum"
                    else 2 * np.arctanh(np.tanh(others / 2).prod())
                )
    return [compute_total(bit, messages) for bit in range(code.n)]


@pytest.mark.parametrize("schedule", ["flooding", "layered"])
@pytest.mark.parametrize("rule", [{}, {"rule": "min-sum"}, {"rule": "min-sum", "scale": 0.8, "offset": 0.1}])
def test_kernel_matches_reference_decoder_at_every_degree(rule, schedule):
    rng = np.random.default_rng(0)
    code = ParityCode(80, [rng.choice(80, degree, replace=False) for degree in (2, 3, 5, 6, 7, 8, 9, 20, 70)])
    llrs, decoder = (
        rng.normal(1.5, 2.5, (70, 80)),
        Decoder(**rule, schedule=schedule, iterations=2, stop=False),
    )
    decoded = decoder.decode(code, llrs)
    for frame in (0, 31, 32, 69):
        assert decoded.llrs[frame] == pytest.approx(decode_reference(code, llrs[frame], decoder), abs=1e-3)
    assert (decoded.valid == ~code.compute_syndrome(decoded.bits).any(axis=1)).all()


def test_frame_result_is_independent_of_batch():
    code, llrs = (
        ParityCode.of_matrix([list(map(int, row)) for row in HAMMING_MATRIX_TEXT.split()]),
        np.random.default_rng(1).normal(1, 2, (200, 7)),
    )
    batch_result = Decoder(iterations=9).decode(code, llrs)
    assert {1, 9} < set(batch_result.iterations)
    for frame, row in enumerate(llrs):
        single_result = Decoder(iterations=9).decode(code, [row])
        assert (single_result.llrs[0].tolist(), single_result.iterations[0]) == (
            batch_result.llrs[frame].tolist(),
            batch_result.iterations[frame],
        )


def test_repetition_code_matches_uncoded_bpsk():
    link = LdpcLink(ParityCode(3, [(0, 1), (1, 2)]), Decoder(iterations=3, stop=False))
    with ThreadPoolExecutor(1) as pool:
        *_, counts = measure_error_counts(link, 2.0, StoppingCriteria(4000), 0, pool, 1)
    assert counts.frame_errors == 4000
    assert counts.fer == pytest.approx(0.0375, rel=0.06)  # Q(√(2 · 10^0.2))


def test_confidence_intervals_cover_true_rates_with_burst_errors():
    rng, coverage_counts = np.random.default_rng(0), np.zeros(2)
    for _ in range(400):
        counts = ErrorCounts().add_batch(
            (rng.random(2000) < 0.03) * rng.integers(1, 20, 2000), StoppingCriteria(10**6, 2000)
        )
        coverage_counts += [
            low < true_rate < high
            for true_rate, (low, high) in (
                (0.03, counts.compute_fer_interval()),
                (0.003, counts.compute_ber_interval(100)),
            )
        ]
    assert (abs(coverage_counts / 400 - 0.95) < 0.035).all()
    assert ErrorCounts(1, 1000).compute_fer_interval()[1] == pytest.approx(3 / 1000, rel=0.01)


@pytest.fixture
def command(write_course_file):
    return [
        "simulate",
        "ldpc",
        "--code",
        str(write_course_file(HAMMING_MATRIX_TEXT, "hamming.txt")),
        "--json",
    ]


def parse_counts(output):
    return [
        (p["ebn0_db"], p["frames"], p["frame_errors"], p["bit_errors"]) for p in json.loads(output)["points"]
    ]


@pytest.mark.slow
def test_counts_are_independent_of_worker_count(command):
    def run_simulation(*options):
        return parse_counts(
            CliRunner().invoke(main, [*command, "--ebn0", "5:7:1", "--frame-errors", "200", *options]).stdout
        )

    assert [point[0] for point in run_simulation()] == [5, 6, 7]
    assert (
        run_simulation("--workers", "1") == run_simulation("--workers", "5") != run_simulation("--seed", "1")
    )


@pytest.mark.parametrize(
    "options",
    [
        ["--ebn0", "3:1:1"],
        ["--ebn0", "1:2:0"],
        ["--ebn0", "nan"],
        ["--ebn0", "1,5"],
        [],
        ["--ebn0", "1", "--scale", "0.8"],
    ],
)
def test_invalid_options_write_only_to_stderr(command, options):
    result = CliRunner().invoke(main, [*command, *options], catch_exceptions=False)
    assert (result.exit_code != 0, result.stdout, bool(result.stderr)) == (True, "", True)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_keeps_finished_points(command, monkeypatch, request, signal_number):
    simulate_errors = LdpcLink.simulate_errors

    def simulate_and_interrupt(link, point, *arguments):
        if point == 30 and not raised_signals:
            raised_signals.append(signal.raise_signal(signal_number))
        return simulate_errors(link, point, *arguments)

    raised_signals = []
    # A test run in the background starts with Ctrl-C ignored.
    request.addfinalizer(
        partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    )
    monkeypatch.setattr(LdpcLink, "simulate_errors", simulate_and_interrupt)
    result = CliRunner().invoke(
        main, [*command, "--ebn0", "0", "--ebn0", "30", "--max-frames", "100000000", "--workers", "1"]
    )
    assert (result.exit_code, [point[0] for point in parse_counts(result.stdout)]) == (130, [0])


@pytest.mark.slow
def test_dask_counts_survive_worker_loss(command):
    from distributed import Client

    address = f"tcp://127.0.0.1:{find_free_port()}"
    command = [
        sys.executable,
        "-m",
        "factortutor",
        *command,
        "--ebn0",
        "8",
        "--max-frames",
        "5000000",
        "--frame-errors",
        "9999",
    ]
    with ExitStack() as stack:

        def start_process(*arguments, **options):
            process = stack.enter_context(
                subprocess.Popen(arguments, stderr=subprocess.DEVNULL, text=True, **options)
            )
            stack.callback(process.kill)
            return process

        dask = (sys.executable, "-m", "dask")
        start_process(
            *dask, "scheduler", "--host", address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        )
        worker_options = (
            "--host",
            "127.0.0.1",
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--nthreads",
            "1",
        )
        workers = [start_process(*dask, "worker", address, *worker_options) for _ in range(2)]
        client = stack.enter_context(Client(address, timeout=60))
        client.wait_for_workers(2, timeout=60)
        simulation = start_process(*command, "--dask", address, stdout=subprocess.PIPE)
        wait_until(
            lambda: min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 3, 90
        )
        workers[0].kill()
        assert simulation.poll() is None
        cluster_output = simulation.communicate(timeout=120)[0]
    assert parse_counts(cluster_output) == parse_counts(subprocess.check_output(command, text=True))


@pytest.mark.parametrize(("generators", "expects_warning"), [("6,5", True), ("7,5", False), ("6,4", False)])
def test_catastrophic_code_prints_warning(generators, expects_warning):
    options = ["simulate", "convolutional", "--generators", generators, "--ebn0", "3", "--max-frames", "1"]
    assert (
        "catastrophic" in CliRunner().invoke(main, options).stderr
    ) == expects_warning  # 1 + D divides 6 and 5
