"""Compiled smoothing of one long sequence of a hidden Markov model, in float64."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import ImpossibleEvidenceError, InputError
from ..common.validation import as_real_array, require_entries, require_shape
from ..engine.graphs.discrete import Table
from .trellis import MAX_OBSERVATION, build_markov_table
lazy from .kernels import markov as kernels


class MarkovSmoothingResult(NamedTuple):
    """The outcome of `smooth`."""

    probabilities: Table  # p(s_t | all observations), of shape (steps, states)
    log_z: float  # ln p(all observations)


def smooth(initial: ArrayLike, transitions: ArrayLike, log_likelihoods: ArrayLike) -> MarkovSmoothingResult:
    """Run the forward-backward algorithm on `hidden_markov(initial, transitions)`.

    Args:
        initial: The distribution of the first state.
        transitions: The transition probabilities, indexed (from, to).
        log_likelihoods: ln p(y_t | s), of shape (steps, states).

    Raises:
        ImpossibleEvidenceError: The observations have probability zero.

    >>> smooth([0.5, 0.5], np.eye(2), np.log([[0.5, 0.5], [0.3, 0.1]])).probabilities.round(2).tolist()
    [[0.75, 0.25], [0.75, 0.25]]
    """
    table, logs = build_markov_table(initial, transitions), as_real_array(log_likelihoods, "log_likelihoods")
    require_shape(logs, "log_likelihoods", ("steps", table.shape[1]), "Give a log-likelihood for each state.")
    if not len(logs):
        raise InputError("`log_likelihoods` has no rows. Give one or more steps.", code="empty-array")
    if not logs.max() <= MAX_OBSERVATION:
        fix = "For a missing observation, make each log-likelihood 0."
        require_entries(logs, logs <= MAX_OBSERVATION, "log_likelihoods", f"at most {MAX_OBSERVATION:g}", fix)
    logs = np.ascontiguousarray(logs)
    probabilities, log_z = kernels.smooth_scaled(table, logs) or kernels.smooth_in_log_domain(table, logs)
    if log_z == -np.inf:
        raise ImpossibleEvidenceError
    return MarkovSmoothingResult(probabilities, log_z)
