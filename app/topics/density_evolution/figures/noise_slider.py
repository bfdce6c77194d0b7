"""The range of a channel noise slider, scaled to an ensemble's threshold."""

import math
from typing import NamedTuple

from ....telecom import density
from ....telecom.channels import Channel
from ....telecom.ensembles import Ensemble

MIN_STEPS_TO_THRESHOLD = 60  # from zero noise


class NoiseSliderRange(NamedTuple):
    """Round limits on both sides of the threshold. `initial_value` is slightly below the threshold.

    >>> NoiseSliderRange.from_ensemble(Ensemble.from_regular_degrees(3, 6), "bec")
    NoiseSliderRange(low=0.25, high=0.55, step=0.005, initial_value=0.4)
    """

    low: float
    high: float
    step: float
    initial_value: float

    @staticmethod
    def from_ensemble(ensemble: Ensemble, channel: Channel) -> NoiseSliderRange:
        """Choose a step of 1, 2 or 5 times a power of ten, and limits near 0.6 and 1.3 thresholds."""
        threshold = density.compute_threshold(ensemble, channel)
        max_step = threshold / MIN_STEPS_TO_THRESHOLD
        decade = 10.0 ** math.floor(math.log10(max_step))
        step = next((mantissa * decade for mantissa in (5, 2) if mantissa * decade <= max_step), decade)

        def scale_threshold(fraction: float, step_multiple: int) -> float:
            return round(round(fraction * threshold / step / step_multiple) * step_multiple * step, 12)

        return NoiseSliderRange(
            low=scale_threshold(0.6, 10),
            high=min(scale_threshold(1.3, 10), density.MAX_NOISE[channel]),
            step=round(step, 12),
            initial_value=scale_threshold(0.93, 1),
        )

    @property
    def values(self) -> tuple[float, ...]:
        """Every slider position from `low` to `high`."""
        step_count = round((self.high - self.low) / self.step)
        return tuple(round(self.low + k * self.step, 12) for k in range(step_count + 1))
