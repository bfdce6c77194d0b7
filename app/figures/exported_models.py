"""Small playground models, for figures whose own graph is too large or is never built."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..engine.graphs.discrete import Factor, FactorGraph, Table
from ..models.code import MAX_LLR, CodeModel
from ..models.model import Model
from ..models.serialization import YamlData
from ..telecom.channels import Channel, simulate_channel_llrs
from ..telecom.mimo_channel import Received
from ..telecom.qam import Qam, compute_gray_levels
from .base import ExportedModel

MAX_EXPORTED_NODES = 250
MAX_EXPORTED_CODE_BITS = 96  # within the limits of the Tanner figure
MAX_EXPORTED_CODE_EDGES = 600  # likewise
MAX_EXPORTED_TABLE_ENTRIES = 1024  # per table, so that a message is fast in decimal arithmetic
MAX_EXPORTED_LATTICE_SIZE = 6  # variables per side
MAX_ABSOLUTE_DB = 10  # within ±10 dB, every LLR and sample is in the range that models accept

SPIN_VALUES = {"0": 1, "1": -1}


def round_to_significant_digits(values: ArrayLike, digits: int = 4) -> Any:
    """Round `values` to `digits` significant digits, as a float or nested lists of the same shape."""
    # Adding 0.0 turns −0.0 into 0.0.
    return np.vectorize(lambda value: float(f"{value:.{digits}g}") + 0.0, [float])(values).tolist()


def clamp_decibels(decibels: float) -> float:
    """Clamp `decibels` to ±`MAX_ABSOLUTE_DB`."""
    return max(-MAX_ABSOLUTE_DB, min(decibels, MAX_ABSOLUTE_DB))


def export_lattice_corner(
    graph: FactorGraph, width: int, states: object, serialize_values: Callable[[Factor], YamlData]
) -> YamlData:
    """Export the top left corner of a lattice.

    Args:
        graph: The lattice, with its variables in row-major order.
        width: The number of variables in a row.
        states: The YAML value that declares each variable's states.
        serialize_values: Returns the YAML keys that define a factor's values.
    """
    cells = {name: divmod(index, width) for index, name in enumerate(graph.variables)}
    positions = {
        name: [2 * column, 2 * row]
        for name, (row, column) in cells.items()
        if max(row, column) < MAX_EXPORTED_LATTICE_SIZE
    }
    factors = {
        name: {"over": list(factor.scope)} | serialize_values(factor)
        for name, factor in graph.factors.items()
        if positions.keys() >= set(factor.scope)
    }
    return {"variables": dict.fromkeys(positions, states), "factors": factors, "positions": positions}


def export_linear_model(H: Table, y: Table, noise_variance: float, prior_variance: float) -> YamlData:
    """Export y = Hx + w, with independent zero-mean Gaussian entries in x and in w."""
    return {
        "kind": "linear",
        "H": round_to_significant_digits(H),
        "y": round_to_significant_digits(y),
        "noise": round_to_significant_digits(noise_variance),
        "prior": {"variance": prior_variance},
    }


def format_likelihood_formula(sample: float, terms: Iterable[str]) -> str:
    """Format the likelihood of `sample`: the sum of `terms`, plus noise of the model constant `variance`."""
    mean = " + ".join(terms).replace("+ -", "- ")
    return f"exp(-({round_to_significant_digits(sample)} - ({mean}))^2 / (2 * variance))"


def export_mimo_channel_use(qam: Qam, received: Received) -> ExportedModel:
    """Export the real-valued model of the first channel use in `received`.

    The remark is a clause, for the caller to include in a sentence.
    """
    noise_variance = received.noise / 2
    variable_count = 2 * received.tx
    H, y = (values[0] * math.sqrt(noise_variance) for values in received.real_model)
    remark = "in real numbers of four digits, with the symbols' real parts before their imaginary parts"
    integer_levels = compute_gray_levels(qam.bits_per_symbol // 2)
    if len(integer_levels) ** variable_count > MAX_EXPORTED_TABLE_ENTRIES:
        return ExportedModel(
            export_linear_model(H, y, noise_variance, 0.5),
            f"{remark}, and with LMMSE's Gaussian priors in place of the constellation, "
            "whose tables would be too large",
        )
    names = [f"x{index + 1}" for index in range(variable_count)]
    gain_rows = round_to_significant_digits(H * qam.levels[0] / integer_levels[0])
    factors = {}
    for index, gains in enumerate(gain_rows):
        terms = [f"{gain} * {name}" for gain, name in zip(gains, names, strict=True)]
        factors[f"f{index + 1}"] = {"over": names, "formula": format_likelihood_formula(y[index], terms)}
    model = {
        "constants": {"variance": round_to_significant_digits(noise_variance)},
        "variables": dict.fromkeys(names, sorted(map(int, integer_levels))),
        "factors": factors,
        "layout": "tanner",
    }
    return ExportedModel(model, remark)


def export_short_code(
    degree_fractions: Mapping[int, float], checks_per_bit: float, regular: bool
) -> tuple[YamlData, int]:
    """Export a short code that approximates a degree distribution.

    Args:
        degree_fractions: The fraction of the bits that have each degree.
        checks_per_bit: The number of checks divided by the number of bits.
        regular: Whether to use the regular construction if it supports the degrees, instead of PEG.

    Returns:
        The model, and the code length.
    """
    mean_degree = sum(degree * fraction for degree, fraction in degree_fractions.items())
    max_length = min(
        MAX_EXPORTED_CODE_BITS,
        MAX_EXPORTED_CODE_EDGES / mean_degree,
        MAX_EXPORTED_NODES / (2 + checks_per_bit),
    )
    n = max(2, int(max_length))
    dv, dc = round(mean_degree), round(mean_degree / checks_per_bit)
    if regular and dv <= 16 and 2 <= dc <= min(n, 64):
        n -= n % (dc // math.gcd(dv, dc))  # n * dv must be a multiple of dc
        return {"kind": "code", "regular": {"n": n, "dv": dv, "dc": dc}}, n
    check_count = max(1, min(n - 1, round(n * checks_per_bit)))
    # Rounding the cumulative counts keeps their total at n.
    bit_counts = np.diff(np.round(n * np.cumsum([0, *degree_fractions.values()]))).astype(int).tolist()
    counts_by_degree = Counter[int]()
    for degree, bit_count in zip(degree_fractions, bit_counts, strict=True):
        counts_by_degree[max(1, min(degree, check_count))] += bit_count
    degrees = {degree: count for degree, count in counts_by_degree.items() if count > 0}
    return {"kind": "code", "peg": {"n": n, "checks": check_count, "degrees": degrees}}, n


def simulate_all_zero_codeword(
    n: int, channel: Channel, point: float, rate: float, seed: int
) -> tuple[list[float], str]:
    """Simulate the transmission of the all-zero word, which belongs to every linear code.

    Args:
        n: The code length.
        channel: The channel type.
        point: Eb/N0 in dB for AWGN, and otherwise the flip or erasure probability.
        rate: The code rate.
        seed: The seed of the noise.

    Returns:
        The LLRs, clipped to ±`MAX_LLR`, and a clause that describes the transmission.
    """
    point = clamp_decibels(point)
    llrs = simulate_channel_llrs(channel, np.zeros(n, np.uint8), point, rate, np.random.default_rng(seed))
    noise_descriptions = {
        "awgn": f"Gaussian noise at Eb/N0 = {point:g} dB",
        "bsc": f"flips of probability {point:g}",
        "bec": f"erasures of probability {point:g}",
    }
    description = f"the all-zero word sent through {noise_descriptions[channel]}"
    if abs(llrs).max() > MAX_LLR:
        description += f", where an LLR of {MAX_LLR} stands for certainty"
    return round_to_significant_digits(llrs.clip(-MAX_LLR, MAX_LLR), 3), description


def export_code_frame(model: Model, channel: Channel, point: float, seed: int) -> ExportedModel:
    """Export one frame of the code of `model`, or, if it is too long, of a code with similar degrees."""
    code = CodeModel.require(model).code
    if code.n <= MAX_EXPORTED_CODE_BITS and 2 * code.n + len(code.checks) <= MAX_EXPORTED_NODES:
        llrs, description = simulate_all_zero_codeword(code.n, channel, point, code.rate, seed)
        data = {key: value for key, value in model.settings.dump_yaml_data().items() if key != "observed"}
        llrs = [0 if bit in code.punctured else llr for bit, llr in enumerate(llrs)]
        return ExportedModel(data | {"llrs": llrs}, f"One frame of the figure's code: {description}.")

    counts_by_degree = Counter(np.bincount(code.bit_indices, minlength=code.n).tolist())
    degree_fractions = {degree: count / code.n for degree, count in sorted(counts_by_degree.items())}
    is_regular = len(degree_fractions) == len(set(map(len, code.checks))) == 1
    data, n = export_short_code(degree_fractions, len(code.checks) / code.n, is_regular)
    llrs, description = simulate_all_zero_codeword(n, channel, point, code.k / code.n, seed)
    properties = "the same degrees" if "regular" in data else "similar degrees"
    if code.punctured:
        properties += " and no puncturing"
    return ExportedModel(
        data | {"llrs": llrs},
        f"A code of {n} bits with {properties} stands in for the figure's {code.n:,}, with {description}.",
    )
