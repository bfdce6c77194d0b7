"""A linear-Gaussian state-space model, and the chain that is its factor graph."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError, error_path
from ..common.validation import as_finite_array, as_real_array, require_entries
from .gaussian.density import FloatArray
from .gaussian.graph import GaussianGraph, LinearFactor

# A conditional variance below this fraction of the unconditional variance is zero.
SINGULARITY_TOLERANCE = 1e-14
_CORRELATION_TOLERANCE = 1e-9  # on the asymmetry of a correlation matrix, and its factorization's residual


class CovarianceRoots(NamedTuple):
    """A square root G of each covariance G Gᵀ of a model, with shape (steps, rows, columns)."""

    covariance: FloatArray
    process_noise: FloatArray
    observation_noise: FloatArray


@dataclass(frozen=True, eq=False, init=False)
class StateSpace:
    """The model x_1 ~ N(mean, covariance), x_{t+1} = A_t x_t + w_t and y_t = C_t x_t + v_t.

    Each of the last four arguments is a matrix, a scalar c that stands for cI, or a matrix for each step,
    along a first axis. A list is the single row of C, or else a diagonal. There is one transition fewer than
    there are samples. Covariances may be singular.

    Args:
        samples: A number or a row for each step. A missing entry is NaN, `None` or masked.
        mean: The prior mean of the first state.
        covariance: The prior covariance of the first state.
        transition: A.
        process_noise: The covariance of w.
        observation: C.
        observation_noise: The covariance of v.
    """

    samples: FloatArray  # (steps, entries)
    mean: FloatArray
    covariance: FloatArray
    # These four have shape (steps, rows, columns), with a single step if they are time-invariant.
    transition: FloatArray
    process_noise: FloatArray
    observation: FloatArray
    observation_noise: FloatArray
    covariance_roots: CovarianceRoots = field(repr=False)

    def __init__(
        self,
        samples: ArrayLike | list[float | None],
        *,
        mean: ArrayLike,
        covariance: ArrayLike,
        transition: ArrayLike,
        process_noise: ArrayLike,
        observation: ArrayLike = 1,
        observation_noise: ArrayLike,
    ) -> None:
        y, prior_mean = _as_sample_rows(samples), _as_state_vector(mean)
        (step_count, m), n = y.shape, len(prior_mean)
        matrices = {
            name: _as_matrix_sequence(value, name, shape)
            for name, value, shape in (
                ("covariance", covariance, (1, n, n)),
                ("transition", transition, (step_count - 1, n, n)),
                ("process_noise", process_noise, (step_count - 1, n, n)),
                ("observation", observation, (step_count, m, n)),
                ("observation_noise", observation_noise, (step_count, m, m)),
            )
        }
        roots = {}
        for name in ("covariance", "process_noise", "observation_noise"):
            with error_path(name):
                roots[name] = _compute_covariance_roots(matrices[name], name)
        for array in (y, prior_mean, *matrices.values(), *roots.values()):
            array.flags.writeable = False
        vars(self).update(
            matrices,
            samples=y,
            mean=prior_mean,
            covariance=matrices["covariance"][0],
            covariance_roots=CovarianceRoots(**roots),
        )

    def graph(self) -> GaussianGraph:
        """Build the chain: the prior g1, a factor such as g12 for each transition, and f1 for each sample."""
        step_count, n = len(self.samples), len(self.mean)
        factors = {"g1": LinearFactor({"x1": 1}, self.mean, self.covariance)}
        for t, y in enumerate(self.samples):
            if t:
                gains = {f"x{t}": -_get_step_matrix(self.transition, t - 1), f"x{t + 1}": np.eye(n)}
                factors[format_transition_name(t, step_count)] = LinearFactor(
                    gains, np.zeros(n), _get_step_matrix(self.process_noise, t - 1)
                )
            is_observed = ~np.isnan(y)
            if is_observed.any():
                factors[f"f{t + 1}"] = LinearFactor(
                    {f"x{t + 1}": _get_step_matrix(self.observation, t)[is_observed]},
                    y[is_observed],
                    _get_step_matrix(self.observation_noise, t)[np.ix_(is_observed, is_observed)],
                )
        return GaussianGraph({f"x{t + 1}": n for t in range(step_count)}, factors)


def format_transition_name(t: int, step_count: int) -> str:
    """Return the name of the factor between x_t and x_{t+1}."""
    return f"g{t}{t + 1}" if step_count < 10 else f"g_{t}_{t + 1}"


def _get_step_matrix(matrices: FloatArray, t: int) -> FloatArray:
    matrix: FloatArray = matrices[t if len(matrices) > 1 else 0]
    return matrix


def _as_sample_rows(samples: ArrayLike | list[float | None]) -> FloatArray:
    with error_path("samples"):
        y = as_real_array(samples, "samples", allow_missing=True).copy()
        if y.ndim not in (1, 2) or not y.size:
            raise InputError(
                f"`samples` has shape {y.shape}. Give one or more samples, each a finite number or a row.",
                code="wrong-shape",
            )
        require_entries(y, ~np.isinf(y), "samples", "a finite number", "Use NaN for a missing sample.")
    return y.reshape(len(y), -1)


def _as_state_vector(mean: ArrayLike) -> FloatArray:
    with error_path("mean"):
        vector = np.atleast_1d(as_finite_array(mean, "mean")).copy()
        if vector.ndim > 1 or not vector.size:
            raise InputError(
                f"`mean` has shape {vector.shape}. Give one finite number for each entry of the state.",
                code="wrong-shape",
            )
    return vector


def _as_matrix_sequence(value: ArrayLike, name: str, shape: tuple[int, int, int]) -> FloatArray:
    """Expand the argument `name` to `shape`, or to a single step if it is time-invariant."""
    step_count, row_count, column_count = shape
    with error_path(name):
        array = as_finite_array(value, name).copy()
    # A list is never the diagonal of the observation matrix.
    is_diagonal = array.ndim == 0 or (array.shape == (row_count,) and name != "observation")
    if array.shape == (column_count,) and row_count == 1:
        array = array[None]
    elif is_diagonal and row_count == column_count:
        array = np.eye(row_count) * array
    elif array.shape == (step_count,) and row_count == column_count == 1:
        array = array.reshape(shape)
    if array.shape not in ((row_count, column_count), shape):
        alternative = f", or a list of {step_count} of them, one for each step" if step_count > 1 else ""
        raise InputError(
            f"`{name}` has the wrong size, {array.shape}, for these `samples` and this `mean`. "
            f"Give a {row_count} by {column_count} matrix{alternative}.",
            code="wrong-shape",
            key_path=(name,),
        )
    return array.reshape(-1, row_count, column_count)


def _compute_covariance_roots(covariances: FloatArray, name: str) -> FloatArray:
    """Factor each covariance as G Gᵀ, by pivoted Cholesky decomposition of its correlation matrix."""
    deviations = np.sqrt(abs(covariances.diagonal(axis1=1, axis2=2)))
    scales = np.where(deviations > 0, deviations, 1)[:, :, None]
    steps, roots = np.arange(len(covariances)), np.zeros_like(covariances)
    with np.errstate(all="ignore"):
        residual = covariances / scales / scales.transpose(0, 2, 1)
        if (abs(residual - residual.transpose(0, 2, 1)) > _CORRELATION_TOLERANCE).any():
            raise InputError(
                f"A covariance matrix is symmetric. Make entry (i, j) of `{name}` equal to entry (j, i).",
                code="asymmetric-covariance",
            )
        for k in range(covariances.shape[1]):
            pivots = residual.diagonal(axis1=1, axis2=2).argmax(axis=1)
            variances = residual[steps, pivots, pivots]
            divisors = np.sqrt(np.where(variances > SINGULARITY_TOLERANCE, variances, np.inf))
            column = residual[steps, pivots] / divisors[:, None]
            residual -= column[:, :, None] * column[:, None]
            roots[:, :, k] = column
    if not (abs(residual) < _CORRELATION_TOLERANCE).all() or covariances[deviations == 0].any():
        raise InputError(
            f"`{name}` has a negative variance in some direction. "
            "Make each variance zero or more, and each covariance small enough for its two variances.",
            code="indefinite-covariance",
        )
    return roots * scales
