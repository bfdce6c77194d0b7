"""Factor graphs of real variables and linear-Gaussian factors, and their exact posterior."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from ...common.errors import InputError, TooLargeError, error_path, require_known_name
from ...common.validation import as_finite_array, as_integer, as_real_array, require_shape, require_type
from ..graphs.discrete import BipartiteGraph
from .density import (
    FloatArray,
    Gaussian,
    LinearObservation,
    Moments,
    as_covariance,
    combine_observations,
    decorrelate_observations,
    embed_observations,
)

MAX_UNKNOWNS = 256  # in the dense solve


@dataclass(frozen=True, eq=False, init=False)
class LinearFactor:
    """The factor Σ_k A_k x_k = value + noise. A prior is such a factor too: x = mean + noise.

    Args:
        gains: The matrix A_k of each variable x_k, with a row for each equation. A list is a single row, and
            a scalar c stands for cI.
        value: The right-hand side of each equation.
        noise: A covariance matrix, a variance for each equation, or a common variance. It may be singular
            or zero.
    """

    gains: Mapping[str, FloatArray]
    value: FloatArray
    noise: FloatArray
    observations: tuple[LinearObservation, ...] = field(repr=False)  # the equations, decorrelated

    def __init__(self, gains: Mapping[str, ArrayLike], value: ArrayLike, noise: ArrayLike) -> None:
        require_type(gains, Mapping, "gains", 'Name each variable, as in {"x": 1}.')
        values = np.array(as_finite_array(value, "value"), ndmin=1)
        require_shape(values, "value", ("equations",), "Give one value for each equation.")
        if not gains:
            raise InputError(
                "`gains` is empty. A linear factor needs one or more variables.", code="empty-scope"
            )
        if not values.size:
            raise InputError("`value` is empty. Give one value for each equation.", code="no-equations")
        covariance = as_covariance(as_finite_array(noise, "noise"), len(values))
        matrices = {name: _as_gain_matrix(gain, name, len(values)) for name, gain in gains.items()}
        for array in (values, covariance, *matrices.values()):
            array.flags.writeable = False
        observations = decorrelate_observations(np.hstack(list(matrices.values())), values, covariance)
        vars(self).update(
            gains=frozendict(matrices), value=values, noise=covariance, observations=tuple(observations)
        )

    @property
    def scope(self) -> tuple[str, ...]:
        """The names of the factor's variables."""
        return tuple(self.gains)

    @property
    def is_scalar(self) -> bool:
        """Whether the factor is one equation in scalar variables."""
        return all(gain.size == 1 for gain in self.gains.values())

    def reorder_observations(self, names: Sequence[str]) -> list[LinearObservation]:
        """Return `observations` with the variables' gains in the order of `names`."""
        ranges = _compute_index_ranges({name: self.gains[name].shape[1] for name in names})
        columns = [*ranges[name] for name in self.gains]
        return embed_observations(self.observations, columns, len(columns))


def _as_gain_matrix(gain: ArrayLike, variable: str, equation_count: int) -> FloatArray:
    array = as_finite_array(gain, f"gains[{variable!r}]")
    matrix = np.array(array, ndmin=2) if array.ndim else array * np.eye(equation_count)
    if matrix.ndim > 2 or len(matrix) != equation_count:
        raise InputError(
            f"The gain of '{variable}' needs {equation_count} row(s), one for each equation, "
            f"got shape {array.shape}.",
            code="wrong-gain-shape",
        )
    return matrix


@dataclass(frozen=True, eq=False, init=False)
class GaussianGraph(BipartiteGraph):
    """The density p(x) ∝ ∏ f_a(x_a), for linear-Gaussian factors f_a.

    Args:
        variables: The number of entries in each variable, which is 1 for a scalar.
        factors: The factors by name.
        evidence: The exact values of the observed variables.
    """

    variables: Mapping[str, int]
    factors: Mapping[str, LinearFactor]
    evidence: Mapping[str, FloatArray]

    def __init__(
        self,
        variables: Mapping[str, int],
        factors: Mapping[str, LinearFactor],
        evidence: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        require_type(variables, Mapping, "variables", 'Give the size of each, as in {"x": 1}.')
        require_type(factors, Mapping, "factors", 'Name each, as in {"f": LinearFactor(...)}.')
        sizes = {name: as_integer(size, f"variables[{name!r}]") for name, size in variables.items()}
        observed_values = {}
        for name, value in (evidence or {}).items():
            with error_path("observed", name):
                observed_values[name] = np.array(as_real_array(value, f"evidence[{name!r}]"), ndmin=1)
        vars(self).update(
            variables=frozendict(sizes), factors=frozendict(factors), evidence=frozendict(observed_values)
        )
        if not sizes or min(sizes.values()) < 1:
            raise InputError(
                "A model needs variables, each with one or more entries.",
                code="empty-variables",
                key_path=("variables",),
            )
        self._validate_factors()
        self._validate_evidence()

    def _validate_factors(self) -> None:
        for name, factor in self.factors.items():
            require_type(factor, LinearFactor, f"factors[{name!r}]", "Use FactorGraph for tables.")
            self._check_names(name)
            for variable, gain in factor.gains.items():
                if gain.shape[1] != self.variables[variable]:
                    raise InputError(
                        f"'{variable}' has size {self.variables[variable]}, but its gain in '{name}' has "
                        f"{gain.shape[1]} column(s). Give the gain one column for each entry.",
                        code="wrong-gain-shape",
                        key_path=("factors", name),
                    )

    def _validate_evidence(self) -> None:
        for name, value in self.evidence.items():
            require_known_name(name, self.variables, "variable", "observed", name)
            size = self.variables[name]
            if value.shape != (size,) or not np.isfinite(value).all():
                raise InputError(
                    f"Observe '{name}' with {size} finite number(s), got {value}.",
                    code="invalid-evidence",
                    key_path=("observed", name),
                )

    def with_evidence(self, evidence: Mapping[str, ArrayLike]) -> GaussianGraph:
        """Return a copy whose evidence is replaced by `evidence`."""
        return GaussianGraph(self.variables, self.factors, evidence)

    def with_factors(self, factors: Mapping[str, LinearFactor]) -> GaussianGraph:
        """Return a copy with `factors` replaced or added."""
        return GaussianGraph(self.variables, {**self.factors, **factors}, self.evidence)

    def get_evidence_message(self, variable: str) -> Gaussian:
        """Return a hard constraint if `variable` is observed, and otherwise a flat message."""
        return self._evidence_messages.get(variable) or Gaussian(self.variables[variable])

    @cached_property
    def _evidence_messages(self) -> dict[str, Gaussian]:
        return {name: Gaussian.from_moments(value, 0) for name, value in self.evidence.items()}

    @cached_property
    def joint(self) -> Gaussian:
        """The product of the factors and the evidence, over the concatenated variables: a dense solve."""
        ranges, size = _compute_index_ranges(self.variables), sum(self.variables.values())
        if size > MAX_UNKNOWNS:
            raise TooLargeError(
                f"The exact solve is limited to {MAX_UNKNOWNS} unknowns, got {size}. Use fewer.",
                code="too-many-unknowns",
            )
        observations = []
        for name, message in self._evidence_messages.items():
            observations += embed_observations(message.observations, ranges[name], size)
        for factor in self.factors.values():
            observations += embed_observations(
                factor.observations, [*ranges[name] for name in factor.scope], size
            )
        return combine_observations(size, observations)

    @cached_property
    def marginals(self) -> Mapping[str, Moments]:
        """Each variable's exact mean and covariance."""
        mean, covariance = self.joint.moments
        return {
            name: Moments(mean[indices], covariance[np.ix_(indices, indices)])
            for name, indices in _compute_index_ranges(self.variables).items()
        }


def _compute_index_ranges(sizes: Mapping[str, int]) -> dict[str, range]:
    """Return the indices of each variable's entries in the concatenation of all the variables."""
    ends = accumulate(sizes.values())
    return {name: range(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}


def linear_model(
    matrix: ArrayLike, y: ArrayLike, noise: ArrayLike, prior: tuple[ArrayLike, ArrayLike] | None = None
) -> GaussianGraph:
    """Build the graph of y = Hx + w: a factor f_a for each row, joined to x_i where H_ai is not zero.

    In `y`, `noise` and `prior`, a scalar applies to every entry.

    Args:
        matrix: H, of shape (rows, columns).
        y: The observed value of each row.
        noise: The variance of each w_a.
        prior: The means and the variances of the x_i. It adds a factor g_i for each.
    """
    H = np.atleast_2d(as_finite_array(matrix, "matrix"))
    require_shape(H, "matrix", ("rows", "columns"))
    names = [f"x{i + 1}" for i in range(H.shape[1])]
    factors = {} if prior is None else _build_prior_factors(prior, names)
    values = _broadcast_argument(y, "y", len(H), "row")
    variances = _broadcast_argument(noise, "noise", len(H), "row")
    for index, row in enumerate(H):
        if not row.any():
            raise InputError(
                f"Row {index + 1} of H is all zeros, so it measures nothing. Remove it.",
                code="zero-row",
                key_path=("H", index),
            )
        gains = {name: gain for name, gain in zip(names, row, strict=True) if gain}
        factors[f"f{index + 1}"] = LinearFactor(gains, values[index], variances[index])
    return GaussianGraph(dict.fromkeys(names, 1), factors)


def _build_prior_factors(prior: tuple[ArrayLike, ArrayLike], names: Sequence[str]) -> dict[str, LinearFactor]:
    if not isinstance(prior, Sized) or len(prior) != 2:
        raise InputError(
            f"`prior` must be a pair (mean, variance), got {prior!r}.",
            code="invalid-prior",
            key_path=("prior",),
        )
    means, variances = (_broadcast_argument(part, "prior", len(names), "column") for part in prior)
    return {
        f"g{index + 1}": LinearFactor({name: 1}, means[index], variances[index])
        for index, name in enumerate(names)
    }


def _broadcast_argument(value: ArrayLike, name: str, length: int, axis_name: str) -> FloatArray:
    """Convert a scalar, or a list with an entry for each row or column of H, to an array of `length`."""
    with error_path(name):
        array = as_finite_array(value, name)
        if array.shape not in ((), (length,)):
            raise InputError(
                f"H has {length} {axis_name}(s). Give one number for each: `{name}` has shape {array.shape}.",
                code="wrong-shape",
            )
    return np.full(length, array)
