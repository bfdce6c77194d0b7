"""The lab's units of work: one link at one point, simulated in cached batches."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....telecom.link.monte_carlo import ErrorCounts, SimulatedLink, StoppingCriteria, run_batch


def format_job_key(link_index: int, point: float) -> str:
    """Return the key under which a lab's state stores the counts of one link at one point."""
    return f"{link_index}:{point:g}"


class SimulationJob(NamedTuple):
    """One link at one point, with its counts so far."""

    link_index: int
    point: float
    counts: ErrorCounts

    @property
    def key(self) -> str:
        """The job's key in `LabState.counts`."""
        return format_job_key(self.link_index, self.point)


class LinkSet:
    """A lab's built links. It hashes by identity, so it is a cheap key for the cache of batches."""

    def __init__(self, links: list[SimulatedLink]) -> None:
        self.links = links


class _BatchErrors(NamedTuple):
    """A batch's bit errors, stored only for the frames that have any."""

    frame_indices: NDArray[np.intp]
    bit_error_counts: NDArray[np.int32]


@lru_cache(maxsize=20_000)
def _run_cached_batch(
    link_set: LinkSet, link_index: int, seed: int, point: float, batch_index: int
) -> _BatchErrors:
    """Run one batch. The result is cached because every student starts with the same seed."""
    errors = run_batch(link_set.links[link_index], seed, point, batch_index)
    frame_indices = np.flatnonzero(errors)
    return _BatchErrors(frame_indices, errors[frame_indices].astype(np.int32))


def add_next_batch(
    link_set: LinkSet, job: SimulationJob, seed: int, criteria: StoppingCriteria
) -> SimulationJob:
    """Return `job` with the rest of its current batch added to its counts."""
    batch_size = link_set.links[job.link_index].batch_size
    # A lower error target can end a point inside a batch, so resume at the next frame.
    batch_index, frame_offset = divmod(job.counts.frames, batch_size)
    batch = _run_cached_batch(link_set, job.link_index, seed, job.point, batch_index)
    errors = np.zeros(batch_size, np.intp)
    errors[batch.frame_indices] = batch.bit_error_counts
    counts = job.counts._replace(batches=batch_index).add_batch(errors[frame_offset:], criteria)
    return job._replace(counts=counts)


def are_counts_consistent(counts: ErrorCounts, k: int) -> bool:
    """Return whether frames of `k` information bits could give `counts`, which come from the client."""
    return (
        counts.frame_errors <= counts.frames
        and counts.frame_errors <= counts.bit_errors <= k * counts.frame_errors
    )
