"""Binary messages as log-likelihood ratios, L = ln m(0)/m(1), and their derivations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from .derivation import DECIMAL_CONTEXT, ONE, ZERO, DecimalVector, Derivation, Operand, sum_decimals

LlrRule = Literal["add", "sum-product", "min-sum"]

INFINITE_LLR = Decimal("Infinity")
TIE_TOLERANCE = 1e-24  # a smaller LLR is a rounding error in the last of 28 digits


@dataclass(frozen=True, eq=False)
class LlrDerivation(Derivation):
    """A derivation whose operands and result are single LLRs, combined by `method`."""

    method: LlrRule = "add"
    min_sum_correction: tuple[float, float] = (1.0, 0.0)  # min-sum's scale and offset
    is_clipped: bool = False  # whether the result was clipped to a finite magnitude

    @property
    def llr(self) -> Decimal:
        """The resulting LLR."""
        return self.result.values[0]

    @property
    def incoming_llrs(self) -> DecimalVector:
        """The LLR of each operand."""
        return tuple(operand.values[0] for operand in self.operands)

    @property
    def soft_bits(self) -> list[float]:
        """The value tanh(L/2) = p(0) − p(1) of each operand."""
        return [math.tanh(float(llr) / 2) for llr in self.incoming_llrs]


def build_llr_derivation(
    result: Operand, operands: Sequence[Operand], method: LlrRule = "add"
) -> LlrDerivation:
    """Wrap an LLR `result` that `method` has computed from `operands`."""
    return LlrDerivation(result, tuple(operands), (), {}, False, result.values, None, method=method)


def compute_llr(values: Sequence[Decimal]) -> Decimal | None:
    """Compute the LLR of a message, or return `None` if it is all zeros or is not binary.

    >>> [str(compute_llr([Decimal(a), Decimal(b)])) for a, b in ((3, 3), (2, 0), (0, 2), (0, 0))]
    ['0', 'Infinity', '-Infinity', 'None']
    """
    if len(values) != 2 or not any(values):
        return None
    if not all(values):
        return INFINITE_LLR if values[0] else -INFINITE_LLR
    llr = DECIMAL_CONTEXT.ln(DECIMAL_CONTEXT.divide(*values))
    return llr if abs(llr) > TIE_TOLERANCE else ZERO


def llr_to_probabilities(llr: Decimal) -> DecimalVector:
    """Convert an LLR to (p(0), p(1))."""
    odds = DECIMAL_CONTEXT.exp(-abs(llr))
    total = DECIMAL_CONTEXT.add(ONE, odds)
    larger, smaller = DECIMAL_CONTEXT.divide(ONE, total), DECIMAL_CONTEXT.divide(odds, total)
    return (larger, smaller) if llr >= 0 else (smaller, larger)


def is_parity_table(table: DecimalVector, operands: Sequence[Operand]) -> bool:
    """Return whether a binary table is constant on even-weight rows and zero on the others."""
    return len(table) == 2 ** (len(operands) + 1) and all(
        value == (ZERO if row.bit_count() % 2 else table[0]) for row, value in enumerate(table)
    )


def to_llr_derivation(derivation: Derivation) -> Derivation:
    """Express a derivation in terms of the LLRs of its binary inputs.

    A variable or a parity check gives an `LlrDerivation`. Any other factor still needs a sum, in which each
    binary input is scaled to (e^L, 1).
    """
    tables = [operand for operand in derivation.operands if operand.kind == "table"]
    inputs = [operand for operand in derivation.operands if operand.kind != "table"]
    candidates = (compute_llr(operand.values) for operand in (derivation.result, *inputs))
    llrs = [llr for llr in candidates if llr is not None]
    is_parity_check = bool(tables and inputs) and is_parity_table(tables[0].values, inputs)
    if len(llrs) == len(inputs) + 1 and not derivation.damping_term and (is_parity_check or not tables):
        result, *operands = (
            operand._replace(values=(llr,))
            for operand, llr in zip((derivation.result, *inputs), llrs, strict=True)
        )
        rule: LlrRule = "min-sum" if derivation.maximize else "sum-product"
        return build_llr_derivation(result, operands, rule if is_parity_check else "add")
    if compute_llr(derivation.result.values) is None:
        return derivation
    scaled_inputs = [operand._replace(values=scale_to_odds(operand.values)) for operand in inputs]
    scaled = replace(derivation, operands=(*tables, *scaled_inputs))
    combine = max if derivation.maximize else sum_decimals
    totals = tuple(
        combine(tuple(term.product for term in scaled.iter_terms(entry))) for entry in scaled.iter_entries()
    )
    if derivation.damping_term:
        return replace(scaled, unnormalized_values=totals, normalizer=sum_decimals(totals) or None)
    return replace(
        scaled, result=scaled.result._replace(values=totals), unnormalized_values=totals, normalizer=None
    )


def scale_to_odds(values: DecimalVector) -> DecimalVector:
    """Scale a binary message to (e^L, 1), or to (1, 0). Return any other message unchanged."""
    if len(values) != 2 or not any(values):
        return values
    return tuple(DECIMAL_CONTEXT.divide(value, values[1] or values[0]) for value in values)
