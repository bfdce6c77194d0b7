"""Known mistakes in discrete message passing, computed by applying incorrect rules to a problem's numbers."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from ..common.errors import InputError
from ..engine.bp.derivation import ZERO, DecimalVector, sum_decimals
from ..engine.bp.propagation import BeliefPropagation, compute_factor_message, multiply_messages
from ..engine.bp.stepping import MessageMap
from ..engine.graphs.discrete import DirectedEdge
from ..markup.notation import format_message_symbol, format_symbol, format_vector
from .answer_keys.base import GraphHighlights
from .answer_keys.numbers import NumericMistake
from .derivation_latex import format_assignment

MAX_FEEDBACK_OPERANDS = 6


def convert_to_floats(values: Sequence[Decimal | float]) -> tuple[float, ...]:
    """Convert `values` for an answer key, or raise an `InputError` if one would overflow or underflow."""
    if any(value and not 1e-300 < abs(float(value)) < 1e300 for value in values):
        raise InputError(
            "These numbers are too large or too small to ask for. Use a smaller model.",
            code="answer-out-of-range",
        )
    return tuple(map(float, values))


def build_numeric_mistake(
    mistake_id: str, values: Sequence[Decimal | float], feedback: str, *highlighted: str | DirectedEdge
) -> NumericMistake:
    """Build the mistake that produces `values`. `highlighted` has the nodes and edges that it concerns."""
    highlights = GraphHighlights(
        nodes=tuple(item for item in highlighted if isinstance(item, str)),
        directed_edges=tuple(item for item in highlighted if isinstance(item, DirectedEdge)),
    )
    return NumericMistake(
        id=mistake_id, values=convert_to_floats(values), feedback=feedback, marks=highlights
    )


def is_uniform(values: DecimalVector) -> bool:
    """Return whether all `values` are equal."""
    return len(set(values)) == 1


def describe_included_reverse_message(message_markdown: str) -> str:
    """Return the feedback for using the recipient's own message as an input."""
    return (
        f"You included {message_markdown}, which came from the recipient. "
        "A message never contains what travelled the other way along its edge."
    )


def _format_message(algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge) -> str:
    return f"${format_message_symbol(edge)} = {format_vector(algorithm.get_message(messages, edge))}$"


def list_message_mistakes(
    algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge
) -> tuple[NumericMistake, ...]:
    """List the mistakes in computing the message on `edge`, except those that could not change it."""
    if edge.sender in algorithm.graph.factors:
        return tuple(_generate_factor_mistakes(algorithm, messages, edge))
    return (
        *_generate_initialization_mistakes(algorithm, messages, edge),
        *generate_product_mistakes(algorithm, messages, edge.sender, edge),
    )


def _generate_initialization_mistakes(
    algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge
) -> Iterator[NumericMistake]:
    """Yield the mistakes that start a variable's product from something other than ones."""
    if edge.sender in algorithm.graph.evidence:
        return
    expected = algorithm.compute_message(messages, edge)
    has_no_inputs = not any(input_edge in messages for input_edge in algorithm.get_input_edges(edge))
    if has_no_inputs:
        feedback = (
            f"You started from zeros. Nothing has reached ${format_symbol(edge.sender)}$ from elsewhere, "
            "and a product of nothing is 1. Zeros would rule out every state."
        )
        yield build_numeric_mistake("started-from-zeros", [ZERO] * len(expected), feedback, edge.sender)
    reverse = edge.reverse
    if has_no_inputs and reverse not in messages:
        yield from _generate_unsent_prior_mistake(algorithm, edge.sender)
    elif reverse in messages and not is_uniform(messages[reverse]):
        is_prior = has_no_inputs and not algorithm.get_input_edges(reverse)
        mistake_id = "started-from-the-prior" if is_prior else "included-own-message"
        feedback = (
            f"You included {_format_message(algorithm, messages, reverse)}. That came from the recipient, "
            f"and sending it back would make ${format_symbol(edge.recipient)}$ count "
            "its own information twice."
        )
        yield build_numeric_mistake(
            mistake_id, multiply_messages(expected, [messages[reverse]]), feedback, reverse
        )


def _generate_unsent_prior_mistake(algorithm: BeliefPropagation, variable: str) -> Iterator[NumericMistake]:
    informative_edges = [
        edge
        for edge in algorithm.incoming_edges[variable]
        if not is_uniform(algorithm.compute_message({}, edge))
    ]
    if not informative_edges:
        return
    prior_edge = min(informative_edges, key=lambda edge: len(algorithm.get_input_edges(edge)))
    prior, symbol = algorithm.compute_message({}, prior_edge), format_symbol(variable)
    feedback = (
        f"You started from ${format_vector(prior)}$, which is what ${format_symbol(prior_edge.sender)}$ says "
        f"about ${symbol}$. That has not reached ${symbol}$: "
        "a variable that has heard nothing has no preference."
    )
    yield build_numeric_mistake("started-from-the-prior", prior, feedback, prior_edge.sender)


def generate_product_mistakes(
    algorithm: BeliefPropagation,
    messages: MessageMap,
    variable: str,
    edge: DirectedEdge | None,
    is_neutral: Callable[[DecimalVector], bool] = is_uniform,
) -> Iterator[NumericMistake]:
    """Yield the mistakes in multiplying messages at `variable`.

    Args:
        algorithm: Belief propagation on the problem's graph.
        messages: The messages that have been sent.
        variable: The node that multiplies.
        edge: The outgoing message, or None for the belief.
        is_neutral: Tests whether omitting an input leaves the answer correct.
    """
    graph = algorithm.graph
    input_edges = algorithm.get_input_edges(edge) if edge else algorithm.incoming_edges[variable]
    incoming = [algorithm.get_message(messages, input_edge) for input_edge in input_edges]
    if variable in graph.evidence:
        observation = format_assignment({variable: graph.evidence[variable]})
        feedback = f"You left out the observation ${observation}$. It multiplies every other state by 0."
        product = multiply_messages(algorithm.build_unit_message(variable), incoming)
        yield build_numeric_mistake("ignored-the-evidence", product, feedback, variable)
        return
    for index, omitted in enumerate(input_edges):
        if is_neutral(incoming[index]):
            continue
        if len(graph.neighbors[omitted.sender]) == 1:
            mistake_id = "left-out-the-local-factor"
            reason = "A factor of one variable sends a message like any other."
        else:
            mistake_id = "left-out-an-input"
            reason = "It belongs in the product too."
        feedback = f"You left out {_format_message(algorithm, messages, omitted)}. {reason}"
        remaining = incoming[:index] + incoming[index + 1 :]
        product = multiply_messages(algorithm.get_evidence_mask(variable), remaining)
        yield build_numeric_mistake(mistake_id, product, feedback, omitted)
    if len(input_edges) > 1 and not all(map(is_neutral, incoming)):
        sums = tuple(sum_decimals(column) for column in zip(*incoming, strict=True))
        summands = " + ".join(map(format_vector, incoming[:MAX_FEEDBACK_OPERANDS]))
        feedback = (
            f"You added or averaged the incoming messages: ${summands} = {format_vector(sums)}$. "
            "Independent evidence multiplies, state by state."
        )
        yield build_numeric_mistake("added-the-inputs", sums, feedback, *input_edges)


def _generate_factor_mistakes(
    algorithm: BeliefPropagation, messages: MessageMap, edge: DirectedEdge
) -> Iterator[NumericMistake]:
    table, maximize, reverse = algorithm.tables[edge.sender], algorithm.maximize, edge.reverse
    incoming_edges = algorithm.incoming_edges[edge.sender]
    axis = algorithm.graph.factors[edge.sender].scope.index(edge.recipient)
    incoming = [
        algorithm.build_unit_message(edge.recipient)
        if other == reverse
        else algorithm.get_message(messages, other)
        for other in incoming_edges
    ]
    expected = compute_factor_message(table, incoming, axis, maximize)

    for index, ignored in enumerate(incoming_edges):
        if index != axis and not is_uniform(incoming[index]):
            remaining = [
                *incoming[:index],
                algorithm.build_unit_message(ignored.sender),
                *incoming[index + 1 :],
            ]
            feedback = (
                f"You used the table without {_format_message(algorithm, messages, ignored)}. Each entry is "
                f"first weighted by that message, at its own state of ${format_symbol(ignored.sender)}$."
            )
            values = compute_factor_message(table, remaining, axis, maximize)
            yield build_numeric_mistake("ignored-an-input", values, feedback, ignored)

    yield from _generate_axis_mistakes(algorithm, edge, incoming, axis)

    values = compute_factor_message(table, incoming, axis, not maximize)
    if values != expected:
        if maximize:
            mistake_id, action, rule = (
                "took-sum-for-max",
                "added the terms",
                "Max-product keeps only the largest.",
            )
        else:
            mistake_id, action, rule = (
                "took-max-for-sum",
                "kept only the largest term",
                "Sum-product adds them all.",
            )
        feedback = f"You {action}, which gives ${format_vector(values)}$. {rule}"
        yield build_numeric_mistake(mistake_id, values, feedback, edge.sender)

    if (
        len(incoming) > 1
        and reverse in messages
        and not is_uniform(messages[reverse])
        and all(messages[reverse])
    ):
        feedback = describe_included_reverse_message(_format_message(algorithm, messages, reverse))
        values = multiply_messages(expected, [messages[reverse]])
        yield build_numeric_mistake("included-own-message", values, feedback, reverse)


def _generate_axis_mistakes(
    algorithm: BeliefPropagation, edge: DirectedEdge, incoming: list[DecimalVector], axis: int
) -> Iterator[NumericMistake]:
    """Yield the mistakes that confuse the recipient's `axis` with another axis of the same length."""
    factor = algorithm.graph.factors[edge.sender]
    table, maximize = algorithm.tables[edge.sender], algorithm.maximize
    other_axes = [
        index
        for index, message in enumerate(incoming)
        if index != axis and len(message) == len(incoming[axis])
    ]
    if len(incoming) == 2 and other_axes and (factor.table != factor.table.T).any():
        row_symbol, column_symbol = map(format_symbol, factor.scope)
        feedback = (
            f"You read the table of ${format_symbol(edge.sender)}$ the wrong way round. "
            f"Its rows are states of ${row_symbol}$ and its columns states of ${column_symbol}$, "
            f"so each entry of this message comes from one {'column' if axis else 'row'}."
        )
        values = compute_factor_message(table, incoming[::-1], 1 - axis, maximize)
        yield build_numeric_mistake("read-the-table-transposed", values, feedback, edge.sender)
    for kept_axis in other_axes:
        if len(incoming) == 2 and is_uniform(incoming[kept_axis]):
            continue  # the result equals that of the transposed table
        recipient, kept_variable = format_symbol(edge.recipient), factor.scope[kept_axis]
        feedback = (
            f"You {'maximized over' if maximize else 'summed out'} ${recipient}$ and kept "
            f"${format_symbol(kept_variable)}$. A message to ${recipient}$ is a function of ${recipient}$, "
            "so it is the others that go."
        )
        message = compute_factor_message(table, incoming, kept_axis, maximize)
        values = multiply_messages(message, [incoming[kept_axis]])
        yield build_numeric_mistake("summed-out-the-wrong-variable", values, feedback, kept_variable)
