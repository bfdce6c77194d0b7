"""LaTeX for Gaussian factors, messages and derivations."""

from collections.abc import Iterable

import numpy as np

from ..engine.gaussian.density import FloatArray, Gaussian
from ..engine.gaussian.graph import LinearFactor
from ..engine.gaussian.propagation import GaussianDerivation
from ..markup.notation import (
    apply_tint,
    format_message_symbol,
    format_number,
    format_plain_number,
    format_symbol,
)
from .derivation_latex import format_segments
from .latex_terms import DerivationLine, enclose_segments, prefix_operator, truncate_terms

MAX_DISPLAYED_DIMENSION = 4  # rows or columns of a matrix
MAX_DISPLAYED_TERMS = 8


class GaussianDerivationLine(DerivationLine):
    """A line of a Gaussian derivation. It has no segments if there is no arithmetic to show."""

    __slots__ = ()

    def format_markdown(self, show_result: bool = True) -> str:
        """Format the line as an item of a Markdown list."""
        segments = list(self.segments)
        if show_result:
            segments.append(f"{{}} = {self.result}" if segments else self.result)
        return f"- {self.label}: {format_segments(segments, separator=' ')}"


def format_matrix(values: FloatArray) -> str:
    """Format a scalar, a column vector or a matrix, truncated to `MAX_DISPLAYED_DIMENSION`."""
    if values.size == 1:
        return format_number(values.item())
    rows = (
        " & ".join(truncate_terms(map(format_number, row.tolist()), MAX_DISPLAYED_DIMENSION))
        for row in values.reshape(len(values), -1)
    )
    body = r" \\ ".join(truncate_terms(rows, MAX_DISPLAYED_DIMENSION, r"\vdots"))
    return rf"\begin{{pmatrix}}{body}\end{{pmatrix}}"


def _format_scalar_operand(value: float) -> str:
    """Format a number that follows an operator or is raised to a power, in parentheses if necessary."""
    latex = format_number(value)
    return f"({latex})" if value < 0 or "^" in latex else latex


def _format_matrix_operand(values: FloatArray) -> str:
    return rf"\,{format_matrix(values)}" if values.size > 1 else f"({format_matrix(values)})"


def _format_linear_term(gain: FloatArray, variable: str) -> str:
    """Format " ± gain variable". A multiple of the identity is written as a scalar, and 1 is omitted."""
    symbol, scalar = format_symbol(variable), gain.item(0)
    if not np.array_equal(gain, scalar * np.eye(len(gain))):
        return f" + {format_matrix(gain)} {symbol}"
    sign = "-" if scalar < 0 else "+"
    coefficient = "" if abs(scalar) == 1 else rf"{format_number(abs(scalar))}\,"
    return f" {sign} {coefficient}{symbol}"


def format_equation(factor: LinearFactor) -> str:
    """Format the linear equation of `factor`, without its noise."""
    terms = "".join(_format_linear_term(gain, variable) for variable, gain in factor.gains.items())
    return f"{terms.removeprefix(' + ').strip()} = {format_matrix(factor.value)}"


def format_relation(factor: LinearFactor) -> str:
    """Describe the equation and the noise of `factor` as text, with LaTeX between dollar signs."""
    if not factor.noise.any():
        return f"${format_equation(factor)}$, exactly"
    moment_name = "covariance" if factor.noise.size > 1 else "variance"
    return f"${format_equation(factor)}$, with noise of {moment_name} ${format_matrix(factor.noise)}$"


def format_name(names: tuple[str, ...]) -> str:
    """Format the symbol of a message between two nodes, or of the belief of one variable."""
    return format_message_symbol(names) if len(names) == 2 else f"b_{{{format_symbol(names[0])}}}"


def format_latex(names: tuple[str, ...], message: Gaussian) -> str:
    """Format a named `message` by its moments or, if it is improper, in information form."""
    name = format_name(names)
    if not message.is_consistent:
        return rf"{name} = 0\ \text{{(a contradiction)}}"
    if message.is_flat:
        return rf"{name} = 1\ \text{{(flat)}}"
    if (moments := message.moments).is_proper:
        return rf"{name} = \mathcal{{N}}({format_matrix(moments.mean)},\ {format_matrix(moments.covariance)})"
    equations = []
    has_noisy_observation = len(message.constraints) < len(message.observations)
    if has_noisy_observation:
        equations.append(rf"\Lambda = {format_matrix(message.precision)}")
        equations.append(rf"\eta = {format_matrix(message.weighted_mean)}")
    for gains, value, _ in message.constraints[:MAX_DISPLAYED_DIMENSION]:
        equations.append(f"{format_matrix(np.array([gains]))} x = {format_number(value)}")
    return rf"{name}\colon\ " + r",\ ".join(equations)


def describe_gaussian(message: Gaussian) -> str:
    """Describe `message` in plain text."""
    if not message.is_consistent:
        return "a contradiction"
    if not message.moments.is_proper:
        return "flat" if message.is_flat else "flat in some direction"
    mean = ", ".join(map(format_plain_number, message.moments.mean.tolist()))
    variance = ", ".join(map(format_plain_number, message.moments.variance.tolist()))
    return f"mean {mean}; variance {variance}"


def format_rule(derivation: GaussianDerivation) -> str:
    """Format the update rule: λ is a precision, η a weighted mean, μ a mean and v a variance."""
    if not derivation.factor:
        precision = r"\lambda" if derivation.is_scalar else r"\Lambda"
        return rf"{precision} = \sum_k {precision}_k, \qquad \eta = \sum_k \eta_k"
    if derivation.is_scalar and not derivation.inputs:
        return r"\mu = \frac{y}{h}, \qquad v = \frac{\sigma^2}{h^2}"
    if derivation.is_scalar:
        return (
            r"\mu = \frac{y - \sum h_k \mu_k}{h}, \quad "
            r"v = \frac{\sigma^2 + \sum h_k^2 v_k}{h^2}"
        )
    return (
        r"\begin{aligned} r &= y - \textstyle\sum A_k \mu_k, & \Lambda &= A^\top S^{-1} A \\ "
        r"S &= R + \textstyle\sum A_k V_k A_k^\top, & \eta &= A^\top S^{-1} r \end{aligned}"
    )


def build_derivation_lines(derivation: GaussianDerivation) -> list[GaussianDerivationLine]:
    """Return the arithmetic of `derivation`. If there is none, `describe_special_case` gives the reason."""
    result = derivation.undamped
    if not result.is_consistent or result.is_flat or len(derivation.inputs) > MAX_DISPLAYED_TERMS:
        return []
    if not derivation.factor:
        return [] if result.constraints else _build_variable_lines(derivation)
    if derivation.is_scalar:
        return _build_scalar_factor_lines(derivation, derivation.factor)
    return _build_vector_factor_lines(derivation, derivation.factor)


def _build_sum_line(label: str, terms: Iterable[str], total: str) -> GaussianDerivationLine:
    tinted = [apply_tint(term, tint) for tint, term in enumerate(terms)]
    return GaussianDerivationLine(label, prefix_operator(tinted, "+"), total)


def _format_over_variance(numerator: str, message: Gaussian) -> str:
    return "0" if message.is_flat else rf"\dfrac{{{numerator}}}{{{format_matrix(message.moments.variance)}}}"


def _build_variable_lines(derivation: GaussianDerivation) -> list[GaussianDerivationLine]:
    result, inputs = derivation.undamped, derivation.inputs.values()
    precision, weighted_mean = format_matrix(result.precision), format_matrix(result.weighted_mean)
    if not derivation.is_scalar:
        precisions = [format_matrix(message.precision) for message in inputs]
        weighted_means = [format_matrix(message.weighted_mean) for message in inputs]
        return [
            _build_sum_line("Precision", precisions, precision),
            _build_sum_line("Weighted mean", weighted_means, weighted_mean),
        ]
    precisions = [_format_over_variance("1", message) for message in inputs]
    weighted_means = [
        _format_over_variance(format_matrix(message.moments.mean), message) for message in inputs
    ]
    divisor = _format_scalar_operand(result.precision.item())
    return [
        _build_sum_line("Precision", precisions, precision),
        _build_sum_line("Weighted mean", weighted_means, weighted_mean),
        GaussianDerivationLine("Mean", [f"{weighted_mean} / {divisor}"], format_matrix(result.moments.mean)),
        GaussianDerivationLine("Variance", [f"1 / {divisor}"], format_matrix(result.moments.variance)),
    ]


def _build_quotient_segments(terms: list[str], operator: str, divisor: str | None) -> list[str]:
    """Join `terms` and divide by any `divisor`. One undivided term has no arithmetic, so no segments."""
    segments = prefix_operator(terms, operator)
    if divisor is None:
        return segments if len(terms) > 1 else []
    if len(terms) == 1:
        return [f"{terms[0]} / {divisor}"]
    return enclose_segments(segments, "[", f"] / {divisor}")


def _build_scalar_factor_lines(
    derivation: GaussianDerivation, factor: LinearFactor
) -> list[GaussianDerivationLine]:
    if not derivation.residual_moments:
        return []
    mean_terms, variance_terms = [format_matrix(factor.value)], [format_matrix(factor.noise)]
    for tint, (edge, message) in enumerate(derivation.inputs.items()):
        gain = _format_scalar_operand(factor.gains[edge.sender].item())
        mean = apply_tint(_format_scalar_operand(message.moments.mean.item()), tint)
        variance = apply_tint(format_matrix(message.moments.covariance), tint)
        mean_terms.append(rf"{gain} \cdot {mean}")
        variance_terms.append(rf"{gain}^2 \cdot {variance}")

    target_gain = factor.gains[derivation.variable].item()
    divisor = None if target_gain == 1 else _format_scalar_operand(target_gain)
    mean_segments = _build_quotient_segments(mean_terms, "-", divisor)
    variance_segments = _build_quotient_segments(variance_terms, "+", f"{divisor}^2" if divisor else None)
    moments = derivation.undamped.moments
    return [
        GaussianDerivationLine("Mean", mean_segments, format_matrix(moments.mean)),
        GaussianDerivationLine("Variance", variance_segments, format_matrix(moments.variance)),
    ]


def _build_vector_factor_lines(
    derivation: GaussianDerivation, factor: LinearFactor
) -> list[GaussianDerivationLine]:
    residual = derivation.residual_moments
    if not residual:
        return []
    mean_terms, covariance_terms = [format_matrix(factor.value)], [format_matrix(factor.noise)]
    for tint, (edge, message) in enumerate(derivation.inputs.items()):
        gain = _format_matrix_operand(factor.gains[edge.sender])
        transposed_gain = _format_matrix_operand(factor.gains[edge.sender].T)
        mean = apply_tint(_format_matrix_operand(message.moments.mean), tint)
        covariance = apply_tint(_format_matrix_operand(message.moments.covariance), tint)
        mean_terms.append(f"{gain} {mean}")
        covariance_terms.append(f"{gain} {covariance} {transposed_gain}")

    mean_segments = _build_quotient_segments(mean_terms, "-", None)
    covariance_segments = _build_quotient_segments(covariance_terms, "+", None)
    lines = [
        GaussianDerivationLine("$r$", mean_segments, format_matrix(residual.mean)),
        GaussianDerivationLine("$S$", covariance_segments, format_matrix(residual.covariance)),
    ]
    result = derivation.undamped
    if not result.constraints:
        lines.append(GaussianDerivationLine("Precision", [], format_matrix(result.precision)))
        lines.append(GaussianDerivationLine("Weighted mean", [], format_matrix(result.weighted_mean)))
    return lines


def describe_special_case(derivation: GaussianDerivation) -> str:
    """Return a sentence on what the arithmetic does not show, or "" in the ordinary case."""
    result, name = derivation.undamped, f"${format_symbol(derivation.variable)}$"
    if not result.is_consistent:
        return "Noiseless relations disagree here, so no value is possible."
    if derivation.evidence_message:
        return f"{name} is observed, so its value is known whatever arrives."
    if derivation.factor and not derivation.residual_moments:
        if result.is_flat:
            return f"A flat input could explain any value, so the factor can say nothing about {name}."
        return "An input is flat in some direction. Only the equations that do not depend on it are used."
    if result.is_flat:
        return f"Nothing here says anything about {name}: the precision is 0."
    if result.constraints:
        fixed_part = name if result.size == 1 else f"some or all of {name}"
        return f"A noiseless relation fixes {fixed_part} exactly."
    if derivation.result != result:
        return "Damping then keeps a share of the old mean."
    if len(derivation.inputs) > MAX_DISPLAYED_TERMS:
        return f"There are more than {MAX_DISPLAYED_TERMS} terms, so they are not written out."
    return ""


def format_derivation_lines(derivation: GaussianDerivation, show_results: bool = True) -> str:
    """Format the arithmetic as a Markdown list."""
    lines = build_derivation_lines(derivation)
    if not show_results:
        # Later lines use the results of the first two, and would reveal them.
        lines = [line for line in lines[:2] if line.segments]
    return "\n".join(line.format_markdown(show_results) for line in lines)


def format_solution(derivation: GaussianDerivation) -> str:
    """Format all the arithmetic and the result as Markdown."""
    conclusion = f"So ${format_latex(derivation.names, derivation.result)}$."
    paragraphs = (format_derivation_lines(derivation), describe_special_case(derivation), conclusion)
    return "\n\n".join(filter(None, paragraphs))
