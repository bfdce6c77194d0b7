"""Compiled flooding on binary pairwise models with positive tables."""

from typing import override

import numpy as np

from ..graphs.arrays import FactorArrays, FactorGroup
from ..graphs.discrete import Table
from ..simd.vector import allocate_aligned
from .base import Flooding, FloodingOutput
from .blocks import pack_lane_blocks, unpack_lane_blocks
from .kernels import update_ratio_messages

MAX_LOG_RATIO = 150  # of a belief; below this, no product in the kernel overflows


class RatioFlooding(Flooding):
    """Flooding on the ratios m(1) / m(0), which halves the memory and takes one division per message."""

    @staticmethod
    def supports_model(model: FactorArrays) -> bool:
        """Return whether `model` is binary, pairwise, positive and unobserved, with bounded belief ratios."""
        if (model.sizes != 2).any() or not model.evidence_mask.all() or not model.groups:
            return False
        log_ratio_bounds = np.zeros(len(model.sizes))
        for scopes, tables in model.groups:
            if tables.ndim > 3 or not tables.all():
                return False
            entries = list(tables.reshape(len(scopes), -1).T)
            log_ranges = np.log(np.maximum.reduce(entries)) - np.log(np.minimum.reduce(entries))
            edge_ranges = log_ranges.repeat(scopes.shape[1])
            log_ratio_bounds += np.bincount(scopes.ravel(), edge_ranges, len(model.sizes))
        return bool(log_ratio_bounds.max() < MAX_LOG_RATIO)

    def __init__(self, model: FactorArrays) -> None:
        self._model = model
        padding_variable = len(model.sizes)
        self._unary_ratios = np.ones(padding_variable + 1)
        pairwise = FactorGroup(np.empty((0, 2), np.intp), np.empty((0, 2, 2)))
        for group in model.groups:
            if group.tables.ndim == 2:
                ratios = group.tables[:, 1] / group.tables[:, 0]
                np.multiply.at(self._unary_ratios, group.scopes[:, 0], ratios)
            else:
                pairwise = group
        tables = pairwise.tables.reshape(-1, 4)
        self._scopes = pack_lane_blocks(pairwise.scopes, padding_variable, np.uint32)
        self._tables = pack_lane_blocks(tables[:, 1:] / tables[:, :1], 1)
        self._ratios = allocate_aligned((len(self._tables), 2), np.float64)
        self._ratios.fill(1)
        self._beliefs = self._unary_ratios.copy()
        self._next_beliefs = self._unary_ratios.copy()
        self._gather_buffer = allocate_aligned((2,), np.float64)
        self._max_change = allocate_aligned((1,), np.float64)

    @override
    def run_iteration(self, damping: float) -> float:
        self._max_change.fill(0)
        self._next_beliefs[:] = self._unary_ratios
        update_ratio_messages(
            self._scopes,
            self._tables,
            self._ratios,
            self._beliefs,
            self._next_beliefs,
            self._gather_buffer,
            self._max_change,
            damping,
        )
        self._beliefs, self._next_beliefs = self._next_beliefs, self._beliefs
        return float(self._max_change.max())

    @override
    def snapshot_messages(self) -> Table:
        return np.array(1 / (1 + self._ratios))

    @override
    def collect_results(self) -> FloodingOutput:
        variable_messages = []
        for scopes, tables in self._model.groups:
            if tables.ndim == 2:
                ratios = (tables[:, 1:] / tables[:, :1]).T
            else:
                ratios = unpack_lane_blocks(self._ratios, len(scopes))
            # (ratio, belief) is proportional to (1, belief / ratio).
            variable_messages.append(np.stack([ratios, self._beliefs[scopes.T]], axis=1))
        belief_ratios = self._beliefs[:-1]
        beliefs = np.stack([np.ones(len(belief_ratios)), belief_ratios], axis=-1).ravel()
        return FloodingOutput(beliefs, variable_messages)
