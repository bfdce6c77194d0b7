"""LaTeX for a sum-of-products derivation: its rule, and its arithmetic."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice

from ..engine.bp.derivation import Derivation, Operand, ProductTerm
from ..markup.notation import format_message_symbol, format_number, format_state, format_symbol, format_vector
from .latex_terms import append_result, apply_tints, enclose_segments, prefix_operator, truncate_terms

ZERO_WIDTH_SPACE = "\u200b"  # allows a line break between two formulas, without a gap

MAX_DISPLAYED_OPERANDS = 6
MAX_DISPLAYED_TERMS = 16
MAX_DISPLAYED_ENTRIES = 16
MAX_RULE_SYMBOLS = 13  # function names and arguments; a longer rule omits the arguments


def format_segments(segments: Iterable[str], separator: str = ZERO_WIDTH_SPACE) -> str:
    """Format `segments` as consecutive inline formulas in Markdown."""
    return separator.join(f"${segment}$" for segment in segments)


def format_name(operand: Operand) -> str:
    """Format the symbol of `operand`, without its arguments."""
    if operand.kind == "message":
        return format_message_symbol(operand.names)
    if operand.kind == "marginal":  # the marginal of no variables is the partition function
        return "p" if operand.scope else "Z"
    symbol = format_symbol(operand.names[0])
    if operand.kind == "table":
        return f"({symbol})" if "*" in operand.names[0] else symbol
    return f"b_{{{symbol}}}" if operand.kind == "belief" else rf"\delta_{{{symbol}}}"


def format_function_call(operand: Operand, states: Sequence[str] | None = None) -> str:
    """Format `operand` applied to its variables, or to `states` of them."""
    if states is None:
        arguments = ",".join(map(format_symbol, operand.scope))
    elif operand.kind == "marginal":
        arguments = format_assignment(dict(zip(operand.scope, states, strict=True)))
    else:
        arguments = ",".join(map(format_state, states))
    return f"{format_name(operand)}({arguments})" if arguments else format_name(operand)


def format_latex(operand: Operand) -> str:
    """Format `operand` as "name = vector"."""
    name = format_function_call(operand) if operand.kind == "marginal" else format_name(operand)
    ellipsis = r"\cdots" if len(operand.values) > MAX_DISPLAYED_ENTRIES else ""
    return f"{name} = {format_vector(operand.values[:MAX_DISPLAYED_ENTRIES])}{ellipsis}"


def format_assignment(states: Mapping[str, str]) -> str:
    """Format a state for each variable as "x = 0, y = 1"."""
    return r",\ ".join(
        f"{format_symbol(variable)} = {format_state(state)}" for variable, state in states.items()
    )


def format_undamped(latex: str) -> str:
    """Add the hat that marks a message before damping."""
    return rf"\hat {latex}"


def get_operand_tints(derivation: Derivation) -> list[int | None]:
    """Return each operand's index among the incoming messages, or None if it is not a message."""
    indices = count()
    return [next(indices) if operand.kind == "message" else None for operand in derivation.operands]


def get_divisor_tints(derivation: Derivation) -> range:
    """Return the tints of the divisors, which follow those of the operands."""
    message_count = sum(operand.kind == "message" for operand in derivation.operands)
    return range(message_count, message_count + len(derivation.divisors))


def _join_operands(derivation: Derivation, operands: Iterable[str], operator: str) -> str:
    tinted = apply_tints(operands, get_operand_tints(derivation))
    return operator.join(truncate_terms(tinted, MAX_DISPLAYED_OPERANDS)) or "1"


def _join_divisors(derivation: Derivation, divisors: Iterable[str], operator: str) -> str:
    return operator.join(apply_tints(divisors, get_divisor_tints(derivation)))


def append_division(derivation: Derivation, entry: tuple[str, ...], segments: list[str]) -> list[str]:
    """Return the `segments` of one entry, followed by the division if the derivation has divisors."""
    if not derivation.divisors:
        return segments
    divisors = _join_divisors(derivation, map(format_number, derivation.get_divisor_values(entry)), r" \div ")
    dividend = enclose_segments(segments, "(", ")") if len(segments) > 1 else segments
    return [*dividend, rf"{{}} \div {divisors}"]


def format_rule(derivation: Derivation) -> str:
    """Format the update rule in symbols."""
    # A displayed formula cannot wrap, so a long one omits the arguments.
    symbol_count = sum(1 + len(operand.scope) for operand in derivation.operands)
    is_long = bool(derivation.divisors) or symbol_count > MAX_RULE_SYMBOLS
    format_operand = format_name if is_long else format_function_call
    expression = _join_operands(derivation, map(format_operand, derivation.operands), r"\,")
    if derivation.summed_variables:
        reduction = r"\max" if derivation.maximize else r"\sum"
        variables = ",".join(map(format_symbol, derivation.summed_variables))
        expression = rf"{reduction}_{{{variables}}} {expression}"
    if derivation.divisors:
        divisors = (format_undamped(format_name(divisor)) for divisor in derivation.divisors)
        denominator = _join_divisors(derivation, divisors, r"\,")
        expression = rf"\frac{{{expression}}}{{{denominator}}}"
    relation = "=" if derivation.normalizer is None else r"\propto"
    return f"{format_function_call(derivation.result)} {relation} {expression}"


def format_product(derivation: Derivation, term: ProductTerm) -> str:
    """Format the values that one term multiplies."""
    return _join_operands(derivation, map(format_number, term.values), r" \cdot ")


def format_entry_arithmetic(derivation: Derivation, terms: Iterable[ProductTerm]) -> list[str]:
    """Return the segments of the sum, or maximum, of one entry's `terms`."""
    products = truncate_terms((format_product(derivation, term) for term in terms), MAX_DISPLAYED_TERMS)
    if len(products) == 1 or not derivation.maximize:
        return prefix_operator(products, "+")
    first, *middle, last = products
    return [rf"\max({first},", *(rf"\ {product}," for product in middle), rf"\ {last})"]


def _format_evaluated_products(derivation: Derivation, entry: tuple[str, ...]) -> list[str]:
    """Return the segments of the intermediate step "= 6 + 4", or none if that step adds nothing."""
    if derivation.maximize or len(derivation.operands) < 2:
        return []
    terms = list(islice(derivation.iter_terms(entry), MAX_DISPLAYED_TERMS + 1))
    if not 1 < len(terms) <= MAX_DISPLAYED_TERMS:
        return []
    return enclose_segments(
        prefix_operator([format_number(term.product) for term in terms], "+"), "{} = ", ""
    )


def format_derivation_lines(derivation: Derivation, result_count: int) -> str:
    """Format each entry's arithmetic as Markdown. Only the first `result_count` entries show their value."""
    lines = []
    entries = zip(derivation.iter_entries(), derivation.unnormalized_values, strict=True)
    for index, (entry, total) in enumerate(islice(entries, MAX_DISPLAYED_ENTRIES)):
        segments = format_entry_arithmetic(derivation, derivation.iter_terms(entry))
        if index < result_count:
            segments += _format_evaluated_products(derivation, entry)
            segments = append_result(segments, format_number(total))
        assignment = format_assignment(dict(zip(derivation.result.scope, entry, strict=True)))
        label = rf"{assignment}\colon\quad" if assignment else f"{format_name(derivation.result)} = {{}}"
        lines.append(format_segments([label, *segments]))
    return "\n\n".join(lines)


def format_solution(derivation: Derivation) -> str:
    """Format all the arithmetic and the result as Markdown."""
    arithmetic = format_derivation_lines(derivation, len(derivation.unnormalized_values))
    if derivation.normalizer:
        conclusion = f"Dividing by the total, ${format_number(derivation.normalizer)}$, gives"
    else:
        conclusion = "So"
    return f"{arithmetic}\n\n{conclusion} ${format_latex(derivation.result)}$."
