"""The quantities of a state-space model that a lesson's formulas can use.

In each, `variable` is a state's name, such as x3, and `entry` selects one of its components, counted from 1.
"""

from functools import lru_cache

from ...common.errors import require_known_name
from ...engine.gaussian.density import FloatArray
from ...engine.kalman import KalmanSmootherResult, kalman_smoother
from ...exercises.context import Quantity
from ...models.model import Model
from .models import StateSpaceModel


@lru_cache(maxsize=64)
def _run_smoother(model: Model) -> KalmanSmootherResult:
    return kalman_smoother(StateSpaceModel.require(model).state_space, compiled=False)


def _select_entry(values: FloatArray, variable: str, entry: str) -> float:
    step_count, dimension = values.shape
    require_known_name(variable, [f"x{t + 1}" for t in range(step_count)], "variable")
    require_known_name(entry, [str(index + 1) for index in range(dimension)], "entry")
    return float(values[int(variable[1:]) - 1, int(entry) - 1])


def compute_predicted_mean(model: Model, variable: str, entry: str = "1") -> float:
    """Compute the mean of a state, given the samples before it."""
    return _select_entry(_run_smoother(model).predicted.mean, variable, entry)


def compute_predicted_variance(model: Model, variable: str, entry: str = "1") -> float:
    """Compute the variance of a state, given the samples before it."""
    return _select_entry(_run_smoother(model).predicted.variance, variable, entry)


def compute_filtered_mean(model: Model, variable: str, entry: str = "1") -> float:
    """Compute the mean of a state, given the samples up to and including its own."""
    return _select_entry(_run_smoother(model).filtered.mean, variable, entry)


def compute_filtered_variance(model: Model, variable: str, entry: str = "1") -> float:
    """Compute the variance of a state, given the samples up to and including its own."""
    return _select_entry(_run_smoother(model).filtered.variance, variable, entry)


def compute_smoothed_mean(model: Model, variable: str, entry: str = "1") -> float:
    """Compute the mean of a state, given all the samples."""
    return _select_entry(_run_smoother(model).smoothed.mean, variable, entry)


def compute_smoothed_variance(model: Model, variable: str, entry: str = "1") -> float:
    """Compute the variance of a state, given all the samples."""
    return _select_entry(_run_smoother(model).smoothed.variance, variable, entry)


# Lesson files use these names, so they never change.
QUANTITIES: dict[str, Quantity] = {
    "predicted_mean": compute_predicted_mean,
    "predicted_variance": compute_predicted_variance,
    "filtered_mean": compute_filtered_mean,
    "filtered_variance": compute_filtered_variance,
    "smoothed_mean": compute_smoothed_mean,
    "smoothed_variance": compute_smoothed_variance,
}
