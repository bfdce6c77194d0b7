"""Denoising a binary image with a Markov random field on its pixel grid."""

import numpy as np
from numpy.typing import NDArray

from ..exact.junction_tree import JunctionTree
from ..graphs.discrete import FactorGraph, Table
from ..networks import from_markov_field

TIE_TOLERANCE = 1e-9  # the distance from 0.5 within which a posterior is a tie

BinaryImage = NDArray[np.bool_]


def flip_random_pixels(image: BinaryImage, flip_probability: float, seed: int) -> BinaryImage:
    """Flip each pixel independently. For a fixed `seed`, a higher probability only adds flips."""
    return image ^ (np.random.default_rng(seed).random(image.shape) < flip_probability)


def build_image_field(noisy: BinaryImage, flip_probability: float, coupling: float) -> FactorGraph:
    """Build the posterior p(x | y) ∝ ∏ p(y_i | x_i) ∏ exp(±J), with the pixels in row-major order.

    J is `coupling`, and its sign is + where two adjacent pixels are equal.
    """
    channel = np.array([[1 - flip_probability, flip_probability], [flip_probability, 1 - flip_probability]])
    smoothness = np.exp(coupling * np.array([[1, -1], [-1, 1]]))
    names = {(row, column): f"x_{row}_{column}" for row, column in np.ndindex(noisy.shape)}
    potentials: dict[tuple[str, ...], Table] = {}
    for (row, column), name in names.items():
        potentials[name,] = channel[:, int(noisy[row, column])]
        for neighbor in ((row, column + 1), (row + 1, column)):
            if neighbor in names:
                potentials[name, names[neighbor]] = smoothness
    return from_markov_field(dict.fromkeys(names.values(), (0, 1)), potentials)


def denoise_image(noisy: BinaryImage, flip_probability: float, coupling: float) -> tuple[Table, BinaryImage]:
    """Compute each pixel's exact posterior p(1) and its most probable value. A tie keeps the noisy value."""
    marginals = JunctionTree(build_image_field(noisy, flip_probability, coupling)).infer().marginals
    posterior = np.reshape([marginal["1"] for marginal in marginals.values()], noisy.shape)
    return posterior, np.where(abs(posterior - 0.5) < TIE_TOLERANCE, noisy, posterior > 0.5)
