"""The problem of computing one scalar Gaussian message or belief, and its known mistakes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from ..engine.gaussian.density import Gaussian
from ..engine.gaussian.graph import LinearFactor
from ..engine.gaussian.propagation import GaussianDerivation, GaussianMessageMap, GaussianPropagation
from ..engine.graphs.discrete import DirectedEdge
from ..markup.notation import format_number, format_plain_number, format_symbol
from ..models.model import Model
from . import gaussian_latex
from .answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from .base import Problem
from .mistakes import build_numeric_mistake
from .problem_parts import build_hint_sequence, build_message_inputs, list_given_edges


class ScalarMoments(NamedTuple):
    """The moments of a scalar Gaussian, in the order of the answer's inputs."""

    mean: float
    variance: float


def has_scalar_moments(derivation: GaussianDerivation) -> bool:
    """Return whether the result of `derivation` is one mean and one variance."""
    return derivation.is_scalar and derivation.result.is_consistent and derivation.result.moments.is_proper


def build_gaussian_problem(
    model: Model,
    algorithm: GaussianPropagation,
    messages: GaussianMessageMap,
    names: tuple[str, ...],
    tolerance: Tolerance,
) -> Problem:
    """Build the problem of computing a message or a belief. Its key uses the inputs as they are displayed.

    Args:
        model: The model to draw.
        algorithm: Belief propagation on that model.
        messages: The messages that have been sent.
        names: The sender and the recipient of a message, or the variable of a belief.
        tolerance: The permitted error in the mean and in the variance.
    """
    node = names[0]
    target = DirectedEdge(*names) if len(names) == 2 else None
    given_messages = {
        edge: _round_for_display(algorithm.get_message(messages, edge))
        for edge in list_given_edges(algorithm.graph.incoming_edges[node], messages, target)
    }
    if target:
        derivation = algorithm.explain_message(given_messages, target)
    else:
        derivation = algorithm.explain_belief(given_messages, node)
    reverse_message = given_messages.get(target.reverse) if target else None

    noun = "message" if target else "belief"
    given_list = "\n".join(
        f"- {line}" for line in _describe_incoming_messages(node, derivation, given_messages)
    )
    return Problem(
        prompt=f"Compute the {noun} ${gaussian_latex.format_name(names)}$.\n\n{given_list}",
        answer_key=_build_moments_key(derivation, reverse_message, tolerance),
        hints=build_hint_sequence(
            _format_conceptual_hint(derivation, is_message=target is not None),
            [gaussian_latex.format_rule(derivation)],
            gaussian_latex.format_derivation_lines(derivation, show_results=False) or None,
        ),
        solution=gaussian_latex.format_solution(derivation),
        inputs=build_message_inputs(model, target or node, given_messages),
        note=r"$\mathcal{N}(\mu, v)$ has mean $\mu$ and variance $v$.",
    )


def _describe_incoming_messages(
    node: str, derivation: GaussianDerivation, given_messages: Mapping[DirectedEdge, Gaussian]
) -> Iterator[str]:
    symbol = format_symbol(node)
    if derivation.factor:
        yield f"${symbol}$ says {gaussian_latex.format_relation(derivation.factor)}"
    for edge, message in given_messages.items():
        yield f"${gaussian_latex.format_latex(edge, message)}$"
    if not derivation.factor and (evidence := derivation.evidence_message):
        yield f"${symbol}$ is observed: ${gaussian_latex.format_matrix(evidence.moments.mean)}$"


def _format_conceptual_hint(derivation: GaussianDerivation, is_message: bool) -> str:
    if derivation.factor:
        return (
            f"Solve the relation for ${format_symbol(derivation.variable)}$. The other variables are "
            "independent, so their variances add to the noise's, each times the square of its gain."
        )
    inputs = "the messages from the *other* neighbours" if is_message else "*all* the messages"
    return f"Multiply {inputs}. Their precisions add, and each mean is weighted by its precision."


def _build_moments_key(
    derivation: GaussianDerivation, reverse_message: Gaussian | None, tolerance: Tolerance
) -> NumbersKey:
    answer = ScalarMoments(0.0, 0.0)  # a placeholder, for a result that callers do not ask for
    mistakes: tuple[NumericMistake, ...] = ()
    if has_scalar_moments(derivation):
        answer = _get_moments(derivation.result)
        mistakes = _deduplicate_mistakes(_generate_mistakes(derivation, reverse_message), answer)
    return NumbersKey(
        right=tuple(answer),
        tolerance=tolerance,
        mistakes=mistakes,
        labels=(r"\text{mean}", r"\text{variance}"),
        spoken=("Mean", "Variance"),
    )


def _get_moments(message: Gaussian) -> ScalarMoments:
    return ScalarMoments(message.moments.mean.item(), message.moments.variance.item())


def _format_values(values: Iterable[float]) -> tuple[str, ...]:
    return tuple(map(format_plain_number, values))


def _round_for_display(message: Gaussian) -> Gaussian:
    if message.size > 1 or not message.observations:
        return message
    mean, variance = map(float, _format_values(_get_moments(message)))
    return Gaussian.from_moments(mean, variance)


def _deduplicate_mistakes(
    mistakes: Iterable[NumericMistake], answer: ScalarMoments
) -> tuple[NumericMistake, ...]:
    """Keep one mistake for each id and displayed result, and none whose result is `answer`."""
    unique = {(mistake.id, _format_values(mistake.values)): mistake for mistake in mistakes}
    return tuple(mistake for (_, values), mistake in unique.items() if values != _format_values(answer))


def _multiply_gaussians(inputs: Sequence[ScalarMoments]) -> ScalarMoments:
    precision = sum(1 / variance for _, variance in inputs)
    weighted_mean = sum(mean / variance for mean, variance in inputs)
    return ScalarMoments(weighted_mean / precision, 1 / precision)


def _generate_mistakes(
    derivation: GaussianDerivation, reverse_message: Gaussian | None
) -> Iterator[NumericMistake]:
    inputs = {
        edge: _get_moments(message) for edge, message in derivation.inputs.items() if not message.is_flat
    }
    if derivation.factor:
        yield from _generate_factor_mistakes(derivation, derivation.factor, inputs)
    elif inputs and not derivation.result.constraints:
        yield from _generate_variable_mistakes(derivation.variable, inputs)
        if reverse_message and reverse_message.observations and not reverse_message.constraints:
            recipient = derivation.names[1]
            feedback = (
                f"You multiplied in the message from ${format_symbol(recipient)}$ too. "
                "That gives the belief. A message leaves out what its recipient said."
            )
            belief = _multiply_gaussians([*inputs.values(), _get_moments(reverse_message)])
            yield build_numeric_mistake("included-own-message", belief, feedback, recipient)


def _generate_variable_mistakes(
    variable: str, inputs: Mapping[DirectedEdge, ScalarMoments]
) -> Iterator[NumericMistake]:
    def build_mistake(mistake_id: str, mean: float, variance: float, feedback: str) -> NumericMistake:
        return build_numeric_mistake(mistake_id, (mean, variance), feedback, variable)

    input_moments = list(inputs.values())
    mean, variance = _multiply_gaussians(input_moments)
    means = [moments.mean for moments in input_moments]
    variance_sum = sum(moments.variance for moments in input_moments)

    sum_feedback = (
        f"You added the variances, to get ${format_number(variance_sum)}$. That is for a *sum* of variables. "
        "These messages are all about one variable, so each makes it surer: the *precisions* add."
    )
    average_feedback = (
        f"${format_number(fmean(means))}$ is the plain average of the means. "
        "A surer message counts for more: weight each mean by its precision."
    )
    yield build_mistake("added-variances", mean, variance_sum, sum_feedback)
    if len(inputs) > 1:
        yield build_mistake("added-variances", sum(means), variance_sum, sum_feedback)
        feedback = f"{sum_feedback} Also, {average_feedback}"
        yield build_mistake("added-variances", fmean(means), variance_sum, feedback)
    yield build_mistake("averaged-means-without-weights", fmean(means), variance, average_feedback)

    feedback = (
        "You weighted each mean by its variance, so the vaguest message counted most. Use the precisions."
    )
    misweighted_mean = sum(moments.mean * moments.variance for moments in input_moments) / variance_sum
    yield build_mistake("weighted-means-by-variance", misweighted_mean, variance, feedback)

    feedback = f"${format_number(1 / variance)}$ is the precision. The variance is its reciprocal."
    yield build_mistake("gave-the-precision-for-the-variance", mean, 1 / variance, feedback)

    feedback = (
        f"${format_number(mean / variance)}$ is the weighted mean. "
        "Divide it by the precision to get the mean."
    )
    yield build_mistake("gave-the-weighted-mean-for-the-mean", mean / variance, variance, feedback)

    if len(inputs) > 1:
        for omitted in inputs:
            feedback = (
                f"You left out the message from ${format_symbol(omitted.sender)}$. Its precision counts too."
            )
            product = _multiply_gaussians([moments for edge, moments in inputs.items() if edge != omitted])
            yield build_numeric_mistake("left-out-an-input", product, feedback, omitted.sender)


def _generate_factor_mistakes(
    derivation: GaussianDerivation, factor: LinearFactor, inputs: Mapping[DirectedEdge, ScalarMoments]
) -> Iterator[NumericMistake]:
    def build_mistake(mistake_id: str, mean: float, variance: float, feedback: str) -> NumericMistake:
        return build_numeric_mistake(mistake_id, (mean, variance), feedback, derivation.names[0])

    gain = factor.gains[derivation.variable].item()
    value, noise = factor.value.item(), factor.noise.item()
    mean, variance = _get_moments(derivation.result)
    # The correct variance is (noise + Σ h² v) / gain², where each input has gain h and variance v.
    terms = [(factor.gains[edge.sender].item(), moments.variance) for edge, moments in inputs.items()]
    term_variances = [h * h * v for h, v in terms]
    input_variance = sum(term_variances)

    feedback = "You did not square a gain. Multiplying a variable by $h$ multiplies its variance by $h^2$."
    unsquared_sum = sum(abs(h) * v for h, v in terms)
    for total, divisor in ((unsquared_sum, abs(gain)), (unsquared_sum, gain**2), (input_variance, abs(gain))):
        yield build_mistake("did-not-square-the-gain", mean, (noise + total) / divisor, feedback)

    feedback = "You subtracted variances. The mean follows each gain's sign, but every term adds uncertainty."
    signed_sum = sum(h * abs(h) * v for h, v in terms)
    for total in (noise - input_variance, noise + signed_sum, noise - signed_sum):
        yield build_mistake("subtracted-variances", mean, total / gain**2, feedback)

    feedback = (
        f"That describes ${format_number(gain)}\\,{format_symbol(derivation.variable)}$. "
        "Divide the mean by that gain, and the variance by its square."
    )
    yield build_mistake("did-not-divide-by-the-gain", mean * gain, noise + input_variance, feedback)
    if not terms:
        return

    feedback = (
        f"You left out the factor's own noise, of variance ${format_number(noise)}$. It adds to the others."
    )
    yield build_mistake("left-out-the-noise", mean, input_variance / gain**2, feedback)

    feedback = (
        "You used the other variables' means as if they were certain. Their variances add to the noise's."
    )
    senders = [edge.sender for edge in inputs]
    yield build_numeric_mistake("ignored-the-inputs-variances", (mean, noise / gain**2), feedback, *senders)

    feedback = "You added the other terms to the value. They move across the equals sign, so subtract them."
    yield build_mistake("added-the-other-means", 2 * value / gain - mean, variance, feedback)

    summands = [*term_variances, noise] if noise else term_variances
    if all(summands):
        feedback = (
            "You added precisions, as at a variable. A factor adds independent terms, so *variances* add."
        )
        precision_sum = sum(1 / summand for summand in summands)
        yield build_mistake("added-precisions", mean, 1 / precision_sum / gain**2, feedback)
