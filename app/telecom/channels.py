"""Memoryless binary-input channels. BPSK sends 0 as +1, σ² = N0/2, and L = ln p(0)/p(1)."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError
from .bisection import bracket_root

Channel = Literal["awgn", "bsc", "bec"]

KNOWN_BIT_LLR = 1e5  # the magnitude of the LLR of a bit that is received with certainty


def generate_random_bits(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.uint8]:
    """Return an array of independent, uniformly distributed bits."""
    bit_count = math.prod(shape)
    random_bytes = np.frombuffer(rng.bytes(math.ceil(bit_count / 8)), np.uint8)
    return np.unpackbits(random_bytes, count=bit_count).reshape(shape)


def compute_noise_variance(ebn0_db: float, rate: float) -> float:
    """Return σ² for symbols of unit energy that each carry `rate` information bits."""
    return float(1 / (2 * rate * 10 ** (ebn0_db / 10)))


def modulate_bpsk(bits: NDArray[np.uint8]) -> NDArray[np.int8]:
    """Map the bit 0 to +1, and 1 to −1."""
    return np.asarray(1 - 2 * bits.view(np.int8), np.int8)


def simulate_channel_llrs(
    channel: Channel, bits: NDArray[np.uint8], point: float, rate: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    """Transmit `bits`, and return the receiver's LLR for each.

    Args:
        channel: The channel model.
        bits: The code bits, in any shape.
        point: Eb/N0 in dB for AWGN, the crossover probability for the BSC, or the BEC's erasure probability.
        rate: The code rate, which converts Eb/N0 to a noise variance.
        rng: The source of the noise.
    """
    if channel == "awgn":
        variance = compute_noise_variance(point, rate)
        llrs = rng.standard_normal(bits.shape, np.float32)
        llrs *= math.sqrt(variance)
        llrs += modulate_bpsk(bits)
        llrs *= 2 / variance
        return llrs
    noun, max_probability = ("A crossover", 0.5) if channel == "bsc" else ("An erasure", 1)
    if not 0 <= point <= max_probability:
        raise InputError(
            f"{noun} probability lies between 0 and {max_probability}, got {point:g}.",
            code="probability-out-of-range",
        )
    is_corrupted = rng.random(bits.shape) < point
    if channel == "bec":
        return np.where(is_corrupted, np.float32(0), np.float32(KNOWN_BIT_LLR) * modulate_bpsk(bits))
    magnitude = min(KNOWN_BIT_LLR, math.log((1 - point) / point)) if point else KNOWN_BIT_LLR
    return np.asarray(np.float32(magnitude) * modulate_bpsk(bits ^ is_corrupted), np.float32)


def compute_uncoded_ber(ebn0_db: float) -> float:
    """Return the bit error rate of uncoded BPSK over AWGN, Q(√(2 Eb/N0))."""
    return 0.5 * math.erfc(10 ** (ebn0_db / 20))


def compute_bpsk_capacity(variance: float) -> float:
    """Return the capacity of BPSK over AWGN, 1 − E[log2(1 + e^−L)], in bits per channel use."""
    nodes = np.linspace(-10, 10, 2001)
    weights = np.exp(-(nodes**2) / 2)
    llrs = 2 * (1 + math.sqrt(variance) * nodes) / variance
    return float(1 - weights @ np.logaddexp(0, -llrs) / weights.sum() / math.log(2))


def compute_shannon_limit(rate: float) -> float:
    """Return the minimum Eb/N0, in dB, at which the capacity of BPSK over AWGN reaches `rate`.

    >>> round(compute_shannon_limit(0.5), 3)
    0.187
    """

    def is_below_limit(ebn0_db: float) -> bool:
        return compute_bpsk_capacity(compute_noise_variance(ebn0_db, rate)) < rate

    return bracket_root(is_below_limit, -2.0, 20.0, step_count=40).high
