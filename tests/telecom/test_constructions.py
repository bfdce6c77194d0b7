"""Generated codes, against their definitions and NetworkX."""

from itertools import product

import networkx as nx
import numpy as np
import pytest

from factortutor.telecom.codes import ParityCode
from factortutor.telecom.constructions import compute_girth, hamming, lifted, peg, regular


def compute_networkx_girth(code):
    return nx.girth(nx.Graph((f"c{c}", bit) for c, bits in enumerate(code.checks) for bit in bits))


def test_hamming_code_has_published_weight_distribution():
    words = hamming(3).encode(list(product((0, 1), repeat=4)))
    assert np.bincount(words.sum(axis=1).astype(int)).tolist() == [1, 0, 0, 7, 7, 0, 0, 1]


def test_hamming_syndrome_is_error_position():
    assert (hamming(4).compute_syndrome(np.eye(15)) @ [1, 2, 4, 8]).tolist() == list(range(1, 16))


@pytest.mark.parametrize(
    ("n", "dv", "dc", "min_girth"),
    [(6, 3, 6, 4), (12, 3, 6, 4), (20, 3, 4, 6), (48, 3, 6, 6), (200, 4, 8, 6)],
)
def test_regular_code_has_requested_degrees_and_girth(n, dv, dc, min_girth):
    code = regular(n, dv, dc, 1)
    H = code.matrix
    assert (set(H.sum(axis=0)), set(H.sum(axis=1))) == ({dv}, {dc})
    assert compute_networkx_girth(code) >= min_girth


def test_peg_reaches_published_girth_8_at_length_1008():
    code = peg([3] * 1008, 504)
    assert compute_networkx_girth(code) == 8
    assert set(map(len, code.checks)) <= {5, 6, 7}


def test_peg_preserves_bit_degrees():
    degrees = [6, 2, 3, 2, 1, 3] * 2
    assert peg(degrees, 6).matrix.sum(axis=0).tolist() == degrees


def test_seeded_codes_are_stable_across_releases():
    """Lessons and recorded answers depend on it."""
    assert regular(6, 2, 3, 1).checks == ((0, 1, 3), (2, 3, 4), (0, 4, 5), (1, 2, 5))
    assert peg([2] * 6, 4, 1).checks == ((0, 2, 4), (1, 2, 5), (1, 3, 4), (0, 3, 5))
    assert regular(6, 2, 3, 1).checks != regular(6, 2, 3, 2).checks


def test_tanner_code_has_published_parameters():
    code = lifted([[1, 2, 4, 8, 16], [5, 10, 20, 9, 18], [25, 19, 7, 14, 28]], 31)
    assert (code.n, code.k, compute_girth(code)) == (155, 64, 8)


def test_girth_matches_networkx():
    rng = np.random.default_rng(0)
    codes = [ParityCode.of_matrix(rng.random((14, 18)) < 0.11) for _ in range(300)]
    expected = [compute_networkx_girth(code) for code in codes]
    assert [compute_girth(code) for code in codes] == expected
    assert {4, 6, 8, np.inf} <= set(expected)
