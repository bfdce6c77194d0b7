import math
import random
from itertools import product

import networkx as nx
import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.engine.flooding.denoising import denoise_image, flip_random_pixels
from factortutor.engine.networks import (
    find_moral_edges,
    find_parents,
    from_bayesian_network,
    from_markov_field,
    list_parent_edges,
)
from tests.oracle import solve_by_enumeration

BITS = dict.fromkeys("abc", (0, 1))
COIN, COPY = [0.4, 0.6], [[0.9, 0.1], [0.2, 0.8]]


@pytest.mark.parametrize("seed", range(20))
def test_bayesian_network_is_normalized_and_moral_graph_matches_networkx(seed):
    rng, names = random.Random(seed), list("abcde")
    parents = {name: tuple(rng.sample(names[:k], rng.randint(0, k))) for k, name in enumerate(names)}
    tables = {v: np.random.default_rng(seed).dirichlet([1, 1], [2] * len(parents[v])) for v in names}
    graph = from_bayesian_network(dict.fromkeys(names, "01"), {v: (parents[v], tables[v]) for v in names})
    assert float(solve_by_enumeration(graph)[0]) == pytest.approx(1)
    assert find_parents(graph) == parents
    expected = nx.moral_graph(nx.DiGraph(parents).reverse()).edges
    assert sorted(map(sorted, list_parent_edges(parents) + find_moral_edges(parents))) == sorted(
        map(sorted, expected)
    )


@pytest.mark.parametrize(
    ("conditionals", "cause"),
    [
        ({"a": ("c", COPY), "b": ("a", COPY), "c": ("b", COPY)}, "a → b → c → a"),
        ({"a": ("", COIN), "b": ("a", np.transpose(COPY)), "c": ("", COIN)}, "'b' sum to [01].[19], not 1"),
        ({"a": ("", COIN), "b": ("a", COPY)}, "'c' has no distribution"),
        ({"a": ("d", COPY)}, "no variable 'd'"),
        ({"a": ("b", COIN)}, "shape"),
    ],
)
def test_invalid_network_error_names_cause(conditionals, cause):
    with pytest.raises(InputError, match=cause):
        from_bayesian_network(BITS, conditionals)


@pytest.mark.parametrize(
    ("edges", "cause"),
    [
        (["ab"], "no edge joins 'b' and 'c'"),
        (["ab", "bc", "ac"], "No factor has both"),
        (["aa"], "to itself"),
        (["ad"], "no variable 'd'"),
    ],
)
def test_markov_field_edges_must_match_potentials(edges, cause):
    potentials = {("a", "b"): COPY, ("b", "c"): COPY}
    assert (
        from_markov_field(BITS, potentials, [("b", "a"), ("b", "c")]).compute_weight(
            dict.fromkeys("abc", "0")
        )
        == 0.81
    )
    with pytest.raises(InputError, match=cause):
        from_markov_field(BITS, potentials, edges)


def test_cliques_with_colliding_names_get_separate_factors():
    graph = from_markov_field(dict.fromkeys(["a", "b", "a_b"], "01"), {("a", "b"): COPY, ("a_b",): COIN})
    assert len(graph.factors) == 2


@pytest.mark.parametrize(("flip", "coupling"), [(0.1, 0.6), (0.3, 2), (0, 1), (0.2, 0)])
def test_denoised_image_matches_enumeration(flip, coupling):
    noisy = np.array([[1, 0, 0], [1, 0, 1], [1, 1, 0]], dtype=bool)
    ones, total = np.zeros((3, 3)), 0
    for pixels in product((0, 1), repeat=9):
        image = np.reshape(pixels, (3, 3))
        flips, cuts = (image != noisy).sum(), sum(abs(np.diff(image, axis=k)).sum() for k in (0, 1))
        weight = flip**flips * (1 - flip) ** (9 - flips) * math.exp(coupling * (12 - 2 * cuts))
        ones, total = ones + weight * image, total + weight
    posterior, restored = denoise_image(noisy, flip, coupling)
    assert posterior == pytest.approx(ones / total)
    assert (restored == (ones > total / 2)).all()


def test_tie_keeps_noisy_pixel():
    noisy = flip_random_pixels(np.zeros((4, 5), dtype=bool), 0.5, 1)
    assert (denoise_image(noisy, 0.5, 0.7)[1] == noisy).all()


def test_higher_flip_probability_only_adds_flips():
    few, many = (flip_random_pixels(np.zeros((100, 100), dtype=bool), flip, 4) for flip in (0.1, 0.3))
    assert (few <= many).all()
    assert (few.mean(), many.mean()) == pytest.approx((0.1, 0.3), abs=0.015)
