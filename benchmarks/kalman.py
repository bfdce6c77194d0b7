"""The Kalman smoother beside statsmodels: agreement, speed, and growth with length."""

from functools import partial

import numpy as np
from statsmodels.tsa.statespace import kalman_smoother as peer

from benchmarks.timing import time_interleaved
from factortutor.engine.kalman import kalman_smoother
from factortutor.engine.state_space import StateSpace

SIZES = ((1, 1), (2, 1), (4, 2), (8, 4))  # entries of the state, and of a sample
STEPS = 10**5


def generate_model_arguments(n, m, steps, missing=0.0, varying=False):
    """A stable model with full covariances, as the arguments of StateSpace."""
    rng = np.random.default_rng([n, m])

    def draw_normal(count, *shape):
        return rng.normal(size=(count,) * varying + shape)

    def build_covariance(root):
        return root @ root.swapaxes(-1, -2) + 0.1 * np.eye(root.shape[-1])

    samples = rng.normal(size=(steps, m))
    samples[rng.random(samples.shape) < missing] = np.nan
    return {
        "samples": samples,
        "mean": rng.normal(size=n),
        "covariance": build_covariance(rng.normal(size=(n, n))),
        "transition": 0.95 * np.linalg.qr(draw_normal(steps - 1, n, n))[0],
        "process_noise": build_covariance(draw_normal(steps - 1, n, n)),
        "observation": draw_normal(steps, m, n),
        "observation_noise": build_covariance(draw_normal(steps, m, m)),
    }


def create_peer_smoother(model):
    """statsmodels, asked for no more than the states' means and covariances."""
    (steps, m), n = model.samples.shape, len(model.mean)
    smoother = peer.KalmanSmoother(m, n, smoother_output=peer.SMOOTHER_STATE | peer.SMOOTHER_STATE_COV)
    smoother.bind(model.samples.copy())
    smoother.initialize_known(model.mean.copy(), model.covariance.copy())
    smoother["selection"] = np.eye(n)
    for name, matrices in {
        "transition": model.transition,
        "state_cov": model.process_noise,
        "design": model.observation,
        "obs_cov": model.observation_noise,
    }.items():
        padded = np.resize(matrices, (steps if len(matrices) > 1 else 1, *matrices.shape[1:]))
        smoother[name] = np.asfortranarray(padded.transpose(1, 2, 0))
    return smoother


def measure_max_difference(model):
    """The largest difference in any mean or covariance, or in the log-likelihood."""
    smoother = create_peer_smoother(model)
    smoother.tolerance = 0  # or it stops updating covariances that have nearly settled
    own_result, peer_result = kalman_smoother(model, compiled=True), smoother.smooth()
    differences = [abs(own_result.log_likelihood - peer_result.llf_obs.sum())]
    for name in ("predicted", "filtered", "smoothed"):
        for own_values, key in zip(getattr(own_result, name), ("state", "state_cov"), strict=True):
            differences.append(
                abs(
                    own_values - np.moveaxis(getattr(peer_result, f"{name}_{key}"), -1, 0)[: len(own_values)]
                ).max()
            )
    return np.max(differences)


def smooth_million_steps(model):
    """Every length does the same work, so that a busy machine interrupts them alike."""
    for _ in range(10**6 // len(model.samples)):
        kalman_smoother(model, compiled=True)


def main():
    for n, m in SIZES:
        max_difference = max(
            measure_max_difference(StateSpace(**generate_model_arguments(n, m, 1000, missing, varying)))
            for missing in (0, 0.2)
            for varying in (False, True)
        )
        print(f"state {n}, sample {m}: within {max_difference:.1e} of statsmodels")
        assert max_difference < 1e-8
        for missing in (0, 0.2):
            model = StateSpace(**generate_model_arguments(n, m, STEPS, missing))
            own_result, peer_result = time_interleaved(
                partial(kalman_smoother, model), create_peer_smoother(model).smooth, repeat_count=3
            )
            print(
                f"  {missing:4.0%} missing: {1e3 * own_result:6.1f} ms against {1e3 * peer_result:6.1f} ms, "
                f"{peer_result / own_result:.1f} times as fast"
            )
    lengths = (10**4, 10**5, 10**6)
    jobs = [
        partial(smooth_million_steps, StateSpace(**generate_model_arguments(2, 1, steps)))
        for steps in lengths
    ]
    for steps, seconds in zip(lengths, time_interleaved(*jobs), strict=True):
        print(f"state 2, {steps:9,} steps: {1e3 * seconds:.0f} ns a step")


if __name__ == "__main__":
    main()
