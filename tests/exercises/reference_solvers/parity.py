"""Reference solvers for parity checks, LLRs and erasure decoding."""

import math
import re
from fractions import Fraction

import numpy as np


def parse_llrs(problem):
    """Map each sender in the prompt to its LLR. The channel's key is None."""
    matches = re.findall(r"\$(?:L_\{(\w)_\{(\w+)\} \\to [^$]*|\\ell[^$]*) = (-?[\d.]+)\$", problem.prompt)
    return {letter + index or None: float(value) for letter, index, value in matches}


def parse_number_after(prefix, text, default=None):
    match = re.search(re.escape(prefix) + r"(-?[\d./]+)", text)
    return float(Fraction(match[1])) if match else default


def apply_tanh_rule(llrs, inner=2, outer=2):
    return outer * math.atanh(math.prod(math.tanh(llr / inner) for llr in llrs))


def apply_min_sum(llrs, scale=1, offset=0):
    return math.prod(np.sign(llrs)) * max(scale * min(map(abs, llrs)) - offset, 0)


def check_message(problem):
    llrs, recipient = parse_llrs(problem), problem.inputs.target_highlights.directed_edges[0].recipient
    others = [llr for name, llr in llrs.items() if name != recipient]
    correction = (
        parse_number_after("scale of $", problem.prompt, 1),
        parse_number_after("offset of $", problem.prompt, 0),
    )
    if "min-sum" in problem.prompt:
        correct, with_own_message = (
            apply_min_sum(others, *correction),
            apply_min_sum([*llrs.values()], *correction),
        )
        yield "used-sum-product-for-min-sum", [apply_tanh_rule(others)]
        yield "skipped-the-correction", [apply_min_sum(others)]
    else:
        correct, with_own_message = apply_tanh_rule(others), apply_tanh_rule(llrs.values())
        yield "used-min-sum-for-sum-product", [apply_min_sum(others)]
        yield "dropped-the-halves", [apply_tanh_rule(others, 1, 1)]
        yield "dropped-the-halves", [apply_tanh_rule(others, 1, 2)]
        yield "did-not-double", [apply_tanh_rule(others, 2, 1)]
    yield None, [correct]
    yield "flipped-sign", [-correct]
    yield "included-own-message", [with_own_message]
    yield "used-the-variable-rule", [sum(others)]


def bit_llr(problem):
    llrs = parse_llrs(problem)
    recipients = [edge.recipient for edge in problem.inputs.target_highlights.directed_edges]
    inputs = {name: llr for name, llr in llrs.items() if name not in recipients}
    yield None, [correct := round(sum(inputs.values()), 9)]
    yield "flipped-sign", [-correct]
    yield "included-own-message", [sum(llrs.values())]
    yield "multiplied-the-inputs", [math.prod(inputs.values())]
    yield "averaged-the-inputs", [correct / len(inputs)]
    for name, llr in inputs.items():
        yield "left-out-an-input" if name else "left-out-the-channel", [round(correct - llr, 9)]


def channel_llr(problem):
    y = parse_number_after("$y = ", problem.prompt)
    if p := parse_number_after("$p = ", problem.prompt):
        ratio = p / (1 - p) if y else (1 - p) / p
        yield None, [math.log(ratio)]
        yield "flipped-sign", [-math.log(ratio)]
        yield "left-out-the-logarithm", [ratio]
        yield "used-another-base", [math.log10(ratio)]
        return

    def compute_llr(variance):
        return math.log(
            math.exp(-((y - 1) ** 2) / (2 * variance)) / math.exp(-((y + 1) ** 2) / (2 * variance))
        )

    if rate := parse_number_after("$R = ", problem.prompt):
        decibels = parse_number_after("N_0 = ", problem.prompt)
        variance = (1 / rate) / 10 ** (decibels / 10) / 2
        yield "left-out-the-rate", [compute_llr(variance * rate)]
        yield "kept-the-decibels", [compute_llr(1 / rate / decibels / 2)]
    else:
        variance = parse_number_after("^2 = ", problem.prompt)
    yield None, [compute_llr(variance)]
    yield "flipped-sign", [-compute_llr(variance)]
    yield "used-the-sample", [y]
    yield "dropped-the-two", [y / variance]
    yield "took-the-variance-for-n0", [4 * y / variance]
    yield "divided-by-sigma", [2 * y / math.sqrt(variance)]


def syndrome(problem):
    rows = re.search(r"begin\{pmatrix\}(.*)\\end", problem.prompt)[1].split(r"\\")
    received_word = re.findall(r"\d", problem.prompt.rpartition("$r = ")[2])
    counts = np.array([row.split("&") for row in rows], int) @ np.array(received_word, int)
    yield None, counts % 2
    yield "did-not-reduce-modulo-2", counts
    yield "marked-the-checks-that-hold", 1 - counts % 2
    yield "took-or-for-exclusive-or", np.minimum(counts, 1)


def find_recoverable_bits(problem, bits):
    """Return each of `bits` that is the only erased bit of some check."""
    factors = problem.inputs.model.graph.factors
    erased_by_check = [set(factor.scope) & set(bits) for name, factor in factors.items() if name[0] == "c"]
    return {bit for erased in erased_by_check if len(erased) == 1 for bit in erased}


def peeling(problem):
    remaining = erased = set(problem.inputs.target_highlights.nodes)
    while recovered := find_recoverable_bits(problem, remaining):
        remaining = remaining - recovered
    yield None, sorted(erased - remaining)
    yield "stopped-after-one-pass", sorted(find_recoverable_bits(problem, erased))
    yield "solved-a-check-with-two-erasures", sorted(erased)
    if remaining:
        yield "picked-the-stopping-set", sorted(remaining)


def stopping_set(problem):
    for item in problem.answer_key.items:
        yield (
            "missed-a-check-with-one-erasure" if find_recoverable_bits(problem, item.key.split()) else None,
            [item.key],
        )
