"""Problems whose answer is one LLR, L = ln(p(0)/p(1)), and their known mistakes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, override

from ..common.errors import InputError
from ..engine.bp.derivation import ZERO, Derivation, Operand
from ..engine.bp.llr import LlrDerivation, compute_llr, to_llr_derivation
from ..engine.graphs.discrete import DirectedEdge, FactorGraph
from ..telecom.decoding import MAX_CHECK_LLR, compute_check_messages
from ..telecom.ldpc import Decoder
from . import derivation_latex, llr_latex
from .answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from .base import Hint, Problem, ProblemInputs
from .llr_latex import format_latex, format_llr, format_llr_term
from .mistakes import MAX_FEEDBACK_OPERANDS, build_numeric_mistake, describe_included_reverse_message
from .problem_parts import build_hint_sequence

MessageRepresentation = Literal["vector", "llr"]

LLR_CONVENTION_NOTE = "L = ln p(0)/p(1), so a positive LLR favours 0."
GENERAL_LLR_CONVENTION_NOTE = "An LLR is ln of the first state's entry over the second's."
SMALL_LLR_THRESHOLD = 0.2  # below this, 1% of an answer is less than the rounding error of its inputs
SMALL_LLR_PENALTY = 3
IDEA_HINTS_BY_METHOD = {
    "add": "Independent evidence multiplies, so its logarithms add. A message leaves out its recipient's.",
    "sum-product": "The bit equals the sum, modulo 2, of the check's *other* bits. Their soft bits multiply.",
    "min-sum": "The *other* bits' signs give the sign, and the least sure of those bits gives the size.",
    "table": (
        "An LLR $L$ stands for the message $(e^L, 1)$. Use the factor rule, and take the log of the ratio."
    ),
}
# The id prefixes of vector mistakes that are also possible when the arithmetic is done in LLRs.
_SHARED_MISTAKE_PREFIXES = ("gave-", "ignored-the", "started-from-the")


@dataclass(frozen=True, eq=False)
class LlrProblem(Problem):
    """A problem whose answer is an LLR. An answer near 0 is penalized, because it hides most mistakes."""

    @property
    @override
    def quality_penalty(self) -> int:
        assert isinstance(self.answer_key, NumbersKey)
        is_small = any(abs(llr) < SMALL_LLR_THRESHOLD for llr in self.answer_key.right)
        return self.answer_key.compute_quality_penalty() + (SMALL_LLR_PENALTY if is_small else 0)


def build_llr_key(
    llr: float, label: str, tolerance: Tolerance, mistakes: Iterable[NumericMistake], sign_feedback: str
) -> NumbersKey:
    """Build the key for `llr`, adding the mistake of the opposite sign with `sign_feedback`.

    Below `SMALL_LLR_THRESHOLD`, the default tolerance becomes absolute.
    """
    if tolerance == Tolerance() and abs(llr) < SMALL_LLR_THRESHOLD:
        tolerance = Tolerance(amount=tolerance.amount * SMALL_LLR_THRESHOLD, relative=False)
    sign_mistakes = [build_numeric_mistake("flipped-sign", [-llr], sign_feedback)] if llr else []
    return NumbersKey(
        right=(llr + 0.0,),  # adding 0.0 converts -0.0 to 0.0
        tolerance=tolerance,
        mistakes=(*mistakes, *sign_mistakes),
        labels=(label,),
        spoken=("LLR",),
    )


def build_llr_problem(
    derivation: Derivation,
    prompt: str,
    given_llrs: Sequence[Operand],
    mistakes: Iterable[NumericMistake],
    tolerance: Tolerance,
    inputs: ProblemInputs,
) -> Problem:
    """Build the problem of computing the result of `derivation` as an LLR.

    `given_llrs` are listed after `prompt`. If the result is not finite, the answer key is empty.
    """
    result = derivation.result
    method = derivation.method if isinstance(derivation, LlrDerivation) else "table"
    llr = compute_llr(result.values) if method == "table" else result.values[0]
    if llr is not None and llr.is_finite():
        label = llr_latex.format_name(result)
        answer_key = build_llr_key(float(llr), label, tolerance, mistakes, _describe_sign_mistake(method))
    else:
        answer_key = NumbersKey(right=())
    has_bit_states = not derivation.states or derivation.states[result.scope[0]] == ("0", "1")
    given_line = " &emsp; ".join(f"${format_latex(operand)}$" for operand in given_llrs)
    return LlrProblem(
        prompt=f"{prompt}\n\n{given_line}".strip(),
        answer_key=answer_key,
        hints=_build_llr_hints(IDEA_HINTS_BY_METHOD[method], derivation),
        solution=llr_latex.format_solution(derivation),
        inputs=inputs,
        note=LLR_CONVENTION_NOTE if has_bit_states else GENERAL_LLR_CONVENTION_NOTE,
    )


def _describe_sign_mistake(method: str) -> str:
    if method in ("sum-product", "min-sum"):
        rule = "The sign is minus just when an odd number of the *other* inputs are negative."
    else:
        rule = "An LLR has the first state on top, so it is positive when that state is the likelier."
    return f"The size is right and the sign is wrong. {rule}"


def _build_llr_hints(idea: str, derivation: Derivation) -> tuple[Hint, ...]:
    if isinstance(derivation, LlrDerivation):
        rules = [llr_latex.format_rule(derivation)]
        substitution = llr_latex.build_derivation_lines(derivation)[0].format_markdown(show_result=False)
    else:
        rules = [derivation_latex.format_rule(derivation), llr_latex.format_rule(derivation)]
        substitution = derivation_latex.format_derivation_lines(derivation, result_count=0)
    return build_hint_sequence(idea, rules, substitution if len(derivation.operands) > 1 else None)


def generate_llr_mistake(
    mistake_id: str, llr: Decimal | float | None, feedback: str, *highlighted: Operand
) -> Iterator[NumericMistake]:
    """Yield the mistake that produces `llr`, or nothing if `llr` is not finite and so cannot be typed."""
    if llr is not None and math.isfinite(llr):
        edges = [DirectedEdge(*operand.names) for operand in highlighted if operand.kind == "message"]
        value = float(llr) if math.fabs(llr) > 1e-200 else 0.0
        yield build_numeric_mistake(mistake_id, [value], feedback, *edges)


def _generate_reverse_message_mistake(
    llr: Decimal | None, reverse_message: Operand
) -> Iterator[NumericMistake]:
    feedback = describe_included_reverse_message(f"${format_latex(reverse_message)}$")
    return generate_llr_mistake("included-own-message", llr, feedback, reverse_message)


def generate_bit_node_mistakes(
    derivation: LlrDerivation, reverse_message: Operand | None
) -> Iterator[NumericMistake]:
    """Yield the mistakes in summing LLRs at a variable. `reverse_message` is the recipient's message."""
    incoming, operands, total = derivation.incoming_llrs, derivation.operands, derivation.llr
    if not total.is_finite():
        return
    for operand, llr in zip(operands, incoming, strict=True):
        if llr:
            mistake_id = "left-out-the-channel" if operand.kind == "evidence" else "left-out-an-input"
            feedback = f"You left out ${format_latex(operand)}$. It belongs in the sum too."
            yield from generate_llr_mistake(mistake_id, total - llr, feedback, operand)
    if reverse_message and reverse_message.values[0]:
        yield from _generate_reverse_message_mistake(total + reverse_message.values[0], reverse_message)
    if not incoming:
        feedback = "A variable that has heard nothing sends all ones, and as an LLR that is $\\ln 1 = 0$."
        yield from generate_llr_mistake("started-from-one", 1, feedback)
    if len(incoming) > 1 and any(incoming):
        product = r" \cdot ".join(map(format_llr_term, incoming[:MAX_FEEDBACK_OPERANDS]))
        if len(incoming) > MAX_FEEDBACK_OPERANDS:
            product += r" \cdots"
        feedback = f"You multiplied the LLRs: ${product}$. Probabilities multiply, so their logarithms add."
        yield from generate_llr_mistake("multiplied-the-inputs", math.prod(incoming), feedback, *operands)
    if len(incoming) > 1 and total:
        feedback = (
            "You averaged the LLRs. Add them: two inputs that agree should leave you surer than either."
        )
        yield from generate_llr_mistake("averaged-the-inputs", total / len(incoming), feedback, *operands)


def _compute_check_llr(decoder: Decoder, incoming: Iterable[Decimal]) -> Decimal | None:
    """Return the output of a check node with inputs `incoming`, or None if it saturates."""
    llr = compute_check_messages((*incoming, ZERO), decoder)[-1]
    return llr if abs(llr) < MAX_CHECK_LLR / 2 else None


def generate_check_node_mistakes(
    derivation: LlrDerivation, reverse_message: Operand | None
) -> Iterator[NumericMistake]:
    """Yield the mistakes at a parity check. `reverse_message` is the recipient's message."""
    incoming = derivation.incoming_llrs
    is_min_sum = derivation.method == "min-sum"
    if reverse_message:
        scale, offset = derivation.min_sum_correction
        decoder = Decoder("min-sum", scale=scale, offset=offset) if is_min_sum else Decoder()
        llr_with_reverse = _compute_check_llr(decoder, (*incoming, *reverse_message.values))
        yield from _generate_reverse_message_mistake(llr_with_reverse, reverse_message)
    if len(incoming) < 2 or not all(llr.is_finite() for llr in incoming):
        return
    feedback = (
        f"You added the inputs, which gives ${format_llr(sum(incoming))}$. That is the rule at a bit. "
        "A check is never surer than the least sure of its inputs."
    )
    yield from generate_llr_mistake("used-the-variable-rule", sum(incoming), feedback, *derivation.operands)
    if all(incoming):
        yield from (
            _generate_min_sum_mistakes(derivation) if is_min_sum else _generate_tanh_mistakes(derivation)
        )


def _generate_min_sum_mistakes(derivation: LlrDerivation) -> Iterator[NumericMistake]:
    feedback = "That is the tanh rule's answer. Min-sum takes the least size, and needs no tanh."
    tanh_rule_llr = _compute_check_llr(Decoder(), derivation.incoming_llrs)
    yield from generate_llr_mistake("used-sum-product-for-min-sum", tanh_rule_llr, feedback)
    scale, offset = derivation.min_sum_correction
    if scale != 1 or offset != 0:
        feedback = "That is plain min-sum. This decoder then shrinks the size, and keeps the sign."
        uncorrected_llr = _compute_check_llr(Decoder("min-sum"), derivation.incoming_llrs)
        yield from generate_llr_mistake("skipped-the-correction", uncorrected_llr, feedback)


def _generate_tanh_mistakes(derivation: LlrDerivation) -> Iterator[NumericMistake]:
    feedback = (
        "That is min-sum's answer, the least size. The tanh rule gives less, since any input may be wrong."
    )
    min_sum_llr = _compute_check_llr(Decoder("min-sum"), derivation.incoming_llrs)
    yield from generate_llr_mistake("used-min-sum-for-sum-product", min_sum_llr, feedback)
    if unhalved_llr := _compute_check_llr(Decoder(), (2 * llr for llr in derivation.incoming_llrs)):
        feedback = r"You took $\tanh L$ for $\tanh(L/2)$. Halve each input, and double the result."
        yield from generate_llr_mistake("dropped-the-halves", unhalved_llr / 2, feedback)
        yield from generate_llr_mistake("dropped-the-halves", unhalved_llr, feedback)
    feedback = r"That is $L/2$. The product equals $\tanh(L/2)$, so double its inverse tanh."
    yield from generate_llr_mistake("did-not-double", derivation.llr / 2, feedback)


def require_finite_llr_answer(problem: Problem) -> Problem:
    """Return `problem`, or raise an `InputError` if its answer is not a finite LLR."""
    if not problem.answer_key.get_correct_answer():
        raise InputError(
            "The answer has an exact zero, so its LLR is infinite and cannot be typed. "
            "Ask about another node, or remove `messages: llr`.",
            code="infinite-llr",
        )
    return problem


def require_binary_variable(graph: FactorGraph, variable: str) -> None:
    """Raise an `InputError` unless `variable` has two states."""
    state_count = len(graph.variables[variable])
    if state_count != 2:
        raise InputError(
            f"An LLR needs two states, and '{variable}' has {state_count}. Remove `messages: llr`.",
            code="non-binary-variable",
            key_path=("messages",),
        )


def _convert_operand_to_llr(operand: Operand) -> Operand | None:
    """Return `operand` as one LLR, or None if it is a table or has no LLR."""
    llr = None if operand.kind == "table" else compute_llr(operand.values)
    return None if llr is None else operand._replace(values=(llr,))


def _convert_mistakes_to_llrs(mistakes: Iterable[NumericMistake]) -> Iterator[NumericMistake]:
    """Yield the vector `mistakes` that have a finite LLR, as LLRs."""
    for mistake in mistakes:
        llr = compute_llr([Decimal(entry) for entry in mistake.values])
        if llr is not None and llr.is_finite():
            yield mistake.model_copy(update={"values": (float(llr),)})


def _list_llr_mistakes(
    derivation: Derivation, vector_mistakes: Sequence[NumericMistake], reverse_message: Operand | None
) -> list[NumericMistake]:
    if not isinstance(derivation, LlrDerivation):
        # The arithmetic uses a table, so every vector mistake is still possible.
        mistakes = list(_convert_mistakes_to_llrs(vector_mistakes))
        if all(entries := derivation.result.values):
            feedback = "That is the ratio of the two entries. The LLR is its natural logarithm."
            mistakes += generate_llr_mistake("left-out-the-logarithm", entries[0] / entries[1], feedback)
        return mistakes
    shared = [mistake for mistake in vector_mistakes if mistake.id.startswith(_SHARED_MISTAKE_PREFIXES)]
    mistakes = list(_convert_mistakes_to_llrs(shared))
    if any(mistake.id == "started-from-the-prior" for mistake in mistakes):
        reverse_message = None  # including it would give the same answer under a second id
    generate_mistakes = (
        generate_bit_node_mistakes if derivation.method == "add" else generate_check_node_mistakes
    )
    return [*mistakes, *generate_mistakes(derivation, reverse_message)]


def convert_to_llr_problem(
    problem: Problem,
    derivation: Derivation,
    prompt: str,
    tolerance: Tolerance,
    reverse_message: Operand | None = None,
) -> Problem:
    """Convert a `problem` about a binary message or belief so that its inputs and its answer are LLRs."""
    assert isinstance(problem.answer_key, NumbersKey)
    llr_derivation = to_llr_derivation(derivation)
    reverse_llr = _convert_operand_to_llr(reverse_message) if reverse_message else None
    mistakes = _list_llr_mistakes(llr_derivation, problem.answer_key.mistakes, reverse_llr)
    given_llrs, other_operands = [], []
    for operand in problem.inputs.operands:
        if converted := _convert_operand_to_llr(operand):
            given_llrs.append(converted)
        else:
            other_operands.append(operand)
    inputs = problem.inputs._replace(operands=tuple(other_operands))
    return build_llr_problem(llr_derivation, prompt, given_llrs, mistakes, tolerance, inputs)
