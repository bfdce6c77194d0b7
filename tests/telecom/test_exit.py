"""The J function and transfer curves against published values and closed forms."""

import math

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.telecom.exit import (
    estimate_mutual_information,
    find_curve_crossing,
    j_function,
    j_inverse,
    measure_transfer_curve,
)
from factortutor.telecom.trellis import convolutional_code
from factortutor.telecom.turbo import TurboEqualizationLink


def approximate_j(sigma):
    """Evaluate the fit of Brännström, Rasmussen and Grant (2005)."""
    return (1 - 2 ** (-0.3073 * sigma ** (2 * 0.8935))) ** 1.1064


@pytest.mark.parametrize("sigma", [0, 0.2, 0.5, 1, 1.6363, 2, 3, 4, 6, 10, math.inf])
def test_j_matches_published_fit(sigma):
    assert j_function(sigma) == pytest.approx(approximate_j(sigma), abs=1e-3)


def test_j_is_half_at_rate_half_shannon_limit():
    """That limit is a noise deviation of 0.9787, and an LLR's σ is 2 over the noise's."""
    assert j_inverse(0.5) == pytest.approx(2 / 0.9787, abs=2e-4)
    assert j_inverse(0) == 0
    assert j_function(j_inverse(1)) == pytest.approx(1, abs=1e-12)


def test_erasing_quarter_of_bits_leaves_three_quarters_of_information():
    bits = np.array([0, 1, 1, 0], np.uint8)
    assert estimate_mutual_information([math.inf, -1000, 0, 50], bits) == pytest.approx(0.75)


@pytest.mark.parametrize(
    "call",
    [
        lambda: j_function(-1),
        lambda: j_inverse(1.1),
        lambda: estimate_mutual_information([1, 2], np.zeros(3)),
    ],
)
def test_invalid_input_is_rejected(call):
    with pytest.raises(InputError):
        call()


def test_transfer_curves_match_closed_forms():
    """In a repetition code, each copy's extrinsic LLR is the other's prior.

    Perfect priors cancel a channel's intersymbol interference.
    """
    rng, levels = np.random.default_rng(0), [0, 0.3, 0.7, 1]
    link = TurboEqualizationLink(convolutional_code(["1", "1"]), [0.407, 0.815, 0.407], 20_000)
    frames = link.transmit_frames(0, 1, rng)
    equalizer, decoder = (
        measure_transfer_curve(stage, frames.shared_bits, levels, rng) for stage in frames.stages
    )
    assert decoder == pytest.approx(levels, abs=0.015)
    assert equalizer == sorted(equalizer)
    assert equalizer[-1] == pytest.approx(approximate_j(2), abs=0.015)


def test_linear_curves_cross_at_exact_intersection():
    assert find_curve_crossing([0, 1], [0.1, 0.7], [0.05, 0.85]) == pytest.approx(0.13 / 0.52, abs=2e-3)
    assert find_curve_crossing([0, 1], [0.1, 1], [0.1, 1]) == 1
