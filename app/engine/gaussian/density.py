"""Gaussian functions of a few real variables, and the two message-passing rules on them.

A message exp(−½ xᵀΛx + ηᵀx) has a precision Λ and a weighted mean η. It is stored as independent linear
observations a·x = b + noise of variance v, so that Λ = Σ a aᵀ/v and η = Σ a b/v. A flat message has no
observations. An observation with v = 0 is a hard constraint, which applies in addition to Λ and η. Neither
case needs a large number in place of infinity.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...common.errors import InputError
from ...common.validation import as_real_array

FloatArray = NDArray[np.float64]

# A sum that cancels to this fraction of its terms' magnitude is rounded to zero, independently of units.
CANCELLATION_TOLERANCE = 1e-11
MAX_FLOAT_MAGNITUDE = 1e300


class ContradictionError(InputError):
    """No values satisfy all the hard constraints."""

    default_code = "contradictory-constraints"

    def __init__(self) -> None:
        super().__init__(
            "The noiseless relations and observations contradict one another, so no values satisfy them "
            "all. Change one, or give it some noise."
        )


class MomentRangeError(InputError):
    """A mean or a variance is outside the range of a float."""

    default_code = "moment-out-of-range"

    def __init__(self) -> None:
        super().__init__("A mean or a variance is too large or too small to hold. Rescale the model.")


class LinearObservation(NamedTuple):
    """The equation `gains` · x = `value` + noise, where the noise has the given `variance`."""

    gains: tuple[float, ...]
    value: float
    variance: float


class Moments(NamedTuple):
    """A mean and a covariance. An unconstrained entry has infinite variance and a placeholder mean of 0."""

    mean: FloatArray
    covariance: FloatArray

    @property
    def variance(self) -> FloatArray:
        """The diagonal of the covariance."""
        return self.covariance.diagonal()

    @property
    def is_proper(self) -> bool:
        """Whether every variance is finite."""
        return bool(np.isfinite(self.variance).all())


@dataclass(frozen=True)
class Gaussian:
    """A function of `size` real variables, up to scale. `Gaussian(size)` is flat.

    `observations` is in row echelon form: the first non-zero gain of each, its pivot, is 1, and lies to the
    right of the previous pivot. If hard constraints contradict one another, the function is zero everywhere
    and `is_consistent` is false.

    >>> product = apply_gaussian_variable_rule(1, [Gaussian.from_moments(0, 4), Gaussian.from_moments(5, 1)])
    >>> product.precision.item(), product.weighted_mean.item(), product.moments.mean.item()
    (1.25, 5.0, 4.0)
    """

    size: int
    observations: tuple[LinearObservation, ...] = ()
    is_consistent: bool = True

    @staticmethod
    def from_moments(mean: ArrayLike, covariance: ArrayLike) -> Gaussian:
        """Build N(mean, covariance). The covariance may be singular, and a scalar c stands for cI."""
        size = np.size(mean)
        return combine_observations(size, decorrelate_observations(np.eye(size), mean, covariance))

    @property
    def is_flat(self) -> bool:
        """Whether the function is a non-zero constant."""
        return self.is_consistent and not self.observations

    @property
    def constraints(self) -> tuple[LinearObservation, ...]:
        """The observations with zero variance."""
        return tuple(observation for observation in self.observations if not observation.variance)

    @property
    def precision(self) -> FloatArray:
        """Λ, which applies where the constraints hold."""
        terms = (np.outer(a, a) / v for a, _, v in self.observations if v)
        return sum(terms, np.zeros((self.size, self.size)))

    @property
    def weighted_mean(self) -> FloatArray:
        """η, which is Λ times the mean if there are no constraints."""
        terms = (np.multiply(a, b / v) for a, b, v in self.observations if v)
        return sum(terms, np.zeros(self.size))

    @cached_property
    def moments(self) -> Moments:
        """The mean and the covariance, by back substitution.

        The observations state U x = b + e, so x = U⁻¹(b + e). In a row with no observation, e is unbounded.

        Raises:
            ContradictionError: The function is zero everywhere.
            MomentRangeError: A moment overflows.
        """
        if not self.is_consistent:
            raise ContradictionError
        inverse, values, variances = np.eye(self.size), np.zeros(self.size), np.zeros(self.size)
        is_free = np.ones(self.size, dtype=bool)
        with np.errstate(all="ignore"):
            for gains, value, variance in reversed(self.observations):
                pivot = _find_pivot_column(gains)
                values[pivot], variances[pivot], is_free[pivot] = value, variance, False
                later_gains, later_rows = np.array(gains[pivot + 1 :]), inverse[pivot + 1 :]
                inverse[pivot] -= _zero_rounding_residue(
                    later_gains @ later_rows, abs(later_gains) @ abs(later_rows)
                )
            mean = _zero_rounding_residue(inverse @ values, abs(inverse) @ abs(values))
            covariance = inverse * variances @ inverse.T
        if not (np.isfinite(mean).all() and np.isfinite(covariance).all()):
            raise MomentRangeError
        is_unbounded = inverse[:, is_free].any(axis=1)
        mean[is_unbounded] = covariance[is_unbounded] = covariance[:, is_unbounded] = 0
        covariance[is_unbounded, is_unbounded] = math.inf
        return Moments(mean, covariance)


def apply_gaussian_variable_rule(size: int, incoming: Sequence[Gaussian]) -> Gaussian:
    """Multiply messages: their precisions add, and so do their weighted means."""
    if not all(message.is_consistent for message in incoming):
        return Gaussian(size, is_consistent=False)
    return combine_observations(size, [*message.observations for message in incoming])


def apply_gaussian_factor_rule(
    relation: Sequence[LinearObservation], incoming: Sequence[Gaussian], size: int
) -> Gaussian:
    """Multiply a factor by the other variables' messages, and integrate over those variables.

    Args:
        relation: The factor. Its gains list the other variables in order, and then the recipient.
        incoming: The messages from the other variables.
        size: The number of entries in the recipient.
    """
    if not all(message.is_consistent for message in incoming):
        return Gaussian(size, is_consistent=False)
    joint_size = size + sum(message.size for message in incoming)
    observations, offset = list(relation), 0
    for message in incoming:
        observations += embed_observations(
            message.observations, range(offset, offset + message.size), joint_size
        )
        offset += message.size
    joint = combine_observations(joint_size, observations)
    # An observation integrates to a constant over its pivot entry, whatever the later entries are.
    remaining = (
        LinearObservation(a[offset:], b, v)
        for a, b, v in joint.observations
        if _find_pivot_column(a) >= offset
    )
    return Gaussian(size, tuple(remaining), joint.is_consistent)


def embed_observations(
    observations: Iterable[LinearObservation], columns: Sequence[int], size: int
) -> list[LinearObservation]:
    """Move the gains of each observation to `columns` of a vector of `size` entries."""
    embedded = []
    for gains, value, variance in observations:
        padded_gains = [0.0] * size
        for column, gain in zip(columns, gains, strict=True):
            padded_gains[column] = gain
        embedded.append(LinearObservation(tuple(padded_gains), value, variance))
    return embedded


def combine_observations(size: int, observations: Iterable[LinearObservation]) -> Gaussian:
    """Multiply independent observations, and reduce the product to row echelon form.

    Raises:
        MomentRangeError: A value overflows, or a variance underflows.
    """
    pending, reduced = list(observations), []
    for column in range(size):
        normalized = [_normalize_pivot(row, column) for row in pending if row.gains[column]]
        pending = [row for row in pending if not row.gains[column]]
        # A precision below the range of floats is zero.
        candidates = sorted(
            (row for row in normalized if row.variance < MAX_FLOAT_MAGNITUDE), key=_get_pivot_priority
        )
        if candidates:
            pivot_row = candidates[0]
            for row in candidates[1:]:
                pending.append(_subtract_observations(pivot_row, row))
                pivot_row = _average_observations(pivot_row, row)
            reduced.append(pivot_row)
    if any(not abs(value) < MAX_FLOAT_MAGNITUDE for _, value, _ in reduced):
        raise MomentRangeError
    if any(value and not variance for _, value, variance in pending):  # the constraint 0 = value
        return Gaussian(size, is_consistent=False)
    return Gaussian(size, tuple(reduced))


def _average_observations(first: LinearObservation, second: LinearObservation) -> LinearObservation:
    """Average two observations with the same pivot, weighted by their precisions. The precisions add."""
    if not first.variance:
        return first
    total_variance = first.variance + second.variance
    p, q = second.variance / total_variance, first.variance / total_variance
    gains = (
        a if a == b else _subtract_with_exact_cancellation(p * a, -q * b)
        for a, b in zip(first.gains, second.gains, strict=True)
    )
    value = _subtract_with_exact_cancellation(p * first.value, -q * second.value)
    return LinearObservation(tuple(gains), value, p * first.variance)


def _subtract_observations(first: LinearObservation, second: LinearObservation) -> LinearObservation:
    """Eliminate the common pivot. The result is independent of the average, and the variances add."""
    gains = tuple(map(_subtract_with_exact_cancellation, second.gains, first.gains, strict=True))
    value = _subtract_with_exact_cancellation(second.value, first.value)
    return LinearObservation(gains, value, first.variance + second.variance)


def _normalize_pivot(observation: LinearObservation, column: int) -> LinearObservation:
    """Divide the equation by its gain in `column`, and the variance by the square of that gain."""
    pivot_gain = observation.gains[column]
    if pivot_gain == 1:
        return observation
    variance = observation.variance / pivot_gain / pivot_gain
    if observation.variance and variance < 1 / MAX_FLOAT_MAGNITUDE:
        raise MomentRangeError
    gains = tuple([gain / pivot_gain for gain in observation.gains])
    return LinearObservation(gains, observation.value / pivot_gain, variance)


def decorrelate_observations(
    gains: ArrayLike, values: ArrayLike, covariance: ArrayLike
) -> list[LinearObservation]:
    """Split `gains` · x = `values` + noise into observations with independent noises, by LDLᵀ factorization.

    Raises:
        InputError: `covariance` has the wrong shape, or is not symmetric and positive semidefinite.
    """
    rows = np.column_stack([np.atleast_2d(gains), np.atleast_1d(values)]).astype(np.float64)
    noise = as_covariance(covariance, len(rows))
    for k in range(len(rows)):
        subdiagonal = noise[k + 1 :, k]
        if noise[k, k] < 0 or (not noise[k, k] and subdiagonal.any()):
            raise InputError(
                "This noise has a negative variance in some direction. "
                "Make each variance zero or more, and each covariance small enough for its two variances.",
                code="indefinite-covariance",
            )
        if subdiagonal.any():
            multipliers = subdiagonal / noise[k, k]
            for matrix in (rows, noise):
                update = np.outer(multipliers, matrix[k])
                matrix[k + 1 :] = _zero_rounding_residue(matrix[k + 1 :] - update, abs(update))
    return [
        LinearObservation(tuple(row[:-1]), row[-1], variance)
        for row, variance in zip(rows.tolist(), noise.diagonal().tolist(), strict=True)
    ]


def as_covariance(noise: ArrayLike, size: int) -> FloatArray:
    """Convert a common variance, a list of variances or a symmetric matrix to a (size, size) matrix."""
    array: FloatArray = as_real_array(noise, "noise")
    if array.shape not in ((), (size,), (size, size)):
        raise InputError(
            f"`noise` has shape {array.shape}. "
            f"Give the noise as one variance, a list of {size}, or a {size} by {size} matrix.",
            code="wrong-shape",
        )
    if array.ndim < 2:
        return np.eye(size) * array
    if not np.allclose(array, array.T, rtol=1e-9, atol=1e-12 * abs(array).max()):
        raise InputError(
            "A covariance matrix is symmetric. Make entry (i, j) equal to entry (j, i).",
            code="asymmetric-covariance",
        )
    return array / 2 + array.T / 2


def compute_normal_pdf(x: FloatArray, mean: float, variance: float) -> FloatArray:
    """Evaluate the density of N(mean, variance) at `x`."""
    return np.exp(-0.5 * (x - mean) ** 2 / variance) / math.sqrt(2 * math.pi * variance)


def compute_gaussian_change(old: Gaussian | None, new: Gaussian) -> float:
    """Return the largest change: of a value in standard deviations, or of a gain or variance relatively.

    The change is 1 if the message gains or loses an observation. `None`, an unsent message, counts as flat.
    """
    old = old or Gaussian(new.size)
    if _get_pivot_structure(old) != _get_pivot_structure(new):
        return 1.0
    changes = [0.0]
    for before, after in zip(old.observations, new.observations, strict=True):
        changes.append(
            abs(_subtract_with_exact_cancellation(before.value, after.value))
            / (math.sqrt(after.variance) or 1)
        )
        pairs = zip((before.variance, *before.gains), (after.variance, *after.gains), strict=True)
        changes += [abs(a - b) / max(abs(a), abs(b)) for a, b in pairs if a != b]
    return max(changes)


def damp_gaussian(old: Gaussian, new: Gaussian, damping: float) -> Gaussian:
    """Mix the fraction `damping` of the old mean into the new message. Precisions converge undamped."""
    if _get_pivot_structure(old) != _get_pivot_structure(new):
        return new
    observations = (
        after._replace(value=after.value + damping * (before.value - after.value))
        if after.variance
        else after
        for before, after in zip(old.observations, new.observations, strict=True)
    )
    return Gaussian(new.size, tuple(observations), new.is_consistent)


def _get_pivot_structure(message: Gaussian) -> tuple[bool, list[tuple[int, bool]]]:
    """Return a key that is equal for messages with the same pivots, of which the same are constraints."""
    pivots = [(_find_pivot_column(gains), not variance) for gains, _, variance in message.observations]
    return message.is_consistent, pivots


def _get_pivot_priority(observation: LinearObservation) -> tuple[float, float]:
    """Return a sort key that puts the smallest variance first, and then the smallest gains."""
    return observation.variance, max(map(abs, observation.gains))


def _find_pivot_column(gains: tuple[float, ...]) -> int:
    return gains.index(1.0)


def _subtract_with_exact_cancellation(a: float, b: float) -> float:
    """Return a − b, or exactly 0 if only rounding error is left."""
    return 0.0 if abs(a - b) < CANCELLATION_TOLERANCE * abs(a) else a - b


def _zero_rounding_residue(sums: FloatArray, magnitudes: FloatArray) -> FloatArray:
    """Set to 0 the `sums` that are rounding error, given the `magnitudes` of their terms."""
    return np.where(abs(sums) < CANCELLATION_TOLERANCE * magnitudes, 0.0, sums)
