"""One real component of a fading gain, as a Gauss–Markov process of unit power that pilots observe."""

import math
from typing import NamedTuple

import numpy as np

from ..engine.gaussian.density import FloatArray
from ..engine.state_space import StateSpace

_ARRIVAL_ANGLES = np.linspace(0, math.pi, 32, endpoint=False)


def compute_fading_correlation(doppler: float) -> float:
    """Return J0(2π f_D T), the correlation of consecutive gains under isotropic scattering (Clarke's model).

    The average over arrival angles is Bessel's integral, so a page need not import `scipy.special`.

    >>> round(compute_fading_correlation(1 / math.tau), 6)
    0.765198
    """
    return float(np.cos(math.tau * doppler * np.cos(_ARRIVAL_ANGLES)).mean())


class FadingChannel(NamedTuple):
    """The model x_{t+1} = a x_t + w_t and y_t = x_t + v_t."""

    doppler: float  # f_D T, for a pilot spacing of T
    snr_db: float

    @property
    def transition(self) -> float:
        """The coefficient a."""
        return compute_fading_correlation(self.doppler)

    @property
    def process_noise(self) -> float:
        """The variance of w, which keeps the gain's power at 1."""
        return 1 - self.transition**2

    @property
    def noise_variance(self) -> float:
        """The variance of v."""
        return float(10 ** (-self.snr_db / 10))

    def sample_gains(self, count: int, seed: int) -> tuple[FloatArray, FloatArray]:
        """Return `count` gains and their noisy samples. Every Doppler and SNR uses the same random draws."""
        gains, noise = np.random.default_rng(seed).standard_normal((2, count))
        a, deviation = self.transition, math.sqrt(self.process_noise)
        for t in range(1, count):
            gains[t] = a * gains[t - 1] + deviation * gains[t]
        return gains, gains + math.sqrt(self.noise_variance) * noise

    def build_state_space(self, samples: FloatArray) -> StateSpace:
        """Build the model that tracks the gain from `samples`."""
        return StateSpace(
            samples,
            mean=0,
            covariance=1,
            transition=self.transition,
            process_noise=self.process_noise,
            observation_noise=self.noise_variance,
        )
