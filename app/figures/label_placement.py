"""Placement of the labels that do not fit inside their nodes."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .layout import COMPASS_DIRECTIONS, find_free_direction

LABEL_HALF_HEIGHT_PIXELS = 10
MAX_AVOIDED_EDGES = 400  # labels may cross any further edges
SAMPLES_PER_EDGE = 13
EDGE_CROSSING_COST = 10  # of each edge sample under a label, in square pixels of overlap


class LabelPlacer:
    """A greedy placer that avoids nodes, edges and earlier labels. All coordinates are in pixels."""

    def __init__(
        self, node_centers: Iterable[complex], node_radius: float, edges: Sequence[tuple[complex, complex]]
    ) -> None:
        self._node_radius = node_radius
        self._edges = edges
        # The occupied boxes: first the nodes, then each placed label.
        self._box_centers = np.array(list(node_centers), complex)
        self._box_half_sizes = np.full(len(self._box_centers), node_radius * (1 + 1j))

    def place_label(self, node_center: complex, width: float, edge_directions: Iterable[complex]) -> complex:
        """Reserve a box for a node's label, and return the box's center.

        The box is opposite the node's edges if that position is free, and otherwise overlaps the least.
        """
        half_size = complex(width / 2, LABEL_HALF_HEIGHT_PIXELS)
        center = self._compute_label_center(node_center, width, find_free_direction(edge_directions))
        if self._compute_cost(center, half_size):
            candidates = [
                self._compute_label_center(node_center, width, direction) for direction in COMPASS_DIRECTIONS
            ]
            center = min(candidates, key=lambda candidate: self._compute_cost(candidate, half_size))
        self._box_centers = np.append(self._box_centers, center)
        self._box_half_sizes = np.append(self._box_half_sizes, half_size)
        return center

    @cached_property
    def _edge_samples(self) -> NDArray[np.complex128]:
        endpoints = np.array(self._edges[:MAX_AVOIDED_EDGES], complex).reshape(-1, 2)
        return np.linspace(endpoints[:, 0], endpoints[:, 1], SAMPLES_PER_EDGE, dtype=np.complex128).ravel()

    def _compute_label_center(self, node_center: complex, width: float, direction: complex) -> complex:
        offset = complex(
            direction.real * (self._node_radius + 7 + width / 2), direction.imag * (self._node_radius + 13)
        )
        is_diagonal = direction.real and direction.imag
        return node_center + offset * (1.15 if is_diagonal else 1)

    def _compute_cost(self, center: complex, half_size: complex) -> float:
        crossing_count = self._count_edge_crossings(center, half_size)
        return self._compute_overlap_area(center, half_size) + EDGE_CROSSING_COST * crossing_count

    def _compute_overlap_area(self, center: complex, half_size: complex) -> float:
        offsets = self._box_centers - center
        extents = self._box_half_sizes + half_size
        return float((extents.real - abs(offsets.real)).clip(0) @ (extents.imag - abs(offsets.imag)).clip(0))

    def _count_edge_crossings(self, center: complex, half_size: complex) -> int:
        offsets = self._edge_samples - center
        is_inside = (abs(offsets.real) < half_size.real) & (abs(offsets.imag) < half_size.imag)
        return int(np.count_nonzero(is_inside))
