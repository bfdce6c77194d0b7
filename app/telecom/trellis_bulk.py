"""Compiled encoding and decoding of many frames of a convolutional code or an ISI channel, in float32."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError, require_known_name
from ..common.validation import as_real_array, require_shape
from .trellis import SATURATED_LLR, Trellis, require_trellis
lazy from .kernels import trellis as kernels

TrellisAlgorithm = Literal["viterbi", "bcjr", "max-log"]


class TrellisDecodingResult(NamedTuple):
    """The result of `decode`. Steps include the tail.

    LLRs are posterior: subtract a bit's own input LLR to get the extrinsic one. A bit that the trellis
    forces, such as one in a feed-forward code's tail, has the LLR ±`SATURATED_LLR`.
    """

    bits: NDArray[np.uint8]  # hard decisions on the inputs (frames, steps)
    llrs: NDArray[np.float32] | None = None  # of the inputs (frames, steps); None for Viterbi
    output_llrs: NDArray[np.float32] | None = None  # of the code bits (frames, steps, n), on request


@lru_cache(32)
def _build_trellis_tables(
    trellis: Trellis, column_count: int, include_outputs: bool
) -> kernels.TrellisTables:
    coefficients, metric_indices = np.unique(
        trellis.coefficients[:, :column_count], axis=0, return_inverse=True
    )

    def build_connections(branches_by_state: list[list[int]], neighbors: NDArray[Any]) -> NDArray[np.uint32]:
        branches = np.array(branches_by_state)
        return np.hstack([neighbors[branches], metric_indices.ravel()[branches], branches]).astype(np.uint32)

    bit_labels = [trellis.inputs, *trellis.outputs.T] if include_outputs else [trellis.inputs]
    branches_by_bit = [[np.flatnonzero(labels == value) for value in (0, 1)] for labels in bit_labels]
    return kernels.TrellisTables(
        coefficients=np.ascontiguousarray(coefficients, np.float32),
        incoming=build_connections(trellis.incoming_branches, trellis.sources),
        outgoing=build_connections(trellis.outgoing_branches, trellis.targets),
        branches_by_bit=np.array(branches_by_bit, np.uint32),
    )


def encode(trellis: Trellis, bits: ArrayLike) -> NDArray[Any]:
    """Encode information `bits` (frames, k) as code bits or noiseless samples (frames, k + tail, outputs)."""
    require_trellis(trellis)
    inputs = np.ascontiguousarray(trellis.validate_information_bits(bits))
    require_shape(inputs, "bits", ("frames", "k"))
    frame_count, k = inputs.shape
    encoded = np.empty(
        (frame_count, k + trellis.tail_length, trellis.outputs.shape[1]), trellis.outputs.dtype
    )
    kernels.encode_frames(trellis.targets, trellis.outputs, inputs, encoded)
    return encoded


def decode(
    trellis: Trellis, observations: ArrayLike, algorithm: TrellisAlgorithm = "bcjr", outputs: bool = False
) -> TrellisDecodingResult:
    """Decode many frames at once.

    Args:
        trellis: A convolutional code or an ISI channel.
        observations: Shape (frames, steps, columns), from `code_observations` or `isi_observations`.
        algorithm: `viterbi` gives hard decisions only. The others give LLRs, L = ln p(0)/p(1).
        outputs: Compute the LLRs of the code bits too.
    """
    require_trellis(trellis)
    require_known_name(algorithm, get_args(TrellisAlgorithm), "trellis decoder")
    if trellis.memory is None:
        raise InputError(
            "This decodes codes and channels. For a hidden Markov model, use `smooth`.",
            code="unsupported-trellis",
        )
    if outputs and (algorithm == "viterbi" or trellis.outputs.dtype != np.uint8):
        raise InputError(
            "LLRs of output bits need a code, and the decoder bcjr or max-log. Otherwise omit `outputs`.",
            code="inapplicable-option",
        )
    values = as_real_array(observations, "observations", None)
    trellis.validate_observations(values, ndim=3)
    rows = np.ascontiguousarray(values, np.float32)
    tables = _build_trellis_tables(trellis, rows.shape[2], outputs)
    if algorithm == "viterbi":
        return TrellisDecodingResult(kernels.run_viterbi(tables, trellis.boundary_metrics, rows))
    llrs = kernels.run_bcjr(tables, trellis.boundary_metrics, rows, SATURATED_LLR, algorithm == "max-log")
    input_llrs = llrs[0]
    output_llrs = np.moveaxis(llrs[1:], 0, -1) if outputs else None
    return TrellisDecodingResult((input_llrs < 0).view(np.uint8), input_llrs, output_llrs)
