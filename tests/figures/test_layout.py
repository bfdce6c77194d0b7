from itertools import combinations

import pytest

from factortutor import Factor, FactorGraph
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.figures.graph_panel import PIXELS_PER_UNIT, build_factor_graph_panel
from factortutor.figures.layout import compute_model_layout
from factortutor.models.base import ModelSettings
from factortutor.models.model import DiscreteModel
from tests.oracle import create_binary_model, create_random_model

TABLE = [[1, 2], [3, 4]]


def compute_positions(graph):
    return compute_model_layout(DiscreteModel(ModelSettings(), graph))


@pytest.mark.parametrize("loops", [0, 1, 3])
def test_nodes_do_not_overlap(loops):
    for seed in range(60):
        positions = compute_positions(graph := create_random_model(seed, loops, size=9))
        assert positions.keys() == graph.neighbors.keys()
        assert all(abs(a - b) * PIXELS_PER_UNIT > 50 for a, b in combinations(positions.values(), 2)), seed


def create_pairwise_graph(pairs):
    factors = {f"f{a}_{b}": Factor([f"x{a}", f"x{b}"], TABLE) for a, b in pairs}
    return FactorGraph({name: "01" for factor in factors.values() for name in factor.scope}, factors)


def test_large_grid_is_laid_out_as_grid():
    pairs = [(k, k + 1) for k in range(225) if (k + 1) % 15] + [(k, k + 15) for k in range(210)]
    positions = compute_positions(create_pairwise_graph(pairs))
    width, height = positions["x14"] - positions["x0"], positions["x210"] - positions["x0"]
    for a, b in pairs:
        relative_direction = (positions[f"x{b}"] - positions[f"x{a}"]) / (width if b == a + 1 else height)
        assert relative_direction.real > 2 * abs(relative_direction.imag)
    assert abs(width / height) == pytest.approx(1, abs=0.1)
    assert (width / height).real == pytest.approx(0, abs=0.1)


def test_nodes_with_identical_neighbors_do_not_overlap():
    positions = compute_positions(create_pairwise_graph((hub, k) for hub in (0, 1) for k in range(2, 200)))
    assert min(abs(a - b) for a, b in combinations(positions.values(), 2)) * PIXELS_PER_UNIT > 50


def test_chain_is_laid_out_left_to_right():
    positions = compute_positions(create_binary_model({"a": [1, 2], "ab": TABLE, "bc": TABLE}))
    assert [positions[name] for name in ("f_a", "a", "f_ab", "b", "f_bc", "c")] == [0, 1, 2, 3, 4, 5]


def test_four_cycle_is_laid_out_as_rectangle():
    positions = compute_positions(create_binary_model({"ab": TABLE, "bc": TABLE, "cd": TABLE, "ad": TABLE}))
    assert (positions["a"].imag, positions["a"].real) == pytest.approx(
        (positions["b"].imag, positions["d"].real)
    )


@pytest.mark.slow
def test_bundled_labels_do_not_overlap():
    for lesson in load_course(BUNDLED_COURSE_DIRECTORY).iter_lessons():
        for name in {block.model for block in lesson.blocks.values() if block.type in ("graph", "stepper")}:
            model = lesson.context.models[name]
            for a, b in combinations(build_factor_graph_panel(model.display_model).labels, 2):
                offset = a.center - b.center
                assert abs(offset.real) >= (a.width + b.width) / 2 or abs(offset.imag) >= 18, (
                    lesson.id,
                    name,
                    a,
                    b,
                )
