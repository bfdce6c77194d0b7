"""AMP against state evolution, and its fixed point against scikit-learn's Lasso."""

import numpy as np
from sklearn.linear_model import Lasso

from benchmarks.timing import time_interleaved
from factortutor.engine.amp import amp, ista
from factortutor.engine.state_evolution import SparseModel, state_evolution

SIZE, RATIO, DENSITY, ALPHA = 2000, 0.5, 0.1, 1.4
TRIALS, ITERATIONS, FIXED_POINTS = 200, 40, 10
NOISE = {"deviation 0.01": 0.01**2, "variance 0.01": 0.01}


def compare_with_state_evolution(model):
    errors = []
    for seed in range(TRIALS):
        instance = model.draw(SIZE, seed)
        run = [
            instance.error(iterate.estimate)
            for iterate in amp(instance.matrix, instance.y, ALPHA, iterations=ITERATIONS)
        ]
        errors.append(np.pad(run, (0, ITERATIONS + 1 - len(run)), "edge"))
    predicted = np.array(list(state_evolution(model, ALPHA, ITERATIONS)))
    differences = 10 * np.log10(np.median(errors, axis=0) / predicted)
    print(
        f"  median of {TRIALS} trials against state evolution: "
        f"worst gap {abs(differences).max():.3f} dB, at iteration "
        f"{abs(differences).argmax()} of {ITERATIONS}; last predicted error "
        f"{10 * np.log10(predicted[-1] / DENSITY):.1f} dB"
    )
    samples = np.array(errors)[
        np.random.default_rng(0).integers(TRIALS, size=(1000, TRIALS)), abs(differences).argmax()
    ]
    print(
        "  that median's standard error, by bootstrap: "
        f"{np.std(10 * np.log10(np.median(samples, axis=1))):.2f} dB"
    )


def solve_lasso(instance, penalty):
    """scikit-learn divides the squared error by M."""
    peer = Lasso(penalty / len(instance.y), fit_intercept=False, tol=1e-12, max_iter=100_000)
    return peer.fit(instance.matrix, instance.y).coef_


def compare_fixed_points(model):
    converged_runs = []
    for seed in range(FIXED_POINTS):
        instance = model.draw(SIZE, seed)
        *_, last = amp(instance.matrix, instance.y, ALPHA, iterations=300)
        if last.status == "converged":
            converged_runs.append((instance, last))
    max_difference = max(
        abs(solve_lasso(instance, last.penalty) - last.estimate).max() for instance, last in converged_runs
    )
    print(
        f"  {len(converged_runs)} of {FIXED_POINTS} runs settle; largest difference from Lasso "
        f"{max_difference:.1e}"
    )
    instance, last = converged_runs[0]
    runs = {
        "AMP": amp(instance.matrix, instance.y, ALPHA),
        "ISTA": ista(instance.matrix, instance.y, last.penalty, iterations=5000),
    }
    for name, run in runs.items():
        iteration_count = next(
            k
            for k, iterate in enumerate(run)
            if instance.error(iterate.estimate) < 1.25 * instance.error(last.estimate)
        )
        print(f"  {name} is within 1 dB of the final error after {iteration_count} iterations")
    own_result, peer_result = time_interleaved(
        lambda: list(amp(instance.matrix, instance.y, ALPHA)),
        lambda: solve_lasso(instance, last.penalty),
        repeat_count=3,
    )
    print(f"  to settle: AMP {1000 * own_result:.0f} ms, Lasso {1000 * peer_result:.0f} ms")


if __name__ == "__main__":
    for noise_label, variance in NOISE.items():
        print(f"Noise of {noise_label}")
        compare_with_state_evolution(model := SparseModel(RATIO, DENSITY, variance))
        compare_fixed_points(model)
