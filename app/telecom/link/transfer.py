"""Transmission of one message, split into frames of a parity-check code, as BPSK over AWGN."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..channels import simulate_channel_llrs
from ..codes import Bits, ParityCode


class DecodingSummary(NamedTuple):
    """The message that some hard decisions carry, and their error counts."""

    message: Bits
    bit_error_count: int  # parity bits included
    unsatisfied_check_count: int
    invalid_frame_count: int  # frames that are not codewords
    undetected_error_count: int  # frames that are codewords, but not the transmitted ones


class Transmission(NamedTuple):
    """The transmitted `codewords` of a message and their channel `llrs`, both of shape (frames, n)."""

    code: ParityCode
    message_length: int
    codewords: Bits
    llrs: NDArray[np.float32]

    def summarize_decisions(self, decisions: Bits) -> DecodingSummary:
        """Compare hard `decisions` (frames, n) with the transmitted codewords."""
        errors, syndromes = decisions ^ self.codewords, self.code.compute_syndrome(decisions)
        is_invalid = syndromes.any(axis=1)
        information_bits = decisions[:, self.code.systematic_form.information_indices].ravel()
        return DecodingSummary(
            message=information_bits[: self.message_length],
            bit_error_count=int(errors.sum()),
            unsatisfied_check_count=int(syndromes.sum()),
            invalid_frame_count=int(is_invalid.sum()),
            undetected_error_count=int((errors.any(axis=1) & ~is_invalid).sum()),
        )


def transmit_message(code: ParityCode, message: Bits, ebn0_db: float, seed: int) -> Transmission:
    """Zero-pad, encode and send `message`. `seed` fixes the noise, which `ebn0_db` only scales."""
    codewords = code.encode(np.pad(message, (0, -len(message) % code.k)).reshape(-1, code.k))
    llrs = simulate_channel_llrs("awgn", codewords, ebn0_db, code.rate, np.random.default_rng(seed))
    llrs[:, list(code.punctured)] = 0
    return Transmission(code, len(message), codewords, llrs)
