"""An exercise on the zero-forcing or unbiased LMMSE estimates of two BPSK symbols."""

import math
from collections.abc import Iterator
from random import Random
from typing import Literal, NamedTuple, override

import numpy as np

from ....engine.graphs.discrete import Table
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters, ToleranceSetting
from ....exercises.context import EvaluationContext
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number, format_vector
from ....telecom.mimo_channel import Received
from ....telecom.mimo_detectors import lmmse, zero_forcing
from ....telecom.qam import Qam

GAINS = (-2, -1, 1, 2, 3)
VARIANCES = (2, 3)
MIN_ESTIMATE_MAGNITUDE = 0.2  # below this, rounding by hand would spoil a relative tolerance


class LinearEstimateExercise(Exercise):
    """The student separates two symbols with a linear detector. H and y are drawn for each learner."""

    type: Literal["linear-estimate"] = "linear-estimate"
    detector: Literal["zf", "lmmse"] = "zf"
    """Zero forcing, or unbiased linear MMSE."""
    tolerance: ToleranceSetting = Tolerance()
    """How far off an answer may be: absolute, or relative with %."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        while True:
            a, b, c, d = gains = rng.choices(GAINS, k=4)
            H = np.reshape(gains, (2, 2)).astype(float)
            variance = rng.choice(VARIANCES)
            noiseless_samples = H @ rng.choices((1, -1), k=2)
            y = np.array([round(2 * rng.gauss(x, variance**0.5)) / 2 for x in noiseless_samples])
            # A symmetric or orthogonal H would make some mistakes undetectable.
            is_symmetric, has_orthogonal_columns = b == c, a * b + c * d == 0
            if is_symmetric or has_orthogonal_columns or not 2 <= abs(a * d - b * c) <= 5:
                continue
            if abs(_compute_symbol_estimates(self.detector, H, y, variance)).min() > MIN_ESTIMATE_MAGNITUDE:
                focus = tuple(map(str, (*gains, *y, variance)))  # H in row order, y, and the noise variance
                return ProblemParameters(values=super().draw_parameters(context, rng).values, focus=focus)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        *entries, variance = map(float, parameters.focus)
        H, y = np.reshape(entries[:4], (2, 2)), np.array(entries[4:])
        estimates = _compute_symbol_estimates(self.detector, H, y, variance)
        if self.detector == "zf":
            detector_name = "zero-forcing"
            explanation, mistakes = _explain_zero_forcing(H), _iter_zero_forcing_mistakes(H, y)
        else:
            detector_name = "unbiased LMMSE"
            explanation, mistakes = _explain_lmmse(H, y, variance), _iter_lmmse_mistakes(H, y, variance)
        transposed = build_numeric_mistake(
            "transposed-the-channel",
            _compute_symbol_estimates(self.detector, H.T, y, variance).tolist(),
            "You swapped $H$ and its transpose. A row of $H$ is one sample, and a column is one symbol.",
        )
        return Problem(
            prompt=(
                rf"Two symbols $\pm 1$ arrive as $\mathbf{{y}} = {format_vector(y)}$, with $\sigma^2 = "
                rf"{format_number(variance)}$ "
                f"and\n\n$$H = {_format_matrix(H)}.$$\n\n"
                f"Compute the {detector_name} estimates."
            ),
            note="Give the estimates themselves, and not the nearer of ±1.",
            answer_key=NumbersKey(
                right=tuple(estimates),
                tolerance=self.tolerance,
                mistakes=(*mistakes, transposed),
                labels=("z_1", "z_2"),
                spoken=("Estimate of symbol 1", "Estimate of symbol 2"),
            ),
            hints=(Hint("The idea", explanation.idea), Hint("With the numbers in", explanation.derivation)),
            solution=(
                f"{explanation.derivation} {explanation.final_step} "
                rf"$\mathbf{{z}} = {format_vector(estimates)}$."
            ),
        )


class _Explanation(NamedTuple):
    """The Markdown of a problem's hints and solution."""

    idea: str
    derivation: str
    final_step: str  # the text that introduces the answer


def _compute_symbol_estimates(detector: str, H: Table, y: Table, variance: float) -> Table:
    """Run the QPSK detector. Through a real H, the real part of QPSK is BPSK of amplitude 1/√2."""
    received = Received(math.sqrt(2) * H[None], y[None], 2 * variance)
    detect = zero_forcing if detector == "zf" else lmmse
    messages = detect(Qam("qpsk"), received, compiled=False)
    return np.asarray(math.sqrt(2) * messages.estimates[0].real).round(10)


def _format_matrix(values: Table) -> str:
    rows = r" \\ ".join(" & ".join(map(format_number, row)) for row in values.round(10))
    return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"


def _format_matrix_inverse(values: Table) -> str:
    determinant = round(np.linalg.det(values))
    return rf"\frac{{1}}{{{determinant}}} {_format_matrix(determinant * np.linalg.inv(values))}"


def _explain_zero_forcing(H: Table) -> _Explanation:
    return _Explanation(
        r"Pretend that there is no noise, and solve $H \mathbf{z} = \mathbf{y}$.",
        f"The inverse of $H$ is\n\n$${_format_matrix_inverse(H)}.$$\n\n",
        r"Multiplying $\mathbf{y}$ by it gives",
    )


def _compute_biased_estimates(H: Table, y: Table, variance: float) -> tuple[Table, Table]:
    """Return the LMMSE estimates before bias removal, and the gain of each."""
    inverse = np.linalg.inv(H.T @ H + variance * np.eye(2))
    return inverse @ H.T @ y, 1 - variance * inverse.diagonal()


def _explain_lmmse(H: Table, y: Table, variance: float) -> _Explanation:
    biased, gains = _compute_biased_estimates(H, y, variance)
    return _Explanation(
        r"With $A = H^T H + \sigma^2 I$, find $A^{-1} H^T \mathbf{y}$. Then divide each entry by its gain, "
        r"$\mu_i = 1 - \sigma^2 (A^{-1})_{ii}$.",
        rf"$H^T \mathbf{{y}} = {format_vector(H.T @ y)}$, and the inverse of $H^T H + \sigma^2 I$ is"
        f"\n\n$${_format_matrix_inverse(H.T @ H + variance * np.eye(2))}.$$\n\n",
        f"Their product is ${format_vector(biased)}$, and the gains are ${format_vector(gains)}$. "
        "Dividing gives",
    )


def _iter_zero_forcing_mistakes(H: Table, y: Table) -> Iterator[NumericMistake]:
    yield build_numeric_mistake(
        "ignored-the-interference",
        (y / H.diagonal()).tolist(),
        "You divided each sample by one gain. But each sample holds both symbols, so solve the two "
        "equations together.",
    )
    yield build_numeric_mistake(
        "stopped-at-the-matched-filter",
        (H.T @ y).tolist(),
        r"That is $H^T \mathbf{y}$, the matched filter. "
        r"It gathers each symbol's energy, but leaves the other in.",
    )
    yield build_numeric_mistake(
        "dropped-the-determinant",
        (np.linalg.det(H) * np.linalg.solve(H, y)).tolist(),
        f"Now divide by the determinant of $H$, which is ${round(np.linalg.det(H))}$.",
    )


def _iter_lmmse_mistakes(H: Table, y: Table, variance: float) -> Iterator[NumericMistake]:
    yield build_numeric_mistake(
        "left-the-bias",
        _compute_biased_estimates(H, y, variance)[0].tolist(),
        r"Those are the posterior means, which the prior has pulled towards 0. "
        r"Divide each by its gain $\mu_i$.",
    )
    yield build_numeric_mistake(
        "forced-zeros",
        _compute_symbol_estimates("zf", H, y, variance).tolist(),
        r"That is zero forcing. LMMSE adds $\sigma^2$ to the diagonal of $H^T H$ before it inverts.",
    )
    yield build_numeric_mistake(
        "squared-the-variance",
        _compute_symbol_estimates("lmmse", H, y, variance**2).tolist(),
        rf"You added ${format_number(variance**2)}$ to the diagonal. "
        rf"The variance ${format_number(variance)}$ is already $\sigma^2$.",
    )
