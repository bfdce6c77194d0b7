import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.engine.spin_glass import spin_glass
from factortutor.exercises.context import EvaluationContext
from factortutor.topics.generalized_bp.figures.spin_glass import SpinGlassFigure, SpinGlassState
from tests.oracle import solve_by_enumeration


def get_heat_maps(scene):
    return {
        grid.caption: np.array([cell.intensity for row in grid.rows for cell in row])
        for grid in scene.main_panels
    }


def test_maps_match_enumeration_and_errors_share_scale():
    heat_maps = get_heat_maps(
        SpinGlassFigure(size=3).build_scene(EvaluationContext(), SpinGlassState(seed=5, temperature=0.8))
    )
    exact = [up - down for up, down in solve_by_enumeration(spin_glass(3, 5, 0.8))[1].values()]
    assert heat_maps["Exact"] == pytest.approx(exact)
    max_error = abs(heat_maps["BP"] - exact).max()
    for name, error in {"BP": "BP error", "Generalized BP": "Generalized error"}.items():
        assert heat_maps[error] == pytest.approx(abs(heat_maps[name] - exact) / max_error, abs=1e-9)


def test_default_run_converges_and_generalized_bp_is_more_accurate():
    scene = SpinGlassFigure().build_scene(EvaluationContext(), SpinGlassState())
    (table,), heat_maps = scene.detail_panels, get_heat_maps(scene)
    assert table.rows[0].cells == ["Verdict", "converged", "converged"]
    assert heat_maps["BP error"].mean() > 15 * heat_maps["Generalized error"].mean()


def test_unconverged_method_shows_warning():
    _, warning = (
        SpinGlassFigure()
        .build_scene(EvaluationContext(), SpinGlassState(seed=0, temperature=0.5))
        .detail_panels
    )
    assert warning.lines[0].startswith("BP did not converge")


@pytest.mark.parametrize("change", ["temperature 0", "temperature 4", "temperature nan", "seed -1", "seed x"])
def test_out_of_range_control_value_is_rejected(change):
    with pytest.raises(InputError):
        SpinGlassFigure().handle_action(EvaluationContext(), SpinGlassState(), 0, ("set", *change.split()))
