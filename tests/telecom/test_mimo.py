"""QAM and the MIMO detectors against enumeration, dense solves and known error rates."""

import json
import math
from itertools import islice, product

import numpy as np
import pytest
from click.testing import CliRunner

from factortutor.cli import main
from factortutor.common.errors import InputError, TooLargeError
from factortutor.engine.exact.junction_tree import JunctionTree
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from factortutor.models.links.mimo import MimoLinkSettings
from factortutor.telecom.codes import ParityCode
from factortutor.telecom.constructions import regular
from factortutor.telecom.ldpc import Decoder, LdpcLink
from factortutor.telecom.mimo import CodedMimoLink, Detector, MimoLink
from factortutor.telecom.mimo_channel import Received, simulate_rayleigh_channel
from factortutor.telecom.mimo_detectors import (
    exact_map,
    expectation_propagation,
    gaussian_bp,
    lmmse,
    zero_forcing,
)
from factortutor.telecom.qam import Qam, demap, label_priors

MODULATIONS = ["qpsk", "16qam", "64qam"]
METHODS = ["map", "zf", "lmmse", "bp", "ep"]


def generate_problem(modulation, tx, rx, snr=8, uses=3):
    """Return (qam, received, priors). The priors do not factor into real and imaginary parts."""
    qam, rng = Qam(modulation), np.random.default_rng(1)
    received = simulate_rayleigh_channel(rng.choice(qam.points, (uses, tx)), rx, snr, rng)
    return qam, received, np.log(rng.dirichlet(np.ones(qam.point_count), (uses, tx)))


def normalize_logs(logs):
    weights = np.exp(logs - logs.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def build_real_model(received, use):
    H, y = received.channel[use], received.samples[use]
    return np.block([[H.real, -H.imag], [H.imag, H.real]]), np.r_[y.real, y.imag], received.noise / 2


def measure_error_rate(link, snr, batches):
    return (
        np.mean(
            [link.simulate_errors(snr, link.batch_size, np.random.default_rng(b)) for b in range(batches)]
        )
        / link.k
    )


@pytest.mark.parametrize("modulation", MODULATIONS)
def test_constellation_has_unit_energy_and_gray_labels(modulation):
    qam = Qam(modulation)
    labels = np.array(list(product((0, 1), repeat=qam.bits_per_symbol)))
    points, side = qam.modulate(labels), math.isqrt(qam.point_count)
    assert np.mean(abs(points) ** 2) == pytest.approx(1)
    pairs = np.argwhere(np.isclose(abs(points[:, None] - points), math.sqrt(6 / (qam.point_count - 1))))
    assert [(labels[a] != labels[b]).sum() for a, b in pairs] == [1] * 4 * side * (side - 1)
    assert points[0].real == points[0].imag == points.real.max()


@pytest.mark.parametrize("bits", [2, 4, 6])
def test_demapper_matches_enumeration_with_infinite_prior(bits):
    rng = np.random.default_rng(bits)
    logs, llrs = rng.normal(0, 3, 2**bits), [-math.inf, *rng.normal(0, 2, bits - 1)]
    zero, sums, priors = [1 / (1 + math.exp(-llr)) for llr in llrs], np.zeros((bits, 2)), []
    for log, label in zip(logs, product((0, 1), repeat=bits), strict=True):
        bit_probabilities = [1 - p if c else p for c, p in zip(label, zero, strict=True)]
        priors.append(math.prod(bit_probabilities))
        for k in range(bits):
            sums[k, label[k]] += math.exp(log) * math.prod(bit_probabilities[:k] + bit_probabilities[k + 1 :])
    assert demap(logs, llrs) == pytest.approx(np.log(sums[:, 0] / sums[:, 1]))
    assert np.exp(label_priors(llrs)) == pytest.approx(priors)


@pytest.mark.parametrize(("modulation", "tx", "rx"), [("qpsk", 5, 3), ("16qam", 3, 3), ("64qam", 1, 2)])
def test_map_messages_match_enumeration_with_zero_prior(modulation, tx, rx):
    qam, received, priors = generate_problem(modulation, tx, rx, uses=2)
    priors[:, 0, 1] = -np.inf
    sums = np.zeros_like(priors)
    for use, labels in product(range(2), product(range(qam.point_count), repeat=tx)):
        residual = received.samples[use] - received.channel[use] @ qam.points[list(labels)]
        for i in range(tx):
            others = sum(priors[use, j, labels[j]] for j in range(tx) if j != i)
            sums[use, i, labels[i]] += math.exp(others - np.vdot(residual, residual).real / received.noise)
    assert exact_map(qam, received, priors) == pytest.approx(np.log(sums))


def test_map_beliefs_match_junction_tree():
    qam, received, priors = generate_problem("qpsk", 3, 4, uses=1)
    names, vectors = ["x1", "x2", "x3"], np.array(list(product(qam.points, repeat=3)))
    factors = {f"g{name}": Factor([name], np.exp(row)) for name, row in zip(names, priors[0], strict=True)}
    for a, (row, y) in enumerate(zip(received.channel[0], received.samples[0], strict=True)):
        factors[f"f{a}"] = Factor(
            names, np.exp(-(abs(y - vectors @ row) ** 2) / received.noise).reshape(4, 4, 4)
        )
    marginals = JunctionTree(FactorGraph(dict.fromkeys(names, "0123"), factors)).infer().marginals
    expected = np.array([list(marginals[name].values()) for name in names])
    assert normalize_logs(exact_map(qam, received, priors) + priors)[0] == pytest.approx(expected)


def test_zero_forcing_matches_pseudoinverse():
    qam, received, priors = generate_problem("16qam", 3, 5)
    inverse, messages = np.linalg.pinv(received.channel), zero_forcing(qam, received, priors)
    assert messages.estimates == pytest.approx((inverse @ received.samples[..., None])[..., 0])
    assert pytest.approx(received.noise * (abs(inverse) ** 2).sum(2)) == 2 / messages.precision[:3].T


@pytest.mark.parametrize(("tx", "rx"), [(4, 4), (5, 2), (1, 3)])
def test_lmmse_matches_dense_unbiased_filter(tx, rx):
    qam, received, _ = generate_problem("16qam", tx, rx)
    messages = lmmse(qam, received)
    for use, (H, y) in enumerate(zip(received.channel, received.samples, strict=True)):
        taps = H.conj().T @ np.linalg.inv(H @ H.conj().T + received.noise * np.eye(rx))
        gains = np.diag(taps @ H).real
        assert messages.estimates[use] == pytest.approx(taps @ y / gains)
        assert 2 / messages.precision[:tx, use] == pytest.approx((1 - gains) / gains)


def compute_moments(qam, beliefs):
    components = qam.points.real, qam.points.imag
    mean, square = (np.concatenate([beliefs @ part**power for part in components]) for power in (1, 2))
    return mean, square - mean**2


def test_ep_with_priors_matches_dense_recursion():
    qam, received, priors = generate_problem("16qam", 3, 3, snr=14)
    (H, y, noise), prior = build_real_model(received, 0), np.exp(priors[0])
    m, s = compute_moments(qam, prior)
    precision, weighted = 1 / s, m / s
    for messages in islice(expectation_propagation(qam, received, priors, 0.6), 5):
        covariance = np.linalg.inv(H.T @ H / noise + np.diag(precision))
        v = 1 / (1 / covariance.diagonal() - precision)
        z = v * (covariance @ (H.T @ y / noise + weighted) / covariance.diagonal() - weighted)
        assert messages.estimates[0] == pytest.approx(z[:3] + 1j * z[3:])
        components = np.repeat([qam.points.real, qam.points.imag], 3, axis=0)
        logs = -((components - z[:, None]) ** 2) / (2 * v[:, None])
        assert normalize_logs(messages.evaluate_at_points(qam)[0]) == pytest.approx(
            normalize_logs(logs[:3] + logs[3:])
        )
        m, s = compute_moments(qam, normalize_logs(logs[:3] + logs[3:] + priors[0]))
        precision = np.where(s < v, 0.6 * precision + 0.4 * (1 / s - 1 / v), precision)
        weighted = np.where(s < v, 0.6 * weighted + 0.4 * (m / s - z / v), weighted)


def test_bp_matches_edge_by_edge_reference():
    qam, received, _ = generate_problem("qpsk", 2, 3)
    llrs = np.random.default_rng(0).normal(size=(3, 2, 2))
    (H, y, noise), edge_llrs, amplitude = build_real_model(received, 0), np.zeros((6, 4)), 0.5**0.5
    for messages in islice(gaussian_bp(qam, received, label_priors(llrs), 0), 4):
        means = amplitude * np.tanh((llrs[0].T.ravel() + edge_llrs.sum(0) - edge_llrs) / 2)
        for a, i in product(range(6), range(4)):
            row, m = np.delete(H[a], i), np.delete(means[a], i)
            edge_llrs[a, i] = 2 * amplitude * H[a, i] * (y[a] - row @ m) / (noise + row**2 @ (0.5 - m**2))
        assert demap(messages.evaluate_at_points(qam))[0].T.ravel() == pytest.approx(edge_llrs.sum(0))


@pytest.mark.parametrize("method", ["lmmse", "ep"])
def test_lmmse_and_ep_are_exact_when_other_symbols_are_known(method):
    qam, received, priors = generate_problem("16qam", 3, 3)
    priors[:, 1:] = np.where(np.arange(16) == 5, 0, -np.inf)
    residual = received.samples - received.channel[..., 1:].sum(2) * qam.points[5]
    exact = -(abs(residual[..., None] - received.channel[..., :1] * qam.points) ** 2).sum(1) / received.noise
    actual = Detector(method).detect(qam, received, priors)[:, 0]
    assert normalize_logs(actual) == pytest.approx(normalize_logs(exact), abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_plain_and_compiled_messages_match(method):
    problem = generate_problem("16qam", 3, 4, uses=37)
    assert Detector(method).iterates(*problem)[-1] == pytest.approx(Detector(method).detect(*problem))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("snr", [-100, 100])
def test_messages_stay_finite_at_extreme_snr(method, snr):
    for rx in (3,) if method == "zf" else (3, 1):
        qam, received, priors = generate_problem("16qam", 3, rx, snr, uses=50)
        assert np.isfinite(demap(Detector(method).detect(qam, received, priors))).all()


def test_zero_forcing_matches_single_branch_rayleigh_ber():
    """With Nr = Nt, each bit sees (1 − √(γ / (1 + γ))) / 2, where γ = Es/2N0."""
    gamma = 10**1.5 / 4 / 2
    expected = (1 - math.sqrt(gamma / (1 + gamma))) / 2
    assert measure_error_rate(MimoLink(4, 4, Qam(), Detector("zf")), 15, 10) == pytest.approx(
        expected, rel=0.04
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "modulation", "method", "snr", "batches"),
    [
        (4, "qpsk", "map", 11.9, 10),
        (4, "qpsk", "ep", 12.6, 10),
        (4, "qpsk", "lmmse", 21.2, 50),
        (16, "16qam", "ep", 20.5, 30),
        (16, "16qam", "lmmse", 35.2, 30),
    ],
)
def test_symbol_error_rate_is_within_half_db_of_reference(size, modulation, method, snr, batches):
    link = MimoLink(size, size, Qam(modulation), Detector(method), count_symbol_errors=True)
    assert measure_error_rate(link, snr + 0.5, batches) < 1e-2 < measure_error_rate(link, snr - 0.5, batches)


def test_outer_iterations_improve_lmmse_but_not_zero_forcing():
    outer = LdpcLink(regular(256, 3, 6, 0), Decoder(iterations=20))

    def simulate_errors(method, passes):
        link = CodedMimoLink(MimoLink(4, 4, Qam(), Detector(method)), outer, passes)
        return link.simulate_errors(5, 100, np.random.default_rng(0))

    assert np.count_nonzero(simulate_errors("lmmse", 4)) < np.count_nonzero(simulate_errors("lmmse", 1)) / 2
    assert simulate_errors("zf", 3).tolist() == simulate_errors("zf", 1).tolist()


@pytest.mark.parametrize("seed", [None, 3])
def test_punctured_code_with_padded_last_use_decodes(seed):
    code = ParityCode(96, regular(96, 3, 6, 0).checks, punctured=[0, 50])
    link = CodedMimoLink(MimoLink(3, 4, Qam("64qam")), LdpcLink(code), 2, seed)
    assert (link.n, link.uses_per_frame) == (94, 6)
    assert not link.simulate_errors(40, 20, np.random.default_rng(0)).any()


def run_simulation(options):
    return CliRunner().invoke(main, ["simulate", "mimo", *options.split()], catch_exceptions=False)


def test_command_reports_snr_ebn0_and_symbol_errors():
    """With one transmit antenna, a frame is a symbol."""
    options = "--tx 1 --rx 2 --modulation 16qam --detector zf --snr 0 --snr 22 --frame-errors 40 --json"
    report = json.loads(run_simulation(options).stdout)
    assert (report["n"], report["k"]) == (4, 4)
    for point, snr in zip(report["points"], (0, 22), strict=True):
        assert (point["snr_db"], point["ebn0_db"]) == pytest.approx((snr, snr - 6.0206), abs=1e-4)
        assert (point["symbol_errors"], point["ser"]) == (40, point["fer"])
    assert report["points"][0]["bit_errors"] > 40


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--detector map --modulation 64qam", "limit is 2^20"),
        ("--detector zf --rx 3", "fewer than 4 receive"),
        ("--detector lmmse --iterations 3", "bp and ep only"),
        ("--damping nan", "below 1"),
        ("--iterations 0", "1 to 200"),
        ("--tx 0", "1 to 64"),
    ],
)
def test_invalid_options_are_reported(options, expected_message):
    result = run_simulation(f"{options} --snr 10")
    assert result.exit_code
    assert expected_message in result.stderr


def test_invalid_input_is_rejected():
    qam, received, priors = generate_problem("qpsk", 2, 2)
    for call, expected_message in [
        (lambda: zero_forcing(qam, Received([[[1, 2], [2, 4]]], [[1, 1]], 1)), "not independent"),
        (lambda: zero_forcing(qam, Received([[[0.1, 0.3]]], [[1]], 1), compiled=False), "not independent"),
        (lambda: Received([[[1]]], [[1]], 0), "above 0"),
        (lambda: lmmse(qam, received, priors - np.inf), "possible point"),
        (lambda: demap([0, 0, 0]), "2\\^m labels"),
        (lambda: MimoLinkSettings(name="a", outer_iterations=2).build_link({}.get), "needs a code"),
    ]:
        with pytest.raises(InputError, match=expected_message):
            call()
    with pytest.raises(TooLargeError, match="lab's limit"):
        MimoLinkSettings(
            name="a", tx=64, rx=64, iterations=200, modulation="64qam", detector="bp"
        ).build_link({}.get)
