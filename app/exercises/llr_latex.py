"""LaTeX for derivations in log-likelihood ratios, L = ln(p(0)/p(1))."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ..engine.bp.derivation import Derivation, Operand
from ..engine.bp.llr import LlrDerivation, compute_llr
from ..markup.notation import format_message_symbol, format_number, format_symbol
from . import derivation_latex
from .derivation_latex import MAX_DISPLAYED_TERMS, format_segments, get_operand_tints
from .latex_terms import (
    DerivationLine,
    append_result,
    apply_tints,
    enclose_segments,
    prefix_operator,
    truncate_terms,
)

DOUBLE_ARTANH_LATEX = r"2\tanh^{-1}"
MAX_DECIMAL_TANH_LLR = 12  # above this magnitude, tanh(L/2) is too close to 1 to write in decimals


class LlrDerivationLine(DerivationLine):
    """A line of a derivation in LLRs."""

    __slots__ = ()

    def format_markdown(self, show_result: bool = True) -> str:
        """Format the line as a Markdown paragraph."""
        segments = append_result(self.segments, self.result) if show_result else self.segments
        return f"{self.label}: {format_segments(segments)}"


def format_llr_message_symbol(edge: Sequence[str]) -> str:
    """Format the symbol of the message on `edge`, with the letter L."""
    return "L" + format_message_symbol(tuple(edge))[1:]


def format_name(operand: Operand) -> str:
    """Format the symbol of a message, a belief or a channel LLR."""
    if operand.kind == "message":
        return format_llr_message_symbol(operand.names)
    letter = "L" if operand.kind == "belief" else r"\ell"
    return f"{letter}_{{{format_symbol(operand.names[0])}}}"


def format_llr(llr: Decimal | float | None) -> str:
    """Format `llr` with four significant digits, or five from 10 up, which keeps three decimals."""
    if llr is None:
        return r"\text{undefined}"
    if math.isinf(llr):
        return r"{+\infty}" if llr > 0 else r"{-\infty}"
    return format_number(llr, 5 if math.fabs(llr) >= 10 else 4)


def format_llr_term(llr: Decimal | float) -> str:
    """Format `llr` to follow an operator: in parentheses if it is negative."""
    return f"({format_llr(llr)})" if llr < 0 else format_llr(llr)


def format_plain_llr(llr: Decimal | None) -> str:
    """Format `llr` as plain text with four decimals, for a table."""
    if llr is None:
        return "undefined"
    if llr.is_infinite():
        return "plus infinity" if llr > 0 else "minus infinity"
    return f"{llr or 0:.4f}".replace("-", "−")


def describe_special_case(llr: Decimal | None) -> str:
    """Return a sentence that explains an undefined or infinite `llr`, or "" for a finite one."""
    if llr is None:
        return "Both states are ruled out, so there is no LLR."
    if llr.is_infinite():
        return f"The LLR is infinite, because the {'second' if llr > 0 else 'first'} state is ruled out."
    return ""


def format_latex(operand: Operand) -> str:
    """Format an `operand` whose one value is an LLR as "name = value"."""
    return f"{format_name(operand)} = {format_llr(operand.values[0])}"


def format_log_ratio(operand: Operand) -> str:
    """Format an `operand` with two entries as the logarithm of their ratio, and its value."""
    numerator, denominator = map(format_number, operand.values)
    ratio = rf"\ln \frac{{{numerator}}}{{{denominator}}} = " if all(operand.values) else ""
    return f"{format_name(operand)} = {ratio}{format_llr(compute_llr(operand.values))}"


def format_rule(derivation: Derivation) -> str:
    """Format the update rule in symbols. For a derivation in vectors, this is the definition of the LLR."""
    name = format_name(derivation.result)
    if not isinstance(derivation, LlrDerivation):
        numerator, denominator = (
            derivation_latex.format_function_call(derivation.result, entry)
            for entry in derivation.iter_entries()
        )
        return rf"{name} = \ln \frac{{{numerator}}}{{{denominator}}}"
    if derivation.method == "add":
        segments = _build_latex_segments(derivation, map(format_name, derivation.operands), "+", "0")
        return f"{name} = {''.join(segments)}"
    check, bit = map(format_symbol, derivation.result.names)
    incoming, subscript = rf"L_{{j \to {check}}}", rf"_{{j \ne {bit}}}"
    if derivation.method == "sum-product":
        return rf"\tanh \frac{{{name}}}{{2}} = \prod{subscript} \tanh \frac{{{incoming}}}{{2}}"
    magnitude = _format_min_sum_correction(derivation, rf"\min{subscript} |{incoming}|")
    return rf"{name} = \prod{subscript} \operatorname{{sign}} {incoming} \cdot {magnitude}"


def build_derivation_lines(derivation: LlrDerivation) -> list[LlrDerivationLine]:
    """Return the arithmetic of `derivation`."""
    if derivation.method == "add":
        segments = _build_latex_segments(derivation, map(format_llr_term, derivation.incoming_llrs), "+", "0")
        return [LlrDerivationLine("Sum", segments, format_llr(derivation.llr))]
    if derivation.method == "sum-product":
        return _build_tanh_rule_lines(derivation)
    return _build_min_sum_lines(derivation)


def _build_tanh_rule_lines(derivation: LlrDerivation) -> list[LlrDerivationLine]:
    llr, product = derivation.llr, math.prod(derivation.soft_bits)
    # Near ±1, artanh amplifies rounding error, so more digits are displayed.
    product_latex = format_number(product, 7 if abs(product) > 0.99 else 4)
    argument = product_latex
    if MAX_DECIMAL_TANH_LLR < abs(llr) < math.inf and not derivation.is_clipped:
        gap = format_number(2 * (-abs(llr)).exp())  # tanh(L/2) ≈ 1 − 2 exp(−L)
        argument = f"1 - {gap}" if llr > 0 else f"-1 + {gap}"
    soft_bits = (rf"\tanh({format_llr(incoming / 2)})" for incoming in derivation.incoming_llrs)
    return [
        LlrDerivationLine(
            "Product", _build_latex_segments(derivation, soft_bits, r"\cdot", "1"), product_latex
        ),
        LlrDerivationLine("LLR", [f"{DOUBLE_ARTANH_LATEX}({argument})"], format_llr(llr)),
    ]


def _build_min_sum_lines(derivation: LlrDerivation) -> list[LlrDerivationLine]:
    incoming = derivation.incoming_llrs
    signs = _build_latex_segments(
        derivation, ("(-1)" if llr < 0 else "(+1)" for llr in incoming), r"\cdot", "1"
    )
    negative_count = sum(llr < 0 for llr in incoming)
    magnitudes = _build_latex_segments(derivation, (format_llr(abs(llr)) for llr in incoming), ",", r"\infty")
    minimum = format_llr(min((abs(llr) for llr in incoming), default=math.inf))
    lines = [
        LlrDerivationLine("Sign", signs, "{-1}" if negative_count % 2 else "{+1}"),
        LlrDerivationLine("Least", enclose_segments(magnitudes, r"\min(", ")"), minimum),
    ]
    corrected = _format_min_sum_correction(derivation, minimum)
    if corrected != minimum:
        lines.append(LlrDerivationLine("Size", [corrected], format_llr(abs(derivation.llr))))
    return lines


def _format_min_sum_correction(derivation: LlrDerivation, minimum: str) -> str:
    scale, offset = derivation.min_sum_correction
    scaled = minimum if scale == 1 else rf"{format_number(scale)} \cdot {minimum}"
    return rf"\max({scaled} - {format_number(offset)},\ 0)" if offset else scaled


def _build_latex_segments(
    derivation: Derivation, terms: Iterable[str], operator: str, identity: str
) -> list[str]:
    """Join one term for each operand with `operator`. With no operands, the result is `identity`."""
    tinted = apply_tints(terms, get_operand_tints(derivation))
    return prefix_operator(truncate_terms(tinted, MAX_DISPLAYED_TERMS), operator) or [identity]


def format_solution(derivation: Derivation) -> str:
    """Format all the arithmetic and the result as Markdown."""
    result = derivation.result
    llr: Decimal | None
    if isinstance(derivation, LlrDerivation):
        arithmetic = "\n\n".join(line.format_markdown() for line in build_derivation_lines(derivation))
        conclusion, llr = format_latex(result), derivation.llr
    else:
        arithmetic = derivation_latex.format_derivation_lines(derivation, result_count=2)
        conclusion, llr = format_log_ratio(result), compute_llr(result.values)
    return f"{arithmetic}\n\nSo ${conclusion}$. {describe_special_case(llr)}"
