"""The Kalman passes, compiled for one state size and one sample size, so that their loops unroll."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba.extending import register_jitable

from ..kalman import FloatArrays, run_backward_pass, run_forward_pass, run_kalman_passes
from ..simd.compilation import compile_function
from .density import FloatArray
from .kalman_steps import (
    apply_affine_map,
    compute_covariance,
    copy_matrix_block,
    fill_observation_rows,
    is_steady_state,
    predict_state,
    triangularize_rows,
    update_means,
)

# Sums may be reordered. The flag "nnan" is omitted, because NaN marks a missing sample.
JIT_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "reassoc", "nsz"}, "error_model": "numpy"}

for _step in (
    run_backward_pass,
    run_forward_pass,
    apply_affine_map,
    copy_matrix_block,
    fill_observation_rows,
    predict_state,
    compute_covariance,
    triangularize_rows,
    is_steady_state,
    update_means,
):
    register_jitable(forceinline=True, _nrt=False, **JIT_OPTIONS)(_step)
register_jitable(forceinline=True, **JIT_OPTIONS)(run_kalman_passes)


@cache
def compile_kalman_passes(n: int, m: int) -> Callable[..., float]:
    """Compile `run_kalman_passes`, with the state size `n` and the sample size `m` as constants."""

    def run_specialized_passes(
        model_arrays: FloatArrays, means: FloatArray, covariances: FloatArray, smoother_blocks: FloatArray
    ) -> float:
        return run_kalman_passes(n, m, model_arrays, means, covariances, smoother_blocks)

    kernel: Callable[..., float] = compile_function(run_specialized_passes, nogil=True, **JIT_OPTIONS)
    return kernel
