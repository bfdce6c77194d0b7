"""The factor graph of one short frame of a simulated link, as a playground model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..common.errors import InputError
from ..engine.graphs.discrete import Table
from ..models.isi import MAX_TAPS
from ..models.links.base import LinkSettings, ModelLookup
from ..models.links.convolutional import ConvolutionalLinkSettings
from ..models.links.isi import IsiLinkSettings
from ..models.links.ldpc import LdpcLinkSettings
from ..models.links.mimo import MimoLinkSettings
from ..models.links.turbo import TurboEqualizationLinkSettings, TurboLinkSettings
from ..models.serialization import YamlData
from ..telecom.channels import compute_noise_variance, generate_random_bits, simulate_channel_llrs
from ..telecom.codes import Bits
from ..telecom.interleavers import random_interleaver
from ..telecom.isi import IsiLink
from ..telecom.mimo_channel import simulate_rayleigh_channel
from ..telecom.qam import Qam
from ..telecom.trellis import Indices, Trellis, convolutional_code, isi_channel
from .base import ExportedModel
from .exported_models import (
    clamp_decibels,
    export_code_frame,
    export_mimo_channel_use,
    round_to_significant_digits,
)

MAX_EXPORTED_INFORMATION_BITS = 6  # per frame, so that the trellis figure can show it with a short tail
MAX_EXPORTED_ANTENNAS = 8
MAX_EXPORTED_SNR_DB = 40  # above this, the rounding error would exceed the noise
MAX_TRELLIS_FACTOR_ENTRIES = 8192  # per trellis step, which allows a code of 64 states
FALLBACK_GENERATORS = ["7", "5"]
ISI_FORM_BY_EQUALIZER = {"viterbi": "states", "bcjr": "states", "pairwise-bp": "pairwise"}


class _ChainStyle(NamedTuple):
    """The node names and the vertical position of a trellis chain."""

    state_prefix: str
    factor_prefix: str
    y: int


_UPPER_CHAIN = _ChainStyle("s", "f", -2)
_LOWER_CHAIN = _ChainStyle("r", "g", 2)


def export_link_frame(link: LinkSettings, get_model: ModelLookup, point: float, seed: int) -> ExportedModel:
    """Export one frame of `link` at the operating point `point`, which is in the link's own unit.

    Raises:
        InputError: The kind of `link` has no playground model.
    """
    if isinstance(link, LdpcLinkSettings):
        return export_code_frame(get_model(link.model), link.channel, point, seed)
    rng = np.random.default_rng(seed)
    if isinstance(link, MimoLinkSettings):
        return _export_mimo_frame(link, min(point, MAX_EXPORTED_SNR_DB), rng)
    exporter = _FrameExporter(clamp_decibels(point), rng)
    match link:
        case ConvolutionalLinkSettings():
            model = exporter.export_convolutional(link)
        case IsiLinkSettings():
            model = exporter.export_isi(link)
        case TurboLinkSettings():
            model = exporter.export_turbo(link)
        case TurboEqualizationLinkSettings():
            model = exporter.export_turbo_equalization(link)
        case _:
            raise InputError(
                f"The playground has no model for a link of the kind {link.kind}. Choose another link.",
                code="link-not-exportable",
            )
    clauses = [f"One frame of '{link.name}' at Eb/N0 = {exporter.ebn0_db:g} dB", *exporter.deviations]
    return ExportedModel(model, ", ".join(clauses) + ".")


def _export_mimo_frame(link: MimoLinkSettings, snr_db: float, rng: np.random.Generator) -> ExportedModel:
    qam = Qam(link.modulation)
    tx_count, rx_count = min(link.tx, MAX_EXPORTED_ANTENNAS), min(link.rx, MAX_EXPORTED_ANTENNAS)
    symbols = qam.points[rng.integers(qam.point_count, size=(1, tx_count))]
    exported = export_mimo_channel_use(qam, simulate_rayleigh_channel(symbols, rx_count, snr_db, rng))
    clauses = [f"One channel use of '{link.name}' at an SNR of {snr_db:g} dB"]
    if (tx_count, rx_count) != (link.tx, link.rx):
        clauses.append(f"cut to {tx_count} transmit and {rx_count} receive antennas")
    if link.model:
        clauses.append("without its code")
    return ExportedModel(exported.model, ", ".join([*clauses, exported.remark]) + ".")


@dataclass
class _FrameExporter:
    """Simulates one frame, and records a clause for each way in which it deviates from the link."""

    ebn0_db: float
    rng: np.random.Generator
    deviations: list[str] = field(default_factory=list)

    def export_convolutional(self, link: ConvolutionalLinkSettings) -> YamlData:
        message = self._generate_message(link.bits)
        generators = self._choose_generators(link.generators, link.recursive)
        codeword = convolutional_code(generators, link.recursive, link.terminated).encode(message).ravel()
        return {
            "kind": "convolutional",
            "generators": generators,
            "recursive": link.recursive,
            "terminated": link.terminated,
            "llrs": self._simulate_llrs(codeword, len(message) / len(codeword)).tolist(),
        }

    def export_isi(self, link: IsiLinkSettings) -> YamlData:
        message = self._generate_message(link.length)
        taps = self._truncate_taps(link.taps).tolist()
        if len(taps) == 1:
            taps.append(0.0)  # the model requires a memory of at least 1
        received = IsiLink(tuple(taps), k=len(message)).transmit_bits(message[None], self.ebn0_db, self.rng)
        return {
            "kind": "isi",
            "taps": round_to_significant_digits(taps),
            "variance": round_to_significant_digits(received.variance),
            "samples": round_to_significant_digits(received.samples[0], 3),
            "terminated": True,
            "form": ISI_FORM_BY_EQUALIZER.get(link.equalizer, "samples"),
        }

    def export_turbo(self, link: TurboLinkSettings) -> YamlData:
        """Export two chains that share the message bits u. The second has its own tail bits v."""
        message = self._generate_message(link.bits)
        code = convolutional_code(self._choose_generators(link.generators, recursive=True), True)
        k = len(message)
        permutation = random_interleaver(k, link.seed).order
        if k < link.bits or link.qpp:
            self.deviations.append("with a random interleaver of that length")
        codewords = np.array([code.encode(message), code.encode(message[permutation])])
        llrs = self._simulate_llrs(codewords, k / (codewords.size - k))
        llrs[1, :k, 0] = 0  # the second encoder's systematic bits are not transmitted
        upper_bits = [f"u{t + 1}" for t in range(k + code.tail_length)]
        lower_bits = [upper_bits[t] for t in permutation]
        lower_bits += [f"v{t + 1}" for t in range(k, k + code.tail_length)]
        builder = _TrellisModelBuilder()
        for style, bits, chain_llrs in (
            (_UPPER_CHAIN, upper_bits, llrs[0]),
            (_LOWER_CHAIN, lower_bits, llrs[1]),
        ):
            metrics = code.compute_branch_metrics(chain_llrs)
            builder.add_chain(code, style, [[bit] for bit in bits], code.inputs[:, None], metrics)
        return builder.dump_yaml_data()

    def export_turbo_equalization(self, link: TurboEqualizationLinkSettings) -> YamlData:
        """Export the code's chain, from the message u to the code bits c, and the channel's chain on c."""
        message = self._generate_message(link.bits)
        generators = self._choose_generators(link.generators, link.recursive, 1 + len(link.generators))
        code = convolutional_code(generators, link.recursive)
        channel = isi_channel(self._truncate_taps(link.taps))
        codeword = code.encode(message)
        permutation = random_interleaver(codeword.size, link.seed).order
        if len(message) < link.bits:
            self.deviations.append("with a random interleaver to fit")
        variance = compute_noise_variance(self.ebn0_db, len(message) / codeword.size)
        samples = self.rng.normal(channel.encode(codeword.ravel()[permutation]), math.sqrt(variance))

        code_bits = np.array([f"c{index + 1}" for index in range(codeword.size)])
        outputs_by_step = code_bits.reshape(codeword.shape).tolist()
        bits_by_step = [[f"u{t + 1}", *outputs] for t, outputs in enumerate(outputs_by_step)]
        branch_bits = np.column_stack([code.inputs, code.outputs])
        code_metrics = np.zeros((len(bits_by_step), len(branch_bits)))
        channel_metrics = (samples - channel.outputs[:, 0]) ** 2 / (-2 * variance)
        interleaved_bits = code_bits[permutation, None].tolist()
        builder = _TrellisModelBuilder()
        builder.add_chain(code, _UPPER_CHAIN, bits_by_step, branch_bits, code_metrics)
        builder.add_chain(channel, _LOWER_CHAIN, interleaved_bits, channel.inputs[:, None], channel_metrics)
        return builder.dump_yaml_data()

    def _generate_message(self, bit_count: int) -> Bits:
        if bit_count > MAX_EXPORTED_INFORMATION_BITS:
            self.deviations.append(
                f"cut from {bit_count:,} information bits to {MAX_EXPORTED_INFORMATION_BITS}"
            )
        return generate_random_bits((min(bit_count, MAX_EXPORTED_INFORMATION_BITS),), self.rng)

    def _choose_generators(self, generators: list[str], recursive: bool, bits_per_step: int = 1) -> list[str]:
        """Return `generators`, or the fallback if the code has no memory or its factors are too large."""
        state_count = len(convolutional_code(generators, recursive).states)
        if state_count > 1 and state_count**2 * 2**bits_per_step <= MAX_TRELLIS_FACTOR_ENTRIES:
            return generators
        self.deviations.append(f"with the generators {' and '.join(FALLBACK_GENERATORS)} in place of its own")
        return FALLBACK_GENERATORS

    def _truncate_taps(self, taps: Sequence[float]) -> Table:
        """Return the window of at most `MAX_TAPS` taps with the most energy, scaled to unit energy."""
        windows = (taps[start : start + MAX_TAPS] for start in range(len(taps)))
        strongest = max(windows, key=lambda window: math.hypot(*window))
        if len(strongest) < len(taps):
            self.deviations.append(f"with only {len(strongest)} of its {len(taps)} taps")
        return np.divide(strongest, math.hypot(*strongest))

    def _simulate_llrs(self, codeword: Bits, rate: float) -> Table:
        llrs = simulate_channel_llrs("awgn", codeword, self.ebn0_db, rate, self.rng)
        return np.array(round_to_significant_digits(llrs, 3))


@dataclass
class _TrellisModelBuilder:
    """Builds a model of trellis chains that share bits. Each factor lists only its nonzero entries."""

    variables: YamlData = field(default_factory=dict)
    factors: YamlData = field(default_factory=dict)
    observed: YamlData = field(default_factory=dict)
    positions: YamlData = field(default_factory=dict)

    def add_chain(
        self,
        trellis: Trellis,
        style: _ChainStyle,
        bits_by_step: list[list[str]],
        branch_bits: Indices,
        metrics: Table,
    ) -> None:
        """Add a chain. The first chain sets the width of the layout, and the bits lie between the chains.

        Args:
            trellis: The states and the branches of one step.
            style: The node names and the vertical position.
            bits_by_step: The names of the bit variables of each step.
            branch_bits: The values of those bits on each branch, of shape (branches, bits per step).
            metrics: The log weights, of shape (steps, branches).
        """
        states = [f"{style.state_prefix}{t}" for t in range(len(bits_by_step) + 1)]
        width = max((x for x, _ in self.positions.values()), default=2 * np.size(bits_by_step))
        step_width = width / len(bits_by_step)
        row_keys = [
            " ".join([trellis.states[source], *map(str, bits), trellis.states[target]])
            for source, bits, target in zip(
                trellis.sources, branch_bits.tolist(), trellis.targets, strict=True
            )
        ]
        for t, state in enumerate(states):
            self.variables[state] = list(trellis.states)
            self.positions[state] = [step_width * t, style.y]
        weights_by_step = round_to_significant_digits(np.exp(metrics))
        for t, (bits, weights) in enumerate(zip(bits_by_step, weights_by_step, strict=True)):
            factor = f"{style.factor_prefix}{t + 1}"
            rows = dict(zip(row_keys, weights, strict=True))
            self.factors[factor] = {"over": [states[t], *bits, states[t + 1]], "rows": rows, "otherwise": 0}
            self.positions[factor] = [step_width * (t + 0.5), style.y]
            for index, bit in enumerate(bits):
                if bit not in self.variables:
                    self.variables[bit] = [0, 1]
                    self.positions[bit] = [step_width * (t + (index + 0.5) / len(bits)), style.y / 4]
        known_states = [states[0], states[-1]] if trellis.terminated else [states[0]]
        self.observed |= dict.fromkeys(known_states, trellis.states[trellis.start_state])

    def dump_yaml_data(self) -> YamlData:
        return {
            "variables": self.variables,
            "factors": self.factors,
            "observed": self.observed,
            "positions": {name: round_to_significant_digits(xy) for name, xy in self.positions.items()},
        }
